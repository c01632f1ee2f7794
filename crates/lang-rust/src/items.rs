//! The definitions in a crate.

use std::cell::{Cell, OnceCell, RefCell};

use floatproof_ir::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use syn::{Attribute, Generics};

use crate::cfg::Configuration;
use crate::macros::Macro;
use crate::text::{File, Origin};
use crate::types::Type;

pub struct Crate {
    /// Its position in the index. The model of the standard library is the first.
    pub number: usize,
    pub configuration: Configuration,
    /// In the 2015 edition, imports start at the root.
    pub is_2015: bool,
    pub dependencies: RefCell<FxHashMap<String, &'static Module>>,
}

/// A module, or a block with items in it.
pub struct Module {
    pub krate: &'static Crate,
    pub parent: Option<&'static Module>,
    /// Empty for a block and for a root.
    pub name: String,
    pub names: RefCell<FxHashMap<(Space, String), (Definition, bool)>>,
    pub imports: RefCell<Vec<&'static Import>>,
    /// In a root or a block: a condition on one of its items whose truth is not known.
    pub open_condition: OnceCell<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Type,
    Value,
    Macro,
}

pub struct Import {
    pub home: Home,
    pub path: Vec<String>,
    /// `None` for a glob.
    pub name: Option<String>,
    pub is_public: bool,
    /// Imports may go round in circles.
    pub is_being_followed: Cell<bool>,
    /// The module, type or trait that it has been found to name.
    pub target: OnceCell<Definition>,
}

/// Where an item stands.
#[derive(Clone, Copy)]
pub struct Home {
    pub module: &'static Module,
    pub file: &'static File,
    pub origin: Origin,
    /// The invocation of the macro that wrote it, for tokens that have no position in the file.
    pub invocation: Option<Span>,
    pub macros: Option<&'static Rules>,
    /// An attribute of an item around it, which may be a macro that rewrites it.
    pub rewriter: Option<&'static str>,
}

/// A macro, and those defined before it.
pub struct Rules {
    pub rules: Macro,
    pub krate: usize,
    pub before: Option<&'static Rules>,
}

