//! Reads structs and enums.

use syn::{Attribute, Meta};

use crate::cfg::arguments;
use crate::items::{Data, Home, Variant};
use crate::keep;
use crate::text::shown;
use crate::types::Type;

pub fn variant(
    home: &Home,
    name: &syn::Ident,
    syntax: &'static syn::Fields,
    discriminant: Option<&'static syn::Expr>,
    attributes: &[Attribute],
) -> Variant {
    let fields = syntax.iter().filter(|it| home.enables(&it.attrs)).enumerate();
    let fields =
        fields.map(|(at, it)| (it.ident.as_ref().map_or(at.to_string(), ToString::to_string), it));
    let is_default = attributes.iter().any(|it| it.path().is_ident("default"));
    Variant { name: name.to_string(), fields: fields.collect(), syntax, discriminant, is_default }
}

pub fn data(
    home: Home,
    name: &syn::Ident,
    generics: &'static syn::Generics,
    attributes: &[Attribute],
    is_enum: bool,
    variants: Vec<Variant>,
) -> &'static Data {
    let active = home.module.krate.configuration.active(attributes);
    let lists = active
        .iter()
        .filter_map(|it| it.require_list().ok())
        .filter(|it| it.path.is_ident("derive"));
    let derives = lists
        .flat_map(arguments)
        .filter_map(|it: Meta| Some(it.path().segments.last()?.ident.to_string()));
    let written =
        active.iter().filter_map(|it| it.require_list().ok()).filter(|it| it.path.is_ident("repr"));
    let names = written.flat_map(arguments).map(|it| shown(it.path()));
    let representation =
        names.chain(["isize".into()]).find_map(|it| Type::primitive(&it)).expect("a type");
    keep(Data {
        representation,
        home,
        name: name.to_string(),
        generics,
        is_enum,
        variants,
        derives: derives.collect(),
    })
}
