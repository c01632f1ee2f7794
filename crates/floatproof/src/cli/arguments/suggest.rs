//! The flags of `suggest`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use floatproof::Range;
use floatproof::suggest::Settings;

use super::Work;
use super::values::{Smt, effort, seconds};

#[derive(Args)]
pub struct Suggest {
    #[command(flatten)]
    pub work: Work,
    /// Screen the properties in this file too
    #[arg(long, value_name = "FILE")]
    pub candidates: Option<PathBuf>,
    /// Pipe a prompt for each file to this shell command, and screen its reply too
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    with: Option<String>,
    /// How long that command may take [default: 120]
    #[arg(long, value_name = "SECONDS", requires = "with")]
    #[arg(value_parser = seconds, allow_negative_numbers = true)]
    with_timeout: Option<Duration>,
    /// The most built-in suggestions for one function; 0 screens only the others
    #[arg(long, value_name = "N", default_value_t = Settings::default().top)]
    top: usize,
    /// Drop what is only tested
    #[arg(long)]
    require_proof: bool,
    /// Narrow an input, named as `x` or `FUNCTION.x`; may be repeated
    #[arg(long = "range", value_name = "NAME=LOW..HIGH")]
    ranges: Vec<Range>,
    /// Covered inputs to sample for each property
    #[arg(long, value_name = "N", default_value_t = Settings::default().options.samples)]
    samples: u64,
    /// The seed of the guesses, the sampler and the planted bugs
    #[arg(long, value_name = "N", default_value_t = Settings::default().options.seed)]
    seed: u64,
    /// The solver's budget for each property; 1 is about a second of one core
    #[arg(long, value_name = "X", default_value_t = Settings::default().options.effort)]
    #[arg(value_parser = effort, allow_negative_numbers = true)]
    effort: f64,
    /// A wall-clock backstop for each property
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// The error that proofs allow every maths function [default: a table by function]
    #[arg(long, value_name = "N")]
    libm_ulps: Option<u32>,
    /// The external solver for what the prover leaves open
    #[arg(long, value_name = "SOLVER", default_value = "off")]
    smt: Smt,
}

impl Suggest {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings { ranges: self.ranges.clone(), ..Default::default() };
        (settings.candidates, settings.model) = (self.candidates.clone(), self.with.clone());
        settings.model_timeout = self.with_timeout.unwrap_or(settings.model_timeout);
        (settings.top, settings.require_proof) = (self.top, self.require_proof);
        let options = &mut settings.options;
        (options.samples, options.seed, options.effort) = (self.samples, self.seed, self.effort);
        (options.timeout, options.libm_ulps) = (self.timeout, self.libm_ulps);
        options.smt = self.smt.into();
        settings
    }
}