#[derive(Clone)]
pub enum Definition {
    Module(&'static Module),
    Data(&'static Data),
    Variant(&'static Data, usize),
    Alias(Home, &'static syn::ItemType),
    Trait(&'static Trait),
    Function(&'static Function),
    Macro(&'static Rules),
    Primitive(Type),
    /// A constant of a primitive type, reached through its module, as in `std::f64::EPSILON`.
    Associated(Type, String),
    /// Something that is not modelled, as a phrase.
    Foreign(String),
}

/// A struct or an enum.
pub struct Data {
    pub home: Home,
    pub name: String,
    pub generics: &'static Generics,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    pub derives: Vec<String>,
    /// The type of its discriminants.
    pub representation: Type,
}

pub struct Variant {
    pub name: String,
    pub fields: Vec<(String, &'static syn::Field)>,
    pub syntax: &'static syn::Fields,
    pub discriminant: Option<&'static syn::Expr>,
    pub is_default: bool,
}

pub struct Trait {
    pub home: Home,
    pub syntax: &'static syn::ItemTrait,
    pub implementations: RefCell<Vec<&'static Implementation>>,
}

pub struct Implementation {
    pub home: Home,
    pub syntax: &'static syn::ItemImpl,
    pub members: RefCell<Vec<&'static Function>>,
    pub types: RefCell<Vec<&'static syn::ImplItemType>>,
    /// A macro in it could not be expanded, so it may have other members.
    pub is_partial: Cell<bool>,
    pub of_trait: OnceCell<Option<&'static Trait>>,
    /// Its own type, with anything for each parameter.
    pub pattern: OnceCell<Type>,
}

#[derive(Clone, Copy)]
pub enum Owner {
    Module,
    Trait(&'static Trait),
    Implementation(&'static Implementation),
}

/// A function, or a constant, which is like a function without parameters.
pub struct Function {
    pub home: Home,
    pub owner: Owner,
    pub name: &'static syn::Ident,
    pub attributes: &'static [Attribute],
    pub is_public: bool,
    /// It has no `pub` of any kind.
    pub is_private: bool,
    pub form: Form,
    pub body: OnceCell<Result<(&'static syn::Block, Origin), Diagnostic>>,
}

#[derive(Clone, Copy)]
pub enum Form {
    Function(&'static syn::Signature, Option<&'static syn::Block>),
    Constant(&'static syn::Type, Option<&'static syn::Expr>),
}

impl Module {
    pub fn root(&'static self) -> &'static Self {
        self.parent.map_or(self, Self::root)
    }

    pub fn is_block(&self) -> bool {
        self.name.is_empty() && self.parent.is_some()
    }

    /// The nearest module that is no block.
    pub fn named(&'static self) -> &'static Self {
        self.parent.filter(|_| self.is_block()).map_or(self, Self::named)
    }

    pub fn outwards(&'static self) -> impl Iterator<Item = &'static Self> {
        std::iter::successors(Some(self), |it| it.parent)
    }

    pub fn path(&'static self) -> Vec<String> {
        let names = self.outwards().map(|it| it.name.clone()).filter(|it| !it.is_empty());
        names.collect::<Vec<_>>().into_iter().rev().collect()
    }
}

impl Home {
    /// Whether it is in the model of the standard library.
    pub fn is_standard(&self) -> bool {
        self.module.krate.number == 0
    }

    /// Whether code here can name what is private at `other`. All of the model is open.
    pub fn sees(&self, other: &Self) -> bool {
        let owner = other.module.named();
        other.is_standard() || self.module.outwards().any(|it| std::ptr::eq(it, owner))
    }

    pub fn configuration(&self) -> &'static Configuration {
        &self.module.krate.configuration
    }

    /// Whether an item is there. If that is a guess, so is what any name in its crate or block means.
    pub fn enables(&self, attributes: &[Attribute]) -> bool {
        if let Some(condition) = self.configuration().open_in(attributes) {
            let block = self.module.outwards().find(|it| it.is_block());
            block.unwrap_or(self.module.root()).open_condition.get_or_init(|| condition);
        }
        self.configuration().enables(attributes)
    }

    /// That of the parts of an item with these attributes.
    pub fn under(self, attributes: &[Attribute]) -> Self {
        let own = || Some(crate::keep(self.configuration().rewriter(attributes)?).as_str());
        Self { rewriter: self.rewriter.or_else(own), ..self }
    }

    pub fn locate(&self, token: proc_macro2::Span) -> Span {
        self.origin.locate(token).or(self.invocation).unwrap_or_default()
    }
}

impl Data {
    pub fn is_standard(&self, name: &str) -> bool {
        self.home.is_standard() && self.name == name
    }

    pub fn derives(&self, name: &str) -> bool {
        self.home.is_standard() || self.derives.iter().any(|it| it == name)
    }
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Owner {
    pub fn generics(self) -> Option<&'static Generics> {
        match self {
            Self::Module => None,
            Self::Trait(it) => Some(&it.syntax.generics),
            Self::Implementation(it) => Some(&it.syntax.generics),
        }
    }
}

impl Function {
    pub fn signature(&self) -> Option<&'static syn::Signature> {
        if let Form::Function(signature, _) = self.form { Some(signature) } else { None }
    }

    /// Those of its owner, and then its own.
    pub fn generics(&self) -> impl Iterator<Item = &'static Generics> + use<> {
        self.owner.generics().into_iter().chain(self.signature().map(|it| &it.generics))
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static syn::Type> + use<> {
        self.signature().into_iter().flat_map(|it| &it.inputs).map(|it| match it {
            syn::FnArg::Receiver(it) => &*it.ty,
            syn::FnArg::Typed(it) => &*it.ty,
        })
    }

    pub fn result(&self) -> Option<&'static syn::Type> {
        match self.form {
            Form::Function(syn::Signature { output: syn::ReturnType::Type(_, it), .. }, _) => {
                Some(it)
            }
            Form::Function(..) => None,
            Form::Constant(it, _) => Some(it),
        }
    }

    pub fn block(&self) -> Option<&Result<(&'static syn::Block, Origin), Diagnostic>> {
        let Form::Function(_, Some(block)) = self.form else { return None };
        Some(self.body.get_or_init(|| {
            let start = self.home.origin.locate(block.brace_token.span.join());
            match start
                .filter(|_| block.stmts.is_empty())
                .and_then(|it| self.home.file.body(it.start as usize))
            {
                Some(parsed) => parsed.map(|(block, origin)| (crate::keep(block), origin)),
                None => Ok((block, self.home.origin)),
            }
        }))
    }
}
