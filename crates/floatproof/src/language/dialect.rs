//! How a language writes properties, and how those that others wrote are told apart.

use floatproof_ir::Span;

use crate::sketch::{Callee, Sketch};
use crate::unit::{EntryId, Unit};

/// Lines are broken where they would be longer.
pub const WIDTH: usize = 88;

pub(crate) trait Dialect {
    fn style(&self) -> &'static Style;

    /// The text of a property, unless the language has no way to say it.
    fn write(&self, name: &str, sketch: &Sketch, callees: &[Callee]) -> Option<Written>;

    /// The definitions in a text, which may be broken, and may have prose between them.
    fn split(&self, text: &str) -> Vec<Piece>;

    /// For a function that cannot be called as it stands: a name, and a copy that has it.
    fn named_copy(
        &self,
        _entry: EntryId,
        _fresh: &mut dyn FnMut(&str) -> String,
    ) -> Option<(String, String)> {
        None
    }
}

#[derive(Debug)]
pub(crate) struct Style {
    pub language: &'static str,
    /// What starts a comment that runs to the end of its line.
    pub comment: &'static str,
    /// A property of a function `f`, to show a model the form.
    pub example: &'static str,
    /// False, then true.
    pub truths: [&'static str; 2],
    /// What a property from elsewhere may count on.
    pub preamble: &'static [&'static str],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Written {
    pub source: String,
    /// What must stand before it, once in a file.
    pub preamble: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub role: Role,
    /// The names that it binds.
    pub names: Vec<String>,
    pub text: String,
    /// Counts from 1.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    Constant,
    /// It gives a module its own name, so it cannot change what the file means by that name.
    Module,
    Import,
}

pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each run of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c)).filter(|word| !word.is_empty())
}

/// A name, and then the same with each number from 2.
pub fn names_like(wish: &str) -> impl Iterator<Item = String> {
    [wish.into()].into_iter().chain((2..).map(move |number| format!("{wish}_{number}")))
}

/// The text of the file that was asked for.
pub fn own_text(unit: &Unit) -> &str {
    unit.source.sources.files().next().map_or("", |file| &file.text)
}

/// The text of the function whose name stands here.
pub fn definition(unit: &Unit, name: Span) -> &str {
    unit.source.text(unit.source.definition(name).unwrap_or(name))
}

/// Joins items into as few lines as fit after an indent of this width.
pub fn packed(items: &[String], separator: &str, indent: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if indent + line.len() + separator.len() + item.len() <= WIDTH => {
                *line += separator;
                *line += item;
            }
            _ => lines.push(item.clone()),
        }
    }
    lines
}

/// Cuts a text into definitions. One starts at each line for which `starts` gives a role and
/// names, and is as long as `length` says of the lines from there to the next such line.
pub fn pieces(
    text: &str,
    starts: impl Fn(&str) -> Option<(Role, Vec<String>)>,
    length: impl Fn(&[&str]) -> usize,
) -> Vec<Piece> {
    let lines: Vec<_> = text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let heads = lines.iter().enumerate().filter_map(|(at, it)| Some((at, starts(it.trim())?)));
    let heads: Vec<_> = heads.collect();
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (number, (at, (role, names))) in heads.iter().enumerate() {
        if *at < done {
            continue;
        }
        // What is indented further is part of it, such as a local constant.
        let margin = indent(lines[*at]);
        let next = heads[number + 1..].iter().find(|(later, _)| indent(lines[*later]) <= margin);
        let own = lines[*at..next.map_or(lines.len(), |it| it.0)].iter();
        let own: Vec<_> = own.map(|line| &line[indent(line).min(margin)..]).collect();
        done = at + length(&own).max(1);
        let text = own[..done - at].join("\n").trim_end().into();
        pieces.push(Piece { role: *role, names: names.clone(), text, line: at + 1 });
    }
    pieces
}

/// How many lines it takes for brackets to close and `is_end` to hold of a line's last character.
pub fn balanced(lines: &[&str], comment: &str, is_end: impl Fn(char) -> bool) -> usize {
    let (mut depth, mut is_quoted, mut is_remark) = (0, false, false);
    let ends = |line: &&str| {
        let (mut last, mut rest) = (' ', line.char_indices());
        while let Some((at, c)) = rest.next() {
            let is_at = |mark| line[at..].starts_with(mark);
            match c {
                _ if !is_quoted
                    && comment == "//"
                    && is_at(if is_remark { "*/" } else { "/*" }) =>
                {
                    is_remark = !is_remark;
                    rest.next();
                    continue;
                }
                _ if is_remark => continue,
                '\\' if is_quoted => _ = rest.next(),
                '"' => is_quoted = !is_quoted,
                _ if is_quoted || c.is_whitespace() => continue,
                _ if is_at(comment) => break,
                _ => depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c)),
            }
            last = c;
        }
        depth <= 0 && !is_quoted && is_end(last)
    };
    lines.iter().position(ends).map_or(lines.len(), |last| last + 1)
}
