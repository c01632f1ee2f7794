//! A property at one choice of tensor lengths, and what each round does with it.

use floatproof_ir::Judgement;

use super::exhaust::{Exhausted, Exhaustion};
use super::solver::{Answer, Proof, Solver};
use super::task::Clock;
use crate::budget::Budget;
use crate::options::{Mode, Options};
use crate::outcome::Method;
use crate::sample::{Sampler, Tally};
use crate::search::Quarry;
use crate::subject::Subject;

/// The work of the solver, and of the sampler, up to the end of round 1. Round 0 is one batch.
const FIRST_QUOTA: u64 = 400_000;

pub enum State {
    Open,
    Refuted(Method, Vec<f64>),
    Proved(Method, Proof),
    Vacuous(Proof),
}

pub struct Case<'a> {
    pub subject: Subject<'a>,
    pub lengths: Vec<usize>,
    pub sampler: Sampler,
    /// It looks for a witness until there is one, and then for a failure.
    pub solver: Option<Solver>,
    pub state: State,
    /// Whether the search found a covered input that reaches an assertion.
    has_witness: bool,
    options: &'a Options,
    exhaustion: Option<Exhaustion>,
    /// The work that the solver has done, and may do in all.
    spent: u64,
    effort: u64,
    is_solver_done: bool,
}

impl<'a> Case<'a> {
    /// The case at `position` among `count`, which share the samples and the effort.
    pub fn new(
        subject: Subject<'a>,
        lengths: Vec<usize>,
        options: &'a Options,
        position: usize,
        count: usize,
    ) -> Self {
        let (position, share) = (position as u64, count as u64);
        let samples = options.samples / share + u64::from(position < options.samples % share);
        let effort = (options.effort * Budget::PER_EFFORT as f64) as u64 / share;
        let mut sampler = Sampler::new(&subject, options.seed, samples, count);
        sampler.limit(if options.limits_sampler { effort } else { u64::MAX });
        let is_solver_done = options.mode == Mode::FuzzOnly;
        let is_empty = sampler.source.is_empty() && !subject.has_wide_inputs();
        Self {
            exhaustion: Exhaustion::new(&subject, &sampler).filter(|_| !is_solver_done),
            subject,
            lengths,
            sampler,
            solver: None,
            state: if is_empty { State::Vacuous(Proof::default()) } else { State::Open },
            has_witness: false,
            options,
            spent: 0,
            effort,
            is_solver_done,
        }
    }

    /// Whether some covered input is known to reach an assertion.
    pub fn is_reached(&self) -> bool {
        self.has_witness || self.sampler.tally.reached
    }

    /// The covered inputs that were run to their end.
    pub fn samples(&self) -> u64 {
        self.sampler.tally.finished.max(self.has_witness.into())
    }

    pub fn has_work_left(&self) -> bool {
        self.is_open() && !(self.sampler.is_done() && self.is_solver_done)
    }

    fn is_open(&self) -> bool {
        matches!(self.state, State::Open)
    }

    pub fn advance(&mut self, round: u32, clock: &mut Clock<'_>) {
        let quota = round.checked_sub(1).map_or(1, |r| FIRST_QUOTA.saturating_mul(1 << r.min(63)));
        // An empty precondition is proved so sooner than the sampler gives up on it.
        let is_solver_first = round == 1 || !self.is_reached();
        if round > 0 && is_solver_first {
            self.solve(quota, clock);
        }
        self.sample(quota, round == 0, clock);
        if round > 0 && !is_solver_first {
            self.solve(quota, clock);
        }
    }

    /// Samples until the sampler's work so far reaches `quota`.
    fn sample(&mut self, quota: u64, is_first: bool, clock: &mut Clock<'_>) {
        while self.is_open() && !self.sampler.is_done() && self.sampler.work() < quota {
            if clock.is_stopped() && !is_first {
                return;
            }
            let elsewhere = self.sampler.step(&self.subject, &clock.budget(u64::MAX));
            clock.excuse(elsewhere);
            if let Some(point) = &self.sampler.tally.failure {
                self.state = State::Refuted(Method::Sampler, point.clone());
            }
        }
    }

    /// Solves until the solver's work so far reaches `quota`.
    fn solve(&mut self, quota: u64, clock: &Clock<'_>) {
        if !self.is_open() || self.is_solver_done || clock.is_stopped() {
            return;
        }
        let mut budget = clock.budget(self.effort.saturating_sub(self.spent));
        let share = quota.saturating_sub(self.spent);
        let is_idle = !self.run_solver(share, &mut budget);
        if self.is_open() {
            self.exhaust(if is_idle { self.effort } else { quota }, &mut budget);
        }
        self.spent = self.spent.saturating_add(budget.spent());
        self.is_solver_done = is_idle || self.spent.max(quota / 4) >= self.effort;
        if self.is_open() && self.is_solver_done {
            self.last_resort(clock);
        }
    }

    /// Returns false if more work would not help.
    fn run_solver(&mut self, share: u64, budget: &mut Budget) -> bool {
        let quarry = if self.is_reached() { Quarry::Failure } else { Quarry::Witness };
        let Tally { finished, starved, unknown, .. } = self.sampler.tally;
        if self.subject.obstacle.is_some() && finished + starved + unknown > 0 {
            // Without the body, the solver could only tell whether any input is covered.
            return false;
        }
        if self.solver.as_ref().is_none_or(|solver| solver.quarry != quarry) {
            self.solver = Solver::new(&self.subject, quarry, self.options.seed);
        }
        let Some(solver) = &mut self.solver else { return false };
        match (solver.run(&self.subject, &self.sampler, share, budget), quarry) {
            (Answer::Open, _) => {}
            (Answer::Stuck, _) => return quarry == Quarry::Witness && !self.sampler.is_done(),
            (Answer::None(proof), Quarry::Failure) => {
                self.state = State::Proved(Method::Solver, proof)
            }
            (Answer::None(proof), Quarry::Witness) => self.state = State::Vacuous(proof),
            (Answer::Found(finding), _) if finding.judgement == Judgement::Holds => {
                self.has_witness = true
            }
            (Answer::Found(finding), _) => {
                self.state = State::Refuted(Method::Solver, finding.point)
            }
        }
        true
    }

    /// Tries every input, once the prover has had as much work as that takes: its proofs assume
    /// less.
    fn exhaust(&mut self, quota: u64, budget: &mut Budget) {
        let Some(exhaustion) = &self.exhaustion else { return };
        let Some(way) = exhaustion.way_within(quota, budget.left(), self.effort, &self.subject)
        else {
            return;
        };
        self.state = match exhaustion.run(way, &self.subject, &self.sampler, budget) {
            Exhausted::Fails(point) => State::Refuted(Method::Solver, point),
            Exhausted::Holds(proof) => State::Proved(Method::Solver, proof),
            Exhausted::NeverReached(proof) => State::Vacuous(proof),
            Exhausted::Unfinished => State::Open,
        };
        self.exhaustion = None;
    }

    /// The last stage, for what the solver leaves open when its effort is spent. A property
    /// without inputs is decided by its one run, however long that is.
    fn last_resort(&mut self, clock: &Clock<'_>) {
        if self.subject.goal.domain.is_empty() {
            self.effort = Budget::PER_EFFORT;
            self.exhaust(self.effort, &mut clock.budget(self.effort));
        }
    }
}
