//! Small pieces of code, for the rewrites of a scan.

use floatproof_ir::{Expr, ExprKind, Function, Slot, Span};
use floatproof_num::{Context, Literal};

/// A finite number.
pub fn literal(x: f64, context: Context, span: Span) -> Expr {
    let literal = Literal::parse(&format!("{x:e}")).expect("a finite number is a literal");
    Expr { kind: ExprKind::Literal(Box::new(literal), context), span }
}

pub fn integer(n: usize, span: Span) -> Expr {
    literal(n as f64, Context::INTEGER, span)
}

pub fn variable(slot: Slot, span: Span) -> Expr {
    Expr { kind: ExprKind::Variable(slot), span }
}

pub fn assign(slot: Slot, value: Expr) -> Expr {
    Expr { span: value.span, kind: ExprKind::Assign(vec![(slot, value)]) }
}

pub fn branch(condition: Expr, yes: Expr, no: Expr) -> Expr {
    Expr { span: condition.span, kind: ExprKind::If(Box::new([condition, yes, no])) }
}

/// Takes an expression out of its place, which is left with an empty statement.
pub fn take(expr: &mut Expr) -> Expr {
    Expr { kind: std::mem::replace(&mut expr.kind, ExprKind::Block(Vec::new())), span: expr.span }
}

pub fn fresh(function: &mut Function) -> Slot {
    function.slots.push("scan".into());
    Slot(function.slots.len() as u32 - 1)
}

/// The value of a literal, in binary64.
pub fn number_of(expr: &Expr) -> Option<f64> {
    let ExprKind::Literal(literal, _) = &expr.kind else { return None };
    literal.value(Context::BINARY64, 64).ok()?.as_f64()
}
