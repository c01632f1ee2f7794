//! Holds a property's counterexamples to the test of its real runner.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use floatproof_engine::{self as engine, Options, Smt};
use floatproof_ir::{FailureKind, Fault, FunctionId, Interpreter, Judgement, Scalar, Value};

use super::{Calls, Failure, Outcome, PATIENCE, Replayer};
use crate::quote::raises;
use crate::unit::Unit;
use crate::{Counterexample, Label, validate};

/// The neighbours that are tried of an input that fails in the model only.
const NEIGHBOURS: u64 = 500;
/// How often the engine is asked for another such input.
const FURTHER_SEEDS: u64 = 3;
/// The runs that shrinking may take.
const SHRINKING_RUNS: u64 = 400;

/// One instance of a property. An error, anywhere here, says why it cannot be run at all.
pub(crate) struct Trial<'a> {
    pub unit: &'a Unit,
    pub id: FunctionId,
    pub replayer: &'a dyn Replayer,
    pub options: &'a Options,
}

impl Trial<'_> {
    /// The time for one call, and for each stage that makes many.
    pub(super) fn patience(&self) -> Duration {
        self.options.timeout.map_or(PATIENCE, |timeout| timeout.max(PATIENCE / 5))
    }

    pub(super) fn calls<'c>(&'c self, inputs: &'c [Vec<Value>]) -> Calls<'c> {
        let calls = Calls::new(self.unit, self.id, inputs, &self.options.cancel);
        Calls { patience: self.patience(), time: self.patience(), ..calls }
    }

    /// How an input fails when it is the first that a program meets, as it is for the user.
    pub(super) fn failure(&self, values: &[Value]) -> Result<Option<Failure>, String> {
        match self.replayer.run(&self.calls(&[values.to_vec()]))?.pop() {
            Some(Outcome::Spoiled(why)) => Err(why),
            outcome => Ok(outcome.and_then(Outcome::into_failure)),
        }
    }

    /// A counterexample that really fails, and in the same way as the model's: the one that was
    /// `found` if it does, or else one near it or near the `original` that it was shrunk from.
    pub fn confirm(
        &self,
        found: &Counterexample,
        original: &[Value],
    ) -> Result<Option<Counterexample>, String> {
        let Some(kind) = self.modelled(&found.values) else { return Ok(None) };
        if let Some(failure) = self.failure(&found.values)?.filter(|it| it.is_like(&kind)) {
            return Ok(Some(self.replayed(found.clone(), &failure)));
        }
        let further = (1..=FURTHER_SEEDS).filter_map(|step| self.another(step));
        for start in [original.to_vec(), found.values.clone()].into_iter().chain(further) {
            if let Some((values, failure)) = self.near(start, &kind)? {
                return Ok(Some(self.shrunk(values, failure)));
            }
        }
        Ok(None)
    }

    /// How the reference interpreter says that an input fails.
    fn modelled(&self, values: &[Value]) -> Option<FailureKind> {
        match self.interpreter().judge(self.id, values) {
            Judgement::Fails(Fault::Escaped { kind, .. }) => Some(kind),
            Judgement::Fails(Fault::ReturnedFalse) => Some(FailureKind::Assertion),
            _ => None,
        }
    }

    fn interpreter(&self) -> Interpreter<'_> {
        let mut interpreter = Interpreter::new(&self.unit.program);
        interpreter.set_cancel(&self.options.cancel);
        interpreter
    }

    fn another(&self, step: u64) -> Option<Vec<Value>> {
        let mut options = self.options.clone();
        (options.seed, options.effort) = (options.seed.wrapping_add(step), options.effort / 4.0);
        (options.smt, options.emit_smt) = (Smt::Off, None);
        match engine::decide(&self.unit.program, &[self.id], &options, &|_| ()).pop()?.verdict {
            engine::Verdict::Refuted(_, values) => Some(values),
            _ => None,
        }
    }

    /// An input that really fails, among `start` and its neighbours.
    fn near(
        &self,
        start: Vec<Value>,
        kind: &FailureKind,
    ) -> Result<Option<(Vec<Value>, Failure)>, String> {
        let mut interpreter = self.interpreter();
        let neighbours = (0..NEIGHBOURS).map(|number| self.neighbour(&start, number));
        let mut inputs: Vec<_> = std::iter::once(start.clone()).chain(neighbours).collect();
        inputs.dedup();
        inputs.retain(|values| interpreter.covers(self.id, values) == Some(true));
        let outcomes = self.replayer.run(&self.calls(&inputs))?;
        let is_like = |failure: &Failure| failure.is_like(kind);
        let mut failing = inputs
            .into_iter()
            .zip(outcomes)
            .filter_map(|(values, outcome)| outcome.into_failure().filter(is_like).map(|_| values));
        let Some(values) = failing.next() else { return Ok(None) };
        Ok(self.failure(&values)?.filter(is_like).map(|failure| (values, failure)))
    }

    /// Moves each float by up to half its digits, and more with a higher `number`. Floats of one
    /// magnitude move alike, as a failure may need them equal.
    fn neighbour(&self, start: &[Value], number: u64) -> Vec<Value> {
        let parameters = &self.unit.program[self.id].parameters;
        let moved = start.iter().zip(parameters).map(|(value, parameter)| {
            let Scalar::Number(context) = parameter.scalar else { return None };
            let (format, x) = (context.format()?, value.as_number()?.as_f64()?);
            let mut hasher = DefaultHasher::new();
            (x.abs().to_bits(), number).hash(&mut hasher);
            let bits = 2 + number * u64::from(format.precision()) * 3 / 4 / NEIGHBOURS;
            let steps = hasher.finish() as i64 >> (64 - bits);
            (x != 0.0).then(|| (x.signum() * format.step(x.abs(), steps)).into())
        });
        moved.zip(start).map(|(moved, value)| moved.unwrap_or(value.clone())).collect()
    }

    /// Shrinks an input that really fails. If the model fails on it too, that stays so, as only
    /// the model can tell the cause.
    pub(super) fn shrunk(&self, values: Vec<Value>, mut failure: Failure) -> Counterexample {
        let (kind, place) = (failure.kind.clone(), failure.stack.last().cloned());
        let is_modelled =
            |values: &[Value]| self.modelled(values).is_some_and(|it| same(&kind, &it));
        let (stays_modelled, start) = (is_modelled(&values), Instant::now());
        let mut interpreter = self.interpreter();
        let mut fails = |candidate: &[Value]| {
            if start.elapsed() > self.patience() {
                return (false, validate::SHRINKING_WORK);
            }
            if interpreter.covers(self.id, candidate) != Some(true)
                || stays_modelled && !is_modelled(candidate)
            {
                return (false, 0);
            }
            let found = self.failure(candidate).ok().flatten();
            let found = found.filter(|it| it.kind == kind && it.stack.last() == place.as_ref());
            (
                found.map(|found| failure = found).is_some(),
                validate::SHRINKING_WORK / SHRINKING_RUNS,
            )
        };
        let function = &self.unit.program[self.id];
        let values = validate::shrink(function, values, validate::SHRINKING_WORK, &mut fails);
        let found = if is_modelled(&values) {
            let mut interpreter = self.interpreter();
            interpreter.judge(self.id, &values);
            validate::explain(self.unit, self.id, &values, interpreter.work()).1
        } else {
            validate::counterexample(self.unit, self.id, &values, self.label(&failure))
        };
        self.replayed(found, &failure)
    }

    /// Points at the innermost line of a real run that lies in a file that was read.
    fn label(&self, failure: &Failure) -> Label {
        let source = &self.unit.source;
        let line =
            failure.stack.iter().rev().find_map(|(file, line)| source.find_line(file, *line));
        let text = match &failure.kind {
            FailureKind::Assertion if failure.stack.is_empty() => "the result is false".into(),
            FailureKind::Assertion => "the assertion fails".into(),
            FailureKind::Exception(name) | FailureKind::Raised(name) => {
                format!("this {}", raises(name))
            }
            FailureKind::Undefined(what) => what.clone(),
        };
        Label { place: source.place(line.unwrap_or(self.unit.entry_of(self.id).header.span)), text }
    }

    fn replayed(&self, mut found: Counterexample, failure: &Failure) -> Counterexample {
        if !failure.message.is_empty() {
            found.failure.text += &format!(": {}", failure.message);
        }
        Counterexample { replayed: Some(self.replayer.name().into()), ..found }
    }
}

impl Failure {
    /// Whether it is the failure that the model calls `kind`.
    pub fn is_like(&self, kind: &FailureKind) -> bool {
        same(&self.kind, kind)
    }
}

fn same(real: &FailureKind, modelled: &FailureKind) -> bool {
    use FailureKind::*;
    match (real, modelled) {
        (Assertion, Assertion) | (Undefined(_), Undefined(_)) => true,
        (Assertion, Exception(name) | Raised(name)) => {
            name == "AssertionError" || name.starts_with("panic: assertion")
        }
        // A panic in its author's own words may come from an assertion, an `expect` or a `panic!`.
        (Exception(real), Assertion) => real == "panic",
        (Exception(real), Exception(name)) if real == "panic" => name.starts_with("panic"),
        (Exception(real), Exception(name) | Raised(name)) => name.rsplit('.').next() == Some(real),
        _ => false,
    }
}
