//! The types of Python's values, as far as lowering knows them.

use std::rc::Rc;

use floatproof_lang::builder::{self, Term};

use super::{Value, numbers, numpy};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tag {
    None,
    NotImplemented,
    Ellipsis,
    Bool,
    Int,
    Float,
    Str(Rc<str>),
    /// A string whose contents are not known, such as a message with a number in it.
    Text,
    Tuple,
    /// Both the reference, and the record in its cell.
    List,
    /// Start, stop and step.
    Range,
    /// Start, stop and step.
    Slice,
    /// Something whose source is not read, by its dotted path. A builtin has no prefix.
    Native(Rc<str>),
    /// A native method, with its receiver.
    Method(Rc<str>),
    /// A subscripted type: its origin, then its arguments.
    Generic,
    Number(numbers::Tag),
    Numpy(numpy::Tag),
}

impl builder::Tag for Tag {
    fn name(&self) -> String {
        match self {
            Self::Number(tag) => tag.name(),
            Self::Numpy(tag) => tag.name(),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

pub(crate) fn none() -> Value {
    Value::Atom(Tag::None)
}

pub(crate) fn boolean(term: Term) -> Value {
    Value::Scalar(Tag::Bool, term)
}

pub(crate) fn int(term: Term) -> Value {
    Value::Scalar(Tag::Int, term)
}

pub(crate) fn float(term: Term) -> Value {
    Value::Scalar(Tag::Float, term)
}

pub(crate) fn string(text: &str) -> Value {
    Value::Atom(Tag::Str(text.into()))
}

pub(crate) fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
    Value::record(Tag::Tuple, items)
}

pub(crate) fn native(path: &str) -> Value {
    Value::Atom(Tag::Native(path.into()))
}

pub(crate) fn method(receiver: &Value, name: &str) -> Value {
    Value::record(Tag::Method(name.into()), [receiver.clone()])
}

pub(crate) fn as_str(value: &Value) -> Option<&str> {
    if let Value::Atom(Tag::Str(text)) = value { Some(text) } else { None }
}

pub(crate) fn as_native(value: &Value) -> Option<&str> {
    if let Value::Atom(Tag::Native(path)) = value { Some(path) } else { None }
}

pub(crate) fn is_none(value: &Value) -> bool {
    matches!(value, Value::Atom(Tag::None))
}
