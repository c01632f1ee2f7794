//! Turns an input that fails into a counterexample: runs it again, shrinks it, finds its cause.

mod blame;
mod cause;
mod history;
mod shrink;

use std::ffi::OsString;
use std::path::Path;

use floatproof_ir::{Function, FunctionId, Interpreter, Judgement, Value};

use self::cause::{Diagnosis, diagnose};
use crate::quote::shell_word;
use crate::unit::Unit;
use crate::{Cause, Counterexample, Input, Label, numeral};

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
    let function = &unit.program[id];
    let label = |(span, text)| Label { place: unit.source.place(span), text };
    let (failure, blame) = (label(diagnosis.failure), diagnosis.blame.map(label));
    let mut message = failure.text.clone();
    if let Some(Label { place, text }) = &blame {
        message += &format!("; on line {}, {text}", place.line);
    }
    let inputs = named(function, values);
    let command = command(&unit.path, function, &inputs);
    let cause = diagnosis.cause;
    (message, Counterexample { inputs, cause, failure, blame, command, replayed: None })
}

pub fn named(function: &Function, values: &[Value]) -> Vec<Input> {
    let inputs = function.parameters.iter().zip(values).map(|(parameter, value)| {
        let precision = numeral::precision_of(parameter);
        Input {
            name: parameter.name.clone(),
            value: numeral::shown(value, &|number| numeral::recorded(number, precision)),
            typed: numeral::argument(value, parameter),
        }
    });
    inputs.collect()
}

fn command(path: &Path, function: &Function, inputs: &[Input]) -> String {
    // A word that starts with a hyphen would be read as a flag.
    let is_flaglike = |word: &[u8]| word.starts_with(b"-");
    let mut target = OsString::from("");
    target.push(if is_flaglike(path.as_os_str().as_encoded_bytes()) { "./" } else { "" });
    target.push(path);
    target.push(format!("::{}", function.name));
    let mut words = vec!["floatproof eval".into(), shell_word(&target)];
    if inputs.iter().any(|input| is_flaglike(input.name.as_bytes())) {
        words.push("--".into());
    }
    let values = inputs.iter().map(|input| format!("{}={}", input.name, input.typed));
    words.extend(values.map(|word| shell_word(word.as_ref())));
    words.join(" ")
}

#[cfg(test)]
mod tests;
