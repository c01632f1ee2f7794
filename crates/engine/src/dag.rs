//! The hash-consed graph of scalar operations on which the sampler, search and prover all work.

use std::sync::Arc;

use floatproof_num::{Context, Format, Interval, Number, Op, Precision, Test};
use rustc_hash::FxHashMap;

use crate::rules::Rule;

/// A node's place in its graph. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The comparisons to which the others reduce. Each is false of NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    LessEqual,
    Equal,
}

/// A number or a truth value, as a total function of the inputs. Evaluators that keep both in
/// one array hold false as 0 and true as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Input(u32),
    Bool(bool),
    /// The bits of a binary64 value.
    Const(u64),
    /// An index into the graph's [`Inexact`] constants.
    Inexact(u32),
    /// Operands past the operator's arity repeat the first.
    Apply(Op, Context, [NodeId; 3]),
    Compare(Relation, [NodeId; 2]),
    Test(Test, Context, NodeId),
    Not(NodeId),
    And([NodeId; 2]),
    Or([NodeId; 2]),
    /// A condition, then the values for true and for false.
    Select([NodeId; 3]),
    /// A choice that differs between machines or calls, at a numbered site. A run takes the first
    /// operand, and a proof knows only that it is one of the two. If they are the same, a maths
    /// function of this node need not agree with any other call.
    Varies(u32, [NodeId; 2]),
    /// One of the graph's sums in an unknown order; see [`floatproof_num::Range::sum`]. Its
    /// operands are the value that a run takes, the exact sum, and then the terms.
    Sum(u32, Context),
    /// Runs one of the graph's [`Loop`]s, and is true if it ends or is not entered.
    Loop(u32),
    /// A variable of a [`Node::Loop`] once that has ended; its first value if it was not entered.
    Carried(NodeId, u32),
}

/// A constant that is no binary64 value as written.
#[derive(Clone, Debug)]
pub struct Inexact {
    pub written: Number,
    /// Its value once rounded; `None` where it is a real number and stays as written.
    pub rounded: Option<f64>,
    /// Encloses what the rounding added.
    pub rounding: Interval,
}

impl Inexact {
    pub fn new(written: Number, rounded: Option<f64>) -> Self {
        let added =
            |value: f64| Number::apply(Op::Sub, Context::REAL, &[&value.into(), &written], 128);
        let rounding = rounded.map_or(Interval::ZERO, |value| {
            added(value)
                .map(|added| added.bounds())
                .map_or(Interval::ENTIRE, |(lo, hi)| Interval::new(lo, hi))
        });
        Self { written, rounded, rounding }
    }
}

/// A loop that was not unrolled: while `condition` holds, the variables become `next`.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Its inputs are the variables, then the values that it only reads.
    pub body: Dag,
    pub condition: NodeId,
    pub next: Vec<NodeId>,
}

/// A use of a loop.
#[derive(Clone, Debug)]
pub struct LoopCall {
    pub code: Arc<Loop>,
    /// Whether the loop is entered, then the first value of each input of its body.
    pub operands: Vec<NodeId>,
}

/// Which values a node can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Bool,
    Number(Precision),
}

impl Sort {
    pub const REAL: Self = Self::Number(Precision::Real);

    pub fn format(self) -> Option<Format> {
        match self {
            Self::Number(precision) => precision.format(),
            Self::Bool => None,
        }
    }
}

/// Equal nodes have one id. Every format in it is narrow.
#[derive(Clone, Debug, Default)]
pub struct Dag {
    inputs: Vec<Sort>,
    nodes: Vec<Node>,
    sorts: Vec<Sort>,
    /// For each node, whether it is finite whatever the box.
    finite: Vec<bool>,
    /// For each node, whether it is an integer.
    whole: Vec<bool>,
    ids: FxHashMap<Node, NodeId>,
    inexact: Vec<Inexact>,
    inexact_by_bounds: FxHashMap<u64, Vec<u32>>,
    loops: Vec<LoopCall>,
    sums: Vec<Vec<NodeId>>,
}

impl std::ops::Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Dag {
    /// A graph whose first nodes are its inputs: input `k` has id `k`. They are finite.
    pub fn new(inputs: &[Sort]) -> Self {
        let mut dag = Self { inputs: inputs.to_vec(), ..Self::default() };
        for index in 0..inputs.len() {
            dag.insert(Node::Input(index as u32));
        }
        dag
    }

    /// The same for the body of a loop, whose inputs may be infinite or NaN.
    pub fn for_loop(inputs: &[Sort]) -> Self {
        let mut dag = Self::new(inputs);
        dag.finite.fill(false);
        dag
    }

