//! C: its front end, and the user's compiler.

mod dialect;
mod guard;
mod harness;
mod notation;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use floatproof_ir::{FunctionId, Value};
use floatproof_lang::Request;
use floatproof_lang_c::{Project, Settings};

use self::guard::Guarded;
use self::toolchain::Compiler;
use super::dialect::Dialect;
use super::{Language, Loaded, Notation};
use crate::Setup;
use crate::replay::{Compiled, Replayer};
use crate::unit::Unit;

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "c" || extension == "h")
}

/// Whether a folder holds what a build system generated.
pub fn is_foreign(folder: &Path) -> bool {
    folder.join("CMakeCache.txt").exists() && !folder.join("CMakeLists.txt").exists()
}

pub struct C {
    project: Arc<Project>,
    chosen: Option<PathBuf>,
}

impl C {
    pub fn new(setup: &Setup) -> Self {
        let (flags, database) = (setup.c_flags.clone(), setup.compile_commands.clone());
        // A relative path must not depend on where the compiler is run.
        let fixed = |path: PathBuf| match path.components().count() {
            1 => path,
            _ => std::path::absolute(&path).unwrap_or(path),
        };
        let chosen = setup.cc.clone().map(fixed);
        Self {
            project: Project::new(Settings { compiler: chosen.clone(), flags, database }).into(),
            chosen,
        }
    }
}

impl Language for C {
    fn load(&self, path: &Path, request: &Request<'_>, _shapes: bool) -> Loaded {
        Loaded { module: self.project.load(path, request), checked: None }
    }

    fn may_hold_property(&self, path: &Path) -> bool {
        super::mentions_property(path)
    }

    fn notation(&self) -> &'static dyn Notation {
        &notation::Initializers
    }

    fn dialect<'u>(&'u self, _: &'u Unit) -> Box<dyn Dialect + 'u> {
        Box::new(dialect::C)
    }

    fn command(&self, unit: &Unit, id: FunctionId, values: &[Value]) -> String {
        harness::regression_test(unit, id, values)
    }

    fn replayer(&self, path: &Path) -> Option<Box<dyn Replayer>> {
        let compiler = Compiler::new(self.project.clone(), path, self.chosen.as_deref());
        Some(Box::new(Guarded(Compiled::new(compiler))))
    }
}
