//! Removes an input from a claim by the sign of a derivative.
//!
//! Say that at every point of interest an input lies on one side of a target: an end of its range,
//! or another input. If the gap is defined all the way from the input to the target, and falls on
//! the way at no more than a tiny rate, then it is at most its value at the target plus a tiny
//! amount. For `f(x) <= f(y) + tol` that value is just `-tol`. The derivative's sign is a lemma in
//! the inputs of `f` alone, so no box is ever split along the diagonal.

mod lemma;

use floatproof_num::{Op, Range, mul_up};

use self::lemma::lemma;
use super::analysis::Analysis;
use super::case::Case;
use super::conjecture::Conjecture;
use super::group::Need;
use super::ideal::support;
use super::report::Technique;
use super::scout::{Gauge, Scout};
use super::task::{COPY_WORK, Role, Task};
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Node, NodeId, Relation};
use crate::rules::Rule;

pub const MOST_INPUTS: usize = 16;
const MOST_ATTEMPTS: usize = 3;

/// An input, and the node that it moves to: down if `sign` is 1, and up if it is -1.
#[derive(Clone, Copy)]
pub struct Move {
    pub input: NodeId,
    pub target: NodeId,
    pub sign: f64,
}

/// A move that looks right at some points.
pub struct Plan {
    step: Move,
    /// The derivative of the gap away from the target, and the most that it may be.
    rise: NodeId,
    rate: f64,
    /// The box, with the input's range stretched to the target.
    domain: Vec<Range>,
    /// At least the gap, if the lemma holds.
    ceiling: NodeId,
}

/// One attempt for each of the first few moves that look right at some points.
pub fn attempts(
    analysis: &Analysis,
    points: &[Vec<f64>],
    role: Role,
    budget: &mut Budget,
) -> Vec<Task> {
    let mut case = analysis.case.clone();
    let moves = moves(&mut case, points, budget);
    moves
        .into_iter()
        .filter_map(|step| attempt(analysis, &mut case, step, points, role, budget))
        .take(MOST_ATTEMPTS)
        .collect()
}

/// Toward another input that is known to be smaller, and toward each end where the claim is tight.
fn moves(case: &mut Case, points: &[Vec<f64>], budget: &mut Budget) -> Vec<Move> {
    let gap = case.claim().expect("a claim").gap;
    let inputs = support(case.dag(), &[gap]);

    let varies = |id: NodeId| {
        inputs.contains(&id) && case.domain[id.index()].lo < case.domain[id.index()].hi
    };
    let pairs = case.conditions().iter().filter(|it| varies(it.low) && varies(it.high));
    let mut moves: Vec<Move> =
        pairs.map(|it| Move { input: it.high, target: it.low, sign: 1.0 }).collect();
    let mut gauge = Gauge::new(case, points, budget);
    for &input in inputs.iter().filter(|_| inputs.len() <= MOST_INPUTS) {
        let range = case.domain[input.index()];
        for (end, sign) in [(range.lo, 1.0), (range.hi, -1.0)]
            .into_iter()
            .filter(|_| range.is_finite() && range.lo < range.hi)
        {
            if gauge.is_tight(case, input, |_| end, budget) {
                moves.push(Move { input, target: case.builder.constant(end), sign });
            }
        }
    }
    moves
}

/// Where a claim is tight at 0, at 1 or where two inputs are equal: the two sides of that, in
/// each of which an input can move there.
pub fn split_at_tight_spot(
    case: &Case,
    points: &[Vec<f64>],
    role: Role,
    budget: &mut Budget,
) -> Option<Task> {
    let inputs = support(case.dag(), &[case.claim()?.gap]);
    (case.is_claim_plain && (2..=MOST_INPUTS).contains(&inputs.len())).then_some(())?;
    let (mut gauge, mut dag) = (Gauge::new(case, points, budget), case.dag().clone());
    let is_ordered = |a, b| {
        case.conditions()
            .iter()
            .any(|it| [it.low, it.high] == [a, b] || [it.low, it.high] == [b, a])
    };
    let sides = inputs.iter().enumerate().find_map(|(k, &input)| {
        let range = case.domain[input.index()];
        let value = [0.0, 1.0]
            .into_iter()
            .find(|&x| range.lo < x && x < range.hi && gauge.is_tight(case, input, |_| x, budget));
        let overlaps = |other: NodeId| {
            let shared = range.intersect(case.domain[other.index()]);
            shared.lo < shared.hi
        };
        let mut partners = inputs[..k]
            .iter()
            .copied()
            .filter(|&other| overlaps(other) && !is_ordered(input, other));
        let target = value.map(|x| dag.insert(Node::Const(x.to_bits())));
        let target = target.or_else(|| {
            partners.find(|other| gauge.is_tight(case, input, |point| point[other.index()], budget))
        })?;
        Some([target, input])
    })?;
    let condition = dag.insert(Node::Compare(Relation::LessEqual, sides));
    let whole =
        Conjecture::new(dag.clone(), case.domain.clone(), &case.facts, case.builder.allowance());
    Some(Task::group(
        Need::Enough,
        None,
        whole.split_on(dag, condition).map(|side| Task::Conjecture(side.into(), role)),
    ))
}

