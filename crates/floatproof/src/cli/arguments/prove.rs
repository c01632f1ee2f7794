//! The flags of `prove`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use floatproof::{Options, Range, prove};

use super::Work;
use super::values::{Mode, Smt, effort, seconds};

#[derive(Args)]
pub struct Prove {
    #[command(flatten)]
    pub work: Work,
    /// Which methods to use
    #[arg(long, default_value = "auto")]
    mode: Mode,
    /// Covered inputs to sample for each property
    #[arg(long, value_name = "N", default_value_t = Options::default().samples)]
    samples: u64,
    /// The seed of the sampler
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The solver's budget for each property; 1 is about a second of one core
    #[arg(long, value_name = "X", default_value_t = Options::default().effort)]
    #[arg(value_parser = effort, allow_negative_numbers = true)]
    effort: f64,
    /// A wall-clock backstop for each property
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Stop each file after the first round that refutes a property
    #[arg(long)]
    first: bool,
    /// Count `tested` as a failure
    #[arg(long)]
    require_proof: bool,
    /// Narrow an input, named as `x` or `FUNCTION.x`; may be repeated
    #[arg(long = "range", value_name = "NAME=LOW..HIGH")]
    ranges: Vec<Range>,
    /// The error that proofs allow every maths function [default: a table by function]
    #[arg(long, value_name = "N")]
    libm_ulps: Option<u32>,
    /// The external solver for what the prover leaves open
    #[arg(long, value_name = "SOLVER", default_value = "auto")]
    smt: Smt,
    /// Write the queries for an external solver into this folder
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// Say how each property was proved, or what stayed open
    #[arg(long)]
    explain: bool,
    /// Never run the code: neither to confirm a counterexample, nor to sample it
    #[arg(long)]
    no_replay: bool,
}

impl Prove {
    pub fn settings(&self) -> prove::Settings {
        let mut settings = prove::Settings { ranges: self.ranges.clone(), ..Default::default() };
        (settings.require_proof, settings.explain) = (self.require_proof, self.explain);
        settings.no_replay = self.no_replay;
        let options = &mut settings.options;
        (options.samples, options.seed, options.effort) = (self.samples, self.seed, self.effort);
        (options.timeout, options.first) = (self.timeout, self.first);
        (options.libm_ulps, options.emit_smt) = (self.libm_ulps, self.emit_smt.clone());
        options.mode = self.mode.into();
        options.smt = self.smt.into();
        settings
    }
}
