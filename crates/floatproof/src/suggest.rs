//! The `suggest` command: proposes properties, and keeps those that hold and catch bugs.
//!
//! Guesses come from running a function on samples, or from elsewhere as text. Each is written in
//! the file's language, appended to a copy of the file in memory, and checked as `prove` would
//! check it. So a verdict is about the very text that is shown. No code is ever run.

mod candidates;
mod draft;
mod families;
mod file;
mod guard;
mod guesser;
mod implied;
mod lab;
mod model;
mod rank;
mod region;
mod scope;
mod screen;
mod specimen;
mod target;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use floatproof_engine::{Options, Smt};

use self::candidates::Candidates;
use crate::range::Ranges;
use crate::unit::{Demand, EntryId, Unit};
use crate::{Batch, Problem, Range, Report};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// `effort` is that of each guess which a small part of it leaves open.
    pub options: Options,
    pub ranges: Vec<Range>,
    /// A file of properties to screen too.
    pub candidates: Option<PathBuf>,
    /// A shell command that reads a prompt, and prints properties to screen too.
    pub model: Option<String>,
    pub model_timeout: Duration,
    /// How many of its own guesses it shows for one function.
    pub top: usize,
    /// Whether to drop what is only `tested`.
    pub require_proof: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let mut options = Options::default();
        (options.effort, options.smt) = (0.08, Smt::Off);
        Self {
            options,
            ranges: Vec::new(),
            candidates: None,
            model: None,
            model_timeout: Duration::from_secs(120),
            top: 8,
            require_proof: false,
        }
    }
}

pub fn run(batch: &Batch, settings: &Settings) -> Report {
    let candidates = match settings.candidates.as_deref().map(Candidates::read).transpose() {
        Ok(candidates) => candidates,
        Err(problem) => return Report::of(*problem),
    };
    let mut settings = settings.clone();
    let Options { mode, first, emit_smt, .. } = Options::default();
    let options = &mut settings.options;
    (options.mode, options.first, options.emit_smt) = (mode, first, emit_smt);
    (options.cancel, options.limits_sampler) = (batch.cancel.clone(), true);
    let (ranges, found_any) = (Ranges::new(&settings.ranges), AtomicBool::new(false));
    let run = Run { batch, settings: &settings, candidates, ranges, found_any };
    let mut report = batch.run(Demand::FUNCTIONS, |position, unit| run.file(position, unit));
    report.functions.get_or_insert(0);
    report.run.command = "suggest";
    if !batch.cancelled() {
        report.problems.extend(run.absences());
    }
    report
}

struct Run<'a> {
    batch: &'a Batch,
    settings: &'a Settings,
    /// These three tell of all shards, so that each shard judges the request alike.
    candidates: Option<Candidates>,
    ranges: Ranges<'a>,
    found_any: AtomicBool,
}

impl Run<'_> {
    /// Files are dealt out whole, as their functions are compared with each other.
    fn file(&self, position: usize, unit: &mut Unit) -> Report {
        let functions = self.functions(unit);
        functions.iter().for_each(|&entry| drop(self.ranges.narrow(unit, &unit.ids(entry))));
        match functions.is_empty() {
            true => Report::default(),
            false => file::suggest(self, unit, &functions, self.batch.shard.holds(position)),
        }
    }

    fn functions(&self, unit: &mut Unit) -> Vec<EntryId> {
        let (properties, mut functions): (Vec<_>, Vec<_>) =
            unit.selected.iter().partition(|&&entry| unit[entry].header.is_property);
        for entry in properties.into_iter().filter(|entry| unit.named.contains(entry)) {
            let message = format!("`{}` is a property already", unit[entry].header.name);
            unit.problems.push(unit.problem_at(entry, message));
        }
        // A file that is broken may well hold a function, and has an error to show already.
        self.found_any.fetch_or(!functions.is_empty() || !unit.is_understood(), Relaxed);
        let is_constructor = |name: &str| name.ends_with("_init__");
        functions.retain(|&entry| !is_constructor(&unit[entry].header.name));
        functions
    }

    fn absences(&self) -> Vec<Problem> {
        if !self.found_any.load(Relaxed) {
            return vec![Problem::general("no function was found")];
        }
        let unclaimed = self.candidates.iter().flat_map(Candidates::absences);
        self.ranges.unused("function").into_iter().chain(unclaimed).collect()
    }
}
