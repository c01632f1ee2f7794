//! Statements.

use floatproof_lang::builder::{Flow, Frontend, Left, Target};
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::frames::Context;
use super::unwind::Exit;
use super::{Lowerer, Sink, Value, tag};

impl<'c> Lowerer<'c> {
    /// Statements that may not yield.
    pub(super) fn block(&mut self, body: &'c [Stmt]) -> Flow<()> {
        self.statements(body, &mut |this, _| Err(this.unmodelled("`yield` within `try` or `with`")))
    }

    /// `yields` takes what a generator gives.
    pub(super) fn statements(&mut self, body: &'c [Stmt], yields: &mut Sink<'_, 'c>) -> Flow<()> {
        body.iter().try_for_each(|stmt| self.statement(stmt, yields))
    }

    fn statement(&mut self, stmt: &'c Stmt, yields: &mut Sink<'_, 'c>) -> Flow<()> {
        self.at(stmt).b.charge(1)?;
        match stmt {
            Stmt::Expr(it) => self.expression_statement(&it.value, yields),
            Stmt::Assign(it) => {
                let value = self.expression(&it.value)?;
                it.targets.iter().try_for_each(|target| self.assign(target, &value))
            }
            Stmt::AnnAssign(it) => it.value.iter().try_for_each(|value| {
                let value = self.expression(value)?;
                self.assign(&it.target, &value)
            }),
            Stmt::AugAssign(it) => self.augment(it),
            Stmt::Delete(it) => it.targets.iter().try_for_each(|target| self.delete(target)),
            Stmt::Return(it) => {
                let value =
                    it.value.as_ref().map_or(Ok(tag::none()), |value| self.expression(value))?;
                let exit = self.context.returns.clone();
                Err(self.at(stmt).leave(exit, value))
            }
            Stmt::Break(_) => Err(self.leave(self.context.breaks.clone(), Value::Unset)),
            Stmt::Continue(_) => Err(self.leave(self.context.continues.clone(), Value::Unset)),
            Stmt::If(it) => {
                self.if_statement(Some(&it.test), &it.body, &it.elif_else_clauses, yields)
            }
            Stmt::While(it) => self.while_loop(it, yields),
            Stmt::For(it) if !it.is_async => self.for_loop(it, yields),
            Stmt::With(it) if !it.is_async => self.with(&it.items, &it.body),
            Stmt::Match(it) => self.match_statement(it, yields),
            Stmt::Try(it) if !it.is_star => self.try_statement(it),
            Stmt::Raise(it) => Err(self.raise_statement(it)),
            Stmt::Assert(it) => {
                let holds = self.condition(&it.test)?;
                // Unless the failure is caught, it matters little what making the message does.
                if let Some(message) = &it.msg
                    && self.may_catch("AssertionError")?
                {
                    let fails = self.b.not(holds);
                    self.when(fails, |this| this.expression(message).map(drop))?;
                }
                self.at(stmt).assert(holds)
            }
            Stmt::FunctionDef(it) => self.define_function(it),
            Stmt::ClassDef(it) => self.define_class(it),
            Stmt::Import(it) => self.import(it),
            Stmt::ImportFrom(it) => self.import_from(it),
            Stmt::TypeAlias(it) => {
                let value = self.expression(&it.value)?;
                self.assign(&it.name, &value)
            }
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => Ok(()),
            Stmt::For(_) | Stmt::With(_) => Err(self.unmodelled("asynchronous code")),
            Stmt::Try(_) => Err(self.unmodelled("`except*`")),
            Stmt::IpyEscapeCommand(_) => Err(self.unmodelled("an IPython command")),
        }
    }

