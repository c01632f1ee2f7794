//! What the functions of one file share while they are lowered: all that depends on no value.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use floatproof_lang::{Request, Sources};
use ruff_python_ast::{Expr, StmtClassDef};
use rustc_hash::FxHashMap;

use super::functions::Code;
use super::globals::Change;
use super::names::Names;
use super::steps::Outline;
use super::surroundings::Surroundings;
use crate::project::{File, Origin, Resolved};
use crate::{Environment, Project};

/// No annotation or line of a doctest is longer, so parsing one cannot exhaust the stack.
const MAX_FRAGMENT_BYTES: usize = 4_000;

/// The builtins and standard functions that are modelled in Python itself.
static LIBRARY: LazyLock<Arc<File>> = LazyLock::new(|| {
    let path = Path::new("/floatproof-library.py");
    let overlay = [(path.into(), include_str!("library.py").into())];
    Project::new(Environment::default()).parse(path, &overlay).expect("an overlay has text")
});

/// Keeps things alive, and in one place, while more are added.
pub(super) struct Shelf<T>(OnceCell<Box<(T, Self)>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

fn shelve<'c, T>(end: &Cell<&'c Shelf<T>>, item: T) -> &'c T {
    let (item, next) = &**end.get().0.get_or_init(|| Box::new((item, Shelf::default())));
    end.set(next);
    item
}

#[derive(Default)]
pub(super) struct Shelves {
    files: Shelf<Arc<File>>,
    fragments: Shelf<Expr>,
}

/// A module that has been read.
pub(super) struct Source<'c> {
    pub id: usize,
    pub file: &'c File,
    /// What to add to its positions. The library has none: its code stands where it was called.
    pub base: Option<u32>,
    pub outline: Outline<'c>,
}

/// How an `import` names a module.
#[derive(Clone)]
pub(super) struct Address<'c> {
    pub importer: &'c File,
    pub level: u32,
    pub dotted: String,
}

impl Address<'_> {
    pub fn child(&self, name: &str) -> Self {
        let dot = if self.dotted.is_empty() { "" } else { "." };
        Self { dotted: format!("{}{dot}{name}", self.dotted), ..*self }
    }
}

/// A module that has been found. A namespace package has no file.
pub(super) struct Unit<'c> {
    pub address: Address<'c>,
    path: Option<PathBuf>,
    source: OnceCell<Result<Rc<Source<'c>>, String>>,
}

