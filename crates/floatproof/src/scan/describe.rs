//! Turns a suspicion into a finding: asks whether the author meant it, and gives its standing.

use std::sync::atomic::AtomicBool;

use floatproof_engine::Method;
use floatproof_ir::{FailureKind, FunctionId, Span, Value};

use super::fault::Symptom;
use super::intent::Topic;
use super::remarks::{Remarks, definition, locate};
use super::runner::End;
use super::suspicion::Suspicion;
use super::{Settings, wording};
use crate::quote::shortened;
use crate::replay::{self, Outcome};
use crate::source::nearby;
use crate::unit::Unit;
use crate::{Defect, Finding, Label, Standing, Verdict, validate};

/// More than any function has inputs, so that one which holds the operation comes first.
const ANOTHER_FUNCTION: usize = 1 << 20;

pub struct Describer<'a> {
    pub unit: &'a Unit,
    pub id: FunctionId,
    pub settings: &'a Settings,
    pub cancel: &'a AtomicBool,
}

impl Describer<'_> {
    /// `None` if a comment says to ignore it.
    pub fn finding(
        &self,
        suspicion: Suspicion,
        values: &[Value],
        blank: Finding,
    ) -> Option<Finding> {
        let (unit, fault) = (self.unit, &suspicion.fault);
        let (raiser, name) = match &fault.end {
            End::Escaped(FailureKind::Exception(name), span) => (*span, Some(name.as_str())),
            End::Escaped(_, span) => (*span, None),
            _ => (fault.site, None),
        };
        let spans = [fault.site, raiser, unit.entry_of(self.id).header.span];
        let remarks = spans.map(|span| Remarks::around(&unit.source.sources, span));
        if remarks.iter().any(|it| it.ignore(fault.check)) {
            return None;
        }
        let topic = Topic { check: Some(fault.check), symptom: Some(fault.symptom), name };
        let comment = remarks
            .iter()
            .zip([true, true, false])
            .find_map(|(it, is_operation)| it.acknowledge(&topic, is_operation));
        let effect = wording::effect(&suspicion);
        let blame = Label { place: unit.source.place(fault.site), text: fault.text.clone() };
        let failure = match raiser == fault.site {
            true => blame.clone(),
            false => Label { place: unit.source.place(raiser), text: format!("this {effect}") },
        };
        let mut failed = validate::counterexample(unit, self.id, values, failure);
        let mut defect = self.defect(&suspicion, comment);
        if self.settings.replay
            && (defect.standing != Standing::Dismissed || self.settings.show_dismissed)
        {
            failed.replayed = self.replay(&suspicion, values, &mut defect).or(failed.replayed);
        }
        let message = format!("{effect}: on {}, {}", blame.place.mention(), blame.text);
        let line = if blame.place.file.is_none() { blame.place.line } else { blank.line };
        (failed.cause, failed.blame) = (suspicion.cause(), Some(blame));
        Some(Finding {
            line,
            check: fault.check,
            verdict: Verdict::Refuted,
            method: Some(if suspicion.is_by_solver { Method::Solver } else { Method::Sampler }),
            message,
            counterexample: Some(failed),
            defect: Some(defect),
            ..blank
        })
    }

    fn defect(&self, suspicion: &Suspicion, comment: Option<String>) -> Defect {
        let standing = match comment {
            _ if !self.settings.admits(suspicion) => Standing::Dismissed,
            Some(_) => Standing::Acknowledged,
            None => Standing::Real,
        };
        let intent = comment.map_or("No comment acknowledges it.".into(), |sentence| {
            format!("A comment acknowledges it: \"{}\"", shortened(&sentence, 120))
        });
        let evidence = vec![
            wording::SHOWN.into(),
            wording::demonstration(suspicion),
            wording::domain(suspicion).into(),
            intent,
            suspicion.grounds.reckoning(),
        ];
        let header = self.unit.entry_of(self.id).header.span;
        let is_own = self.function_at(suspicion.fault.site) == self.function_at(header);
        Defect {
            standing,
            confidence: suspicion.grounds.confidence(),
            evidence,
            fix: suspicion.fix.clone(),
            is_extreme: suspicion.is_extreme(),
            root: Some(self.root(suspicion)),
            distance: suspicion.point.len() + if is_own { 0 } else { ANOTHER_FUNCTION },
        }
    }

    /// The start of the function that holds a span, or else of the span.
    fn function_at(&self, span: Span) -> Span {
        let (file, local) = locate(&self.unit.source.sources, span);
        let start = span.start - local.start + definition(file, local).unwrap_or(local).start;
        Span { start, end: start }
    }

    /// Where one value overflows in a function, its neighbours do too, and one fix serves them all.
    fn root(&self, suspicion: &Suspicion) -> String {
        let (check, site) = (suspicion.fault.check.name(), suspicion.fault.site);
        let (kind, span) = match suspicion.fault.symptom {
            Symptom::Overflow => ("overflow", self.function_at(site)),
            _ => ("", site),
        };
        let (file, local) = locate(&self.unit.source.sources, span);
        let path = nearby(&file.path.canonicalize().unwrap_or_else(|_| file.path.clone()));
        format!("{}:{}-{}:{check}:{kind}", path.display(), local.start, local.end)
    }

    /// Runs the real code, and names what saw it fail. If it does not fail, the finding falls.
    fn replay(
        &self,
        suspicion: &Suspicion,
        values: &[Value],
        defect: &mut Defect,
    ) -> Option<String> {
        let name = self.unit.replayer()?.name().to_owned();
        let outcome = match replay::once(self.unit, self.id, values, self.cancel)? {
            Err(why) | Ok(Outcome::Spoiled(why)) => {
                defect.evidence.push(format!("It could not be replayed: {why}."));
                return None;
            }
            Ok(outcome) => outcome,
        };
        if reproduces(suspicion, &outcome) {
            defect.evidence.push(format!("It reproduces in {name}."));
            return Some(name);
        }
        defect.evidence.push(format!("It does not reproduce in {name}."));
        (defect.standing, defect.confidence) = (Standing::Dismissed, 0.0);
        None
    }
}

fn reproduces(suspicion: &Suspicion, outcome: &Outcome) -> bool {
    match (&suspicion.fault.end, outcome, suspicion.measures) {
        // Another library may round otherwise, so any number that is about as wrong will do.
        (_, Outcome::Returned(numbers), Some([value, ideal, _])) => {
            let gap = (value - ideal).abs();
            numbers.iter().any(|x| (gap / 100.0..=gap * 100.0).contains(&(x - ideal).abs()))
        }
        (End::NotFinite, Outcome::Returned(numbers), _) => numbers.iter().any(|x| !x.is_finite()),
        (
            End::Escaped(FailureKind::Undefined(_), _),
            Outcome::Failed(_) | Outcome::Crashed(_),
            _,
        ) => true,
        (End::Escaped(kind, _), Outcome::Failed(failure), _) => failure.is_like(kind),
        (End::Endless(_), Outcome::Hung, _) => true,
        _ => false,
    }
}
