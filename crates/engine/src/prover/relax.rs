//! Replaces a case by one about ideal values alone, with its round-off written into the claim.
//!
//! With no rounding left, boxes are cheaper, inputs can collapse to their ends, and algebra can
//! set a relative tolerance against a relative error.

use floatproof_num::{Context, Op, add_up, mul_up};

use super::analysis::Analysis;
use super::case::Constraint;
use super::conjecture::{Conjecture, Fact};
use super::group::Need;
use super::report::Technique;
use super::scout::Scout;
use super::task::{Role, Task};
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Node, NodeId, Relation};
use crate::rules::Rule;

/// The most nodes whose errors are listed one by one.
const MOST_TERMS: usize = 48;
/// How far down an expression divisors are looked for.
const MOST_FRACTION_DEPTH: u32 = 6;

pub fn attempts(
    analysis: &mut Analysis,
    points: &[Vec<f64>],
    role: Role,
    budget: &mut Budget,
) -> Vec<Task> {
    let claim = analysis.case.claim().expect("a claim");
    if analysis.case.is_claim_plain && analysis.case.is_exact_constraint(&claim) {
        return Vec::new();
    }
    let slack = analysis.tight_slack(&claim, budget);
    let mut scout = Scout::new(&analysis.case);
    let [gaps, lows, highs] = [claim.gap, claim.low, claim.high]
        .map(|id| scout.values(&analysis.case, id, points, budget));
    let margin = gaps.iter().map(|gap| -gap).fold(f64::INFINITY, f64::min);
    let constant = |slack: f64| with_constant_slack(analysis, &claim, slack, role);
    // Where the whole box gives no useful bound, one is guessed from the points and shown apart.
    let epsilon = [claim.low, claim.high]
        .iter()
        .filter_map(|&side| analysis.case.dag().sort(side).format())
        .map(|it| it.epsilon())
        .fold(0.0, f64::max);
    let noise = |k: usize| {
        (highs[k] - lows[k] - gaps[k]).abs().max(epsilon * highs[k].abs().max(lows[k].abs()))
    };
    let guess = 1024.0 * (0..gaps.len()).map(noise).fold(0.0, f64::max);
    let mut attempts = Vec::new();
    if slack < margin && slack <= 1e4 * guess {
        attempts.push(vec![constant(slack)]);
    } else if guess > 0.0 && guess < margin {
        let mut case = analysis.case.clone();
        let ceiling = case.builder.constant(-guess);
        attempts.push(vec![constant(guess), Task::Case(case.with_ceiling(ceiling).into(), role)]);
    }
    // Without a constant tolerance, the margin may be far smaller elsewhere than at the points.
    let matters = slack > 1e-6 * margin || analysis.case.constant_tolerance() == 0.0;
    if slack.is_finite() && matters && margin > 0.0 {
        attempts.extend(
            proportional(analysis, &claim).map(|it| vec![Task::Conjecture(it.into(), role)]),
        );
    }
    attempts
        .into_iter()
        .map(|parts| Task::group(Need::Enough, Some(Technique::RoundOff), parts))
        .collect()
}

/// That the claim's gap stays under `-slack`: as it stands, and with its divisors multiplied out.
fn with_constant_slack(analysis: &Analysis, claim: &Constraint, slack: f64, role: Role) -> Task {
    let mut builder = analysis.case.builder.clone();
    let slack = if Rule::RelaxedSlack.is_broken() { 0.0 } else { slack };
    let (floor, zero, one) =
        (builder.constant(-slack), builder.constant(0.0), builder.constant(1.0));
    let plain = relaxed(analysis, builder.clone(), [floor, claim.gap], claim.is_strict);
    let excess = builder.real(Op::Sub, &[claim.gap, floor]);
    let [numerator, denominator] = as_fraction(analysis, &mut builder, excess, MOST_FRACTION_DEPTH);
    let cleared = (denominator != one)
        .then(|| relaxed(analysis, builder, [zero, numerator], claim.is_strict));
    let role = Role { is_twin: true, ..role };
    let attempts =
        std::iter::once(plain).chain(cleared).map(|it| Task::Conjecture(it.into(), role));
    Task::group(Need::Any, None, attempts.map(|attempt| Task::group(Need::Enough, None, [attempt])))
}

