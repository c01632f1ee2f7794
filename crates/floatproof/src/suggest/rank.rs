//! Orders the properties of a function by the planted bugs that they catch.

use std::cmp::Reverse;

use super::draft::{Draft, Sheet};
use crate::unit::EntryId;
use crate::{Options, Range, Suggestion, Verdict, mutate};

/// `bugs` has their number, and the ranges in which they go.
pub fn count_catches(
    sheet: &Sheet,
    function: EntryId,
    drafts: &mut [Draft],
    bugs: (usize, &[Range]),
    options: &Options,
) {
    let mut kept: Vec<_> = drafts.iter_mut().filter(|it| it.is_kept()).collect();
    let properties: Vec<_> = kept.iter().filter_map(|it| sheet.entry(it.name())).collect();
    let rows = mutate::catches(&sheet.unit, function, &properties, bugs, options);
    for (draft, row) in kept.iter_mut().zip(rows) {
        draft.suggestion.planted = row.len();
        draft.suggestion.catches = row.into_iter().filter(|is_caught| *is_caught).count();
    }
}

/// What is kept, the best first, and then what was dropped of the properties from elsewhere.
pub fn order(drafts: Vec<Draft>, top: usize) -> Vec<Suggestion> {
    let is_idle = |it: &Draft| it.suggestion.catches == 0 && it.suggestion.planted > 0;
    let (mut kept, dropped): (Vec<_>, Vec<_>) = drafts.into_iter().partition(Draft::is_kept);
    kept.retain(|it| !(it.is_built_in() && is_idle(it)));
    let is_proved = |it: &Draft| it.suggestion.verdict == Verdict::Proved;
    kept.sort_by_key(|it| (Reverse(it.suggestion.catches), !is_proved(it)));
    let guesses = (0..kept.len()).filter(|&at| kept[at].is_built_in());
    let mut shown: Vec<_> = guesses.clone().take(top).collect();
    // The best proved one is always among them.
    if let (Some(last), Some(proved)) =
        (shown.last_mut(), guesses.into_iter().find(|&at| is_proved(&kept[at])))
    {
        *last = proved.max(*last);
    }
    let kept =
        kept.into_iter().enumerate().filter(|(at, it)| !it.is_built_in() || shown.contains(at));
    let ranked =
        kept.zip(1..).map(|((_, it), rank)| Suggestion { rank: Some(rank), ..it.finish() });
    ranked.chain(dropped.into_iter().filter(|it| !it.is_built_in()).map(Draft::finish)).collect()
}
