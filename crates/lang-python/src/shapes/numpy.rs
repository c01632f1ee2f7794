//! The shapes and types of NumPy's results. A rule that does not know gives `None`.

mod broadcast;
mod create;
mod elementwise;
mod index;
mod precision;
mod products;
mod rearrange;
mod reduce;

use super::array::Array;
use super::dim::Dim;
use super::is_among;
use super::rules::Rules;
use super::value::{Arguments, Value};
pub(super) use index::slice_range;
pub(super) use precision::promote;

/// The methods that are the function of their name, with the array as its first argument.
const METHODS: &str = "all any argmax argmin argsort astype clip conj conjugate copy cumprod cumsum \
    dot max mean min prod ravel repeat round squeeze std sum swapaxes trace var";

impl Rules {
    /// A call of `numpy.<name>`.
    pub fn function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        match name {
            "dtype" => return arguments.positional.first()?.dtype().map(Value::Dtype),
            "random.default_rng" => return Some(Value::Outside("numpy.random".into())),
            "shape" | "ndim" | "size"
                if arguments.positional.len() == 1 && arguments.keywords.is_empty() =>
            {
                return self.attribute(&arguments.array(0)?, name);
            }
            _ => {}
        }
        let groups = [Self::ufunc, Self::create, Self::reduce, Self::rearrange, Self::product];
        let result = groups.into_iter().find_map(|group| group(self, name, arguments))?;
        match arguments.keyword("out") {
            None => Some(result.into()),
            Some(Value::Array(out)) if arguments.keyword("casting").is_none() => {
                self.store(out, &result.into());
                Some(Value::Array(out.clone()))
            }
            Some(_) => None,
        }
    }

    pub fn method(&mut self, array: &Array, name: &str, mut arguments: Arguments) -> Option<Value> {
        let name = match name {
            "item" => return array.dtype.exact().and_then(python_number),
            "flatten" => "ravel",
            "reshape" | "transpose" if arguments.positional.len() > 1 => {
                arguments.positional = vec![Value::tuple(arguments.positional)];
                name
            }
            "reshape" | "transpose" => name,
            _ => Some(name).filter(|name| is_among(name, METHODS))?,
        };
        arguments.positional.insert(0, array.clone().into());
        self.function(name, &arguments)
    }

    pub fn attribute(&mut self, array: &Array, name: &str) -> Option<Value> {
        let function = match name {
            "shape" => return Some(Value::Shape(array.shape.clone())),
            "ndim" => return Some(Value::Int(array.shape.rank().map_or(Dim::Unknown, Dim::count))),
            "size" => return Some(Value::Int(array.shape.size())),
            "dtype" => return Some(Value::Dtype(array.dtype)),
            "T" => "transpose",
            "mT" => "matrix_transpose",
            "real" | "imag" => name,
            _ => return None,
        };
        self.function(
            function,
            &Arguments { positional: vec![array.clone().into()], keywords: Vec::new() },
        )
    }
}

fn python_number(dtype: crate::dtype::Dtype) -> Option<Value> {
    dtype.is_inexact().then_some(Value::Number { kind: dtype.kind, whole: false })
}
