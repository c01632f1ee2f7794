//! Branches, loops and exceptions. Where paths meet, only what is true on all of them is kept.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};
use ruff_text_size::Ranged;

use super::value::Value;
use super::{Checker, Locals};

/// From this round of a loop on, a variable that still changes is forgotten.
const PATIENCE: usize = 3;

/// The variables at the `break`s and the `continue`s of one loop.
#[derive(Default)]
pub(super) struct Jumps {
    left: Option<Locals>,
    continued: Option<Locals>,
}

/// A variable that one path has not set cannot be read on it.
fn join(a: Option<Locals>, b: Option<Locals>) -> Option<Locals> {
    let Some(b) = b else { return a };
    let Some(mut a) = a else { return Some(b) };
    for (name, value) in b {
        a.entry(name).and_modify(|known| *known = known.join(&value)).or_insert(value);
    }
    Some(a)
}

impl<'a> Checker<'a> {
    pub(super) fn control(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::If(statement) => {
                let rest =
                    statement.elif_else_clauses.iter().map(|c| (c.test.as_ref(), &c.body[..]));
                self.branches(
                    [(Some(&*statement.test), &statement.body[..])].into_iter().chain(rest),
                );
            }
            Stmt::Match(statement) => {
                self.expr(&statement.subject);
                self.forget(|names| {
                    statement.cases.iter().for_each(|case| names.visit_pattern(&case.pattern))
                });
                self.alternatives(statement.cases.iter().map(|case| &case.body[..]));
            }
            Stmt::For(statement) => {
                let (_, item) = self.expr(&statement.iter).iterated();
                self.repeat(&statement.body, &statement.orelse, |this| {
                    this.assign(&statement.target, item.clone())
                });
            }
            Stmt::While(statement) => {
                self.repeat(&statement.body, &statement.orelse, |this| {
                    drop(this.expr(&statement.test))
                });
            }
            Stmt::Try(statement) => self.attempt(statement),
            Stmt::With(statement) => self.with(statement),
            Stmt::Assert(statement) if self.test(&statement.test) == Some(false) => {
                self.frame.locals = None;
            }
            Stmt::Raise(_) => self.frame.locals = None,
            Stmt::Return(statement) => self.leave(statement),
            Stmt::Break(_) | Stmt::Continue(_) => {
                let locals = self.frame.locals.take();
                self.frame.jumps += 1;
                if let Some(jumps) = self.frame.loops.last_mut() {
                    let gathered = if statement.is_break_stmt() {
                        &mut jumps.left
                    } else {
                        &mut jumps.continued
                    };
                    *gathered = join(gathered.take(), locals);
                }
            }
            _ => {}
        }
    }

    fn leave(&mut self, statement: &ast::StmtReturn) {
        let value = statement.value.as_ref().map_or(Value::None, |value| self.expr(value));
        if let (Some(promised), Some(source)) = (&self.frame.promised, &statement.value) {
            self.frame.bindings.clone().conform_result(&mut self.rules, promised, &value);
            self.report(&**source);
        }
        self.give(value);
    }

    /// Ends this path with the function's result.
    pub(super) fn give(&mut self, value: Value) {
        if self.frame.locals.take().is_some() {
            let earlier = self.frame.returned.take();
            self.frame.returned =
                Some(earlier.map_or(value.clone(), |earlier| earlier.join(&value)));
            self.frame.jumps += 1;
        }
    }

    pub(super) fn snapshot(&mut self) -> Option<Locals> {
        self.spend(self.frame.locals.as_ref().map_or(0, |locals| locals.len() / 8));
        self.frame.locals.clone()
    }

    /// Does what may not happen. If it jumps away, what follows may not happen either.
    pub(super) fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (doubt, jumps) = (self.doubt, self.frame.jumps);
        self.doubt += 1;
        let result = work(self);
        self.doubt = doubt + usize::from(self.frame.jumps > jumps);
        result
    }

    /// The variables after a block that may not run. Those of the frame stay as they were.
    fn aside(&mut self, body: &'a [Stmt]) -> Option<Locals> {
        let before = self.snapshot();
        self.perhaps(|this| this.block(body));
        std::mem::replace(&mut self.frame.locals, before)
    }

    fn alternatives(&mut self, bodies: impl Iterator<Item = &'a [Stmt]>) {
        let ends = bodies.fold(None, |ends, body| join(ends, self.aside(body)));
        self.frame.locals = join(ends, self.frame.locals.take());
    }

    fn branches(&mut self, clauses: impl Iterator<Item = (Option<&'a Expr>, &'a [Stmt])>) {
        let (mut ends, mut is_open) = (None, false);
        for (test, body) in clauses {
            match test.map_or(Some(true), |test| self.test(test)) {
                Some(false) => continue,
                Some(true) if is_open => self.perhaps(|this| this.block(body)),
                Some(true) => self.block(body),
                None => {
                    (ends, is_open) = (join(ends, self.aside(body)), true);
                    continue;
                }
            }
            break;
        }
        self.frame.locals = join(ends, self.frame.locals.take());
    }

    /// Goes round until the variables at the head stay the same, and so hold for every round.
    fn repeat(&mut self, body: &'a [Stmt], otherwise: &'a [Stmt], head: impl Fn(&mut Self)) {
        let (doubt, mut left) = (self.doubt, None);
        for round in 1.. {
            let (entry, start) = (self.snapshot(), self.reports.len());
            self.frame.loops.push(Jumps::default());
            head(self);
            self.block(body);
            self.doubt = doubt;
            let jumps = self.frame.loops.pop().unwrap_or_default();
            left = join(left, jumps.left);
            let mut next = join(entry.clone(), join(self.frame.locals.take(), jumps.continued));
            let mut is_stable = true;
            for (name, value) in next.iter_mut().flatten() {
                if entry.as_ref().and_then(|entry| entry.get(name)).is_some_and(|old| old != value)
                {
                    is_stable = false;
                    if round >= PATIENCE {
                        *value = Value::Unknown;
                    }
                }
            }
            self.frame.locals = next;
            if is_stable && self.fuel > 0 {
                break;
            }
            self.drop_doubtful(start, doubt);
            if self.fuel == 0 {
                break;
            }
        }
        self.block(otherwise);
        self.frame.locals = join(self.frame.locals.take(), left);
    }

    /// Runs a body that may be cut short, and gives the variables at any point where it is.
    fn guarded(&mut self, body: &'a [Stmt], expects_error: bool) -> Option<Locals> {
        let (mut before, caught) = (self.snapshot(), self.caught);
        let names = super::Names::of(|names| names.visit_body(body));
        self.spend(names.size);
        for name in &names.bound {
            before.as_mut()?.entry(name.clone()).and_modify(|value| *value = Value::Unknown);
        }
        self.caught |= expects_error;
        self.block(body);
        self.caught = caught;
        before
    }

    fn attempt(&mut self, statement: &'a ast::StmtTry) {
        let clauses =
            || statement.handlers.iter().map(|ExceptHandler::ExceptHandler(clause)| clause);
        let catches = |kinds: &Expr| {
            let kinds = self.text(kinds);
            ["ValueError", "IndexError", "TypeError", "AxisError", "Exception"]
                .iter()
                .any(|kind| kinds.contains(kind))
        };
        let expects_error = clauses().any(|clause| clause.type_.as_deref().is_none_or(catches));
        let interrupted = self.guarded(&statement.body, expects_error);
        self.block(&statement.orelse);
        let mut ends = std::mem::replace(&mut self.frame.locals, interrupted);
        for clause in clauses() {
            clause.name.iter().for_each(|name| self.set(&name.id, Value::Unknown));
            ends = join(ends, self.aside(&clause.body));
        }
        self.frame.locals = ends;
        self.block(&statement.finalbody);
    }

    fn with(&mut self, statement: &'a ast::StmtWith) {
        let mut expects_error = false;
        for item in &statement.items {
            self.expr(&item.context_expr);
            item.optional_vars.iter().for_each(|target| self.assign(target, Value::Unknown));
            let manager = self.text(&item.context_expr).to_ascii_lowercase();
            expects_error |=
                ["raises", "warns", "suppress"].iter().any(|word| manager.contains(word));
        }
        if expects_error {
            let interrupted = self.guarded(&statement.body, true);
            self.frame.locals = join(self.frame.locals.take(), interrupted);
        } else {
            self.block(&statement.body);
        }
    }

    pub(super) fn text(&self, node: impl Ranged) -> &'a str {
        &self.modules[self.frame.module].file.source.text[node.range()]
    }
}
