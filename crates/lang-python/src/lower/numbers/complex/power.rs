//! Powers and roots that are complex.

use std::f64::consts::PI;

use floatproof_lang::builder::{Flow, Frontend, Operand, Term};
use floatproof_num::{Op, Test};

use super::{Complex, LIBM, product_plus};
use crate::lower::Lowerer;

/// Up to this size, a whole exponent is worked off by squaring.
const MAX_SQUARED: u32 = 100;

/// A negative number to a fractional power, from the same power of its size.
pub(in crate::lower::numbers) fn of_negative(
    lower: &mut Lowerer<'_>,
    modulus: Term,
    exponent: Term,
) -> Complex {
    let angle = lower.in_floats(exponent * PI);
    polar(lower, modulus, angle)
}

fn polar(lower: &mut Lowerer<'_>, modulus: Term, angle: Term) -> Complex {
    Complex::new(lower, modulus * angle.apply(Op::Cos), modulus * angle.apply(Op::Sin))
}

fn either(
    lower: &mut Lowerer<'_>,
    condition: impl Operand,
    mut arm: impl FnMut(&mut Lowerer<'_>, bool) -> Flow<Complex>,
) -> Flow<Complex> {
    let condition = lower.in_floats(condition);
    let merged = lower.branch(condition, |lower, holds| arm(lower, holds).map(Complex::value))?;
    Ok(Complex::of(&merged).expect("complex numbers merge part by part"))
}

pub(super) fn of_complex(lower: &mut Lowerer<'_>, z: Complex, w: Complex) -> Flow<Complex> {
    if lower.is_since(14) {
        return Err(lower.unmodelled("since Python 3.14, a power with a complex number"));
    }
    let is_small = w.re.apply(Op::Abs).at_most(f64::from(MAX_SQUARED));
    let is_whole = w.im.equals(0.0) & w.re.apply(Op::Floor).equals(w.re);
    let power = either(lower, is_small & is_whole, |lower, is_squared| match is_squared {
        true => by_squaring(lower, z, w.re),
        false => either(lower, z.is_zero(), |lower, is_zero| {
            if !is_zero {
                return by_angle(lower, z, w);
            }
            lower.raise_where(w.im.differs(0.0) | w.re.below(0.0), "ZeroDivisionError")?;
            Ok(Complex::new(lower, 0.0, 0.0))
        }),
    })?;
    // Even infinite operands count as an overflow.
    lower.raise_where(power.either(Test::IsInf), "OverflowError").map(|()| power)
}

fn by_squaring(lower: &mut Lowerer<'_>, z: Complex, exponent: Term) -> Flow<Complex> {
    let one = Complex::new(lower, 1.0, 0.0);
    let (mut power, mut square, mut rest) = (one, z, lower.in_floats(exponent.apply(Op::Abs)));
    for _ in 0..=MAX_SQUARED.ilog2() {
        let half = lower.in_floats((rest * 0.5).apply(Op::Floor));
        let is_odd = lower.in_floats((half * 2.0).below(rest));
        let next = power.times(lower, square);
        power =
            Complex::new(lower, is_odd.select(next.re, power.re), is_odd.select(next.im, power.im));
        if lower.known_float(half) == Some(0.0) {
            break;
        }
        (square, rest) = (square.times(lower, square), half);
    }
    either(lower, exponent.below(0.0), |lower, is_negative| match is_negative {
        true => one.over(lower, power),
        false => Ok(power),
    })
}

/// The base is not zero.
fn by_angle(lower: &mut Lowerer<'_>, z: Complex, w: Complex) -> Flow<Complex> {
    let size = z.modulus(lower);
    let turn = lower.in_floats(z.im.apply_with(Op::Atan2, z.re));
    let [modulus, angle] =
        [size.apply_with(Op::Pow, w.re), turn * w.re].map(|it| lower.in_floats(it));
    let pair = either(lower, w.im.equals(0.0), |lower, is_real| {
        if is_real {
            return Ok(Complex { re: modulus, im: angle });
        }
        // Some later releases multiply by the reciprocal.
        if lower.is_since(12) {
            return Err(lower.unmodelled("since Python 3.12, an exponent that is not real"));
        }
        let logarithm = lower.in_floats(size.apply(Op::Log));
        let angle = product_plus(lower, w.im, logarithm, angle);
        Ok(Complex::new(lower, modulus / (turn * w.im).apply(Op::Exp), angle))
    })?;
    let (modulus, angle) = (pair.re, pair.im);
    // What is raised then depends on whether the C library sets `errno`.
    let reason = "a complex power with an infinite angle is not modelled";
    lower.unknown_unless(!angle.test(Test::IsInf), reason)?;
    Ok(polar(lower, modulus, angle))
}

/// `cmath.sqrt`. The parts are scaled down, so that nothing overflows.
pub(super) fn square_root(lower: &mut Lowerer<'_>, z: Complex) -> Flow<Complex> {
    either(lower, z.is_zero(), |lower, is_zero| {
        if is_zero {
            return Ok(Complex::new(lower, 0.0, z.im));
        }
        let reason = "`cmath.sqrt` is modelled only on finite numbers of normal size";
        lower.unknown_unless(z.both(Test::IsFinite) & z.either(Test::IsNormal), reason)?;
        let [x, y] = [z.re, z.im].map(|it| lower.in_floats(it.apply(Op::Abs) / 8.0));
        let sum = x + x.apply_with(Op::Hypot, y).within(LIBM);
        let large = lower.in_floats(sum.apply(Op::Sqrt) * 2.0);
        let small = lower.in_floats(z.im.apply(Op::Abs) / (large * 2.0));
        let is_right = lower.in_floats(z.re.at_least(0.0));
        let im = is_right.select(small, large).apply_with(Op::Copysign, z.im);
        Ok(Complex::new(lower, is_right.select(large, small), im))
    })
}
