//! Which type operands meet in, and how an element changes its type.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Op;

use super::array::Array;
use super::calc::{Calc, Hazard, calculate};
use crate::Version;
use crate::dtype::{Dtype, Kind};
use crate::lower::Lowerer;

pub(super) const FLOAT32: Dtype = Dtype { kind: Kind::Float, bits: 32 };
pub(super) const FLOAT16: Dtype = Dtype { kind: Kind::Float, bits: 16 };

pub(super) fn is_before(lower: &Lowerer<'_>, version: Version) -> bool {
    lower.environment().numpy.is_some_and(|own| own < version)
}

/// `numpy.result_type`, under NEP 50.
pub(super) fn promote(lower: &mut Lowerer<'_>, operands: &[&Array]) -> Flow<Dtype> {
    let common = common(operands.iter().filter(|it| !it.is_weak)).unwrap_or(Dtype::BOOL);
    let weak = operands.iter().filter(|it| it.is_weak);
    let dtype = weak.fold(common, |common, it| common.promote_weak(it.dtype.kind));
    if is_before(lower, Version(2, 0)) && by_value(lower, operands) != Some(dtype) {
        return Err(lower.unknown("NumPy 1 picks the type of this result by other rules"));
    }
    Ok(dtype)
}

fn common<'a>(operands: impl Iterator<Item = &'a &'a Array>) -> Option<Dtype> {
    // Each integer type meets the floats alone: `int8`, `uint8` and `float16` give `float16`.
    let mut dtypes: Vec<_> = operands.map(|it| it.dtype).collect();
    dtypes.sort_by_key(|it| !it.is_inexact());
    dtypes.into_iter().reduce(Dtype::promote)
}

/// For functions that may or may not round a Python integer to a double on its way to `dtype`.
pub(super) fn refuse_two_roundings(
    lower: &mut Lowerer<'_>,
    operand: &Array,
    dtype: Dtype,
) -> Flow<()> {
    if !operand.is_weak || operand.dtype != Dtype::INT64 || dtype != FLOAT32 {
        return Ok(());
    }
    calculate(lower, Dtype::INT64, false, |c| {
        let is_exact = c.le(c.exact(Op::Abs, &operand.items), c.num(2f64.powi(53)));
        c.require(is_exact, "how NumPy rounds so large an integer here is not modelled");
    })
}

/// The type in NumPy 1, unless it depends on values. There a scalar beside an array of its own
/// class or a higher one counts as the least type that holds its value.
fn by_value(lower: &Lowerer<'_>, operands: &[&Array]) -> Option<Dtype> {
    let class = |dtype: Dtype| if dtype.kind == Kind::Unsigned { Kind::Signed } else { dtype.kind };
    let scalars = || operands.iter().filter(|it| it.rank() == 0);
    let arrays = common(operands.iter().filter(|it| it.rank() > 0));
    let Some(dtype) = arrays.filter(|&own| scalars().all(|it| class(it.dtype) <= class(own)))
    else {
        return common(operands.iter());
    };
    let fits = |scalar: &&Array| {
        let (low, high) = match (scalar.dtype.kind, dtype.kind, dtype.bits) {
            (Kind::Float, _, 16) => (-6e4, 6e4),
            (Kind::Float, ..) => (-3e38, 3e38),
            (_, Kind::Unsigned, _) => (0.0, 255.0),
            (_, _, 8 | 16) => (-128.0, 127.0),
            _ => (-32768.0, 32767.0),
        };
        let known = lower.b.known(scalar.items[0]).and_then(|value| value.as_f64());
        dtype.promote(scalar.dtype) == dtype || known.is_some_and(|x| (low..=high).contains(&x))
    };
    scalars().all(fits).then_some(dtype)
}

impl Calc<'_, '_, '_> {
    /// The least and the greatest value of an integer type.
    pub fn limits(self) -> [Term; 2] {
        let is_signed = self.dtype.kind == Kind::Signed;
        let end = 2f64.powi(i32::from(self.dtype.bits) - i32::from(is_signed));
        let least = self.num(if is_signed { -end } else { 0.0 });
        [least, self.exact(Op::Sub, &[self.num(end), self.num(1.0)])]
    }

    pub fn can_hold(self, x: Term) -> Term {
        let [least, greatest] = self.limits();
        self.and(&[self.le(least, x), self.le(x, greatest)])
    }

    /// An item of `source`, in this type.
    pub fn take(self, source: &Array, x: Term) -> Term {
        if source.is_weak { self.adopt(source.dtype, x) } else { self.cast(source.dtype, x) }
    }

    /// A Python number, in this type.
    pub fn adopt(self, from: Dtype, x: Term) -> Term {
        match (from.kind, self.dtype.kind) {
            (Kind::Signed, Kind::Float) => {
                let wide = self.of(Dtype::FLOAT64);
                let rounded = wide.cast(from, x);
                self.hazard(wide.not(wide.is_finite(rounded)), Hazard::Raise("OverflowError"));
                self.cast(Dtype::FLOAT64, rounded)
            }
            (Kind::Signed | Kind::Unsigned, Kind::Signed | Kind::Unsigned) => {
                self.require(self.can_hold(x), "an integer does not fit NumPy's type");
                x
            }
            _ => self.cast(from, x),
        }
    }

    /// `astype`.
    pub fn cast(self, from: Dtype, x: Term) -> Term {
        let is_wider = from.promote(self.dtype) == self.dtype;
        match (from.kind, self.dtype.kind) {
            _ if from == self.dtype => x,
            (Kind::Bool, _) => self.bit(x),
            (_, Kind::Bool) => self.not(self.of(from).is_zero(x)),
            (Kind::Float, Kind::Float) if is_wider => x,
            (_, Kind::Float) => self.apply(Op::Cast, &[x]),
            (Kind::Float, _) => {
                let fits = self.can_hold(x);
                self.require(fits, "a float is cast to an integer type that cannot hold it");
                self.exact(Op::Trunc, &[self.select(fits, x, self.of(from).num(0.0))])
            }
            _ if is_wider => x,
            _ => self.wrap(x),
        }
    }

    /// Runs a formula in a wider type, and rounds its result.
    pub fn through(self, wider: Dtype, formula: impl FnOnce(Self) -> Term) -> Term {
        let wider = wider.promote(self.dtype);
        self.cast(wider, formula(self.of(wider)))
    }
}
