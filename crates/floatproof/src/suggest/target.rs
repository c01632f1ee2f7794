//! One function to suggest properties of, from its specimens to its results.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use floatproof_engine::Options;
use rayon::prelude::*;

use super::draft::{Draft, Names, Sheet};
use super::region::Region;
use super::specimen::Specimen;
use super::{Run, Settings, implied, rank, screen};
use crate::language::dialect::{Dialect, Style, words};
use crate::unit::{EntryId, Unit};
use crate::{Dropped, Range, Suggestion};

/// How many guesses a function gets, unless it is large.
const GUESSES: usize = 18;
/// The expressions in all guesses of one function, and in the drafts that are lowered together.
const GUESSED_SIZE: usize = 50_000;
const SHEET_SIZE: usize = 400_000;
const SHEET_FUNCTIONS: usize = 12;
/// How many bugs are planted in one function, and the expressions in all of them.
const BUGS: RangeInclusive<usize> = 8..=24;
const PLANTED_SIZE: usize = 50_000;

pub struct Target {
    pub entry: EntryId,
    /// What source text calls it.
    pub identifier: String,
    /// A copy that has this name, if the function itself has none.
    pub copy: Option<String>,
    /// What each of its results starts from.
    pub blank: Suggestion,
    pub drafts: Vec<Draft>,
    /// How many guesses each of its specimens gets.
    pub guesses: usize,
    pub seconds: f64,
    /// Where bugs are planted: the region of its guesses, where that is less than its domain.
    region: Vec<Range>,
    /// Its expressions, or the work of a run if that is more.
    size: usize,
    /// Why there are no guesses.
    pub obstacle: Option<String>,
}

impl Target {
    pub fn new(unit: &Unit, entry: EntryId, dialect: &dyn Dialect, names: &mut Names) -> Self {
        let name = &unit[entry].header.name;
        let own = if unit.checked.is_some() { name } else { words(name).last().unwrap_or(name) };
        let (identifier, copy) = dialect.named_copy(entry, &mut |wish| names.fresh(wish)).unzip();
        let identifier = identifier.unwrap_or(own.into());
        let blank = Suggestion::blank(unit, entry, &identifier, dialect.style().comment);
        let (drafts, guesses, seconds, region, size, obstacle) = Default::default();
        Self { entry, identifier, copy, blank, drafts, guesses, seconds, region, size, obstacle }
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
            Some((specimen, region)) => {
                (self.size, self.region) =
                    (specimen.size().max(region.cost), region.ranges(specimen));
                self.guesses = (GUESSED_SIZE / self.size).clamp(3, GUESSES / placed.len().isqrt());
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
    let sheet = sheet_of(unit, &mut targets, Draft::is_built_in);
    targets.par_iter_mut().with_max_len(1).for_each(|target| {
        target.guarded(|it| screen::screen(unit, &sheet, &mut it.drafts, run.settings));
    });
    let has_others =
        targets.iter().flat_map(|it| &it.drafts).any(|it| it.is_kept() && !it.is_built_in());
    let sheet = if has_others { sheet_of(unit, &mut targets, |_| true) } else { sheet };
    let finish = |mut target: Target| {
        target.guarded(|it| it.compare(&sheet, run.settings));
        run.batch.progress.properties.fetch_add(target.drafts.len(), Relaxed);
        target.results(run.settings.top)
    };
    targets.into_par_iter().with_max_len(1).map(finish).collect()
}

fn sheet_of(unit: &Unit, targets: &mut [Target], is_wanted: fn(&Draft) -> bool) -> Sheet {
    let drafts = targets.iter_mut().flat_map(|it| &mut it.drafts).filter(|it| is_wanted(it));
    Sheet::without_errors(unit, &mut drafts.collect::<Vec<_>>())
}

impl Target {
    /// Times some work, and keeps a panic in it from the other functions.
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        let start = Instant::now();
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            let message =
                "internal error: floatproof failed on this function, which is a bug in it";
            self.drafts.iter_mut().for_each(|draft| draft.drop(Dropped::Unchecked, message));
            self.obstacle = Some(message.into());
        }
        self.seconds += start.elapsed().as_secs_f64();
    }

    /// Measures the drafts that hold against planted bugs, and against each other.
    fn compare(&mut self, sheet: &Sheet, Settings { options, ranges, .. }: &Settings) {
        // The file's own functions keep their places in the sheet.
        let function =
            if self.copy.is_some() { sheet.entry(&self.identifier) } else { Some(self.entry) };
        let Some(function) = function.filter(|_| self.drafts.iter().any(Draft::is_kept)) else {
            return;
        };
        let bugs = (PLANTED_SIZE / self.size.max(1)).clamp(*BUGS.start(), *BUGS.end());
        let ranges = [&self.region[..], ranges].concat();
        rank::count_catches(sheet, function, &mut self.drafts, (bugs, &ranges), options);
        implied::drop_redundant(sheet, function, &mut self.drafts, options);
    }

    fn results(self, top: usize) -> Vec<Suggestion> {
        let guesses = || self.drafts.iter().filter(|it| it.is_built_in());
        let is_invalid = |it: &Draft| {
            matches!(it.suggestion.dropped, Some(Dropped::Invalid | Dropped::Unchecked))
        };
        let unwritten = guesses().next().filter(|_| guesses().all(is_invalid));
        let unwritten = unwritten
            .map(|it| format!("its guesses could not be checked: {}", it.suggestion.message));
        let mut suggestions = rank::order(self.drafts, top);
        if suggestions.iter().all(|it| it.dropped.is_some()) && top > 0 {
            let message = self
                .obstacle
                .or(unwritten)
                .unwrap_or("no new guess about it holds and catches a bug".into());
            suggestions
                .insert(0, Suggestion { message, dropped: Some(Dropped::Unchecked), ..self.blank });
        }
        suggestions.iter_mut().for_each(|it| it.seconds = self.seconds);
        suggestions
    }
}
