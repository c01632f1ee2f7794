//! The functions of `math` that work on a float's representation.

use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::{Context, Op, Rounding, Test};

use super::math::floats;
use super::rounding::exact_power;
use super::{FLOAT, Number};
use crate::lower::tag::{float, int, tuple};
use crate::lower::{Arguments, Lowerer, Value};

const UPWARD: Context = Context { rounding: Rounding::ToPositive, ..FLOAT };
const LEAST: f64 = f64::from_bits(1);

pub(super) fn frexp(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let [x] = floats(lower, arguments)?;
    let [fraction, exponent] = lower.b.split_exponent(x, FLOAT);
    Ok(tuple([float(fraction), int(exponent)]))
}

pub(super) fn ldexp(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Term> {
    let ([x, exponent], []) = arguments.bind(lower, ["", ""], [])?;
    let x = lower.as_float(&x)?;
    let exponent = match Number::of(&exponent) {
        Some(_) => lower.index(&exponent)?,
        None => return Err(lower.not_a_number(&exponent)),
    };
    // No two floats but zero are a factor of 2^2100 apart.
    let scaled = lower.in_floats(x * exact_power(2.0, exponent, (-2100.0, 2100.0)));
    lower.refuse_overflow(scaled, &[x])
}

/// The least float above one that is neither NaN nor plus infinity.
fn next_up(x: Expression) -> Expression {
    let ordinary = x.clone().equals(-LEAST).select(-0.0, (x.clone() + LEAST).within(UPWARD));
    x.test(Test::IsInf).select(f64::MIN, ordinary)
}

pub(super) fn nextafter(lower: &mut Lowerer<'_>, x: Term, y: Term) -> Term {
    let otherwise = x.equals(y).select(y, f64::NAN);
    let not_upward = x.above(y).select(-next_up(-x), otherwise);
    lower.in_floats(x.below(y).select(next_up(x.into()), not_upward))
}

pub(super) fn ulp(lower: &mut Lowerer<'_>, x: Term) -> Term {
    let size = lower.in_floats(x.apply(Op::Abs));
    let gap = (size + LEAST).within(UPWARD) - size;
    let finite = size.equals(f64::MAX).select(f64::MAX - f64::MAX.next_down(), gap);
    lower.in_floats(size.test(Test::IsFinite).select(finite, size))
}
