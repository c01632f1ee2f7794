//! The Python files of one run: reading them, and finding what they import.

mod decode;
mod nesting;
mod outline;
mod resolve;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use floatproof_ir::{Diagnostic, Severity, Span};
use floatproof_lang::SourceFile;
use ruff_python_ast::{PySourceType, PythonVersion, Suite};
use ruff_python_parser::{ParseOptions, parse_unchecked};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use crate::lower::Footprint;
use crate::{Environment, Version};
pub use resolve::ImportPlan;
pub(crate) use resolve::{Origin, Resolved};

/// How much source text stays parsed when nobody holds it. Its trees are some twenty times larger.
const RETAINED_BYTES: usize = 4 << 20;
const RETAINED_OVERLAYS: usize = 8;

/// One for each run of a command, shared by its threads. It takes files not to change meanwhile.
pub struct Project {
    environment: Environment,
    cache: Mutex<Cache>,
}

pub(crate) struct File {
    pub source: Arc<SourceFile>,
    /// The absolute path, which is the same however the file was reached.
    pub location: PathBuf,
    /// At most [`floatproof_lang::MAX_NESTING`] deep. After a syntax error, what was recovered.
    pub body: Suite,
    /// Why the file cannot be imported, if it cannot.
    pub diagnostics: Vec<Diagnostic>,
    pub is_package: bool,
    pub plan: ImportPlan,
}

#[derive(Default)]
struct Cache {
    alive: FxHashMap<PathBuf, Weak<File>>,
    /// Oldest first.
    retained: VecDeque<Arc<File>>,
    retained_bytes: usize,
    footprints: FxHashMap<PathBuf, Arc<Footprint>>,
    /// Newest first.
    overlaid: VecDeque<Arc<Overlaid>>,
}

/// A file as an overlay has it.
struct Overlaid {
    text: String,
    file: Arc<File>,
    footprint: OnceLock<Arc<Footprint>>,
}

impl Project {
    pub fn new(environment: Environment) -> Self {
        Self { environment, cache: Mutex::default() }
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Fails only if there is no text to show. Needs [`floatproof_ir::STACK_BYTES`] of stack.
    pub(crate) fn parse(
        &self,
        path: &Path,
        overlays: &[(PathBuf, String)],
    ) -> Result<Arc<File>, Diagnostic> {
        if let Some(text) = overlay(path, overlays) {
            return Ok(self.overlaid(path, text).file.clone());
        }
        if let Some(file) = self.cache().get(path) {
            return Ok(file);
        }
        let (text, error) = decode::decode(&decode::read(path)?)?;
        let file = self.file(path, text, error);
        Ok(self.cache().insert(file))
    }

    /// That of a file, which `survey` works out only once.
    pub(crate) fn footprint(
        &self,
        path: &Path,
        overlays: &[(PathBuf, String)],
        survey: impl FnOnce() -> Footprint,
    ) -> Arc<Footprint> {
        if let Some(text) = overlay(path, overlays) {
            return self.overlaid(path, text).footprint.get_or_init(|| survey().into()).clone();
        }
        let known = self.cache().footprints.get(path).cloned();
        known.unwrap_or_else(|| {
            let footprint = Arc::new(survey());
            self.cache().footprints.insert(path.into(), footprint.clone());
            footprint
        })
    }

    /// One text may be loaded many times over, as it is for each bug that is planted in it.
    fn overlaid(&self, path: &Path, text: &str) -> Arc<Overlaid> {
        let is_it = |it: &&Arc<Overlaid>| it.file.source.path == path && it.text == text;
        if let Some(known) = self.cache().overlaid.iter().find(is_it) {
            return known.clone();
        }
        let file = Arc::new(self.file(path, decode::normalise(text), None));
        let new = Arc::new(Overlaid { text: text.into(), file, footprint: OnceLock::new() });
        let recent = &mut self.cache().overlaid;
        recent.push_front(new.clone());
        recent.truncate(RETAINED_OVERLAYS);
        new
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn file(&self, path: &Path, text: String, error: Option<Diagnostic>) -> File {
        let mut source = SourceFile { path: path.into(), text, ..SourceFile::default() };
        let (body, error) = match error.or_else(|| nesting::refuse(&source.text)) {
            Some(error) => (Suite::new(), Some(error)),
            None => parse_text(&mut source, self.environment.python),
        };
        File {
            source: Arc::new(source),
            location: locate(path),
            body,
            diagnostics: error.into_iter().collect(),
            is_package: path.ends_with("__init__.py"),
            plan: self.import_plan(path),
        }
    }
}

impl Cache {
    fn get(&self, path: &Path) -> Option<Arc<File>> {
        self.alive.get(path)?.upgrade()
    }

    fn insert(&mut self, file: File) -> Arc<File> {
        // Another thread may have parsed it meanwhile.
        if let Some(known) = self.get(&file.source.path) {
            return known;
        }
        while self.retained_bytes > RETAINED_BYTES
            && let Some(oldest) = self.retained.pop_front()
        {
            self.retained_bytes -= oldest.source.text.len();
        }
        let file = Arc::new(file);
        self.alive.insert(file.source.path.clone(), Arc::downgrade(&file));
        self.retained_bytes += file.source.text.len();
        self.retained.push_back(file.clone());
        file
    }
}

fn overlay<'o>(path: &Path, overlays: &'o [(PathBuf, String)]) -> Option<&'o str> {
    let is_it =
        |other: &Path| other.file_name() == path.file_name() && locate(other) == locate(path);
    overlays.iter().find(|(other, _)| is_it(other)).map(|(_, text)| text.as_str())
}

/// Like CPython, this gives the first error alone: later ones mostly follow from it.
fn parse_text(
    source: &mut SourceFile,
    Version(major, minor): Version,
) -> (Suite, Option<Diagnostic>) {
    let version = PythonVersion { major, minor };
    let options = ParseOptions::from(PySourceType::Python).with_target_version(version);
    let Some(parsed) = parse_unchecked(&source.text, options).try_into_module() else {
        unreachable!("a module was asked for")
    };
    let late_error = match outline::fill(source, &parsed, version) {
        Ok(error) => error,
        Err(too_deep) => return (Suite::new(), Some(too_deep)),
    };
    let invalid = parsed.errors().first().map(|e| syntax_error(span(e.location), &e.error));
    let too_new = parsed.unsupported_syntax_errors().first().map(|error| Diagnostic {
        help: Some("choose another interpreter with `--python`".into()),
        ..syntax_error(span(error), error)
    });
    (parsed.into_suite(), invalid.or(too_new).or(late_error))
}

fn syntax_error(span: Span, message: impl ToString) -> Diagnostic {
    let mut message = message.to_string();
    // The parser's messages are capitalised, and ours are not.
    if message.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase) {
        message[..1].make_ascii_lowercase();
    }
    Diagnostic { severity: Severity::SyntaxError, span, message, help: None }
}

/// Counts from the start of the node's file.
pub(crate) fn span(node: impl Ranged) -> Span {
    Span { start: node.start().into(), end: node.end().into() }
}

/// A link to a file is not followed, as it is the link that names a module.
fn locate(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    match (absolute.parent().map(Path::canonicalize), absolute.file_name()) {
        (Some(Ok(folder)), Some(name)) => folder.join(name),
        _ => absolute,
    }
}

#[cfg(test)]
mod tests;
