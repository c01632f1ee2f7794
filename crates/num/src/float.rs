//! The operators in narrow formats, on binary64 values.

mod erratic;
mod platform;

use std::cmp::Ordering;

pub use platform::{platform_binary32, platform_binary64, platform_unary32, platform_unary64};

use crate::{Format, Library, Number, Op, Rounding};

/// The result of `op` in a narrow `format`. The operands may be any binary64 values, and those
/// past the operator's arity are ignored.
#[inline]
pub fn apply(
    op: Op,
    format: Format,
    rounding: Rounding,
    library: Library,
    operands: [f64; 3],
) -> f64 {
    let [x, y, z] = operands;
    // In binary32, rounding twice is harmless here, as binary64 has more than 2 * 24 + 2 bits.
    let native = rounding == Rounding::NearestEven
        && (format == Format::BINARY64 || (format == Format::BINARY32 && are_binary32(op, x, y)));
    let result = match op {
        Op::Add if native => x + y,
        Op::Sub if native => x - y,
        Op::Mul if native => x * y,
        Op::Div if native => x / y,
        Op::Square if native => x * x,
        Op::Sqrt if native => x.sqrt(),
        Op::Fma if native && format == Format::BINARY64 => x.mul_add(y, z),
        Op::Cast => x,
        Op::Neg => -x,
        Op::Abs => x.abs(),
        _ => return apply_in(op, format, rounding, library, native, operands),
    };
    format.round(result, rounding)
}

#[inline]
fn are_binary32(op: Op, x: f64, y: f64) -> bool {
    let fits = |x: f64| f64::from(x as f32) == x || x.is_nan();
    fits(x) && (op.arity() == 1 || fits(y))
}

/// `native` says that the call is one that the platform's library serves.
fn apply_in(
    op: Op,
    format: Format,
    rounding: Rounding,
    library: Library,
    native: bool,
    operands: [f64; 3],
) -> f64 {
    let [x, y, _] = operands;
    let from_library = match (library.serving(op), op.maths()) {
        (Library::Erratic(seed), Some(maths)) => erratic::call(op, maths, format, seed, x, y),
        (Library::Platform | Library::Numpy | Library::Scipy, Some(_)) if native => {
            platform::call(op, format, x, y)
        }
        (Library::Rust, _) if native && format == Format::BINARY32 => {
            Some((x as f32).cbrt().into())
        }
        (Library::Rust, _) if native => Some(x.cbrt()),
        // C leaves `fmin` and `fmax` of two zeros to the library.
        (Library::Platform, None) if native && x == 0.0 && y == 0.0 => {
            platform::call(op, format, x, y)
        }
        _ => None,
    };
    from_library.unwrap_or_else(|| correctly_rounded(op, format, rounding, operands))
}

fn correctly_rounded(op: Op, format: Format, rounding: Rounding, operands: [f64; 3]) -> f64 {
    let (nearest, side) = nearest(op, rounding, operands);
    let may_hide_tie = rounding == Rounding::NearestAway && format.precision() == 53;
    let quick = match side {
        Some(Ordering::Equal) => Some(format.round(nearest, rounding)),
        // An overflow rounds as every number past the largest binary64 value does.
        Some(side) if nearest.is_infinite() && !rounding.is_nearest() => {
            Some(format.round_inexact(f64::MAX.copysign(nearest), side, rounding))
        }
        _ if may_hide_tie => None,
        Some(side) => Some(format.round_inexact(nearest, side, rounding)),
        None => settled(nearest, format, rounding),
    };
    quick.unwrap_or_else(|| Number::apply_in_software(op, format, rounding, operands))
}

/// The rounding of a real number whose nearest binary64 value is `x`, if that alone decides it.
pub(crate) fn settled(x: f64, format: Format, rounding: Rounding) -> Option<f64> {
    if x.is_nan() || (format, rounding) == (Format::BINARY64, Rounding::NearestEven) {
        return Some(x);
    }
    if x == 0.0 || x.is_infinite() {
        return rounding.is_nearest().then_some(x);
    }
    let below = format.round_inexact(x, Ordering::Less, rounding);
    (below == format.round_inexact(x, Ordering::Greater, rounding)).then_some(below)
}

