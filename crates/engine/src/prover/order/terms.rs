//! The terms that order compares, and the ways of seeing each as an exact operation.

use floatproof_num::{Context, Op, Precision, Range, Rounding, is_power_of_two};

use super::Order;
use crate::dag::{Node, NodeId};
use crate::rules::Rule;

/// Exactly `scale` times a node, where `scale` is a signed power of two; or else the constant
/// `scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub(super) node: Option<NodeId>,
    pub(super) scale: f64,
}

impl From<NodeId> for Term {
    fn from(node: NodeId) -> Self {
        Self { node: Some(node), scale: 1.0 }
    }
}

impl Term {
    pub const ZERO: Self = Self { node: None, scale: 0.0 };
    const ONE: Self = Self { node: None, scale: 1.0 };

    pub fn times(self, factor: f64) -> Self {
        Self { scale: self.scale * factor, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Sum,
    Product,
    Quotient,
}

/// A term as the rounding of an exact operation.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    pub shape: Shape,
    pub precision: Precision,
    pub rounding: Rounding,
    pub operands: [Term; 2],
}

/// A real node that a term is the rounding of, and how it is rounded.
pub(super) type Unrounded = (Term, (Precision, Rounding));

impl Order<'_> {
    pub(super) fn range(&self, term: Term) -> Range {
        match term.node {
            None => Range::point(term.scale),
            Some(node) if term.scale == 1.0 => self.ranges[node],
            Some(node) if term.scale == -1.0 => self.ranges[node].negated(),
            Some(node) => {
                Range::apply_real(Op::Mul, &[self.ranges[node], Range::point(term.scale)])
            }
        }
    }

    /// The terms with exact negations and doublings taken into their scales, less a common one.
    pub(super) fn reduced(&self, a: Term, b: Term) -> (Term, Term) {
        let (a, b) = (self.stripped(a), self.stripped(b));
        let common = if a.node.is_some() && b.node.is_some() {
            a.scale.abs().min(b.scale.abs())
        } else {
            1.0
        };
        (a.times(1.0 / common), b.times(1.0 / common))
    }

    pub(super) fn stripped(&self, mut term: Term) -> Term {
        while let Some(id) = term.node {
            let is_exact = |x: NodeId| self.dag.has_sort(x, self.dag.sort(id));
            let doubling = |x: NodeId, by: NodeId| {
                let by = self.dag.constant(by).filter(|by| {
                    is_power_of_two(*by) && *by >= 1.0 && by * term.scale.abs() < 1e6
                })?;
                let limit = self.dag.sort(id).format().map_or(f64::MAX, |format| format.max());
                (is_exact(x) && self.ranges[x].interval().magnitude() * by <= limit)
                    .then_some((x, by))
            };
            let inner = match self.dag[id] {
                Node::Apply(Op::Neg, _, [x, ..]) if is_exact(x) => Some((x, -1.0)),
                Node::Apply(Op::Mul, _, [x, y, _]) => doubling(x, y).or_else(|| doubling(y, x)),
                _ => None,
            };
            let constant = self.dag.constant(id).filter(|_| term.scale.abs() == 1.0);
            term = match (constant, inner) {
                (Some(value), _) => Term { node: None, scale: term.scale * value },
                (_, Some((x, by))) => Term { node: Some(x), scale: term.scale * by },
                _ => break,
            };
        }
        term
    }

    pub(super) fn fits(&self, term: Term, precision: Precision) -> bool {
        let Some(format) = precision.format() else { return true };
        let fits = match term.node {
            None => format.contains(term.scale),
            Some(node) if term.scale.abs() == 1.0 => self.dag.fits(node, format),
            Some(node) => {
                self.dag.fits(node, format)
                    && term.scale.abs() > 1.0
                    && self.range(term).interval().magnitude() <= format.max()
            }
        };
        fits || Rule::RepresentableBound.is_broken()
    }

