//! The features of each package in a build. Cargo builds a package once, with all that any asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::manifest::{Dependency, Manifest};

/// By the path of the manifest.
pub type Features = BTreeMap<PathBuf, BTreeSet<String>>;

/// Those of a test build of a package whose `own` are on.
pub fn unified(package: &Manifest, own: &BTreeSet<String>) -> Features {
    let mut all = Features::from([(package.path.clone(), own.clone())]);
    let mut pending = Vec::new();
    pass_on(package, true, &mut all, &mut pending);
    while let Some(next) = pending.pop() {
        pass_on(&next, next.path == package.path, &mut all, &mut pending);
    }
    all
}

/// Adds to `grown` each dependency that is new, or has gained a feature.
fn pass_on(package: &Manifest, is_tested: bool, all: &mut Features, grown: &mut Vec<Manifest>) {
    let own = all[&package.path].clone();
    let is_built = |it: &&Dependency| (is_tested || !it.is_for_tests) && package.needs(it, &own);
    for dependency in package.dependencies.iter().filter(is_built) {
        let Some(other) = Manifest::read(&dependency.folder) else { continue };
        let passed =
            own.iter().filter_map(|it| it.strip_prefix(&dependency.key)?.strip_prefix('/'));
        let asked = dependency.features.iter().cloned().chain(passed.map(Into::into));
        let wanted = other.closure(asked.collect());
        if all.get(&other.path).is_none_or(|known| !wanted.is_subset(known)) {
            all.entry(other.path.clone()).or_default().extend(wanted);
            grown.push(other);
        }
    }
}
