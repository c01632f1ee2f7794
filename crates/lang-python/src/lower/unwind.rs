//! Leaving `try` and `with` blocks, by a jump or by an exception.
//!
//! The blocks around an operation are known where it stands, so its exception goes straight to
//! the clause that catches it, and each `finally` on the way is lowered there and then.

use std::rc::Rc;

use floatproof_lang::builder::{Cell, Flow, Frontend, Left, Target, Term};
use ruff_python_ast::{self as ast, ExceptHandler, Stmt};

use super::frames::Context;
use super::{Lowerer, Tag, Value, exceptions, numpy, tag};

/// The innermost block that takes an interest in what leaves it.
pub(super) type Guards<'c> = Option<Rc<Guard<'c>>>;

pub(super) struct Guard<'c> {
    role: Role<'c>,
    outer: Context<'c>,
}

pub(super) enum Role<'c> {
    /// Its target takes a [`Tag::Mark`] of the clause, with the exception.
    Catch(&'c [ExceptHandler], Target),
    /// Its target takes the exceptions of these types.
    Expect(Value, Target),
    Finally(&'c [Stmt]),
    /// A context manager, and where to go on if it swallows an exception.
    Manage(Value, Target),
    /// What is in force outside a block that sets NumPy's state.
    Restore(numpy::State),
    /// An input whose making raises is not covered.
    Reject,
    /// An `except` clause deletes this name, if it has one.
    Handle(Option<&'c str>),
    /// A generator, with the variable of its state. It turns `StopIteration` into `RuntimeError`.
    Generator(Cell),
}

/// Where `return`, `break` or `continue` goes, and the blocks that are open there.
#[derive(Clone)]
pub(super) struct Exit<'c> {
    pub target: Target,
    pub guards: Guards<'c>,
}

impl<'c> Lowerer<'c> {
    pub(super) fn guarded<X>(&mut self, role: Role<'c>, body: impl FnOnce(&mut Self) -> X) -> X {
        let guards = Some(Rc::new(Guard { role, outer: self.context.clone() }));
        self.within(Context { guards, ..self.context.clone() }, body)
    }

    /// Goes on outside a block, for the rest of a path that ends in `body`.
    fn outside(
        &mut self,
        context: Context<'c>,
        body: impl FnOnce(&mut Self) -> Flow<Left>,
    ) -> Left {
        let state = self.numpy.clone();
        let (Ok(left) | Err(left)) = self.within(context, body);
        self.numpy = state;
        left
    }

    pub(super) fn leave(&mut self, exit: Option<Exit<'c>>, value: Value) -> Left {
        let Some(exit) = exit else { return self.unmodelled("a jump from this place") };
        let is_open_there =
            |guard: &Rc<Guard<'c>>| exit.guards.as_ref().is_some_and(|it| Rc::ptr_eq(it, guard));
        let Some(guard) = self.context.guards.clone().filter(|guard| !is_open_there(guard)) else {
            return self.b.jump(exit.target, value);
        };
        self.outside(guard.outer.clone(), |this| {
            this.clean_up(&guard.role)?;
            Ok(this.leave(Some(exit), value))
        })
    }

    /// What a block does when it is left with no exception.
    pub(super) fn clean_up(&mut self, role: &Role<'c>) -> Flow<()> {
        match role {
            Role::Finally(body) => self.block(body)?,
            Role::Manage(manager, _) => {
                drop(self.special(manager, "__exit__", [(); 3].map(|()| tag::none()))?)
            }
            Role::Restore(state) => self.numpy = state.clone(),
            Role::Expect(..) => return Err(self.unmodelled("a jump out of this `with`")),
            Role::Handle(Some(name)) => self.store_name(name, Value::Unset)?,
            Role::Catch(..) | Role::Reject | Role::Handle(None) | Role::Generator(_) => {}
        }
        Ok(())
    }

    /// Ends the path with an exception, which is no choice.
    pub(super) fn throw(&mut self, exception: &Value) -> Left {
        let Some(guard) = self.context.guards.clone() else {
            let failure = self.failure(exception);
            return self.b.fail(failure);
        };
        let (context, span) =
            (Context { handling: Some(exception.clone()), ..guard.outer.clone() }, self.b.span);
        self.outside(context, |this| {
            match &guard.role {
                Role::Catch(_, target) | Role::Expect(_, target) => {
                    if let Some(clause) = this.clause_for(&guard.role, exception)? {
                        return Ok(this
                            .b
                            .jump(*target, Value::record(Tag::Mark(clause), [exception.clone()])));
                    }
                }
                Role::Manage(manager, target) => {
                    let arguments = [
                        this.type_of(exception)?,
                        exception.clone(),
                        tag::opaque("a traceback is not modelled"),
                    ];
                    let answer =
                        this.special(manager, "__exit__", arguments)?.unwrap_or_else(tag::none);
                    let is_swallowed = this.truth(&answer)?;
                    this.when(is_swallowed, |this| Err(this.b.jump(*target, Value::Unset)))?;
                }
                Role::Reject => return Ok(this.b.reject()),
                Role::Generator(state) => {
                    this.b.store(*state, super::iteration::STARTED);
                    if this.is_exception_of(exception, &tag::native("StopIteration"))? {
                        return Ok(this.raise("RuntimeError"));
                    }
                }
                role => this.clean_up(role)?,
            }
            this.b.span = span;
            Ok(this.throw(exception))
        })
    }

    fn clause_for(&mut self, role: &Role<'c>, exception: &Value) -> Flow<Option<usize>> {
        match role {
            Role::Catch(clauses, _) => {
                for (position, ExceptHandler::ExceptHandler(clause)) in clauses.iter().enumerate() {
                    let types =
                        clause.type_.as_ref().map(|types| self.expression(types)).transpose()?;
                    if types.map_or(Ok(true), |types| self.is_exception_of(exception, &types))? {
                        return Ok(Some(position));
                    }
                }
                Ok(None)
            }
            Role::Expect(types, _) => Ok(self.is_exception_of(exception, types)?.then_some(0)),
            _ => Ok(None),
        }
    }

    /// Whether some block around would catch a native exception.
    pub(super) fn may_catch(&mut self, name: &str) -> Flow<bool> {
        self.has_guard(name, |_| false)
    }

    fn has_guard(&mut self, name: &str, also: fn(&Role<'c>) -> bool) -> Flow<bool> {
        let mut next = self.context.guards.clone();
        while let Some(guard) = next {
            let clause = |this: &mut Self| this.clause_for(&guard.role, &exceptions::caused(name));
            if also(&guard.role) || self.within(guard.outer.clone(), clause)?.is_some() {
                return Ok(true);
            }
            next = guard.outer.guards.clone();
        }
        Ok(false)
    }

    /// Does what an `assert` statement does.
    pub(super) fn assert(&mut self, holds: Term) -> Flow<()> {
        let acts =
            |role: &Role<'c>| matches!(role, Role::Finally(_) | Role::Manage(..) | Role::Reject);
        if !self.has_guard("AssertionError", acts)? {
            return self.b.assert(holds);
        }
        self.guard(holds, |this| this.raise("AssertionError"))?;
        self.b.assert(Term::TRUE)
    }

    pub(super) fn try_statement(&mut self, it: &'c ast::StmtTry) -> Flow<()> {
        if it.finalbody.is_empty() {
            return self.attempt(it);
        }
        self.guarded(Role::Finally(&it.finalbody), |this| this.attempt(it))?;
        self.block(&it.finalbody)
    }

    fn attempt(&mut self, it: &'c ast::StmtTry) -> Flow<()> {
        let whole = self.scope(|this, done| {
            let caught = this.scope(|this, catch| {
                this.guarded(Role::Catch(&it.handlers, catch), |this| this.block(&it.body))?;
                this.block(&it.orelse)?;
                Err(this.b.jump(done, Value::Unset))
            })?;
            this.split(&caught, |this, caught| {
                let Value::Record(Tag::Mark(clause), exception) = caught else {
                    unreachable!("only `throw` jumps here")
                };
                this.handle(&it.handlers[*clause], &exception[0]).map(|()| Value::Unset)
            })
        });
        whole.map(drop)
    }

    fn handle(
        &mut self,
        ExceptHandler::ExceptHandler(clause): &'c ExceptHandler,
        exception: &Value,
    ) -> Flow<()> {
        let name = clause.name.as_deref();
        name.iter().try_for_each(|name| self.store_name(name, exception.clone()))?;
        let context = Context { handling: Some(exception.clone()), ..self.context.clone() };
        self.within(context, |this| {
            this.guarded(Role::Handle(name), |this| this.block(&clause.body))
        })?;
        self.clean_up(&Role::Handle(name))
    }
}
