//! `prove`: proves or refutes every property.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use floatproof_engine::{self as engine, Options, Outcome};
use floatproof_ir::{FunctionId, Severity, Value};
use rayon::prelude::*;

use crate::range::Ranges;
use crate::unit::{Demand, EntryId, Unit};
use crate::{Batch, Finding, Problem, Range, Report, Verdict, validate};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Here `emit_smt` is a folder, and the batch's `cancel` stands in for the options' own.
    pub options: Options,
    pub ranges: Vec<Range>,
    /// Whether `tested` counts as a failure.
    pub require_proof: bool,
    /// Whether findings keep the solver's explanation.
    pub explain: bool,
}

pub fn run(batch: &Batch, settings: &Settings) -> Report {
    if let Some(folder) = &settings.options.emit_smt
        && let Err(error) = std::fs::create_dir_all(folder)
    {
        return Report::of(Problem::in_file(folder, format!("cannot make this folder: {error}")));
    }
    let (ranges, found_any) = (Ranges::new(&settings.ranges), AtomicBool::new(false));
    let prover = Prover { batch, settings, ranges, found_any };
    let mut report = batch.run(Demand::PROPERTIES, |position, unit| prover.file(position, unit));
    (report.run.command, report.require_proof) = ("prove", settings.require_proof);
    report.run.slice.iter_mut().for_each(|slice| slice.is_by_file = settings.options.first);
    if let Some(name) = settings.options.smt.missing() {
        let problem = Problem::general(format!("the solver `{name}` was not found on PATH"));
        report.problems.push(Problem { severity: Severity::Warning, ..problem });
    }
    if !batch.cancelled() {
        prover.report_absences(&mut report);
    }
    report
}

struct Prover<'a> {
    batch: &'a Batch,
    settings: &'a Settings,
    /// These two tell of all shards, so that each shard judges the request alike.
    ranges: Ranges<'a>,
    found_any: AtomicBool,
}

