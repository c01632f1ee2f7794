//! Judges one suspicion about one function, wherever it came from.

use floatproof_engine::bounds;
use floatproof_ir::{Severity, Value};

use super::entry::{Scanner, Target};
use super::fix::Dialect;
use super::intent::{Topic, acknowledgement};
use super::subject::{self, Given, MAIN, Subject};
use super::{Settings, naive};
use crate::inputs::Job;
use crate::language::Languages;
use crate::range::Ranges;
use crate::unit::{Demand, Loader, Unit};
use crate::{
    Check, Finding, Fix, Input, Problem, Setup, Standing, Verdict, batch, numeral, validate,
};

/// A naive enclosure has exploded if it is this many times as wide as a tighter one.
const WIDENING: f64 = 1.5;
/// The confidence in a bound that a run passes.
const SEEN: f64 = 0.95;

/// What somebody suspects of a function.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Suspect {
    /// That it fails one of the checks of a scan.
    Fails(Check),
    /// That its result may be larger than this in magnitude, or not finite.
    Exceeds(f64),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// Whether an input shows it.
    pub is_real: bool,
    /// Whether it is certain that no input does.
    pub is_disproved: bool,
    /// From 0 to 1: that it is a defect and worth a fix.
    pub confidence: f64,
    /// A sentence for each step of the validation.
    pub evidence: Vec<String>,
    pub inputs: Option<Vec<Input>>,
    /// Worded in Python.
    pub fix: Option<Fix>,
    /// What plain interval arithmetic gives, unless the function has loops, calls or tensors.
    pub naive: Option<[f64; 2]>,
    /// A certified enclosure of the numbers that the function returns.
    pub tight: [f64; 2],
    /// Whether the naive enclosure is far wider than the tight one.
    pub is_explosion: bool,
}

/// Judges a suspicion about the target's function, by default the last one of its file. Its
/// guards and the ranges of the settings are taken to state its domain.
pub fn judge(
    target: &crate::Target,
    setup: &Setup,
    suspect: Suspect,
    settings: &Settings,
) -> Result<Judgement, Box<Problem>> {
    batch::pool(Some(1))?.install(|| {
        let mut unit = load(target, setup, settings);
        if let Some(error) = unit.problems.iter().find(|it| it.severity != Severity::Warning) {
            return Err(Box::new(error.clone()));
        }
        let entry = unit.selected.last().copied();
        let entry = entry.filter(|&it| unit.returns_numbers(it) && unit.refusal(it).is_none());
        let entry =
            entry.ok_or_else(|| Problem::general("no function that returns numbers was given"))?;
        let target = Target::new(&mut unit, entry, &Ranges::new(&settings.ranges));
        Judge { unit: &unit, target, settings }
            .judge(suspect)
            .map_err(|why| Box::new(Problem::general(why)))
    })
}

/// Whether some comments or docstrings say that a failure under this check, or under any, is known.
pub fn acknowledges(remarks: &str, check: Option<Check>) -> bool {
    acknowledgement(remarks, &Topic { check, symptom: None, name: None }, true).is_some()
}

fn load(target: &crate::Target, setup: &Setup, settings: &Settings) -> Unit {
    let (language, setup) = (Languages::new(setup).of(&target.path), setup.clone().into());
    let cancel = settings.options.cancel.clone();
    Loader { language, setup, demand: Demand::FUNCTIONS, cancel }.load(&Job::of(target))
}

struct Judge<'a> {
    unit: &'a Unit,
    target: Target,
    settings: &'a Settings,
}

