//! `**`, `pow` and `math.pow`.

use floatproof_lang::builder::{Expression, Flow, Frontend, Operand, Term};
use floatproof_num::{Op, Test};
use ruff_python_ast::Operator;

use super::{Number, Type, complex};
use crate::lower::tag::{float, int, is_none};
use crate::lower::{Arguments, Lowerer, Value};

pub(super) fn of_integers(lower: &mut Lowerer<'_>, base: Term, exponent: Term) -> Flow<Value> {
    let is_negative = lower.in_integers(exponent.below(0.0));
    lower.branch(is_negative, |lower, is_negative| {
        if !is_negative {
            return Ok(int(lower.b.integer_power(base, exponent)));
        }
        let (x, y) = (lower.integer_as_float(base)?, lower.integer_as_float(exponent)?);
        // No integer is small enough for this to overflow.
        lower.raise_where(base.equals(0.0), "ZeroDivisionError")?;
        Ok(float(lower.in_floats(x.apply_with(Op::Pow, y))))
    })
}

/// `is_whole` says that the exponent was an integer.
pub(super) fn of_floats(lower: &mut Lowerer<'_>, x: Term, y: Term, is_whole: bool) -> Flow<Value> {
    lower.raise_where(is_pole(x, y) & y.test(Test::IsFinite), "ZeroDivisionError")?;
    let is_complex = if is_whole { Term::FALSE } else { lower.in_floats(has_no_real_value(x, y)) };
    lower.branch(is_complex, |lower, is_complex| {
        if !is_complex {
            return checked(lower, x, y).map(float);
        }
        // A complex power overflows just where its modulus does.
        let size = lower.in_floats(-x);
        let modulus = checked(lower, size, y)?;
        Ok(complex::of_negative(lower, modulus, y).value())
    })
}

pub(super) fn math_pow(lower: &mut Lowerer<'_>, x: Term, y: Term) -> Flow<Term> {
    let is_refused = y.test(Test::IsFinite) | Term::truth(!lower.is_since(11));
    lower.raise_where((is_pole(x, y) & is_refused) | has_no_real_value(x, y), "ValueError")?;
    checked(lower, x, y)
}

fn is_pole(x: Term, y: Term) -> Expression {
    x.equals(0.0) & y.below(0.0)
}

fn has_no_real_value(x: Term, y: Term) -> Expression {
    x.below(0.0) & x.test(Test::IsFinite) & y.apply(Op::Floor).below(y)
}

fn checked(lower: &mut Lowerer<'_>, x: Term, y: Term) -> Flow<Term> {
    let power = lower.in_floats(x.apply_with(Op::Pow, y));
    let is_safe = match (lower.known_float(x), lower.known_float(y)) {
        (Some(x), Some(y)) => x.powf(y).abs() < f64::MAX / 2.0,
        // These keep the greatest float under 2^1014, and the least under 2^1021.
        (_, Some(y)) => (-0.95..=0.99).contains(&y),
        _ => false,
    };
    if is_safe { Ok(power) } else { lower.refuse_overflow(power, &[x, y]) }
}

pub(super) fn pow(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([base, exponent], [modulus]) = arguments.bind(lower, ["base", "exp"], ["mod"])?;
    let Some(modulus) = modulus.filter(|it| !is_none(it)) else {
        return lower.binary(Operator::Pow, &base, &exponent);
    };
    let whole = [base, exponent, modulus].map(|it| Number::of(&it)?.whole(lower));
    let [Some(base), Some(exponent), Some(modulus)] = whole else {
        return Err(lower.unknown("`pow` with a modulus is modelled only on integers"));
    };
    lower.raise_where(modulus.equals(0.0), "ValueError")?;
    lower.unknown_unless(exponent.at_least(0.0), "a modular inverse is not modelled")?;
    let start = [1.0.into(), base.into(), exponent.into()];
    let [power, ..] = lower.b.iterate(&Type::Int, start, |[power, square, rest]| {
        let is_odd = rest.floor_remainder(2.0).equals(1.0);
        let reduced = |factor: Term| (factor * square).floor_remainder(modulus);
        let next =
            [is_odd.select(reduced(power), power), reduced(square), rest.floor_quotient(2.0)];
        (rest.above(0.0), next)
    })?;
    Ok(int(lower.in_integers(power.floor_remainder(modulus))))
}
