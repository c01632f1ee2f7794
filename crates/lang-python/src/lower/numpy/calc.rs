//! Arithmetic on single elements. It never branches: what may stop a run is noted as a hazard,
//! and checked once a whole array is done.

use std::cell::RefCell;

use floatproof_lang::builder::{Builder, Flow, Frontend, Term};
use floatproof_num::{Comparison, Context, Format, Library, Op, Precision, Rounding, Test};

use super::errors::{self, Error};
use super::generic;
use crate::dtype::{Dtype, Kind};
use crate::lower::{Lowerer, Tag};

const MAY_WARN: &str = "NumPy may raise an exception for a floating-point error";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hazard {
    Unknown(&'static str),
    Raise(&'static str),
}

struct Sheet<'a, 'c> {
    b: RefCell<&'a mut Builder<'c, Tag>>,
    /// For each error, whether it may end the run.
    stops: [bool; 4],
    hazards: RefCell<Vec<(Hazard, Term)>>,
}

/// Computes in one type.
#[derive(Clone, Copy)]
pub(super) struct Calc<'s, 'a, 'c> {
    sheet: &'s Sheet<'a, 'c>,
    pub dtype: Dtype,
    /// Whether NumPy really computes this, so that its hazards count.
    is_live: Term,
}

/// Runs `work`, and ends the runs that meet one of its hazards.
pub(super) fn calculate<X>(
    lower: &mut Lowerer<'_>,
    dtype: Dtype,
    is_generic: bool,
    work: impl FnOnce(Calc) -> X,
) -> Flow<X> {
    if is_generic {
        generic::see_use(lower);
    }
    let stops = errors::stops(lower);
    let sheet = Sheet { b: (&mut lower.b).into(), stops, hazards: RefCell::default() };
    let result = work(Calc { sheet: &sheet, dtype, is_live: Term::TRUE });
    let mut hazards = sheet.hazards.into_inner();
    hazards.sort_by_key(|(hazard, _)| *hazard);
    for alike in hazards.chunk_by(|a, b| a.0 == b.0) {
        let is_met = lower.b.or(&alike.iter().map(|(_, is_met)| *is_met).collect::<Vec<_>>());
        let is_safe = lower.b.not(is_met);
        if is_generic {
            generic::ask(lower, is_safe);
        }
        lower.guard(is_safe, |lower| match alike[0].0 {
            Hazard::Unknown(reason) => lower.unknown(reason),
            Hazard::Raise(name) => lower.raise(name),
        })?;
    }
    lower.b.charge(0).map(|()| result)
}

pub(super) fn format(dtype: Dtype) -> Option<Format> {
    (dtype.kind == Kind::Float).then_some(match dtype.bits {
        16 => Format::BINARY16,
        32 => Format::BINARY32,
        _ => Format::BINARY64,
    })
}

pub(super) fn context(dtype: Dtype) -> Context {
    Context::new(format(dtype).map_or(Precision::Integer, Precision::Float))
}

macro_rules! shorthands {
    ($method:ident $table:ident: $($name:ident $variant:ident($($operand:ident),*))*) => {$(
        pub fn $name(self, $($operand: Term),*) -> Term {
            self.$method($table::$variant, &[$($operand),*])
        }
    )*};
}

impl<'c> Calc<'_, '_, 'c> {
    shorthands!(apply Op: add Add(a, b) sub Sub(a, b) mul Mul(a, b) div Div(a, b) neg Neg(a)
        abs Abs(a) sqrt Sqrt(a) square Square(a) );
    shorthands!(maths Op: exp Exp(a) log Log(a) log1p Log1p(a));
    shorthands!(compare Comparison: lt Less(a, b) le LessEqual(a, b) eq Equal(a, b));
    shorthands!(test Test: is_nan IsNan(a) is_finite IsFinite(a));

    pub fn of(self, dtype: Dtype) -> Self {
        Self { dtype, ..self }
    }

    /// For what is computed only if a condition holds.
    pub fn when(self, condition: Term) -> Self {
        Self { is_live: self.and(&[self.is_live, condition]), ..self }
    }

    pub fn build<X>(self, make: impl FnOnce(&mut Builder<'c, Tag>) -> X) -> X {
        make(&mut self.sheet.b.borrow_mut())
    }

    pub fn hazard(self, is_met: Term, hazard: Hazard) {
        let is_met = self.and(&[self.is_live, is_met]);
        if is_met != Term::FALSE {
            self.sheet.hazards.borrow_mut().push((hazard, is_met));
        }
    }

    pub fn require(self, holds: Term, reason: &'static str) {
        self.hazard(self.not(holds), Hazard::Unknown(reason));
    }

    /// Notes where NumPy may report an error, if that would end the run.
    pub fn report(self, error: Error, may_occur: impl FnOnce() -> Term) {
        if self.sheet.stops[error as usize] {
            self.hazard(may_occur(), Hazard::Unknown(MAY_WARN));
        }
    }

    /// The nearest value of the type.
    pub fn num(self, value: f64) -> Term {
        if self.dtype == Dtype::BOOL {
            return Term::truth(value != 0.0);
        }
        let rounded = format(self.dtype).map_or(value, |it| it.round(value, Rounding::NearestEven));
        self.build(|b| b.float(rounded, context(self.dtype)))
    }

    pub fn known(self, term: Term) -> Option<f64> {
        self.build(|b| b.known(term)?.as_f64())
    }

    /// An operation that IEEE 754 fixes. Integers wrap, and booleans add and multiply as logic.
    pub fn apply(self, op: Op, operands: &[Term]) -> Term {
        match (self.dtype.kind, op) {
            (Kind::Bool, Op::Add | Op::Max) => self.or(operands),
            (Kind::Bool, _) => self.and(operands),
            (Kind::Float, _) => self.watched(
                op,
                operands,
                self.build(|b| b.apply(op, context(self.dtype), operands)),
            ),
            (_, Op::Min | Op::Max) => self.exact(op, operands),
            _ => {
                let exact = self.exact(op, operands);
                let wrapped = self.wrap(exact);
                self.report(Error::Over, || self.not(self.eq(exact, wrapped)));
                wrapped
            }
        }
    }

    /// An operation on unbounded integers.
    pub fn exact(self, op: Op, operands: &[Term]) -> Term {
        self.build(|b| b.apply(op, Context::INTEGER, operands))
    }

    pub fn wrap(self, integer: Term) -> Term {
        self.build(|b| b.wrap(integer, self.dtype.bits.into(), self.dtype.kind == Kind::Signed))
    }

    /// NumPy picks its routine by the processor and by the strides, so no two calls need agree.
    pub fn maths(self, op: Op, operands: &[Term]) -> Term {
        self.maths_of(Library::Numpy, op, operands)
    }

    pub fn maths_of(self, library: Library, op: Op, operands: &[Term]) -> Term {
        let context = Context { library, ..context(self.dtype) };
        self.watched(op, operands, self.build(|b| b.unrepeatable(op, context, operands)))
    }

    /// An invalid operation leaves NaN, and an overflow or a pole leaves an infinity, or NaN within
    /// a sum. An underflow may leave no trace.
    pub fn watched(self, op: Op, operands: &[Term], result: Term) -> Term {
        if matches!(op, Op::Neg | Op::Abs | Op::Copysign | Op::Min | Op::Max) {
            return result;
        }
        let is_infinite = || self.test(Test::IsInf, &[result]);
        let is_logarithm = matches!(op, Op::Log | Op::Log2 | Op::Log10 | Op::Log1p | Op::Atanh);
        self.report(Error::Invalid, || self.is_nan(result));
        self.report(Error::Divide, || match op {
            Op::Div => self.is_zero(operands[1]),
            _ if is_logarithm || op == Op::Pow => is_infinite(),
            _ => Term::FALSE,
        });
        self.report(Error::Over, || match op {
            Op::Div => self.and(&[is_infinite(), self.not(self.is_zero(operands[1]))]),
            Op::Fma => self.not(self.is_finite(result)),
            _ if is_logarithm => Term::FALSE,
            _ => is_infinite(),
        });
        self.report(Error::Under, || match op {
            Op::Add | Op::Sub | Op::Sqrt => Term::FALSE,
            Op::Mul | Op::Div | Op::Square | Op::Cast => {
                let least = format(self.dtype).map_or(0.0, Format::min_normal);
                self.le(self.abs(result), self.num(least))
            }
            _ => Term::TRUE,
        });
        result
    }

    /// The sum of the products of pairs, in whichever order NumPy or its BLAS takes.
    pub fn dot(self, pairs: &[[Term; 2]]) -> Term {
        if self.dtype.is_inexact() && !pairs.is_empty() {
            return self.watched(Op::Fma, &[], self.build(|b| b.dot(context(self.dtype), pairs)));
        }
        pairs.iter().fold(self.num(0.0), |sum, &[a, b]| self.add(sum, self.mul(a, b)))
    }

    pub fn sum(self, items: &[Term]) -> Term {
        if !self.dtype.is_inexact() {
            return items.iter().fold(self.num(0.0), |sum, &item| self.add(sum, item));
        }
        let one = self.num(1.0);
        self.dot(&items.iter().map(|&item| [item, one]).collect::<Vec<_>>())
    }

    pub fn compare(self, comparison: Comparison, operands: &[Term]) -> Term {
        let [a, b] = [0, 1].map(|at| match self.build(|b| b.is_truth(operands[at])) {
            true => self.of(Dtype::INT64).bit(operands[at]),
            false => operands[at],
        });
        self.build(|builder| builder.compare(comparison, a, b))
    }

    pub fn test(self, test: Test, operands: &[Term]) -> Term {
        match (self.dtype.kind, test) {
            (Kind::Float, _) => self.build(|b| b.test(test, context(self.dtype), operands[0])),
            (_, Test::Signbit) => self.lt(operands[0], self.num(0.0)),
            _ => Term::truth(test == Test::IsFinite),
        }
    }

    pub fn is_zero(self, x: Term) -> Term {
        self.eq(x, self.num(0.0))
    }

    pub fn bit(self, holds: Term) -> Term {
        self.select(holds, self.num(1.0), self.num(0.0))
    }

    pub fn not(self, holds: Term) -> Term {
        self.build(|b| b.not(holds))
    }

    pub fn and(self, operands: &[Term]) -> Term {
        self.build(|b| b.and(operands))
    }

    pub fn or(self, operands: &[Term]) -> Term {
        self.build(|b| b.or(operands))
    }

    pub fn select(self, condition: Term, yes: Term, no: Term) -> Term {
        self.build(|b| b.select(condition, yes, no))
    }

    /// The value of the first case whose condition holds.
    pub fn cases(self, cases: &[(Term, Term)], otherwise: Term) -> Term {
        cases.iter().rfold(otherwise, |rest, &(holds, value)| self.select(holds, value, rest))
    }

    /// True on every run, but no proof can rely on that: it asks a library for an exact result.
    pub fn usually(self) -> Term {
        let c = self.of(Dtype::FLOAT64);
        let (context, two) = (Context { library: Library::Numpy, ..Context::BINARY64 }, c.num(2.0));
        c.eq(c.build(|b| b.unrepeatable(Op::Log2, context, &[two])), c.num(1.0))
    }

    /// `x`, but where `is_tie` it is a zero whose sign depends on the processor.
    pub fn with_either_zero(self, is_tie: Term, x: Term) -> Term {
        if is_tie == Term::FALSE || !self.dtype.is_inexact() {
            return x;
        }
        let sign = self.select(self.usually(), x, self.neg(x));
        self.select(is_tie, self.zero_like(sign), x)
    }

    /// A zero with the sign of `x`. The sign of NaN is not read, as a run would then be unknown.
    pub fn zero_like(self, x: Term) -> Term {
        let zero = self.num(0.0);
        self.apply(Op::Copysign, &[zero, self.select(self.is_nan(x), zero, x)])
    }
}
