//! Has the engine decide some properties together, and concludes each of their instances.

use floatproof_engine::{self as engine, Options, Outcome};
use floatproof_ir::FunctionId;
use rayon::prelude::*;

use super::Settings;
use super::instance::Instance;
use crate::unit::{EntryId, Unit};
use crate::{Finding, Problem, Verdict};

pub struct Schedule<'a> {
    pub unit: &'a Unit,
    pub settings: &'a Settings,
    pub options: Options,
    /// Is told of each instance that the engine has settled.
    pub progress: &'a (dyn Fn() + Sync),
}

impl Schedule<'_> {
    /// The schedule for the instances of one property.
    pub fn shared_by(&self, entry: EntryId) -> Self {
        let (count, mut options) = (self.unit[entry].instances.len(), self.options.clone());
        options.samples = options.samples.div_ceil(count as u64);
        options.effort /= count as f64;
        options.timeout = options.timeout.map(|timeout| timeout / count as u32);
        options.first = true;
        Self { options, progress: &|| (), ..*self }
    }

    /// A finding for each instance of each entry, or `None` where it was interrupted.
    pub fn run(&self, entries: &[EntryId], problems: &mut Vec<Problem>) -> Vec<Option<Finding>> {
        let instances =
            |&entry: &EntryId| self.unit.ids(entry).into_iter().map(move |id| (entry, id));
        let work: Vec<_> = entries.iter().flat_map(instances).collect();
        let mut findings = vec![None; work.len()];
        let mut open: Vec<_> = (0..work.len()).collect();
        // The engine skips the rest after a refutation, which may then fail to reproduce.
        while !open.is_empty() {
            let part: Vec<_> = open.iter().map(|&at| work[at]).collect();
            for (&at, finding) in open.iter().zip(self.round(&part, problems)) {
                findings[at] = finding;
            }
            let is = |at: usize, verdict| {
                findings[at].as_ref().is_some_and(|it: &Finding| it.verdict == verdict)
            };
            let is_refuted = open.iter().any(|&at| is(at, Verdict::Refuted));
            open.retain(|&at| !is_refuted && is(at, Verdict::Skipped));
        }
        findings
    }

    fn round(
        &self,
        work: &[(EntryId, FunctionId)],
        problems: &mut Vec<Problem>,
    ) -> Vec<Option<Finding>> {
        let Self { unit, settings, options, progress } = self;
        let ids: Vec<_> = work.iter().map(|(_, id)| *id).collect();
        let outcomes = engine::decide(&unit.program, &ids, options, &|_| progress());
        problems.extend(outcomes.iter().find_map(|it| it.problem.clone()).map(Problem::general));
        let instance = |&(entry, id): &_| Instance { unit, entry, id, settings, options };
        let conclude = |(it, outcome): (_, Outcome)| instance(it).conclude(outcome);
        if unit.replayer().is_none() {
            return work.par_iter().zip(outcomes).map(conclude).collect();
        }
        // One process runs them all, so they take turns, and the first refutation may end that.
        let mut is_over = false;
        let in_turn = work.iter().zip(outcomes).map(|(it, outcome)| {
            let finding =
                if is_over { instance(it).pass_over(outcome) } else { conclude((it, outcome)) };
            is_over |=
                options.first && finding.as_ref().is_some_and(|it| it.verdict == Verdict::Refuted);
            finding
        });
        in_turn.collect()
    }
}
