//! Workflow commands, which GitHub Actions shows beside the code.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use super::Document;
use super::notice::{Notice, Outcome, Spot};
use crate::paths;
use crate::quote::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// An annotation for GitHub Actions. It prints as one line, whatever its parts hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Annotation {
    pub level: Level,
    /// From the root of the repository.
    pub file: Option<String>,
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub end_column: Option<u64>,
    pub title: Option<String>,
    /// It may have several lines.
    pub message: String,
}

impl Annotation {
    pub fn new(level: Level, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { level, file: None, line: None, column: None, end_column: None, title: None, message }
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.level {
            Level::Error => "::error",
            Level::Warning => "::warning",
            Level::Notice => "::notice",
        })?;
        let number = |number: Option<u64>| number.map(|number| number.to_string());
        let properties = [
            ("file", self.file.clone()),
            ("line", number(self.line)),
            ("col", number(self.column)),
            ("endColumn", number(self.end_column)),
            ("title", self.title.clone()),
        ];
        let present = properties.into_iter().filter_map(|(key, value)| Some((key, value?)));
        for (position, (key, value)) in present.enumerate() {
            let value = data(&value).replace(':', "%3A").replace(',', "%2C");
            write!(f, "{}{key}={value}", if position == 0 { ' ' } else { ',' })?;
        }
        write!(f, "::{}", data(&self.message))
    }
}

/// The runner undoes `%25`, `%0D` and `%0A`. Its log acts on escape codes, so they are spelled out.
fn data(text: &str) -> String {
    let line = |line: &str| line.split('\r').map(printable).collect::<Vec<_>>().join("%0D");
    text.replace('%', "%25").split('\n').map(line).collect::<Vec<_>>().join("%0A")
}

impl Document {
    /// Writes an annotation for each thing that needs a look, and a summary.
    pub fn write_github(&self, out: &mut dyn Write) -> io::Result<()> {
        let root = paths::workspace();
        for annotation in self.notices().filter_map(|notice| annotation(&notice, &root)) {
            writeln!(out, "{annotation}")?;
        }
        writeln!(out, "{}", self.summary())
    }
}

fn annotation(notice: &Notice<'_>, root: &Path) -> Option<Annotation> {
    let level = match notice.outcome {
        Outcome::Failed | Outcome::Incomplete => Level::Error,
        Outcome::Warning => Level::Warning,
        Outcome::Acknowledged | Outcome::Measured => Level::Notice,
        Outcome::Passed | Outcome::Skipped | Outcome::InBaseline => return None,
    };
    let spot = notice.spot.as_ref();
    // The log shows the message alone, so that names the place too.
    let place = spot.map_or(String::new(), |spot| spot.text() + ": ");
    let title = match notice.function {
        Some(_) => format!("floatproof {} ({})", notice.rule, notice.word),
        None => "floatproof".into(),
    };
    Some(Annotation {
        file: spot.map(|spot| paths::relative(spot.file.as_ref(), root)),
        line: spot.and_then(|spot| spot.line),
        column: spot.and_then(|spot| spot.column),
        end_column: spot.and_then(Spot::end_column),
        title: Some(title),
        ..Annotation::new(level, place + &notice.text())
    })
}
