//! Tests that arrays are equal or close, and the assertions of `numpy.testing`.

use floatproof_lang::builder::{Flow, Term};

use super::array::{Array, Ndarray};
use super::cast::{is_before, promote};
use super::errors::{Error, Mode};
use super::{convert, elementwise, reduce, ufunc};
use crate::Version;
use crate::dtype::Dtype;
use crate::lower::{Arguments, Lowerer, Value, tag};

/// `|x - y| <= atol + rtol * |y|` with `y` finite, or else `x == y`.
fn close(lower: &mut Lowerer<'_>, [x, y, rtol, atol]: [&Array; 4], equal_nan: bool) -> Flow<Array> {
    for tolerance in [rtol, atol] {
        elementwise::map(lower, &[tolerance], tolerance.dtype, |c, x| {
            c.report(Error::Invalid, || c.not(c.is_finite(x[0])));
            x[0]
        })?;
    }
    let mut y = inexact(lower, y)?;
    // Python numbers stay Python's until they meet an array, but NumPy 1 made arrays of them first.
    y.is_weak &= !is_before(lower, Version(2, 0));
    let quiet = lower.numpy.within(&[None, None, None, Some(Mode::Ignore)]);
    let outer = std::mem::replace(&mut lower.numpy, quiet);
    let is_near = near(lower, [x, &y, rtol, atol]);
    lower.numpy = outer;
    let (is_near, is_finite) = (is_near?, ufunc::apply(lower, "isfinite", &[&y])?);
    let is_near = ufunc::apply(lower, "logical_and", &[&is_near, &is_finite])?;
    let are_equal = equal(lower, x, &y, equal_nan)?;
    ufunc::apply(lower, "logical_or", &[&is_near, &are_equal])
}

fn near(lower: &mut Lowerer<'_>, [x, y, rtol, atol]: [&Array; 4]) -> Flow<Array> {
    let mut step = |name, operands: &[&Array]| {
        let is_weak = operands.iter().all(|it| it.is_weak);
        ufunc::apply(lower, name, operands).map(|result| Array { is_weak, ..result })
    };
    let (difference, size) = (step("subtract", &[x, y])?, step("abs", &[y])?);
    let (distance, share) = (step("abs", &[&difference])?, step("multiply", &[rtol, &size])?);
    let tolerance = step("add", &[atol, &share])?;
    ufunc::apply(lower, "less_equal", &[&distance, &tolerance])
}

fn inexact(lower: &mut Lowerer<'_>, array: &Array) -> Flow<Array> {
    Ok(Array { is_weak: array.is_weak, ..elementwise::cast(lower, array, array.dtype.quotient())? })
}

fn equal(lower: &mut Lowerer<'_>, x: &Array, y: &Array, equal_nan: bool) -> Flow<Array> {
    let are_equal = ufunc::apply(lower, "equal", &[x, y])?;
    if equal_nan { or_both_nan(lower, &are_equal, x, y) } else { Ok(are_equal) }
}

fn or_both_nan(lower: &mut Lowerer<'_>, holds: &Array, x: &Array, y: &Array) -> Flow<Array> {
    elementwise::map(lower, &[holds, x, y], Dtype::BOOL, |c, items| {
        let are_nan = [c.of(x.dtype).is_nan(items[1]), c.of(y.dtype).is_nan(items[2])];
        c.or(&[items[0], c.and(&are_nan)])
    })
}

pub(super) fn isclose(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let (values, [rtol, atol, equal_nan]) =
        arguments.bind(lower, ["a", "b"], ["rtol", "atol", "equal_nan"])?;
    let [x, y] = elementwise::operands(lower, &values)?;
    let (rtol, atol) =
        (elementwise::optional(lower, &rtol, 1e-5)?, elementwise::optional(lower, &atol, 1e-8)?);
    let equal_nan = convert::flag(lower, &equal_nan, false)?;
    close(lower, [&x, &y, &rtol, &atol], equal_nan)
}

pub(super) fn allclose(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let each = isclose(lower, arguments)?;
    reduce::every(lower, &each).map(tag::boolean)
}

/// Two arrays, unless their shapes differ. With `spreads` a scalar fits any shape.
fn alike(lower: &mut Lowerer<'_>, values: &[Value; 2], spreads: bool) -> Flow<Option<[Array; 2]>> {
    let (x, y) =
        (convert::typed(lower, &values[0], None)?, convert::typed(lower, &values[1], None)?);
    let is_spread = spreads && (x.rank() == 0 || y.rank() == 0);
    if x.is_generic != y.is_generic && !is_spread {
        lower.numpy.watch.give_up();
    }
    if x.mask.is_some() != y.mask.is_some() && !is_spread {
        return Err(lower.unknown(super::array::OPEN_LENGTH));
    }
    Ok((is_spread || x.shape == y.shape || x.mask.is_some()).then_some([x, y]))
}

