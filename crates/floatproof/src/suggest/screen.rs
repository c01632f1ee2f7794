//! Finds the strongest wording of each draft that holds.

use rayon::prelude::*;

use super::Settings;
use super::draft::{Draft, Sheet};
use crate::report::at;
use crate::unit::Unit;
use crate::{Dropped, Finding, Verdict, prove};

/// The part of the effort that each wording of a guess gets at first. A range gets more: most
/// functions have one, and a tight one catches more.
const GLANCE: f64 = 0.08;
const GLANCE_AT_RANGE: f64 = 0.5;
const GLANCE_SAMPLES: u64 = 1000;
/// How many guesses of one function get the whole effort. The other open ones are dropped.
const MOST_OPEN: usize = 6;

/// `sheet` has the guesses. Each other draft gets a sheet of its own, so that no text from
/// elsewhere can change the meaning of any but itself.
pub fn screen(unit: &Unit, sheet: &Sheet, drafts: &mut [Draft], settings: &Settings) {
    let kept = drafts.iter_mut().filter(|it| it.is_kept());
    let (mut guesses, others): (Vec<_>, Vec<_>) = kept.partition(|it| it.is_built_in());
    let glance = |draft: &mut &mut Draft| glance(sheet, draft, settings);
    let are_open: Vec<_> = guesses.par_iter_mut().with_max_len(1).map(glance).collect();
    let mut open: Vec<_> =
        guesses.into_iter().zip(are_open).filter(|it| it.1).map(|it| it.0).collect();
    for late in open.split_off(open.len().min(MOST_OPEN)) {
        late.drop(Dropped::Unproved, "the effort went to other guesses");
    }
    open.into_par_iter().chain(others).with_max_len(1).for_each(|draft| {
        let own = (!draft.is_built_in()).then(|| Sheet::without_errors(unit, &mut [draft]));
        if draft.is_kept() {
            decide(own.as_ref().unwrap_or(sheet), draft, settings, 1.0);
        }
        if settings.require_proof && draft.is_kept() && draft.suggestion.verdict != Verdict::Proved
        {
            draft.drop(Dropped::Unproved, "a proof was required");
        }
    });
}

/// Tries each wording of a guess briefly. If none is proved, the weakest is left to decide.
fn glance(sheet: &Sheet, draft: &mut Draft, settings: &Settings) -> bool {
    let share = if draft.suggestion.kind == Some("range") { GLANCE_AT_RANGE } else { GLANCE };
    let message = draft.suggestion.message.clone();
    for wording in 0..draft.wordings.len() {
        (draft.chosen, draft.suggestion.dropped) = (wording, None);
        draft.suggestion.message.clone_from(&message);
        decide(sheet, draft, settings, share);
        if draft.is_kept() && draft.suggestion.verdict == Verdict::Proved {
            return false;
        }
    }
    draft.is_kept()
}

fn decide(sheet: &Sheet, draft: &mut Draft, settings: &Settings, share: f64) {
    let entry = sheet.entry(draft.name()).filter(|&it| sheet.unit[it].header.is_property);
    let Some(entry) = entry else { return draft.drop(Dropped::Invalid, "it defines no property") };
    if let Some(refusal) = sheet.unit.refusal(entry) {
        return draft.drop(Dropped::Invalid, sheet.placeless(&refusal));
    }
    let mut options = settings.options.clone();
    options.effort *= share;
    options.samples =
        if share < 1.0 { options.samples.min(GLANCE_SAMPLES) } else { options.samples };
    let screening = prove::Settings {
        options,
        no_replay: true,
        is_terse: draft.is_built_in(),
        ..Default::default()
    };
    match prove::decide_one(&sheet.unit, entry, &screening) {
        Some(finding) => record(sheet, draft, finding, sheet.unit.blocked(entry)),
        None => draft.drop(Dropped::Unchecked, "interrupted"),
    }
}

fn record(sheet: &Sheet, draft: &mut Draft, finding: Finding, blocked: Option<String>) {
    let Finding { verdict, counterexample, is_in_doubt, .. } = finding;
    let suggestion = &mut draft.suggestion;
    (suggestion.verdict, suggestion.samples) = (verdict, finding.samples);
    (suggestion.assumptions, suggestion.seconds) =
        (finding.assumptions, suggestion.seconds + finding.seconds);
    let message = sheet.placeless(&finding.message);
    match (verdict, counterexample) {
        (_, Some(found)) => {
            let message = format!(
                "it fails{}: {}",
                at(" at", &found.inputs),
                sheet.placeless(&found.failure.text)
            );
            (suggestion.inputs, suggestion.cause) = (Some(found.inputs), found.cause);
            draft.drop(Dropped::Refuted, message);
        }
        (Verdict::Unchecked, _) if finding.method.is_some() && draft.is_built_in() => {
            draft.drop(Dropped::Refuted, message)
        }
        (Verdict::Vacuous, _) => draft.drop(Dropped::Vacuous, message),
        (Verdict::Proved, _) => {}
        (Verdict::Tested, _) if !is_in_doubt => {}
        _ => {
            let blocked = blocked.filter(|_| !message.starts_with("its model fails"));
            draft.drop(Dropped::Unchecked, blocked.map_or(message, |it| sheet.placeless(&it)));
        }
    }
}
