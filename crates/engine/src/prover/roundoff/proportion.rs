//! How each operator passes on errors that are relative to the ideal value.

use floatproof_num::{Format, Interval, Op, add_up, div_up, mul_up};

use super::Operation;
use crate::prover::relative::Relative;
use crate::prover::slopes::slopes;
use crate::rules::Rule;

impl Operation<'_> {
    /// The relative error of the result, whose own rounding errs by at most `own`.
    pub(super) fn relative(&self, own: f64) -> Relative {
        let is_exact = self.operands.iter().all(|id| self.errors[id.index()].absolute == 0.0);
        let propagated = match self.op {
            // Whatever the operator, exact operands pass on nothing.
            _ if is_exact => Some(Relative::NONE),
            Op::Exp => Some(Relative::exponential(self.operand(0).1.absolute)),
            Op::Expm1 => [self.through_expm1(), self.through_zero()]
                .into_iter()
                .flatten()
                .min_by(|a, b| a.factor.total_cmp(&b.factor)),
            Op::Pow => self.through_arithmetic().or_else(|| self.through_power()),
            _ => self.through_arithmetic().or_else(|| self.through_zero()),
        };
        let Some(propagated) = propagated.filter(|it| it.is_small() && own.is_finite()) else {
            return Relative::UNKNOWN;
        };
        let format = self.context.format().filter(|_| own > 0.0);
        format.map_or(propagated, |format| propagated.then(self.relative_rounding(format)))
    }

    /// Through products, quotients, roots and sums of like sign, factors `1 + error` multiply.
    fn through_arithmetic(&self) -> Option<Relative> {
        let ((x, a), (y, b)) = (self.operand(0), self.operand(1));
        let (a, b, p, q) = (a.relative, b.relative, self.ideal(x), self.ideal(y));
        (a.is_small() && b.is_small()).then_some(())?;
        let like_signs = |q: Interval| {
            (p.lo >= 0.0 && q.lo >= 0.0)
                || (p.hi <= 0.0 && q.hi <= 0.0)
                || Rule::LikeSigns.is_broken()
        };
        Some(match self.op {
            Op::Cast | Op::Neg | Op::Abs => a,
            Op::Mul | Op::Square => a.times(b, [p.magnitude(), q.magnitude()]),
            Op::Pow if self.case.dag().constant(y) == Some(2.0) && self.case.is_exact(y) => {
                a.times(a, [p.magnitude(); 2])
            }
            Op::Div => {
                a.times(b.reciprocal(q.mignitude()), [p.magnitude(), div_up(1.0, q.mignitude())])
            }
            Op::Sqrt => a.root(),
            Op::Hypot => a.plus(b),
            Op::Add if like_signs(q) => a.plus(b),
            Op::Sub if like_signs(-q) => a.plus(b),
            _ => return None,
        })
    }

    /// For a positive `x`, a power is `exp(y log x)`, and that operand is off by
    /// `y' log(x' / x) + (y' - y) log x`. With `x'` within `e` of `x` in proportion, the first
    /// logarithm is within `e / (1 - e)`, which is also the error of a reciprocal.
    fn through_power(&self) -> Option<Relative> {
        let ((x, a), (y, b)) = (self.operand(0), self.operand(1));
        let base = Some(self.ideal(x)).filter(|base| base.lo > 0.0)?;
        let drift = Some(a.relative.reciprocal(base.lo)).filter(|it| it.is_small())?.factor;
        if Rule::PowerError.is_broken() {
            return Some(Relative::exponential(drift));
        }
        let by_base = mul_up(add_up(self.ideal(y).magnitude(), b.absolute), drift);
        let by_exponent = match b.absolute {
            0.0 => 0.0,
            error => mul_up(error, Interval::apply(Op::Log, &[base]).magnitude()),
        };
        Some(Relative::exponential(add_up(by_base, by_exponent)))
    }

    /// `expm1` errs as `exp` does, and `exp(x)` is at most `1 + |expm1(x)|`.
    fn through_expm1(&self) -> Option<Relative> {
        let least = Some(self.ideal(self.id).mignitude()).filter(|least| *least > 0.0)?;
        let share = Relative::exponential(self.operand(0).1.absolute).factor;
        let more = if Rule::ShiftedExponential.is_broken() { 0.0 } else { div_up(share, least) };
        Some(Relative { factor: add_up(share, more), floor: 0.0 })
    }

    /// Take a function that is zero at zero, and its slopes from there to both operands. By the
    /// mean value theorem its size is at least the least slope times the operand's, and its error
    /// at most the greatest slope times the operand's.
    fn through_zero(&self) -> Option<Relative> {
        let (maths, (x, error)) = (self.op.maths()?, self.operand(0));
        let is_zero_at_zero = maths.exact_at == Some(0.0) && (maths.nearest)(0.0, 0.0) == 0.0;
        (is_zero_at_zero && self.op.arity() == 1 && error.relative.is_small()).then_some(())?;
        let way = self.ideal(x).hull(self.ranges[x].interval()).hull(Interval::ZERO);
        let sizes = Some(slopes(self.op, &[way])?[0].abs()).filter(|sizes| sizes.lo > 0.0)?;
        let ratio = if Rule::SlopeRatio.is_broken() { 1.0 } else { div_up(sizes.hi, sizes.lo) };
        let Relative { factor, floor } = error.relative;
        Some(Relative { factor: mul_up(factor, ratio), floor: mul_up(floor, sizes.hi) })
    }

    fn relative_rounding(&self, format: Format) -> Relative {
        let ulps = match self.op.maths() {
            Some(_) => self.ranges.allowance().ulps(self.op, self.context.library).into(),
            None if self.context.rounding.is_nearest() => 0.5,
            None => 1.0,
        };
        // A sum of two values of the format is exact if it is subnormal.
        let is_sum = matches!(self.op, Op::Add | Op::Sub)
            && self.operands.iter().all(|&id| self.case.dag().fits(id, format));
        let is_clear = is_sum
            || (self.is_normal(format) && self.op.maths().is_none())
            || Rule::RelativeError.is_broken();
        Relative {
            factor: ulps * format.epsilon(),
            floor: if is_clear { 0.0 } else { mul_up(ulps, format.min_positive()) },
        }
    }
}
