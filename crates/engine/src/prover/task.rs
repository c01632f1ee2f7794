//! The tree of proof attempts, and the sharing of work among them.

use floatproof_num::Range;

use super::analysis::Analysis;
use super::boxes::{Boxes, space};
use super::case::Case;
use super::conjecture::Conjecture;
use super::report::{Evidence, Obstacle, Technique};
use super::rewrite::rewrite;
use super::{forms, tactics};
use crate::budget::Budget;
use crate::rules::Rule;

/// No more cases are made once there have been this many, or this many nodes in them.
const MOST_CASES: usize = 1200;
const MOST_NODES: usize = 1_500_000;
const MOST_SUSPECTS: usize = 128;
/// The least work for one turn.
const TURN: u64 = 40_000;
/// The work of copying a node into a new case.
pub const COPY_WORK: u64 = 150;

#[derive(Clone, Debug)]
pub enum Status {
    Closed(Evidence),
    Open,
    /// This attempt cannot succeed.
    Stuck,
    /// Some input meets the facts, so no attempt can.
    False,
}

/// What all the attempts at one goal have in common.
#[derive(Default)]
pub struct Shared {
    cases: usize,
    nodes: usize,
    suspects: Vec<(f64, Vec<f64>)>,
    /// The latest box of the goal itself that stayed open.
    pub obstacle: Option<Obstacle>,
}

impl Shared {
    pub fn suspect(&mut self, suspicion: f64, point: Vec<f64>) {
        self.suspects.push((suspicion, point));
        if self.suspects.len() == 2 * MOST_SUSPECTS {
            self.keep_most_suspicious();
        }
    }

    pub fn take_suspects(&mut self) -> Vec<Vec<f64>> {
        self.keep_most_suspicious();
        self.suspects.drain(..).map(|(_, point)| point).collect()
    }

    fn keep_most_suspicious(&mut self) {
        self.suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.suspects.truncate(MOST_SUSPECTS);
    }

    fn has_room(&self) -> bool {
        self.cases < MOST_CASES && self.nodes < MOST_NODES
    }
}

/// Where a task stands in the proof.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// How many tactics lead to it. At zero, what meets its facts is a counterexample.
    pub depth: u32,
    /// Whether it is a side of a kink or of a condition, whose parent is also tried whole.
    pub is_side: bool,
}

pub enum Task {
    Conjecture(Box<Conjecture>, Role),
    Case(Box<Case>, Role),
    Boxes(Box<Boxes>),
    /// Becomes the attempts that the tactics make of a case.
    Tactics(Box<Analysis>, Role),
    /// Becomes what is left of a case once algebra has certified its sign.
    Certificate(Box<Analysis>, Role),
    Group(Box<Group>),
    Done(Status),
}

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
    /// Each with the work that it has had, over its weight.
    members: Vec<(Task, u64, u64)>,
    evidence: Evidence,
}

impl Task {
    pub fn root(conjecture: Conjecture) -> Self {
        Self::Conjecture(conjecture.into(), Role { depth: 0, is_side: false })
    }

    pub fn group(
        need: Need,
        technique: Option<Technique>,
        members: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::weighted(need, technique, members.into_iter().map(|member| (member, 1)))
    }

    fn weighted(
        need: Need,
        technique: Option<Technique>,
        members: impl IntoIterator<Item = (Self, u64)>,
    ) -> Self {
        // What cannot be interrupted waits until the others have had their chance.
        let handicap =
            |member: &Self| if matches!(member, Self::Certificate(..)) { 25 * TURN } else { 0 };
        let members =
            members.into_iter().map(|(member, weight)| (handicap(&member), member, weight));
        let members = members.map(|(spent, member, weight)| (member, spent, weight)).collect();
        let evidence =
            Evidence { techniques: technique.into_iter().collect(), ..Evidence::default() };
        Self::Group(Group { need, members, evidence }.into())
    }

    fn closed(techniques: impl IntoIterator<Item = Technique>) -> Self {
        Self::Done(Status::Closed(Evidence::at_once(techniques)))
    }

    pub fn run(&mut self, shared: &mut Shared, budget: &mut Budget) -> Status {
        loop {
            let status = match self {
                Self::Done(status) => return status.clone(),
                _ if budget.is_over() => return Status::Open,
                Self::Boxes(boxes) => boxes.run(shared, budget),
                Self::Group(group) => group.run(shared, budget),
                _ => {
                    *self =
                        std::mem::replace(self, Self::Done(Status::Stuck)).expanded(shared, budget);
                    continue;
                }
            };
            if !matches!(status, Status::Open) {
                *self = Self::Done(status);
            }
        }
    }

