//! Properties that were written elsewhere: in a file, or in a model's reply.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use floatproof_ir::Severity;

use super::draft::Names;
use crate::batch::lock;
use crate::language::dialect::{Dialect, Piece, Role, Written, is_in_name, own_text};
use crate::prove::NAMING;
use crate::unit::Unit;
use crate::{Problem, is_source, stored};

pub const MOST_BYTES: usize = 1 << 20;
const MOST_DEFINITIONS: usize = 500;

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
        let mut seen = lock(&self.seen);
        seen.entry(candidate.line).or_insert((candidate.name.clone(), false)).1 |= is_taken;
    }

    /// What to say of those that no source file has taken.
    pub fn absences(&self) -> Vec<Problem> {
        let seen = lock(&self.seen);
        if seen.is_empty() {
            let help = Some(NAMING.into());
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
/// All else is left out, but for the imports, constants and helpers that they mention.
pub fn parse(
    text: &str,
    dialect: &dyn Dialect,
    unit: &Unit,
    names: &mut Names,
) -> Result<Vec<Candidate>, String> {
    let pieces = dialect.split(&code(text));
    if pieces.len() > MOST_DEFINITIONS {
        return Err(format!("holds more than the limit of {MOST_DEFINITIONS} definitions"));
    }
    let (properties, helpers): (Vec<_>, Vec<_>) =
        apart(pieces, unit, names).into_iter().partition(is_property);
    let candidate = |Piece { mut names, text, line, .. }: Piece| {
        let usual = dialect.style().preamble.iter().map(|line| line.to_string());
        let needed = needed(&text, &helpers, dialect.style().comment);
        let mentions = |name: &str| needed.iter().chain([&text]).any(|it| mentions(it, name));
        let usual = usual.filter(|line| line.strip_prefix("import ").is_none_or(mentions));
        let mut preamble: Vec<_> = usual.filter(|line| !needed.contains(line)).collect();
        preamble.extend(needed);
        Candidate { name: names.swap_remove(0), written: Written { source: text, preamble }, line }
    };
    Ok(properties.into_iter().map(candidate).collect())
}

fn is_property(piece: &Piece) -> bool {
    piece.role == Role::Function && piece.names[0].starts_with("prop_")
}

/// Keeps definitions from changing what the file, or an earlier piece, means by a name. One that
/// repeats the file's is left out, and any other gets a new name where its own is taken.
fn apart(mut pieces: Vec<Piece>, unit: &Unit, names: &mut Names) -> Vec<Piece> {
    let is_function = |name: &str| unit.entries.iter().any(|it| it.header.name == name);
    let originals: Vec<_> =
        pieces.iter().map(|it| it.names.first().cloned().unwrap_or_default()).collect();
    let mut are_kept = vec![true; pieces.len()];
    for (at, name) in originals.iter().enumerate() {
        let piece = &pieces[at];
        let is_taken = |name: &String| names.has(name) || RESERVED.contains(&&**name);
        are_kept[at] = match piece.role {
            _ if is_property(piece) => continue,
            Role::Module => !pieces[..at].iter().any(|it| it.text == piece.text),
            Role::Import => !piece.names.iter().any(is_taken),
            Role::Function => {
                !name.is_empty() && !is_function(name) && !RESERVED.contains(&&**name)
            }
            Role::Constant => !own_text(unit).lines().any(|line| line == piece.text),
        };
        if !are_kept[at] || piece.role == Role::Module {
            continue;
        }
        let (is_import, bound) = (piece.role == Role::Import, piece.names.clone());
        let fresh: Vec<_> = bound.iter().map(|name| names.fresh(name)).collect();
        // The first definition of a name also serves what stands before it.
        let start = if originals[..at].contains(name) { at } else { 0 };
        let later = originals[at + 1..].iter().position(|it| it == name);
        let end = later.map_or(pieces.len(), |offset| at + 1 + offset);
        if !is_import && fresh != bound {
            pieces[start..end]
                .iter_mut()
                .for_each(|it| it.text = renamed(&it.text, name, &fresh[0]));
            pieces[at].names = fresh;
        }
    }
    pieces.into_iter().zip(are_kept).filter(|it| it.1).map(|it| it.0).collect()
}

/// A field or a method of the same name stays as it is.
fn renamed(mut text: &str, old: &str, new: &str) -> String {
    let mut done = String::new();
    while let Some(at) = position(text, old) {
        done += &text[..at];
        done += if done.ends_with('.') { old } else { new };
        text = &text[at + old.len()..];
    }
    done + text
}

/// Names that suggestions use, though the file may not.
const RESERVED: [&str; 6] = ["abs", "fabs", "fabsf", "float", "int", "assert"];

/// Whether a name stands in a text, and not as part of a longer one.
pub fn mentions(text: &str, name: &str) -> bool {
    position(text, name).is_some()
}

pub fn position(text: &str, name: &str) -> Option<usize> {
    let is_apart = |beside: Option<char>| !beside.is_some_and(is_in_name);
    let mut places = text.match_indices(name).map(|(at, _)| at).filter(|_| !name.is_empty());
    places.find(|&at| {
        is_apart(text[..at].chars().next_back()) && is_apart(text[at + name.len()..].chars().next())
    })
}

/// The helpers that a text mentions, and those that they do, in their own order.
fn needed(text: &str, helpers: &[Piece], comment: &str) -> Vec<String> {
    let mut are_needed: Vec<_> = helpers.iter().map(|it| it.names.is_empty()).collect();
    let mut open = vec![text];
    while let Some(text) = open.pop() {
        let code = text.lines().filter_map(|line| line.split(comment).next());
        let text = &code.collect::<Vec<_>>().join("\n");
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
