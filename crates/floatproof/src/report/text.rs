//! The text report.

use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::Level;
use floatproof_ir::Severity;

use super::snippet::Message;
use super::{
    Counterexample, Evaluation, Finding, Problem, Report, Signature, Style, TraceRow, Verdict,
};
use crate::quote::{counted, printable, shortened};

impl Report {
    /// Writes the results, the errors and a summary. Warnings are for [`Problem::render`].
    pub fn write_text(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        if let Some(scan) = &self.scan {
            return scan.write_text(self, out, style);
        }
        if let Some(mutation) = &self.mutation {
            return mutation.write_text(self, out, style);
        }
        if !self.suggestions.is_empty() {
            return self.write_suggestions(out, style);
        }
        let is_failure = |finding: &&Finding| match finding.verdict {
            _ if finding.in_baseline => false,
            Verdict::Proved | Verdict::Tested | Verdict::Skipped => false,
            Verdict::Refuted | Verdict::Vacuous | Verdict::Unchecked => true,
        };
        // Failures come last, where a long report leaves them on the screen.
        let (failures, others): (Vec<_>, Vec<_>) = self.findings.iter().partition(is_failure);
        for finding in &others {
            finding.write_line(out, style)?;
        }
        for bound in &self.bounds {
            bound.write_text(out)?;
        }
        for signature in &self.signatures {
            signature.write_line(out)?;
        }
        if !others.is_empty() || !self.signatures.is_empty() {
            writeln!(out)?;
        }
        for finding in failures {
            writeln!(out, "{}\n", finding.message().render(style))?;
        }
        for problem in self.errors() {
            writeln!(out, "{}\n", problem.render(style))?;
        }
        writeln!(out, "{}", self.summary())
    }

    /// One line, such as `3 properties in 1 file: 2 proved, 1 refuted`.
    pub fn summary(&self) -> String {
        if let Some(scan) = &self.scan {
            return scan.summary(self);
        }
        if let Some(mutation) = &self.mutation {
            return mutation.summary(self);
        }
        let new = self.findings.iter().filter(|finding| !finding.in_baseline);
        let count = |verdict| new.clone().filter(|finding| finding.verdict == verdict).count();
        let verdicts = Verdict::ALL.map(|verdict| (count(verdict), verdict.name()));
        let verdicts = verdicts.iter().filter(|(count, _)| *count > 0);
        let mut parts: Vec<_> = verdicts.map(|(count, name)| format!("{count} {name}")).collect();
        let known = self.findings.iter().filter(|finding| finding.in_baseline).count();
        parts.extend((known > 0).then(|| format!("{known} in the baseline")));
        parts.extend(super::bound::tally(&self.bounds));
        parts.extend(super::suggestion::tally(&self.suggestions));
        for gap in [PARTLY_LOWERED, NOT_LOWERED] {
            let count = self.signatures.iter().filter(|it| it.gap() == Some(gap)).count();
            parts.extend((count > 0).then(|| format!("{count} {gap}")));
        }
        let problems = [(self.errors().count(), "error"), (self.warnings().count(), "warning")];
        parts.extend(problems.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n, noun)));
        let subject = match self.functions {
            None => counted(self.findings.len(), "property"),
            Some(functions) => counted(functions, "function"),
        };
        let parts = if parts.is_empty() { "no errors".into() } else { parts.join(", ") };
        let unproved = self.require_proof && count(Verdict::Tested) > 0;
        let remark = if unproved { " (a proof was required, so `tested` fails)" } else { "" };
        format!("{subject} in {}: {parts}{remark}", counted(self.files, "file"))
    }
}

pub(super) fn location(file: &Path, line: usize) -> String {
    format!("{}:{line}", printable(&file.to_string_lossy()))
}

const PARTLY_LOWERED: &str = "partly lowered";
const NOT_LOWERED: &str = "not lowered";

impl Signature {
    fn gap(&self) -> Option<&'static str> {
        let gap = if self.is_partly_lowered { PARTLY_LOWERED } else { NOT_LOWERED };
        self.obstacle.as_ref().map(|_| gap)
    }

    fn write_line(&self, out: &mut dyn Write) -> io::Result<()> {
        let scope = if self.is_partly_lowered { "on some paths, " } else { "" };
        let obstacle = (self.gap().zip(self.obstacle.as_ref()))
            .map(|(gap, it)| format!("{gap}: {scope}{} ({})", it.text, it.place.mention()));
        let head = printable(&format!("{}{}", self.function, self.text));
        writeln!(out, "{} {head}", location(&self.file, self.line))?;
        let mut notes = obstacle.iter().chain(&self.guesses);
        notes.try_for_each(|note| writeln!(out, "  {}", printable(note)))
    }
}

impl Finding {
    pub(super) fn write_line(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        let verdict = format!("{:7}", self.verdict.name());
        let verdict = match (style, self.verdict) {
            (Style::Plain, _) => verdict,
            (Style::Colored, Verdict::Proved) => format!("\x1b[1;32m{verdict}\x1b[0m"),
            (Style::Colored, _) => format!("\x1b[1;33m{verdict}\x1b[0m"),
        };
        let (place, name) = (location(&self.file, self.line), printable(&self.function));
        let remarks = printable(&self.remarks().join("; "));
        let remarks = if remarks.is_empty() { remarks } else { format!(" ({remarks})") };
        writeln!(out, "{verdict} {place} {name}{remarks}")?;
        self.explanation.iter().try_for_each(|line| writeln!(out, "        {}", printable(line)))
    }