pub(super) fn array_equal(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let (values, [equal_nan]) = arguments.bind(lower, ["a1", "a2"], ["equal_nan"])?;
    let equal_nan = convert::flag(lower, &equal_nan, false)?;
    let Some([x, y]) = alike(lower, &values, false)? else { return Ok(tag::boolean(Term::FALSE)) };
    let each = equal(lower, &x, &y, equal_nan)?;
    reduce::every(lower, &each).map(tag::boolean)
}

/// A function of `numpy.testing`, by its name.
pub(super) fn assert(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Flow<Value> {
    let options = match name {
        "assert_allclose" => ["rtol", "atol", "equal_nan", "err_msg", "verbose"],
        "assert_almost_equal" | "assert_array_almost_equal" => {
            ["decimal", "err_msg", "verbose", "*", "*"]
        }
        "assert_equal" | "assert_array_equal" | "assert_array_less" => {
            ["err_msg", "verbose", "*", "*", "*"]
        }
        _ => return Err(lower.unknown(format!("`numpy.testing.{name}` is not modelled"))),
    };
    let (values, options) = arguments.bind(lower, ["actual", "desired"], options)?;
    // These two have rules of their own for what is no array. For two doubles the first agrees.
    let is_double = |it| convert::number(it).is_some_and(|it| it.dtype == Dtype::FLOAT64);
    let is_usual = values.iter().any(|it| Ndarray::of(it).is_some())
        || match name {
            "assert_almost_equal" => {
                values.iter().any(convert::is_sequence) || values.iter().all(is_double)
            }
            _ => name != "assert_equal",
        };
    if !is_usual {
        return Err(
            lower.unknown(format!("`numpy.testing.{name}` is not modelled for these types"))
        );
    }
    let holds = match alike(lower, &values, true)? {
        Some([x, y]) => {
            let each = asserted(lower, name, [&x, &y], &options)?;
            reduce::every(lower, &each)?
        }
        None => Term::FALSE,
    };
    lower.assert(holds).map(|()| tag::none())
}

fn asserted(
    lower: &mut Lowerer<'_>,
    name: &str,
    [x, y]: [&Array; 2],
    options: &[Option<Value>],
) -> Flow<Array> {
    match name {
        "assert_allclose" => {
            let rtol = elementwise::optional(lower, &options[0], 1e-7)?;
            let atol = elementwise::optional(lower, &options[1], 0.0)?;
            let equal_nan = convert::flag(lower, &options[2], true)?;
            if rtol.rank() + atol.rank() > 0 {
                return Err(
                    lower.unknown("an array as the tolerance of an assertion is not modelled")
                );
            }
            // Infinities must match, even if the tolerance is infinite.
            let is_close = close(lower, [x, y, &rtol, &atol], equal_nan)?;
            let are_infinite =
                (ufunc::apply(lower, "isinf", &[x])?, ufunc::apply(lower, "isinf", &[y])?);
            let are_alike = ufunc::apply(lower, "equal", &[&are_infinite.0, &are_infinite.1])?;
            ufunc::apply(lower, "logical_and", &[&is_close, &are_alike])
        }
        "assert_array_less" => {
            let is_less = ufunc::apply(lower, "less", &[x, y])?;
            or_both_nan(lower, &is_less, x, y)
        }
        "assert_equal" | "assert_array_equal" => equal(lower, x, y, true),
        _ => {
            let usual = if name == "assert_almost_equal" { 7 } else { 6 };
            let decimals = convert::integer_or(lower, &options[0], usual)?;
            almost_equal(lower, x, y, 1.5 * 10f64.powf(-decimals as f64))
        }
    }
}

/// Infinities and NaN must match, and the rest must be nearer than `limit`.
fn almost_equal(lower: &mut Lowerer<'_>, x: &Array, y: &Array, limit: f64) -> Flow<Array> {
    let (y, limit) = (inexact(lower, y)?, Array::float(lower, limit));
    let dtype = promote(lower, &[x, &y])?;
    let difference = ufunc::apply(lower, "subtract", &[x, &y])?;
    let distance = ufunc::apply(lower, "abs", &[&difference])?;
    let (is_near, are_equal) =
        (ufunc::apply(lower, "less", &[&distance, &limit])?, equal(lower, x, &y, true)?);
    elementwise::map(lower, &[&is_near, &are_equal, &y], Dtype::BOOL, |c, items| {
        c.select(c.of(dtype).is_finite(items[2]), items[0], items[1])
    })
}
