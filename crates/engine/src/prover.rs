//! Shows that no covered input fails. Every `proved` rests on this module, `enclose`, `builder`,
//! `algebra`, `lower` and the `num` crate.
//!
//! A goal becomes a conjecture: a list of facts that no input may meet. That is split into cases
//! without branches, and each case into boxes, until ranges, order or ideal values with bounded
//! round-off show a contradiction in each. Tactics that work on a whole case take turns with that.

mod analysis;
#[cfg(test)]
pub mod audit;
mod boxes;
mod case;
mod choice;
mod cofactor;
mod collapse;
mod conjecture;
mod forms;
mod freeze;
mod group;
mod ideal;
mod linear;
mod maximum;
mod monotone;
mod order;
mod pending;
mod relative;
mod relax;
mod report;
mod rewrite;
mod roundoff;
mod scout;
mod slide;
mod slopes;
mod tactics;
mod task;

use self::conjecture::Conjecture;
pub use self::maximum::{Maximum, Objective};
pub use self::report::assumptions;
use self::report::{Evidence, Obstacle};
use self::task::{Shared, Status, Task};
use crate::budget::Budget;
use crate::goal::Goal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// No covered input fails.
    Proved,
    /// More work may help.
    Open,
    /// More work will not help.
    Stuck,
}

pub struct Prover {
    task: Task,
    shared: Shared,
    names: Vec<String>,
    assumptions: Vec<String>,
    evidence: Evidence,
}

impl Prover {
    pub fn new(goal: &Goal) -> Self {
        let facts = [(goal.covered, true), (goal.fails, true)];
        let conjecture =
            Conjecture::new(goal.dag.clone(), goal.domain.clone(), &facts, goal.allowance);
        Self {
            task: Task::root(conjecture),
            shared: Shared::default(),
            names: goal.names.clone(),
            assumptions: report::assumptions(goal),
            evidence: Evidence::default(),
        }
    }

    /// Goes on from where the last call stopped.
    pub fn run(&mut self, budget: &mut Budget) -> Progress {
        match self.task.run(&mut self.shared, budget) {
            Status::Closed(evidence) => {
                self.evidence = evidence;
                Progress::Proved
            }
            Status::Open => Progress::Open,
            Status::Stuck | Status::False => Progress::Stuck,
        }
    }

    /// Points in the boxes that stayed open since the last call, most suspicious first.
    pub fn take_suspects(&mut self) -> Vec<Vec<f64>> {
        self.shared.take_suspects()
    }

    /// What a proof of this goal takes on trust.
    pub fn assumptions(&self) -> Vec<String> {
        self.assumptions.clone()
    }

    /// How the goal was proved, or which region stayed open and why.
    pub fn explanation(&self) -> Vec<String> {
        match &self.task {
            Task::Done(Status::Closed(_)) => self.evidence.lines(&self.names),
            _ => self.open_region().map_or_else(Vec::new, |obstacle| obstacle.lines(&self.names)),
        }
    }

    /// What blocked the proof, in one sentence.
    pub fn obstacle(&self) -> String {
        let is_stuck = matches!(self.task, Task::Done(_));
        let reason = self.open_region().map(|obstacle| obstacle.reason());
        match (is_stuck, reason) {
            (true, Some(reason)) => format!("no proof: {reason}"),
            (false, Some(reason)) => format!("the effort ran out before a proof: {reason}"),
            (_, None) => "the effort ran out before a proof".into(),
        }
    }

    fn open_region(&self) -> Option<&Obstacle> {
        self.shared.obstacle.as_ref()
    }
}
