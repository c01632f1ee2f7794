//! Reads functions and constants, and the traits and implementations that hold them.

use std::cell::RefCell;

use syn::{Attribute, ImplItem, TraitItem, Visibility};

use super::Index;
use crate::items::{Definition, Form, Function, Home, Implementation, Owner, Space, Trait};
use crate::keep;
use crate::macros::MAX_DEPTH;

impl Index {
    /// A function or a constant outside any trait or implementation.
    pub(super) fn read_free(
        &self,
        home: Home,
        name: &'static syn::Ident,
        attributes: &'static [Attribute],
        visibility: &Visibility,
        form: Form,
    ) {
        let definition = if home.configuration().enables(attributes) {
            Definition::Function(self.function(
                home,
                Owner::Module,
                name,
                attributes,
                visibility,
                form,
            ))
        } else if let Some(condition) = home.configuration().open_in(attributes) {
            Definition::Foreign(format!(
                "`{name}`, which depends on whether the build sets `{condition}`,"
            ))
        } else {
            return;
        };
        home.module.define(Space::Value, name, definition, visibility);
    }

    fn function(
        &self,
        home: Home,
        owner: Owner,
        name: &'static syn::Ident,
        attributes: &'static [Attribute],
        visibility: &Visibility,
        form: Form,
    ) -> &'static Function {
        let of_trait = matches!(owner, Owner::Implementation(it) if it.syntax.trait_.is_some());
        let is_public = of_trait || matches!(visibility, Visibility::Public(_));
        let function = keep(Function {
            home,
            owner,
            name,
            attributes,
            is_public,
            is_private: matches!(visibility, Visibility::Inherited),
            form,
            body: Default::default(),
        });
        if !matches!(owner, Owner::Module) {
            self.members.borrow_mut().entry(name.to_string()).or_default().push(function);
        }
        if !home.module.is_block() {
            self.functions.borrow_mut().push(function);
        }
        function
    }

    pub(super) fn read_trait(&self, syntax: &'static syn::ItemTrait, home: Home) {
        let owner = keep(Trait { home, syntax, implementations: RefCell::default() });
        home.module.define(Space::Type, &syntax.ident, Definition::Trait(owner), &syntax.vis);
        for item in &syntax.items {
            let (name, attributes, form) = match item {
                TraitItem::Fn(it) => {
                    (&it.sig.ident, &it.attrs, Form::Function(&it.sig, it.default.as_ref()))
                }
                TraitItem::Const(it) => (
                    &it.ident,
                    &it.attrs,
                    Form::Constant(&it.ty, it.default.as_ref().map(|it| &it.1)),
                ),
                _ => continue,
            };
            if home.enables(attributes) {
                self.function(home, Owner::Trait(owner), name, attributes, &syntax.vis, form);
            }
        }
    }

    pub(super) fn read_implementation(&self, syntax: &'static syn::ItemImpl, home: Home) {
        let (members, types, of_trait, pattern) = Default::default();
        let is_partial = home.rewriter.is_some().into();
        let owner =
            keep(Implementation { home, syntax, members, types, is_partial, of_trait, pattern });
        let name = syntax.trait_.as_ref().and_then(|it| it.1.segments.last());
        if name.is_some_and(|it| it.ident == "Display" || it.ident == "Debug") {
            self.has_formatter.set(true);
        }
        self.implementations.borrow_mut().push(owner);
        self.read_members(&syntax.items, owner, home, 0);
    }

    fn read_members(
        &self,
        items: &'static [ImplItem],
        owner: &'static Implementation,
        home: Home,
        depth: usize,
    ) {
        for item in items {
            let (name, attributes, visibility, form) = match item {
                ImplItem::Fn(it) => {
                    (&it.sig.ident, &it.attrs, &it.vis, Form::Function(&it.sig, Some(&it.block)))
                }
                ImplItem::Const(it) => {
                    (&it.ident, &it.attrs, &it.vis, Form::Constant(&it.ty, Some(&it.expr)))
                }
                ImplItem::Type(it) if home.enables(&it.attrs) => {
                    owner.types.borrow_mut().push(it);
                    self.associated
                        .borrow_mut()
                        .entry(it.ident.to_string())
                        .or_default()
                        .push(owner);
                    continue;
                }
                ImplItem::Macro(it) if home.enables(&it.attrs) => {
                    let expanded = self.expand(&it.mac, home).filter(|_| depth < MAX_DEPTH);
                    match expanded.and_then(|(it, home)| {
                        Some((
                            syn::parse2::<syn::ItemImpl>(quote::quote!(impl X { #it })).ok()?,
                            home,
                        ))
                    }) {
                        Some((inner, home)) => {
                            self.read_members(&keep(inner).items, owner, home, depth + 1)
                        }
                        None => owner.is_partial.set(true),
                    }
                    continue;
                }
                _ => continue,
            };
            if home.enables(attributes) {
                let member = self.function(
                    home,
                    Owner::Implementation(owner),
                    name,
                    attributes,
                    visibility,
                    form,
                );
                owner.members.borrow_mut().push(member);
            }
        }
    }
}
