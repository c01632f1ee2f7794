//! The flags of `bounds`.

use std::time::Duration;

use clap::Args;
use floatproof::{Options, Range, bounds};

use super::Work;
use super::values::{Smt, effort, seconds};

#[derive(Args)]
pub struct Bounds {
    #[command(flatten)]
    pub work: Work,
    /// Take the inputs to be real numbers, and count their rounding too
    #[arg(long)]
    real_inputs: bool,
    /// Narrow an input, named as `x` or `FUNCTION.x`; may be repeated
    #[arg(long = "range", value_name = "NAME=LOW..HIGH")]
    ranges: Vec<Range>,
    /// The budget for each function; 1 is about a second of one core
    #[arg(long, value_name = "X", default_value_t = bounds::Settings::default().options.effort)]
    #[arg(value_parser = effort, allow_negative_numbers = true)]
    effort: f64,
    /// A wall-clock backstop for each function
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Inputs to run in search of the worst error, as far as the effort allows
    #[arg(long, value_name = "N", default_value_t = bounds::Settings::default().options.samples)]
    samples: u64,
    /// The seed of that search
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The error that bounds allow every maths function [default: a table by function]
    #[arg(long, value_name = "N")]
    libm_ulps: Option<u32>,
    /// Say what each bound took
    #[arg(long)]
    explain: bool,
    /// No bound rests on an external solver, so this changes nothing
    #[arg(long, value_name = "SOLVER", hide = true)]
    smt: Option<Smt>,
}

impl Bounds {
    pub fn settings(&self) -> bounds::Settings {
        let mut settings = bounds::Settings { ranges: self.ranges.clone(), ..Default::default() };
        (settings.real_inputs, settings.explain) = (self.real_inputs, self.explain);
        let options = &mut settings.options;
        (options.samples, options.seed, options.effort) = (self.samples, self.seed, self.effort);
        (options.timeout, options.libm_ulps) = (self.timeout, self.libm_ulps);
        settings
    }
}
