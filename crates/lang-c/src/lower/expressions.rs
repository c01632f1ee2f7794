//! Expressions.

use floatproof_lang::builder::{Cell, Flow, Frontend, Place, Plantable, Term};
use floatproof_num::{Context, Op};
use rustc_hash::FxHashMap;

use super::arithmetic::TEXT;
use super::planting::spot;
use super::pointers::Pointer;
use super::tag::{Beyond, Callee, Extent, Tag, Value, context, truth, typed};
use super::{Frame, Lowerer};
use crate::syntax::{Expr, ExprKind};
use crate::types::Kind;

impl Lowerer<'_> {
    pub(super) fn expr<'f>(&mut self, frame: &mut Frame<'f>, expr: &'f Expr) -> Flow<Value> {
        self.b.charge(1)?;
        self.at(frame.unit, expr.extent);
        let written = |this: &mut Self, unit, term| {
            this.planted_literal(|_| spot(unit, expr.extent), typed(&expr.ty, term))
        };
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Integer(value), _) => {
                let term = self.wide_integer(*value);
                written(self, frame.unit, term)
            }
            (ExprKind::Float(literal), _) if let Kind::Float(format) = expr.ty.kind => {
                let term = self.b.literal((**literal).clone(), context(format))?;
                written(self, frame.unit, term)
            }
            (ExprKind::Text, _) => Ok(Value::Atom(Tag::Opaque(TEXT))),
            (ExprKind::Function(name), _) => Ok(Value::Atom(Tag::Function(Callee {
                name: name[..].into(),
                unit: frame.unit.clone(),
            }))),
            (ExprKind::Current, _) => Ok(frame.current.clone()),
            (ExprKind::Load, [object]) => self
                .object(frame, object, &mut |this, _, place| this.read(place.as_ref(), &object.ty)),
            (ExprKind::Address | ExprKind::Decay, [object]) => {
                self.object(frame, object, &mut |this, _, place| this.address(expr, place))
            }
            (ExprKind::Not | ExprKind::And | ExprKind::Or | ExprKind::Compare(_), _) => {
                let holds = truth(self.condition(frame, expr)?);
                self.convert(&holds, [&Kind::Bool.into(), &expr.ty], &frame.unit.target)
            }
            (ExprKind::Convert, [operand]) if expr.ty.kind == Kind::Bool => {
                self.condition(frame, operand).map(truth)
            }
            (ExprKind::Conditional, [condition, yes, no]) => {
                let holds = self.condition(frame, condition)?;
                self.branch(holds, |this, holds| this.expr(frame, if holds { yes } else { no }))
            }
            (ExprKind::Comma, [first, last]) => {
                self.expr(frame, first).and_then(|_| self.expr(frame, last))
            }
            (ExprKind::Assign { .. }, _) => self.assign(frame, expr),
            _ => {
                let operands = self.operands(frame, expr)?;
                self.operation(frame, expr, &operands)
            }
        }
    }

    fn operation(&mut self, frame: &Frame<'_>, expr: &Expr, operands: &[Value]) -> Flow<Value> {
        let (ty, target) = (&expr.ty, &frame.unit.target);
        match (&expr.kind, operands) {
            (ExprKind::Convert, [value]) => self.convert(value, [&expr.operands[0].ty, ty], target),
            (ExprKind::Negate, [value]) => self.negated(value, ty, target),
            (ExprKind::Complement, [value]) if let Kind::Integer(integer) = ty.kind => {
                self.term(value).map(|term| typed(ty, self.b.complement(term, integer)))
            }
            (ExprKind::Binary(operator), [a, b]) => {
                let operator = self.operator_at(frame.unit, expr.extent, *operator);
                self.operate(operator, [a, b], ty, target)
            }
            (ExprKind::Offset { .. }, _) => {
                let moved = self.offset(expr, operands)?;
                self.split(&moved, |this, value| {
                    Pointer::of(value).map_or(Ok(()), |it| this.require_in_reach(&it))?;
                    Ok(value.clone())
                })
            }
            (ExprKind::Distance, [a, b]) => {
                self.pointer(a, expr.operands[0].ty.pointee())?;
                match self.offsets(a, b) {
                    Some(offsets) => {
                        Ok(typed(ty, self.b.apply(Op::Sub, Context::INTEGER, &offsets)))
                    }
                    None => self.unmodelled("the distance between these pointers"),
                }
            }
            (ExprKind::Call, [callee, arguments @ ..]) => {
                self.split(callee, |this, callee| this.invoke(callee, arguments, expr))
            }
            _ => self.unmodelled("this expression"),
        }
    }

    /// The operand of `*`. Its bounds are left to the access, for which a bad one is a failure.
    pub(super) fn followed<'f>(&mut self, frame: &mut Frame<'f>, expr: &'f Expr) -> Flow<Value> {
        match expr.kind {
            ExprKind::Offset { .. } => {
                self.operands(frame, expr).and_then(|operands| self.offset(expr, &operands))
            }
            _ => self.expr(frame, expr),
        }
    }

    fn offset(&mut self, expr: &Expr, operands: &[Value]) -> Flow<Value> {
        let is_forward = matches!(expr.kind, ExprKind::Offset { is_forward: true });
        let (op, count) = (if is_forward { Op::Add } else { Op::Sub }, self.term(&operands[1])?);
        self.split(&operands[0], |this, value| match value.tag() {
            Some(Tag::Address) => Ok(value.clone()),
            _ => this.pointer(value, expr.ty.pointee()).map(|it| this.moved(it, op, count).value()),
        })
    }

    /// A constant of any of C's integer types.
    pub(super) fn wide_integer(&mut self, value: i128) -> Term {
        match i64::try_from(value) {
            Ok(value) => self.b.integer(value),
            Err(_) => {
                let wrapped = self.b.integer(value as i64);
                self.b.wrap(wrapped, u64::BITS, false)
            }
        }
    }

    /// Whether an expression is not zero.
    pub(super) fn condition<'f>(&mut self, frame: &mut Frame<'f>, expr: &'f Expr) -> Flow<Term> {
        self.b.charge(1)?;
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Not, [operand]) => self.condition(frame, operand).map(|it| self.b.not(it)),
            (ExprKind::And | ExprKind::Or, [first, last]) => {
                let (decisive, holds) =
                    (matches!(expr.kind, ExprKind::Or), self.condition(frame, first)?);
                let whole = self.branch(holds, |this, holds| match holds == decisive {
                    true => Ok(truth(Term::truth(decisive))),
                    false => this.condition(frame, last).map(truth),
                })?;
                self.term(&whole)
            }
            (ExprKind::Compare(comparison), [first, _]) => {
                let operands = self.operands(frame, expr)?;
                let at = |_: &Self| {
                    spot(frame.unit, expr.extent).filter(|_| first.ty.pointee().is_none())
                };
                let comparison = self.planted_comparison(at, *comparison);
                self.compare(comparison, [&operands[0], &operands[1]], &first.ty)
            }
            _ => self.expr(frame, expr).and_then(|value| self.is_true(&value)),
        }
    }

    fn operands<'f>(&mut self, frame: &mut Frame<'f>, expr: &'f Expr) -> Flow<Vec<Value>> {
        let values = self.unordered(frame, &expr.operands.iter().collect::<Vec<_>>())?;
        self.at(frame.unit, expr.extent);
        Ok(values)
    }

    /// The values of expressions that C may run in any order.
    pub(super) fn unordered<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        exprs: &[&'f Expr],
    ) -> Flow<Vec<Value>> {
        let (mut values, mut starts, span) = (Vec::new(), Vec::new(), self.b.span);
        for expr in exprs {
            starts.push(self.accesses.len());
            values.push(self.expr(frame, expr)?);
        }
        self.b.at(span);
        if exprs.len() > 1 && exprs.iter().any(|expr| expr.has_effect) {
            self.require_independence(&starts)?;
        }
        Ok(values)
    }

    /// The order matters only if one stretch of accesses writes a cell that another uses.
    fn require_independence(&mut self, starts: &[usize]) -> Flow<()> {
        self.b.charge((self.accesses.len() - starts[0]) / 8)?;
        let mut uses = FxHashMap::<Cell, (usize, bool, bool)>::default();
        for (at, &(cell, writes)) in self.accesses.iter().enumerate().skip(starts[0]) {
            let stretch = starts.partition_point(|&start| start <= at);
            let (first, is_shared, is_written) =
                uses.entry(cell).or_insert((stretch, false, false));
            (*is_shared, *is_written) = (*is_shared | (*first != stretch), *is_written | writes);
        }
        match uses.values().any(|(_, is_shared, is_written)| *is_shared && *is_written) {
            true => Err(self.b.unknown("its result may depend on an order that C leaves open")),
            false => Ok(()),
        }
    }

    fn address(&mut self, expr: &Expr, place: Option<Place>) -> Flow<Value> {
        let (Some(place), Some(pointee)) = (place, expr.ty.pointee().cloned()) else {
            return Ok(Value::Atom(Tag::Address));
        };
        let object = &expr.operands[0];
        let (length, beyond) = match (&expr.kind, &object.ty.kind) {
            (ExprKind::Decay, Kind::Array(_, length)) => {
                let length = match (length, self.b.read(&place)?) {
                    (Some(length), _) => *length,
                    (_, Value::Record(_, items)) => items.len(),
                    _ => return self.unmodelled("an array whose length is not a constant"),
                };
                let is_row = matches!(object.kind, ExprKind::Dereference);
                (Some(length), if is_row { Beyond::Neighbour } else { Beyond::Undefined })
            }
            _ => (None, Beyond::Neighbour),
        };
        Ok(self.pointer_to(place, Extent { pointee, length, beyond }))
    }

    fn assign<'f>(&mut self, frame: &mut Frame<'f>, expr: &'f Expr) -> Flow<Value> {
        let (ExprKind::Assign { is_compound, gives_old }, [object, value]) =
            (&expr.kind, &expr.operands[..])
        else {
            unreachable!("an assignment has two operands");
        };
        let start = self.accesses.len();
        // Naming a member of a union changes which is active, so a plain value is taken first.
        let plain = (!is_compound).then(|| self.expr(frame, value)).transpose()?;
        let middle = self.accesses.len();
        self.object(frame, object, &mut |this, frame, place| {
            let (mut starts, mut old) = (vec![start, middle], Value::Unset);
            let new = match &plain {
                Some(plain) => plain.clone(),
                None => {
                    old = this.read(place.as_ref(), &object.ty)?;
                    starts.push(this.accesses.len());
                    let outer = std::mem::replace(&mut frame.current, old.clone());
                    let new = this.expr(frame, value);
                    frame.current = outer;
                    new?
                }
            };
            this.at(frame.unit, expr.extent);
            if object.has_effect || value.has_effect {
                this.require_independence(&starts)?;
            }
            if let Some(place) = place.as_ref().filter(|it| it.path.is_empty() && assigns(value))
                && this.accesses[start..].contains(&(place.cell, true))
            {
                return this.unmodelled("an expression that changes one variable twice");
            }
            this.write(place.as_ref(), &object.ty, &new)?;
            Ok(if *gives_old { old } else { new })
        })
    }
}

/// Whether an expression holds an assignment outside any call.
fn assigns(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Assign { .. } => true,
        ExprKind::Call => false,
        _ => expr.has_effect && expr.operands.iter().any(assigns),
    }
}
