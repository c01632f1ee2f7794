//! Finds the comments and docstrings that are about a piece of code.

use floatproof_ir::Span;
use floatproof_lang::{SourceFile, Sources, ignores};

use super::intent::{Topic, acknowledgement};
use crate::Check;

/// The remarks around one span.
pub struct Remarks<'a> {
    /// On its own line, or in the block of comments just above.
    beside: Vec<&'a str>,
    /// On the function that holds it: above that, on its first line, or its docstring.
    heading: Vec<&'a str>,
    /// Anywhere else in that function.
    elsewhere: Vec<&'a str>,
}

impl<'a> Remarks<'a> {
    pub fn around(sources: &'a Sources, span: Span) -> Self {
        let (file, span) = locate(sources, span);
        let text = |span: &Span| &file.text[span.start as usize..span.end as usize];
        let beside = adjacent(file, span.start);
        let (mut heading, mut elsewhere) = (Vec::new(), Vec::new());
        if let Some(whole) = definition(file, span) {
            heading = adjacent(file, whole.start);
            let first = file.remarks.partition_point(|it| it.start < whole.start);
            let inside = file.remarks[first..].iter().take_while(|it| it.start < whole.end);
            let (docstrings, comments): (Vec<Span>, _) = inside.partition(|it| is_string(text(it)));
            heading.extend(docstrings);
            elsewhere = comments;
        }
        let texts = |spans: Vec<Span>| spans.iter().map(text).collect();
        Self { beside: texts(beside), heading: texts(heading), elsewhere: texts(elsewhere) }
    }

    /// Whether `floatproof: ignore[check]` stands on the code or on its function.
    pub fn ignore(&self, check: Check) -> bool {
        self.beside.iter().chain(&self.heading).any(|remark| ignores(remark, check.name()))
    }

    /// The sentence in which the author says that a failure is known.
    pub fn acknowledge(&self, topic: &Topic<'_>, is_operation: bool) -> Option<String> {
        let further = || self.heading.iter().chain(&self.elsewhere);
        acknowledgement(&self.beside.join("\n"), topic, is_operation)
            .or_else(|| acknowledgement(&self.heading.join("\n"), topic, false))
            .or_else(|| further().find_map(|remark| acknowledgement(remark, topic, false)))
    }
}

pub fn locate(sources: &Sources, span: Span) -> (&SourceFile, Span) {
    let (position, span) = sources.locate(span);
    (sources.files().nth(position).expect("a span lies in a file"), span)
}

/// The innermost function that holds a span of `file`.
pub fn definition(file: &SourceFile, span: Span) -> Option<Span> {
    let started = file.definitions.partition_point(|it| it.start <= span.start);
    file.definitions[..started].iter().rfind(|it| span.start < it.end).copied()
}

fn is_string(remark: &str) -> bool {
    remark.trim_start_matches(char::is_alphabetic).starts_with(['"', '\''])
}

/// The comments on the line of an offset, and on the lines just above that hold nothing else.
fn adjacent(file: &SourceFile, offset: u32) -> Vec<Span> {
    let (text, offset) = (&file.text, offset as usize);
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
    let (mut start, mut found) = (line_start(offset), Vec::new());
    let earlier = &file.remarks[..file.remarks.partition_point(|it| (it.start as usize) < end)];
    for remark in earlier.iter().rev() {
        let (from, to) = (remark.start as usize, remark.end as usize);
        if is_string(&text[from..to]) {
            break;
        }
        if from < start {
            let is_next_above = text
                .get(to..start)
                .is_none_or(|gap| gap.trim().is_empty() && gap.matches('\n').count() <= 1);
            if !is_next_above || !text[line_start(from)..from].trim().is_empty() {
                break;
            }
            start = line_start(from);
        }
        found.push(*remark);
    }
    found.reverse();
    found
}
