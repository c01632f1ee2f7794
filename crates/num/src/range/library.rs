//! The range of a maths function: its exact values, widened by what a library may get wrong.
//!
//! A library is trusted to give C11 Annex F's special values, to stay in the function's closed
//! range, never to give the opposite sign, and to err by at most its allowance. It need not be
//! monotone or symmetric.

use super::Range;
use super::forward::{hull, part_sizes};
use crate::interval::{add_up, image, mul_up, power_of_positive};
use crate::rules::Rule;
use crate::{Context, Format, Interval, Library, Op, Rounding};

/// How many ulps of the exact value a maths function may be out by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allowance(Option<u32>);

impl Allowance {
    /// The same number of ulps for every function, or else each library's own.
    pub fn new(ulps: Option<u32>) -> Self {
        Self(ulps)
    }

    /// At least one, which even correct rounding needs when it is directed.
    pub fn ulps(self, op: Op, library: Library) -> u32 {
        let own = op.maths().map(|maths| maths.ulps.max(library.serving(op).least_ulps()));
        self.0.or(own).unwrap_or(1).max(1)
    }

    /// Bounds the error of a finite result whose exact value is at most `magnitude`.
    pub fn error(self, op: Op, library: Library, format: Format, magnitude: f64) -> f64 {
        mul_up(self.ulps(op, library).into(), format.ulp(magnitude))
    }
}

pub(super) fn apply(op: Op, context: Context, x: Range, y: Range, allowance: Allowance) -> Range {
    let call = Call { op, context, allowance };
    let values = match op {
        Op::Pow => call.power(x, y),
        Op::Hypot | Op::Atan2 => call.by_quadrant(x, y),
        _ => call.unary(x),
    };
    values.with_nan(values.nan || x.nan || y.nan)
}

#[derive(Clone, Copy)]
struct Call {
    op: Op,
    context: Context,
    allowance: Allowance,
}

impl Call {
    fn unary(self, x: Range) -> Range {
        let maths = self.op.maths().expect("a maths function");
        let Some(special) = maths.exact_at.filter(|&at| at == x.lo || at == x.hi) else {
            return self.ordinary(x);
        };
        // An end whose result Annex F fixes needs no allowance. An operand between it and the
        // next binary64 value is correctly rounded, and so lies between their results.
        let exact = [x.lo, x.hi].into_iter().filter(|&end| end == special);
        let exact = hull(exact.map(|end| Range::point((maths.nearest)(end, 0.0))));
        let zeros = x.intersect(Range::between(special, special));
        let exact = if exact.has_zero() && special == 0.0 { zeros } else { exact };
        let rest = match special == x.lo {
            true => Range::new(special.next_up(), x.hi),
            false => Range::new(x.lo, special.next_down()),
        };
        exact.hull(self.ordinary(rest))
    }

    fn ordinary(self, x: Range) -> Range {
        if !x.has_numbers() {
            return Range::EMPTY;
        }
        let (values, outside) = image(self.op, x.interval());
        let is_periodic = matches!(self.op, Op::Sin | Op::Cos | Op::Tan);
        let has_pole = match self.op {
            Op::Log | Op::Log2 | Op::Log10 => x.lo <= 0.0,
            Op::Log1p => x.lo <= -1.0,
            Op::Atanh => x.lo <= -1.0 || x.hi >= 1.0,
            _ => false,
        };
        let nan = match self.context.format() {
            // No float is a pole of `tan`, and those of `lgamma` are infinite.
            Some(_) => outside && !matches!(self.op, Op::Tan | Op::Lgamma),
            None => outside || has_pole,
        };
        let values = values.map_or(Range::EMPTY, |exact| self.results(exact, self.closed_range()));
        values.with_nan(nan || (is_periodic && x.has_infinity()))
    }

    /// `hypot` and `atan2`, which are monotone in each operand within a quadrant.
    fn by_quadrant(self, x: Range, y: Range) -> Range {
        let nearest = self.op.maths().expect("a maths function").nearest;
        let quadrant = |x: Range, y: Range| {
            // Annex F fixes the angle of a zero over what is not negative.
            if self.op == Op::Atan2 && x.lo == 0.0 && x.hi == 0.0 && y.lo.is_sign_positive() {
                return x.with_nan(false);
            }
            let corners = [(x.lo, y.lo), (x.lo, y.hi), (x.hi, y.lo), (x.hi, y.hi)];
            let ends = hull(corners.into_iter().map(|(x, y)| Range::point(nearest(x, y))));
            // Within a quadrant every value has the sign of those at the corners.
            let (lo, hi) = (ends.lo.next_down(), ends.hi.next_up());
            let exact = match ends.lo.is_sign_negative() {
                true => Interval::new(lo, hi.min(0.0)),
                false => Interval::new(lo.max(0.0), hi),
            };
            self.results(exact, self.closed_range())
        };
        let values = hull(x.by_sign().flat_map(|x| y.by_sign().map(move |y| quadrant(x, y))));
        let infinity_beats_nan = (x.nan && y.has_infinity()) || (y.nan && x.has_infinity());
        let at_origin = self.context.format().is_none() && x.has_zero() && y.has_zero();
        match self.op {
            Op::Hypot if infinity_beats_nan => values.hull(Range::point(f64::INFINITY)),
            _ => values.with_nan(self.op == Op::Atan2 && at_origin),
        }
    }

