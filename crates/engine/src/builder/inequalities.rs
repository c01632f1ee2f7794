//! Simpler ways to say that an inequality between numbers holds, or does not.

use floatproof_num::Op;

use super::Builder;
use crate::dag::{Node, NodeId, Relation};

impl Builder {
    /// The true inequality that an outcome of a comparison amounts to, if neither side is NaN.
    pub fn inequality(&self, id: NodeId, holds: bool) -> Option<(Relation, [NodeId; 2])> {
        let Node::Compare(relation, [a, b]) = self.dag[id] else { return None };
        match (relation, holds) {
            _ if relation == Relation::Equal || !self.are_numbers([a, b]) => None,
            (_, true) => Some((relation, [a, b])),
            (Relation::Less, false) => Some((Relation::LessEqual, [b, a])),
            (_, false) => Some((Relation::Less, [b, a])),
        }
    }

    /// Two comparisons that together say the same as an upper bound on the greater of two numbers,
    /// or a lower bound on the lesser.
    pub fn by_operand(&mut self, id: NodeId, holds: bool) -> Option<[NodeId; 2]> {
        let (relation, [a, b]) = self.inequality(id, holds)?;
        let pairs = match (self.extreme(a, Op::Max), self.extreme(b, Op::Min)) {
            (Some(lows), _) => lows.map(|low| [low, b]),
            (_, highs) => highs?.map(|high| [a, high]),
        };
        Some(pairs.map(|[low, high]| self.compare(relation, low, high)))
    }

    /// The two numbers that a node is exactly the lesser or the greater of.
    fn extreme(&self, id: NodeId, wanted: Op) -> Option<[NodeId; 2]> {
        let is_kept = |x| self.dag.has_sort(x, self.dag.sort(id));
        let (op, sides) = match self.dag[id] {
            Node::Apply(op, _, [a, b, _]) if is_kept(a) && is_kept(b) => (op, [a, b]),
            _ => self.dag.as_extreme(id)?,
        };
        (op == wanted && self.are_numbers(sides)).then_some(sides)
    }

    fn are_numbers(&self, ids: [NodeId; 2]) -> bool {
        ids.iter().all(|&id| !self.range(id).nan)
    }
}
