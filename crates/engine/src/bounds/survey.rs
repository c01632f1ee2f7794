//! Shares one function's effort among its figures.

use floatproof_num::{Context, Test};

use super::witness::Witnesses;
use super::{Bounds, Figure, Hazard, Witness};
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{NodeId, Relation};
use crate::goal::Goal;
use crate::lower::{self, Computed, Results, Unlowered};
use crate::options::Options;
use crate::prover::{Maximum, Objective, Progress, Prover};
use crate::subject::Subject;

/// An end of the range is close enough within this share of itself, or this share of the width.
const END_TOLERANCE: f64 = 1e-4;
const WIDTH_TOLERANCE: f64 = 1e-8;
/// An error is close enough within this share of the bound at a single input.
const ABSOLUTE_TOLERANCE: f64 = 0.02;
const RELATIVE_TOLERANCE: f64 = 0.25;
/// The most numbers of a result that each add to the effort for its range.
const MOST_PAID: usize = 16;
/// The points that are run before any search, and to help an end that is slow to settle.
const FIRST_POINTS: usize = 24;
const CLIMBS: u64 = 200;
/// The work that each search gets before any other way is tried.
const FIRST_WORK: u64 = 1_500_000;

pub struct Survey<'a> {
    subject: &'a Subject<'a>,
    witnesses: Witnesses<'a>,
    samples: u64,
    range_only: bool,
    explanation: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn new(subject: &'a Subject<'a>, options: &'a Options) -> Self {
        let witnesses = Witnesses::new(subject, options);
        let Options { samples, range_only, .. } = *options;
        Self { subject, witnesses, samples, range_only, explanation: Vec::new() }
    }

    pub fn run(mut self, budget: &mut Budget) -> Bounds {
        let subject = self.subject;
        share(budget, 10, |budget| self.witnesses.spread(FIRST_POINTS, budget));
        let goal = &subject.goal;
        let gap = goal.gap.as_ref().filter(|gap| {
            let met = Goal { fails: gap.is_met, ..goal.clone() };
            !share(budget, 4, |budget| self.refute(&met, budget))
        });
        let results = match (&subject.obstacle, gap) {
            (Some(note), _) => {
                let span = note.span.unwrap_or(subject.function().span);
                Err(Unlowered { reason: note.text.clone(), span })
            }
            (None, Some(gap)) => Err(gap.cause.clone()),
            (None, None) => lower::results(subject.program, subject.id, goal, budget),
        };
        match results {
            Ok(results) => self.certify(&results, budget),
            Err(why) => Bounds { obstacle: Some((why.reason, why.span)), ..self.sampled(budget) },
        }
    }

    /// What runs alone show.
    fn sampled(&mut self, budget: &mut Budget) -> Bounds {
        for (objective, parts) in
            [(Objective::High, 3), (Objective::Low, 2), (Objective::Absolute, 1)]
        {
            share(budget, parts, |budget| {
                self.witnesses.climb(objective, None, self.samples, budget)
            });
        }
        self.bounds([const { UNKNOWN }; 4], [false; 3])
    }

    fn certify(&mut self, results: &Results, budget: &mut Budget) -> Bounds {
        let Results { goal, rounded, exact } = results;
        // Each number of a tensor has its own algebra, so the range has effort for each.
        let count = rounded.scalars.len().clamp(1, MOST_PAID) as u64;
        let work = (budget.left() / 4).saturating_mul(count);
        let [high, low] = [Objective::High, Objective::Low].map(|objective| {
            budget.clone().advance(work, |budget| self.end(results, objective, budget))
        });
        let is_nan = |builder: &mut Builder, id| builder.test(Test::IsNan, Context::REAL, id);
        let never_nan = self.witnesses.nan.is_none()
            && share(budget, 4, |budget| self.refute(&question(results, is_nan), budget));
        let never_fails = self.witnesses.failure.is_none()
            && share(budget, 4, |budget| self.refute(goal, budget));
        let is_finite = high.certified < f64::INFINITY && low.certified < f64::INFINITY;
        let is_vacuous =
            high.certified.max(low.certified) == f64::NEG_INFINITY && never_nan && never_fails;
        let [absolute, relative] = match exact {
            _ if self.range_only => [UNKNOWN; 2],
            // An infinite result has no bound on its error, even at a pole, where the exact one is
            // undefined.
            _ if self.witnesses.infinity.is_some() => [const { UNBOUNDED }; 2],
            Ok(exact) if is_finite => {
                self.errors(results, exact, high.certified >= 0.0 && low.certified >= 0.0, budget)
            }
            _ => {
                self.witnesses.climb(Objective::Absolute, None, self.samples, budget);
                [UNKNOWN; 2]
            }
        };
        Bounds {
            is_vacuous: is_vacuous
                && (!rounded.scalars.is_empty() || is_never(goal, rounded.returns)),
            error_obstacle: exact.as_ref().err().map(|why| (why.reason.clone(), why.span)),
            assumptions: crate::prover::assumptions(goal),
            ..self.bounds([high, low, absolute, relative], [never_nan, is_finite, never_fails])
        }
    }

    /// Puts what was found beside what was certified, which is given as the maximum of each
    /// objective.
    fn bounds(&mut self, figures: [Figure; 4], is_absent: [bool; 3]) -> Bounds {
        let objectives =
            [Objective::High, Objective::Low, Objective::Absolute, Objective::Relative];
        let [high, low, absolute, relative] = objectives.map(|objective| Figure {
            found: self.witnesses.best(objective).cloned(),
            ..figures[objective as usize].clone()
        });
        let found = low.found.map(|it| Witness { value: -it.value, ..it });
        let Witnesses { nan, infinity, failure, .. } = &self.witnesses;
        let [nan, infinity, failure] =
            [(nan, 0), (infinity, 1), (failure, 2)].map(|(found, k)| match found {
                Some(inputs) => Hazard::Found(inputs.clone()),
                None if is_absent[k] => Hazard::Absent,
                None => Hazard::Possible,
            });
        Bounds {
            low: Figure { certified: -low.certified, found, ..low },
            high,
            absolute,
            relative,
            nan,
            infinity,
            failure,
            lengths: Vec::new(),
            is_vacuous: false,
            obstacle: None,
            error_obstacle: None,
            assumptions: Vec::new(),
            explanation: std::mem::take(&mut self.explanation),
            timed_out: false,
        }
    }

    /// One end of the range. Boxes close in on an isolated extreme; one that is reached along a
    /// curve, as a variance reaches zero, needs the prover's tactics.
    fn end(&mut self, results: &Results, objective: Objective, budget: &mut Budget) -> Figure {
        let Results { goal, rounded, .. } = results;
        let pairs = rounded.scalars.iter().map(|&id| [id, id]);
        let mut maximum = Maximum::new(goal, &[goal.covered, rounded.returns], pairs, objective);
        if self.range_only {
            self.advance(&mut maximum, objective, budget.left(), budget);
            return self.figure(&maximum, objective, ending(&maximum));
        }
        self.advance(&mut maximum, objective, FIRST_WORK.min(budget.left() / 4), budget);
        if !maximum.is_done() {
            share(budget, 8, |budget| {
                self.witnesses.climb(objective, maximum.peak(), CLIMBS, budget)
            });
            self.advance(&mut maximum, objective, budget.left() / 4, budget);
        }
        let (floor, target) = (maximum.floor(), maximum.target());
        let round = round_between(floor, target).filter(|&round| round < maximum.bound());
        let work =
            if maximum.is_done() { FIRST_WORK.min(budget.left()) } else { budget.left() / 3 };
        let loose = Some(target).filter(|target| target.is_finite() && !maximum.is_done());
        for end in round.into_iter().chain(loose) {
            if budget.lend(work, |budget| self.refute(&beyond(results, objective, end), budget)) {
                let figure = self.figure(&maximum, objective, ", then the prover");
                return Figure { certified: end, is_final: true, ..figure };
            }
        }
        self.advance(&mut maximum, objective, budget.left(), budget);
        self.figure(&maximum, objective, ending(&maximum))
    }

    /// Goes on with an end's search, from the best that runs have shown.
    fn advance(
        &mut self,
        maximum: &mut Maximum,
        objective: Objective,
        work: u64,
        budget: &mut Budget,
    ) {
        let found =
            |objective| self.witnesses.best(objective).map_or(f64::NEG_INFINITY, |it| it.value);
        // Where the inputs span every magnitude, the width says nothing of what is small.
        let width = (found(Objective::High) + found(Objective::Low)).clamp(0.0, 1e4);
        maximum.set_tolerance(END_TOLERANCE, WIDTH_TOLERANCE * width);
        maximum.raise_floor(found(objective));
        budget.lend(work, |budget| maximum.run(budget));
        if let Some(peak) = maximum.peak() {
            self.witnesses.run(peak, !self.range_only, budget);
        }
    }

    fn errors(
        &mut self,
        results: &Results,
        exact: &Computed,
        spans_zero: bool,
        budget: &mut Budget,
    ) -> [Figure; 2] {
        let absolute = budget.lend(budget.left() / 2, |budget| {
            self.error(results, exact, Objective::Absolute, budget)
        });
        // Near a zero a relative error seldom has a bound, and looking for one takes long.
        let work = if spans_zero { FIRST_WORK / 4 } else { budget.left() / 3 };
        [
            absolute,
            budget.lend(work, |budget| self.error(results, exact, Objective::Relative, budget)),
        ]
    }

    fn error(
        &mut self,
        results: &Results,
        exact: &Computed,
        objective: Objective,
        budget: &mut Budget,
    ) -> Figure {
        let Results { goal, rounded, .. } = results;
        let pairs = rounded.scalars.iter().zip(&exact.scalars).map(|(&a, &b)| [a, b]);
        let mut maximum =
            Maximum::new(goal, &[goal.covered, rounded.returns, exact.returns], pairs, objective);
        let is_absolute = objective == Objective::Absolute;
        maximum
            .set_tolerance(if is_absolute { ABSOLUTE_TOLERANCE } else { RELATIVE_TOLERANCE }, 0.0);
        maximum.raise_floor(self.witnesses.best(objective).map_or(0.0, |it| it.value));
        budget.lend(budget.left() / 4 * 3, |budget| maximum.run(budget));
        if let Some(peak) = maximum.peak() {
            self.witnesses.run(peak, true, budget);
        }
        self.witnesses.climb(objective, maximum.peak(), self.samples / 2, budget);
        let figure = self.figure(&maximum, objective, ending(&maximum));
        Figure { certified: figure.certified.max(0.0), ..figure }
    }

    fn figure(&mut self, maximum: &Maximum, objective: Objective, ending: &str) -> Figure {
        let (certified, is_final) = (maximum.bound(), maximum.is_done());
        let boxes = if maximum.boxes() == 1 { "box" } else { "boxes" };
        self.explanation.push(format!("{}: {} {boxes}{ending}", name(objective), maximum.boxes()));
        let singularity = maximum.singularity().map(|point| self.witnesses.arguments(point));
        Figure { certified, found: None, singularity, is_final }
    }

    /// Whether no covered input fails. What the prover suspects is run.
    fn refute(&mut self, goal: &Goal, budget: &mut Budget) -> bool {
        if is_never(goal, goal.fails) || is_never(goal, goal.covered) {
            return true;
        }
        let mut prover = Prover::new(goal);
        let is_proved = prover.run(budget) == Progress::Proved;
        for point in prover.take_suspects().iter().take(if is_proved { 0 } else { 4 }) {
            self.witnesses.run(point, false, budget);
        }
        is_proved
    }
}

