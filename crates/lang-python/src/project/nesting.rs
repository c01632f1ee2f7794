//! Refuses, from its tokens alone, a text whose tree would be too deep to build or to drop.

use floatproof_ir::{Diagnostic, Severity, Span};
use floatproof_lang::MAX_NESTING;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

/// Tokens overstate the depth of a tree, which is measured exactly once it is safe to build.
const MAX_CHAIN: usize = 20 * MAX_NESTING;

/// A statement, or what stands between two brackets.
#[derive(Default)]
struct Level {
    /// The tokens of the current item, each of which may add one to its depth.
    tokens: usize,
    /// The depth of the deepest bracket in the current item.
    inner: usize,
    /// The depth of the deepest earlier item.
    earlier: usize,
    /// The `lambda`s and `yield`s that a comma does not end.
    open: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.tokens + self.inner)
    }
}

pub(super) fn refuse(text: &str) -> Option<Diagnostic> {
    if !is_too_deep(text) {
        return None;
    }
    // The lexer gives no positions, so search for the first line that passes the limit.
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = ends.partition_point(|&end| !is_too_deep(&text[..end]));
    let start = line.checked_sub(1).map_or(0, |before| ends[before] as u32 + 1);
    Some(too_deep(Span { start, end: start }))
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic {
        severity: Severity::Unsupported,
        span,
        message: format!("this is over the nesting limit of {MAX_NESTING} levels"),
        help: Some("name some of its parts in variables".into()),
    }
}

fn is_too_deep(text: &str) -> bool {
    let mut lexer = lexer::lex(text, Mode::Module);
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    while outer.len() <= MAX_NESTING && level.depth() <= MAX_CHAIN {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                level.tokens += 1;
                outer.push(std::mem::take(&mut level));
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                if let Some(parent) = outer.pop() {
                    level = Level { inner: parent.inner.max(level.depth()), ..parent };
                }
            }
            TokenKind::Newline => level = Level::default(),
            TokenKind::Comma if level.open == 0 && !outer.is_empty() => {
                level = Level { earlier: level.depth(), ..Level::default() };
            }
            TokenKind::Lambda | TokenKind::Yield => {
                level.open += 1;
                level.tokens += 1;
            }
            TokenKind::Colon => level.open = level.open.saturating_sub(1),
            TokenKind::Name
            | TokenKind::Int
            | TokenKind::Float
            | TokenKind::String
            | TokenKind::Comma
            | TokenKind::Comment
            | TokenKind::NonLogicalNewline => {}
            _ => level.tokens += 1,
        }
    }
    true
}
