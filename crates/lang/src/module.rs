//! What is asked of the front end of a programming language, and what it gives back.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use floatproof_ir::{Diagnostic, FunctionId, Program, Span};

use crate::plan::Plan;
use crate::{Layout, Sources};

pub struct Request<'a> {
    /// Which functions to lower. The others are listed, with no instance.
    pub wanted: &'a (dyn Fn(&Header) -> bool + Sync),
    pub results: Results,
    /// Types that the user gave to parameters: `x` or `FUNCTION.x`, and a type as source text.
    pub types: &'a [(String, String)],
    /// The lengths that sequences must have, by their paths, such as `v` or `m[0]`.
    pub lengths: &'a [(String, usize)],
    /// Text to read in place of what these files hold.
    pub overlays: &'a [(PathBuf, String)],
    /// For `mutate`: a survey to make, or a bug to plant.
    pub plan: Option<&'a Plan>,
    pub cancel: &'a AtomicBool,
}

/// What the program of a function that is no property returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Results {
    /// The numbers in its result: one, or a tensor of them. Where it sometimes returns none, as
    /// with `None` or an error, it fails with [`floatproof_ir::FailureKind::Raised`].
    Numbers,
    /// A tensor of all that [`Instance::result`] needs to rebuild the value.
    Whole,
}

/// One file, as far as it could be read.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub sources: Sources,
    pub program: Program,
    /// The functions that the file defines, in source order.
    pub entries: Vec<Entry>,
    /// In source order. What merely cannot be lowered is an obstacle, and is not here.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct Header {
    /// The identifier, with its class or type for a method.
    pub name: String,
    /// Where the identifier stands.
    pub span: Span,
    pub is_property: bool,
    pub is_public: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub header: Header,
    /// None if it was not wanted, or if no input can be made for it.
    pub instances: Vec<Instance>,
    pub coverage: Coverage,
    /// The first thing that could not be lowered. In an instance it stands as
    /// [`floatproof_ir::ExprKind::Unknown`], which some runs or all may reach.
    pub obstacle: Option<Obstacle>,
    /// Sentences on the types that were guessed for parameters, for every result to show.
    pub guesses: Vec<String>,
    /// What else a proof takes on trust.
    pub assumptions: Vec<String>,
}

impl Entry {
    /// One that is not lowered.
    pub fn new(header: Header) -> Self {
        let (instances, obstacle, guesses, assumptions) = Default::default();
        Self { header, instances, coverage: Coverage::Complete, obstacle, guesses, assumptions }
    }
}

/// Whether the instances of an entry stand for all its inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    Complete,
    /// A clause that says what they leave out, such as "other lengths were not checked".
    Partial(String),
}

/// A function at one choice of the lengths of its inputs.
#[derive(Clone, Debug)]
pub struct Instance {
    pub id: FunctionId,
    /// Such as `n = 3`; empty if there was nothing to choose.
    pub label: String,
    pub arguments: Vec<Argument>,
    /// `None` for a property, or if no run returns. With [`Results::Numbers`], only the positions
    /// of its numbers hold.
    pub result: Option<Layout>,
}

/// A parameter as the source has it.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: String,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// A clause, such as "`pandas.Series` is not modelled".
    pub reason: String,
    pub span: Span,
}
