//! What NumPy computes for one element, where that is more than one operation.

use std::f64::consts::{LN_2, PI};

use floatproof_lang::builder::{Operand, Term};
use floatproof_num::{Context, Op};

use super::calc::{Calc, Hazard};
use super::cast::FLOAT32;
use super::errors::Error;
use crate::dtype::Dtype;

/// The floored quotient, or else the remainder that goes with it.
pub(super) fn divmod(c: Calc, a: Term, b: Term, wants_quotient: bool) -> Term {
    if c.dtype.is_inexact() {
        return c.through(FLOAT32, |c| float_divmod(c, a, b, wants_quotient));
    }
    let divisor = nonzero(c, b);
    let exact = if wants_quotient { a.floor_quotient(divisor) } else { a.floor_remainder(divisor) };
    let exact = c.build(|builder| builder.evaluate(Context::INTEGER, exact));
    if wants_quotient { c.select(c.is_zero(b), b, c.apply(Op::Cast, &[exact])) } else { exact }
}

/// An integer that is divided by zero gives zero, which is also what dividing it by one leaves.
fn nonzero(c: Calc, divisor: Term) -> Term {
    c.report(Error::Divide, || c.is_zero(divisor));
    c.select(c.is_zero(divisor), c.num(1.0), divisor)
}

fn float_divmod(c: Calc, a: Term, b: Term, wants_quotient: bool) -> Term {
    let (zero, one, left) = (c.num(0.0), c.num(1.0), fmod(c, a, b));
    let adjusts = c.select(c.lt(b, zero), c.lt(zero, left), c.lt(left, zero));
    // Either result may report an error of the quotient.
    let plain = c.div(a, b);
    if !wants_quotient {
        return c.cases(&[(c.is_zero(left), c.zero_like(b)), (adjusts, c.add(left, b))], left);
    }
    let near = c.div(c.sub(a, left), b);
    let near = c.select(adjusts, c.sub(near, one), near);
    let floor = c.apply(Op::Floor, &[near]);
    let is_short = c.lt(c.num(0.5), c.sub(near, floor));
    let signed_zero = c.zero_like(plain);
    c.cases(
        &[(c.is_zero(b), plain), (c.is_zero(near), signed_zero), (is_short, c.add(floor, one))],
        floor,
    )
}

pub(super) fn fmod(c: Calc, a: Term, b: Term) -> Term {
    if c.dtype.is_inexact() {
        c.apply(Op::Fmod, &[a, b])
    } else {
        c.exact(Op::Fmod, &[a, nonzero(c, b)])
    }
}

pub(super) fn power(c: Calc, base: Term, exponent: Term) -> Term {
    if !c.dtype.is_inexact() {
        return integer_power(c, base, exponent);
    }
    // Some loops take a square root for an exponent of a half. That differs from `pow` by more
    // than its error only at minus infinity and minus zero.
    let is_root = c.eq(exponent, c.num(0.5));
    let is_open = c.and(&[is_root, is_infinity(c, base, f64::NEG_INFINITY)]);
    c.hazard(is_open, Hazard::Unknown("minus infinity to the power 0.5 varies within NumPy"));
    c.with_either_zero(c.and(&[is_root, c.is_zero(base)]), c.maths(Op::Pow, &[base, exponent]))
}

fn integer_power(c: Calc, base: Term, exponent: Term) -> Term {
    let is_negative = c.lt(exponent, c.num(0.0));
    c.hazard(is_negative, Hazard::Raise("ValueError"));
    let Some(known) = c.known(exponent).map(|known| known as u64) else {
        c.require(is_negative, "a NumPy integer has an exponent that depends on the inputs");
        return base;
    };
    (0..u64::BITS - known.leading_zeros()).rfold(c.num(1.0), |power, bit| {
        if known >> bit & 1 == 1 { c.mul(c.square(power), base) } else { c.square(power) }
    })
}

pub(super) fn reciprocal(c: Calc, x: Term) -> Term {
    let is_float = c.dtype.is_inexact();
    c.require(Term::truth(is_float), "the reciprocal of a NumPy integer is not modelled");
    if is_float { c.div(c.num(1.0), x) } else { x }
}

pub(super) fn sign(c: Calc, x: Term) -> Term {
    let zero = c.num(0.0);
    c.cases(&[(c.lt(zero, x), c.num(1.0)), (c.lt(x, zero), c.num(-1.0)), (c.is_nan(x), x)], zero)
}

pub(super) fn heaviside(c: Calc, x: Term, at_zero: Term) -> Term {
    c.cases(&[(c.is_nan(x), x), (c.is_zero(x), at_zero)], c.bit(c.lt(c.num(0.0), x)))
}

pub(super) fn is_infinity(c: Calc, x: Term, infinity: f64) -> Term {
    c.eq(x, c.of(Dtype::FLOAT64).num(infinity))
}

/// The least or the greatest of some items. Which of two zeros wins depends on the processor.
pub(super) fn extreme(c: Calc, op: Op, items: &[Term], spreads_nan: bool) -> Term {
    let best = items[1..].iter().fold(items[0], |best, &item| c.apply(op, &[best, item]));
    if !c.dtype.is_inexact() {
        return best;
    }
    let is_tie = match *items {
        [_] => Term::FALSE,
        [a, b] => c.and(&[c.is_zero(a), c.is_zero(b)]),
        _ => c.is_zero(best),
    };
    let best = c.with_either_zero(is_tie, best);
    if spreads_nan { c.select(has_nan(c, items), c.num(f64::NAN), best) } else { best }
}

pub(super) fn has_nan(c: Calc, items: &[Term]) -> Term {
    c.or(&items.iter().map(|&item| c.is_nan(item)).collect::<Vec<_>>())
}

pub(super) fn angle(c: Calc, x: Term, to_radians: bool) -> Term {
    let [top, bottom] = if to_radians { [PI, 180.0] } else { [180.0, PI] };
    c.through(FLOAT32, |c| c.mul(x, c.div(c.num(top), c.num(bottom))))
}

pub(super) fn logaddexp(c: Calc, a: Term, b: Term) -> Term {
    let rest = c.log1p(c.exp(c.neg(c.abs(c.sub(a, b)))));
    c.add(c.apply(Op::Max, &[a, b]), c.select(c.eq(a, b), c.num(LN_2), rest))
}
