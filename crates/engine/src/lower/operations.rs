//! Literals, arithmetic and comparisons.

use floatproof_ir::{Expr, ExprKind, Span};
use floatproof_num::{Comparison, Context, Literal, Op, Precision, Test, Undecided, power_of_two};

use super::Unlowered;
use super::machine::{Flow, Halt, Machine, unlowered};
use crate::builder::{Builder, CONSTANT_BITS};
use crate::dag::{NodeId, Relation};
use crate::rules::Rule;

pub fn require_narrow(context: Context, span: Span) -> Result<(), Unlowered> {
    match context.format() {
        Some(format) if !format.is_narrow() => {
            Err(Unlowered { reason: format!("{format} is wider than binary64"), span })
        }
        _ => Ok(()),
    }
}

impl<'p> Machine<'p> {
    /// An expression that computes one scalar from others.
    #[inline(never)]
    pub fn operation(&mut self, expr: &'p Expr) -> Flow<NodeId> {
        use ExprKind as E;
        let span = expr.span;
        match &expr.kind {
            E::Bool(value) => Ok(self.builder.bool(*value)),
            E::Literal(literal, context) => self.literal(literal, *context, span),
            E::Apply(op, context, operands) if operands.len() == op.arity() => {
                let operands = self.numbers(operands)?;
                self.apply(*op, *context, &operands, span)
            }
            E::Unrepeatable(op, context, operands) if operands.len() == op.arity() => {
                let operands = self.numbers(operands)?;
                self.unrepeatable(*op, self.context(*context), &operands, span)
            }
            E::Wrap { bits, signed, value } => {
                let value = self.number(value)?;
                self.wrap(*bits, *signed, value, span)
            }
            E::MultiplyAdd(context, operands) => {
                let operands = self.numbers(&**operands)?;
                self.multiply_add(*context, &operands, span)
            }
            E::Dot(context, pairs) => self.dot(self.context(*context), pairs, span),
            E::Compare(comparison, operands) => {
                let operands = self.numbers(operands)?;
                self.chain(*comparison, &operands, span)
            }
            E::Test(test, context, operand) => {
                let context = self.context(*context);
                require_narrow(context, span)?;
                let operand = self.number(operand)?;
                let operand =
                    if *test == Test::Signbit { self.with_known_sign(operand) } else { operand };
                Ok(self.builder.test(*test, context, operand))
            }
            E::Not(operand) => self.truth(operand).map(|operand| self.builder.not(operand)),
            _ => Err(unlowered("it is ill-typed", span)),
        }
    }

    pub fn numbers(&mut self, operands: &'p [Expr]) -> Flow<Vec<NodeId>> {
        operands.iter().map(|operand| self.number(operand)).collect()
    }

    fn literal(&mut self, literal: &Literal, context: Context, span: Span) -> Flow<NodeId> {
        require_narrow(self.context(context), span)?;
        let is_unrounded = self.context(context) != context;
        let key = std::ptr::from_ref(literal).addr();
        let values = self.literals.entry(key).or_insert_with(|| {
            [context, Context::REAL].map(|context| literal.value(context, CONSTANT_BITS))
        });
        match [values[usize::from(is_unrounded)].clone(), values[1].clone()] {
            [Ok(value), written] => Ok(match (value.as_f64(), written) {
                (Some(rounded), Ok(written)) => self.builder.rounded(rounded, written),
                _ => self.builder.number(value),
            }),
            [Err(Undecided::NotInteger), _] => self.fail().and(Err(Halt::Dead)),
            [Err(why), _] => Err(unlowered(why.to_string(), span)),
        }
    }

