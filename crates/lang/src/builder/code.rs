//! The statements that have been written so far.

use floatproof_ir::{FailureKind, Label, Span};

use super::Term;

/// Names a list of copies. The list is filled in later, once every path to a join is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hole(usize);

#[derive(Clone, Debug)]
pub(super) enum Statement {
    Compute(Term),
    /// Reads every source, and only then sets every target.
    Copy(Hole),
    /// The branches for true and for false.
    If(Term, Box<[Block; 2]>, Span),
    Scope(Label, Block),
    Exit(Label),
    /// Repeats until an exit or a failure leaves it.
    Loop(Block, Span),
    Assert(Term, Span),
    Fail(FailureKind, Span),
    Unknown(String, Span),
    Reject(Span),
    /// Part of the precondition, and not of the body.
    Require(Term),
    /// Has a term computed, though nothing uses it.
    Keep(Term),
    /// Ends a precondition.
    Answer(bool),
}

pub(super) type Block = Vec<Statement>;

/// The scope of a whole body or precondition.
pub(super) const ROOT: Label = Label(0);

#[derive(Clone, Default)]
pub(super) struct Code {
    /// What runs before all else.
    pub prelude: Block,
    /// The innermost block that is open.
    pub block: Block,
    /// How many blocks are open around it.
    pub depth: usize,
    /// How many statements were ever written.
    pub written: usize,
    /// Each as a target and its source.
    copies: Vec<Vec<(Term, Term)>>,
    labels: u32,
}

impl Code {
    pub fn push(&mut self, statement: Statement) {
        self.written += 1;
        self.block.push(statement);
    }

    pub fn hole(&mut self) -> Hole {
        let hole = Hole(self.copies.len());
        self.copies.push(Vec::new());
        self.block.push(Statement::Copy(hole));
        hole
    }

    pub fn copy(&mut self, hole: Hole, target: Term, source: Term) {
        self.copies[hole.0].push((target, source));
    }

    pub fn copies(&self, hole: Hole) -> &[(Term, Term)] {
        &self.copies[hole.0]
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// Starts a block, and returns the one around it for [`Self::close`].
    pub fn open(&mut self) -> Block {
        self.depth += 1;
        std::mem::take(&mut self.block)
    }

    pub fn close(&mut self, outer: Block) -> Block {
        self.depth -= 1;
        std::mem::replace(&mut self.block, outer)
    }
}

/// Shows `visit` each statement in order, and each before those within it.
pub(super) fn walk<'b>(block: &'b [Statement], visit: &mut impl FnMut(&'b Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::If(_, branches, _) => branches.iter().for_each(|branch| walk(branch, visit)),
            Statement::Scope(_, body) | Statement::Loop(body, _) => walk(body, visit),
            _ => {}
        }
    }
}
