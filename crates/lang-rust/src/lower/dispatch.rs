//! Chooses the implementation that a method or an associated item comes from.

use floatproof_lang::builder::Flow;
use quote::ToTokens;

use super::annotations::{bounds, is_named, parameters, traits, wildcards};
use super::calls::Argument;
use super::places::Spot;
use super::{Frame, Lowerer, Tag, Value};
use crate::address;
use crate::inference::Kind;
use crate::items::{Definition, Function, Implementation, Owner, Space, Trait};
use crate::names::is_among;
use crate::text::each_word;
use crate::types::{Shape, Type};

const MAX_STEPS: usize = 16;
/// Traits that are taken to hold of any type that is said to have them.
const DERIVED: &str = "Clone Copy Default Eq Ord PartialEq PartialOrd Add Sub Mul Div Rem Neg \
    AddAssign SubAssign MulAssign DivAssign RemAssign Fn FnMut FnOnce Sized Send Sync Debug Display";

#[derive(Clone, Copy)]
pub struct Candidate {
    pub function: &'static Function,
    pub implementation: &'static Implementation,
}

pub struct Method<'m> {
    pub name: &'m str,
    /// The generic arguments that are written out.
    pub explicit: &'m [Type],
    pub is_on_self: bool,
}

impl Candidate {
    pub fn is_inherent(&self) -> bool {
        self.implementation.syntax.trait_.is_none()
    }
}

/// The parameter that an implementation is for, or for a reference to.
fn blanket(implementation: &Implementation) -> Option<String> {
    let of = &*implementation.syntax.self_ty;
    let of = if let syn::Type::Reference(it) = of { &*it.elem } else { of };
    parameters(&implementation.syntax.generics).map(ToString::to_string).find(|it| is_named(of, it))
}

pub fn is_derived(bound: &syn::Path) -> bool {
    bound.segments.last().is_some_and(|it| is_among(&it.ident.to_string(), DERIVED))
}

