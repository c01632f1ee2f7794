//! One pass over a text that finds its comments and the bodies of its functions, so that a body
//! need be parsed only when it is called.

use std::ops::Range;

use floatproof_ir::Span;
use floatproof_lang::MAX_NESTING;

/// Each operator in a chain is a level of the syntax tree.
const MAX_OPERATORS: usize = 10_000;

#[derive(Default)]
pub struct Scan {
    pub remarks: Vec<Span>,
    pub definitions: Vec<Span>,
    /// With their braces. Functions inside functions and macros are left out.
    pub bodies: Vec<Range<usize>>,
    /// Where the code first nests past the limit.
    pub too_deep: Option<usize>,
}

#[derive(Default)]
struct Level {
    /// Inside a body or a macro.
    is_sealed: bool,
    item_start: Option<usize>,
    awaits_body: bool,
    body_start: Option<usize>,
    outer_operators: usize,
    operators: usize,
}

pub fn span(range: Range<usize>) -> Span {
    Span { start: range.start as u32, end: range.end as u32 }
}

pub fn scan(text: &str) -> Scan {
    let (mut scan, mut outer, mut level) = (Scan::default(), Vec::new(), Level::default());
    let (mut at, mut previous) = (0, ["", ""]);
    while at < text.len() {
        let rest = &text[at..];
        let (start, length) = (at, token_length(rest, at == 0));
        let token = &rest[..length];
        at += length;
        if token.starts_with("//") || token.starts_with("/*") || token.starts_with("#!") {
            scan.remarks.push(span(start..at));
            if token.starts_with("///") || token.starts_with("/**") {
                level.item_start.get_or_insert(start);
            }
            continue;
        }
        if token.trim_start().is_empty() {
            continue;
        }
        level.item_start.get_or_insert(start);
        match token {
            "(" | "[" | "{" => {
                let is_body = token == "{" && level.awaits_body && previous[1] != "<";
                let is_macro = previous[1] == "!" || previous[0] == "!";
                let inner = Level {
                    is_sealed: level.is_sealed || is_body || is_macro,
                    body_start: is_body.then_some(start),
                    outer_operators: level.outer_operators + level.operators,
                    ..Level::default()
                };
                outer.push(std::mem::replace(&mut level, inner));
            }
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                if let Some(open) = inner.body_start {
                    scan.bodies.push(open..at);
                    scan.definitions.push(span(level.item_start.unwrap_or(open)..at));
                    (level.awaits_body, level.operators) = (false, 0);
                }
                level.item_start.take_if(|_| token == "}");
            }
            ";" => (level.item_start, level.awaits_body, level.operators) = (None, false, 0),
            "," | "#" | "impl" => level.operators = 0,
            "else" | "return" | "break" | "as" => level.operators += 1,
            _ if previous[1] == "fn" && !level.is_sealed => level.awaits_body = true,
            _ => level.operators += usize::from(!token.starts_with(is_word)),
        }
        if outer.len() > MAX_NESTING || level.outer_operators + level.operators > MAX_OPERATORS {
            scan.too_deep = Some(start);
            break;
        }
        previous = [previous[1], token];
    }
    scan
}

fn is_word(letter: char) -> bool {
    letter == '_' || letter.is_alphanumeric()
}

fn token_length(text: &str, is_first: bool) -> usize {
    let until = |wanted: fn(char) -> bool| text.find(wanted).unwrap_or(text.len());
    match text.as_bytes() {
        [b'/', b'/', ..] => until(|it| it == '\n'),
        [b'#', b'!', b'/', ..] if is_first => until(|it| it == '\n'),
        [b'/', b'*', ..] => block_comment(text.as_bytes()),
        [b'"', ..] | [b'\'', b'\\', ..] => quoted(text.as_bytes()),
        [b'\'', ..] if text.chars().nth(2) == Some('\'') => quoted(text.as_bytes()),
        [b' ' | b'\n', ..] => until(|it| !it.is_whitespace()),
        _ => match until(|it| !is_word(it)) {
            0 => text.chars().next().map_or(1, char::len_utf8),
            word if matches!(&text[..word], "r" | "br" | "cr") => word + raw_string(&text[word..]),
            word => word,
        },
    }
}

fn block_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match text[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}

fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// Zero if no string follows, as in a raw identifier.
fn raw_string(text: &str) -> usize {
    let hashes = text.len() - text.trim_start_matches('#').len();
    let Some(inside) = text[hashes..].strip_prefix('"') else { return 0 };
    let close = format!("\"{}", &text[..hashes]);
    inside.find(&close).map_or(text.len(), |end| end + 2 * close.len())
}