    fn remarks(&self) -> Vec<String> {
        let list = |word, items: &[String]| {
            (!items.is_empty()).then(|| format!("{word} {}", items.join(", ")))
        };
        let remarks = [
            self.in_baseline.then(|| "in the baseline".into()),
            list("with", &self.ranges),
            (self.verdict == Verdict::Tested).then(|| counted(self.samples, "input")),
            (!self.message.is_empty()).then(|| self.message.clone()),
            list("assuming", &self.assumptions),
            (self.timed_out && !self.message.contains("time")).then(|| "timed out".into()),
        ];
        remarks.into_iter().flatten().chain(self.guesses.iter().cloned()).collect()
    }

    pub(super) fn message(&self) -> Message<'_> {
        let (level, name) = (Level::ERROR.with_name(self.verdict.name()), &self.function);
        let mut message = match &self.counterexample {
            Some(failed) => failed.message(level, name, &self.file),
            None => Message::new(level, &format!("`{name}`: {}", self.message)).at(
                &self.file,
                self.place.as_ref(),
                None,
            ),
        };
        if !self.ranges.is_empty() {
            message = message.line("ranges", &self.ranges.join(", "));
        }
        let notes = self.guesses.iter().chain(&self.explanation);
        message = notes.fold(message, |message, line| message.line("note", line));
        match &self.counterexample {
            Some(failed) => message.line("reproduce", &failed.command),
            None => message,
        }
    }
}

impl Counterexample {
    fn message<'a>(&self, level: Level<'a>, function: &str, file: &Path) -> Message<'a> {
        let inputs = self.inputs.iter().map(|input| format!("{} = {}", input.name, input.typed));
        let title = match inputs.collect::<Vec<_>>().join(", ") {
            inputs if inputs.is_empty() => format!("`{function}` fails"),
            inputs => format!("`{function}` fails at {}", shortened(&inputs, 2000)),
        };
        let failure = &self.failure;
        let message =
            Message::new(level, &title).at(file, Some(&failure.place), Some(&failure.text));
        let cause = match self.cause {
            Some(cause) => format!("{}: {}", cause.name(), cause.meaning()),
            None => "unknown: exact arithmetic could not tell".into(),
        };
        let message = match &self.blame {
            Some(blame) => {
                message.part("it goes wrong here").at(file, Some(&blame.place), Some(&blame.text))
            }
            None => message,
        };
        message.line("cause", &cause)
    }
}

impl Problem {
    pub fn render(&self, style: Style) -> String {
        let level = if self.severity == Severity::Warning { Level::WARNING } else { Level::ERROR };
        let mut message = Message::new(level, &self.message);
        if let Some(file) = &self.file {
            message = message.at(file, self.place.as_ref(), None);
        }
        self.help.iter().fold(message, |message, help| message.line("help", help)).render(style)
    }
}

impl Evaluation {
    /// Writes the trace, if any, and then the value or how the run failed.
    pub fn write_text(&self, out: &mut dyn Write, style: Style) -> io::Result<()> {
        write_trace(out, &self.trace)?;
        match (&self.failure, self.holds, &self.written) {
            (Some((_, failed)), ..) => {
                let message = failed.message(Level::ERROR, &self.function, &self.file);
                writeln!(out, "{}", message.render(style))
            }
            (None, Some(true), _) => writeln!(out, "`{}` holds", printable(&self.function)),
            (None, _, Some(value)) => writeln!(out, "{}", printable(value)),
            (None, _, None) => Ok(()),
        }
    }
}

fn write_trace(out: &mut dyn Write, rows: &[TraceRow]) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let heading = ["step", "at", "expression", "value", "exact", "ulps"].map(String::from);
    let table: Vec<_> = std::iter::once(heading).chain(rows.iter().map(cells)).collect();
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; 6] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let mut expected = 0;
    for (step, cells) in std::iter::once(0).chain(rows.iter().map(|row| row.step)).zip(&table) {
        if step > expected {
            writeln!(out, "... {} left out", counted(step - expected, "step"))?;
        }
        expected = step + 1;
        let padded = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        writeln!(out, "{}", padded.collect::<String>().trim_end())?;
    }
    writeln!(out)
}

fn cells(row: &TraceRow) -> [String; 6] {
    let ulps = match row.ulps {
        None => String::new(),
        Some(0.0) => "0".into(),
        Some(ulps) if (0.01..1e4).contains(&ulps) => format!("{ulps:.2}"),
        Some(ulps) => format!("{ulps:.1e}"),
    };
    [
        row.step.to_string(),
        format!("{}:{}", row.place.line, row.place.column),
        printable(&shortened(&row.place.text, 40)),
        shortened(&row.value, 60),
        shortened(row.exact.as_deref().unwrap_or("?"), 60),
        ulps,
    ]
}
