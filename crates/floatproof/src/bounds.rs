//! `bounds`: the certified range and round-off error of every function that is no property.

mod join;
mod origin;
mod wording;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use floatproof_engine::{Options, bounds as engine};
use floatproof_ir::{FunctionId, Severity};
use floatproof_lang::{Entry, Instance, Layout};
use rayon::prelude::*;

use crate::range::Ranges;
use crate::unit::{Demand, EntryId, Unit};
use crate::{Batch, Bound, Problem, Range, Report};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Of these, `effort`, `timeout`, `samples`, `seed`, `libm_ulps` and `range_only` count.
    pub options: Options,
    pub ranges: Vec<Range>,
    /// Whether the inputs are real numbers, whose rounding counts too.
    pub real_inputs: bool,
    /// Whether results say what each bound took.
    pub explain: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let mut options = Options::default();
        (options.effort, options.samples) = (0.2, 200);
        Self { options, ranges: Vec::new(), real_inputs: false, explain: false }
    }
}

pub fn run(batch: &Batch, settings: &Settings) -> Report {
    let mut options = settings.options.clone();
    options.cancel = batch.cancel.clone();
    let (ranges, found_any) = (Ranges::new(&settings.ranges), AtomicBool::new(false));
    let bounder = Bounder { batch, settings, options, ranges, found_any };
    let mut report = batch.run(Demand::FUNCTIONS, |position, unit| bounder.file(position, unit));
    report.run.command = "bounds";
    report.functions.get_or_insert(0);
    if !batch.cancelled() {
        report.problems.extend(bounder.absences());
    }
    report
}

struct Bounder<'a> {
    batch: &'a Batch,
    settings: &'a Settings,
    options: Options,
    /// These two tell of all shards, so that each shard judges the request alike.
    ranges: Ranges<'a>,
    found_any: AtomicBool,
}

