//! What the front end must know of the interpreter that the code is meant for.

use std::path::PathBuf;

/// A release, as its major and minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

#[derive(Clone, Debug)]
pub struct Environment {
    pub python: Version,
    /// `None` if NumPy is not installed. Code that imports it is then read as for NumPy 2.
    pub numpy: Option<Version>,
    /// The interpreter's `sys.path`, without the script's folder.
    pub search_path: Vec<PathBuf>,
    /// Whether a filter turns NumPy's `RuntimeWarning`s into exceptions.
    pub warnings_are_errors: bool,
}

/// For when no interpreter is at hand.
impl Default for Environment {
    fn default() -> Self {
        Self {
            python: Version(3, 12),
            numpy: None,
            search_path: Vec::new(),
            warnings_are_errors: false,
        }
    }
}
