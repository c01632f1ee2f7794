//! Arithmetic and conversions, with their undefined behaviour (C11 6.3.1 and 6.5).

use floatproof_lang::builder::{Flow, Frontend, IntegerType, Operand, Term};
use floatproof_num::{Comparison, Context, Format, Op};

use super::Lowerer;
use super::tag::{Tag, Value, context, truth, typed};
use crate::syntax::Operator;
use crate::target::Target;
use crate::types::{Kind, Type};

const INTEGER: Context = Context::INTEGER;

/// A float, with the factors that it is the rounded product of if a compiler may fuse them.
#[derive(Clone, Copy)]
struct Addend(Term, Option<[Term; 2]>);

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

    pub(super) fn convert(&mut self, value: &Value, from: &Type, to: &Type) -> Flow<Value> {
        match &to.kind {
            Kind::Void => return Ok(Value::Unset),
            Kind::Bool => return self.is_true(value).map(truth),
            Kind::Pointer(pointee) => {
                return self.split(value, |this, it| this.retyped(it, pointee));
            }
            Kind::Other(what) => return self.unmodelled(what),
            _ if from == to => return Ok(value.clone()),
            _ if matches!(value.tag(), Some(Tag::Opaque(TEXT))) => return Ok(value.clone()),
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
            (&Kind::Float(from), &Kind::Float(to)) => self.narrowed(term, from, to),
            _ => return self.unmodelled("this conversion"),
        };
        Ok(typed(to, term))
    }

    pub(super) fn whole(&mut self, float: Term, to: IntegerType) -> Flow<Term> {
        let fits = self.b.fits(float, to);
        self.defined_if(fits, "a float does not fit the integer type that it is converted to")?;
        Ok(self.b.truncate(float))
    }

    /// `DBL_MAX` and its kin are `long double` constants, and must leave no trace of that type.
    fn narrowed(&mut self, term: Term, from: Format, to: Format) -> Term {
        let term = self.b.apply(Op::Cast, context(to), &[term]);
        let known = self.b.known(term).filter(|_| !from.is_narrow()).cloned();
        known.map_or(term, |known| self.b.constant(known, context(to)))
    }

    pub(super) fn negated(&mut self, value: &Value, ty: &Type, target: &Target) -> Flow<Value> {
        self.split(value, |this, value| match ty.kind {
            Kind::Float(format) => {
                let addend = this.addend(value)?;
                Ok(fusible(this.opposite(addend, format), format))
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
            (&Kind::Float(format), Operator::Add | Operator::Subtract) => {
                self.split(a, |this, a| {
                    this.split(b, |this, b| {
                        let addends = [this.addend(a)?, this.addend(b)?];
                        Ok(this.sum(operator == Operator::Add, addends, format, target))
                    })
                })
            }
            (&Kind::Float(format), Operator::Multiply | Operator::Divide) => {
                let operands = [self.term(a)?, self.term(b)?];
                Ok(self.product(operator == Operator::Multiply, operands, format, target))
            }
            (Kind::Other(what), _) => self.unmodelled(what),
            _ => self.unmodelled("this operation"),
        }
    }

    /// A compiler turns a division by a power of two into a product.
    pub(super) fn product(
        &mut self,
        is_product: bool,
        [a, b]: [Term; 2],
        format: Format,
        target: &Target,
    ) -> Value {
        let result =
            self.b.apply(if is_product { Op::Mul } else { Op::Div }, context(format), &[a, b]);
        let is_power =
            |x: &f64| x.is_normal() && x.to_bits() << 12 == 0 && format.contains(1.0 / x);
        let factor = match self.b.known(b).and_then(|it| it.as_f64()).filter(is_power) {
            _ if !target.may_fuse || self.b.known(result).is_some() => None,
            _ if is_product => Some(b),
            power => power.map(|power| self.b.float(1.0 / power, context(format))),
        };
        fusible(Addend(result, factor.map(|factor| [a, factor])), format)
    }

    /// GCC fuses across statements and calls, so a product stays fusible wherever its value goes.
    fn sum(&mut self, is_sum: bool, [a, b]: [Addend; 2], format: Format, target: &Target) -> Value {
        let within = context(format);
        let b =
            if is_sum || (a.1.is_none() && b.1.is_none()) { b } else { self.opposite(b, format) };
        let term = match (a, b) {
            (Addend(_, Some(a)), Addend(_, Some(b))) => self.b.dot(within, &[a, b]),
            (Addend(_, Some([x, y])), Addend(z, _)) | (Addend(z, _), Addend(_, Some([x, y]))) => {
                self.b.multiply_add(within, [x, y, z])
            }
            _ if is_sum && self.b.are_alike(a.0, b.0) && target.may_fuse => {
                let two = self.b.float(2.0, within);
                return self.product(true, [a.0, two], format, target);
            }
            _ => self.b.apply(if is_sum { Op::Add } else { Op::Sub }, within, &[a.0, b.0]),
        };
        Value::Scalar(Tag::Float(format), term)
    }

    fn addend(&mut self, value: &Value) -> Flow<Addend> {
        let factors = value.parts().iter().skip(1).filter_map(Value::term).collect::<Vec<_>>();
        Ok(Addend(self.term(value)?, factors.try_into().ok()))
    }

    fn opposite(&mut self, Addend(term, factors): Addend, format: Format) -> Addend {
        let mut negate = |term| self.b.apply(Op::Neg, context(format), &[term]);
        Addend(negate(term), factors.map(|[a, b]| [negate(a), b]))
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

fn fusible(Addend(term, factors): Addend, format: Format) -> Value {
    let float = |term| Value::Scalar(Tag::Float(format), term);
    factors
        .map_or(float(term), |[a, b]| Value::record(Tag::Product(format), [term, a, b].map(float)))
}
