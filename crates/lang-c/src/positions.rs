//! Finds where preprocessed tokens stand in the user's own file.
//!
//! The preprocessor tells only the line. Its tokens are matched with those of that line, and one
//! that came out of a macro takes the place of what was left over: the macro's name.

use floatproof_ir::Span;

use crate::lexer::{self, Kind, Token};
use crate::preprocessed::{Line, Preprocessed};

/// Longer lines, by the product of their two lengths, are not matched token by token.
const MAX_PAIRS: usize = 1 << 18;
/// How far past its line the arguments of a macro are looked for.
const MAX_CONTINUED: usize = 200;

/// A file as the user wrote it.
pub struct Original<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    line_starts: Vec<u32>,
    pub comments: Vec<Span>,
}

impl<'t> Original<'t> {
    pub fn new(text: &'t str) -> Self {
        let (comments, tokens): (Vec<_>, _) =
            lexer::tokens(text, 0).partition(|token| token.kind == Kind::Comment);
        let comments = comments.iter().map(|comment| comment.span).collect();
        Self { text, tokens, line_starts: line_starts(text), comments }
    }

    /// A span for each token of a line.
    pub fn place(&self, output: &Preprocessed, line: &Line) -> Vec<Span> {
        let written = self.on_line(line.number);
        let expanded: Vec<_> = line.tokens.clone().map(|token| output.text(token)).collect();
        let texts: Vec<_> = written.iter().map(|token| token.text(self.text)).collect();
        let Some((first, last)) = written.first().zip(written.last()) else {
            return vec![line_span(self.text, &self.line_starts, line.number); expanded.len()];
        };
        if texts.starts_with(&expanded) {
            return written[..expanded.len()].iter().map(|token| token.span).collect();
        }
        if expanded.len() * written.len() > MAX_PAIRS {
            return vec![Span { start: first.span.start, end: last.span.end }; expanded.len()];
        }
        let matches = common_subsequence(&expanded, &texts);
        let mut next = 0;
        let place = |found: &Option<usize>| {
            let is_left_over = next < written.len() && !matches.contains(&Some(next));
            let position =
                found.unwrap_or(if is_left_over { next } else { next.saturating_sub(1) });
            next = found.map_or(next, |position| position + 1);
            written[position].span
        };
        matches.iter().map(place).collect()
    }

    /// The tokens of a line, and those that close its parentheses.
    fn on_line(&self, number: usize) -> &[Token] {
        let line = line_span(self.text, &self.line_starts, number);
        let rest = &self.tokens[self.tokens.partition_point(|it| it.span.start < line.start)..];
        let own = rest.partition_point(|token| token.span.start < line.end);
        let mut depth = 0;
        let within = |(at, token): &(usize, &Token)| {
            let is_within = *at < own || (depth > 0 && *at < own + MAX_CONTINUED);
            depth +=
                i32::from(token.text(self.text) == "(") - i32::from(token.text(self.text) == ")");
            is_within
        };
        &rest[..rest.iter().enumerate().take_while(within).count()]
    }
}

pub fn line_starts(text: &str) -> Vec<u32> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
}

/// A line without its indentation. One that the file does not have stands at its end.
pub fn line_span(text: &str, starts: &[u32], number: usize) -> Span {
    let start = starts.get(number.wrapping_sub(1)).map_or(text.len(), |&at| at as usize);
    let line =
        &text[start..starts.get(number).map_or(text.len(), |&at| (at as usize - 1).max(start))];
    let end = start + line.len();
    Span { start: (end - line.trim_start().len()) as u32, end: end as u32 }
}

/// For each of `a`, its partner among `b` in a longest common subsequence.
fn common_subsequence(a: &[&str], b: &[&str]) -> Vec<Option<usize>> {
    let mut longest = vec![vec![0u32; b.len() + 1]; a.len() + 1];
    for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
        longest[i][j] = match a[i] == b[j] {
            true => longest[i + 1][j + 1] + 1,
            false => longest[i + 1][j].max(longest[i][j + 1]),
        };
    }
    let mut j = 0;
    let partner = |i: usize| {
        while j < b.len() && a[i] != b[j] && longest[i][j + 1] > longest[i + 1][j] {
            j += 1;
        }
        let found = (j < b.len() && a[i] == b[j]).then_some(j);
        j += usize::from(found.is_some());
        found
    };
    (0..a.len()).map(partner).collect()
}
