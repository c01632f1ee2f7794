//! Looks for inputs on which a well-conditioned result loses more than half of its digits.

use std::collections::BTreeMap;

use floatproof_ir::Span;

use super::fault::{Fault, Symptom};
use super::nature::Nature;
use super::oddity::{ORDINARY, Oddity};
use super::runner::{End, Runner};
use super::sensitivity::{Estimate, estimate, magnifies};
use super::simplify::simplify;
use super::survey::{Sighting, Survey};
use crate::{Check, numeral};

/// The work for estimates and for climbing, and as much again for exact arithmetic.
const WORK: u64 = 1_000_000;
const MOST_SEEDS: usize = 96;
const MOST_SITES: usize = 4;
/// Under this loss, an operation shows no sign of cancellation.
const PROMISING: f64 = 1.5;
const MOST_MOVES: usize = 60;
/// The inputs that the test of conditioning moves.
const MOST_MOVED: usize = 16;
/// A result under this size is next to nothing beside inputs of a plain size.
const SLIGHT: f64 = 1e-3;

/// A confirmed loss of digits.
pub struct Loss {
    pub sighting: Sighting,
    pub nature: Nature,
    /// The result, and what it should be.
    pub values: [f64; 2],
    pub condition: f64,
}

/// At most one loss for each operation. With `is_extreme`, no magnitude is left out.
pub fn search(runner: &mut Runner<'_>, survey: &Survey, is_extreme: bool) -> Vec<Loss> {
    let mut hunter = Hunter { end: runner.work() + WORK / 3, runner, is_extreme };
    let seeds = hunter.seeds(survey);
    let mut losses: Vec<Loss> = Vec::new();
    for seed in &seeds {
        if losses.iter().all(|loss| loss.sighting.fault.site != seed.1.site) {
            hunter.end = hunter.runner.work() + WORK / seeds.len() as u64;
            let path = hunter.climb(seed.clone());
            let is_worthy = |it: &&Spot| it.1.loss > 4.0 * tolerance(it.1.unit) / it.1.unit;
            let worthy: Vec<_> = path.iter().filter(is_worthy).take(4).collect();
            // Operations that cancel on the same input have one cause.
            let steps = worthy.first().map(|spot| hunter.runner.steps(&spot.0)).unwrap_or_default();
            if losses.iter().all(|loss| !magnifies(&steps, loss.sighting.fault.site)) {
                losses.extend(worthy.into_iter().find_map(|spot| hunter.confirm(spot)));
            }
        }
    }
    if losses.is_empty() && hunter.runner.subject.function().specification.is_some() {
        losses.extend(hunter.against_specification(survey));
    }
    losses
}

/// The relative error at which half of the digits are wrong.
pub fn tolerance(unit: f64) -> f64 {
    unit.sqrt()
}

type Spot = (Vec<f64>, Estimate);

struct Hunter<'a, 's> {
    runner: &'a mut Runner<'s>,
    is_extreme: bool,
    end: u64,
}

impl Hunter<'_, '_> {
    fn estimate(&mut self, point: &[f64]) -> Option<Estimate> {
        let is_extreme = || Oddity::held_against(self.runner.subject, point).extreme > 0;
        (self.is_extreme || !is_extreme()).then_some(())?;
        matches!(self.runner.run(point), End::Returned(_)).then_some(())?;
        estimate(&self.runner.steps(point))
    }

    /// For the operations that look worst, the best point with nothing odd, and the best of all.
    fn seeds(&mut self, survey: &Survey) -> Vec<Spot> {
        let mut best: BTreeMap<(bool, Span), Spot> = BTreeMap::new();
        for (point, _) in survey.sound.iter().take(MOST_SEEDS) {
            let Some(found) = self.estimate(point).filter(|it| it.loss > PROMISING) else {
                continue;
            };
            let oddity = Oddity::shown(self.runner.subject, point);
            let key = (oddity.negatives + oddity.zeros + oddity.extreme > 0, found.site);
            if best.get(&key).is_none_or(|known| known.1.loss < found.loss) {
                best.insert(key, (point.clone(), found));
            }
            if self.runner.is_past(self.end) {
                break;
            }
        }
        let mut seeds: Vec<_> = best.into_iter().collect();
        seeds.sort_by(|(a, x), (b, y)| a.0.cmp(&b.0).then(y.1.loss.total_cmp(&x.1.loss)));
        let sides = seeds.chunk_by(|a, b| a.0.0 == b.0.0);
        sides.flat_map(|side| side.iter().take(MOST_SITES)).map(|(_, spot)| spot.clone()).collect()
    }

