//! The functions that a file defines, and their names.

use floatproof_lang::Header;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use rustc_hash::FxHashMap;

use crate::index::Index;
use crate::items::{Function, Owner};
use crate::text::{File, shown};
use crate::{Callable, Passing};

pub struct Listed {
    pub header: Header,
    pub function: &'static Function,
    pub callable: Callable,
}

pub fn entries(index: &Index, file: &'static File) -> Vec<Listed> {
    let Some(top) = index.files.borrow().get(&file.source.path).map(|it| it.module) else {
        return Vec::new();
    };
    let is_own = |it: &&&Function| {
        std::ptr::eq(it.home.file, file)
            && it.home.module.outwards().any(|it| std::ptr::eq(it, top))
    };
    let has_body = |it: &&&Function| matches!(it.form, crate::items::Form::Function(_, Some(_)));
    let depth = top.path().len();
    let mut all: Vec<_> = index
        .functions
        .borrow()
        .iter()
        .filter(is_own)
        .filter(has_body)
        .map(|it| listed(it, depth))
        .collect();
    let mut counts = FxHashMap::<String, usize>::default();
    all.iter().for_each(|it| *counts.entry(it.header.name.clone()).or_default() += 1);
    for it in
        all.iter_mut().filter(|it| counts[&it.header.name] > 1 && it.callable.path.contains(" as "))
    {
        it.header.name =
            [&it.callable.module[..], std::slice::from_ref(&it.callable.path)].concat().join("::");
    }
    all
}

fn listed(function: &'static Function, depth: usize) -> Listed {
    let (module, name) = (function.home.module.path().split_off(depth), function.name.to_string());
    let concrete = |syntax: &dyn ToTokens| shown(&at_double(syntax.to_token_stream(), function));
    let (owner, prefix) = match function.owner {
        Owner::Module => (None, String::new()),
        Owner::Trait(it) => (Some(it.syntax.ident.to_string()), format!("{}::", it.syntax.ident)),
        Owner::Implementation(it) => {
            let (of, within) = (
                &*it.syntax.self_ty,
                it.syntax.trait_.as_ref().map(|it| format!(" as {}", concrete(&it.1))),
            );
            let last = if let syn::Type::Path(it) = of {
                it.path.segments.last().map(|it| it.ident.to_string())
            } else {
                None
            };
            (
                Some(last.unwrap_or_else(|| shown(of))),
                format!("<{}{}>::", concrete(of), within.unwrap_or_default()),
            )
        }
    };
    let count = function.signature().map_or(0, |it| it.generics.type_params().count());
    let generics =
        if count == 0 { String::new() } else { format!("::<{}>", vec!["f64"; count].join(", ")) };
    let passing = function.parameters().map(|it| match it {
        syn::Type::Reference(it) if it.mutability.is_some() => Passing::Mutable,
        syn::Type::Reference(_) => Passing::Shared,
        _ => Passing::Value,
    });
    let owner_passing = match function.owner {
        Owner::Implementation(it) if let syn::Type::Reference(it) = &*it.syntax.self_ty => {
            Some(if it.mutability.is_some() { Passing::Mutable } else { Passing::Shared })
        }
        _ => None,
    };
    let passing = passing.zip(function.parameters()).map(|(own, of)| {
        owner_passing.filter(|_| super::annotations::is_named(of, "Self")).unwrap_or(own)
    });
    let header = Header {
        name: module
            .iter()
            .cloned()
            .chain(owner)
            .chain([name.clone()])
            .collect::<Vec<_>>()
            .join("::"),
        span: function.home.locate(function.name.span()),
        is_property: name.starts_with("prop_"),
        is_public: function.is_public,
    };
    Listed {
        header,
        function,
        callable: Callable {
            module,
            path: format!("{prefix}{name}{generics}"),
            passing: passing.collect(),
        },
    }
}

/// Syntax with `f64` for each type parameter, and no `Self` or named lifetime.
fn at_double(tokens: TokenStream, function: &Function) -> TokenStream {
    let each = |token: TokenTree| match &token {
        TokenTree::Group(it) => Group::new(it.delimiter(), at_double(it.stream(), function)).into(),
        TokenTree::Ident(word)
            if word == "Self"
                && let Owner::Implementation(it) = function.owner
                && !shown(&it.syntax.self_ty).contains("Self") =>
        {
            let own = at_double(it.syntax.self_ty.to_token_stream(), function);
            Group::new(proc_macro2::Delimiter::None, own).into()
        }
        TokenTree::Ident(word)
            if function.generics().flat_map(|it| it.type_params()).any(|it| it.ident == *word) =>
        {
            Ident::new("f64", word.span()).into()
        }
        TokenTree::Ident(word)
            if function
                .generics()
                .flat_map(|it| it.lifetimes())
                .any(|it| it.lifetime.ident == *word) =>
        {
            Ident::new("_", word.span()).into()
        }
        _ => token,
    };
    tokens.into_iter().map(each).collect()
}
