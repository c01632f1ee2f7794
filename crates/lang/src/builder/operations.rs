//! Makes terms, and folds those whose operands are known.

use floatproof_num::{Comparison, Context, Literal, Number, Op, Test};

use super::code::Statement;
use super::term::{Definition, Operation, Sort};
use super::{Builder, Flow, Tag, Term};

const BITS: u32 = 128;
/// A float constant keeps a formula of up to this size, so that exact runs can follow it.
const MAX_CONSTANT_SIZE: usize = 24;
const MAX_LIKENESS_DEPTH: usize = 6;

impl<T: Tag> Builder<'_, T> {
    pub fn integer(&mut self, value: i64) -> Term {
        const DENSE: u64 = 1 << f64::MANTISSA_DIGITS;
        let number = match value.unsigned_abs() {
            ..=DENSE => (value as f64).into(),
            _ => Literal::from(value).value(Context::INTEGER, BITS).expect("a small integer"),
        };
        self.constant(number, Context::INTEGER)
    }

    /// `value` must be a value of the context: it is not rounded.
    pub fn float(&mut self, value: f64, context: Context) -> Term {
        self.constant(value.into(), context)
    }

    /// `value` must be a value of the context: it is not rounded.
    pub fn constant(&mut self, value: Number, context: Context) -> Term {
        let definition = Definition::new(Operation::Exact(context), &[], context.into(), self.span);
        self.terms.add(Definition { known: Some(value), ..definition })
    }

    /// A number as the source writes it, rounded in `context`. An exact run does not round it.
    pub fn literal(&mut self, literal: Literal, context: Context) -> Flow<Term> {
        let value = literal.value(context, BITS).map_err(|why| self.unknown(why.to_string()))?;
        let operation = Operation::Literal(Box::new(literal), context);
        let definition = Definition::new(operation, &[], context.into(), self.span);
        Ok(self.terms.add(Definition { known: Some(value), ..definition }))
    }

    /// The value of a constant. A call of the maths library is none, since libraries differ.
    pub fn known(&self, term: Term) -> Option<&Number> {
        self.terms[term].known.as_ref()
    }

    /// The value of a constant that is a whole number of at most 53 bits.
    pub fn known_integer(&self, term: Term) -> Option<i64> {
        let value = self.known(term)?.as_f64()?;
        (value.fract() == 0.0 && value.abs() <= (1u64 << f64::MANTISSA_DIGITS) as f64)
            .then_some(value as i64)
    }

    pub fn is_truth(&self, term: Term) -> bool {
        self.terms[term].sort == Sort::Truth
    }

    /// Whether two terms are plainly computed alike, and so have one value on every run.
    pub fn are_alike(&self, a: Term, b: Term) -> bool {
        self.terms.are_alike(a, b, MAX_LIKENESS_DEPTH)
    }

    /// The exact result on operands of any formats, rounded once in `context`.
    pub fn apply(&mut self, op: Op, context: Context, operands: &[Term]) -> Term {
        let operation = Operation::Apply(op, context);
        let Some(value) = self.folded(op, context, operands) else {
            return self.compute(operation, operands, context.into());
        };
        let size = 1 + operands.iter().map(|&x| usize::from(self.terms[x].size)).sum::<usize>();
        if size > MAX_CONSTANT_SIZE || context.format().is_none() {
            return self.constant(value, context);
        }
        let definition = Definition::new(operation, operands, Sort::Number, self.span);
        self.terms.add(Definition { known: Some(value), size: size as u8, ..definition })
    }

    fn folded(&self, op: Op, context: Context, operands: &[Term]) -> Option<Number> {
        let values: Vec<&Number> =
            operands.iter().map(|&x| self.known(x)).collect::<Option<_>>()?;
        let is_zero = |value: &&Number| value.as_f64() == Some(0.0);
        let varies = match op {
            Op::Copysign => values[1].is_nan(),
            Op::Min | Op::Max => context.format().is_some() && values.iter().all(is_zero),
            _ => context.format().is_some() && op.maths().is_some(),
        };
        let value = (!varies).then(|| Number::apply(op, context, &values, BITS).ok())??;
        (value.as_f64().is_some() || value.as_rational().is_some()).then_some(value)
    }

    /// A maths function from a library that may give other results for equal operands.
    pub fn unrepeatable(&mut self, op: Op, context: Context, operands: &[Term]) -> Term {
        self.compute(Operation::Unrepeatable(op, context), operands, context.into())
    }

    /// An integer, brought into the range of a two's-complement or unsigned type.
    pub fn wrap(&mut self, value: Term, bits: u32, signed: bool) -> Term {
        match self.known(value).and_then(|value| value.wrap(bits, signed).ok()) {
            Some(wrapped) => self.constant(wrapped, Context::INTEGER),
            None => self.compute(Operation::Wrap { bits, signed }, &[value], Sort::Integer),
        }
    }

    /// `a * b + c`, fused or not as a compiler pleases.
    pub fn multiply_add(&mut self, context: Context, operands: [Term; 3]) -> Term {
        self.compute(Operation::MultiplyAdd(context), &operands, context.into())
    }

    /// The sum of the products of pairs, in any order.
    pub fn dot(&mut self, context: Context, pairs: &[[Term; 2]]) -> Term {
        self.compute(Operation::Dot(context), pairs.as_flattened(), context.into())
    }

    /// Compares exact values, whatever their formats.
    pub fn compare(&mut self, comparison: Comparison, a: Term, b: Term) -> Term {
        // A truth value that was made a number, as C makes them all, becomes one again.
        if let (Operation::Select, &[holds, yes, no]) =
            (&self.terms[a].operation, &self.terms[a].operands[..])
            && [yes, no, b].iter().all(|&term| self.known(term).is_some())
        {
            match [yes, no].map(|side| self.compare(comparison, side, b)) {
                [Term::TRUE, Term::FALSE] => return holds,
                [Term::FALSE, Term::TRUE] => return self.not(holds),
                _ => {}
            }
        }
        match self.known(a).zip(self.known(b)).and_then(|(a, b)| a.compare(b).ok()) {
            Some(order) => Term::truth(comparison.holds(order)),
            None if comparison == Comparison::Less && self.is_reflected(a, b) => Term::FALSE,
            None => self.compute(Operation::Compare(comparison), &[a, b], Sort::Truth),
        }
    }

    /// Whether `a` is `-x` on a path where `x < 0`, and `b` is zero. Then `a < b` is false, which
    /// ends the recursion of `if x < 0 { f(-x) }`.
    fn is_reflected(&self, a: Term, b: Term) -> bool {
        let is_zero = |term: Term| {
            matches!(self.terms[term].operands[..], []) && self.known_integer(term) == Some(0)
        };
        let is_negative = |x: Term, fact: &Definition| {
            matches!(fact.operation, Operation::Compare(Comparison::Less))
                && fact.operands[0] == x
                && is_zero(fact.operands[1])
        };
        matches!(self.terms[a].operation, Operation::Apply(Op::Neg, _))
            && is_zero(b)
            && self
                .state
                .truths()
                .any(|fact| is_negative(self.terms[a].operands[0], &self.terms[fact]))
    }

    pub fn test(&mut self, test: Test, context: Context, value: Term) -> Term {
        let known = self.known(value).filter(|value| test != Test::Signbit || !value.is_nan());
        match known.and_then(|value| value.test(test, context).ok()) {
            Some(holds) => Term::truth(holds),
            None => self.compute(Operation::Test(test, context), &[value], Sort::Truth),
        }
    }

    pub fn not(&mut self, holds: Term) -> Term {
        match (self.known_truth(holds), &self.terms[holds]) {
            (Some(known), _) => Term::truth(!known),
            (_, Definition { operation: Operation::Not, operands, .. }) => operands[0],
            _ => self.compute(Operation::Not, &[holds], Sort::Truth),
        }
    }

    pub fn and(&mut self, operands: &[Term]) -> Term {
        self.connective(Operation::And, false, operands)
    }

    pub fn or(&mut self, operands: &[Term]) -> Term {
        self.connective(Operation::Or, true, operands)
    }

    fn connective(&mut self, operation: Operation, decisive: bool, operands: &[Term]) -> Term {
        if operands.iter().any(|&operand| self.known_truth(operand) == Some(decisive)) {
            return Term::truth(decisive);
        }
        let open = operands.iter().copied().filter(|&operand| self.known_truth(operand).is_none());
        match open.collect::<Vec<_>>()[..] {
            [] => Term::truth(!decisive),
            [only] => only,
            ref open => self.compute(operation, open, Sort::Truth),
        }
    }

    /// One of two numbers, or of two truth values.
    pub fn select(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        match self.known_truth(condition) {
            Some(holds) => [no, yes][usize::from(holds)],
            None if self.terms.are_same(yes, no) => yes,
            None => {
                let sort = self.common_sort([yes, no]);
                self.compute(Operation::Select, &[condition, yes, no], sort)
            }
        }
    }

    pub(super) fn common_sort(&self, terms: impl IntoIterator<Item = Term>) -> Sort {
        let sorts = terms.into_iter().map(|term| self.terms[term].sort);
        sorts.reduce(|a, b| if a == b { a } else { Sort::Number }).unwrap_or(Sort::Number)
    }

    fn compute(&mut self, operation: Operation, operands: &[Term], sort: Sort) -> Term {
        self.steps += operands.len() / 4;
        let term = self.terms.add(Definition::new(operation, operands, sort, self.span));
        self.code.push(Statement::Compute(term));
        term
    }
}
