//! Enclosures of the values that a computation really produces: floats, signed zeros and NaN.

mod backward;
mod forward;
mod library;
mod sum;

pub use library::Allowance;

use crate::rules::Rule;
use crate::{Comparison, Context, Interval, Precision, Rounding, Test};

/// Every extended real from `lo` to `hi`, where `-0` lies just under `+0`, and perhaps NaN.
///
/// Without numbers, `lo` is `+inf` and `hi` is `-inf`. A truth value is the number 0 or 1.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub lo: f64,
    pub hi: f64,
    pub nan: bool,
}

/// An integer that sorts as floats do, with `-0` first.
#[inline]
fn rank(x: f64) -> i64 {
    let bits = x.to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}

#[inline]
fn lower(a: f64, b: f64) -> f64 {
    if rank(a) < rank(b) { a } else { b }
}

#[inline]
fn upper(a: f64, b: f64) -> f64 {
    if rank(a) > rank(b) { a } else { b }
}

impl PartialEq for Range {
    fn eq(&self, other: &Self) -> bool {
        let key = |range: &Self| (rank(range.lo), rank(range.hi), range.nan);
        key(self) == key(other)
    }
}

impl From<Interval> for Range {
    /// Zero comes with both signs.
    fn from(interval: Interval) -> Self {
        Self::between(interval.lo, interval.hi)
    }
}

