//! Finds the user's interpreter, and asks it what the front end must know.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use floatproof_lang_python::{Environment, Version};
use serde::Deserialize;

use crate::replay::{Process, Silence};

const PATIENCE: Duration = Duration::from_secs(20);
const OLDEST: Version = Version(3, 9);

/// It drops the current folder from the path before it imports anything, and suits any Python.
const QUESTION: &str = "\
import sys
if sys.path[0] == '': del sys.path[0]
import json, os, platform
answer = {'executable': sys.executable, 'version': sys.version_info[:2], 'path': sys.path,
          'name': platform.python_implementation().lower()}
os.write(0, (json.dumps(answer) + '\\n').encode())";

#[derive(Clone, Debug, Deserialize)]
pub struct Interpreter {
    /// What a user would type to start it.
    #[serde(skip)]
    pub command: PathBuf,
    /// Such as `cpython`.
    pub name: String,
    /// What the command leads to. A version manager's shim may choose by the current folder.
    executable: PathBuf,
    version: (u8, u8),
    path: Vec<PathBuf>,
}

impl Interpreter {
    /// An error is a sentence.
    pub fn find(chosen: Option<&Path>, cancel: &AtomicBool) -> Result<Self, String> {
        let command = chosen.map_or_else(usual, in_environment);
        let refuse = |why: &str| format!("the Python interpreter `{}` {why}", command.display());
        let process = Process::start(|_| {
            let mut question = quiet(&command);
            question.args(["-c", QUESTION]);
            Ok(question)
        });
        let mut process = process.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => refuse("was not found"),
            _ => refuse(&format!("cannot be started: {error}")),
        })?;
        match process.receive::<Self>(PATIENCE, cancel) {
            Ok(found) if found.python() >= OLDEST => Ok(Self { command, ..found }),
            Ok(_) => Err(refuse(&format!("is older than {}.{}", OLDEST.0, OLDEST.1))),
            Err(Silence::Ended) => Err(refuse("does not work: it ended without an answer")),
            Err(_) => Err(refuse("did not answer in time")),
        }
    }

    fn python(&self) -> Version {
        Version(self.version.0, self.version.1)
    }

    pub fn environment(&self) -> Environment {
        let numpy = self.path.iter().find_map(|folder| numpy_version(folder));
        Environment {
            python: self.python(),
            numpy,
            search_path: self.path.clone(),
            ..Environment::default()
        }
    }

    /// Starts it with the same modules in reach, but in `folder`, where it keeps its files too.
    pub fn command_in(&self, folder: &Path) -> Command {
        let mut command = quiet(&self.executable);
        command.current_dir(folder).env("TMPDIR", folder).env("NUMBA_CACHE_DIR", folder);
        if let Some(entries) = env::var_os("PYTHONPATH").filter(|entries| !entries.is_empty()) {
            let here = env::current_dir().unwrap_or_default();
            let absolute = env::join_paths(env::split_paths(&entries).map(|it| here.join(it)));
            command.env("PYTHONPATH", absolute.unwrap_or(entries));
        }
        command
    }
}

/// That of the active environment, if there is one.
fn usual() -> PathBuf {
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let mut found = active.filter(|it| !it.is_empty()).map(|it| in_environment(it.as_ref()));
    found.find(|python| python.is_file()).unwrap_or("python3".into())
}

/// The folder of an environment stands for its interpreter.
fn in_environment(path: &Path) -> PathBuf {
    Some(path.join("bin/python")).filter(|python| python.is_file()).unwrap_or(path.into())
}

/// It keeps its assertions, writes no bytecode, and orders sets alike in each run.
fn quiet(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    command.env("PYTHONHASHSEED", env::var_os("PYTHONHASHSEED").unwrap_or("0".into()));
    for name in ["PYTHONOPTIMIZE", "PYTHONINSPECT", "PYTHONSAFEPATH"] {
        command.env_remove(name);
    }
    command
}

/// From the name of its metadata, such as `numpy-2.1.3.dist-info`, as to import it is slow.
fn numpy_version(folder: &Path) -> Option<Version> {
    folder.join("numpy").is_dir().then_some(())?;
    folder.read_dir().ok()?.flatten().find_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let mut numbers = name.strip_prefix("numpy-")?.split('.').map(str::parse);
        Some(Version(numbers.next()?.ok()?, numbers.next()?.ok()?))
    })
}
