//! Runs many drawn inputs, and keeps the likeliest of those that fail at each operation.

use std::collections::BTreeMap;

use floatproof_engine::Options;
use floatproof_ir::{Limit, Span, Stop};

use super::draw::Drawer;
use super::fault::Fault;
use super::oddity::{Oddity, Size};
use super::runner::{End, Runner};
use crate::Check;

/// The work that a survey may take for each sample that is asked of it.
const WORK_PER_SAMPLE: u64 = 1_500;
/// The points that are kept for one operation, each odd in another way.
const KEPT: usize = 8;
const MOST_SOUND: usize = 256;

#[derive(Clone, Debug)]
pub struct Sighting {
    pub point: Vec<f64>,
    pub fault: Fault,
}

#[derive(Default)]
pub struct Survey {
    /// By check and operation, the likeliest first.
    pub sightings: BTreeMap<(Check, Span), Vec<Sighting>>,
    /// Points on which the function returns finite numbers, with those.
    pub sound: Vec<(Vec<f64>, Vec<f64>)>,
    /// The covered runs that ended, in whatever way.
    pub finished: u64,
    /// The runs that took too long.
    pub starved: u64,
    /// Why some run could not go on.
    pub unknown: Option<Stop>,
}

impl Survey {
    pub fn take(runner: &mut Runner<'_>, options: &Options) -> Self {
        let (mut survey, mut drawer) = (Self::default(), Drawer::new(runner.subject, options.seed));
        let end = runner.work().saturating_add(options.samples.saturating_mul(WORK_PER_SAMPLE));
        for _ in 0..if drawer.is_constant() { 1 } else { options.samples.max(1) } {
            let point = drawer.draw();
            let result = runner.run(&point);
            survey.add(runner, point, result);
            if runner.is_past(end) {
                break;
            }
        }
        survey
    }

    fn add(&mut self, runner: &mut Runner<'_>, point: Vec<f64>, end: End) {
        self.finished += u64::from(!matches!(end, End::Uncovered | End::Refused | End::Unknown(_)));
        match end {
            End::Returned(_) if self.sound.len() == MOST_SOUND => {}
            End::Returned(numbers) => self.sound.push((point, numbers)),
            End::Unknown(Stop::Limit { limit: Limit::Fuel(_) | Limit::Work(_), .. }) => {
                self.starved += 1
            }
            End::Unknown(stop) => _ = self.unknown.get_or_insert(stop),
            End::Escaped(_, span)
                if self.place((Check::Exception, span), runner, &point).is_none() => {}
            end => {
                let Some(fault) = Fault::of(runner, &point, end) else { return };
                let key = (fault.check, fault.site);
                if let Some(place) = self.place(key, runner, &point) {
                    let known = self.sightings.entry(key).or_default();
                    known.insert(place, Sighting { point, fault });
                    known.truncate(KEPT);
                }
            }
        }
    }

    /// Where a point belongs among the sightings at an operation, if it is worth keeping.
    fn place(&self, key: (Check, Span), runner: &Runner<'_>, point: &[f64]) -> Option<usize> {
        let Some(known) = self.sightings.get(&key) else { return Some(0) };
        if known.iter().any(|it| is_alike(&it.point, point)) {
            return None;
        }
        let weight = |point: &[f64]| Oddity::shown(runner.subject, point).weight();
        let own = weight(point);
        Some(known.partition_point(|it| weight(&it.point) <= own)).filter(|&place| place < KEPT)
    }
}

/// Whether two points are odd in the same ways.
pub fn is_alike(a: &[f64], b: &[f64]) -> bool {
    let class = |point: &[f64], at: usize| {
        let x = point[at];
        (Size::of(x), x < 0.0, x == 1.0, point[..at.min(16)].contains(&x))
    };
    (0..a.len()).all(|at| class(a, at) == class(b, at))
}
