//! Reads the bytes of one type as another, as unions and `memcpy` do.
//!
//! A scalar is read only from one of its own size at its own offset. Any other is left unset, so
//! that a use of it is unknown, and the byte order never matters.

use floatproof_lang::builder::{Flow, Frontend, Place};
use floatproof_num::Op;
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::pointers::Pointer;
use super::tag::{Tag, Value, context, typed};
use crate::target::Target;
use crate::types::{Kind, Type};

/// The scalars of an object, by their offset.
type Bytes = FxHashMap<usize, (Type, Value)>;

fn offset_of(ty: &Type, position: usize, target: &Target) -> Option<usize> {
    match &ty.kind {
        Kind::Array(element, _) => element.size(target)?.checked_mul(position),
        Kind::Record(record) if record.is_union || position == 0 => Some(0),
        Kind::Record(record) => Some(record.layout(target)?.0[position]),
        _ => None,
    }
}

fn scatter(value: &Value, ty: &Type, start: usize, target: &Target, into: &mut Bytes) {
    if !ty.is_aggregate() {
        into.insert(start, (ty.clone(), value.clone()));
        return;
    }
    for (position, part) in value.parts().iter().enumerate() {
        if let Some((own, offset)) = ty.part(position).zip(offset_of(ty, position, target))
            && part.tag() != Some(&Tag::Inactive)
        {
            scatter(part, own, start + offset, target, into);
        }
    }
}

impl Lowerer<'_> {
    /// Makes one member of a union the one that holds its value.
    pub(super) fn activate(
        &mut self,
        place: &Place,
        ty: &Type,
        member: usize,
        target: &Target,
    ) -> Flow<()> {
        let (old, mut has_changed) = (self.b.read(place)?, false);
        let new = self.split(&old, |this, old| {
            let is_active = |part: &&Value| part.tag() != Some(&Tag::Inactive);
            if old.parts().iter().filter(is_active).count() != 1 {
                return this.unmodelled("a union that is written through a pointer to a member");
            }
            if old.parts().get(member).filter(is_active).is_some() {
                return Ok(old.clone());
            }
            let mut bytes = Bytes::default();
            scatter(old, ty, 0, target, &mut bytes);
            has_changed = true;
            this.aggregate(ty, member, &mut |this, _, own| {
                this.gather(&bytes, own, Some(0), target)
            })
        })?;
        if has_changed { self.b.write(place, &new) } else { Ok(()) }
    }

    fn gather(
        &mut self,
        bytes: &Bytes,
        ty: &Type,
        start: Option<usize>,
        target: &Target,
    ) -> Flow<Value> {
        if ty.is_aggregate() {
            return self.aggregate(ty, 0, &mut |this, position, part| {
                let offset = start.zip(offset_of(ty, position, target)).map(|(a, b)| a + b);
                this.gather(bytes, part, offset, target)
            });
        }
        match start.and_then(|start| bytes.get(&start)) {
            Some((own, value)) if own == ty => Ok(value.clone()),
            Some((own, value))
                if own.size(target) == ty.size(target) && ty.size(target).is_some() =>
            {
                self.split(value, |this, value| this.reinterpreted(value, own, ty))
            }
            _ => Ok(Value::Unset),
        }
    }

    fn reinterpreted(&mut self, value: &Value, from: &Type, to: &Type) -> Flow<Value> {
        if matches!(value, Value::Unset) || !from.is_arithmetic() {
            return Ok(Value::Unset);
        }
        let term = self.term(value)?;
        let term = match (&from.kind, &to.kind) {
            (Kind::Integer(_), Kind::Integer(to)) => self.b.wrap(term, to.bits, to.signed),
            (&Kind::Float(from), Kind::Integer(to)) => {
                let bits = self.b.to_bits(term, context(from))?;
                if to.signed { self.b.wrap(bits, to.bits, true) } else { bits }
            }
            (Kind::Integer(from), &Kind::Float(to)) => {
                let bits = if from.signed { self.b.wrap(term, from.bits, false) } else { term };
                self.b.float_from_bits(bits, context(to))
            }
            _ => return Ok(Value::Unset),
        };
        Ok(typed(to, term))
    }

    /// `memcpy`, or without a source `memset` to zero.
    pub(super) fn copy(
        &mut self,
        to: &Value,
        from: Option<&Value>,
        size: &Value,
        target: &Target,
    ) -> Flow<Value> {
        let mut bytes = Bytes::default();
        for (offset, place, ty) in
            from.map_or(Ok(Vec::new()), |from| self.stretch(from, size, target))?
        {
            let value = self.read(Some(&place), &ty)?;
            scatter(&value, &ty, offset, target, &mut bytes);
        }
        for (offset, place, ty) in self.stretch(to, size, target)? {
            let value = match from {
                Some(_) => self.gather(&bytes, &ty, Some(offset), target)?,
                None => self.filled(&ty, true)?,
            };
            self.write(Some(&place), &ty, &value)?;
        }
        Ok(to.clone())
    }

    /// The whole objects in so many bytes from a pointer on, each with its offset and type.
    fn stretch(
        &mut self,
        start: &Value,
        size: &Value,
        target: &Target,
    ) -> Flow<Vec<(usize, Place, Type)>> {
        let (pointer, count, each) = self.run_at(start, size, target)?;
        let ty = pointer.extent.pointee.clone();
        let object = |position: usize| {
            self.b.charge(1)?;
            let count = self.b.integer(position as i64);
            let moved = self.moved(pointer.clone(), Op::Add, count);
            Ok((position * each, self.target(moved)?, ty.clone()))
        };
        (0..count).map(object).collect()
    }

    /// A pointer, with the number and the size of the objects in so many bytes from it on.
    fn run_at(
        &mut self,
        start: &Value,
        size: &Value,
        target: &Target,
    ) -> Flow<(Pointer, usize, usize)> {
        let (pointer, size) = (self.pointer(start, None)?, self.term(size)?);
        let each = pointer.extent.pointee.size(target);
        match self.b.known_integer(size).map(|size| size as usize).zip(each) {
            Some((size, each)) if size.checked_rem(each) == Some(0) => {
                Ok((pointer, size / each, each))
            }
            _ => self.unmodelled("a copy of part of an object, or of a size that is not constant"),
        }
    }

    /// A compiler may inline `memcpy`, where no sanitiser sees an overlap, so that is no failure.
    pub(super) fn require_no_overlap(
        &mut self,
        [to, from]: [&Value; 2],
        size: &Value,
        target: &Target,
    ) -> Flow<()> {
        let (to, from) = (self.run_at(to, size, target)?, self.run_at(from, size, target)?);
        let reason = "the operands of `memcpy` overlap, which C leaves undefined";
        self.require_apart([(&to.0, to.1), (&from.0, from.1)], reason)
    }
}
