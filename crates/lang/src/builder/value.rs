//! What an expression of a source language evaluates to while it is being lowered.

use std::rc::Rc;

use super::{Cell, Term};

/// What a language knows of a value before any run: its type, or for a string or a function the
/// whole of it. Values merge part by part only if their tags are equal.
pub trait Tag: Clone + PartialEq {
    /// The name of the type in a [`crate::Layout`]; of an atom, its source text.
    fn name(&self) -> String;

    /// The names of the parts of a record, unless it is a sequence.
    fn fields(&self) -> Option<Vec<String>> {
        None
    }
}

#[derive(Clone, Debug)]
pub enum Value<T> {
    /// What a statement gives, and what a variable holds before it is set.
    Unset,
    Atom(T),
    /// A number or a truth value.
    Scalar(T, Term),
    /// A tuple, a struct, a closure, or the contents of a list.
    Record(T, Rc<[Value<T>]>),
    /// Something that can change, and may have other names.
    Reference(T, Cell),
    /// Values of different shapes that met where paths joined, none of them a choice. On each run
    /// exactly one guard is true. [`super::Frontend::split`] takes it apart.
    Choice(Rc<[(Term, Value<T>)]>),
}

impl<T: Tag> Value<T> {
    pub fn record(tag: T, parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Record(tag, parts.into_iter().collect())
    }

    pub fn tag(&self) -> Option<&T> {
        match self {
            Self::Atom(tag)
            | Self::Scalar(tag, _)
            | Self::Record(tag, _)
            | Self::Reference(tag, _) => Some(tag),
            Self::Unset | Self::Choice(_) => None,
        }
    }

    pub fn term(&self) -> Option<Term> {
        if let Self::Scalar(_, term) = self { Some(*term) } else { None }
    }

    /// Empty unless it is a record.
    pub fn parts(&self) -> &[Self] {
        if let Self::Record(_, parts) = self { parts } else { &[] }
    }

    /// The alternatives of a choice with their guards, or else the value itself.
    pub(super) fn guarded(&self) -> Vec<(Term, &Self)> {
        match self {
            Self::Choice(all) => all.iter().map(|(guard, value)| (*guard, value)).collect(),
            _ => vec![(Term::TRUE, self)],
        }
    }

    /// Whether two values that are no choices can be merged part by part.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unset, Self::Unset) => true,
            (Self::Atom(a), Self::Atom(b)) | (Self::Scalar(a, _), Self::Scalar(b, _)) => a == b,
            (Self::Record(a, x), Self::Record(b, y)) => x.len() == y.len() && a == b,
            (Self::Reference(a, x), Self::Reference(b, y)) => x == y && a == b,
            _ => false,
        }
    }

    /// Whether it is plain, without a look at any part, that two values are one.
    pub(super) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Choice(a), Self::Choice(b)) => Rc::ptr_eq(a, b),
            (Self::Scalar(a, x), Self::Scalar(b, y)) => x == y && a == b,
            (Self::Record(a, x), Self::Record(b, y)) => Rc::ptr_eq(x, y) && a == b,
            _ => self.has_shape_of(other),
        }
    }
}
