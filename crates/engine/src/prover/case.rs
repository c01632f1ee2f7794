//! A conjecture made ready for analysis: ideal values, and its comparisons as constraints on them.

use floatproof_num::{Context, Interval, Op, Range};
use rustc_hash::FxHashMap;

use super::conjecture::{Conjecture, Fact, as_ranges};
use super::ideal::terms_of;
use crate::builder::Builder;
use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::rules::Rule;

/// A graph with more nodes than this gets intervals and order alone.
const MOST_ANALYSED: usize = 150_000;

/// Wherever the facts hold and both sides are finite, `low <= high`. So `gap`, which is at least
/// the difference of their ideal values, falls short of zero by at most their round-off.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub low: NodeId,
    pub high: NodeId,
    pub gap: NodeId,
    pub is_strict: bool,
    /// Whether the fact itself rules out NaN.
    pub is_ordered: bool,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub builder: Builder,
    pub domain: Vec<Range>,
    pub facts: Vec<Fact>,
    pub constraints: Vec<Constraint>,
    /// Whether the last constraint is the claim.
    pub has_claim: bool,
    /// Whether the claim's gap is still just the difference of its sides.
    pub is_claim_plain: bool,
    /// Other expressions for some real nodes, equal to them wherever both are defined.
    pub forms: FxHashMap<NodeId, Vec<NodeId>>,
    /// Ranges that have been shown to hold wherever the facts do.
    pub bounds: Vec<(NodeId, Range)>,
    /// Real nodes among those that are never negative, which tie frozen nodes to the inputs.
    pub links: Vec<NodeId>,
    ideals: Vec<NodeId>,
    sides_taken: FxHashMap<NodeId, (usize, bool)>,
}

impl Case {
    pub fn new(conjecture: &Conjecture) -> Self {
        Self::with_ideals(
            conjecture.builder(),
            conjecture.domain.clone(),
            conjecture.facts.clone(),
            &[],
        )
    }

    /// The `frozen` nodes, which must be in order, are their own ideal values.
    pub fn with_ideals(
        mut builder: Builder,
        domain: Vec<Range>,
        facts: Vec<Fact>,
        frozen: &[NodeId],
    ) -> Self {
        let mut ideals: Vec<NodeId> = builder.dag.ids().collect();
        let (mut constraints, mut has_claim) = (Vec::new(), false);
        let mut sides_taken = FxHashMap::default();
        let cone = builder.dag.cone(&facts.iter().map(|(id, _)| *id).collect::<Vec<_>>());
        if cone.len() <= MOST_ANALYSED {
            for id in cone {
                let is_own =
                    builder.dag.sort(id) == Sort::Bool || frozen.binary_search(&id).is_ok();
                let side = side_taken(&builder.dag, &facts, id).filter(|_| !is_own);
                sides_taken.extend(side.map(|side| (id, side)));
                ideals[id.index()] = match side {
                    _ if is_own => id,
                    Some((position, is_negated)) => {
                        let operand = ideals[builder.dag.operands(id)[position].index()];
                        builder.real(if is_negated { Op::Neg } else { Op::Cast }, &[operand])
                    }
                    None => builder.ideal(id, &ideals),
                };
            }
            for &fact in &facts {
                let sides = ordered_sides(&builder.dag, fact);
                has_claim = sides.len() == 1;
                constraints.extend(sides.into_iter().map(|([low, high], is_strict)| {
                    let ideal = |id: NodeId| ideals.get(id.index()).copied().unwrap_or(id);
                    let is_whole = |id| ideal(id) == id && builder.dag.is_integer(id);
                    // One integer is under another by 1 at least.
                    let (low, is_strict) = match is_strict && is_whole(low) && is_whole(high) {
                        true => (successor(&mut builder, low), false),
                        false => (low, is_strict),
                    };
                    let gap = builder.difference(ideal(high), ideal(low));
                    Constraint { low, high, gap, is_strict, is_ordered: fact.1 }
                }));
            }
            if has_claim {
                let claim = constraints.pop().expect("a claim");
                let each = gaps_by_operand(&mut builder, claim.gap);
                constraints.extend(each.into_iter().map(|gap| Constraint { gap, ..claim }));
                constraints.push(claim);
            }
        }

        Self {
            builder,
            domain,
            facts,
            constraints,
            has_claim,
            is_claim_plain: true,
            forms: FxHashMap::default(),
            bounds: Vec::new(),
            links: Vec::new(),
            sides_taken,
            ideals,
        }
    }