    fn expression_statement(&mut self, expr: &'c Expr, yields: &mut Sink<'_, 'c>) -> Flow<()> {
        match expr {
            Expr::StringLiteral(_) => Ok(()),
            Expr::Yield(it) => {
                let value =
                    it.value.as_ref().map_or(Ok(tag::none()), |value| self.expression(value))?;
                yields(self.at(expr), value)
            }
            Expr::YieldFrom(it) => {
                let iterable = self.expression(&it.value)?;
                self.for_each(&iterable, yields)
            }
            _ => self.expression(expr).map(drop),
        }
    }

    fn if_statement(
        &mut self,
        test: Option<&'c Expr>,
        body: &'c [Stmt],
        rest: &'c [ast::ElifElseClause],
        yields: &mut Sink<'_, 'c>,
    ) -> Flow<()> {
        let Some(test) = test else { return self.statements(body, yields) };
        let holds = self.condition(test)?;
        let arm = |this: &mut Self, holds| {
            match (holds, rest) {
                (true, _) => this.statements(body, yields)?,
                (false, [next, rest @ ..]) => {
                    this.if_statement(next.test.as_ref(), &next.body, rest, yields)?
                }
                (false, []) => {}
            }
            Ok(Value::Unset)
        };
        self.at(test).branch(holds, arm).map(drop)
    }

    fn while_loop(&mut self, it: &'c ast::StmtWhile, yields: &mut Sink<'_, 'c>) -> Flow<()> {
        let trips = |this: &mut Self, broken: Option<Target>, yields: &mut Sink<'_, 'c>| {
            let trip = |this: &mut Self, done| {
                let holds = this.condition(&it.test)?;
                // `while True` has no test of its own: a `break` is what ends it.
                if !it.test.is_literal_expr() || this.b.known_truth(holds) != Some(true) {
                    this.at(&*it.test).continue_while(holds, done)?;
                }
                this.trip(&it.body, broken.unwrap_or(done), yields)
            };
            this.at(&*it.test).repeat(trip).map(drop)
        };
        if it.orelse.is_empty() {
            return trips(self, None, yields);
        }
        let whole = self.scope(|this, broken| {
            trips(this, Some(broken), yields)?;
            this.statements(&it.orelse, yields).map(|()| Value::Unset)
        });
        whole.map(drop)
    }

    fn for_loop(&mut self, it: &'c ast::StmtFor, yields: &mut Sink<'_, 'c>) -> Flow<()> {
        let iterable = self.expression(&it.iter)?;
        let whole = self.at(&*it.iter).scope(|this, broken| {
            this.for_each(&iterable, &mut |this, item| {
                this.assign(&it.target, &item)?;
                this.trip(&it.body, broken, yields)
            })?;
            this.statements(&it.orelse, yields).map(|()| Value::Unset)
        });
        whole.map(drop)
    }

    fn trip(&mut self, body: &'c [Stmt], broken: Target, yields: &mut Sink<'_, 'c>) -> Flow<()> {
        let trip = self.scope(|this, next| {
            let exit = |target| Some(Exit { target, guards: this.context.guards.clone() });
            let context =
                Context { breaks: exit(broken), continues: exit(next), ..this.context.clone() };
            this.within(context, |this| this.statements(body, yields)).map(|()| Value::Unset)
        });
        trip.map(drop)
    }

    fn raise_statement(&mut self, it: &'c ast::StmtRaise) -> Left {
        let mut raise = || -> Flow<()> {
            let exception = match (&it.exc, self.context.handling.clone()) {
                (Some(exception), _) => self.expression(exception)?,
                (None, Some(exception)) => exception,
                (None, None) => return Err(self.raise("RuntimeError")),
            };
            if let Some(cause) = &it.cause {
                let cause = self.expression(cause)?;
                self.split_do(&cause, |this, cause| match tag::is_none(cause) {
                    true => Ok(()),
                    false => this.as_exception(cause).map(drop),
                })?;
            }
            self.at(it).split_do(&exception, |this, exception| {
                let exception = this.as_exception(exception)?;
                Err(this.throw(&exception))
            })
        };
        raise().expect_err("every alternative is thrown")
    }
}
