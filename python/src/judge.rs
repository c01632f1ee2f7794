//! What `floatproof.validation` asks of the engine behind `scan`.

use std::ffi::OsString;
use std::path::PathBuf;

use floatproof::scan::{self, Judgement, Settings, Suspect};
use floatproof::{InvalidOption, Target};
use pyo3::prelude::*;

use crate::work::{AnalysisError, OptionError, guarded, interruptible};
use crate::{Overlays, setup};

#[derive(FromPyObject)]
pub enum Suspicion {
    Check(String),
    Exceeds(f64),
}

/// Python gets it as a dict.
#[derive(IntoPyObject)]
pub struct Judged {
    is_real: bool,
    is_explosion: bool,
    confidence: f64,
    evidence: Vec<String>,
    inputs: Option<Vec<(String, String)>>,
    fix: Option<String>,
}

#[pyfunction]
pub fn judge(
    py: Python<'_>,
    target: OsString,
    python: Option<PathBuf>,
    overlays: Overlays,
    ranges: Vec<String>,
    suspect: Suspicion,
    samples: u64,
) -> PyResult<Judged> {
    let invalid = |error: InvalidOption| OptionError::new_err(error.to_string());
    let suspect = match suspect {
        Suspicion::Check(name) => Suspect::Fails(name.parse().map_err(invalid)?),
        Suspicion::Exceeds(limit) => Suspect::Exceeds(limit),
    };
    let mut settings = Settings::default();
    settings.options.samples = samples;
    for range in ranges {
        settings.ranges.push(range.parse().map_err(invalid)?);
    }
    let judgement = interruptible(py, |cancel| {
        settings.options.cancel = cancel;
        scan::judge(&Target::parse(&target), &setup(python, overlays), suspect, &settings)
    })?;
    judgement.map(judged).map_err(|problem| AnalysisError::new_err(problem.message))
}

fn judged(judgement: Judgement) -> Judged {
    let Judgement { is_real, is_explosion, confidence, evidence, inputs, fix, .. } = judgement;
    let inputs = inputs.map(|all| all.into_iter().map(|it| (it.name, it.typed)).collect());
    Judged { is_real, is_explosion, confidence, evidence, inputs, fix: fix.map(|it| it.advice) }
}

#[pyfunction]
pub fn acknowledges(remark: &str) -> PyResult<bool> {
    guarded(|| scan::acknowledges(remark, None))
}
