//! Where the compiler may choose another method than a value's own type suggests.

use floatproof_lang::builder::Flow;

use super::annotations::traits;
use super::candidates::Candidate;
use super::{Frame, Lowerer};
use crate::inference::Kind;
use crate::items::{Owner, Trait};
use crate::types::{Shape, Type};

// How the names start of the inherent members that only one of `std` and its model has.
const OF_FLOATS: &str = "DIGITS MAX_10_EXP MIN_10_EXP classify from_be from_le from_ne to_be \
    to_int_unchecked to_le to_ne";
const OF_INTEGERS: &str = "abs borrowing_ carrying_ cast_ checked_ count_ div_ceil from_be from_le \
    from_ne from_str_radix if_in_range ilog is_multiple_of is_negative is_positive \
    is_power_of_two isqrt leading_ max_value midpoint min_value next_ overflowing_ reverse_bits \
    rotate_ saturating_ signum strict_ swap_bytes to_be to_le to_ne trailing_ unbounded_ \
    unchecked_ wrapping_";
const OF_OTHERS: &str = "and append array_windows as_ binary_search capacity chunk clone_from \
    concat copy_within dedup drain each_ ends extend fill_with first_ flatten from_array get_ \
    insert inspect into_ is_ iter join last_ map_or or part rchunks remove repeat reserve resize \
    retain rotate_ rsplit select_nth shrink sort_ split starts_with strip_ swap_ take_if then \
    transpose unzip xor";

fn has(all: &[&'static Trait], candidate: &Candidate) -> bool {
    let found = candidate.implementation.implemented();
    found.is_some_and(|found| all.iter().any(|it| std::ptr::eq(*it, found)))
}

impl Frame {
    pub(super) fn is_in_trait(&self) -> bool {
        self.function.is_some_and(|it| matches!(it.owner, Owner::Trait(_)))
    }
}

impl Lowerer<'_> {
    /// Whether a generic parameter here may stand for a type.
    pub(super) fn is_parameter(&self, of: &Type) -> bool {
        let frame = &self.scope.frame;

        frame.generics.iter().any(|it| {
            (it.0 != "Self" || frame.is_in_trait()) && self.shared.types.may_be(&it.1, of)
        })
    }

    pub(super) fn note_erased(&mut self, frame: &Frame, syntax: &syn::Type) {
        let (syn::Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
        | syn::Type::TraitObject(syn::TypeTraitObject { bounds, .. })) = syntax
        else {
            return;
        };
        let named = traits(bounds).filter_map(|it| self.index.find_trait(frame.home.module, it));
        let all = named.chain(self.shared.doubts.erased.iter().copied()).collect();
        self.shared.doubts.erased = self.with_supertraits(all);
    }

    /// The traits that may be all that the compiler knows of some value here, other than those of
    /// a parameter: after `impl` or `dyn`, or on an associated type.
    fn erased_traits(&self, bounded: &[&'static Trait]) -> Vec<&'static Trait> {
        let (frame, mut all) = (&self.scope.frame, self.shared.doubts.erased.clone());
        for owner in bounded.iter().chain(&self.shared.doubts.erased) {
            for item in &owner.syntax.items {
                let syn::TraitItem::Type(it) = item else { continue };
                all.extend(
                    traits(&it.bounds)
                        .filter_map(|it| self.index.find_trait(owner.home.module, it)),
                );
            }
        }
        let clauses =
            frame.function.iter().flat_map(|it| it.generics()).flat_map(|it| &it.where_clause);
        for predicate in clauses.flat_map(|it| &it.predicates) {
            if let syn::WherePredicate::Type(it) = predicate
                && !matches!(&it.bounded_ty, syn::Type::Path(it) if it.path.get_ident().is_some())
            {
                all.extend(
                    traits(&it.bounds)
                        .filter_map(|it| self.index.find_trait(frame.home.module, it)),
                );
            }
        }
        self.with_supertraits(all)
    }

    fn may_differ_from_std(&self, of: &Type, name: &str) -> bool {
        let starts = match self.shared.types.kind(of) {
            Kind::Float => OF_FLOATS,
            Kind::Integer => OF_INTEGERS,
            Kind::Any if of.is_sequence() || of.data().is_some_and(|it| it.home.is_standard()) => {
                OF_OTHERS
            }
            Kind::Any => return false,
        };
        starts.split(' ').any(|it| name.starts_with(it))
    }

    /// Gives up if a trait that the user implements has a member of the same name, and it is not
    /// sure which the compiler takes.
    pub(super) fn uncontested(&mut self, chosen: &[Candidate], of: &Type) -> Flow<()> {
        let Some(first) = chosen.first().filter(|_| !self.scope.frame.home.is_standard()) else {
            return Ok(());
        };
        let (name, mut of) = (first.function.name.to_string(), self.head(of));
        while of.is_reference() {
            of = self.head(&of.part(0));
        }
        let mut rivals = self.members(&name, None);
        rivals.retain(|it| !it.is_inherent() && !it.implementation.home.is_standard());
        let shared = Shape::Shared.of([of.clone()]);
        rivals.retain(|it| {
            self.applies(it.implementation, &of, 0) || self.applies(it.implementation, &shared, 0)
        });
        if rivals.is_empty() {
            return Ok(());
        }
        let bounded = self.traits_in_bounds();
        let mut hidden = self.erased_traits(&bounded);
        if self.is_parameter(&of) {
            if has(&bounded, first) {
                return Ok(());
            }
            hidden.extend(bounded);
        }
        let own: Vec<_> = chosen.iter().filter_map(|it| it.implementation.implemented()).collect();
        if self.may_differ_from_std(&of, &name)
            || rivals.iter().any(|it| has(&hidden, it) && !has(&own, it))
        {
            return Err(self.unmodelled(format!("the choice among the methods `{name}` of `{of}`")));
        }
        Ok(())
    }
}
