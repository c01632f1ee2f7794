//! Contraction (HC4): facts about nodes flow back to the inputs, and shrink the box.
//!
//! Every range holds the node's value at each input of the box that meets the facts. Nodes are
//! total, so that is true even of a branch that is not taken; and a fact reaches a branch only
//! once its condition is decided.

use floatproof_num::{Allowance, Op, Range};

use super::{Ranges, precision, snapped};
use crate::budget::Budget;
use crate::dag::{Dag, Node, NodeId, Sort};
use crate::rules::Rule;

const MOST_ROUNDS: usize = 6;
const BACKWARD_WORK: u64 = 40;

/// Contracts boxes for one graph, which each call must be given.
#[derive(Clone, Debug)]
pub struct Contractor {
    cone: Vec<NodeId>,
    ranges: Ranges,
    /// Whether a node's range says something that its operands have not heard.
    has_news: Vec<bool>,
    /// Whether a node's range changed since its users were last computed.
    is_changed: Vec<bool>,
    is_empty: bool,
}

impl Contractor {
    /// Facts may be about `roots` and whatever they depend on.
    pub fn new(dag: &Dag, roots: &[NodeId], allowance: Allowance) -> Self {
        let mut ranges = Ranges::new(allowance);
        ranges.values = vec![Range::ANY; dag.len()];
        let flags = vec![false; dag.len()];
        Self {
            cone: dag.cone(roots),
            ranges,
            has_news: flags.clone(),
            is_changed: flags,
            is_empty: false,
        }
    }

    pub fn range(&self, id: NodeId) -> Range {
        self.ranges[id]
    }

    pub fn ranges(&self) -> &Ranges {
        &self.ranges
    }

    pub fn into_ranges(self) -> Ranges {
        self.ranges
    }

    pub(super) fn ranges_mut(&mut self) -> &mut Ranges {
        &mut self.ranges
    }

    pub fn cone(&self) -> &[NodeId] {
        &self.cone
    }

    /// Shrinks a box toward the inputs that meet the facts. False means that there are none.
    pub fn contract(
        &mut self,
        dag: &Dag,
        inputs: &mut [Range],
        facts: &[(NodeId, Range)],
        budget: &mut Budget,
    ) -> bool {
        let is_feasible = self.propagate(dag, inputs, facts);
        budget.spend(self.ranges.take_work());
        is_feasible
    }

    pub(super) fn propagate(
        &mut self,
        dag: &Dag,
        inputs: &mut [Range],
        facts: &[(NodeId, Range)],
    ) -> bool {
        self.is_empty = inputs.iter().any(|input| input.is_empty());
        if self.is_empty {
            return false;
        }
        self.ranges.evaluate(dag, &self.cone, inputs);
        self.has_news.fill(false);
        self.is_changed.fill(false);
        for &(id, range) in facts {
            self.learn(dag, id, range);
        }
        self.settle_uncharged(dag, inputs)
    }

    /// Passes on what has been learnt, and shrinks the box with it.
    pub fn settle(&mut self, dag: &Dag, inputs: &mut [Range], budget: &mut Budget) -> bool {
        let is_feasible = self.settle_uncharged(dag, inputs);
        budget.spend(self.ranges.take_work());
        is_feasible
    }

    fn settle_uncharged(&mut self, dag: &Dag, inputs: &mut [Range]) -> bool {
        for round in 0..MOST_ROUNDS {
            self.backward(dag);
            self.forward(dag);
            let narrowed = &self.ranges.values[..inputs.len()];
            let is_worthwhile = inputs.iter().zip(narrowed).any(|(old, new)| shrank(*old, *new));
            inputs.copy_from_slice(narrowed);
            if self.is_empty || (round > 0 && !is_worthwhile) {
                break;
            }
        }
        !self.is_empty
    }

    /// Records that a node lies in `range`.
    pub fn learn(&mut self, dag: &Dag, id: NodeId, range: Range) {
        let old = self.ranges[id];
        let new = old.intersect(range);
        if new != old {
            // A constant of the real sort may be an enclosure, whose ends must stay.
            let new = if dag.sort(id) == Sort::REAL { new } else { snapped(new, dag.sort(id)) };
            self.ranges.values[id.index()] = new;
            self.is_empty |= new.is_empty();
            self.has_news[id.index()] = true;
            self.is_changed[id.index()] = true;
        }
    }