    pub fn inputs(&self) -> &[Sort] {
        &self.inputs
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn sort(&self, id: NodeId) -> Sort {
        self.sorts[id.index()]
    }

    pub fn inexact(&self, index: u32) -> &Inexact {
        &self.inexact[index as usize]
    }

    pub fn loop_call(&self, index: u32) -> &LoopCall {
        &self.loops[index as usize]
    }

    pub fn find(&self, node: Node) -> Option<NodeId> {
        self.ids.get(&node).copied()
    }

    pub fn operands(&self, id: NodeId) -> &[NodeId] {
        match &self[id] {
            Node::Input(_) | Node::Bool(_) | Node::Const(_) | Node::Inexact(_) => &[],
            Node::Apply(op, _, operands) => &operands[..op.arity()],
            Node::Test(_, _, operand) | Node::Not(operand) | Node::Carried(operand, _) => {
                std::slice::from_ref(operand)
            }
            Node::Compare(_, operands) | Node::And(operands) | Node::Or(operands) => operands,
            Node::Varies(_, operands) => operands,
            Node::Select(operands) => operands,
            Node::Sum(index, _) => &self.sums[*index as usize],
            Node::Loop(index) => &self.loop_call(*index).operands,
        }
    }

    /// The value of a node that is a binary64 constant.
    pub fn constant(&self, id: NodeId) -> Option<f64> {
        match self[id] {
            Node::Const(bits) => Some(f64::from_bits(bits)),
            Node::Inexact(index) => self.inexact(index).rounded,
            _ => None,
        }
    }

    /// Whether every value of a node is a value of `format`.
    pub fn fits(&self, id: NodeId, format: Format) -> bool {
        match self.constant(id) {
            Some(value) => format.contains(value),
            None => self.sort(id).format().is_some_and(|own| format.includes(own)),
        }
    }

    /// Whether every value of a node is an integer.
    pub fn is_integer(&self, id: NodeId) -> bool {
        self.whole[id.index()]
    }

    /// Whether every value of a node is a finite number, though its range may have no bound.
    pub fn is_finite(&self, id: NodeId) -> bool {
        self.finite[id.index()]
    }

    /// The nodes that `roots` depend on, themselves included, in order.
    pub fn cone(&self, roots: &[NodeId]) -> Vec<NodeId> {
        self.cone_by(roots, |id| self.operands(id))
    }

    /// The same, through only some operands of each node.
    pub fn cone_by<'a>(
        &self,
        roots: &[NodeId],
        operands: impl Fn(NodeId) -> &'a [NodeId],
    ) -> Vec<NodeId> {
        let end = roots.iter().max().map_or(0, |last| last.index() + 1);
        let mut needed = vec![false; end];
        roots.iter().for_each(|root| needed[root.index()] = true);
        let mut cone = Vec::new();
        for id in (0..end as u32).rev().map(NodeId) {
            if needed[id.index()] {
                operands(id).iter().for_each(|operand| needed[operand.index()] = true);
                cone.push(id);
            }
        }
        cone.reverse();
        cone
    }

