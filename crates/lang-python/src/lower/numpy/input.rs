//! NumPy's values as parameters and results.

use floatproof_ir::Scalar;
use floatproof_lang::Layout;
use floatproof_lang::builder::{Flow, Term};
use ruff_python_ast::Operator;

use super::array::{self, Array, Ndarray};
use super::calc::{self, calculate};
use super::members::{nest, type_name};
use super::{Tag as Own, as_python, convert, operators};
use crate::dtype::{Dtype, Kind};
use crate::jaxtyping::{self, Axis, Family, Size};
use crate::lower::{Hook, Lowerer, Tag, Value, tag};

/// The name of the length of arrays whose annotation gives no shape.
const UNSTATED: &str = "n";

/// The type of a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    family: Option<Family>,
    axes: Axes,
}

#[derive(Clone, Debug)]
enum Axes {
    Scalar,
    Unstated,
    Stated(Vec<Axis>),
}

impl Input {
    /// The widest real type that the annotation allows.
    fn dtype(&self) -> Dtype {
        match self.family {
            Some(Family::Exactly(dtype)) => dtype,
            Some(Family::Kinds(_, last)) => last.min(Kind::Float).default_dtype(),
            None => Dtype::FLOAT64,
        }
    }

    /// What it is taken to be, if the annotation leaves that open.
    pub fn guess(&self) -> Option<String> {
        let dtype = self.dtype();
        match (&self.axes, self.family) {
            (Axes::Unstated, _) => Some(format!("a {dtype} vector of length {UNSTATED}")),
            (_, Some(Family::Exactly(_))) => None,
            (Axes::Scalar, _) => Some(format!("a {dtype}")),
            (Axes::Stated(_), _) => Some(format!("an array of {dtype}")),
        }
    }
}

fn family(annotation: &Value) -> Option<Family> {
    let (head, rest) = parts(annotation);
    match tag::as_native(head)? {
        "numpy.dtype" => family(rest.first()?),
        "numpy.floating" => Some(Family::Kinds(Kind::Float, Kind::Float)),
        "numpy.integer" => Some(Family::Kinds(Kind::Unsigned, Kind::Signed)),
        _ => convert::named_dtype(head).map(Family::Exactly),
    }
}

/// The origin of a type, and its arguments.
fn parts(annotation: &Value) -> (&Value, &[Value]) {
    let generic =
        annotation.parts().split_first().filter(|_| annotation.tag() == Some(&Tag::Generic));
    generic.unwrap_or((annotation, &[]))
}

/// The input that an evaluated annotation stands for.
pub(crate) fn describe(annotation: &Value) -> Option<Input> {
    let (head, rest) = parts(annotation);
    let is_any = |value: &Value| tag::as_native(value) == Some("typing.Any");
    let (family, axes) = match (tag::as_native(head)?, rest) {
        ("numpy.ndarray" | "numpy.typing.NDArray" | "numpy.typing.ArrayLike", _) => {
            let stated = rest.last().filter(|it| !is_any(it));
            (stated.map(|it| family(it).ok_or(())).transpose().ok()?, Axes::Unstated)
        }
        (path, [array, text]) if path.starts_with("jaxtyping.") => {
            describe(array).filter(|it| matches!(it.axes, Axes::Unstated))?;
            let axes = jaxtyping::axes(tag::as_str(text)?).ok()?;
            (Some(Family::from_name(&path["jaxtyping.".len()..])?), Axes::Stated(axes))
        }
        (path, _) if path.starts_with("numpy.") => (Some(family(annotation)?), Axes::Scalar),
        _ => return None,
    };
    let is_complex = matches!(family, Some(Family::Kinds(Kind::Complex, _)));
    Some(Input { family, axes }).filter(|input| !is_complex && input.dtype().kind != Kind::Complex)
}

/// Makes the parameters of an input, whose path is `name`.
pub(crate) fn make(lower: &mut Lowerer<'_>, input: &Input, name: &str) -> Flow<(Value, Layout)> {
    let dtype = input.dtype();
    let unstated =
        [Axis { size: Size::One(jaxtyping::Term::Named(UNSTATED.into())), broadcasts: false }];
    let axes = match &input.axes {
        Axes::Scalar => {
            let (term, layout) = element(lower, dtype, name, type_name(dtype))?;
            return Ok((array::scalar(dtype, term), layout));
        }
        Axes::Unstated => &unstated[..],
        Axes::Stated(axes) => axes,
    };
    let (shape, is_generic) = shape(lower, axes, name)?;
    let (mut items, mut layouts) = (Vec::new(), Vec::new());
    let leaf_name = if shape.is_empty() { Own::Nested(dtype).name() } else { type_name(dtype) };
    for at in 0..array::reserve(lower, &shape)? {
        let index = |axis: usize| {
            format!("[{}]", at / super::shape::size(&shape[axis + 1..]) % shape[axis])
        };
        let path = name.to_owned() + &(0..shape.len()).map(index).collect::<String>();
        let (term, layout) = element(lower, dtype, &path, leaf_name.clone())?;
        items.push(term);
        layouts.push(layout);
    }
    let layout = nest(&shape, &mut layouts.into_iter(), &mut |rank, items| {
        let type_name = if rank == shape.len() { Own::Nested(dtype).name() } else { "list".into() };
        Layout::Sequence { type_name, items }
    });
    let mut array = Array::new(dtype, shape, items).contiguous();
    array.form.is_generic = is_generic;
    Ok((array.into_ndarray(lower), layout))
}

