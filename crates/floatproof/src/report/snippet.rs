//! Messages in the manner of rustc, each with the source line that it is about.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Style;
use crate::Place;
use crate::quote::printable;

/// Places trim their own lines, around the span. The renderer need not trim them again.
const WIDTH: usize = 4000;

/// One message. Every piece of text that goes in is made printable here.
pub struct Message<'a> {
    groups: Vec<Group<'a>>,
    /// The renderer counts a column in the text that it is given, which may be trimmed or
    /// escaped. These are the locations that it will print, each with the true one.
    locations: Vec<[String; 2]>,
}

impl<'a> Message<'a> {
    pub fn new(level: Level<'a>, title: &str) -> Self {
        let groups = vec![Group::with_title(level.primary_title(printable(title)))];
        Self { groups, locations: Vec::new() }
    }

    /// Starts a part that points at another place.
    pub fn part(mut self, title: &str) -> Self {
        self.groups.push(Group::with_title(Level::NOTE.secondary_title(printable(title))));
        self
    }

    pub fn at(mut self, file: &Path, place: Option<&Place>, label: Option<&str>) -> Self {
        let file = place.and_then(|place| place.file.as_deref()).unwrap_or(file);
        let path = printable(&file.to_string_lossy());
        let Some(place) = place else { return self.with(Origin::path(path)) };
        let [before, text, after] = [&place.before, &place.text, &place.after]
            .map(|part| printable(&part.replace('\t', " ")));
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + text.len());
        let columns = [before.chars().count() + 1, place.column];
        self.locations.push(columns.map(|column| format!("{path}:{}:{column}", place.line)));
        let snippet = Snippet::source(before + &text + &after)
            .line_start(place.line)
            .annotation(mark.label(label.map(printable)));
        self.with(snippet.path(path))
    }

    /// Adds a line of the form `= name: text`.
    pub fn line(self, name: &'a str, text: &str) -> Self {
        self.with(Level::NOTE.with_name(name).message(printable(text)))
    }

    fn with(mut self, element: impl Into<annotate_snippets::Element<'a>>) -> Self {
        let last = self.groups.pop().map(|group| group.element(element));
        self.groups.extend(last);
        self
    }

    pub fn render(&self, style: Style) -> String {
        let renderer = if style == Style::Colored { Renderer::styled() } else { Renderer::plain() };
        let mut text = renderer.term_width(WIDTH).render(&self.groups);
        let mut done = 0;
        for [printed, wanted] in &self.locations {
            if let Some(start) = text[done..].find(printed).map(|offset| done + offset) {
                text.replace_range(start..start + printed.len(), wanted);
                done = start + wanted.len();
            }
        }
        text
    }
}
