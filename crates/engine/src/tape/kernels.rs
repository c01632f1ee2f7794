//! The loops over lanes. All are inlined, so that they take their caller's vector instructions.

use floatproof_num::{Context, Format, Library, Op, Rounding, Test, float, power_of_two};

use super::Action;
use crate::dag::Relation;

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Column(&'a [f64]),
    Const(f64),
}

impl Source<'_> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> f64 {
        match self {
            Self::Column(values) => values[lane],
            Self::Const(value) => value,
        }
    }
}

/// Runs a step that has one result.
#[inline(always)]
pub fn run(action: &Action, out: &mut [f64], [a, b, c]: [Source<'_>; 3]) {
    match *action {
        Action::Double(Op::Fma) => map3(
            out,
            a,
            b,
            c,
            #[inline(always)]
            |x, y, z| x.mul_add(y, z),
        ),
        Action::Double(op) => operate(
            op,
            out,
            a,
            b,
            #[inline(always)]
            |x| x,
        ),
        Action::Single(op) => operate(
            op,
            out,
            a,
            b,
            #[inline(always)]
            |x| f64::from(x as f32),
        ),
        Action::Extreme(Op::Min, zeros) => map2(out, a, b, |x, y| extreme(x, y, x < y, zeros)),
        Action::Extreme(_, zeros) => map2(out, a, b, |x, y| extreme(x, y, x > y, zeros)),
        Action::Round(format) => map(out, a, rounder(format)),
        Action::Scalar(op, format, context) => scalar(op, format, context, out, [a, b, c]),
        Action::Compare(Relation::Less) => map2(out, a, b, |x, y| truth(x < y)),
        Action::Compare(Relation::LessEqual) => map2(out, a, b, |x, y| truth(x <= y)),
        Action::Compare(Relation::Equal) => map2(out, a, b, |x, y| truth(x == y)),
        Action::Test(Test::IsFinite, _) => map(out, a, |x| truth(x.is_finite())),
        Action::Test(Test::IsInf, _) => map(out, a, |x| truth(x.is_infinite())),
        Action::Test(Test::IsNan, _) => map(out, a, |x| truth(x.is_nan())),
        Action::Test(Test::Signbit, _) => map(out, a, |x| truth(x.is_sign_negative())),
        Action::Test(Test::IsNormal, least) => {
            map(out, a, |x| truth(x.is_finite() & (x.abs() >= least)));
        }
        Action::Not => map(out, a, |x| 1.0 - x),
        Action::And => map2(out, a, b, |x, y| f64::from_bits(x.to_bits() & y.to_bits())),
        Action::Or => map2(out, a, b, |x, y| f64::from_bits(x.to_bits() | y.to_bits())),
        Action::Select => map3(out, a, b, c, |x, y, z| if x != 0.0 { y } else { z }),
        Action::Enclose(..) | Action::DoubtUnlessEqual | Action::Loop(_) => {
            unreachable!("the machine runs the steps that do not have one result")
        }
    }
}

#[inline(always)]
pub fn truth(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

#[inline(always)]
fn operate(op: Op, out: &mut [f64], a: Source<'_>, b: Source<'_>, round: impl Fn(f64) -> f64) {
    match op {
        Op::Cast => map(out, a, round),
        Op::Neg => map(out, a, |x| round(-x)),
        Op::Abs => map(out, a, |x| round(x.abs())),
        Op::Square => map(out, a, |x| round(x * x)),
        Op::Sqrt => map(out, a, |x| round(x.sqrt())),
        Op::Floor => map(out, a, |x| round(x.floor())),
        Op::Ceil => map(out, a, |x| round(x.ceil())),
        Op::Trunc => map(out, a, |x| round(x.trunc())),
        Op::Round => map(out, a, |x| round(x.round())),
        Op::Nearbyint => map(out, a, |x| round(x.round_ties_even())),
        Op::Add => map2(out, a, b, |x, y| round(x + y)),
        Op::Sub => map2(out, a, b, |x, y| round(x - y)),
        Op::Mul => map2(out, a, b, |x, y| round(x * y)),
        Op::Div => map2(out, a, b, |x, y| round(x / y)),
        Op::Copysign => map2(out, a, b, |x, y| round(x.copysign(y))),
        _ => unreachable!("{op:?} has no vector instruction"),
    }
}

#[inline(always)]
fn extreme(x: f64, y: f64, x_wins: bool, of_zeros: [f64; 2]) -> f64 {
    let winner = if x_wins | y.is_nan() { x } else { y };
    let zero = if x.to_bits() == 0 { of_zeros[0] } else { of_zeros[1] };
    if (x == y) & (x.to_bits() != y.to_bits()) { zero } else { winner }
}

/// Rounds to nearest in a format of at most binary32's size. Adding a number whose ulp is the
/// format's ulp at `x` makes the hardware round there.
#[inline(always)]
pub fn rounder(format: Format) -> impl Fn(f64) -> f64 {
    let (least_normal, max) = (format.min_normal(), format.max());
    let shift = power_of_two(53 - format.precision() as i32);
    move |x| {
        let size = x.abs();
        let binade = f64::from_bits(size.to_bits() & f64::INFINITY.to_bits());
        let binade = if binade < least_normal { least_normal } else { binade };
        let magic = if binade > max { 0.0 } else { binade * shift };
        let rounded = (size + magic) - magic;
        if rounded > max { f64::INFINITY } else { rounded }.copysign(x)
    }
}

#[inline(never)]
fn scalar(op: Op, format: Format, context: Context, out: &mut [f64], [a, b, c]: [Source<'_>; 3]) {
    let Context { rounding, library, .. } = context;
    if (format, rounding) == (Format::BINARY64, Rounding::NearestEven)
        && matches!(library, Library::Platform | Library::Numpy)
        && let Some(function) = float::platform_unary64(op)
    {
        return map(out, a, |x| function(x));
    }
    for (lane, out) in out.iter_mut().enumerate() {
        *out = float::apply(op, format, rounding, library, [a.at(lane), b.at(lane), c.at(lane)]);
    }
}

#[inline(always)]
pub fn map(out: &mut [f64], a: Source<'_>, f: impl Fn(f64) -> f64) {
    match a {
        Source::Const(x) => out.fill(f(x)),
        Source::Column(a) => {
            for (out, &x) in out.iter_mut().zip(a) {
                *out = f(x);
            }
        }
    }
}

#[inline(always)]
fn map2(out: &mut [f64], a: Source<'_>, b: Source<'_>, f: impl Fn(f64, f64) -> f64) {
    match (a, b) {
        (_, Source::Const(y)) => map(
            out,
            a,
            #[inline(always)]
            |x| f(x, y),
        ),
        (Source::Const(x), _) => map(
            out,
            b,
            #[inline(always)]
            |y| f(x, y),
        ),
        (Source::Column(a), Source::Column(b)) => {
            for ((out, &x), &y) in out.iter_mut().zip(a).zip(b) {
                *out = f(x, y);
            }
        }
    }
}

#[inline(always)]
fn map3(
    out: &mut [f64],
    a: Source<'_>,
    b: Source<'_>,
    c: Source<'_>,
    f: impl Fn(f64, f64, f64) -> f64,
) {
    match (a, b, c) {
        (_, _, Source::Const(z)) => map2(
            out,
            a,
            b,
            #[inline(always)]
            |x, y| f(x, y, z),
        ),
        (_, Source::Const(y), _) => map2(
            out,
            a,
            c,
            #[inline(always)]
            |x, z| f(x, y, z),
        ),
        (Source::Const(x), _, _) => map2(
            out,
            b,
            c,
            #[inline(always)]
            |y, z| f(x, y, z),
        ),
        (Source::Column(a), Source::Column(b), Source::Column(c)) => {
            for (((out, &x), &y), &z) in out.iter_mut().zip(a).zip(b).zip(c) {
                *out = f(x, y, z);
            }
        }
    }
}
