//! Objects: where an expression's is, how it is read and written, and how it starts.

use std::sync::Arc;

use floatproof_lang::Argument;
use floatproof_lang::builder::{Cell, Flow, Frontend, Place, Term};

use super::pointers::Pointer;
use super::tag::{Beyond, Tag, Value, context, typed};
use super::{Frame, Lowerer};
use crate::syntax::{Expr, ExprKind, Initializer, Variable};
use crate::types::{Kind, Type};
use crate::unit::Unit;

const OUTSIDE: &str = "globals, statics and volatile reads may hold any finite value of their type";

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
                self.b.allocate(value)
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
        let value = self.expr(frame, operand)?;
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
            _ if ty.is_volatile && self.loops > 0 => self.unmodelled("a volatile read in a loop"),
            _ if ty.is_volatile => {
                let count =
                    self.arguments.iter().filter(|it| it.name.starts_with("volatile ")).count();
                let name = format!("volatile {}", count + 1);
                self.before(|this| this.outside(name.clone(), name, ty))
            }
            Some(place) => {
                self.accesses.push((place.cell, false));
                self.b.read(place)
            }
            None => self.unmodelled("memory at a fixed address"),
        }
    }

    pub(super) fn write(&mut self, place: Option<&Place>, ty: &Type, value: &Value) -> Flow<()> {
        match place {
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
            return self.lasting(
                &mut Frame::new(frame.unit, frame.name, frame.variables),
                variable,
                name,
            );
        }
        frame.cells[position]
            .map_or_else(|| self.unmodelled("a variable used in a static's value"), Ok)
    }

    fn global(&mut self, unit: &Arc<Unit>, name: &str) -> Flow<Cell> {
        let definition =
            |unit: &Arc<Unit>| Some((unit.clone(), unit.declarations.globals.get(name)?.clone()));
        let own = definition(unit);
        let (unit, variable) = match own {
            Some(own) if own.1.is_static || (own.1.ty.is_const && own.1.initializer.is_some()) => {
                own
            }
            // Every unit must reach the same one, so the order does not depend on which asks.
            _ => {
                let is_const = own.as_ref().is_some_and(|(_, variable)| variable.ty.is_const);
                let suits = |(_, it): &(_, Arc<Variable>)| {
                    !it.is_static && (!is_const || it.initializer.is_some())
                };
                let others = || self.project.mentioning(self.main, name);
                let found = (definition(self.main).filter(suits))
                    .or_else(|| others().iter().filter_map(definition).find(suits));
                match found.or(own.filter(|_| !is_const)) {
                    Some(found) => found,
                    None => {
                        return Err(self.b.unknown(format!("no definition of `{name}` was found")));
                    }
                }
            }
        };
        self.use_unit(&unit);
        self.lasting(&mut Frame::new(&unit, "", &[]), &variable, format!("global {name}"))
    }

    /// The cell of a global or a static. Unless it is constant, what it holds is an input.
    fn lasting<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        variable: &'f Variable,
        name: String,
    ) -> Flow<Cell> {
        let (key, ty) = (std::ptr::from_ref(variable).addr(), &variable.ty);
        if let Some(&cell) = self.statics.get(&key) {
            return Ok(cell);
        }
        let cell = self.before(|this| {
            this.at(frame.unit, variable.extent);
            let value = match () {
                () if ty.is_volatile => this.filled(ty, false)?,
                () if ty.is_const => match &variable.initializer {
                    Some(initializer) => this.initial(frame, ty, Some(initializer))?,
                    None => this.filled(ty, true)?,
                },
                () => this.outside(name, variable.name.clone(), ty)?,
            };
            Ok(this.b.allocate(value))
        })?;
        self.statics.insert(key, cell);
        Ok(cell)
    }

    /// Lowers something as if it ran before the function.
    fn before<X>(&mut self, body: impl FnOnce(&mut Self) -> Flow<X>) -> Flow<X> {
        self.hoisted(body).map_err(|obstacle| self.b.at(obstacle.span).unknown(obstacle.reason))
    }

    fn outside(&mut self, name: String, path: String, ty: &Type) -> Flow<Value> {
        self.trust(OUTSIDE);
        let (value, layout) = self.input(&path, ty)?;
        self.arguments.push(Argument { name, layout });
        Ok(value)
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