    /// Computes a node again if an operand has changed. Calls must come in the order of the cone.
    pub fn refresh(&mut self, dag: &Dag, id: NodeId) {
        if dag.operands(id).iter().any(|operand| self.is_changed[operand.index()]) {
            let (old, computed) = (self.ranges[id], self.ranges.compute(dag, id));
            let new = old.intersect(computed);
            self.ranges.values[id.index()] = new;
            self.is_empty |= new.is_empty();
            self.has_news[id.index()] = new != computed;
            self.is_changed[id.index()] |= new != old || matches!(dag[id], Node::Loop(_));
        }
    }

    /// Whether it has become clear that no input meets the facts.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    fn forward(&mut self, dag: &Dag) {
        for position in 0..self.cone.len() {
            if self.is_empty {
                return;
            }
            self.refresh(dag, self.cone[position]);
        }
        self.ranges.work += 4 * self.cone.len() as u64;
        self.is_changed.fill(false);
    }

    fn backward(&mut self, dag: &Dag) {
        for position in (0..self.cone.len()).rev() {
            let id = self.cone[position];
            if !self.is_empty && std::mem::take(&mut self.has_news[id.index()]) {
                self.ranges.work += BACKWARD_WORK;
                self.narrow_operands(dag, id);
            }
        }
    }

    fn narrow_operands(&mut self, dag: &Dag, id: NodeId) {
        let range = self.ranges[id];
        let truth = |value: bool| Range::point(value.into());
        match (dag[id], range.as_bool()) {
            (Node::Apply(op, context, operands), _) => {
                let mut ranges = operands.map(|operand| self.ranges[operand]);
                let allowance = self.ranges.allowance;
                range.narrow_operands(op, context, &mut ranges[..op.arity()], allowance);
                for k in 0..op.arity() {
                    self.learn(dag, operands[k], ranges[k]);
                }
            }
            (Node::Select([condition, a, b]), _) => {
                let may_be = |branch| !self.ranges[branch].intersect(range).is_empty();
                self.learn(dag, condition, Range::truth(may_be(b), may_be(a)));
                let guess = Rule::DecidedBranch.is_broken().then_some(true);
                if let Some(holds) = self.ranges[condition].as_bool().or(guess) {
                    self.learn(dag, if holds { a } else { b }, range);
                }
                self.narrow_extreme(dag, id);
            }
            (Node::Varies(_, [a, b]), _) if a == b => self.learn(dag, a, range),
            (Node::Compare(relation, operands), Some(holds)) => {
                for (side, &operand) in operands.iter().enumerate() {
                    let narrowed = self.ranges.compared(dag, relation, operands, holds, side);
                    self.learn(dag, operand, narrowed);
                }
            }
            (Node::Test(test, _, a), Some(holds)) => {
                self.learn(dag, a, self.ranges[a].tested(test, holds, precision(dag, a)));
            }
            (Node::Not(a), Some(holds)) => self.learn(dag, a, truth(!holds)),
            (Node::And([a, b]) | Node::Or([a, b]), Some(holds)) => {
                let binds_both =
                    holds == matches!(dag[id], Node::And(_)) || Rule::OnePartSuffices.is_broken();
                for (this, other) in [(a, b), (b, a)] {
                    if binds_both || self.ranges[other].as_bool() == Some(!holds) {
                        self.learn(dag, this, truth(holds));
                    }
                }
            }
            _ => {}
        }
    }

    /// The lesser of two numbers is at most both, and the greater at least both.
    fn narrow_extreme(&mut self, dag: &Dag, id: NodeId) {
        let Some((op, sides)) = dag.as_extreme(id) else { return };
        let range = self.ranges[id];
        let beyond = match op {
            Op::Min => Range::between(range.lo, f64::INFINITY),
            _ => Range::between(f64::NEG_INFINITY, range.hi),
        };
        if sides.iter().all(|&side| !self.ranges[side].nan) || Rule::SelectedExtreme.is_broken() {
            sides.into_iter().for_each(|side| self.learn(dag, side, beyond));
        }
    }
}

/// Whether a range lost enough to be worth another round.
fn shrank(old: Range, new: Range) -> bool {
    let half_width = |range: Range| 0.5 * range.hi - 0.5 * range.lo;
    half_width(new) < 0.8 * half_width(old)
}
