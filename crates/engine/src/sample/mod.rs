//! The sampler: runs covered inputs that are drawn with knowledge of the precondition alone.
//!
//! A batch depends only on the seed and its number, and which batches make up a step depends
//! only on the work of earlier ones. So threads, and what runs between steps, change nothing.

mod axis;
mod dive;
mod rng;
mod source;
mod space;
mod tally;

use std::ops::Range;
use std::time::{Duration, Instant};

use floatproof_ir::{FunctionId, Program};
use floatproof_num::Allowance;
use rayon::prelude::*;
use smallvec::SmallVec;

pub use axis::Axis;
pub use dive::Diver;
pub use rng::Rng;
pub use source::{Bench, Source};
pub use space::Space;
pub use tally::Tally;

use crate::budget::Budget;
use crate::subject::Subject;
use crate::tape::{Columns, LANES, Reals, Tape};

/// The work that the sampler may do in all, for each sample asked of it and at least.
const WORK_PER_SAMPLE: u64 = 200_000;
const LEAST_WORK: u64 = 2_000_000_000;
/// The work after which it gives up if it has found no covered input.
const PATIENCE: u64 = 300_000_000;
/// The work of one step at most, and of the share that one thread takes at a time.
const STEP_WORK: u64 = 64_000_000;
const JOB_WORK: u64 = 500_000;
/// How long a run may be at first, and in the end if runs starve.
const LEAST_FUEL: u64 = 1 << 20;
const MOST_FUEL: u64 = 1 << 30;

pub struct Sampler {
    pub source: Source,
    pub tally: Tally,
    /// `None` if the interpreter runs every input.
    body: Option<Tape>,
    seed: u64,
    wanted: u64,
    width: usize,
    fuel: u64,
    batches: u64,
    /// The mean work of a batch in the last step.
    batch_work: u64,
    work: u64,
    most_work: u64,
}

/// Unusual points take ten times as long to draw and soon repeat, so long runs draw fewer.
fn is_typical(batch: u64) -> bool {
    batch >= 64 && !batch.is_multiple_of(8)
}

/// Shows `visit` the columns of each batch that the sampler would draw, so that a benchmark can
/// feed the same inputs to other code.
#[doc(hidden)]
pub fn draw_batches(
    program: &Program,
    id: FunctionId,
    count: u64,
    mut visit: impl FnMut(&[&[f64]]),
) {
    let budget = Budget::unlimited();
    let Ok(subject) = Subject::new(program, id, &[], Allowance::new(None), &budget) else { return };
    let (source, mut bench) = (Source::new(&subject), Bench::new(&subject, LEAST_FUEL));
    for batch in 0..count {
        let lanes = source.draw(
            LANES,
            is_typical(batch),
            &mut bench,
            &mut Rng::new(0, batch),
            &mut Budget::unlimited(),
        );
        let columns = (0..bench.points.count()).map(|index| &bench.points.column(index)[..lanes]);
        visit(&columns.collect::<SmallVec<[_; 8]>>());
    }
}

impl Sampler {
    /// `share` is the number of samplers among which a property's samples and work are divided.
    pub fn new(subject: &Subject<'_>, seed: u64, samples: u64, share: usize) -> Self {
        let (goal, source) = (&subject.goal, Source::new(subject));
        // What the source draws is covered.
        let outputs = goal.outputs(subject.always);
        let body = subject.obstacle.is_none().then(|| Tape::new(&goal.dag, &outputs, Reals::Exact));
        let registers = body.as_ref().map_or(0, Tape::registers).max(source.registers());
        Self {
            source,
            tally: Tally::default(),
            body,
            seed,
            wanted: if goal.domain.is_empty() { 1 } else { samples.max(1) },
            width: Columns::width_for(registers + goal.domain.len()),
            fuel: LEAST_FUEL,
            batches: 0,
            batch_work: 0,
            work: 0,
            most_work: samples.saturating_mul(WORK_PER_SAMPLE).max(LEAST_WORK / share as u64),
        }
    }

    /// Makes it stop after about this much work, and after one batch at least.
    pub fn limit(&mut self, work: u64) {
        self.most_work = self.most_work.min(work.max(1));
    }

