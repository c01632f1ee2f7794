//! The functions that make arrays and scalars.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Op;

use super::array::{self, Array, Ndarray};
use super::calc::calculate;
use super::cast::{is_before, promote, refuse_two_roundings};
use super::{convert, elementwise, shape};
use crate::Version;
use crate::dtype::Dtype;
use crate::lower::{Arguments, Lowerer, Value};

/// `array` and `copy`, or else `asarray`, which copies only if it must.
pub(super) fn array(lower: &mut Lowerer<'_>, arguments: &Arguments, copies: bool) -> Flow<Value> {
    let ([object], [dtype, copy]) = arguments.bind(lower, [""], ["dtype", "*copy"])?;
    let dtype = convert::dtype(lower, &dtype)?;
    let is_ready =
        Ndarray::of(&object).is_some_and(|it| dtype.is_none_or(|own| own == it.view.form.dtype));
    match (convert::flag(lower, &copy, copies)?, is_ready) {
        (false, true) => Ok(object),
        (false, false) if convert::given(&copy).is_some() => {
            Err(lower.unknown("`copy=False` is not modelled where a copy is needed"))
        }
        _ => Ok(convert::typed(lower, &object, dtype)?.into_ndarray(lower)),
    }
}

pub(super) fn astype(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let (both, [copy]) = arguments.bind(lower, ["", "dtype"], ["*copy"])?;
    let copies = convert::flag(lower, &copy, true)?;
    let dtype = convert::named_dtype(&both[1]).ok_or_else(|| convert::not_numbers(lower))?;
    match Ndarray::of(&both[0]) {
        Some(_) => array(lower, &Arguments::new(both), copies),
        None => Ok(convert::typed(lower, &both[0], Some(dtype))?.into_result(lower)),
    }
}

/// A call of a scalar type, such as `numpy.float32`.
pub(super) fn scalar(lower: &mut Lowerer<'_>, arguments: &Arguments, dtype: Dtype) -> Flow<Value> {
    let ([], [value]) = arguments.bind(lower, [], [""])?;
    let value = value.unwrap_or_else(|| lower.integer(0));
    // An array that has the type already is not copied.
    if Ndarray::of(&value)
        .is_some_and(|it| it.view.form.dtype == dtype && !it.view.form.shape.is_empty())
    {
        return Ok(value);
    }
    Ok(convert::typed(lower, &value, Some(dtype))?.into_result(lower))
}

fn constant(lower: &mut Lowerer<'_>, dtype: Dtype, value: f64) -> Flow<Term> {
    calculate(lower, dtype, false, |c| c.num(value))
}

/// `zeros` and `ones`, or `full` if there is no `filler`.
pub(super) fn full(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    filler: Option<f64>,
) -> Flow<Value> {
    let (shape, filler) = with_filler(lower, arguments, "shape", filler, None)?;
    let shape = convert::shape(lower, &shape)?;
    let size = array::reserve(lower, &shape)?;
    Ok(Array::new(filler.dtype, shape, vec![filler.items[0]; size])
        .contiguous()
        .into_ndarray(lower))
}

pub(super) fn full_like(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    filler: Option<f64>,
) -> Flow<Value> {
    let model = arguments.positional.first().cloned().unwrap_or(Value::Unset);
    let model = convert::typed(lower, &model, None)?;
    let (_, filler) = with_filler(lower, arguments, "", filler, Some(model.dtype))?;
    Ok(elementwise::map(lower, &[&model], filler.dtype, |_, _| filler.items[0])?
        .into_ndarray(lower))
}

