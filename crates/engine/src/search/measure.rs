//! Turns conditions into distances, which shrink as an input nears one that meets them.

use floatproof_num::{Context, Op, Test};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::{Dag, Node, NodeId, Relation};

/// A truth-valued node, and the value wanted of it.
pub type Wish = (NodeId, bool);

/// Adds binary64 nodes to a graph.
pub struct Measures<'a> {
    pub dag: &'a mut Dag,
    distances: FxHashMap<Wish, NodeId>,
}

impl<'a> Measures<'a> {
    pub fn new(dag: &'a mut Dag) -> Self {
        Self { dag, distances: FxHashMap::default() }
    }

    pub fn constant(&mut self, value: f64) -> NodeId {
        self.dag.insert(Node::Const(value.to_bits()))
    }

    pub fn apply(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let padded = [0, 1, 2].map(|k| *operands.get(k).unwrap_or(&operands[0]));
        self.dag.insert(Node::Apply(op, Context::BINARY64, padded))
    }

    pub fn gap(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let difference = self.apply(Op::Sub, &[a, b]);
        self.apply(Op::Abs, &[difference])
    }

    pub fn condition(&mut self, (id, wanted): Wish) -> NodeId {
        if wanted { id } else { self.dag.insert(Node::Not(id)) }
    }

    /// Zero where the wish is met, and positive or NaN elsewhere.
    pub fn distance(&mut self, wish: Wish) -> NodeId {
        let mut pending = vec![wish];
        while let Some(&wish) = pending.last() {
            let before = pending.len();
            pending
                .extend(self.parts(wish).into_iter().filter(|p| !self.distances.contains_key(p)));
            if pending.len() == before {
                let distance = self.combine(wish);
                self.distances.insert(wish, distance);
                pending.pop();
            }
        }
        self.distances[&wish]
    }

    fn parts(&self, (id, wanted): Wish) -> Vec<Wish> {
        match self.dag[id] {
            Node::Not(operand) => vec![(operand, !wanted)],
            Node::And([a, b]) | Node::Or([a, b]) => vec![(a, wanted), (b, wanted)],
            Node::Select([test, a, b]) => {
                vec![(test, true), (a, wanted), (test, false), (b, wanted)]
            }
            _ => Vec::new(),
        }
    }

    fn combine(&mut self, wish @ (id, wanted): Wish) -> NodeId {
        let parts: Vec<NodeId> = self.parts(wish).iter().map(|part| self.distances[part]).collect();
        match (self.dag[id], wanted) {
            (Node::Not(_), _) => parts[0],
            (Node::And(_), true) | (Node::Or(_), false) => self.apply(Op::Add, &parts),
            (Node::And(_) | Node::Or(_), _) => self.apply(Op::Min, &parts),
            (Node::Select(_), _) => {
                let ways = [&parts[..2], &parts[2..]].map(|way| self.apply(Op::Add, way));
                self.apply(Op::Min, &ways)
            }
            _ => {
                let (met, unmet) = (self.constant(0.0), self.shortfall(wish));
                let [yes, no] = if wanted { [met, unmet] } else { [unmet, met] };
                self.dag.insert(Node::Select([id, yes, no]))
            }
        }
    }

    /// The distance of a wish that has no parts, where it is not met.
    fn shortfall(&mut self, (id, wanted): Wish) -> NodeId {
        let [least, one] = [f64::MIN_POSITIVE, 1.0].map(|value| self.constant(value));
        let gap = match (self.dag[id], wanted) {
            (Node::Compare(Relation::Equal, _), false) => return one,
            (Node::Compare(_, [a, b]), _) => self.gap(a, b),
            (Node::Test(Test::IsFinite, _, x), false) | (Node::Test(Test::IsInf, _, x), true) => {
                let size = self.apply(Op::Abs, &[x]);
                let size = self.apply(Op::Add, &[size, least]);
                self.apply(Op::Div, &[one, size])
            }
            (Node::Test(Test::IsNormal, _, x), false) | (Node::Test(Test::Signbit, _, x), _) => {
                self.apply(Op::Abs, &[x])
            }
            (Node::Bool(_), _) => return self.constant(f64::INFINITY),
            _ => return one,
        };
        self.apply(Op::Add, &[gap, least])
    }

