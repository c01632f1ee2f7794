//! `with` statements.

use floatproof_lang::builder::{Flow, Frontend, Term};
use ruff_python_ast::{Stmt, WithItem};

use super::unwind::Role;
use super::{Lowerer, Value, numpy, tag};

/// The block of a `with`, given what `as` binds.
type Body<'a, 'c> = &'a dyn Fn(&mut Lowerer<'c>, Value) -> Flow<()>;

impl<'c> Lowerer<'c> {
    pub(super) fn with(&mut self, items: &'c [WithItem], body: &'c [Stmt]) -> Flow<()> {
        let Some((item, rest)) = items.split_first() else { return self.block(body) };
        let manager = self.expression(&item.context_expr)?;
        self.at(item).split_do(&manager, |this, manager| {
            this.manage(manager, &|this, entered| {
                item.optional_vars.iter().try_for_each(|target| this.assign(target, &entered))?;
                this.with(rest, body)
            })
        })
    }

    fn manage(&mut self, manager: &Value, body: Body<'_, 'c>) -> Flow<()> {
        let unusable = || tag::opaque("the value of this context manager is not modelled");
        if let Some(state) = numpy::enter(self, manager)? {
            let outer = std::mem::replace(&mut self.numpy, state);
            let outcome = self.guarded(Role::Restore(outer.clone()), |this| body(this, unusable()));
            self.numpy = outer;
            return outcome;
        }
        match tag::as_made(manager) {
            Some(("pytest.raises", arguments)) => {
                let ([types], []) = arguments.bind(self, ["expected_exception"], [])?;
                self.expect(types, true, &|this| body(this, unusable()))
            }
            Some(("contextlib.suppress", arguments)) => {
                self.expect(tag::tuple(arguments.positional), false, &|this| {
                    body(this, tag::none())
                })
            }
            Some(("warnings.catch_warnings", arguments))
                if arguments
                    .keyword("action")
                    .is_some_and(|it| tag::as_str(it).is_none_or(|it| it == "error")) =>
            {
                Err(self.unmodelled("turning warnings into errors"))
            }
            Some(("contextlib.nullcontext" | "warnings.catch_warnings", _)) => {
                body(self, unusable())
            }
            _ => self.manage_by_methods(manager, body),
        }
    }

    /// Catches exceptions of some types. If one `is_required`, a block without it fails.
    fn expect(
        &mut self,
        types: Value,
        is_required: bool,
        body: &dyn Fn(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        self.scope(|this, caught| {
            this.guarded(Role::Expect(types, caught), body)?;
            if is_required {
                this.b.assert(Term::FALSE)?;
            }
            Ok(Value::Unset)
        })?;
        if is_required { self.b.assert(Term::TRUE) } else { Ok(()) }
    }

    fn manage_by_methods(&mut self, manager: &Value, body: Body<'_, 'c>) -> Flow<()> {
        let entered = match self.class_attribute(manager, "__exit__") {
            Some(_) => self.special(manager, "__enter__", [])?,
            None => None,
        };
        let entered = entered.ok_or_else(|| self.unmodelled_on("`with` on", manager))?;
        let whole = self.scope(|this, swallowed| {
            let role = || Role::Manage(manager.clone(), swallowed);
            this.guarded(role(), |this| body(this, entered))?;
            this.clean_up(&role()).map(|()| Value::Unset)
        });
        whole.map(drop)
    }
}
