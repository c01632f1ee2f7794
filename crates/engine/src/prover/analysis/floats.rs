//! The rounded nodes: their errors, and what their ideal values and order say of their ranges.

use floatproof_num::{Interval, Op, Range};

use super::Analysis;
use crate::budget::Budget;
use crate::dag::{Dag, Node, NodeId};
use crate::prover::order::{Order, Term};
use crate::prover::report::Technique;
use crate::prover::roundoff;

const MOST_ORDERED_FACTS: usize = 32;
/// The work of one question of order, and how many the sign of a sum may take.
const ORDER_WORK: u64 = 100;
const SIGN_FUEL: u64 = 100;

impl Analysis {
    /// Bounds the round-off of a node, and narrows its range to the ideal one plus that.
    pub(super) fn round(&mut self, id: NodeId, budget: &mut Budget) {
        self.errors[id.index()] = roundoff::forward(&self.case, id, self.ranges(), &self.errors);
        self.trace_error(id, budget);
        let error = self.errors[id.index()];
        if error.absolute.is_finite() {
            let ideal = self.contractor.range(self.case.ideal(id)).interval();
            self.learn(id, (ideal + Interval::within(error.absolute)).into());
            if error.relative.is_small() {
                let scaled = ideal * (Interval::ONE + Interval::within(error.relative.factor));
                self.learn(id, (scaled + Interval::within(error.relative.floor)).into());
            }
        }
        let range = self.contractor.range(id);
        if self.sign_matters[id.index()]
            && range.has_zero()
            && let Some(side) = self.sign_of_sum(id, budget)
        {
            self.used.extend((side.intersect(range) != range).then_some(Technique::Order));
            self.learn(id, side);
        }
    }

    /// The side of zero that order shows a float sum to be on. One that is not zero is a multiple
    /// of the finer operand's ulp.
    fn sign_of_sum(&self, id: NodeId, budget: &mut Budget) -> Option<Range> {
        let (dag, ranges) = (self.case.dag(), self.ranges());
        let Node::Apply(Op::Add | Op::Sub, context, [a, b, _]) = dag[id] else { return None };
        let finer = ranges[a].interval().mignitude().min(ranges[b].interval().mignitude());
        let grain = context.format()?.ulp(finer);
        let mut ask = |question: &dyn Fn(&mut Order<'_>) -> bool| {
            let mut order = Order::new(dag, ranges, &self.case.facts, SIGN_FUEL);
            let answer = question(&mut order);
            budget.spend((SIGN_FUEL - order.fuel) * ORDER_WORK);
            answer
        };
        [1.0, -1.0].into_iter().find_map(|sign| {
            let sum = Term::from(id).times(sign);
            let is_strict = ask(&|order| order.is_positive_sum(sum));
            (is_strict || ask(&|order| order.at_most(Term::ZERO, sum))).then_some(())?;
            let side = Range::between(if is_strict { grain } else { 0.0 }, f64::INFINITY);
            Some(if sign > 0.0 { side } else { side.negated() })
        })
    }

    /// Looks for a fact that order rules out. The first box is worth a long look, at every fact.
    pub(super) fn by_order(&mut self, budget: &mut Budget) -> Result<(), Technique> {
        let is_first = !std::mem::replace(&mut self.has_tried_order, true);
        let (size, facts) = (self.order.len() as u64, &self.case.facts);
        let (fuel, count) =
            if is_first { (20_000 + 40 * size, MOST_ORDERED_FACTS) } else { (50 + 2 * size, 1) };
        let mut order = Order::new(self.case.dag(), self.ranges(), facts, fuel);
        let is_refuted = facts.iter().rev().take(count).any(|&fact| order.refutes(fact));
        budget.spend((fuel - order.fuel) * (ORDER_WORK + 2 * facts.len() as u64));
        if is_refuted { Err(Technique::Order) } else { Ok(()) }
    }
}

/// For each node, whether its sign decides a comparison with zero, or whether an operator is
/// defined or overflows.
pub(super) fn sign_matters(dag: &Dag, order: &[NodeId]) -> Vec<bool> {
    let mut matters = vec![false; dag.len()];
    let is_zero = |side: &NodeId| dag.constant(*side) == Some(0.0);
    for &id in order.iter().rev() {
        let (own, operands) = (matters[id.index()], dag.operands(id));
        let marked = match dag[id] {
            Node::Apply(Op::Sqrt | Op::Log | Op::Pow | Op::Exp | Op::Exp2, ..) => &operands[..1],
            Node::Apply(Op::Mul | Op::Div | Op::Neg, ..) if own => operands,
            Node::Apply(op, ..) if own && op.maths().is_some_and(|it| it.exact_at == Some(0.0)) => {
                operands
            }
            Node::Varies(..) | Node::Sum(..) if own => operands,
            Node::Apply(Op::Div, ..) => &operands[1..],
            Node::Compare(_, sides) if sides.iter().any(is_zero) => operands,
            _ => &[],
        };
        marked.iter().for_each(|operand| matters[operand.index()] = true);
    }
    matters
}
