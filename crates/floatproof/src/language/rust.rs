//! Rust: its front end, and the user's toolchain.

mod dialect;
mod harness;
mod mirror;
mod notation;
mod patch;
mod toolchain;

use std::path::Path;
use std::sync::Arc;

use floatproof_ir::{FunctionId, Value};
use floatproof_lang::Request;
use floatproof_lang_rust::Project;

use self::toolchain::{Artifacts, Rustc};
use super::dialect::Dialect;
use super::{Language, Loaded, Notation};
use crate::replay::{Compiled, Replayer};
use crate::unit::Unit;

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

/// Whether a folder holds what Cargo built.
pub fn is_foreign(folder: &Path) -> bool {
    folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists()
        || folder.join(".rustc_info.json").exists()
}

#[derive(Default)]
pub struct Rust {
    project: Arc<Project>,
    artifacts: Arc<Artifacts>,
}

impl Language for Rust {
    fn load(&self, path: &Path, request: &Request<'_>, _shapes: bool) -> Loaded {
        Loaded { module: self.project.load(path, request), checked: None }
    }

    fn may_hold_property(&self, path: &Path) -> bool {
        super::mentions_property(path)
    }

    fn notation(&self) -> &'static dyn Notation {
        &notation::Literals
    }

    fn dialect<'u>(&'u self, unit: &'u Unit) -> Box<dyn Dialect + 'u> {
        Box::new(dialect::Rust::new(unit, &self.project))
    }

    fn command(&self, unit: &Unit, id: FunctionId, values: &[Value]) -> String {
        let callable = self.project.callable(&unit.path, &unit.entry_of(id).header.name);
        callable.map(|it| harness::regression_test(unit, id, &it, values)).unwrap_or_default()
    }

    fn replayer(&self, _path: &Path) -> Option<Box<dyn Replayer>> {
        let (project, artifacts) = (self.project.clone(), self.artifacts.clone());
        Some(Box::new(Compiled::new(Rustc { project, artifacts })))
    }
}
