//! Operators on Taylor models.

use super::series::Smooth;
use super::{Model, Space};
use crate::rules::Rule;
use crate::{Interval, Op, mul_up};

/// The highest power that is multiplied out.
const MAX_POWER: f64 = 16.0;

impl Space {
    /// A model of an operator's exact result wherever that is defined, if it has one here. Each
    /// operand comes with an interval that holds it.
    pub fn apply(&self, op: Op, operands: &[(&Model, Interval)]) -> Option<Model> {
        let ((a, x), (b, y)) = (operands[0], operands[operands.len().min(2) - 1]);
        Some(match op {
            Op::Cast => a.clone(),
            Op::Neg => a.negated(),
            Op::Add => a.plus(b),
            Op::Sub => a.minus(b),
            Op::Mul => self.product(a, b),
            Op::Square => self.square(a),
            Op::Fma => self.product(a, b).plus(operands[2].0),
            Op::Div => self.quotient(a, b, y)?,
            Op::Abs => self.magnitude(a, x)?,
            Op::Min | Op::Max => {
                let gap = a.minus(b);
                let distance = self.magnitude(&gap, self.within(&gap, x - y)?)?;
                a.plus(b).combined(&distance, if op == Op::Max { 1.0 } else { -1.0 }).scaled(0.5)
            }
            Op::Hypot => {
                let sum = self.square(a).plus(&self.square(b));
                self.compose(
                    Smooth::Op(Op::Sqrt),
                    &sum,
                    self.within(&sum, x.square() + y.square())?,
                )?
            }
            Op::Pow => self.power((a, x), (b, y))?,
            Op::Atan2 => self.angle((a, x), (b, y))?,
            Op::Sqrt => self.compose(Smooth::Op(op), a, x.intersect(Interval::NON_NEGATIVE)?)?,
            _ if op.derivatives().len() == 1 => {
                let (lo, hi) = op.maths()?.domain;
                self.compose(Smooth::Op(op), a, x.intersect(Interval::new(lo, hi))?)?
            }
            _ => return None,
        })
    }

    fn within(&self, model: &Model, known: Interval) -> Option<Interval> {
        self.range(model).intersect(known)
    }

    fn quotient(&self, a: &Model, b: &Model, divisor: Interval) -> Option<Model> {
        (!divisor.contains(0.0)).then_some(())?;
        Some(self.product(a, &self.compose(Smooth::Reciprocal, b, divisor)?))
    }

    /// For a slope in [-1, 1], `|x| - slope * x` is convex and not negative.
    fn magnitude(&self, a: &Model, x: Interval) -> Option<Model> {
        if x.lo >= 0.0 || x.hi <= 0.0 {
            return Some(if x.lo >= 0.0 { a.clone() } else { a.negated() });
        }
        let slope = Some((x.hi + x.lo) / (x.hi - x.lo)).filter(|slope| slope.abs() <= 1.0)?;
        let excess =
            |end: f64| Interval::point(end.abs()) - Interval::point(slope) * Interval::point(end);
        Some(a.scaled(slope).shifted(excess(x.lo).hull(excess(x.hi)).hull(Interval::ZERO)))
    }

    fn power(&self, (a, x): (&Model, Interval), (b, y): (&Model, Interval)) -> Option<Model> {
        if y.lo == y.hi && y.lo.fract() == 0.0 && (1.0..=MAX_POWER).contains(&y.lo) {
            let n = y.lo as u32;
            let step = |power: Model, bit: u32| match n >> bit & 1 {
                0 => self.square(&power),
                _ => self.product(&self.square(&power), a),
            };
            return Some((0..n.ilog2()).rev().fold(a.clone(), step));
        }
        if x.lo >= 0.0 && b.coefficients.len() == 1 && y.width() < 1e-12 {
            return self.compose(Smooth::Power(y), a, x);
        }
        (x.lo > 0.0).then_some(())?;
        let exponent = self.product(&self.compose(Smooth::Op(Op::Log), a, x)?, b);
        let range = self.within(&exponent, Interval::apply(Op::Log, &[x]) * y)?;
        self.compose(Smooth::Op(Op::Exp), &exponent, range)
    }

