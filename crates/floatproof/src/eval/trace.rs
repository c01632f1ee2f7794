//! The steps of a run, each beside its exact value.

use std::collections::VecDeque;

use floatproof_ir::{Action, FunctionId, Interpreter, Shadowed, Span, Step, Value};
use floatproof_num::{Context, Format, Number, Op};

use crate::datum::Datum;
use crate::unit::Unit;
use crate::{TraceRow, numeral};

/// Of a long run, this many steps are shown at each end.
const KEPT: usize = 250;
/// The precisions of shadows: one for most, and one that spans all of binary64.
const SHADOW_BITS: [u32; 2] = [256, 2304];
/// About two seconds.
const SHADOW_WORK: u64 = 200_000_000;

enum Outcome {
    Number(Shadowed, Context),
    Bool(bool, Option<bool>),
}

struct Entry {
    step: u64,
    span: Span,
    outcome: Outcome,
}

pub fn rows(unit: &Unit, id: FunctionId, inputs: &[Value]) -> Vec<TraceRow> {
    let mut entries = record(unit, id, inputs, SHADOW_BITS[0]);
    if entries.len() < 2 * KEPT && entries.iter().any(Entry::is_blurred) {
        entries = record(unit, id, inputs, SHADOW_BITS[1]);
    }
    entries.iter().map(|entry| entry.row(unit)).collect()
}

fn record(unit: &Unit, id: FunctionId, inputs: &[Value], bits: u32) -> Vec<Entry> {
    let (mut first, mut last, mut steps) = (Vec::new(), VecDeque::new(), 0);
    let mut hook = |step: &Step<'_>| {
        let Some(outcome) = outcome(step.action) else { return };
        steps += 1;
        let entry = Entry { step: steps, span: step.span, outcome };
        if first.len() < KEPT {
            return first.push(entry);
        }
        if last.len() == KEPT {
            last.pop_front();
        }
        last.push_back(entry);
    };
    // How the run ends is reported apart from its steps.
    let _ = Interpreter::new(&unit.program).trace(id, inputs, (bits, SHADOW_WORK), &mut hook);
    first.extend(last);
    first
}

/// A literal is a step only if it is rounded.
fn outcome(action: Action<'_>) -> Option<Outcome> {
    match action {
        Action::Literal { result, .. } if result.exact.as_ref() == Some(&result.value) => None,
        Action::Literal { context, result } | Action::Apply { context, result, .. } => {
            Some(Outcome::Number(result.clone(), context))
        }
        Action::Compare { holds, exact, .. } | Action::Test { holds, exact, .. } => {
            Some(Outcome::Bool(holds, exact))
        }
    }
}

impl Entry {
    fn is_blurred(&self) -> bool {
        match &self.outcome {
            Outcome::Number(number, _) => !number.exact.as_ref().is_some_and(is_sharp),
            Outcome::Bool(_, exact) => exact.is_none(),
        }
    }

    fn row(&self, unit: &Unit) -> TraceRow {
        let truth =
            |holds: bool| unit.language.notation().write(&Datum::untyped(Value::Bool(holds)));
        let (value, exact, ulps) = match &self.outcome {
            Outcome::Bool(holds, exact) => (truth(*holds), exact.map(truth), None),
            Outcome::Number(Shadowed { value, exact, .. }, context) => {
                let exact = exact.as_ref().filter(|exact| is_sharp(exact));
                let write = |number| numeral::result(number, Some(context.precision));
                let shown = exact.map(|x| if x == value { write(x) } else { numeral::number(x) });
                let ulps = exact.zip(context.format()).and_then(|(x, f)| ulps(value, x, f));
                (write(value), shown, ulps)
            }
        };
        TraceRow { step: self.step, place: unit.source.place(self.span), value, exact, ulps }
    }
}

/// Whether an enclosure is narrow enough for its middle to stand for it.
fn is_sharp(number: &Number) -> bool {
    let (low, high) = number.bounds();
    number.is_nan() || high <= low.next_up().next_up()
}

fn ulps(value: &Number, exact: &Number, format: Format) -> Option<f64> {
    if value == exact {
        return Some(0.0);
    }
    let real = |op, operands: &[&Number]| Number::apply(op, Context::REAL, operands, 256).ok();
    let logarithm = real(Op::Log2, &[&real(Op::Abs, &[exact])?]).map(|log| log.bounds().0);
    // Zero has no logarithm, and the spacing of the subnormals.
    let binade = logarithm.unwrap_or(f64::NAN).floor().max(format.min_exponent().into());
    let ulp = real(Op::Exp2, &[&(binade + 1.0 - f64::from(format.precision())).into()])?;
    let error = real(Op::Div, &[&real(Op::Sub, &[value, exact])?, &ulp])?;
    Some(error.to_f64().abs()).filter(|ulps| !ulps.is_nan())
}
