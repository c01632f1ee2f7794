//! A sum whose order is not known.
//!
//! Its terms are added in any order. Each term and each partial sum may be rounded to the format,
//! to a wider one, or not at all, and the result is a value of the format.

use super::Range;
use crate::rules::Rule;
use crate::{Format, Precision, add_up};

impl Range {
    /// Every result of such a sum in a narrow format, under any rounding.
    pub fn sum(format: Format, terms: &[Self]) -> Self {
        let nan = terms.iter().any(|term| term.nan);
        if !terms.iter().all(|term| term.has_numbers()) {
            return Self::EMPTY.with_nan(nan);
        }
        let highs = || terms.iter().map(|term| term.hi);
        let lows = || terms.iter().map(|term| -term.lo);
        // NaN arises only where partial sums may be infinite with both signs.
        let may_overflow = |ends: &mut dyn Iterator<Item = f64>| {
            highest(format, ends.map(|end| end.max(0.0)).collect()).is_infinite()
        };
        let nan = nan || (may_overflow(&mut highs()) && may_overflow(&mut lows()));
        Self::between(-highest(format, lows().collect()), highest(format, highs().collect()))
            .snapped(Precision::Float(format))
            .with_nan(nan)
    }
}

/// Bounds the sum of terms that are at most `ends`.
///
/// Each way of adding them is monotone in each term, so the ends may be raised at will. Raised to
/// a grid on which the format holds the sum of their magnitudes, no way rounds at all.
fn highest(format: Format, mut ends: Vec<f64>) -> f64 {
    let least = -format.max() / (4 * ends.len()) as f64;
    ends.iter_mut().for_each(|end| *end = end.max(least));
    let size = |ends: &[f64]| ends.iter().map(|end| end.abs()).fold(0.0, add_up);
    if Rule::AnyOrder.is_broken() {
        return format.round(ends.iter().sum(), crate::Rounding::NearestEven);
    }
    let mut grid = 0.0;
    while size(&ends) <= format.max() {
        let needed = format.ulp(size(&ends));
        if needed <= grid {
            return ends.iter().sum();
        }
        grid = needed;
        // The quotient is exact, unless it underflows.
        let raised = |end: f64| (end / grid).ceil().max(if end > 0.0 { 1.0 } else { f64::MIN });
        ends.iter_mut().for_each(|end| *end = raised(*end) * grid);
    }
    f64::INFINITY
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Library, Op, Rounding, float};

    #[test]
    fn every_order_is_enclosed() {
        let format = Format::new(3, 6).unwrap();
        let values: Vec<f64> = format.values().collect();
        for rounding in [Rounding::NearestEven, Rounding::ToPositive] {
            let add = |a, b| float::apply(Op::Add, format, rounding, Library::Platform, [a, b, a]);
            for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                for &c in values.iter().step_by(3) {
                    let range = Range::sum(format, &[a, b, c].map(Range::point));
                    for sum in [add(add(a, b), c), add(add(a, c), b), add(add(b, c), a)] {
                        assert!(range.contains(sum), "{a} {b} {c}: {sum} in {range:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn round_ends_stay_exact() {
        let unit = Range::between(0.0, 1.0);
        assert_eq!(Range::sum(Format::BINARY32, &[unit; 17]), Range::between(0.0, 17.0));
        let huge = Range::between(0.0, f64::INFINITY);
        assert_eq!(Range::sum(Format::BINARY64, &[huge; 3]), huge);
    }
}
