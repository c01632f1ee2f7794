//! What a path in an expression or a pattern names.

use floatproof_lang::builder::{Flow, Left, Term};

use super::annotations::{bounds, is_named};
use super::calls::Argument;
use super::dispatch::receiver;
use super::tag::scalar;
use super::{Lowerer, Tag, Value};
use crate::address;
use crate::inference::Kind;
use crate::items::{Definition, Form, Function, Owner, Space, Trait};
use crate::macros::hygienic;
use crate::names::words;
use crate::text::shown;
use crate::types::Type;

pub enum Item {
    /// With the generic arguments that are written out.
    Function(&'static Function, Vec<Type>),
    Member {
        of: Type,
        within: Option<(&'static Trait, Vec<Type>)>,
        name: String,
        explicit: Vec<Type>,
    },
    Variant(Type, usize),
    /// An operation that the model of the standard library cannot write in Rust.
    Intrinsic(String),
}

impl Lowerer<'_> {
    /// A local variable.
    pub(super) fn local(&mut self, path: &'static syn::ExprPath) -> Flow<Option<Value>> {
        let Some(word) = path.path.get_ident().filter(|_| path.qself.is_none()) else {
            return Ok(None);
        };
        let (frame, plain) = (self.scope.frame.clone(), word.to_string());
        let name = if word == "self" { plain.clone() } else { hygienic(word) };
        self.note_word(address(word), word);
        if let Some((_, value)) = self.scope.variables.iter().rfind(|it| *it.0 == name) {
            return Ok(Some(value.clone()));
        }
        // A macro that a function defines sees the variables before it.
        let has_macros = frame
            .function
            .is_some_and(|it| it.home.macros.map(address) != frame.home.macros.map(address));
        match self
            .scope
            .variables
            .iter()
            .filter(|it| has_macros && *it.0 == plain)
            .collect::<Vec<_>>()[..]
        {
            [] => Ok(None),
            [only] => Ok(Some(only.1.clone())),
            _ => {
                Err(self.unmodelled(format!("a macro that uses one of several variables `{word}`")))
            }
        }
    }

    pub(super) fn path_value(
        &mut self,
        syntax: &'static syn::ExprPath,
        want: &Type,
    ) -> Flow<Value> {
        let frame = self.scope.frame.clone();
        if let Some(word) = syntax.path.get_ident()
            && let Some(declared) = frame
                .function
                .iter()
                .flat_map(|it| it.generics())
                .flat_map(|it| it.const_params())
                .find(|it| it.ident == *word)
        {
            let of = self.annotation(&declared.ty);
            return match frame.generic(&word.to_string()).map(|it| self.head(&it)) {
                Some(Type::Constant(value)) if of == Type::Bool => {
                    Ok(scalar(&of, Term::truth(value != 0)))
                }
                Some(Type::Constant(value)) => Ok(scalar(&of, self.b.integer(value))),
                _ => self.pending(of),
            };
        }
        let item = self.item(syntax.qself.as_ref(), &syntax.path, Space::Value)?;
        self.item_value(item, want, address(syntax))
    }

    pub(super) fn item_value(&mut self, item: Item, want: &Type, site: usize) -> Flow<Value> {
        let is_constant = |it: &&Function| matches!(it.form, Form::Constant(..));
        let is_value = match &item {
            Item::Function(function, _) => is_constant(function),
            Item::Member { name, .. } => {
                self.index.members.borrow().get(name).is_none_or(|it| it.iter().any(is_constant))
            }
            Item::Variant(of, variant) => of
                .data()
                .is_some_and(|it| matches!(it.variants[*variant].syntax, syn::Fields::Unit)),
            Item::Intrinsic(_) => false,
        };
        if is_value {
            self.call_item(&item, Vec::new(), want, site)
        } else {
            Ok(Value::Atom(Tag::Item(item.into())))
        }
    }

    pub(super) fn item(
        &mut self,
        owner: Option<&'static syn::QSelf>,
        path: &'static syn::Path,
        space: Space,
    ) -> Flow<Item> {
        let (frame, all, count) = (self.scope.frame.clone(), words(path), path.segments.len());
        let (last, name) = (&path.segments[count - 1], all[all.len() - 1].clone());
        if let Some(name) =
            name.strip_prefix("__").filter(|_| frame.home.is_standard() || all[0] == "__crate0")
        {
            return Ok(Item::Intrinsic(name.into()));
        }
        let explicit = self.segment_arguments(&frame, last);
        let is_relative = owner.is_some() || frame.generic(&all[0]).is_some();
        match self.index.resolve(frame.home.module, &all, space).filter(|_| !is_relative) {
            Some(Definition::Function(function)) => return Ok(Item::Function(function, explicit)),
            Some(Definition::Associated(of, name)) => {
                return Ok(Item::Member { of, within: None, name, explicit });
            }
            Some(Definition::Variant(data, variant)) => {
                let segment = if explicit.is_empty() && data.is_enum {
                    &path.segments[count.saturating_sub(2)]
                } else {
                    last
                };
                return Ok(Item::Variant(self.data_type(&frame, data, segment), variant));
            }
            Some(Definition::Foreign(what)) if count == 1 => return Err(self.unmodelled(what)),
            _ => {}
        }
        if owner.is_none()
            && let Some((of, 0)) = self.leading_type(&frame, path, count)
            && of.data().is_some_and(|it| !it.is_enum)
        {
            return Ok(Item::Variant(of, 0));
        }
        let within = match self.index.resolve(frame.home.module, &all[..all.len() - 1], Space::Type)
        {
            Some(Definition::Trait(found))
                if owner.is_none_or(|it| it.position > 0) && frame.generic(&all[0]).is_none() =>
            {
                Some((found, self.segment_arguments(&frame, &path.segments[count - 2])))
            }
            _ => None,
        };
        let of = match owner {
            Some(owner) if owner.position == 0 || within.is_some() => self.annotation(&owner.ty),
            None if within.is_some() => self.variable(address(path), 1, Kind::Any),
            None if count > 1 => {
                self.leading_type(&frame, path, count - 1)
                    .filter(|it| it.1 == 0)
                    .ok_or_else(|| self.foreign(path))?
                    .0
            }
            _ => return Err(self.foreign(path)),
        };
        let of = self.head(&of);
        if let Some(variant) = of
            .data()
            .filter(|it| it.is_enum)
            .and_then(|it| it.variants.iter().position(|it| it.name == name))
        {
            return Ok(Item::Variant(of, variant));
        }
        let is_cast = name == "from"
            && (self.is_generic_number(&all[0])
                || within.as_ref().is_some_and(|it| it.0.syntax.ident == "Float"));
        let within =
            if is_cast { Some((self.standard_trait("Float"), Vec::new())) } else { within };
        Ok(Item::Member {
            of,
            within,
            name: if is_cast { "from_number".into() } else { name },
            explicit,
        })
    }

    fn foreign(&mut self, path: &syn::Path) -> Left {
        self.unmodelled(format!("`{}`", shown(path)))
    }

    /// Whether `T::from` is the checked cast of `num_traits`.
    fn is_generic_number(&self, name: &str) -> bool {
        let (frame, float) = (&self.scope.frame, self.standard_trait("Float"));
        let mut written =
            frame.function.iter().flat_map(|it| it.generics()).flat_map(|it| bounds(it, name));
        (name != "Self" || frame.function.is_some_and(|it| matches!(it.owner, Owner::Trait(_))))
            && frame.generic(name).is_some()
            && !frame.home.is_standard()
            && !written.any(|it| it.segments.last().is_some_and(|it| it.ident == "From"))
            && self.traits_in_bounds().iter().any(|it| std::ptr::eq(*it, float))
    }

    pub(super) fn call_item(
        &mut self,
        item: &Item,
        mut arguments: Vec<Argument>,
        want: &Type,
        site: usize,
    ) -> Flow<Value> {
        let (of, within, name, explicit) = match item {
            Item::Function(function, explicit) => {
                let frame = self.instance(function, None, explicit, site);
                return self.invoke(frame, arguments, want);
            }
            Item::Variant(of, variant) => {
                return self.construct(of, *variant, arguments.into_iter().enumerate(), want);
            }
            Item::Intrinsic(name) => {
                return self
                    .evaluated(arguments)
                    .and_then(|it| self.intrinsic(name, &it, want, site));
            }
            Item::Member { of, within, name, explicit } => (of, within, name, explicit),
        };
        if self.shared.types.is_open(of) {
            let (declared, result) =
                self.infer_owner(of, within.as_ref().map(|it| it.0), name, &mut arguments, want)?;
            if !declared {
                return self.pending(result);
            }
        }
        let mut all = self.candidates(of, within.as_ref().map(|it| it.0), name)?;
        if all.is_empty() && within.as_ref().is_some_and(|it| it.0.home.is_standard()) {
            // The model has one definition for a method of the floats and its twin in `Float`.
            all = self.candidates(of, None, name)?;
            all.retain(|it| it.function.home.is_standard());
        }
        if all.is_empty() {
            return Err(self.unmodelled(format!("`{}::{name}`", self.shared.types.resolved(of))));
        }
        let all = all.into_iter().map(|it| (it, of.clone())).collect();
        self.call_one(all, within.as_ref().map_or(&[], |it| &it.1), explicit, arguments, want, site)
    }

    /// Learns `Self` from the receiver or the result. It tells whether that was enough, and the
    /// type of the result.
    fn infer_owner(
        &mut self,
        of: &Type,
        within: Option<&'static Trait>,
        name: &str,
        arguments: &mut [Argument],
        want: &Type,
    ) -> Flow<(bool, Type)> {
        let members = self.index.members.borrow().get(name).cloned().unwrap_or_default();
        let declared = members.iter().find(|it| matches!(it.owner, Owner::Trait(owner) if within.is_none_or(|it| std::ptr::eq(it, owner))));
        let Some(declared) = declared.or(members.first()) else { return Ok((true, Type::Any)) };
        let gives_self = declared.result().is_some_and(|it| is_named(it, "Self"));
        if let (Some(shape), Some(first)) = (receiver(declared), arguments.first_mut()) {
            let value = self.argument(first.clone(), &Type::Any)?;
            let given = self.type_of(&value);
            self.unify(of, &if shape.is_some() { given.part(0) } else { given });
            *first = Argument::Given(value);
        } else if gives_self {
            self.unify(of, want);
        }
        Ok((!self.shared.types.is_open(of), if gives_self { of } else { want }.clone()))
    }

    /// Makes a variant from some of its fields, given by position in the order of evaluation.
    pub(super) fn construct(
        &mut self,
        of: &Type,
        variant: usize,
        fields: impl Iterator<Item = (usize, Argument)>,
        want: &Type,
    ) -> Flow<Value> {
        if self.shared.types.may_be(of, want) {
            self.unify(of, want);
        }
        if self.has_own(of, "Drop") {
            return Err(self.unmodelled("a type with `Drop`"));
        }
        let types = self.field_types(of, variant);
        let mut values = vec![Value::Unset; types.len()];
        for (position, argument) in fields.filter(|it| it.0 < types.len()) {
            values[position] = self.argument(argument, &types[position])?;
        }
        Ok(Value::record(Tag::Data(of.clone(), variant), values))
    }
}