    fn expanded(self, shared: &mut Shared, budget: &mut Budget) -> Self {
        match self {
            Self::Conjecture(conjecture, role) => of_conjecture(*conjecture, role, shared, budget),
            Self::Case(case, role) => of_case(*case, role, budget).unwrap_or_else(|closed| closed),
            Self::Tactics(analysis, role) => {
                Self::group(Need::Any, None, tactics::attempts(*analysis, role, budget))
            }
            Self::Certificate(analysis, role) => {
                tactics::certified(&analysis, role, budget).unwrap_or(Self::Done(Status::Stuck))
            }
            _ => self,
        }
    }
}

/// Simplifies a conjecture, and splits it into cases as far as there is room.
fn of_conjecture(
    mut conjecture: Conjecture,
    role: Role,
    shared: &mut Shared,
    budget: &mut Budget,
) -> Task {
    (shared.cases, shared.nodes) = (shared.cases + 1, shared.nodes + conjecture.dag.len());
    let Some(ranges) = conjecture.contract(budget) else {
        return Task::closed([Technique::Intervals]);
    };
    budget.spend(2 * COPY_WORK * conjecture.dag.len() as u64);
    let mut conjecture = rewrite(&conjecture, &ranges, false);
    let Some(ranges) = conjecture.contract(budget) else {
        return Task::closed([Technique::Symmetry]);
    };
    let parts = |parts: [Conjecture; 2], role| {
        Task::group(Need::All, None, parts.map(|part| Task::Conjecture(part.into(), role)))
    };
    let logic = shared.has_room().then(|| conjecture.split_logic()).flatten();
    let sides = match logic {
        Some((cases, true)) => return parts(cases, role),
        // A disjunction on the way to the claim seldom matters to it.
        Some((cases, false)) => Some(cases),
        None if !shared.has_room() => None,
        None => conjecture.split_kink(&ranges).or_else(|| conjecture.split_hole(&ranges)),
    };
    let sides = sides.map(|sides| parts(sides, Role { is_side: true, ..role }));
    let scaled = tactics::scaled(&conjecture, &ranges, role, budget);
    budget.spend(2 * COPY_WORK * conjecture.dag.len() as u64);
    let case = Case::new(&conjecture);
    let whole = match (&sides, role.is_side) {
        (Some(_), true) => examine_whole(&mut Analysis::new(case), budget).map(|()| None),
        _ => of_case(case, role, budget).map(Some),
    };
    match whole {
        Ok(whole) => Task::weighted(
            Need::Any,
            None,
            [(scaled, 2), (sides, 4), (whole, 1)]
                .into_iter()
                .filter_map(|(task, weight)| Some((task?, weight))),
        ),
        Err(closed) => closed,
    }
}

/// The attempts at a case, or else its proof.
fn of_case(case: Case, role: Role, budget: &mut Budget) -> Result<Task, Task> {
    budget.spend(COPY_WORK * case.dag().len() as u64);
    let mut analysis = Analysis::new(case);
    examine_whole(&mut analysis, budget)?;
    if let Some(case) = forms::with_forms(&analysis, budget) {
        analysis = Analysis::new(case);
        analysis.used.insert(Technique::Algebra);
        examine_whole(&mut analysis, budget)?;
    }
    let tactics = Task::Tactics(analysis.clone().into(), role);
    Ok(Task::group(Need::Any, None, [Task::Boxes(Boxes::new(analysis, role).into()), tactics]))
}

/// Analyses a case's whole box, and shrinks it.
fn examine_whole(analysis: &mut Analysis, budget: &mut Budget) -> Result<(), Task> {
    let mut domain: Vec<Range> = analysis.case.domain.clone();
    let space = space(analysis.variables.len(), 1);
    let finding = analysis
        .contract(&mut domain, budget)
        .and_then(|()| analysis.examine(&mut domain, &space, budget));
    finding.map_err(|technique| Task::closed(analysis.used.iter().copied().chain([technique])))?;
    analysis.case.domain = domain;
    Ok(())
}

impl Group {
    /// Gives turns to whichever member has had the least, and longer ones as time goes on.
    fn run(&mut self, shared: &mut Shared, budget: &mut Budget) -> Status {
        loop {
            let Some(next) =
                (0..self.members.len()).min_by_key(|&k| self.members[k].1 / self.members[k].2)
            else {
                return if self.need == Need::Any {
                    Status::Stuck
                } else {
                    Status::Closed(self.evidence.clone())
                };
            };
            if budget.is_over() {
                return Status::Open;
            }
            let (member, spent, _) = &mut self.members[next];
            let before = budget.spent();
            let status = budget.lend(TURN.max(*spent / 4), |budget| member.run(shared, budget));
            *spent += budget.spent() - before;
            match (status, self.need) {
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