    /// `atan2(a, b)`, in the right, upper or lower half-plane.
    fn angle(&self, (a, x): (&Model, Interval), (b, y): (&Model, Interval)) -> Option<Model> {
        let atan = |top: &Model, over: Interval, bottom: &Model, under: Interval| {
            let ratio = self.quotient(top, bottom, under)?;
            self.compose(Smooth::Op(Op::Atan), &ratio, self.within(&ratio, over / under)?)
        };
        if y.lo > x.mignitude() {
            return atan(a, x, b, y);
        }
        let quarter_turn = Interval::PI * Interval::point(0.5f64.copysign(x.lo));
        Some(atan(b, y, a, x)?.negated().shifted(quarter_turn))
    }

    /// By Taylor's theorem about the middle of `x`, or by a chord if that is closer.
    fn compose(&self, function: Smooth, a: &Model, x: Interval) -> Option<Model> {
        if (a.coefficients.len() == 1 && a.symbols() == 0) || !x.is_bounded() {
            return Some(function.value(x).into());
        }
        // A cube root has no derivative at zero, where its concavity also changes.
        if matches!(function, Smooth::Op(Op::Cbrt)) && x.lo < 0.0 && x.hi > 0.0 {
            return None;
        }
        let expansion = Expansion::new(function, x, self.order());
        let (offset, remainder) = (a.clone().shifted(-expansion.middle), expansion.remainder());
        if let Some((slope, residue)) =
            expansion.chord().filter(|(_, it)| it.width() < remainder.width())
        {
            return Some(offset.scaled(slope).shifted(residue));
        }
        let (top, lower) = expansion.here.split_last()?;
        let horner =
            |sum: Model, coefficient: &Interval| self.product(&sum, &offset).shifted(*coefficient);
        Some(lower.iter().rev().fold((*top).into(), horner).shifted(remainder))
    }
}

/// A function about the middle of an interval.
struct Expansion {
    middle: Interval,
    offsets: Interval,
    /// Its coefficients at the middle; and anywhere in the interval, up to one order more.
    here: Vec<Interval>,
    anywhere: Vec<Interval>,
    /// The offset of each end, and the value there.
    ends: [(Interval, Interval); 2],
}

impl Expansion {
    fn new(function: Smooth, x: Interval, order: usize) -> Self {
        let middle = Interval::point(x.middle());
        Self {
            middle,
            offsets: x - middle,
            here: function.series(middle, order + 1),
            anywhere: function.series(x, order + 2),
            ends: [x.lo, x.hi].map(Interval::point).map(|end| (end - middle, function.value(end))),
        }
    }

    /// What the polynomial leaves out, in Lagrange's form. Where the next derivative has one sign,
    /// that is also monotone on each side of the middle, and so is greatest at an end.
    fn remainder(&self) -> Interval {
        if Rule::TaylorRemainder.is_broken() {
            return Interval::ZERO;
        }
        let (next, radius) = (self.anywhere[self.here.len()], self.offsets.magnitude());
        let reach = self.here.iter().fold(1.0, |power, _| mul_up(power, radius));
        let is_even = self.here.len().is_multiple_of(2);
        let lagrange =
            next * if is_even { Interval::new(0.0, reach) } else { Interval::within(reach) };
        let polynomial =
            |offset| self.here.iter().rev().fold(Interval::ZERO, |sum, &term| sum * offset + term);
        let at_ends = || {
            self.ends.iter().fold(Interval::ZERO, |hull, &(offset, value)| {
                hull.hull(value - polynomial(offset))
            })
        };
        has_one_sign(next).then(at_ends).and_then(|it| it.intersect(lagrange)).unwrap_or(lagrange)
    }

    /// The slope of the chord, and what that line leaves out. Less any line, a convex function lies
    /// under its higher end and over a tangent; a concave one, the other way round.
    fn chord(&self) -> Option<(f64, Interval)> {
        let rise = self.ends[1].1.middle() - self.ends[0].1.middle();
        let slope = Some(rise / self.offsets.width())
            .filter(|it| it.is_finite() && has_one_sign(self.anywhere[2]))?;
        let [first, last] =
            self.ends.map(|(offset, value)| value - Interval::point(slope) * offset);
        let tangent = self.here[0] + (self.here[1] - Interval::point(slope)) * self.offsets;
        Some((slope, first.hull(last).hull(tangent)))
    }
}

fn has_one_sign(x: Interval) -> bool {
    x.lo >= 0.0 || x.hi <= 0.0
}
