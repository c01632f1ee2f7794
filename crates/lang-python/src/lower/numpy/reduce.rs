//! Reductions along axes.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::{Comparison, Op};

use super::array::{Array, OPEN_LENGTH};
use super::calc::{Calc, calculate};
use super::cast::{FLOAT16, FLOAT32, promote};
use super::errors::{self, Error};
use super::{convert, elementwise, formulas, generic, shape, ufunc};
use crate::dtype::{Dtype, Kind};
use crate::lower::{Arguments, Lowerer, Tag, Value};

/// An array, and the axes that are to go.
pub(super) struct Reduction {
    pub array: Array,
    pub axes: Vec<usize>,
    keeps_axes: bool,
}

impl Reduction {
    pub fn new(
        lower: &mut Lowerer<'_>,
        array: Array,
        axis: &Option<Value>,
        keepdims: &Option<Value>,
    ) -> Flow<Self> {
        lower.numpy.watch.see_whole(&array);
        if array.mask.is_some() {
            return Err(lower.unknown(OPEN_LENGTH));
        } else if axis.as_ref().is_some_and(|it| matches!(it.tag(), Some(Tag::List | Tag::Range))) {
            return Err(lower.unknown("axes that are not in a tuple are not modelled"));
        }
        let axes = convert::axes(lower, axis, array.rank())?;
        Ok(Self { array, axes, keeps_axes: convert::flag(lower, keepdims, false)? })
    }