impl Unit<'_> {
    pub fn is_package(&self) -> bool {
        self.path.as_ref().is_none_or(|path| path.ends_with("__init__.py"))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Found {
    Unit(usize),
    Native(Origin),
    Missing,
}

pub(super) struct Workspace<'c> {
    pub project: &'c Project,
    pub request: &'c Request<'c>,
    pub entry: &'c File,
    pub sources: RefCell<Sources>,
    pub codes: RefCell<Vec<Rc<Code<'c>>>>,
    /// By the address of its syntax.
    pub code_at: RefCell<FxHashMap<usize, Rc<Code<'c>>>>,
    /// For each module that has been rehearsed, what its steps change.
    pub changes: RefCell<FxHashMap<usize, Rc<[Change]>>>,
    /// What the body of each class binds, by the address of its syntax.
    classes: RefCell<FxHashMap<usize, Rc<Names<'c>>>>,
    surroundings: RefCell<FxHashMap<&'c Path, Rc<Surroundings>>>,
    units: RefCell<Vec<Rc<Unit<'c>>>>,
    found: RefCell<FxHashMap<(Option<&'c Path>, String), Found>>,
    library: OnceCell<Rc<Source<'c>>>,
    parsed: RefCell<FxHashMap<String, Option<&'c Expr>>>,
    files: Cell<&'c Shelf<Arc<File>>>,
    fragments: Cell<&'c Shelf<Expr>>,
}

impl<'c> Workspace<'c> {
    pub fn new(
        project: &'c Project,
        request: &'c Request<'c>,
        entry: &'c File,
        shelves: &'c Shelves,
    ) -> Self {
        Self {
            project,
            request,
            entry,
            sources: RefCell::default(),
            codes: RefCell::default(),
            code_at: RefCell::default(),
            changes: RefCell::default(),
            classes: RefCell::default(),
            surroundings: RefCell::default(),
            units: RefCell::default(),
            found: RefCell::default(),
            library: OnceCell::new(),
            parsed: RefCell::default(),
            files: Cell::new(&shelves.files),
            fragments: Cell::new(&shelves.fragments),
        }
    }

    /// Makes the file that was asked for the first module. It must come before any import.
    pub fn start(&self) -> Rc<Source<'c>> {
        let base = self.sources.borrow_mut().add(&self.entry.source);
        self.adopt(self.entry, base)
    }

    pub fn library(&self) -> Rc<Source<'c>> {
        self.library.get_or_init(|| self.adopt(&LIBRARY, None)).clone()
    }

    fn adopt(&self, file: &'c File, base: Option<u32>) -> Rc<Source<'c>> {
        let id = self.add_file(file);
        let source = Rc::new(Source { id, file, base, outline: Outline::new(&file.body) });
        self.unit(id).source.get_or_init(|| Ok(source.clone()));
        source
    }

    fn add_file(&self, file: &'c File) -> usize {
        let address = Address { importer: file, level: 1, dotted: String::new() };
        self.add(address, Some(file.location.clone()))
    }

    fn add(&self, address: Address<'c>, path: Option<PathBuf>) -> usize {
        let mut units = self.units.borrow_mut();
        units.iter().position(|unit| path.is_some() && unit.path == path).unwrap_or_else(|| {
            units.push(Rc::new(Unit { address, path, source: OnceCell::new() }));
            units.len() - 1
        })
    }

    pub fn unit(&self, id: usize) -> Rc<Unit<'c>> {
        self.units.borrow()[id].clone()
    }

    pub fn code(&self, index: usize) -> Rc<Code<'c>> {
        self.codes.borrow()[index].clone()
    }

    pub fn class_names(&self, def: &'c StmtClassDef) -> Rc<Names<'c>> {
        let mut known = self.classes.borrow_mut();
        known
            .entry(std::ptr::from_ref(def).addr())
            .or_insert_with(|| Names::of_class(&def.body).into())
            .clone()
    }

    /// A module is native if `is_modelled` says so of its origin.
    pub fn find(&self, address: &Address<'c>, is_modelled: impl Fn(Origin) -> bool) -> Found {
        let Address { importer, level, ref dotted } = *address;
        let folder = importer.location.ancestors().nth(level as usize).filter(|_| level > 0);
        let key = (folder, dotted.clone());
        if let Some(&found) = self.found.borrow().get(&key) {
            return found;
        }
        let importer = if level == 0 { self.entry } else { importer };
        let found = match self.project.resolve(importer, level, dotted) {
            Resolved::Missing => Found::Missing,
            Resolved::Native { origin } => Found::Native(origin),
            Resolved::Source { origin, .. } | Resolved::Namespace { origin }
                if is_modelled(origin) =>
            {
                Found::Native(origin)
            }
            Resolved::Source { path, .. } => Found::Unit(self.add(address.clone(), Some(path))),
            Resolved::Namespace { .. } => Found::Unit(self.add(address.clone(), None)),
        };
        self.found.borrow_mut().insert(key, found);
        found
    }

    /// The code of a module, if it has a file, or the reason why that cannot be imported.
    pub fn source(&self, id: usize) -> Result<Option<Rc<Source<'c>>>, String> {
        let unit = self.unit(id);
        let read = |path| unit.source.get_or_init(|| self.read(id, path)).clone();
        unit.path.as_deref().map(read).transpose()
    }

    /// The code of a module that no import has led to yet.
    pub fn source_at(&self, path: &Path) -> Option<Rc<Source<'c>>> {
        let known = self.units.borrow().iter().position(|it| it.path.as_deref() == Some(path));
        let add = || {
            let file = shelve(&self.files, self.project.parse(path, self.request.overlays).ok()?);
            Some(self.add_file(file))
        };
        self.source(known.or_else(add)?).ok()?
    }

    pub fn surroundings(&self, file: &'c File) -> Rc<Surroundings> {
        let mut known = self.surroundings.borrow_mut();
        let find = || Surroundings::new(self, &file.location).into();
        known.entry(&file.location).or_insert_with(find).clone()
    }

    fn read(&self, id: usize, path: &Path) -> Result<Rc<Source<'c>>, String> {
        let refusal = |why: &str| format!("{} cannot be imported: {why}", path.display());
        let file =
            self.project.parse(path, self.request.overlays).map_err(|it| refusal(&it.message))?;
        if let Some(error) = file.diagnostics.first() {
            let before = file.source.text.bytes().take(error.span.start as usize);
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            return Err(refusal(&format!("{} on its line {line}", error.message)));
        }
        let base = self.sources.borrow_mut().add(&file.source);
        let base = Some(base.ok_or_else(|| refusal("the files are past the limit of 4 GiB"))?);
        let file = shelve(&self.files, file);
        Ok(Rc::new(Source { id, file, base, outline: Outline::new(&file.body) }))
    }

    /// An expression that stands in a string. Its positions lie in no file.
    pub fn fragment(&self, text: &str) -> Option<&'c Expr> {
        let parse = || {
            let text = (text.len() <= MAX_FRAGMENT_BYTES).then(|| format!("({text}\n)"))?;
            let parsed = ruff_python_parser::parse_expression(&text).ok()?;
            Some(shelve(&self.fragments, parsed.into_expr()))
        };
        *self.parsed.borrow_mut().entry(text.into()).or_insert_with(parse)
    }
}