/// The first argument, and the scalar to fill with, in the type of the result.
fn with_filler(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    first: &str,
    filler: Option<f64>,
    usual: Option<Dtype>,
) -> Flow<(Value, Array)> {
    if let Some(filler) = filler {
        let ([first], [dtype]) = arguments.bind(lower, [first], ["dtype"])?;
        let dtype = convert::dtype(lower, &dtype)?.or(usual).unwrap_or(Dtype::FLOAT64);
        return Ok((first, Array::scalar(dtype, constant(lower, dtype, filler)?)));
    }
    let ([first, filler], [dtype]) = arguments.bind(lower, [first, "fill_value"], ["dtype"])?;
    let filler =
        convert::number(&filler).ok_or_else(|| lower.unknown("this filler is not modelled"))?;
    let dtype = convert::dtype(lower, &dtype)?.or(usual).unwrap_or(filler.dtype);
    refuse_two_roundings(lower, &filler, dtype)?;
    Ok((first, Array::scalar(dtype, convert::element(lower, &filler, dtype)?)))
}

pub(super) fn eye(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([height], [dtype]) = arguments.bind(lower, [""], ["*dtype"])?;
    let height = convert::integer(lower, &height)?;
    let shape = vec![convert::length(lower, height)?; 2];
    let (size, dtype) = (array::reserve(lower, &shape)?, convert::dtype(lower, &dtype)?);
    let dtype = dtype.unwrap_or(Dtype::FLOAT64);
    let bits = [constant(lower, dtype, 0.0)?, constant(lower, dtype, 1.0)?];
    let items = (0..size).map(|at| bits[usize::from(at % (shape[0] + 1) == 0)]).collect();
    Ok(Array::new(dtype, shape, items).contiguous())
}

/// The diagonal matrix of a vector.
pub(super) fn diag(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([v], []) = arguments.bind(lower, ["v"], [])?;
    let v = convert::whole(lower, &v)?;
    let [length] = v.shape[..] else {
        return Err(lower.unknown("`numpy.diag` is modelled only for a vector"));
    };
    let (size, zero) = (array::reserve(lower, &[length, length])?, constant(lower, v.dtype, 0.0)?);
    let item = |at| if at % (length + 1) == 0 { v.items[at / length] } else { zero };
    Ok(Array::new(v.dtype, vec![length, length], (0..size).map(item).collect()).contiguous())
}

/// Of integers only. With floats NumPy's loop may be fused.
pub(super) fn arange(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([first], [stop, step, dtype]) = arguments.bind(lower, [""], ["stop", "step", "dtype"])?;
    let mut whole = |value: &Value| {
        let known = lower.known_integer(value).filter(|known| known.abs() <= 1 << 11);
        known.ok_or_else(|| {
            lower.unknown("`numpy.arange` is modelled only for small fixed integers")
        })
    };
    let (start, stop) = match &stop {
        Some(stop) => (whole(&first)?, whole(stop)?),
        None => (0, whole(&first)?),
    };
    let step = step.as_ref().map_or(Ok(1), whole)?;
    let dtype = convert::dtype(lower, &dtype)?.unwrap_or(Dtype::INT64);
    if step == 0 || dtype == Dtype::BOOL {
        return Err(lower.unknown("this use of `numpy.arange` is not modelled"));
    }
    let all =
        (0..).map(|at| start + at * step).take_while(|at| (stop - at).signum() == step.signum());
    let items = all.map(|at| lower.b.integer(at)).collect();
    elementwise::cast(lower, &Array { is_weak: true, ..Array::vector(Dtype::INT64, items) }, dtype)
}

pub(super) fn linspace(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let (ends, [num, endpoint, dtype]) =
        arguments.bind(lower, ["start", "stop"], ["num", "endpoint", "*dtype"])?;
    let [start, stop] = elementwise::operands(lower, &ends)?;
    let count = convert::integer_or(lower, &num, 50)?;
    let (count, has_end) = (convert::length(lower, count)?, convert::flag(lower, &endpoint, true)?);
    let own = promote(lower, &[&start, &stop])?.quotient();
    let dtype = convert::dtype(lower, &dtype)?.unwrap_or(own);
    let is_plain = own == Dtype::FLOAT64 || (own.bits == 32 && !is_before(lower, Version(2, 0)));
    if start.rank() + stop.rank() > 0 || count < 2 || !dtype.is_inexact() || !is_plain {
        return Err(lower.unknown("this use of `numpy.linspace` is not modelled"));
    }
    array::reserve(lower, &[count])?;
    let items = calculate(lower, own, false, |c| {
        let [start, stop] = [&start, &stop].map(|end| c.take(end, end.items[0]));
        let (width, steps) = (c.sub(stop, start), c.num((count - usize::from(has_end)) as f64));
        let step = c.div(width, steps);
        let item = |at: usize| {
            let by_share = c.mul(c.div(c.num(at as f64), steps), width);
            let offset = c.select(c.is_zero(step), by_share, c.mul(c.num(at as f64), step));
            if has_end && at + 1 == count { stop } else { c.apply(Op::Add, &[offset, start]) }
        };
        (0..count).map(item).collect()
    })?;
    elementwise::cast(lower, &Array::vector(own, items), dtype)
}

