//! Results that differ between machines, compilers or calls.

use floatproof_ir::{Expr, Span, pairwise_sum};
use floatproof_num::{Context, Op, Test};

use super::machine::{Flow, Machine};
use crate::dag::{Node, NodeId};
use crate::rules::Rule;

impl<'p> Machine<'p> {
    fn varies(&mut self, usual: NodeId, other: NodeId) -> NodeId {
        self.sites += 1;
        self.builder.insert(Node::Varies(self.sites, [usual, other]))
    }

    /// Equal NaNs may differ in sign, so a NaN whose sign is read becomes either sign.
    pub fn with_known_sign(&mut self, value: NodeId) -> NodeId {
        let is_nan = self.builder.test(Test::IsNan, Context::REAL, value);
        if self.builder.as_bool(is_nan) == Some(false) {
            return value;
        }
        let [plus, minus] = [1.0, -1.0].map(|sign| self.builder.constant(sign));
        let sign = self.varies(plus, minus);
        let either = self.varies(value, sign);
        self.builder.select(is_nan, either, value)
    }

    pub fn multiply_add(
        &mut self,
        context: Context,
        operands: &[NodeId],
        span: Span,
    ) -> Flow<NodeId> {
        let product = self.apply(Op::Mul, context, &operands[..2], span)?;
        let unfused = self.apply(Op::Add, context, &[product, operands[2]], span)?;
        let is_unit = |&id: &NodeId| self.is_unit_times(id, &operands[..2], context);
        let is_exact =
            self.context(context).format().is_none() || operands[..2].iter().any(is_unit);
        if is_exact || Rule::MayFuse.is_broken() {
            return Ok(unfused);
        }
        let fused = self.apply(Op::Fma, context, operands, span)?;
        Ok(self.varies(unfused, fused))
    }

    /// Whether a factor is 1, and the format holds the other, so that their product is that one.
    fn is_unit_times(&self, factor: NodeId, factors: &[NodeId], context: Context) -> bool {
        let dag = &self.builder.dag;
        let fit = |format| factors.iter().all(|&id| dag.fits(id, format));
        dag[factor] == Node::Const(1f64.to_bits()) && context.format().is_some_and(fit)
    }

    /// An ordinary call, on an operand that no other call shares.
    pub fn unrepeatable(
        &mut self,
        op: Op,
        context: Context,
        operands: &[NodeId],
        span: Span,
    ) -> Flow<NodeId> {
        let mut operands = operands.to_vec();
        if op.maths().is_some() && context.format().is_some() && !Rule::MayVary.is_broken() {
            operands[0] = self.varies(operands[0], operands[0]);
        }
        self.apply(op, context, &operands, span)
    }

    pub fn dot(&mut self, context: Context, pairs: &'p [(Expr, Expr)], span: Span) -> Flow<NodeId> {
        let (mut rounded, mut exact) = (Vec::new(), Vec::new());
        for (a, b) in pairs {
            let factors = [self.number(a)?, self.number(b)?];
            let unit = factors.iter().position(|&id| self.is_unit_times(id, &factors, context));
            let term = |machine: &mut Self, context| match unit {
                Some(unit) => Ok(factors[1 - unit]),
                None => machine.apply(Op::Mul, context, &factors, span),
            };
            rounded.push(term(self, context)?);
            exact.push(term(self, Context::REAL)?);
        }
        let zero = self.builder.constant(0.0);
        if pairs.is_empty() {
            return Ok(zero);
        }
        let total = |machine: &mut Self, context, terms: &[NodeId]| {
            pairwise_sum(terms, &mut |&a, &b| machine.apply(Op::Add, context, &[a, b], span))
        };
        let sum = total(self, context, &rounded)?;
        let range = self.builder.range(sum);
        let usual = if range.has_zero() { total(self, context, &[sum, zero])? } else { sum };
        // Two values of the format have one sum, which a wide accumulator does not change.
        let has_one_order = pairs.len() == 2 && rounded == exact;
        Ok(match pairs.len() {
            _ if context.format().is_none() || has_one_order || Rule::OtherOrders.is_broken() => {
                usual
            }
            1 if usual == sum => usual,
            1 => self.varies(usual, sum),
            _ => {
                let operands = [vec![usual, total(self, Context::REAL, &exact)?], exact].concat();
                self.builder.unordered_sum(context, operands)
            }
        })
    }
}
