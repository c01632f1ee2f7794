//! The parts of `statistics` that work in floats.

use std::f64::consts::{SQRT_2, TAU};

use floatproof_lang::builder::{Flow, Operand, Term};
use floatproof_num::{Context, Op, Test};

use super::math::of_one;
use super::power::math_pow;
use super::{Number, Tag, Type, sums, term_of};
use crate::lower::tag::{float, method};
use crate::lower::{Arguments, Hook, Lowerer, Value};

pub(super) fn fmean(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([data], []) = arguments.bind(lower, ["data"], [])?;
    lower.with_items(&data, |lower, items| {
        lower.raise_if(Term::truth(items.is_empty()), "StatisticsError")?;
        let total = sums::exact_sum(lower, items)?;
        Ok(float(lower.in_floats(total / items.len() as f64)))
    })
}

/// The module adds and divides fractions, so the mean is rounded once.
pub(super) fn mean(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    const REASON: &str = "`statistics.mean` is modelled only on finite floats";
    let ([data], []) = arguments.bind(lower, ["data"], [])?;
    lower.with_items(&data, |lower, items| {
        lower.raise_if(Term::truth(items.is_empty()), "StatisticsError")?;
        let mut total = lower.in_floats(0.0);
        for item in items {
            let Some(Number::Float(x)) = Number::of(item) else {
                return Err(lower.unknown(REASON));
            };
            lower.unknown_unless(x.test(Test::IsFinite), REASON)?;
            total = lower.b.evaluate(Context::REAL, total + x);
        }
        Ok(float(lower.in_floats(total / items.len() as f64)))
    })
}

pub(super) fn normal_dist(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([], [mean, deviation]) = arguments.bind(lower, [], ["mu", "sigma"])?;
    let [mean, deviation] =
        [(mean, 0), (deviation, 1)].map(|(given, default)| given.unwrap_or(lower.integer(default)));
    let (mean, deviation) = (operand(lower, &mean)?, operand(lower, &deviation)?);
    lower.raise_where(deviation.below(0.0), "StatisticsError")?;
    Ok(Value::record(Type::Number(Tag::NormalDist), [float(mean), float(deviation)]))
}

/// Other types would bring their own arithmetic into the formulas.
fn operand(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Term> {
    match Number::of(value) {
        None | Some(Number::Complex(_)) => {
            Err(lower.unknown("`NormalDist` is modelled on Python's own real numbers"))
        }
        _ => lower.as_float(value),
    }
}

fn parameters(value: &Value) -> Option<(Term, Term)> {
    let is_normal = value.tag() == Some(&Type::Number(Tag::NormalDist));
    is_normal.then(|| (term_of(&value.parts()[0]), term_of(&value.parts()[1])))
}

pub(super) fn attribute(lower: &mut Lowerer<'_>, value: &Value, name: &str) -> Hook {
    let Some((mean, deviation)) = parameters(value) else { return Ok(None) };
    Ok(match name {
        "mean" | "median" | "mode" => Some(float(mean)),
        "stdev" => Some(float(deviation)),
        "variance" => Some(float(square(lower, deviation)?)),
        "pdf" | "cdf" | "zscore" => Some(method(value, name)),
        _ => None,
    })
}

/// Before 3.11 the module squares with `**`, which can overflow.
fn square(lower: &mut Lowerer<'_>, x: Term) -> Flow<Term> {
    let two = lower.in_floats(2.0);
    if lower.is_since(11) { Ok(lower.in_floats(x * x)) } else { math_pow(lower, x, two) }
}

pub(super) fn call_method(
    lower: &mut Lowerer<'_>,
    receiver: &Value,
    name: &str,
    arguments: &Arguments,
) -> Hook {
    let Some((mean, deviation)) = parameters(receiver) else { return Ok(None) };
    let ([x], []) = arguments.bind(lower, ["x"], [])?;
    let spread = if name == "pdf" { square(lower, deviation)? } else { deviation };
    lower.raise_where(spread.equals(0.0), "StatisticsError")?;
    let offset = operand(lower, &x)? - mean;
    let offset = lower.in_floats(offset);
    let result = match name {
        "pdf" => {
            let exponent = square(lower, offset)? / (spread * -2.0);
            let (exponent, scale) = (lower.in_floats(exponent), (spread * TAU).apply(Op::Sqrt));
            of_one(lower, Op::Exp, exponent)? / scale
        }
        "cdf" if lower.is_since(14) => return Ok(None),
        "cdf" => ((offset / (deviation * SQRT_2)).apply(Op::Erf) + 1.0) * 0.5,
        _ => offset / deviation,
    };
    Ok(Some(float(lower.in_floats(result))))
}