/// The binary64 value nearest to the exact result and, if it is cheap to tell, the side of that
/// value on which the result lies. `rounding` serves `nearbyint` and the sign of a zero sum.
pub(crate) fn nearest(op: Op, rounding: Rounding, [x, y, z]: [f64; 3]) -> (f64, Option<Ordering>) {
    let exact = |result| (result, Ordering::Equal);
    let (result, side) = match op {
        Op::Add => sum(x, y, rounding),
        Op::Sub => sum(x, -y, rounding),
        Op::Mul => product(x, y),
        Op::Square => product(x, x),
        Op::Div => quotient(x, y),
        Op::Sqrt => root(x),
        Op::Fma => match product(x, y) {
            (product, Ordering::Equal) => sum(product, z, rounding),
            _ if !z.is_finite() => exact(z),
            _ => return (x.mul_add(y, z), None),
        },
        Op::Fdim if x <= y => exact(0.0),
        Op::Fdim => sum(x, -y, rounding),
        Op::Cast => exact(x),
        Op::Neg => exact(-x),
        Op::Abs => exact(x.abs()),
        Op::Min => {
            exact(if x.is_nan() || (!y.is_nan() && y.total_cmp(&x).is_lt()) { y } else { x })
        }
        Op::Max => {
            exact(if x.is_nan() || (!y.is_nan() && y.total_cmp(&x).is_gt()) { y } else { x })
        }
        Op::Copysign => exact(x.copysign(y)),
        Op::Floor => exact(x.floor()),
        Op::Ceil => exact(x.ceil()),
        Op::Trunc => exact(x.trunc()),
        Op::Round => exact(x.round()),
        Op::Nearbyint => exact(to_integer(x, rounding)),
        Op::Fmod => exact(x % y),
        Op::Remainder => exact(remainder(x, y)),
        _ => {
            let maths = op.maths().expect("the other operators are maths functions");
            let result = (maths.nearest)(x, y);
            let is_exact = result.is_nan() || maths.exact_at == Some(x);
            return (result, is_exact.then_some(Ordering::Equal));
        }
    };
    (result, Some(side))
}

/// An overflow, with the side of the largest finite value on which it lies.
fn overflow(infinity: f64) -> (f64, Ordering) {
    let side = if infinity > 0.0 { Ordering::Greater } else { Ordering::Less };
    (infinity, side)
}

fn sum(x: f64, y: f64, rounding: Rounding) -> (f64, Ordering) {
    let sum = x + y;
    if sum == 0.0 && rounding == Rounding::ToNegative {
        return (-(-x - y), Ordering::Equal);
    }
    if !sum.is_finite() {
        return if x.is_finite() && y.is_finite() { overflow(sum) } else { (sum, Ordering::Equal) };
    }
    // Dekker: taking the larger term from the sum is exact.
    let (large, small) = if x.abs() >= y.abs() { (x, y) } else { (y, x) };
    (sum, small.partial_cmp(&(sum - large)).unwrap_or(Ordering::Equal))
}

fn is_regular(x: f64) -> bool {
    x.is_finite() && x != 0.0
}

fn product(x: f64, y: f64) -> (f64, Ordering) {
    inexact(x * y, is_regular(x) && is_regular(y), |product| compare_product(x, y, product))
}

fn quotient(x: f64, y: f64) -> (f64, Ordering) {
    let regular = is_regular(x) && is_regular(y);
    inexact(x / y, regular, |quotient| compare_product(quotient, y, x).reverse())
}

fn root(x: f64) -> (f64, Ordering) {
    inexact(x.sqrt(), x > 0.0 && x.is_finite(), |root| compare_product(root, root, x).reverse())
}

/// Pairs `result` with its side. Only `regular` operands make it inexact, and then `magnitude`
/// compares the exact magnitude with that of `result`.
fn inexact(result: f64, regular: bool, magnitude: impl Fn(f64) -> Ordering) -> (f64, Ordering) {
    if !regular {
        return (result, Ordering::Equal);
    }
    if result.is_infinite() {
        return overflow(result);
    }
    let side = if result == 0.0 { Ordering::Greater } else { magnitude(result) };
    (result, if result.is_sign_negative() { side.reverse() } else { side })
}

/// Compares `|x * y|` with `|z|` exactly. All three are finite and not zero.
fn compare_product(x: f64, y: f64, z: f64) -> Ordering {
    let normalised = |significand: u128, exponent: i32| {
        let shift = significand.leading_zeros();
        (exponent - shift as i32, significand << shift)
    };
    let [(x, i), (y, j), (z, k)] = [x, y, z].map(decompose);
    normalised(u128::from(x) * u128::from(y), i + j).cmp(&normalised(z.into(), k))
}

/// The magnitude of a finite value, as an integer and the power of two that scales it.
pub(crate) fn decompose(x: f64) -> (u64, i32) {
    let (field, fraction) = ((x.to_bits() >> 52) as i32 & 0x7ff, x.to_bits() & ((1 << 52) - 1));
    if field == 0 { (fraction, -1074) } else { (fraction | 1 << 52, field - 1075) }
}

fn to_integer(x: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::NearestEven => x.round_ties_even(),
        Rounding::NearestAway => x.round(),
        Rounding::ToPositive => x.ceil(),
        Rounding::ToNegative => x.floor(),
        Rounding::ToZero => x.trunc(),
    }
}

/// Every step is exact: the subtractions by Sterbenz's lemma, and a doubling that overflows
/// compares as the true one would.
fn remainder(x: f64, y: f64) -> f64 {
    let y = y.abs();
    let rest = x.abs() % (2.0 * y);
    let odd = rest >= y;
    let rest = if odd { rest - y } else { rest };
    let rest = if 2.0 * rest > y || (2.0 * rest == y && odd) { rest - y } else { rest };
    if x.is_sign_negative() { -rest } else { rest }
}
