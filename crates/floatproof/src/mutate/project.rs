//! Joins all files of a run, since a property in any of them may catch a bug in another.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use floatproof_ir::Severity;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::code::{Code, Site};
use super::suite::Suite;
use super::target::Target;
use super::trial::{Ending, Trial};
use super::{Settings, bugs, emit};
use crate::plot::Plot;
use crate::quote::counted;
use crate::range::Ranges;
use crate::report::at;
use crate::unit::{EntryId, Unit};
use crate::{Batch, Mutation, Problem, Report, Unmutated, Verdict};
use crate::{batch, language, paths, prove, source, validate};

/// How many times the effort for one mutant a property has without a bug.
const FIRST_EFFORT: f64 = 10.0;

pub struct Project<'a> {
    batch: &'a Batch,
    settings: &'a Settings,
    ranges: &'a Ranges<'a>,
    /// By their position in the batch.
    files: Mutex<BTreeMap<usize, File<'a>>>,
}

/// What is kept of a file that was given.
struct File<'a> {
    suite: Option<Suite<'a>>,
    /// Its selected functions that are no properties, each with whether it was asked for by name.
    functions: Vec<(Site, Unmutated, bool)>,
    /// Whether it has a property, or an error that may hide one.
    has_property: bool,
}

/// A file with functions to mutate.
struct Home<'a> {
    code: Code<'a>,
    /// As reports name it.
    path: PathBuf,
    /// Its position in the batch, or one after them all.
    number: usize,
}

impl<'a> Project<'a> {
    pub fn new(batch: &'a Batch, settings: &'a Settings, ranges: &'a Ranges<'a>) -> Self {
        Self { batch, settings, ranges, files: Mutex::default() }
    }

    /// Takes in a file, and reports its properties that can catch nothing.
    pub fn add(&self, position: usize, unit: &Unit) -> Report {
        let is_property = |entry: &EntryId| unit[*entry].header.is_property;
        let (named, others): (Vec<_>, Vec<_>) =
            unit.selected.iter().copied().partition(is_property);
        let all = (0..unit.entries.len()).map(EntryId).filter(is_property);
        let properties = if named.is_empty() { all.collect() } else { named };
        let (canonical, mut report) = (paths::absolute(&unit.path), Report::default());
        let function = |entry| {
            let site = (canonical.clone(), unit[entry as EntryId].header.span);
            (site, Unmutated::unreached(unit, entry), unit.named.contains(&entry))
        };
        let file = File {
            has_property: !properties.is_empty() || !unit.is_understood(),
            functions: others.into_iter().map(function).collect(),
            suite: (!properties.is_empty()).then(|| self.suite(unit, &properties, &mut report)),
        };
        batch::lock(&self.files).insert(position, file);
        // Every shard learns the same of the properties.
        if self.batch.shard.holds(0) { report } else { Report::default() }
    }

