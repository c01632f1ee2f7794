//! Objects: where an expression's is, how it is read and written, and how it starts.

use floatproof_lang::builder::{Cell, Flow, Frontend, Place, Term};

use super::globals::Identity;
use super::pointers::Pointer;
use super::tag::{Beyond, Tag, Value, context, typed};
use super::{Frame, Lowerer};
use crate::syntax::{Expr, ExprKind, Initializer};
use crate::types::{Kind, Type};

/// What to do with an object. There is none behind a pointer that was made of an integer.
pub(super) type Use<'a, 'c, 'f> =
    &'a mut dyn FnMut(&mut Lowerer<'c>, &mut Frame<'f>, Option<Place>) -> Flow<Value>;

impl<'c> Lowerer<'c> {
    /// Lowers `then` for each object that an expression may name.
    pub(super) fn object<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        expr: &'f Expr,
        then: Use<'_, 'c, 'f>,
    ) -> Flow<Value> {
        self.b.charge(1)?;
        self.at(frame.unit, expr.extent);
        let cell = match &expr.kind {
            ExprKind::Variable(position) => self.variable(frame, *position)?,
            ExprKind::Global(name) => self.global(frame.unit, name)?,
            ExprKind::Dereference => return self.dereference(frame, expr, then),
            ExprKind::Member(position) => {
                return self.object(frame, &expr.operands[0], &mut |this, frame, whole| {
                    let member = whole.map(|whole| this.member(frame, whole, expr, *position));
                    then(this, frame, member.transpose()?)
                });
            }
            ExprKind::Compound(initializer) => {
                let value = self.initial(frame, &expr.ty, Some(initializer))?;
                *frame.literals.push_mut(self.b.allocate(value))
            }
            _ => self.expr(frame, expr).map(|value| self.b.local(value))?,
        };
        then(self, frame, Some(cell.into()))
    }

    fn dereference<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        expr: &'f Expr,
        then: Use<'_, 'c, 'f>,
    ) -> Flow<Value> {
        let operand = &expr.operands[0];
        let is_subscript = matches!(operand.kind, ExprKind::Offset { .. })
            && matches!(operand.operands[0].kind, ExprKind::Decay);
        let value = self.followed(frame, operand)?;
        self.split(&value, |this, value| {
            this.at(frame.unit, expr.extent);
            if value.tag() == Some(&Tag::Address) {
                return then(this, frame, None);
            }
            let mut pointer: Pointer = this.pointer(value, Some(&expr.ty))?;
            if is_subscript {
                pointer.extent.beyond = Beyond::Undefined;
            }
            let place = this.target(pointer)?;
            then(this, frame, Some(place))
        })
    }

    fn member(
        &mut self,
        frame: &Frame<'_>,
        whole: Place,
        expr: &Expr,
        position: usize,
    ) -> Flow<Place> {
        let ty = &expr.operands[0].ty;
        if matches!(&ty.kind, Kind::Record(record) if record.is_union) {
            self.activate(&whole, ty, position, &frame.unit.target)?;
        }
        Ok(whole.part(self.b.integer(position as i64)))
    }

    pub(super) fn read(&mut self, place: Option<&Place>, ty: &Type) -> Flow<Value> {
        match place {
            _ if ty.has_volatile() => self.read_volatile(place, ty),
            Some(place) => {
                self.accesses.push((place.cell, false));
                self.b.read(place)
            }
            None => self.unmodelled("memory at a fixed address"),
        }
    }

    pub(super) fn write(&mut self, place: Option<&Place>, ty: &Type, value: &Value) -> Flow<()> {
        match place {
            Some(place) if self.constants.contains(&place.cell) => {
                Err(self.b.unknown("a `const` object is changed, which C leaves undefined"))
            }
            Some(place) => {
                self.accesses.push((place.cell, true));
                self.b.write(place, value)
            }
            None if ty.is_volatile => Ok(()),
            None => self.unmodelled("memory at a fixed address"),
        }
    }

    fn variable<'f>(&mut self, frame: &mut Frame<'f>, position: usize) -> Flow<Cell> {
        let variable = &frame.variables[position];
        if variable.is_static {
            let name = format!("static {}.{}", frame.name, variable.name);
            let identity = Identity::Private(std::ptr::from_ref(variable).addr());
            let mut own = Frame::new(frame.unit, frame.name, frame.variables);
            return self.lasting(&mut own, identity, variable, name);
        }
        frame.cells[position]
            .map_or_else(|| self.unmodelled("a variable used in a static's value"), Ok)
    }

    /// What an object holds when it is made. Without an initializer, nothing.
    pub(super) fn initial<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        ty: &Type,
        initializer: Option<&'f Initializer>,
    ) -> Flow<Value> {
        let mut leaves = Vec::new();
        initializer.inspect(|initializer| values_in(initializer, &mut leaves));
        let mut values = self.unordered(frame, &leaves)?.into_iter();
        match initializer {
            Some(initializer) => self.assembled(ty, initializer, &mut values),
            None => self.filled(ty, false),
        }
    }

    fn assembled(
        &mut self,
        ty: &Type,
        initializer: &Initializer,
        values: &mut impl Iterator<Item = Value>,
    ) -> Flow<Value> {
        let parts = match initializer {
            Initializer::Value(_) => return Ok(values.next().expect("a value for each leaf")),
            Initializer::Parts(parts) if parts.is_empty() => return self.filled(ty, true),
            Initializer::Parts(parts) => parts,
        };
        let active = parts.keys().next().copied().unwrap_or(0);
        self.aggregate(ty, active, &mut |this, position, part| match parts.get(&position) {
            Some(initializer) => this.assembled(part, initializer, values),
            None => this.filled(part, true),
        })
    }

    /// An object whose scalars are all zero, or else all unset.
    pub(super) fn filled(&mut self, ty: &Type, is_zero: bool) -> Flow<Value> {
        Ok(match ty.kind {
            _ if ty.is_aggregate() => {
                self.aggregate(ty, 0, &mut |this, _, it| this.filled(it, is_zero))?
            }
            _ if !is_zero => Value::Unset,
            Kind::Bool => typed(ty, Term::FALSE),
            Kind::Integer(_) => typed(ty, self.b.integer(0)),
            Kind::Float(format) => typed(ty, self.b.float(0.0, context(format))),
            Kind::Other(what) => Value::Atom(Tag::Opaque(what)),
            _ => Value::Atom(Tag::Null),
        })
    }

    /// An array or a record, part by part. Of a union, only the member `active` is made.
    pub(super) fn aggregate(
        &mut self,
        ty: &Type,
        active: usize,
        make: &mut dyn FnMut(&mut Self, usize, &Type) -> Flow<Value>,
    ) -> Flow<Value> {
        let (tag, count, is_union) = match &ty.kind {
            Kind::Array(_, Some(length)) => (Tag::Array, *length, false),
            Kind::Record(record) => {
                (Tag::Record(record.clone()), record.fields().len(), record.is_union)
            }
            _ => return Ok(Value::Atom(Tag::Opaque("an array whose length is not a constant"))),
        };
        self.b.charge(count)?;
        let part = |position| match ty.part(position) {
            Some(part) if !is_union || position == active => make(self, position, part),
            _ => Ok(Value::Atom(Tag::Inactive)),
        };
        Ok(Value::Record(tag, (0..count).map(part).collect::<Flow<_>>()?))
    }
}

fn values_in<'f>(initializer: &'f Initializer, into: &mut Vec<&'f Expr>) {
    match initializer {
        Initializer::Value(value) => into.push(value),
        Initializer::Parts(parts) => parts.values().for_each(|part| values_in(part, into)),
    }
}
