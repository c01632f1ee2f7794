//! One function to suggest properties of, from its specimens to its results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use floatproof_engine::Options;
use rayon::prelude::*;

use super::draft::{Draft, Names, Sheet};
use super::region::Region;
use super::specimen::Specimen;
use super::{Run, implied, rank, screen};
use crate::language::dialect::{Dialect, Style, words};
use crate::unit::{EntryId, Unit};
use crate::{Dropped, Suggestion};

/// How many guesses a function gets, unless it is large.
const GUESSES: usize = 18;
/// The expressions in all guesses of one function, and in the drafts that are lowered together.
const GUESSED_SIZE: usize = 100_000;
const SHEET_SIZE: usize = 400_000;
const SHEET_FUNCTIONS: usize = 12;

pub struct Target {
    pub entry: EntryId,
    /// What source text calls it.
    pub identifier: String,
    /// A copy that has this name, if the function itself has none.
    pub copy: Option<String>,
    pub drafts: Vec<Draft>,
    /// How many guesses each of its specimens gets.
    pub guesses: usize,
    pub seconds: f64,
    size: usize,
    /// Why there are no guesses.
    obstacle: Option<String>,
}

impl Target {
    pub fn new(unit: &Unit, entry: EntryId, dialect: &dyn Dialect, names: &mut Names) -> Self {
        let name = &unit[entry].header.name;
        let own = if unit.checked.is_some() { name } else { words(name).last().unwrap_or(name) };
        let (identifier, copy) = dialect.named_copy(entry, &mut |wish| names.fresh(wish)).unzip();
        let identifier = identifier.unwrap_or(own.into());
        let (drafts, guesses, seconds, size, obstacle) = Default::default();
        Self { entry, identifier, copy, drafts, guesses, seconds, size, obstacle }
    }

    /// Those for which there is a region.
    pub fn specimens(
        &mut self,
        unit: &Unit,
        style: &Style,
        options: &Options,
    ) -> Vec<(Specimen, Region)> {
        let start = Instant::now();
        let all = Specimen::all(unit, (self.entry, &self.identifier), style, options);
        let all = all.map_err(|why| self.obstacle = Some(why)).unwrap_or_default();
        let placed =
            all.into_iter().filter_map(|it| Region::find(&it, options).map(|region| (it, region)));
        let placed: Vec<_> = placed.collect();
        match placed.first() {
            Some((specimen, _)) => {
                self.size = specimen.size().max(1);
                self.guesses = (GUESSED_SIZE / self.size).clamp(2, GUESSES / placed.len().isqrt());
            }
            None => {
                _ = self
                    .obstacle
                    .get_or_insert_with(|| unit.blocked(self.entry).unwrap_or(NO_REGION.into()))
            }
        }
        self.seconds = start.elapsed().as_secs_f64();
        placed
    }
}

const NO_REGION: &str =
    "no box of inputs was found on which it soon returns finite numbers; give one with `--range`";

/// Takes as many targets from the front as can be lowered together, and gives the results of each.
pub fn finish_some(run: &Run<'_>, unit: &Unit, all: &mut Vec<Target>) -> Vec<Vec<Suggestion>> {
    let mut size = 0;
    let fits = |it: &&Target| {
        size += it.size * it.drafts.len();
        size < SHEET_SIZE
    };
    let count = all.iter().take(SHEET_FUNCTIONS).take_while(fits).count().max(1);
    let mut targets: Vec<_> = all.drain(..count).collect();
    let mut drafts: Vec<_> = targets.iter_mut().flat_map(|it| &mut it.drafts).collect();
    let sheet = Sheet::without_errors(unit, &mut drafts);
    targets.into_par_iter().with_max_len(1).map(|it| conclude(run, unit, &sheet, it)).collect()
}

fn conclude(run: &Run<'_>, unit: &Unit, sheet: &Sheet, target: Target) -> Vec<Suggestion> {
    let Target { entry, identifier, copy, mut drafts, obstacle, seconds, .. } = target;
    let (start, options) = (Instant::now(), &run.settings.options);
    // The file's own functions keep their places in the sheet.
    let function = if copy.is_some() { sheet.entry(&identifier) } else { Some(entry) };
    let work = catch_unwind(AssertUnwindSafe(|| {
        screen::screen(sheet, &mut drafts, run.settings);
        if let Some(function) = function.filter(|_| drafts.iter().any(Draft::is_kept)) {
            rank::count_catches(sheet, function, &mut drafts, options);
            implied::drop_redundant(sheet, function, &mut drafts, options);
        }
    }));
    if work.is_err() {
        let message = "internal error: floatproof failed on this function, which is a bug in it";
        drafts.iter_mut().for_each(|draft| draft.drop(Dropped::Unchecked, message));
    }
    let why = work.is_err().then(|| drafts[0].suggestion.message.clone()).or(obstacle);
    let mut suggestions = rank::order(drafts, run.settings.top);
    if suggestions.iter().all(|it| it.dropped.is_some()) && run.settings.top > 0 {
        let message = why.unwrap_or("no new guess about it holds and catches a bug".into());
        let blank = Suggestion::blank(unit, entry, &identifier);
        suggestions.insert(0, Suggestion { message, dropped: Some(Dropped::Unchecked), ..blank });
    }
    let seconds = seconds + start.elapsed().as_secs_f64();
    suggestions.iter_mut().for_each(|it| it.seconds = seconds);
    run.batch.progress.properties.fetch_add(suggestions.len(), Relaxed);
    suggestions
}
