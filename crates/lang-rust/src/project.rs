//! Finds the crate that a file belongs to, and reads it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use floatproof_lang::{Module, Request, SourceFile, Sources};
use rustc_hash::FxBuildHasher;

use crate::cfg::Configuration;
use crate::features::{Features, unified};
use crate::index::Index;
use crate::items;
use crate::lower::{entries, lower};
use crate::manifest::Manifest;
use crate::memory;
use crate::text::{File, canonical, forget_files};

/// How many readings of crates a thread remembers.
const REMEMBERED: usize = 4;

/// The crates of one run of a command. Files are taken not to change while it lasts.
pub struct Project {
    number: usize,
}

/// Where a file stands in its crate. Paths are canonical.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub root: PathBuf,
    pub manifest: Option<PathBuf>,
    pub package: Option<String>,
    pub edition: String,
    /// Those that are on: the default ones, and one more if the file needs it.
    pub features: Vec<String>,
    pub module: Vec<String>,
}

/// How compiled code calls an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callable {
    /// The modules around it in its file.
    pub module: Vec<String>,
    /// Valid in that module.
    pub path: String,
    pub passing: Vec<Passing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    Shared,
    Mutable,
}

/// A project, a root, and the features of its crate.
type Key = (usize, PathBuf, BTreeSet<String>);

thread_local! {
    static READINGS: RefCell<Vec<(Key, Rc<Index>)>> = RefCell::default();
    /// A hash of each project and its overlays that the thread has loaded from.
    static VERSIONS: RefCell<Vec<u64>> = RefCell::default();
}

/// Frees all that the thread has read, if this version of the files would be one too many.
///
/// # Safety
/// No caller may hold anything that was read.
unsafe fn make_room(version: u64) {
    let is_full = VERSIONS.with_borrow_mut(|versions| {
        versions.extend((!versions.contains(&version)).then_some(version));
        versions.len() > REMEMBERED
    });
    if is_full {
        VERSIONS.set(vec![version]);
        READINGS.take();
        forget_files();
        // SAFETY: those two caches were the only holders between calls of a project's methods,
        // whose results own their data.
        unsafe { memory::release() };
        proc_macro2::extra::invalidate_current_thread_spans();
    }
}

impl Default for Project {
    fn default() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self { number: COUNT.fetch_add(1, Relaxed) }
    }
}

/// Every method needs [`floatproof_ir::STACK_BYTES`] of stack.
impl Project {
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the functions of a file, and lowers the wanted ones.
    pub fn load(&self, path: &Path, request: &Request<'_>) -> Module {
        // SAFETY: nothing in this crate calls `load`, and the request's own code is given headers only.
        unsafe { make_room(FxBuildHasher.hash_one((self.number, request.overlays))) };
        let file = match File::read(&canonical(path), request.overlays) {
            Ok(file) => file,
            Err(error) => return Module { diagnostics: vec![error], ..Module::default() },
        };
        let (mut sources, SourceFile { text, remarks, definitions, .. }) =
            (Sources::default(), &*file.source);
        sources.add(&Arc::new(SourceFile {
            path: path.into(),
            text: text.clone(),
            remarks: remarks.clone(),
            definitions: definitions.clone(),
        }));
        match &file.outline {
            Ok(_) => {
                lower(&self.find(&file.source.path, request.overlays).0, file, sources, request)
            }
            Err(error) => Module { sources, diagnostics: vec![error.clone()], ..Module::default() },
        }
    }

    pub fn site(&self, path: &Path) -> Option<Site> {
        let path = canonical(path);
        let (index, root) = self.find(&path, &[]);
        let (module, manifest) = (index.files.borrow().get(&path)?.module, Manifest::around(&path));
        let is_declared =
            |it: &&String| manifest.as_ref().is_some_and(|own| own.features.contains_key(*it));
        Some(Site {
            root,
            features: module
                .krate
                .configuration
                .features
                .iter()
                .filter(is_declared)
                .cloned()
                .collect(),
            module: module.path(),
            edition: manifest.as_ref().map_or("2021".into(), |it| it.edition.clone()),
            package: manifest.as_ref().map(|it| it.name.clone()),
            manifest: manifest.map(|it| it.path),
        })
    }

    pub fn callable(&self, path: &Path, name: &str) -> Option<Callable> {
        let path = canonical(path);
        let index = self.find(&path, &[]).0;
        let file = index.files.borrow().get(&path)?.file;
        entries(&index, file).into_iter().find(|it| it.header.name == name).map(|it| it.callable)
    }

