//! The attributes and methods of arrays, scalars and types, and NumPy's constants.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Format;

use super::array::{self, Array, Ndarray};
use super::calc::{self, calculate};
use super::operators::python_number;
use super::{Tag, as_python, convert, create, elementwise, functions, is_own, scipy, shape, views};
use crate::dtype::{Dtype, Kind};
use crate::lower::{Arguments, Hook, Lowerer, Value, numbers, tag};

/// Methods that are the functions of the same name.
const SHARED: &str = "sum prod mean var std min max argmin argmax all any cumsum cumprod round \
    dot trace ravel squeeze copy";
const OTHERS: &str = "astype clip flatten reshape transpose sort fill item tolist is_integer";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The value at a dotted path, unless it is a function, a type or a module.
pub(crate) fn constant(lower: &mut Lowerer<'_>, path: &str) -> Hook {
    match path {
        "numpy.pi" | "numpy.e" | "numpy.inf" | "numpy.nan" => {
            numbers::constant(lower, &path.replace("numpy", "math"))
        }
        "numpy.euler_gamma" => Ok(Some(float(lower, 0.5772156649015329))),
        "numpy.newaxis" => Ok(Some(tag::none())),
        "numpy.True_" => Ok(Some(array::scalar(Dtype::BOOL, Term::TRUE))),
        "numpy.False_" => Ok(Some(array::scalar(Dtype::BOOL, Term::FALSE))),
        "scipy.constants.pi" => numbers::constant(lower, "math.pi"),
        _ => Ok(path
            .strip_prefix("scipy.constants.")
            .and_then(scipy::constant)
            .map(|it| float(lower, it))),
    }
}

fn float(lower: &mut Lowerer<'_>, value: f64) -> Value {
    tag::float(Array::float(lower, value).items[0])
}

pub(crate) fn attribute(lower: &mut Lowerer<'_>, value: &Value, name: &str) -> Hook {
    let dtype = match Tag::of(value) {
        Some(Tag::Scalar(dtype)) => *dtype,
        Some(Tag::Array(view)) => view.form.dtype,
        Some(Tag::Limits(dtype)) => return limit(lower, *dtype, name),
        Some(Tag::Dtype(dtype)) if name == "type" => {
            return Ok(Some(tag::native(&type_name(*dtype))));
        }
        Some(Tag::Normal) => return Ok(Some(tag::method(value, name))),
        _ => return Ok(None),
    };
    Ok(Some(match name {
        "dtype" => Value::Atom(Tag::Dtype(dtype).into()),
        "real" => value.clone(),
        "T" if as_python(value).is_some() => value.clone(),
        "T" => views::transpose(lower, &Arguments::new([value.clone()]))?,
        "shape" | "ndim" | "size" => measure(lower, value, name)?,
        _ if is_among(SHARED, name) || is_among(OTHERS, name) => tag::method(value, name),
        _ => {
            return Err(
                lower.unknown(format!("the attribute `{name}` of an array is not modelled"))
            );
        }
    }))
}

pub(super) fn type_name(dtype: Dtype) -> String {
    if dtype == Dtype::BOOL { "numpy.bool_".into() } else { format!("numpy.{dtype}") }
}

pub(super) fn measure(lower: &mut Lowerer<'_>, value: &Value, name: &str) -> Flow<Value> {
    let ndarray = convert::object(lower, value)?;
    let shape = ndarray.shape(lower)?;
    Ok(match name {
        "ndim" => lower.integer(shape.len() as i64),
        "size" => lower.integer(shape::size(shape) as i64),
        _ => tag::tuple(shape.iter().map(|&length| lower.integer(length as i64))),
    })
}

/// `finfo`, or else `iinfo`.
pub(super) fn limits(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    of_float: bool,
) -> Flow<Value> {
    let ([dtype], []) = arguments.bind(lower, [""], [])?;
    let dtype = convert::named_dtype(&dtype)
        .filter(|it| it.is_inexact() == of_float && it.kind != Kind::Bool);
    let dtype = dtype.ok_or_else(|| lower.unknown("the limits of this type are not modelled"))?;
    Ok(Value::Atom(Tag::Limits(dtype).into()))
}

fn limit(lower: &mut Lowerer<'_>, dtype: Dtype, name: &str) -> Hook {
    let value = match (calc::format(dtype), name) {
        (_, "bits") => return Ok(Some(lower.integer(dtype.bits.into()))),
        (Some(format), "nmant") => {
            return Ok(Some(lower.integer(i64::from(format.precision()) - 1)));
        }
        (Some(format), _) => float_limit(format, name),
        (None, "min" | "max") => {
            let limits = calculate(lower, dtype, false, |c| c.limits())?;
            return Ok(Some(tag::int(limits[usize::from(name == "max")])));
        }
        _ => None,
    };
    Ok(value.map(|value| array::scalar(dtype, lower.b.float(value, calc::context(dtype)))))
}

