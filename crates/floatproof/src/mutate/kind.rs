//! The kinds of bug, and the widths of their bands.

use std::fmt;
use std::str::FromStr;

use floatproof_lang::plan::Change;
use floatproof_num::Op;

use crate::InvalidOption;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Larger,
    Smaller,
    Negated,
    Offset,
    Clamped,
    Operator,
    Comparison,
    Constant,
}

impl Kind {
    pub const ALL: &[Self] = {
        use Kind::*;
        &[Larger, Smaller, Negated, Offset, Clamped, Operator, Comparison, Constant]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Larger => "larger",
            Self::Smaller => "smaller",
            Self::Negated => "negated",
            Self::Offset => "offset",
            Self::Clamped => "clamped",
            Self::Operator => "operator",
            Self::Comparison => "comparison",
            Self::Constant => "constant",
        }
    }

    /// What a banded bug does to the result, also in words.
    pub(super) fn change(self) -> Option<(Change, &'static str)> {
        Some(match self {
            Self::Larger => (Change(Op::Mul, Some("1.05")), "5% too large"),
            Self::Smaller => (Change(Op::Mul, Some("0.95")), "5% too small"),
            Self::Negated => (Change(Op::Neg, None), "negated"),
            Self::Offset => (Change(Op::Add, Some("0.01")), "off by 0.01"),
            Self::Clamped | Self::Operator | Self::Comparison | Self::Constant => return None,
        })
    }
}

impl FromStr for Kind {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        Self::ALL.iter().copied().find(|kind| kind.name() == text.trim()).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            InvalidOption(format!("expected some of {}", names.join(", ")))
        })
    }
}

/// The part of an input's range that a band takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Width(f64);

impl Width {
    pub const WIDEST: Self = Self(1.0);
    const NARROWEST: Self = Self(0.001);

    pub fn percent(self) -> f64 {
        self.0
    }
}

impl FromStr for Width {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let percent = text.trim().trim_end_matches('%').parse().ok();
        let percent = percent.filter(|it| (Self::NARROWEST.0..=Self::WIDEST.0).contains(it));
        percent
            .map(Self)
            .ok_or_else(|| InvalidOption("expected a percentage from 0.001 to 1".into()))
    }
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
