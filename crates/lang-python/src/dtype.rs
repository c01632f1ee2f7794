//! NumPy's numeric types, and how they combine under NEP 50, on a 64-bit platform.

use std::fmt;

/// In the order in which `same_kind` casting allows a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

/// `longdouble` has none, as its width depends on the platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dtype {
    pub kind: Kind,
    /// As in its name: both parts of a complex number count, and a boolean has 8.
    pub bits: u8,
}

/// Each type with its attributes in `numpy`, the first being its name, and its type codes.
const NAMES: [(Kind, u8, &str, &str); 14] = [
    (Kind::Bool, 8, "bool bool_", "? b1"),
    (Kind::Unsigned, 8, "uint8 ubyte", "B u1"),
    (Kind::Unsigned, 16, "uint16 ushort", "H u2"),
    (Kind::Unsigned, 32, "uint32 uintc", "I u4"),
    (Kind::Unsigned, 64, "uint64 uint uintp ulonglong", "Q u8"),
    (Kind::Signed, 8, "int8 byte", "b i1"),
    (Kind::Signed, 16, "int16 short", "h i2"),
    (Kind::Signed, 32, "int32 intc", "i i4"),
    (Kind::Signed, 64, "int64 int_ intp longlong", "int q i8"),
    (Kind::Float, 16, "float16 half", "e f2"),
    (Kind::Float, 32, "float32 single", "f f4"),
    (Kind::Float, 64, "float64 double", "float d f8"),
    (Kind::Complex, 64, "complex64 csingle", "F c8"),
    (Kind::Complex, 128, "complex128 cdouble", "complex D c16"),
];

impl Kind {
    /// The type that a Python number of this kind has on its own.
    pub fn default_dtype(self) -> Dtype {
        let bits = match self {
            Self::Bool => 8,
            Self::Complex => 128,
            _ => 64,
        };
        Dtype { kind: self, bits }
    }
}

impl Dtype {
    pub const BOOL: Self = Self { kind: Kind::Bool, bits: 8 };
    pub const INT64: Self = Self { kind: Kind::Signed, bits: 64 };
    pub const FLOAT64: Self = Self { kind: Kind::Float, bits: 64 };

    /// The type that `numpy.<name>` is.
    pub fn from_attribute(name: &str) -> Option<Self> {
        Self::find(|attributes, _| attributes.split(' ').any(|known| known == name))
    }

    /// The type that `dtype="<text>"` means.
    pub fn from_text(text: &str) -> Option<Self> {
        Self::from_attribute(text)
            .or_else(|| Self::find(|_, codes| codes.split(' ').any(|known| known == text)))
    }

    fn find(matches: impl Fn(&str, &str) -> bool) -> Option<Self> {
        let row = NAMES.iter().find(|(_, _, attributes, codes)| matches(attributes, codes));
        row.map(|&(kind, bits, ..)| Self { kind, bits })
    }

    pub fn is_inexact(self) -> bool {
        self.kind >= Kind::Float
    }

    /// `np.result_type` of two arrays or NumPy scalars.
    pub fn promote(self, other: Self) -> Self {
        let (low, high) = if self.kind <= other.kind { (self, other) } else { (other, self) };
        let needed = match (low.kind, high.kind) {
            (Kind::Bool, _) => 0,
            (Kind::Unsigned, Kind::Signed) if low.bits == 64 => return Self::FLOAT64,
            (Kind::Unsigned, Kind::Signed) => 2 * low.bits,
            (_, Kind::Float) => low.inexact().bits,
            (_, Kind::Complex) => 2 * low.inexact().real().bits,
            _ => low.bits,
        };
        Self { kind: high.kind, bits: high.bits.max(needed) }
    }

    /// The result with a Python number, which is weak: only its kind counts. An `int` is signed.
    pub fn promote_weak(self, python: Kind) -> Self {
        match (self.kind, python) {
            (Kind::Unsigned, Kind::Signed) => self,
            (own, _) if own >= python => self,
            (Kind::Float, _) => Self { kind: Kind::Complex, bits: (2 * self.bits).max(64) },
            _ => python.default_dtype(),
        }
    }

    /// What `np.sqrt` and its like give: the narrowest float that holds the values, or `float64`.
    pub fn inexact(self) -> Self {
        if self.is_inexact() {
            return self;
        }
        Self { kind: Kind::Float, bits: (2 * self.bits).min(64) }
    }

    /// What `/` and `mean` give for operands that promote to this type.
    pub fn quotient(self) -> Self {
        if self.is_inexact() { self } else { Self::FLOAT64 }
    }

    /// What `sum` and `prod` give.
    pub fn total(self) -> Self {
        match self.kind {
            Kind::Bool => Self::INT64,
            Kind::Unsigned | Kind::Signed => self.kind.default_dtype(),
            _ => self,
        }
    }

    /// What `abs` gives.
    pub fn real(self) -> Self {
        match self.kind {
            Kind::Complex => Self { kind: Kind::Float, bits: self.bits / 2 },
            _ => self,
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = NAMES.iter().find(|(kind, bits, ..)| (*kind, *bits) == (self.kind, self.bits));
        f.write_str(row.and_then(|row| row.2.split(' ').next()).unwrap_or("?"))
    }
}
