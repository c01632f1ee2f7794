//! The source files that the page holds, and the places in them that it marks.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::quote::{counted, printable, shortened};
use crate::{Problem, is_source, source};

/// The source of one page, with an allowance for each line.
const MOST_BYTES: usize = 16 << 20;
const LINE_BYTES: usize = 24;
/// The characters that are shown of one line.
const MOST_COLUMNS: usize = 1000;

/// Where a report comes from, which says how far to trust it.
pub enum Origin {
    /// This process made it, and has read the files that it names.
    Run,
    /// Anybody may have written it, so it can only name files in a folder that the user gave.
    Saved(Option<PathBuf>),
}

pub struct Sources<'o> {
    origin: &'o Origin,
    files: Vec<File>,
    /// The position among `files` of each name that was asked for, and of the path that it has.
    positions: HashMap<OsString, Option<usize>>,
    bytes: usize,
    too_large: usize,
}

struct File {
    name: String,
    lines: Vec<String>,
}

/// A line of an embedded file.
pub struct Line<'s> {
    pub source: usize,
    text: &'s str,
}

impl Origin {
    pub fn saved(folder: Option<&Path>) -> Result<Self, Box<Problem>> {
        let resolve = |folder: &Path| {
            let resolved = folder.canonicalize().ok().filter(|it| it.is_dir());
            resolved.ok_or_else(|| Box::new(Problem::in_file(folder, "`--source` needs a folder")))
        };
        folder.map(resolve).transpose().map(Self::Saved)
    }

    pub(super) fn note(&self) -> Option<&'static str> {
        match self {
            Self::Run => None,
            Self::Saved(Some(_)) => {
                Some("A saved report has no plots of failures or of round-off.")
            }
            Self::Saved(None) => Some(
                "A saved report has no plots of failures or of round-off. For source, add --source DIR.",
            ),
        }
    }

    /// For a saved report, no link may lead out of the folder or to another kind of file.
    fn resolve(&self, name: &str) -> Option<PathBuf> {
        match self {
            Self::Run => Path::new(name).canonicalize().ok().filter(|_| is_source(name.as_ref())),
            Self::Saved(folder) => {
                let folder = folder.as_ref()?;
                let path = folder.join(name).canonicalize().ok()?;
                (path.starts_with(folder) && is_source(&path)).then_some(path)
            }
        }
    }
}

impl<'o> Sources<'o> {
    pub fn new(origin: &'o Origin) -> Self {
        Self { origin, files: Vec::new(), positions: HashMap::new(), bytes: 0, too_large: 0 }
    }

    /// Embeds the file, if it may and there is room. Lines count from 1.
    pub fn line(&mut self, name: &str, line: u64) -> Option<Line<'_>> {
        let source = self.remembered(name.as_ref(), |sources| {
            let path = sources.origin.resolve(name)?;
            // A file that is both checked and imported has two names.
            sources.remembered(path.as_ref(), |sources| sources.embed(name, &path))
        })?;
        let text = self.files[source].lines.get(usize::try_from(line).ok()?.checked_sub(1)?)?;
        Some(Line { source, text })
    }

    fn remembered(
        &mut self,
        key: &OsStr,
        find: impl FnOnce(&mut Self) -> Option<usize>,
    ) -> Option<usize> {
        self.positions.get(key).copied().unwrap_or_else(|| {
            let position = find(self);
            self.positions.insert(key.into(), position);
            position
        })
    }

    fn embed(&mut self, name: &str, path: &Path) -> Option<usize> {
        let bytes = source::read(path).ok()?;
        let text = floatproof_lang::decode(&bytes).ok()?;
        let size = text.len() + LINE_BYTES * text.lines().count();
        if self.bytes + size > MOST_BYTES {
            self.too_large += 1;
            return None;
        }
        self.bytes += size;
        let lines = text.lines().map(|line| shortened(line, MOST_COLUMNS)).collect();
        self.files.push(File { name: name.into(), lines });
        Some(self.files.len() - 1)
    }

    pub fn note(&self) -> Option<String> {
        (self.too_large > 0).then(|| {
            let (most, files) = (MOST_BYTES >> 20, counted(self.too_large, "file"));
            format!("The page holds at most {most} MiB of source, which leaves out {files}.")
        })
    }

    pub fn json(&self) -> Value {
        let file = |File { name, lines }: &File| {
            let lines: Value = lines.iter().map(|line| shown(line)).collect();
            json!({"name": printable(name), "lines": lines})
        };
        self.files.iter().map(file).collect()
    }
}

impl Line<'_> {
    /// Where an expression lies in the line as it is shown, in the units of a JavaScript string.
    /// `None` if the line has other text there, as when the file has changed.
    pub fn span(&self, column: u64, expression: &str) -> Option<[usize; 2]> {
        let (start, _) =
            self.text.char_indices().nth(usize::try_from(column).ok()?.checked_sub(1)?)?;
        let expression = expression.strip_suffix("...").unwrap_or(expression);
        self.text[start..].starts_with(expression).then_some(())?;
        Some(
            [start, start + expression.len()]
                .map(|end| shown(&self.text[..end]).encode_utf16().count()),
        )
    }
}

fn shown(text: &str) -> String {
    printable(&text.replace('\t', "    "))
}
