//! Reads Python values as arrays, types, shapes and axes.

use floatproof_lang::builder::{Flow, Frontend, Left, Term};

use super::array::{self, Array, Ndarray, OPEN_LENGTH};
use super::calc::calculate;
use super::{Tag as Own, elementwise, shape};
use crate::dtype::{Dtype, Kind};
use crate::lower::{Lowerer, Tag, Value, tag};

const MAX_RANK: usize = 32;

pub(super) fn is_sequence(value: &Value) -> bool {
    matches!(value.tag(), Some(Tag::List | Tag::Tuple | Tag::Range))
}

pub(super) fn number(value: &Value) -> Option<Array> {
    let Value::Scalar(tag, term) = value else { return None };
    let (dtype, is_weak) = match tag {
        Tag::Bool => (Dtype::BOOL, false),
        Tag::Int => (Dtype::INT64, true),
        Tag::Float => (Dtype::FLOAT64, true),
        Tag::Numpy(Own::Scalar(dtype)) => (*dtype, false),
        _ => return None,
    };
    Some(Array { is_weak, ..Array::scalar(dtype, *term) })
}

/// An operand of an element-wise operation.
pub(super) fn operand(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Array> {
    match (number(value), Ndarray::of(value)) {
        (Some(number), _) => Ok(number),
        (_, Some(ndarray)) => ndarray.read(lower),
        _ => nested(lower, value, None),
    }
}

/// `numpy.asarray`, for an element-wise operation.
pub(super) fn typed(lower: &mut Lowerer<'_>, value: &Value, dtype: Option<Dtype>) -> Flow<Array> {
    if is_sequence(value) {
        return nested(lower, value, dtype);
    }
    let array = operand(lower, value)?;
    elementwise::cast(lower, &array, dtype.unwrap_or(array.dtype))
}

/// `numpy.asarray`, for any other operation.
pub(super) fn whole(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Array> {
    let mut array = typed(lower, value, None)?;
    lower.numpy.watch.see_whole(&array);
    array.form.is_generic = false;
    if array.mask.is_some() { Err(lower.unknown(OPEN_LENGTH)) } else { Ok(array) }
}

/// `numpy.asarray`, as an object that views can share.
pub(super) fn object(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Ndarray> {
    match Ndarray::of(value) {
        Some(ndarray) => Ok(ndarray),
        None => {
            let made = whole(lower, value)?.into_ndarray(lower);
            object(lower, &made)
        }
    }
}

pub(super) fn not_numbers(lower: &mut Lowerer<'_>) -> Left {
    lower.unknown("an array of anything but real numbers is not modelled")
}

/// The scalars in nested sequences, which may be choices such as `0` or `0.5`.
#[derive(Default)]
struct Leaves {
    values: Vec<Value>,
    /// The types of the arrays among them, which count even if they are empty.
    dtypes: Vec<Dtype>,
}

impl Leaves {
    fn collect(
        &mut self,
        lower: &mut Lowerer<'_>,
        value: &Value,
        depth: usize,
    ) -> Flow<Vec<usize>> {
        lower.b.charge(1)?;
        if Ndarray::of(value).is_some() {
            let array = whole(lower, value)?;
            self.values.extend(array.items.iter().map(|&item| array::scalar(array.dtype, item)));
            self.dtypes.push(array.dtype);
            return Ok(array.form.shape);
        } else if !is_sequence(value) || depth == MAX_RANK {
            self.values.push(value.clone());
            return Ok(Vec::new());
        }
        let (items, mut inner) = (lower.items(value)?, None);
        for item in &items {
            let shape = self.collect(lower, item, depth + 1)?;
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(lower.unknown("a ragged array is not modelled"));
            }
        }
        Ok([vec![items.len()], inner.unwrap_or_default()].concat())
    }

    /// The type that they promote to, which must be the same whichever alternatives hold.
    fn dtype(&self, lower: &mut Lowerer<'_>) -> Flow<Dtype> {
        let (mut certain, mut possible) = (self.dtypes.clone(), Vec::new());
        for value in &self.values {
            let options = lower.b.alternatives(value);
            let list = if options.len() == 1 { &mut certain } else { &mut possible };
            for option in &options {
                list.push(number(option).ok_or_else(|| not_numbers(lower))?.dtype);
            }
        }
        let dtype = certain.into_iter().reduce(Dtype::promote);
        if possible.iter().any(|&option| dtype.is_none_or(|own| own.promote(option) != own)) {
            return Err(lower.unknown("the type of an array depends on the inputs"));
        }
        Ok(dtype.unwrap_or(Dtype::FLOAT64))
    }
}

fn nested(lower: &mut Lowerer<'_>, value: &Value, dtype: Option<Dtype>) -> Flow<Array> {
    let mut leaves = Leaves::default();
    let shape = leaves.collect(lower, value, 0)?;
    array::reserve(lower, &shape)?;
    let is_inferred = dtype.is_none();
    let dtype = dtype.map_or_else(|| leaves.dtype(lower), Ok)?;
    let mut items = Vec::new();
    for leaf in &leaves.values {
        let converted = lower.split(leaf, |lower, leaf| {
            let leaf = number(leaf).ok_or_else(|| not_numbers(lower))?;
            // A larger integer would have made it an array of objects.
            let leaf =
                if is_inferred { elementwise::cast(lower, &leaf, leaf.dtype)? } else { leaf };
            Ok(array::scalar(dtype, element(lower, &leaf, dtype)?))
        })?;
        items.extend(converted.term());
    }
    Ok(Array::new(dtype, shape, items).contiguous())
}

/// A scalar that is stored in an array. Whether an integer that does not fit wraps is left open.
pub(super) fn element(lower: &mut Lowerer<'_>, scalar: &Array, dtype: Dtype) -> Flow<Term> {
    let is_checked = !dtype.is_inexact() && scalar.dtype != dtype;
    calculate(lower, dtype, false, |c| match is_checked {
        true => c.adopt(scalar.dtype, scalar.items[0]),
        false => c.take(scalar, scalar.items[0]),
    })
}

/// The type that a value names, if it is one that is modelled.
pub(super) fn named_dtype(value: &Value) -> Option<Dtype> {
    let dtype = match value.tag()? {
        Tag::Numpy(Own::Dtype(dtype)) => Some(*dtype),
        Tag::Str(text) => Dtype::from_text(text),
        Tag::Native(path) if matches!(&**path, "float" | "int" | "bool") => Dtype::from_text(path),
        Tag::Native(path) => Dtype::from_attribute(path.strip_prefix("numpy.")?),
        _ => None,
    };
    dtype.filter(|dtype| dtype.kind != Kind::Complex)
}

/// An optional argument, unless it is `None`.
pub(super) fn given(argument: &Option<Value>) -> Option<&Value> {
    argument.as_ref().filter(|value| !tag::is_none(value))
}

pub(super) fn dtype(lower: &mut Lowerer<'_>, argument: &Option<Value>) -> Flow<Option<Dtype>> {
    let read = |value| named_dtype(value).ok_or_else(|| not_numbers(lower));
    given(argument).map(read).transpose()
}

pub(super) fn flag(lower: &mut Lowerer<'_>, argument: &Option<Value>, usual: bool) -> Flow<bool> {
    let Some(value) = argument else { return Ok(usual) };
    let holds = lower.truth(value)?;
    lower.b.known_truth(holds).ok_or_else(|| lower.unknown("an option depends on the inputs"))
}

pub(super) fn integer(lower: &mut Lowerer<'_>, value: &Value) -> Flow<i64> {
    if lower.b.alternatives(value).iter().any(|it| it.tag() == Some(&Tag::Bool)) {
        return Err(lower.unknown("a boolean as a length or an axis is not modelled"));
    }
    let term = lower.index(value)?;
    let known = lower.b.known_integer(term);
    known.ok_or_else(|| lower.unknown("the shape of an array depends on the inputs"))
}

pub(super) fn integer_or(
    lower: &mut Lowerer<'_>,
    argument: &Option<Value>,
    usual: i64,
) -> Flow<i64> {
    argument.as_ref().map_or(Ok(usual), |value| integer(lower, value))
}

/// An integer, or a sequence of them.
pub(super) fn integers(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Vec<i64>> {
    let items = if is_sequence(value) { lower.items(value)? } else { vec![value.clone()] };
    items.iter().map(|item| integer(lower, item)).collect()
}

pub(super) fn length(lower: &mut Lowerer<'_>, length: i64) -> Flow<usize> {
    usize::try_from(length).map_err(|_| lower.raise("ValueError"))
}

pub(super) fn shape(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Vec<usize>> {
    integers(lower, value)?.into_iter().map(|each| length(lower, each)).collect()
}

pub(super) fn axis(lower: &mut Lowerer<'_>, axis: i64, rank: usize) -> Flow<usize> {
    shape::position(axis, rank).ok_or_else(|| lower.unknown("an axis is out of range"))
}

/// Distinct axes, in the order given. `None` means all.
pub(super) fn axes(
    lower: &mut Lowerer<'_>,
    argument: &Option<Value>,
    rank: usize,
) -> Flow<Vec<usize>> {
    let Some(value) = given(argument) else { return Ok((0..rank).collect()) };
    let mut axes = Vec::new();
    for each in integers(lower, value)? {
        let each = axis(lower, each, rank)?;
        if axes.contains(&each) {
            return Err(lower.raise("ValueError"));
        }
        axes.push(each);
    }
    Ok(axes)
}
