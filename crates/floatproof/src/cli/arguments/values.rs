//! Values that the flags of several commands take.

use std::time::Duration;

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    Auto,
    FuzzOnly,
}

impl From<Mode> for floatproof::Mode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Auto => Self::Auto,
            Mode::FuzzOnly => Self::FuzzOnly,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Smt {
    Auto,
    Off,
    Z3,
    Cvc5,
    Bitwuzla,
}

impl From<Smt> for floatproof::Smt {
    fn from(smt: Smt) -> Self {
        match smt {
            Smt::Auto => Self::Auto,
            Smt::Off => Self::Off,
            Smt::Z3 => Self::Z3,
            Smt::Cvc5 => Self::Cvc5,
            Smt::Bitwuzla => Self::Bitwuzla,
        }
    }
}

pub fn effort(text: &str) -> Result<f64, &'static str> {
    let effort = text.parse().ok().filter(|effort| (0.0..=1e6).contains(effort));
    effort.ok_or("expected a number from 0 to a million")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds above 0, and at most a billion")
}
