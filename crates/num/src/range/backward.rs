//! What the range of a result says about the operands.
//!
//! The result is first widened to every real that rounds into it, and the operator is then
//! inverted with outward rounding. An infinite operand is the limit of large finite ones, which
//! the unbounded end of an [`Interval`] keeps.

use super::forward::hull;
use super::library::exact_values;
use super::{Allowance, Range};
use crate::rules::Rule;
use crate::{Comparison, Context, Interval, Op, Precision, Test};

impl Range {
    /// Removes operands that cannot give a result in `self`.
    pub fn narrow_operands(
        self,
        op: Op,
        context: Context,
        operands: &mut [Self],
        allowance: Allowance,
    ) {
        if self.nan {
            return self.narrow_to_nan(op, operands);
        }
        if !self.has_numbers() {
            return operands.fill(Self::EMPTY);
        }
        if !matches!(op, Op::Min | Op::Max | Op::Pow | Op::Hypot | Op::Copysign) {
            operands.iter_mut().for_each(|operand| operand.nan = false);
        }
        let exact = self.before_rounding(op, context, allowance);
        let (x, y) = (operands[0], operands[operands.len().min(2) - 1]);
        let (a, b) = (x.interval(), y.interval());
        let (first, second) = match op {
            Op::Cast => (exact.into(), Self::ANY),
            Op::Neg => ((-exact).into(), Self::ANY),
            Op::Abs => (with_either_sign(x, exact), Self::ANY),
            Op::Square => (with_either_sign(x, exact.sqrt()), Self::ANY),
            Op::Sqrt => {
                (Interval::new(exact.lo.max(0.0), exact.hi.max(0.0)).square().into(), Self::ANY)
            }
            Op::Add => ((exact - b).into(), (exact - a).into()),
            Op::Sub => ((exact + b).into(), (a - exact).into()),
            Op::Mul => (factor(x, exact, b), factor(y, exact, a)),
            // A zero from an infinite divisor, or an infinity from a zero one, has no inverse.
            Op::Div if exact.contains(0.0) && y.has_infinity() => return,
            Op::Div if !exact.is_bounded() && y.has_zero() => return,
            Op::Div => ((exact * b).into(), factor(y, a, exact)),
            Op::Min => (extreme(exact, y), extreme(exact, x)),
            Op::Max => {
                (extreme(-exact, y.negated()).negated(), extreme(-exact, x.negated()).negated())
            }
            Op::Floor => (Self::between(exact.lo.ceil(), (exact + Interval::ONE).hi), Self::ANY),
            Op::Ceil => (Self::between((exact - Interval::ONE).lo, exact.hi.floor()), Self::ANY),
            Op::Trunc | Op::Round | Op::Nearbyint => {
                ((exact + Interval::within(1.0)).into(), Self::ANY)
            }
            Op::Hypot if exact.is_bounded() => {
                let legs = Interval::within(exact.magnitude()).into();
                (legs, legs)
            }
            _ => (preimage(op, exact), Self::ANY),
        };
        operands[0] = x.intersect(first);
        if let Some(operand) = operands.get_mut(1) {
            *operand = y.intersect(second);
        }
    }

    /// Where the result can only be NaN, a root or a logarithm had no positive operand.
    fn narrow_to_nan(self, op: Op, operands: &mut [Self]) {
        if !self.has_numbers() && matches!(op, Op::Sqrt | Op::Log | Op::Log2 | Op::Log10) {
            operands[0] =
                operands[0].intersect(Self::between(f64::NEG_INFINITY, 0.0).with_nan(true));
        }
    }

    /// The exact results that may come out as one of these numbers.
    fn before_rounding(self, op: Op, context: Context, allowance: Allowance) -> Interval {
        let Some(format) = context.format() else { return self.interval() };
        if Rule::BackwardWidening.is_broken() {
            return self.interval();
        }
        if op.maths().is_some() && !Rule::BackwardAllowance.is_broken() {
            return exact_values(op, context.library, format, self.interval(), allowance);
        }
        // No rounding moves a value past a neighbour. Past the largest value, that is infinity.
        let highest =
            |top: f64| format.step(format.round(top + 0.0, crate::Rounding::ToPositive), 1);
        Interval::new(-highest(-self.lo), highest(self.hi))
    }