    /// For the signature `(a, axis=None, *, keepdims=False)`.
    pub fn bind(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Self> {
        let ([a], [axis, keepdims]) = arguments.bind(lower, ["a"], ["axis", "*keepdims"])?;
        let array = convert::whole(lower, &a)?;
        Self::new(lower, array, &axis, &keepdims)
    }

    /// How many items make each result.
    pub fn count(&self) -> usize {
        shape::size(&self.axes.iter().map(|&axis| self.array.shape[axis]).collect::<Vec<_>>())
    }

    /// For what has no value on no items.
    pub fn nonempty(self, lower: &mut Lowerer<'_>) -> Flow<Self> {
        if self.count() == 0 { Err(lower.raise("ValueError")) } else { Ok(self) }
    }

    /// Gives `formula` each lane, cast to `dtype`.
    pub fn run(
        &self,
        lower: &mut Lowerer<'_>,
        dtype: Dtype,
        formula: impl Fn(Calc, &[Term]) -> Term,
    ) -> Flow<Array> {
        let lanes = elementwise::cast(lower, &self.array, dtype)?.lanes(&self.axes);
        let items =
            calculate(lower, dtype, false, |c| lanes.iter().map(|it| formula(c, it)).collect())?;
        let length = |(axis, &length)| match self.axes.contains(&axis) {
            true => self.keeps_axes.then_some(1),
            false => Some(length),
        };
        Ok(Array::new(
            dtype,
            self.array.shape.iter().enumerate().filter_map(length).collect(),
            items,
        ))
    }

    pub fn sum(&self, lower: &mut Lowerer<'_>, dtype: Dtype) -> Flow<Array> {
        self.run(lower, dtype, |c, lane| c.sum(lane))
    }
}

/// The array and the type, for the signature `(a, axis=None, dtype=None, *, keepdims=False)`. A masked
/// array has `filler` in its gaps, if there is one.
fn with_dtype(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    filler: Option<f64>,
) -> Flow<(Reduction, Option<Dtype>)> {
    let ([a], [axis, dtype, keepdims]) =
        arguments.bind(lower, ["a"], ["axis", "dtype", "*keepdims"])?;
    let mut array = convert::typed(lower, &a, None)?;
    if let Some(filler) = filler {
        array = filled(lower, array, filler)?;
    }
    Ok((Reduction::new(lower, array, &axis, &keepdims)?, convert::dtype(lower, &dtype)?))
}

/// A vector that has a neutral item wherever the mask has none.
fn filled(lower: &mut Lowerer<'_>, mut array: Array, filler: f64) -> Flow<Array> {
    let Some(mask) = array.mask.take() else { return Ok(array) };
    let pairs = mask.iter().zip(&array.items);
    array.items = calculate(lower, array.dtype, false, |c| {
        pairs.map(|(&is_there, &item)| c.select(is_there, item, c.num(filler))).collect()
    })?;
    Ok(array)
}

pub(super) fn sum(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let (reduction, dtype) = with_dtype(lower, arguments, Some(0.0))?;
    reduction.sum(lower, dtype.unwrap_or(reduction.array.dtype.total()))
}

pub(super) fn count_nonzero(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let mut reduction = Reduction::bind(lower, arguments)?;
    reduction.array = elementwise::cast(lower, &reduction.array, Dtype::BOOL)?;
    reduction.sum(lower, Dtype::INT64)
}

/// NumPy multiplies along an axis from first to last. Over several it follows the memory, and for
/// `float16` it keeps more digits on the way.
pub(super) fn prod(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let (reduction, dtype) = with_dtype(lower, arguments, None)?;
    let dtype = dtype.unwrap_or(reduction.array.dtype.total());
    if dtype.is_inexact() && reduction.count() > 2 {
        if dtype == FLOAT16 || (reduction.axes.len() > 1 && !reduction.array.is_contiguous) {
            return Err(lower.unknown("the order of this `numpy.prod` is not known"));
        }
        lower.trust("NumPy's `prod` multiplies from first to last.");
    }
    reduction.run(lower, dtype, |c, lane| {
        lane.iter().copied().reduce(|product, item| c.mul(product, item)).unwrap_or(c.num(1.0))
    })
}

/// `float16` is summed as `float32`.
pub(super) fn mean_of(c: Calc, lane: &[Term]) -> Term {
    c.through(FLOAT32, |c| {
        c.report(Error::Invalid, || Term::truth(lane.is_empty()));
        c.div(c.sum(lane), c.num(lane.len() as f64))
    })
}

fn inexact(lower: &mut Lowerer<'_>, reduction: &Reduction, dtype: Option<Dtype>) -> Flow<Dtype> {
    let is_modelled = |dtype: &Dtype| dtype.kind == Kind::Float && *dtype != FLOAT16;
    if dtype.is_some_and(|it| !is_modelled(&it))
        || (reduction.count() == 0 && errors::warnings_fail(lower))
    {
        return Err(lower.unknown("this mean is not modelled"));
    }
    Ok(dtype.unwrap_or(reduction.array.dtype.quotient()))
}

pub(super) fn mean(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let (reduction, dtype) = with_dtype(lower, arguments, None)?;
    let dtype = inexact(lower, &reduction, dtype)?;
    reduction.run(lower, dtype, mean_of)
}

pub(super) fn average(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [axis, weights]) = arguments.bind(lower, ["a"], ["axis", "weights"])?;
    let Some(weights) = convert::given(&weights) else {
        return mean(lower, &Arguments::new([a].into_iter().chain(axis)));
    };
    let (a, weights) = (convert::whole(lower, &a)?, convert::whole(lower, weights)?);
    if a.shape != weights.shape {
        return Err(lower.unknown("weights of another shape are not modelled"));
    }
    let dtype = promote(lower, &[&a, &weights])?;
    let dtype = if a.dtype.is_inexact() { dtype } else { Dtype::FLOAT64 };
    let (a, weights) =
        (elementwise::cast(lower, &a, dtype)?, elementwise::cast(lower, &weights, dtype)?);
    let total = Reduction::new(lower, weights.clone(), &axis, &None)?.sum(lower, dtype)?;
    let zero = lower.b.integer(0);
    for &each in &total.items {
        let is_zero = lower.b.compare(Comparison::Equal, each, zero);
        lower.raise_if(is_zero, "ZeroDivisionError")?;
    }
    let products = ufunc::apply(lower, "multiply", &[&a, &weights])?;
    let sum = Reduction::new(lower, products, &axis, &None)?.sum(lower, dtype)?;
    ufunc::apply(lower, "divide", &[&sum, &total])
}

pub(super) fn variance(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [axis, ddof, keepdims]) =
        arguments.bind(lower, ["a"], ["axis", "*ddof", "*keepdims"])?;
    let array = convert::whole(lower, &a)?;
    let reduction = Reduction::new(lower, array, &axis, &keepdims)?;
    let count = reduction.count() as f64;
    let freedom = (count - convert::integer_or(lower, &ddof, 0)? as f64).max(0.0);
    let dtype = reduction.array.dtype.quotient();
    if dtype == FLOAT16 || (freedom == 0.0 && errors::warnings_fail(lower)) {
        return Err(lower.unknown("this variance is not modelled"));
    }
    reduction.run(lower, dtype, |c, lane| {
        let mean = mean_of(c, lane);
        let squares: Vec<_> = lane.iter().map(|&item| c.square(c.sub(item, mean))).collect();
        c.div(c.sum(&squares), c.num(freedom))
    })
}

pub(super) fn deviation(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let variance = variance(lower, arguments)?;
    ufunc::apply(lower, "sqrt", &[&variance])
}