    pub fn wanted(&self) -> u64 {
        self.wanted
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn fuel(&self) -> u64 {
        self.fuel
    }

    pub fn is_done(&self) -> bool {
        let Tally { finished, starved, unknown, .. } = self.tally;
        self.tally.failure.is_some()
            || self.source.is_empty()
            || finished >= self.wanted
            || unknown >= self.wanted.saturating_mul(4)
            || self.work
                >= self.most_work.min(if finished + starved == 0 { PATIENCE } else { u64::MAX })
    }

    /// Runs some more batches. Returns the time that this thread spent on other work while it
    /// waited for them.
    pub fn step(&mut self, subject: &Subject<'_>, budget: &Budget) -> Duration {
        let left = self.wanted - self.tally.finished;
        let affordable = (STEP_WORK / self.batch_work.max(1)).min(8 * self.batches);
        let count = (left / self.width as u64).min(affordable).max(1);
        let batches = self.batches..self.batches + count;
        let per_job = (JOB_WORK / self.batch_work.max(1)).max(1);
        let jobs: Vec<_> = batches.clone().step_by(per_job as usize).collect();
        let run = |&first: &u64| {
            let start = Instant::now();
            let batches = first..batches.end.min(first + per_job);
            (self.run(subject, batches, left, budget.clone()), start.elapsed())
        };
        let start = Instant::now();
        let results: Vec<_> = match jobs.len() {
            1 => jobs.iter().map(run).collect(),
            _ => jobs.par_iter().with_max_len(1).map(run).collect(),
        };
        let elsewhere = start.elapsed().saturating_sub(results.iter().map(|(_, time)| time).sum());
        let (mut tally, mut work) = (Tally::default(), 0);
        for ((later, later_work), _) in results {
            tally.extend(later);
            work += later_work;
        }
        (self.batches, self.batch_work, self.work) = (batches.end, work / count, self.work + work);
        self.adjust_fuel(&tally);
        self.tally.extend(tally);
        elsewhere
    }

    /// Runs batches of at most `most` samples, and returns their work too.
    fn run(
        &self,
        subject: &Subject<'_>,
        batches: Range<u64>,
        most: u64,
        mut budget: Budget,
    ) -> (Tally, u64) {
        let (mut tally, before) = (Tally::default(), budget.spent());
        let mut bench = Bench::new(subject, self.fuel);
        for batch in batches {
            let mut rng = Rng::new(self.seed, batch);
            let mut lanes =
                self.source.draw(self.width, is_typical(batch), &mut bench, &mut rng, &mut budget);
            if batch == 0 {
                lanes = lanes.max(self.add_example(&mut bench, &mut budget));
            }
            let lanes = most.min(lanes as u64) as usize;
            if lanes > 0 {
                let patience = self.fuel.max(STEP_WORK / 8)
                    + self.body.as_ref().map_or(0, |tape| tape.cost(self.width));
                budget.lend(patience, |budget| {
                    tally.run(self.body.as_ref(), lanes, &mut bench, budget)
                });
            }
            budget.spend(100);
            if tally.failure.is_some() {
                break;
            }
        }
        (tally, budget.spent() - before)
    }

    /// Puts the author's example into the first lane if it is covered, and counts it.
    fn add_example(&self, bench: &mut Bench<'_>, budget: &mut Budget) -> usize {
        let (example, axes) = (bench.referee.example(), self.source.space.axes());
        let mut point: Vec<f64> =
            axes.iter().zip(bench.points.point(0)).map(|(axis, x)| axis.snap(x)).collect();
        example.iter().for_each(|&(index, value)| point[index] = axes[index].snap(value));
        let is_covered = !example.is_empty() && bench.referee.covers(&point, budget);
        if is_covered {
            bench.points.set_point(0, &point);
        }
        usize::from(is_covered)
    }

    /// Lets runs go on for longer if most of them starve, or if some do and there is work to spare.
    fn adjust_fuel(&mut self, step: &Tally) {
        const GROWTH: u64 = 8;
        let batches_left = (self.wanted - self.tally.finished) / self.width as u64 + 1;
        let forecast = batches_left.saturating_mul(self.batch_work * GROWTH);
        let is_affordable = forecast < self.most_work.saturating_sub(self.work) / 2;
        if step.starved == 0 || (step.starved <= step.finished && !is_affordable) {
            return;
        }
        if self.fuel == MOST_FUEL && step.finished == 0 {
            self.most_work = 0;
        }
        self.fuel = MOST_FUEL.min(self.fuel * GROWTH);
        self.batch_work = STEP_WORK;
        if step.finished == 0 && self.fuel > STEP_WORK {
            // Fewer lanes take more steps on the same fuel.
            self.width = self.width.min(16);
        }
    }
}
