//! Validates what a search has seen at one operation.

use super::accuracy::Loss;
use super::confidence::{Grounds, Standpoint};
use super::fault::{Fault, Symptom};
use super::nature::{Cover, Nature, classify, cover};
use super::oddity::Oddity;
use super::runner::{End, Runner};
use super::simplify::simplify;
use super::subject::Role;
use super::survey::{Sighting, is_alike};
use crate::{Cause, Fix};

/// The work for one operation, past its first sighting: about five milliseconds.
const WORK: u64 = 500_000;

/// A failure that was run, with all that is known of it.
#[derive(Clone, Debug)]
pub struct Suspicion {
    pub point: Vec<f64>,
    pub fault: Fault,
    pub grounds: Grounds,
    /// How the input's exact run ends.
    pub exact: End,
    /// For a loss of accuracy: the result, what it should be, and the condition number.
    pub measures: Option<[f64; 3]>,
    /// Whether it took the engine to find it.
    pub is_by_solver: bool,
    pub fix: Option<Fix>,
}

impl Suspicion {
    /// The likeliest to be worth a fix, among the sightings at one operation.
    pub fn best(
        runner: &mut Runner<'_>,
        sightings: &[Sighting],
        standpoint: Standpoint,
    ) -> Option<Self> {
        let (end, mut tried) = (runner.work() + WORK, Vec::<Vec<f64>>::new());
        let mut best: Option<Self> = None;
        for Sighting { point, fault } in sightings {
            let point =
                simplify(runner, point, 1, &mut |runner, point| fault.recurs(runner, point));
            if tried.iter().all(|other| !is_alike(other, &point)) {
                let suspicion = Self::of(runner, point.clone(), standpoint);
                best =
                    suspicion.into_iter().chain(best).max_by(|a, b| a.rank().total_cmp(&b.rank()));
                tried.push(point);
            }
            if runner.is_past(end) {
                break;
            }
        }
        best
    }

    fn of(runner: &mut Runner<'_>, point: Vec<f64>, standpoint: Standpoint) -> Option<Self> {
        let fault = Fault::at(runner, &point).filter(|it| it.symptom != Symptom::Deliberate)?;
        let (nature, exact) = classify(runner, &point, &fault);
        let cover = cover(runner, &point, &fault);
        let sighting = Sighting { point, fault };
        Some(Self::new(runner, sighting, (nature, cover, exact), standpoint))
    }

    pub fn of_loss(runner: &mut Runner<'_>, loss: Loss, standpoint: Standpoint) -> Self {
        let Loss { sighting, nature, values: [value, ideal], condition } = loss;
        let cover = if runner.subject.is_fully_stated() { Cover::Stated } else { Cover::Unstated };
        let known = (nature, cover, runner.exactly(&sighting.point));
        let measures = Some([value, ideal, condition]);
        Self { measures, ..Self::new(runner, sighting, known, standpoint) }
    }

    fn new(
        runner: &Runner<'_>,
        Sighting { point, fault }: Sighting,
        (nature, cover, exact): (Nature, Cover, End),
        standpoint: Standpoint,
    ) -> Self {
        let is_silent = fault.end == End::NotFinite
            && matches!(nature, Nature::Removable(_) | Nature::Indeterminate);
        let oddity = Oddity::held_against(runner.subject, &point);
        let numbers = runner.subject.coordinates.iter().filter(|it| it.role != Role::Choice);
        let (symptom, numbers) = (fault.symptom, numbers.count());
        let grounds = Grounds {
            nature,
            symptom,
            cover,
            oddity,
            is_silent,
            numbers,
            has_known_fix: false,
            standpoint,
        };
        Self { point, fault, grounds, exact, measures: None, is_by_solver: false, fix: None }
    }

    pub fn is_extreme(&self) -> bool {
        self.grounds.oddity.extreme > 0
    }

    /// The greater, the better it stands for its operation.
    pub fn rank(&self) -> f64 {
        self.grounds.confidence() - f64::from(self.is_extreme())
    }

    pub fn cause(&self) -> Option<Cause> {
        let is_range = self.fault.has_underflow || self.fault.symptom == Symptom::Overflow;
        // A body may differ from its specification with no rounding at all.
        let is_explained = |exact: &[f64]| {
            self.measures.is_none_or(|[value, ideal, _]| {
                exact.iter().any(|x| 2.0 * (x - ideal).abs() < (value - ideal).abs())
            })
        };
        match (&self.exact, self.fault.symptom) {
            _ if self.grounds.nature == Nature::Rounding && !is_range => Some(Cause::Rounding),
            (End::Unknown(_) | End::Uncovered, _) => None,
            (End::Returned(exact), _) if !is_explained(exact) => Some(Cause::Logic),
            (End::Returned(_) | End::Refused, _) if is_range => Some(Cause::Range),
            (End::Returned(_) | End::Refused, _) => Some(Cause::Rounding),
            (_, Symptom::Unset | Symptom::Loop) => Some(Cause::Logic),
            _ => Some(Cause::Domain),
        }
    }
}
