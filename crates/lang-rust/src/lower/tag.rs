//! What is known of a value before any run.

use std::ops::Range;
use std::rc::Rc;

use floatproof_lang::builder::{self, Flow, Term};

use super::paths::Item;
use super::{Frame, Lowerer};
use crate::items::{Definition, Space};
use crate::types::{Shape, Type, USIZE};

pub type Value = builder::Value<Tag>;

#[derive(Clone)]
pub enum Tag {
    Scalar(Type),
    Tuple,
    /// An array, a slice or a `Vec`, with its whole type.
    Sequence(Type),
    /// With the position of its variant.
    Data(Type, usize),
    /// Holds a copy of its target, which cannot change while it lasts.
    Shared,
    /// Holds a cell and a path in it. A slice has the range that it covers of what is there.
    Mutable(Type, Option<Range<usize>>),
    Cell,
    /// A string, if it is known.
    Text(Option<Rc<str>>),
    /// Holds the variables around it.
    Closure(Rc<Closure>),
    Item(Rc<Item>),
    /// A variable that is not yet set, or a value that waits for a later pass.
    Vacant(Type),
    /// In a result: the name of a type, and those of its fields.
    Shown(Rc<str>, Option<Rc<[String]>>),
}

pub struct Closure {
    pub syntax: &'static syn::ExprClosure,
    pub(super) frame: Rc<Frame>,
    pub names: Vec<Rc<str>>,
    pub of: Type,
}

/// Values that meet where paths join have one type, though a pass may not know it yet. So types
/// are not compared.
impl PartialEq for Tag {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Data(a, x), Self::Data(b, y)) => x == y && a.shape() == b.shape(),
            (Self::Mutable(_, a), Self::Mutable(_, b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Closure(a), Self::Closure(b)) => {
                std::ptr::eq(a.syntax, b.syntax) && a.frame.context == b.frame.context
            }
            (Self::Item(a), Self::Item(b)) => Rc::ptr_eq(a, b),
            (Self::Shown(a, _), Self::Shown(b, _)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl builder::Tag for Tag {
    fn name(&self) -> String {
        match self {
            Self::Shown(name, _) => name.to_string(),
            Self::Scalar(of) => of.to_string(),
            Self::Text(Some(text)) => format!("{text:?}"),
            _ => "_".into(),
        }
    }

    fn fields(&self) -> Option<Vec<String>> {
        if let Self::Shown(_, fields) = self { fields.as_deref().map(<[_]>::to_vec) } else { None }
    }
}

pub fn unit() -> Value {
    Value::record(Tag::Tuple, [])
}

pub fn truth(holds: Term) -> Value {
    Value::Scalar(Tag::Scalar(Type::Bool), holds)
}

pub fn scalar(of: &Type, term: Term) -> Value {
    Value::Scalar(Tag::Scalar(of.clone()), term)
}

pub fn shared(target: Value) -> Value {
    Value::record(Tag::Shared, [target])
}

impl Lowerer<'_> {
    pub(super) fn type_of(&self, value: &Value) -> Type {
        let parts = || value.parts().iter().map(|it| self.type_of(it));
        match (value, value.tag()) {
            (Value::Choice(all), _) => self.type_of(&all[0].1),
            (_, Some(Tag::Scalar(of) | Tag::Sequence(of) | Tag::Data(of, _) | Tag::Vacant(of))) => {
                self.head(of)
            }
            (_, Some(Tag::Tuple)) => Shape::Tuple.of(parts()),
            (_, Some(Tag::Shared)) => Shape::Shared.of(parts()),
            (_, Some(Tag::Mutable(of, _))) => Shape::Mutable.of([of.clone()]),
            (_, Some(Tag::Text(_))) => Type::Text,
            (_, Some(Tag::Closure(closure))) => closure.of.clone(),
            _ => Type::Any,
        }
    }

    pub(super) fn has_type(&mut self, value: &Value, of: &Type) {
        self.unify(&self.type_of(value), of);
    }

    pub(super) fn term(&mut self, value: &Value) -> Flow<Term> {
        value.term().ok_or_else(|| self.unexpected(value))
    }

    pub(super) fn unexpected(&mut self, value: &Value) -> builder::Left {
        let of = self.shared.types.resolved(&self.type_of(value));
        self.unmodelled(format!("this use of `{of}`"))
    }

    pub(super) fn size(&mut self, count: usize) -> Value {
        scalar(&USIZE, self.b.integer(count as i64))
    }

    /// A length or a position that must not depend on the inputs.
    pub(super) fn known_size(&mut self, value: &Value) -> Flow<usize> {
        self.has_type(value, &USIZE);
        let known = value.term().and_then(|it| usize::try_from(self.b.known_integer(it)?).ok());
        known.ok_or_else(|| self.unmodelled("a length that depends on the inputs"))
    }

    pub(super) fn standard_type(&self, name: &str, parts: impl IntoIterator<Item = Type>) -> Type {
        match self.index.standard_item(Space::Type, name) {
            Some(Definition::Data(data)) => Shape::Data(data).of(parts),
            _ => Type::Opaque(name.into()),
        }
    }
}
