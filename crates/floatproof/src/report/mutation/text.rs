//! The text report of `mutate`.

use std::io::{self, Write};

use annotate_snippets::Level;

use super::{Fate, Mutant, Mutation};
use crate::quote::{counted, printable, shortened};
use crate::report::snippet::Message;
use crate::report::text::location;
use crate::{Report, Style};

const FATES: [&str; 4] = ["caught", "survived", "undecided", "harmless"];

impl Mutation {
    /// Writes a line for each mutant but the survivors, then those in full, then the scores.
    pub(in crate::report) fn write_text(
        &self,
        report: &Report,
        out: &mut dyn Write,
        style: Style,
    ) -> io::Result<()> {
        let (survivors, others): (Vec<_>, Vec<_>) =
            self.mutants.iter().partition(|it| matches!(it.fate, Fate::Survived(_)));
        for mutant in &others {
            let (place, name) = (location(&mutant.file, mutant.place.line), mutant.fate.name());
            let text =
                format!("{}: {}; {}", mutant.function, mutant.description, mutant.fate.clause());
            writeln!(out, "{name:9} {place} {}", printable(&shortened(&text, 2000)))?;
        }
        if !others.is_empty() {
            writeln!(out)?;
        }
        let failures = report.findings.iter().map(|finding| finding.message());
        for message in survivors.iter().map(|mutant| mutant.message()).chain(failures) {
            writeln!(out, "{}\n", message.render(style))?;
        }
        for problem in report.errors() {
            writeln!(out, "{}\n", problem.render(style))?;
        }
        self.write_functions(out)?;
        writeln!(out, "{}", self.summary(report))
    }

    fn write_functions(&self, out: &mut dyn Write) -> io::Result<()> {
        for it in &self.unmutated {
            let ((verdict, message), place) = (it.verdict(), location(&it.file, it.line));
            writeln!(out, "{verdict:9} {place} {} ({message})", printable(&it.function))?;
        }
        for mutants in self.functions() {
            let Mutant { file, line, function, .. } = &mutants[0];
            let (place, parts) = (location(file, *line), tally(mutants).join(", "));
            let score = score(mutants).unwrap_or("-".into());
            writeln!(out, "{score:9} {place} {} ({parts})", printable(function))?;
        }
        Ok(())
    }

    fn functions(&self) -> impl Iterator<Item = &[Mutant]> {
        self.mutants.chunk_by(|a, b| a.file == b.file && a.function == b.function)
    }

    /// One line, such as `48 mutants of 2 functions: 40 caught, 8 survived; score 83%`.
    pub(in crate::report) fn summary(&self, report: &Report) -> String {
        let mut parts = tally(&self.mutants);
        let others = [(report.errors().count(), "error"), (report.warnings().count(), "warning")];
        let others = [(report.findings.len(), "unusable property")].into_iter().chain(others);
        parts.extend(others.filter(|(n, _)| *n > 0).map(|(n, noun)| counted(n, noun)));
        let parts =
            if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) };
        let score = score(&self.mutants).map(|it| format!("; score {it}")).unwrap_or_default();
        let functions = counted(self.functions().count(), "function");
        format!("{} of {functions}{parts}{score}", counted(self.mutants.len(), "mutant"))
    }
}

fn count(mutants: &[Mutant], fate: &str) -> usize {
    mutants.iter().filter(|mutant| mutant.fate.name() == fate).count()
}

fn tally(mutants: &[Mutant]) -> Vec<String> {
    let counts = FATES.into_iter().map(|fate| (count(mutants, fate), fate));
    counts.filter(|(count, _)| *count > 0).map(|(count, fate)| format!("{count} {fate}")).collect()
}

/// The part that is caught of those that are not harmless, rounded down.
fn score(mutants: &[Mutant]) -> Option<String> {
    let harmful = mutants.len() - count(mutants, "harmless");
    (100 * count(mutants, "caught")).checked_div(harmful).map(|percent| format!("{percent}%"))
}

impl Mutant {
    fn message(&self) -> Message<'_> {
        let title = format!("`{}`: {}", self.function, self.description);
        let label = shortened(&self.fate.clause(), 2000);
        let message = Message::new(Level::ERROR.with_name(self.fate.name()), &title)
            .at(&self.file, Some(&self.place), Some(&label))
            .line(
                "properties",
                match self.are_properties_proved {
                    Some(true) => "proved with this bug, so they cannot catch it",
                    _ if self.timed_out => "tested with this bug, until the time ran out",
                    _ => "tested with this bug, and not proved",
                },
            );
        if self.ranges.is_empty() {
            message
        } else {
            message.line("ranges", &self.ranges.join(", "))
        }
    }
}
