//! Reads the items of a crate, and of the crates that it uses.

mod data;
mod members;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::{Item, UseTree, Visibility};

use self::data::{data, variant};
use crate::cfg::{Configuration, string_of};
use crate::items::{
    Crate, Definition, Form, Function, Home, Implementation, Import, Module, Rules, Space,
};
use crate::keep;
use crate::macros::{MAX_DEPTH, Macro};
use crate::text::{File, canonical, shown};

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
    /// Whether some type has a `Display` or a `Debug` that is written by hand.
    pub has_formatter: Cell<bool>,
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
        let (names, imports, open_condition) = Default::default();
        keep(Self { krate, parent, name, names, imports, open_condition })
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
        outer: Option<&Home>,
        folder: &Path,
    ) -> Option<&'static Rules> {
        let (macros, rewriter) = (outer.and_then(|it| it.macros), outer.and_then(|it| it.rewriter));
        let Ok((syntax, origin)) = &file.outline else { return macros };
        let (mut home, path) = (
            Home { module, file, origin: *origin, invocation: None, macros, rewriter },
            &file.source.path,
        );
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
            self.read_free(*home, name, attributes, visibility, form);
        };
        match item {
            Item::Fn(it) => {
                free(&it.sig.ident, &it.attrs, &it.vis, Form::Function(&it.sig, Some(&it.block)))
            }
            Item::Const(it) => {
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
            Item::Struct(syn::ItemStruct { attrs, ident, vis, .. })
            | Item::Enum(syn::ItemEnum { attrs, ident, vis, .. })
            | Item::Type(syn::ItemType { attrs, ident, vis, .. })
                if let Some(rewriter) = home.under(attrs).rewriter
                    && home.enables(attrs) =>
            {
                let what = format!("a type with the attribute `{rewriter}`");
                module.define(Space::Type, ident, Definition::Foreign(what), vis);
            }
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
            Item::Trait(it) if home.enables(&it.attrs) => {
                self.read_trait(it, home.under(&it.attrs))
            }
            Item::Impl(it) if home.enables(&it.attrs) => {
                self.read_implementation(it, home.under(&it.attrs))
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
        let mut inner = Home { module, ..home.under(&syntax.attrs) };
        let macros = if let Some((_, items)) = &syntax.content {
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
            file.map_or(home.macros, |file| self.read_file(file, module, Some(&inner), &folder))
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
