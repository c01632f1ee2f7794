//! Sorting, and what depends on the order of the elements.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::{Comparison, Op};

use super::array::{self, Array};
use super::calc::Calc;
use super::reduce::{self, Reduction};
use super::{convert, formulas};
use crate::dtype::Dtype;
use crate::lower::{Arguments, Lowerer};

/// An insertion sort that compares every pair of neighbours. NaN goes last, and equal zeros may
/// come in any order.
fn sorted(c: Calc, lane: &[Term]) -> Vec<Term> {
    let mut items = lane.to_vec();
    for at in (1..items.len()).flat_map(|end| (0..end).rev()) {
        let pair = [items[at], items[at + 1]];
        items[at] = c.apply(Op::Min, &pair);
        items[at + 1] = c.apply(Op::Max, &pair);
        if c.dtype.is_inexact() {
            items[at + 1] = c.select(formulas::has_nan(c, &pair), c.num(f64::NAN), items[at + 1]);
        }
    }
    items.into_iter().map(|item| c.with_either_zero(c.is_zero(item), item)).collect()
}

pub(super) fn sort(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [axis]) = arguments.bind(lower, ["a"], ["axis"])?;
    let array = convert::whole(lower, &a)?;
    array::reserve(lower, &[array.items.len(), array.items.len()])?;
    let is_flat = axis.is_some() && convert::given(&axis).is_none();
    let axis = (!is_flat).then(|| convert::integer_or(lower, &axis, -1)).transpose()?;
    reduce::along(lower, &array, axis, sorted)
}

pub(super) fn median(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let reduction = Reduction::bind(lower, arguments)?;
    let count = reduction.count();
    array::reserve(lower, &[reduction.array.items.len(), count])?;
    if count == 0 {
        return Err(lower.unknown("the median of no items is not modelled"));
    }
    reduction.run(lower, reduction.array.dtype.quotient(), |c, lane| {
        let middle = reduce::mean_of(c, &sorted(c, lane)[(count - 1) / 2..=count / 2]);
        c.select(formulas::has_nan(c, lane), c.num(f64::NAN), middle)
    })
}

/// The position of the first NaN, or else of the first item that none `beats`.
pub(super) fn position(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
    beats: Comparison,
) -> Flow<Array> {
    let reduction = Reduction::bind(lower, arguments)?.nonempty(lower)?;
    if arguments.positional.get(1).or(arguments.keyword("axis")).is_some_and(convert::is_sequence) {
        return Err(lower.raise("TypeError"));
    }
    let mut positions = reduction.run(lower, reduction.array.dtype, |c, lane| {
        let place = |at: usize| c.of(Dtype::INT64).num(at as f64);
        let step = |(best, found), (at, &item): (usize, &Term)| {
            let wins = c.or(&[c.compare(beats, &[item, best]), c.is_nan(item)]);
            let wins = c.and(&[wins, c.not(c.is_nan(best))]);
            (c.select(wins, item, best), c.select(wins, place(at), found))
        };
        lane.iter().enumerate().skip(1).fold((lane[0], place(0)), step).1
    })?;
    positions.form.dtype = Dtype::INT64;
    Ok(positions)
}
