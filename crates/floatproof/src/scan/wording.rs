//! The sentences in which a finding gives its evidence.

use floatproof_ir::FailureKind;
use floatproof_num::Range;

use super::accuracy::error;
use super::nature::{Cover, Nature};
use super::runner::End;
use super::simplify::rounded;
use super::suspicion::Suspicion;
use crate::numeral;
use crate::quote::raises;

/// What the function does, as in "`f` returns NaN or an infinity".
pub fn effect(suspicion: &Suspicion) -> String {
    match (&suspicion.fault.end, suspicion.grounds.nature) {
        (_, Nature::Cancellation { digits, .. }) => format!("loses {digits} digits"),
        (End::Escaped(FailureKind::Exception(name), _), _) => raises(name),
        (End::Escaped(..), _) => "has undefined behaviour".into(),
        (End::Endless(_), _) => "never returns".into(),
        _ => "is not finite".into(),
    }
}

/// A number to six digits.
pub fn short(x: f64) -> String {
    numeral::float(rounded(x, 6))
}

pub fn explosion(naive: Range) -> String {
    let bounds = format!("[{}, {}]", numeral::float(naive.lo), numeral::float(naive.hi));
    let nan = if naive.nan { " or NaN" } else { "" };
    format!(
        "Interval explosion: plain intervals give {bounds}{nan}, and tighter methods prove the result finite."
    )
}

pub const SHOWN: &str = "It is no interval explosion: an input shows it.";

/// What exact arithmetic says of the input.
pub fn demonstration(suspicion: &Suspicion) -> String {
    let exactly = match (suspicion.grounds.nature, &suspicion.exact, suspicion.measures) {
        (_, _, Some([value, ideal, condition])) => format!(
            "it gives {} for {}, a relative error of {:.1e} where the condition number is {condition:.1}",
            numeral::float(value),
            numeral::float(ideal),
            error([value, ideal]),
        ),
        (Nature::Endless, ..) => "the loop's variables repeat, so no later pass can end it".into(),
        (Nature::Rounding | Nature::NeedlessOverflow, End::Returned(numbers), _)
            if !numbers.is_empty() =>
        {
            format!("exact arithmetic gives {}", short(numbers[0]))
        }
        (Nature::Rounding | Nature::NeedlessOverflow, ..) => {
            "exact arithmetic does not fail".into()
        }
        (Nature::Removable(limit), ..) => {
            format!("the exact results around it tend to {}", short(limit))
        }
        (Nature::Indeterminate, ..) => "the exact results around it are bounded".into(),
        (Nature::Pole, ..) => "the results around it grow without bound".into(),
        (Nature::Overflow, ..) => "the exact result is very large too".into(),
        _ => "inputs around it fail too".into(),
    };
    exactly[..1].to_uppercase() + &exactly[1..] + "."
}

pub fn domain(suspicion: &Suspicion) -> &'static str {
    match suspicion.grounds.cover {
        _ if suspicion.is_extreme() => {
            "It needs an input of extreme magnitude, and no domain is stated."
        }
        Cover::Stated => "The input is inside the stated domain.",
        Cover::Guarded => "The function guards the inputs concerned, and lets these through.",
        Cover::Unstated => "No domain is stated for the inputs concerned.",
        Cover::Constant => "No other numbers that were tried avoid it.",
    }
}
