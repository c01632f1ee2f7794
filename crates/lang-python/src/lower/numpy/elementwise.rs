//! Applies a formula to each element of arrays that are broadcast together.

use std::rc::Rc;

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Op;

use super::array::{self, Array, OPEN_LENGTH};
use super::calc::{self, Calc, calculate};
use super::{cast, convert, shape, ufunc};
use crate::Version;
use crate::dtype::{Dtype, Kind};
use crate::lower::{Arguments, Lowerer, Value};

/// Gives `formula` one item of each operand as it is, and a calculator for the result's type.
pub(super) fn map(
    lower: &mut Lowerer<'_>,
    operands: &[&Array],
    dtype: Dtype,
    formula: impl Fn(Calc, &[Term]) -> Term,
) -> Flow<Array> {
    let mask = common_mask(lower, operands)?;
    let is_generic = lower.numpy.watch.see_together(operands.iter().map(|it| &it.form));
    let shape = shape::broadcast(operands.iter().map(|it| &it.shape[..]));
    let shape = shape.ok_or_else(|| lower.raise("ValueError"))?;
    let size = array::reserve(lower, &shape)?;
    let columns: Vec<_> =
        operands.iter().map(|it| it.pick(&shape::stretched(&it.shape, &shape))).collect();
    let items = calculate(lower, dtype, is_generic, |c| {
        let item = |at: usize| {
            let row: Vec<_> = columns.iter().map(|column| column[at]).collect();
            formula(mask.as_ref().map_or(c, |mask| c.when(mask[at])), &row)
        };
        (0..size).map(item).collect()
    })?;
    let mut result = Array { mask, ..Array::new(dtype, shape, items) };
    result.form.is_generic = is_generic;
    result.form.is_contiguous |= operands.iter().all(|it| it.is_contiguous);
    Ok(result)
}

/// Masked arrays have one length only if they have one mask.
fn common_mask(lower: &mut Lowerer<'_>, operands: &[&Array]) -> Flow<Option<Rc<[Term]>>> {
    let Some(first) = operands.iter().find_map(|it| it.mask.as_ref()) else { return Ok(None) };
    let fits = |it: &&Array| match &it.mask {
        Some(mask) => are_alike(lower, first, mask),
        None => it.rank() == 0,
    };
    if operands.iter().all(fits) {
        Ok(Some(first.clone()))
    } else {
        Err(lower.unknown(OPEN_LENGTH))
    }
}

pub(super) fn are_alike(lower: &Lowerer<'_>, a: &[Term], b: &[Term]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| lower.b.are_alike(a, b))
}

pub(super) fn cast(lower: &mut Lowerer<'_>, array: &Array, dtype: Dtype) -> Flow<Array> {
    if array.dtype == dtype && !array.is_weak {
        return Ok(array.clone());
    }
    map(lower, &[array], dtype, |c, x| c.take(array, x[0]))
}

pub(super) fn choose(lower: &mut Lowerer<'_>, [condition, yes, no]: [&Array; 3]) -> Flow<Array> {
    let (condition, dtype) =
        (cast(lower, condition, Dtype::BOOL)?, cast::promote(lower, &[yes, no])?);
    [yes, no].into_iter().try_for_each(|it| cast::refuse_two_roundings(lower, it, dtype))?;
    let (yes, no) = (cast(lower, yes, dtype)?, cast(lower, no, dtype)?);
    map(lower, &[&condition, &yes, &no], dtype, |c, x| c.select(x[0], x[1], x[2]))
}

pub(super) fn where_(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let (values, []) = arguments.bind(lower, ["", "", ""], [])?;
    let [condition, yes, no] = operands(lower, &values)?;
    Ok(choose(lower, [&condition, &yes, &no])?.into_ndarray(lower))
}

pub(super) fn operands<const N: usize>(
    lower: &mut Lowerer<'_>,
    values: &[Value; N],
) -> Flow<[Array; N]> {
    let arrays =
        values.iter().map(|value| convert::operand(lower, value)).collect::<Flow<Vec<_>>>()?;
    Ok(std::array::from_fn(|at| arrays[at].clone()))
}

pub(super) fn clip(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let has_names = arguments.positional.len() == 1 && !cast::is_before(lower, Version(2, 1));
    if has_names && arguments.keyword("a_min").is_none() {
        return clip_method(lower, arguments);
    }
    let ([a, low, high], []) = arguments.bind(lower, ["a", "a_min", "a_max"], [])?;
    clip_method(lower, &Arguments::new([a, low, high]))
}

pub(super) fn clip_method(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [min, max]) = arguments.bind(lower, [""], ["min", "max"])?;
    let a = convert::typed(lower, &a, None)?;
    let mut limits = Vec::new();
    for (limit, step) in [(min, "maximum"), (max, "minimum")] {
        if let Some(limit) = convert::given(&limit) {
            limits.push((convert::operand(lower, limit)?, step));
        }
    }
    let all: Vec<_> = limits.iter().map(|(limit, _)| limit).chain([&a]).collect();
    let dtype = cast::promote(lower, &all)?;
    limits.iter().try_fold(cast(lower, &a, dtype)?, |clipped, (limit, step)| {
        let limit = cast(lower, limit, dtype)?;
        ufunc::apply(lower, step, &[&clipped, &limit])
    })
}

