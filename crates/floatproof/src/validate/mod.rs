//! Turns an input that fails into a counterexample: runs it again, shrinks it, finds its cause.

mod blame;
mod cause;
mod history;
mod raise;
mod shrink;

use floatproof_ir::{FailureKind, FunctionId, Interpreter, Judgement, Stop, Value};
use floatproof_lang::Argument;

use self::cause::{Diagnosis, Remark, diagnose};
pub use self::shrink::{WORK as SHRINKING_WORK, shrink};
use crate::datum::Datum;
use crate::plot::Plot;
use crate::quote::raises;
use crate::unit::Unit;
use crate::{Cause, Counterexample, Input, Label};

/// The counterexample that `inputs` shrink to, with a sentence about it; `None` if they do not
/// fail.
pub fn confirm(
    unit: &Unit,
    id: FunctionId,
    inputs: Vec<Value>,
) -> Option<(String, Counterexample)> {
    let program = &unit.program;
    let mut interpreter = Interpreter::new(program);
    let judgement @ Judgement::Fails(_) = interpreter.judge(id, &inputs) else { return None };
    let work = interpreter.work();
    let mut shrunk = |accept: &mut dyn FnMut(&[Value]) -> bool| {
        let (function, start) = (&program[id], inputs.clone());
        let inputs = shrink::in_interpreter(
            &mut interpreter,
            (id, function),
            start,
            &judgement,
            work,
            accept,
        );
        let diagnosis = diagnose(program, id, &inputs, work);
        (inputs, diagnosis)
    };
    // Exact arithmetic is slow, so the first try ignores the cause. That is fine if it ends at a
    // failure that is wrong over the reals, the plainest kind, or at the kind that it began with.
    // Where it cannot tell the cause, it could not guide a second try either.
    let mut best = shrunk(&mut |_| true);
    if best.0 != inputs && !matches!(best.1.reason(), (Some(Cause::Logic) | None, false)) {
        let original = diagnose(program, id, &inputs, work);
        if original.reason() != best.1.reason() {
            let mut work_left = cause::WORK;
            best = shrunk(&mut |candidate| {
                let diagnosis = (work_left > 0).then(|| diagnose(program, id, candidate, work));
                work_left = work_left.saturating_sub(diagnosis.as_ref().map_or(0, |d| d.work));
                diagnosis.is_some_and(|diagnosis| diagnosis.reason() == original.reason())
            });
        }
    }
    Some(describe(unit, id, &best.0, best.1))
}

/// How inputs fail as they stand, given the work that their run takes.
pub fn explain(
    unit: &Unit,
    id: FunctionId,
    inputs: &[Value],
    work: u64,
) -> (String, Counterexample) {
    describe(unit, id, inputs, diagnose(&unit.program, id, inputs, work))
}

fn describe(
    unit: &Unit,
    id: FunctionId,
    values: &[Value],
    diagnosis: Diagnosis,
) -> (String, Counterexample) {
    let label = |(span, text)| Label { place: unit.source.place(span), text };
    let failure = label(failure(unit, id, values, &diagnosis));
    let (cause, blame) = (diagnosis.cause, diagnosis.blame.map(label));
    let found = Counterexample { cause, blame, ..counterexample(unit, id, values, failure) };
    (found.sentence(), found)
}

/// Where a run failed, in words that show the values which it had there.
fn failure(unit: &Unit, id: FunctionId, values: &[Value], diagnosis: &Diagnosis) -> Remark {
    let Some(stop) = &diagnosis.stop else {
        let otherwise = || (unit.program[id].span, "the result is false".into());
        return diagnosis.decision.clone().unwrap_or_else(otherwise);
    };
    let span = stop.span();
    let is_here = |(at, _): &&Remark| span.start <= at.start && at.end <= span.end;
    let (decision, here) = (&diagnosis.decision, diagnosis.decision.as_ref().filter(is_here));
    let text = match stop {
        Stop::Failed { kind: FailureKind::Assertion, .. } => match (here, decision) {
            (Some((_, text)), _) => text.clone(),
            (None, Some((at, text))) => {
                format!("the assertion fails, after {text} on {}", unit.source.mention(*at))
            }
            (None, None) => "the assertion fails".into(),
        },
        Stop::Failed { kind: FailureKind::Exception(name), .. } => {
            match (raise::operation(&unit.program, id, values, span), here) {
                (Some(operation), _) => format!("{operation} {}", raises(name)),
                (None, Some((_, text))) => format!("{text}, so this {}", raises(name)),
                (None, None) => format!("this {}", raises(name)),
            }
        }
        Stop::Failed { kind: FailureKind::Raised(name), .. } => format!("this {}", raises(name)),
        _ => stop.to_string(),
    };
    (span, text)
}

impl Counterexample {
    /// How it fails, and what is to blame.
    pub(crate) fn sentence(&self) -> String {
        let blame =
            self.blame.as_ref().map(|it| format!("; on {}, {}", it.place.mention(), it.text));
        self.failure.text.clone() + &blame.unwrap_or_default()
    }
}

/// A counterexample of which nothing is known but where it fails.
pub fn counterexample(
    unit: &Unit,
    id: FunctionId,
    values: &[Value],
    failure: Label,
) -> Counterexample {
    Counterexample {
        inputs: named(unit, id, values),
        values: values.to_vec(),
        cause: None,
        failure,
        blame: None,
        command: unit.language.command(unit, id, values),
        replayed: unit.replayer().is_none().then(|| "interpreter".into()),
        plot: Plot::Through(id, values.to_vec()),
    }
}

/// One input for each parameter that the source has.
pub fn named(unit: &Unit, id: FunctionId, values: &[Value]) -> Vec<Input> {
    let notation = unit.language.notation();
    let inputs = unit.instance(id).arguments.iter().map(|Argument { name, layout }| {
        let datum = Datum::argument(layout, &unit.program[id], values);
        Input { name: name.clone(), value: datum.shown(notation), typed: notation.write(&datum) }
    });
    inputs.collect()
}

#[cfg(test)]
mod tests;
