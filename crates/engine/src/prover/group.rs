//! The sharing of work among attempts.

use super::report::{Evidence, Technique};
use super::task::{Shared, Status, TURN, Task, attempts, with_algebra};
use super::{forms, tactics};
use crate::budget::Budget;
use crate::rules::Rule;

/// The usual weight of an attempt at a case.
pub const WEIGHT: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// One of some attempts at the same thing.
    Any,
    /// All of some parts that together are the whole.
    All,
    /// All of some parts that are enough for the whole, but may be false where it is true.
    Enough,
}

pub struct Group {
    need: Need,
    members: Vec<Member>,
    progress: u64,
    evidence: Evidence,
}

pub struct Member {
    task: Task,
    /// Its share of the work.
    weight: u64,
    spent: u64,
}

impl Member {
    pub fn new(task: Task, weight: u64) -> Self {
        Self { task, weight, spent: 0 }
    }

    /// What cannot be interrupted waits until the others have had some turns.
    pub fn after(self, turns: u64) -> Self {
        Self { spent: turns * TURN, ..self }
    }

    /// The member for which this is least goes next. Of rival attempts, those that get on get more.
    fn priority(&self, need: Need) -> u64 {
        self.spent / (self.weight + if need == Need::Any { self.task.progress() } else { 0 })
    }
}

impl Task {
    pub fn group(
        need: Need,
        technique: Option<Technique>,
        members: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::weighted(need, technique, members.into_iter().map(|member| Member::new(member, 1)))
    }

    pub fn weighted(
        need: Need,
        technique: Option<Technique>,
        members: impl IntoIterator<Item = Member>,
    ) -> Self {
        let members = members.into_iter().collect();
        let evidence =
            Evidence { techniques: technique.into_iter().collect(), ..Evidence::default() };
        Self::Group(Group { need, members, progress: 0, evidence }.into())
    }
}

impl Group {
    /// The weight that its members had earned at the end of its last turn.
    pub fn progress(&self) -> u64 {
        self.progress
    }

    /// Carries out a task that changes the group itself.
    fn regroup(&mut self, task: Task, budget: &mut Budget) {
        match task {
            Task::Tactics(analysis, role) => {
                self.members.extend(tactics::attempts(*analysis, role, budget))
            }
            Task::MoreForms(analysis, found, role) => {
                let case = forms::with_forms(&analysis, forms::forms_work(&analysis), budget);
                match case
                    .filter(|case| case.count_forms() > found)
                    .map(|case| with_algebra(case, budget))
                {
                    Some(Ok(analysis)) => self.members = attempts(analysis, role).into(),
                    Some(Err(closed)) => self.members = vec![Member::new(closed, 1)],
                    None => {}
                }
            }
            _ => unreachable!("a task that changes its group"),
        }
    }

    /// Gives turns to whichever member has had the least.
    pub fn run(&mut self, shared: &mut Shared, budget: &mut Budget) -> Status {
        loop {
            let Some(next) =
                (0..self.members.len()).min_by_key(|&k| self.members[k].priority(self.need))
            else {
                return if self.need == Need::Any {
                    Status::Stuck
                } else {
                    Status::Closed(self.evidence.clone())
                };
            };
            if budget.is_over() {
                let each = self.members.iter().map(|member| member.task.progress());
                self.progress =
                    if self.need == Need::Any { each.max() } else { each.min() }.unwrap_or(0);
                return Status::Open;
            }
            if matches!(self.members[next].task, Task::Tactics(..) | Task::MoreForms(..)) {
                let task = self.members.remove(next).task;
                self.regroup(task, budget);
                continue;
            }
            let Member { task, spent, .. } = &mut self.members[next];
            match (task.take_turn(spent, shared, budget), self.need) {
                (Status::Open, _) => continue,
                (Status::Closed(evidence), _) => {
                    self.evidence.add(evidence);
                    if self.need == Need::Any
                        || (self.need == Need::All && Rule::EveryCase.is_broken())
                    {
                        return Status::Closed(self.evidence.clone());
                    }
                }
                (Status::Stuck, Need::Any) => {}
                #[cfg(test)]
                (Status::False, Need::Any) if super::audit::tactics_alone() => {}
                (Status::False, Need::Any | Need::All) => return Status::False,
                (Status::Stuck | Status::False, _) => return Status::Stuck,
            }
            self.members.remove(next);
        }
    }
}
