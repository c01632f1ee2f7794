//! What the prover sets out to show: that no input of a box meets all of some facts.

use floatproof_num::{Allowance, Context, Op, Range};

use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::enclose::{Contractor, Ranges};
use crate::rules::Rule;

/// The most values of a step function that are taken one by one.
const MOST_STEPS: f64 = 16.0;

/// A condition, and whether it holds.
pub type Fact = (NodeId, bool);

#[derive(Clone, Debug)]
pub struct Conjecture {
    pub dag: Dag,
    pub domain: Vec<Range>,
    /// None is a negation or a conjunction. The last is the claim: it says how the property
    /// fails, and the others say where.
    pub facts: Vec<Fact>,
    pub allowance: Allowance,
}

impl Conjecture {
    pub fn new(mut dag: Dag, domain: Vec<Range>, facts: &[Fact], allowance: Allowance) -> Self {
        let (mut pending, mut flat) = (facts.to_vec(), Vec::<Fact>::new());
        let mut seen = rustc_hash::FxHashSet::default();
        // Whether the claim is one of the ways in which a property might have held.
        let mut has_rivals = false;
        while let Some((id, holds)) = pending.pop() {
            match (dag[id], holds) {
                _ if !seen.insert((id, holds)) => {}
                (Node::Bool(value), _) if value == holds => {}
                (Node::Not(inner), _) => pending.push((inner, !holds)),
                (Node::And(parts), true) | (Node::Or(parts), false) => {
                    has_rivals |= flat.is_empty() && !holds;
                    pending.extend(parts.map(|part| (part, holds)))
                }
                (_, false)
                    if has_rivals
                        && let [(claim, false)] = flat[..]
                        && let Some(either) = either_bound(&mut dag, [id, claim]) =>
                {
                    flat[0].0 = either
                }
                _ => flat.push((id, holds)),
            }
        }
        flat.reverse();
        Self { dag, domain, facts: flat, allowance }
    }

    pub fn roots(&self) -> Vec<NodeId> {
        self.facts.iter().map(|(id, _)| *id).collect()
    }

    /// Shrinks the box, and gives the ranges under the facts unless nothing meets them.
    pub fn contract(&mut self, budget: &mut Budget) -> Option<Ranges> {
        let mut contractor = Contractor::new(&self.dag, &self.roots(), self.allowance);
        let is_feasible =
            contractor.contract(&self.dag, &mut self.domain, &as_ranges(&self.facts), budget);
        is_feasible.then(|| contractor.into_ranges())
    }

    pub fn builder(&self) -> Builder {
        Builder::over(self.dag.clone(), &self.domain, self.allowance)
    }

    /// Two conjectures that together say the same, if a fact is a disjunction; and whether that
    /// fact is the claim.
    pub fn split_logic(&self) -> Option<([Self; 2], bool)> {
        let claim = self.facts.len().checked_sub(1)?;
        let is_disjunction =
            |&position: &usize| match (self.dag[self.facts[position].0], self.facts[position].1) {
                (Node::And(_) | Node::Or(_) | Node::Select(_), _) => true,
                (Node::Compare(Relation::Equal, sides), false) => {
                    position == claim || sides.iter().all(|&side| self.dag.constant(side).is_none())
                }
                _ => false,
            };
        let position = (0..=claim).rev().find(is_disjunction)?;
        Some((self.split_fact(position), position == claim))
    }

    /// The two sides of a constant that a fact takes out of the middle of a range, which no range
    /// can say.
    pub fn split_hole(&self, ranges: &Ranges) -> Option<[Self; 2]> {
        let is_inside = |hole, id: NodeId| {
            self.dag.constant(hole).is_some_and(|x| ranges[id].lo < x && x < ranges[id].hi)
        };
        let is_hole = |&(id, holds): &Fact| match self.dag[id] {
            Node::Compare(Relation::Equal, [a, b]) => {
                !holds && (is_inside(a, b) || is_inside(b, a))
            }
            _ => false,
        };
        self.facts.iter().rposition(is_hole).map(|position| self.split_fact(position))
    }