    /// Wishes of which one must be met for this one to be.
    pub fn alternatives(&self, wish: Wish) -> Vec<Wish> {
        let (mut pending, mut found, mut seen) = (vec![wish], Vec::new(), FxHashSet::default());
        while let Some(wish) = pending.pop() {
            match (self.dag[wish.0], wish.1) {
                _ if !seen.insert(wish) => {}
                (Node::Not(_), _) | (Node::Or(_), true) | (Node::And(_), false) => {
                    pending.extend(self.parts(wish));
                }
                // The last part of a path's condition is the check at its end.
                (Node::And([_, last]), true) => {
                    found.push(wish);
                    pending.push((last, true));
                }
                _ => found.push(wish),
            }
        }
        found
    }

    /// For a wish about an inequality, the signed difference of its sides without the constants
    /// that they add. A tolerance that the sum rounds away would hide small gains.
    pub fn bare_margin(&mut self, (id, wanted): Wish) -> Option<NodeId> {
        let Node::Compare(Relation::Less | Relation::LessEqual, sides) = self.dag[id] else {
            return None;
        };
        let [a, b] = sides.map(|side| match self.dag[side] {
            Node::Apply(Op::Add | Op::Sub, _, [a, b, _]) if self.dag.constant(b).is_some() => a,
            Node::Apply(Op::Add, _, [a, b, _]) if self.dag.constant(a).is_some() => b,
            _ => side,
        });
        let operands = if wanted { [a, b] } else { [b, a] };
        ([a, b] != sides).then(|| self.apply(Op::Sub, &operands))
    }

    /// For a wish about an inequality, the difference of its sides as a part of their size. Under
    /// a relative tolerance the plain difference is least wherever the values are small.
    pub fn relative_margin(&mut self, (id, wanted): Wish) -> Option<NodeId> {
        let Node::Compare(Relation::Less | Relation::LessEqual, [a, b]) = self.dag[id] else {
            return None;
        };
        if self.dag.constant(a).or(self.dag.constant(b)).is_some() {
            return None;
        }
        let difference = self.apply(Op::Sub, &if wanted { [a, b] } else { [b, a] });
        let sizes = [a, b].map(|side| self.apply(Op::Abs, &[side]));
        let size = self.apply(Op::Max, &sizes);
        Some(self.apply(Op::Div, &[difference, size]))
    }

    /// For each outcome of each choice that the last node of `cone` depends on, the condition
    /// under which that outcome is taken and matters.
    pub fn outcomes(&mut self, cone: &[NodeId]) -> Vec<NodeId> {
        let always = self.dag.insert(Node::Bool(true));
        let mut matters: FxHashMap<NodeId, NodeId> = FxHashMap::default();
        let mut outcomes = Vec::new();
        for &id in cone.iter().rev() {
            let here = matters.remove(&id).unwrap_or(always);
            let mut uses: Vec<_> = self.dag.operands(id).iter().map(|&used| (used, here)).collect();
            if let Some(test) = self.choice(id) {
                let ways = [true, false].map(|way| {
                    let taken = self.condition((test, way));
                    if here == always { taken } else { self.dag.insert(Node::And([here, taken])) }
                });
                outcomes.extend(ways);
                if let (Node::Select(_), [_, yes, no]) = (self.dag[id], &mut uses[..]) {
                    [yes.1, no.1] = ways;
                }
            }
            for (used, when) in uses {
                let either = match matters.get(&used) {
                    _ if self.dag.operands(used).is_empty() => continue,
                    Some(&other) if other == always => always,
                    Some(&other) if other != when && when != always => {
                        self.dag.insert(Node::Or([other, when]))
                    }
                    _ => when,
                };
                matters.insert(used, either);
            }
        }
        let mut seen = FxHashSet::default();
        outcomes.retain(|&outcome| seen.insert(outcome));
        outcomes
    }

    /// The condition on which a node's value turns.
    fn choice(&mut self, id: NodeId) -> Option<NodeId> {
        match self.dag[id] {
            Node::Select([test, ..]) => Some(test),
            Node::And(_) | Node::Or(_) => Some(id),
            Node::Apply(Op::Min | Op::Max | Op::Fdim, _, [a, b, _]) => {
                Some(self.dag.insert(Node::Compare(Relation::Less, [a, b])))
            }
            _ => None,
        }
    }
}
