//! Proves properties of numerical code in floating point, or finds an input that fails.
//!
//! Each command is a module with a `run` function, which returns a [`Report`]:
//!
//! ```
//! use floatproof::{Batch, Inputs, Target, Verdict, prove};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("sum.fpcore");
//! std::fs::write(&path, "(FPCore prop_grows (x) (< x (+ x 1)))")?;
//!
//! let batch = Batch::new(Inputs::find(&[Target::parse(path.as_os_str())]));
//! let report = prove::run(&batch, &prove::Settings::default());
//! assert_eq!(report.findings[0].verdict, Verdict::Refuted);
//! # Ok::<(), std::io::Error>(())
//! ```

// The command line names the library as any other program would.
extern crate self as floatproof;

#[doc(hidden)]
pub mod agreement;
mod baseline;
mod batch;
pub mod bounds;
pub mod check;
pub mod cli;
mod config;
mod datum;
mod document;
pub mod eval;
mod inputs;
mod language;
pub mod mutate;
mod numeral;
mod paths;
mod plot;
pub mod prove;
mod quote;
mod range;
mod replay;
mod report;
pub mod scan;
mod sketch;
mod source;
mod stored;
pub mod suggest;
mod unit;
mod validate;

pub use baseline::{Baseline, Update};
pub use batch::{Batch, Progress, Shard};
pub use config::Config;
pub use document::{Annotation, Document, Level};
pub use floatproof_engine::{Method, Mode, Options, Smt};
pub use floatproof_ir::Severity;
pub use inputs::{Inputs, Target};
pub use language::{Setup, TypeChoice, is_source};
pub use range::Range;
pub use replay::Fork;
pub use report::mutation::{Band, Difference, Fate, Mutant, Mutation, Unmutated};
pub use report::{
    Bound, Cause, Check, Counterexample, Defect, Evaluation, Figure, Finding, Fix, Hazard,
    HazardKind, Input, Label, Problem, Report, Shown, Sighting, Signature, Standing, Status, Style,
    TraceRow, Verdict,
};
pub use report::{Dropped, Origin, Suggestion};
pub use source::Place;

/// Why the text of an option was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidOption(String);
