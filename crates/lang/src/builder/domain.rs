//! Derives a precondition from the guards in a body.
//!
//! The precondition is the body itself, cut short wherever its answer is settled. It answers false
//! only on a run that is sure to be of no interest, and the body keeps its guards. So a proof over
//! the inputs that it covers is a proof over all inputs.

use floatproof_ir::{FailureKind, Label, Span};
use rustc_hash::FxHashMap;

use super::Term;
use super::code::{Block, Statement};

/// The answer of every run from some point on, if they agree.
type Fate = Option<bool>;

/// A property covers the runs that reach an assertion, or fail. Another function covers those
/// that it does not refuse on purpose. `None` covers everything.
pub(super) fn precondition(body: &[Statement], is_property: bool) -> Option<Block> {
    let mut domain = Domain { is_property, labels: FxHashMap::default() };
    let (mut block, fate) = domain.block(body, Some(!is_property));
    block.push(Statement::Answer(!is_property));
    (fate != Some(true)).then_some(block)
}

struct Domain {
    is_property: bool,
    /// The fate after each scope.
    labels: FxHashMap<Label, Fate>,
}

impl Domain {
    fn block(&mut self, block: &[Statement], after: Fate) -> (Block, Fate) {
        let (mut kept, mut fate) = (Vec::new(), after);
        for statement in block.iter().rev() {
            let (statement, before) = self.statement(statement, fate);
            fate = before;
            match before {
                Some(answer) => kept = vec![Statement::Answer(answer)],
                None => kept.push(statement),
            }
        }
        kept.reverse();
        (kept, fate)
    }

    /// The fate before a statement, and what stands for it if that is not settled.
    fn statement(&mut self, statement: &Statement, after: Fate) -> (Statement, Fate) {
        let fate = match statement {
            Statement::Compute(_) | Statement::Copy(_) | Statement::Keep(_) => after,
            Statement::If(condition, branches, span) => {
                let [(yes, a), (no, b)] = [0, 1].map(|side| self.block(&branches[side], after));
                let statement = Statement::If(*condition, Box::new([yes, no]), *span);
                return (statement, a.filter(|_| a == b));
            }
            Statement::Scope(label, body) => {
                self.labels.insert(*label, after);
                let (body, fate) = self.block(body, after);
                return (Statement::Scope(*label, body), fate);
            }
            Statement::Exit(label) => self.labels[label],
            Statement::Assert(..) if self.is_property => Some(true),
            Statement::Assert(holds, span) => return only_if(*holds, *span, after),
            Statement::Require(holds) => return only_if(*holds, Span::default(), after),
            Statement::Fail(FailureKind::Raised(_) | FailureKind::Assertion, _) => {
                Some(self.is_property)
            }
            // A loop cannot be unrolled before the precondition has bounded its inputs.
            Statement::Loop(..) => return (Statement::Answer(true), Some(true)),
            Statement::Fail(..) | Statement::Unknown(..) => Some(true),
            Statement::Reject(_) => Some(false),
            Statement::Answer(answer) => Some(*answer),
        };
        (statement.clone(), fate)
    }
}

fn only_if(holds: Term, span: Span, after: Fate) -> (Statement, Fate) {
    let branches = Box::new([Vec::new(), vec![Statement::Answer(false)]]);
    let fate = if holds == Term::TRUE { after } else { after.filter(|answer| !answer) };
    (Statement::If(holds, branches, span), fate)
}
