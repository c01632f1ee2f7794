//! Runs a command over many files, on threads with enough stack.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use floatproof_ir::STACK_BYTES;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::inputs::Job;
use crate::language::Languages;
use crate::plot::Gallery;
use crate::quote::counted;
use crate::report::run::{Order, Slice};
use crate::unit::{Demand, Loader, Unit};
use crate::{Inputs, InvalidOption, Problem, Report, Setup, TypeChoice};

/// One of several slices of the work, which together are all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counts from 0.
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether the piece of work with this number is dealt to this shard.
    pub(crate) fn holds(self, number: usize) -> bool {
        number % self.count == self.index
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}

impl FromStr for Shard {
    type Err = InvalidOption;

    /// Reads `I/N`, where `I` counts from 1.
    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        match text.split_once('/').map(|(i, n)| (i.parse::<usize>(), n.parse())) {
            Some((Ok(i), Ok(count))) if (1..=count).contains(&i) => {
                Ok(Self { index: i - 1, count })
            }
            _ => Err(InvalidOption("expected I/N with I from 1 to N, as in 2/8".into())),
        }
    }
}

/// How far a run has come. Another thread may read it at any time.
#[derive(Debug, Default)]
pub struct Progress {
    pub files: AtomicUsize,
    pub properties: AtomicUsize,
}

/// What to work on, and with which threads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    pub inputs: Inputs,
    pub setup: Setup,
    /// Threads; by default, one for each core.
    pub jobs: Option<usize>,
    pub shard: Shard,
    /// Set it to stop soon. The report then holds what is finished.
    pub cancel: Arc<AtomicBool>,
    pub progress: Arc<Progress>,
    /// Only for a report that shows plots.
    pub(crate) gallery: Option<Arc<Gallery>>,
}

impl Batch {
    pub fn new(inputs: Inputs) -> Self {
        let (setup, cancel, progress, gallery) = Default::default();
        Self { inputs, setup, jobs: None, shard: Shard::WHOLE, cancel, progress, gallery }
    }

    pub fn file_count(&self) -> usize {
        self.inputs.jobs.len()
    }

    /// Loads each file and hands it to `work` with its position, then joins the reports in order.
    ///
    /// Every shard loads every file, as `work` may deal out its functions. The problems of a file
    /// go to the shard that holds its position.
    pub(crate) fn run(
        &self,
        demand: Demand,
        work: impl Fn(usize, &mut Unit) -> Report + Sync,
    ) -> Report {
        let pool = match pool(self.jobs) {
            Ok(pool) => pool,
            Err(problem) => return Report::of(*problem),
        };
        let (languages, setup) = (Languages::new(&self.setup), Arc::new(self.setup.clone()));
        let unused_types = Mutex::new(self.setup.types.clone());
        let load = |job: &Job| {
            let (language, cancel) = (languages.of(&job.path), self.cancel.clone());
            let unit = Loader { language, setup: setup.clone(), demand, cancel }.load(job);
            lock(&unused_types).retain(|choice| !unit.takes(&choice.name));
            unit
        };
        // Each thread takes one file at a time. With a parallel iterator, a thread that waits for
        // its own file's work would start another file meanwhile, and so on without bound.
        let next = AtomicUsize::new(0);
        let by_thread = pool.broadcast(|_| {
            let positions = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let positions = positions.take_while(|&at| at < self.file_count() && !self.cancelled());
            positions.map(|at| (at, self.run_file(at, load, &work))).collect::<Vec<_>>()
        });
        let mut report = self.join(by_thread.into_iter().flatten().collect());
        report.problems.extend(languages.missing_tools(demand.runs_code));
        // A check of shapes lowers next to nothing, and so meets few of the parameters.
        if !demand.shapes && !self.cancelled() {
            report.problems.extend(lock(&unused_types).iter().map(TypeChoice::unused));
        }
        report
    }

    fn run_file(
        &self,
        position: usize,
        load: impl Fn(&Job) -> Unit,
        work: impl Fn(usize, &mut Unit) -> Report,
    ) -> Report {
        let job = &self.inputs.jobs[position];
        let run = || {
            let mut unit = load(job);
            let mut report = work(position, &mut unit);
            self.gallery.iter().for_each(|it| it.collect(position, &unit, &mut report));
            report.problems.iter_mut().for_each(|it| it.order = Order::Function(position));
            unit.problems.iter_mut().for_each(|it| it.order = Order::File(position));
            report.run.defined.extend(unit.function_names().map(|it| (job.path.clone(), it)));
            if self.shard.holds(position) {
                report.files = 1;
                report.problems.splice(0..0, unit.problems);
            }
            report
        };
        let report = catch_unwind(AssertUnwindSafe(run));
        self.progress.files.fetch_add(1, Relaxed);
        report.unwrap_or_else(|_| Report::of(Problem::internal(&job.path)))
    }

    fn join(&self, mut parts: Vec<(usize, Report)>) -> Report {
        parts.sort_unstable_by_key(|(position, _)| *position);
        let unopened = self.file_count() - parts.len();
        let mut report = Report { problems: self.inputs.problems.clone(), ..Report::default() };
        report.problems.retain(|_| self.shard.holds(0));
        report.problems.iter_mut().for_each(|it| it.order = Order::Inputs);
        report.run.slice = (self.shard != Shard::WHOLE).then(|| {
            let paths = self.inputs.jobs.iter().map(|job| job.path.clone()).collect();
            Slice { shard: self.shard, paths, is_by_file: false }
        });
        parts.into_iter().for_each(|(_, part)| report.append(part));
        if unopened + report.unfinished > 0 {
            let noun = if report.functions.is_some() { "function" } else { "property" };
            let (open, unopened) = (counted(report.unfinished, noun), counted(unopened, "file"));
            let message = format!("interrupted, with {open} unfinished and {unopened} not started");
            report.problems.push(Problem::general(message));
        }
        report
    }

    pub(crate) fn cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Under a cap on address space, the stacks of all threads may not fit. Fewer then do the work.
pub(crate) fn pool(jobs: Option<usize>) -> Result<ThreadPool, Box<Problem>> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = jobs.unwrap_or_else(cores).max(1);
    match ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build() {
        Ok(pool) => Ok(pool),
        Err(_) if threads > 1 => pool(Some(threads / 2)),
        Err(error) => Err(Box::new(Problem::general(format!("cannot start a thread: {error}")))),
    }
}
