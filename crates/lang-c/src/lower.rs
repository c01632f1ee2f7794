//! Runs C on the shared builder.

mod arithmetic;
mod calls;
mod entries;
mod expressions;
mod floats;
mod globals;
mod inputs;
mod library;
mod objects;
mod planting;
mod pointers;
mod representation;
mod statements;
mod tag;

use std::sync::Arc;

use floatproof_ir::FailureKind;
use floatproof_lang::builder::{Builder, Cell, Flow, Frontend, Left, Target, Term};
use floatproof_lang::{Argument, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::entries::entries;
use self::floats::Widened;
use self::globals::Outside;
pub use self::library::{builtin_result, is_generic};
use self::tag::{Tag, Value};
use crate::Project;
use crate::syntax::{Extent, Variable};
use crate::unit::Unit;

struct Lowerer<'c> {
    b: Builder<'c, Tag>,
    project: &'c Project,
    main: &'c Arc<Unit>,
    sources: &'c mut Sources,
    outside: Outside,
    widened: FxHashMap<Term, Widened>,
    /// The variables whose block has ended.
    expired: FxHashSet<Cell>,
    /// The variables that were defined `const`.
    constants: FxHashSet<Cell>,
    arguments: Vec<Argument>,
    /// Each use of a cell so far, and whether it wrote.
    accesses: Vec<(Cell, bool)>,
    /// How many loops are in progress, through all calls.
    loops: usize,
    notes: Notes,
}

/// What lowering has found out about the function.
#[derive(Default)]
struct Notes {
    assumptions: Vec<&'static str>,
    guesses: Vec<String>,
    flaw: Option<String>,
    /// Whether a pointer whose length was guessed may have been read past its end.
    has_overrun: bool,
    has_count: bool,
}

/// A call in progress. All but `unit` and `variables` follow the nesting of the code.
struct Frame<'f> {
    unit: &'f Arc<Unit>,
    name: &'f str,
    variables: &'f [Variable],
    cells: Vec<Option<Cell>>,
    /// The compound literals of the blocks in progress.
    literals: Vec<Cell>,
    labels: Vec<(&'f str, Target)>,
    end: Option<Target>,
    on_break: Option<Target>,
    on_continue: Option<Target>,
    /// The old value of what is being assigned to.
    current: Value,
}

impl<'f> Frame<'f> {
    fn new(unit: &'f Arc<Unit>, name: &'f str, variables: &'f [Variable]) -> Self {
        let (literals, labels, end, on_break, on_continue) = Default::default();
        let (cells, current) = (vec![None; variables.len()], Value::Unset);
        Self { unit, name, variables, cells, literals, labels, end, on_break, on_continue, current }
    }
}

impl<'c> Frontend<'c> for Lowerer<'c> {
    type Tag = Tag;

    fn builder(&mut self) -> &mut Builder<'c, Tag> {
        &mut self.b
    }
}

impl Lowerer<'_> {
    /// Code in a system header keeps the place of its caller.
    fn at(&mut self, unit: &Unit, extent: Extent) {
        let (file, span) = unit.place(extent);
        let file = unit.files.get(file).and_then(Option::as_ref);
        if let Some(base) = file.and_then(|file| self.sources.add(file)) {
            (self.b.span.start, self.b.span.end) = (span.start + base, span.end + base);
        }
    }

    /// Notes that the program takes code or data from a unit.
    fn use_unit(&mut self, unit: &Unit) {
        unit.files[0].as_ref().and_then(|file| self.sources.add(file));
        self.notes.flaw = self.notes.flaw.take().or_else(|| unit.target.flaw.clone());
    }

    fn trust(&mut self, assumption: &'static str) {
        if !self.notes.assumptions.contains(&assumption) {
            self.notes.assumptions.push(assumption);
        }
    }

    fn undefined(&mut self, what: &str) -> Left {
        self.b.fail(FailureKind::Undefined(what.into()))
    }

    fn defined_if(&mut self, holds: Term, what: &str) -> Flow<()> {
        self.guard(holds, |this| this.undefined(what))
    }

    fn unmodelled<T>(&mut self, what: &str) -> Flow<T> {
        Err(self.b.unknown(format!("{what} is not modelled")))
    }
}
