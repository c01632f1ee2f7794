//! IEEE 754 binary formats as run-time data.

use std::cmp::Ordering;
use std::fmt;

use crate::Rounding;

/// An IEEE 754 binary format, with subnormals, infinities and NaN.
///
/// A format is *narrow* when binary64 holds all of its values. The methods that take or return
/// an `f64` are for narrow formats only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    exponent_bits: u8,
    precision: u16,
}

impl Format {
    pub const BINARY16: Self = Self { exponent_bits: 5, precision: 11 };
    pub const BFLOAT16: Self = Self { exponent_bits: 8, precision: 8 };
    pub const BINARY32: Self = Self { exponent_bits: 8, precision: 24 };
    pub const BINARY64: Self = Self { exponent_bits: 11, precision: 53 };
    /// The x87 extended format, whose explicit leading bit adds no precision.
    pub const BINARY80: Self = Self { exponent_bits: 15, precision: 64 };
    pub const BINARY128: Self = Self { exponent_bits: 15, precision: 113 };

    pub const NAMED: [(&str, Self); 6] = [
        ("binary16", Self::BINARY16),
        ("bfloat16", Self::BFLOAT16),
        ("binary32", Self::BINARY32),
        ("binary64", Self::BINARY64),
        ("binary80", Self::BINARY80),
        ("binary128", Self::BINARY128),
    ];

    pub const MAX_EXPONENT_BITS: u32 = 20;
    pub const MAX_TOTAL_BITS: u32 = 1024;

    /// FPCore's `(float e nbits)`, if it is within the limits and has two bits for each field.
    pub fn new(exponent_bits: u32, total_bits: u32) -> Option<Self> {
        let valid = (2..=Self::MAX_EXPONENT_BITS).contains(&exponent_bits)
            && (exponent_bits + 2..=Self::MAX_TOTAL_BITS).contains(&total_bits);
        valid.then(|| Self {
            exponent_bits: exponent_bits as u8,
            precision: (total_bits - exponent_bits) as u16,
        })
    }

    pub fn exponent_bits(self) -> u32 {
        self.exponent_bits.into()
    }

    /// Bits in the significand, the leading one included.
    pub fn precision(self) -> u32 {
        self.precision.into()
    }

