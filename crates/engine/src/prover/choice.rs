//! Which input to split. Any choice is sound; a good one needs far fewer boxes.

use floatproof_num::{Interval, Op, Range};
use smallvec::SmallVec;

use super::analysis::{Analysis, Open};
use crate::budget::Budget;
use crate::dag::{Node, NodeId};
use crate::enclose::bisect;

/// Every so many levels the input that has been split least gets its turn.
const FAIR_PERIOD: u32 = 5;
const HUGE: f64 = 1e300;

/// An input that can be split, and its halves.
pub fn choose(
    analysis: &Analysis,
    open: &Open,
    inputs: &[Range],
    depth: u32,
    budget: &mut Budget,
) -> Option<(NodeId, [Range; 2])> {
    budget.spend(25 * analysis.order.len() as u64);
    let (dag, domain) = (analysis.case.dag(), &analysis.case.domain);
    let is_curved = open
        .combination
        .as_ref()
        .is_some_and(|(sum, _)| sum.radius().min(open.excess) > open.roundoff);
    let blame = if is_curved && depth % FAIR_PERIOD != 2 {
        by_remainder(analysis, open)
    } else {
        by_width(analysis, open)
    };
    // Once the ranges in a loop have blown up, they say little of where that began.
    let is_lost = analysis.is_deep() && analysis.case.has_claim && !open.excess.is_finite();
    let score = |id: NodeId| {
        let (blame, share) = (blame[id.index()], share_of(inputs[id.index()], domain[id.index()]));
        if is_lost {
            share * (blame + 1.0)
        } else if depth % FAIR_PERIOD == FAIR_PERIOD - 1 {
            share * (blame + 0.05)
        } else {
            blame + 1e-300 * share
        }
    };
    let used = analysis.order.iter().filter(|id| matches!(dag[**id], Node::Input(_)));
    let splits = used.filter_map(|&id| Some((id, bisect(inputs[id.index()], dag.sort(id))?)));
    splits
        .max_by(|a, b| score(a.0).total_cmp(&score(b.0)))
        .map(|(id, (below, above))| (id, [below, above]))
}

/// How much of its domain a range spans, or of its own magnitude if that is more.
fn share_of(range: Range, domain: Range) -> f64 {
    let (width, magnitude) = (half_width(range), range.interval().magnitude().min(f64::MAX));
    (width / half_width(domain)).max(0.1 * width / magnitude).max(0.0)
}

fn half_width(range: Range) -> f64 {
    if range.has_numbers() {
        0.5 * range.hi.min(f64::MAX) - 0.5 * range.lo.max(f64::MIN)
    } else {
        0.0
    }
}

/// Whether a node is a wave over so many periods that splitting will not soon narrow it.
fn is_saturated(analysis: &Analysis, id: NodeId) -> bool {
    match analysis.case.dag()[id] {
        Node::Apply(Op::Sin | Op::Cos, _, [x, ..]) => half_width(analysis.ranges()[x]) > 100.0,
        _ => false,
    }
}

/// Roughly how much an operator magnifies a change in each operand.
fn gains(op: Op, operands: [Interval; 3], result: Interval) -> [f64; 3] {
    let [x, y, _] = operands.map(Interval::magnitude);
    match op {
        Op::Mul | Op::Fma => [y, x, 1.0],
        Op::Square => [2.0 * x, 0.0, 0.0],
        Op::Div => {
            [1.0, result.magnitude(), 0.0].map(|gain| gain / operands[1].mignitude().max(1e-3 * y))
        }
        Op::Pow => [
            result.magnitude() * y / operands[0].mignitude().max(1e-3 * x),
            result.magnitude() * log_size(operands[0]),
            0.0,
        ],
        Op::Sin | Op::Cos => [1.0; 3],
        _ if op.arity() == 1 => [result.width() / operands[0].width(), 0.0, 0.0],
        _ => [1.0; 3],
    }
}

fn log_size(x: Interval) -> f64 {
    x.magnitude().ln().abs().max(x.mignitude().max(1e-3 * x.magnitude()).ln().abs())
}

/// Blame flows from the open facts to the inputs, shared by how much each operand's width counts.
fn by_width(analysis: &Analysis, open: &Open) -> Vec<f64> {
    let dag = analysis.case.dag();
    let mut blame = vec![0.0; dag.len()];
    // A ceiling may have lost some inputs of its claim, which then count only for the round-off.
    let has_ceiling = !analysis.case.is_claim_plain && open.excess > 2.0 * open.roundoff;
    let ceiling = analysis.case.claim().filter(|_| has_ceiling).map(|claim| claim.gap);
    for (position, (id, _)) in analysis.case.facts.iter().rev().enumerate() {
        let id = ceiling.filter(|_| position == 0).unwrap_or(*id);
        blame[id.index()] +=
            if position == 0 { 1.0 } else { 0.3 / analysis.case.facts.len() as f64 };
    }
    for &id in analysis.order.iter().rev() {
        let (own, operands) = (blame[id.index()], dag.operands(id));
        if own == 0.0 {
            continue;
        }
        let widths = effective_widths(analysis, id);
        let total: f64 = widths.iter().sum();
        for (operand, width) in operands.iter().zip(widths) {
            let share = if total > 0.0 { width / total } else { 1.0 / operands.len() as f64 };
            blame[operand.index()] += own * share;
        }
    }
    blame
}

