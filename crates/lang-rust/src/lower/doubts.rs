//! Which type variables the code that a pass skipped could have settled.

use quote::ToTokens;
use rustc_hash::{FxHashMap, FxHashSet};
use syn::Expr;

use super::Lowerer;
use crate::address;
use crate::inference::Inference;
use crate::items::{Form, Function, Trait};
use crate::text::each_word;
use crate::types::Type;

/// Each key is a context and the address of some syntax.
#[derive(Default)]
pub struct Doubts {
    words: FxHashMap<(u64, usize), proc_macro2::Span>,
    arms: FxHashSet<(u64, usize)>,
    /// Variables and branching expressions whose types were not fully known.
    variables: FxHashMap<(u64, usize), (&'static Function, &'static syn::Ident, Type)>,
    branches: FxHashMap<(u64, usize), (Vec<usize>, Type)>,
    /// Operations that the last pass left before their operands met each other.
    pub cut: FxHashMap<(u64, usize), &'static Expr>,
    /// The traits that have been named after `impl` or `dyn` in a type.
    pub erased: Vec<&'static Trait>,
}

impl Doubts {
    /// The types of variables that skipped code names, and of expressions with a skipped arm.
    pub fn skipped(&mut self, types: &Inference) -> Vec<Type> {
        self.variables.retain(|_, it| !types.free(&it.2).is_empty());
        self.branches.retain(|_, it| !types.free(&it.1).is_empty());
        let seen: FxHashSet<_> =
            self.words.iter().map(|(key, span)| (key.0, span.byte_range())).collect();
        let mut unseen = FxHashMap::<u64, FxHashSet<String>>::default();
        let variables = self.variables.iter().filter(|((context, _), (function, name, _))| {
            let names = unseen.entry(*context).or_insert_with(|| {
                let tokens = match (function.block(), function.form) {
                    (Some(Ok((block, _))), _) => block.to_token_stream(),
                    (_, Form::Constant(_, value)) => value.to_token_stream(),
                    _ => Default::default(),
                };
                let mut names = FxHashSet::default();
                each_word(tokens, &mut |it| {
                    names.extend(
                        (!seen.contains(&(*context, it.span().byte_range())))
                            .then(|| it.to_string()),
                    )
                });
                for (_, expr) in self.cut.iter().filter(|it| it.0.0 == *context) {
                    each_word(expr.to_token_stream(), &mut |it| names.extend([it.to_string()]));
                }
                names
            });
            names.contains(&name.to_string())
        });
        let is_whole =
            |context, arms: &[usize]| arms.iter().all(|arm| self.arms.contains(&(context, *arm)));
        let branches = self.branches.iter().filter(|(key, (arms, _))| !is_whole(key.0, arms));
        variables.map(|it| it.1.2.clone()).chain(branches.map(|it| it.1.1.clone())).collect()
    }
}

impl Lowerer<'_> {
    fn key(&self, site: usize) -> Option<(u64, usize)> {
        Some((self.scope.frame.context.filter(|_| !self.scope.frame.home.is_standard())?, site))
    }

    pub(super) fn note_word(&mut self, site: usize, word: &syn::Ident) {
        let key = self.key(site);
        self.shared.doubts.words.extend(key.map(|key| (key, word.span())));
    }

    pub(super) fn note_cut(&mut self, expr: &'static Expr) {
        let joins_types = match expr {
            // An assertion that fails has seen all of its condition.
            Expr::Call(it) => {
                !matches!(&*it.func, Expr::Path(it) if it.path.segments.last().is_some_and(|it| it.ident == "__assert"))
            }
            Expr::Binary(_) | Expr::MethodCall(_) | Expr::Assign(_) | Expr::Range(_) => true,
            _ => matches!(expr, Expr::Array(_) | Expr::Tuple(_) | Expr::Struct(_)),
        };
        let key = self.key(address(expr)).filter(|_| joins_types);
        self.shared.doubts.cut.extend(key.map(|key| (key, expr)));
    }

    /// An arm counts once it has given a value.
    pub(super) fn note_arm(&mut self, arm: usize) {
        let key = self.key(arm);
        self.shared.doubts.arms.extend(key);
    }

    pub(super) fn note_variable(&mut self, name: &'static syn::Ident, of: Type) {
        self.note_word(address(name), name);
        if let Some((key, function)) = self.key(address(name)).zip(self.scope.frame.function)
            && !self.shared.types.free(&of).is_empty()
        {
            self.shared.doubts.variables.insert(key, (function, name, of));
        }
    }

    pub(super) fn note_branches(&mut self, site: usize, arms: Vec<usize>, of: &Type) {
        let key = self.key(site);
        self.shared.doubts.branches.extend(key.map(|key| (key, (arms, of.clone()))));
    }
}