fn float_limit(format: Format, name: &str) -> Option<f64> {
    Some(match name {
        "eps" => format.ulp(1.0),
        "epsneg" => format.ulp(1.0) / 2.0,
        "max" => format.max(),
        "min" => -format.max(),
        "tiny" | "smallest_normal" => format.min_normal(),
        "smallest_subnormal" => format.min_positive(),
        _ => return None,
    })
}

pub(crate) fn call_method(
    lower: &mut Lowerer<'_>,
    receiver: &Value,
    name: &str,
    arguments: &Arguments,
) -> Hook {
    if Tag::of(receiver) == Some(&Tag::Normal) {
        let ([x], []) = arguments.bind(lower, ["x"], [])?;
        let all = Arguments::new([x].into_iter().chain(receiver.parts().iter().cloned()));
        return scipy::call(lower, &format!("stats.norm.{name}"), &all);
    } else if !is_own(receiver) {
        return Ok(None);
    }
    let mut all = arguments.clone();
    if matches!(name, "reshape" | "transpose") && all.positional.len() > 1 {
        all.positional = vec![tag::tuple(all.positional)];
    }
    all.positional.insert(0, receiver.clone());
    Ok(Some(match (name, Ndarray::of(receiver), as_python(receiver)) {
        ("copy", None, _) if all.positional.len() + all.keywords.len() == 1 => receiver.clone(),
        ("dot" | "trace", None, _) => return Ok(None),
        ("astype", ..) => create::astype(lower, &all)?,
        ("clip", ..) => elementwise::clip_method(lower, &all)?.into_result(lower),
        ("flatten", ..) => views::flatten(lower, &all)?.into_ndarray(lower),
        ("item" | "tolist", ..) => plain(lower, &all, name == "item")?,
        ("is_integer", _, Some(number)) => {
            lower.call_value(&tag::method(&number, name), arguments.clone())?
        }
        ("sort", Some(target), _) if all.positional.len() == 1 && all.keywords.is_empty() => {
            let sorted = super::order::sort(lower, &all)?;
            target.write(lower, &sorted.items).map(|()| tag::none())?
        }
        ("fill", Some(target), _) => {
            let filled = create::full_like(lower, &all, None)?;
            let filled = convert::typed(lower, &filled, Some(target.view.form.dtype))?;
            target.write(lower, &filled.items).map(|()| tag::none())?
        }
        _ if is_among(SHARED, name) || matches!(name, "reshape" | "transpose") => {
            return functions::call(lower, name, &all);
        }
        _ => return Ok(None),
    }))
}

/// `item`, or else `tolist`.
fn plain(lower: &mut Lowerer<'_>, arguments: &Arguments, is_single: bool) -> Flow<Value> {
    let ([a], []) = arguments.bind(lower, [""], [])?;
    let array = convert::whole(lower, &a)?;
    if is_single && array.items.len() != 1 {
        return Err(lower.raise("ValueError"));
    }
    let mut items = array.items.iter().map(|&item| python_number(array.dtype, item));
    let shape = if is_single { &[] } else { &array.shape[..] };
    Ok(nest(shape, &mut items, &mut |_, items| lower.list(items)))
}

/// Groups leaves as a shape says. `group` is told how many axes remain.
pub(super) fn nest<X>(
    shape: &[usize],
    leaves: &mut impl Iterator<Item = X>,
    group: &mut impl FnMut(usize, Vec<X>) -> X,
) -> X {
    let Some((&length, inner)) = shape.split_first() else {
        return leaves.next().expect("a leaf for each element");
    };
    let items = (0..length).map(|_| nest(inner, leaves, group)).collect();
    group(shape.len(), items)
}

/// Whether a value is of the native type at a dotted path, if either of them belongs here.
pub(crate) fn is_instance(value: &Value, path: &str) -> Option<bool> {
    let dtype = match Tag::of(value) {
        Some(Tag::Scalar(dtype)) => Some(*dtype),
        Some(Tag::Array(_)) => None,
        Some(_) => return None,
        None => {
            let class = path.strip_prefix("numpy.")?;
            let classes =
                "ndarray generic number integer signedinteger unsignedinteger inexact floating";
            return (is_among(classes, class) || Dtype::from_attribute(class).is_some())
                .then_some(false);
        }
    };
    let is = |first: Kind, last: Kind| dtype.is_some_and(|it| (first..=last).contains(&it.kind));
    Some(match path {
        "object" => true,
        "numpy.ndarray" | "collections.abc.Iterable" | "collections.abc.Sized" => dtype.is_none(),
        "numpy.generic" => dtype.is_some(),
        "numpy.number" | "numbers.Number" | "numbers.Real" => is(Kind::Unsigned, Kind::Float),
        "numpy.integer" | "numbers.Integral" => is(Kind::Unsigned, Kind::Signed),
        "numpy.floating" | "numpy.inexact" => is(Kind::Float, Kind::Float),
        "float" => dtype == Some(Dtype::FLOAT64),
        "int" | "bool" | "complex" | "str" | "bytes" | "list" | "tuple" | "dict" | "set" => false,
        _ => {
            let class = path.strip_prefix("numpy.").filter(|class| !class.ends_with("longlong"))?;
            dtype == Some(Dtype::from_attribute(class)?)
        }
    })
}
