//! Taylor models: a polynomial in the inputs, plus a bounded remainder. Order 1 is an affine form.
//!
//! A model says that at each point of interest a value is the polynomial plus the remainder. The
//! variables lie in [-1, 1]. That is a claim about single points, so the points need not fill a
//! box, and nothing needs to be continuous between them. Coefficients are computed in plain
//! binary64, and a bound on their rounding goes into the remainder.

mod functions;
mod noise;
mod series;
mod space;

pub use noise::Noise;
pub use space::Space;

use crate::rules::Rule;
use crate::{Interval, Range, add_up, div_up};

/// The most by which rounding to nearest changes a normal result, relative to it.
const UNIT: f64 = f64::EPSILON / 2.0;

/// Turns a sum of at most a million products of non-negative numbers, computed in binary64, into a
/// bound on the exact sum. The last term covers underflow, in the coefficients too.
fn bound(computed: f64) -> f64 {
    if computed.is_nan() { f64::INFINITY } else { computed * (1.0 + 1e-9) + 1e-300 }
}

#[derive(Clone, Debug)]
pub struct Model {
    /// In the order of [`Space`]. There is always the first, and missing ones are zero.
    coefficients: Vec<f64>,
    remainder: Noise,
}

impl From<Interval> for Model {
    fn from(interval: Interval) -> Self {
        let middle = interval.middle();
        Self {
            coefficients: vec![middle],
            remainder: Noise::within((interval - Interval::point(middle)).magnitude()),
        }
    }
}

impl Model {
    /// An input that ranges over `interval` as variable `index` ranges over [-1, 1].
    pub fn variable(index: usize, interval: Interval) -> Self {
        let Self { mut coefficients, remainder } = interval.into();
        let radius = remainder.size();
        if !radius.is_finite() {
            return interval.into();
        }
        coefficients.resize(index + 1, 0.0);
        coefficients.push(radius);
        Self { coefficients, remainder: Noise::default() }
    }

    /// A bound on the remainder.
    pub fn radius(&self) -> f64 {
        self.remainder.size()
    }

    /// How many symbols the remainder has.
    pub fn symbols(&self) -> usize {
        self.remainder.symbols()
    }

    /// See [`Noise::named`].
    pub fn named(self, symbol: u32) -> Self {
        Self { remainder: self.remainder.named(symbol), ..self }
    }

    /// The polynomial's value at the centre.
    pub fn centre(&self) -> f64 {
        self.coefficients[0]
    }

    /// The coefficient of a variable.
    pub fn slope(&self, index: usize) -> f64 {
        self.coefficient(index + 1)
    }

    fn coefficient(&self, position: usize) -> f64 {
        self.coefficients.get(position).copied().unwrap_or(0.0)
    }

    fn norm(&self) -> f64 {
        self.coefficients.iter().map(|c| c.abs()).sum()
    }

    /// Takes coefficients that were each rounded once.
    fn rounded(coefficients: Vec<f64>, remainder: Noise) -> Self {
        let model = Self { coefficients, remainder };
        let rounding = UNIT * model.norm();
        model.widened(rounding)
    }

    fn widened(self, more: f64) -> Self {
        let model = Self { remainder: self.remainder.widened(more), ..self };
        if model.radius().is_finite() { model } else { Interval::ENTIRE.into() }
    }

    pub fn negated(&self) -> Self {
        let coefficients = self.coefficients.iter().map(|c| -c).collect();
        Self { coefficients, remainder: self.remainder.negated() }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combined(other, 1.0)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combined(other, -1.0)
    }

    fn combined(&self, other: &Self, sign: f64) -> Self {
        let len = self.coefficients.len().max(other.coefficients.len());
        let sums = (0..len).map(|k| self.coefficient(k) + sign * other.coefficient(k));
        Self::rounded(sums.collect(), Noise::sum((1.0, &self.remainder), (sign, &other.remainder)))
    }

    pub fn shifted(mut self, by: Interval) -> Self {
        let middle = by.middle();
        self.coefficients[0] += middle;
        let rounding = UNIT * self.coefficients[0].abs();
        self.widened(rounding + (by - Interval::point(middle)).magnitude())
    }

    pub fn scaled(&self, by: f64) -> Self {
        Self::rounded(self.coefficients.iter().map(|c| c * by).collect(), self.remainder.scaled(by))
    }
}

impl Space {
    /// Every value that a model allows.
    pub fn range(&self, model: &Model) -> Interval {
        let reach = |sign: f64| {
            add_up(sign * model.centre(), bound(self.rise(model, sign) + model.radius()))
        };
        Interval::new(-reach(-1.0), reach(1.0))
    }

