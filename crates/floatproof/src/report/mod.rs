//! What a command found, and the formats in which it is printed.

mod bound;
mod defect;
pub(crate) mod json;
pub(crate) mod mutation;
pub(crate) mod run;
mod scan;
pub(crate) mod snippet;
mod suggestion;
mod text;

use std::fmt;
use std::path::{Path, PathBuf};

use floatproof_engine::Method;
use floatproof_ir::Severity;

pub(crate) use self::bound::at;
pub use self::bound::{Bound, Figure, Hazard, HazardKind, Sighting};
pub use self::defect::{Check, Defect, Fix, Standing};
pub(crate) use self::scan::Scan;
pub use self::suggestion::{Dropped, Origin, Suggestion};
use crate::Place;
use crate::plot::Plot;
use crate::unit::{EntryId, Unit};

/// The outcome of a command. It holds no source files, only the lines that it shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// From `prove`: in the order of the files, then of their properties.
    pub findings: Vec<Finding>,
    /// From `scan`: the findings that it dismissed, unless they were asked for among the others.
    pub dismissed: Vec<Finding>,
    /// From `bounds`: in the order of the files, then of their functions.
    pub bounds: Vec<Bound>,
    /// From `mutate`.
    pub mutation: Option<mutation::Mutation>,
    /// From `check`.
    pub signatures: Vec<Signature>,
    /// From `suggest`: in the order of the files, then of their functions, then of rank.
    pub suggestions: Vec<Suggestion>,
    /// From `eval`.
    pub evaluation: Option<Evaluation>,
    /// Errors and warnings.
    pub problems: Vec<Problem>,
    pub files: usize,
    /// How many functions `check` or `bounds` looked at. `prove` counts properties.
    pub(crate) functions: Option<usize>,
    pub(crate) unfinished: usize,
    pub(crate) require_proof: bool,
    pub(crate) run: run::Run,
    pub(crate) scan: Option<Scan>,
}

/// How a command ended. The worse outranks the better, and the number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    Finding = 1,
    Incomplete = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Colored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Refuted,
    Tested,
    Vacuous,
    Unchecked,
    Skipped,
}

/// What exact arithmetic says of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Rounding,
    Range,
    Domain,
    Logic,
}

/// The result for one property, or for one check of a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub file: PathBuf,
    pub line: usize,
    pub function: String,
    pub check: Check,
    pub verdict: Verdict,
    pub method: Option<Method>,
    pub message: String,
    pub counterexample: Option<Counterexample>,
    /// What `scan` made of a suspicion.
    pub defect: Option<Defect>,
    /// Whether the baseline holds it, so that it does not fail the run.
    pub in_baseline: bool,
    pub samples: u64,
    pub assumptions: Vec<String>,
    /// Sentences on the types that were guessed for its parameters.
    pub guesses: Vec<String>,
    /// The ranges that narrowed its inputs.
    pub ranges: Vec<String>,
    pub explanation: Vec<String>,
    pub timed_out: bool,
    pub seconds: f64,
    pub(crate) place: Option<Place>,
    /// Whether a run of its model failed or was unknown, so that only the real code could tell.
    pub(crate) is_in_doubt: bool,
}

/// An input that was run, and failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    pub inputs: Vec<Input>,
    /// The same, as the program takes them.
    pub(crate) values: Vec<floatproof_ir::Value>,
    /// `None` if exact arithmetic could not tell within its limits.
    pub cause: Option<Cause>,
    /// Where the property failed, with the values that it compared.
    pub failure: Label,
    /// The operation to blame.
    pub blame: Option<Label>,
    /// A shell command that runs it again.
    pub command: String,
    /// What ran it and saw it fail: `interpreter` for FPCore, or a name such as `cpython`.
    pub replayed: Option<String>,
    pub(crate) plot: Plot,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub value: Shown,
    /// The shortest text that gives `eval` this value.
    pub typed: String,
}

/// A value with its numbers written out, since they may be of any precision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    Nothing,
    Bool(bool),
    Number(String),
    /// A string, or a value that only its source text describes.
    Text(String),
    List(Vec<Shown>),
    Record(Vec<(String, Shown)>),
}

#[derive(Clone, Debug)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    pub file: PathBuf,
    pub line: usize,
    pub function: String,
    /// Empty if no input can be made for it.
    pub text: String,
    /// The first thing in it that could not be lowered.
    pub obstacle: Option<Label>,
    /// Whether it has an obstacle that some paths do not reach.
    pub is_partly_lowered: bool,
    pub guesses: Vec<String>,
}

/// One run of one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    pub file: PathBuf,
    pub line: usize,
    pub function: String,
    pub inputs: Vec<Input>,
    /// `None` if the run stopped early.
    pub value: Option<Shown>,
    /// The same, as its language writes it.
    pub written: Option<String>,
    pub guesses: Vec<String>,
    /// Whether the precondition covers the inputs, if that could be decided.
    pub covered: Option<bool>,
    /// Whether a property holds on a covered input.
    pub holds: Option<bool>,
    /// How it failed, in a sentence and in full.
    pub failure: Option<(String, Counterexample)>,
    pub trace: Vec<TraceRow>,
}

