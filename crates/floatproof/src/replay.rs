//! Runs the user's code with its language's own tools.

mod compiled;
mod process;
mod sample;
mod trial;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use floatproof_ir::{FailureKind, FunctionId, Value};

pub(crate) use self::compiled::{Compiled, Job, Toolchain};
pub use self::process::Fork;
pub(crate) use self::process::{Process, Silence};
pub(crate) use self::sample::Sampled;
pub(crate) use self::trial::Trial;
use crate::unit::Unit;

/// How long one call may take, unless the caller knows better.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

/// Runs the functions of one file. It starts nothing before it is used, and ends all when dropped.
pub(crate) trait Replayer: Send + Sync {
    /// What reports say that a counterexample was replayed in, such as `cpython`.
    fn name(&self) -> &str;

    /// The outcome of each input in turn. They end early after a crash or a hang, when the time
    /// is out, and on cancellation. The first input meets a program that has just been loaded;
    /// later ones may meet what earlier ones left.
    ///
    /// An error is a clause that says why nothing can be run, such as a failure to import.
    fn run(&self, calls: &Calls<'_>) -> Result<Vec<Outcome>, String>;
}

/// Some calls of one function.
#[derive(Clone, Copy)]
pub(crate) struct Calls<'a> {
    pub unit: &'a Unit,
    /// Its instance says how to make the arguments.
    pub id: FunctionId,
    /// For each call, the scalars that the arguments' layouts count.
    pub inputs: &'a [Vec<Value>],
    /// Whether a run that reaches no assertion must be told from one that passes.
    pub is_watched: bool,
    /// How long one call may take.
    pub patience: Duration,
    /// No call starts after this much time.
    pub time: Duration,
    pub cancel: &'a AtomicBool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// A property held.
    Passed,
    /// An assumption was not met, or a watched run reached no assertion.
    NotCovered,
    /// The numbers in the result of a function that is no property.
    Returned(Vec<f64>),
    Failed(Failure),
    /// The process ended, as this clause says.
    Crashed(String),
    Hung,
    /// The run says nothing of the code, as when an argument could not be made. A clause.
    Spoiled(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Failure {
    /// Never `Raised`: a real run does not tell that from an `Exception`.
    pub kind: FailureKind,
    pub message: String,
    /// The files and lines of the calls in progress, the innermost last.
    pub stack: Vec<(PathBuf, usize)>,
}

impl Outcome {
    /// A crash counts as undefined behaviour.
    pub fn into_failure(self) -> Option<Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Crashed(how) => {
                let (message, stack) = Default::default();
                Some(Failure { kind: FailureKind::Undefined(how), message, stack })
            }
            _ => None,
        }
    }
}

impl<'a> Calls<'a> {
    pub fn new(
        unit: &'a Unit,
        id: FunctionId,
        inputs: &'a [Vec<Value>],
        cancel: &'a AtomicBool,
    ) -> Self {
        let (patience, time) = (PATIENCE, PATIENCE);
        Self { unit, id, inputs, is_watched: false, patience, time, cancel }
    }
}

/// Runs one input, unless the file's language has no replayer.
pub(crate) fn once(
    unit: &Unit,
    id: FunctionId,
    values: &[Value],
    cancel: &AtomicBool,
) -> Option<Result<Outcome, String>> {
    let outcomes = unit.replayer()?.run(&Calls::new(unit, id, &[values.to_vec()], cancel));
    Some(outcomes.and_then(|mut all| all.pop().ok_or_else(|| "the run was interrupted".into())))
}