/// The shape in this instance, and whether it is open.
fn shape(lower: &mut Lowerer<'_>, axes: &[Axis], name: &str) -> Flow<(Vec<usize>, bool)> {
    let mut shape = Vec::new();
    for (at, axis) in axes.iter().enumerate() {
        let own = format!("{name}.shape[{at}]");
        let dimension = match &axis.size {
            Size::One(jaxtyping::Term::Named(shared)) | Size::Many(Some(shared)) => &**shared,
            _ => &own,
        };
        lower.pin_length(dimension, &format!("{name}{}", "[0]".repeat(at)));
        let length = match &axis.size {
            Size::One(term) => length(lower, term)?,
            Size::Any | Size::Many(_) => lower.length(dimension) as i64,
        };
        shape.push(usize::try_from(length).map_err(|_| lower.b.reject())?);
    }
    let is_fixed = |axis: &Axis| matches!(axis.size, Size::One(jaxtyping::Term::Fixed(_)));
    let is_named = |axis: &Axis| matches!(axis.size, Size::One(jaxtyping::Term::Named(_)));
    let is_open = !axes.iter().all(is_fixed);
    if axes.iter().any(|axis| axis.broadcasts) || (is_open && !axes.iter().all(is_named)) {
        lower.numpy.watch.give_up();
    } else if is_open {
        lower.numpy.watch.see_input(axes.iter().map(|axis| axis.size.clone()).collect());
    }
    Ok((shape, is_open))
}

fn length(lower: &mut Lowerer<'_>, term: &jaxtyping::Term) -> Flow<i64> {
    let known = match term {
        jaxtyping::Term::Fixed(fixed) => Some(*fixed),
        jaxtyping::Term::Named(name) => Some(lower.length(name) as i64),
        jaxtyping::Term::Argument(_) => None,
        jaxtyping::Term::Binary(a, op, b) => match (length(lower, a)?, op, length(lower, b)?) {
            (a, Operator::Add, b) => a.checked_add(b),
            (a, Operator::Sub, b) => a.checked_sub(b),
            (a, Operator::Mult, b) => a.checked_mul(b),
            (a, Operator::FloorDiv, b @ 1..) => Some(a.div_euclid(b)),
            _ => None,
        },
    };
    known.ok_or_else(|| lower.unknown("the length of this axis is not modelled"))
}

fn element(
    lower: &mut Lowerer<'_>,
    dtype: Dtype,
    path: &str,
    type_name: String,
) -> Flow<(Term, Layout)> {
    let scalar =
        if dtype == Dtype::BOOL { Scalar::Bool } else { Scalar::Number(calc::context(dtype)) };
    let term = lower.b.input(path, scalar);
    let position = lower.b.position(term).expect("a parameter");
    if matches!(dtype.kind, Kind::Signed | Kind::Unsigned) {
        let [least, greatest] = calculate(lower, dtype, false, |c| c.limits())?;
        lower.b.require_within(term, least, greatest);
    }
    Ok(match dtype.kind {
        Kind::Bool => (term, Layout::Truth { type_name, position }),
        _ => (term, Layout::Number { type_name, position }),
    })
}

/// The elements of an input as Python numbers, for bounds that apply to each.
pub(crate) fn elements(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Vec<Value>> {
    let Some(ndarray) = Ndarray::of(value) else {
        return Ok(as_python(value).into_iter().collect());
    };
    let array = ndarray.read(lower)?;
    Ok(array.items.iter().map(|&item| operators::python_number(array.dtype, item)).collect())
}

/// A returned value as plain records and scalars, for its layout.
pub(crate) fn result(lower: &mut Lowerer<'_>, value: &Value) -> Hook {
    if Ndarray::of(value).is_none() {
        return Ok(None);
    }
    let array = convert::whole(lower, value)?;
    let outer = Tag::from(Own::Nested(array.dtype));
    if array.rank() == 0 {
        return Ok(Some(Value::Scalar(outer, array.items[0])));
    }
    let mut items = array.items.iter().map(|&item| array::scalar(array.dtype, item));
    Ok(Some(nest(&array.shape, &mut items, &mut |rank, items| {
        Value::record(if rank == array.rank() { outer.clone() } else { Tag::List }, items)
    })))
}
