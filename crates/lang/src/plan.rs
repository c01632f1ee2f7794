//! Lowering for `mutate`: a survey of where bugs can go, or the code with one bug in it.
//!
//! Spans here count from the start of their own file, so they mean the same in every lowering.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use floatproof_ir::{FunctionId, Span};
use floatproof_num::{Comparison, Op};
use rustc_hash::FxHashMap;

use crate::SourceFile;

pub enum Plan {
    Survey {
        /// Whether the program gets an operation for each of [`Survey::probes`].
        has_probes: bool,
        found: Mutex<FxHashMap<FunctionId, Survey>>,
    },
    /// The path is canonical.
    Plant(PathBuf, Bug),
}

impl Plan {
    pub fn survey(has_probes: bool) -> Self {
        Self::Survey { has_probes, found: Mutex::default() }
    }

    /// What was met while each function was lowered.
    pub fn into_surveys(self) -> FxHashMap<FunctionId, Survey> {
        match self {
            Self::Survey { found, .. } => {
                found.into_inner().unwrap_or_else(PoisonError::into_inner)
            }
            Self::Plant(..) => FxHashMap::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bug {
    /// The name of a function; for a slip, the expression.
    pub span: Span,
    pub edit: Edit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Changes each float that the function gives, while an input is between two ends.
    Result {
        change: Change,
        input: Input,
        band: [f64; 2],
    },
    /// Moves an input to `bound` if it compares so with that.
    Clamp {
        input: Input,
        beyond: Comparison,
        bound: f64,
    },
    Slip {
        from: Token,
        to: Token,
    },
    /// No bug, and not to be run: each number that the function gives becomes an unrepeatable
    /// `cast` of that number, of its position in the result, and of the numbers that went in.
    Opaque,
}

/// An operator, with a literal for its second operand if it has one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change(pub Op, pub Option<&'static str>);

/// A number among the arguments of a call: the position of its argument, then of each part.
pub type Input = Vec<usize>;

/// A piece of source text that a slip can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Operator(Op),
    Comparison(Comparison),
    Constant(f64),
}

impl Token {
    /// Whether two tokens at one span are one. Generic code rounds a constant in several ways.
    pub fn is(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Constant(_), Self::Constant(_)))
    }
}

/// Some text of the user's own code.
#[derive(Clone, Debug)]
pub struct Spot {
    pub file: Arc<SourceFile>,
    pub span: Span,
}

impl Spot {
    pub fn path(&self) -> &Path {
        &self.file.path
    }
}

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// Each function that was entered, once.
    pub callees: Vec<Callee>,
    /// Each once.
    pub tokens: Vec<(Spot, Token)>,
    /// A position among the callees, and one of that function's inputs. Each time that it is passed,
    /// it is the operand of an operation with the span [`Survey::probe_span`].
    pub probes: Vec<(usize, Input)>,
}

impl Survey {
    /// No text has it, as the files together stay under 4 GiB.
    pub fn probe_span(probe: usize) -> Span {
        Span { start: u32::MAX, end: probe as u32 }
    }

    pub fn probe_at(span: Span) -> Option<usize> {
        (span.start == u32::MAX).then_some(span.end as usize)
    }
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub name: Spot,
    /// Positions among the callees.
    pub callers: Vec<usize>,
    /// The numbers among its first arguments that are parameters of the program.
    pub inputs: Vec<Passed>,
    /// Whether it returns a number, or stores one where its caller can see it.
    pub gives_number: bool,
    pub gives_float: bool,
    /// Whether it leaves a change that is in neither its result nor its arguments.
    pub changes_global: bool,
}

impl Callee {
    pub fn new(name: Spot) -> Self {
        let (callers, inputs, gives_number, gives_float, changes_global) = Default::default();
        Self { name, callers, inputs, gives_number, gives_float, changes_global }
    }
}

#[derive(Clone, Debug)]
pub struct Passed {
    pub input: Input,
    pub parameter: usize,
    /// Whether the callee has a copy of its own.
    pub is_copy: bool,
}