    pub(super) fn as_rounded(&self, term: Term) -> Option<Rounded> {
        let Node::Apply(op, context, [x, y, _]) = self.dag[term.node?] else { return None };
        let (sign, x, y) = (term.scale, Term::from(x).times(term.scale), Term::from(y));
        let (shape, second) = match op {
            _ if sign.abs() != 1.0 => return None,
            Op::Cast => (Shape::Sum, Term::ZERO),
            Op::Add => (Shape::Sum, y.times(sign)),
            Op::Sub => (Shape::Sum, y.times(-sign)),
            Op::Mul | Op::Square => (Shape::Product, y),
            Op::Div => (Shape::Quotient, y),
            _ => return None,
        };
        let operands = [x, second].map(|operand| self.stripped(operand));
        Some(Rounded {
            shape,
            precision: context.precision,
            rounding: mirrored(context.rounding, sign),
            operands,
        })
    }

    /// Ways to write a value of the format as an exact operation like `other`.
    pub(super) fn spellings(&self, value: Term, other: Rounded) -> [Option<[Term; 2]>; 2] {
        let second = other.operands[1];
        let (is_constant, size) = (value.node.is_none(), value.scale.abs());
        let is_power = second.node.is_none()
            && is_power_of_two(second.scale)
            && (1e-3..1e3).contains(&second.scale);
        let halving = (is_power && !is_constant).then_some(second.scale);
        match other.shape {
            _ if !self.fits(value, other.precision) => [None, None],
            Shape::Sum if size == 0.0 => {
                [self.range(second).is_finite().then_some([second.times(-1.0), second]), None]
            }
            Shape::Sum => [
                Some([value, Term::ZERO]),
                (!is_constant && size > 1.0).then_some([value.times(0.5); 2]),
            ],
            Shape::Product => [
                Some([value, Term::ONE]),
                halving.filter(|by| *by < 1.0).map(|by| [value.times(1.0 / by), second]),
            ],
            Shape::Quotient if !is_constant => [
                Some([value, Term::ONE]),
                halving.filter(|by| *by > 1.0).map(|by| [value.times(by), second]),
            ],
            Shape::Quotient => [
                Some([value, Term::ONE]),
                (size == 1.0).then_some([second.times(value.scale), second]),
            ],
        }
    }

    /// The two values that a term is one of; and `Some(true)` if it is the greater, `Some(false)`
    /// if the lesser.
    pub(super) fn alternatives(&self, term: Term) -> Option<([Term; 2], Option<bool>)> {
        let id = term.node?;
        let is_exact =
            self.dag.operands(id).iter().all(|&x| self.dag.has_sort(x, self.dag.sort(id)));
        let ([x, y], is_greater) = match self.dag[id] {
            Node::Select([_, x, y]) | Node::Varies(_, [x, y]) => ([x.into(), y.into()], None),
            Node::Apply(Op::Abs, _, [x, ..]) if is_exact => {
                ([x.into(), Term::from(x).times(-1.0)], Some(true))
            }
            Node::Apply(op @ (Op::Min | Op::Max), _, [x, y, _]) if is_exact => {
                ([x.into(), y.into()], Some(op == Op::Max))
            }
            _ => return None,
        };
        Some((
            [x, y].map(|it: Term| it.times(term.scale)),
            is_greater.map(|it| it == (term.scale > 0.0)),
        ))
    }

    pub(super) fn unrounded(&self, term: Term) -> Option<Unrounded> {
        let Node::Apply(op, context, operands) = self.dag[term.node?] else { return None };
        let is_rounding =
            matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Square | Op::Div | Op::Sqrt | Op::Fma);
        (is_rounding && context.format().is_some() && term.scale.abs() == 1.0).then_some(())?;
        // An infinity over zero takes the sign of that zero, which reals lack.
        let [x, y, _] = operands.map(|operand| self.ranges[operand]);
        (op != Op::Div || !(x.has_infinity() && y.has_zero())).then_some(())?;
        let node = Some(self.dag.find(Node::Apply(op, Context::REAL, operands))?);
        Some((Term { node, ..term }, (context.precision, mirrored(context.rounding, term.scale))))
    }
}

/// The rounding that gives `sign * round(x)` from `sign * x`.
pub(super) fn mirrored(rounding: Rounding, sign: f64) -> Rounding {
    match rounding {
        _ if sign > 0.0 || Rule::SymmetricRounding.is_broken() => rounding,
        Rounding::ToPositive => Rounding::ToNegative,
        Rounding::ToNegative => Rounding::ToPositive,
        _ => rounding,
    }
}
