//! Level C: how far each float may be from its ideal value.
//!
//! A node's error is its operands' errors, each times a slope of the operator between the ideal
//! and the float operands, plus its own rounding. That is exact, with no terms of higher order.
//! Forward, magnitudes are added. In reverse, each rounding is weighed by the sum over all its
//! paths to the result, in which opposite effects cancel.

mod proportion;
mod varying;

use floatproof_num::{Context, Format, Interval, Op, add_up, div_up, is_power_of_two, mul_up};

use super::case::Case;
use super::relative::Relative;
use super::slopes::slopes;
use crate::dag::{Node, NodeId};
use crate::enclose::Ranges;
use crate::rules::Rule;

/// If `absolute` is finite, then the node and its ideal value are finite numbers that close.
#[derive(Clone, Copy, Debug)]
pub struct Error {
    pub absolute: f64,
    pub relative: Relative,
    /// The error is in `own` plus the sum of each operand's error times its slope.
    pub own: Interval,
    pub slopes: [Interval; 3],
}

impl Error {
    pub const UNKNOWN: Self = Self {
        absolute: f64::INFINITY,
        relative: Relative::UNKNOWN,
        own: Interval::ENTIRE,
        slopes: [Interval::ZERO; 3],
    };
    pub const NONE: Self =
        Self { absolute: 0.0, relative: Relative::NONE, own: Interval::ZERO, ..Self::UNKNOWN };

    /// An error that says nothing of where it came from.
    fn within(own: Interval) -> Self {
        Self { absolute: own.magnitude(), own, ..Self::UNKNOWN }
    }
}

/// The error of a node that is not exact, from those of its operands.
pub fn forward(case: &Case, id: NodeId, ranges: &Ranges, errors: &[Error]) -> Error {
    let (value, ideal) = (ranges[id], ranges[case.ideal(id)]);
    if !ideal.is_finite() {
        return Error::UNKNOWN;
    }
    let error = match case.dag()[id] {
        Node::Inexact(_) if Rule::LiteralError.is_broken() => Error::NONE,
        Node::Inexact(index) => Error::within(case.dag().inexact(index).rounding),
        Node::Apply(..) if let Some((position, is_negated)) = case.side_taken(id) => {
            let operands = case.dag().operands(id);
            let mut slopes = [Interval::ZERO; 3];
            slopes[position] = Interval::point(if is_negated { -1.0 } else { 1.0 });
            let is_known =
                operands.iter().all(|operand| errors[operand.index()].absolute.is_finite());
            if is_known {
                Error { own: Interval::ZERO, slopes, ..errors[operands[position].index()] }
            } else {
                Error::UNKNOWN
            }
        }
        Node::Apply(op, context, operands) => {
            Operation { case, id, op, context, operands: &operands[..op.arity()], ranges, errors }
                .error()
        }
        Node::Select([condition, a, b]) => match ranges[condition].as_bool() {
            Some(holds) => {
                let slopes =
                    [false, holds, !holds].map(|is_taken| Interval::point(is_taken.into()));
                Error { own: Interval::ZERO, slopes, ..errors[if holds { a } else { b }.index()] }
            }
            None => Error::within(Interval::within(
                errors[a.index()].absolute.max(errors[b.index()].absolute),
            )),
        },
        Node::Varies(_, sides) => varying::either(sides, errors),
        Node::Sum(_, context) => varying::sum(case.dag(), id, context, ranges, errors),
        _ => Error::UNKNOWN,
    };
    let sizes = ideal.interval().abs();
    let apart = if value.is_finite() {
        (value.interval() - ideal.interval()).magnitude()
    } else {
        f64::INFINITY
    };
    let absolute = error.absolute.min(apart).min(error.relative.at(sizes.hi));
    let plain = Relative { factor: div_up(absolute, sizes.lo), floor: 0.0 };
    let is_closer = !error.relative.is_small()
        || (absolute.is_finite() && plain.factor < error.relative.factor);
    let relative = if is_closer { plain } else { error.relative };
    let is_traced = error.absolute <= 64.0 * absolute;
    Error {
        absolute,
        relative,
        ..if is_traced { error } else { Error::within(Interval::within(absolute)) }
    }
}

struct Operation<'a> {
    case: &'a Case,
    id: NodeId,
    op: Op,
    context: Context,
    operands: &'a [NodeId],
    ranges: &'a Ranges,
    errors: &'a [Error],
}

