//! Puts the engine's bounds into the terms of a report.

use floatproof_engine::bounds::{self as engine, Bounds};
use floatproof_ir::{FunctionId, Span, Value};

use super::origin::{self, Origin};
use crate::plot::Plot;
use crate::report::at;
use crate::unit::Unit;
use crate::{Bound, Figure, Hazard, HazardKind, Input, Sighting, validate};

pub const NO_NUMBER: &str = "no result holds a number";

struct Wording<'a> {
    unit: &'a Unit,
    id: FunctionId,
    bounds: &'a Bounds,
}

pub fn describe(unit: &Unit, id: FunctionId, bounds: Bounds, blank: Bound) -> Bound {
    let wording = Wording { unit, id, bounds: &bounds };
    let has_range = bounds.obstacle.is_none() && bounds.low.certified <= bounds.high.certified;
    let has_error = has_range && bounds.error_obstacle.is_none();
    // Results that are all NaN have no range, but their error counts beside that of other lengths.
    let has_results = bounds.obstacle.is_none() && !bounds.is_vacuous;
    Bound {
        low: wording.figure(&bounds.low, has_range),
        high: wording.figure(&bounds.high, has_range),
        absolute: wording.figure(&bounds.absolute, has_results),
        relative: wording.figure(&bounds.relative, has_results),
        hazards: wording.hazards(),
        notes: wording.notes(has_range, has_error),
        is_vacuous: bounds.is_vacuous,
        is_unchecked: bounds.obstacle.is_some(),
        timed_out: bounds.timed_out,
        plot: (bounds.absolute.found.or(bounds.high.found))
            .map_or(Plot::None, |seen| Plot::Through(id, seen.inputs)),
        lengths: bounds.lengths,
        assumptions: bounds.assumptions,
        explanation: bounds.explanation,
        ..blank
    }
}

impl Wording<'_> {
    fn inputs(&self, values: &[Value]) -> Vec<Input> {
        validate::named(self.unit, self.id, values)
    }

    fn figure(&self, figure: &engine::Figure, is_certified: bool) -> Figure {
        let found = figure.found.as_ref();
        Figure {
            certified: is_certified.then_some(figure.certified + 0.0),
            found: found.map(|it| Sighting { value: it.value, inputs: self.inputs(&it.inputs) }),
        }
    }

    fn hazards(&self) -> Vec<Hazard> {
        let Bounds { infinity, nan, failure, obstacle, .. } = self.bounds;
        let all = [
            (infinity, HazardKind::Infinity),
            (nan, HazardKind::Nan),
            (failure, HazardKind::Failure),
        ];
        let hazards = all.into_iter().filter_map(|(hazard, kind)| match hazard {
            engine::Hazard::Absent => None,
            engine::Hazard::Possible => {
                obstacle.is_none().then_some(Hazard { kind, inputs: None, blame: None })
            }
            engine::Hazard::Found(values) => {
                let origin = origin::find(self.unit, self.id, values, kind);
                let kind = origin
                    .as_ref()
                    .filter(|_| kind == HazardKind::Infinity)
                    .map_or(kind, |it| it.kind);
                let blame = origin.map(|Origin { label, .. }| label);
                Some(Hazard { kind, inputs: Some(self.inputs(values)), blame })
            }
        });
        hazards.collect()
    }

    fn notes(&self, has_range: bool, has_error: bool) -> Vec<String> {
        let bounds = self.bounds;
        let placed = |(reason, span): &(String, Span)| {
            format!("{reason} ({})", self.unit.source.mention(*span))
        };
        let mut notes = Vec::from_iter(match (&bounds.obstacle, &bounds.error_obstacle) {
            (Some(why), _) => Some(format!("nothing is certified: {}", placed(why))),
            _ if bounds.is_vacuous => Some("no covered input gives a result".into()),
            _ if !has_range => Some(NO_NUMBER.into()),
            (_, Some(why)) => Some(format!("the error has no bound: {}", placed(why))),
            _ => None,
        });
        notes.extend(self.pole_note());
        if has_error {
            notes.extend(self.error_note());
            let has_specification = self.unit.program[self.id].specification.is_some();
            notes.extend(has_specification.then(|| "errors are measured against `:spec`".into()));
        }
        notes.extend(has_range.then(|| self.effort_note(has_error)).flatten());
        notes
    }

    /// A pole that no run hits: one between neighbouring inputs, or one that is still unbounded.
    fn pole_note(&self) -> Option<String> {
        let Bounds { low, high, infinity, .. } = self.bounds;
        (!matches!(infinity, engine::Hazard::Found(_))).then_some(())?;
        let (end, values) =
            [high, low].into_iter().find_map(|end| Some((end, end.singularity.as_ref()?)))?;
        let missed = if end.certified.is_finite() { ", which every input misses" } else { "" };
        Some(format!("there may be a pole{}{missed}", at(" near", &self.inputs(values))))
    }

    /// Why an error is unbounded, where no hazard says so.
    fn error_note(&self) -> Option<String> {
        let Bounds { absolute, relative, .. } = self.bounds;
        let is_infinite = absolute.found.as_ref().is_some_and(|found| found.value == f64::INFINITY);
        match absolute.singularity.as_ref().filter(|_| absolute.certified == f64::INFINITY) {
            _ if is_infinite => None,
            Some(values) => Some(format!(
                "the error has no bound{}: there may be a pole, or the edge of a domain",
                at(" near", &self.inputs(values))
            )),
            None if absolute.certified.is_finite() && relative.certified == f64::INFINITY => {
                Some("the relative error has no bound, as the exact result may be zero".into())
            }
            None => None,
        }
    }

    fn effort_note(&self, has_error: bool) -> Option<String> {
        let Bounds { low, high, absolute, relative, timed_out, .. } = self.bounds;
        let is_finite = low.certified.is_finite() && high.certified.is_finite();
        let figures = [
            ("low end", !low.is_final),
            ("high end", !high.is_final),
            ("absolute error", has_error && is_finite && !absolute.is_final),
            ("relative error", has_error && !relative.is_final && relative.certified.is_finite()),
        ];
        let open: Vec<_> =
            figures.iter().filter(|(_, is_open)| *is_open).map(|(name, _)| *name).collect();
        let remedy = if *timed_out { "time" } else { "effort" };
        (!open.is_empty()).then(|| format!("more {remedy} may tighten the {}", open.join(", the ")))
    }
}
