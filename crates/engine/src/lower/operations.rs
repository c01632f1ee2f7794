//! Literals, arithmetic and comparisons.

use floatproof_ir::{Expr, ExprKind, Span};
use floatproof_num::{
    Comparison, Context, Format, Literal, Op, Precision, Test, Undecided, power_of_two,
};

use super::Unlowered;
use super::machine::{Flow, Halt, Machine, unlowered};
use crate::builder::CONSTANT_BITS;
use crate::dag::{Node, NodeId, Relation};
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
                    | Op::Fma
                    | Op::Min
                    | Op::Max
                    | Op::Floor
                    | Op::Ceil
            ) && operands.iter().all(|&operand| self.builder.dag.is_integer(operand));
        if context.precision == Precision::Integer && !keeps_integers {
            let exact =
                self.apply(op, Context { precision: Precision::Real, ..context }, operands, span)?;
            return self.as_integer(exact);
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

    /// Fails unless a number is an integer.
    fn as_integer(&mut self, value: NodeId) -> Flow<NodeId> {
        let builder = &mut self.builder;
        let whole = builder.apply(Op::Floor, Context::INTEGER, &[value]);
        let mut is_integer = builder.test(Test::IsFinite, Context::REAL, value);
        if !matches!(
            builder.dag[value],
            Node::Apply(Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Nearbyint, ..)
        ) && !Rule::IntegerResult.is_broken()
        {
            let is_whole = builder.compare(Relation::Equal, whole, value);
            is_integer = builder.and(is_integer, is_whole);
        }
        self.fail_unless(is_integer).map(|()| whole)
    }

    /// Equal NaNs may differ in sign, so a NaN whose sign is read becomes either sign.
    fn with_known_sign(&mut self, value: NodeId) -> NodeId {
        let is_nan = self.builder.test(Test::IsNan, Context::REAL, value);
        if self.builder.as_bool(is_nan) == Some(false) {
            return value;
        }
        let anything = self.varies([value; 3]);
        self.builder.select(is_nan, anything, value)
    }

    fn varies(&mut self, operands: [NodeId; 3]) -> NodeId {
        self.sites += 1;
        self.builder.insert(Node::Varies(self.sites, operands))
    }

    fn wrap(&mut self, bits: u32, signed: bool, value: NodeId, span: Span) -> Flow<NodeId> {
        if !(1..=512).contains(&bits) {
            return Err(unlowered(format!("it has integers of {bits} bits"), span));
        }
        let value = self.apply(Op::Cast, Context::INTEGER, &[value], span)?;
        let modulus = self.builder.constant(power_of_two(bits as i32));
        let offset = self.builder.constant(if signed { 0.5 } else { 0.0 });
        let turns = self.builder.apply(Op::Div, Context::REAL, &[value, modulus]);
        let turns = self.builder.apply(Op::Add, Context::REAL, &[turns, offset]);
        let turns = self.builder.apply(Op::Floor, Context::INTEGER, &[turns]);
        let excess = self.builder.apply(Op::Mul, Context::INTEGER, &[turns, modulus]);
        Ok(self.builder.apply(Op::Sub, Context::INTEGER, &[value, excess]))
    }

    fn multiply_add(&mut self, context: Context, operands: &[NodeId], span: Span) -> Flow<NodeId> {
        let product = self.apply(Op::Mul, context, &operands[..2], span)?;
        let unfused = self.apply(Op::Add, context, &[product, operands[2]], span)?;
        let fused = self.apply(Op::Fma, context, operands, span)?;
        Ok(self.varies([unfused, unfused, if Rule::MayFuse.is_broken() { unfused } else { fused }]))
    }

    /// However it is evaluated, each of the `n` products meets at most `n + 1` roundings of one
    /// epsilon each, and each of the at most `2n + 1` roundings may also underflow.
    fn dot(&mut self, context: Context, pairs: &'p [(Expr, Expr)], span: Span) -> Flow<NodeId> {
        let zero = self.builder.constant(0.0);
        let (mut usual, mut exact, mut size) = (None, zero, zero);
        for (a, b) in pairs {
            let factors = [self.number(a)?, self.number(b)?];
            let product = self.apply(Op::Mul, context, &factors, span)?;
            usual =
                Some(usual.map_or(Ok(product), |sum| {
                    self.apply(Op::Add, context, &[sum, product], span)
                })?);
            let product = self.builder.apply(Op::Mul, Context::REAL, &factors);
            let magnitude = self.builder.apply(Op::Abs, Context::REAL, &[product]);
            exact = self.builder.apply(Op::Add, Context::REAL, &[exact, product]);
            size = self.builder.apply(Op::Add, Context::REAL, &[size, magnitude]);
        }
        Ok(match (usual, context.format()) {
            (Some(usual), Some(format)) => {
                self.near(usual, exact, size, format, 2 * pairs.len() + 1)
            }
            _ => usual.unwrap_or(zero),
        })
    }

    fn unrepeatable(
        &mut self,
        op: Op,
        context: Context,
        operands: &[NodeId],
        span: Span,
    ) -> Flow<NodeId> {
        let usual = self.apply(op, context, operands, span)?;
        let Some(format) = context.format() else { return Ok(usual) };
        let exact = self.builder.apply(op, Context::REAL, operands);
        let size = self.builder.apply(Op::Abs, Context::REAL, &[exact]);
        let ulps = self.builder.allowance().ulps(op, context.library) as usize;
        // Real arithmetic does not see the sign of a zero, and `atan2` does.
        let ulps = if op == Op::Atan2 && self.builder.range(operands[0]).has_zero() {
            usize::MAX
        } else {
            ulps
        };
        Ok(self.near(usual, exact, size, format, ulps))
    }

    /// A result that `roundings` errors, each an epsilon of `size` or an underflow, may have moved
    /// from `exact`. While they add up to at most one, compounding at most doubles them. Where
    /// that is not so, or where `size` leaves no room to rule out overflow, it may be anything.
    fn near(
        &mut self,
        usual: NodeId,
        exact: NodeId,
        size: NodeId,
        format: Format,
        roundings: usize,
    ) -> NodeId {
        let builder = &mut self.builder;
        let relative = 2.0 * roundings as f64 * format.epsilon();
        let limit = if relative <= 1.0 { format.max() / 4.0 } else { -1.0 };
        let [relative, least, limit, nan] =
            [relative, format.min_normal(), limit, f64::NAN].map(|x| builder.constant(x));
        let mut real = |op, a, b| builder.apply(op, Context::REAL, &[a, b]);
        let padded = real(Op::Add, size, least);
        let radius = real(Op::Mul, padded, relative);
        let (low, high) = (real(Op::Sub, exact, radius), real(Op::Add, exact, radius));
        let is_bounded = builder.compare(Relation::LessEqual, padded, limit);
        let low = builder.select(is_bounded, low, nan);
        if Rule::MayVary.is_broken() { usual } else { self.varies([usual, low, high]) }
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
