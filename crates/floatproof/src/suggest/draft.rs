//! A property on its way to being suggested, and the copy of a file that holds several.

use std::collections::{HashMap, HashSet};

use floatproof_ir::Severity;
use floatproof_lang::Entry;

use crate::language::dialect::{Written, is_in_name, names_like, own_text, words};
use crate::unit::{EntryId, Unit};
use crate::{Dropped, Origin, Problem, Suggestion, Verdict};

const MOST_OWN_PROPERTIES: usize = 40;

#[derive(Clone)]
pub struct Draft {
    /// What is known so far. Its source and preamble are those of the wording that is chosen.
    pub suggestion: Suggestion,
    /// Each with its own name. The strongest comes first, and implies the others.
    pub wordings: Vec<(String, Written)>,
    pub chosen: usize,
}

impl Draft {
    pub fn name(&self) -> &str {
        &self.wordings[self.chosen].0
    }

    pub fn is_built_in(&self) -> bool {
        self.suggestion.origin == Origin::BuiltIn
    }

    pub fn is_kept(&self) -> bool {
        self.suggestion.dropped.is_none()
    }

    pub fn drop(&mut self, reason: Dropped, message: impl Into<String>) {
        (self.suggestion.dropped, self.suggestion.message) = (Some(reason), message.into());
        match reason {
            Dropped::Implied | Dropped::Unproved => {}
            Dropped::Refuted => self.suggestion.verdict = Verdict::Refuted,
            Dropped::Vacuous => self.suggestion.verdict = Verdict::Vacuous,
            Dropped::Invalid | Dropped::Unchecked => self.suggestion.verdict = Verdict::Unchecked,
        }
    }

    pub fn finish(mut self) -> Suggestion {
        let (own, Written { source, preamble }) = self.wordings.swap_remove(self.chosen);
        let source = source.replacen(&own, self.suggestion.name.as_deref().unwrap_or(&own), 1);
        Suggestion { source, preamble, ..self.suggestion }
    }
}

/// The names that a file uses, and those that were added to it.
pub struct Names(HashSet<String>);

