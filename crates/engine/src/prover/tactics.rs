//! Attempts that work on a whole case, and take turns with the splitting of its box.

use std::sync::Arc;

use floatproof_num::{Op, is_power_of_two};

use super::analysis::Analysis;
use super::case::Case;
use super::conjecture::Conjecture;
use super::group::{Member, Need, WEIGHT};
use super::report::Technique;
use super::rewrite::rewrite;
use super::scout::Scout;
use super::task::{COPY_WORK, Role, Task};
use super::{cofactor, forms, freeze, monotone, relax, slide};
use crate::budget::Budget;
use crate::dag::{Node, NodeId, Relation};
use crate::enclose::Ranges;

/// The longest chain of tactics.
pub const MOST_DEPTH: u32 = 4;
/// A case with this many nodes is not worth a lemma for each input.
const LARGEST_REWRITTEN: usize = 2000;

/// A case with a claim, whose whole box has been examined.
pub struct Scouted {
    pub analysis: Analysis,
    /// A few points that meet its conditions.
    pub points: Vec<Vec<f64>>,
    /// The claim's round-off.
    pub slack: f64,
}

/// Makes an attempt at a case, if it applies.
pub type Tactic = fn(&Arc<Scouted>, Role, &mut Budget) -> Option<Task>;

/// `analysis` must have just examined the case's whole box. An attempt that settles much when it
/// applies has twice or three times the usual weight.
pub fn attempts(mut analysis: Analysis, role: Role, budget: &mut Budget) -> Vec<Member> {
    let deeper = Role::at(role.depth + 1);
    let weighted = |weight| move |task| Member::new(task, weight);
    if role.depth >= MOST_DEPTH {
        return Vec::new();
    }
    let Some(claim) = analysis.case.claim() else {
        let attempts = one_sided(&analysis.case, deeper, budget);
        return attempts.into_iter().map(weighted(WEIGHT)).collect();
    };
    let points = Scout::new(&analysis.case).covered_points(&analysis.case, budget);
    let slack = analysis.tight_slack(&claim, budget);
    let highest = analysis.ranges()[claim.gap].hi;
    // Most tactics are for a claim that is still open over the reals.
    let is_open = highest > 0.0 || slack == 0.0;
    let (mut attempts, mut others) = (Vec::new(), Vec::new());
    if is_open {
        let moves = monotone::attempts(&analysis, &points, role, budget);
        attempts.extend(moves.into_iter().map(weighted(2 * WEIGHT)));
    }
    if is_open && attempts.is_empty() {
        others.extend(monotone::split_at_tight_spot(&analysis.case, &points, deeper, budget));
    }
    others.extend(relax::attempts(&mut analysis, &points, deeper, budget));
    // Freezing loses the link to the inputs, so it helps only where round-off is what is left.
    if role.depth == 0 && highest < slack {
        let cases = freeze::frozen_cases(&analysis);
        budget.spend(COPY_WORK * (analysis.order.len() * (1 + cases.len())) as u64);
        others.extend(cases.into_iter().map(|case| Task::Case(case.into(), deeper)));
    }
    attempts.extend(others.into_iter().map(weighted(WEIGHT)));
    if is_open {
        attempts.extend(deferred(Scouted { analysis, points, slack }.into(), role));
    }
    attempts
}

/// The tactics that are costly to begin, each after its number of turns.
fn deferred(scouted: Arc<Scouted>, role: Role) -> impl Iterator<Item = Member> {
    let size = scouted.analysis.order.len();
    let is_worthwhile = !role.is_twin && size < LARGEST_REWRITTEN;
    let tactics: [(bool, Tactic, u64, u64); 4] = [
        (true, certified::<{ forms::QUICK_WORK }>, WEIGHT, 8),
        (true, certified::<{ forms::CERTIFICATE_WORK }>, WEIGHT, 60),
        (is_worthwhile, cofactor::attempt, 3 * WEIGHT, 12),
        (is_worthwhile, slide::attempt, WEIGHT, 12),
    ];
    tactics.into_iter().filter(|it| it.0).map(move |(_, tactic, weight, turns)| {
        let task = Task::Deferred(tactic, scouted.clone(), Role::at(role.depth + 1));
        Member::new(task, weight).after(turns * (1 + size as u64 / 200))
    })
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
fn certified<const WORK: u64>(
    scouted: &Arc<Scouted>,
    role: Role,
    budget: &mut Budget,
) -> Option<Task> {
    let case = forms::with_tolerance_alone(&scouted.analysis, WORK, budget)?;
    Some(Task::group(
        Need::Enough,
        Some(Technique::Algebra),
        [Task::Case(case.into(), Role { depth: MOST_DEPTH, ..role })],
    ))
}
