//! Cases in which some floats count as exact, because their round-off cancels in a way that
//! intervals of slopes cannot see.
//!
//! Any choice of ideal values is sound. A frozen node is its own: algebra then treats it as an
//! unknown, which keeps the range that it had and stays within its error of its old ideal value.

use floatproof_num::{Interval, Op};

use super::analysis::Analysis;
use super::case::Case;
use crate::dag::{Dag, Node, NodeId};
use crate::rules::Rule;

/// Freezes what both halves of a comparison share, as in `f(a, b) - f(b, a)`; or what stands under
/// a root that may be near zero, whose large error a later square takes back.
pub fn frozen_cases(analysis: &Analysis) -> Vec<Case> {
    let case = &analysis.case;
    let Some(claim) = case.claim().filter(|_| case.is_claim_plain) else { return Vec::new() };
    let is_candidate = |id: &NodeId| {
        matches!(case.dag()[*id], Node::Apply(..) | Node::Sum(..))
            && !case.is_exact(*id)
            && analysis.error(*id).is_finite()
    };
    let [left, right] =
        halves(case.dag(), [claim.low, claim.high]).map(|half| case.dag().cone(&[half]));
    let shared: Vec<NodeId> = left
        .into_iter()
        .filter(|id| right.binary_search(id).is_ok())
        .filter(is_candidate)
        .collect();
    let radicand = |id: NodeId| match case.dag()[id] {
        Node::Apply(Op::Sqrt, _, [x, ..]) => Some(x),
        _ => None,
    };
    let nears_zero = |id: &NodeId| {
        let sizes = analysis.ranges()[*id].interval().abs();
        sizes.lo < 1e-4 * sizes.hi
    };
    let mut radicands: Vec<NodeId> = case
        .dag()
        .cone(&[claim.low, claim.high])
        .into_iter()
        .filter_map(radicand)
        .filter(is_candidate)
        .filter(nears_zero)
        .collect();
    radicands.sort();
    [shared, radicands]
        .iter()
        .filter(|nodes| !nodes.is_empty())
        .map(|nodes| frozen(analysis, nodes))
        .collect()
}

/// The two computations that a comparison is about, past a tolerance and a subtraction.
fn halves(dag: &Dag, [low, high]: [NodeId; 2]) -> [NodeId; 2] {
    let mut id = match (dag.constant(low), dag.constant(high)) {
        (Some(_), _) => high,
        (_, Some(_)) => low,
        _ => return [low, high],
    };
    loop {
        match dag[id] {
            Node::Apply(Op::Neg | Op::Abs, _, [x, ..]) => id = x,
            Node::Apply(Op::Add | Op::Sub, _, [x, y, _]) if dag.constant(y).is_some() => id = x,
            Node::Apply(Op::Add | Op::Sub, _, [x, y, _]) if dag.constant(x).is_some() => id = y,
            Node::Apply(Op::Add | Op::Sub | Op::Mul | Op::Div, _, [x, y, _]) => return [x, y],
            _ => return [low, high],
        }
    }
}

fn frozen(analysis: &Analysis, nodes: &[NodeId]) -> Case {
    const MOST_LINKS: usize = 8;
    let old = &analysis.case;
    let mut case =
        Case::with_ideals(old.builder.clone(), old.domain.clone(), old.facts.clone(), nodes);
    let used = case.dag().cone(&case.constraints.iter().map(|it| it.gap).collect::<Vec<_>>());
    case.bounds = nodes.iter().map(|&id| (id, analysis.ranges()[id])).collect();
    for &id in nodes.iter().rev().filter(|id| used.binary_search(id).is_ok()).take(MOST_LINKS) {
        let error =
            Interval::point(if Rule::FrozenError.is_broken() { 0.0 } else { analysis.error(id) });
        let (offset, shift) =
            (case.builder.real(Op::Sub, &[id, old.ideal(id)]), case.builder.constant(error.hi));
        let link = case.builder.real(Op::Add, &[offset, shift]);
        case.bounds.push((link, Interval::new(0.0, (error + error).hi).into()));
        case.links.push(link);
    }
    case
}