impl Operation<'_> {
    fn operand(&self, k: usize) -> (NodeId, Error) {
        let id = self.operands[k.min(self.operands.len() - 1)];
        (id, self.errors[id.index()])
    }

    fn ideal(&self, id: NodeId) -> Interval {
        self.ranges[self.case.ideal(id)].interval()
    }

    fn error(&self) -> Error {
        if !self.operands.iter().all(|operand| self.errors[operand.index()].absolute.is_finite()) {
            return Error::UNKNOWN;
        }
        let hulls = [0, 1, 2]
            .map(|k| self.operand(k).0)
            .map(|id| self.ideal(id).hull(self.ranges[id].interval()));
        let Some(slopes) = slopes(self.op, &hulls[..self.operands.len()]) else {
            return Error::UNKNOWN;
        };
        let through = |k: usize| mul_up(slopes[k].magnitude(), self.operand(k).1.absolute);
        let linear = (0..self.operands.len()).map(through).fold(0.0, add_up);
        let propagated =
            if Rule::PropagatedError.is_broken() { 0.0 } else { linear.min(self.without_slopes()) };
        let own = self.rounding(add_up(self.ideal(self.id).magnitude(), propagated));
        let absolute = add_up(propagated, own);
        let error =
            Error { absolute, relative: self.relative(own), own: Interval::within(own), slopes };
        if propagated < 0.25 * linear {
            Error { relative: error.relative, ..Error::within(Interval::within(absolute)) }
        } else {
            error
        }
    }

    /// Bounds on the propagated error that hold where a slope is steep or counted twice.
    fn without_slopes(&self) -> f64 {
        let (a, b) = (self.operand(0).1.absolute, self.operand(1).1.absolute);
        let root = Interval::point(a).sqrt().hi;
        match self.op {
            Op::Min | Op::Max => a.max(b),
            Op::Sqrt => root,
            // The worst case is `acos(1 - a)`, which is at most `pi * sqrt(a / 2)`.
            Op::Asin | Op::Acos => mul_up(2.23, root),
            _ => f64::INFINITY,
        }
    }

    /// Bounds the operation's own error, where its exact result is at most `magnitude`.
    fn rounding(&self, magnitude: f64) -> f64 {
        let Some(format) = self.context.format() else { return 0.0 };
        if self.op.maths().is_some() {
            let error =
                self.ranges.allowance().error(self.op, self.context.library, format, magnitude);
            let overflows = add_up(magnitude, error) > format.max();
            return if overflows {
                f64::INFINITY
            } else if Rule::LibraryError.is_broken() {
                0.0
            } else {
                error
            };
        }
        let rounded = self.ranges[self.id].interval().magnitude();
        if magnitude > format.max() && rounded >= format.max() {
            return f64::INFINITY;
        }
        // A power of two is itself exact, so it is the binade under it that counts. And what is
        // rounded to at most `rounded` lay in its binade or a lower one.
        let ulp = format.ulp(magnitude.next_down().max(0.0)).min(format.ulp(rounded));
        let is_nearest = self.context.rounding.is_nearest() || Rule::DirectedError.is_broken();
        let error = if is_nearest { mul_up(0.5, ulp) } else { ulp };
        if magnitude == 0.0 || Rule::RoundingError.is_broken() {
            0.0
        } else {
            error.min(self.special_rounding(format, magnitude.min(rounded)))
        }
    }

    /// A smaller bound on the rounding, for operands of the format and a result of at most `size`.
    fn special_rounding(&self, format: Format, size: f64) -> f64 {
        let dag = self.case.dag();
        if !self.operands.iter().all(|&operand| dag.fits(operand, format)) {
            return f64::INFINITY;
        }
        let [x, y] = [0, 1].map(|k| self.operand(k).0);
        let (a, b) = (self.ranges[x].interval().abs(), self.ranges[y].interval().abs());
        let power = |id| dag.constant(id).map(f64::abs).filter(|&value| is_power_of_two(value));
        let scale = match self.op {
            Op::Cast | Op::Neg | Op::Abs | Op::Min | Op::Max => return 0.0,
            Op::Add | Op::Sub => {
                // The result is a multiple of the finer ulp, and exact if that takes few enough
                // digits. Sterbenz's lemma is a case of this.
                let digits = size / format.ulp(a.lo.min(b.lo));
                let is_exact = digits < 2.0 / format.epsilon()
                    || (Rule::ExactSum.is_broken() && digits < 4.0 / format.epsilon());
                // Either operand is a value that near to the exact result.
                let nearest =
                    if self.context.rounding.is_nearest() { a.hi.min(b.hi) } else { f64::INFINITY };
                return if is_exact { 0.0 } else { nearest };
            }
            Op::Mul => power(x).or(power(y)),
            Op::Div => power(y).map(f64::recip),
            _ => None,
        };
        match scale {
            Some(scale) if scale >= 1.0 || self.is_normal(format) => 0.0,
            Some(_) => format.min_positive(),
            None => f64::INFINITY,
        }
    }

    /// Whether the exact result is past the subnormal numbers.
    fn is_normal(&self, format: Format) -> bool {
        self.ranges[self.id].interval().mignitude() > format.min_normal()
    }
}

/// Encloses `high - low`, less the same difference of their ideal values. `order` lists every
/// node that is not exact after its operands, and `weights` is scratch space.
pub fn reverse(
    case: &Case,
    [low, high]: [NodeId; 2],
    order: &[NodeId],
    errors: &[Error],
    weights: &mut Vec<Interval>,
) -> Interval {
    weights.clear();
    weights.resize(case.dag().len(), Interval::ZERO);
    weights[high.index()] = Interval::ONE;
    weights[low.index()] = weights[low.index()] - Interval::ONE;
    let mut total = Interval::ZERO;
    for &id in order.iter().rev() {
        let (weight, error) = (weights[id.index()], &errors[id.index()]);
        if weight != Interval::ZERO && !case.is_exact(id) {
            total = total + weight * error.own;
            for (operand, &slope) in case.dag().operands(id).iter().zip(&error.slopes) {
                weights[operand.index()] = weights[operand.index()] + weight * slope;
            }
        }
    }
    total
}
