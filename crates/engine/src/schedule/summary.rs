//! Words the outcome of a property from the state of its cases.

use floatproof_ir::{ExprKind, Span};

use super::case::{Case, State};
use super::solver::Proof;
use crate::goal::Gap;
use crate::lower;
use crate::options::{Mode, Options};
use crate::outcome::{Outcome, Verdict};
use crate::subject::Note;

pub fn outcome(verdict: Verdict, note: Note) -> Outcome {
    Outcome {
        verdict,
        message: note.text,
        span: note.span,
        samples: 0,
        assumptions: Vec::new(),
        explanation: Vec::new(),
        problem: None,
        met_unknown: false,
        timed_out: false,
        seconds: 0.0,
    }
}

pub fn of(cases: &[Case<'_>], options: &Options, timed_out: bool) -> Outcome {
    let outcome = match (cases.iter().find(|case| matches!(case.state, State::Refuted(..))), cases)
    {
        (Some(case), _) => of_case(case, options, timed_out),
        (None, [case]) if case.lengths.is_empty() => of_case(case, options, timed_out),
        (None, _) => of_lengths(cases, options, timed_out),
    };
    let met_unknown = cases.iter().any(|case| case.sampler.tally.met_unknown);
    Outcome { samples: cases.iter().map(Case::samples).sum(), met_unknown, timed_out, ..outcome }
}

fn of_case(case: &Case<'_>, options: &Options, timed_out: bool) -> Outcome {
    let with_proof = |verdict, message: &str, proof: &Proof| {
        let Proof { assumptions, explanation } = proof.clone();
        Outcome { assumptions, explanation, ..outcome(verdict, message.into()) }
    };
    match &case.state {
        State::Refuted(method, point) => {
            outcome(Verdict::Refuted(*method, case.subject.arguments(point)), "".into())
        }
        State::Proved(method, proof) => with_proof(Verdict::Proved(*method), "", proof),
        State::Vacuous(_) if let Some(span) = endless_loop(case) => {
            let text = "no run ends: a loop is endless for every covered input".into();
            outcome(Verdict::Unchecked, Note { text, span: Some(span) })
        }
        State::Vacuous(proof) if case.sampler.tally.finished > 0 => {
            with_proof(Verdict::Vacuous, "no covered input reaches an assertion", proof)
        }
        State::Vacuous(proof) => with_proof(
            Verdict::Vacuous,
            "no input meets the precondition and reaches an assertion",
            proof,
        ),
        State::Open if case.is_reached() => {
            let prover = case.solver.as_ref().and_then(|solver| solver.prover.as_ref());
            let explanation = prover.map(|prover| prover.explanation()).unwrap_or_default();
            Outcome {
                explanation,
                ..outcome(Verdict::Tested, with_gaps(case, why_tested(case, options, timed_out)))
            }
        }
        State::Open => outcome(Verdict::Unchecked, with_gaps(case, why_unchecked(case, timed_out))),
    }
}

/// Where to point if a case has covered inputs and no assertion but its result, so that only a
/// loop can have kept them all from it: at the loop if there is just one.
fn endless_loop(case: &Case<'_>) -> Option<Span> {
    let (mut loops, mut asserts) = (Vec::new(), false);
    case.subject.walk(&mut |expr| match expr.kind {
        ExprKind::While { .. } => loops.push(expr.span),
        ExprKind::Assert(_) => asserts = true,
        _ => {}
    });
    let tally = &case.sampler.tally;
    match loops[..] {
        _ if asserts || tally.finished + tally.starved == 0 => None,
        [] => None,
        [only] => Some(only),
        _ => Some(case.subject.function().span),
    }
}

/// Adds that some inputs could never have been tried.
fn with_gaps(case: &Case<'_>, mut note: Note) -> Note {
    if case.subject.has_inputs_between_points() {
        note.text += "; only inputs that binary64 holds were tried";
    }
    note
}

fn why_tested(case: &Case<'_>, options: &Options, timed_out: bool) -> Note {
    let prover = case.solver.as_ref().and_then(|solver| solver.prover.as_ref());
    let mut note = match (&case.subject.obstacle, prover) {
        _ if options.mode == Mode::FuzzOnly => "fuzz-only mode attempts no proof".into(),
        (Some(obstacle), _) => {
            Note { text: format!("no proof was attempted: {}", obstacle.text), ..*obstacle }
        }
        _ if timed_out => "the time ran out before a proof was found".into(),
        (None, Some(prover)) => prover.obstacle().into(),
        (None, None) => "the effort ran out before a proof was attempted".into(),
    };
    let tally = &case.sampler.tally;
    let gap = case.subject.goal.gap.as_ref().filter(|_| options.mode != Mode::FuzzOnly);
    let remark = match (gap, &tally.stop) {
        (Some(_), Some(stop)) if tally.met_unknown => {
            let text = format!("no proof: some inputs reach what is not modelled: {}", stop.text);
            return Note { text, ..*stop };
        }
        (Some(Gap { cause, .. }), _) => {
            note.span = Some(cause.span);
            Some(format!("some input may reach what is not modelled: {}", cause.reason))
        }
        (None, _) => None,
    };
    for clause in remark.into_iter().chain(shortfall(case, timed_out)) {
        note.text = format!("{}; {clause}", note.text.trim_end_matches('.'));
    }
    note
}

/// Which inputs the sampler could not run.
fn shortfall(case: &Case<'_>, timed_out: bool) -> Option<String> {
    let tally = &case.sampler.tally;
    Some(match &tally.stop {
        Some(stop) => format!("{} more inputs could not be run: {}", tally.unknown, stop.text),
        None if tally.starved > 0 => {
            format!("{} runs were cut short for their length, and are not counted", tally.starved)
        }
        None if tally.finished < case.sampler.wanted() && !timed_out => {
            "the sampler reached its limit on work before it had all its samples".into()
        }
        None => return None,
    })
}

fn why_unchecked(case: &Case<'_>, timed_out: bool) -> Note {
    let tally = &case.sampler.tally;
    match &tally.stop {
        _ if timed_out => "the time ran out before a covered input reached an assertion".into(),
        Some(stop) => Note { text: format!("no input could be run: {}", stop.text), ..*stop },
        None if tally.finished > 0 => "no covered input that was found reaches an assertion".into(),
        None if tally.starved > 0 => {
            "no run ended within the limit on loop steps and work, so a loop may be endless".into()
        }
        None => "no input that meets the precondition was found".into(),
    }
}

/// Some lengths say nothing of the others, so the best verdict is `tested`.
fn of_lengths(cases: &[Case<'_>], options: &Options, timed_out: bool) -> Outcome {
    let is_proved = |case: &&Case<'_>| matches!(case.state, State::Proved(..));
    let is_tested = |case: &&Case<'_>| matches!(case.state, State::Open) && case.is_reached();
    let proved: Vec<&Case<'_>> = cases.iter().filter(is_proved).collect();
    let tested: Vec<&Case<'_>> = cases.iter().filter(is_tested).collect();
    let mut result =
        match (tested.first(), cases.iter().find(|case| matches!(case.state, State::Open))) {
            (Some(case), _) => of_case(case, options, timed_out),
            _ if !proved.is_empty() => {
                outcome(Verdict::Tested, "other lengths were not checked".into())
            }
            (None, Some(case)) => return of_case(case, options, timed_out),
            (None, None) => {
                let message = "no input reaches an assertion at any tensor length that was tried";
                return outcome(Verdict::Unchecked, message.into());
            }
        };
    for (verb, group) in [("tested", &tested), ("proved", &proved)] {
        if !group.is_empty() {
            result.message = format!("{verb} for {}; {}", lengths(group), result.message);
        }
    }
    for case in proved {
        result.assumptions.extend(of_case(case, options, timed_out).assumptions);
    }
    result.assumptions.sort();
    result.assumptions.dedup();
    result
}

/// Such as `n = 1, 2` or `(n, m) = (1, 1), (2, 3)`.
fn lengths(cases: &[&Case<'_>]) -> String {
    let tuple = |items: Vec<String>| match &items[..] {
        [item] => item.clone(),
        _ => format!("({})", items.join(", ")),
    };
    let function = cases[0].subject.function();
    let slots = lower::named_dimensions(function);
    let names = slots.iter().map(|slot| function.slots[slot.0 as usize].clone()).collect();
    let values =
        cases.iter().map(|case| tuple(case.lengths.iter().map(usize::to_string).collect()));
    format!("{} = {}", tuple(names), values.collect::<Vec<_>>().join(", "))
}