impl Bounder<'_> {
    fn file(&self, position: usize, unit: &mut Unit) -> Report {
        let (mut report, mut work) = (Report::default(), Vec::new());
        for (number, entry) in self.functions(unit).into_iter().enumerate() {
            let (ids, blank) = self.prepare(unit, entry);
            match unit.refusal(entry) {
                _ if !self.batch.shard.holds(position + number) => {}
                Some(why) if unit.is_ill_typed() => report.problems.push(unit.not_run(entry, &why)),
                _ => work.push((entry, ids, blank)),
            }
        }
        let (wanted, unit) = (work.len(), &*unit);
        let result = |(entry, ids, blank): (_, Vec<_>, _)| match unit.refusal(entry) {
            Some(why) => Some((entry, unchecked(blank, why))),
            None => Some((entry, self.all_instances(unit, entry, &ids, &blank)?)),
        };
        let results: Vec<_> = work.into_par_iter().with_max_len(1).filter_map(result).collect();
        report.unfinished = wanted - results.len();
        let (left_out, kept): (Vec<_>, Vec<_>) =
            results.into_iter().partition(|(entry, bound)| is_left_out(unit, *entry, bound));
        report.bounds = kept.into_iter().map(|(_, bound)| bound).collect();
        report.functions = Some(report.bounds.len());
        report.problems.extend(left_out.iter().map(|(entry, _)| left_out_warning(unit, *entry)));
        report
    }

    /// The selected functions that return numbers. To name any other is an error.
    fn functions(&self, unit: &mut Unit) -> Vec<EntryId> {
        let (functions, others): (Vec<_>, Vec<_>) = unit
            .selected
            .iter()
            .partition(|&&it| unit.returns_numbers(it) && !gives_none(&unit[it]));
        for entry in others.into_iter().filter(|entry| unit.named.contains(entry)) {
            let message = format!("`{}` returns no number", unit[entry].header.name);
            unit.problems.push(unit.problem_at(entry, message));
        }
        // A file that is broken may well hold such a function, and has an error to show already.
        self.found_any.fetch_or(!functions.is_empty() || !unit.is_understood(), Relaxed);
        functions
    }

    /// The functions whose inputs are those that the settings ask about, and a result to fill in.
    fn prepare(&self, unit: &mut Unit, entry: EntryId) -> (Vec<FunctionId>, Bound) {
        let (real_inputs, mut ids) = (self.settings.real_inputs, unit.ids(entry));
        for id in ids.iter_mut().filter(|_| real_inputs) {
            let original = std::mem::replace(id, engine::with_real_inputs(&mut unit.program, *id));
            unit.alias(*id, original);
        }
        let blank = Bound {
            ranges: self.ranges.narrow(unit, &ids),
            file: unit.path.clone(),
            line: unit.source.line(unit[entry].header.span),
            function: unit[entry].header.name.clone(),
            real_inputs,
            ..Bound::default()
        };
        (ids, blank)
    }

    /// The result for one function, whose instances share its effort, unless it was interrupted.
    fn all_instances(
        &self,
        unit: &Unit,
        entry: EntryId,
        ids: &[FunctionId],
        blank: &Bound,
    ) -> Option<Bound> {
        let mut options = self.options.clone();
        options.effort /= ids.len() as f64;
        options.timeout = options.timeout.map(|timeout| timeout / ids.len() as u32);
        let parts = ids.iter().map(|&id| self.bound(unit, id, &options, blank.clone()));
        let joined = join::join(&unit[entry], parts.collect::<Option<_>>()?);
        self.batch.progress.properties.fetch_add(1, Relaxed);
        Some(joined)
    }

    fn bound(&self, unit: &Unit, id: FunctionId, options: &Options, blank: Bound) -> Option<Bound> {
        (!self.batch.cancelled()).then_some(())?;
        let start = Instant::now();
        let described = catch_unwind(AssertUnwindSafe(|| {
            let bounds = engine::compute(&unit.program, id, options)?;
            Ok(wording::describe(unit, id, bounds, blank.clone()))
        }));
        let described = described
            .unwrap_or_else(|_| Err("internal error: floatproof failed on this function".into()));
        let mut bound = described.unwrap_or_else(|reason| unchecked(blank, reason));
        bound.explanation.retain(|_| self.settings.explain);
        bound.seconds = start.elapsed().as_secs_f64();
        (!self.batch.cancelled()).then_some(bound)
    }

    fn absences(&self) -> Vec<Problem> {
        if !self.found_any.load(Relaxed) {
            return vec![Problem::general("no function that returns numbers was found")];
        }
        self.ranges.unused("function")
    }
}

/// Whether all that a function returns is known, and is such as `None` or a truth value.
fn gives_none(entry: &Entry) -> bool {
    let is_no_number =
        |it: &Instance| matches!(it.result, Some(Layout::Fixed(_) | Layout::Truth { .. }));
    entry.obstacle.is_none()
        && !entry.instances.is_empty()
        && entry.instances.iter().all(is_no_number)
}

/// Most files of a programming language hold functions that are not numerical. Unless the user
/// names one, it is no failure that it cannot be lowered.
fn is_left_out(unit: &Unit, entry: EntryId, bound: &Bound) -> bool {
    let is_unlowered = unit.checked.is_none() && unit[entry].obstacle.is_some();
    bound.is_unchecked && is_unlowered && !unit.named.contains(&entry)
}

fn left_out_warning(unit: &Unit, entry: EntryId) -> Problem {
    let (name, why) = (&unit[entry].header.name, unit.blocked(entry).unwrap_or_default());
    let problem = Problem::in_file(&unit.path, format!("left out `{name}`: {why}"));
    Problem { severity: Severity::Warning, ..problem }
}

fn unchecked(blank: Bound, reason: String) -> Bound {
    Bound { notes: vec![format!("nothing is certified: {reason}")], is_unchecked: true, ..blank }
}
