//! Functions that make or convert arrays.

use super::promote;
use crate::dtype::{Dtype, Kind};
use crate::jaxtyping::Family;
use crate::shapes::array::{ANY_DTYPE, Array, Shape};
use crate::shapes::dim::Dim;
use crate::shapes::rules::Rules;
use crate::shapes::value::{Arguments, Value};

const FLOAT64: Family = Family::Exactly(Dtype::FLOAT64);

impl Array {
    /// With the type of a `dtype=` argument, if there is one.
    pub(super) fn cast(mut self, dtype: Option<&Value>) -> Option<Self> {
        if let Some(dtype) = dtype {
            (self.dtype, self.history.cast) = (dtype.dtype()?, true);
        }
        Some(self)
    }
}

impl Rules {
    pub(super) fn create(&mut self, name: &str, arguments: &Arguments) -> Option<Array> {
        let dtype = |position| arguments.get(position, "dtype");
        let first = || Some(arguments.positional.first()?.array_or_unknown());
        let like = |position| {
            let model = first()?;
            let shape = arguments.keyword("shape").map_or(model.shape, Value::shape);
            Array::new(shape, model.dtype).cast(dtype(position))
        };
        match name {
            "zeros" | "ones" | "empty" => {
                Array::new(arguments.get(0, "shape")?.shape(), FLOAT64).cast(dtype(1))
            }
            "zeros_like" | "ones_like" | "empty_like" => like(1),
            "full" => {
                let fill = arguments.get(1, "fill_value")?.array_or_unknown();
                Array::new(arguments.get(0, "shape")?.shape(), fill.dtype).cast(dtype(2))
            }
            "full_like" => {
                let array = like(2)?;
                self.note_narrowing(array.dtype, arguments.get(1, "fill_value")?);
                Some(array)
            }
            "eye" => {
                let rows = arguments.get(0, "N")?;
                let columns = arguments.get(1, "M").unwrap_or(rows);
                Array::new(Shape::of([rows.dim(), columns.dim()]), FLOAT64).cast(dtype(3))
            }
            "identity" => {
                let size = arguments.get(0, "n")?.dim();
                Array::new(Shape::of([size.clone(), size]), FLOAT64).cast(dtype(1))
            }
            "array" | "asarray" | "astype" if arguments.keyword("ndmin").is_none() => {
                // With a structured type, tuples are elements and not rows.
                let is_list = !matches!(arguments.positional.first()?, Value::Array(_));
                first().filter(|_| !is_list || dtype(1) != Some(&Value::Unknown))?.cast(dtype(1))
            }
            "ascontiguousarray" => first().filter(Array::is_mutable)?.cast(dtype(1)),
            "arange" => arange(arguments)?.cast(dtype(3)),
            "linspace" | "logspace" | "geomspace" => {
                spaced(arguments)?.cast(arguments.keyword("dtype"))
            }
            _ if let Some(name) = name.strip_prefix("random.") => {
                random(name, arguments)?.cast(arguments.keyword("dtype"))
            }
            _ => {
                let dtype = Family::Exactly(Dtype::from_attribute(name)?);
                let mut array = Array { dtype, ..first()? };
                // `np.float64(x[0])` is a cast, but `np.float64(2)` is only a constant.
                array.history.cast = matches!(arguments.positional[0], Value::Array(_));
                Some(array.contracted(array.shape.clone()))
            }
        }
    }
}

fn arange(arguments: &Arguments) -> Option<Array> {
    let only_dtype = arguments.keywords.iter().all(|(name, _)| *name == "dtype");
    let length = match &arguments.positional[..] {
        [Value::Int(stop)] if only_dtype => stop.clone(),
        [Value::Int(start), Value::Int(stop)] if only_dtype => stop.minus(start),
        _ => Dim::Unknown,
    };
    let length = length.fixed().map_or(length, |length| Dim::Fixed(length.max(0)));
    let dtype = |bound: &Value| match bound.weak_kind() {
        Some(kind) if only_dtype => Family::Exactly(kind.max(Kind::Signed).default_dtype()),
        _ => ANY_DTYPE,
    };
    let dtype = arguments.positional.iter().take(3).map(dtype).reduce(promote)?;
    let mut array = Array::new(Shape::of([length]), dtype);
    array.history.whole = only_dtype && arguments.positional.len() == 1;
    Some(array)
}

fn spaced(arguments: &Arguments) -> Option<Array> {
    let is_plain = |(name, _): &(&str, Value)| ["num", "endpoint", "dtype"].contains(name);
    if arguments.positional.len() > 4 || !arguments.keywords.iter().all(is_plain) {
        return None;
    }
    let ends = [arguments.array(0)?, arguments.array(1)?];
    let is_wide =
        |end: &Array| [Some(Dtype::INT64), Some(Dtype::FLOAT64)].contains(&end.dtype.exact());
    let dtype = if ends.iter().all(is_wide) { FLOAT64 } else { ANY_DTYPE };
    let length = arguments.get(2, "num").map_or(Dim::Fixed(50), Value::dim);
    ends.iter()
        .all(|end| end.shape.rank() == Some(0))
        .then(|| Array::new(Shape::of([length]), dtype))
}

/// Without a size these give a Python `float`.
fn random(name: &str, arguments: &Arguments) -> Option<Array> {
    let shape = match name {
        "rand" | "randn" if !arguments.positional.is_empty() => {
            Shape::of(arguments.positional.iter().map(Value::dim))
        }
        "random" | "standard_normal" if arguments.positional.len() < 2 => {
            arguments.get(0, "size")?.shape()
        }
        "normal" | "uniform" => arguments.get(2, "size")?.shape(),
        _ => return None,
    };
    Some(Array::new(shape, FLOAT64))
}
