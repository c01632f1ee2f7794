//! Keeps a replay from blaming the code for the pointers that the replay made up.

use floatproof_ir::{FailureKind, Interpreter, Stop, Value};
use floatproof_lang::Layout;

use super::toolchain::Compiler;
use crate::replay::{Calls, Compiled, Outcome, Replayer};

/// The loop steps of a run that only looks for something unknown.
const FUEL: u64 = 100_000;
/// How the sanitisers speak of a bad access to an object whose length they do not see.
const BAD_ACCESSES: [&str; 5] =
    ["null pointer", "buffer-overflow", "buffer-underflow", "insufficient space", "unknown-crash"];

pub struct Guarded(pub Compiled<Compiler>);

impl Replayer for Guarded {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn run(&self, calls: &Calls<'_>) -> Result<Vec<Outcome>, String> {
        let judged = |(outcome, input): (Outcome, &Vec<Value>)| match excuse(calls, input, &outcome)
        {
            Some(why) => Outcome::Spoiled(why.into()),
            None => outcome,
        };
        Ok(self.0.run(calls)?.into_iter().zip(calls.inputs).map(judged).collect())
    }
}

/// Why a failure may not be the code's fault, as a clause.
fn excuse(calls: &Calls<'_>, input: &[Value], outcome: &Outcome) -> Option<&'static str> {
    let is_bad_access = match outcome {
        Outcome::Failed(failure) if failure.message == "SEGV" => {
            return Some("it uses memory that a replay does not have, such as a device's");
        }
        Outcome::Failed(failure) => {
            matches!(failure.kind, FailureKind::Undefined(_))
                && BAD_ACCESSES.iter().any(|words| failure.message.contains(words))
        }
        Outcome::Crashed(_) => true,
        _ => return None,
    };
    let instance = calls.unit.instance(calls.id);
    let is_suspect = |layout| is_null(layout) || (is_bad_access && has_pointer(layout));
    instance.arguments.iter().any(|it| is_suspect(&it.layout)).then_some(())?;
    let mut interpreter = Interpreter::new(&calls.unit.program);
    interpreter.set_fuel(FUEL);
    let is_foreseen = matches!(interpreter.call(instance.id, input), Err(Stop::Failed { .. }));
    (!is_foreseen).then_some("it may need a pointer to something that a replay cannot make")
}

/// What is not modelled is passed as zero.
fn is_null(layout: &Layout) -> bool {
    matches!(layout, Layout::Fixed(text) if text == "0")
}

fn has_pointer(layout: &Layout) -> bool {
    match layout {
        Layout::Sequence { type_name, items } => {
            type_name == "pointer" || items.iter().any(has_pointer)
        }
        Layout::Record { fields, .. } => fields.iter().any(|(_, it)| has_pointer(it)),
        _ => is_null(layout),
    }
}
