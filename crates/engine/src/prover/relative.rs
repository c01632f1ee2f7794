//! Level C: errors relative to the ideal value, which stay small where that nears zero.

use floatproof_num::{Interval, add_up, div_up, mul_up};

use crate::rules::Rule;

/// The error is at most `factor` times the ideal magnitude, plus `floor`, which underflow leaves.
#[derive(Clone, Copy, Debug)]
pub struct Relative {
    pub factor: f64,
    pub floor: f64,
}

impl Relative {
    pub const NONE: Self = Self { factor: 0.0, floor: 0.0 };
    pub const UNKNOWN: Self = Self { factor: f64::INFINITY, floor: f64::INFINITY };

    /// The rules below need this of their operands.
    pub fn is_small(self) -> bool {
        self.factor < 0.25 && self.floor.is_finite()
    }

    /// Of an exponential whose operand is off by `e`: `exp(e) - 1` is within `e * (1 + e)` for
    /// `e <= 1`, and a larger factor is not small.
    pub fn exponential(e: f64) -> Self {
        Self { factor: mul_up(e, add_up(1.0, e)), floor: 0.0 }
    }

    /// The absolute error of a value of at most this ideal magnitude.
    pub fn at(self, magnitude: f64) -> f64 {
        if self.is_small() {
            add_up(mul_up(self.factor, magnitude), self.floor)
        } else {
            f64::INFINITY
        }
    }

    /// With `a * b` off by `a' * (b' - b) + b * (a' - a)`, for ideal magnitudes of at most `sizes`.
    pub fn times(self, other: Self, sizes: [f64; 2]) -> Self {
        let rounded = add_up(sizes[0], self.at(sizes[0]));
        let floor = add_up(
            mul_up(rounded, other.floor),
            mul_up(mul_up(sizes[1], self.floor), add_up(1.0, other.factor)),
        );
        Self { factor: compound(self.factor, other.factor), floor }
    }

    /// For an ideal magnitude of at least `least`: `1 / (1 - e)` is `1 + e / (1 - e)`.
    pub fn reciprocal(self, least: f64) -> Self {
        let factor = add_up(self.factor, div_up(self.floor, least));
        if factor < 0.25 {
            Self { factor: div_up(factor, -add_up(factor, -1.0)), floor: 0.0 }
        } else {
            Self::UNKNOWN
        }
    }

    /// Scaling by `1 - e` moves a root by at most `e * (1 + e) / 2` of itself, and adding the floor
    /// moves it by at most the floor's root.
    pub fn root(self) -> Self {
        let factor = mul_up(mul_up(0.5, self.factor), add_up(1.0, self.factor));
        Self { factor, floor: Interval::point(self.floor).sqrt().hi }
    }

    /// Of a sum whose ideal terms have one sign, so that their magnitudes add.
    pub fn plus(self, other: Self) -> Self {
        Self { factor: self.factor.max(other.factor), floor: add_up(self.floor, other.floor) }
    }

    /// After a rounding whose own error, relative to the value that it rounds, is `own`.
    pub fn then(self, own: Self) -> Self {
        let floor = add_up(mul_up(self.floor, add_up(1.0, own.factor)), own.floor);
        Self { factor: compound(self.factor, own.factor), floor }
    }
}

fn compound(a: f64, b: f64) -> f64 {
    if Rule::CompoundError.is_broken() { a.max(b) } else { add_up(add_up(a, b), mul_up(a, b)) }
}
