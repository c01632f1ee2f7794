//! Types and bounds as the source writes them.

use floatproof_lang::builder::Frontend;
use syn::{GenericArgument, GenericParam, Generics, PathArguments, TypeParamBound};

use super::{Frame, Lowerer, Scope};
use crate::address;
use crate::inference::Kind;
use crate::items::{Data, Definition, Implementation, Space};
use crate::macros::MAX_DEPTH;
use crate::names::words;
use crate::text::shown;
use crate::types::{Shape, Type, USIZE};

/// The names of the type and constant parameters.
pub fn parameters(generics: &Generics) -> impl Iterator<Item = &syn::Ident> {
    generics.params.iter().filter_map(|it| match it {
        GenericParam::Type(it) => Some(&it.ident),
        GenericParam::Const(it) => Some(&it.ident),
        GenericParam::Lifetime(_) => None,
    })
}

pub fn traits<'s>(
    bounds: impl IntoIterator<Item = &'s TypeParamBound>,
) -> impl Iterator<Item = &'s syn::Path> {
    bounds
        .into_iter()
        .filter_map(|it| if let TypeParamBound::Trait(it) = it { Some(&it.path) } else { None })
}

pub fn is_named(of: &syn::Type, name: &str) -> bool {
    matches!(of, syn::Type::Path(it) if it.path.is_ident(name))
}

/// The traits that a parameter must have.
pub fn bounds<'s>(generics: &'s Generics, name: &str) -> Vec<&'s syn::Path> {
    let inline = generics.type_params().filter(|it| it.ident == name).map(|it| &it.bounds);
    let clauses =
        generics.where_clause.iter().flat_map(|it| &it.predicates).filter_map(|it| match it {
            syn::WherePredicate::Type(it) if is_named(&it.bounded_ty, name) => Some(&it.bounds),
            _ => None,
        });
    traits(inline.chain(clauses).flatten()).collect()
}

/// Anything for each parameter.
pub fn wildcards<'s>(generics: impl IntoIterator<Item = &'s Generics>) -> Vec<(String, Type)> {
    generics.into_iter().flat_map(parameters).map(|it| (it.to_string(), Type::Any)).collect()
}