/// How a method takes `self`, if by reference.
pub fn receiver(function: &Function) -> Option<Option<Shape>> {
    let syn::Type::Reference(it) = &*function.signature()?.receiver()?.ty else {
        return Some(None);
    };
    Some(Some(if it.mutability.is_some() { Shape::Mutable } else { Shape::Shared }))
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
    fn visible(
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

    /// Whether some method of this name may change its receiver.
    pub(super) fn may_mutate(&self, name: &str) -> bool {
        self.index
            .members
            .borrow()
            .get(name)
            .into_iter()
            .flatten()
            .any(|it| receiver(it) == Some(Some(Shape::Mutable)))
    }

    /// Calls a method, taking references off and putting one on as the compiler does.
    pub(super) fn call_method(
        &mut self,
        mut spot: Spot,
        Method { name, explicit, is_on_self }: Method<'_>,
        mut rest: Vec<Argument>,
        want: &Type,
        site: usize,
    ) -> Flow<Value> {
        let members = self.members(name, None);
        let first = self.read(&spot).map(|it| self.type_of(&it))?;
        for _ in 0..MAX_STEPS {
            let of = self.read(&spot).map(|it| self.type_of(&it))?;
            if self.shared.types.is_open(&of) {
                return self.pending(want.clone());
            }
            for borrow in [None, Some(Shape::Shared), Some(Shape::Mutable)] {
                let adjusted = borrow.map_or(of.clone(), |it| it.of([of.clone()]));
                let mut all = members.clone();
                all.retain(|it| {
                    owner(it, &adjusted)
                        .is_some_and(|owner| self.applies(it.implementation, &owner, 0))
                });
                let all = self.visible(
                    all,
                    &if adjusted.is_reference() { adjusted.part(0) } else { of.clone() },
                    is_on_self,
                )?;
                if !all.is_empty() {
                    self.uncontested(&all, &of)?;
                    let this = match borrow {
                        Some(shape) => self.borrow(&spot, shape == Shape::Mutable)?,
                        None => self.read(&spot)?,
                    };
                    rest.insert(0, Argument::Given(this));
                    let all = all
                        .into_iter()
                        .filter_map(|it| Some((it, owner(&it, &adjusted)?)))
                        .collect();
                    return self.call_one(all, &[], explicit, rest, want, site);
                }
            }
            spot = match self.dereference(&spot, self.may_mutate(name), site)? {
                Some(next) => next,
                None => break,
            };
        }
        Err(self
            .unmodelled(format!("the method `{name}` of `{}`", self.shared.types.resolved(&first))))
    }

    /// Calls the one candidate that suits the arguments. Each comes with its `Self`, and
    /// `of_trait` has the arguments that the call gives to their trait.
    pub(super) fn call_one(
        &mut self,
        mut all: Vec<(Candidate, Type)>,
        of_trait: &[Type],
        explicit: &[Type],
        mut arguments: Vec<Argument>,
        want: &Type,
        site: usize,
    ) -> Flow<Value> {
        let (name, owner) = (all[0].0.function.name, all[0].1.clone());
        if all.len() > 1 {
            let values = self.evaluated(arguments)?;
            let types: Vec<_> = values.iter().map(|it| self.type_of(it)).collect();
            let values_are_vacant = values.iter().zip(&types).any(|it| {
                matches!(it.0.tag(), Some(Tag::Vacant(_))) && self.shared.types.is_open(it.1)
            });
            arguments = values.into_iter().map(Argument::Given).collect();
            all.retain(|(it, of)| self.suits(it, of, of_trait, &types, want));
            let is_waiting = values_are_vacant && !self.shared.types.is_settled;
            if !is_waiting && all.iter().any(|it| blanket(it.0.implementation).is_none()) {
                all.retain(|it| blanket(it.0.implementation).is_none());
            }
            if all.len() > 1 && !self.shared.types.is_settled {
                return self.pending(want.clone());
            }
        }
        let [(Candidate { function, implementation }, of)] = &all[..] else {
            return Err(self
                .unmodelled(format!("this `{name}` of `{}`", self.shared.types.resolved(&owner))));
        };
        if implementation.is_partial.get() && matches!(function.owner, Owner::Trait(_)) {
            return Err(
                self.unmodelled(format!("a macro in the implementation that `{name}` comes from"))
            );
        }
        let frame = self.instance(function, Some((implementation, of)), explicit, site);
        let given = self.trait_arguments(&frame, implementation);
        given.iter().zip(of_trait).for_each(|(a, b)| self.unify(a, b));
        self.invoke(frame, arguments, want)
    }

    pub(super) fn trait_arguments(
        &mut self,
        frame: &Frame,
        implementation: &'static Implementation,
    ) -> Vec<Type> {
        let last = implementation.syntax.trait_.as_ref().and_then(|it| it.1.segments.last());
        last.map(|it| {
            self.segment_arguments(&Frame { home: implementation.home, ..frame.clone() }, it)
        })
        .unwrap_or_default()
    }

    fn suits(
        &mut self,
        candidate: &Candidate,
        of: &Type,
        of_trait: &[Type],
        arguments: &[Type],
        want: &Type,
    ) -> bool {
        let Candidate { function, implementation } = *candidate;
        let mut frame = Frame::at(
            function.home,
            wildcards(function.generics().chain([&implementation.syntax.generics])),
            None,
        );
        (frame.function, frame.implementation) = (Some(function), Some(implementation));
        let own = implementation
            .pattern
            .get()
            .filter(|it| it.parts().is_empty() && **it != Type::Any)
            .unwrap_or(of);
        frame.generics.push(("Self".into(), own.clone()));
        let given = self.trait_arguments(&frame, implementation);
        let mut pairs = function
            .parameters()
            .zip(arguments)
            .chain(function.result().zip(Some(want).filter(|it| !it.is_reference())));
        given.iter().zip(of_trait).all(|(a, b)| self.shared.types.may_be(a, b))
            && pairs.all(|(syntax, actual)| {
                let declared = self.type_in(&frame, syntax);
                self.shared.types.may_be(&declared, actual)
            })
    }

    /// Calls a method of a trait of the standard library, if the first argument has it.
    pub(super) fn call_standard(
        &mut self,
        of: &Type,
        [owner, name]: [&str; 2],
        arguments: &[Value],
        site: usize,
    ) -> Flow<Option<Value>> {
        let all: Vec<_> = self
            .candidates(of, Some(self.standard_trait(owner)), name)?
            .into_iter()
            .map(|it| (it, of.clone()))
            .collect();
        let arguments = arguments.iter().cloned().map(Argument::Given).collect();
        (!all.is_empty())
            .then(|| self.call_one(all, &[], &[], arguments, &Type::Any, site))
            .transpose()
    }

    /// Whether the code being checked gives a type one of the standard traits by hand.
    pub(super) fn has_own(&mut self, of: &Type, name: &str) -> bool {
        let all = self.standard_trait(name).implementations.borrow().clone();
        all.into_iter().any(|it| !it.home.is_standard() && self.applies(it, of, 0))
    }

    pub(super) fn implementation_frame(
        &mut self,
        implementation: &'static Implementation,
        of: &Type,
        context: Option<u64>,
    ) -> Frame {
        let mut frame = Frame {
            implementation: Some(implementation),
            ..Frame::at(implementation.home, Vec::new(), context)
        };
        for name in parameters(&implementation.syntax.generics) {
            let variable = self.left_out(&frame, address(name), 0);
            frame.generics.push((name.to_string(), variable));
        }
        let own = self.type_in(&frame, &implementation.syntax.self_ty);
        self.unify(&own, of);
        frame.generics.push(("Self".into(), own));
        frame
    }
}

/// The `Self` at which a method takes a receiver of some type.
fn owner(candidate: &Candidate, adjusted: &Type) -> Option<Type> {
    match receiver(candidate.function)? {
        None => Some(adjusted.clone()),
        shape => (shape == adjusted.shape()).then(|| adjusted.part(0)),
    }
}
