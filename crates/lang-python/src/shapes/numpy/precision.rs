//! Promotion, and the changes of precision that nobody asked for.

use crate::dtype::Kind;
use crate::jaxtyping::Family;
use crate::shapes::array::{ANY_DTYPE, Array};
use crate::shapes::rules::{Rules, Topic};
use crate::shapes::value::Value;

pub(in crate::shapes) fn promote(a: Family, b: Family) -> Family {
    let ((a_low, a_high), (b_low, b_high)) = (a.kinds(), b.kinds());
    match (a, b) {
        (Family::Exactly(a), Family::Exactly(b)) => Family::Exactly(a.promote(b)),
        _ if a == ANY_DTYPE || b == ANY_DTYPE => ANY_DTYPE,
        // `uint64` with a signed type gives a float.
        _ if a_low.min(b_low) <= Kind::Unsigned && a_high.max(b_high) == Kind::Signed => {
            Family::Kinds(a_low.max(b_low), Kind::Float)
        }
        _ => Family::Kinds(a_low.max(b_low), a_high.max(b_high)),
    }
}

fn promote_weak(family: Family, python: Kind) -> Family {
    match family {
        Family::Exactly(dtype) => Family::Exactly(dtype.promote_weak(python)),
        Family::Kinds(low, high) if python >= Kind::Float && family != ANY_DTYPE => {
            Family::Kinds(low.max(python), high.max(python))
        }
        Family::Kinds(Kind::Bool, high) => Family::Kinds(Kind::Bool, high.max(python)),
        Family::Kinds(..) => family,
    }
}

/// The width of a float, or of each part of a complex number.
fn float_bits(family: Family) -> Option<u8> {
    family.exact().filter(|dtype| dtype.is_inexact()).map(|dtype| dtype.real().bits)
}

impl Rules {
    /// The type in which operands meet.
    pub(super) fn common_dtype(&self, operands: &[Value]) -> Family {
        let strong = strong(operands);
        let weak = operands.iter().filter_map(Value::weak_kind).max();
        let Some(dtype) = strong.iter().map(|array| array.dtype).reduce(promote) else {
            return weak.map_or(ANY_DTYPE, |kind| Family::Exactly(kind.default_dtype()));
        };
        let dtype = weak.map_or(dtype, |kind| promote_weak(dtype, kind));
        let mixed = weak.is_some() || strong.iter().any(|array| array.dtype != dtype);
        let by_value = self.promotes_by_value && mixed && !strong.iter().all(Array::is_mutable);
        if by_value { ANY_DTYPE } else { dtype }
    }

    /// Warns if one operand widens another that is a narrow float.
    pub(super) fn note_promotion(&mut self, operands: &[Value], result: Family) {
        let (strong, Some(bits)) = (strong(operands), float_bits(result)) else { return };
        let any_array = strong.iter().any(Array::is_mutable);
        // A narrow scalar does not set the precision of a whole array.
        let is_narrow = |array: &&Array| {
            float_bits(array.dtype).is_some_and(|own| own < bits)
                && (array.shape.rank() != Some(0) || !any_array)
        };
        let Some(narrow) = strong.iter().find(is_narrow) else { return };
        let widens = |array: &&Array| float_bits(promote(array.dtype, narrow.dtype)) == Some(bits);
        let is_chosen = |wide: &Array| wide.history.cast && float_bits(wide.dtype).is_some();
        if let Some(wide) = strong.iter().find(widens).filter(|wide| !is_chosen(wide)) {
            let noun = if wide.shape.rank() == Some(0) { "scalar" } else { "array" };
            let (from, by) = (narrow.dtype, wide.dtype);
            let article = if by.kinds().0 == Kind::Signed { "an" } else { "a" };
            let message = format!("{from} is promoted to {result} by {article} {by} {noun}");
            let help =
                "give both the same type with `dtype=` or `astype`; Python numbers never promote";
            self.warn(Topic::Precision, message, help);
        }
    }

    /// Warns if writing `value` into an array of type `target` loses some of it.
    pub(super) fn note_narrowing(&mut self, target: Family, value: &Value) {
        let Some(array) = value.array() else { return };
        let (from, (_, highest)) = (array.dtype, target.kinds());
        let is_integer = matches!(highest, Kind::Unsigned | Kind::Signed);
        let narrows = float_bits(from).zip(float_bits(target)).is_some_and(|(from, to)| from > to);
        let message = match from.kinds().0 {
            Kind::Complex if highest < Kind::Complex => {
                format!("storing {from} into {target} drops the imaginary part")
            }
            Kind::Float if is_integer && !array.history.whole => {
                format!("storing {from} into {target} truncates it")
            }
            _ if narrows && matches!(value, Value::Array(_)) && !array.history.whole => {
                format!("storing {from} into {target} rounds it")
            }
            _ => return,
        };
        self.warn(Topic::Precision, message, "widen the array, or cast the value with `astype`");
    }
}

/// The operands that are no Python numbers.
fn strong(operands: &[Value]) -> Vec<Array> {
    let strong = operands.iter().filter(|operand| operand.weak_kind().is_none());
    strong.map(Value::array_or_unknown).collect()
}
