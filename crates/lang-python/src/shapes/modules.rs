//! Modules, their variables, and imports within the project.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use ruff_python_ast::name::Name;
use ruff_python_ast::{StmtImport, StmtImportFrom};
use rustc_hash::FxHashMap;

use super::builtins::is_builtin;
use super::dim::{Dim, Symbol};
use super::names::{Names, imported_name};
use super::value::{Import, Value};
use super::{BASE_FUEL, Checker, Frame, Locals, ROOT};
use crate::project::{File, Origin, Resolved};

/// Bounds on how far imports are followed from one file.
const MAX_MODULES: usize = 100;
const MAX_DEPTH: usize = 12;

/// Keeps files alive for as long as their trees are borrowed.
#[derive(Default)]
pub(super) struct Shelf(OnceCell<(Arc<File>, Box<Shelf>)>);

pub(super) struct Module<'a> {
    pub file: &'a File,
    /// What functions see: only variables that never get a second value are known.
    globals: Locals,
    /// The modules of its `from … import *`.
    stars: Vec<Import>,
    /// What each of its imports gave, by level and name.
    imported: FxHashMap<(u32, String), Value>,
}

impl<'a> Checker<'a> {
    pub(super) fn load(&mut self, file: Arc<File>) -> usize {
        let (file, rest) = self.shelf.0.get_or_init(|| (file, Box::default()));
        let (module, names) = (self.modules.len(), Rc::new(Names::of_module(&file.body)));
        self.shelf = rest;
        let (globals, stars, imported) = Default::default();
        self.modules.push(Module { file, globals, stars, imported });
        let frame = Frame { module, names, locals: Some(Locals::default()), ..Frame::default() };
        self.enter(frame, |this| this.block(&file.body));
        module
    }

    /// The frame in which a module's annotations are read.
    pub(super) fn in_module<T>(&mut self, module: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(Frame { module, is_function: true, ..Frame::default() }, work).0
    }

    pub(super) fn import(&mut self, statement: &StmtImport) {
        for alias in &statement.names {
            let name = imported_name(alias);
            let module =
                if alias.asname.is_some() { alias.name.to_string() } else { name.to_string() };
            let import = Import { importer: self.frame.module, level: 0, module, member: None };
            self.set(&name, Value::Import(Rc::new(import)));
        }
    }

    pub(super) fn import_from(&mut self, statement: &StmtImportFrom) {
        let module = statement.module.as_ref().map_or(String::new(), ToString::to_string);
        let from =
            Import { importer: self.frame.module, level: statement.level, module, member: None };
        for alias in &statement.names {
            if alias.name.as_str() == "*" {
                self.modules[self.frame.module].stars.push(from.clone());
            } else {
                let import = Import { member: Some(alias.name.to_string()), ..from.clone() };
                self.set(&imported_name(alias), Value::Import(Rc::new(import)));
            }
        }
    }

    /// An integer that is not known gets a symbol, so that it equals itself.
    pub(super) fn set(&mut self, name: &Name, value: Value) {
        let value = match value {
            _ if self.frame.names.volatile.contains(name) => Value::Unknown,
            Value::Int(Dim::Unknown) => {
                let (name, scope) = (name.as_str().into(), self.new_scope());
                Value::Int(Dim::symbol(Symbol { name, scope, declared: false }))
            }
            _ => value.stored(self.frame.names.reads.get(name) == Some(&1)),
        };
        if !self.frame.is_function {
            let globals = &mut self.modules[self.frame.module].globals;
            let global = globals.entry(name.clone()).or_insert_with(|| value.clone());
            *global = global.join(&value);
        }
        if let Some(locals) = &mut self.frame.locals {
            locals.insert(name.clone(), value);
        }
    }

    pub(super) fn variable(&mut self, name: &Name) -> Value {
        match self.frame.locals.as_ref().and_then(|locals| locals.get(name)) {
            Some(value) => self.follow(value.clone()),
            None if self.frame.names.bound.contains(name) => Value::Unknown,
            None => {
                self.global(self.frame.module, name).unwrap_or_else(|| match is_builtin(name) {
                    true => Value::Outside(format!("builtins.{name}").into()),
                    false => Value::Unknown,
                })
            }
        }
    }