const UNKNOWN: Figure =
    Figure { certified: f64::INFINITY, found: None, singularity: None, is_final: false };

const UNBOUNDED: Figure =
    Figure { certified: f64::INFINITY, found: None, singularity: None, is_final: true };

/// Runs a task on one of so many parts of what is left.
fn share<T>(budget: &mut Budget, parts: u64, task: impl FnOnce(&mut Budget) -> T) -> T {
    budget.lend(budget.left() / parts, task)
}

fn ending(maximum: &Maximum) -> &'static str {
    if maximum.is_done() { "" } else { ", until its effort ran out" }
}

/// Zero, or a number of one digit, from `low` to `high`. Users care on which side of it an end is.
fn round_between(low: f64, high: f64) -> Option<f64> {
    let digit: f64 = format!("{high:.0e}").parse().unwrap_or(0.0);
    [0.0, digit].into_iter().find(|round| round.is_finite() && (low..=high).contains(round))
}

fn name(objective: Objective) -> &'static str {
    match objective {
        Objective::High => "high end",
        Objective::Low => "low end",
        Objective::Absolute => "absolute error",
        Objective::Relative => "relative error",
    }
}

fn is_never(goal: &Goal, condition: NodeId) -> bool {
    goal.dag[condition] == crate::dag::Node::Bool(false)
}

/// A goal that fails where a run returns a scalar of which `is_bad` holds.
fn question(results: &Results, is_bad: impl Fn(&mut Builder, NodeId) -> NodeId) -> Goal {
    let Results { goal, rounded, .. } = results;
    let mut builder = goal.reopen();
    let mut fails = builder.bool(false);
    for &id in &rounded.scalars {
        let bad = is_bad(&mut builder, id);
        fails = builder.or(fails, bad);
    }
    let covered = builder.and(goal.covered, rounded.returns);
    Goal { dag: builder.dag, covered, fails, reached: fails, ..goal.clone() }.compacted()
}

/// A goal that fails where an end's objective is above `target`.
fn beyond(results: &Results, objective: Objective, target: f64) -> Goal {
    question(results, |builder, id| {
        let is_high = objective == Objective::High;
        let end = builder.constant(if is_high { target } else { -target });
        let [below, above] = if is_high { [end, id] } else { [id, end] };
        builder.compare(Relation::Less, below, above)
    })
}
