//! The same elements in another shape or order.

use floatproof_lang::builder::Flow;

use super::array::{Array, Ndarray};
use super::{convert, shape};
use crate::lower::{Arguments, Lowerer, Value};

fn source(lower: &mut Lowerer<'_>, value: &Value) -> Flow<(Ndarray, Vec<usize>)> {
    let ndarray = convert::object(lower, value)?;
    let shape = ndarray.shape(lower)?.to_vec();
    Ok((ndarray, shape))
}

/// A view with the elements in the same order.
fn relabelled(ndarray: &Ndarray, shape: Vec<usize>) -> Value {
    let all: Vec<_> = (0..shape::size(&shape)).collect();
    ndarray.part(shape, &all).into_value()
}

/// NumPy gives a view if the strides allow one, and a copy otherwise.
fn reshaped(lower: &mut Lowerer<'_>, ndarray: &Ndarray, shape: Vec<usize>) -> Value {
    if !ndarray.view.form.is_contiguous {
        ndarray.freeze(lower);
    }
    relabelled(ndarray, shape)
}

pub(super) fn reshape(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a, lengths], []) = arguments.bind(lower, ["", "shape"], [])?;
    let ((ndarray, old), lengths) = (source(lower, &a)?, convert::integers(lower, &lengths)?);
    let given: Vec<_> = lengths.iter().filter_map(|&it| usize::try_from(it).ok()).collect();
    let open = shape::size(&old).checked_div(shape::size(&given));
    let shape: Option<Vec<_>> =
        lengths.iter().map(|&it| usize::try_from(it).ok().or(open)).collect();
    match shape.filter(|new| shape::size(new) == shape::size(&old) && new.len() <= given.len() + 1)
    {
        Some(shape) if shape.is_empty() => Err(lower.unknown("a shape of no axes is not modelled")),
        Some(shape) => {
            super::array::reserve(lower, &shape).map(|_| reshaped(lower, &ndarray, shape))
        }
        None => Err(lower.raise("ValueError")),
    }
}

pub(super) fn ravel(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a], []) = arguments.bind(lower, ["a"], [])?;
    let (ndarray, shape) = source(lower, &a)?;
    Ok(reshaped(lower, &ndarray, vec![shape::size(&shape)]))
}

pub(super) fn flatten(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], []) = arguments.bind(lower, [""], [])?;
    convert::whole(lower, &a).map(|array| Array::vector(array.dtype, array.items))
}

pub(super) fn transpose(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a], [axes]) = arguments.bind(lower, ["a"], ["axes"])?;
    let (ndarray, shape) = source(lower, &a)?;
    let mut order = convert::axes(lower, &axes, shape.len())?;
    if order.len() != shape.len() {
        return Err(lower.raise("ValueError"));
    } else if order.is_empty() {
        return of_no_axes(lower);
    } else if convert::given(&axes).is_none() {
        order.reverse();
    }
    let (shape, elements) = shape::permuted(&shape, &order);
    Ok(ndarray.part(shape, &elements).into_value())
}

/// Whether these give a scalar or an array depends on what they were given.
fn of_no_axes(lower: &mut Lowerer<'_>) -> Flow<Value> {
    Err(lower.unknown("rearranging an array of no axes is not modelled"))
}

pub(super) fn flip(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([m], [axis]) = arguments.bind(lower, ["m"], ["axis"])?;
    let (ndarray, shape) = source(lower, &m)?;
    if shape.is_empty() {
        return of_no_axes(lower);
    }
    let mut axes: Vec<_> = (0..shape.len()).map(|axis| shape::offsets(&shape, axis)).collect();
    convert::axes(lower, &axis, shape.len())?.into_iter().for_each(|axis| axes[axis].reverse());
    Ok(ndarray.part(shape, &shape::combine(axes)).into_value())
}

pub(super) fn squeeze(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a], [axis]) = arguments.bind(lower, ["a"], ["axis"])?;
    let (ndarray, shape) = source(lower, &a)?;
    let axes = convert::axes(lower, &axis, shape.len())?;
    if shape.is_empty() {
        return of_no_axes(lower);
    } else if convert::given(&axis).is_some() && axes.iter().any(|&axis| shape[axis] != 1) {
        return Err(lower.raise("ValueError"));
    }
    let kept = (0..shape.len()).filter(|axis| shape[*axis] != 1 || !axes.contains(axis));
    Ok(relabelled(&ndarray, kept.map(|axis| shape[axis]).collect()))
}

pub(super) fn expand_dims(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a, axis], []) = arguments.bind(lower, ["a", "axis"], [])?;
    let ((ndarray, mut shape), axis) = (source(lower, &a)?, convert::integer(lower, &axis)?);
    shape.insert(convert::axis(lower, axis, shape.len() + 1)?, 1);
    Ok(relabelled(&ndarray, shape))
}

pub(super) fn at_least(lower: &mut Lowerer<'_>, arguments: &Arguments, rank: usize) -> Flow<Value> {
    let ([a], []) = arguments.bind(lower, [""], [])?;
    if Ndarray::of(&a).is_some_and(|it| it.view.form.shape.len() >= rank) {
        return Ok(a);
    }
    let (ndarray, shape) = source(lower, &a)?;
    Ok(relabelled(&ndarray, [vec![1; rank.saturating_sub(shape.len())], shape].concat()))
}

/// What iteration gives.
pub(crate) fn items(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Vec<Value>>> {
    let Some(length) = length(lower, value)? else { return Ok(None) };
    let (ndarray, shape) = source(lower, value)?;
    if shape.len() == 1 {
        let array = ndarray.read(lower)?;
        return Ok(Some(
            array.items.iter().map(|&it| super::array::scalar(array.dtype, it)).collect(),
        ));
    }
    lower.b.charge(length + shape::size(&shape) / 8)?;
    let size = shape::size(&shape[1..]);
    let row =
        |at: usize| ndarray.part(shape[1..].to_vec(), &Vec::from_iter(at * size..(at + 1) * size));
    Ok(Some((0..length).map(|at| row(at).into_value()).collect()))
}

pub(crate) fn length(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<usize>> {
    if !super::is_own(value) {
        return Ok(None);
    }
    let (_, shape) = source(lower, value)?;
    shape.first().map(|&length| Some(length)).ok_or_else(|| lower.raise("TypeError"))
}
