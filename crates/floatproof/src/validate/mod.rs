//! Turns an input that fails into a counterexample: runs it again, shrinks it, finds its cause.

mod blame;
mod cause;
mod history;
mod shrink;

use floatproof_ir::{FunctionId, Interpreter, Judgement, Value};
use floatproof_lang::Argument;

use self::cause::{Diagnosis, diagnose};
use crate::datum::Datum;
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
        let inputs =
            shrink::shrink(&mut interpreter, (id, function), start, &judgement, work, accept);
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
    let (failure, blame) = (label(diagnosis.failure), diagnosis.blame.map(label));
    let mut message = failure.text.clone();
    if let Some(Label { place, text }) = &blame {
        message += &format!("; on {}, {text}", place.mention());
    }
    let counterexample = counterexample(unit, id, values, failure);
    (message, Counterexample { cause: diagnosis.cause, blame, ..counterexample })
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