    fn power(self, x: Range, y: Range) -> Range {
        let one_beats_nan = (x.nan && y.has_zero()) || (y.nan && x.contains(1.0));
        let one = if one_beats_nan { Range::point(1.0) } else { Range::EMPTY };
        if !y.has_numbers() {
            return one;
        }
        let has_pole = self.context.format().is_none() && x.has_zero() && y.lo < 0.0;
        let values = one.hull(hull(x.by_sign().map(|part| self.power_of_part(part, y))));
        values.with_nan(values.nan || has_pole)
    }

    /// `pow` for bases of one sign.
    fn power_of_part(self, x: Range, y: Range) -> Range {
        let bases = part_sizes(x);
        let sizes = power_of_positive(bases.interval(), y.interval());
        let positive = if y.lo == 0.0 && y.hi == 0.0 || bases == Range::point(1.0) && x.lo > 0.0 {
            Range::point(1.0)
        } else {
            self.results(sizes, Interval::NON_NEGATIVE)
        };
        let is_one_exponent = y.lo == y.hi;
        if !x.hi.is_sign_negative()
            || (is_one_exponent && (y.lo % 2.0 == 0.0 || y.lo.is_infinite()))
        {
            return positive;
        }
        let negative = self.results(-sizes, Interval::ENTIRE);
        if is_one_exponent && y.lo.fract() == 0.0 {
            return negative;
        }
        // Other exponents give NaN, but for integers among them and for bases of -0 and -inf.
        let has_integer = y.lo.ceil() <= y.hi;
        let is_defined_somewhere = has_integer || bases.lo == 0.0 || bases.hi == f64::INFINITY;
        let values = if is_defined_somewhere { positive } else { Range::EMPTY };
        let values = if has_integer { values.hull(negative) } else { values };
        values.with_nan(bases.hi > 0.0)
    }

    fn closed_range(self) -> Interval {
        let (lo, hi) = self.op.maths().expect("a maths function").range;
        Interval::new(lo, hi)
    }

    /// What the call may return when its exact value lies in `exact`.
    fn results(self, exact: Interval, closed_range: Interval) -> Range {
        let Some(format) = self.context.format() else {
            return Range::from(exact).intersect(closed_range.into());
        };
        let limits = Range::new(
            format.round(closed_range.lo, Rounding::ToNegative),
            format.round(closed_range.hi, Rounding::ToPositive),
        );
        let widened = Range::between(-self.highest(format, -exact), self.highest(format, exact));
        let limits = if Rule::ClosedRange.is_broken() { closed_range.into() } else { limits };
        let signs = Range::between(
            if exact.lo >= 0.0 { 0.0 } else { f64::NEG_INFINITY },
            if exact.hi <= 0.0 { 0.0 } else { f64::INFINITY },
        );
        widened.snapped(self.context.precision).intersect(limits).intersect(signs)
    }

    /// Bounds `v + error(v)` for `v` in `exact`. The error grows with the magnitude, so among
    /// negative values a lower one may reach higher than `exact.hi` does. But past twice its
    /// magnitude none can, provided that the error is at most half of a normal value.
    fn highest(self, format: Format, exact: Interval) -> f64 {
        let top = exact.hi.max(-format.max());
        if Rule::LibraryWidening.is_broken() {
            return format.round(top, Rounding::ToPositive);
        }
        let is_small =
            f64::from(self.allowance.ulps(self.op, self.context.library)) * format.epsilon() <= 0.5;
        let rival =
            if is_small { (2.0 * top.abs()).max(format.min_normal()) } else { f64::INFINITY };
        let magnitude =
            top.abs().max((-exact.lo).min(if top < 0.0 || !is_small { rival } else { 0.0 }));
        let highest = add_up(
            top,
            self.allowance.error(
                self.op,
                self.context.library,
                format,
                magnitude.min(format.max()),
            ),
        );
        if highest > format.max() { f64::INFINITY } else { highest }
    }
}

/// The exact values of a maths function whose result lies in `result`.
///
/// The error is at most `k * |exact| + tiny`, with `k` the allowance in epsilons. For `k <= 1/2`
/// that is at most `2 * (k * |result| + tiny)`. An overflow may stop short of infinity.
pub(super) fn exact_values(
    op: Op,
    library: Library,
    format: Format,
    result: Interval,
    allowance: Allowance,
) -> Interval {
    let k = f64::from(allowance.ulps(op, library)) * format.epsilon();
    if k > 0.25 {
        return Interval::ENTIRE;
    }
    let tiny = allowance.error(op, library, format, 0.0);
    let highest = |top: f64| {
        let top = top.max(-format.max());
        let highest = add_up(top, mul_up(2.0, add_up(mul_up(k, top.abs()), tiny)));
        if highest >= format.max() { f64::INFINITY } else { highest }
    };
    Interval::new(-highest(-result.lo), highest(result.hi))
}
