//! The targets of assignments and of `del`.

use floatproof_lang::builder::{Flow, Frontend};
use ruff_python_ast::{self as ast, Expr};

use super::guesses::Guess;
use super::{Lowerer, Tag, Value, numpy, tag};

impl<'c> Lowerer<'c> {
    pub(super) fn assign(&mut self, target: &'c Expr, value: &Value) -> Flow<()> {
        match target {
            Expr::Name(name) => self.store_name(&name.id, value.clone()),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.at(target).unpack(elts, value)
            }
            Expr::Attribute(it) => {
                let (object, name) = (self.expression(&it.value)?, self.mangled(&it.attr));
                self.at(target).store_attribute(&object, &name, value)
            }
            Expr::Subscript(it) => {
                let (object, index) = (self.expression(&it.value)?, self.expression(&it.slice)?);
                self.at(target).store_subscript(&object, &index, value)
            }
            _ => Err(self.unmodelled("this target of an assignment")),
        }
    }

    fn unpack(&mut self, targets: &'c [Expr], value: &Value) -> Flow<()> {
        let star = targets.iter().position(Expr::is_starred_expr);
        if star.is_none() {
            self.hint(value, Guess::Tuple(targets.len()));
        }
        // Python takes one item too many from an iterator, and no more.
        let items = self.take(value, star.map_or(targets.len() + 1, |_| usize::MAX))?;
        let parts = self.split(&items, |this, items| {
            this.spread(items.parts(), targets.len(), star).ok_or_else(|| this.raise("ValueError"))
        })?;
        targets.iter().zip(parts.parts()).try_for_each(|(target, part)| {
            self.assign(target.as_starred_expr().map_or(target, |it| &it.value), part)
        })
    }

    /// A tuple of `count` parts, of which the one at `star` is a list of the items left over.
    pub(super) fn spread(
        &mut self,
        items: &[Value],
        count: usize,
        star: Option<usize>,
    ) -> Option<Value> {
        let mut items = items.to_vec();
        if let Some((star, extra)) = star.zip((items.len() + 1).checked_sub(count)) {
            let rest: Vec<_> = items.drain(star..star + extra).collect();
            items.insert(star, self.list(rest));
        }
        (items.len() == count).then(|| tag::tuple(items))
    }

    pub(super) fn augment(&mut self, it: &'c ast::StmtAugAssign) -> Flow<()> {
        let combine = |this: &mut Self, old: &Value| {
            let operand = this.expression(&it.value)?;
            let op = this.operator_at(it, it.op, [old, &operand]);
            this.at(it).in_place(op, old, &operand)
        };
        match &*it.target {
            Expr::Attribute(target) => {
                let (object, name) = (self.expression(&target.value)?, self.mangled(&target.attr));
                let old = self.at(target).attribute(&object, &name)?;
                let new = combine(self, &old)?;
                self.at(target).store_attribute(&object, &name, &new)
            }
            Expr::Subscript(target) => {
                let (object, index) =
                    (self.expression(&target.value)?, self.expression(&target.slice)?);
                let old = self.at(target).subscript(&object, &index)?;
                let new = combine(self, &old)?;
                self.at(target).store_subscript(&object, &index, &new)
            }
            target => {
                let old = self.expression(target)?;
                let new = combine(self, &old)?;
                self.assign(target, &new)
            }
        }
    }

    pub(super) fn delete(&mut self, target: &'c Expr) -> Flow<()> {
        match target {
            Expr::Name(name) => {
                self.load_name(&name.id)?;
                self.store_name(&name.id, Value::Unset)
            }
            Expr::Tuple(targets) => targets.iter().try_for_each(|target| self.delete(target)),
            Expr::Subscript(it) => {
                let (object, index) = (self.expression(&it.value)?, self.expression(&it.slice)?);
                let method = self.at(target).attribute(&object, "__delitem__")?;
                self.call_with(&method, [index]).map(drop)
            }
            _ => Err(self.unmodelled("`del` of an attribute")),
        }
    }

    pub(super) fn store_subscript(
        &mut self,
        object: &Value,
        index: &Value,
        value: &Value,
    ) -> Flow<()> {
        let stored = self.split_all(&[object.clone(), index.clone()], &mut |this, operands| {
            let (object, index) = (&operands[0], &operands[1]);
            match object {
                Value::Reference(Tag::List, cell) => this.store_item(*cell, index, value)?,
                Value::Reference(Tag::Dict, cell) => this.insert(*cell, index, value)?,
                Value::Record(Tag::Tuple, _) => return Err(this.raise("TypeError")),
                _ if tag::is_number(object) => return Err(this.misuse(object, Guess::List(1))),
                _ if this
                    .special(object, "__setitem__", [index.clone(), value.clone()])?
                    .is_some() => {}
                _ => this.split_do(value, |this, value| {
                    let stored = numpy::store_subscript(this, object, index, value)?;
                    stored.ok_or_else(|| this.unmodelled_on("assigning to an item of", object))
                })?,
            }
            Ok(Value::Unset)
        });
        stored.map(drop)
    }
}
