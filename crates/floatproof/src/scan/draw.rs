//! Draws inputs as callers would pass them, most with one or two twists.

use floatproof_engine::domain::{Axis, Rng};

use super::oddity::{ORDINARY, PLAIN};
use super::subject::{Coordinate, Role, Subject};

pub struct Drawer<'s> {
    subject: &'s Subject,
    constants: Vec<f64>,
    /// The coordinates that have a magnitude.
    numbers: Vec<usize>,
    pub rng: Rng,
}

impl<'s> Drawer<'s> {
    pub fn new(subject: &'s Subject, seed: u64) -> Self {
        let is_number = |&at: &usize| subject.coordinates[at].role != Role::Choice;
        let numbers = (0..subject.coordinates.len()).filter(is_number).collect();
        Self { subject, constants: subject.constants(), numbers, rng: Rng::new(seed, 0) }
    }

    /// Whether all draws are the same.
    pub fn is_constant(&self) -> bool {
        self.subject.coordinates.is_empty()
    }

    /// A point of the box. The precondition may still leave it out.
    pub fn draw(&mut self) -> Vec<f64> {
        let mut point = self.plain();
        if !self.numbers.is_empty() {
            for _ in 0..*self.rng.pick(&[0, 1, 1, 1, 1, 2, 2, 3]) {
                self.twist(&mut point);
            }
        }
        point.iter().zip(&self.subject.coordinates).map(|(&x, it)| it.axis.snap(x)).collect()
    }

    fn plain(&mut self) -> Vec<f64> {
        let Subject { covered, coordinates, .. } = self.subject;
        // A thin precondition is met by little else.
        if self.subject.function().precondition.is_some()
            && !covered.is_empty()
            && self.rng.one_in(4)
        {
            return self.rng.pick(covered).clone();
        }
        let decades = *self.rng.pick(&[(-1, 0), (-1, 1), (-1, 1), (0, 2), (-2, 3)]);
        coordinates.iter().map(|coordinate| self.value(coordinate, decades)).collect()
    }

    /// Positive and of few digits, where the axis has such values.
    fn value(&mut self, coordinate: &Coordinate, (least, most): (i32, i32)) -> f64 {
        let (axis, rng) = (&coordinate.axis, &mut self.rng);
        let x = match coordinate.role {
            Role::Choice => return axis.typical(rng),
            Role::Integer => {
                let most = *rng.pick(&[4, 12, 12, 100]);
                (1 + rng.below(most)) as f64
            }
            Role::Float => {
                let exponent = least + rng.below((most - least) as usize) as i32;
                decimal(10 + rng.below(90), exponent - 1)
            }
        };
        let is_wide = coordinate.is_bounded && !is_vast(axis) && rng.one_in(2);
        if axis.clamp(x) == x && !is_wide { x } else { axis.decimal(rng) }
    }

    fn twist(&mut self, point: &mut [f64]) {
        let [at, other] = [(); 2].map(|()| *self.rng.pick(&self.numbers));
        let (axis, rng) = (&self.subject.coordinates[at].axis, &mut self.rng);
        let digits = |limit: f64| limit.log10().round() as usize;
        let sign = *rng.pick(&[1, -1]);
        point[at] = match rng.below(24) {
            0..3 => 0.0,
            3 | 4 => 1.0,
            5 | 6 => -point[at],
            7 | 8 => point[other],
            9 => -point[other],
            10 | 11 => nudged(point[other], rng),
            12 | 13 if !self.constants.is_empty() => *rng.pick(&self.constants),
            14 => *rng.pick(&axis.ends().map(|end| if end.abs() < ORDINARY { end } else { 0.0 })),
            15 | 16 => decimal(1, sign * (1 + rng.below(digits(ORDINARY))) as i32),
            17 => f64::from(sign) * decimal(1, digits(PLAIN) as i32 - 1),
            18 => axis.any_exponent(rng),
            19 => decimal(1, sign * (digits(ORDINARY) + rng.below(300)) as i32),
            20 => return self.change_many(point),
            _ => return self.repeat(point),
        };
    }

    /// Changes a run of values alike, as in a vector of zeros.
    fn change_many(&mut self, point: &mut [f64]) {
        let start = self.rng.below(self.numbers.len());
        let run = &self.numbers[start * self.rng.below(2)..];
        let run = &run[..run.len().min(2 + self.rng.below(4))];
        let factor = *self.rng.pick(&[0.0, 0.0, -1.0, 1e3, 1e6, 1e200]);
        run.iter().for_each(|&at| point[at] *= factor);
    }

    /// Makes a run of values like an earlier run, as when two points or vectors coincide.
    fn repeat(&mut self, point: &mut [f64]) {
        let (count, rng) = (self.numbers.len(), &mut self.rng);
        let length = if rng.one_in(2) { count / 2 } else { rng.below(count / 2 + 1) };
        let start = rng.below(count - 2 * length + 1);
        let (factor, is_near) = (*rng.pick(&[1.0, 1.0, 1.0, -1.0, 3.0]), rng.one_in(3));
        for at in start..start + length {
            let x = factor * point[self.numbers[at]];
            point[self.numbers[at + length]] = if is_near { nudged(x, rng) } else { x };
        }
    }
}

fn is_vast(axis: &Axis) -> bool {
    axis.ends().iter().any(|end| end.abs() > ORDINARY)
}

fn nudged(x: f64, rng: &mut Rng) -> f64 {
    x * (1.0 + rng.signed_unit() * decimal(1, -3 - rng.below(13) as i32))
}

/// The binary64 value nearest to `digits * 10^exponent`, or near it for a large exponent.
pub fn decimal(digits: usize, exponent: i32) -> f64 {
    let power = 10f64.powi(exponent.abs().min(308));
    if exponent < 0 { digits as f64 / power } else { digits as f64 * power }
}