impl Prover<'_> {
    fn file(&self, position: usize, unit: &mut Unit) -> Report {
        let mut report = Report::default();
        let mut runnable = Vec::new();
        for (number, entry) in self.properties(unit).into_iter().enumerate() {
            let ids = unit.ids(entry);
            let ranges = self.ranges.narrow(unit, &ids);
            // `--first` ties the properties of a file together, so they stay in one shard.
            let number = if self.settings.options.first { 0 } else { number };
            if !self.batch.shard.holds(position + number) {
                continue;
            }
            let finding = Finding { ranges, ..Finding::unchecked(unit, entry) };
            match unit.refusal(entry) {
                None => runnable.push((ids[0], finding)),
                Some(refusal) => not_run(unit, entry, refusal, finding, &mut report),
            }
        }
        let wanted = runnable.len();
        let decided = self.decide(position, unit, runnable, &mut report.problems);
        report.unfinished = wanted - decided.len();
        report.findings.extend(decided);
        report.findings.sort_by_key(|finding| finding.line);
        report
    }

    fn properties(&self, unit: &mut Unit) -> Vec<EntryId> {
        let (properties, others): (Vec<_>, Vec<_>) =
            unit.selected.iter().partition(|&&entry| unit[entry].header.is_property);
        for entry in others.into_iter().filter(|entry| unit.named.contains(entry)) {
            let problem =
                unit.problem_at(entry, format!("`{}` is no property", unit[entry].header.name));
            unit.problems.push(Problem { help: Some(NAMING.into()), ..problem });
        }
        // A file that is broken may well hold a property, and has an error to show already.
        self.found_any.fetch_or(!properties.is_empty() || !unit.is_understood(), Relaxed);
        properties
    }

    /// The findings of the properties that were not interrupted.
    fn decide(
        &self,
        position: usize,
        unit: &Unit,
        work: Vec<(FunctionId, Finding)>,
        problems: &mut Vec<Problem>,
    ) -> Vec<Finding> {
        if work.is_empty() {
            return Vec::new();
        }
        let mut options = self.settings.options.clone();
        options.cancel = self.batch.cancel.clone();
        options.emit_smt = options.emit_smt.map(|to| query_prefix(&to, position, &unit.path));
        let ids: Vec<_> = work.iter().map(|(id, _)| *id).collect();
        let finished = |_| _ = self.batch.progress.properties.fetch_add(1, Relaxed);
        let outcomes = engine::decide(&unit.program, &ids, &options, &finished);
        problems.extend(outcomes.iter().find_map(|o| o.problem.clone()).map(Problem::general));
        let pairs = work.into_par_iter().zip(outcomes);
        pairs.filter_map(|((id, blank), outcome)| self.conclude(unit, id, blank, outcome)).collect()
    }

    fn conclude(
        &self,
        unit: &Unit,
        id: FunctionId,
        blank: Finding,
        outcome: Outcome,
    ) -> Option<Finding> {
        let Outcome {
            verdict, mut message, span, samples, assumptions, timed_out, seconds, ..
        } = outcome;
        if let Some(span) = span {
            message += &format!(" ({})", unit.source.mention(span));
        }
        let explanation = if self.settings.explain { outcome.explanation } else { Vec::new() };
        let finding =
            Finding { message, samples, assumptions, explanation, timed_out, seconds, ..blank };
        let (verdict, method) = match verdict {
            engine::Verdict::Interrupted => return None,
            engine::Verdict::Refuted(method, inputs) => {
                return Some(refuted(
                    unit,
                    id,
                    inputs,
                    Finding { method: Some(method), ..finding },
                ));
            }
            engine::Verdict::Proved(method) => (Verdict::Proved, Some(method)),
            engine::Verdict::Tested => (Verdict::Tested, Some(engine::Method::Sampler)),
            engine::Verdict::Vacuous => (Verdict::Vacuous, Some(engine::Method::Solver)),
            engine::Verdict::Unchecked => (Verdict::Unchecked, None),
            engine::Verdict::Skipped => (Verdict::Skipped, None),
        };
        let place = matches!(verdict, Verdict::Vacuous | Verdict::Unchecked)
            .then(|| unit.source.place(span.unwrap_or(unit.program[id].span)));
        Some(Finding { verdict, method, place, ..finding })
    }

    fn report_absences(&self, report: &mut Report) {
        if !self.found_any.load(Relaxed) {
            let help = Some(NAMING.into());
            report.problems.push(Problem { help, ..Problem::general("no property was found") });
            return;
        }
        report.problems.extend(self.ranges.unused("property"));
    }
}

const NAMING: &str = "a property is a function whose name starts with `prop_`";

/// A type error is a finding about the user's code, and so is what it keeps from running.
/// Any other obstacle means that the job could not be done.
fn not_run(unit: &Unit, entry: EntryId, refusal: String, finding: Finding, report: &mut Report) {
    if unit.is_ill_typed() {
        report.problems.push(unit.not_run(entry, &refusal));
    } else {
        let span = unit[entry].obstacle.as_ref().map_or(unit[entry].header.span, |it| it.span);
        let place = Some(unit.source.place(span));
        report.findings.push(Finding { message: refusal, place, ..finding });
    }
}

/// A counterexample is reported only if it fails again here.
fn refuted(unit: &Unit, id: FunctionId, inputs: Vec<Value>, finding: Finding) -> Finding {
    let start = Instant::now();
    let confirmed = catch_unwind(AssertUnwindSafe(|| validate::confirm(unit, id, inputs)));
    let seconds = finding.seconds + start.elapsed().as_secs_f64();
    match confirmed {
        Ok(Some((message, counterexample))) => {
            let (verdict, counterexample) = (Verdict::Refuted, Some(counterexample));
            Finding { verdict, message, counterexample, seconds, ..finding }
        }
        _ => {
            let message = "internal error: a counterexample could not be reproduced".into();
            Finding { message, method: None, seconds, ..finding }
        }
    }
}

/// The position keeps apart files of one name in different folders.
fn query_prefix(folder: &Path, position: usize, file: &Path) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(60);
    folder.join(format!("{}-{}-", position + 1, plain.collect::<String>()))
}