impl Range {
    pub const EMPTY: Self = Self { lo: f64::INFINITY, hi: f64::NEG_INFINITY, nan: false };
    pub const NAN: Self = Self { nan: true, ..Self::EMPTY };
    pub const NUMBERS: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY, nan: false };
    pub const ANY: Self = Self { nan: true, ..Self::NUMBERS };
    pub const FALSE: Self = Self { lo: 0.0, hi: 0.0, nan: false };
    pub const TRUE: Self = Self { lo: 1.0, hi: 1.0, nan: false };
    pub const EITHER: Self = Self { lo: 0.0, hi: 1.0, nan: false };
    const NEGATIVE: Self = Self { hi: -0.0, ..Self::NUMBERS };
    const POSITIVE: Self = Self { lo: 0.0, ..Self::NUMBERS };

    /// The numbers from `lo` to `hi`, taking the sign of a zero as given.
    #[inline]
    pub fn new(lo: f64, hi: f64) -> Self {
        debug_assert!(!lo.is_nan() && !hi.is_nan());
        if rank(lo) <= rank(hi) { Self { lo, hi, nan: false } } else { Self::EMPTY }
    }

    /// The numbers `x` with `lo <= x <= hi`, so both zeros or neither.
    #[inline]
    pub fn between(lo: f64, hi: f64) -> Self {
        Self::new(if lo == 0.0 && !Rule::BothZeros.is_broken() { -0.0 } else { lo }, hi + 0.0)
    }

    #[inline]
    pub fn point(x: f64) -> Self {
        if x.is_nan() { Self::NAN } else { Self { lo: x, hi: x, nan: false } }
    }

    /// The truth values that are possible.
    #[inline]
    pub fn truth(possibly_false: bool, possibly_true: bool) -> Self {
        Self::new(if possibly_false { 0.0 } else { 1.0 }, if possibly_true { 1.0 } else { 0.0 })
    }

    #[inline]
    pub fn possibly_true(self) -> bool {
        self.hi >= 1.0
    }

    #[inline]
    pub fn possibly_false(self) -> bool {
        self.lo <= 0.0
    }

    /// The one truth value that is possible.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.possibly_true() != self.possibly_false()).then(|| self.possibly_true())
    }

    #[inline]
    pub fn has_numbers(self) -> bool {
        self.lo <= self.hi
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        !self.has_numbers() && !self.nan
    }

    /// Whether every value is certainly a finite number.
    #[inline]
    pub fn is_finite(self) -> bool {
        !self.nan && self.lo.is_finite() && self.hi.is_finite()
    }

    /// Its only value.
    pub fn as_point(self) -> Option<f64> {
        (!self.nan && rank(self.lo) == rank(self.hi)).then_some(self.lo)
    }

    pub fn contains(self, x: f64) -> bool {
        if x.is_nan() { self.nan } else { (rank(self.lo)..=rank(self.hi)).contains(&rank(x)) }
    }

    /// Whether it holds a zero of either sign.
    #[inline]
    pub fn has_zero(self) -> bool {
        self.lo <= 0.0 && self.hi >= 0.0
    }

    #[inline]
    pub fn has_infinity(self) -> bool {
        self.lo == f64::NEG_INFINITY || self.hi == f64::INFINITY
    }

    #[inline]
    pub fn with_nan(self, nan: bool) -> Self {
        Self { nan, ..self }
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self {
            lo: lower(self.lo, other.lo),
            hi: upper(self.hi, other.hi),
            nan: self.nan | other.nan,
        }
    }

    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        Self::new(upper(self.lo, other.lo), lower(self.hi, other.hi)).with_nan(self.nan & other.nan)
    }

    /// An interval around its finite numbers.
    #[inline]
    pub fn interval(self) -> Interval {
        if self.has_numbers() { Interval::new(self.lo, self.hi) } else { Interval::ENTIRE }
    }

    #[inline]
    pub fn negated(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo, nan: self.nan }
    }

    /// Moves the ends inward to values of a precision.
    #[inline]
    pub fn snapped(self, precision: Precision) -> Self {
        let numbers = match precision {
            Precision::Float(format) => Self::new(
                format.round(self.lo, Rounding::ToPositive),
                format.round(self.hi, Rounding::ToNegative),
            ),
            Precision::Integer => Self::new(self.lo.ceil() + 0.0, self.hi.floor() + 0.0),
            Precision::Real => self.unsigned_zero(),
        };
        numbers.with_nan(self.nan)
    }

    /// As real arithmetic sees it, where every zero is `+0`.
    #[inline]
    fn unsigned_zero(self) -> Self {
        Self { lo: self.lo + 0.0, hi: self.hi + 0.0, nan: self.nan }
    }

    /// The numbers with a minus sign and those without, as far as there are any.
    fn by_sign(self) -> impl Iterator<Item = Self> + Clone {
        [Self::NEGATIVE, Self::POSITIVE]
            .map(|half| self.intersect(half))
            .into_iter()
            .filter(|part| part.has_numbers())
    }

    /// The truth values of a comparison.
    #[inline]
    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        let (a, b) = (self, other);
        let numbers = a.has_numbers() && b.has_numbers();
        let less = numbers && a.lo < b.hi;
        let equal = numbers && a.lo <= b.hi && b.lo <= a.hi;
        let greater = numbers && a.hi > b.lo;
        let unordered = a.nan || b.nan;
        let (fails, holds) = match comparison {
            Comparison::Less => (equal || greater || unordered, less),
            Comparison::LessEqual => (greater || unordered, less || equal),
            Comparison::Greater => (less || equal || unordered, greater),
            Comparison::GreaterEqual => (less || unordered, greater || equal),
            Comparison::Equal => (less || greater || unordered, equal),
            Comparison::NotEqual => (equal, less || greater || unordered),
        };
        Self::truth(fails, holds)
    }

    /// The truth values of a test. An infinite end may stand for a huge real, so it is possibly
    /// finite unless both ends are that infinity.
    pub fn test(self, test: Test, context: Context) -> Self {
        let finite = self.has_numbers() && !(self.lo == self.hi && self.lo.is_infinite());
        let infinite = self.has_infinity();
        match test {
            Test::IsFinite => Self::truth(infinite || self.nan, finite),
            Test::IsInf => Self::truth(finite || self.nan, infinite),
            Test::IsNan => Self::truth(self.has_numbers(), self.nan),
            Test::IsNormal => {
                let least = context.format().map_or(0.0, |format| format.min_normal());
                let sizes = self.interval().abs();
                let small = self.has_zero() || sizes.lo < least;
                Self::truth(small || infinite || self.nan, finite && sizes.hi >= least)
            }
            Test::Signbit => {
                let seen =
                    if context.format().is_some() { self } else { self.hull(self.unsigned_zero()) };
                let has = |half| self.nan || seen.intersect(half).has_numbers();
                Self::truth(has(Self::POSITIVE), has(Self::NEGATIVE))
            }
        }
    }
}
