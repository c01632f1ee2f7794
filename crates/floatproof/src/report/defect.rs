//! What `scan` looks for, and what it makes of a suspicion.

use std::str::FromStr;

use serde_json::{Value, json};

use crate::InvalidOption;

/// The question that a finding answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Check {
    Property,
    Finite,
    Exception,
    Accuracy,
    Termination,
}

/// The outcome of validating a suspicion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// An input shows it. Only these fail the run.
    Real,
    /// An input shows it, and a comment says that the author knows.
    Acknowledged,
    /// It did not survive validation.
    Dismissed,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Defect {
    pub standing: Standing,
    /// From 0 to 1.
    pub confidence: f64,
    /// A sentence for each step of the validation, in order.
    pub evidence: Vec<String>,
    pub fix: Option<Fix>,
    /// Whether it shows only at magnitudes that nothing says the function must handle.
    pub is_extreme: bool,
    /// Names its root cause: findings that share it are one. `None` if nothing failed.
    pub root: Option<String>,
    /// How far the function is from the operation to blame. The nearest caller shows a finding.
    pub(crate) distance: usize,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fix {
    pub advice: String,
    /// Whether the rewritten function was checked, and is free of the defect.
    pub is_verified: bool,
}

impl Check {
    /// Those that `scan` makes.
    pub const SCANNED: [Self; 4] =
        [Self::Finite, Self::Exception, Self::Accuracy, Self::Termination];

    pub fn name(self) -> &'static str {
        match self {
            Self::Property => "property",
            Self::Finite => "finite",
            Self::Exception => "exception",
            Self::Accuracy => "accuracy",
            Self::Termination => "termination",
        }
    }
}

impl FromStr for Check {
    type Err = InvalidOption;

    /// Reads the name of a check that `scan` makes.
    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let check = Self::SCANNED.into_iter().find(|check| check.name() == text.trim());
        check.ok_or_else(|| {
            InvalidOption("expected finite, exception, accuracy or termination".into())
        })
    }
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Real => "real",
            Self::Acknowledged => "acknowledged",
            Self::Dismissed => "dismissed",
        }
    }
}

impl Defect {
    /// Adds its fields to the JSON of its finding.
    pub(super) fn add_to(&self, result: &mut Value) {
        let fix = |fix: &Fix| json!({"advice": fix.advice, "verified": fix.is_verified});
        result["standing"] = json!(self.standing.name());
        result["confidence"] = json!(self.confidence);
        result["evidence"] = json!(self.evidence);
        result["fix"] = json!(self.fix.as_ref().map(fix));
        result["extreme"] = json!(self.is_extreme);
        result["root"] = json!(self.root);
        result["distance"] = json!(self.distance);
    }
}
