//! Finds a rule's pattern among the steps of a run, and rewrites the program there.
//!
//! Steps show what flows into what, however many variables and calls lie between. A rewrite is
//! only a guess at the code, so what it makes must be checked.

use floatproof_ir::{Expr, ExprKind, FailureKind, Program, Slot, Span};
use floatproof_num::{Comparison, Context, Format, Formula, Op};

use super::rules::Rule;
use super::spelling::parse;
use crate::scan::steps::{Node, Operand, Steps};
use crate::scan::subject::Subject;
use crate::scan::suspicion::Suspicion;
use crate::scan::syntax::{assign, branch, fresh, literal, take, variable};

/// A longer run is a loop, whose first passes show its code.
const MOST_STEPS: usize = 5_000;

/// An operation of the code.
type Site = (Span, Op);

#[derive(Clone)]
pub struct Match {
    pub rule: &'static Rule,
    /// The outermost comes first.
    sites: Vec<Site>,
    /// For each of `x`, `y` and `z`: the operation that reads it, as which operand, and its value.
    variables: [Option<(Site, usize, Operand)>; 3],
    /// The steps that were matched.
    steps: Vec<usize>,
}

impl Match {
    /// A match that holds the operation at `site`, or feeds it.
    pub fn find(rule: &'static Rule, steps: &Steps, site: Span) -> Option<Self> {
        let (pattern, nodes) =
            (parse(rule.pattern), &steps.nodes[..steps.nodes.len().min(MOST_STEPS)]);
        let empty = Self { rule, sites: Vec::new(), variables: [None; 3], steps: Vec::new() };
        let blamed = nodes.iter().filter(|node| node.span == site);
        let feeders: Vec<_> = blamed
            .flat_map(Node::operands)
            .filter(|it| it.value == 0.0)
            .filter_map(|it| it.from)
            .collect();
        let mut matches = (0..nodes.len()).filter_map(|at| empty.clone().step(&pattern, at, steps));
        matches.find(|it| it.spans().contains(&site) || feeders.contains(&it.steps[0]))
    }

    pub fn spans(&self) -> Vec<Span> {
        self.sites.iter().map(|site| site.0).collect()
    }

    /// That of the outermost operation, in which the replacement is computed.
    pub fn format(&self, steps: &Steps) -> Option<Format> {
        steps.nodes[self.steps[0]].context.format()
    }

    fn step(mut self, pattern: &Formula, at: usize, steps: &Steps) -> Option<Self> {
        let (Formula::Apply(wanted, parts), node) = (pattern, steps.nodes.get(at)?) else {
            return None;
        };
        let (op, operands) = (node.op()?, node.operands());
        let orders: &[&[usize]] = match (wanted, op) {
            (Op::Square, Op::Mul) if is_same(&operands[0], &operands[1]) => &[&[0]],
            (Op::Square, Op::Pow) | (Op::Sqrt, Op::Pow) => {
                let power = if *wanted == Op::Square { 2.0 } else { 0.5 };
                if operands[1].value == power { &[&[0]] } else { return None }
            }
            _ if *wanted != op => return None,
            (Op::Add | Op::Mul, _) => &[&[0, 1], &[1, 0]],
            _ => &[&[0, 1]],
        };
        self.sites.push((node.span, op));
        self.steps.push(at);
        orders.iter().find_map(|order| {
            parts.iter().zip(*order).try_fold(self.clone(), |found, (part, &position)| {
                found.operand(part, ((node.span, op), position, operands[position]), steps)
            })
        })
    }

    fn operand(
        mut self,
        pattern: &Formula,
        read: (Site, usize, Operand),
        steps: &Steps,
    ) -> Option<Self> {
        let operand = read.2;
        match pattern {
            Formula::Constant(x) => {
                (operand.value == *x && is_constant(&operand, steps)).then_some(self)
            }
            Formula::Operand(at) => {
                let bound = self.variables[*at].get_or_insert(read).2;
                is_same(&bound, &operand).then_some(self)
            }
            _ => self.step(pattern, operand.from?, steps),
        }
    }

