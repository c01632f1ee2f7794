//! Writes statements and terms as expressions of the IR.

use dashu_base::UnsignedAbs;
use floatproof_ir::{Expr, ExprKind, FailureKind, Slot, Span};
use floatproof_num::{Constant, Context, Literal, Number, Op};
use rustc_hash::FxHashMap;

use super::Term;
use super::code::{Code, ROOT, Statement};
use super::prune::Needed;
use super::term::{Operation, Terms};

pub(super) struct Emitter<'b> {
    terms: &'b Terms,
    code: &'b Code,
    is_property: bool,
    /// For what has no source of its own.
    span: Span,
    slots: FxHashMap<Term, Slot>,
}

impl<'b> Emitter<'b> {
    pub fn new(terms: &'b Terms, code: &'b Code, is_property: bool, span: Span) -> Self {
        Self { terms, code, is_property, span, slots: FxHashMap::default() }
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn slot(&mut self, term: Term) -> Slot {
        let next = Slot(self.slots.len() as u32);
        *self.slots.entry(term).or_insert(next)
    }

    /// A whole body or precondition, without what neither its outcome nor `results` depend on.
    pub fn root(&mut self, block: &[Statement], results: &[Term]) -> Expr {
        let needed = Needed::find(self.terms, self.code, block, results);
        let body = self.block(block, &needed);
        Expr { kind: ExprKind::Scope(ROOT, Box::new(self.group(body))), span: self.span }
    }

    fn group(&self, statements: Vec<Expr>) -> Expr {
        Expr { kind: ExprKind::Block(statements), span: self.span }
    }

    fn block(&mut self, block: &[Statement], needed: &Needed<'_>) -> Vec<Expr> {
        block.iter().filter_map(|statement| self.statement(statement, needed)).collect()
    }

    fn statement(&mut self, statement: &Statement, needed: &Needed<'_>) -> Option<Expr> {
        let exit = |label, kind, span| ExprKind::Exit(label, Box::new(Expr { kind, span }));
        let nothing = || ExprKind::Block(Vec::new());
        let (kind, span) = match statement {
            Statement::Compute(term) if needed.has(*term) => {
                let value = self.definition(*term);
                (ExprKind::Assign(vec![(self.slot(*term), value)]), self.terms[*term].span)
            }
            Statement::Compute(_) | Statement::Require(_) | Statement::Keep(_) => return None,
            Statement::Copy(hole) => (self.copies(self.code.copies(*hole), needed)?, self.span),
            Statement::If(condition, branches, span) => {
                let [yes, no] = [0, 1].map(|side| self.block(&branches[side], needed));
                if yes.is_empty() && no.is_empty() {
                    return None;
                }
                let parts = [self.operand(*condition), self.group(yes), self.group(no)];
                (ExprKind::If(Box::new(parts)), *span)
            }
            Statement::Scope(label, body) => {
                let body = self.block(body, needed);
                (ExprKind::Scope(*label, Box::new(self.group(body))), self.span)
            }
            Statement::Loop(body, span) => {
                let (body, condition) =
                    (self.block(body, needed), Box::new(self.operand(Term::TRUE)));
                (ExprKind::While { condition, body: Box::new(self.group(body)) }, *span)
            }
            Statement::Exit(label) => (exit(*label, nothing(), self.span), self.span),
            Statement::Answer(holds) => (exit(ROOT, ExprKind::Bool(*holds), self.span), self.span),
            Statement::Reject(span) if self.is_property => (exit(ROOT, nothing(), *span), *span),
            Statement::Reject(span) => {
                (ExprKind::Fail(FailureKind::Raised("UnsatisfiedAssumption".into())), *span)
            }
            Statement::Assert(holds, span) => {
                (ExprKind::Assert(Box::new(self.operand(*holds))), *span)
            }
            Statement::Fail(kind, span) => (ExprKind::Fail(kind.clone()), *span),
            Statement::Unknown(reason, span) => (ExprKind::Unknown(reason.clone()), *span),
        };
        Some(Expr { kind, span })
    }

    fn copies(&mut self, copies: &[(Term, Term)], needed: &Needed<'_>) -> Option<ExprKind> {
        let copies = copies.iter().filter(|(target, _)| needed.has(*target));
        let copies: Vec<_> =
            copies.map(|&(to, from)| (self.slot(to), self.operand(from))).collect();
        (!copies.is_empty()).then_some(ExprKind::Assign(copies))
    }

    pub fn operand(&mut self, term: Term) -> Expr {
        if self.terms.is_constant(term) {
            return self.definition(term);
        }
        Expr { kind: ExprKind::Variable(self.slot(term)), span: self.terms[term].span }
    }

    fn definition(&mut self, term: Term) -> Expr {
        let definition = &self.terms[term];
        let span = if term.as_truth().is_some() { self.span } else { definition.span };
        let mut operands: Vec<Expr> =
            definition.operands.iter().map(|&x| self.operand(x)).collect();
        let three = |operands: Vec<Expr>| operands.try_into().expect("three operands");
        let kind = match definition.operation {
            Operation::Truth(holds) => ExprKind::Bool(holds),
            Operation::Exact(context) => {
                exactly(definition.known.as_ref().expect("a constant"), context, span)
            }
            Operation::Literal(ref literal, context) => ExprKind::Literal(literal.clone(), context),
            Operation::Input(_) | Operation::Copied => ExprKind::Variable(self.slot(term)),
            Operation::Apply(op, context) => ExprKind::Apply(op, context, operands),
            Operation::Unrepeatable(op, context) => ExprKind::Unrepeatable(op, context, operands),
            Operation::Wrap { bits, signed } => {
                ExprKind::Wrap { bits, signed, value: Box::new(operands.remove(0)) }
            }
            Operation::MultiplyAdd(context) => ExprKind::MultiplyAdd(context, three(operands)),
            Operation::Dot(context) => {
                let mut all = operands.into_iter();
                ExprKind::Dot(context, std::iter::from_fn(|| all.next().zip(all.next())).collect())
            }
            Operation::Compare(comparison) => ExprKind::Compare(comparison, operands),
            Operation::Test(test, context) => {
                ExprKind::Test(test, context, Box::new(operands.remove(0)))
            }
            Operation::Not => ExprKind::Not(Box::new(operands.remove(0))),
            Operation::And => ExprKind::And(operands),
            Operation::Or => ExprKind::Or(operands),
            Operation::Select => ExprKind::If(three(operands)),
        };
        Expr { kind, span }
    }
}

fn exactly(value: &Number, context: Context, span: Span) -> ExprKind {
    let literal = |literal| ExprKind::Literal(Box::new(literal), context);
    let negative = value.to_f64().is_sign_negative();
    match value.as_rational().map(|ratio| ratio.into_parts()) {
        Some((numerator, denominator)) => {
            let (numerator, base, exponent) = (numerator.unsigned_abs(), 10u8.into(), 0.into());
            literal(Literal::Scaled { negative, numerator, denominator, base, exponent })
        }
        None if value.is_nan() => literal(Literal::Constant(Constant::Nan)),
        None => {
            let kind = literal(Literal::Constant(Constant::Infinity));
            if negative {
                ExprKind::Apply(Op::Neg, context, vec![Expr { kind, span }])
            } else {
                kind
            }
        }
    }
}