    /// The exponent of the largest binade.
    pub fn max_exponent(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The exponent of the smallest normal number.
    pub fn min_exponent(self) -> i32 {
        1 - self.max_exponent()
    }

    /// Whether every value of `other` is a value of this format.
    pub fn includes(self, other: Self) -> bool {
        self.exponent_bits >= other.exponent_bits && self.precision >= other.precision
    }

    pub fn is_narrow(self) -> bool {
        Self::BINARY64.includes(self)
    }

    /// The largest finite value.
    pub fn max(self) -> f64 {
        (2.0 - self.epsilon()) * power_of_two(self.max_exponent())
    }

    pub fn min_normal(self) -> f64 {
        power_of_two(self.min_exponent())
    }

    /// The smallest positive value.
    pub fn min_positive(self) -> f64 {
        self.ulp(0.0)
    }

    /// The gap between 1 and the next value.
    pub fn epsilon(self) -> f64 {
        power_of_two(1 - i32::from(self.precision))
    }

    /// The gap between neighbouring values in the binade of `x`, which need not be a value.
    /// Past the largest binade it goes on growing.
    pub fn ulp(self, x: f64) -> f64 {
        let exponent = ((x.to_bits() >> 52) & 0x7ff) as i32 - 1023;
        power_of_two(exponent.max(self.min_exponent()) + 1 - i32::from(self.precision))
    }

    /// Whether `x` is a value of this format. Infinities and NaN are.
    pub fn contains(self, x: f64) -> bool {
        x.is_nan() || self.round(x, Rounding::NearestEven) == x
    }

    #[inline]
    pub fn round(self, x: f64, rounding: Rounding) -> f64 {
        match (self, rounding) {
            (Self::BINARY64, _) => x,
            (Self::BINARY32, Rounding::NearestEven) => f64::from(x as f32),
            _ => self.round_inexact(x, Ordering::Equal, rounding),
        }
    }

    /// Rounds a real number, given as the binary64 value `x` nearest to it and the `side` of `x`
    /// on which it lies. A tie between two binary64 values counts as nearest-even broke it, so
    /// the caller settles `NearestAway` ties itself when the gaps here are binary64's own.
    pub fn round_inexact(self, x: f64, side: Ordering, rounding: Rounding) -> f64 {
        if !x.is_finite() || (x == 0.0 && side == Ordering::Equal) {
            return x;
        }
        let negative = if x == 0.0 { side == Ordering::Less } else { x < 0.0 };
        let (magnitude, side) = (x.abs(), if negative { side.reverse() } else { side });
        let ulp = self.ulp(magnitude);
        // Exact, as `ulp` is a power of two; a quotient that underflows is far below 1 anyway.
        let steps = (magnitude / ulp).floor();
        let below = steps * ulp;
        let outward = (rounding == Rounding::ToNegative && negative)
            || (rounding == Rounding::ToPositive && !negative);
        let rounded = if rounding.is_nearest() {
            let tie_goes_up = rounding == Rounding::NearestAway || steps % 2.0 == 1.0;
            match (2.0 * (magnitude - below)).total_cmp(&ulp).then(side) {
                Ordering::Greater if magnitude > below => below + ulp,
                Ordering::Equal if tie_goes_up => below + ulp,
                _ => below,
            }
        } else if magnitude > below || side == Ordering::Greater {
            if outward { below + ulp } else { below }
        } else if side == Ordering::Less && !outward {
            below - self.ulp(below.next_down())
        } else {
            below
        };
        let overflow = if outward || rounding.is_nearest() { f64::INFINITY } else { self.max() };
        let rounded = if rounded > self.max() { overflow } else { rounded };
        if negative { -rounded } else { rounded }
    }

    /// The position of a value, other than NaN, among all values in increasing order.
    /// `+0` is at 0 and `-0` at -1; the infinities come one step after the finite values.
    #[inline]
    pub fn ordinal(self, x: f64) -> i64 {
        let magnitude = match self {
            Self::BINARY64 => x.abs().to_bits() as i64,
            Self::BINARY32 => (x.abs() as f32).to_bits().into(),
            _ if x.is_infinite() => self.infinite_ordinal(),
            _ => {
                let exponent = (x.abs().to_bits() >> 52) as i32 - 1023;
                let binades = i64::from((exponent - self.min_exponent()).max(0));
                (binades << (self.precision - 1)) + (x.abs() / self.ulp(x)) as i64
            }
        };
        if x.is_sign_negative() { !magnitude } else { magnitude }
    }

    /// The value at `ordinal`; past either end, that infinity.
    #[inline]
    pub fn at(self, ordinal: i64) -> f64 {
        let index = if ordinal < 0 { !ordinal } else { ordinal };
        let magnitude = match self {
            _ if index >= self.infinite_ordinal() => f64::INFINITY,
            Self::BINARY64 => f64::from_bits(index as u64),
            Self::BINARY32 => f32::from_bits(index as u32).into(),
            _ => {
                let binades = ((index >> (self.precision - 1)) - 1).max(0);
                let steps = index - (binades << (self.precision - 1));
                steps as f64 * self.ulp(power_of_two(self.min_exponent() + binades as i32))
            }
        };
        if ordinal < 0 { -magnitude } else { magnitude }
    }

    /// The value `steps` places above `x`, where the two zeros take a place each.
    pub fn step(self, x: f64, steps: i64) -> f64 {
        self.at(self.ordinal(x).saturating_add(steps))
    }

    /// Every value but NaN, in increasing order.
    pub fn values(self) -> impl DoubleEndedIterator<Item = f64> + Clone {
        (!self.infinite_ordinal()..=self.infinite_ordinal()).map(move |ordinal| self.at(ordinal))
    }

    fn infinite_ordinal(self) -> i64 {
        ((1 << self.exponent_bits) - 1) << (self.precision - 1)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMED.iter().find(|(_, format)| format == self) {
            Some((name, _)) => f.write_str(name),
            None => {
                let total_bits = self.exponent_bits() + self.precision();
                write!(f, "(float {} {total_bits})", self.exponent_bits)
            }
        }
    }
}

/// Two to a power, or zero or infinity where binary64 does not hold it.
#[inline]
pub fn power_of_two(exponent: i32) -> f64 {
    match exponent {
        1024.. => f64::INFINITY,
        -1022.. => f64::from_bits(((exponent + 1023) as u64) << 52),
        -1074.. => f64::from_bits(1 << (exponent + 1074)),
        _ => 0.0,
    }
}

/// Whether the magnitude of `x` is a power of two in binary64's normal range.
pub fn is_power_of_two(x: f64) -> bool {
    x.is_normal() && x.to_bits() << 12 == 0
}