/// How the pieces are given axes before they are joined.
#[derive(Clone, Copy)]
pub(super) enum Join {
    Concatenate,
    Stack,
    Horizontal,
    Vertical,
    Columns,
}

pub(super) fn join(lower: &mut Lowerer<'_>, arguments: &Arguments, how: Join) -> Flow<Array> {
    let ([sequence], [axis]) = arguments.bind(lower, [""], ["axis"])?;
    let has_axis = matches!(how, Join::Concatenate | Join::Stack);
    if !convert::is_sequence(&sequence) || (axis.is_some() && !has_axis) {
        return Err(lower.unknown("this way to join arrays is not modelled"));
    }
    let pieces = lower.items(&sequence)?;
    let mut pieces: Vec<_> =
        pieces.iter().map(|it| convert::whole(lower, it)).collect::<Flow<_>>()?;
    let mut axis = match (how, pieces.first()) {
        (_, None) => return Err(lower.raise("ValueError")),
        (Join::Horizontal, Some(first)) => i64::from(first.rank() > 1),
        (Join::Columns, _) => 1,
        _ if axis.is_some() && convert::given(&axis).is_none() => {
            return Err(lower.unknown("joining with no axis is not modelled"));
        }
        _ => convert::integer_or(lower, &axis, 0)?,
    };
    for piece in &mut pieces {
        let shape = &mut piece.form.shape;
        match (how, shape.len()) {
            (Join::Stack, rank) => {
                axis = convert::axis(lower, axis, rank + 1)? as i64;
                shape.insert(axis as usize, 1);
            }
            (Join::Horizontal, 0) => shape.push(1),
            (Join::Vertical, rank @ 0..2) => drop(shape.splice(..0, vec![1; 2 - rank])),
            (Join::Columns, 0..2) => shape.resize(2, 1),
            _ => {}
        }
    }
    concatenate(lower, &pieces, axis)
}

pub(super) fn append(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a, b], []) = arguments.bind(lower, ["arr", "values"], [])?;
    let pieces = [convert::whole(lower, &a)?, convert::whole(lower, &b)?];
    concatenate(lower, &pieces.map(|it| Array::vector(it.dtype, it.items)), 0)
}

fn concatenate(lower: &mut Lowerer<'_>, pieces: &[Array], axis: i64) -> Flow<Array> {
    let mut shape = pieces[0].shape.clone();
    let axis = convert::axis(lower, axis, shape.len())?;
    let fits = |it: &Array| {
        it.rank() == shape.len()
            && (0..shape.len()).all(|at| at == axis || it.shape[at] == shape[at])
    };
    if !pieces.iter().all(fits) {
        return Err(lower.raise("ValueError"));
    }
    shape[axis] = pieces.iter().map(|it| it.shape[axis]).sum();
    array::reserve(lower, &shape)?;
    let dtype = promote(lower, &pieces.iter().collect::<Vec<_>>())?;
    let pieces: Vec<_> =
        pieces.iter().map(|it| elementwise::cast(lower, it, dtype)).collect::<Flow<_>>()?;
    let mut items = Vec::new();
    for block in 0..shape::size(&shape[..axis]) {
        for piece in &pieces {
            let size = shape::size(&piece.shape[axis..]);
            items.extend(&piece.items[block * size..][..size]);
        }
    }
    Ok(Array::new(dtype, shape, items))
}
