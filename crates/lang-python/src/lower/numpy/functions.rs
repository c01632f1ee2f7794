//! NumPy's functions, by name.

use floatproof_lang::builder::Term;
use floatproof_num::{Comparison, Op};

use super::cast::is_before;
use super::create::Join;
use super::{
    Tag, closeness, convert, create, elementwise, errors, linalg, members, order, reduce, ufunc,
    views,
};
use crate::Version;
use crate::dtype::{Dtype, Kind};
use crate::lower::{Arguments, Hook, Lowerer, Value, tag};

/// Names that NumPy 1 lacks.
const SINCE_2: &str = "asin acos atan atan2 asinh acosh atanh pow bool";

pub(super) fn call(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Hook {
    if is_before(lower, Version(2, 0)) && SINCE_2.split(' ').any(|new| new == name) {
        return Ok(None);
    } else if let Some(ufunc) = ufunc::find(name) {
        return ufunc.call(lower, arguments).map(Some);
    } else if let Some(dtype) = Dtype::from_attribute(name).filter(|it| it.kind != Kind::Complex) {
        return create::scalar(lower, arguments, dtype).map(Some);
    } else if let Some(name) = name.strip_prefix("testing.") {
        return closeness::assert(lower, name, arguments).map(Some);
    }
    Ok(Some(match name {
        "copy" if arguments.positional.len() + arguments.keywords.len() > 1 => return Ok(None),
        "array" | "copy" => create::array(lower, arguments, true)?,
        "asarray" | "asanyarray" => create::array(lower, arguments, false)?,
        "zeros" => create::full(lower, arguments, Some(0.0))?,
        "ones" => create::full(lower, arguments, Some(1.0))?,
        "full" => create::full(lower, arguments, None)?,
        "zeros_like" => create::full_like(lower, arguments, Some(0.0))?,
        "ones_like" => create::full_like(lower, arguments, Some(1.0))?,
        "full_like" => create::full_like(lower, arguments, None)?,
        "empty" | "empty_like" => {
            let make = if name == "empty" { create::full } else { create::full_like };
            let made = make(lower, arguments, Some(0.0))?;
            convert::object(lower, &made)?.clear(lower);
            made
        }
        "where" => elementwise::where_(lower, arguments)?,
        "allclose" => closeness::allclose(lower, arguments)?,
        "array_equal" => closeness::array_equal(lower, arguments)?,
        "reshape" => views::reshape(lower, arguments)?,
        "ravel" => views::ravel(lower, arguments)?,
        "transpose" => views::transpose(lower, arguments)?,
        "flip" => views::flip(lower, arguments)?,
        "squeeze" => views::squeeze(lower, arguments)?,
        "expand_dims" => views::expand_dims(lower, arguments)?,
        "atleast_1d" => views::at_least(lower, arguments, 1)?,
        "atleast_2d" => views::at_least(lower, arguments, 2)?,
        "finfo" => members::limits(lower, arguments, true)?,
        "iinfo" => members::limits(lower, arguments, false)?,
        "errstate" => errors::errstate(lower, arguments)?,
        "shape" | "ndim" | "size" | "dtype" | "isscalar" => return inspect(lower, name, arguments),
        _ => return compute(lower, name, arguments),
    }))
}

fn inspect(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Hook {
    let ([value], []) = arguments.bind(lower, [""], [])?;
    Ok(match name {
        "dtype" => convert::named_dtype(&value).map(|dtype| Value::Atom(Tag::Dtype(dtype).into())),
        "isscalar" => {
            let is_scalar = convert::number(&value).is_some();
            let is_known = is_scalar || super::is_own(&value) || convert::is_sequence(&value);
            is_known.then(|| tag::boolean(Term::truth(is_scalar)))
        }
        _ => Some(members::measure(lower, &value, name)?),
    })
}

/// The functions whose result is a new array, or a scalar if it has no axes.
fn compute(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Hook {
    let array = match name {
        "eye" | "identity" => create::eye(lower, arguments),
        "diag" => create::diag(lower, arguments),
        "arange" => create::arange(lower, arguments),
        "linspace" => create::linspace(lower, arguments),
        "concatenate" => create::join(lower, arguments, Join::Concatenate),
        "stack" => create::join(lower, arguments, Join::Stack),
        "hstack" => create::join(lower, arguments, Join::Horizontal),
        "vstack" => create::join(lower, arguments, Join::Vertical),
        "column_stack" => create::join(lower, arguments, Join::Columns),
        "append" => create::append(lower, arguments),
        "clip" => elementwise::clip(lower, arguments),
        "round" | "around" => elementwise::round(lower, arguments),
        "nan_to_num" => elementwise::nan_to_num(lower, arguments),
        "polyval" => elementwise::polyval(lower, arguments),
        "interp" => elementwise::interp(lower, arguments),
        "isclose" => closeness::isclose(lower, arguments),
        "sum" => reduce::sum(lower, arguments),
        "prod" => reduce::prod(lower, arguments),
        "mean" => reduce::mean(lower, arguments),
        "average" => reduce::average(lower, arguments),
        "var" => reduce::variance(lower, arguments),
        "std" => reduce::deviation(lower, arguments),
        "min" | "amin" => reduce::extreme(lower, arguments, Op::Min),
        "max" | "amax" => reduce::extreme(lower, arguments, Op::Max),
        "ptp" => reduce::spread(lower, arguments),
        "all" | "any" => reduce::quantify(lower, arguments, name == "all"),
        "count_nonzero" => reduce::count_nonzero(lower, arguments),
        "cumsum" => reduce::accumulate(lower, arguments, Op::Add),
        "cumprod" => reduce::accumulate(lower, arguments, Op::Mul),
        "diff" => reduce::diff(lower, arguments),
        "sort" => order::sort(lower, arguments),
        "median" => order::median(lower, arguments),
        "argmin" => order::position(lower, arguments, Comparison::Less),
        "argmax" => order::position(lower, arguments, Comparison::Greater),
        "dot" | "inner" => linalg::dot(lower, arguments, name == "inner"),
        "vdot" => linalg::vdot(lower, arguments),
        "matmul" => {
            let ([a, b], []) = arguments.bind(lower, ["", ""], [])?;
            linalg::matmul(lower, &a, &b)
        }
        "outer" => linalg::outer(lower, arguments),
        "cross" => linalg::cross(lower, arguments),
        "trace" => linalg::trace(lower, arguments),
        "linalg.norm" => linalg::norm(lower, arguments),
        _ => return Ok(None),
    };
    Ok(Some(array?.into_result(lower)))
}
