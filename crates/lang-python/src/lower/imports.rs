//! `import` statements, and the names that one module takes from another.

use std::rc::Rc;

use floatproof_lang::builder::Flow;
use ruff_python_ast::{self as ast, Stmt};

use super::globals::Nature;
use super::names::{bound_by, is_listed};
use super::steps::Action;
use super::workspace::{Address, Found, Source};
use super::{Lowerer, Tag, Value, natives, tag};
use crate::project::Origin;

/// Packages that are known by name. What is not modelled of them is too intricate to follow.
pub(super) const NATIVE: &str = "annotated_types attr attrs beartype floatproof hypothesis jax jaxtyping \
    matplotlib mpmath numba numpy pandas pint pydantic pytest scipy sklearn sympy tensorflow torch \
    typing_extensions";
/// The modules of the standard library that are read like a user's.
const READ: &str = "colorsys";
/// The builtins that a numerical package may replace through `*`.
const OFTEN_REPLACED: &str = "abs all any bool divmod max min open pow round sum";

/// The owner of the names that are taken from native modules.
pub(super) const NO_MODULE: usize = usize::MAX;

impl<'c> Lowerer<'c> {
    pub(super) fn import(&mut self, import: &'c ast::StmtImport) -> Flow<()> {
        for alias in &import.names {
            let mut module = self.module(&self.address(0, &alias.name))?;
            if alias.asname.is_none() && alias.name.contains('.') {
                module = self.module(&self.address(0, bound_by(alias)))?;
            }
            self.store_name(bound_by(alias), module)?;
        }
        Ok(())
    }

    pub(super) fn import_from(&mut self, import: &'c ast::StmtImportFrom) -> Flow<()> {
        let module =
            self.module(&self.address(import.level, import.module.as_deref().unwrap_or("")))?;
        let is_tried = self.may_catch("ImportError")?;
        let is_lazy = self.globals.is_importing() && !is_tried;
        for alias in &import.names {
            let name = alias.name.as_str();
            let value = match &module {
                _ if name == "*" => {
                    self.globals.add_star(module);
                    return Ok(());
                }
                &Value::Atom(Tag::Module(id)) if is_lazy && id != self.context.frame.source.id => {
                    Value::Atom(Tag::Import(id, name.into()))
                }
                &Value::Atom(Tag::Module(id)) => self.imported(id, name)?,
                Value::Atom(Tag::Native(path)) if is_lazy => {
                    Value::Atom(Tag::Import(NO_MODULE, format!("{path}.{name}").into()))
                }
                Value::Atom(Tag::Native(path)) => {
                    self.native_member(path, name, "ImportError", is_tried)?
                }
                _ => module.clone(),
            };
            self.store_name(bound_by(alias), value)?;
        }
        Ok(())
    }

