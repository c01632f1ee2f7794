//! The parameters of the function, and what restricts them.

use floatproof_ir::Scalar;
use floatproof_num::{Comparison, Context};
use rustc_hash::FxHashSet;

use super::code::Statement;
use super::term::{Definition, Operation, Sort};
use super::{Builder, Flow, Frontend, Tag, Term, Value};
use crate::Layout;

impl<T: Tag> Builder<'_, T> {
    /// Adds a parameter, which ranges over the finite values of its type. `name` is its path in
    /// the source's arguments, such as `x`, `p.lat` or `v[0]`.
    pub fn input(&mut self, name: &str, scalar: Scalar) -> Term {
        let sort = if let Scalar::Number(context) = scalar { context.into() } else { Sort::Truth };
        let operation = Operation::Input(self.parameters.len());
        let term = self.terms.add(Definition::new(operation, &[], sort, self.span));
        self.parameters.push((name.into(), scalar, term));
        term
    }

    /// The position of a term among the parameters, if it is one.
    pub fn position(&self, term: Term) -> Option<usize> {
        if let Operation::Input(at) = self.terms[term].operation { Some(at) } else { None }
    }

    /// The parameters that a term is computed from, as far as no paths have joined between.
    pub fn inputs_of(&self, term: Term) -> Vec<Term> {
        self.origins(term).filter(|&it| self.position(it).is_some()).collect()
    }

    /// Whether a term is computed from one that is set where paths join or a loop goes round.
    pub fn follows_a_join(&self, term: Term) -> bool {
        self.origins(term).any(|it| matches!(self.terms[it].operation, Operation::Copied))
    }

    /// A term, and all that it is computed from.
    fn origins(&self, term: Term) -> impl Iterator<Item = Term> {
        let (mut pending, mut seen) = (vec![term], FxHashSet::default());
        std::iter::from_fn(move || {
            let term = std::iter::from_fn(|| pending.pop()).find(|&it| seen.insert(it))?;
            pending.extend(&self.terms[term].operands);
            Some(term)
        })
    }

    /// Covers only the inputs that meet a condition, such as the range of their type. It belongs
    /// to the precondition alone, so it must come before the body is lowered.
    pub fn require(&mut self, holds: Term) {
        self.code.push(Statement::Require(holds));
    }

    /// Requires `low <= value <= high`.
    pub fn require_within(&mut self, value: Term, low: Term, high: Term) {
        for (a, b) in [(low, value), (value, high)] {
            let holds = self.compare(Comparison::LessEqual, a, b);
            self.require(holds);
        }
    }

    /// An input that is one of some options, as a new integer parameter says.
    pub fn choose(
        &mut self,
        name: &str,
        options: &[(Value<T>, Layout)],
    ) -> Flow<(Value<T>, Layout)> {
        if let [only] = options {
            return Ok(only.clone());
        }
        let position = self.parameters.len();
        let selector = self.input(name, Scalar::Number(Context::INTEGER));
        let [first, last] = [0, options.len() as i64 - 1].map(|end| self.integer(end));
        self.require_within(selector, first, last);
        let (values, options): (Vec<_>, _) = options.iter().cloned().unzip();
        Ok((self.element(&values, selector)?, Layout::Choice { position, options }))
    }

    /// Goes on only with the inputs that meet a condition, as `assume` does.
    pub fn assume(&mut self, holds: Term) -> Flow<()> {
        self.guard(holds, Self::reject)
    }
}
