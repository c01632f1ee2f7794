//! Rounding to an integer, and to decimal places.

use floatproof_lang::builder::{Expression, Flow, Frontend, Operand, Term};
use floatproof_num::{Context, Op, Test};

use super::Number;
use super::convert::dispatch;
use crate::lower::tag::{float, int, is_none};
use crate::lower::{Arguments, Lowerer, Value};

pub(super) fn to_integer(lower: &mut Lowerer<'_>, op: Op, number: Number) -> Flow<Value> {
    let Number::Float(x) = number else {
        return number.whole(lower).map(int).ok_or_else(|| lower.raise("TypeError"));
    };
    lower.raise_where(x.test(Test::IsNan), "ValueError")?;
    lower.raise_where(x.test(Test::IsInf), "OverflowError")?;
    Ok(int(lower.in_integers(x.apply(op))))
}

/// `math.floor`, `math.ceil` and `math.trunc`.
pub(super) fn directed(lower: &mut Lowerer<'_>, op: Op, arguments: &Arguments) -> Flow<Value> {
    let ([value], []) = arguments.bind(lower, [""], [])?;
    let name = format!("__{}__", op.name());
    match dispatch(lower, (&value, &name, &[]), |lower, number| to_integer(lower, op, number))? {
        Some(result) => Ok(result),
        None if op == Op::Trunc => Err(lower.not_a_number(&value)),
        None => lower.as_float(&value).and_then(|x| to_integer(lower, op, Number::Float(x))),
    }
}

pub(super) fn round(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([value], [places]) = arguments.bind(lower, ["number"], ["ndigits"])?;
    let places = places.filter(|it| !is_none(it));
    let rounded = dispatch(lower, (&value, "__round__", places.as_slice()), |lower, number| {
        let Some(places) = &places else { return to_integer(lower, Op::Nearbyint, number) };
        let places = lower.index(places)?;
        match (number, number.whole(lower)) {
            (_, Some(n)) => integer_to_places(lower, n, places),
            (Number::Float(x), _) => float_to_places(lower, x, places).map(float),
            _ => Err(lower.raise("TypeError")),
        }
    });
    rounded?.ok_or_else(|| lower.not_a_number(&value))
}

fn integer_to_places(lower: &mut Lowerer<'_>, n: Term, places: Term) -> Flow<Value> {
    let is_coarse = lower.in_integers(places.below(0.0));
    lower.branch(is_coarse, |lower, is_coarse| {
        if !is_coarse {
            return Ok(int(n));
        }
        let (ten, zeros) = (lower.b.integer(10), lower.in_integers(-places));
        let unit = lower.b.integer_power(ten, zeros);
        let units = (n / unit).within(Context::REAL).apply(Op::Nearbyint);
        Ok(int(lower.in_integers(units * unit)))
    })
}

/// The exact value is rounded to the nearest decimal, and that to the nearest float. Past 324
/// places nothing changes any more, and before -309 everything is zero.
fn float_to_places(lower: &mut Lowerer<'_>, x: Term, places: Term) -> Flow<Term> {
    let scale = exact_power(10.0, places, (-309.0, 324.0));
    let scale = lower.in_floats(scale);
    let units = (x * scale).apply(Op::Nearbyint).within(Context::REAL);
    let rounded = lower.in_floats(units / scale);
    if lower.b.known_integer(places).is_none_or(|places| places < 0) {
        lower.refuse_overflow(rounded, &[x])?;
    }
    Ok(lower.in_floats(rounded.equals(0.0).select(x * 0.0, rounded)))
}

/// `base` to an integer power that is first brought within bounds, with nothing rounded.
pub(super) fn exact_power(base: f64, exponent: Term, (least, most): (f64, f64)) -> Expression {
    let bounded = exponent.apply_with(Op::Max, least).apply_with(Op::Min, most);
    base.apply_with(Op::Pow, bounded.within(Context::INTEGER)).within(Context::REAL)
}