    /// A reading that has the file in it, and the root of the file's crate.
    fn find(&self, path: &Path, overlays: &[(PathBuf, String)]) -> (Rc<Index>, PathBuf) {
        let manifest = Manifest::around(path);
        let attempt = |root: &Path, extra: Option<&String>| {
            let wanted = ["default".into()].into_iter().chain(extra.cloned()).collect();
            let features = manifest.as_ref().map(|it| it.closure(wanted)).unwrap_or_default();
            self.reading((self.number, root.into(), features), manifest.as_ref(), overlays)
        };
        let has_file = |index: &Index| {
            index.files.borrow().get(path).is_some_and(|it| it.module.krate.number == 1)
        };
        for root in roots(path, manifest.as_ref()) {
            let index = attempt(&root, None);
            if has_file(&index) {
                return (index, root);
            }
            let left_out = index.left_out.borrow();
            let conditions = left_out
                .iter()
                .filter(|it| path.starts_with(&it.0) || path.with_extension("") == it.0);
            let conditions: String = conditions.map(|it| it.1.as_str()).collect();
            let features = manifest.iter().flat_map(|it| it.features.keys());
            let mut others = features
                .filter(|it| conditions.contains(&format!("\"{it}\"")))
                .map(|it| attempt(&root, Some(it)));
            if let Some(index) = others.find(|it| has_file(it)) {
                return (index, root);
            }
        }
        (attempt(path, None), path.into())
    }

    fn reading(
        &self,
        key: Key,
        manifest: Option<&Manifest>,
        overlays: &[(PathBuf, String)],
    ) -> Rc<Index> {
        READINGS.with_borrow_mut(|readings| {
            let known = readings.iter().position(|it| it.0 == key && it.1.overlays == overlays);
            let reading = known.map(|at| readings.remove(at)).unwrap_or_else(|| {
                let index = Index::new(overlays);
                let features = manifest.map(|it| unified(it, &key.2)).unwrap_or_default();
                Reader { index: &index, features, read: Vec::new() }.read(&key.1, manifest);
                index.link();
                (key, Rc::new(index))
            });
            readings.insert(0, reading);
            readings.truncate(REMEMBERED);
            readings[0].1.clone()
        })
    }
}

/// The files that may be the root of a crate with this one in it, likeliest first.
fn roots(path: &Path, manifest: Option<&Manifest>) -> Vec<PathBuf> {
    let top = manifest.and_then(|it| it.path.parent());
    let folders = path
        .ancestors()
        .skip(1)
        .take_while(|it| top.is_some_and(|top| it.starts_with(top)) || Some(*it) == path.parent());
    let library = manifest.and_then(|it| it.library.as_ref()).map(|it| it.1.clone());
    let library = library.filter(|it| it.parent().is_some_and(|folder| path.starts_with(folder)));
    let others = folders.flat_map(|it| [it.join("lib.rs"), it.join("main.rs")]);
    library.into_iter().chain(others).filter(|it| it.is_file()).collect()
}

/// Reads a crate and those that it uses.
struct Reader<'r> {
    index: &'r Index,
    features: Features,
    /// The root of each crate so far, as several may use one.
    read: Vec<(PathBuf, &'static items::Module)>,
}

impl Reader<'_> {
    /// The first crate is the one that is tested.
    fn read(&mut self, path: &Path, manifest: Option<&Manifest>) -> &'static items::Module {
        if let Some((_, root)) = self.read.iter().find(|it| it.0 == path) {
            return root;
        }
        let configuration = Configuration {
            features: manifest
                .and_then(|it| self.features.get(&it.path))
                .cloned()
                .unwrap_or_default(),
            is_test: self.read.is_empty(),
            unread: manifest.map(|it| it.unread.clone()).unwrap_or_default(),
        };
        let root =
            self.index.add_crate(configuration, manifest.is_some_and(|it| it.edition == "2015"));
        self.read.push((path.into(), root));
        let mut depend = |name: Option<String>, other: &Manifest| {
            if let Some((own, library)) = other.library.as_ref().filter(|it| it.1 != path) {
                let used = self.read(library, Some(other));
                root.krate.dependencies.borrow_mut().insert(name.unwrap_or(own.clone()), used);
            }
        };
        if let Some(manifest) = manifest {
            depend(None, manifest);
            for it in &manifest.dependencies {
                let Some(other) = Manifest::read(&it.folder) else { continue };
                depend((it.key != other.name).then(|| it.key.replace('-', "_")), &other);
            }
        }
        self.index.read_root(path, root);
        root
    }
}

#[cfg(test)]
mod tests {
    use floatproof_lang::Results;

    use super::*;

    #[test]
    fn many_overlays_take_no_more_memory_than_a_few() {
        let (project, path) = (Project::new(), PathBuf::from("overlaid.rs"));
        let load = |number: usize| {
            let request = Request {
                wanted: &|_| true,
                results: Results::Numbers,
                types: &[],
                overlays: &[(path.clone(), format!("fn f{number}(x: f64) -> f64 {{ x.abs() }}"))],
                lengths: &[],
                plan: None,
                cancel: &false.into(),
            };
            let entry = project.load(&path, &request).entries.remove(0);
            assert!(entry.header.name == format!("f{number}") && entry.obstacle.is_none());
            memory::count()
        };
        let thread = std::thread::Builder::new().stack_size(floatproof_ir::STACK_BYTES);
        let counts: Vec<_> = std::thread::scope(|scope| {
            let all = thread.spawn_scoped(scope, || (0..3 * REMEMBERED).map(load).collect());
            all.unwrap().join().unwrap()
        });
        assert_eq!(counts[..REMEMBERED], counts[2 * REMEMBERED..]);
    }
}
