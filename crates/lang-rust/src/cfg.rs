//! Conditional compilation, for a test build on this machine.

use std::collections::BTreeSet;
use std::env::consts;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, MetaList, Token};

#[derive(Clone, Default, PartialEq)]
pub struct Configuration {
    pub features: BTreeSet<String>,
    pub is_test: bool,
    pub unread: Unread,
}

/// What a package's build has that is not read.
#[derive(Clone, Default, PartialEq)]
pub struct Unread {
    /// Whether a build script or a flag may set conditions of its own.
    pub has_cfgs: bool,
    /// The standard conditions that one may give more values.
    pub keys: Vec<&'static str>,
    /// Whether it has a dependency, or generated code, that is neither read nor modelled.
    pub has_code: bool,
}

pub fn arguments(list: &MetaList) -> Vec<Meta> {
    let parsed = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    parsed.into_iter().flatten().collect()
}

pub fn string_of(meta: &Meta) -> Option<String> {
    let Expr::Lit(value) = &meta.require_name_value().ok()?.value else { return None };
    if let Lit::Str(text) = &value.lit { Some(text.value()) } else { None }
}

impl Configuration {
    /// The attributes that apply, with each `cfg_attr` resolved.
    pub fn active(&self, attributes: &[Attribute]) -> Vec<Meta> {
        let mut pending: Vec<Meta> = attributes.iter().map(|it| it.meta.clone()).collect();
        let mut active = Vec::new();
        while let Some(meta) = pending.pop() {
            match &meta {
                Meta::List(list) if list.path.is_ident("cfg_attr") => {
                    let mut parts = arguments(list).into_iter();
                    if parts.next().is_some_and(|condition| self.holds(&condition)) {
                        pending.extend(parts);
                    }
                }
                _ => active.push(meta),
            }
        }
        active
    }

    pub fn enables(&self, attributes: &[Attribute]) -> bool {
        let is_cfg = |it: &Attribute| it.path().is_ident("cfg") || it.path().is_ident("cfg_attr");
        !attributes.iter().any(is_cfg)
            || self.active(attributes).iter().all(|it| !it.path().is_ident("cfg") || self.holds(it))
    }

    pub fn holds(&self, condition: &Meta) -> bool {
        let name = condition.path().get_ident().map(ToString::to_string).unwrap_or_default();
        if let Meta::List(list) = condition {
            // `true` and `false` are conditions, and no paths.
            let literal = list.parse_args::<syn::LitBool>().ok().map(|it| it.value);
            let parts = arguments(list);
            let mut truths = parts.iter().map(|it| self.holds(it)).chain(literal);
            return match name.as_str() {
                "any" => truths.any(|it| it),
                "not" => !truths.any(|it| it),
                _ => truths.all(|it| it),
            };
        }
        match (name.as_str(), string_of(condition).as_deref()) {
            ("test", None) => self.is_test,
            ("debug_assertions" | "overflow_checks", None) | ("panic", Some("unwind")) => true,
            ("feature", Some(feature)) => self.features.contains(feature),
            (family, None) | ("target_family", Some(family)) => family == consts::FAMILY,
            ("target_os", Some(system)) => system == consts::OS,
            ("target_arch", Some(architecture)) => architecture == consts::ARCH,
            ("target_pointer_width", Some(bits)) => bits.parse() == Ok(usize::BITS),
            ("target_endian", Some(order)) => (order == "big") == cfg!(target_endian = "big"),
            ("target_env", Some("gnu")) => cfg!(target_env = "gnu"),
            ("target_env", Some("msvc")) => cfg!(target_env = "msvc"),
            ("target_vendor", Some("apple")) => cfg!(target_vendor = "apple"),
            ("target_has_atomic", Some(bits)) => bits != "128",
            ("target_feature", Some("sse" | "sse2" | "fxsr")) => consts::ARCH == "x86_64",
            ("target_feature", Some("neon")) => consts::ARCH == "aarch64",
            _ => false,
        }
    }
}
