//! Arithmetic and conversions, with their undefined behaviour (C11 6.3.1 and 6.5).

use floatproof_lang::builder::{Flow, Frontend, IntegerType, Operand, Term};
use floatproof_num::{Comparison, Context, Op};

use super::Lowerer;
use super::tag::{Tag, Value, context, truth, typed};
use crate::syntax::Operator;
use crate::target::Target;
use crate::types::{Kind, Type};

const INTEGER: Context = Context::INTEGER;

impl Lowerer<'_> {
    /// The number or truth value in a value.
    pub(super) fn term(&mut self, value: &Value) -> Flow<Term> {
        let plain = self.split(value, |this, value| match value {
            Value::Scalar(..) => Ok(value.clone()),
            Value::Record(Tag::Product(_), parts) => Ok(parts[0].clone()),
            Value::Atom(Tag::Opaque(what)) => this.unmodelled(what),
            Value::Unset => Err(this.b.unknown("it uses a value that was never set")),
            _ => this.unmodelled("the use of a pointer as a number"),
        })?;
        plain.term().map_or_else(|| self.unmodelled("a value of two types"), Ok)
    }

    pub(super) fn is_true(&mut self, value: &Value) -> Flow<Term> {
        let holds = self.split(value, |this, value| {
            Ok(truth(match value.tag() {
                Some(Tag::Null) => Term::FALSE,
                Some(Tag::Pointer(_) | Tag::Function(_) | Tag::Opaque(TEXT)) => Term::TRUE,
                Some(Tag::Truth) => this.term(value)?,
                _ => this.term(value).map(|term| this.b.evaluate(INTEGER, term.differs(0.0)))?,
            }))
        })?;
        self.term(&holds)
    }

    pub(super) fn convert(
        &mut self,
        value: &Value,
        [from, to]: [&Type; 2],
        target: &Target,
    ) -> Flow<Value> {
        match &to.kind {
            Kind::Void => return Ok(Value::Unset),
            Kind::Bool => return self.is_true(value).map(truth),
            Kind::Pointer(pointee) => {
                return self.split(value, |this, it| this.retyped(it, pointee));
            }
            Kind::Other(what) => return self.unmodelled(what),
            _ if from == to => return Ok(value.clone()),
            &Kind::Float(to) if let Kind::Float(from) = from.kind => {
                return self.reformatted(value, [from, to], target);
            }
            Kind::Array(..) if value.tag() == Some(&Tag::Opaque(TEXT)) => return Ok(value.clone()),
            _ => {}
        }
        let term = self.term(value)?;
        let term = match (&from.kind, &to.kind) {
            (Kind::Bool, Kind::Integer(_)) => self.b.evaluate(INTEGER, term.select(1.0, 0.0)),
            (Kind::Bool, &Kind::Float(to)) => self.b.evaluate(context(to), term.select(1.0, 0.0)),
            (&Kind::Integer(from), Kind::Integer(to)) if to.includes(from) => term,
            (Kind::Integer(_), Kind::Integer(to)) => self.b.wrap(term, to.bits, to.signed),
            (Kind::Float(_), &Kind::Integer(to)) => self.whole(term, to)?,
            (Kind::Integer(_), &Kind::Float(to)) => self.b.apply(Op::Cast, context(to), &[term]),
            _ => return self.unmodelled("this conversion"),
        };
        Ok(typed(to, term))
    }

    pub(super) fn whole(&mut self, float: Term, to: IntegerType) -> Flow<Term> {
        let fits = self.b.fits(float, to);
        self.defined_if(fits, "a float does not fit the integer type that it is converted to")?;
        Ok(self.b.truncate(float))
    }

    pub(super) fn negated(&mut self, value: &Value, ty: &Type, target: &Target) -> Flow<Value> {
        self.split(value, |this, value| match ty.kind {
            Kind::Float(format) => {
                let addend = this.addend(value)?;
                Ok(this.opposite(addend, format).value(format))
            }
            Kind::Integer(integer) => {
                let exact = this.term(value).map(|term| this.b.evaluate(INTEGER, -term))?;
                this.in_range(exact, integer, target).map(|term| typed(ty, term))
            }
            _ => this.unmodelled("this negation"),
        })
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        [a, b]: [&Value; 2],
        ty: &Type,
        target: &Target,
    ) -> Flow<Value> {
        match (&ty.kind, operator) {
            (&Kind::Integer(integer), _) => {
                let operands = [self.term(a)?, self.term(b)?];
                self.on_integers(operator, operands, integer, target).map(|term| typed(ty, term))
            }
            (&Kind::Float(format), _) => self.on_floats(operator, [a, b], format, target),
            (Kind::Other(what), _) => self.unmodelled(what),
            _ => self.unmodelled("this operation"),
        }
    }

    fn on_integers(
        &mut self,
        operator: Operator,
        [a, b]: [Term; 2],
        ty: IntegerType,
        target: &Target,
    ) -> Flow<Term> {
        let exact = match operator {
            Operator::Add => self.b.evaluate(INTEGER, a + b),
            Operator::Subtract => self.b.evaluate(INTEGER, a - b),
            Operator::Multiply => self.b.evaluate(INTEGER, a * b),
            Operator::Divide | Operator::Remainder => {
                let is_nonzero = self.b.evaluate(INTEGER, b.differs(0.0));
                self.defined_if(is_nonzero, "an integer is divided by zero")?;
                let overflows = self.b.evaluate(INTEGER, a.equals(ty.ends().0) & b.equals(-1.0));
                let fits = if ty.signed { self.b.not(overflows) } else { Term::TRUE };
                self.defined_if(fits, OVERFLOW)?;
                return Ok(self.b.divide(a, b)[usize::from(operator == Operator::Remainder)]);
            }
            Operator::Shift { is_left } => {
                let is_valid = self.b.is_shift(b, ty);
                self.defined_if(is_valid, "a shift is negative, or as wide as its type")?;
                if !is_left {
                    return Ok(self.b.shift(a, b, false));
                }
                if ty.signed && !target.signed_overflow_wraps {
                    let is_natural = self.b.evaluate(INTEGER, a.at_least(0.0));
                    self.defined_if(is_natural, "a negative integer is shifted to the left")?;
                }
                self.b.shift(a, b, true)
            }
            Operator::Bitwise(which) => return self.b.bitwise(&Tag::Integer(ty), which, a, b),
        };
        self.in_range(exact, ty, target)
    }

    pub(super) fn in_range(&mut self, exact: Term, ty: IntegerType, target: &Target) -> Flow<Term> {
        if !ty.signed || target.signed_overflow_wraps {
            return Ok(self.b.wrap(exact, ty.bits, ty.signed));
        }
        let fits = self.b.fits(exact, ty);
        self.defined_if(fits, OVERFLOW).map(|()| exact)
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        [a, b]: [&Value; 2],
        ty: &Type,
    ) -> Flow<Term> {
        if ty.is_arithmetic() {
            let (a, b) = (self.term(a)?, self.term(b)?);
            return Ok(self.b.compare(comparison, a, b));
        }
        let holds = self.split(a, |this, a| {
            this.split(b, |this, b| this.compare_pointers(comparison, a, b).map(truth))
        })?;
        self.term(&holds)
    }
}

const OVERFLOW: &str = "a signed integer overflows";
pub(super) const TEXT: &str = "the contents of a string";
