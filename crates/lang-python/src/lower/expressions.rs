//! Expressions.

use floatproof_lang::builder::{Flow, Frontend, Plantable, Term};
use floatproof_num::{Context, Literal};
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, UnaryOp};
use ruff_text_size::Ranged;

use super::names::is_call_of;
use super::services::term_of;
use super::{Lowerer, Tag, Value, tag};

impl<'c> Lowerer<'c> {
    pub(super) fn expression(&mut self, expr: &'c Expr) -> Flow<Value> {
        self.at(expr).b.charge(1)?;
        match expr {
            Expr::Name(name) => self.load_name(&name.id),
            Expr::NumberLiteral(number) => {
                self.number(number).and_then(|it| self.planted_literal(|this| this.spot(expr), it))
            }
            Expr::BooleanLiteral(it) => Ok(tag::boolean(Term::truth(it.value))),
            Expr::NoneLiteral(_) => Ok(tag::none()),
            Expr::EllipsisLiteral(_) => Ok(Value::Atom(Tag::Ellipsis)),
            Expr::StringLiteral(it) => Ok(tag::string(it.value.to_str())),
            Expr::FString(it) => self.f_string(it),
            Expr::BinOp(it) => {
                let (left, right) = (self.expression(&it.left)?, self.expression(&it.right)?);
                let op = self.operator_at(expr, it.op, [&left, &right]);
                self.at(expr).binary(op, &left, &right)
            }
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => self.condition(expr).map(tag::boolean),
            Expr::UnaryOp(it) => {
                let operand = self.expression(&it.operand)?;
                self.at(expr).unary(it.op, &operand)
            }
            Expr::BoolOp(it) => self.connective(it.op, &it.values),
            Expr::Compare(it) => self.comparison(it),
            Expr::If(it) => {
                let holds = self.condition(&it.test)?;
                self.at(expr).branch(holds, |this, holds| {
                    this.expression(if holds { &it.body } else { &it.orelse })
                })
            }
            Expr::Named(it) => {
                let value = self.expression(&it.value)?;
                self.assign(&it.target, &value).map(|()| value)
            }
            Expr::Call(call) => self.call_expression(call),
            Expr::Attribute(it) => {
                let (object, name) = (self.expression(&it.value)?, self.mangled(&it.attr));
                self.at(expr).attribute(&object, &name)
            }
            Expr::Subscript(it) => {
                let (object, index) = (self.expression(&it.value)?, self.expression(&it.slice)?);
                self.at(expr).subscript(&object, &index)
            }
            Expr::Slice(it) => {
                let bound = |it: &'c Option<Box<Expr>>| {
                    it.as_ref().map_or(Ok(tag::none()), |it| self.expression(it))
                };
                let bounds = [&it.lower, &it.upper, &it.step].into_iter().map(bound);
                Ok(Value::record(Tag::Slice, bounds.collect::<Flow<Vec<_>>>()?))
            }
            Expr::Tuple(it) => self.display(&it.elts),
            Expr::List(it) => {
                let items = self.display(&it.elts)?;
                self.list_of(&items)
            }
            Expr::Set(it) => {
                let items = self.display(&it.elts)?;
                self.at(expr).set_of(&items)
            }
            Expr::Dict(it) => self.dict_display(it),
            Expr::Lambda(it) => self.lambda(it),
            Expr::ListComp(it) => self.list_comprehension(&it.generators, &[&it.elt]),
            Expr::SetComp(it) => {
                let items = self.list_comprehension(&it.generators, &[&it.elt])?;
                self.at(expr).set_of(&items)
            }
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                let pairs = self.list_comprehension(generators, &[key, value])?;
                self.at(expr).call_with(&tag::native("dict"), [pairs])
            }
            Expr::Generator(it) => self.generator_expression(it),
            Expr::Yield(_) | Expr::YieldFrom(_) => Err(self.unmodelled("the value of `yield`")),
            Expr::Await(_) => Err(self.unmodelled("asynchronous code")),
            Expr::BytesLiteral(_) => Err(self.unmodelled("`bytes`")),
            Expr::TString(_) => Err(self.unmodelled("a template string")),
            Expr::DictComp(_) | Expr::Starred(_) | Expr::IpyEscapeCommand(_) => {
                Err(self.unmodelled("this kind of expression"))
            }
        }
    }

    /// The items of a display, as a tuple or a choice of tuples.
    pub(super) fn display(&mut self, items: &'c [Expr]) -> Flow<Value> {
        let groups = items.split_inclusive(Expr::is_starred_expr);
        let mut whole = tag::tuple([]);
        for group in groups {
            let star = group.last().and_then(Expr::as_starred_expr);
            let plain = group[..group.len() - usize::from(star.is_some())].iter();
            let plain =
                tag::tuple(plain.map(|item| self.expression(item)).collect::<Flow<Vec<_>>>()?);
            whole = self.concatenated(Tag::Tuple, &whole, &plain)?;
            if let Some(star) = star {
                let iterable = self.expression(&star.value)?;
                let spread = self.collect(&iterable)?;
                whole = self.concatenated(Tag::Tuple, &whole, &spread)?;
            }
        }
        Ok(whole)
    }

    fn number(&mut self, number: &'c ast::ExprNumberLiteral) -> Flow<Value> {
        let parse = |text: &str| {
            (text.len() <= Literal::MAX_LENGTH)
                .then(|| Literal::parse(&text.replace('_', "")))
                .flatten()
        };
        match &number.value {
            ast::Number::Int(whole) => match (whole.as_i64(), whole) {
                (Some(small), _) => Ok(self.integer(small)),
                (None, large) => {
                    let literal = parse(&large.to_string())
                        .ok_or_else(|| self.unmodelled("this long integer"))?;
                    self.b.literal(literal, Context::INTEGER).map(tag::int)
                }
            },
            &ast::Number::Float(value) => {
                let frame = &self.context.frame;
                let text = frame
                    .base
                    .and_then(|_| frame.source.file.source.text.get(number.range().to_std_range()));
                match text.filter(|_| value.is_finite() && value != 0.0).and_then(parse) {
                    Some(literal) => self.b.literal(literal, Context::BINARY64).map(tag::float),
                    None => Ok(tag::float(self.b.float(value, Context::BINARY64))),
                }
            }
            &ast::Number::Complex { real, imag } => {
                let parts =
                    [real, imag].map(|part| tag::float(self.b.float(part, Context::BINARY64)));
                self.call_with(&tag::native("complex"), parts)
            }
        }
    }

    /// Whether an expression is true.
    pub(super) fn condition(&mut self, expr: &'c Expr) -> Flow<Term> {
        match expr {
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => {
                let holds = self.condition(&it.operand)?;
                Ok(self.at(expr).b.not(holds))
            }
            Expr::BoolOp(it) => {
                let (first, rest) = it.values.split_first().expect("an operand");
                rest.iter().try_fold(self.condition(first)?, |so_far, next| {
                    let is_plain = self.is_plain(next);
                    self.at(expr).lazily(it.op, so_far, is_plain, |this| this.condition(next))
                })
            }
            _ => {
                let value = self.expression(expr)?;
                self.at(expr).truth(&value)
            }
        }
    }

    /// `first and second`, or `or`. A plain second operand needs no branch.
    fn lazily(
        &mut self,
        op: BoolOp,
        first: Term,
        is_plain: bool,
        mut second: impl FnMut(&mut Self) -> Flow<Term>,
    ) -> Flow<Term> {
        let (decisive, span) = (op == BoolOp::Or, self.b.span);
        if is_plain && self.b.known_truth(first).is_none() {
            let both = [first, second(self)?];
            return Ok(if decisive {
                self.b.at(span).or(&both)
            } else {
                self.b.at(span).and(&both)
            });
        }
        let either = self.branch(first, |this, holds| {
            if holds == decisive { Ok(Term::truth(holds)) } else { second(this) }.map(tag::boolean)
        });
        either.map(|value| term_of(&value))
    }

    /// Whether an expression only compares numbers that are at hand, so that it cannot fail.
    fn is_plain(&self, expr: &Expr) -> bool {
        let is_real =
            |it: &Expr| it.as_number_literal_expr().is_some_and(|it| !it.value.is_complex());
        match expr {
            Expr::Name(name) => self
                .context
                .frame
                .find(&name.id, false)
                .is_some_and(|(cell, _)| tag::is_number(&self.b.load(cell))),
            Expr::UnaryOp(it) if it.op == UnaryOp::USub => is_real(&it.operand),
            Expr::Compare(it) => {
                !it.ops
                    .iter()
                    .any(|op| matches!(op, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn))
                    && it.comparators.iter().chain([&*it.left]).all(|it| self.is_plain(it))
            }
            _ => is_real(expr),
        }
    }

    fn connective(&mut self, op: BoolOp, operands: &'c [Expr]) -> Flow<Value> {
        let (first, rest) = operands.split_first().expect("an operand");
        let value = self.expression(first)?;
        if rest.is_empty() {
            return Ok(value);
        }
        let holds = self.at(first).truth(&value)?;
        self.branch(holds, |this, holds| match &value {
            _ if holds != (op == BoolOp::Or) => this.connective(op, rest),
            Value::Scalar(Tag::Bool, _) => Ok(tag::boolean(Term::truth(holds))),
            _ => Ok(value.clone()),
        })
    }

    fn comparison(&mut self, it: &'c ast::ExprCompare) -> Flow<Value> {
        let left = self.expression(&it.left)?;
        self.links(it, 0, &left)
    }

    /// The comparisons of a chain from some position on.
    fn links(&mut self, it: &'c ast::ExprCompare, position: usize, left: &Value) -> Flow<Value> {
        let (op, operand) = (it.ops[position], &it.comparators[position]);
        let is_last = position + 1 == it.ops.len();
        let right = match (op, operand) {
            // The items of a set need not be known to search it.
            (CmpOp::In | CmpOp::NotIn, Expr::Set(set)) if is_last && tag::is_number(left) => {
                self.display(&set.elts)?
            }
            (CmpOp::In | CmpOp::NotIn, _) if is_last && is_call_of(operand, "globals") => {
                let (source, name) = (
                    self.context.frame.source.clone(),
                    tag::as_str(left).filter(|it| !it.starts_with("__")),
                );
                let name = name.ok_or_else(|| self.unmodelled("`globals`"))?;
                return Ok(tag::boolean(Term::truth(
                    self.global(&source, name)?.is_some() == (op == CmpOp::In),
                )));
            }
            _ => self.expression(operand)?,
        };
        let op = self.comparison_at(it, position, [left, &right]);
        let value = self.at(it).relate(op, left, &right)?;
        if is_last {
            return Ok(value);
        }
        let holds = self.truth(&value)?;
        let is_plain = matches!(value, Value::Scalar(Tag::Bool, _))
            && tag::is_number(&right)
            && it.ops[position + 1..]
                .iter()
                .all(|op| matches!(op, CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE))
            && it.comparators[position + 1..].iter().all(|operand| self.is_plain(operand));
        if is_plain {
            let rest =
                |this: &mut Self| this.links(it, position + 1, &right).map(|value| term_of(&value));
            return self.lazily(BoolOp::And, holds, true, rest).map(tag::boolean);
        }
        self.branch(holds, |this, holds| match &value {
            _ if holds => this.links(it, position + 1, &right),
            Value::Scalar(Tag::Bool, _) => Ok(tag::boolean(Term::FALSE)),
            _ => Ok(value.clone()),
        })
    }
}
