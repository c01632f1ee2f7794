//! The C files of one run: loads one, and finds what it uses in the others.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use floatproof_ir::{Diagnostic, Severity, Span};
use floatproof_lang::{Module, Request, SourceFile};
use rustc_hash::FxHashMap;

use crate::build::Database;
use crate::compiler::{Compiler, Complaint};
use crate::positions::{line_span, line_starts};
use crate::unit::{self, Unit};
use crate::{Build, Settings, lexer, lower};

/// Values that are each worked out once, by whichever thread asks first.
struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entry = self.0.lock().expect("no panic under the lock").entry(key).or_default().clone();
        entry.get_or_init(make).clone()
    }
}

pub struct Project {
    settings: Settings,
    databases: Cache<PathBuf, Result<Arc<Database>, String>>,
    texts: Cache<PathBuf, Option<Arc<str>>>,
    /// The units that others take definitions from.
    units: Cache<PathBuf, Option<Arc<Unit>>>,
    /// For a file and a name, the other units that may define it.
    searches: Cache<(PathBuf, String), Vec<Arc<Unit>>>,
    /// By their path and text, the files that are lowered again for each planted bug.
    replanted: Cache<(PathBuf, String), Compiled>,
}

/// A unit, with the compiler's errors.
type Compiled = Result<(Arc<Unit>, Vec<Complaint>), Complaint>;

