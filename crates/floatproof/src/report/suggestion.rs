//! What `suggest` found, as JSON and as source text to paste.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::text::location;
use super::{Cause, Input, Report, Style, Verdict};
use crate::quote::{counted, printable};
use crate::unit::{EntryId, Unit};

/// A property that is proposed, or one from elsewhere that was dropped. Without a name, it stands
/// for a function of which nothing can be proposed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    pub file: PathBuf,
    /// This and `function` are of the function that it is about.
    pub line: usize,
    pub function: String,
    /// What its source calls that function.
    pub callee: String,
    pub name: Option<String>,
    /// Such as `range`, for a built-in one.
    pub kind: Option<&'static str>,
    pub origin: Origin,
    pub verdict: Verdict,
    pub dropped: Option<Dropped>,
    /// What it says, or why it was dropped.
    pub message: String,
    pub source: String,
    /// Texts that must stand before it, once in the file.
    pub preamble: Vec<String>,
    /// Counts from 1 among those of its function.
    pub rank: Option<usize>,
    /// How many of the planted bugs it catches.
    pub catches: usize,
    pub planted: usize,
    /// Those on which it fails.
    pub inputs: Option<Vec<Input>>,
    pub cause: Option<Cause>,
    pub samples: u64,
    pub assumptions: Vec<String>,
    /// The time that went to its function.
    pub seconds: f64,
    pub(crate) comment: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    BuiltIn,
    Candidates,
    Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dropped {
    Refuted,
    /// It covers no input, or holds whatever the function returns.
    Vacuous,
    Implied,
    /// It does not parse or type-check.
    Invalid,
    Unchecked,
    /// It is only tested, and a proof was required.
    Unproved,
}

impl Dropped {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refuted => "refuted",
            Self::Vacuous => "vacuous",
            Self::Implied => "implied",
            Self::Invalid => "invalid",
            Self::Unchecked => "unchecked",
            Self::Unproved => "unproved",
        }
    }
}

impl Suggestion {
    pub(crate) fn blank(unit: &Unit, entry: EntryId, callee: &str, comment: &'static str) -> Self {
        Self {
            file: unit.path.clone(),
            line: unit.source.line(unit[entry].header.span),
            function: unit[entry].header.name.clone(),
            callee: callee.into(),
            name: None,
            kind: None,
            origin: Origin::BuiltIn,
            verdict: Verdict::Unchecked,
            dropped: None,
            message: String::new(),
            source: String::new(),
            preamble: Vec::new(),
            rank: None,
            catches: 0,
            planted: 0,
            inputs: None,
            cause: None,
            samples: 0,
            assumptions: Vec::new(),
            seconds: 0.0,
            comment,
        }
    }

    pub(super) fn json(&self) -> Value {
        json!({
            "file": self.file.to_string_lossy(),
            "line": self.line,
            "function": self.function,
            "check": "suggestion",
            "name": self.name,
            "kind": self.kind,
            "origin": match self.origin {
                Origin::BuiltIn => "built-in",
                Origin::Candidates => "candidates",
                Origin::Model => "model",
            },
            "kept": self.dropped.is_none(),
            "reason": self.dropped.map(Dropped::name),
            "verdict": self.verdict.name(),
            "message": self.message,
            "source": self.source,
            "preamble": self.preamble,
            "callee": self.callee,
            "rank": self.rank,
            "catches": self.catches,
            "planted": self.planted,
            "counterexample": self.inputs.as_deref().map(super::json::inputs),
            "cause": self.cause.map(Cause::name),
            "samples": self.samples,
            "assumptions": self.assumptions,
            "seconds": (self.seconds * 1e6).round() / 1e6,
            "status": 0,
        })
    }

    /// In C a backslash at the end would take the next line into the comment.
    fn remark(&self, out: &mut dyn Write, text: &str, style: Style) -> io::Result<()> {
        let text = printable(text);
        let line = format!("{} {}", self.comment, text.trim_end_matches(['\\', ' ']));
        match style {
            Style::Plain => writeln!(out, "{line}"),
            Style::Colored => writeln!(out, "\x1b[32m{line}\x1b[0m"),
        }
    }

    fn headline(&self) -> String {
        let Self { message, catches, planted, .. } = self;
        match (&self.name, self.dropped) {
            (None, _) => format!("nothing to suggest: {message}"),
            (Some(name), Some(reason)) => format!("dropped {name} ({}): {message}", reason.name()),
            (Some(_), None) => {
                let verdict = self.verdict.name();
                format!("{verdict}, catches {catches} of {}: {message}", counted(*planted, "bug"))
            }
        }
    }
}

fn write_code(out: &mut dyn Write, code: &str) -> io::Result<()> {
    let inert = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    code.lines().try_for_each(|line| writeln!(out, "{}", inert(line)))?;
    writeln!(out)
}

impl Report {
    /// But for errors, all of it is source text or comments, which can be appended to the file.
    pub(super) fn write_suggestions(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        let mut written = HashSet::new();
        let is_same = |a: &Suggestion, b: &Suggestion| {
            (&a.file, a.line, &a.callee) == (&b.file, b.line, &b.callee)
        };
        for own in self.suggestions.chunk_by(is_same) {
            let Suggestion { file, line, function, .. } = &own[0];
            writeln!(out)?;
            own[0].remark(out, &format!("{} {function}", location(file, *line)), style)?;
            let kept = own.iter().filter(|it| it.dropped.is_none());
            writeln!(out)?;
            for text in kept.flat_map(|it| &it.preamble).filter(|it| written.insert((file, *it))) {
                write_code(out, text)?;
            }
            for suggestion in own {
                suggestion.remark(out, &suggestion.headline(), style)?;
                if suggestion.dropped.is_none() {
                    write_code(out, &suggestion.source)?;
                }
            }
        }
        for problem in self.errors() {
            writeln!(out, "{}\n", problem.render(style))?;
        }
        match self.suggestions.last() {
            Some(last) => last.remark(out, &self.summary(), style),
            None => writeln!(out, "{}", self.summary()),
        }
    }
}

/// The parts of a summary.
pub(super) fn tally(suggestions: &[Suggestion]) -> impl Iterator<Item = String> {
    let word = |it: &Suggestion| match (&it.name, it.dropped) {
        (None, _) => "with nothing to suggest",
        (_, Some(_)) => "dropped",
        _ if it.verdict == Verdict::Proved => "proved",
        _ => "tested",
    };
    let words = ["proved", "tested", "dropped", "with nothing to suggest"];
    let counts = words.map(|own| (suggestions.iter().filter(|it| word(it) == own).count(), own));
    counts.into_iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}"))
}
