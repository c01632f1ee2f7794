//! From the engine's outcome for one instance of a property to a finding that can be promised.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use floatproof_engine::{self as engine, Method, Options, Outcome};
use floatproof_ir::{ExprKind, FunctionId, Value};

use super::Settings;
use crate::replay::{Sampled, Trial};
use crate::report::at;
use crate::unit::{EntryId, Unit};
use crate::{Counterexample, Finding, Verdict, validate};

pub struct Instance<'a> {
    pub unit: &'a Unit,
    pub entry: EntryId,
    pub id: FunctionId,
    pub settings: &'a Settings,
    /// With this instance's share of the samples and the effort.
    pub options: &'a Options,
}

impl Instance<'_> {
    /// `None` if it was interrupted.
    pub fn conclude(&self, outcome: Outcome) -> Option<Finding> {
        let (start, blank) = (Instant::now(), self.restated(&outcome)?);
        let concluded = catch_unwind(AssertUnwindSafe(|| match outcome.verdict {
            engine::Verdict::Refuted(..) if self.settings.is_terse => blank.clone(),
            engine::Verdict::Refuted(_, inputs) => self.refuted(inputs, blank.clone()),
            engine::Verdict::Tested | engine::Verdict::Unchecked => self.sampled(blank.clone()),
            _ => blank.clone(),
        }));
        let finding = concluded.unwrap_or_else(|_| unreproduced(blank));
        let is_decided = !matches!(finding.verdict, Verdict::Tested | Verdict::Unchecked);
        let was_cut_short = self.trial().is_some() && self.options.cancel.load(Relaxed);
        let seconds = finding.seconds + start.elapsed().as_secs_f64();
        (is_decided || !was_cut_short).then_some(Finding { seconds, ..finding })
    }

    /// Like [`Self::conclude`], after another refutation has made it needless to run anything.
    pub fn pass_over(&self, outcome: Outcome) -> Option<Finding> {
        let finding = self.restated(&outcome)?;
        let is_open = matches!(finding.verdict, Verdict::Tested | Verdict::Unchecked);
        Some(if is_open { skipped(self.unit, self.entry) } else { finding })
    }

    /// The outcome in the terms of a report. A refutation is `unchecked` until it is confirmed.
    fn restated(&self, outcome: &Outcome) -> Option<Finding> {
        let (verdict, method) = match outcome.verdict {
            engine::Verdict::Interrupted => return None,
            engine::Verdict::Refuted(method, _) => (Verdict::Unchecked, Some(method)),
            engine::Verdict::Proved(method) => (Verdict::Proved, Some(method)),
            engine::Verdict::Tested => (Verdict::Tested, Some(Method::Sampler)),
            engine::Verdict::Vacuous => (Verdict::Vacuous, Some(Method::Solver)),
            engine::Verdict::Unchecked => (Verdict::Unchecked, None),
            engine::Verdict::Skipped => (Verdict::Skipped, None),
        };
        let (source, entry) = (&self.unit.source, &self.unit[self.entry]);
        let line = outcome.span.map(|span| format!(" ({})", source.mention(span)));
        let trusted = entry.assumptions.iter().filter(|_| verdict == Verdict::Proved);
        Some(Finding {
            verdict,
            method,
            message: outcome.message.clone() + &line.unwrap_or_default(),
            samples: outcome.samples,
            assumptions: outcome.assumptions.iter().chain(trusted).cloned().collect(),
            explanation: if self.settings.explain {
                outcome.explanation.clone()
            } else {
                Vec::new()
            },
            is_in_doubt: outcome.met_unknown
                || matches!(outcome.verdict, engine::Verdict::Refuted(..)),
            timed_out: outcome.timed_out,
            seconds: outcome.seconds,
            place: Some(source.place(outcome.span.unwrap_or(entry.header.span))),
            ..Finding::unchecked(self.unit, self.entry)
        })
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let replayer = self.unit.replayer().filter(|_| !self.settings.no_replay)?;
        Some(Trial { unit: self.unit, id: self.id, replayer, options: self.options })
    }

    /// A counterexample is reported only if it fails again here, and then where the user runs it.
    fn refuted(&self, inputs: Vec<Value>, finding: Finding) -> Finding {
        let Some((_, found)) = validate::confirm(self.unit, self.id, inputs.clone()) else {
            return unreproduced(finding);
        };
        let modelled = format!("its model fails{}", at(" at", &found.inputs));
        let Some(trial) = self.trial() else {
            if self.unit.replayer().is_none() || self.is_repeatable() {
                return refuted_by(found, finding);
            }
            let why =
                "but a library's last bits may differ from the model's, and it was not replayed";
            return tested(format!("{modelled}, {why}"), finding);
        };
        let confirmed = trial.confirm(&found, &inputs).and_then(|confirmed| match confirmed {
            Some(confirmed) => Ok(Sampled::refuting(confirmed)),
            None => trial.sample(),
        });
        match confirmed {
            Ok(sampled) => {
                let why =
                    format!("{modelled}, but that did not reproduce in {}", trial.replayer.name());
                after(sampled, why, finding)
            }
            Err(why) => {
                let message = format!("{modelled}, but that could not be replayed: {why}");
                Finding { message, method: None, place: Some(found.failure.place), ..finding }
            }
        }
    }

    /// Whether the model's run is the real one, bit for bit.
    fn is_repeatable(&self) -> bool {
        let mut is_repeatable = true;
        self.unit.program[self.id].body.walk(&mut |expr| {
            use ExprKind::{Dot, MultiplyAdd, Unrepeatable};
            is_repeatable &= !matches!(expr.kind, Dot(..) | MultiplyAdd(..) | Unrepeatable(..));
        });
        is_repeatable
    }

    /// What the model could not run is sampled for real.
    fn sampled(&self, finding: Finding) -> Finding {
        let (Some(trial), Some(obstacle)) = (self.trial(), &self.unit[self.entry].obstacle) else {
            return finding;
        };
        let blocked = self.unit.blocked(self.entry).unwrap_or_default();
        let place = Some(self.unit.source.place(obstacle.span));
        let runner = trial.replayer.name();
        match trial.sample() {
            Ok(sampled) if sampled.tried == 0 => finding,
            Ok(sampled) => {
                let why = format!("sampled in {runner}, and not proved: {blocked}");
                after(sampled, why, Finding { method: Some(Method::Sampler), place, ..finding })
            }
            Err(why) => {
                let message = format!("{blocked}, and it could not be sampled in {runner}: {why}");
                Finding { message, place, ..finding }
            }
        }
    }
}

