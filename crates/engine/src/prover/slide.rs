//! Moves one input after another to the end of its range at which a claim is worst.
//!
//! Each move is one of [`monotone`](super::monotone). The lemmas for all inputs race. The first to
//! be proved removes its input for good, and the others start again on what is left, which has one
//! input fewer.

use std::sync::Arc;

use super::case::Case;
use super::ideal::support;
use super::monotone::{MOST_INPUTS, Move, Plan};
use super::report::{Evidence, Technique};
use super::tactics::Scouted;
use super::task::{COPY_WORK, Role, Shared, Status, Task};
use crate::budget::Budget;
use crate::dag::NodeId;

/// With fewer points, too many derivatives seem to have one sign.
const FEWEST_POINTS: usize = 4;

pub struct Slide {
    scouted: Arc<Scouted>,
    role: Role,
    runners: Vec<Runner>,
    /// The case without the inputs that have moved, once one has, and the work that it has had.
    rest: Option<(Task, u64)>,
    moves: u64,
    evidence: Evidence,
}

struct Runner {
    input: NodeId,
    lemma: Task,
    spent: u64,
    /// What is left if the lemma holds.
    rest: Case,
}

pub fn attempt(scouted: &Arc<Scouted>, role: Role, budget: &mut Budget) -> Option<Task> {
    let case = &scouted.analysis.case;
    let inputs = support(case.dag(), &[case.claim()?.gap]).len();
    let applies = (2..=MOST_INPUTS).contains(&inputs) && scouted.points.len() >= FEWEST_POINTS;
    (applies && case.is_claim_plain).then_some(())?;
    let (scouted, evidence) = (scouted.clone(), Evidence::default());
    let mut slide = Slide { scouted, role, runners: Vec::new(), rest: None, moves: 0, evidence };
    slide.start_race(case, budget);
    Some(Task::Slide(slide.into()))
}

impl Slide {
    /// How many inputs have moved.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// The rest of the case gets as much work as all the lemmas together.
    pub fn run(&mut self, shared: &mut Shared, budget: &mut Budget) -> Status {
        while !budget.is_over() {
            let raced: u64 = self.runners.iter().map(|runner| runner.spent).sum();
            let next = (0..self.runners.len()).min_by_key(|&k| self.runners[k].spent);
            match (&mut self.rest, next) {
                (Some((rest, spent)), _) if next.is_none() || *spent <= raced => {
                    match rest.take_turn(spent, shared, budget) {
                        Status::Open => {}
                        Status::Closed(evidence) => {
                            self.evidence.add(evidence);
                            return Status::Closed(self.evidence.clone());
                        }
                        Status::Stuck | Status::False => self.rest = None,
                    }
                }
                (_, Some(next)) => self.run_lemma(next, shared, budget),
                (_, None) => return Status::Stuck,
            }
        }
        Status::Open
    }

    fn run_lemma(&mut self, position: usize, shared: &mut Shared, budget: &mut Budget) {
        let Runner { lemma, spent, .. } = &mut self.runners[position];
        match lemma.take_turn(spent, shared, budget) {
            Status::Open => {}
            Status::Closed(evidence) => {
                let Runner { input, rest, .. } = self.runners.remove(position);
                self.evidence.add(evidence);
                self.evidence.techniques.insert(Technique::Monotone(input));
                self.moves += 1;
                self.start_race(&rest, budget);
                self.rest = Some((Task::Case(rest.into(), self.role), 0));
            }
            Status::Stuck | Status::False => drop(self.runners.remove(position)),
        }
    }

    fn start_race(&mut self, case: &Case, budget: &mut Budget) {
        let inputs = support(case.dag(), &[case.claim().expect("a claim").gap]);
        self.runners = inputs.into_iter().filter_map(|id| self.runner(case, id, budget)).collect();
    }

    fn runner(&self, case: &Case, input: NodeId, budget: &mut Budget) -> Option<Runner> {
        let Scouted { analysis, points, .. } = &*self.scouted;
        let range =
            Some(case.domain[input.index()]).filter(|it| it.is_finite() && it.lo < it.hi)?;
        budget.spend(6 * COPY_WORK * analysis.order.len() as u64);
        let mut case = case.clone();
        let plan = [(range.lo, 1.0), (range.hi, -1.0)].into_iter().find_map(|(end, sign)| {
            let step = Move { input, target: case.builder.constant(end), sign };
            Plan::new(&mut case, step, points, budget)
        })?;
        let (lemma, rest) = plan.parts(analysis, &case)?;
        Some(Runner { input, lemma: Task::Conjecture(lemma.into(), self.role), spent: 0, rest })
    }
}
