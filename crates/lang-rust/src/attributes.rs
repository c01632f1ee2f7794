//! What the attributes of an item leave in doubt.

use syn::{Attribute, Meta};

use crate::cfg::{Configuration, arguments};
use crate::names::is_among;
use crate::text::shown;

/// Attributes that speak only to the compiler's checks, its optimiser or another tool.
const REMARKS: &str = "allow clippy cold coverage deny deprecated diagnostic doc expect feature forbid \
    inline must_use no_std rustfmt warn";
/// The others that are known not to rewrite their item. Any other may be a macro that does.
const INERT: &str = "automatically_derived cfg derive export_name ignore link_section macro_export \
    macro_use no_mangle non_exhaustive path repr should_panic test track_caller unsafe used \
    wasm_bindgen pyclass pyfunction pymethods pymodule pyo3";
const STANDARD_DERIVES: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";
/// The conditions that the compiler, Cargo or a well-known tool sets, besides `target_*`.
const SET_BY_TOOLS: &str = "clippy debug_assertions doc docsrs doctest feature fuzzing kani miri \
    overflow_checks panic proc_macro rustfmt tarpaulin test unix windows";

fn first_word(meta: &Meta) -> String {
    meta.path().segments.first().map(|it| it.ident.to_string()).unwrap_or_default()
}

fn parts(meta: &Meta) -> Vec<Meta> {
    meta.require_list().map(arguments).unwrap_or_default()
}

impl Configuration {
    /// An attribute that may be a macro, and so may rewrite its item.
    pub fn rewriter(&self, attributes: &[Attribute]) -> Option<String> {
        let active = self.active(attributes);
        let is_known =
            |it: &&Meta| [REMARKS, INERT].iter().any(|all| is_among(&first_word(it), all));
        // Another crate's derive only adds items, and brings one-word attributes of its own.
        let mut derives = active.iter().filter(|it| it.path().is_ident("derive")).flat_map(parts);
        let has_helpers = derives.any(|it| !is_among(&first_word(&it), STANDARD_DERIVES));
        let is_helper = |it: &&Meta| has_helpers && it.path().get_ident().is_some();
        active.iter().find(|it| !is_known(it) && !is_helper(it)).map(|it| shown(it.path()))
    }

    /// A condition on which it depends whether an item is there, or what it means, and that a
    /// build script or a flag may set.
    pub fn open_in(&self, attributes: &[Attribute]) -> Option<String> {
        if !self.unread.has_cfgs && self.unread.keys.is_empty() {
            return None;
        }
        let active = self.active(attributes);
        let conditions: Vec<_> =
            active.into_iter().filter(|it| it.path().is_ident("cfg")).collect();
        if conditions.iter().any(|it| !self.holds(it) && self.open(it).is_none()) {
            return None;
        }
        let conditional = attributes.iter().filter(|it| it.path().is_ident("cfg_attr"));
        let matters =
            |all: &Vec<Meta>| all.iter().skip(1).any(|it| !is_among(&first_word(it), REMARKS));
        let guards =
            conditional.map(|it| parts(&it.meta)).filter(matters).map(|all| all[0].clone());
        conditions.into_iter().chain(guards).find_map(|it| self.open(&it))
    }

    /// The part of a condition that keeps its truth from being known.
    pub fn open(&self, condition: &Meta) -> Option<String> {
        let name = first_word(condition);
        if condition.require_list().is_err() {
            let is_custom = !name.starts_with("target_") && !is_among(&name, SET_BY_TOOLS);
            let is_open = is_custom && self.unread.has_cfgs
                || self.unread.keys.contains(&name.as_str()) && !self.holds(condition);
            return is_open.then(|| shown(condition));
        }
        let (decisive, mut found) = (is_among(&name, "any not"), None);
        for part in parts(condition) {
            match self.open(&part) {
                None if self.holds(&part) == decisive => return None,
                open => found = found.or(open),
            }
        }
        found
    }
}