    /// Ever worse points, from one coordinate at a time.
    fn climb(&mut self, seed: Spot) -> Vec<Spot> {
        let floats: Vec<usize> = self.runner.subject.floats().collect();
        let (mut path, mut turn, mut idle) = (vec![seed], 0, 0);
        while idle < floats.len() && path.len() < MOST_MOVES && !self.runner.is_past(self.end) {
            let best = &path[path.len() - 1];
            match self.improve(best, floats[turn % floats.len()]) {
                Some(spot) => {
                    path.push(spot);
                    idle = 0;
                }
                None => (turn, idle) = (turn + 1, idle + 1),
            }
        }
        path
    }

    fn improve(&mut self, (point, known): &Spot, at: usize) -> Option<Spot> {
        let (x, axis) = (point[at], self.runner.subject.coordinates[at].axis);
        let is_free = self.is_extreme || self.runner.subject.coordinates[at].is_bounded;
        // Deep in a cancellation the slopes are noise too. By then the inputs are not to blame.
        let is_clear = known.loss > known.unit.powf(-0.25);
        let base = if is_clear { known.magnification } else { known.loss };
        let mut spot = |x: f64| {
            let size = if is_free { x.abs() } else { x.abs().clamp(1.0 / ORDINARY, ORDINARY) };
            let moved = [&point[..at], &[axis.snap(size.copysign(x))], &point[at + 1..]].concat();
            let found = (moved != *point).then(|| self.estimate(&moved))??;
            let loss = if is_clear { found.magnification } else { found.loss };
            Some((moved, Estimate { loss, ..found }))
        };
        // Near where terms cancel, the loss goes as a power of the inverse of the distance.
        let near = spot(x * (1.0 + 0.01 / base));
        let distance = near.map(|(near, other)| (near[at] - x) / (other.loss / base - 1.0));
        let jumps = distance.iter().flat_map(|distance| [0.9, 1.8, 0.5].map(|t| x + t * distance));
        let candidates =
            jumps.filter(|it| it / x > 0.5 && it / x < 2.0).chain([x / 10.0, x * 10.0]);
        candidates.filter_map(spot).find(|(_, other)| other.loss > 1.8 * base)
    }

    /// The result and what it should be.
    fn values(&mut self, point: &[f64], position: usize) -> Option<[f64; 2]> {
        let End::Returned(rounded) = self.runner.run(point) else { return None };
        let End::Returned(ideal) = self.runner.ideally(point) else { return None };
        let values = [*rounded.get(position)?, *ideal.get(position)?];
        // A result that underflows has no digits to keep.
        (rounded.len() == ideal.len() && (1e-30..f64::MAX).contains(&values[1].abs()))
            .then_some(values)
    }

    fn confirm(&mut self, (point, found): &Spot) -> Option<Loss> {
        let first = self.loss(point, found)?;
        let least = error(first.values).min(100.0 * tolerance(found.unit)).min(0.1);
        let is_extreme = self.is_extreme;
        let simpler = simplify(self.runner, point, 3, &mut |runner, point| {
            let mut hunter = Hunter { runner, is_extreme, end: 0 };
            let is_alike =
                |it: Estimate| it.site == found.site && it.magnification * it.unit >= least / 2.0;
            hunter.estimate(point).is_some_and(is_alike)
                && hunter.values(point, found.position).is_some_and(|it| error(it) >= least)
        });
        self.loss(&simpler, found).or(Some(first))
    }