/// NumPy scales by a power of ten, rounds, and scales back, all in the array's type.
pub(super) fn round(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [decimals]) = arguments.bind(lower, ["a"], ["decimals"])?;
    let (a, decimals) =
        (convert::typed(lower, &a, None)?, convert::integer_or(lower, &decimals, 0)?);
    // Before 2.4 an array of integers is its own result, not a copy.
    let is_new = a.rank() == 0 || !cast::is_before(lower, Version(2, 4));
    match a.dtype.kind {
        Kind::Signed | Kind::Unsigned if decimals >= 0 && is_new => return Ok(a),
        Kind::Float if decimals.abs() <= 22 => {}
        _ => return Err(lower.unknown("this use of `numpy.round` is not modelled")),
    }
    let power = (0..decimals.abs()).fold(1.0, |power, _| power * 10.0);
    let [there, back] = if decimals > 0 { [Op::Mul, Op::Div] } else { [Op::Div, Op::Mul] };
    map(lower, &[&a], a.dtype, |c, x| {
        let scale = |op, x| if decimals == 0 { x } else { c.apply(op, &[x, c.num(power)]) };
        scale(back, c.apply(Op::Nearbyint, &[scale(there, x[0])]))
    })
}

pub(super) fn nan_to_num(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([x], fills) = arguments.bind(lower, ["x"], ["*nan", "*posinf", "*neginf"])?;
    let x = convert::typed(lower, &x, None)?;
    let Some(format) = calc::format(x.dtype) else { return Ok(x) };
    let mut all = vec![x.clone()];
    for (fill, usual) in fills.iter().zip([0.0, format.max(), -format.max()]) {
        // Only the fills for the infinities may be `None`.
        let fill = if usual == 0.0 { fill.clone() } else { convert::given(fill).cloned() };
        let fill = optional(lower, &fill, usual)?;
        all.push(cast(lower, &fill, x.dtype)?);
    }
    map(lower, &all.iter().collect::<Vec<_>>(), x.dtype, |c, x| {
        let is = |infinity| c.eq(x[0], c.num(infinity));
        let cases = [c.is_nan(x[0]), is(f64::INFINITY), is(f64::NEG_INFINITY)];
        c.cases(&[0, 1, 2].map(|at| (cases[at], x[at + 1])), x[0])
    })
}

/// An optional operand, whose default is a Python `float`.
pub(super) fn optional(
    lower: &mut Lowerer<'_>,
    argument: &Option<Value>,
    usual: f64,
) -> Flow<Array> {
    match argument {
        Some(value) => convert::operand(lower, value),
        None => Ok(Array::float(lower, usual)),
    }
}

pub(super) fn polyval(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([p, x], []) = arguments.bind(lower, ["p", "x"], [])?;
    let (p, x) = (convert::whole(lower, &p)?, convert::typed(lower, &x, None)?);
    if p.rank() != 1 || p.items.is_empty() {
        return Err(lower.unknown("this use of `numpy.polyval` is not modelled"));
    }
    let zeros = map(lower, &[&x], x.dtype, |c, _| c.num(0.0))?;
    p.items.iter().try_fold(zeros, |y, &coefficient| {
        let product = ufunc::apply(lower, "multiply", &[&y, &x])?;
        ufunc::apply(lower, "add", &[&product, &Array::scalar(p.dtype, coefficient)])
    })
}

pub(super) fn interp(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([x, xp, fp], []) = arguments.bind(lower, ["x", "xp", "fp"], [])?;
    let x = convert::typed(lower, &x, Some(Dtype::FLOAT64))?;
    let mut column = |table: Value| {
        let table = convert::whole(lower, &table)?;
        cast(lower, &table, Dtype::FLOAT64)
    };
    let (xp, fp) = (column(xp)?, column(fp)?);
    if xp.rank() != 1 || xp.shape != fp.shape || xp.items.len() < 2 {
        return Err(lower.unknown("this use of `numpy.interp` is not modelled"));
    }
    array::reserve(lower, &[x.items.len(), xp.items.len()])?;
    map(lower, &[&x], Dtype::FLOAT64, |c, x| interpolate(c, x[0], &xp.items, &fp.items))
}

fn interpolate(c: Calc, x: Term, knots: &[Term], values: &[Term]) -> Term {
    let last = knots.len() - 1;
    let rises: Vec<_> = knots.windows(2).map(|pair| c.lt(pair[0], pair[1])).collect();
    c.require(c.and(&rises), "the knots of `numpy.interp` do not increase");
    let is_below: Vec<_> = knots[1..last].iter().map(|&knot| c.lt(x, knot)).collect();
    let [x0, x1, y0, y1] = [knots, &knots[1..], values, &values[1..]].map(|column| {
        let cases: Vec<_> = is_below.iter().copied().zip(column.iter().copied()).collect();
        c.cases(&cases, column[last - 1])
    });
    let line = [c.div(c.sub(y1, y0), c.sub(x1, x0)), c.sub(x, x0), y0];
    let inside = c.build(|b| b.multiply_add(calc::context(c.dtype), line));
    let result = c.cases(&[(c.le(x, x0), y0), (c.le(knots[last], x), values[last])], inside);
    let is_plain = c.or(&[c.is_nan(x), c.not(c.is_nan(result))]);
    c.require(is_plain, "`numpy.interp` has met a slope that is not finite");
    result
}
