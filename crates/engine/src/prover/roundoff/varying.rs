//! The round-off of results that differ between machines.

use floatproof_num::{Context, Interval, add_up, div_up, mul_up};

use super::Error;
use crate::dag::{Dag, NodeId};
use crate::enclose::Ranges;
use crate::prover::relative::Relative;
use crate::rules::Rule;

/// One of two nodes that have the same ideal value.
pub fn either([a, b]: [NodeId; 2], errors: &[Error]) -> Error {
    let (first, second) = (errors[a.index()], errors[b.index()]);
    if a == b {
        let slopes = [Interval::ONE, Interval::ZERO, Interval::ZERO];
        return Error { own: Interval::ZERO, slopes, ..first };
    }
    let relative = Relative {
        factor: first.relative.factor.max(second.relative.factor),
        floor: first.relative.floor.max(second.relative.floor),
    };
    Error { relative, ..Error::within(Interval::within(first.absolute.max(second.absolute))) }
}

/// A sum in any order. Each of its `n` terms is rounded once itself and `n - 1` times in a sum.
/// One rounding more covers all those to a wider accumulator, so the error is at most
/// `k / (1 - k)` of the sum of magnitudes, with `k` that many unit round-offs (Higham, section 3.1).
/// Underflow adds less than the least value at each of `2n` steps, and nothing to values of the
/// format.
pub fn sum(dag: &Dag, id: NodeId, context: Context, ranges: &Ranges, errors: &[Error]) -> Error {
    let (format, terms) = (context.format().expect("a sum of floats"), dag.terms(id));
    let (exact, count) = (errors[dag.operands(id)[1].index()], terms.len() as f64);
    let unit = format.epsilon() * if context.rounding.is_nearest() { 0.5 } else { 1.0 };
    let k = if Rule::SumError.is_broken() { 0.0 } else { (count + 1.0) * unit };
    let are_values = terms.iter().all(|&term| dag.fits(term, format));
    let rounding = Relative {
        factor: div_up(k, 1.0 - k),
        floor: if are_values { 0.0 } else { 4.0 * count * format.min_positive() },
    };
    let spans = || terms.iter().map(|&term| ranges[term].interval());
    let size = spans().map(Interval::magnitude).fold(0.0, add_up);
    let own = add_up(mul_up(rounding.factor, size), rounding.floor);
    let is_finite = exact.absolute.is_finite() && add_up(size, own) <= format.max();
    if k > 0.5 || !is_finite {
        return Error::UNKNOWN;
    }
    let has_one_sign = spans().all(|term| term.lo >= 0.0) || spans().all(|term| term.hi <= 0.0);
    let is_relative = has_one_sign && exact.relative.is_small();
    Error {
        absolute: add_up(exact.absolute, own),
        relative: if is_relative { exact.relative.then(rounding) } else { Relative::UNKNOWN },
        own: Interval::within(own),
        slopes: [Interval::ZERO, Interval::ONE, Interval::ZERO],
    }
}
