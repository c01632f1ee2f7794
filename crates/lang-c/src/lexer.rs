//! Splits C text, before or after preprocessing, into tokens.

use floatproof_ir::Span;

const LONG_PUNCTUATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Character,
    Punctuator,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

impl Token {
    pub fn text(self, source: &str) -> &str {
        &source[self.span.start as usize..self.span.end as usize]
    }
}

/// The tokens of `source` from `start` on.
pub fn tokens(source: &str, mut start: usize) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        let rest = source[start..].trim_start();
        let (kind, length) = next(rest)?;
        start = source.len() - rest.len() + length;
        Some(Token { kind, span: Span { start: (start - length) as u32, end: start as u32 } })
    })
}

/// Whether a word stands anywhere outside braces.
pub fn is_at_file_scope(source: &str, word: &str) -> bool {
    let mut depth = 0usize;
    tokens(source, 0).map(|token| token.text(source)).any(|text| {
        depth = (depth + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
        depth == 0 && text == word
    })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

fn next(rest: &str) -> Option<(Kind, usize)> {
    let until = |found: Option<usize>| found.unwrap_or(rest.len());
    Some(match rest.as_bytes() {
        [] => return None,
        [b'/', b'/', ..] => (Kind::Comment, until(rest.find('\n'))),
        [b'/', b'*', ..] => (Kind::Comment, until(rest[2..].find("*/").map(|at| at + 4))),
        [b'"', ..] => (Kind::Text, quoted(rest.as_bytes())),
        [b'\'', ..] => (Kind::Character, quoted(rest.as_bytes())),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(rest.as_bytes())),
        _ if rest.starts_with(is_word) => (Kind::Word, until(rest.find(|c| !is_word(c)))),
        _ => {
            let long = LONG_PUNCTUATORS.iter().find(|long| rest.starts_with(**long));
            (Kind::Punctuator, long.map_or(1, |long| long.len()))
        }
    })
}

/// A quote that is not closed ends with its line.
fn quoted(bytes: &[u8]) -> usize {
    let mut is_escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        if !is_escaped && (byte == bytes[0] || byte == b'\n') {
            return at + usize::from(byte != b'\n');
        }
        is_escaped = !is_escaped && byte == b'\\';
    }
    bytes.len()
}

/// A preprocessing number, which takes in any sign after an exponent's letter.
fn number(bytes: &[u8]) -> usize {
    let goes_on = |pair: &[u8]| match pair[1] {
        b'+' | b'-' => b"eEpP".contains(&pair[0]),
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    1 + bytes.windows(2).take_while(|pair| goes_on(pair)).count()
}
