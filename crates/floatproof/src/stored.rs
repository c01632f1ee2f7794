//! Files that users keep for floatproof: settings, baselines and reports.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floatproof_ir::Span;
use floatproof_lang::{MAX_FILE_BYTES, SourceFile, Sources, decode};
use serde::de::DeserializeOwned;

use crate::Problem;
use crate::source::{self, Source};

const MAX_REPORT_BYTES: u64 = 1 << 30;

pub struct File {
    pub path: PathBuf,
    pub text: String,
}

impl File {
    pub fn read(path: &Path) -> Result<Self, Box<Problem>> {
        Self::decode(path, &source::read(path).map_err(|error| unreadable(path, &error))?)
    }

    /// For a report, which may come through a pipe, and may be larger than any source file.
    pub fn read_report(path: &Path) -> Result<Self, Box<Problem>> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path);
        let read = file.and_then(|file| file.take(MAX_REPORT_BYTES + 1).read_to_end(&mut bytes));
        match read.map_err(|error| unreadable(path, &error))? {
            ..=MAX_FILE_BYTES => Self::decode(path, &bytes),
            length if length as u64 > MAX_REPORT_BYTES => Err(Box::new(Problem::in_file(
                path,
                "this file is over the report size limit of 1 GiB",
            ))),
            _ => Ok(Self { path: path.into(), text: String::from_utf8_lossy(&bytes).into() }),
        }
    }

    fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Box<Problem>> {
        let text = decode(bytes).map_err(|error| Problem::in_file(path, error.message))?;
        Ok(Self { path: path.into(), text })
    }

    /// A problem that points at some bytes of the text.
    pub fn problem(&self, at: Range<usize>, message: impl Into<String>) -> Box<Problem> {
        let span = Span { start: at.start as u32, end: at.end as u32 };
        let mut sources = Sources::default();
        let place = (sources
            .add(&Arc::new(SourceFile { text: self.text.clone(), ..Default::default() })))
        .map(|_| Source::new(sources).place(span));
        Box::new(Problem { place, ..Problem::in_file(&self.path, message) })
    }

    /// Reads the text as JSON. A problem calls the file a `noun`, and names the key and the line.
    pub fn json<T: DeserializeOwned>(&self, noun: &str) -> Result<T, Box<Problem>> {
        serde_json::from_str(&self.text).map_err(|error| {
            let lines = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let end = lines.map(str::len).sum::<usize>() + error.column();
            let end = self.text.floor_char_boundary(end);
            let text = error.to_string();
            let reason = text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason);
            let key = last_key(&self.text[..end]).filter(|_| !reason.contains("field `"));
            let key = key.map_or(String::new(), |key| format!(" at `{key}`"));
            self.problem(
                end.saturating_sub(1)..end,
                format!("this {noun} is broken{key}: {reason}"),
            )
        })
    }
}

fn unreadable(path: &Path, error: &std::io::Error) -> Box<Problem> {
    Box::new(Problem::in_file(path, format!("cannot read this file: {error}")))
}

fn last_key(json: &str) -> Option<&str> {
    let mut keys = json.rmatch_indices(':').filter_map(|(colon, _)| {
        let before = json[..colon].trim_end().strip_suffix('"')?;
        Some(before.rsplit_once('"')?.1)
    });
    keys.find(|key| key.len() <= 40 && key.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
}
