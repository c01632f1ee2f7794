//! A saved report as text. It holds no source lines, so it names places and does not show them.

use std::io::{self, Write};

use annotate_snippets::Level;

use super::notice::{Notice, Outcome};
use super::{Document, items, string};
use crate::Style;
use crate::quote::printable;
use crate::report::snippet::Message;

impl Document {
    /// Writes a line for each result that does not fail, then the rest in full, then a summary.
    pub fn write_text(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        let (long, short): (Vec<_>, Vec<_>) = self.notices().partition(|notice| {
            matches!(notice.outcome, Outcome::Failed | Outcome::Incomplete | Outcome::Warning)
        });
        for notice in &short {
            let word = if notice.outcome == Outcome::InBaseline { "known" } else { notice.word };
            let place = notice.spot.as_ref().map_or(String::new(), |spot| spot.text());
            writeln!(out, "{:7} {place} {}", printable(word), headline(notice))?;
            if notice.json["kept"] == true {
                let texts = items(&notice.json["preamble"]).iter().chain([&notice.json["source"]]);
                let mut lines = texts.flat_map(|text| string(text).lines());
                lines.try_for_each(|line| writeln!(out, "        {}", printable(line)))?;
            }
        }
        if !short.is_empty() {
            writeln!(out)?;
        }
        for notice in &long {
            writeln!(out, "{}\n", message(notice).render(style))?;
        }
        writeln!(out, "{}", self.summary())
    }

    /// Writes the errors alone, for when the report itself goes to a file.
    pub fn write_errors(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        let mut errors = self.list("errors").iter().map(Notice::problem);
        errors.try_for_each(|error| writeln!(out, "{}\n", message(&error).render(style)))
    }
}

fn headline(notice: &Notice<'_>) -> String {
    match notice.json["check"].as_str() {
        None | Some("property") => notice.headline.clone(),
        Some(check) => format!("[{}] {}", printable(check), notice.headline),
    }
}

fn message(notice: &Notice<'_>) -> Message<'static> {
    let level = if notice.outcome == Outcome::Warning { Level::WARNING } else { Level::ERROR };
    let mut message = Message::new(level.with_name(printable(notice.word)), &headline(notice));
    if let Some(spot) = &notice.spot {
        message = message.at(spot.text().as_ref(), None, None);
    }
    notice.details.iter().fold(message, |message, (label, text)| message.line(label, text))
}
