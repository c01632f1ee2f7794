//! The types of Python's values, as far as lowering knows them.

use std::rc::Rc;

use floatproof_lang::builder::{self, Term};

use super::iteration::Producer;
use super::mappings::{Key, View};
use super::{Arguments, Value, numbers, numpy};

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
    /// A reference to a record of [`Self::Keys`].
    Dict,
    /// The same, with `None` for each value.
    Set,
    /// The contents of a dict or a set: a tuple of a key and its value for each of these.
    Keys(Rc<[Key]>),
    /// What `keys`, `values` or `items` gives, with the dict.
    View(View),
    Iterator(Producer),
    /// A default for each named parameter, then a [`Self::Variable`] for each free name.
    Function(Rc<Identity>),
    /// A variable that a closure has captured, or the state of an iterator.
    Variable,
    /// A function, with its first argument.
    Bound,
    Class(Rc<Identity>),
    /// A reference to a record of [`Self::Fields`], in which a missing attribute is unset.
    Instance(Rc<Identity>),
    /// A named tuple of this class.
    Named(Rc<Identity>),
    /// A member of an enumeration, with the index of its class and a name of its own.
    Member(Rc<Identity>),
    Fields(Rc<Shape>),
    /// The class after which a search starts, and the object.
    Super,
    /// A native exception, with the name of its type and whether a `raise` asked for it.
    Exception(Rc<str>, bool),
    Module(usize),
    /// A name in a module, which is looked up only once it is read.
    Import(usize, Rc<str>),
    /// The object that a native call made, such as a `property`: just its arguments.
    Made(Rc<Shape>),
    /// What may be bound and stored, but is unknown to read, for this reason.
    Opaque(Rc<str>),
    /// One of several states, or of the clauses of a `try`.
    Mark(usize),
    Number(numbers::Tag),
    Numpy(numpy::Tag),
}

/// A position in a table, and a name as `module:qualname`.
#[derive(Debug, PartialEq)]
pub(crate) struct Identity {
    pub index: usize,
    pub name: String,
}

/// The name of a type or a native function, and those of its fields or keyword arguments.
#[derive(Debug, PartialEq)]
pub(crate) struct Shape {
    pub name: String,
    pub fields: Vec<Rc<str>>,
}

impl Shape {
    pub fn position(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|other| **other == *field)
    }
}

impl builder::Tag for Tag {
    fn name(&self) -> String {
        let name = match self {
            Self::None => "None",
            Self::NotImplemented => "NotImplemented",
            Self::Ellipsis => "...",
            Self::Str(text) => return quoted(text),
            Self::Text => "<str>",
            Self::Native(path) | Self::Exception(path, _) => path,
            Self::Function(identity)
            | Self::Class(identity)
            | Self::Instance(identity)
            | Self::Named(identity)
            | Self::Member(identity) => &identity.name,
            Self::Fields(shape) | Self::Made(shape) => &shape.name,
            Self::Number(tag) => return tag.name(),
            Self::Numpy(tag) => return tag.name(),
            other => other.builtin_type().unwrap_or("object"),
        };
        name.into()
    }

    fn fields(&self) -> Option<Vec<String>> {
        let Self::Fields(shape) = self else { return None };
        Some(shape.fields.iter().map(ToString::to_string).collect())
    }
}

impl Tag {
    /// The path of the type, if it is a simple one.
    pub fn builtin_type(&self) -> Option<&'static str> {
        Some(match self {
            Self::None => "types.NoneType",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Str(_) | Self::Text => "str",
            Self::Tuple => "tuple",
            Self::List => "list",
            Self::Dict => "dict",
            Self::Set => "set",
            Self::Range => "range",
            Self::Slice => "slice",
            _ => return None,
        })
    }
}

/// A string as a literal.
fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02x}", c as u32),
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(escaped).collect::<String>())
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

pub(crate) fn is_number(value: &Value) -> bool {
    matches!(value, Value::Scalar(Tag::Bool | Tag::Int | Tag::Float, _))
}

pub(crate) fn is_string(value: &Value) -> bool {
    matches!(value, Value::Atom(Tag::Str(_) | Tag::Text))
}

pub(crate) fn opaque(reason: impl Into<Rc<str>>) -> Value {
    Value::Atom(Tag::Opaque(reason.into()))
}

/// The object that a native call stands for.
pub(crate) fn made(path: &str, arguments: &Arguments) -> Value {
    let (fields, values): (_, Vec<_>) = arguments.keywords.iter().cloned().unzip();
    let tag = Tag::Made(Rc::new(Shape { name: path.into(), fields }));
    Value::record(tag, arguments.positional.iter().cloned().chain(values))
}

pub(crate) fn as_made(value: &Value) -> Option<(&str, Arguments)> {
    let Value::Record(Tag::Made(shape), parts) = value else { return None };
    let (positional, values) = parts.split_at(parts.len() - shape.fields.len());
    let keywords = shape.fields.iter().cloned().zip(values.iter().cloned()).collect();
    Some((&shape.name, Arguments { positional: positional.to_vec(), keywords }))
}

pub(crate) fn fields(name: &str, fields: impl IntoIterator<Item = (Rc<str>, Value)>) -> Value {
    let (fields, values): (_, Vec<_>) = fields.into_iter().unzip();
    Value::record(Tag::Fields(Rc::new(Shape { name: name.into(), fields })), values)
}

/// What a value is, for a message: "a `float`".
pub(crate) fn described(value: &Value) -> String {
    match value.tag() {
        Some(Tag::Native(path)) => format!("`{path}`"),
        Some(Tag::Function(_) | Tag::Bound | Tag::Method(_)) => "a function".into(),
        Some(Tag::Class(_) | Tag::Generic) => "a type".into(),
        Some(Tag::Iterator(_)) => "an iterator".into(),
        Some(Tag::Module(_)) => "a module".into(),
        Some(Tag::None) => "`None`".into(),
        Some(tag) => {
            let name = tag.builtin_type().map_or_else(|| builder::Tag::name(tag), Into::into);
            format!("a value of type `{}`", name.replace(':', "."))
        }
        None => "a value of several types".into(),
    }
}
