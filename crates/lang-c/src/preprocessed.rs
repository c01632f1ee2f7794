//! Reads a preprocessor's output: its tokens, where they came from, and its macros.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::lexer::{self, Token};

#[derive(Default)]
pub struct Preprocessed {
    pub text: String,
    pub tokens: Vec<Token>,
    pub lines: Vec<Line>,
    /// The file that was preprocessed comes first.
    pub files: Vec<Origin>,
    /// The macros that the compiler defines itself.
    pub macros: FxHashMap<String, String>,
    pub pragmas: Vec<String>,
}

pub struct Origin {
    pub path: PathBuf,
    pub is_system: bool,
}

/// The tokens that one line of a file became.
pub struct Line {
    pub file: usize,
    /// From 1.
    pub number: usize,
    pub tokens: Range<usize>,
}

impl Preprocessed {
    /// Paths count from `directory`.
    pub fn read(text: String, input: &Path, directory: &Path) -> Self {
        let files = vec![Origin { path: input.into(), is_system: false }];
        let mut output = Self { files, ..Self::default() };
        let (mut start, mut file, mut number) = (0, 0, 1);
        for line in text.split_inclusive('\n') {
            match line.strip_prefix('#').map(str::trim) {
                None => output.add_line(&text[..start + line.len()], start, file, number),
                Some(directive) => match marker(directive) {
                    Some((next, path, is_system)) => {
                        file = output.file(directory.join(path), is_system);
                        number = next.wrapping_sub(1);
                    }
                    None => output.add_directive(directive),
                },
            }
            (start, number) = (start + line.len(), number.wrapping_add(1));
        }
        Self { text, ..output }
    }

    pub fn text(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| token.text(&self.text))
    }

    fn file(&mut self, path: PathBuf, is_system: bool) -> usize {
        self.files.iter().position(|known| known.path == path).unwrap_or_else(|| {
            self.files.push(Origin { path, is_system });
            self.files.len() - 1
        })
    }

    fn add_line(&mut self, text: &str, start: usize, file: usize, number: usize) {
        let first = self.tokens.len();
        self.tokens.extend(lexer::tokens(text, start));
        let tokens = first..self.tokens.len();
        match self.lines.last_mut() {
            _ if tokens.is_empty() => {}
            // A macro of a system header breaks its line into several.
            Some(last) if (last.file, last.number) == (file, number) => {
                last.tokens.end = tokens.end
            }
            _ => self.lines.push(Line { file, number, tokens }),
        }
    }

    fn add_directive(&mut self, directive: &str) {
        if let Some(definition) = directive.strip_prefix("define __") {
            let (name, value) = definition.split_once(' ').unwrap_or((definition, ""));
            self.macros.entry(format!("__{name}")).or_insert_with(|| value.into());
        }
        self.pragmas.extend(directive.strip_prefix("pragma ").map(String::from));
    }
}

/// Reads `LINE "FILE" FLAGS`, where the flag 3 marks a system header.
pub(crate) fn marker(directive: &str) -> Option<(usize, String, bool)> {
    let (number, rest) = directive.split_once(" \"")?;
    let (path, flags) = rest.rsplit_once('"')?;
    Some((number.parse().ok()?, unescaped(path), flags.contains('3')))
}

fn unescaped(path: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), path.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
