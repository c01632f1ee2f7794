//! Which implementations apply to a type, and which of their members some code can see.

use floatproof_lang::builder::Flow;
use quote::ToTokens;

use super::annotations::{bounds, is_named, parameters, traits, wildcards};
use super::{Frame, Lowerer};
use crate::inference::Kind;
use crate::items::{Definition, Function, Implementation, Owner, Space, Trait};
use crate::names::is_among;
use crate::text::each_word;
use crate::types::{Shape, Type};

/// Traits that are taken to hold of any type that is said to have them.
const DERIVED: &str = "Clone Copy Default Eq Ord PartialEq PartialOrd Add Sub Mul Div Rem Neg \
    AddAssign SubAssign MulAssign DivAssign RemAssign Fn FnMut FnOnce Sized Send Sync Debug Display";

#[derive(Clone, Copy)]
pub struct Candidate {
    pub function: &'static Function,
    pub implementation: &'static Implementation,
}

impl Candidate {
    pub fn is_inherent(&self) -> bool {
        self.implementation.syntax.trait_.is_none()
    }
}

/// The parameter that an implementation is for, or for a reference to.
pub fn blanket(implementation: &Implementation) -> Option<String> {
    let of = &*implementation.syntax.self_ty;
    let of = if let syn::Type::Reference(it) = of { &*it.elem } else { of };
    parameters(&implementation.syntax.generics).map(ToString::to_string).find(|it| is_named(of, it))
}

pub fn is_derived(bound: &syn::Path) -> bool {
    bound.segments.last().is_some_and(|it| is_among(&it.ident.to_string(), DERIVED))
}