/// One step of a traced run. Where `step` jumps, steps were left out.
#[derive(Clone, Debug)]
pub struct TraceRow {
    /// Counts from 1.
    pub step: u64,
    pub place: Place,
    pub value: String,
    pub exact: Option<String>,
    /// The distance between the two, in units in the last place of the exact value.
    pub ulps: Option<f64>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// [`Severity::Unsupported`] stands for all that keeps a job from being done.
    pub severity: Severity,
    pub file: Option<PathBuf>,
    pub place: Option<Place>,
    pub message: String,
    pub help: Option<String>,
    pub(crate) order: run::Order,
}

impl Report {
    /// A report of nothing but one problem.
    pub fn of(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    pub fn status(&self) -> Status {
        let findings = self.findings.iter().map(|finding| self.status_of(finding));
        let problems = self.problems.iter().map(|problem| match problem.severity {
            Severity::Warning => Status::Clean,
            Severity::TypeError => Status::Finding,
            Severity::SyntaxError | Severity::Unsupported => Status::Incomplete,
        });
        let run = self.evaluation.iter().map(Evaluation::status);
        let findings = findings.chain(self.bounds.iter().map(Bound::status));
        let findings = findings.chain(self.mutation.iter().map(mutation::Mutation::status));
        findings.chain(problems).chain(run).max().unwrap_or(Status::Clean)
    }

    /// What one finding does to the exit status.
    pub fn status_of(&self, finding: &Finding) -> Status {
        let is_excused = finding.defect.as_ref().is_some_and(|it| it.standing != Standing::Real);
        match finding.verdict {
            _ if finding.in_baseline || is_excused => Status::Clean,
            // A scan meets all kinds of code, and nobody has asked for each function to be run.
            Verdict::Unchecked if finding.check != Check::Property => Status::Clean,
            Verdict::Unchecked => Status::Incomplete,
            Verdict::Refuted | Verdict::Vacuous => Status::Finding,
            Verdict::Tested if self.require_proof => Status::Finding,
            Verdict::Proved | Verdict::Tested | Verdict::Skipped => Status::Clean,
        }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity != Severity::Warning)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Warning)
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.bounds.extend(other.bounds);
        self.signatures.extend(other.signatures);
        self.suggestions.extend(other.suggestions);
        self.problems.extend(other.problems);
        self.run.defined.extend(other.run.defined);
        self.files += other.files;
        self.functions = self.functions.into_iter().chain(other.functions).reduce(|a, b| a + b);
        self.unfinished += other.unfinished;
    }
}

impl Finding {
    pub(crate) fn unchecked(unit: &Unit, entry: EntryId) -> Self {
        let header = &unit[entry].header;
        Self {
            file: unit.path.clone(),
            line: unit.source.line(header.span),
            function: header.name.clone(),
            check: Check::Property,
            verdict: Verdict::Unchecked,
            method: None,
            message: String::new(),
            counterexample: None,
            defect: None,
            in_baseline: false,
            samples: 0,
            assumptions: Vec::new(),
            guesses: unit[entry].guesses.clone(),
            ranges: Vec::new(),
            explanation: Vec::new(),
            timed_out: false,
            seconds: 0.0,
            place: None,
            is_in_doubt: false,
        }
    }
}

impl Evaluation {
    fn status(&self) -> Status {
        if self.failure.is_some() { Status::Finding } else { Status::Clean }
    }
}

impl Problem {
    /// Something that keeps the job from being done, and belongs to no file.
    pub fn general(message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Unsupported, message.into());
        Self { severity, file: None, place: None, message, help: None, order: run::Order::Run }
    }

    pub fn in_file(path: &Path, message: impl Into<String>) -> Self {
        Self { file: Some(path.into()), ..Self::general(message) }
    }

    pub(crate) fn internal(path: &Path) -> Self {
        Self::in_file(path, "internal error: floatproof failed on this file, which is a bug in it")
    }
}

impl Verdict {
    pub const ALL: [Self; 6] =
        [Self::Proved, Self::Tested, Self::Refuted, Self::Vacuous, Self::Unchecked, Self::Skipped];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Tested => "tested",
            Self::Vacuous => "vacuous",
            Self::Unchecked => "unchecked",
            Self::Skipped => "skipped",
        }
    }
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rounding => "rounding",
            Self::Range => "range",
            Self::Domain => "domain",
            Self::Logic => "logic",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Rounding => "right over the reals, wrong in floating point",
            Self::Range => "right over the reals, but a value overflows or underflows",
            Self::Domain => "undefined over the reals too, so a guard is missing",
            Self::Logic => "wrong over the reals too",
        }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("()"),
            Self::Bool(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Self::Number(text) | Self::Text(text) => f.write_str(text),
            Self::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| format!("{name}: {value}"));
                write!(f, "{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            Self::List(parts) => {
                f.write_str("[")?;
                for (position, part) in parts.iter().enumerate() {
                    write!(f, "{}{part}", if position == 0 { "" } else { ", " })?;
                }
                f.write_str("]")
            }
        }
    }
}
