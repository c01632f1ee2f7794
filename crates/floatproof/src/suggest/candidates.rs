//! Properties that were written elsewhere: in a file, or in a model's reply.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use floatproof_ir::Severity;

use super::draft::Names;
use crate::language::dialect::{Dialect, Piece, Role, Written, words};
use crate::{Problem, is_source, stored};

pub const MOST_BYTES: usize = 1 << 20;
const MOST_PROPERTIES: usize = 500;

/// A property with the definitions that it needs.
pub struct Candidate {
    pub name: String,
    pub written: Written,
    /// In the text that it came from.
    pub line: usize,
}

/// A file of candidates.
pub struct Candidates {
    pub path: PathBuf,
    pub text: String,
    /// By line, the name of each and whether a source file has taken it.
    seen: Mutex<BTreeMap<usize, (String, bool)>>,
}

impl Candidates {
    pub fn read(path: &Path) -> Result<Self, Box<Problem>> {
        let stored::File { path, text } = stored::File::read(path)?;
        if text.len() > MOST_BYTES {
            let message = "this file is over the limit of 1 MiB for candidates";
            return Err(Box::new(Problem::in_file(&path, message)));
        }
        Ok(Self { path, text, seen: Mutex::default() })
    }

    /// Whether they may be in the language of a source file.
    pub fn suits(&self, source: &Path) -> bool {
        let kind = |path: &Path| {
            path.extension().map(|it| if it == "h" { "c".into() } else { it.to_ascii_lowercase() })
        };
        !is_source(&self.path) || kind(&self.path) == kind(source)
    }

    pub fn note(&self, candidate: &Candidate, is_taken: bool) {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.entry(candidate.line).or_insert((candidate.name.clone(), false)).1 |= is_taken;
    }

    /// What to say of those that no source file has taken.
    pub fn absences(&self) -> Vec<Problem> {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.is_empty() {
            let help = Some("a property is a function whose name starts with `prop_`".into());
            let message = "this file holds no property in the language of the code";
            return vec![Problem { help, ..Problem::in_file(&self.path, message) }];
        }
        let left = seen.iter().filter(|(_, (_, is_taken))| !is_taken).map(|(line, (name, _))| {
            let message =
                format!("`{name}` (line {line}) was dropped: it calls none of the functions");
            Problem { severity: Severity::Warning, ..Problem::in_file(&self.path, message) }
        });
        left.collect()
    }
}

/// The properties in a text. An error is a clause on why it is refused.
///
/// All else is left out, but for the imports, constants and helpers that they mention. Of those,
/// one that binds a name which the file uses is left out too, as it would change the file's meaning.
pub fn parse(text: &str, dialect: &dyn Dialect, names: &Names) -> Result<Vec<Candidate>, String> {
    let is_property = |it: &Piece| it.role == Role::Function && it.names[0].starts_with("prop_");
    let (properties, mut helpers): (Vec<_>, Vec<_>) =
        dialect.split(&code(text)).into_iter().partition(is_property);
    if properties.len() > MOST_PROPERTIES {
        return Err(format!("holds more than the limit of {MOST_PROPERTIES} properties"));
    }
    let mut bound: Vec<String> = RESERVED.map(String::from).into();
    helpers.retain(|helper| {
        let is_new = |name: &String| !names.has(name) && !bound.contains(name) && !name.is_empty();
        let is_kept = helper.role == Role::Module || helper.names.iter().all(is_new);
        bound.extend(helper.names.iter().filter(|_| is_kept).cloned());
        is_kept && bound.len() < MOST_PROPERTIES
    });
    let candidate = |Piece { mut names, text, line, .. }: Piece| {
        let usual = dialect.style().preamble.iter().map(|line| line.to_string());
        let needed = needed(&text, &helpers);
        let mentions = |name: &str| needed.iter().chain([&text]).any(|it| mentions(it, name));
        let usual = usual.filter(|line| line.strip_prefix("import ").is_none_or(mentions));
        let mut preamble: Vec<_> = usual.filter(|line| !needed.contains(line)).collect();
        preamble.extend(needed);
        Candidate { name: names.swap_remove(0), written: Written { source: text, preamble }, line }
    };
    Ok(properties.into_iter().map(candidate).collect())
}

/// Names that suggestions use, though the file may not.
const RESERVED: [&str; 6] = ["abs", "fabs", "fabsf", "float", "int", "assert"];

/// Whether a name stands in a text, and not as part of a longer one.
pub fn mentions(text: &str, name: &str) -> bool {
    position(text, name).is_some()
}

pub fn position(text: &str, name: &str) -> Option<usize> {
    let is_apart =
        |beside: Option<char>| beside.is_none_or(|c| words(&c.to_string()).next().is_none());
    let mut places = text.match_indices(name).map(|(at, _)| at).filter(|_| !name.is_empty());
    places.find(|&at| {
        is_apart(text[..at].chars().next_back()) && is_apart(text[at + name.len()..].chars().next())
    })
}

/// The helpers that a text mentions, and those that they do, in their own order.
fn needed(text: &str, helpers: &[Piece]) -> Vec<String> {
    let mut are_needed: Vec<_> = helpers.iter().map(|it| it.names.is_empty()).collect();
    let mut open = vec![text];
    while let Some(text) = open.pop() {
        for (helper, is_needed) in helpers.iter().zip(&mut are_needed) {
            if !*is_needed && helper.names.iter().any(|name| mentions(text, name)) {
                *is_needed = true;
                open.push(&helper.text);
            }
        }
    }
    helpers.iter().zip(are_needed).filter(|it| it.1).map(|it| it.0.text.clone()).collect()
}

/// With Markdown's fences, only what is between them. Every line keeps its number.
fn code(text: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut is_inside = !text.lines().any(is_fence);
    let lines = text.lines().map(|line| {
        is_inside ^= is_fence(line);
        if is_inside && !is_fence(line) { line } else { "" }
    });
    lines.collect::<Vec<_>>().join("\n")
}
