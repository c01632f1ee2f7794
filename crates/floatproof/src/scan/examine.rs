//! All the checks on one subject: the survey first, then the engine, then validation.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_engine::{Method, Options, Outcome, Smt, Verdict, bounds};
use floatproof_ir::{ExprKind, Span};

use super::accuracy;
use super::confidence::Standpoint;
use super::fault::{Fault, Symptom};
use super::goal::{Goal, Region};
use super::oddity::{Oddity, PLAIN};
use super::runner::{End, RUN_WORK, Runner};
use super::sensitivity;
use super::shortcuts;
use super::subject::{MAIN, Subject, point_of};
use super::survey::{Sighting, Survey};
use super::suspicion::Suspicion;
use crate::Check;

/// Where the engine looks if no domain is stated: at positive inputs, then at any sign.
const REGIONS: [Region; 2] = [
    Region { floats: [1.0 / PLAIN, PLAIN], integers: [1.0, 100.0] },
    Region { floats: [-256.0, 256.0], integers: [-100.0, 100.0] },
];
/// The shares of the effort: for a proof over a domain that is not stated, and for one search.
const OPEN_PROOF: f64 = 0.1;
const HUNT: f64 = 0.05;
const MOST_HUNTS: usize = 6;
/// The engine samples too, but the survey has done most of that.
const ENGINE_SAMPLES: u64 = 256;
/// The work of a run that the engine has seen to fail.
const MOST_RUN_WORK: u64 = 100_000_000;

/// What to look for.
#[derive(Clone)]
pub struct Inquiry<'a> {
    pub checks: &'a [Check],
    pub options: &'a Options,
    pub is_extreme: bool,
    pub standpoint: Standpoint,
}

/// What became of a check under which nothing failed.
#[derive(Clone, Debug)]
pub enum Absence {
    Proved(Method, Vec<String>),
    /// With what stood in the way of a proof.
    Tested(String),
}

#[derive(Default)]
pub struct Examination {
    pub suspicions: Vec<Suspicion>,
    pub absences: BTreeMap<Check, Absence>,
    pub survey: Survey,
    pub timed_out: bool,
}

pub fn examine(subject: &Subject, inquiry: &Inquiry<'_>) -> Examination {
    let mut runner = Runner::new(subject, inquiry.options);
    let survey = Survey::take(&mut runner, inquiry.options);
    let found = Examination { survey, ..Examination::default() };
    let mut examiner = Examiner { runner, subject, inquiry, found, solved: BTreeMap::new() };
    examiner.prove_or_find(Check::Finite);
    examiner.prove_or_find(Check::Exception);
    examiner.hunt();
    examiner.validate();
    examiner.accuracy();
    examiner.termination();
    examiner.found.timed_out |= examiner.runner.is_timed_out();
    examiner.found
}

struct Examiner<'a> {
    runner: Runner<'a>,
    subject: &'a Subject,
    inquiry: &'a Inquiry<'a>,
    found: Examination,
    /// The operations at which the engine found a failure, with the work of that run.
    solved: BTreeMap<(Check, Span), u64>,
}

