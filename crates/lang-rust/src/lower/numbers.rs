//! Literals, arithmetic and casts.

use floatproof_lang::builder::{Bitwise, Flow, Frontend, IntegerType, Operand, Plantable, Term};
use floatproof_num::{Context, Library, Literal, Op, Test};
use syn::{BinOp, Lit};

use super::tag::{scalar, shared, truth};
use super::{Frame, Lowerer, Scope, Tag, Value};
use crate::address;
use crate::inference::Kind;
use crate::types::Type;

const INTEGER: Context = Context::INTEGER;

#[derive(Clone, Copy)]
pub enum Numeric {
    Float(Context),
    Integer(IntegerType),
}

#[derive(Clone, Copy)]
enum Action {
    /// With the verb that a panic uses.
    Arithmetic(Op, &'static str),
    Bits(Bitwise),
    Shift {
        is_left: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Operator {
    /// Of its trait.
    pub name: &'static str,
    action: Action,
}

macro_rules! operators {
    ($($name:ident $assign:ident $action:expr;)*) => {
        impl Operator {
            /// The operator for the arithmetic that `change` makes of this one's.
            pub fn changed(self, change: impl FnOnce(Op) -> Op) -> Self {
                let Action::Arithmetic(op, _) = self.action else { return self };
                let op = change(op);
                let all = [$(Self { name: stringify!($name), action: $action }),*];
                let is_it = |it: &Self| matches!(it.action, Action::Arithmetic(own, _) if own == op);
                all.into_iter().find(is_it).unwrap_or(self)
            }

            /// With whether it assigns.
            pub fn of(syntax: &BinOp) -> Option<(Self, bool)> {
                match syntax {
                    $(BinOp::$name(_) | BinOp::$assign(_) => {
                        let operator = Self { name: stringify!($name), action: $action };
                        Some((operator, matches!(syntax, BinOp::$assign(_))))
                    })*
                    _ => None,
                }
            }
        }
    };
}

operators! {
    Add AddAssign Action::Arithmetic(Op::Add, "add");
    Sub SubAssign Action::Arithmetic(Op::Sub, "subtract");
    Mul MulAssign Action::Arithmetic(Op::Mul, "multiply");
    Div DivAssign Action::Arithmetic(Op::Div, "divide");
    Rem RemAssign Action::Arithmetic(Op::Fmod, "calculate the remainder");
    BitAnd BitAndAssign Action::Bits(Bitwise::And);
    BitOr BitOrAssign Action::Bits(Bitwise::Or);
    BitXor BitXorAssign Action::Bits(Bitwise::Xor);
    Shl ShlAssign Action::Shift { is_left: true };
    Shr ShrAssign Action::Shift { is_left: false };
}

pub fn float_context(bits: u32) -> Context {
    Context {
        library: Library::Rust,
        ..if bits == 32 { Context::BINARY32 } else { Context::BINARY64 }
    }
}

impl Lowerer<'_> {
    /// A trial pass takes a wide type for one that is not known, so that no overflow ends it.
    pub(super) fn numeric(&mut self, of: &Type) -> Flow<Numeric> {
        match (self.head(of), self.shared.types.kind(of)) {
            (Type::Float(bits), _) => Ok(Numeric::Float(float_context(bits))),
            (Type::Integer(it, _), _) => Ok(Numeric::Integer(it)),
            (_, Kind::Float) => self.guess().map(|()| Numeric::Float(float_context(64))),
            (_, Kind::Integer) => {
                self.guess().map(|()| Numeric::Integer(IntegerType { bits: 128, signed: true }))
            }
            (other, _) => {
                if self.shared.types.is_open(of) {
                    self.guess()?;
                }
                Err(self.unmodelled(format!("arithmetic on `{other}`")))
            }
        }
    }

    pub(super) fn literal(&mut self, syntax: &'static Lit, want: &Type) -> Flow<Value> {
        let (digits, kind) = match syntax {
            Lit::Bool(it) => return Ok(truth(Term::truth(it.value))),
            Lit::Str(it) => return Ok(shared(Value::Atom(Tag::Text(Some(it.value().into()))))),
            Lit::Int(it) => (it.base10_digits(), Kind::Integer),
            Lit::Float(it) => (it.base10_digits().trim_end_matches('.'), Kind::Float),
            _ => return Err(self.unmodelled("a character or a byte")),
        };
        let of = Type::primitive(syntax.suffix())
            .unwrap_or_else(|| self.variable(address(syntax), 0, kind));
        if syntax.suffix().is_empty() && self.shared.types.kind(want) == kind {
            self.unify(&of, want);
        }
        let literal = Literal::parse(digits).filter(|_| digits.len() <= Literal::MAX_LENGTH);
        let literal = literal.ok_or_else(|| self.unmodelled("this literal"))?;
        let term = match self.numeric(&of)? {
            Numeric::Float(context) => self.b.literal(literal, context)?,
            Numeric::Integer(it) => {
                let term = self.b.literal(literal, INTEGER)?;
                self.b.wrap(term, it.bits, it.signed)
            }
        };
        self.planted_literal(|this| this.text_spot(syntax.span()), scalar(&of, term))
    }

    /// A minus sign is part of a literal, so `-128_i8` does not overflow.
    pub(super) fn negated_literal(&mut self, syntax: &'static Lit, want: &Type) -> Flow<Value> {
        let value = self.literal(syntax, want)?;
        let (of, term) = (self.type_of(&value), self.term(&value)?);
        let negated = match self.numeric(&of)? {
            Numeric::Float(context) => self.b.apply(Op::Neg, context, &[term]),
            Numeric::Integer(it) => {
                let exact = self.b.apply(Op::Neg, INTEGER, &[term]);
                self.b.wrap(exact, it.bits, it.signed)
            }
        };
        Ok(scalar(&of, negated))
    }

    pub(super) fn is_primitive(&self, value: &Value) -> bool {
        let mut of = self.type_of(value);
        while of.is_reference() {
            of = self.head(&of.part(0));
        }
        of == Type::Bool || self.shared.types.kind(&of) != Kind::Any
    }

    pub(super) fn checked(&mut self, value: Term, of: IntegerType, verb: &str) -> Flow<Term> {
        let [low, high] = self.b.extremes(of);
        let fits = self.b.evaluate(INTEGER, value.at_least(low) & high.at_least(value));
        self.panic_unless(fits, &format!("attempt to {verb} with overflow")).map(|()| value)
    }

    pub(super) fn unary(&mut self, is_minus: bool, operand: &Value, site: usize) -> Flow<Value> {
        if !self.is_primitive(operand) {
            let method = if is_minus { ["Neg", "neg"] } else { ["Not", "not"] };
            return self.operator(
                method,
                &self.type_of(operand),
                std::slice::from_ref(operand),
                site,
            );
        }
        let operand = self.peeled(operand)?;
        let (of, term) = (self.type_of(&operand), self.term(&operand)?);
        if of == Type::Bool {
            return Ok(truth(self.b.not(term)));
        }
        let result = match self.numeric(&of)? {
            Numeric::Float(context) => self.b.apply(Op::Neg, context, &[term]),
            Numeric::Integer(it) if is_minus => {
                let negated = self.b.apply(Op::Neg, INTEGER, &[term]);
                self.checked(negated, it, "negate")?
            }
            Numeric::Integer(it) => self.b.complement(term, it),
        };
        Ok(scalar(&of, result))
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        a: &Value,
        b: &Value,
        site: usize,
    ) -> Flow<Value> {
        if !(self.is_primitive(a) && self.is_primitive(b)) {
            if self.is_primitive(a) && self.shared.types.is_open(&self.type_of(b)) {
                return self.pending(Type::Any);
            }
            return self.operator(
                [operator.name, &operator.name.to_lowercase()],
                &self.type_of(a),
                &[a.clone(), b.clone()],
                site,
            );
        }
        let (a, b) = (self.peeled(a)?, self.peeled(b)?);
        let of = self.type_of(&a);
        if !matches!(operator.action, Action::Shift { .. }) {
            self.has_type(&b, &of);
        }
        let (x, y) = (self.term(&a)?, self.term(&b)?);
        if let (Type::Bool, Action::Bits(bitwise)) = (&of, operator.action) {
            let both = match bitwise {
                Bitwise::And => x & y,
                Bitwise::Or => x | y,
                Bitwise::Xor => x.select(!y, y),
            };
            return Ok(truth(self.b.evaluate(INTEGER, both)));
        }
        let result = match (self.numeric(&of)?, operator.action) {
            _ if self.shared.types.kind(&of) != self.shared.types.kind(&self.type_of(&b)) => {
                return Err(self.unexpected(&b));
            }
            (Numeric::Float(context), Action::Arithmetic(op, _)) => {
                self.b.apply(op, context, &[x, y])
            }
            (Numeric::Float(_), _) => return Err(self.unexpected(&a)),
            (Numeric::Integer(it), action) => self.integer_arithmetic(action, [x, y], it, &of)?,
        };
        Ok(scalar(&of, result))
    }

    fn integer_arithmetic(
        &mut self,
        action: Action,
        [x, y]: [Term; 2],
        it: IntegerType,
        of: &Type,
    ) -> Flow<Term> {
        match action {
            Action::Arithmetic(op @ (Op::Div | Op::Fmod), verb) => {
                let is_divisor = self.b.evaluate(INTEGER, y.differs(0.0));
                let ending = if op == Op::Div { "by zero" } else { "with a divisor of zero" };
                self.panic_unless(is_divisor, &format!("attempt to {verb} {ending}"))?;
                let fits = self.b.evaluate(INTEGER, y.differs(-1.0) | x.differs(it.ends().0));
                self.panic_unless(
                    if it.signed { fits } else { Term::TRUE },
                    &format!("attempt to {verb} with overflow"),
                )?;
                Ok(self.b.divide(x, y)[usize::from(op == Op::Fmod)])
            }
            Action::Arithmetic(op, verb) => {
                let exact = self.b.apply(op, INTEGER, &[x, y]);
                self.checked(exact, it, verb)
            }
            Action::Bits(bitwise) => self.b.bitwise(&Tag::Scalar(of.clone()), bitwise, x, y),
            Action::Shift { is_left } => {
                let is_valid = self.b.is_shift(y, it);
                self.panic_unless(
                    is_valid,
                    &format!(
                        "attempt to shift {} with overflow",
                        if is_left { "left" } else { "right" }
                    ),
                )?;
                let shifted = self.b.shift(x, y, is_left);
                Ok(if is_left { self.b.wrap(shifted, it.bits, it.signed) } else { shifted })
            }
        }
    }

    pub(super) fn cast(&mut self, value: &Value, to: &Type) -> Flow<Value> {
        let from = self.type_of(value);
        if self.shared.types.is_open(to) || matches!(value.tag(), Some(Tag::Vacant(_))) {
            return self.pending(to.clone());
        }
        if from.is_reference() && self.head(to).is_reference() || from == self.head(to) {
            return self.coerce(value.clone(), to);
        }
        if self.shared.types.kind(to) == Kind::Any {
            return Err(self.unmodelled(format!("a cast to `{to}`")));
        }
        let (term, source) = match from {
            Type::Bool => {
                (self.ordinal(value)?, Numeric::Integer(IntegerType { bits: 1, signed: false }))
            }
            Type::Compound(..) => {
                let number = self.split(value, |this, it| match it {
                    Value::Record(Tag::Data(of, variant), _) => {
                        this.discriminant(of, *variant).map(|it| scalar(to, this.b.integer(it)))
                    }
                    _ => Err(this.unexpected(it)),
                })?;
                (self.term(&number)?, Numeric::Integer(IntegerType { bits: 64, signed: true }))
            }
            _ => (self.term(value)?, self.numeric(&from)?),
        };
        match (source, self.numeric(to)?) {
            (_, Numeric::Float(context)) => {
                Ok(scalar(to, self.b.apply(Op::Cast, context, &[term])))
            }
            (Numeric::Integer(from), Numeric::Integer(it)) => Ok(scalar(
                to,
                if it.includes(from) { term } else { self.b.wrap(term, it.bits, it.signed) },
            )),
            (Numeric::Float(context), Numeric::Integer(it)) => {
                let (fits, [low, high]) = (self.b.fits(term, it), self.b.extremes(it));
                let saturated = term
                    .test(Test::IsNan)
                    .within(context)
                    .select(0.0, term.below(0.0).select(low, high));
                self.branch(fits, |this, fits| {
                    Ok(scalar(
                        to,
                        if fits {
                            this.b.truncate(term)
                        } else {
                            this.b.evaluate(INTEGER, saturated.clone())
                        },
                    ))
                })
            }
        }
    }

    pub(super) fn discriminant(&mut self, of: &Type, variant: usize) -> Flow<i64> {
        let data = of.data().expect("a variant's type");
        let written = data.variants[..=variant]
            .iter()
            .rev()
            .enumerate()
            .find_map(|(after, it)| Some((after, it.discriminant?)));
        let Some((after, expr)) = written else { return Ok(variant as i64) };
        let scope = Scope::new(Frame::at(data.home, Vec::new(), Some(address(expr) as u64)).into());
        let value = self.inside(scope, |this| this.typed(expr, &data.representation))?;
        value
            .term()
            .and_then(|it| self.b.known_integer(it))
            .and_then(|it| it.checked_add(after as i64))
            .ok_or_else(|| self.unmodelled("this discriminant"))
    }
}
