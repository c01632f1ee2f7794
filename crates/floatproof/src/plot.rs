//! The data of the plots in the HTML report. It comes from runs of the reference interpreter,
//! under a limit on work, so it is the same at any load and any `--jobs`.

mod error;
mod failure;
mod probe;
mod scale;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, atomic::AtomicBool};

use floatproof_ir::{FunctionId, Value};
use rayon::prelude::*;
use serde_json::json;

use self::probe::{Probe, Specimen};
use crate::batch::{self, lock};
use crate::unit::Unit;
use crate::{Batch, Check, Report, Standing};

/// How many results of a report are plotted.
pub const MOST: usize = 100;
/// More are kept until the run ends, as `scan` then drops findings that share a cause.
const MOST_KEPT: usize = 4 * MOST;

/// The position of a file, and that of a result among the file's own.
type Ticket = (usize, usize);

/// The plot of one result, at each stage of its making.
#[derive(Clone, Debug, Default)]
pub enum Plot {
    #[default]
    None,
    /// One could be made through this input. Unless there is a [`Gallery`], it stays so.
    Through(FunctionId, Vec<Value>),
    Queued(Ticket),
    /// Its `views`, or a `note` on why there are none.
    Drawn(serde_json::Value),
}

#[derive(Clone, Copy, Debug)]
enum Question {
    Failure(Check),
    Accuracy,
    /// With the certified absolute and relative errors.
    Bounds([Option<f64>; 2]),
}

/// Keeps the code of the first results that can be plotted, after their files are gone.
#[derive(Debug, Default)]
pub struct Gallery(Mutex<BTreeMap<Ticket, (Question, Specimen)>>);

impl Plot {
    pub fn add_to(&self, result: &mut serde_json::Value) {
        if let Self::Drawn(plot) = self {
            result["plot"] = plot.clone();
        }
    }
}

impl Gallery {
    /// Takes what the results of the file at `position` need.
    pub fn collect(&self, position: usize, unit: &Unit, report: &mut Report) {
        for (number, (question, plot)) in plots(report).enumerate() {
            let Plot::Through(id, arguments) = std::mem::take(plot) else { continue };
            let ticket = (position, number);
            *plot = Plot::Queued(ticket);
            if lock(&self.0).range(..ticket).nth(MOST_KEPT - 1).is_none() {
                let specimen = Specimen::new(unit, id, arguments);
                let mut kept = lock(&self.0);
                kept.insert(ticket, (question, specimen));
                if kept.len() > MOST_KEPT {
                    kept.pop_last();
                }
            }
        }
    }

    /// Draws the first plots that are queued in a finished report.
    pub fn draw(&self, batch: &Batch, report: &mut Report) {
        let (mut kept, mut work) = (std::mem::take(&mut *lock(&self.0)), Vec::new());
        for (_, plot) in plots(report) {
            let Plot::Queued(ticket) = *plot else { continue };
            match kept.remove(&ticket).filter(|_| work.len() < MOST) {
                Some(subject) => work.push((subject, plot)),
                None => *plot = Plot::Drawn(json!({"is_over_limit": true})),
            }
        }
        let Ok(pool) = batch::pool(batch.jobs) else { return };
        pool.install(|| {
            work.into_par_iter().with_max_len(1).for_each(|((question, specimen), plot)| {
                let drawn =
                    catch_unwind(AssertUnwindSafe(|| draw(question, &specimen, &batch.cancel)));
                let drawn = drawn.unwrap_or_else(|_| Err("an internal error in floatproof".into()));
                *plot = Plot::Drawn(drawn.unwrap_or_else(|reason| json!({"note": reason})));
            });
        });
    }
}

/// Each result that may have a plot, in the order of the report.
fn plots(report: &mut Report) -> impl Iterator<Item = (Question, &mut Plot)> {
    let findings = report.findings.iter_mut().filter_map(|finding| {
        let standing = finding.defect.as_ref().map(|defect| defect.standing);
        (standing != Some(Standing::Dismissed)).then_some(())?;
        let question = match finding.check {
            Check::Accuracy => Question::Accuracy,
            check => Question::Failure(check),
        };
        Some((question, &mut finding.counterexample.as_mut()?.plot))
    });
    findings.chain(report.bounds.iter_mut().map(|bound| {
        (Question::Bounds([bound.absolute.certified, bound.relative.certified]), &mut bound.plot)
    }))
}

fn draw(
    question: Question,
    specimen: &Specimen,
    cancel: &AtomicBool,
) -> Result<serde_json::Value, String> {
    let mut probe = Probe::new(specimen, cancel)?;
    let plot = match question {
        Question::Failure(check) => failure::map(&mut probe, check),
        Question::Accuracy => error::of_finding(&mut probe),
        Question::Bounds(certified) => error::of_bounds(&mut probe, certified),
    };
    if cancel.load(std::sync::atomic::Ordering::Relaxed) {
        return Err("the run was interrupted".into());
    }
    plot.map_err(String::from)
}
