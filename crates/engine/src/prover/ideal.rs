//! Expressions over the reals: the ideal value of a node, derivatives and substitution.
//!
//! What is built here equals what it stands for wherever both are defined and finite.

use floatproof_num::{Context, Formula, Op, Precision};
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::dag::{Dag, Node, NodeId};
use crate::rules::Rule;

/// The most terms of a sum that are searched for ones that cancel.
const MOST_TERMS: usize = 64;
/// The longest chain of integer operations that an ideal value looks into.
const MOST_INTEGER_STEPS: u32 = 4;

/// Whether a node is negated, and the node.
pub type Signed = (bool, NodeId);

/// Whether an operator is continuous inside its domain, with slopes that can be enclosed.
pub fn has_slopes(op: Op) -> bool {
    !op.derivatives().is_empty() || matches!(op, Op::Abs | Op::Min | Op::Max)
}

impl Builder {
    /// A real operation, with zeros and ones dropped and signs moved outward, so that what is
    /// symmetric over the reals becomes one node.
    pub fn real(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let (first, last) = (operands[0], operands[operands.len().min(2) - 1]);
        let ((is_x_negated, x), (is_y_negated, y)) = (self.signed(first), self.signed(last));
        let is = |id, value: f64| self.dag.constant(id) == Some(value);
        let (is_negated, core) = match op {
            Op::Cast => return first,
            Op::Fma => {
                let product = self.real(Op::Mul, &operands[..2]);
                return self.real(Op::Add, &[product, operands[2]]);
            }
            Op::Pow if is(last, 1.0) => return first,
            Op::Neg => (!is_x_negated, x),
            Op::Add | Op::Sub => {
                self.signed_sum((is_x_negated, x), (is_y_negated != (op == Op::Sub), y))
            }
            Op::Mul | Op::Div if is(x, 0.0) || (op == Op::Mul && is(y, 0.0)) => {
                return self.constant(0.0);
            }
            Op::Mul | Op::Div if is(y, 1.0) => (is_x_negated != is_y_negated, x),
            Op::Mul if is(x, 1.0) => (is_x_negated != is_y_negated, y),
            Op::Mul | Op::Div => {
                (is_x_negated != is_y_negated, self.apply(op, Context::REAL, &[x, y]))
            }
            Op::Abs | Op::Square | Op::Cos | Op::Cosh => {
                (false, self.apply(op, Context::REAL, &[x]))
            }
            Op::Sin
            | Op::Tan
            | Op::Asin
            | Op::Atan
            | Op::Sinh
            | Op::Tanh
            | Op::Asinh
            | Op::Atanh
            | Op::Erf
            | Op::Cbrt => (is_x_negated, self.apply(op, Context::REAL, &[x])),
            Op::Pow if let Some(n) = self.dag.constant(last).filter(|n| n.fract() == 0.0) => {
                (is_x_negated && n % 2.0 != 0.0, self.apply(op, Context::REAL, &[x, last]))
            }
            _ => (false, self.apply(op, Context::REAL, operands)),
        };
        if is_negated { self.apply(Op::Neg, Context::REAL, &[core]) } else { core }
    }

    fn signed(&self, id: NodeId) -> Signed {
        match self.dag[id] {
            Node::Apply(Op::Neg, Context::REAL, [inner, ..]) => (true, inner),
            _ => (false, id),
        }
    }

    fn signed_sum(&mut self, a: Signed, b: Signed) -> Signed {
        let (a, b) = if a.1 <= b.1 { (a, b) } else { (b, a) };
        match [a.1, b.1].map(|id| self.dag.constant(id) == Some(0.0)) {
            [true, _] => b,
            [_, true] => a,
            _ if a == (!b.0, b.1) => (false, self.constant(0.0)),
            _ => (
                a.0,
                self.apply(if a.0 == b.0 { Op::Add } else { Op::Sub }, Context::REAL, &[a.1, b.1]),
            ),
        }
    }

    /// The value of a node with no rounding in it, given those of its operands. Branches go as
    /// the real program's do, and steps keep the value that they really have.
    pub fn ideal(&mut self, id: NodeId, ideals: &[NodeId]) -> NodeId {
        let ideal = |operand: NodeId| ideals[operand.index()];
        match self.dag[id] {
            Node::Inexact(index) => self.number(self.dag.inexact(index).written.clone()),
            Node::Apply(op, context, operands) if has_slopes(op) => {
                let mut new = operands.map(ideal);
                if context.precision != Precision::Integer {
                    new = new.map(|operand| self.in_reals(operand));
                }
                let is_own = context.format().is_none() && new == operands;
                if is_own { id } else { self.real(op, &new[..op.arity()]) }
            }
            Node::Select([condition, a, b]) => self.select(condition, ideal(a), ideal(b)),
            Node::Varies(_, [a, b]) if ideal(a) == ideal(b) => ideal(a),
            Node::Sum(..) => ideal(self.dag.operands(id)[1]),
            _ => id,
        }
    }

    /// The same value as a node such as `-n` or `12 * n + 1`, in real operations, which algebra
    /// and derivatives look into. Sums and products of integers need no rounding. With two unknown
    /// operands, a fact about the integer node would say little of the real one.
    pub fn in_reals(&mut self, id: NodeId) -> NodeId {
        self.unfolded(id, MOST_INTEGER_STEPS)
    }

