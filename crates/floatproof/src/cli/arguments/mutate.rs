//! The flags of `mutate`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use floatproof::Range;
use floatproof::mutate::{Kind, Settings, Width};

use super::Work;
use super::values::{Mode, effort, seconds};

#[derive(Args)]
pub struct Mutate {
    #[command(flatten)]
    pub work: Work,
    /// The widths of the bands, as percentages of an input's range from 0.001 to 1
    #[arg(long = "band", value_name = "PERCENT", value_delimiter = ',', default_value = "1")]
    widths: Vec<Width>,
    /// Some of larger, smaller, negated, offset, clamped, operator, comparison, constant [default: all]
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<Kind>,
    /// The most mutants of one function
    #[arg(long, value_name = "N", default_value_t = Settings::default().count as u16)]
    #[arg(value_parser = value_parser!(u16).range(1..=10_000))]
    count: u16,
    /// The seed that places the bugs, and that of the sampler
    #[arg(long, value_name = "N", default_value_t = Settings::default().options.seed)]
    seed: u64,
    /// Which methods to use; `auto` also aims at each band
    #[arg(long, default_value = "auto")]
    mode: Mode,
    /// Covered inputs to sample for each property and mutant
    #[arg(long, value_name = "N", default_value_t = Settings::default().options.samples)]
    samples: u64,
    /// The solver's budget for each property and mutant; 1 is about a second of one core
    #[arg(long, value_name = "X", default_value_t = Settings::default().options.effort)]
    #[arg(value_parser = effort, allow_negative_numbers = true)]
    effort: f64,
    /// A wall-clock backstop for each property and mutant
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// Narrow an input, named as `x` or `FUNCTION.x`; may be repeated
    #[arg(long = "range", value_name = "NAME=LOW..HIGH")]
    ranges: Vec<Range>,
    /// Write each mutant and its witness into this folder, as FPCore
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
}

impl Mutate {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings { ranges: self.ranges.clone(), ..Settings::default() };
        (settings.widths, settings.count) = (self.widths.clone(), self.count.into());
        settings.kinds.retain(|kind| self.kinds.is_empty() || self.kinds.contains(kind));
        settings.emit.clone_from(&self.emit);
        let options = &mut settings.options;
        (options.samples, options.seed, options.effort) = (self.samples, self.seed, self.effort);
        (options.timeout, options.mode) = (self.timeout, self.mode.into());
        settings
    }
}
