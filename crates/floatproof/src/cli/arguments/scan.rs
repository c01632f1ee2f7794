//! The flags of `scan`.

use std::time::Duration;

use clap::Args;
use floatproof::scan::Settings;
use floatproof::{Check, Range};

use super::Work;
use super::values::{Smt, effort, seconds};

#[derive(Args)]
pub struct Scan {
    #[command(flatten)]
    pub work: Work,
    /// Which of finite, exception, accuracy and termination to check [default: all]
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',')]
    checks: Vec<Check>,
    /// State the domain of an input, named as `x` or `FUNCTION.x`; may be repeated
    #[arg(long = "range", value_name = "NAME=LOW..HIGH")]
    ranges: Vec<Range>,
    /// Also report what needs extreme inputs where no domain is stated
    #[arg(long)]
    extreme: bool,
    /// Dismiss findings of less confidence, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = Settings::default().min_confidence)]
    #[arg(value_parser = fraction, allow_negative_numbers = true)]
    min_confidence: f64,
    /// Show dismissed findings too; they do not fail the run
    #[arg(long)]
    show_dismissed: bool,
    /// Run the code on each finding's input, to confirm it
    #[arg(long)]
    replay: bool,
    /// List every result, all the evidence, and each function that could not be scanned
    #[arg(long, short)]
    verbose: bool,
    /// The budget for one proof; 1 is about a second of one core
    #[arg(long, value_name = "X", default_value_t = Settings::default().options.effort)]
    #[arg(value_parser = effort, allow_negative_numbers = true)]
    effort: f64,
    /// Inputs to draw for each function
    #[arg(long, value_name = "N", default_value_t = Settings::default().options.samples)]
    samples: u64,
    /// The seed of those draws
    #[arg(long, value_name = "N", default_value_t = Settings::default().options.seed)]
    seed: u64,
    /// A wall-clock backstop for each function
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// The external solver for what the prover leaves open
    #[arg(long, value_name = "SOLVER", default_value = "off")]
    smt: Smt,
    /// The error that proofs allow every maths function [default: a table by function]
    #[arg(long, value_name = "N")]
    libm_ulps: Option<u32>,
}

impl Scan {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        if !self.checks.is_empty() {
            settings.checks = self.checks.clone();
        }
        (settings.ranges, settings.min_confidence) = (self.ranges.clone(), self.min_confidence);
        (settings.extreme, settings.show_dismissed) = (self.extreme, self.show_dismissed);
        (settings.replay, settings.verbose) = (self.replay, self.verbose);
        let options = &mut settings.options;
        (options.effort, options.samples, options.seed) = (self.effort, self.samples, self.seed);
        (options.timeout, options.smt, options.libm_ulps) =
            (self.timeout, self.smt.into(), self.libm_ulps);
        settings
    }
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x| (0.0..=1.0).contains(x)).ok_or("expected a number from 0 to 1")
}
