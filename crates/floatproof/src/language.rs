//! The one place where a file's language is chosen, and what each language must give.

mod c;
pub(crate) mod dialect;
mod fpcore;
mod infix;
pub(crate) mod python;
mod rust;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use floatproof_ir::{Checked, FunctionId, Severity, Value};
use floatproof_lang::{Layout, Module, Request};
use floatproof_num::Precision;

use self::dialect::Dialect;
use crate::datum::Datum;
use crate::replay::{Fork, Replayer};
use crate::unit::{EntryId, Unit};
use crate::{InvalidOption, Problem, Shown, eval};

/// How source files are read and run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// By default that of the active virtual environment, or else `python3`.
    pub python: Option<PathBuf>,
    /// The C compiler for replays, and for files that no database lists. By default `cc`.
    pub cc: Option<PathBuf>,
    /// Flags for the C compiler, after those of the database.
    pub c_flags: Vec<String>,
    /// By default the nearest `compile_commands.json` above each file, or in a build folder there.
    pub compile_commands: Option<PathBuf>,
    pub types: Vec<TypeChoice>,
    /// Text to read in place of what these files hold.
    pub overlays: Vec<(PathBuf, String)>,
    /// For Python files that describe objects of this very process: replays run in its forks.
    pub fork: Option<Arc<dyn Fork>>,
}

/// `NAME=TYPE`, where the name is `x` or `FUNCTION.x`, and the type is source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeChoice {
    pub(crate) name: String,
    pub(crate) annotation: String,
}

impl FromStr for TypeChoice {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        match text.split_once('=').map(|(name, annotation)| (name.trim(), annotation.trim())) {
            Some((name, annotation)) if !name.is_empty() && !annotation.is_empty() => {
                Ok(Self { name: name.into(), annotation: annotation.into() })
            }
            _ => Err(InvalidOption("expected NAME=TYPE, as in n=int".into())),
        }
    }
}

impl TypeChoice {
    /// What to say if no function has such a parameter.
    pub(crate) fn unused(&self) -> Problem {
        let message = format!("the type `{}={}` matches no parameter", self.name, self.annotation);
        Problem { severity: Severity::Warning, ..Problem::general(message) }
    }
}

pub(crate) trait Language: Send + Sync {
    /// Reads a file and lowers what is wanted. With `shapes`, it makes the static checks too.
    fn load(&self, path: &Path, request: &Request<'_>, shapes: bool) -> Loaded;

    /// False only if the file has no property, and is not worth reading for its errors.
    fn may_hold_property(&self, _path: &Path) -> bool {
        true
    }

    fn notation(&self) -> &'static dyn Notation;

    /// How it writes properties for the end of a file.
    fn dialect<'u>(&'u self, unit: &'u Unit) -> Box<dyn Dialect + 'u>;

    /// A shell command that runs a function on these inputs.
    fn command(&self, unit: &Unit, id: FunctionId, values: &[Value]) -> String;

    /// What runs the file's functions, unless the reference interpreter is all that there is.
    fn replayer(&self, _path: &Path) -> Option<Box<dyn Replayer>> {
        None
    }

    /// The interpreter or compiler that was needed in this run, and could not be had.
    fn missing_tool(&self) -> Option<Problem> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Loaded {
    /// Without sources, its diagnostics are about the file as a whole.
    pub module: Module,
    /// Only for a language whose types are those of the program.
    pub checked: Option<Checked>,
}

/// How a language writes values.
pub(crate) trait Notation: Sync {
    /// The shortest text that [`Self::read`] takes for this value.
    fn write(&self, datum: &Datum<'_>) -> String;

    /// What JSON has for the text of a [`Layout::Fixed`].
    fn fixed(&self, text: &str) -> Shown {
        Shown::Text(text.into())
    }

    /// What JSON has for the name of a record's field.
    fn field(&self, name: &str) -> String {
        name.into()
    }

    /// The precision of the numbers of a type.
    fn precision(&self, _type_name: &str) -> Precision {
        Precision::Real
    }

    fn type_of(&self, _layout: &Layout) -> String {
        "?".into()
    }

    /// The instance and the inputs that some `VALUE` or `NAME=VALUE` texts stand for.
    fn read(&self, unit: &Unit, entry: EntryId, texts: &[String]) -> Result<Call, String> {
        eval::fit::read(unit, entry, texts)
    }
}

pub(crate) type Call = (FunctionId, Vec<Value>);

/// The front ends of one run, with what they share between its files.
pub(crate) struct Languages {
    python: Arc<dyn Language>,
    c: Arc<dyn Language>,
    rust: Arc<dyn Language>,
}

impl Languages {
    pub fn new(setup: &Setup) -> Self {
        Self {
            python: Arc::new(python::Python::new(setup)),
            c: Arc::new(c::C::new(setup)),
            rust: Arc::new(rust::Rust::default()),
        }
    }

    /// A file of no known language goes to FPCore, which says why it cannot be read.
    pub fn of(&self, path: &Path) -> Arc<dyn Language> {
        match () {
            () if python::has_extension(path) => self.python.clone(),
            () if c::has_extension(path) => self.c.clone(),
            () if rust::has_extension(path) => self.rust.clone(),
            () => Arc::new(fpcore::Fpcore),
        }
    }

    /// Each is an error if the command is to run the user's code, and else a warning.
    pub fn missing_tools(&self, runs_code: bool) -> impl Iterator<Item = Problem> {
        let severity = if runs_code { Severity::Unsupported } else { Severity::Warning };
        self.python.missing_tool().into_iter().map(move |problem| Problem { severity, ..problem })
    }
}

/// Whether a file is in a language that is supported.
pub fn is_source(path: &Path) -> bool {
    fpcore::has_extension(path)
        || python::has_extension(path)
        || c::has_extension(path)
        || rust::has_extension(path)
}

/// Whether a file's bytes hold the start of a property's name, or cannot be read.
fn mentions_property(path: &Path) -> bool {
    let mentions_one = |bytes: Vec<u8>| bytes.windows(5).any(|word| word == b"prop_");
    crate::source::read(path).map_or(true, mentions_one)
}

/// Whether a folder holds others' code, which a walk leaves out even if git would not.
pub(crate) fn is_foreign(folder: &Path) -> bool {
    python::is_foreign(folder) || c::is_foreign(folder) || rust::is_foreign(folder)
}