impl Names {
    pub fn of(unit: &Unit) -> Self {
        let entries = unit.entries.iter().map(|entry| entry.header.name.as_str());
        if unit.checked.is_some() {
            // The names of anonymous FPCores stand in strings, and are free to become identifiers.
            let identifiers = entries.filter(|name| is_identifier_in(unit, name));
            return Self(identifiers.map(String::from).collect());
        }
        // What follows a dot is a part of something else.
        let used = own_text(unit).split('.').enumerate().flat_map(|(at, part)| {
            words(part).skip(usize::from(at > 0 && part.starts_with(is_in_name)))
        });
        Self(used.chain(entries).map(String::from).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn fresh(&mut self, wish: &str) -> String {
        names_like(wish).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

fn is_identifier_in(unit: &Unit, name: &str) -> bool {
    let entries = unit.entries.iter().map(|entry| &entry.header);
    entries.filter(|it| it.name == name).any(|it| unit.source.text(it.span) == name)
}

/// A file with drafts after its own text.
pub struct Sheet {
    pub unit: Unit,
    /// How many entries and lines are the file's own. They keep their places.
    own_entries: usize,
    own_lines: usize,
    added: HashMap<String, EntryId>,
}

impl Sheet {
    /// Drops each draft that puts an error in the file, and gives the sheet of the others.
    pub fn without_errors(unit: &Unit, drafts: &mut [&mut Draft]) -> Self {
        let sheet = Self::new(unit, drafts);
        if sheet.error(unit).is_none() {
            return sheet;
        }
        weed(unit, drafts, sheet);
        let sheet = Self::new(unit, drafts);
        if let Some(error) = sheet.error(unit) {
            let message = format!("it does not go with the others: {}", error.message);
            drafts
                .iter_mut()
                .filter(|it| it.is_kept())
                .for_each(|it| it.drop(Dropped::Invalid, &message));
        }
        sheet
    }

    fn new(unit: &Unit, drafts: &[&mut Draft]) -> Self {
        let (own, mut seen) = (own_text(unit), HashSet::new());
        let wordings = || drafts.iter().filter(|it| it.is_kept()).flat_map(|it| &it.wordings);
        let preambles = wordings().flat_map(|(_, it)| &it.preamble).filter(|it| seen.insert(*it));
        let parts = preambles.chain(wordings().map(|(_, it)| &it.source));
        let text = parts.fold(own.to_owned(), |text, part| text + "\n\n" + part) + "\n";
        let properties = own_properties(unit).map(|it| &unit[it].header.name);
        let names = wordings().map(|(name, _)| name).chain(properties).cloned().collect();
        let own_entries = unit.entries.len();
        let unit = unit.extended(text, names);
        let entries = (0..).map(EntryId).zip(&unit.entries);
        let added = entries.filter(|(_, it)| it.header.span.start as usize >= own.len());
        let added = added.map(|(id, entry)| (entry.header.name.clone(), id)).collect();
        Self { unit, own_entries, own_lines: own.matches('\n').count() + 1, added }
    }

    /// The first that the file does not have by itself.
    fn error(&self, original: &Unit) -> Option<&Problem> {
        let line = |problem: &Problem| problem.place.as_ref().map(|place| place.line);
        let is_old = |new: &Problem| {
            original
                .problems
                .iter()
                .any(|old| (&old.message, line(old)) == (&new.message, line(new)))
        };
        self.unit.problems.iter().find(|it| it.severity != Severity::Warning && !is_old(it))
    }

    pub fn own_properties(&self) -> Vec<EntryId> {
        own_properties(&self.unit).filter(|it| it.0 < self.own_entries).collect()
    }

    /// The names of the file's own functions, or of their named copies.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        let is_callable = |(at, entry): &(usize, &Entry)| match self.unit.checked {
            Some(_) => self.unit.source.text(entry.header.span) == entry.header.name,
            None => *at < self.own_entries,
        };
        let headers =
            self.unit.entries.iter().enumerate().filter(is_callable).map(|it| &it.1.header);
        headers.filter(|it| !it.is_property).map(|it| it.name.as_str())
    }

    /// One of the functions that were added.
    pub fn entry(&self, name: &str) -> Option<EntryId> {
        self.added.get(name).copied()
    }

    /// The message without the numbers of lines that only this sheet has.
    pub fn placeless(&self, message: &str) -> String {
        let mut text = message.to_owned();
        for (before, after) in [(" (line ", ")"), (" on line ", "")] {
            let mut parts = text.split(before);
            let first = parts.next().unwrap_or_default().to_owned();
            text = parts.fold(first, |text, part| {
                let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
                let is_added = part[..part.len() - rest.len()]
                    .parse()
                    .is_ok_and(|it: usize| it > self.own_lines);
                match rest.strip_prefix(after).filter(|it| is_added && !it.starts_with(" of ")) {
                    Some(rest) => text + rest,
                    None => text + before + part,
                }
            });
        }
        text
    }
}

/// Those that suggestions are compared with.
fn own_properties(unit: &Unit) -> impl Iterator<Item = EntryId> {
    let all = (0..unit.entries.len()).map(EntryId);
    all.filter(|&it| unit[it].header.is_property).take(MOST_OWN_PROPERTIES)
}

/// Finds the drafts to blame by halving, given the sheet of them all.
fn weed(unit: &Unit, drafts: &mut [&mut Draft], sheet: Sheet) {
    let Some(error) = sheet.error(unit) else { return };
    if let [only] = drafts {
        let is_here = |it: &&crate::Place| it.line > sheet.own_lines && !it.text.trim().is_empty();
        let at = error.place.as_ref().filter(is_here).map(|it| format!(", at `{}`", it.text));
        return only
            .drop(Dropped::Invalid, sheet.placeless(&error.message) + &at.unwrap_or_default());
    }
    drop(sheet);
    let (first, second) = drafts.split_at_mut(drafts.len() / 2);
    for half in [first, second].into_iter().filter(|half| !half.is_empty()) {
        let sheet = Sheet::new(unit, half);
        weed(unit, half, sheet);
    }
}