    /// `None` if the module is not known to have that variable.
    fn global(&mut self, module: usize, name: &str) -> Option<Value> {
        if let Some(value) = self.modules[module].globals.get(name) {
            return Some(self.follow(value.clone()));
        }
        self.spend(self.modules[module].stars.len());
        if self.depth > MAX_DEPTH || self.fuel == 0 || name.starts_with('_') {
            return None;
        }
        self.depth += 1;
        let stars = self.modules[module].stars.clone();
        let found = stars.iter().rev().find_map(|star| match self.module(star) {
            Value::Module(other) => self.global(other, name),
            _ if is_builtin(name) => None,
            // Which of several libraries has the name cannot be told.
            Value::Outside(library) if stars.len() == 1 && &*library == "numpy" => {
                Some(outside(&library, name))
            }
            Value::Outside(library) if &*library == "jaxtyping" => Some(outside(&library, name)),
            _ => Some(Value::Unknown),
        });
        self.depth -= 1;
        found
    }

    fn follow(&mut self, value: Value) -> Value {
        let Value::Import(import) = value else { return value };
        if self.depth > MAX_DEPTH {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = match (self.module(&import), &import.member) {
            (module, None) => module,
            (Value::Outside(library), Some(member)) => outside(&library, member),
            // A package's own `from . import part` names its submodule.
            (Value::Module(module), Some(member)) if module != import.importer => {
                self.member(module, member)
            }
            (_, Some(member)) => {
                let dotted =
                    [&*import.module, member].join(if import.module.is_empty() { "" } else { "." });
                self.module(&Import { module: dotted, ..Import::clone(&import) })
            }
        };
        self.depth -= 1;
        value
    }

    /// Whether code in that module reads something that it imported from NumPy.
    pub(super) fn uses_numpy(&self, module: usize, names: &Names) -> bool {
        let mut read = names.reads.keys().filter_map(|name| self.modules[module].globals.get(name));
        read.any(
            |value| matches!(value, Value::Import(import) if import.module.starts_with("numpy")),
        )
    }

    pub(super) fn member(&mut self, module: usize, name: &str) -> Value {
        let submodule = Import { importer: module, level: 1, module: name.into(), member: None };
        match self.global(module, name) {
            None if self.modules[module].file.is_package => self.module(&submodule),
            found => found.unwrap_or(Value::Unknown),
        }
    }

    /// The module of an import, whatever its member.
    fn module(&mut self, import: &Import) -> Value {
        let key = (import.level, import.module.clone());
        if let Some(known) = self.modules[import.importer].imported.get(&key) {
            return known.clone();
        }
        let importer = self.modules[if import.level == 0 { ROOT } else { import.importer }].file;
        let value = match self.project.resolve(importer, import.level, &import.module) {
            Resolved::Source { path, origin: Origin::Project } => {
                self.project_module(&path).map_or(Value::Unknown, Value::Module)
            }
            Resolved::Namespace { origin: Origin::Project }
            | Resolved::Native { origin: Origin::Project } => Value::Unknown,
            _ if import.level > 0 => Value::Unknown,
            _ => Value::Outside(import.module.as_str().into()),
        };
        self.modules[import.importer].imported.insert(key, value.clone());
        value
    }

    /// Another module has its own fuel, so that a large one cannot starve the file being checked.
    fn project_module(&mut self, path: &std::path::Path) -> Option<usize> {
        let known = self.modules.iter().position(|module| module.file.location == path);
        if known.is_some() || self.modules.len() >= MAX_MODULES {
            return known;
        }
        let file = self.project.parse(path, &[]).ok().filter(|file| file.diagnostics.is_empty())?;
        let fuel = std::mem::replace(&mut self.fuel, BASE_FUEL / 10);
        let module = self.quietly(|this| this.load(file));
        if std::mem::replace(&mut self.fuel, fuel) == 0 {
            self.modules[module].globals.values_mut().for_each(|value| *value = Value::Unknown);
        }
        Some(module)
    }
}

/// An attribute of a library, or of something in it.
pub(super) fn outside(owner: &str, name: &str) -> Value {
    match (owner, name) {
        ("numpy", "newaxis") => Value::None,
        ("numpy" | "math", "pi" | "e" | "tau" | "inf" | "nan") => Value::FLOAT,
        _ if owner.len() > 100 => Value::Unknown,
        _ => Value::Outside(format!("{owner}.{name}").into()),
    }
}
