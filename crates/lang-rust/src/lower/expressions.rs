//! Expressions.

use floatproof_lang::builder::{Flow, Frontend, Term};
use syn::{BinOp, Expr, UnOp};

use super::calls::Argument;
use super::comparisons::comparison;
use super::dispatch::Method;
use super::numbers::Operator;
use super::paths::Item;
use super::places::{Spot, member_name};
use super::statements::attributes;
use super::tag::{truth, unit};
use super::{Lowerer, Tag, Value};
use crate::address;
use crate::inference::Kind;
use crate::items::Space;
use crate::types::{Shape, Type, USIZE};

type List = syn::punctuated::Punctuated<Expr, syn::Token![,]>;

impl Lowerer<'_> {
    /// An expression whose type is declared.
    pub(super) fn typed(&mut self, expr: &'static Expr, of: &Type) -> Flow<Value> {
        self.expr(expr, of).and_then(|it| self.coerce(it, of))
    }

    /// `want` is the type that the value will be coerced to, as far as it is known.
    pub(super) fn expr(&mut self, expr: &'static Expr, want: &Type) -> Flow<Value> {
        self.at(expr, |this| this.evaluate(expr, &this.head(want)))
            .inspect_err(|_| self.note_cut(expr))
    }

    fn written_list(&self, list: &'static List) -> Vec<Argument> {
        list.iter().filter(|it| self.enables(attributes(it))).map(Argument::Written).collect()
    }

    fn evaluate(&mut self, expr: &'static Expr, want: &Type) -> Flow<Value> {
        let site = address(expr);
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.expr(expr, want)
            }
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                self.spot(expr, false, want).and_then(|it| self.read(&it))
            }
            Expr::Lit(it) => self.literal(&it.lit, want),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. })
                if let Expr::Lit(it) = bare(expr) =>
            {
                self.negated_literal(&it.lit, want)
            }
            Expr::Unary(it) => {
                let operand = self.expr(
                    &it.expr,
                    if matches!(*it.expr, Expr::Lit(_)) { want } else { &Type::Any },
                )?;
                self.unary(matches!(it.op, UnOp::Neg(_)), &operand, site)
            }
            Expr::Binary(it) => self.binary(it),
            Expr::Cast(it) => self.cast_expression(it),
            Expr::Assign(it) => {
                let of = self.variable(site, 4, Kind::Any);
                let value = self.expr(
                    &it.right,
                    if self.scope.frame.home.is_standard() { &Type::Any } else { &of },
                )?;
                self.assign(&it.left, value).map(|()| unit())
            }
            Expr::Reference(it) => {
                let hint = Some(self.head(&want.part(0))).filter(|it| {
                    want.is_reference() && it.shape().is_none() && !matches!(it, Type::Variable(_))
                });
                let spot =
                    self.spot(&it.expr, it.mutability.is_some(), &hint.unwrap_or(Type::Any))?;
                self.borrow(&spot, it.mutability.is_some())
            }
            Expr::Tuple(it) => {
                let hint = |position| {
                    if want.shape() == Some(Shape::Tuple) { want.part(position) } else { Type::Any }
                };
                let parts = self
                    .written_list(&it.elems)
                    .into_iter()
                    .enumerate()
                    .map(|(at, it)| self.argument(it, &hint(at)));
                parts.collect::<Flow<Vec<_>>>().map(|it| Value::record(Tag::Tuple, it))
            }
            Expr::Array(it) => {
                let of = self.element_type(site, want);
                let items =
                    self.written_list(&it.elems).into_iter().map(|it| self.argument(it, &of));
                items.collect::<Flow<_>>().map(|items| array(of, items))
            }
            Expr::Repeat(it) => {
                let of = self.element_type(site, want);
                let (item, count) = (self.typed(&it.expr, &of)?, self.expr(&it.len, &USIZE)?);
                let count = self.known_size(&count)?;
                self.b.charge(count).map(|()| array(of, vec![item; count]))
            }
            Expr::Struct(it) => self.structure(it, want),
            Expr::Range(it) => self.range(it),
            Expr::Call(it) => match &*it.func {
                Expr::Path(path) if self.local(path)?.is_none() => {
                    match self.item(path.qself.as_ref(), &path.path, Space::Value)? {
                        Item::Function(function, _) if function.signature().is_none() => {
                            self.call_result(it, want)
                        }
                        item => self.call_item(&item, self.written_list(&it.args), want, site),
                    }
                }
                _ => self.call_result(it, want),
            },
            Expr::MethodCall(it) => {
                let (name, explicit) = (
                    it.method.to_string(),
                    self.arguments(&self.scope.frame.clone(), it.turbofish.as_ref()),
                );
                let spot = self.spot(&it.receiver, self.may_mutate(&name), &Type::Any)?;
                let is_on_self =
                    matches!(&*it.receiver, Expr::Path(it) if it.path.is_ident("self"));
                let method = Method { name: &name, explicit: &explicit, is_on_self };
                self.call_method(spot, method, self.written_list(&it.args), want, site)
            }
            Expr::Closure(it) => self.closure(it, want),
            Expr::Macro(it) => self.nested(|this| this.invocation(&it.mac, want)),
            Expr::Block(syn::ExprBlock { label: Some(label), block, .. }) => {
                self.labelled(label, block, want)
            }
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Const(syn::ExprConst { block, .. }) => self.block(block, want),
            Expr::If(it) => self.if_else(it, want),
            Expr::Match(it) => self.match_arms(it, want),
            Expr::Loop(it) => self.endless(it, want),
            Expr::While(it) => self.while_loop(it),
            Expr::ForLoop(it) => self.for_loop(it),
            Expr::Break(it) => Err(self.leave(&it.label, Some(it.expr.as_deref()))?),
            Expr::Continue(it) => Err(self.leave(&it.label, None)?),
            Expr::Return(it) => Err(self.return_with(
                it.expr.as_deref().map_or(Argument::Given(unit()), Argument::Written),
            )?),
            Expr::Try(it) => self.question_mark(it),
            Expr::Unsafe(_) => Err(self.unmodelled("`unsafe`")),
            Expr::Async(_) | Expr::Await(_) => Err(self.unmodelled("`async`")),
            _ => Err(self.unmodelled("this expression")),
        }
    }

    fn call_result(&mut self, call: &'static syn::ExprCall, want: &Type) -> Flow<Value> {
        let callee = self.expr(&call.func, &Type::Any)?;
        self.call_value(&callee, &self.written_list(&call.args), want, address(call))
    }

    fn element_type(&mut self, site: usize, want: &Type) -> Type {
        if want.is_sequence() && want.part(0) != Type::Any {
            want.part(0)
        } else {
            self.variable(site, 5, Kind::Any)
        }
    }

    fn assign(&mut self, left: &'static Expr, value: Value) -> Flow<()> {
        match left {
            Expr::Infer(_) => Ok(()),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
                if elems.len() == value.parts().len() =>
            {
                elems
                    .iter()
                    .zip(value.parts())
                    .try_for_each(|(left, value)| self.assign(left, value.clone()))
            }
            _ if self.may_be_moved(left, &value) => {
                Err(self.unmodelled("an assignment to a variable that a closure may own"))
            }
            _ => self.spot(left, true, &Type::Any).and_then(|it| self.write(&it, value)),
        }
    }

    fn structure(&mut self, syntax: &'static syn::ExprStruct, want: &Type) -> Flow<Value> {
        let item = self.item(syntax.qself.as_ref(), &syntax.path, Space::Type)?;
        let Item::Variant(of, variant) = item else { return Err(self.unmodelled("this struct")) };
        let names = &of.data().expect("a variant's type").variants[variant].fields;
        let enabled: Vec<_> = syntax.fields.iter().filter(|it| self.enables(&it.attrs)).collect();
        let given = enabled.into_iter().filter_map(|field| {
            Some((
                names.iter().position(|it| it.0 == member_name(&field.member))?,
                Argument::Written(&field.expr),
            ))
        });
        for field in &syntax.fields {
            if let syn::Member::Named(word) = &field.member {
                self.note_word(address(word), word);
            }
        }
        let value = self.construct(&of, variant, given, want)?;
        let Some(rest) = &syntax.rest else { return Ok(value) };
        let rest = self.typed(rest, &of)?;
        if rest.parts().len() != names.len() {
            return Ok(rest);
        }
        let parts = value
            .parts()
            .iter()
            .zip(rest.parts())
            .map(|(own, other)| if let Value::Unset = own { other } else { own }.clone());
        Ok(Value::record(Tag::Data(of, variant), parts))
    }

    fn range(&mut self, syntax: &'static syn::ExprRange) -> Flow<Value> {
        let is_closed = matches!(syntax.limits, syn::RangeLimits::Closed(_));
        let name = match (syntax.start.is_some(), syntax.end.is_some(), is_closed) {
            (true, true, false) => "Range",
            (true, true, true) => "RangeInclusive",
            (true, false, _) => "RangeFrom",
            (false, true, false) => "RangeTo",
            (false, true, true) => "RangeToInclusive",
            (false, false, _) => "RangeFull",
        };
        let of = self.variable(address(syntax), 6, Kind::Any);
        let ends = syntax
            .start
            .iter()
            .chain(&syntax.end)
            .map(|it| self.typed(it, &of))
            .collect::<Flow<Vec<_>>>()?;
        let tag = Tag::Data(self.standard_type(name, (!ends.is_empty()).then_some(of)), 0);
        Ok(Value::record(
            tag,
            ends.into_iter().chain((name == "RangeInclusive").then(|| truth(Term::FALSE))),
        ))
    }

    fn binary(&mut self, syntax: &'static syn::ExprBinary) -> Flow<Value> {
        let (syn::ExprBinary { left, op, right, .. }, site) = (syntax, address(syntax));
        if let BinOp::And(_) | BinOp::Or(_) = op {
            let (first, decisive) = (self.condition(left)?, matches!(op, BinOp::Or(_)));
            return self.branch(first, |this, holds| {
                if holds == decisive { Ok(Term::truth(holds)) } else { this.condition(right) }
                    .map(truth)
            });
        }
        let (operator, assigns) = match (Operator::of(op), comparison(op)) {
            (Some(found), _) => found,
            (_, Some(comparison)) => {
                let (a, b) = (self.expr(left, &Type::Any)?, self.expr(right, &Type::Any)?);
                let comparison = self.comparison_at(op, comparison, [&a, &b]);
                return self.compare(comparison, &a, &b, site).map(truth);
            }
            _ => return Err(self.unmodelled("this operator")),
        };
        if !assigns {
            let (a, b) = (self.expr(left, &Type::Any)?, self.expr(right, &Type::Any)?);
            let operator = self.operator_at(op, operator, [&a, &b]);
            return self.arithmetic(operator, &a, &b, site);
        }
        let (spot, b) = self.assigned_operands(syntax)?;
        let a = self.read(&spot)?;
        if self.is_primitive(&a) && self.is_primitive(&b) {
            let operator = self.operator_at(op, operator, [&a, &b]);
            let value = self.arithmetic(operator, &a, &b, site)?;
            return self.write(&spot, value).map(|()| unit());
        }
        let (owner, method) = (
            format!("{}Assign", operator.name),
            format!("{}_assign", operator.name.to_lowercase()),
        );
        let target = self.borrow(&spot, true)?;
        self.operator([&owner, &method], &self.type_of(&a), &[target, b], site)
    }

    /// The two sides of `+=` or its kin. The right comes first only if both are numbers, which
    /// an earlier pass must find out where the order can matter.
    fn assigned_operands(&mut self, syntax: &'static syn::ExprBinary) -> Flow<(Spot, Value)> {
        let overloaded = self.variable(address(syntax), 7, Kind::Any);
        if overloaded == Type::Bool {
            return Ok((
                self.spot(&syntax.left, true, &Type::Any)?,
                self.expr(&syntax.right, &Type::Any)?,
            ));
        }
        let b = self.expr(&syntax.right, &Type::Any)?;
        let spot = self.spot(&syntax.left, true, &Type::Any)?;
        let is_compound = |it: &Value| matches!(it, Value::Record(..) | Value::Choice(_));
        if !is_plain(&syntax.left) && (is_compound(&b) || is_compound(&self.read(&spot)?)) {
            self.unify(&overloaded, &Type::Bool);
            self.guess()?;
        }
        Ok((spot, b))
    }

    /// Calls the method of a standard trait that some syntax stands for.
    pub(super) fn operator(
        &mut self,
        method: [&str; 2],
        of: &Type,
        arguments: &[Value],
        site: usize,
    ) -> Flow<Value> {
        if self.shared.types.is_open(of) {
            return self.pending(Type::Any);
        }
        let found = self.call_standard(of, method, arguments, site)?;
        found.ok_or_else(|| {
            self.unmodelled(format!("`{}` for `{}`", method[0], self.shared.types.resolved(of)))
        })
    }

    fn cast_expression(&mut self, syntax: &'static syn::ExprCast) -> Flow<Value> {
        let (to, mut inner) = (self.annotation(&syntax.ty), &*syntax.expr);
        while let Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) = inner
        {
            inner = expr;
        }
        if let Expr::Block(_) | Expr::Const(_) | Expr::Macro(_) = inner {
            let value = self.expr(&syntax.expr, &Type::Any)?;
            self.shared.types.doubt(&self.type_of(&value));
            return self.cast(&value, &to);
        }
        // A bare literal takes the type that it is cast to, if it is of that kind.
        if let Expr::Lit(it) = inner {
            self.literal(&it.lit, &to)?;
        }
        let spot: Spot = self.spot(&syntax.expr, false, &Type::Any)?;
        self.read(&spot).and_then(|it| self.cast(&it, &to))
    }
}

fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            bare(expr)
        }
        _ => expr,
    }
}

/// Whether it names one place, whenever it is evaluated.
fn is_plain(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => is_plain(expr),
        other => matches!(other, Expr::Path(_)),
    }
}

pub fn array(of: Type, items: Vec<Value>) -> Value {
    Value::record(Tag::Sequence(Shape::Array.of([of, Type::Constant(items.len() as i64)])), items)
}