fn attempt(
    analysis: &Analysis,
    case: &mut Case,
    step: Move,
    points: &[Vec<f64>],
    role: Role,
    budget: &mut Budget,
) -> Option<Task> {
    budget.spend(6 * COPY_WORK * analysis.order.len() as u64);
    let plan = Plan::new(case, step, points, budget)?;
    let role = Role::at(role.depth + 1);
    if let Some(parts) = apart_from_zero(case, step, plan.rise, &plan.domain) {
        return Some(Task::group(
            Need::Enough,
            None,
            parts.map(|part| Task::Case(part.into(), role)),
        ));
    }
    let (lemma, rest) = plan.parts(analysis, case)?;
    let parts = [Task::Conjecture(lemma.into(), role), Task::Case(rest.into(), role)];
    let parts = parts.into_iter().skip(Rule::MonotoneLemma.is_broken().into());
    Some(Task::group(Need::Enough, Some(Technique::Monotone(step.input)), parts))
}

impl Plan {
    pub fn new(
        case: &mut Case,
        step: Move,
        points: &[Vec<f64>],
        budget: &mut Budget,
    ) -> Option<Self> {
        let gap = case.claim()?.gap;
        let at_target = case.builder.substituted(gap, step.input, step.target)?;
        let derivative = case.builder.derivative(gap, step.input)?;
        let rise =
            if step.sign > 0.0 { derivative } else { case.builder.real(Op::Neg, &[derivative]) };

        let target = case.dag().constant(step.target);
        let target = target.map_or_else(|| case.domain[step.target.index()], Range::point);
        let mut domain = case.domain.clone();
        domain[step.input.index()] = domain[step.input.index()].hull(target);
        let length = domain[step.input.index()].interval().width();

        let mut scout = Scout::new(case);
        let gaps = scout.values(case, at_target, points, budget);
        let rate = room(case, &gaps)? / 64.0 / length;
        let rises = scout.values(case, rise, points, budget);
        (rate.is_finite() && rises.iter().all(|&rise| rise <= rate)).then_some(())?;
        let allowance = case.builder.constant(mul_up(rate, length));
        let ceiling = case.builder.real(Op::Add, &[at_target, allowance]);
        Some(Self { step, rise, rate, domain, ceiling })
    }

    /// The lemma, and the case that is left once that holds.
    pub fn parts(self, analysis: &Analysis, case: &Case) -> Option<(Conjecture, Case)> {
        let lemma = lemma(analysis, case, self.step, (self.rise, self.rate), self.domain)?;
        Some((lemma, case.with_ceiling(self.ceiling)))
    }
}

/// A guess at the least margin at the target, from the gaps at some points there. Where those
/// differ much, as under a relative tolerance, only a small constant term can be counted on.
fn room(case: &Case, gaps: &[f64]) -> Option<f64> {
    let margins = || gaps.iter().map(|gap| -gap);
    let least = margins().reduce(f64::min).filter(|least| *least >= 0.0)?;
    let most = margins().fold(least, f64::max);
    let tolerance = case.constant_tolerance();
    let is_steady = most <= 2.0 * least && least <= 2.0 * tolerance.abs();
    Some(if is_steady { least } else { tolerance.clamp(0.0, least.min(1e-6 * most)) })
}

/// Where only an end of exactly zero makes the derivative undefined, as it does that of a root:
/// the case at that end, and the case without it. No float lies between the two.
fn apart_from_zero(case: &Case, step: Move, rise: NodeId, domain: &[Range]) -> Option<[Case; 2]> {
    let lowest =
        if matches!(case.dag()[step.target], Node::Input(_)) { step.target } else { step.input };
    let format =
        case.dag().sort(lowest).format().filter(|_| domain[step.input.index()].lo == 0.0)?;
    let positive = Range::new(format.min_positive(), f64::INFINITY);
    let mut without = domain.to_vec();
    without[step.input.index()] = without[step.input.index()].intersect(positive);
    let is_undefined = |domain: &[Range]| {
        Builder::over(case.dag().clone(), domain, case.builder.allowance()).range(rise).nan
    };
    (is_undefined(domain) && !is_undefined(&without)).then_some(())?;
    Some([Range::between(0.0, 0.0), positive].map(|part| {
        let mut case = case.clone();
        case.domain[lowest.index()] = case.domain[lowest.index()].intersect(part);
        case
    }))
}
