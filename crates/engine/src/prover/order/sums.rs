//! Order through sums that may be fused, or added in any order.

use floatproof_num::{Context, Op, Range};

use super::terms::mirrored;
use super::{Order, Term};
use crate::dag::Node;
use crate::rules::Rule;

impl Order<'_> {
    /// Whether `value <= sum`, by one term of the sum. Every way of adding is monotone in each
    /// term, and with the others lowered to zero it gives that term, rounded.
    pub(super) fn by_terms(&mut self, value: Term, sum: Term) -> bool {
        let Some(id) = sum.node.filter(|_| sum.scale.abs() == 1.0) else { return false };
        let signed = |id| Term::from(id).times(sum.scale);
        match self.dag[id] {
            Node::Sum(_, context) => {
                let terms = Vec::from_iter(self.dag.terms(id).iter().copied().map(signed));
                let is_negative = |term: &&Term| self.range(**term).lo < 0.0;
                let negative = Vec::from_iter(terms.iter().filter(is_negative).copied());
                let candidates = match negative.len() {
                    _ if Rule::OtherTerms.is_broken() => terms,
                    0 => terms,
                    1 => negative,
                    _ => Vec::new(),
                };
                candidates
                    .into_iter()
                    .any(|term| self.under_rounded(value, term, context, sum.scale))
            }
            Node::Apply(Op::Fma, context, [x, y, z]) => {
                let is_square = x == y && sum.scale > 0.0;
                let (x, y) = (self.range(signed(x)), self.range(y.into()));
                (is_square || Range::apply_real(Op::Mul, &[x, y]).lo >= 0.0)
                    && self.under_rounded(value, signed(z), context, sum.scale)
            }
            _ => false,
        }
    }

    /// Whether a value is at most the rounding of a term, in a context that `sign` may mirror.
    fn under_rounded(&mut self, value: Term, term: Term, context: Context, sign: f64) -> bool {
        let how = (context.precision, mirrored(context.rounding, sign));
        (self.fits(value, context.precision) && self.at_most(value, term))
            || self
                .unrounded(value)
                .is_some_and(|(exact, own)| own == how && self.at_most(exact, term))
    }
}