pub(super) fn extreme(lower: &mut Lowerer<'_>, arguments: &Arguments, op: Op) -> Flow<Array> {
    let reduction = Reduction::bind(lower, arguments)?.nonempty(lower)?;
    reduction.run(lower, reduction.array.dtype, |c, lane| formulas::extreme(c, op, lane, true))
}

pub(super) fn spread(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let (high, low) = (extreme(lower, arguments, Op::Max)?, extreme(lower, arguments, Op::Min)?);
    ufunc::apply(lower, "subtract", &[&high, &low])
}

/// Whether every element is true.
pub(super) fn every(lower: &mut Lowerer<'_>, array: &Array) -> Flow<Term> {
    let truths = elementwise::cast(lower, array, Dtype::BOOL)?;
    let items = filled(lower, truths, 1.0)?.items;
    let answer = lower.b.and(&items);
    if array.is_generic {
        generic::ask(lower, answer);
    }
    Ok(answer)
}

/// `all`, or else `any`.
pub(super) fn quantify(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    is_all: bool,
) -> Flow<Array> {
    let ([a], [axis, keepdims]) = arguments.bind(lower, ["a"], ["axis", "*keepdims"])?;
    let array = convert::typed(lower, &a, None)?;
    if convert::given(&axis).is_some() || keepdims.is_some() {
        let formula = |c: Calc, lane: &[Term]| if is_all { c.and(lane) } else { c.or(lane) };
        return Reduction::new(lower, array, &axis, &keepdims)?.run(lower, Dtype::BOOL, formula);
    } else if is_all {
        return Ok(Array::scalar(Dtype::BOOL, every(lower, &array)?));
    }
    let negated = ufunc::apply(lower, "logical_not", &[&array])?;
    let is_none = every(lower, &negated)?;
    Ok(Array::scalar(Dtype::BOOL, lower.b.not(is_none)))
}

/// Replaces each lane along one axis by another of the same length. With no axis it is flattened.
pub(super) fn along(
    lower: &mut Lowerer<'_>,
    array: &Array,
    axis: Option<i64>,
    formula: impl Fn(Calc, &[Term]) -> Vec<Term>,
) -> Flow<Array> {
    let shape = if axis.is_some() { array.shape.clone() } else { vec![array.items.len()] };
    let axis = convert::axis(lower, axis.unwrap_or(0), shape.len())?;
    let mut items = array.items.clone();
    calculate(lower, array.dtype, false, |c| {
        for lane in shape::lanes(&shape, &[axis]) {
            lane.iter().zip(formula(c, &array.pick(&lane))).for_each(|(&at, new)| items[at] = new);
        }
    })?;
    Ok(Array::new(array.dtype, shape, items))
}

/// `cumsum` and `cumprod`, whose order is their definition.
pub(super) fn accumulate(lower: &mut Lowerer<'_>, arguments: &Arguments, op: Op) -> Flow<Array> {
    let ([a], [axis, dtype]) = arguments.bind(lower, ["a"], ["axis", "dtype"])?;
    let array = convert::whole(lower, &a)?;
    let dtype = convert::dtype(lower, &dtype)?.unwrap_or(array.dtype.total());
    let array = elementwise::cast(lower, &array, dtype)?;
    let axis = convert::given(&axis).map(|axis| convert::integer(lower, axis)).transpose()?;
    along(lower, &array, axis, |c, lane| {
        let step = |total: &mut Option<Term>, &item: &Term| {
            *total = Some(total.map_or(item, |total| c.apply(op, &[total, item])));
            *total
        };
        lane.iter().scan(None, step).collect()
    })
}

pub(super) fn diff(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [n, axis]) = arguments.bind(lower, ["a"], ["n", "axis"])?;
    let mut array = convert::whole(lower, &a)?;
    let (times, axis) =
        (convert::integer_or(lower, &n, 1)?, convert::integer_or(lower, &axis, -1)?);
    let axis = convert::axis(lower, axis, array.rank())?;
    if times < 1 {
        return Err(lower.unknown("this use of `numpy.diff` is not modelled"));
    }
    for _ in 0..(times as usize).min(array.shape[axis]) {
        let [later, earlier] = [1, 0].map(|skip| {
            let mut axes: Vec<_> =
                (0..array.rank()).map(|it| shape::offsets(&array.shape, it)).collect();
            axes[axis] = axes[axis][skip..][..array.shape[axis] - 1].to_vec();
            let shape = axes.iter().map(Vec::len).collect();
            Array::new(array.dtype, shape, array.pick(&shape::combine(axes)))
        });
        array = ufunc::apply(lower, "subtract", &[&later, &earlier])?;
    }
    Ok(array)
}
