//! Source files, and places in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use floatproof_ir::Span;
use floatproof_lang::MAX_FILE_BYTES;

use crate::quote::shortened;

/// How many characters of a long line a place keeps before, inside and after its span.
const KEPT: [usize; 3] = [50, 70, 30];
/// A line up to this many bytes is kept whole.
const SHORT_LINE: usize = 120;

/// A span with enough of its line to show it after the file is gone from memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its file, if that is not the one that was checked but one that it imports.
    pub file: Option<PathBuf>,
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
    /// The span, as far as the end of its first line.
    pub text: String,
    pub(crate) before: String,
    pub(crate) after: String,
}

pub(crate) struct Source {
    pub text: String,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(text: String) -> Self {
        let later = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Self { line_starts: std::iter::once(0).chain(later).collect(), text }
    }

    pub fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    pub fn place(&self, span: Span) -> Place {
        let line = self.line(span);
        let line_start = self.line_starts[line - 1] as usize;
        let line_end = self.line_starts.get(line).map_or(self.text.len(), |&at| at as usize - 1);
        let start = self.text.floor_char_boundary((span.start as usize).min(line_end));
        let end = self.text.floor_char_boundary((span.end as usize).clamp(start, line_end));
        let parts = [line_start..start, start..end, end..line_end].map(|part| &self.text[part]);
        let [before, text, after] =
            if line_end - line_start <= SHORT_LINE { parts.map(String::from) } else { trim(parts) };
        Place { file: None, line, column: parts[0].chars().count() + 1, text, before, after }
    }
}

fn trim([before, text, after]: [&str; 3]) -> [String; 3] {
    let before = match before.char_indices().nth_back(KEPT[0]) {
        Some((start, _)) if start > 0 => format!("...{}", &before[start..]),
        _ => before.into(),
    };
    [before, shortened(text, KEPT[1]), shortened(after, KEPT[2])]
}

/// Reads one byte past the limit at most, which is enough for the decoder to refuse the file.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for a writer, and a device may never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
