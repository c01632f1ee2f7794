//! Runs points in the reference interpreter, and counts the work.

use std::time::Instant;

use floatproof_engine::Options;
use floatproof_ir::{FailureKind, Interpreter, Limit, Span, Stop, Value};

use super::steps::{Steps, is_finite};
use super::subject::{MAIN, Subject};

/// The work of one run, unless a point is known to need more: about half a millisecond.
pub const RUN_WORK: u64 = 50_000;
/// How many times as much an exact run may take.
const EXACT_FACTOR: u64 = 10;

/// How a run ends.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// The numbers of the result, which are all finite.
    Returned(Vec<f64>),
    NotFinite,
    /// A failure that the code did not ask for.
    Escaped(FailureKind, Span),
    Endless(Span),
    /// The precondition leaves the input out.
    Uncovered,
    /// The code turns the input down.
    Refused,
    Unknown(Stop),
}

pub struct Runner<'s> {
    pub subject: &'s Subject,
    rounded: Interpreter<'s>,
    exact: Interpreter<'s>,
    lenient: Interpreter<'s>,
    options: &'s Options,
    deadline: Option<Instant>,
}

impl<'s> Runner<'s> {
    pub fn new(subject: &'s Subject, options: &'s Options) -> Self {
        let deadline = options.timeout.map(|timeout| Instant::now() + timeout);
        let programs = [&subject.program, &subject.program, &subject.lenient];
        let [rounded, mut exact, lenient] = programs.map(|program| {
            let mut interpreter = Interpreter::new(program);
            interpreter.set_cancel(&options.cancel);
            interpreter.set_deadline(deadline);
            interpreter.watch_loops();
            interpreter
        });
        exact.set_exact(true);
        let mut runner = Self { subject, rounded, exact, lenient, options, deadline };
        runner.allow(RUN_WORK);
        runner
    }

    /// Sets the work of each run.
    pub fn allow(&mut self, work: u64) {
        self.rounded.set_work_limit(work);
        self.lenient.set_work_limit(work);
        self.exact.set_work_limit(work.min(4 * RUN_WORK) * EXACT_FACTOR);
    }

    /// The work so far. A unit is about ten nanoseconds.
    pub fn work(&self) -> u64 {
        // Keeping the steps of a run takes longer than the run.
        self.rounded.work() + self.exact.work() + 2 * self.lenient.work()
    }

    pub fn is_timed_out(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether to stop a task that may go on until the work reaches `end`.
    pub fn is_past(&self, end: u64) -> bool {
        let is_cancelled = self.options.cancel.load(std::sync::atomic::Ordering::Relaxed);
        self.work() >= end || is_cancelled || self.is_timed_out()
    }

    pub fn covers(&mut self, point: &[f64]) -> bool {
        self.rounded.covers(MAIN, &self.subject.arguments(point)) == Some(true)
    }

    pub fn run(&mut self, point: &[f64]) -> End {
        let arguments = self.subject.arguments(point);
        match self.rounded.covers(MAIN, &arguments) {
            Some(true) => end(self.rounded.call(MAIN, &arguments)),
            _ => End::Uncovered,
        }
    }

    /// A run with no rounding.
    pub fn exactly(&mut self, point: &[f64]) -> End {
        match self.covers(point) {
            true => end(self.exact.call(MAIN, &self.subject.arguments(point))),
            false => End::Uncovered,
        }
    }

    /// What the result should be: the specification, or else that of a run with no rounding.
    pub fn ideally(&mut self, point: &[f64]) -> End {
        match self.exact.specified(MAIN, &self.subject.arguments(point)) {
            Some(_) if !self.covers(point) => End::Uncovered,
            Some(result) => end(result),
            None => self.exactly(point),
        }
    }

    /// The steps of a run that goes on past exceptions.
    pub fn steps(&mut self, point: &[f64]) -> Steps {
        Steps::of(&mut self.lenient, &self.subject.arguments(point))
    }
}

pub fn end(result: Result<Value, Stop>) -> End {
    match result {
        Ok(value) => {
            let numbers = || value.scalars().iter().filter_map(Value::as_number);
            match numbers().all(is_finite) {
                true => End::Returned(numbers().map(|number| number.to_f64()).collect()),
                false => End::NotFinite,
            }
        }
        Err(Stop::Failed { kind: FailureKind::Assertion | FailureKind::Raised(_), .. }) => {
            End::Refused
        }
        Err(Stop::Failed { kind, span }) => End::Escaped(kind, span),
        Err(Stop::Limit { limit: Limit::Endless, span }) => End::Endless(span),
        Err(stop) => End::Unknown(stop),
    }
}
