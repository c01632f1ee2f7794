//! Chooses the implementation that a method or an associated item comes from.

use floatproof_lang::builder::Flow;

use super::annotations::{parameters, wildcards};
use super::calls::Argument;
use super::candidates::{Candidate, blanket};
use super::places::Spot;
use super::{Frame, Lowerer, Tag, Value};
use crate::address;
use crate::items::{Function, Implementation, Owner};
use crate::types::{Shape, Type};

const MAX_STEPS: usize = 16;

pub struct Method<'m> {
    pub name: &'m str,
    /// The generic arguments that are written out.
    pub explicit: &'m [Type],
    pub is_on_self: bool,
}

/// How a method takes `self`, if by reference.
pub fn receiver(function: &Function) -> Option<Option<Shape>> {
    let syn::Type::Reference(it) = &*function.signature()?.receiver()?.ty else {
        return Some(None);
    };
    Some(Some(if it.mutability.is_some() { Shape::Mutable } else { Shape::Shared }))
}

impl Lowerer<'_> {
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
