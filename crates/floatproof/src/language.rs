//! The one place where a file's language is chosen, and what each language must give.

mod fpcore;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use floatproof_ir::{Checked, FunctionId, Value};
use floatproof_lang::{Module, Request};

use crate::datum::Datum;
use crate::replay::Replayer;
use crate::unit::{EntryId, Unit};
use crate::{InvalidOption, Shown};

const OTHER_LANGUAGES: [(&str, &str); 4] =
    [("py", "Python"), ("rs", "Rust"), ("c", "C"), ("h", "C")];

/// How source files are read and run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// By default that of the active virtual environment, or else `python3`.
    pub python: Option<PathBuf>,
    pub types: Vec<TypeChoice>,
    /// Text to read in place of what these files hold.
    pub overlays: Vec<(PathBuf, String)>,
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

pub(crate) trait Language: Send + Sync {
    /// Reads a file and lowers what is wanted. With `shapes`, it makes the static checks too.
    fn load(&self, path: &Path, request: &Request<'_>, shapes: bool) -> Loaded;

    fn notation(&self) -> &'static dyn Notation;

    /// A shell command that runs a function on these inputs.
    fn command(&self, unit: &Unit, id: FunctionId, values: &[Value]) -> String;

    /// What runs the file's functions, unless the reference interpreter is all that there is.
    fn replayer(&self, _path: &Path) -> Option<Box<dyn Replayer>> {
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

    /// What JSON has for the text of a [`floatproof_lang::Layout::Fixed`].
    fn fixed(&self, text: &str) -> Shown {
        Shown::Text(text.into())
    }

    /// The instance and the inputs that some `VALUE` or `NAME=VALUE` texts stand for.
    fn read(&self, unit: &Unit, entry: EntryId, texts: &[String]) -> Result<Call, String>;
}

pub(crate) type Call = (FunctionId, Vec<Value>);

/// The front ends of one run, with what they share between its files.
pub(crate) struct Languages {
    fpcore: Arc<dyn Language>,
}

impl Languages {
    pub fn new(_setup: &Setup) -> Self {
        Self { fpcore: Arc::new(fpcore::Fpcore) }
    }

    /// A file of no known language goes to FPCore, which says why it cannot be read.
    pub fn of(&self, _path: &Path) -> Arc<dyn Language> {
        self.fpcore.clone()
    }
}

/// Whether a file is in a language that is supported.
pub(crate) fn is_source(path: &Path) -> bool {
    fpcore::has_extension(path)
}

/// The name of a file's language, if it is known and not supported.
pub(crate) fn unsupported(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    OTHER_LANGUAGES.iter().find(|(known, _)| extension == *known).map(|(_, name)| *name)
}
