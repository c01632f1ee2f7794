//! Encloses operations on real numbers between binary64 values.

use floatproof_num::{Allowance, Context, Op, Range, float};

/// Below this, the rounding error of a product may itself underflow.
const LEAST_EXACT_PRODUCT: f64 = 1e-290;

/// Computes the lower ends (`SIGN` is -1) or upper ends (1) of the commonest real operators, from
/// the two ends of two operands. A lane that is left NaN or infinite needs [`general`].
#[inline(always)]
pub fn quick<const SIGN: i8>(op: Op, out: &mut [f64], ends: [&[f64]; 4]) {
    let sign = f64::from(SIGN);
    // Negating a lower end makes it an upper one, so all that follows rounds up.
    let upper = |lo: f64, hi: f64| if SIGN < 0 { -lo } else { hi };
    let lower = |lo: f64, hi: f64| if SIGN < 0 { -hi } else { lo };
    let least_size = |lo: f64, hi: f64| larger(larger(lo, -hi), 0.0);
    let size = |lo: f64, hi: f64| if SIGN < 0 { least_size(lo, hi) } else { larger(-lo, hi) };
    match op {
        Op::Neg => fill(out, ends, sign, |[a, b, ..]| -lower(a, b)),
        Op::Abs => fill(out, ends, sign, |[a, b, ..]| sign * size(a, b)),
        Op::Add => fill(out, ends, sign, |[a, b, c, d]| sum_up(upper(a, b), upper(c, d))),
        Op::Sub => fill(out, ends, sign, |[a, b, c, d]| sum_up(upper(a, b), -lower(c, d))),
        Op::Square => fill(out, ends, sign, |[a, b, ..]| product_up(sign * size(a, b), size(a, b))),
        Op::Mul => fill(
            out,
            ends,
            sign,
            #[inline(always)]
            |[a, b, c, d]| {
                let (a, b) = (sign * a, sign * b);
                let of_a = larger(product_up(a, c), product_up(a, d));
                larger(of_a, larger(product_up(b, c), product_up(b, d)))
            },
        ),
        Op::Div => fill(
            out,
            ends,
            sign,
            #[inline(always)]
            |[a, b, c, d]| {
                let (a, b) = (sign * a, sign * b);
                let of_a = larger(quotient_up(a, c), quotient_up(a, d));
                let most = larger(of_a, larger(quotient_up(b, c), quotient_up(b, d)));
                if (c > 0.0) | (d < 0.0) { most } else { f64::NAN }
            },
        ),
        _ => out.fill(f64::NAN),
    }
}

#[inline(always)]
fn fill(out: &mut [f64], ends: [&[f64]; 4], sign: f64, upper: impl Fn([f64; 4]) -> f64) {
    let lanes = ends[0].iter().zip(ends[1]).zip(ends[2].iter().zip(ends[3]));
    for (out, ((&a, &b), (&c, &d))) in out.iter_mut().zip(lanes) {
        // This is zero, which takes the sign off a zero, unless an operand is not finite.
        let poison = (a + b + c + d).abs() * 0.0;
        *out = sign * upper([a, b, c, d]) + poison;
    }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The value above a finite one if `is_short`. Infinities stay, so that they are noticed.
#[inline(always)]
fn raised(x: f64, is_short: bool) -> f64 {
    let bits = (x + 0.0).to_bits() as i64;
    let above = f64::from_bits((bits + if bits < 0 { -1 } else { 1 }) as u64);
    if is_short & x.is_finite() { above } else { x }
}

/// Knuth's TwoSum gives the error of a sum exactly, or NaN near overflow.
#[inline(always)]
fn sum_up(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let part = sum - a;
    let error = (a - (sum - part)) + (b - part);
    raised(sum, (error > 0.0) | error.is_nan())
}

#[inline(always)]
fn product_up(a: f64, b: f64) -> f64 {
    let product = a * b;
    let is_tiny = (product.abs() < LEAST_EXACT_PRODUCT) & (a != 0.0) & (b != 0.0);
    // A negative product that underflows to zero is below zero.
    let may_be_short = is_tiny & (product.to_bits() != (-0.0f64).to_bits());
    raised(product, may_be_short | (a.mul_add(b, -product) > 0.0))
}

/// The remainder of a rounded quotient is exact, unless it underflows.
#[inline(always)]
fn quotient_up(a: f64, b: f64) -> f64 {
    let quotient = a / b;
    let is_tiny = (a != 0.0) & (a.abs().min(quotient.abs()) < LEAST_EXACT_PRODUCT);
    raised(quotient, is_tiny | ((-quotient).mul_add(b, a) * b.signum() > 0.0))
}

/// The ends of an operator's result, both NaN if it is NaN. `None` if it is unclear whether it
/// is, or which float it is.
pub fn general(op: Op, context: Context, ends: [[f64; 2]; 3]) -> Option<[f64; 2]> {
    let operands = &ends[..op.arity()];
    if let Some(format) = context.format()
        && operands.iter().all(|[lo, hi]| lo.to_bits() == hi.to_bits())
    {
        let points = ends.map(|[lo, _]| lo);
        return Some([float::apply(op, format, context.rounding, context.library, points); 2]);
    }
    let ranges =
        ends.map(|[lo, hi]| if lo.is_nan() { Range::point(lo) } else { Range::new(lo, hi) });
    let Range { lo, hi, nan } =
        Range::apply(op, context, &ranges[..op.arity()], Allowance::new(None));
    match context.format() {
        _ if nan => (lo.total_cmp(&hi).is_gt()).then_some([f64::NAN; 2]),
        Some(_) => (lo.to_bits() == hi.to_bits()).then_some([lo; 2]),
        // A real zero has no sign.
        None => (lo <= hi).then_some([lo + 0.0, hi + 0.0]),
    }
}
