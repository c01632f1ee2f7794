//! `prove`: proves or refutes every property.

mod instance;
mod join;
mod schedule;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use floatproof_engine::Options;
use floatproof_ir::Severity;

use self::join::join;
use self::schedule::Schedule;
use crate::range::Ranges;
use crate::unit::{Demand, EntryId, Unit};
use crate::{Batch, Finding, Problem, Range, Report, Verdict};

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
    /// Whether it is forbidden to run the user's code.
    pub no_replay: bool,
    /// Whether a failure is only noted, as `unchecked` and in doubt, which saves shrinking it.
    pub(crate) is_terse: bool,
}

pub fn run(batch: &Batch, settings: &Settings) -> Report {
    if let Some(folder) = &settings.options.emit_smt
        && let Err(error) = std::fs::create_dir_all(folder)
    {
        return Report::of(Problem::in_file(folder, format!("cannot make this folder: {error}")));
    }
    let (ranges, found_any) = (Ranges::new(&settings.ranges), AtomicBool::new(false));
    let prover = Prover { batch, settings, ranges, found_any };
    let demand = Demand { runs_code: !settings.no_replay, ..Demand::PROPERTIES };
    let mut report = batch.run(demand, |position, unit| prover.file(position, unit));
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

/// The findings of some properties, without running the user's code. Those that cannot be run go
/// straight to the report.
pub(crate) fn unreplayed(
    batch: &Batch,
    options: Options,
    unit: &Unit,
    properties: &[EntryId],
    report: &mut Report,
) -> Vec<(EntryId, Finding)> {
    let settings = &Settings { options, no_replay: true, ..Settings::default() };
    let prover = Prover { batch, settings, ranges: Ranges::new(&[]), found_any: false.into() };
    let mut runnable = properties.to_vec();
    runnable.retain(|&it| unit.refusal(it).map(|why| not_run(unit, it, why, report)).is_none());
    let mut decided = prover.decide(0, unit, &runnable, report);
    decided.sort_by_key(|(entry, _)| *entry);
    decided
}

pub(crate) fn no_property() -> Problem {
    let help = Some(format!("{NAMING}; `suggest` proposes some, and `scan` needs none"));
    Problem { help, ..Problem::general("no property was found") }
}

/// Decides one property by itself. `None` if that was interrupted.
pub(crate) fn decide_one(unit: &Unit, entry: EntryId, settings: &Settings) -> Option<Finding> {
    let options = settings.options.clone();
    let schedule = Schedule { unit, settings, options, progress: &|| () };
    join(&unit[entry], schedule.shared_by(entry).run(&[entry], &mut Vec::new()))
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
        let (mut runnable, mut ranges) = (Vec::new(), HashMap::new());
        for (number, entry) in self.properties(unit).into_iter().enumerate() {
            let ids = unit.ids(entry);
            let narrowed = self.ranges.narrow(unit, &ids);
            // `--first` ties the properties of a file together, so they stay in one shard.
            let number = if self.settings.options.first { 0 } else { number };
            match unit.refusal(entry) {
                _ if !self.batch.shard.holds(position + number) => {}
                None => runnable.push(entry),
                Some(refusal) => not_run(unit, entry, refusal, &mut report),
            }
            ranges.insert(entry, narrowed);
        }
        let mut decided = self.decide(position, unit, &runnable, &mut report);
        decided.sort_by_key(|(entry, _)| *entry);
        report.unfinished = runnable.len() - decided.len();
        for (entry, finding) in decided {
            let place = finding
                .place
                .filter(|_| matches!(finding.verdict, Verdict::Vacuous | Verdict::Unchecked));
            let ranges = ranges.remove(&entry).unwrap_or_default();
            report.findings.push(Finding { ranges, place, ..finding });
        }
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
    ///
    /// Those with one instance share a schedule. The instances of any other have their own, in
    /// which they share its samples and its effort, and the first to be refuted ends the rest.
    fn decide(
        &self,
        position: usize,
        unit: &Unit,
        entries: &[EntryId],
        report: &mut Report,
    ) -> Vec<(EntryId, Finding)> {
        let mut options = self.settings.options.clone();
        options.cancel = self.batch.cancel.clone();
        options.emit_smt = options.emit_smt.map(|to| query_prefix(&to, position, &unit.path));
        let (single, several): (Vec<EntryId>, Vec<_>) =
            entries.iter().partition(|&&entry| unit[entry].instances.len() == 1);
        let progress = || _ = self.batch.progress.properties.fetch_add(1, Relaxed);
        let schedule = Schedule { unit, settings: self.settings, options, progress: &progress };
        let parts = schedule.run(&single, &mut report.problems);
        let joined = single.iter().zip(parts).map(|(&it, part)| (it, join(&unit[it], vec![part])));
        let mut decided: Vec<_> = joined.filter_map(|(it, finding)| Some((it, finding?))).collect();
        for entry in several {
            let is_refuted = |(_, finding): &(_, Finding)| finding.verdict == Verdict::Refuted;
            let finding = if self.settings.options.first && decided.iter().any(is_refuted) {
                Some(instance::skipped(unit, entry))
            } else {
                join(&unit[entry], schedule.shared_by(entry).run(&[entry], &mut report.problems))
            };
            decided.extend(finding.map(|finding| (entry, finding)));
            progress();
        }
        decided
    }

    fn report_absences(&self, report: &mut Report) {
        if !self.found_any.load(Relaxed) {
            report.problems.push(no_property());
            return;
        }
        report.problems.extend(self.ranges.unused("property"));
    }
}

pub(crate) const NAMING: &str = "a property is a function whose name starts with `prop_`";

/// A type error is a finding about the user's code, and so is what it keeps from running.
/// Any other obstacle means that the job could not be done.
fn not_run(unit: &Unit, entry: EntryId, refusal: String, report: &mut Report) {
    if unit.is_ill_typed() {
        report.problems.push(unit.not_run(entry, &refusal));
    } else {
        let span = unit[entry].obstacle.as_ref().map_or(unit[entry].header.span, |it| it.span);
        let place = Some(unit.source.place(span));
        report.findings.push(Finding {
            message: refusal,
            place,
            ..Finding::unchecked(unit, entry)
        });
    }
}

/// The position keeps apart files of one name in different folders.
fn query_prefix(folder: &Path, position: usize, file: &Path) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(60);
    folder.join(format!("{}-{}-", position + 1, plain.collect::<String>()))
}
