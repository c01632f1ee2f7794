//! Samples a property with its real runner, for when the model cannot run it.

use std::time::{Duration, Instant};

use floatproof_engine::draw_covered;
use floatproof_ir::{FailureKind, Value};

use super::{Calls, Failure, Outcome, Trial};
use crate::report::at;
use crate::{Counterexample, validate};

/// The most inputs in one request. The first requests are smaller, so that a failure comes soon.
const LARGEST_BATCH: usize = 2048;
/// How many inputs are drawn, at most, for each sample that is wanted.
const DRAWS_PER_SAMPLE: u64 = 10;
/// It gives up after this many runs that hang, or fail only in company.
const MOST_SETBACKS: u32 = 2;
/// What a value of the wrong type makes a program raise.
const MISFITS: [&str; 2] = ["TypeError", "AttributeError"];

/// What sampling showed.
#[derive(Default)]
pub(crate) struct Sampled {
    pub counterexample: Option<Counterexample>,
    /// The runs that reached an assertion, and passed.
    pub passed: u64,
    pub tried: u64,
    /// A clause on the first run that said nothing either way.
    pub setback: Option<String>,
    pub timed_out: bool,
    setbacks: u32,
    /// The time that went to runs which ended.
    spent: Duration,
}

impl Sampled {
    pub fn refuting(counterexample: Counterexample) -> Self {
        Self { counterexample: Some(counterexample), ..Self::default() }
    }
}

impl Trial<'_> {
    /// Runs covered inputs until one fails, enough have passed, or the time is out.
    pub fn sample(&self) -> Result<Sampled, String> {
        let (mut sampled, mut batch, mut error) = (Sampled::default(), Vec::new(), None);
        draw_covered(&self.unit.program, self.id, self.options, &mut |inputs| {
            batch.extend(inputs);
            let left = self.options.samples.max(1) - sampled.passed;
            if batch.len() < (sampled.tried.min(left) as usize).clamp(1, LARGEST_BATCH) {
                return true;
            }
            batch.truncate(left as usize);
            error = self.run_batch(&std::mem::take(&mut batch), &mut sampled).err();
            error.is_none() && !self.is_finished(&sampled)
        });
        error.map_or(Ok(sampled), Err)
    }

    fn is_finished(&self, sampled: &Sampled) -> bool {
        let wanted = self.options.samples.max(1);
        sampled.counterexample.is_some()
            || sampled.timed_out
            || sampled.setbacks >= MOST_SETBACKS
            || sampled.passed >= wanted
            || sampled.tried >= wanted.saturating_mul(DRAWS_PER_SAMPLE).max(LARGEST_BATCH as u64)
    }

    fn run_batch(&self, inputs: &[Vec<Value>], sampled: &mut Sampled) -> Result<(), String> {
        // Loading the file is no part of the time for sampling.
        self.replayer.run(&self.calls(&[]))?;
        let (start, time) = (Instant::now(), self.patience().saturating_sub(sampled.spent));
        let outcomes =
            self.replayer.run(&Calls { is_watched: true, time, ..self.calls(inputs) })?;
        let hung =
            if outcomes.last() == Some(&Outcome::Hung) { self.patience() } else { Duration::ZERO };
        sampled.spent += start.elapsed().saturating_sub(hung);
        sampled.tried += outcomes.len() as u64;
        sampled.passed += outcomes.iter().filter(|it| **it == Outcome::Passed).count() as u64;
        sampled.timed_out =
            sampled.spent >= self.patience() && sampled.passed < self.options.samples;
        for (values, outcome) in inputs.iter().zip(outcomes) {
            match outcome {
                Outcome::Spoiled(why) if sampled.passed == 0 => return Err(why),
                Outcome::Spoiled(why) => _ = sampled.setback.get_or_insert(why),
                Outcome::Hung => {
                    self.set_back(
                        sampled,
                        values,
                        &format!("did not end in {:?}", self.patience()),
                    );
                }
                Outcome::Failed(_) | Outcome::Crashed(_) => return self.examine(values, sampled),
                Outcome::Passed | Outcome::NotCovered | Outcome::Returned(_) => {}
            }
        }
        Ok(())
    }

    /// Runs alone an input that failed among others.
    fn examine(&self, values: &[Value], sampled: &mut Sampled) -> Result<(), String> {
        match self.failure(values)? {
            Some(failure) if sampled.passed == 0 && self.may_be_our_fault(&failure) => {
                return Err(format!(
                    "every run raises, as if given the wrong types: {}",
                    failure.message
                ));
            }
            Some(failure) => sampled.counterexample = Some(self.shrunk(values.to_vec(), failure)),
            None => self.set_back(sampled, values, "failed after other runs, but not alone"),
        }
        Ok(())
    }

    fn may_be_our_fault(&self, failure: &Failure) -> bool {
        let is_misfit =
            matches!(&failure.kind, FailureKind::Exception(name) if MISFITS.contains(&&**name));
        is_misfit && !self.unit.entry_of(self.id).guesses.is_empty()
    }

    fn set_back(&self, sampled: &mut Sampled, values: &[Value], what: &str) {
        let inputs = at(" at", &validate::named(self.unit, self.id, values));
        sampled.setback.get_or_insert(format!("the run{inputs} {what}"));
        sampled.setbacks += 1;
    }
}
