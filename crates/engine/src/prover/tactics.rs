//! Attempts that work on a whole case, and take turns with the splitting of its box.

use floatproof_num::{Op, is_power_of_two};

use super::analysis::Analysis;
use super::case::Case;
use super::conjecture::Conjecture;
use super::report::Technique;
use super::rewrite::rewrite;
use super::scout::Scout;
use super::task::{COPY_WORK, Need, Role, Task};
use super::{forms, freeze, monotone, relax};
use crate::budget::Budget;
use crate::dag::{Node, NodeId, Relation};
use crate::enclose::Ranges;

/// The longest chain of tactics.
const MOST_DEPTH: u32 = 4;

/// `analysis` must have just examined the case's whole box.
pub fn attempts(mut analysis: Analysis, role: Role, budget: &mut Budget) -> Vec<Task> {
    let deeper = Role { depth: role.depth + 1, is_side: false };
    if role.depth >= MOST_DEPTH {
        return Vec::new();
    } else if !analysis.case.has_claim {
        return one_sided(&analysis.case, deeper, budget);
    }
    let points = Scout::new(&analysis.case).covered_points(&analysis.case, budget);
    let mut attempts = monotone::attempts(&analysis, &points, role, budget);
    if attempts.is_empty() {
        attempts.extend(monotone::split_at_tight_spot(&analysis.case, &points, deeper, budget));
    }
    attempts.extend(relax::attempts(&mut analysis, &points, deeper, budget));
    let claim = analysis.case.claim().expect("a claim");
    let slack = analysis.tight_slack(&claim, budget);
    // Freezing loses the link to the inputs, so it helps only where round-off is what is left.
    if role.depth == 0 && analysis.ranges()[claim.gap].hi < slack {
        let cases = freeze::frozen_cases(&analysis);
        budget.spend(COPY_WORK * (analysis.order.len() * (1 + cases.len())) as u64);
        attempts.extend(cases.into_iter().map(|case| Task::Case(case.into(), deeper)));
    }
    attempts.push(Task::Certificate(analysis.into(), deeper));
    attempts
}

/// If the claim is that two values are equal, as where a divisor is zero, it is enough that one of
/// them is never at most the other.
fn one_sided(case: &Case, role: Role, budget: &mut Budget) -> Vec<Task> {
    let Some((&(claim, true), others)) = case.facts.split_last() else { return Vec::new() };
    let Node::Compare(Relation::Equal, [a, b]) = case.dag()[claim] else { return Vec::new() };
    budget.spend(2 * COPY_WORK * case.dag().len() as u64);
    let attempt = |sides| {
        let mut dag = case.dag().clone();
        let facts = [others, &[(dag.insert(Node::Compare(Relation::LessEqual, sides)), true)]];
        let (domain, allowance) = (case.domain.clone(), case.builder.allowance());
        let conjecture = Conjecture::new(dag, domain, &facts.concat(), allowance);
        Task::group(Need::Enough, None, [Task::Conjecture(conjecture.into(), role)])
    };
    [[a, b], [b, a]].map(attempt).into()
}

/// The conjecture with powers of two moved outward, if that makes much of it the same.
pub fn scaled(
    conjecture: &Conjecture,
    ranges: &Ranges,
    role: Role,
    budget: &mut Budget,
) -> Option<Task> {
    let dag = &conjecture.dag;
    let is_power =
        |id| dag.constant(id).is_some_and(|value| is_power_of_two(value) && value.abs() != 1.0);
    let scales_input = |id| match dag[id] {
        Node::Apply(Op::Mul | Op::Div, _, [x, by, _]) => {
            matches!(dag[x], Node::Input(_)) && is_power(by)
        }
        _ => false,
    };
    (role.depth == 0 && dag.ids().any(scales_input)).then_some(())?;
    budget.spend(4 * COPY_WORK * dag.len() as u64);
    let scaled = rewrite(conjecture, ranges, true);
    let size = |it: &Conjecture| {
        let is_rounded =
            |id: &NodeId| it.dag.sort(*id).format().is_some() && !it.dag.operands(*id).is_empty();
        it.dag.cone(&it.roots()).into_iter().filter(is_rounded).count()
    };
    let deeper = Role { depth: 1, ..role };
    (4 * size(&scaled) <= 3 * size(conjecture)).then(|| {
        Task::group(
            Need::Enough,
            Some(Technique::Scaling),
            [Task::Conjecture(scaled.into(), deeper)],
        )
    })
}

/// What is left of a case once algebra has shown that all of its gap but the tolerance is never
/// positive.
pub fn certified(analysis: &Analysis, role: Role, budget: &mut Budget) -> Option<Task> {
    let case = forms::with_tolerance_alone(analysis, budget)?;
    Some(Task::group(
        Need::Enough,
        Some(Technique::Algebra),
        [Task::Case(case.into(), Role { depth: MOST_DEPTH, ..role })],
    ))
}