    pub fn dag(&self) -> &Dag {
        &self.builder.dag
    }

    pub fn claim(&self) -> Option<Constraint> {
        self.constraints.last().copied().filter(|_| self.has_claim)
    }

    /// Every constraint but the claim.
    pub fn conditions(&self) -> &[Constraint] {
        &self.constraints[..self.constraints.len() - usize::from(self.has_claim)]
    }

    /// Which operand a kink's ideal value follows, and whether negated.
    pub fn side_taken(&self, id: NodeId) -> Option<(usize, bool)> {
        self.sides_taken.get(&id).copied()
    }

    pub fn ideal(&self, id: NodeId) -> NodeId {
        self.ideals.get(id.index()).copied().unwrap_or(id)
    }

    /// Whether a node is its own ideal value.
    pub fn is_exact(&self, id: NodeId) -> bool {
        self.ideal(id) == id
    }

    /// Whether a constraint has no round-off in it.
    pub fn is_exact_constraint(&self, constraint: &Constraint) -> bool {
        self.is_exact(constraint.low) && self.is_exact(constraint.high)
    }

    /// The same case, where `ceiling` has been shown to be at least the claim's gap.
    pub fn with_ceiling(&self, ceiling: NodeId) -> Self {
        let mut case = self.clone();
        case.constraints.last_mut().expect("a claim").gap = ceiling;
        case.is_claim_plain = false;
        case
    }

    /// The same, but the old gap stays as a constraint, for the boxes where it is the lower.
    pub fn with_second_ceiling(&self, ceiling: NodeId) -> Self {
        let mut case = self.clone();
        case.constraints.extend(self.claim());
        case.with_ceiling(ceiling)
    }

    /// About what the literal terms of the claim's gap take off it.
    pub fn constant_tolerance(&self) -> f64 {
        let terms = self.claim().into_iter().flat_map(|claim| terms_of(self.dag(), claim.gap));
        let value = |id| self.builder.range(id).interval().middle();
        let literals = terms.filter(|(_, id)| self.dag().is_literal(*id));
        literals.map(|(is_negative, id)| if is_negative { value(id) } else { -value(id) }).sum()
    }

    pub fn count_forms(&self) -> usize {
        self.forms.values().map(Vec::len).sum()
    }

    pub fn roots(&self) -> Vec<NodeId> {
        self.facts.iter().map(|(id, _)| *id).collect()
    }

    /// The facts as ranges, with the sign of each gap that has no round-off.
    pub fn known_ranges(&self) -> Vec<(NodeId, Range)> {
        let is_known = |constraint: &&Constraint| {
            constraint.is_ordered
                && self.is_exact_constraint(constraint)
                && self.has_finite_sides(constraint)
        };
        let gaps = self.constraints.iter().filter(is_known);
        let mut known = [as_ranges(&self.facts), self.bounds.clone()].concat();
        known.extend(gaps.map(|constraint| {
            (constraint.gap, Range::from(Interval::NON_NEGATIVE).with_nan(true))
        }));
        known
    }

    /// Whether the sides are certainly not infinite, which terms that cancel in a gap must not be.
    /// Real operations make an infinity only from another.
    fn has_finite_sides(&self, constraint: &Constraint) -> bool {
        let is_bounded = |id: NodeId| !self.builder.range(id).has_infinity();
        let is_never_infinite = |id: NodeId| match self.dag()[id] {
            Node::Input(_) => true,
            Node::Apply(_, context, _) if context.format().is_none() => true,
            _ => is_bounded(id),
        };
        let sides = [constraint.low, constraint.high];
        sides.into_iter().all(is_bounded)
            || self.dag().cone(&sides).into_iter().all(is_never_infinite)
    }

