//! Products of vectors and matrices, and norms.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Op;

use super::array::{self, Array};
use super::calc::{Calc, Hazard, calculate};
use super::cast::promote;
use super::reduce::Reduction;
use super::{convert, elementwise, formulas, shape, ufunc};
use crate::dtype::Dtype;
use crate::lower::{Arguments, Lowerer, Value, tag};

/// Two operands, in the type that they promote to.
fn pair(lower: &mut Lowerer<'_>, a: &Value, b: &Value) -> Flow<[Array; 2]> {
    let (a, b) = (convert::whole(lower, a)?, convert::whole(lower, b)?);
    let dtype = promote(lower, &[&a, &b])?;
    Ok([elementwise::cast(lower, &a, dtype)?, elementwise::cast(lower, &b, dtype)?])
}

fn bind(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<[Array; 2]> {
    let ([a, b], []) = arguments.bind(lower, ["a", "b"], [])?;
    pair(lower, &a, &b)
}

/// Multiplies rows of `a` by lanes of `b` along `axis`. `pairs` says which, by their numbers.
fn contract(
    lower: &mut Lowerer<'_>,
    [a, b]: &[Array; 2],
    axis: usize,
    shape: Vec<usize>,
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Flow<Array> {
    if a.shape[a.rank() - 1] != b.shape[axis] {
        return Err(lower.raise("ValueError"));
    }
    array::reserve(lower, &[&shape[..], &[b.shape[axis]]].concat())?;
    let (rows, columns) = (a.lanes(&[a.rank() - 1]), b.lanes(&[axis]));
    let items = calculate(lower, a.dtype, false, |c| {
        if a.rank() > 1 || b.rank() > 1 {
            refuse_skipped_zeros(c, a, b);
        }
        let factors = |(row, column): (usize, usize)| rows[row].iter().zip(&columns[column]);
        pairs.map(|at| c.dot(&factors(at).map(|(&x, &y)| [x, y]).collect::<Vec<_>>())).collect()
    })?;
    Ok(Array::new(a.dtype, shape, items))
}

/// A BLAS may skip a factor that is zero, and so miss the NaN of zero times infinity.
fn refuse_skipped_zeros(c: Calc, a: &Array, b: &Array) {
    let any = |array: &Array, test: &dyn Fn(Term) -> Term| {
        c.or(&array.items.iter().map(|&item| test(item)).collect::<Vec<_>>())
    };
    for (a, b) in [(a, b), (b, a)] {
        let meet = [any(a, &|x| c.is_zero(x)), any(b, &|x| c.not(c.is_finite(x)))];
        c.hazard(c.and(&meet), Hazard::Unknown("a matrix product of zero and infinity varies"));
    }
}

/// Every row of `a` by every lane of `b` along `axis`.
fn tensor(lower: &mut Lowerer<'_>, operands: &[Array; 2], axis: usize) -> Flow<Array> {
    let [a, b] = operands;
    let (rows, mut columns) = (&a.shape[..a.rank() - 1], b.shape.clone());
    columns.remove(axis);
    let width = shape::size(&columns);
    let pairs = (0..shape::size(rows)).flat_map(|row| (0..width).map(move |column| (row, column)));
    contract(lower, operands, axis, [rows, &columns].concat(), pairs)
}

/// `dot`, or else `inner`, which takes the last axis of both.
pub(super) fn dot(lower: &mut Lowerer<'_>, arguments: &Arguments, is_inner: bool) -> Flow<Array> {
    let operands = bind(lower, arguments)?;
    let [a, b] = &operands;
    if a.rank() > 0 && b.rank() > 0 {
        return tensor(lower, &operands, b.rank().saturating_sub(if is_inner { 1 } else { 2 }));
    }
    calculate(lower, a.dtype, false, |c| refuse_skipped_zeros(c, a, b))?;
    elementwise::map(lower, &[a, b], a.dtype, |c, x| c.dot(&[[x[0], x[1]]]))
}

pub(super) fn vdot(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let operands = bind(lower, arguments)?.map(|it| Array::vector(it.dtype, it.items));
    tensor(lower, &operands, 0)
}

pub(super) fn matmul(lower: &mut Lowerer<'_>, a: &Value, b: &Value) -> Flow<Array> {
    let operands = pair(lower, a, b)?;
    let [a, b] = &operands;
    if a.rank() == 0 || b.rank() == 0 {
        return Err(lower.unknown("a matrix product with a scalar is not modelled"));
    } else if a.rank() == 1 || b.rank() <= 2 {
        return tensor(lower, &operands, b.rank().saturating_sub(2));
    }
    let stacks = [a, b].map(|it| &it.shape[..it.rank() - 2]);
    let stack = shape::broadcast(stacks).ok_or_else(|| lower.raise("ValueError"))?;
    let (height, width) = (a.shape[a.rank() - 2], b.shape[b.rank() - 1]);
    array::reserve(lower, &stack)?;
    let [lefts, rights] = stacks.map(|own| shape::stretched(own, &stack));
    let pairs = lefts.into_iter().zip(rights).flat_map(|(left, right)| {
        (0..height * width).map(move |at| (left * height + at / width, right * width + at % width))
    });
    contract(lower, &operands, b.rank() - 2, [&stack[..], &[height, width]].concat(), pairs)
}

pub(super) fn outer(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let [a, b] = bind(lower, arguments)?;
    let column = Array::new(a.dtype, vec![a.items.len(), 1], a.items);
    ufunc::apply(lower, "multiply", &[&column, &Array::vector(b.dtype, b.items)])
}

pub(super) fn cross(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let [a, b] = bind(lower, arguments)?;
    if [&a, &b].iter().any(|it| it.shape.last() != Some(&3)) {
        return Err(lower.unknown("`numpy.cross` is modelled only for vectors of length 3"));
    }
    let rolled = |array: &Array, by: usize| {
        let sources: Vec<_> = (0..array.items.len()).map(|at| at / 3 * 3 + (at + by) % 3).collect();
        Array::new(array.dtype, array.shape.clone(), array.pick(&sources))
    };
    let first = ufunc::apply(lower, "multiply", &[&rolled(&a, 1), &rolled(&b, 2)])?;
    let second = ufunc::apply(lower, "multiply", &[&rolled(&a, 2), &rolled(&b, 1)])?;
    ufunc::apply(lower, "subtract", &[&first, &second])
}

pub(super) fn trace(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], []) = arguments.bind(lower, ["a"], [])?;
    let a = convert::whole(lower, &a)?;
    let [height, width] = a.shape[..] else {
        return Err(lower.unknown("`numpy.trace` is modelled only for a matrix"));
    };
    let diagonal = (0..height.min(width)).map(|at| a.items[at * (width + 1)]).collect();
    Reduction::new(lower, Array::vector(a.dtype, diagonal), &None, &None)?
        .sum(lower, a.dtype.total())
}

