//! The modules that are imported along with one, whether or not a function uses them, and what
//! they may do to the names that it does use.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Lowerer;
use super::footprint::{Footprint, Import, last_word};
use super::globals::Nature;
use super::imports::{NATIVE, NO_MODULE, top};
use super::names::is_listed;
use super::steps::Outline;
use super::workspace::{Source, Workspace};
use crate::project::{Origin, Resolved};

#[derive(Default)]
pub(super) struct Surroundings {
    /// The first module, and those of the project that importing it runs.
    pub modules: BTreeMap<PathBuf, Arc<Footprint>>,
    /// What they do between them.
    whole: Footprint,
    /// The other packages that they import, but for the standard and the known ones.
    unread: BTreeSet<String>,
}

struct Walk<'w, 'c> {
    workspace: &'w Workspace<'c>,
    found: Surroundings,
    pending: Vec<PathBuf>,
    /// Each folder that an import started from, with the dotted name, and the same for a package.
    seen: FxHashSet<(Option<PathBuf>, String)>,
    packages: FxHashSet<(Option<PathBuf>, String)>,
}

impl Surroundings {
    pub fn new(workspace: &Workspace<'_>, first: &Path) -> Self {
        let (found, seen, packages) = Default::default();
        let mut walk = Walk { workspace, found, pending: vec![first.into()], seen, packages };
        while let Some(path) = walk.pending.pop() {
            if !walk.found.modules.contains_key(&path) {
                walk.read(path);
            }
        }
        walk.found
    }
}

impl Walk<'_, '_> {
    fn read(&mut self, path: PathBuf) {
        let footprint = self.footprint(&path);
        // The package around a module is imported before it.
        self.follow(&path, 1 + u32::from(path.ends_with("__init__.py")), "");
        for Import { level, dotted, names } in &footprint.imports {
            if self.follow(&path, *level, dotted) {
                let dot = if dotted.is_empty() { "" } else { "." };
                for name in names {
                    self.follow(&path, *level, &format!("{dotted}{dot}{name}"));
                }
            }
        }
        self.found.whole.include(&footprint);
        self.found.modules.insert(path, footprint);
    }

    /// A file that cannot be read or parsed does nothing but raise.
    fn footprint(&self, path: &Path) -> Arc<Footprint> {
        let Workspace { project, request, entry, .. } = self.workspace;
        project.footprint(path, request.overlays, || {
            if path == entry.location {
                return Footprint::new(&Outline::new(&entry.body));
            }
            let file = project.parse(path, request.overlays).ok();
            let file = file.filter(|it| it.diagnostics.is_empty());
            file.map(|it| Footprint::new(&Outline::new(&it.body))).unwrap_or_default()
        })
    }

    /// Whether it is a package of the project.
    fn follow(&mut self, importer: &Path, level: u32, dotted: &str) -> bool {
        let folder = importer.ancestors().nth(level as usize).filter(|_| level > 0);
        let key = (folder.map(Into::into), dotted.into());
        // An editable install of floatproof looks like a part of the project.
        if level == 0 && top(dotted) == "floatproof" || !self.seen.insert(key.clone()) {
            return self.packages.contains(&key);
        }
        let Workspace { project, entry, .. } = self.workspace;
        let resolved = match level {
            0 => project.resolve(entry, 0, dotted),
            _ => project.resolve_relative(importer, level, dotted),
        };
        let is_package = match resolved {
            Resolved::Source { path, origin: Origin::Project } => {
                let is_package = path.ends_with("__init__.py");
                self.pending.push(path);
                is_package
            }
            Resolved::Namespace { origin: Origin::Project } => true,
            Resolved::Source { origin: Origin::Standard, .. }
            | Resolved::Namespace { origin: Origin::Standard }
            | Resolved::Native { origin: Origin::Standard } => false,
            _ => {
                let package = top(dotted);
                let is_own = level > 0 || self.packages.iter().any(|it| top(&it.1) == package);
                let is_known = is_own || package.starts_with('_') || is_listed(NATIVE, package);
                self.found.unread.extend((!is_known).then(|| package.into()));
                false
            }
        };
        self.packages.extend(is_package.then_some(key));
        is_package
    }
}

impl<'c> Lowerer<'c> {
    /// Whether something holds of the modules that have been imported, taken together.
    pub(super) fn some_module(&self, holds: impl Fn(&Footprint) -> bool) -> bool {
        self.globals.surroundings.iter().any(|it| holds(&it.whole))
    }

    fn footprints(&self) -> impl Iterator<Item = (&PathBuf, &Arc<Footprint>)> {
        self.globals.surroundings.iter().flat_map(|it| &it.modules)
    }

    /// The modules that no function has used, but that may have changed an object of one.
    pub(super) fn bystanders(&self) -> Vec<Rc<Source<'c>>> {
        let is_used = |path| self.globals.touched.iter().any(|it| it.file.location == path);
        let paths = self.footprints().filter(|(path, it)| it.acts && !is_used(path.as_path()));
        paths.filter_map(|(path, _)| self.workspace.source_at(path)).collect()
    }

    /// A name that was read from one module, though another may change it.
    pub(super) fn patched_name(&self) -> Option<&str> {
        let taken = self.globals.taken.iter();
        taken.filter_map(|(module, path, nature)| self.patched(*module, path, *nature)).min()
    }

    fn patched<'p>(&self, module: usize, path: &'p str, nature: Nature) -> Option<&'p str> {
        let home = self.globals.touched.iter().find(|it| it.id == module).map(|it| it.file);
        let (owner, name) = match path.rsplit_once('.').filter(|_| module == NO_MODULE) {
            Some(native) => native,
            None => (home.map_or("", |it| it.plan.module.as_str()), path),
        };
        let alters = |it: &Footprint| {
            it.rebinds.has(name) || nature != Nature::Constant && it.changes.has(name)
        };
        let is_other = |path: &Path| home.is_none_or(|home| home.location != path);
        let is_altered = self.some_module(alters)
            && self.footprints().any(|(path, it)| is_other(path) && alters(it));
        // A module that is used as a value may be what any variable or attribute holds.
        let is_stored = self.some_module(|it| it.stores.has(name))
            && self.some_module(|it| it.hands_on.has(last_word(owner)));
        let mut others = self.globals.touched.iter().filter(|it| it.id != module);
        let is_passed = matches!(nature, Nature::Class | Nature::Mutable)
            && others.any(|it| it.outline.passes_abroad.contains(name));
        (is_altered || is_stored || is_passed).then_some(name)
    }

    pub(super) fn trust_unread_packages(&mut self) {
        let unread = self.globals.surroundings.iter().flat_map(|it| &it.unread);
        let names: BTreeSet<_> = unread.map(|name| format!("`{name}`")).collect();
        if !names.is_empty() {
            let names = Vec::from_iter(names).join(" or ");
            self.trust(&format!("Importing {names} changes no other module."));
        }
    }
}
