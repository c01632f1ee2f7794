//! The tree of proof attempts.

use std::sync::Arc;

use floatproof_num::Range;

use super::analysis::Analysis;
use super::boxes::{Boxes, space};
use super::case::Case;
use super::conjecture::Conjecture;
use super::group::{Group, Member, Need, WEIGHT};
use super::report::{Evidence, Obstacle, Technique};
use super::rewrite::rewrite;
use super::slide::Slide;
use super::tactics::{Scouted, Tactic};
use super::{forms, tactics};
use crate::budget::Budget;

/// No more cases are made once there have been this many, or this many nodes in them.
const MOST_CASES: usize = 1200;
const MOST_NODES: usize = 1_500_000;
const MOST_SUSPECTS: usize = 128;
/// The least work for one turn.
pub const TURN: u64 = 40_000;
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
    /// Whether it is its parent with a constant for the round-off, so that the parent's costlier
    /// tactics would only be repeated on it.
    pub is_twin: bool,
}

impl Role {
    pub fn at(depth: u32) -> Self {
        Self { depth, is_side: false, is_twin: false }
    }
}

pub enum Task {
    Conjecture(Box<Conjecture>, Role),
    Case(Box<Case>, Role),
    Boxes(Box<Boxes>),
    /// Its group puts the attempts that the tactics make of a case in its place.
    Tactics(Box<Analysis>, Role),
    /// Its group starts again if longer work on the case finds more forms than so many.
    MoreForms(Box<Analysis>, usize, Role),
    /// Becomes what a costly tactic makes of a case.
    Deferred(Tactic, Arc<Scouted>, Role),
    Slide(Box<Slide>),
    Group(Box<Group>),
    Done(Status),
}

impl Task {
    pub fn root(conjecture: Conjecture) -> Self {
        Self::Conjecture(conjecture.into(), Role::at(0))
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
                Self::Slide(slide) => slide.run(shared, budget),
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

    /// The weight that it has earned by getting on.
    pub fn progress(&self) -> u64 {
        match self {
            Self::Boxes(boxes) => (8.0 * boxes.closed_share()) as u64,
            Self::Slide(slide) => slide.moves().min(4),
            Self::Group(group) => group.progress(),
            _ => 0,
        }
    }

    /// Runs for one turn, which is longer the more it has `spent`.
    pub fn take_turn(
        &mut self,
        spent: &mut u64,
        shared: &mut Shared,
        budget: &mut Budget,
    ) -> Status {
        let before = budget.spent();
        let status = budget.lend(TURN.max(*spent / 4), |budget| self.run(shared, budget));
        *spent += budget.spent() - before;
        status
    }

    fn expanded(self, shared: &mut Shared, budget: &mut Budget) -> Self {
        match self {
            Self::Conjecture(conjecture, role) => of_conjecture(*conjecture, role, shared, budget),
            Self::Case(case, role) => of_case(*case, role, budget).unwrap_or_else(|closed| closed),
            Self::Tactics(..) | Self::MoreForms(..) => Self::group(Need::Any, None, [self]),
            Self::Deferred(tactic, scouted, role) => {
                tactic(&scouted, role, budget).unwrap_or(Self::Done(Status::Stuck))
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
                .filter_map(|(task, weight)| Some(Member::new(task?, weight))),
        ),
        Err(closed) => closed,
    }
}

/// The attempts at a case, or else its proof.
fn of_case(case: Case, role: Role, budget: &mut Budget) -> Result<Task, Task> {
    budget.spend(COPY_WORK * case.dag().len() as u64);
    let mut analysis = Analysis::new(case);
    examine_whole(&mut analysis, budget)?;
    let quick = forms::with_forms(&analysis, forms::QUICK_WORK, budget);
    let found = quick.as_ref().map_or(0, Case::count_forms);
    let more = (forms::forms_work(&analysis) > forms::QUICK_WORK)
        .then(|| Task::MoreForms(analysis.clone().into(), found, role));
    let analysis = quick.map_or(Ok(analysis), |case| with_algebra(case, budget))?;
    let more = more.map(|task| Member::new(task, WEIGHT).after(50));
    Ok(Task::weighted(Need::Any, None, attempts(analysis, role).into_iter().chain(more)))
}

/// The analysis of a case that has forms, or else its proof.
pub fn with_algebra(case: Case, budget: &mut Budget) -> Result<Analysis, Task> {
    let mut analysis = Analysis::new(case);
    analysis.used.insert(Technique::Algebra);
    examine_whole(&mut analysis, budget).map(|()| analysis)
}

pub fn attempts(analysis: Analysis, role: Role) -> [Member; 2] {
    let tactics = Task::Tactics(analysis.clone().into(), role);
    [Task::Boxes(Boxes::new(analysis, role).into()), tactics].map(|task| Member::new(task, WEIGHT))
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