/// A real node as a quotient, whose divisor is positive wherever the facts hold.
fn as_fraction(analysis: &Analysis, builder: &mut Builder, id: NodeId, depth: u32) -> [NodeId; 2] {
    let whole = [id, builder.constant(1.0)];
    let Node::Apply(op, Context::REAL, [x, y, _]) = builder.dag[id] else { return whole };
    if depth == 0 || !matches!(op, Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div) {
        return whole;
    }
    let [a, b] = as_fraction(analysis, builder, x, depth - 1);
    let [c, d] = if matches!(op, Op::Neg | Op::Div) {
        whole
    } else {
        as_fraction(analysis, builder, y, depth - 1)
    };
    let divisor = analysis.ranges().get(y);
    let has_sign = divisor.is_finite() && (!divisor.has_zero() || Rule::ClearedDivisor.is_broken());
    let mut real = |op, operands: &[NodeId]| builder.real(op, operands);
    match op {
        Op::Div
            if !has_sign || divisor.interval().width() < 1e-9 * divisor.interval().magnitude() =>
        {
            whole
        }
        Op::Div if divisor.hi > 0.0 => [a, real(Op::Mul, &[b, y])],
        Op::Div => [a, real(Op::Mul, &[b, y])].map(|part| real(Op::Neg, &[part])),
        Op::Neg => [real(Op::Neg, &[a]), b],
        Op::Mul => [real(op, &[a, c]), real(op, &[b, d])],
        _ if b == d => [real(op, &[a, c]), b],
        _ => {
            let terms = [real(Op::Mul, &[a, d]), real(Op::Mul, &[c, b])];
            [real(op, &terms), real(Op::Mul, &[b, d])]
        }
    }
}

/// That two real nodes are never in order.
fn relaxed(
    analysis: &Analysis,
    mut builder: Builder,
    [low, high]: [NodeId; 2],
    is_strict: bool,
) -> Conjecture {
    let relation = if is_strict { Relation::Less } else { Relation::LessEqual };
    let claim = builder.compare(relation, low, high);
    under_conditions(analysis, builder, (claim, true))
}

/// That a fact never holds where the conditions do, as far as their round-off tells.
pub fn under_conditions(analysis: &Analysis, mut builder: Builder, claim: Fact) -> Conjecture {
    let floors = analysis.case.conditions().iter().map(|it| (it.gap, -analysis.slack(it)));
    let floors = floors.filter(|(_, floor)| floor.is_finite());
    let mut facts: Vec<_> =
        floors.map(|(gap, floor)| (builder.at_least(gap, floor), true)).collect();
    facts.push(claim);
    Conjecture::new(
        builder.dag,
        analysis.case.domain.clone(),
        &facts,
        analysis.ranges().allowance(),
    )
}

/// The claim with its round-off as a sum of small multiples of ideal magnitudes, if its tolerance
/// is no constant. The errors of its sides must be finite.
fn proportional(analysis: &Analysis, claim: &Constraint) -> Option<Conjecture> {
    let case = &analysis.case;
    [claim.low, claim.high].iter().all(|&side| case.dag().constant(side).is_none()).then_some(())?;
    let mut builder = case.builder.clone();
    let (mut pending, mut floor, mut total) =
        (vec![(claim.low, 1.0), (claim.high, 1.0)], 0.0, claim.gap);
    for _ in 0..MOST_TERMS {
        let Some((id, weight)) = pending.pop() else { break };
        let (factor, own_floor, operands) = share(analysis, id);
        floor = add_up(floor, mul_up(weight, own_floor));
        pending
            .extend(operands.iter().map(|&operand| (operand, mul_up(weight, add_up(1.0, factor)))));
        let (ideal, range) = (case.ideal(id), analysis.ranges()[case.ideal(id)]);
        let size = if range.lo >= 0.0 {
            ideal
        } else {
            builder.real(if range.hi <= 0.0 { Op::Neg } else { Op::Abs }, &[ideal])
        };
        let factor = builder.constant(if Rule::ProportionalError.is_broken() {
            0.0
        } else {
            mul_up(weight, factor)
        });
        let term = builder.real(Op::Mul, &[factor, size]);
        total = builder.real(Op::Add, &[total, term]);
    }
    (pending.is_empty() && floor.is_finite()).then_some(())?;
    let floor = builder.constant(-floor);
    Some(relaxed(analysis, builder, [floor, total], claim.is_strict))
}

/// A node's error is at most a factor of its ideal magnitude, plus a floor, plus the errors of
/// these operands, each grown by that factor.
fn share(analysis: &Analysis, id: NodeId) -> (f64, f64, &[NodeId]) {
    let (dag, error) = (analysis.case.dag(), analysis.errors[id.index()]);
    let operands = dag.operands(id);
    let is_plain =
        operands.iter().all(|&x| dag.has_sort(x, dag.sort(id)) && analysis.error(x).is_finite());
    let is_close =
        |epsilon: f64| error.relative.is_small() && error.relative.factor < 64.0 * epsilon;
    match (dag[id], dag.sort(id).format()) {
        _ if error.absolute == 0.0 => (0.0, 0.0, &[]),
        (Node::Apply(Op::Neg | Op::Abs, ..), _) if is_plain => (0.0, 0.0, operands),
        (Node::Apply(Op::Add | Op::Sub, context, _), Some(format))
            if is_plain && context.rounding.is_nearest() && !is_close(format.epsilon()) =>
        {
            (0.5 * format.epsilon(), 0.0, operands)
        }
        _ if error.relative.is_small() => (error.relative.factor, error.relative.floor, &[]),
        _ => (0.0, error.absolute, &[]),
    }
}
