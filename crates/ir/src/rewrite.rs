//! Changes the parts of an expression.

use crate::{Expr, ExprKind};

impl Expr {
    /// Lets `change` alter this expression and all within it, each after its own parts. What it
    /// puts in is not visited. It recurses, so it needs [`crate::STACK_BYTES`].
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.parts_mut().into_iter().for_each(|part| part.rewrite(change));
        change(self);
    }

    fn parts_mut(&mut self) -> Vec<&mut Self> {
        use ExprKind::*;
        match &mut self.kind {
            Bool(_) | Literal(..) | Variable(_) | Fail(_) | Unknown(_) => Vec::new(),
            Apply(.., list) | Unrepeatable(.., list) | Compare(_, list) | Call(_, list) => {
                list.iter_mut().collect()
            }
            And(list) | Or(list) | Block(list) | Array(list) => list.iter_mut().collect(),
            Wrap { value: one, .. } | Test(.., one) | Scope(_, one) | Exit(_, one) => vec![one],
            Not(one) | Assert(one) | Rank(one) => vec![one],
            MultiplyAdd(_, three) | If(three) => three.iter_mut().collect(),
            Dot(_, pairs) => pairs.iter_mut().flat_map(|(a, b)| [a, b]).collect(),
            Assign(stores) => stores.iter_mut().map(|(_, value)| value).collect(),
            While { condition, body } => vec![condition, body],
            Size { tensor, axis } => vec![tensor, axis],
            For { indices, body, .. } => {
                indices.iter_mut().map(|(_, count)| count).chain([&mut **body]).collect()
            }
            Index { tensor, indices } => indices.iter_mut().chain([&mut **tensor]).collect(),
        }
    }
}
