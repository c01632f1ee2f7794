//! The kinds of value that C has while it is being lowered.

use std::sync::Arc;

use floatproof_lang::builder::{self, IntegerType, Term};
use floatproof_num::{Context, Format, Precision};

use crate::types::{Kind, Record, Type};
use crate::unit::Unit;

pub type Value = builder::Value<Tag>;

#[derive(Clone, PartialEq)]
pub enum Tag {
    Truth,
    Integer(IntegerType),
    Float(Format),
    /// A record of a rounded product and its two factors, which a later sum may fuse.
    Product(Format),
    Array,
    /// A record of members. Of a union's, all but one are `Inactive`.
    Record(Arc<Record>),
    Inactive,
    /// A record of a reference, the path within it, and an offset.
    Pointer(Arc<Extent>),
    Object,
    Null,
    /// A pointer that was made of an integer, as to a device's register.
    Address,
    Function(Callee),
    /// Something whose value is not modelled, as a noun phrase.
    Opaque(&'static str),
    /// In a result: a record with this name and these fields, or a sequence.
    Shown(Arc<(String, Option<Vec<String>>)>),
}

/// What a pointer may reach.
#[derive(Clone, PartialEq)]
pub struct Extent {
    pub pointee: Type,
    /// That of the array that it points into, if it does.
    pub length: Option<usize>,
    pub beyond: Beyond,
}

/// What it means to go past the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beyond {
    Undefined,
    /// Code often walks from one member or row to the next, which is not modelled.
    Neighbour,
    /// The length is only a guess.
    Guess,
}

/// A function by its name, as a unit sees it.
#[derive(Clone)]
pub struct Callee {
    pub name: Arc<str>,
    pub unit: Arc<Unit>,
}

impl PartialEq for Callee {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && Arc::ptr_eq(&self.unit, &other.unit)
    }
}

impl builder::Tag for Tag {
    fn name(&self) -> String {
        match self {
            Self::Truth => "_Bool".into(),
            Self::Integer(it) => format!("{}int{}_t", if it.signed { "" } else { "u" }, it.bits),
            Self::Float(Format::BINARY32) => "float".into(),
            Self::Float(Format::BINARY64) => "double".into(),
            Self::Float(_) => "long double".into(),
            Self::Array => "array".into(),
            Self::Record(record) => record.name.get().cloned().unwrap_or_default(),
            Self::Shown(form) => form.0.clone(),
            _ => "0".into(),
        }
    }

    fn fields(&self) -> Option<Vec<String>> {
        if let Self::Shown(form) = self { form.1.clone() } else { None }
    }
}

pub fn context(format: Format) -> Context {
    Context::new(Precision::Float(format))
}

/// The tag of a type that one term holds.
pub fn scalar_tag(ty: &Type) -> Option<Tag> {
    match ty.kind {
        Kind::Bool => Some(Tag::Truth),
        Kind::Integer(integer) => Some(Tag::Integer(integer)),
        Kind::Float(format) => Some(Tag::Float(format)),
        _ => None,
    }
}

pub fn typed(ty: &Type, term: Term) -> Value {
    scalar_tag(ty).map_or(Value::Unset, |tag| Value::Scalar(tag, term))
}

pub fn truth(term: Term) -> Value {
    Value::Scalar(Tag::Truth, term)
}