impl Lowerer<'_> {
    pub(super) fn annotation(&mut self, syntax: &'static syn::Type) -> Type {
        self.type_in(&self.scope.frame.clone(), syntax)
    }

    pub(super) fn type_in(&mut self, frame: &Frame, syntax: &'static syn::Type) -> Type {
        self.depth += 1;
        let found = if self.depth < MAX_DEPTH && self.b.charge(1).is_ok() {
            self.written(frame, syntax)
        } else {
            None
        };
        self.depth -= 1;
        found.unwrap_or_else(|| Type::Opaque(shown(syntax).into()))
    }

    fn written(&mut self, frame: &Frame, syntax: &'static syn::Type) -> Option<Type> {
        self.note_erased(frame, syntax);
        Some(match syntax {
            syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Group(syn::TypeGroup { elem, .. }) => self.type_in(frame, elem),
            syn::Type::Reference(it) => {
                if it.mutability.is_some() { Shape::Mutable } else { Shape::Shared }
                    .of([self.type_in(frame, &it.elem)])
            }
            syn::Type::Tuple(it) => {
                Shape::Tuple.of(it.elems.iter().map(|it| self.type_in(frame, it)))
            }
            syn::Type::Slice(it) => Shape::Slice.of([self.type_in(frame, &it.elem)]),
            syn::Type::Array(it) => {
                Shape::Array.of([self.type_in(frame, &it.elem), self.length(frame, &it.len)])
            }
            syn::Type::Never(_) => Type::Any,
            syn::Type::Infer(_) if frame.home.is_standard() => Type::Any,
            syn::Type::Infer(_) => self.left_out(frame, address(syntax), 0),
            syn::Type::BareFn(it) => {
                self.signature(frame, it.inputs.iter().map(|it| &it.ty), &it.output)
            }
            syn::Type::TraitObject(it) => {
                traits(&it.bounds).find_map(|it| self.callable_bound(frame, it))?
            }
            syn::Type::ImplTrait(it) => traits(&it.bounds)
                .find_map(|it| self.callable_bound(frame, it))
                .unwrap_or_else(|| self.doubted(frame, syntax)),
            syn::Type::Path(syn::TypePath { qself: Some(owner), path }) => {
                let owner = self.type_in(frame, &owner.ty);
                self.projection(frame, &owner, &path.segments.last()?.ident)
                    .unwrap_or_else(|| self.doubted(frame, syntax))
            }
            syn::Type::Path(syn::TypePath { path, .. }) => {
                match (self.leading_type(frame, path, path.segments.len())?, path.segments.last()?)
                {
                    ((found, 0), _) => found,
                    ((owner, 1), last) => self
                        .projection(frame, &owner, &last.ident)
                        .unwrap_or_else(|| self.doubted(frame, syntax)),
                    _ => self.doubted(frame, syntax),
                }
            }
            _ => return None,
        })
    }

    pub(super) fn left_out(&mut self, frame: &Frame, site: usize, number: usize) -> Type {
        frame.context.map_or(Type::Any, |context| {
            self.shared.types.variable((context, site, number), Kind::Any)
        })
    }

    /// A type that the compiler may know more of.
    fn doubted(&mut self, frame: &Frame, syntax: &syn::Type) -> Type {
        let of = self.left_out(frame, address(syntax), 0);
        self.shared.types.doubt(&of);
        of
    }

    fn signature(
        &mut self,
        frame: &Frame,
        inputs: impl Iterator<Item = &'static syn::Type>,
        output: &'static syn::ReturnType,
    ) -> Type {
        let result = if let syn::ReturnType::Type(_, it) = output {
            self.type_in(frame, it)
        } else {
            Shape::Tuple.of([])
        };
        Shape::Function.of(inputs.map(|it| self.type_in(frame, it)).chain([result]))
    }

    /// The type that a bound such as `Fn(f32) -> f32` stands for.
    pub(super) fn callable_bound(
        &mut self,
        frame: &Frame,
        bound: &'static syn::Path,
    ) -> Option<Type> {
        let PathArguments::Parenthesized(it) = &bound.segments.last()?.arguments else {
            return None;
        };
        Some(self.signature(frame, it.inputs.iter(), &it.output))
    }

    fn length(&mut self, frame: &Frame, length: &'static syn::Expr) -> Type {
        if let syn::Expr::Path(it) = length
            && let Some(found) = it.path.get_ident().and_then(|it| frame.generic(&it.to_string()))
        {
            return found;
        }
        let scope = Scope::new(frame.clone().into());
        let value = self.hoisted(|this| this.inside(scope, |this| this.expr(length, &USIZE)));
        let known = |term| self.b.known_integer(term).or(self.b.known_truth(term).map(i64::from));
        value.ok().and_then(|it| it.term()).and_then(known).map_or(Type::Any, Type::Constant)
    }

    /// The type that a path starts with, within `count` segments, and how many of them are left.
    pub(super) fn leading_type(
        &mut self,
        frame: &Frame,
        path: &'static syn::Path,
        count: usize,
    ) -> Option<(Type, usize)> {
        let (all, colon) = (words(path), usize::from(path.leading_colon.is_some()));
        if let Some(found) = frame.generic(&all[0]) {
            return Some((found, count - 1));
        }
        let (found, used) =
            self.index.follow(frame.home.module, &all[..count + colon], Space::Type)?;
        let segment = &path.segments[used - colon - 1];
        let found = match found {
            Definition::Primitive(it) => it,
            Definition::Module(_) if count == 1 => Type::primitive(&all[0])?,
            Definition::Data(data) => self.data_type(frame, data, segment),
            Definition::Alias(home, alias) => {
                let given = self.completed(frame, &alias.generics, segment);
                let generics =
                    parameters(&alias.generics).map(ToString::to_string).zip(given).collect();
                self.type_in(&Frame::at(home, generics, frame.context), &alias.ty)
            }
            _ => return None,
        };
        Some((found, count + colon - used))
    }

    pub(super) fn data_type(
        &mut self,
        frame: &Frame,
        data: &'static Data,
        segment: &'static syn::PathSegment,
    ) -> Type {
        Shape::Data(data).of(self.completed(frame, data.generics, segment))
    }

    fn completed(
        &mut self,
        frame: &Frame,
        generics: &'static Generics,
        segment: &'static syn::PathSegment,
    ) -> Vec<Type> {
        let mut given = self.segment_arguments(frame, segment);
        for number in given.len()..parameters(generics).count() {
            given.push(self.left_out(frame, address(segment), number));
            if generics.type_params().any(|it| it.default.is_some()) {
                self.shared.types.doubt(&given[number]);
            }
        }
        given
    }

    pub(super) fn segment_arguments(
        &mut self,
        frame: &Frame,
        segment: &'static syn::PathSegment,
    ) -> Vec<Type> {
        self.arguments(
            frame,
            if let PathArguments::AngleBracketed(it) = &segment.arguments {
                Some(it)
            } else {
                None
            },
        )
    }

    pub(super) fn arguments(
        &mut self,
        frame: &Frame,
        list: Option<&'static syn::AngleBracketedGenericArguments>,
    ) -> Vec<Type> {
        let each = |it: &'static GenericArgument| match it {
            GenericArgument::Type(it) => Some(self.type_in(frame, it)),
            GenericArgument::Const(it) => Some(self.length(frame, it)),
            _ => None,
        };
        list.into_iter().flat_map(|it| &it.args).filter_map(each).collect()
    }

    /// An associated type.
    fn projection(&mut self, frame: &Frame, owner: &Type, name: &syn::Ident) -> Option<Type> {
        let defined =
            |it: &Implementation| it.types.borrow().iter().copied().find(|it| it.ident == *name);
        if let Some(found) = frame.implementation.and_then(defined).filter(|_| {
            frame.generic("Self").as_ref() == Some(owner)
                && frame
                    .function
                    .is_some_and(|it| !matches!(it.owner, crate::items::Owner::Trait(_)))
        }) {
            return Some(self.type_in(frame, &found.ty));
        }
        let mut all = self.index.associated.borrow().get(&name.to_string())?.clone();
        all.retain(|it| {
            it.implemented().is_some_and(|it| !it.home.is_standard()) && self.applies(it, owner, 0)
        });
        let [only] = all[..] else { return None };
        let inner = self.implementation_frame(
            only,
            owner,
            frame.context.map(|it| super::calls::mixed((it, address(name)))),
        );
        Some(self.type_in(&inner, &defined(only)?.ty))
    }

    /// The types of the fields of a variant.
    pub(super) fn field_types(&mut self, of: &Type, variant: usize) -> Vec<Type> {
        let Some(data) = of.data() else { return Vec::new() };
        let given =
            parameters(data.generics).map(ToString::to_string).zip(of.parts().iter().cloned());
        let context = super::calls::mixed((self.scope.frame.context, of.to_string()));
        let frame = Frame::at(
            data.home,
            given.chain([("Self".into(), of.clone())]).collect(),
            Some(context),
        );
        data.variants[variant].fields.iter().map(|it| self.type_in(&frame, &it.1.ty)).collect()
    }
}