    fn split_fact(&self, position: usize) -> [Self; 2] {
        let (id, holds) = self.facts[position];
        [false, true].map(|second| {
            let mut dag = self.dag.clone();
            let pick = |[a, b]: [NodeId; 2]| if second { [b, a] } else { [a, b] };
            let parts = match dag[id] {
                Node::And(parts) | Node::Or(parts) => vec![(pick(parts)[0], holds)],
                Node::Select([condition, a, b]) => {
                    vec![(condition, !second), (pick([a, b])[0], holds)]
                }
                // Two values differ, NaN or not, only if one is not at most the other.
                Node::Compare(_, sides) => {
                    vec![(dag.insert(Node::Compare(Relation::LessEqual, pick(sides))), false)]
                }
                _ => unreachable!("a disjunction"),
            };
            let facts = [&self.facts[..position], &parts, &self.facts[position + 1..]].concat();
            Self::new(dag, self.domain.clone(), &facts, self.allowance)
        })
    }

    /// Two conjectures that together say the same, one for each side of the first branch, kink or
    /// step that the facts leave open.
    pub fn split_kink(&self, ranges: &Ranges) -> Option<[Self; 2]> {
        let (cone, mut dag) = (self.dag.cone(&self.roots()), self.dag.clone());
        let mut open = |id| Some((id, open_condition(&mut dag, id, ranges)?));
        let (mut kink, mut condition) = cone.iter().copied().find_map(&mut open)?;
        // From the outside in, the greatest of several values takes one case for each.
        for &id in &cone {
            if let (Node::Apply(op @ (Op::Min | Op::Max), ..), Node::Apply(outer, _, operands)) =
                (self.dag[kink], self.dag[id])
                && outer == op
                && operands.contains(&kink)
            {
                (kink, condition) = open(id).unwrap_or((kink, condition));
            }
        }
        Some(self.split_on(dag, condition))
    }

    /// The conjecture with and without a condition, in a graph that extends its own.
    pub fn split_on(&self, dag: Dag, condition: NodeId) -> [Self; 2] {
        [true, false].map(|holds| {
            let facts = [&[(condition, holds)], &self.facts[..]].concat();
            Self::new(dag.clone(), self.domain.clone(), &facts, self.allowance)
        })
    }
}

pub fn as_ranges(facts: &[Fact]) -> Vec<(NodeId, Range)> {
    facts.iter().map(|&(id, holds)| (id, Range::point(holds.into()))).collect()
}

/// `x <= a or x <= b` as `x <= fmax(a, b)`, which also ignores a bound that is NaN; and the same
/// from below. Tactics work on one claim, and a test of closeness has several such bounds.
fn either_bound(dag: &mut Dag, [first, second]: [NodeId; 2]) -> Option<NodeId> {
    let (Node::Compare(other, a), Node::Compare(relation, mut sides)) = (dag[first], dag[second])
    else {
        return None;
    };
    let is_alike = other == relation || Rule::SameRelation.is_broken();
    let shared = (0..2).find(|&k| a[k] == sides[k] && !dag.operands(a[k]).is_empty())?;
    let (x, y) = (a[1 - shared], sides[1 - shared]);
    let Sort::Number(precision) = dag.common_sort(x, y) else { return None };
    (is_alike && relation != Relation::Equal && precision.format().is_some()).then_some(())?;
    let op = if shared == 0 { Op::Max } else { Op::Min };
    sides[1 - shared] = dag.insert(Node::Apply(op, Context::new(precision), [x, y, x]));
    Some(dag.insert(Node::Compare(relation, sides)))
}

/// A condition on either side of which a node is smooth.
fn open_condition(dag: &mut Dag, id: NodeId, ranges: &Ranges) -> Option<NodeId> {
    let range = ranges[id];
    let sides = match dag[id] {
        Node::Select([condition, ..]) if dag.sort(id) != Sort::Bool => {
            return ranges[condition].as_bool().is_none().then_some(condition);
        }
        Node::Apply(Op::Abs, _, [x, ..]) if ranges[x].lo < 0.0 && ranges[x].hi > 0.0 => {
            [dag.insert(Node::Const(0)), x]
        }
        Node::Apply(Op::Min | Op::Max, _, [a, b, _]) if !ranges[a].nan && !ranges[b].nan => [a, b],
        Node::Apply(Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Nearbyint, ..)
            if (1.0..MOST_STEPS).contains(&(range.hi - range.lo)) && !range.nan =>
        {
            [id, dag.insert(Node::Const((0.5 * (range.lo + range.hi)).floor().to_bits()))]
        }
        _ => return None,
    };
    let condition = dag.insert(Node::Compare(Relation::LessEqual, sides));
    ranges.get(condition).as_bool().is_none().then_some(condition)
}
