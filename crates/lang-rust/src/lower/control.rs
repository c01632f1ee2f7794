//! Branches, loops and jumps.

use floatproof_lang::builder::{Flow, Frontend, Left, Target, Term};
use floatproof_num::{Comparison, Context};
use syn::{BinOp, Expr};

use super::calls::Argument;
use super::dispatch::Method;
use super::patterns::binds_in_turn;
use super::places::Spot;
use super::tag::{scalar, truth, unit};
use super::{Label, Lowerer, Tag, Value};
use crate::address;
use crate::inference::Kind;
use crate::macros::hygienic;
use crate::types::Type;

fn has_let(condition: &Expr) -> bool {
    matches!(condition, Expr::Let(_))
        || matches!(condition, Expr::Binary(it) if matches!(it.op, BinOp::And(_)) && (has_let(&it.right) || has_let(&it.left)))
}

impl Lowerer<'_> {
    pub(super) fn condition(&mut self, expr: &'static Expr) -> Flow<Term> {
        self.typed(expr, &Type::Bool).and_then(|it| self.term(&it))
    }

    /// Goes on where a condition holds, with the variables that it binds. A loop passes
    /// `is_loop`, so that it is unrolled while its test is known.
    fn test(&mut self, condition: &'static Expr, otherwise: Target, is_loop: bool) -> Flow<()> {
        match condition {
            Expr::Let(it) => {
                let spot = self.spot(&it.expr, false, &Type::Any)?;
                if is_loop && !matches!(self.read(&spot)?, Value::Choice(_)) {
                    self.continue_while(Term::TRUE, otherwise)?;
                }
                self.matched(&it.pat, spot, Some(otherwise)).map(|it| self.declare_all(it))
            }
            Expr::Binary(it) if has_let(condition) => self
                .test(&it.left, otherwise, is_loop)
                .and_then(|()| self.test(&it.right, otherwise, is_loop)),
            _ => self.condition(condition).and_then(|holds| self.continue_while(holds, otherwise)),
        }
    }

    /// The one type of the arms of an expression.
    fn joint_type(&mut self, site: usize, arms: Vec<usize>, want: &Type) -> Type {
        let of = match self.head(want) {
            Type::Any | Type::Opaque(_) if self.scope.frame.home.is_standard() => Type::Any,
            Type::Any | Type::Opaque(_) => self.variable(site, 3, Kind::Any),
            known => known,
        };
        self.note_branches(site, arms, &of);
        of
    }

    pub(super) fn if_else(&mut self, syntax: &'static syn::ExprIf, want: &Type) -> Flow<Value> {
        let (yes, no) = (&syntax.then_branch, syntax.else_branch.as_ref().map(|it| &*it.1));
        let of = self.joint_type(
            address(syntax),
            no.map(|no| vec![address(yes), address(no)]).unwrap_or_default(),
            want,
        );
        let arm = |this: &mut Self, holds: bool| {
            let value = if holds {
                this.block(yes, &of)
            } else {
                no.map_or(Ok(unit()), |no| this.expr(no, &of))
            };
            value
                .and_then(|it| this.coerce(it, &of))
                .inspect(|_| this.note_arm(no.filter(|_| !holds).map_or(address(yes), address)))
        };
        if !has_let(&syntax.cond) {
            let holds = self.condition(&syntax.cond)?;
            return self.branch(holds, arm);
        }
        self.scope(|this, done| {
            this.scope(|this, next| {
                let value = this.nested(|this| {
                    this.test(&syntax.cond, next, false).and_then(|()| arm(this, true))
                })?;
                Err(this.b.jump(done, value))
            })?;
            arm(this, false)
        })
    }

    pub(super) fn match_arms(
        &mut self,
        syntax: &'static syn::ExprMatch,
        want: &Type,
    ) -> Flow<Value> {
        let spot = self.spot(&syntax.expr, false, &Type::Any)?;
        let arms: Vec<_> = syntax.arms.iter().filter(|it| self.enables(&it.attrs)).collect();
        let of =
            self.joint_type(address(syntax), arms.iter().map(|it| address(*it)).collect(), want);
        self.scope(|this, done| {
            for arm in arms {
                // A guard is tried again for each alternative that matches.
                let cases = match (&arm.pat, &arm.guard) {
                    (syn::Pat::Or(it), Some(_)) => it.cases.iter().collect(),
                    (pattern, _) => vec![pattern],
                };
                for case in cases {
                    if arm.guard.is_some() && binds_in_turn(case, false) {
                        return Err(this.unmodelled("a guard on nested alternatives"));
                    }
                    this.scope(|this, next| {
                        let value = this.nested(|this| {
                            this.matched(case, spot.clone(), Some(next))
                                .map(|it| this.declare_all(it))?;
                            arm.guard.iter().try_for_each(|it| this.test(&it.1, next, false))?;
                            this.typed(&arm.body, &of).inspect(|_| this.note_arm(address(arm)))
                        })?;
                        Err(this.b.jump(done, value))
                    })?;
                }
            }
            // The compiler has checked that no run gets here, which a proof must see for itself.
            Err(this.b.fail(floatproof_ir::FailureKind::Undefined("no arm matches".into())))
        })
    }

    pub(super) fn labelled(
        &mut self,
        label: &syn::Label,
        block: &'static syn::Block,
        want: &Type,
    ) -> Flow<Value> {
        let (name, of) =
            (Some(hygienic(&label.name.ident)), self.joint_type(address(block), vec![0], want));
        self.scope(|this, done| {
            this.nested(|this| {
                this.scope.labels.push(Label { name, done, next: None, of: of.clone() });
                this.block(block, &of).and_then(|it| this.coerce(it, &of))
            })
        })
    }

    /// `start` begins each trip, and may leave the loop.
    fn repeated(
        &mut self,
        label: &Option<syn::Label>,
        body: &'static syn::Block,
        of: &Type,
        mut start: impl FnMut(&mut Self, Target) -> Flow<()>,
    ) -> Flow<Value> {
        let name = label.as_ref().map(|it| hygienic(&it.name.ident));
        self.repeat(|this, done| {
            this.nested(|this| {
                start(this, done)?;
                let trip = this.scope(|this, next| {
                    this.scope.labels.push(Label {
                        name: name.clone(),
                        done,
                        next: Some(next),
                        of: of.clone(),
                    });
                    this.block(body, &Type::Any).map(|_| Value::Unset)
                });
                trip.map(drop)
            })
        })
    }

    pub(super) fn endless(&mut self, syntax: &'static syn::ExprLoop, want: &Type) -> Flow<Value> {
        let of = self.joint_type(address(syntax), vec![0], want);
        self.repeated(&syntax.label, &syntax.body, &of, |_, _| Ok(()))
            .map(|it| if let Value::Unset = it { unit() } else { it })
    }

    pub(super) fn while_loop(&mut self, syntax: &'static syn::ExprWhile) -> Flow<Value> {
        self.repeated(&syntax.label, &syntax.body, &Type::Any, |this, done| {
            this.test(&syntax.cond, done, true)
        })
        .map(|_| unit())
    }

    pub(super) fn for_loop(&mut self, syntax: &'static syn::ExprForLoop) -> Flow<Value> {
        let (source, site) = (self.expr(&syntax.expr, &Type::Any)?, address(syntax));
        let of = self.type_of(&source);
        let is_closed = of.is_standard("RangeInclusive");
        if let [Value::Scalar(_, first), Value::Scalar(_, end), ref rest @ ..] = *source.parts()
            && (of.is_standard("Range") || (is_closed && rest[0].term() == Some(Term::FALSE)))
        {
            // A plain counter is far easier on proofs than the state of an iterator.
            let (of, comparison) =
                (of.part(0), if is_closed { Comparison::LessEqual } else { Comparison::Less });
            let counter = self.b.local(scalar(&of, first));
            let start = |this: &mut Self, done| {
                let item = this.b.load(counter);
                let count = this.term(&item)?;
                let goes_on = this.b.compare(comparison, count, end);
                this.continue_while(goes_on, done)?;
                let next = this.b.evaluate(Context::INTEGER, count + 1.0);
                this.b.store(counter, scalar(&of, next));
                this.bind(&syntax.pat, Spot::Temporary(item))
            };
            return self.repeated(&syntax.label, &syntax.body, &Type::Any, start).map(|_| unit());
        }
        let iterator = self.operator(["IntoIterator", "into_iter"], &of, &[source], site)?;
        let (of, cell) = (self.type_of(&iterator), self.b.local(iterator));
        let iterator = self.borrow(&Spot::Place(cell.into(), None), true)?;
        let start = |this: &mut Self, done| {
            let next =
                this.operator(["Iterator", "next"], &of, std::slice::from_ref(&iterator), site)?;
            let goes_on = this.split(&next, |this, it| match it.tag() {
                Some(Tag::Data(..)) => Ok(truth(Term::truth(!it.parts().is_empty()))),
                _ => Err(this.unexpected(it)),
            })?;
            this.term(&goes_on).and_then(|it| this.continue_while(it, done))?;
            let item = this.split(&next, |this, it| {
                it.parts().first().cloned().ok_or_else(|| this.b.jump(done, Value::Unset))
            })?;
            this.bind(&syntax.pat, Spot::Temporary(item))
        };
        self.repeated(&syntax.label, &syntax.body, &Type::Any, start).map(|_| unit())
    }

    /// `break`, or with no `value` at all, `continue`.
    pub(super) fn leave(
        &mut self,
        label: &Option<syn::Lifetime>,
        value: Option<Option<&'static Expr>>,
    ) -> Flow<Left> {
        let name = label.as_ref().map(|it| hygienic(&it.ident));
        let found = self
            .scope
            .labels
            .iter()
            .rfind(|it| if name.is_some() { it.name == name } else { it.next.is_some() })
            .cloned();
        match (found, value) {
            (Some(Label { next: Some(next), .. }), None) => Ok(self.b.jump(next, Value::Unset)),
            (Some(Label { done, next: Some(_), .. }), Some(None)) => {
                Ok(self.b.jump(done, Value::Unset))
            }
            (Some(Label { done, of, .. }), Some(value)) => {
                value.map_or(Ok(unit()), |it| self.typed(it, &of)).map(|it| self.b.jump(done, it))
            }
            _ => Err(self.unmodelled("this jump")),
        }
    }

    pub(super) fn return_with(&mut self, value: Argument) -> Flow<Left> {
        let (end, of) = self.scope.exit.clone().ok_or_else(|| self.unmodelled("this jump"))?;
        self.argument(value, &of).map(|it| self.b.jump(end, it))
    }

    pub(super) fn question_mark(&mut self, syntax: &'static syn::ExprTry) -> Flow<Value> {
        let value = self.expr(&syntax.expr, &Type::Any)?;
        let result = self.scope.exit.as_ref().map_or(Type::Any, |it| it.1.clone());
        self.split(&value, |this, value| match value.tag() {
            Some(Tag::Data(of, variant))
                if of
                    .data()
                    .is_some_and(|it| matches!(&*it.variants[*variant].name, "Some" | "Ok")) =>
            {
                Ok(value.parts()[0].clone())
            }
            Some(Tag::Data(..)) => {
                let failure = this.call_method(
                    Spot::Temporary(value.clone()),
                    Method { name: "__residual", explicit: &[], is_on_self: false },
                    Vec::new(),
                    &result,
                    address(syntax),
                )?;
                Err(this.return_with(Argument::Given(failure))?)
            }
            _ => Err(this.unexpected(value)),
        })
    }
}