    /// The program in which the outermost operation gives the replacement. The others still run,
    /// so that their operands can be kept, but no longer raise.
    pub fn apply(&self, program: &Program) -> Program {
        let mut program = program.clone();
        for function in &mut program.functions {
            let slots = [(); 3].map(|()| fresh(function));
            function.body.rewrite(&mut |expr| self.change(expr, slots));
        }
        program
    }

    fn change(&self, expr: &mut Expr, slots: [Slot; 3]) {
        let span = expr.span;
        let (op, context, operands) = match &mut expr.kind {
            ExprKind::Apply(op, context, operands)
            | ExprKind::Unrepeatable(op, context, operands) => (*op, *context, operands),
            ExprKind::Fail(FailureKind::Exception(_)) if self.spans().contains(&span) => {
                return drop(take(expr));
            }
            _ => return,
        };
        for (slot, read) in slots.into_iter().zip(&self.variables) {
            if let Some((_, position, _)) = read.filter(|read| read.0 == (span, op)) {
                let kept = vec![assign(slot, take(&mut operands[position])), variable(slot, span)];
                operands[position].kind = ExprKind::Block(kept);
            }
        }
        if (span, op) == self.sites[0] {
            let build = |text| build(&parse(text), context, slots, span);
            let (old, mut new) = (take(expr), build(self.rule.replacement));
            if let Some(positive) = self.rule.if_positive {
                let chain = vec![build(positive), literal(0.0, context, span)];
                let test = Expr { kind: ExprKind::Compare(Comparison::Greater, chain), span };
                new = branch(test, new, old.clone());
            }
            expr.kind = ExprKind::Block(vec![old, new]);
        }
    }
}

fn is_same(a: &Operand, b: &Operand) -> bool {
    a.value.to_bits() == b.value.to_bits() && a.from.is_some() == b.from.is_some()
}

fn is_constant(operand: &Operand, steps: &Steps) -> bool {
    steps.maker(operand).is_some_and(|node| match node.op() {
        Some(op) => op == Op::Cast && is_constant(&node.operands()[0], steps),
        None => true,
    })
}

fn build(formula: &Formula, context: Context, slots: [Slot; 3], span: Span) -> Expr {
    match formula {
        Formula::Operand(at) => variable(slots[*at], span),
        Formula::Constant(x) => literal(*x, context, span),
        Formula::Result => unreachable!("no rule speaks of a result"),
        Formula::Apply(op, parts) => {
            let parts = parts.iter().map(|part| build(part, context, slots, span));
            Expr { kind: ExprKind::Apply(*op, context, parts.collect()), span }
        }
    }
}

/// The program in which the largest of the inputs that go into `exp` is first taken from each of
/// them, as in a softmax; and the operations concerned.
pub fn shift(
    subject: &Subject,
    steps: &Steps,
    suspicion: &Suspicion,
) -> Option<(Program, Vec<Span>)> {
    let powers = steps.nodes.iter().filter(|node| node.op() == Some(Op::Exp));
    let powers: Vec<_> = powers.filter(|node| node.operands()[0].from.is_none()).collect();
    let blamed = powers.iter().find(|node| node.span == suspicion.fault.site)?;
    let is_exponent =
        |&at: &usize| powers.iter().any(|it| it.operands()[0].value == suspicion.point[at]);
    let mut program = subject.program.clone();
    let function = &mut program.functions[0];
    let parameters =
        subject.floats().filter(is_exponent).map(|at| subject.coordinates[at].parameter);
    let scalars =
        parameters.map(|at| &function.parameters[at]).filter(|it| it.dimensions.is_empty());
    let slots: Vec<Slot> = scalars.map(|parameter| parameter.slot).collect();
    (slots.len() > 1).then_some(())?;
    let (span, top) = (function.span, fresh(function));
    let apply = |op, a, b| Expr { kind: ExprKind::Apply(op, blamed.context, vec![a, b]), span };
    let values = || slots.iter().map(|&slot| variable(slot, span));
    let mut parts = vec![assign(top, values().reduce(|a, b| apply(Op::Max, a, b))?)];
    let shifted = values().map(|value| apply(Op::Sub, value, variable(top, span)));
    parts.extend(slots.iter().zip(shifted).map(|(&slot, value)| assign(slot, value)));
    parts.push(take(&mut function.body));
    function.body.kind = ExprKind::Block(parts);
    Some((program, powers.iter().map(|node| node.span).collect()))
}
