//! C's types, and how they lie in memory.

use std::sync::{Arc, OnceLock};

use floatproof_lang::builder::IntegerType;
use floatproof_num::Format;

use crate::target::Target;

/// Types are equal whatever their qualifiers.
#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// Whether an attribute may have changed its alignment.
    pub is_realigned: bool,
    /// The values of an enumeration.
    pub enumerators: Option<Arc<[i128]>>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Void,
    Bool,
    Integer(IntegerType),
    Float(Format),
    Pointer(Arc<Type>),
    Array(Arc<Type>, Option<usize>),
    Record(Arc<Record>),
    Function(Arc<Signature>),
    /// One that is not modelled, as a noun phrase.
    Other(&'static str),
}

/// A struct or a union.
#[derive(Default)]
pub struct Record {
    pub is_union: bool,
    /// `struct TAG`, or else the first typedef of it.
    pub name: OnceLock<String>,
    /// A member with no name has an empty one.
    pub fields: OnceLock<Vec<(String, Type)>>,
    /// Set if an attribute or a bit-field changes where its members lie.
    pub irregular: OnceLock<()>,
    /// How many members it has, with those of the records in it.
    pub weight: OnceLock<usize>,
    /// Set if a member is volatile, at any depth.
    pub has_volatile: OnceLock<()>,
}

#[derive(PartialEq)]
pub struct Signature {
    pub result: Type,
    /// As declared: an array has not yet become a pointer.
    pub parameters: Vec<Type>,
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

/// Each file has its own copy of a header's records.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        // A record may point to itself, so pointers are not followed.
        let are_alike = |((x, a), (y, b)): (&(String, Type), &(String, Type))| {
            x == y && (a.element().pointee().and(b.element().pointee()).is_some() || a == b)
        };
        let (own, others) = (self.fields(), other.fields());
        std::ptr::eq(self, other)
            || ((&self.name, self.is_union, own.len())
                == (&other.name, other.is_union, others.len())
                && own.iter().zip(others).all(are_alike))
    }
}

impl Record {
    pub fn fields(&self) -> &[(String, Type)] {
        self.fields.get().map_or(&[], Vec::as_slice)
    }

    /// Where each member starts, then the size and the alignment of the whole.
    pub fn layout(&self, target: &Target) -> Option<(Vec<usize>, usize, usize)> {
        (target.is_aligned && self.irregular.get().is_none()).then_some(())?;
        let (mut offsets, mut end, mut alignment) = (Vec::new(), 0usize, 1);
        for (_, field) in self.fields.get()? {
            let (size, own) = field.measure(target)?;
            let offset = if self.is_union { 0 } else { end.checked_next_multiple_of(own)? };
            offsets.push(offset);
            (end, alignment) = (end.max(offset.checked_add(size)?), alignment.max(own));
        }
        Some((offsets, end.checked_next_multiple_of(alignment)?, alignment))
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        let (is_const, is_volatile, is_restrict, is_realigned) = Default::default();
        Self { kind, is_const, is_volatile, is_restrict, is_realigned, enumerators: None }
    }
}

impl From<IntegerType> for Type {
    fn from(integer: IntegerType) -> Self {
        Kind::Integer(integer).into()
    }
}

impl Type {
    pub fn pointer(self) -> Self {
        Kind::Pointer(Arc::new(self)).into()
    }

    /// An array hands its qualifiers to its elements, and has them too.
    pub fn qualified(mut self, is_const: bool, is_volatile: bool) -> Self {
        if let Kind::Array(element, _) = &mut self.kind {
            *element = Arc::new(Self::clone(element).qualified(is_const, is_volatile));
        }
        (self.is_const, self.is_volatile) =
            (self.is_const | is_const, self.is_volatile | is_volatile);
        self
    }

    pub fn array(self, length: Option<usize>) -> Self {
        let Self { is_const, is_volatile, is_realigned, .. } = self;
        Self { is_const, is_volatile, is_realigned, ..Kind::Array(Arc::new(self), length).into() }
    }

    /// The type that a parameter declared with this one has.
    pub fn adjusted(&self) -> Self {
        match &self.kind {
            Kind::Array(element, _) => Kind::Pointer(element.clone()).into(),
            Kind::Function(_) => self.clone().pointer(),
            _ => self.clone(),
        }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    /// The type of the innermost elements, or else this one.
    pub fn element(&self) -> &Self {
        if let Kind::Array(element, _) = &self.kind { element.element() } else { self }
    }

    pub fn has_volatile(&self) -> bool {
        self.is_volatile
            || matches!(&self.element().kind, Kind::Record(it) if it.has_volatile.get().is_some())
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Bool | Kind::Integer(_))
    }

    pub fn is_arithmetic(&self) -> bool {
        self.is_integer() || matches!(self.kind, Kind::Float(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Record(_))
    }

    /// The type of an element or a member.
    pub fn part(&self, position: usize) -> Option<&Self> {
        match &self.kind {
            Kind::Array(element, length) => {
                length.is_none_or(|it| position < it).then_some(&**element)
            }
            Kind::Record(record) => record.fields().get(position).map(|(_, field)| field),
            _ => None,
        }
    }

    pub fn size(&self, target: &Target) -> Option<usize> {
        self.measure(target).map(|(size, _)| size)
    }

    /// Its size and its alignment.
    fn measure(&self, target: &Target) -> Option<(usize, usize)> {
        let bits = match &self.kind {
            Kind::Bool => 8,
            Kind::Integer(integer) => integer.bits,
            Kind::Float(format) if format.is_narrow() => {
                format.exponent_bits() + format.precision()
            }
            Kind::Pointer(_) => target.pointer_bits,
            Kind::Array(element, length) => {
                let (size, alignment) = element.measure(target)?;
                return Some((size.checked_mul((*length)?)?, alignment));
            }
            Kind::Record(record) => return record.layout(target).map(|(_, size, own)| (size, own)),
            _ => return None,
        };
        Some((bits as usize / 8, bits as usize / 8))
    }
}

/// The value that an integer has once it is converted to a type.
pub fn wrapped(value: i128, of: IntegerType) -> i128 {
    let spare = i128::BITS - of.bits;
    if of.signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 }
}
