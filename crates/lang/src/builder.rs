//! The partial evaluator that the front ends of all programming languages share.
//!
//! A front end interprets its syntax tree over [`Value`]s. All that is known while lowering
//! (tuples, objects, strings, functions, lengths) is simply computed, and calls are inlined.
//! What depends on the inputs is a [`Term`], and each operation on one is written to the program.
//!
//! A front end keeps three rules:
//! - All that the program can change lives in [`Cell`]s. The closures given to [`Frontend`]'s
//!   methods may run several times, and only changes to cells are taken back or merged.
//! - A [`Tag`] holds no term, and no cell but those made by [`Frontend::hoisted`].
//! - It checks an operand before an operation that the IR leaves undefined, such as a conversion
//!   of NaN to an integer. An operation whose result is not used is dropped.

mod code;
mod control;
mod domain;
mod emit;
mod expression;
mod finish;
mod globals;
mod inputs;
mod integers;
mod loops;
mod machine;
mod merge;
mod operations;
mod place;
mod planting;
mod prune;
mod recursion;
mod state;
mod term;
mod value;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use floatproof_ir::{FailureKind, STACK_BYTES, Scalar, Span};

use self::code::{Code, Statement};
use self::control::Pending;
pub use self::control::{Frontend, Target};
pub use self::expression::{Expression, Operand};
pub use self::finish::Finished;
use self::globals::Globals;
pub use self::machine::{Bitwise, IntegerType, LENGTHS};
pub use self::place::Place;
use self::planting::Planting;
pub use self::planting::{Plantable, Start, View};
use self::recursion::Activation;
pub use self::state::Cell;
use self::state::State;
pub use self::term::Term;
use self::term::Terms;
pub use self::value::{Tag, Value};

const MAX_STEPS: usize = 2_000_000;
const MAX_STATEMENTS: usize = 100_000;

/// No run goes on from here: each has jumped, failed or met something unknown.
#[derive(Debug)]
#[must_use]
pub struct Left(());

pub type Flow<T> = Result<T, Left>;

/// One function in the making. A clone goes on from the same point, so what several functions
/// share need be lowered only once.
#[derive(Clone)]
pub struct Builder<'c, T> {
    /// The source of the operations that follow.
    pub span: Span,
    terms: Terms,
    code: Code,
    state: State<T>,
    globals: Globals,
    /// The scopes that a jump may leave, outermost first.
    targets: Vec<Pending<T>>,
    calls: Vec<Activation>,
    parameters: Vec<(String, Scalar, Term)>,
    steps: usize,
    max_steps: usize,
    /// How many of the loops around this point are being written once for all their trips.
    kept_loops: usize,
    stack_base: usize,
    planting: Planting<'c>,
    cancel: &'c AtomicBool,
}

impl<'c, T: Tag> Builder<'c, T> {
    /// It must be made and used on one thread with [`STACK_BYTES`] of stack.
    pub fn new(cancel: &'c AtomicBool) -> Self {
        Self {
            span: Span::default(),
            terms: Terms::new(),
            code: Code::default(),
            state: State::new(),
            globals: Globals::default(),
            targets: Vec::new(),
            calls: Vec::new(),
            parameters: Vec::new(),
            steps: 0,
            max_steps: MAX_STEPS,
            kept_loops: 0,
            stack_base: stack_position(),
            planting: Planting::default(),
            cancel,
        }
    }

    /// Sets the source of the operations that follow.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// Counts work, and ends the path at a limit. A front end charges one step for each
    /// expression or statement, and one for each element before it makes a container.
    pub fn charge(&mut self, steps: usize) -> Flow<()> {
        self.steps = self.steps.saturating_add(steps);
        let reason = if self.work() > self.max_steps {
            format!("it is past the limit of {} steps of unrolling and inlining", self.max_steps)
        } else if self.code.written > MAX_STATEMENTS {
            format!("it is past the limit of {MAX_STATEMENTS} operations after inlining")
        } else if self.stack_base.abs_diff(stack_position()) > STACK_BYTES / 2 {
            "its expressions and calls are nested too deeply".into()
        } else if self.cancel.load(Relaxed) {
            "it was interrupted".into()
        } else {
            return Ok(());
        };
        Err(self.unknown(reason))
    }

    /// Allows no more than this many further steps, until it is called again.
    pub fn ration(&mut self, steps: usize) {
        self.max_steps = MAX_STEPS.min(self.work() + steps);
    }

    /// Ends the path at something that is not modelled. `reason` is a clause.
    pub fn unknown(&mut self, reason: impl Into<String>) -> Left {
        self.leave(Statement::Unknown(reason.into(), self.span))
    }

    /// Ends the path with a failure that nothing catches. One that is caught is a jump.
    pub fn fail(&mut self, kind: FailureKind) -> Left {
        self.leave(Statement::Fail(kind, self.span))
    }

    /// Ends the path because its inputs are not covered, as a false `assume` does.
    pub fn reject(&mut self) -> Left {
        self.leave(Statement::Reject(self.span))
    }

    /// Counts as reaching an assertion, and fails unless `holds`.
    pub fn assert(&mut self, holds: Term) -> Flow<()> {
        let known = self.known_truth(holds);
        self.code.push(Statement::Assert(known.map_or(holds, Term::truth), self.span));
        if known == Some(false) {
            return Err(self.fail(FailureKind::Assertion));
        }
        self.learn(holds, true);
        Ok(())
    }

    pub fn work(&self) -> usize {
        self.steps.saturating_add(self.terms.len())
    }

    fn leave(&mut self, statement: Statement) -> Left {
        self.code.push(statement);
        Left(())
    }
}

#[inline(never)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
