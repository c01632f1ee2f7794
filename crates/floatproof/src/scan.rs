//! `scan`: finds defects in functions that have no properties, and says which are worth a fix.

mod accuracy;
mod confidence;
mod describe;
mod draw;
mod entry;
mod examine;
mod fault;
mod fix;
mod goal;
mod intent;
mod judge;
mod naive;
mod nature;
mod oddity;
mod remarks;
mod roots;
pub(crate) mod runner;
mod sensitivity;
mod shortcuts;
mod simplify;
mod steps;
pub(crate) mod subject;
mod survey;
mod suspicion;
pub(crate) mod syntax;
mod wording;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use floatproof_engine::{Options, Smt};
use rayon::prelude::*;

use self::entry::{Scanner, Target};
use self::fix::Dialect;
pub use self::judge::{Judgement, Suspect, acknowledges, judge};
use self::suspicion::Suspicion;
use crate::range::Ranges;
use crate::report::Scan;
use crate::unit::{Demand, Unit};
use crate::{Batch, Check, Finding, Problem, Range, Report, Severity, Standing, Verdict};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The samples and the effort are for each function. `mode`, `first` and `emit_smt` do not count.
    pub options: Options,
    pub checks: Vec<Check>,
    pub ranges: Vec<Range>,
    /// Whether findings count that need extreme inputs where no domain is stated.
    pub extreme: bool,
    /// Findings of less confidence are dismissed.
    pub min_confidence: f64,
    /// Whether dismissed findings stand among the others, and not in [`Report::dismissed`].
    pub show_dismissed: bool,
    /// Whether to run the user's code, to confirm each finding.
    pub replay: bool,
    /// Whether the text report lists every result.
    pub verbose: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let mut options = Options::default();
        (options.effort, options.samples, options.smt) = (0.2, 1000, Smt::Off);
        Self {
            options,
            checks: Check::SCANNED.into(),
            ranges: Vec::new(),
            extreme: false,
            min_confidence: confidence::DEFAULT_LEAST,
            show_dismissed: false,
            replay: false,
            verbose: false,
        }
    }
}

impl Settings {
    fn admits(&self, suspicion: &Suspicion) -> bool {
        (self.extreme || !suspicion.is_extreme())
            && suspicion.grounds.confidence() >= self.min_confidence
    }
}

pub fn run(batch: &Batch, settings: &Settings) -> Report {
    let mut settings = settings.clone();
    settings.checks =
        Check::SCANNED.into_iter().filter(|it| settings.checks.contains(it)).collect();
    let Options { mode, first, emit_smt, .. } = Options::default();
    let options = &mut settings.options;
    (options.mode, options.first, options.emit_smt, options.cancel) =
        (mode, first, emit_smt, batch.cancel.clone());
    let (ranges, found_any) = (Ranges::new(&settings.ranges), AtomicBool::new(false));
    let run = Run { batch, settings: &settings, ranges, found_any };
    let demand = Demand { runs_code: settings.replay, ..Demand::FUNCTIONS };
    let mut report = batch.run(demand, |position, unit| run.file(position, unit));
    report.functions.get_or_insert(0);
    report.run.command = "scan";
    report.run.slice.iter_mut().for_each(|slice| slice.is_by_file = true);
    report.scan = Some(Scan { is_verbose: settings.verbose, is_extreme: settings.extreme });
    roots::fold(&mut report.findings);
    if !settings.show_dismissed {
        report.dismissed = report.findings.extract_if(.., |it| is_dismissed(it)).collect();
    }
    if !batch.cancelled() {
        report.problems.extend(run.absences());
    }
    report
}

fn is_dismissed(finding: &Finding) -> bool {
    finding.verdict == Verdict::Refuted
        && finding.defect.as_ref().is_some_and(|it| it.standing == Standing::Dismissed)
}

struct Run<'a> {
    batch: &'a Batch,
    settings: &'a Settings,
    /// These two tell of all shards, so that each shard judges the request alike.
    ranges: Ranges<'a>,
    found_any: AtomicBool,
}

impl Run<'_> {
    /// Files are dealt out whole, as callers in one file share most of their root causes.
    fn file(&self, position: usize, unit: &mut Unit) -> Report {
        let (mut report, mut targets) = (Report::default(), self.targets(unit));
        targets.retain(|_| self.batch.shard.holds(position));
        targets.retain(|target| match unit.refusal(target.entry).filter(|_| unit.is_ill_typed()) {
            Some(why) => {
                report.problems.push(unit.not_run(target.entry, &why));
                false
            }
            None => true,
        });
        let (settings, dialect) = (self.settings, Dialect::of(&unit.path));
        let scanner = Scanner { unit, settings, options: &settings.options, dialect };
        let scanned =
            targets.par_iter().with_max_len(1).filter_map(|it| self.function(&scanner, it));
        let scanned: Vec<_> = scanned.collect();
        (report.functions, report.unfinished) =
            (Some(scanned.len()), targets.len() - scanned.len());
        for result in scanned {
            match result {
                Ok(findings) => report.findings.extend(findings),
                Err(problem) => report.problems.push(*problem),
            }
        }
        report.findings.sort_by_key(|finding| finding.line);
        report
    }

    fn targets(&self, unit: &mut Unit) -> Vec<Target> {
        let (properties, functions): (Vec<_>, Vec<_>) =
            unit.selected.iter().partition(|&&entry| unit[entry].header.is_property);
        for entry in properties.into_iter().filter(|entry| unit.named.contains(entry)) {
            let message =
                format!("`{}` is a property, which `prove` checks", unit[entry].header.name);
            unit.problems.push(unit.problem_at(entry, message));
        }
        // A file that is broken may well hold a function, and has an error to show already.
        self.found_any.fetch_or(!functions.is_empty() || !unit.is_understood(), Relaxed);
        functions.into_iter().map(|entry| Target::new(unit, entry, &self.ranges)).collect()
    }

    /// The results for one function, unless the run was interrupted.
    fn function(
        &self,
        scanner: &Scanner<'_>,
        target: &Target,
    ) -> Option<Result<Vec<Finding>, Box<Problem>>> {
        (!self.batch.cancelled()).then_some(())?;
        let start = Instant::now();
        let mut findings = catch_unwind(AssertUnwindSafe(|| scanner.scan(target))).map_err(|_| {
            let message =
                "internal error: floatproof failed on this function, which is a bug in it";
            Box::new(scanner.unit.problem_at(target.entry, message))
        });
        let seconds = start.elapsed().as_secs_f64();
        findings.iter_mut().flatten().for_each(|finding| finding.seconds = seconds);
        self.batch.progress.properties.fetch_add(1, Relaxed);
        (!self.batch.cancelled()).then_some(findings)
    }

    fn absences(&self) -> Vec<Problem> {
        match self.found_any.load(Relaxed) {
            true => self.ranges.unused("function"),
            false => vec![Problem {
                severity: Severity::Warning,
                ..Problem::general("no function was found")
            }],
        }
    }
}
