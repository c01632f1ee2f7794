//! Reads the items of a crate, and of the crates that it uses.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::{Attribute, ImplItem, Item, Meta, TraitItem, UseTree, Visibility};

use crate::cfg::{Configuration, arguments, string_of};
use crate::items::{
    Crate, Data, Definition, Form, Function, Home, Implementation, Import, Module, Owner, Rules,
    Space, Trait, Variant,
};
use crate::keep;
use crate::macros::{MAX_DEPTH, Macro};
use crate::text::{File, canonical, shown};
use crate::types::Type;

type Functions = Vec<&'static Function>;

/// How many tokens the macros among the items of all crates may read and write.
const MAX_EXPANSION: usize = 5_000_000;

const STANDARD: &str = concat!(
    include_str!("prelude/traits.rs.txt"),
    include_str!("prelude/numbers.rs.txt"),
    include_str!("prelude/options.rs.txt"),
    include_str!("prelude/iterators.rs.txt"),
    include_str!("prelude/slices.rs.txt"),
);

/// The addresses of the module looked in and of the one that looks, and a name.
type Lookup = (usize, usize, Space, String);

#[derive(Default)]
pub struct Index {
    pub overlays: Vec<(PathBuf, String)>,
    pub roots: RefCell<Vec<&'static Module>>,
    pub files: RefCell<FxHashMap<PathBuf, Home>>,
    /// Every function that stands outside other functions.
    pub functions: RefCell<Functions>,
    /// What traits and implementations define, by name.
    pub members: RefCell<FxHashMap<String, Functions>>,
    pub implementations: RefCell<Vec<&'static Implementation>>,
    /// The folder of each module that a condition left out, and the condition as text.
    pub left_out: RefCell<Vec<(PathBuf, String)>>,
    /// Names that have been looked up.
    pub found: RefCell<FxHashMap<Lookup, Option<Definition>>>,
    /// The implementations that define a type, by its name.
    pub associated: RefCell<FxHashMap<String, Vec<&'static Implementation>>>,
    /// What macros in functions have expanded to, and the blocks with items, by their address.
    pub expansions: RefCell<FxHashMap<usize, &'static [syn::Stmt]>>,
    pub blocks: RefCell<FxHashMap<usize, Home>>,
    /// Whether a trait is in scope in a module.
    pub scopes: RefCell<FxHashMap<(usize, usize), bool>>,
    pub is_complete: Cell<bool>,
    expanded: Cell<usize>,
    depth: Cell<usize>,
}

/// Where the files of nested modules are: those with a `#[path]`, and the others.
#[derive(Clone, Default)]
pub struct Folders(PathBuf, PathBuf);

fn is_public(visibility: &Visibility) -> bool {
    !matches!(visibility, Visibility::Inherited)
}

impl Module {
    pub fn new(
        krate: &'static Crate,
        parent: Option<&'static Self>,
        name: String,
    ) -> &'static Self {
        keep(Self { krate, parent, name, names: RefCell::default(), imports: RefCell::default() })
    }

    fn define(
        &self,
        space: Space,
        name: &syn::Ident,
        definition: Definition,
        visibility: &Visibility,
    ) {
        self.names
            .borrow_mut()
            .insert((space, name.to_string()), (definition, is_public(visibility)));
    }
}

impl Index {
    pub fn new(overlays: &[(PathBuf, String)]) -> Self {
        let index = Self { overlays: overlays.to_vec(), ..Self::default() };
        let root = index.add_crate(Configuration::default(), false);
        index.read_file(File::of(Path::new(""), STANDARD), root, None, Path::new(""));
        index
    }

