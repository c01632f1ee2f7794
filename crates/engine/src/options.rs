//! How hard the engine tries, and with what.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The sampler, the search and the prover.
    Auto,
    /// A black-box sampler that knows only the precondition.
    FuzzOnly,
}

/// Which external solver takes what the prover leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smt {
    /// Whichever is installed.
    Auto,
    Off,
    Z3,
    Cvc5,
    Bitwuzla,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub mode: Mode,
    /// Covered inputs to sample for each property.
    pub samples: u64,
    pub seed: u64,
    /// The solver's budget for each property, counted in work. 1 is about a second of one core.
    pub effort: f64,
    /// Whether the sampler too stops after that much work, however few samples it has.
    pub limits_sampler: bool,
    /// A wall-clock backstop for each property.
    pub timeout: Option<Duration>,
    /// Stop after the first round that refutes a property.
    pub first: bool,
    /// The error that proofs allow every maths function, in place of the operator table's.
    pub libm_ulps: Option<u32>,
    /// Whether `bounds` leaves out the errors and its slower tactics, to answer at once.
    pub range_only: bool,
    pub smt: Smt,
    /// Where to write solver queries: the path up to each file's property name and ending.
    pub emit_smt: Option<PathBuf>,
    /// Set it to stop soon. What is unfinished then ends as interrupted.
    pub cancel: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mode: Mode::Auto,
            samples: 10_000,
            seed: 0,
            effort: 1.0,
            limits_sampler: false,
            timeout: None,
            first: false,
            libm_ulps: None,
            range_only: false,
            smt: Smt::Auto,
            emit_smt: None,
            cancel: Arc::default(),
        }
    }
}
