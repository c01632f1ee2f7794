//! Takes in a preprocessor's output, and stops at a line whose macros expand too far.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crate::preprocessed::marker;

pub const MAX_OUTPUT: u64 = 64 << 20;
/// What one line may grow to, beyond the size of its file and of all the output before it. Text
/// that is written out, in the line or in a macro that it uses once, is therefore never too long.
pub const MAX_GROWTH: u64 = 4 << 20;
const CHUNK: u64 = 1 << 16;

#[derive(Default)]
pub struct Expansion {
    pub text: Vec<u8>,
    /// The file and the line that the text ends in.
    pub place: Option<(PathBuf, usize)>,
    pub is_cut_short: bool,
}

impl Expansion {
    /// Paths count from `directory`.
    pub fn read(mut output: impl BufRead, directory: &Path) -> io::Result<Self> {
        let mut this = Self::default();
        // A macro of a system header breaks one line of a file into several of the output.
        let (mut next, mut line_start, mut place_start) = (None, 0, 0);
        while !this.is_cut_short && (&mut output).take(CHUNK).read_until(b'\n', &mut this.text)? > 0
        {
            let line = &this.text[line_start..];
            let is_whole = line.ends_with(b"\n");
            if let Some((number, path, _)) = is_whole.then(|| read_marker(line)).flatten() {
                next = Some((directory.join(path), number));
            } else {
                if this.place != next && line != b"\n" {
                    (this.place, place_start) = (next.clone(), line_start);
                }
                if let Some((_, number)) = next.as_mut().filter(|_| is_whole) {
                    *number = number.wrapping_add(1);
                }
            }
            line_start = if is_whole { this.text.len() } else { line_start };
            this.is_cut_short = this.is_too_long(place_start as u64);
        }
        Ok(this)
    }

    fn is_too_long(&self, place_start: u64) -> bool {
        let length = self.text.len() as u64;
        let file = || Some(self.place.as_ref()?.0.metadata().ok()?.len());
        let excess = (length - place_start).checked_sub(MAX_GROWTH + place_start);
        length >= MAX_OUTPUT || excess.is_some_and(|excess| excess > file().unwrap_or(0))
    }
}

fn read_marker(line: &[u8]) -> Option<(usize, String, bool)> {
    marker(String::from_utf8_lossy(line.strip_prefix(b"# ")?).trim())
}
