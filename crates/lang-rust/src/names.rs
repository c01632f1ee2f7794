//! What a name means in a module.

use proc_macro2::TokenStream;

use crate::address;
use crate::index::Index;
use crate::items::{Definition, Home, Implementation, Import, Module, Rules, Space, Trait};
use crate::types::Type;

/// The crates that the model of the standard library stands for, ...
const STANDARD_CRATES: [&str; 6] = ["std", "core", "alloc", "num_traits", "num", "approx"];
/// ... the modules of theirs that it holds as one, ...
const STANDARD_MODULES: &str = "array borrow boxed cast clone cmp convert default float hint identities \
    iter marker mem num ops option prelude primitive real result slice string traits vec";
/// ... and the names that need no import.
const PRELUDE: &str = "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err \
    ExactSizeIterator Fn FnMut FnOnce From FromIterator Into IntoIterator Iterator None Ok Option Ord \
    PartialEq PartialOrd Result Some String ToOwned ToString TryFrom TryInto Vec drop";
/// With the number of a crate, what `$crate` expands to.
const DOLLAR_CRATE: &str = "__crate";

pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

pub fn words(path: &syn::Path) -> Vec<String> {
    let start = path.leading_colon.map(|_| String::new());
    start.into_iter().chain(path.segments.iter().map(|it| it.ident.to_string())).collect()
}

impl Rules {
    pub fn expand(
        &self,
        input: &TokenStream,
        is_in_function: bool,
    ) -> Result<(TokenStream, usize), String> {
        self.rules.expand(input, &format!("{DOLLAR_CRATE}{}", self.krate), is_in_function)
    }
}

