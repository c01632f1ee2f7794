//! NumPy's scalars and arrays, and the common parts of SciPy.
//!
//! An array has a shape that is known while lowering, and a term for each element.

mod array;
mod calc;
mod cast;
mod closeness;
mod convert;
mod create;
mod elementwise;
mod errors;
mod formulas;
mod functions;
mod generic;
mod index;
mod input;
mod linalg;
mod members;
mod operators;
mod order;
mod reduce;
mod scipy;
mod shape;
mod ufunc;
mod views;

use std::rc::Rc;

use floatproof_lang::builder::Flow;

pub(super) use self::array::view;
pub(super) use self::index::{store_subscript, subscript};
pub(super) use self::input::{Input, describe, elements, make, result};
pub(super) use self::members::{attribute, call_method, constant, is_instance};
pub(super) use self::operators::{as_python, binary, compare, in_place, index, truth, unary};
pub(super) use self::views::{items, length};
use super::{Arguments, Hook, Lowerer, Value};
use crate::dtype::Dtype;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tag {
    Scalar(Dtype),
    Array(Rc<array::View>),
    /// The record in the cell of an array.
    Buffer,
    /// An array that has become nested records, for a layout.
    Nested(Dtype),
    Dtype(Dtype),
    /// `finfo` or `iinfo`.
    Limits(Dtype),
    Errstate(errors::Modes),
    /// A frozen `scipy.stats.norm`: its location and scale.
    Normal,
}

impl From<Tag> for super::Tag {
    fn from(tag: Tag) -> Self {
        Self::Numpy(tag)
    }
}

impl Tag {
    fn of(value: &Value) -> Option<&Self> {
        if let super::Tag::Numpy(tag) = value.tag()? { Some(tag) } else { None }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Scalar(dtype) => members::type_name(*dtype),
            Self::Array(_) | Self::Buffer => "numpy.ndarray".into(),
            Self::Nested(dtype) => format!("numpy.ndarray:{dtype}"),
            Self::Dtype(dtype) => format!("numpy.dtype('{dtype}')"),
            Self::Limits(dtype) if dtype.is_inexact() => "numpy.finfo".into(),
            Self::Limits(_) => "numpy.iinfo".into(),
            Self::Errstate(_) => "numpy.errstate".into(),
            Self::Normal => "scipy.stats.norm".into(),
        }
    }
}

/// Whether a value is an array or a NumPy scalar.
fn is_own(value: &Value) -> bool {
    matches!(Tag::of(value), Some(Tag::Scalar(_) | Tag::Array(_)))
}

/// What a `with` block can set.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    modes: errors::Modes,
    watch: Rc<generic::Watch>,
}

impl State {
    /// Records an input of open length that is no array.
    pub fn see_sequence(&self) {
        self.watch.give_up();
    }

    /// After a property was lowered with every open length at 1: whether that instance and the
    /// empty one stand for all lengths.
    pub fn is_elementwise(&self) -> bool {
        self.watch.is_elementwise()
    }
}

pub(super) fn call(lower: &mut Lowerer<'_>, path: &str, arguments: &Arguments) -> Hook {
    match path.split_once('.') {
        Some(("numpy", name)) => functions::call(lower, name, arguments),
        Some(("scipy", name)) => scipy::call(lower, name, arguments),
        _ => operators::builtin(lower, path, arguments),
    }
}

/// The state within a `with` block of this context manager.
pub(super) fn enter(lower: &mut Lowerer<'_>, manager: &Value) -> Flow<Option<State>> {
    let Some(Tag::Errstate(modes)) = Tag::of(manager) else { return Ok(None) };
    Ok(Some(lower.numpy.within(modes)))
}