impl Lowerer<'_> {
    pub(super) fn standard_trait(&self, name: &str) -> &'static Trait {
        match self.index.standard_item(Space::Type, name) {
            Some(Definition::Trait(found)) => found,
            _ => unreachable!("the model has `{name}`"),
        }
    }

    pub(super) fn applies(
        &mut self,
        implementation: &'static Implementation,
        of: &Type,
        depth: usize,
    ) -> bool {
        let Implementation { home, syntax, pattern, .. } = implementation;
        let pattern = pattern.get().cloned().unwrap_or_else(|| {
            let found = self
                .type_in(&Frame::at(*home, wildcards([&syntax.generics]), None), &syntax.self_ty);
            // A limit of this function may be all that kept the type from being read.
            if matches!(found, Type::Opaque(_)) {
                found
            } else {
                pattern.get_or_init(|| found).clone()
            }
        });
        let subject = if pattern.is_reference() { self.head(of).part(0) } else { of.clone() };
        self.shared.types.may_be(&pattern, of)
            && blanket(implementation).is_none_or(|name| {
                bounds(&syntax.generics, &name).into_iter().filter(|it| !is_derived(it)).all(|it| {
                    self.index
                        .find_trait(home.module, it)
                        .is_none_or(|it| self.implements(&subject, it, depth + 1))
                })
            })
    }

    pub(super) fn implements(&mut self, of: &Type, wanted: &'static Trait, depth: usize) -> bool {
        let kind = self.shared.types.kind(of);
        match wanted.syntax.ident.to_string().as_str() {
            "__Float" => kind == Kind::Float,
            "__Integer" => kind == Kind::Integer,
            "__Number" => kind != Kind::Any,
            "__Copied" => !matches!(self.head(of).shape(), Some(Shape::Mutable | Shape::Slice)),
            _ => {
                depth < 6
                    && wanted
                        .implementations
                        .borrow()
                        .clone()
                        .into_iter()
                        .any(|it| self.applies(it, of, depth))
            }
        }
    }

    /// Every member of a name, whatever its type.
    pub(super) fn members(&self, name: &str, within: Option<&'static Trait>) -> Vec<Candidate> {
        let mut all = Vec::new();
        for &function in self.index.members.borrow().get(name).into_iter().flatten() {
            match function.owner {
                Owner::Implementation(implementation) => {
                    all.push(Candidate { function, implementation })
                }
                Owner::Trait(owner) => {
                    let inherits = |it: &&&Implementation| {
                        !it.members.borrow().iter().any(|it| it.name == function.name)
                    };
                    let implementations = owner.implementations.borrow();
                    all.extend(
                        implementations
                            .iter()
                            .filter(inherits)
                            .map(|&implementation| Candidate { function, implementation }),
                    );
                }
                Owner::Module => {}
            }
        }
        all.retain(|it| {
            within.is_none_or(|wanted| {
                it.implementation.implemented().is_some_and(|it| std::ptr::eq(it, wanted))
            })
        });
        all
    }

    /// The traits that the generic parameters here have, with their supertraits.
    pub(super) fn traits_in_bounds(&self) -> Vec<&'static Trait> {
        let frame = &self.scope.frame;
        let Some(function) = frame.function else { return Vec::new() };
        let written = function
            .generics()
            .flat_map(|it| frame.generics.iter().flat_map(move |name| bounds(it, &name.0)));
        let mut pending: Vec<_> =
            written.filter_map(|it| self.index.find_trait(function.home.module, it)).collect();
        pending.extend(if let Owner::Trait(owner) = function.owner { Some(owner) } else { None });
        self.with_supertraits(pending)
    }

    pub(super) fn with_supertraits(&self, mut pending: Vec<&'static Trait>) -> Vec<&'static Trait> {
        let mut all: Vec<&'static Trait> = Vec::new();
        while let Some(next) = pending.pop() {
            if !all.iter().any(|it| std::ptr::eq(*it, next)) {
                all.push(next);
                pending.extend(
                    traits(&next.syntax.supertraits)
                        .filter_map(|it| self.index.find_trait(next.home.module, it)),
                );
            }
        }
        all
    }

    /// Keeps the inherent candidates, or else those whose trait is in scope. But generic code
    /// sees only the traits of a parameter, whatever type it stands for.
    pub(super) fn visible(
        &mut self,
        mut all: Vec<Candidate>,
        of: &Type,
        is_on_self: bool,
    ) -> Flow<Vec<Candidate>> {
        let home = self.scope.frame.home;
        all.retain(|it| {
            !(it.is_inherent() && it.function.is_private) || home.sees(&it.function.home)
        });
        if all.iter().all(Candidate::is_inherent) {
            return Ok(all);
        }
        let (frame, bounded) = (self.scope.frame.clone(), self.traits_in_bounds());
        let is_bounded = |it: &Candidate| {
            it.implementation
                .implemented()
                .is_some_and(|it| bounded.iter().any(|other| std::ptr::eq(*other, it)))
        };
        all.retain(|it| match it.implementation.implemented() {
            Some(found) if frame.home.is_standard() => found.home.is_standard(),
            Some(found) => {
                is_bounded(it)
                    || frame
                        .implementation
                        .and_then(Implementation::implemented)
                        .is_some_and(|it| std::ptr::eq(it, found))
                    || self.index.is_in_scope(found, frame.home.module)
            }
            None if frame.home.is_standard() => it.function.home.is_standard(),
            None => true,
        });
        let Some(inherent) = all.iter().find(|it| it.is_inherent()) else { return Ok(all) };
        if !(self.is_parameter(of)
            && all.iter().any(|it| {
                is_bounded(it)
                    && !(it.function.home.is_standard() && inherent.function.home.is_standard())
            }))
        {
            return Ok(all.into_iter().filter(Candidate::is_inherent).collect());
        }
        let (name, mut is_named) = (self.shared.types.resolved(of).to_string(), false);
        let code = frame.function.map(|it| {
            [
                it.signature().to_token_stream(),
                it.block().and_then(|it| it.as_ref().ok()).map(|it| it.0).to_token_stream(),
            ]
        });
        each_word(code.into_iter().flatten().collect(), &mut |it| is_named |= *it == name);
        match is_named && !(is_on_self && frame.is_in_trait()) {
            true => Err(self.unmodelled(format!(
                "generic code that also names `{name}` and calls `{}`",
                inherent.function.name
            ))),
            false => Ok(all.into_iter().filter(is_bounded).collect()),
        }
    }

    pub(super) fn candidates(
        &mut self,
        of: &Type,
        within: Option<&'static Trait>,
        name: &str,
    ) -> Flow<Vec<Candidate>> {
        let mut all = self.members(name, within);
        all.retain(|it| self.applies(it.implementation, of, 0));
        if within.is_some() {
            return Ok(all);
        }
        let all = self.visible(all, of, false)?;
        self.uncontested(&all, of).map(|()| all)
    }

    /// Whether the code being checked gives a type one of the standard traits by hand.
    pub(super) fn has_own(&mut self, of: &Type, name: &str) -> bool {
        let all = self.standard_trait(name).implementations.borrow().clone();
        all.into_iter().any(|it| !it.home.is_standard() && self.applies(it, of, 0))
    }
}
