//! Takes the factors of known sign out of a claim, and leaves the rest to a lemma.
//!
//! Say that the gap is `tolerance + cofactor * core`, where the cofactor is never negative. If the
//! core is at most a constant, the gap is at most `tolerance + cofactor * constant`. The core has
//! no divisors and often fewer inputs, so it takes far fewer boxes than the gap.

use std::sync::Arc;

use floatproof_num::Op;

use super::forms::factored_gap;
use super::group::Need;
use super::relax::under_conditions;
use super::report::Technique;
use super::scout::Scout;
use super::tactics::{MOST_DEPTH, Scouted};
use super::task::{COPY_WORK, Role, Task};
use crate::algebra::Factored;
use crate::budget::Budget;
use crate::dag::Relation;
use crate::rules::Rule;

/// Where no tolerance covers the round-off, the core must stay this share of its usual size under
/// zero.
const CLEARANCE: f64 = 1e-7;

pub fn attempt(scouted: &Arc<Scouted>, role: Role, budget: &mut Budget) -> Option<Task> {
    let Scouted { analysis, points, slack } = &**scouted;
    let (mut case, tolerance, Factored { core, cofactor, most }) = factored_gap(analysis, budget)?;
    budget.spend(2 * COPY_WORK * case.dag().len() as u64);
    let allowed = -case.builder.range(tolerance).hi;
    let limit = if allowed > 0.0 || (allowed == 0.0 && *slack == 0.0) {
        (allowed / 4.0 / most).max(0.0)
    } else {
        let cores = Scout::new(&case).values(&case, core, points, budget);
        CLEARANCE * cores.into_iter().reduce(f64::max).filter(|core| *core < 0.0)?
    };
    let limit = limit.is_finite().then(|| case.builder.constant(limit))?;
    // The lemma also rules out a core that is undefined.
    let mut builder = case.builder.clone();
    let is_under = builder.compare(Relation::LessEqual, core, limit);
    let lemma = under_conditions(analysis, builder, (is_under, false));
    let product = case.builder.real(Op::Mul, &[cofactor, limit]);
    let ceiling = case.builder.real(Op::Add, &[tolerance, product]);
    let parts = [
        Task::Conjecture(lemma.into(), role),
        Task::Case(case.with_second_ceiling(ceiling).into(), Role::at(MOST_DEPTH)),
    ];
    let parts = parts.into_iter().skip(Rule::CoreLemma.is_broken().into());
    Some(Task::group(Need::Enough, Some(Technique::Factoring), parts))
}
