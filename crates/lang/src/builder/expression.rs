//! Formulas over terms, written with Rust's operators: `builder.evaluate(context, x * x + 1.0)`.

use std::ops;

use floatproof_num::{Comparison, Context, Op, Test};

use super::{Builder, Tag, Term};

/// Operations that are not yet written to the program. All of them run, whatever a select picks.
#[derive(Clone, Debug)]
pub struct Expression(Kind, Vec<Expression>);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Term(Term),
    Constant(f64),
    Apply(Op),
    Within(Context),
    Compare(Comparison),
    Test(Test),
    Not,
    And,
    Or,
    Select,
}

impl Expression {
    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self(Kind::Or, conditions.into_iter().collect())
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self(Kind::And, conditions.into_iter().collect())
    }
}

impl From<Term> for Expression {
    fn from(term: Term) -> Self {
        Self(Kind::Term(term), Vec::new())
    }
}

/// It must be a value of the context in which it is evaluated.
impl From<f64> for Expression {
    fn from(value: f64) -> Self {
        Self(Kind::Constant(value), Vec::new())
    }
}

macro_rules! comparisons {
    ($($name:ident $comparison:ident),*) => {$(
        fn $name(self, other: impl Operand) -> Expression {
            Expression(Kind::Compare(Comparison::$comparison), vec![self.into(), other.into()])
        }
    )*};
}

/// A term, a constant or an expression.
pub trait Operand: Into<Expression> {
    fn apply(self, op: Op) -> Expression {
        Expression(Kind::Apply(op), vec![self.into()])
    }

    fn apply_with(self, op: Op, other: impl Operand) -> Expression {
        Expression(Kind::Apply(op), vec![self.into(), other.into()])
    }

    /// Evaluates this part in another context.
    fn within(self, context: Context) -> Expression {
        Expression(Kind::Within(context), vec![self.into()])
    }

    fn test(self, test: Test) -> Expression {
        Expression(Kind::Test(test), vec![self.into()])
    }

    fn select(self, yes: impl Operand, no: impl Operand) -> Expression {
        Expression(Kind::Select, vec![self.into(), yes.into(), no.into()])
    }

    comparisons!(
        below Less, at_most LessEqual, above Greater, at_least GreaterEqual,
        equals Equal, differs NotEqual
    );

    /// The greatest integer at or below the exact quotient of two integers.
    fn floor_quotient(self, divisor: impl Operand) -> Expression {
        let quotient = self.apply_with(Op::Div, divisor).within(Context::REAL);
        quotient.apply(Op::Floor).within(Context::INTEGER)
    }

    /// What that quotient leaves, which has the sign of the divisor.
    fn floor_remainder(self, divisor: impl Operand) -> Expression {
        let (value, divisor): (Expression, Expression) = (self.into(), divisor.into());
        (value.clone() - divisor.clone() * value.floor_quotient(divisor)).within(Context::INTEGER)
    }
}

impl<X: Into<Expression>> Operand for X {}

macro_rules! operators {
    ($($left:ty),*) => {$(
        operators!(@binary $left: Add add Kind::Apply(Op::Add), Sub sub Kind::Apply(Op::Sub),
            Mul mul Kind::Apply(Op::Mul), Div div Kind::Apply(Op::Div),
            BitAnd bitand Kind::And, BitOr bitor Kind::Or);

        impl ops::Neg for $left {
            type Output = Expression;

            fn neg(self) -> Expression {
                self.apply(Op::Neg)
            }
        }

        impl ops::Not for $left {
            type Output = Expression;

            fn not(self) -> Expression {
                Expression(Kind::Not, vec![self.into()])
            }
        }
    )*};
    (@binary $left:ty: $($name:ident $method:ident $kind:expr),*) => {$(
        impl<R: Operand> ops::$name<R> for $left {
            type Output = Expression;

            fn $method(self, right: R) -> Expression {
                Expression($kind, vec![self.into(), right.into()])
            }
        }
    )*};
}

operators!(Term, Expression);

impl<T: Tag> Builder<'_, T> {
    /// Writes the operations of an expression, each rounded in `context`.
    pub fn evaluate(&mut self, context: Context, expression: impl Operand) -> Term {
        let Expression(kind, parts) = expression.into();
        let context = if let Kind::Within(inner) = kind { inner } else { context };
        let parts: Vec<Term> = parts.into_iter().map(|it| self.evaluate(context, it)).collect();
        match kind {
            Kind::Term(term) => term,
            Kind::Constant(value) => self.float(value, context),
            Kind::Apply(op) => self.apply(op, context, &parts),
            Kind::Within(_) => parts[0],
            Kind::Compare(comparison) => self.compare(comparison, parts[0], parts[1]),
            Kind::Test(test) => self.test(test, context, parts[0]),
            Kind::Not => self.not(parts[0]),
            Kind::And => self.and(&parts),
            Kind::Or => self.or(&parts),
            Kind::Select => self.select(parts[0], parts[1], parts[2]),
        }
    }
}
