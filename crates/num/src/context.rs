//! The rounding context: what turns an operator's exact result into a value.

use std::fmt;

use crate::{Format, Op};

/// The five rounding directions of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    ToPositive,
    ToNegative,
    ToZero,
}

impl Rounding {
    pub const ALL: [Self; 5] =
        [Self::NearestEven, Self::NearestAway, Self::ToPositive, Self::ToNegative, Self::ToZero];

    pub fn is_nearest(self) -> bool {
        matches!(self, Self::NearestEven | Self::NearestAway)
    }

    /// Whether rounding `-x` gives the negation of rounding `x`.
    pub fn is_symmetric(self) -> bool {
        !matches!(self, Self::ToPositive | Self::ToNegative)
    }
}

/// The set of values that a result is rounded to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    Float(Format),
    /// Mathematical integers. Nothing is rounded: a result that is no integer is an error.
    Integer,
    /// Nothing is rounded. Zero has no sign, and a pole such as `1/0` or `log(0)` is NaN.
    Real,
}

impl Precision {
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Float(format) => Some(format),
            Self::Integer | Self::Real => None,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(format) => format.fmt(f),
            Self::Integer => f.write_str("integer"),
            Self::Real => f.write_str("real"),
        }
    }
}

/// Whose maths functions a concrete run calls.
///
/// A real library serves binary32 and binary64 under round-to-nearest-even, on operands of that
/// format. Every other call is correctly rounded, as FPCore defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Library {
    /// The platform's C library.
    Platform,
    /// CPython's `math`. It has a `hypot` of its own, which a run takes as correctly rounded.
    Cpython,
    /// NumPy, whose routines depend on the processor. A run calls the platform's.
    Numpy,
    /// SciPy's `erfc`, which loses digits in its tail. A run calls the platform's.
    Scipy,
    /// Rust's standard library, which has a `cbrt` of its own.
    Rust,
    /// Errs as far as the proofs allow, in a direction picked from the operands and this seed.
    /// It lets tests in tiny formats expose a rule that trusts the library too much.
    Erratic(u8),
}

impl Library {
    /// The library that does the work when this one is called.
    pub fn serving(self, op: Op) -> Self {
        match (self, op) {
            (Self::Cpython, Op::Hypot) | (Self::Rust, Op::Cbrt) | (Self::Erratic(_), _) => self,
            (Self::Numpy | Self::Scipy, _) if op.maths().is_some() => self,
            _ => Self::Platform,
        }
    }

    /// What a sentence calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Platform | Self::Erratic(_) => "the maths library",
            Self::Cpython => "CPython",
            Self::Numpy => "NumPy",
            Self::Scipy => "SciPy",
            Self::Rust => "Rust's standard library",
        }
    }

    /// The ulps that its own functions are allowed where the operator table allows fewer.
    pub(crate) fn least_ulps(self) -> u32 {
        match self {
            // Before 3.10 it took the root of `1 + (y / x)^2`, which rounds five times.
            Self::Cpython => 4,
            // NumPy tests its routines to 4 ulps of the rounded result, and SVML promises 4.
            Self::Numpy => 5,
            // It takes `exp` of a rounded square below 1024, which costs up to 512 ulps.
            Self::Scipy => 600,
            Self::Platform | Self::Rust | Self::Erratic(_) => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    pub precision: Precision,
    pub rounding: Rounding,
    pub library: Library,
}

impl Context {
    pub const BINARY32: Self = Self::new(Precision::Float(Format::BINARY32));
    pub const BINARY64: Self = Self::new(Precision::Float(Format::BINARY64));
    pub const INTEGER: Self = Self::new(Precision::Integer);
    pub const REAL: Self = Self::new(Precision::Real);

    /// Round-to-nearest-even, with the platform's maths library.
    pub const fn new(precision: Precision) -> Self {
        Self { precision, rounding: Rounding::NearestEven, library: Library::Platform }
    }

    pub fn format(self) -> Option<Format> {
        self.precision.format()
    }
}
