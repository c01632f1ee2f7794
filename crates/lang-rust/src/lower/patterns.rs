//! Patterns.

use std::rc::Rc;

use floatproof_lang::builder::{Flow, Frontend, Left, Target, Term};
use floatproof_num::Comparison;
use syn::Pat;

use super::paths::Item;
use super::places::{Spot, member_name};
use super::{Lowerer, Tag, Value};
use crate::address;
use crate::items::{Definition, Form, Space};
use crate::macros::hygienic;
use crate::types::{Shape, Type};

/// A variable with whether it is `mut`, and its value.
pub type Binding = (&'static syn::Ident, bool, Value);

struct Match {
    /// Where the runs that do not match go.
    otherwise: Option<Target>,
    bindings: Vec<Binding>,
}

impl Lowerer<'_> {
    pub(super) fn declare(&mut self, name: Rc<str>, is_mutable: bool, value: Value) {
        let value =
            if is_mutable { Value::Reference(Tag::Cell, self.b.local(value)) } else { value };
        self.scope.variables.push((name, value));
    }

    pub(super) fn declare_all(&mut self, bindings: Vec<Binding>) {
        for (name, is_mutable, value) in bindings {
            self.note_variable(name, self.type_of(&value));
            self.declare(hygienic(name).into(), is_mutable, value);
        }
    }

    pub(super) fn bind(&mut self, pattern: &'static Pat, spot: Spot) -> Flow<()> {
        self.matched(pattern, spot, None).map(|it| self.declare_all(it))
    }

    pub(super) fn matched(
        &mut self,
        pattern: &'static Pat,
        spot: Spot,
        otherwise: Option<Target>,
    ) -> Flow<Vec<Binding>> {
        let mut state = Match { otherwise, bindings: Vec::new() };
        self.pattern(pattern, spot, None, &mut state).map(|()| state.bindings)
    }

    fn mismatch(&mut self, state: &Match) -> Left {
        match state.otherwise {
            Some(target) => self.b.jump(target, Value::Unset),
            None => self.b.unknown("a pattern does not match"),
        }
    }

    fn require(&mut self, holds: Term, state: &Match) -> Flow<()> {
        self.guard(holds, |this| this.mismatch(state))
    }

    /// The one alternative of a value that `suits`.
    fn narrowed(
        &mut self,
        spot: &Spot,
        state: &Match,
        suits: impl Fn(&Value) -> bool,
    ) -> Flow<Value> {
        let value = self.read(spot)?;
        let value = self.split(&value, |this, it| match it {
            Value::Record(..) if suits(it) => Ok(it.clone()),
            Value::Record(..) => Err(this.mismatch(state)),
            _ => Err(this.unexpected(it)),
        })?;
        if let Value::Choice(_) = value {
            Err(self.unmodelled("a pattern on a slice of no fixed length"))
        } else {
            Ok(value)
        }
    }

    /// `mode` is the kind of reference that has been looked through, by which variables are bound.
    fn pattern(
        &mut self,
        pattern: &'static Pat,
        mut spot: Spot,
        mut mode: Option<Shape>,
        state: &mut Match,
    ) -> Flow<()> {
        self.b.charge(1)?;
        let named =
            if let Pat::Ident(it) = pattern { self.named_constant(&it.ident) } else { None };
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => return Ok(()),
            Pat::Paren(it) => return self.pattern(&it.pat, spot, mode, state),
            Pat::Type(it) => return self.pattern(&it.pat, spot, mode, state),
            Pat::Or(it) => return self.alternatives(it, &spot, mode, state),
            Pat::Reference(it) => {
                let target = self.read(&spot).and_then(|it| self.target(&it))?;
                return self.pattern(&it.pat, target, None, state);
            }
            Pat::Ident(it)
                if named.is_none()
                    && state.otherwise.is_some()
                    && it.ident.to_string().starts_with(char::is_uppercase) =>
            {
                return Err(self.unmodelled(format!(
                    "`{}`, which may be a constant from elsewhere,",
                    it.ident
                )));
            }
            Pat::Ident(it) if named.is_none() => {
                it.subpat
                    .iter()
                    .try_for_each(|it| self.pattern(&it.1, spot.clone(), mode, state))?;
                let value = match (it.by_ref, it.mutability, mode) {
                    (Some(_), mutability, _) => self.borrow(&spot, mutability.is_some())?,
                    (None, None, Some(shape)) => self.borrow(&spot, shape == Shape::Mutable)?,
                    _ => self.read(&spot)?,
                };
                state.bindings.push((
                    &it.ident,
                    it.by_ref.is_none() && it.mutability.is_some(),
                    value,
                ));
                return Ok(());
            }
            _ => {}
        }
        while let value = self.read(&spot)?
            && let of = self.type_of(&value)
            && of.is_reference()
        {
            (spot, mode) =
                (self.target(&value)?, mode.filter(|it| *it == Shape::Shared).or(of.shape()));
        }
        let (value, site) = (self.read(&spot)?, address(pattern));
        let (item, fields) = match pattern {
            Pat::Ident(it) => (self.constant_item(named, &it.ident), None),
            Pat::Path(it) => (self.item(it.qself.as_ref(), &it.path, Space::Value)?, None),
            Pat::TupleStruct(it) => {
                (self.item(it.qself.as_ref(), &it.path, Space::Value)?, Some(&it.elems))
            }
            Pat::Struct(it) => (self.item(it.qself.as_ref(), &it.path, Space::Type)?, None),
            Pat::Tuple(it) => return self.sequence(&it.elems, &spot, mode, state),
            Pat::Slice(it) => return self.sequence(&it.elems, &spot, mode, state),
            Pat::Lit(it) => {
                return self
                    .literal(&it.lit, &self.type_of(&value))
                    .and_then(|it| self.compared(Comparison::Equal, &value, &it, state, site));
            }
            Pat::Range(it) => {
                let upper = if let syn::RangeLimits::Closed(_) = it.limits {
                    Comparison::LessEqual
                } else {
                    Comparison::Less
                };
                for (comparison, end) in [(Comparison::GreaterEqual, &it.start), (upper, &it.end)] {
                    let Some(end) = end else { continue };
                    self.expr(end, &self.type_of(&value))
                        .and_then(|it| self.compared(comparison, &value, &it, state, site))?;
                }
                return Ok(());
            }
            _ => return Err(self.unmodelled("this pattern")),
        };
        let Item::Variant(of, variant) = item else {
            return self
                .item_value(item, &Type::Any, site)
                .and_then(|it| self.compared(Comparison::Equal, &value, &it, state, site));
        };
        if self.shared.types.may_be(&of, &self.type_of(&value)) {
            self.has_type(&value, &of);
        }
        let value =
            self.narrowed(&spot, state, |it| it.tag() == Some(&Tag::Data(of.clone(), variant)))?;
        let spot = if let Spot::Place(..) = spot { spot } else { Spot::Fixed(value) };
        if let (Pat::Struct(it), Some(data)) = (pattern, of.data()) {
            for field in &it.fields {
                let position = data.variants[variant]
                    .fields
                    .iter()
                    .position(|it| it.0 == member_name(&field.member));
                let part = self.field(&spot, position.unwrap_or(usize::MAX))?;
                self.pattern(&field.pat, part, mode, state)?;
            }
        }
        fields.map_or(Ok(()), |it| self.sequence(it, &spot, mode, state))
    }

    /// What a bare name means, unless it declares a variable.
    fn named_constant(&self, name: &syn::Ident) -> Option<Definition> {
        self.index.visible(self.scope.frame.home.module, Space::Value, &name.to_string()).filter(
            |it| match it {
                Definition::Function(it) => matches!(it.form, Form::Constant(..)),
                Definition::Foreign(_) => name.to_string().starts_with(char::is_uppercase),
                _ => true,
            },
        )
    }

    fn constant_item(&self, named: Option<Definition>, name: &syn::Ident) -> Item {
        let member = |of, name| Item::Member { of, within: None, name, explicit: Vec::new() };
        match named {
            Some(Definition::Variant(data, variant)) => Item::Variant(
                Shape::Data(data)
                    .of(super::annotations::parameters(data.generics).map(|_| Type::Any)),
                variant,
            ),
            Some(Definition::Function(function)) => Item::Function(function, Vec::new()),
            Some(Definition::Associated(of, name)) => member(of, name),
            _ => member(Type::Opaque("extern".into()), name.to_string()),
        }
    }

    fn compared(
        &mut self,
        comparison: Comparison,
        a: &Value,
        b: &Value,
        state: &Match,
        site: usize,
    ) -> Flow<()> {
        self.compare(comparison, a, b, site).and_then(|holds| self.require(holds, state))
    }

    /// The parts of a tuple, a slice or a variant, among which may be one `..`.
    fn sequence(
        &mut self,
        patterns: &'static syn::punctuated::Punctuated<Pat, syn::Token![,]>,
        spot: &Spot,
        mode: Option<Shape>,
        state: &mut Match,
    ) -> Flow<()> {
        let is_rest = |it: &Pat| {
            matches!(it, Pat::Rest(_))
                || matches!(it, Pat::Ident(it) if it.subpat.as_ref().is_some_and(|it| matches!(*it.1, Pat::Rest(_))))
        };
        let (rest, count) = (patterns.iter().position(is_rest), patterns.len());
        let suits = |it: &Value| {
            it.parts().len() == count || (rest.is_some() && it.parts().len() + 1 >= count)
        };
        let length = self.narrowed(spot, state, suits)?.parts().len();
        for (position, pattern) in patterns.iter().enumerate() {
            let part = match rest {
                _ if matches!(pattern, Pat::Rest(_)) => continue,
                Some(rest) if position == rest => {
                    self.slice(spot, rest..rest + length + 1 - count)?
                }
                Some(rest) if position > rest => self.field(spot, position + length - count)?,
                _ => self.field(spot, position)?,
            };
            self.pattern(pattern, part, mode, state)?;
        }
        Ok(())
    }

    fn alternatives(
        &mut self,
        pattern: &'static syn::PatOr,
        spot: &Spot,
        mode: Option<Shape>,
        state: &mut Match,
    ) -> Flow<()> {
        let mut names = Vec::new();
        let values = self.scope(|this, done| {
            for case in &pattern.cases {
                this.scope(|this, next| {
                    let mut inner = Match { otherwise: Some(next), bindings: Vec::new() };
                    this.pattern(case, spot.clone(), mode, &mut inner)?;
                    inner.bindings.sort_by_key(|it| it.0);
                    names = inner.bindings;
                    Err(this.b.jump(done, packed(&names)))
                })?;
            }
            Err(this.mismatch(state))
        })?;
        state.bindings.extend(unpacked(names, &values));
        Ok(())
    }
}

/// Whether it has alternatives that bind variables, each of which a guard would be tried with.
pub fn binds_in_turn(pattern: &Pat, is_inside: bool) -> bool {
    let within = |it: &Pat| binds_in_turn(it, is_inside);
    match pattern {
        Pat::Or(it) => it.cases.iter().any(|it| binds_in_turn(it, true)),
        Pat::Ident(it) => {
            (is_inside && !it.ident.to_string().starts_with(char::is_uppercase))
                || it.subpat.iter().any(|it| within(&it.1))
        }
        Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
            within(pat)
        }
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
        | Pat::Slice(syn::PatSlice { elems, .. }) => elems.iter().any(within),
        Pat::Struct(it) => it.fields.iter().any(|it| within(&it.pat)),
        _ => false,
    }
}

/// Bindings as one value, to carry them out of a scope.
pub fn packed(bindings: &[Binding]) -> Value {
    Value::record(Tag::Tuple, bindings.iter().map(|it| it.2.clone()))
}

pub fn unpacked(names: Vec<Binding>, values: &Value) -> Vec<Binding> {
    names.into_iter().zip(values.parts()).map(|(it, value)| (it.0, it.1, value.clone())).collect()
}