    /// A specification may differ from the body by more than round-off, which no estimate sees.
    fn against_specification(&mut self, survey: &Survey) -> Option<Loss> {
        let (end, site) = (self.runner.work() + WORK, self.runner.subject.function().body.span);
        let mut points: Vec<_> = survey.sound.iter().collect();
        points.sort_by_key(|(point, _)| Oddity::shown(self.runner.subject, point).weight());
        let mut worst: Option<Loss> = None;
        let all = points.iter().flat_map(|(point, all)| (0..all.len()).map(move |at| (point, at)));
        for (point, position) in all {
            let unit = estimate(&self.runner.steps(point)).map_or(f64::EPSILON / 2.0, |it| it.unit);
            let loss =
                self.loss(point, &Estimate { loss: 0.0, magnification: 0.0, site, unit, position });
            let known = worst.as_ref().map_or(0.0, |it| error(it.values));
            worst = loss.filter(|it| error(it.values) > 10.0 * known).or(worst);
            if self.runner.is_past(end) {
                break;
            }
        }
        worst
    }

    /// The loss at a point, if half of the digits are wrong and the problem does not excuse it.
    fn loss(&mut self, point: &[f64], found: &Estimate) -> Option<Loss> {
        let values =
            self.values(point, found.position).filter(|&it| error(it) > tolerance(found.unit))?;
        let condition = self.condition(point, found, values[1])?;
        let is_excused = error(values) < condition * tolerance(found.unit) / 10.0;
        (condition <= found.unit.powf(-0.2) && !is_excused).then_some(())?;
        let steps = self.runner.steps(point);
        let node = steps.nodes.iter().rfind(|node| node.span == found.site && node.op().is_some());
        let text = match node.filter(|_| found.loss > 0.0) {
            Some(node) => {
                let value = numeral::float(node.result.value);
                format!("{} is {value}, which magnifies earlier rounding", node.written())
            }
            None => "this differs from the specification".into(),
        };
        let (check, symptom, end) =
            (Check::Accuracy, Symptom::Cancellation, self.runner.run(point));
        let fault = Fault { check, symptom, site: found.site, text, end, has_underflow: false };
        let digits = (error(values).min(1.0) / (2.0 * found.unit)).log10().round() as u32;
        let (is_slight, is_narrow) = (values[1].abs() < SLIGHT, self.is_narrow(point));
        let nature = Nature::Cancellation { digits, is_slight, is_narrow };
        Some(Loss {
            sighting: Sighting { point: point.to_vec(), fault },
            nature,
            values,
            condition,
        })
    }

    /// Whether a change of one input by a twentieth leaves next to none of the loss.
    fn is_narrow(&mut self, point: &[f64]) -> bool {
        let subject = self.runner.subject;
        subject.floats().take(MOST_MOVED).any(|at| {
            [0.95, 1.05].into_iter().any(|factor| {
                let mut moved = point.to_vec();
                moved[at] = subject.coordinates[at].axis.snap(point[at] * factor);
                self.estimate(&moved).is_some_and(|it| it.loss < it.unit.powf(-0.25))
            })
        })
    }

    /// The relative change of the ideal result over that of the inputs. It is large at a root
    /// or a jump, where no code could do better. `None` if it could not be measured.
    fn condition(&mut self, point: &[f64], found: &Estimate, ideal: f64) -> Option<f64> {
        let subject = self.runner.subject;
        let mut sum = 0.0;
        for at in subject.floats().filter(|&at| point[at] != 0.0).take(MOST_MOVED) {
            let (x, axis) = (point[at], &subject.coordinates[at].axis);
            let mut steepest: f64 = 0.0;
            for sign in [1.0, -1.0] {
                let y = axis.snap(x * (1.0 + sign * found.unit.powf(0.75)));
                match self.runner.ideally(&[&point[..at], &[y], &point[at + 1..]].concat()) {
                    End::Returned(numbers) if y != x => {
                        let change = error([*numbers.get(found.position)?, ideal]);
                        steepest = steepest.max(change / error([y, x]));
                    }
                    End::Unknown(_) => return None,
                    _ => {}
                }
            }
            sum += steepest;
        }
        Some(sum)
    }
}

pub fn error([value, ideal]: [f64; 2]) -> f64 {
    ((value - ideal) / ideal).abs()
}
