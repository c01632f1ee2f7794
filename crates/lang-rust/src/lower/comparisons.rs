//! `==`, `<` and their kin.

use floatproof_lang::builder::{Flow, Frontend, Term};
use floatproof_num::Comparison::{self, Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
use floatproof_num::Context;
use syn::BinOp;

use super::tag::{shared, truth};
use super::{Lowerer, Tag, Value};
use crate::types::Type;

/// With the method that stands for each.
pub const COMPARISONS: [(Comparison, &str); 6] = [
    (Equal, "eq"),
    (NotEqual, "ne"),
    (Less, "lt"),
    (LessEqual, "le"),
    (Greater, "gt"),
    (GreaterEqual, "ge"),
];

pub fn comparison(operator: &BinOp) -> Option<Comparison> {
    Some(match operator {
        BinOp::Eq(_) => Equal,
        BinOp::Ne(_) => NotEqual,
        BinOp::Lt(_) => Less,
        BinOp::Le(_) => LessEqual,
        BinOp::Gt(_) => Greater,
        BinOp::Ge(_) => GreaterEqual,
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        a: &Value,
        b: &Value,
        site: usize,
    ) -> Flow<Term> {
        self.b.charge(1)?;
        let (a, b) = (self.peeled(a)?, self.peeled(b)?);
        let (of, is_equality) = (self.type_of(&a), matches!(comparison, Equal | NotEqual));
        if a.term().is_some() && b.term().is_some() {
            self.has_type(&b, &of);
            let (a, b) = (self.ordinal(&a)?, self.ordinal(&b)?);
            return Ok(self.b.compare(comparison, a, b));
        }
        let owner = if is_equality { "PartialEq" } else { "PartialOrd" };
        if !self.shared.types.is_open(&of) && self.has_own(&of, owner) {
            let method = COMPARISONS.iter().find(|it| it.0 == comparison).expect("a method").1;
            return self
                .operator([owner, method], &of, &[shared(a), shared(b)], site)
                .and_then(|it| self.term(&it));
        }
        self.has_type(&b, &of);
        if of.data().is_some_and(|it| !it.derives(owner)) {
            return Err(self.unmodelled(format!("`{owner}` for `{of}`")));
        }
        let holds = self.split(&a, |this, a| {
            this.split(&b, |this, b| this.by_parts(comparison, a, b, site).map(truth))
        })?;
        self.term(&holds)
    }

    /// A number, or 0 or 1 for a truth value.
    pub(super) fn ordinal(&mut self, value: &Value) -> Flow<Term> {
        let (term, [zero, one]) = (self.term(value)?, [0, 1].map(|it| self.b.integer(it)));
        Ok(if self.type_of(value) == Type::Bool { self.b.select(term, one, zero) } else { term })
    }

    /// As a derived comparison goes: the first parts that differ decide.
    fn by_parts(
        &mut self,
        comparison: Comparison,
        a: &Value,
        b: &Value,
        site: usize,
    ) -> Flow<Term> {
        let order = match (a.tag(), b.tag()) {
            (Some(Tag::Text(Some(a))), Some(Tag::Text(Some(b)))) => a.cmp(b),
            (Some(Tag::Data(of, x)), Some(Tag::Data(_, y))) if x != y => {
                self.discriminant(of, *x)?.cmp(&self.discriminant(of, *y)?)
            }
            (
                Some(Tag::Data(..) | Tag::Tuple | Tag::Sequence(_)),
                Some(Tag::Data(..) | Tag::Tuple | Tag::Sequence(_)),
            ) => {
                let last =
                    Term::truth(comparison.holds(Some(a.parts().len().cmp(&b.parts().len()))));
                return self.in_turn(comparison, a.parts(), b.parts(), last, site);
            }
            _ => return Err(self.unexpected(a)),
        };
        Ok(Term::truth(comparison.holds(Some(order))))
    }

    fn in_turn(
        &mut self,
        comparison: Comparison,
        a: &[Value],
        b: &[Value],
        last: Term,
        site: usize,
    ) -> Flow<Term> {
        let ([x, a @ ..], [y, b @ ..]) = (a, b) else { return Ok(last) };
        let site = super::calls::mixed(site) as usize;
        // An order never asks `==`, which may be written by hand to be looser.
        let is_tie = if matches!(comparison, Equal | NotEqual) || x.term().is_some() {
            self.compare(Equal, x, y, site)?
        } else {
            let both =
                self.compare(LessEqual, x, y, site)? & self.compare(GreaterEqual, x, y, site)?;
            self.b.evaluate(Context::INTEGER, both)
        };
        let holds = self.branch(is_tie, |this, is_tie| match (is_tie, comparison) {
            (true, _) => this.in_turn(comparison, a, b, last, site).map(truth),
            (_, Equal | NotEqual) => Ok(truth(Term::truth(comparison == NotEqual))),
            _ => this.compare(comparison, x, y, site).map(truth),
        })?;
        self.term(&holds)
    }
}
