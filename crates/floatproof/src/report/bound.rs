//! The result of `bounds` for one function, and its text.

use std::io::{self, Write};
use std::path::PathBuf;

use super::text::location;
use super::{Input, Label, Status};
use crate::numeral;
use crate::plot::Plot;
use crate::quote::{printable, shortened};

/// The significant digits that the text shows of an end of the range, and of an error.
const END_DIGITS: usize = 7;
const ERROR_DIGITS: usize = 3;

/// What holds of a function on every covered input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Bound {
    pub file: PathBuf,
    pub line: usize,
    pub function: String,
    /// The ends of a range that holds every number of the result. NaN is among the hazards.
    pub low: Figure,
    pub high: Figure,
    /// The distance from the exact result, wherever that is finite.
    pub absolute: Figure,
    /// That distance over the magnitude of the exact result.
    pub relative: Figure,
    /// Whatever is not listed here does not happen, unless nothing is certified.
    pub hazards: Vec<Hazard>,
    /// Why a figure is missing, unbounded or loose.
    pub notes: Vec<String>,
    pub real_inputs: bool,
    /// The lengths of named dimensions that all this is about.
    pub lengths: Vec<(String, usize)>,
    pub assumptions: Vec<String>,
    /// The ranges that narrowed its inputs.
    pub ranges: Vec<String>,
    pub explanation: Vec<String>,
    pub timed_out: bool,
    pub seconds: f64,
    pub(crate) is_vacuous: bool,
    pub(crate) is_unchecked: bool,
    pub(crate) plot: Plot,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Figure {
    /// Infinite if it is unbounded, and `None` if it could not be analysed or there is no number.
    pub certified: Option<f64>,
    /// The run that came nearest to it.
    pub found: Option<Sighting>,
}

/// A covered input that was run, and a value that it showed.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub value: f64,
    pub inputs: Vec<Input>,
}

/// A way for a run to end without a finite result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hazard {
    pub kind: HazardKind,
    /// A covered input that was run and showed it. Without one, it just could not be ruled out.
    pub inputs: Option<Vec<Input>>,
    /// The operation at which it starts.
    pub blame: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardKind {
    /// An infinity from an operation that is undefined over the reals, such as `1 / 0`.
    Pole,
    /// An infinity from a result that is too large for its format.
    Overflow,
    /// An infinity of another or an unknown origin.
    Infinity,
    Nan,
    /// The run stops, as at an index that is out of range.
    Failure,
}

impl HazardKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pole => "pole",
            Self::Overflow => "overflow",
            Self::Infinity => "infinity",
            Self::Nan => "nan",
            Self::Failure => "failure",
        }
    }
}

impl Bound {
    pub(super) fn status(&self) -> Status {
        match (self.is_unchecked, self.is_vacuous) {
            (true, _) => Status::Incomplete,
            (_, true) => Status::Finding,
            _ => Status::Clean,
        }
    }

    fn word(&self) -> &'static str {
        let is_finite = |figure: &Figure| figure.certified.is_some_and(f64::is_finite);
        match (self.is_unchecked, self.is_vacuous) {
            (true, _) => "unchecked",
            (_, true) => "vacuous",
            _ if is_finite(&self.low) && is_finite(&self.high) => "bounded",
            _ => "unbounded",
        }
    }

    pub(super) fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let lengths = self.lengths.iter().map(|(name, length)| format!("{name} = {length} only"));
        let settings: Vec<_> = (self.real_inputs.then(|| "real inputs".into()).into_iter())
            .chain(self.ranges.iter().cloned())
            .chain(lengths)
            .collect();
        let with = if settings.is_empty() {
            String::new()
        } else {
            format!(" (with {})", settings.join(", "))
        };
        let title = printable(&format!("{}{with}", self.function));
        writeln!(out, "{} {title}", location(&self.file, self.line))?;
        for (label, text) in self.rows() {
            writeln!(out, "  {label:16}{}", printable(text.trim_end()))?;
        }
        writeln!(out)
    }

    fn rows(&self) -> Vec<(&str, String)> {
        let figures = [
            ("at least", &self.low, END_DIGITS, false),
            ("at most", &self.high, END_DIGITS, true),
            ("absolute error", &self.absolute, ERROR_DIGITS, true),
            ("relative error", &self.relative, ERROR_DIGITS, true),
        ];
        let figures =
            figures.into_iter().filter(|(_, it, ..)| it.certified.is_some() || it.found.is_some());
        let mut rows: Vec<_> = figures
            .map(|(label, it, digits, is_upward)| (label, it.text(digits, is_upward)))
            .collect();
        rows.extend(self.hazards.iter().map(|hazard| (hazard.kind.name(), hazard.text())));
        let lists =
            [("note", &self.notes), ("assuming", &self.assumptions), ("took", &self.explanation)];
        for (label, lines) in lists {
            rows.extend(lines.iter().map(|line| (label, line.clone())));
        }
        rows
    }
}

impl Figure {
    /// The bound is rounded outward, and what was found inward.
    fn text(&self, digits: usize, is_upward: bool) -> String {
        let certified = match self.certified {
            None => "unknown".into(),
            Some(bound) if bound.is_infinite() && (bound > 0.0) == is_upward => "unbounded".into(),
            Some(bound) => numeral::directed(bound, digits, is_upward),
        };
        let found = self.found.as_ref().map_or(String::new(), |Sighting { value, inputs }| {
            format!("found {}{}", numeral::directed(*value, digits, !is_upward), at(" at", inputs))
        });
        format!("{certified:15} {found}")
    }
}

impl Hazard {
    fn text(&self) -> String {
        let Some(inputs) = &self.inputs else { return "not ruled out, and not found".into() };
        let blame = self.blame.as_ref().map_or(String::new(), |Label { place, text }| {
            format!(": `{}` on line {} {text}", shortened(&place.text, 60), place.line)
        });
        format!("found{}{blame}", at(" at", inputs))
    }
}

/// Some inputs after a word, or nothing if there are none.
pub(crate) fn at(word: &str, inputs: &[Input]) -> String {
    let inputs: Vec<_> =
        inputs.iter().map(|input| format!("{} = {}", input.name, input.typed)).collect();
    if inputs.is_empty() {
        String::new()
    } else {
        format!("{word} {}", shortened(&inputs.join(", "), 400))
    }
}

/// The parts of a summary, such as `2 bounded`.
pub(super) fn tally(bounds: &[Bound]) -> impl Iterator<Item = String> {
    ["bounded", "unbounded", "vacuous", "unchecked"].into_iter().filter_map(|word| {
        let count = bounds.iter().filter(|bound| bound.word() == word).count();
        (count > 0).then(|| format!("{count} {word}"))
    })
}