    /// Every node that analysis needs, each after its operands, its ideal value and its forms.
    /// Where a form depends on its own node, that node comes first.
    pub fn schedule(&self) -> Vec<NodeId> {
        let exact_first =
            self.constraints.iter().filter(|it| self.is_exact_constraint(it)).map(|it| it.gap);
        let roots = exact_first
            .chain(self.links.iter().copied())
            .chain(self.conditions().iter().flat_map(|it| [it.low, it.high, it.gap]))
            .chain(self.roots())
            .chain(self.constraints.iter().flat_map(|it| [it.low, it.gap]));
        let mut pending: Vec<(NodeId, bool)> = roots.map(|id| (id, false)).collect();
        pending.reverse();
        let (mut is_seen, mut order) = (vec![false; self.dag().len()], Vec::new());
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                order.push(id);
            } else if !std::mem::replace(&mut is_seen[id.index()], true) {
                let forms = self.forms.get(&id).into_iter().flatten().copied();
                let before =
                    forms.chain([self.ideal(id)]).chain(self.dag().operands(id).iter().copied());
                pending.extend(std::iter::once((id, true)).chain(before.map(|id| (id, false))));
            }
        }
        order
    }
}

fn successor(builder: &mut Builder, id: NodeId) -> NodeId {
    let step = builder.constant(if Rule::IntegerGap.is_broken() { 2.0 } else { 1.0 });
    builder.apply(Op::Add, Context::REAL, &[id, step])
}

/// If a gap adds the least of several values, or takes away the greatest, it is at most what it
/// would be with any one of them. A weighted sum of those gaps does without a case for each.
fn gaps_by_operand(builder: &mut Builder, gap: NodeId) -> Vec<NodeId> {
    const OPERANDS: std::ops::RangeInclusive<usize> = 3..=64;
    let mut terms = terms_of(&builder.dag, gap);
    for position in 0..terms.len() {
        let (is_negative, id) = terms[position];
        let wanted = if is_negative != Rule::EachOperand.is_broken() { Op::Max } else { Op::Min };
        let (mut pending, mut operands) = (vec![id], Vec::new());
        while operands.len() <= *OPERANDS.end()
            && let Some(id) = pending.pop()
        {
            match builder.dag[id] {
                Node::Apply(op, Context::REAL, [a, b, _]) if op == wanted => pending.extend([a, b]),
                _ => operands.push(id),
            }
        }
        if OPERANDS.contains(&operands.len()) {
            let with = |operand| {
                terms[position].1 = operand;
                builder.sum(&terms)
            };
            return operands.into_iter().map(with).collect();
        }
    }
    Vec::new()
}

/// The operand that a fact makes an exact kink equal to, if its operands are numbers. Rewriting
/// leaves such a kink in place where the sign of its zero is read, which its ideal value lacks.
fn side_taken(dag: &Dag, facts: &[Fact], id: NodeId) -> Option<(usize, bool)> {
    let Node::Apply(op @ (Op::Abs | Op::Min | Op::Max), context, [a, b, _]) = dag[id] else {
        return None;
    };
    (context.format().is_some() && [a, b].iter().all(|&x| dag.has_sort(x, dag.sort(id))))
        .then_some(())?;
    let sides = if op == Op::Abs { [dag.find(Node::Const(0))?, a] } else { [a, b] };
    let condition = dag.find(Node::Compare(Relation::LessEqual, sides))?;
    let &(_, holds) = facts.iter().find(|(id, _)| *id == condition)?;
    let holds = holds != Rule::SideTaken.is_broken();
    Some(if op == Op::Abs { (0, !holds) } else { (usize::from(holds == (op == Op::Max)), false) })
}

/// The pairs that a fact puts in order if they are numbers, and whether strictly.
fn ordered_sides(dag: &Dag, (id, holds): Fact) -> Vec<([NodeId; 2], bool)> {
    match (dag[id], holds) {
        (Node::Compare(Relation::Equal, [a, b]), true) => vec![([a, b], false), ([b, a], false)],
        (Node::Compare(Relation::Equal, _), false) => Vec::new(),
        (Node::Compare(relation, [a, b]), true) => vec![([a, b], relation == Relation::Less)],
        (Node::Compare(relation, [a, b]), false) => vec![([b, a], relation == Relation::LessEqual)],
        _ => Vec::new(),
    }
}
