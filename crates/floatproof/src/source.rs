//! Source files, and places in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use floatproof_ir::Span;
use floatproof_lang::{MAX_FILE_BYTES, SourceFile, Sources};

use crate::quote::shortened;

/// How many characters of a long line a place keeps before, inside and after its span.
const KEPT: [usize; 3] = [50, 70, 30];
/// A line up to this many bytes is kept whole.
const SHORT_LINE: usize = 120;
const LONG_SPAN: usize = 2000;
/// How many nested functions may come between the start of a function and a span in it.
const NESTED: usize = 64;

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
    /// The span with its later lines, up to [`LONG_SPAN`] bytes.
    pub(crate) whole: String,
    /// The identifier of the function that holds it.
    pub(crate) owner: Option<String>,
}

/// The files of one program, in which its spans lie.
pub(crate) struct Source {
    pub sources: Sources,
    files: Vec<Lines>,
}

struct Lines {
    file: Arc<SourceFile>,
    starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(sources: Sources) -> Self {
        let lines = |file: &Arc<SourceFile>| Lines { file: file.clone(), starts: OnceLock::new() };
        Self { files: sources.files().map(lines).collect(), sources }
    }

    /// The line of a span, in whichever file holds it.
    pub fn line(&self, span: Span) -> usize {
        let (file, span) = self.sources.locate(span);
        self.files[file].line(span)
    }

    /// Such as `line 3`, or `line 3 of geo.py` in an imported file.
    pub fn mention(&self, span: Span) -> String {
        self.place(span).mention()
    }

    pub fn text(&self, span: Span) -> &str {
        let (file, Span { start, end }) = self.sources.locate(span);
        self.files[file].file.text.get(start as usize..end as usize).unwrap_or_default()
    }

    /// The function of the file itself whose name stands here.
    pub fn definition(&self, name: Span) -> Option<Span> {
        let all = &self.files.first()?.file.definitions;
        all.iter().rfind(|it| it.start <= name.start && name.end <= it.end).copied()
    }

    /// The span of a line less its indentation, if `path` leads to one of the files.
    pub fn find_line(&self, path: &Path, line: usize) -> Option<Span> {
        let wanted = path.canonicalize().ok()?;
        let is_wanted =
            |lines: &&Lines| lines.file.path.canonicalize().is_ok_and(|it| it == wanted);
        let lines = self.files.iter().find(is_wanted)?;
        let start = *lines.starts().get(line.checked_sub(1)?)?;
        let text = lines.file.text[start as usize..].lines().next()?;
        let end = self.sources.clone().add(&lines.file)? + start + text.len() as u32;
        Some(Span { start: end - text.trim_start().len() as u32, end })
    }

    pub fn place(&self, span: Span) -> Place {
        let (position, span) = self.sources.locate(span);
        let lines = &self.files[position];
        Place { file: (position > 0).then(|| nearby(&lines.file.path)), ..lines.place(span) }
    }
}

impl Lines {
    fn starts(&self) -> &[u32] {
        self.starts.get_or_init(|| {
            let later = self.file.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    fn line(&self, span: Span) -> usize {
        self.starts().partition_point(|&start| start <= span.start)
    }

    fn place(&self, span: Span) -> Place {
        let (line, text) = (self.line(span), &self.file.text);
        let line_start = self.starts()[line - 1] as usize;
        let line_end = self.starts().get(line).map_or(text.len(), |&at| at as usize - 1);
        let start = text.floor_char_boundary((span.start as usize).min(line_end));
        let end = text.floor_char_boundary((span.end as usize).clamp(start, line_end));
        let parts = [line_start..start, start..end, end..line_end].map(|part| &text[part]);
        let (whole, owner) = (self.start_of(span).into(), self.owner(span).map(String::from));
        let [before, text, after] =
            if line_end - line_start <= SHORT_LINE { parts.map(String::from) } else { trim(parts) };
        let column = parts[0].chars().count() + 1;
        Place { file: None, line, column, text, before, after, whole, owner }
    }

    fn start_of(&self, Span { start, end }: Span) -> &str {
        let text = self.file.text.get(start as usize..end as usize).unwrap_or_default();
        &text[..text.floor_char_boundary(LONG_SPAN)]
    }

    /// The identifier follows a keyword, or in C comes before the first bracket.
    fn owner(&self, span: Span) -> Option<&str> {
        let all = &self.file.definitions;
        let before = &all[..all.partition_point(|it| it.start <= span.start)];
        let holder = before.iter().rev().take(NESTED).rfind(|it| span.end <= it.end)?;
        let text = self.start_of(*holder);
        let is_keyword =
            |word: &&str| matches!(word.trim_start_matches(['(', '[']), "def" | "fn" | "FPCore");
        let name = match text.split_whitespace().skip_while(|word| !is_keyword(word)).nth(1) {
            Some(word) => word.split(['(', '[', '<']).next(),
            None => text.split('(').next()?.trim_end().rsplit([' ', '\t', '\n', '*']).next(),
        };
        name.filter(|name| !name.is_empty())
    }
}

impl Place {
    pub(crate) fn mention(&self) -> String {
        match &self.file {
            None => format!("line {}", self.line),
            Some(file) => format!("line {} of {}", self.line, file.display()),
        }
    }
}

/// A path from the current folder if it lies inside that, which is how users know their files.
pub(crate) fn nearby(path: &Path) -> PathBuf {
    let inside = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    inside.unwrap_or(path).into()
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