    /// The part of `self` that stands in a relation other than `!=` to some number of `other`.
    /// Strictness counts only where the `precision` of `self` has gaps.
    #[inline]
    pub fn narrowed(self, comparison: Comparison, other: Self, precision: Precision) -> Self {
        let under = |top: f64| match precision {
            Precision::Float(_) if top == f64::NEG_INFINITY => Self::EMPTY,
            Precision::Float(_) => Self::new(f64::NEG_INFINITY, top.next_down()),
            Precision::Integer if top.abs() < 9e15 => {
                Self::between(f64::NEG_INFINITY, top.ceil() - 1.0)
            }
            _ => Self::between(f64::NEG_INFINITY, top),
        };
        self.intersect(match comparison {
            _ if !other.has_numbers() => Self::EMPTY,
            Comparison::Less => under(other.hi),
            Comparison::LessEqual => Self::between(f64::NEG_INFINITY, other.hi),
            Comparison::Greater => under(-other.lo).negated(),
            Comparison::GreaterEqual => Self::between(other.lo, f64::INFINITY),
            Comparison::Equal => Self::between(other.lo, other.hi),
            Comparison::NotEqual => Self::ANY,
        })
    }

    /// The part of `self` on which a test may have this outcome.
    pub fn tested(self, test: Test, outcome: bool, precision: Precision) -> Self {
        let is_float = precision.format().is_some();
        let infinities = || {
            let ends = [f64::NEG_INFINITY, f64::INFINITY].map(Self::point);
            hull(ends.into_iter().map(|end| self.intersect(end)))
        };
        let finite = if is_float { Self::new(f64::MIN, f64::MAX) } else { Self::NUMBERS };
        self.intersect(match (test, outcome) {
            (Test::IsNan, true) => Self::NAN,
            (Test::IsNan, false) => Self::NUMBERS,
            (Test::IsFinite | Test::IsNormal, true) => finite,
            (Test::IsInf, false) => finite.with_nan(true),
            (Test::IsFinite, false) => infinities().with_nan(true),
            (Test::IsInf, true) => infinities(),
            (Test::IsNormal, false) | (Test::Signbit, _) => Self::ANY,
        })
    }
}

/// The part of `x` whose magnitude lies in `sizes`.
fn with_either_sign(x: Range, sizes: Interval) -> Range {
    let sizes = Range::between(sizes.lo.max(0.0), sizes.hi);
    x.intersect(sizes).hull(x.intersect(sizes.negated()))
}

/// The part of `x` that gives a product in `product` with some `other` factor.
fn factor(x: Range, product: Interval, other: Interval) -> Range {
    if product.contains(0.0) && other.contains(0.0) {
        return x;
    }
    let halves = Range::from(other).by_sign().filter(|half| half.lo < 0.0 || half.hi > 0.0);
    hull(halves.map(|half| x.intersect((product / half.interval()).into())))
}

/// An operand of `fmin` is NaN or at least the result. It is the result if the other cannot be.
fn extreme(result: Interval, other: Range) -> Range {
    let other_may_win = other.intersect(result.into()).has_numbers();
    if other_may_win {
        Range::between(result.lo, f64::INFINITY).with_nan(true)
    } else {
        result.into()
    }
}

/// Where a maths function is defined and may take an exact value in `values`.
fn preimage(op: Op, values: Interval) -> Range {
    let Some(maths) = op.maths().filter(|_| op.arity() == 1) else { return Range::ANY };
    let domain = Range::between(maths.domain.0, maths.domain.1);
    match (maths.inverse, values.intersect(Interval::new(maths.range.0, maths.range.1))) {
        (Some(inverse), Some(values)) => {
            domain.intersect(Interval::apply(inverse, &[values]).into())
        }
        _ => domain,
    }
}