    fn address(&self, level: u32, dotted: &str) -> Address<'c> {
        Address { importer: self.context.frame.source.file, level, dotted: dotted.into() }
    }

    fn find_module(&self, address: &Address<'c>) -> Found {
        self.workspace.find(address, |origin| match origin {
            _ if address.level > 0 => false,
            Origin::Project => false,
            Origin::Standard => !is_listed(READ, &address.dotted),
            Origin::Installed => is_listed(NATIVE, top(&address.dotted)),
        })
    }

    fn module(&mut self, address: &Address<'c>) -> Flow<Value> {
        let (dotted, is_tried) = (&address.dotted, self.may_catch("ImportError")?);
        let is_absolute = address.level == 0;
        // An editable install of floatproof looks like a part of the project.
        if self.context.frame.source.base.is_none() || is_absolute && dotted == "floatproof" {
            return Ok(natives::module(dotted));
        }
        let has_path = !self.environment().search_path.is_empty();
        match self.find_module(address) {
            Found::Unit(id) if is_tried && !self.surely_imports(id, &mut Vec::new()) => {
                Err(self.unknown(format!("it is not known whether `{dotted}` can be imported")))
            }
            Found::Unit(id) => {
                // What the top level of a module imports is in its surroundings already.
                if !self.globals.is_importing() {
                    self.touch(id)?;
                }
                Ok(Value::Atom(Tag::Module(id)))
            }
            Found::Native(Origin::Standard) if is_absolute => Ok(natives::module(dotted)),
            Found::Native(Origin::Installed) if is_absolute && is_listed(NATIVE, top(dotted)) => {
                Ok(natives::module(dotted))
            }
            Found::Native(_) => Ok(tag::opaque(format!("`{dotted}` is a compiled extension"))),
            // An interpreter has built-in modules, which no search finds.
            Found::Missing
                if is_tried && (!is_absolute || has_path && !dotted.starts_with('_')) =>
            {
                Err(self.raise("ModuleNotFoundError"))
            }
            Found::Missing if is_tried && top(dotted) != "numpy" => {
                Err(self.unknown(format!("it is not known whether `{dotted}` is installed")))
            }
            Found::Missing if is_absolute && is_listed(NATIVE, top(dotted)) => {
                Ok(natives::module(dotted))
            }
            Found::Missing => {
                let reason = format!(
                    "the module `{}{dotted}` was not found",
                    ".".repeat(address.level as usize)
                );
                if self.globals.is_importing() {
                    Ok(tag::opaque(reason))
                } else {
                    Err(self.unknown(reason))
                }
            }
        }
    }

    /// Whether a module raises nothing at its top level, and finds all that it imports there.
    fn surely_imports(&self, id: usize, seen: &mut Vec<usize>) -> bool {
        if seen.contains(&id) {
            return true;
        }
        seen.push(id);
        let Ok(source) = self.workspace.source(id) else { return false };
        let Some(source) = source else { return true };
        let mut is_found = |level, dotted: &str| match self.find_module(&Address {
            importer: source.file,
            level,
            dotted: dotted.into(),
        }) {
            Found::Unit(id) => self.surely_imports(id, seen),
            found => matches!(found, Found::Native(_)),
        };
        source.outline.steps.iter().all(|step| match step.action {
            Action::Run(Stmt::Import(import)) => {
                import.names.iter().all(|alias| is_found(0, &alias.name))
            }
            Action::Run(Stmt::ImportFrom(it)) => {
                is_found(it.level, it.module.as_deref().unwrap_or(""))
            }
            Action::Run(Stmt::Try(it)) => {
                it.handlers.iter().all(|ast::ExceptHandler::ExceptHandler(clause)| {
                    !clause.body.iter().any(Stmt::is_raise_stmt)
                })
            }
            action => !matches!(action, Action::Run(Stmt::Raise(_))),
        })
    }

    /// What `from module import name` gives. For [`NO_MODULE`], the name is a whole path.
    pub(super) fn imported(&mut self, module: usize, name: &str) -> Flow<Value> {
        if let Some((path, name)) = name.rsplit_once('.').filter(|_| module == NO_MODULE) {
            return self.native_member(path, name, "ImportError", false);
        }
        self.module_member(module, name, "ImportError")
    }

    /// A global or a submodule. `missing` is the exception if there is neither.
    pub(super) fn module_member(
        &mut self,
        module: usize,
        name: &str,
        missing: &str,
    ) -> Flow<Value> {
        self.b.charge(1)?;
        let source = self.touch(module)?;
        if let Some(source) = &source {
            self.check_cycle(source, name)?;
            if let Some(value) = self.global(source, name)? {
                return Ok(value);
            }
        }
        let unit = self.workspace.unit(module);
        let child = unit.address.child(name);
        if unit.is_package() && !matches!(self.find_module(&child), Found::Missing) {
            return self.module(&child);
        }
        let is_dynamic = source.is_some_and(|it| it.outline.binders.contains_key("__getattr__"));
        if is_dynamic || name.starts_with("__") || !self.may_catch(missing)? {
            return Err(self.unknown(format!("`{name}` was not found in its module")));
        }
        Err(self.raise(missing))
    }

    /// In a cycle of imports, a module may be seen while it is between two values of a name.
    fn check_cycle(&mut self, source: &Source<'c>, name: &str) -> Flow<()> {
        let is_other =
            self.globals.is_importing() && self.globals.progress(source.id) == super::globals::END;
        let Some([first, .., last]) =
            source.outline.binders.get(name).filter(|_| is_other).map(|it| &it[..])
        else {
            return Ok(());
        };
        let is_read = |level, dotted: &str| {
            matches!(
                self.find_module(&Address { importer: source.file, level, dotted: dotted.into() }),
                Found::Unit(_)
            )
        };
        let imports_code =
            source.outline.steps[first + 1..*last].iter().any(|step| match step.action {
                Action::Run(Stmt::Import(import)) => {
                    import.names.iter().any(|alias| is_read(0, &alias.name))
                }
                Action::Run(Stmt::ImportFrom(it)) => {
                    is_read(it.level, it.module.as_deref().unwrap_or(""))
                }
                _ => false,
            });
        if imports_code {
            return Err(
                self.unknown(format!("the value of `{name}` may depend on the order of imports"))
            );
        }
        Ok(())
    }

    /// What `from module import *` binds to a name. `is_bound` if it has a value without that.
    pub(super) fn starred(
        &mut self,
        module: &Value,
        name: &str,
        is_bound: bool,
    ) -> Flow<Option<Value>> {
        let path = match module {
            &Value::Atom(Tag::Module(id)) if self.globals.searching.contains(&id) => {
                return Ok(None);
            }
            &Value::Atom(Tag::Module(id)) => {
                self.globals.searching.push(id);
                let found = self.exported(id, name);
                self.globals.searching.pop();
                return found;
            }
            Value::Atom(Tag::Native(path)) => path,
            _ => return Err(self.unmodelled_on("importing all of", module)),
        };
        let is_doubtful = is_bound || is_listed(OFTEN_REPLACED, name);
        match natives::has_member(path, name, self.environment()) {
            _ if name.starts_with('_') => Ok(None),
            Some(false) => Ok(None),
            None if is_doubtful => {
                Err(self.unknown(format!("`{name}` may be one of the names in `{path}`")))
            }
            None if natives::is_builtin(name) => Ok(None),
            _ => self.native_member(path, name, "NameError", false).map(Some),
        }
    }

    fn exported(&mut self, module: usize, name: &str) -> Flow<Option<Value>> {
        let Some(source) = self.touch(module)? else { return Ok(None) };
        let outline = &source.outline;
        if !source.file.is_package && outline.open.is_empty() && !outline.binders.contains_key(name)
        {
            return Ok(None);
        }
        let all = if outline.binders.contains_key("__all__") {
            self.global(&source, "__all__")?
        } else {
            None
        };
        match all {
            Some(all) if self.items(&all)?.iter().any(|it| tag::as_str(it) == Some(name)) => {
                self.imported(module, name).map(Some)
            }
            None if !name.starts_with('_') => self.global(&source, name),
            _ => Ok(None),
        }
    }

    /// The code of a module, whose changes to other modules count from now on.
    fn touch(&mut self, module: usize) -> Flow<Option<Rc<Source<'c>>>> {
        let source = self.workspace.source(module).map_err(|reason| self.unknown(reason))?;
        if let Some(source) =
            source.as_ref().filter(|_| self.globals.touched.iter().all(|it| it.id != module))
        {
            self.globals.touched.push(source.clone());
            let known = &mut self.globals.surroundings;
            if !known.iter().any(|it| it.modules.contains_key(&source.file.location)) {
                known.push(self.workspace.surroundings(source.file));
            }
        }
        Ok(source)
    }

    pub(super) fn note_taken(&mut self, module: usize, name: &str, nature: Nature) {
        self.globals.taken.insert((module, name.into(), nature));
    }
}

pub(super) fn top(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or_default()
}
