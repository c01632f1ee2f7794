//! From the paths that a user names to the files to work on.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::{Problem, language};

/// A file, a folder, or one function of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub path: PathBuf,
    pub function: Option<String>,
}

impl Target {
    /// Reads `PATH` or `FILE::FUNCTION`. Both parts may hold `::`, so what exists decides.
    pub fn parse(text: &OsStr) -> Self {
        let whole = Self { path: text.into(), function: None };
        let bytes = text.as_encoded_bytes();
        let splits = (1..bytes.len()).filter(|&at| bytes[at..].starts_with(b"::")).map(|at| {
            // SAFETY: the bytes come from an `OsStr`, and end just before an ASCII character.
            let path = unsafe { OsStr::from_encoded_bytes_unchecked(&bytes[..at]) };
            let function = String::from_utf8_lossy(&bytes[at + 2..]).into_owned();
            Self { path: path.into(), function: Some(function) }
        });
        let mut readings = std::iter::once(whole.clone()).chain(splits.clone());
        readings.find(|target| target.path.exists()).or(splits.clone().next()).unwrap_or(whole)
    }
}

/// A file to work on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    pub path: PathBuf,
    /// Whether the file was also named as a whole.
    pub whole: bool,
    /// Whether a target names the file itself, and not just a folder above it.
    pub is_named: bool,
    pub functions: Vec<String>,
}

impl Job {
    pub fn of(target: &Target) -> Self {
        let (path, functions) = (target.path.clone(), target.function.iter().cloned().collect());
        Self { path, whole: target.function.is_none(), is_named: true, functions }
    }
}

/// The files that some targets name, each once, in the order of the targets.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub(crate) jobs: Vec<Job>,
    pub(crate) problems: Vec<Problem>,
    /// The position of each job, by its canonical path.
    positions: HashMap<PathBuf, usize>,
}

impl Inputs {
    pub fn find(targets: &[Target]) -> Self {
        Self::find_where(targets, &|_| true)
    }

    /// Of the files in a folder, takes only those that `is_wanted`.
    pub(crate) fn find_where(targets: &[Target], is_wanted: &dyn Fn(&Path) -> bool) -> Self {
        let mut inputs = Self::default();
        for Target { path, function } in targets {
            match (path.is_dir(), function) {
                (true, None) => inputs.add_folder(path, is_wanted),
                (true, Some(_)) => {
                    let message = "this is a folder, and `::FUNCTION` needs a file";
                    inputs.problems.push(Problem::in_file(path, message));
                }
                (false, None) if let Some(problem) = missing_colon(path) => {
                    inputs.problems.push(problem)
                }
                (false, _) => inputs.add_file(path.clone(), function.clone()).is_named = true,
            }
        }
        inputs
    }

    /// Whether `path` names one of the files, by any route.
    pub fn contains(&self, path: &Path) -> bool {
        self.positions.contains_key(&identity(path))
    }

    fn add_file(&mut self, path: PathBuf, function: Option<String>) -> &mut Job {
        let job = match self.positions.entry(identity(&path)) {
            Entry::Occupied(entry) => &mut self.jobs[*entry.get()],
            Entry::Vacant(entry) => {
                entry.insert(self.jobs.len());
                self.jobs.push_mut(Job { path, ..Job::default() })
            }
        };
        job.whole |= function.is_none();
        job.functions.extend(function.filter(|name| !job.functions.contains(name)));
        job
    }

    fn add_folder(&mut self, folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) {
        let mut files = Vec::new();
        for entry in walk(folder) {
            match entry.map(ignore::DirEntry::into_path) {
                Ok(path) if !is_wanted(&path) => {}
                Ok(path) if language::is_source(&path) && !path.is_dir() => files.push(path),
                Ok(_) => {}
                Err(error) => self.problems.push(Problem::in_file(folder, error.to_string())),
            }
        }
        files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        files.into_iter().for_each(|path| _ = self.add_file(path, None));
    }
}

/// For `FILE:FUNCTION`, which would else be reported as a file that does not exist.
fn missing_colon(path: &Path) -> Option<Problem> {
    let (file, function) = path.to_str()?.rsplit_once(':')?;
    let is_name = function.starts_with(|c: char| c.is_alphabetic() || c == '_');
    (is_name && !path.exists() && Path::new(file).is_file()).then(|| Problem {
        help: Some(format!("name a function with two colons, as in `{file}::{function}`")),
        ..Problem::in_file(path, "this file does not exist")
    })
}

/// As git does, it honours ignore files, takes hidden files and follows no link to a folder.
fn walk(folder: &Path) -> ignore::Walk {
    let in_repository = identity(folder).ancestors().any(|above| above.join(".git").exists());
    ignore::WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        // Outside a repository, the folder stands in for its root.
        .require_git(in_repository)
        .parents(in_repository)
        .git_global(in_repository)
        .filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.file_name() != ".git" && !(is_folder && language::is_foreign(entry.path()))
        })
        .build()
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