/// No norm is scaled against overflow.
pub(super) fn norm(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([x], [order, axis, keepdims]) =
        arguments.bind(lower, ["x"], ["ord", "axis", "keepdims"])?;
    let array = convert::whole(lower, &x)?;
    let dtype = if array.dtype.is_inexact() { array.dtype } else { Dtype::FLOAT64 };
    let reduction = Reduction::new(lower, array, &axis, &keepdims)?;
    let known = |order| lower.b.known(convert::number(order)?.items[0])?.as_f64();
    let order = match (convert::given(&order), reduction.axes.len()) {
        (None, axes) if axes <= 2 || convert::given(&axis).is_none() => Some(2.0),
        (Some(order), 1) => known(order),
        (Some(order), 2) if tag::as_str(order) == Some("fro") => Some(2.0),
        _ => None,
    };
    let sizes = |c: Calc, lane: &[Term]| lane.iter().map(|&item| c.abs(item)).collect::<Vec<_>>();
    match order {
        Some(2.0) => reduction.run(lower, dtype, |c, lane| {
            c.sqrt(c.dot(&lane.iter().map(|&item| [item, item]).collect::<Vec<_>>()))
        }),
        Some(1.0) => reduction.run(lower, dtype, |c, lane| c.sum(&sizes(c, lane))),
        Some(f64::INFINITY) if reduction.count() > 0 => reduction.run(lower, dtype, |c, lane| {
            c.abs(formulas::extreme(c, Op::Max, &sizes(c, lane), true))
        }),
        _ => Err(lower.unknown("this order of `numpy.linalg.norm` is not modelled")),
    }
}
