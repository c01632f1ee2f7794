//! What the engine finds out about a property.

use floatproof_ir::{Span, Value};

/// Which part of the engine decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Sampler,
    /// The search or the prover.
    Solver,
    /// An external solver.
    Smt,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved(Method),
    /// The reference interpreter ran these arguments: they are covered, and the property fails.
    Refuted(Method, Vec<Value>),
    Tested,
    Vacuous,
    Unchecked,
    Skipped,
    /// Cancelled before it was decided.
    Interrupted,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// One sentence: what blocked a proof, or why nothing could be checked.
    pub message: String,
    /// The code that the message is about.
    pub span: Option<Span>,
    /// Covered inputs that the sampler ran.
    pub samples: u64,
    /// What a proof takes on trust.
    pub assumptions: Vec<String>,
    /// A few lines on how it was proved, or on which region stayed open and why.
    pub explanation: Vec<String>,
    /// What went wrong beside the verdict, such as a query that could not be written.
    pub problem: Option<String>,
    /// Whether a covered run met something that is not modelled, so that only the real code can
    /// say how it ends.
    pub met_unknown: bool,
    pub timed_out: bool,
    pub seconds: f64,
}