impl Index {
    pub fn standard(&self) -> &'static Module {
        self.roots.borrow()[0]
    }

    pub fn standard_item(&self, space: Space, name: &str) -> Option<Definition> {
        self.inside(self.standard(), self.standard(), space, name)
    }

    pub fn external(&self, from: &Module, name: &str) -> Option<&'static Module> {
        let dependency = from.krate.dependencies.borrow().get(name).copied();
        dependency.or_else(|| STANDARD_CRATES.contains(&name).then(|| self.standard()))
    }

    /// Follows a path as far as modules and enums lead, and tells how many words that took.
    pub fn follow(
        &self,
        from: &'static Module,
        path: &[String],
        space: Space,
    ) -> Option<(Definition, usize)> {
        let space_at = |at: usize| if at + 1 == path.len() { space } else { Space::Type };
        let (mut found, mut used) = match path {
            [empty, _, ..] if empty.is_empty() && from.krate.is_2015 => {
                (self.visible(from.root(), space_at(1), &path[1])?, 2)
            }
            [empty, name, ..] if empty.is_empty() => {
                (Definition::Module(self.external(from, name)?), 2)
            }
            _ => (self.visible(from, space_at(0), path.first()?)?, 1),
        };
        while let Some(name) = path.get(used) {
            let Some(next) = self.step(&found, from, space_at(used), name) else { break };
            (found, used) = (next, used + 1);
        }
        // A module may have the name of a primitive type without hiding it.
        match (&found, Type::primitive(&path[0])) {
            (Definition::Module(_), Some(primitive)) if used == 1 && path.len() > 1 => {
                Some((Definition::Primitive(primitive), 1))
            }
            _ => Some((found, used)),
        }
    }

    pub fn resolve(
        &self,
        from: &'static Module,
        path: &[String],
        space: Space,
    ) -> Option<Definition> {
        self.follow(from, path, space).filter(|it| it.1 == path.len()).map(|it| it.0)
    }

    fn step(
        &self,
        owner: &Definition,
        from: &'static Module,
        space: Space,
        name: &str,
    ) -> Option<Definition> {
        match owner {
            Definition::Module(module) if name == "super" => {
                Some(Definition::Module(module.parent?.named()))
            }
            Definition::Module(module) => {
                self.inside(module, from, space, name).or_else(|| match space {
                    Space::Type if module.krate.number == 0 && is_among(name, STANDARD_MODULES) => {
                        Some(owner.clone())
                    }
                    Space::Type if module.krate.number == 0 => {
                        Type::primitive(name).map(Definition::Primitive)
                    }
                    _ => None,
                })
            }
            Definition::Data(data) if data.is_enum => Some(Definition::Variant(
                data,
                data.variants.iter().position(|it| it.name == name)?,
            )),
            Definition::Primitive(Type::Float(bits)) if name == "consts" => {
                self.standard_item(space, &format!("__consts{bits}"))
            }
            Definition::Foreign(_) => Some(owner.clone()),
            _ => None,
        }
    }

    /// What the first word of a path means.
    pub fn visible(&self, from: &'static Module, space: Space, name: &str) -> Option<Definition> {
        let module = match name {
            "crate" => Some(from.root()),
            "self" if space == Space::Type => Some(from.named()),
            "super" => from.named().parent.map(Module::named),
            _ => name
                .strip_prefix(DOLLAR_CRATE)
                .and_then(|it| self.roots.borrow().get(it.parse::<usize>().ok()?).copied()),
        };
        if space == Space::Value && self.may_be_hidden(from, name) {
            return Some(Definition::Foreign(format!("`{name}`, which a glob import may hide,")));
        }
        let outer = || match from.parent {
            Some(parent) if from.is_block() => self.visible(parent, space, name),
            _ if is_among(name, PRELUDE) => self.standard_item(space, name),
            _ if space != Space::Type => None,
            _ => Type::primitive(name)
                .map(Definition::Primitive)
                .or_else(|| self.external(from, name).map(Definition::Module)),
        };
        module
            .map(Definition::Module)
            .or_else(|| self.inside(from, from, space, name))
            .or_else(outer)
    }

    /// Whether a block imports all of a module whose names are not known exactly, and a function
    /// or a constant outside it has this name.
    fn may_be_hidden(&self, block: &'static Module, name: &str) -> bool {
        let Some(parent) = block.parent.filter(|_| block.is_block()) else { return false };
        let is_vague = |glob: &Import| match self.imported(glob, Space::Type) {
            Some(Definition::Module(it)) => {
                std::ptr::eq(it, self.standard())
                    && self.standard_item(Space::Value, name).is_some()
            }
            Some(Definition::Data(_)) => false,
            Some(Definition::Primitive(_)) => name.starts_with(char::is_uppercase),
            _ => true,
        };
        block
            .imports
            .borrow()
            .iter()
            .any(|it| it.name.is_none() && !it.is_being_followed.get() && is_vague(it))
            && matches!(self.visible(parent, Space::Value, name), Some(Definition::Function(it)) if !it.home.is_standard())
    }

    fn inside(
        &self,
        module: &'static Module,
        from: &'static Module,
        space: Space,
        name: &str,
    ) -> Option<Definition> {
        let key = (address(module), address(from), space, name.to_owned());
        if let Some(found) = self.found.borrow().get(&key) {
            return found.clone();
        }
        // What is found in the middle of an import may lack what that import brings.
        let is_final = self.is_complete.replace(false);
        let found = self.search(module, from, space, name, &mut Vec::new());
        self.is_complete.set(is_final);
        if is_final {
            self.found.borrow_mut().insert(key, found.clone());
        }
        found
    }

    fn search(
        &self,
        module: &'static Module,
        from: &'static Module,
        space: Space,
        name: &str,
        seen: &mut Vec<(usize, bool)>,
    ) -> Option<Definition> {
        let sees_all = from.outwards().any(|it| std::ptr::eq(it, module));
        if seen.contains(&(address(module), sees_all)) {
            return None;
        }
        seen.push((address(module), sees_all));
        if let Some((found, is_public)) = module.names.borrow().get(&(space, name.into())) {
            return (*is_public || sees_all).then(|| found.clone());
        }
        let imports = module.imports.borrow();
        let imports = || {
            imports.iter().filter(|it| (it.is_public || sees_all) && !it.is_being_followed.get())
        };
        let mut named = imports().filter(|it| it.name.as_deref() == Some(name));
        if let Some(found) = named.find_map(|it| self.imported(it, space)) {
            return Some(found);
        }
        let mut standard = None;
        for glob in imports().filter(|it| it.name.is_none()) {
            match self.imported(glob, Space::Type) {
                // The model holds more than any one module does, so it yields to other globs.
                Some(Definition::Module(inner)) if inner.krate.number == 0 => {
                    standard = standard.or(self.inside(inner, module, space, name))
                }
                Some(Definition::Module(inner)) => {
                    match self.search(inner, module, space, name, seen) {
                        None => {}
                        found => return found,
                    }
                }
                Some(owner @ Definition::Data(_)) => {
                    standard = self.step(&owner, module, space, name).or(standard)
                }
                Some(Definition::Primitive(of))
                    if space == Space::Value
                        && is_among(
                            name,
                            "EPSILON INFINITY MAX MIN MIN_POSITIVE NAN NEG_INFINITY",
                        ) =>
                {
                    return Some(Definition::Associated(of, name.into()));
                }
                _ => {}
            }
        }
        standard
    }

    fn imported(&self, import: &Import, space: Space) -> Option<Definition> {
        let Import { home, path, target, .. } = import;
        if let (Some(known), Space::Type) = (target.get(), space) {
            return Some(known.clone());
        }
        if let ([name], Space::Macro) = (&path[..], space)
            && let Some(rules) = textual(*home, name)
        {
            return Some(Definition::Macro(rules));
        }
        let is_relative = path.first().is_some_and(|it| it == "self" || it == "super");
        let from = if home.module.krate.is_2015 && !is_relative {
            home.module.root()
        } else {
            home.module
        };
        let was_followed = import.is_being_followed.replace(true);
        let found = self.follow(from, path, space);
        let is_absent = |space| self.resolve(from, path, space).is_none();
        let found = match found {
            Some((found, used)) if used == path.len() => Some(found),
            Some((Definition::Primitive(of), used))
                if used + 1 == path.len() && space == Space::Value && is_absent(Space::Type) =>
            {
                Some(Definition::Associated(of, path[used].clone()))
            }
            // What is not modelled still hides other things of its name.
            _ if import.name.is_some()
                && space != Space::Macro
                && [Space::Type, Space::Value, Space::Macro].into_iter().all(is_absent) =>
            {
                let is_macro = matches!(&path[..], [name] if textual(*home, name).is_some());
                (!is_macro).then(|| Definition::Foreign(format!("`{}`", path.join("::"))))
            }
            _ => None,
        };
        import.is_being_followed.set(was_followed);
        if let Some(found @ (Definition::Module(_) | Definition::Data(_) | Definition::Trait(_))) =
            &found
            && space == Space::Type
        {
            target.get_or_init(|| found.clone());
        }
        found
    }

    pub fn find_macro(&self, home: Home, path: &syn::Path) -> Option<&'static Rules> {
        let path = words(path);
        let found = if let [name] = &path[..] { textual(home, name) } else { None };
        found.or_else(|| match self.resolve(home.module, &path, Space::Macro)? {
            Definition::Macro(rules) => Some(rules),
            _ => None,
        })
    }

    pub fn find_trait(&self, from: &'static Module, path: &syn::Path) -> Option<&'static Trait> {
        if let Definition::Trait(found) = self.resolve(from, &words(path), Space::Type)? {
            Some(found)
        } else {
            None
        }
    }

    /// Files the implementations that have been read under their traits.
    pub fn link(&self) {
        self.is_complete.set(true);
        for it in self.implementations.take() {
            let found =
                it.syntax.trait_.as_ref().and_then(|path| self.find_trait(it.home.module, &path.1));
            it.of_trait
                .get_or_init(|| found)
                .inspect(|found| found.implementations.borrow_mut().push(it));
        }
    }

    /// Whether the methods of a trait can be called in a module.
    pub fn is_in_scope(&self, wanted: &'static Trait, from: &'static Module) -> bool {
        let key = (address(wanted), address(from));
        let known = self.scopes.borrow().get(&key).copied();
        known.unwrap_or_else(|| {
            let found = self.is_imported(wanted, from);
            *self.scopes.borrow_mut().entry(key).or_insert(found)
        })
    }

    fn is_imported(&self, wanted: &'static Trait, from: &'static Module) -> bool {
        let is_it =
            |found| matches!(found, Some(Definition::Trait(it)) if std::ptr::eq(it, wanted));
        let name = wanted.syntax.ident.to_string();
        let (mut pending, mut seen) = (
            Vec::from_iter(from.outwards().take_while(|it| it.is_block()).chain([from.named()])),
            Vec::new(),
        );
        if wanted.home.is_standard() && (is_among(&name, PRELUDE) || name.starts_with("__"))
            || is_it(self.visible(from, Space::Type, &name))
        {
            return true;
        }
        // It may have another name, or none.
        while let Some(module) = pending.pop() {
            let sees_all = from.outwards().any(|it| std::ptr::eq(it, module));
            for import in module.imports.borrow().iter().filter(|it| it.is_public || sees_all) {
                match self.imported(import, Space::Type) {
                    Some(Definition::Module(inner))
                        if import.name.is_none() && !seen.contains(&address(inner)) =>
                    {
                        seen.push(address(inner));
                        pending.push(inner);
                    }
                    found if is_it(found.clone()) => return true,
                    _ => {}
                }
            }
        }
        false
    }
}

impl Implementation {
    pub fn implemented(&self) -> Option<&'static Trait> {
        self.of_trait.get().copied().flatten()
    }
}

fn textual(home: Home, name: &str) -> Option<&'static Rules> {
    std::iter::successors(home.macros, |it| it.before).find(|it| it.rules.name == name)
}