    fn unfolded(&mut self, id: NodeId, depth: u32) -> NodeId {
        let Node::Apply(op @ (Op::Neg | Op::Add | Op::Sub | Op::Mul), context, operands) =
            self.dag[id]
        else {
            return id;
        };
        let own = &operands[..op.arity()];
        let is_whole =
            context.precision == Precision::Integer && own.iter().all(|&x| self.dag.is_integer(x));
        let unknowns = own.iter().filter(|&&x| !self.dag.is_literal(x)).count();
        if depth == 0 || unknowns > 1 || !(is_whole || Rule::WholeArithmetic.is_broken()) {
            return id;
        }
        let own: Vec<NodeId> = own.iter().map(|&x| self.unfolded(x, depth - 1)).collect();
        self.real(op, &own)
    }

    /// `a - b`, less the terms that the two sums share.
    pub fn difference(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (mut terms, mut cancels) = (Vec::<Signed>::new(), false);
        for (is_negative, id) in terms_of(&self.dag, a)
            .into_iter()
            .chain(terms_of(&self.dag, b).into_iter().map(|(sign, id)| (!sign, id)))
        {
            match terms.iter().position(|&term| term == (!is_negative, id)) {
                Some(position) => (cancels, _) = (true, terms.remove(position)),
                None => terms.push((is_negative, id)),
            }
        }
        if cancels { self.sum(&terms) } else { self.real(Op::Sub, &[a, b]) }
    }

    /// The sum of some terms, each with whether it is subtracted.
    pub fn sum(&mut self, terms: &[Signed]) -> NodeId {
        let zero = self.constant(0.0);
        terms.iter().fold(zero, |sum, &(is_negative, id)| {
            self.real(if is_negative { Op::Sub } else { Op::Add }, &[sum, id])
        })
    }

    /// The derivative of a real expression in an input, if the input reaches it only through
    /// operators that have one.
    pub fn derivative(&mut self, root: NodeId, input: NodeId) -> Option<NodeId> {
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        let mut slopes = FxHashMap::from_iter([(input, one)]);
        for id in dependents(&self.dag, root, input) {
            let Node::Apply(op, context, operands) = self.dag[id] else { return None };
            // An integer operation has no values between the integers.
            (context.precision == Precision::Real && !op.derivatives().is_empty()).then_some(())?;
            let mut sum = zero;
            for (formula, operand) in op.derivatives().iter().zip(operands) {
                if let Some(&inner) = slopes.get(&operand) {
                    let outer = self.formula(formula, operands, id);
                    let is_minus_one = self.dag.constant(outer) == Some(-1.0);
                    let term =
                        if is_minus_one { inner } else { self.real(Op::Mul, &[outer, inner]) };
                    sum = self.real(if is_minus_one { Op::Sub } else { Op::Add }, &[sum, term]);
                }
            }
            slopes.insert(id, sum);
        }
        Some(slopes.get(&root).copied().unwrap_or(zero))
    }

    fn formula(&mut self, formula: &Formula, operands: [NodeId; 3], result: NodeId) -> NodeId {
        match formula {
            Formula::Operand(k) => operands[*k],
            Formula::Result => result,
            Formula::Constant(value) => self.constant(*value),
            Formula::Apply(op, parts) => {
                let parts: Vec<NodeId> =
                    parts.iter().map(|part| self.formula(part, operands, result)).collect();
                self.real(*op, &parts)
            }
        }
    }

    /// A real expression with `value` in the place of an input, if only real operations use it.
    pub fn substituted(&mut self, root: NodeId, input: NodeId, value: NodeId) -> Option<NodeId> {
        let mut changed = FxHashMap::from_iter([(input, value)]);
        for id in dependents(&self.dag, root, input) {
            let Node::Apply(op, context, operands) = self.dag[id] else { return None };
            (context.format().is_none() && has_slopes(op)).then_some(())?;
            let operands =
                operands.map(|operand| changed.get(&operand).copied().unwrap_or(operand));
            let new = match op {
                Op::Sub => self.difference(operands[0], operands[1]),
                _ => self.real(op, &operands[..op.arity()]),
            };
            changed.insert(id, new);
        }
        Some(changed.get(&root).copied().unwrap_or(root))
    }
}

/// A real expression as a sum, with whether each term is subtracted.
pub fn terms_of(dag: &Dag, root: NodeId) -> Vec<Signed> {
    let (mut pending, mut terms) = (std::collections::VecDeque::from([(false, root)]), Vec::new());
    for _ in 0..MOST_TERMS {
        let Some((is_negative, id)) = pending.pop_front() else { break };
        match dag[id] {
            Node::Apply(Op::Neg, Context::REAL, [x, ..]) => pending.push_back((!is_negative, x)),
            Node::Apply(op @ (Op::Add | Op::Sub), Context::REAL, [x, y, _]) => {
                pending.extend([(is_negative, x), (is_negative != (op == Op::Sub), y)]);
            }
            _ => terms.push((is_negative, id)),
        }
    }
    terms.extend(pending);
    terms
}

/// The nodes on the way from an input to `root`, in order, without the input.
pub fn dependents(dag: &Dag, root: NodeId, input: NodeId) -> Vec<NodeId> {
    let mut depends = vec![false; root.max(input).index() + 1];
    depends[input.index()] = true;
    let mut cone = dag.cone(&[root]);
    cone.retain(|&id| {
        let uses_input = dag.operands(id).iter().any(|operand| depends[operand.index()]);
        depends[id.index()] |= uses_input;
        uses_input
    });
    cone
}

/// The inputs that some nodes depend on.
pub fn support(dag: &Dag, roots: &[NodeId]) -> Vec<NodeId> {
    dag.cone(roots).into_iter().take_while(|id| id.index() < dag.inputs().len()).collect()
}