    /// How far the terms past the linear ones, and the remainder, may lift a model.
    pub fn curvature(&self, model: &Model) -> f64 {
        let terms = model.coefficients.iter().enumerate().skip(self.variables() + 1);
        let lift: f64 =
            terms.map(|(k, &c)| if self.is_even(k) { c.max(0.0) } else { c.abs() }).sum();
        bound(lift + model.radius())
    }

    /// The part of each input's interval in which a model can be zero or more. The intervals are
    /// those that the variables were made from.
    ///
    /// The linear part can rise at most `spare` above zero, so no one term may fall further than
    /// that below its own top.
    pub fn where_non_negative(&self, model: &Model, inputs: &[Interval]) -> Vec<Range> {
        let slopes: f64 = (0..self.variables()).map(|index| model.slope(index).abs()).sum();
        let spare = add_up(model.centre(), bound(slopes + self.curvature(model))).max(0.0);
        let part = |(index, &input): (usize, &Interval)| {
            let (slope, variable) = (model.slope(index), Model::variable(index, input));
            if spare >= 2.0 * slope.abs() || variable.radius() > 0.0 {
                return input.into();
            }
            let toward_top = Interval::ONE - Interval::new(0.0, div_up(spare, slope.abs()));
            let offsets = toward_top * Interval::point(variable.slope(index).copysign(slope));
            Range::from(Interval::point(variable.centre()) + offsets)
        };
        inputs.iter().enumerate().map(part).collect()
    }

    /// How far `sign` times the polynomial may rise above its value at the centre. Each variable's
    /// own parabola is bounded exactly, and any other term by its coefficient.
    fn rise(&self, model: &Model, sign: f64) -> f64 {
        let linear = (0..self.variables().min(model.coefficients.len() - 1)).map(|index| {
            let slope = model.slope(index).abs();
            let bend =
                self.square_of(index).map_or(0.0, |k| (-sign * model.coefficient(k)).max(0.0));
            if slope >= 2.0 * bend { slope - bend } else { slope * (slope / (4.0 * bend)) }
        });
        let others = model.coefficients.iter().enumerate().skip(self.variables() + 1);
        let others =
            others.map(|(k, &c)| if self.is_even(k) { (sign * c).max(0.0) } else { c.abs() });
        linear.chain(others).sum()
    }

    pub fn product(&self, a: &Model, b: &Model) -> Model {
        let (a, b) = if a.coefficients.len() <= b.coefficients.len() { (a, b) } else { (b, a) };
        if a.coefficients.len() == 1 {
            let coefficients = b.coefficients.iter().map(|c| c * a.centre()).collect();
            return Model::rounded(coefficients, carried(a, b));
        }
        let (kept, dropped) = self.truncated_product(a, b);
        if Rule::DroppedTerms.is_broken() { kept } else { kept.widened(dropped) }
    }

    pub fn square(&self, a: &Model) -> Model {
        if self.order() > 1 || a.coefficients.len() == 1 {
            return self.product(a, a);
        }
        // What an affine form drops is the square of its linear part, which is not negative.
        let (kept, dropped) = self.truncated_product(a, a);
        kept.shifted(Interval::new(0.0, bound(dropped)))
    }

    /// The product but for its terms past the order, and a bound on those.
    ///
    /// A coefficient of degree `n` is a sum of at most `2^n` products, so each of them meets at
    /// most that many roundings.
    fn truncated_product(&self, a: &Model, b: &Model) -> (Model, f64) {
        let mut coefficients = vec![0.0; self.len()];
        for (i, &x) in a.coefficients.iter().enumerate().filter(|(_, x)| **x != 0.0) {
            for (&target, &y) in self.products(i).iter().zip(&b.coefficients) {
                coefficients[target as usize] += x * y;
            }
        }
        let (sizes_a, sizes_b) = (self.norms(&a.coefficients), self.norms(&b.coefficients));
        let (mut rounding, mut dropped) = (0.0, 0.0);
        for (i, x) in sizes_a[..=self.order()].iter().enumerate() {
            for (j, y) in sizes_b[..=self.order()].iter().enumerate() {
                match i + j <= self.order() {
                    true => rounding += f64::from(1u32 << (i + j)) * x * y,
                    false => dropped += x * y,
                }
            }
        }
        (Model { coefficients, remainder: carried(a, b) }.widened(UNIT * rounding), dropped)
    }
}

/// What the remainders of two factors add to their product. Each keeps its symbols only as far as
/// the other factor is constant.
fn carried(a: &Model, b: &Model) -> Noise {
    let swing = |model: &Model| model.coefficients[1..].iter().map(|c| c.abs()).sum::<f64>();
    let rest = a.radius() * (swing(b) + b.radius()) + b.radius() * swing(a);
    let rest = if Rule::VaryingFactor.is_broken() { 0.0 } else { rest };
    Noise::sum((b.centre(), &a.remainder), (a.centre(), &b.remainder)).widened(rest)
}

#[cfg(test)]
mod tests;