pub fn skipped(unit: &Unit, entry: EntryId) -> Finding {
    let message = "another property of the file was refuted first".into();
    Finding { verdict: Verdict::Skipped, message, ..Finding::unchecked(unit, entry) }
}

/// The finding after real runs, given why there is no proof.
fn after(sampled: Sampled, why: String, finding: Finding) -> Finding {
    let Sampled { counterexample, passed, tried, setback, timed_out, .. } = sampled;
    if let Some(found) = counterexample {
        return refuted_by(found, Finding { samples: finding.samples.max(passed), ..finding });
    }
    let finding = Finding { samples: passed, timed_out: timed_out || finding.timed_out, ..finding };
    let unreached = format!("none of {tried} runs reached an assertion");
    let setback = setback.or((passed == 0).then_some(unreached));
    let message = [Some(why), setback].into_iter().flatten().collect::<Vec<_>>().join("; ");
    match passed {
        0 => Finding { verdict: Verdict::Unchecked, method: None, message, ..finding },
        _ => tested(message, finding),
    }
}

fn tested(message: String, finding: Finding) -> Finding {
    Finding { verdict: Verdict::Tested, method: Some(Method::Sampler), message, ..finding }
}

fn refuted_by(found: Counterexample, finding: Finding) -> Finding {
    let (message, counterexample) = (found.sentence(), Some(found));
    Finding { verdict: Verdict::Refuted, message, counterexample, place: None, ..finding }
}

fn unreproduced(finding: Finding) -> Finding {
    let message = "internal error: a counterexample could not be reproduced".into();
    Finding { verdict: Verdict::Unchecked, message, method: None, ..finding }
}