/// How much of a node's width each operand accounts for. One that may make NaN comes first.
fn effective_widths(analysis: &Analysis, id: NodeId) -> SmallVec<[f64; 3]> {
    let (dag, ranges) = (analysis.case.dag(), analysis.ranges());
    let gains = match dag[id] {
        Node::Apply(op, _, padded) if op.arity() > 1 => {
            gains(op, padded.map(|x| ranges[x].interval()), ranges[id].interval())
        }
        _ => [1.0; 3],
    };
    let width = |(k, &operand): (usize, &NodeId)| {
        let range = ranges[operand];
        let damping = if is_saturated(analysis, operand) { 1e-3 } else { 1.0 };
        match dag[id] {
            Node::Select([condition, a, b]) => match (k, ranges[condition].as_bool()) {
                (0, None) => half_width(ranges[a].hull(ranges[b])).max(1.0 / HUGE),
                (_, Some(holds)) if k != 2 - usize::from(holds) => 0.0,
                _ => half_width(range),
            },
            _ if range.nan && range.has_numbers() => HUGE,
            Node::Apply(Op::Div, ..) if k == 1 && range.has_zero() && range.lo < range.hi => HUGE,
            _ => damping * half_width(range) * gains[k.min(2)],
        }
    };
    dag.operands(id).iter().enumerate().map(width).map(capped).collect()
}

/// Each operation that adds to the remainder of the weighted sum blames the variables of its
/// operands.
fn by_remainder(analysis: &Analysis, open: &Open) -> Vec<f64> {
    let (dag, ranges) = (analysis.case.dag(), analysis.ranges());
    let (mut weights, mut blame) = (vec![0.0; dag.len()], vec![0.0; dag.len()]);
    for (gap, weight) in open.combination.iter().flat_map(|(_, terms)| terms) {
        weights[gap.index()] += weight;
    }
    for &id in analysis.order.iter().rev() {
        let weight = weights[id.index()];
        let (op, padded) = match dag[id] {
            _ if weight == 0.0 || is_saturated(analysis, id) => continue,
            Node::Apply(op, _, padded) => (op, padded),
            Node::Select([condition, a, b]) if let Some(holds) = ranges[condition].as_bool() => {
                (Op::Cast, [if holds { a } else { b }; 3])
            }
            _ => continue,
        };
        let (spans, result) = (padded.map(|x| ranges[x].interval()), ranges[id].interval());
        let gains = gains(op, spans, result);
        for (k, operand) in padded.iter().enumerate().take(op.arity()) {
            weights[operand.index()] += capped(weight * gains[k]);
            let added = capped(weight * remainder_from(op, k, spans, gains[k], result));
            blame_variables(analysis, *operand, added, &mut blame);
        }
    }
    let total: f64 = analysis.variables.iter().map(|variable| blame[variable.index()]).sum();
    if total > 0.0 && total.is_finite() {
        blame.iter().map(|own| own / total).collect()
    } else {
        by_width(analysis, open)
    }
}

/// Roughly how much the width of one operand adds to the remainder of an operation's model.
fn remainder_from(op: Op, k: usize, spans: [Interval; 3], gain: f64, result: Interval) -> f64 {
    let bend = |k: usize| capped(spans[k].width() / spans[k].magnitude()).min(1.0);
    let change = capped(gain * spans[k].width()).min(result.width());
    match (op, k) {
        (Op::Add | Op::Sub | Op::Neg | Op::Cast, _) | (Op::Fma, 2) => 0.0,
        (Op::Mul | Op::Fma | Op::Square, _) => 0.25 * spans[0].width() * spans[1].width(),
        (Op::Exp | Op::Sin | Op::Cos, _) => change * spans[k].width().min(1.0),
        (Op::Pow, _) => {
            // It is `exp(y * log(x))`, so that is how far the exponential's operand varies.
            let swing = spans[1].magnitude() * bend(0) + log_size(spans[0]) * spans[1].width();
            let own = if k == 0 { bend(0) } else { 0.0 };
            change * capped(swing).clamp(own, 1.0)
                + 0.5 * result.magnitude() * bend(0) * spans[1].width().min(1.0)
        }
        (Op::Div, 0) => 0.5 * change * bend(1),
        _ => change * bend(k),
    }
}

/// Shares out blame for a node among the variables, by their slopes in its model.
fn blame_variables(analysis: &Analysis, id: NodeId, amount: f64, blame: &mut [f64]) {
    let Some(model) = analysis.models[id.index()].as_ref().filter(|_| amount > 0.0) else { return };
    let total: f64 = (0..analysis.variables.len()).map(|index| model.slope(index).abs()).sum();
    for (index, variable) in analysis.variables.iter().enumerate() {
        blame[variable.index()] += amount * capped(model.slope(index).abs() / total);
    }
}

/// A weight that can be added up: NaN counts as nothing, and infinity as a great deal.
fn capped(weight: f64) -> f64 {
    if weight.is_nan() { 0.0 } else { weight.clamp(0.0, HUGE) }
}
