//! Visits the parts of an expression.

use crate::{Expr, ExprKind};

impl Expr {
    /// Shows `visit` this expression and all within it, each before its own parts.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            visit(expr);
            push_children(expr, &mut pending);
        }
    }

    /// The expressions directly within this one, from left to right.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = Vec::new();
        push_children(self, &mut parts);
        parts
    }
}

pub(crate) fn push_children<'a>(expr: &'a Expr, out: &mut Vec<&'a Expr>) {
    use ExprKind::*;
    match &expr.kind {
        Bool(_) | Literal(..) | Variable(_) | Fail(_) | Unknown(_) => {}
        Apply(_, _, all) | Unrepeatable(_, _, all) | Compare(_, all) | Call(_, all) => {
            out.extend(all)
        }
        And(all) | Or(all) | Block(all) | Array(all) => out.extend(all),
        Wrap { value, .. } | Test(_, _, value) | Scope(_, value) | Exit(_, value) => {
            out.push(value)
        }
        Not(value) | Assert(value) | Rank(value) => out.push(value),
        MultiplyAdd(_, three) | If(three) => out.extend(three.iter()),
        Dot(_, pairs) => out.extend(pairs.iter().flat_map(|(a, b)| [a, b])),
        Assign(stores) => out.extend(stores.iter().map(|(_, value)| value)),
        While { condition: a, body: b } | Size { tensor: a, axis: b } => out.extend([&**a, &**b]),
        For { indices, body, .. } => out.extend(indices.iter().map(|(_, n)| n).chain([&**body])),
        Index { tensor, indices } => out.extend(indices.iter().chain([&**tensor])),
    }
}