impl Judge<'_> {
    fn judge(&self, suspect: Suspect) -> Result<Judgement, String> {
        let (options, id) = (&self.settings.options, self.unit.ids(self.target.entry)[0]);
        let program = subject::at_length(&subject::extract(&self.unit.program, id), 3);
        let subject =
            Subject::new(program, &Given { is_complete: true, ..Given::default() }, options)?;
        if subject.is_empty {
            return Err("the domain is empty".into());
        }
        let mut few = options.clone();
        few.samples = few.samples.min(200);
        let bounds = bounds::compute(&subject.program, MAIN, &few)?;
        let mut judgement = enclosures(&subject, [bounds.low.certified, bounds.high.certified]);
        let check = if let Suspect::Fails(check) = suspect { check } else { Check::Finite };
        let is_absent = self.add_scan(check, &mut judgement);
        let Suspect::Exceeds(limit) = suspect else {
            return Ok(Judgement { is_disproved: is_absent, ..judgement });
        };
        let seen = [bounds.low.found, bounds.high.found].into_iter().flatten();
        let largest = seen.max_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
        match largest.filter(|it| it.value.abs() > limit) {
            Some(seen) if !judgement.is_real => {
                self.add_excess(&seen.inputs, seen.value, &mut judgement)
            }
            _ => {}
        }
        let is_within = is_absent && judgement.tight.iter().all(|end| end.abs() <= limit);
        Ok(Judgement { is_disproved: is_within, ..judgement })
    }

    /// Returns whether the check was proved.
    fn add_scan(&self, check: Check, judgement: &mut Judgement) -> bool {
        let settings =
            &Settings { checks: vec![check], min_confidence: 0.0, ..self.settings.clone() };
        let scanner = Scanner {
            unit: self.unit,
            settings,
            options: &settings.options,
            dialect: Dialect::Python,
        };
        let confidence = |it: &Finding| it.defect.as_ref().map_or(0.0, |it| it.confidence);
        let findings = scanner.scan(&self.target).into_iter().rev();
        let Some(best) = findings.max_by(|a, b| confidence(a).total_cmp(&confidence(b))) else {
            return false;
        };
        match (best.counterexample, best.defect) {
            (Some(failed), Some(defect)) => {
                (judgement.is_real, judgement.confidence) =
                    (defect.standing == Standing::Real, defect.confidence);
                (judgement.inputs, judgement.fix) = (Some(failed.inputs), defect.fix);
                judgement.evidence.push(format!(
                    "It {}: {}.",
                    best.message.split(':').next().unwrap_or_default(),
                    failed.failure.text
                ));
                judgement.evidence.extend(defect.evidence);
            }
            _ if best.verdict == Verdict::Proved => {
                judgement
                    .evidence
                    .push(format!("The check `{}` is proved on the whole domain.", check.name()));
            }
            _ => judgement
                .evidence
                .push(format!("No input shows it, of {} that were run.", best.samples)),
        }
        best.verdict == Verdict::Proved
    }

    fn add_excess(&self, inputs: &[Value], value: f64, judgement: &mut Judgement) {
        let id = self.unit.ids(self.target.entry)[0];
        (judgement.is_real, judgement.confidence) = (true, SEEN);
        judgement.inputs = Some(validate::named(self.unit, id, inputs));
        judgement
            .evidence
            .push(format!("An input gives {}, which is past the limit.", numeral::float(value)));
    }
}

/// A judgement that has only compared the two enclosures.
fn enclosures(subject: &Subject, tight: [f64; 2]) -> Judgement {
    let naive = naive::enclose(subject).filter(|it| it.has_numbers()).map(|it| [it.lo, it.hi]);
    let width = |[low, high]: [f64; 2]| high - low;
    let slack = 1e-9 * tight[0].abs().max(tight[1].abs());
    let is_explosion = naive.is_some_and(|naive| width(naive) > WIDENING * width(tight) + slack);
    let written = |ends: [f64; 2]| format!("[{}]", ends.map(numeral::float).join(", "));
    let evidence = match naive.filter(|_| is_explosion) {
        Some(naive) => format!(
            "Interval explosion: plain intervals give {}, and tighter methods {}.",
            written(naive),
            written(tight)
        ),
        None => format!("The result lies in {}.", written(tight)),
    };
    Judgement {
        is_real: false,
        is_disproved: false,
        confidence: 0.0,
        evidence: vec![evidence],
        inputs: None,
        fix: None,
        naive,
        tight,
        is_explosion,
    }
}
