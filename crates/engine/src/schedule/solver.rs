//! The prover and the search on one goal, taking turns.

use crate::budget::Budget;
use crate::dag::Node;
use crate::goal::Goal;
use crate::prover::{Progress, Prover};
use crate::sample::Sampler;
use crate::search::{Finding, Quarry, Search};
use crate::subject::Subject;

/// The search finds nearly all that it ever will in shorter rounds than this, so from here on the
/// prover gets three quarters of the work instead of half.
const LONG_ROUND: u64 = 50_000_000;

#[derive(Clone, Debug, Default)]
pub struct Proof {
    pub assumptions: Vec<String>,
    pub explanation: Vec<String>,
}

pub enum Answer {
    Found(Finding),
    /// There is nothing to find.
    None(Proof),
    Open,
    /// More work would not help.
    Stuck,
}

pub struct Solver {
    pub quarry: Quarry,
    /// `None` if the goal leaves inputs out.
    pub prover: Option<Prover>,
    is_prover_stuck: bool,
    /// The goal until the search is first needed, which for an easy proof is never.
    unsearched: Option<Goal>,
    search: Option<Search>,
    seed: u64,
}

impl Solver {
    /// `None` if the subject's goal says nothing of the quarry.
    pub fn new(subject: &Subject<'_>, quarry: Quarry, seed: u64) -> Option<Self> {
        if subject.obstacle.is_some() && quarry == Quarry::Failure {
            return None;
        }
        let aimed = |goal: Goal| match quarry {
            Quarry::Failure => goal,
            Quarry::Witness => Goal { fails: goal.reached, ..goal },
        };
        let prover =
            (!subject.has_wide_inputs()).then(|| Prover::new(&aimed(subject.goal.clone())));
        let goal = aimed(subject.goal.clone().without_gap());
        let is_hopeless = subject.goal.gap.is_some() && goal.dag[goal.fails] == Node::Bool(false);
        Some(Self {
            quarry,
            prover,
            is_prover_stuck: false,
            unsearched: (!is_hopeless).then_some(goal),
            search: None,
            seed,
        })
    }

    /// Works for about `share`: part for the prover, and what that leaves for the search.
    pub fn run(
        &mut self,
        subject: &Subject<'_>,
        sampler: &Sampler,
        share: u64,
        budget: &mut Budget,
    ) -> Answer {
        let share = share.min(budget.left());
        let end = budget.spent() + share;
        let mut suspects = Vec::new();
        // A run that meets the gap is one that no proof can rule out.
        self.is_prover_stuck |= subject.goal.gap.is_some() && sampler.tally.met_unknown;
        let prover = self.prover.as_mut().filter(|_| !self.is_prover_stuck);
        if let Some(prover) = prover {
            match budget
                .lend(if share < LONG_ROUND { share / 2 } else { share / 4 * 3 }, |budget| {
                    prover.run(budget)
                }) {
                Progress::Proved => {
                    let (assumptions, explanation) = (prover.assumptions(), prover.explanation());
                    return Answer::None(Proof { assumptions, explanation });
                }
                progress => self.is_prover_stuck = matches!(progress, Progress::Stuck),
            }
            suspects = prover.take_suspects();
        }
        if let Some(goal) = self.unsearched.take() {
            self.search = Search::new(goal, self.quarry, self.seed, budget);
        }
        let Some(search) = &mut self.search else {
            return if self.is_prover_stuck || self.prover.is_none() {
                Answer::Stuck
            } else {
                Answer::Open
            };
        };
        search.suggest(suspects);
        let quota = end.saturating_sub(budget.spent()).max(share / 4);
        search.run(subject, sampler, quota, budget).map_or(Answer::Open, Answer::Found)
    }
}
