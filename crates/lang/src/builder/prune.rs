//! Finds the terms on which the outcome of some code depends.

use rustc_hash::FxHashMap;

use super::Term;
use super::code::{Code, Statement, walk};
use super::term::Terms;

pub(super) struct Needed<'b> {
    terms: &'b Terms,
    code: &'b Code,
    /// What is copied to each variable.
    sources: FxHashMap<Term, Vec<Term>>,
    is_needed: Vec<bool>,
    count: usize,
}

impl<'b> Needed<'b> {
    pub fn find(terms: &'b Terms, code: &'b Code, block: &[Statement], results: &[Term]) -> Self {
        let mut sources = FxHashMap::<_, Vec<_>>::default();
        walk(block, &mut |statement| {
            if let Statement::Copy(hole) = statement {
                for &(target, source) in code.copies(*hole) {
                    sources.entry(target).or_default().push(source);
                }
            }
        });
        let mut needed =
            Self { terms, code, sources, is_needed: vec![false; terms.len()], count: 0 };
        results.iter().for_each(|&term| needed.add(term));
        // One pass from the end suffices, but for conditions that matter only to a later trip.
        loop {
            let count = needed.count;
            needed.block(block);
            if needed.count == count {
                return needed;
            }
        }
    }

    pub fn has(&self, term: Term) -> bool {
        self.is_needed[term.index()]
    }

    fn add(&mut self, term: Term) {
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            if !std::mem::replace(&mut self.is_needed[term.index()], true) {
                self.count += 1;
                pending.extend(&self.terms[term].operands);
                pending.extend(self.sources.get(&term).into_iter().flatten());
            }
        }
    }

    /// Whether any statement is left.
    fn block(&mut self, block: &[Statement]) -> bool {
        block.iter().rev().fold(false, |any, statement| self.statement(statement) | any)
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Compute(term) => return self.has(*term),
            Statement::Copy(hole) => {
                return self.code.copies(*hole).iter().any(|(target, _)| self.has(*target));
            }
            Statement::Require(_) => return false,
            Statement::If(condition, branches, _) => {
                if !(self.block(&branches[0]) | self.block(&branches[1])) {
                    return false;
                }
                self.add(*condition);
            }
            Statement::Scope(_, body) | Statement::Loop(body, _) => drop(self.block(body)),
            Statement::Assert(term, _) | Statement::Keep(term) => self.add(*term),
            _ => {}
        }
        true
    }
}