impl Project {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            databases: Cache::new(),
            texts: Cache::new(),
            units: Cache::new(),
            searches: Cache::new(),
            replanted: Cache::new(),
        }
    }

    /// How a file is compiled. An error is a sentence about the compilation database.
    pub fn build(&self, path: &Path) -> Result<Build, String> {
        let file = absolute(path);
        self.settings.build_for(&file, self.database(&file)?.as_deref())
    }

    /// Reads a file, and lowers the functions that are wanted. Among the module's sources are the
    /// other `.c` files that they took definitions from.
    pub fn load(&self, path: &Path, request: &Request<'_>) -> Module {
        let mut module = Module::default();
        let overlay = request.overlays.iter().find(|(file, _)| absolute(file) == absolute(path));
        let overlay = overlay.map(|(_, text)| text.as_str());
        let text = overlay.map_or_else(|| unit::read(path), |text| Ok(text.into()));
        let prepared = text.and_then(|text| Ok((text, self.build(path)?)));
        let (text, build) = match prepared {
            Ok(prepared) => prepared,
            Err(message) => {
                module.diagnostics.push(diagnostic(
                    Severity::Unsupported,
                    Span::default(),
                    message,
                ));
                return module;
            }
        };
        let compile = || {
            let compiler = compiler(&build, path, overlay)?;
            let unit = Unit::new(&compiler, &build, (path, &text))?;
            // Without a header, the compiler's other errors would be noise.
            let errors =
                if unit.missing_headers.is_empty() { compiler.errors() } else { Vec::new() };
            Ok((Arc::new(unit), errors))
        };
        let compiled = match request.plan {
            Some(_) => self.replanted.get((path.into(), text.clone()), compile),
            None => compile(),
        };
        let report = |complaint: &Complaint| located(complaint, path, overlay.is_some(), &text);
        match compiled {
            Ok((unit, errors)) => {
                module.sources.add(unit.files[0].as_ref().expect("the file itself"));
                module.diagnostics =
                    unit.missing_headers.iter().chain(&errors).map(report).collect();
                module.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
                lower::entries(self, &unit, request, &mut module);
            }
            Err(complaint) => {
                module.diagnostics.push(report(&complaint));
                if complaint.place.is_some() {
                    let file =
                        SourceFile { path: path.into(), text: text.clone(), ..Default::default() };
                    module.sources.add(&Arc::new(file));
                }
            }
        }
        module
    }

    fn database(&self, file: &Path) -> Result<Option<Arc<Database>>, String> {
        let read = |path: PathBuf| {
            self.databases.get(path.clone(), || Database::read(&path).map(Arc::new))
        };
        self.settings.database_for(file).map(read).transpose()
    }

    /// The other units that mention a name.
    pub(crate) fn mentioning(&self, main: &Unit, name: &str) -> Vec<Arc<Unit>> {
        self.search(main, name, |text| text.contains(name))
    }

    /// The other units that may define a function of a system header. As most files mention
    /// `sqrtf`, only those count that do so outside any braces.
    pub(crate) fn replacing(&self, main: &Unit, name: &str) -> Vec<Arc<Unit>> {
        self.search(main, name, |text| text.contains(name) && lexer::is_at_file_scope(text, name))
    }

    fn search(&self, main: &Unit, name: &str, suits: impl Fn(&str) -> bool) -> Vec<Arc<Unit>> {
        let own = &main.output.files[0].path;
        let unit = |file: PathBuf| {
            let text = self.texts.get(file.clone(), || unit::read(&file).ok().map(Arc::from))?;
            suits(&text).then(|| self.units.get(file.clone(), || self.unit(&file, &text)))?
        };
        let search = || self.others(main).into_iter().filter_map(unit).collect();
        self.searches.get((own.clone(), name.into()), search)
    }

    /// The files of the database, or else the `.c` files beside the file and beside its headers.
    fn others(&self, main: &Unit) -> Vec<PathBuf> {
        let paths: Vec<_> = main.files.iter().flatten().map(|file| absolute(&file.path)).collect();
        let mut files: BTreeSet<PathBuf> = match self.database(&paths[0]) {
            Ok(Some(database)) => database.0.iter().map(|(file, _)| file.clone()).collect(),
            _ => {
                let folders: BTreeSet<_> = paths.iter().filter_map(|it| it.parent()).collect();
                let entries =
                    folders.iter().filter_map(|it| it.read_dir().ok()).flatten().flatten();
                let is_c = |path: &PathBuf| path.extension() == Some("c".as_ref());
                entries.map(|entry| entry.path()).filter(is_c).collect()
            }
        };
        files.remove(&paths[0]);
        files.into_iter().collect()
    }

    fn unit(&self, file: &Path, text: &str) -> Option<Arc<Unit>> {
        let build = self.build(file).ok()?;
        let compiler = compiler(&build, file, None).ok()?;
        let unit = Unit::new(&compiler, &build, (&unit::shown(file), text)).ok()?;
        unit.missing_headers.is_empty().then(|| Arc::new(unit))
    }
}

fn absolute(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

fn compiler<'b>(
    build: &'b Build,
    path: &Path,
    text: Option<&str>,
) -> Result<Compiler<'b>, Complaint> {
    Compiler::new(build, &absolute(path), text).map_err(|error| Complaint {
        place: None,
        message: format!("cannot write a temporary file: {error}"),
    })
}

fn diagnostic(severity: Severity, span: Span, message: String) -> Diagnostic {
    Diagnostic { severity, span, message, help: None }
}

/// An error in another file stands at the start of this one, and names its own place.
fn located(complaint: &Complaint, path: &Path, is_copy: bool, text: &str) -> Diagnostic {
    let Complaint { place, message } = complaint.clone();
    let is_missing =
        message.ends_with("No such file or directory") || message.ends_with("not found");
    let (span, message) = match place {
        None => return diagnostic(Severity::Unsupported, Span::default(), message),
        Some((file, line)) if is_copy || absolute(&file) == absolute(path) => {
            (line_span(text, &line_starts(text), line), message)
        }
        Some((file, line)) => {
            (Span::default(), format!("{}:{line}: {message}", unit::shown(&file).display()))
        }
    };
    let help =
        is_missing.then(|| "name its folder with `-I`, or use `compile_commands.json`".into());
    Diagnostic { help, ..diagnostic(Severity::SyntaxError, span, message) }
}
