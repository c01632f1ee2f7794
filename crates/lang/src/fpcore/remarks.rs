//! Where a file's comments and descriptions stand, and which FPCore each belongs to.

use floatproof_ir::Span;

use super::lexer::{Lexer, Token};

/// The comments and the strings after `:description`; then each outermost list.
pub fn remarks_and_definitions(text: &str) -> (Vec<Span>, Vec<Span>) {
    let (mut remarks, mut definitions) = (Vec::new(), Vec::<Span>::new());
    let (mut done, mut depth, mut previous) = (0, 0usize, None);
    for (token, span) in Lexer::new(text) {
        remarks.extend(comments(text, done, span.start));
        match token {
            Token::String(_) if previous == Some(Token::Atom(":description")) => remarks.push(span),
            Token::Open(_) => {
                definitions.extend((depth == 0).then_some(span));
                depth += 1;
            }
            Token::Close(_) if depth > 0 => {
                definitions.last_mut().into_iter().for_each(|open| open.end = span.end);
                depth -= 1;
            }
            _ => {}
        }
        (done, previous) = (span.end, Some(token));
    }
    remarks.extend(comments(text, done, text.len() as u32));
    (remarks, definitions)
}

/// The comments in a stretch that holds no token.
fn comments(text: &str, start: u32, end: u32) -> impl Iterator<Item = Span> {
    let lines = text[start as usize..end as usize].split_inclusive('\n');
    let placed = lines.scan(start, |next, line| {
        Some((std::mem::replace(next, *next + line.len() as u32), line.trim_end()))
    });
    placed.filter_map(|(start, line)| {
        Some(Span { start: start + line.find(';')? as u32, end: start + line.len() as u32 })
    })
}
