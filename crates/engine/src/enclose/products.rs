//! Products with a square in them, such as `-0.5 * x * x`, whose two halves cannot have opposite
//! signs.

use floatproof_num::{Op, Range};

use super::Ranges;
use crate::dag::{Dag, Node, NodeId};
use crate::rules::Rule;

impl Ranges {
    /// The range of a product, with a case for each sign of a factor that is also an operand of
    /// the other factor. If that is NaN, so is the product.
    pub(super) fn by_sign_of_factor(&self, dag: &Dag, id: NodeId) -> Option<Range> {
        let Node::Apply(_, context, [a, b, _]) = dag[id] else { return None };
        let (x, other) = (a.min(b), a.max(b));
        (self[x].lo < 0.0 && self[x].hi > 0.0).then_some(())?;
        let Node::Apply(op @ (Op::Mul | Op::Div | Op::Neg), inner, operands) = dag[other] else {
            return None;
        };
        operands.contains(&x).then_some(())?;
        let case = |half: Range| {
            let ranges = operands.map(|operand| if operand == x { half } else { self[operand] });
            let factor = Range::apply(op, inner, &ranges[..op.arity()], self.allowance);
            Range::apply(Op::Mul, context, &[half, factor.intersect(self[other])], self.allowance)
        };
        let above = case(Range::between(0.0, self[x].hi));
        let below = case(Range::between(self[x].lo, 0.0));
        Some(if Rule::BothHalves.is_broken() { above } else { above.hull(below) }.with_nan(true))
    }
}
