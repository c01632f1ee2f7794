//! What `scan` looks for, and what it makes of a suspicion.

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fix {
    pub advice: String,
    /// Whether the rewritten function was checked, and is free of the defect.
    pub is_verified: bool,
}

impl Check {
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