    pub fn apply(
        &mut self,
        op: Op,
        context: Context,
        operands: &[NodeId],
        span: Span,
    ) -> Flow<NodeId> {
        let (written, context) = (context, self.context(context));
        require_narrow(context, span)?;
        let keeps_integers =
            matches!(
                op,
                Op::Cast
                    | Op::Neg
                    | Op::Abs
                    | Op::Add
                    | Op::Sub
                    | Op::Mul
                    | Op::Square
                    | Op::Fma
                    | Op::Min
                    | Op::Max
                    | Op::Floor
                    | Op::Ceil
            ) && operands.iter().all(|&operand| self.builder.dag.is_integer(operand));
        if context.precision == Precision::Integer && !keeps_integers {
            return self.checked(op, context, operands, span);
        }
        if op.maths().is_some() && context.format().is_some() {
            self.library_calls.insert((context.library.serving(op), op));
        }
        if op == Op::Copysign {
            let sign = self.with_known_sign(operands[1]);
            return Ok(self.builder.apply(op, context, &[operands[0], sign]));
        }
        if written != context {
            return Ok(self.unrounded(op, written, operands));
        }
        Ok(self.builder.apply(op, context, operands))
    }

    /// An operation in the integer context that fails unless its result is an integer.
    fn checked(
        &mut self,
        op: Op,
        context: Context,
        operands: &[NodeId],
        span: Span,
    ) -> Flow<NodeId> {
        let (step, value) = match op.is_step() {
            true => (op, operands[0]),
            false => {
                let real = Context { precision: Precision::Real, ..context };
                (Op::Floor, self.apply(op, real, operands, span)?)
            }
        };
        let whole = self.builder.apply(step, context, &[value]);
        let mut is_integer = self.builder.test(Test::IsFinite, Context::REAL, value);
        if !op.is_step() && !Rule::IntegerResult.is_broken() {
            let is_whole = self.builder.compare(Relation::Equal, whole, value);
            is_integer = self.builder.and(is_integer, is_whole);
        }
        self.fail_unless(is_integer).map(|()| whole)
    }

    fn wrap(&mut self, bits: u32, signed: bool, value: NodeId, span: Span) -> Flow<NodeId> {
        if !(1..=512).contains(&bits) {
            return Err(unlowered(format!("it has integers of {bits} bits"), span));
        }
        let value = self.apply(Op::Cast, Context::INTEGER, &[value], span)?;
        let (size, range) = (power_of_two(bits as i32), self.builder.range(value));
        let least = if signed { -size / 2.0 } else { 0.0 };
        if range.lo >= least && range.hi < least + size {
            return Ok(value);
        }
        // The remainder of a division, shifted so that its least value is that of the type.
        let [least, modulus] = [least, size].map(|x| self.builder.constant(x));
        let shift = |builder: &mut Builder, op, x| {
            if signed { builder.apply(op, Context::INTEGER, &[x, least]) } else { x }
        };
        let value = shift(&mut self.builder, Op::Sub, value);
        let turns = self.builder.apply(Op::Div, Context::REAL, &[value, modulus]);
        let turns = self.builder.apply(Op::Floor, Context::INTEGER, &[turns]);
        let excess = self.builder.apply(Op::Mul, Context::INTEGER, &[turns, modulus]);
        let rest = self.builder.apply(Op::Sub, Context::INTEGER, &[value, excess]);
        Ok(shift(&mut self.builder, Op::Add, rest))
    }

    fn chain(&mut self, comparison: Comparison, operands: &[NodeId], span: Span) -> Flow<NodeId> {
        let partners = if comparison == Comparison::NotEqual { operands.len() } else { 1 };
        let mut all = self.builder.bool(true);
        for (position, &a) in operands.iter().enumerate() {
            for &b in operands[position + 1..].iter().take(partners) {
                self.charge(1, span)?;
                let holds = match comparison {
                    Comparison::Less => self.builder.compare(Relation::Less, a, b),
                    Comparison::LessEqual => self.builder.compare(Relation::LessEqual, a, b),
                    Comparison::Greater => self.builder.compare(Relation::Less, b, a),
                    Comparison::GreaterEqual => self.builder.compare(Relation::LessEqual, b, a),
                    Comparison::Equal | Comparison::NotEqual => {
                        self.builder.compare(Relation::Equal, a, b)
                    }
                };
                let holds = if comparison == Comparison::NotEqual {
                    self.builder.not(holds)
                } else {
                    holds
                };
                all = self.builder.and(all, holds);
            }
        }
        Ok(all)
    }
}
