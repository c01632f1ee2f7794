//! How likely a failure is to be worth a fix, in hundredths. docs/scan.md states the same rule.

use super::fault::Symptom;
use super::nature::{Cover, Nature};
use super::oddity::Oddity;

/// Under this, a finding is dismissed, unless the user says otherwise.
pub const DEFAULT_LEAST: f64 = 0.6;

/// With more arguments, some are likely to be related in ways that the code does not state.
const FEW_ARGUMENTS: usize = 2;
/// Among more numbers, as in a matrix, a search can always make some coincide.
const FEW_NUMBERS: usize = 4;

/// All that the rule looks at.
#[derive(Clone, Copy, Debug)]
pub struct Grounds {
    pub nature: Nature,
    pub symptom: Symptom,
    pub cover: Cover,
    pub oddity: Oddity,
    /// Whether the caller gets a NaN, and no exception.
    pub is_silent: bool,
    /// How many numbers the input has.
    pub numbers: usize,
    pub has_known_fix: bool,
    pub standpoint: Standpoint,
}

/// What is known of the function, whatever its failure.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standpoint {
    pub has_guessed_types: bool,
    /// Whether only its own module calls it, and so may never pass such an input.
    pub is_private: bool,
    pub arguments: usize,
}

impl Grounds {
    pub fn confidence(&self) -> f64 {
        let total: i32 = self.base() + self.adjustments().iter().map(|it| it.0).sum::<i32>();
        f64::from(total.clamp(5, 99)) / 100.0
    }

    /// A sentence that adds up the confidence.
    pub fn reckoning(&self) -> String {
        let mut text = format!("Confidence is {:.2} for this kind", f64::from(self.base()) / 100.0);
        for (change, reason) in self.adjustments() {
            text += &format!(", {:+.2} for {reason}", f64::from(change) / 100.0);
        }
        text + "."
    }

    fn base(&self) -> i32 {
        use Nature::*;
        use Symptom::{LogOfZero, Other, Undefined, Unset, ZeroByZero};
        let is_indeterminate_form = matches!(self.symptom, ZeroByZero | LogOfZero | Undefined);
        let is_simple = self.standpoint.arguments <= FEW_ARGUMENTS;
        let is_small = self.numbers <= FEW_NUMBERS;
        let is_gap = self.symptom == Other && is_small;
        let by_nature = match self.nature {
            Rounding if self.symptom == Symptom::Pole && !self.has_known_fix => 55,
            Rounding => 95,
            Endless => 90,
            NeedlessOverflow if self.has_known_fix || is_simple => 85,
            NeedlessOverflow => 55,
            Cancellation { .. } if self.has_known_fix => 80,
            Cancellation { is_slight: false, .. } if self.numbers == 1 => 80,
            Cancellation { is_slight: false, is_narrow: true, .. } if is_small => 80,
            Cancellation { .. } => 50,
            _ if self.cover == Cover::Constant => 20,
            _ if self.symptom == Unset => 80,
            // All of the result vanishes with one input, as with a size of zero.
            Removable(0.0) if self.oddity.zeros > 0 && !is_simple && !self.is_silent => 55,
            Removable(_) if is_indeterminate_form || is_gap => 85,
            Indeterminate if is_indeterminate_form || is_gap => 75,
            Removable(_) | Indeterminate => 55,
            Pole | Region | Overflow => 40,
        };
        by_nature.max(match (self.cover, self.nature) {
            (Cover::Stated, Overflow | Cancellation { .. }) => 75,
            (Cover::Stated, _) => 90,
            (Cover::Guarded, Overflow | NeedlessOverflow | Cancellation { .. }) => 0,
            // A zero in a region that all fails is more likely a size than a value that was missed.
            (Cover::Guarded, Region) if self.oddity.zeros > 0 && !is_simple => 0,
            (Cover::Guarded, _) => 80,
            _ => 0,
        })
    }

    fn adjustments(&self) -> Vec<(i32, &'static str)> {
        let Oddity { zeros, negatives, large, far, .. } = self.oddity;
        let is_open = self.cover != Cover::Stated;
        let negatives = if self.nature == Nature::Rounding { negatives.min(1) } else { negatives };
        let surplus = self.standpoint.arguments.saturating_sub(FEW_ARGUMENTS + 1).min(6);
        // Digits and progress are lost by degrees, so what is stark far out is felt nearer in.
        let is_gradual = matches!(self.nature, Nature::Cancellation { .. } | Nature::Endless);
        let is_known_overflow = self.nature == Nature::NeedlessOverflow && self.has_known_fix;
        let is_lopsided = large > 0 && self.standpoint.arguments > 1 && !is_known_overflow;
        let all = [
            (-30 * i32::from(is_lopsided && is_open), "a large input among several"),
            (-10 * zeros as i32, "inputs at zero"),
            (-15 * negatives as i32, "negative inputs"),
            (
                far as i32 * if is_gradual || !is_open { -10 } else { -40 },
                "very large or small inputs",
            ),
            (-10 * i32::from(self.standpoint.has_guessed_types), "guessed types"),
            (-5 * surplus as i32 * i32::from(is_open), "many arguments"),
            (-15 * i32::from(self.standpoint.is_private && is_open), "a private function"),
            (10 * i32::from(self.is_silent && is_open), "a NaN that nothing announces"),
        ];
        all.into_iter().filter(|(change, _)| *change != 0).collect()
    }
}
