//! Python: its front end, and the user's interpreter.

mod call;
mod dialect;
pub mod fuzzer;
mod interpreter;
mod notation;
mod replayer;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use floatproof_ir::{FunctionId, Value};
use floatproof_lang::Request;
use floatproof_lang_python::{Environment, Project};

use self::interpreter::Interpreter;
use super::dialect::Dialect;
use super::{Language, Loaded, Notation};
use crate::replay::{Fork, Replayer};
use crate::unit::Unit;
use crate::{Problem, Setup};

/// Folders of installed or generated code, which a walk leaves out.
const FOREIGN_FOLDERS: [&str; 8] = [
    "site-packages",
    "dist-packages",
    "__pycache__",
    "__pypackages__",
    "node_modules",
    ".eggs",
    ".nox",
    ".tox",
];

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

/// Whether a folder is an environment, or holds what an installer put there.
pub fn is_foreign(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| FOREIGN_FOLDERS.iter().any(|foreign| name == *foreign))
        || ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists())
}

pub struct Python {
    chosen: Option<PathBuf>,
    has_overlays: bool,
    fork: Option<Arc<dyn Fork>>,
    /// Made when the first file is read, so that a run without Python starts no interpreter.
    installation: OnceLock<Arc<Installation>>,
}

struct Installation {
    project: Project,
    /// Or a sentence on why there is none.
    interpreter: Result<Interpreter, String>,
}

impl Python {
    pub fn new(setup: &Setup) -> Self {
        let (chosen, has_overlays) = (setup.python.clone(), !setup.overlays.is_empty());
        Self { chosen, has_overlays, fork: setup.fork.clone(), installation: OnceLock::new() }
    }

    fn installation(&self) -> &Arc<Installation> {
        self.installation.get_or_init(|| {
            let interpreter = Interpreter::find(self.chosen.as_deref(), &AtomicBool::new(false));
            let environment = interpreter.as_ref().map(Interpreter::environment);
            let project = Project::new(environment.unwrap_or_else(|_| Environment::default()));
            Arc::new(Installation { project, interpreter })
        })
    }
}

impl Language for Python {
    fn load(&self, path: &Path, request: &Request<'_>, shapes: bool) -> Loaded {
        let project = &self.installation().project;
        let mut module = project.load(path, request);
        if shapes {
            module.diagnostics.extend(project.check_shapes(path));
            module.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        }
        Loaded { module, checked: None }
    }

    fn may_hold_property(&self, path: &Path) -> bool {
        super::mentions_property(path)
    }

    fn notation(&self) -> &'static dyn Notation {
        &notation::Literals
    }

    fn dialect<'u>(&'u self, unit: &'u Unit) -> Box<dyn Dialect + 'u> {
        Box::new(dialect::Python::new(unit, &self.installation().project))
    }

    fn command(&self, unit: &Unit, id: FunctionId, values: &[Value]) -> String {
        let Installation { project, interpreter } = &**self.installation();
        if self.fork.is_some() {
            return call::bare_call(&project.import_plan(&unit.path), unit, id, values);
        }
        let python = interpreter.as_ref().map_or(Path::new("python3"), |it| &it.command);
        call::command(python, &project.import_plan(&unit.path), unit, id, values)
    }

    fn replayer(&self, path: &Path) -> Option<Box<dyn Replayer>> {
        let Installation { project, interpreter } = &**self.installation();
        let interpreter = match interpreter {
            _ if self.has_overlays => Err("the text that was checked is not the file's"),
            Ok(interpreter) => Ok(interpreter.clone()),
            Err(_) => Err("there is no Python interpreter"),
        };
        Some(Box::new(replayer::Host::new(
            interpreter,
            self.fork.clone(),
            path,
            project.import_plan(path),
        )))
    }

    fn missing_tool(&self) -> Option<Problem> {
        let why = self.installation.get()?.interpreter.as_ref().err()?;
        let Environment { python, .. } = Environment::default();
        let help = format!(
            "name an interpreter with `--python`; without one, code is read as for Python {}.{}, \
             and is never run",
            python.0, python.1
        );
        Some(Problem { help: Some(help), ..Problem::general(why) })
    }
}
