//! Types.

use std::fmt;
use std::rc::Rc;

use floatproof_lang::builder::IntegerType;

use crate::items::Data;

#[derive(Clone, PartialEq)]
pub enum Type {
    /// Nothing is asked of it.
    Any,
    /// A type that is not modelled, as it is written.
    Opaque(Rc<str>),
    Variable(usize),
    Bool,
    Text,
    Float(u32),
    /// With whether it is `usize` or `isize`.
    Integer(IntegerType, bool),
    /// The length of an array, or another constant argument.
    Constant(i64),
    Compound(Shape, Rc<[Type]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Shared,
    Mutable,
    Tuple,
    /// Of an element and a length.
    Array,
    Slice,
    /// Of the parameters and then the result.
    Function,
    Data(&'static Data),
}

pub const USIZE: Type = Type::Integer(IntegerType { bits: usize::BITS, signed: false }, true);
pub const I32: IntegerType = IntegerType { bits: 32, signed: true };

impl Shape {
    pub fn of(self, parts: impl IntoIterator<Item = Type>) -> Type {
        Type::Compound(self, parts.into_iter().collect())
    }
}

impl Type {
    pub fn primitive(name: &str) -> Option<Self> {
        let signed = name.starts_with('i');
        Some(match (name, name.strip_prefix(['i', 'u'])) {
            ("bool", _) => Self::Bool,
            ("str", _) => Self::Text,
            ("f32", _) => Self::Float(32),
            ("f64", _) => Self::Float(64),
            (_, Some("size")) => Self::Integer(IntegerType { bits: usize::BITS, signed }, true),
            (_, Some(bits @ ("8" | "16" | "32" | "64" | "128"))) => {
                Self::Integer(IntegerType { bits: bits.parse().ok()?, signed }, false)
            }
            _ => return None,
        })
    }

    pub fn parts(&self) -> &[Self] {
        if let Self::Compound(_, parts) = self { parts } else { &[] }
    }

    pub fn part(&self, position: usize) -> Self {
        self.parts().get(position).cloned().unwrap_or(Self::Any)
    }

    pub fn shape(&self) -> Option<Shape> {
        if let Self::Compound(shape, _) = self { Some(*shape) } else { None }
    }

    pub fn data(&self) -> Option<&'static Data> {
        if let Some(Shape::Data(data)) = self.shape() { Some(data) } else { None }
    }

    pub fn is_standard(&self, name: &str) -> bool {
        self.data().is_some_and(|it| it.is_standard(name))
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.shape(), Some(Shape::Shared | Shape::Mutable))
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self.shape(), Some(Shape::Array | Shape::Slice)) || self.is_standard("Vec")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = self.parts().iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Any | Self::Variable(_) => write!(out, "_"),
            Self::Opaque(text) => write!(out, "{text}"),
            Self::Bool => write!(out, "bool"),
            Self::Text => write!(out, "str"),
            Self::Float(bits) => write!(out, "f{bits}"),
            Self::Integer(of, true) => write!(out, "{}size", if of.signed { 'i' } else { 'u' }),
            Self::Integer(of, _) => write!(out, "{}{}", if of.signed { 'i' } else { 'u' }, of.bits),
            Self::Constant(value) => write!(out, "{value}"),
            Self::Compound(shape, parts) => match shape {
                Shape::Shared => write!(out, "&{list}"),
                Shape::Mutable => write!(out, "&mut {list}"),
                Shape::Tuple => write!(out, "({list})"),
                Shape::Array => write!(out, "[{}; {}]", parts[0], parts[1]),
                Shape::Slice => write!(out, "[{list}]"),
                Shape::Function => write!(out, "impl Fn"),
                Shape::Data(data) if parts.is_empty() => write!(out, "{}", data.name),
                Shape::Data(data) => write!(out, "{}<{list}>", data.name),
            },
        }
    }
}