    pub fn add_crate(&self, configuration: Configuration, is_2015: bool) -> &'static Module {
        let number = self.roots.borrow().len();
        let krate =
            keep(Crate { number, configuration, is_2015, dependencies: RefCell::default() });
        let root = Module::new(krate, None, String::new());
        self.roots.borrow_mut().push(root);
        root
    }

    pub fn read_root(&self, path: &Path, root: &'static Module) {
        if let Ok(file) = File::read(path, &self.overlays) {
            self.read_file(file, root, None, path.parent().unwrap_or(path));
        }
    }

    /// Gives the macros that are defined at its end.
    fn read_file(
        &self,
        file: &'static File,
        module: &'static Module,
        macros: Option<&'static Rules>,
        folder: &Path,
    ) -> Option<&'static Rules> {
        let Ok((syntax, origin)) = &file.outline else { return macros };
        let (mut home, path) =
            (Home { module, file, origin: *origin, invocation: None, macros }, &file.source.path);
        self.files.borrow_mut().entry(path.clone()).or_insert(home);
        if home.enables(&syntax.attrs) {
            self.read(
                &syntax.items,
                &mut home,
                &Folders(path.parent().unwrap_or(path).into(), folder.into()),
            );
        }
        home.macros
    }

    pub fn read(
        &self,
        items: impl IntoIterator<Item = &'static Item>,
        home: &mut Home,
        folders: &Folders,
    ) {
        if self.depth.replace(self.depth.get() + 1) < MAX_DEPTH {
            items.into_iter().for_each(|item| self.item(item, home, folders));
        }
        self.depth.set(self.depth.get() - 1);
    }

    fn item(&self, item: &'static Item, home: &mut Home, folders: &Folders) {
        let module = home.module;
        let free = |name, attributes, visibility, form| {
            let function = self.function(*home, Owner::Module, name, attributes, visibility, form);
            module.define(Space::Value, name, Definition::Function(function), visibility);
        };
        match item {
            Item::Fn(it) if home.enables(&it.attrs) => {
                free(&it.sig.ident, &it.attrs, &it.vis, Form::Function(&it.sig, Some(&it.block)))
            }
            Item::Const(it) if home.enables(&it.attrs) => {
                free(&it.ident, &it.attrs, &it.vis, Form::Constant(&it.ty, Some(&it.expr)))
            }
            Item::Static(it) if home.enables(&it.attrs) => match it.mutability {
                syn::StaticMutability::None => {
                    free(&it.ident, &it.attrs, &it.vis, Form::Constant(&it.ty, Some(&it.expr)))
                }
                _ => module.define(
                    Space::Value,
                    &it.ident,
                    Definition::Foreign("`static mut`".into()),
                    &it.vis,
                ),
            },
            Item::Struct(it) if home.enables(&it.attrs) => {
                let variants = vec![variant(home, &it.ident, &it.fields, None, &[])];
                let data = data(*home, &it.ident, &it.generics, &it.attrs, false, variants);
                module.define(Space::Type, &it.ident, Definition::Data(data), &it.vis);
                if !matches!(it.fields, syn::Fields::Named(_)) {
                    module.define(Space::Value, &it.ident, Definition::Variant(data, 0), &it.vis);
                }
            }
            Item::Enum(it) if home.enables(&it.attrs) => {
                let variants = it.variants.iter().filter(|it| home.enables(&it.attrs));
                let variants = variants.map(|it| {
                    variant(
                        home,
                        &it.ident,
                        &it.fields,
                        it.discriminant.as_ref().map(|it| &it.1),
                        &it.attrs,
                    )
                });
                let data =
                    data(*home, &it.ident, &it.generics, &it.attrs, true, variants.collect());
                module.define(Space::Type, &it.ident, Definition::Data(data), &it.vis);
            }
            Item::Union(it) if home.enables(&it.attrs) => module.define(
                Space::Type,
                &it.ident,
                Definition::Foreign("a union".into()),
                &it.vis,
            ),
            Item::Type(it) if home.enables(&it.attrs) => {
                module.define(Space::Type, &it.ident, Definition::Alias(*home, it), &it.vis)
            }
            Item::Trait(it) if home.enables(&it.attrs) => self.read_trait(it, *home),
            Item::Impl(it) if home.enables(&it.attrs) => {
                let (members, types, is_partial, of_trait, pattern) = Default::default();
                let owner = keep(Implementation {
                    home: *home,
                    syntax: it,
                    members,
                    types,
                    is_partial,
                    of_trait,
                    pattern,
                });
                self.implementations.borrow_mut().push(owner);
                self.read_members(&it.items, owner, *home, 0);
            }
            Item::Use(it) if home.enables(&it.attrs) => {
                let start = Vec::from_iter(it.leading_colon.map(|_| String::new()));
                import(&it.tree, start, *home, is_public(&it.vis));
            }
            Item::ExternCrate(it) if home.enables(&it.attrs) => {
                let name = it.rename.as_ref().map_or(&it.ident, |it| &it.1);
                let root = if it.ident == "self" {
                    Some(module.root())
                } else {
                    self.external(module, &it.ident.to_string())
                };
                module
                    .krate
                    .dependencies
                    .borrow_mut()
                    .extend(root.map(|root| (name.to_string(), root)));
            }
            Item::Mod(it) => self.read_module(it, home, folders),
            Item::Macro(it) if home.enables(&it.attrs) => self.read_macro(it, home, folders),
            _ => {}
        }
    }

    fn function(
        &self,
        home: Home,
        owner: Owner,
        name: &'static syn::Ident,
        attributes: &'static [Attribute],
        visibility: &Visibility,
        form: Form,
    ) -> &'static Function {
        let of_trait = matches!(owner, Owner::Implementation(it) if it.syntax.trait_.is_some());
        let is_public = of_trait || matches!(visibility, Visibility::Public(_));
        let function = keep(Function {
            home,
            owner,
            name,
            attributes,
            is_public,
            is_private: matches!(visibility, Visibility::Inherited),
            form,
            body: Default::default(),
        });
        if !matches!(owner, Owner::Module) {
            self.members.borrow_mut().entry(name.to_string()).or_default().push(function);
        }
        if !home.module.is_block() {
            self.functions.borrow_mut().push(function);
        }
        function
    }

    fn read_trait(&self, syntax: &'static syn::ItemTrait, home: Home) {
        let owner = keep(Trait { home, syntax, implementations: RefCell::default() });
        home.module.define(Space::Type, &syntax.ident, Definition::Trait(owner), &syntax.vis);
        for item in &syntax.items {
            let (name, attributes, form) = match item {
                TraitItem::Fn(it) => {
                    (&it.sig.ident, &it.attrs, Form::Function(&it.sig, it.default.as_ref()))
                }
                TraitItem::Const(it) => (
                    &it.ident,
                    &it.attrs,
                    Form::Constant(&it.ty, it.default.as_ref().map(|it| &it.1)),
                ),
                _ => continue,
            };
            if home.enables(attributes) {
                self.function(home, Owner::Trait(owner), name, attributes, &syntax.vis, form);
            }
        }
    }

    fn read_members(
        &self,
        items: &'static [ImplItem],
        owner: &'static Implementation,
        home: Home,
        depth: usize,
    ) {
        for item in items {
            let (name, attributes, visibility, form) = match item {
                ImplItem::Fn(it) => {
                    (&it.sig.ident, &it.attrs, &it.vis, Form::Function(&it.sig, Some(&it.block)))
                }
                ImplItem::Const(it) => {
                    (&it.ident, &it.attrs, &it.vis, Form::Constant(&it.ty, Some(&it.expr)))
                }
                ImplItem::Type(it) if home.enables(&it.attrs) => {
                    owner.types.borrow_mut().push(it);
                    self.associated
                        .borrow_mut()
                        .entry(it.ident.to_string())
                        .or_default()
                        .push(owner);
                    continue;
                }
                ImplItem::Macro(it) if home.enables(&it.attrs) => {
                    let expanded = self.expand(&it.mac, home).filter(|_| depth < MAX_DEPTH);
                    match expanded.and_then(|(it, home)| {
                        Some((
                            syn::parse2::<syn::ItemImpl>(quote::quote!(impl X { #it })).ok()?,
                            home,
                        ))
                    }) {
                        Some((inner, home)) => {
                            self.read_members(&keep(inner).items, owner, home, depth + 1)
                        }
                        None => owner.is_partial.set(true),
                    }
                    continue;
                }
                _ => continue,
            };
            if home.enables(attributes) {
                let member = self.function(
                    home,
                    Owner::Implementation(owner),
                    name,
                    attributes,
                    visibility,
                    form,
                );
                owner.members.borrow_mut().push(member);
            }
        }
    }

    fn read_module(&self, syntax: &'static syn::ItemMod, home: &mut Home, folders: &Folders) {
        let active = home.module.krate.configuration.active(&syntax.attrs);
        let named = active.iter().find(|it| it.path().is_ident("path")).and_then(string_of);
        let folder = named.as_ref().map_or_else(
            || folders.1.join(syntax.ident.unraw().to_string()),
            |it| folders.0.join(it),
        );
        if !home.enables(&syntax.attrs) {
            return self
                .left_out
                .borrow_mut()
                .push((folder, syntax.attrs.iter().map(shown).collect()));
        }
        let module = Module::new(home.module.krate, Some(home.module), syntax.ident.to_string());
        home.module.define(Space::Type, &syntax.ident, Definition::Module(module), &syntax.vis);
        let macros = if let Some((_, items)) = &syntax.content {
            let mut inner = Home { module, ..*home };
            self.read(items, &mut inner, &Folders(folder.clone(), folder));
            inner.macros
        } else {
            let (path, folder) = match named {
                Some(_) => (folder.clone(), folder.parent().unwrap_or(&folder).into()),
                None => (
                    Some(folder.with_extension("rs"))
                        .filter(|it| it.is_file())
                        .unwrap_or(folder.join("mod.rs")),
                    folder,
                ),
            };
            // A file that includes itself would be read without end.
            let (path, files) = (canonical(&path), self.files.borrow());
            let is_open = files
                .get(&path)
                .is_some_and(|it| module.outwards().any(|outer| std::ptr::eq(outer, it.module)));
            drop(files);
            let file = File::read(&path, &self.overlays).ok().filter(|_| !is_open);
            file.map_or(home.macros, |file| self.read_file(file, module, home.macros, &folder))
        };
        if active.iter().any(|it| it.path().is_ident("macro_use")) {
            home.macros = macros;
        }
    }

    fn read_macro(&self, syntax: &'static syn::ItemMacro, home: &mut Home, folders: &Folders) {
        if let Some(name) = &syntax.ident {
            let rules = Macro::new(name.to_string(), syntax.mac.tokens.clone());
            let rules = keep(Rules { rules, krate: home.module.krate.number, before: home.macros });
            home.macros = Some(rules);
            if syntax.attrs.iter().any(|it| it.path().is_ident("macro_export")) {
                home.module.root().define(
                    Space::Macro,
                    name,
                    Definition::Macro(rules),
                    &Visibility::Public(Default::default()),
                );
            }
        } else if let Some((tokens, mut inner)) = self.expand(&syntax.mac, *home)
            && let Ok(file) = syn::parse2::<syn::File>(tokens)
        {
            self.read(&keep(file).items, &mut inner, folders);
            home.macros = inner.macros;
        }
    }

    fn expand(
        &self,
        invocation: &syn::Macro,
        home: Home,
    ) -> Option<(proc_macro2::TokenStream, Home)> {
        let rules = self
            .find_macro(home, &invocation.path)
            .filter(|_| self.expanded.get() < MAX_EXPANSION)?;
        let expanded = rules.expand(&invocation.tokens, false);
        self.expanded
            .set(self.expanded.get() + expanded.as_ref().map_or(MAX_EXPANSION / 100, |it| it.1));
        let invocation = Some(home.locate(invocation.path.segments[0].ident.span()));
        Some((expanded.ok()?.0, Home { invocation, ..home }))
    }
}

fn variant(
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

fn data(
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

fn import(tree: &UseTree, mut path: Vec<String>, home: Home, is_public: bool) {
    let (last, rename) = match tree {
        UseTree::Path(it) => {
            path.push(it.ident.to_string());
            return import(&it.tree, path, home, is_public);
        }
        UseTree::Group(it) => {
            return it.items.iter().for_each(|it| import(it, path.clone(), home, is_public));
        }
        UseTree::Name(it) => (Some(&it.ident), None),
        UseTree::Rename(it) => (Some(&it.ident), Some(it.rename.to_string())),
        UseTree::Glob(_) => (None, None),
    };
    path.extend(last.filter(|it| *it != "self").map(ToString::to_string));
    let name = rename.or(last.and(path.last().cloned()));
    home.module.imports.borrow_mut().push(keep(Import {
        home,
        path,
        name,
        is_public,
        is_being_followed: Cell::new(false),
        target: Default::default(),
    }));
}
