//! Gives a symbol to the remainder and the round-off of each node that has several users, so that
//! they cancel where its paths meet again.

use floatproof_num::{Interval, Model, Noise, Op, mul_up};

use super::Analysis;
use crate::budget::Budget;
use crate::dag::{Dag, Node, NodeId, Sort};
use crate::rules::Rule;

/// The work of one symbol in one operation.
pub(super) const SYMBOL_WORK: u64 = 12;
/// Symbols pay for their work only where this many shared nodes follow one another, as in a loop.
const SHORTEST_CHAIN: u32 = 4;
/// They rest for some passes unless they cancel in one node out of so many.
const NODES_PER_GAIN: usize = 50;
const RESTS: u32 = 7;

#[derive(Clone, Debug)]
pub(super) struct Symbols {
    /// Whether each node gets a symbol. It is empty in a graph without a long chain.
    is_shared: Vec<bool>,
    /// The errors of the rounded nodes. It is empty in a pass without symbols.
    errors: Vec<Noise>,
    /// In how many nodes of this pass they have cancelled.
    gains: usize,
    rests: u32,
}

impl Symbols {
    pub fn new(dag: &Dag, order: &[NodeId]) -> Self {
        let (mut users, mut chain) = (vec![0u32; dag.len()], vec![0; dag.len()]);
        let numbers = || order.iter().copied().filter(|&id| dag.sort(id) != Sort::Bool);
        numbers().flat_map(|id| dag.operands(id)).for_each(|operand| users[operand.index()] += 1);
        let is_shared = |id: NodeId| users[id.index()] > 1 && !dag.operands(id).is_empty();
        for id in numbers() {
            let before = dag.operands(id).iter().map(|operand| chain[operand.index()]).max();
            chain[id.index()] = before.unwrap_or(0) + u32::from(is_shared(id));
        }
        let is_deep = chain.iter().any(|&length| length >= SHORTEST_CHAIN);
        let is_shared = if is_deep { dag.ids().map(is_shared).collect() } else { Vec::new() };
        Self { is_shared, errors: Vec::new(), gains: 0, rests: 0 }
    }

    /// Decides whether a pass over so many nodes uses symbols.
    pub fn start_pass(&mut self, nodes: usize) {
        let was_idle = !self.errors.is_empty() && self.gains * NODES_PER_GAIN < nodes;
        self.rests = if was_idle { RESTS } else { self.rests.saturating_sub(1) };
        self.gains = 0;
        self.errors.clear();
        if self.rests == 0 {
            self.errors.resize(self.is_shared.len(), Noise::within(f64::INFINITY));
        }
    }

    fn are_on(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The symbol of a node, if it gets one. A node is either exact or rounded, and has its turn
    /// once in a pass, so each symbol stands for one thing.
    pub fn of(&self, id: NodeId) -> Option<u32> {
        (self.are_on() && self.is_shared[id.index()]).then_some(id.0)
    }
}

impl Analysis {
    /// Whether shared nodes follow one another.
    pub fn is_deep(&self) -> bool {
        !self.symbols.is_shared.is_empty()
    }

    /// Counts a model whose remainder is less than those of its operands would make it.
    pub(super) fn note_cancellation(&mut self, id: NodeId, model: Option<&Model>) {
        let (Node::Apply(op, _, [x, y, _]), Some(model)) = (self.case.dag()[id], model) else {
            return;
        };
        let (Some(a), Some(b)) = (&self.models[x.index()], &self.models[y.index()]) else { return };
        let plain = match op {
            Op::Add | Op::Sub => a.radius() + b.radius(),
            Op::Mul => a.radius() * b.centre().abs() + b.radius() * a.centre().abs(),
            _ => 0.0,
        };
        self.symbols.gains += usize::from(model.radius() < 0.97 * plain);
    }

    /// Tightens the error of a rounded node: it is its own plus those of its operands, each times
    /// the middle of a slope, plus what the widths of the slopes add.
    pub(super) fn trace_error(&mut self, id: NodeId, budget: &mut Budget) {
        if !self.symbols.are_on() {
            return;
        }
        let error = self.errors[id.index()];
        let mut noise = Noise::within(error.own.magnitude());
        let paths = self.case.dag().operands(id).iter().zip(error.slopes);
        for (&operand, slope) in paths.filter(|(_, slope)| *slope != Interval::ZERO) {
            let (middle, size) = (slope.middle(), self.error(operand));
            let spread = mul_up((slope - Interval::point(middle)).magnitude(), size);
            let spread = if Rule::SlopeSpread.is_broken() { 0.0 } else { spread };
            if size > 0.0 {
                noise = Noise::sum((1.0, &noise), (middle, &self.symbols.errors[operand.index()]));
                noise = noise.widened(spread);
            }
        }
        budget.spend(SYMBOL_WORK * (4 + noise.symbols() as u64));
        if !error.absolute.is_finite() || noise.size() > 2.0 * error.absolute {
            noise = Noise::within(error.absolute);
        }
        self.errors[id.index()].absolute = error.absolute.min(noise.size());
        self.symbols.errors[id.index()] = match self.symbols.of(id) {
            Some(symbol) => noise.named(symbol),
            None => noise,
        };
    }
}