    fn suite(&self, unit: &Unit, properties: &[EntryId], report: &mut Report) -> Suite<'a> {
        let names = properties.iter().map(|&entry| unit[entry].header.name.clone());
        let code = Code::load(unit, &unit.path, names.collect(), self.ranges);
        let mut options = self.settings.options.clone();
        options.effort *= FIRST_EFFORT;
        let findings = prove::unreplayed(self.batch, options, &code.unit, &code.unit.named, report);
        let (sound, others): (Vec<_>, Vec<_>) = (findings.into_iter())
            .partition(|(_, it)| matches!(it.verdict, Verdict::Proved | Verdict::Tested));
        for (entry, mut finding) in others {
            finding.ranges.clone_from(&code.narrowed[&entry]);
            // The batch plots on its own unit, whose functions have other ids.
            finding.counterexample.iter_mut().for_each(|found| found.plot = Plot::None);
            report.findings.push(finding);
        }
        report.findings.sort_by_key(|finding| finding.line);
        Suite::new(
            code,
            sound.into_iter().map(|(entry, _)| entry).collect(),
            &self.settings.options,
        )
    }

    pub fn finish(self, report: &mut Report) {
        let mut files = std::mem::take(&mut *batch::lock(&self.files));
        let mut suites: Vec<_> = files.values_mut().filter_map(|file| file.suite.take()).collect();
        let functions: Vec<_> = files.values().flat_map(|file| &file.functions).collect();
        let named: BTreeSet<_> = functions.iter().filter(|it| it.2).map(|it| &it.0).collect();
        let mut mutation = Mutation::default();
        match batch::pool(self.batch.jobs) {
            Ok(pool) => mutation = self.mutate(&pool, &mut suites, &named, report),
            Err(problem) => report.problems.push(*problem),
        }
        if self.batch.shard.holds(0) {
            let listed = functions.iter().filter(|it| it.2 || named.is_empty());
            let unmutated = listed.filter_map(|(site, blank, is_named)| {
                let uses: Vec<_> = suites.iter().filter_map(|it| it.reached.get(site)).collect();
                match uses.iter().any(|reach| reach.is_under_test || *is_named) {
                    true => None,
                    false if uses.is_empty() => Some(blank.clone()),
                    false => {
                        Some(blank.clone().skipped("it is taken for a part of the properties"))
                    }
                }
            });
            mutation.unmutated.splice(0..0, unmutated.collect::<Vec<_>>());
        }
        if let Some(folder) = &self.settings.emit {
            let written = emit::manifest(folder, self.batch.shard, &mutation.mutants);
            report.problems.extend(written.err().map(|problem| *problem));
        }
        if !self.batch.cancelled() {
            match files.values().any(|file| file.has_property) {
                true => report.problems.extend(self.ranges.unused("function or a property")),
                false => report.problems.push(prove::no_property()),
            }
        }
        report.mutation = Some(mutation);
    }

    /// Starts again without each property that turns out to fail with no bug planted.
    fn mutate(
        &self,
        pool: &ThreadPool,
        suites: &mut [Suite<'a>],
        named: &BTreeSet<&Site>,
        report: &mut Report,
    ) -> Mutation {
        let homes = pool.install(|| self.homes(suites, named));
        loop {
            let mut problems = Vec::new();
            let (mutation, broken) = self.round(pool, &homes, suites, &mut problems);
            if broken.is_empty() {
                report.problems.extend(problems);
                return mutation;
            }
            for ((file, property), warning) in broken {
                let suite = suites.iter_mut().filter(|suite| suite.code.file == file);
                suite.for_each(|suite| suite.properties.retain(|&it| it != property));
                report.problems.push(warning);
            }
        }
    }

    /// The files of the reached functions that are to be mutated, with those functions lowered.
    fn homes(&self, suites: &[Suite<'a>], named: &BTreeSet<&Site>) -> Vec<Home<'a>> {
        let jobs = &self.batch.inputs.jobs;
        let given: BTreeMap<_, _> =
            jobs.iter().map(|job| paths::absolute(&job.path)).zip(0..).collect();
        let mut wanted = BTreeMap::new();
        for suite in suites {
            for (site @ (file, span), reach) in &suite.reached {
                let is_own = || given.contains_key(file) || !is_foreign(file, &suite.code.file);
                if named.contains(site) || (named.is_empty() && reach.is_under_test && is_own()) {
                    let key = (given.get(file).copied().unwrap_or(jobs.len()), file);
                    wanted.entry(key).or_insert((&suite.code.unit, Vec::new())).1.push(*span);
                }
            }
        }
        let mut unlisted = jobs.len()..;
        let home = |((position, file), (from, spans)): ((usize, &PathBuf), (&Unit, Vec<_>))| {
            let path =
                jobs.get(position).map_or_else(|| source::nearby(file), |it| it.path.clone());
            let listed = Code::load(from, &path, Vec::new(), self.ranges).unit.entries;
            let headers = listed.into_iter().map(|entry| entry.header);
            let names = headers.filter(|it| spans.contains(&it.span)).map(|it| it.name).collect();
            let number = if position < jobs.len() { Some(position) } else { unlisted.next() };
            Home {
                code: Code::load(from, &path, names, self.ranges),
                path,
                number: number.unwrap_or(0),
            }
        };
        wanted.into_iter().map(home).collect()
    }

    /// The results, and a warning for each property that fails with no bug.
    fn round(
        &self,
        pool: &ThreadPool,
        homes: &[Home<'a>],
        suites: &[Suite<'a>],
        problems: &mut Vec<Problem>,
    ) -> (Mutation, BTreeMap<(PathBuf, EntryId), Problem>) {
        let Self { batch, settings, .. } = *self;
        let functions =
            homes.iter().flat_map(|it| it.code.unit.named.iter().map(move |&entry| (it, entry)));
        let functions: Vec<_> = functions.collect();
        let targets = functions
            .par_iter()
            .map(|&(home, entry)| Target::new(&home.code, entry, suites, &settings.options));
        let targets: Vec<_> = pool.install(|| targets.collect());
        let planted: Vec<_> = targets.iter().map(|target| bugs::choose(target, settings)).collect();
        let (mut mutation, mut trials, mut broken) =
            (Mutation::default(), Vec::new(), BTreeMap::new());
        for (((home, entry), target), bugs) in functions.iter().zip(&targets).zip(&planted) {
            let file = (&*home.path, home.number);
            trials.extend(bugs.iter().map(|planted| Trial { target, planted, settings, file }));
            if bugs.is_empty() && batch.shard.holds(0) {
                let blank = Unmutated::unreached(&home.code.unit, *entry);
                mutation
                    .unmutated
                    .push(blank.skipped("no bug of these kinds can be planted in it"));
            }
        }
        let (endings, unfinished) = self.run_all(pool, &trials);
        for (order, ending) in endings {
            match ending {
                Some(Ending::Done(mut mutant, problem)) => {
                    mutant.order = order;
                    mutation.mutants.push(*mutant);
                    problems.extend(problem.map(|problem| *problem));
                }
                Some(Ending::Broken(suite, witness)) => {
                    let unit = &suite.code.unit;
                    let name = &unit[witness.property].header.name;
                    let at = at(" at", &validate::named(unit, witness.id, &witness.values));
                    let message =
                        format!("`{name}` catches nothing: with no bug, its model fails{at}");
                    let problem = unit.problem_at(witness.property, message);
                    let key = (suite.code.file.clone(), witness.property);
                    broken.entry(key).or_insert(Problem { severity: Severity::Warning, ..problem });
                }
                None => problems.push(Problem::internal(trials[order].file.0)),
            }
        }
        let message = || format!("interrupted, with {} unfinished", counted(unfinished, "mutant"));
        problems.extend((unfinished > 0).then(|| Problem::general(message())));
        (mutation, broken)
    }

    /// The ending of each trial of this shard, or `None` after a panic; and how many are left.
    ///
    /// Each thread takes one at a time, for the reason that [`Batch::run`] gives.
    fn run_all<'t>(
        &self,
        pool: &ThreadPool,
        trials: &[Trial<'t>],
    ) -> (Vec<(usize, Option<Ending<'t>>)>, usize) {
        let own: Vec<_> = (0..trials.len()).filter(|&at| self.batch.shard.holds(at)).collect();
        let next = AtomicUsize::new(0);
        let run = |&at: &usize| {
            let ending = (!self.batch.cancelled())
                .then(|| catch_unwind(AssertUnwindSafe(|| trials[at].run())))?;
            self.batch.progress.properties.fetch_add(1, Relaxed);
            (!self.batch.cancelled()).then_some((at, ending.ok()))
        };
        let by_thread = pool.broadcast(|_| {
            let turns = std::iter::from_fn(|| own.get(next.fetch_add(1, Relaxed)));
            turns.map_while(run).collect::<Vec<_>>()
        });
        let mut endings: Vec<_> = by_thread.into_iter().flatten().collect();
        endings.sort_by_key(|(at, _)| *at);
        let unfinished = own.len() - endings.len();
        (endings, unfinished)
    }
}

/// Whether a file is installed code, to the file that reaches it. `os.py` marks CPython's library.
fn is_foreign(file: &Path, from: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).take_while(|folder| !from.starts_with(folder));
    folders.any(|folder| language::is_foreign(folder) || folder.join("os.py").exists())
}