    /// The operands of a tree of `and`s, from left to right.
    pub fn conjuncts(&self, root: NodeId) -> Vec<NodeId> {
        let (mut pending, mut found) = (vec![root], Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(id) = pending.pop() {
            match self[id] {
                _ if !seen.insert(id) => {}
                Node::And([left, right]) => pending.extend([right, left]),
                Node::Bool(true) => {}
                _ => found.push(id),
            }
        }
        found
    }

    /// Adds a node as it is, unless it is there. `Builder` simplifies first.
    pub fn insert(&mut self, node: Node) -> NodeId {
        if let Some(id) = self.find(node) {
            return id;
        }
        let id = NodeId(self.nodes.len() as u32);
        self.sorts.push(self.sort_of(node));
        self.finite.push(self.is_always_finite(node));
        self.whole.push(self.is_always_whole(node, self.sort(id)));
        self.nodes.push(node);
        self.ids.insert(node, id);
        id
    }

    /// The node of a constant, to be inserted.
    pub fn intern(&mut self, constant: Inexact) -> Node {
        let twins = self.inexact_by_bounds.entry(constant.written.bounds().0.to_bits());
        let twins = twins.or_default();
        // Huge and tiny literals are only enclosed, so two that look alike may still differ.
        let is_known =
            constant.written.to_f64().is_normal() || constant.written.as_rational().is_some();
        let is_twin = |&&index: &&u32| {
            let other = &self.inexact[index as usize];
            is_known
                && other.rounded.map(f64::to_bits) == constant.rounded.map(f64::to_bits)
                && other.written == constant.written
        };
        // Only the latest few are compared, so that many near-equal constants stay cheap.
        let index = twins.iter().rev().take(8).find(is_twin).copied();
        Node::Inexact(index.unwrap_or_else(|| {
            twins.push(self.inexact.len() as u32);
            self.inexact.push(constant);
            self.inexact.len() as u32 - 1
        }))
    }

    /// The node of a loop, to be inserted.
    pub fn intern_loop(&mut self, call: LoopCall) -> Node {
        self.loops.push(call);
        Node::Loop(self.loops.len() as u32 - 1)
    }

    /// The node of a sum, to be inserted. It is equal to no other.
    pub fn intern_sum(&mut self, context: Context, operands: Vec<NodeId>) -> Node {
        self.sums.push(operands);
        Node::Sum(self.sums.len() as u32 - 1, context)
    }

    /// The terms of a [`Node::Sum`].
    pub fn terms(&self, sum: NodeId) -> &[NodeId] {
        &self.operands(sum)[2..]
    }

    /// A selection that gives the lesser or the greater of two operands if both are numbers.
    pub fn as_extreme(&self, id: NodeId) -> Option<(Op, [NodeId; 2])> {
        let Node::Select([condition, a, b]) = self[id] else { return None };
        match self[condition] {
            Node::Compare(Relation::Equal, _) => None,
            Node::Compare(_, sides) if sides == [a, b] => Some((Op::Min, [a, b])),
            Node::Compare(_, sides) if sides == [b, a] => Some((Op::Max, [a, b])),
            _ => None,
        }
    }

    pub fn is_literal(&self, id: NodeId) -> bool {
        matches!(self[id], Node::Const(_) | Node::Inexact(_))
    }

    /// Forgets every node from `len` on.
    pub fn truncate(&mut self, len: usize) {
        for node in self.nodes.drain(len..) {
            self.ids.remove(&node);
        }
        self.sorts.truncate(len);
        self.finite.truncate(len);
        self.whole.truncate(len);
    }

    /// A sort that holds the values of both nodes.
    pub fn common_sort(&self, a: NodeId, b: NodeId) -> Sort {
        let holds = |sort: &Sort| [a, b].iter().all(|&id| self.has_sort(id, *sort));
        let (first, second) = if self.constant(a).is_some() { (b, a) } else { (a, b) };
        let binary64 = Sort::Number(Precision::Float(Format::BINARY64));
        [self.sort(first), self.sort(second), binary64]
            .into_iter()
            .find(holds)
            .unwrap_or(Sort::REAL)
    }

    /// Whether every value of a node is of this sort.
    pub fn has_sort(&self, id: NodeId, sort: Sort) -> bool {
        match sort {
            Sort::Bool => self.sort(id) == Sort::Bool,
            Sort::Number(Precision::Float(format)) => self.fits(id, format),
            Sort::Number(Precision::Integer) => self.is_integer(id),
            Sort::Number(Precision::Real) => self.sort(id) != Sort::Bool,
        }
    }

    /// A selection of two integer constants has a float's sort.
    fn is_always_whole(&self, node: Node, sort: Sort) -> bool {
        let is_whole = |x: f64| x.fract() == 0.0 && x.to_bits() != (-0.0f64).to_bits();
        match node {
            Node::Const(bits) => is_whole(f64::from_bits(bits)),
            Node::Inexact(index) => self.inexact(index).rounded.is_some_and(is_whole),
            Node::Select([_, a, b]) => {
                self.is_integer(a) && (self.is_integer(b) || Rule::WholeBranches.is_broken())
            }
            _ => sort == Sort::Number(Precision::Integer),
        }
    }

    /// Exact arithmetic does not overflow.
    fn is_always_finite(&self, node: Node) -> bool {
        use Op::*;
        match node {
            Node::Input(_) => true,
            Node::Const(bits) => f64::from_bits(bits).is_finite(),
            Node::Select([_, a, b]) => self.is_finite(a) && self.is_finite(b),
            Node::Apply(op, context, operands) => {
                let is_total = op.is_step()
                    || matches!(op, Cast | Neg | Abs | Add | Sub | Mul | Square | Min | Max)
                    || (op == Div && self.constant(operands[1]).is_some_and(|by| by != 0.0));
                is_total
                    && (context.format().is_none() || Rule::ExactIsFinite.is_broken())
                    && operands.iter().all(|&operand| self.is_finite(operand))
            }
            _ => false,
        }
    }

    fn sort_of(&self, node: Node) -> Sort {
        let binary64 = Sort::Number(Precision::Float(Format::BINARY64));
        match node {
            Node::Input(index) => self.inputs[index as usize],
            Node::Inexact(index) if self.inexact(index).rounded.is_none() => Sort::REAL,
            Node::Const(_) | Node::Inexact(_) => binary64,
            Node::Apply(_, context, _) | Node::Sum(_, context) => Sort::Number(context.precision),
            Node::Select([_, a, b]) | Node::Varies(_, [a, b]) => self.common_sort(a, b),
            Node::Carried(call, variable) => match self[call] {
                Node::Loop(index) => self.loop_call(index).code.body.inputs[variable as usize],
                _ => unreachable!("a carried value belongs to a loop"),
            },
            _ => Sort::Bool,
        }
    }
}