impl Examiner<'_> {
    fn is_open(&self, check: Check) -> bool {
        self.inquiry.checks.contains(&check)
            && !matches!(self.found.absences.get(&check), Some(Absence::Proved(..)))
    }

    fn sightings(&self) -> impl Iterator<Item = &Sighting> {
        self.found.survey.sightings.values().flatten()
    }

    fn options(&self, share: f64) -> Options {
        let mut options = self.inquiry.options.clone();
        (options.effort, options.limits_sampler) = (options.effort * share, true);
        options.samples = options.samples.min(ENGINE_SAMPLES);
        options
    }

    /// Why the engine is not asked. With no limit on the inputs, a loop has none on its length.
    fn obstacle(&self) -> Option<&'static str> {
        let has_loop = self.subject.has(|kind| matches!(kind, ExprKind::While { .. }));
        match self.subject.is_fully_stated() {
            false if has_loop => {
                Some("no proof was attempted: it has a loop, and no stated domain")
            }
            _ => None,
        }
    }

    fn goal(&self, is_wanted: impl Fn(Check) -> bool) -> Goal {
        let rank = || shortcuts::result_rank(self.subject, &self.found.survey);
        let (finite, exception) =
            (is_wanted(Check::Finite).then(rank), is_wanted(Check::Exception));
        Goal { finite, exception, ..Goal::default() }
    }

    fn prove_or_find(&mut self, check: Check) {
        if !self.is_open(check) {
            return;
        }
        let first = self.sightings().map(|it| &it.fault).find(|fault| fault.check == check);
        let absence = match self.obstacle() {
            _ if first.is_some() => Absence::Tested(ON_PURPOSE.into()),
            _ if check == Check::Exception && shortcuts::cannot_fail(self.subject) => {
                Absence::Proved(Method::Solver, Vec::new())
            }
            Some(obstacle) => Absence::Tested(obstacle.into()),
            None => self.prove(check),
        };
        self.found.absences.insert(check, absence);
    }

    fn prove(&mut self, check: Check) -> Absence {
        let options = self.options(if self.subject.is_fully_stated() { 1.0 } else { OPEN_PROOF });
        let outcome = self.goal(|other| other == check).ask(self.subject, &options);
        self.found.survey.finished += outcome.samples;
        match (self.take(&outcome), outcome.verdict) {
            (Some(fault), _) if fault.symptom == Symptom::Deliberate => {
                Absence::Tested(ON_PURPOSE.into())
            }
            (_, Verdict::Refuted(..)) => Absence::Tested("some runs fail in another way".into()),
            (_, Verdict::Proved(method)) => Absence::Proved(method, outcome.assumptions),
            _ => Absence::Tested(outcome.message),
        }
    }

    /// Keeps the engine's counterexample, if it fails here too.
    fn take(&mut self, outcome: &Outcome) -> Option<Fault> {
        self.found.timed_out |= outcome.timed_out;
        let Verdict::Refuted(_, arguments) = &outcome.verdict else { return None };
        let (point, before) = (point_of(arguments), self.runner.work());
        self.runner.allow(MOST_RUN_WORK);
        let fault = Fault::at(&mut self.runner, &point);
        self.runner.allow(RUN_WORK);
        let (fault, work) = (fault?, self.runner.work() - before);
        self.solved.insert((fault.check, fault.site), work);
        let known = self.found.survey.sightings.entry((fault.check, fault.site)).or_default();
        known.insert(0, Sighting { point, fault: fault.clone() });
        Some(fault)
    }

    /// Asks the engine for failures at other operations than those that are known.
    fn hunt(&mut self) {
        let mut goal = self.goal(|check| self.is_open(check));
        let is_stated = self.subject.is_fully_stated();
        // An attempt at a proof over the same inputs has been a longer search already.
        let is_searched = is_stated && self.sightings().next().is_none();
        if (goal.finite.is_none() && !goal.exception) || is_searched || self.obstacle().is_some() {
            return;
        }
        goal.skips_unknown = true;
        let mut options = self.options(if is_stated { 4.0 * HUNT } else { HUNT });
        options.smt = Smt::Off;
        let mut regions: Vec<_> = REGIONS.into_iter().filter(|_| !is_stated).map(Some).collect();
        regions.extend((is_stated || self.inquiry.is_extreme).then_some(None));
        for region in regions {
            (goal.region, goal.known) = (region, self.known(region.is_none()));
            for _ in 0..MOST_HUNTS {
                let Some(fault) = self.take(&goal.ask(self.subject, &options)) else { break };
                if spans(&fault).filter(|&span| goal.known.insert(span)).count() == 0 {
                    break;
                }
            }
        }
    }

    fn known(&self, with_extreme: bool) -> BTreeSet<Span> {
        let counts = |it: &&Sighting| {
            with_extreme || Oddity::held_against(self.subject, &it.point).extreme == 0
        };
        self.sightings().filter(counts).flat_map(|it| spans(&it.fault)).collect()
    }

    fn validate(&mut self) {
        for (key, sightings) in &self.found.survey.sightings {
            if self.inquiry.checks.contains(&key.0) {
                let work = self.solved.get(key);
                self.runner.allow(work.map_or(0, |work| 2 * work).max(RUN_WORK));
                let best = Suspicion::best(&mut self.runner, sightings, self.inquiry.standpoint);
                let is_by_solver = work.is_some();
                self.found.suspicions.extend(best.map(|it| Suspicion { is_by_solver, ..it }));
            }
        }
        self.runner.allow(RUN_WORK);
    }

    fn accuracy(&mut self) {
        if !self.is_open(Check::Accuracy) {
            return;
        }
        let losses =
            accuracy::search(&mut self.runner, &self.found.survey, self.inquiry.is_extreme);
        let absence = losses.is_empty().then(|| self.prove_accuracy()).flatten();
        let untold = || Absence::Tested("no bound on the relative error was found".into());
        self.found.absences.insert(Check::Accuracy, absence.unwrap_or_else(untold));
        for loss in losses {
            let suspicion = Suspicion::of_loss(&mut self.runner, loss, self.inquiry.standpoint);
            self.found.suspicions.push(suspicion);
        }
    }

    /// A certified relative error under the tolerance of the finest format leaves no finding.
    fn prove_accuracy(&mut self) -> Option<Absence> {
        let units = shortcuts::contexts(self.subject).into_iter().map(sensitivity::unit);
        let unit = units.filter(|&unit| unit > 0.0).reduce(f64::min).unwrap_or(0.0);
        let is_boxed = |axis: [f64; 2]| axis.iter().all(|end| end.abs() < 1e30);
        self.subject.coordinates.iter().all(|it| is_boxed(it.axis.ends())).then_some(())?;
        let mut options = self.options(OPEN_PROOF);
        options.samples = 1;
        let bounds = bounds::compute(&self.subject.program, MAIN, &options).ok()?;
        // With no input on which both runs return, the bound would be about nothing.
        let is_certified = bounds.obstacle.is_none()
            && bounds.error_obstacle.is_none()
            && bounds.relative.found.is_some();
        (is_certified && bounds.relative.certified <= accuracy::tolerance(unit))
            .then_some(Absence::Proved(Method::Solver, bounds.assumptions))
    }

    fn termination(&mut self) {
        let absence = match self.found.survey.starved {
            _ if shortcuts::always_ends(self.subject) => {
                Absence::Proved(Method::Solver, Vec::new())
            }
            0 => Absence::Tested("no run came back to an earlier state".into()),
            count => Absence::Tested(format!("{count} runs were cut short for their length")),
        };
        self.found
            .absences
            .extend(self.is_open(Check::Termination).then_some((Check::Termination, absence)));
    }
}

const ON_PURPOSE: &str = "it returns an infinity or a NaN that is written in the code";

/// The operation to blame, and the one that raises.
fn spans(fault: &Fault) -> impl Iterator<Item = Span> + use<> {
    let raiser = if let End::Escaped(_, span) = fault.end { Some(span) } else { None };
    raiser.into_iter().chain([fault.site])
}
