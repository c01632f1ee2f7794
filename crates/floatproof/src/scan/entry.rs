//! Scans one function of the source: each of its instances, and then what they show together.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_engine::{Method, Options};
use floatproof_ir::{Expr, ExprKind, FunctionId, Program};
use floatproof_lang::{Argument, Coverage, Layout};

use super::confidence::Standpoint;
use super::describe::Describer;
use super::examine::{Absence, Examination, Inquiry, examine};
use super::fix::{self, Dialect, Fixer};
use super::simplify::digits;
use super::subject::{self, Given, MAIN, Subject};
use super::{Settings, naive, shortcuts, wording};
use crate::range::Ranges;
use crate::unit::{EntryId, Unit};
use crate::{Check, Defect, Finding, Standing, Verdict};

/// The lengths at which a tensor of any length is scanned: the first few that are covered.
const LENGTHS: [usize; 10] = [3, 2, 1, 4, 5, 6, 8, 16, 32, 64];
const MOST_LENGTHS: usize = 3;

/// A function to scan, with its ranges applied.
pub struct Target {
    pub entry: EntryId,
    pub blank: Finding,
    instances: Vec<(FunctionId, Given)>,
}

pub struct Scanner<'a> {
    pub unit: &'a Unit,
    pub settings: &'a Settings,
    pub options: &'a Options,
    pub dialect: Dialect,
}

/// What the instances of one function have shown so far.
#[derive(Default)]
struct Tally {
    findings: Vec<Finding>,
    failed: BTreeSet<Check>,
    absences: BTreeMap<Check, Absence>,
    samples: u64,
    has_numbers: bool,
    timed_out: bool,
    /// Why some instance could not be run.
    trouble: Option<String>,
    /// What plain intervals wrongly suspect.
    explosion: Option<String>,
}

impl Target {
    pub fn new(unit: &mut Unit, entry: EntryId, ranges: &Ranges<'_>) -> Self {
        let ids = unit.ids(entry);
        let precondition = |unit: &mut Unit, id: FunctionId, new: Option<Expr>| {
            std::mem::replace(&mut unit.program.functions[id.0 as usize].precondition, new)
        };
        // With nothing else in a precondition, the variables in it are those that have a range.
        let own: Vec<_> = ids.iter().map(|&id| precondition(unit, id, None)).collect();
        let blank =
            Finding { ranges: ranges.narrow(unit, &ids), ..Finding::unchecked(unit, entry) };
        let instances = ids.into_iter().zip(own).map(|(id, own)| {
            let given = given(unit, id);
            let both = precondition(unit, id, None).into_iter().chain(own);
            let both = both.reduce(|a, b| Expr { span: b.span, kind: ExprKind::And(vec![a, b]) });
            precondition(unit, id, both);
            (id, given)
        });
        Self { entry, blank, instances: instances.collect() }
    }
}

fn given(unit: &Unit, id: FunctionId) -> Given {
    let (function, mut given) = (&unit.program[id], Given::default());
    given.is_complete = unit.checked.is_some();
    function.precondition.iter().for_each(|ranges| {
        ranges.walk(&mut |expr| {
            if let ExprKind::Variable(slot) = expr.kind {
                given.ranged.extend(function.parameters.iter().position(|it| it.slot == slot));
            }
        })
    });
    let mut pending: Vec<_> = unit.instance(id).arguments.iter().map(|it| &it.layout).collect();
    while let Some(layout) = pending.pop() {
        match layout {
            Layout::Choice { position, options } => {
                given.selectors.insert(*position);
                pending.extend(options);
            }
            Layout::Sequence { items, .. } => pending.extend(items),
            Layout::Record { fields, .. } => pending.extend(fields.iter().map(|(_, part)| part)),
            _ => {}
        }
    }
    given
}

impl Scanner<'_> {
    /// Each failure, and one result for each check under which there is none.
    pub fn scan(&self, target: &Target) -> Vec<Finding> {
        let (mut tally, entry) = (Tally::default(), &self.unit[target.entry]);
        let mut coverage = entry.coverage.clone();
        let mut options = self.options.clone();
        // The instances of a function share its budget.
        let share = target.instances.len().max(1) as u64;
        (options.samples, options.effort) =
            (options.samples.div_ceil(share), options.effort / share as f64);
        for (id, given) in &target.instances {
            let program = subject::extract(&self.unit.program, *id);
            let is_open = subject::has_free_lengths(&program[MAIN]);
            if is_open {
                coverage = Coverage::Partial("other lengths were not checked".into());
            }
            let programs: Box<dyn Iterator<Item = Program>> = match is_open {
                true => {
                    Box::new(LENGTHS.into_iter().map(|length| subject::at_length(&program, length)))
                }
                false => Box::new(std::iter::once(program)),
            };
            let subjects = programs.map(|program| Subject::new(program, given, &options));
            for subject in
                subjects.filter(|it| !it.as_ref().is_ok_and(|it| it.is_empty)).take(MOST_LENGTHS)
            {
                match subject {
                    Ok(subject) => self.instance(target, *id, &subject, &options, &mut tally),
                    Err(why) => {
                        (tally.trouble, coverage) = (Some(why.clone()), Coverage::Partial(why))
                    }
                }
            }
        }
        self.conclude(target, tally, &coverage)
    }

    fn instance(
        &self,
        target: &Target,
        id: FunctionId,
        subject: &Subject,
        options: &Options,
        tally: &mut Tally,
    ) {
        let (unit, settings, entry) = (self.unit, self.settings, &self.unit[target.entry]);
        let standpoint = Standpoint {
            has_guessed_types: !entry.guesses.is_empty(),
            is_private: !entry.header.is_public,
            arguments: unit.instance(id).arguments.iter().map(weight).sum(),
        };
        let mut checks = settings.checks.clone();
        checks.retain(|it| unit.returns_numbers(target.entry) || !is_about_numbers(*it));
        let inquiry =
            Inquiry { checks: &checks, options, is_extreme: settings.extreme, standpoint };
        let mut examination = examine(subject, &inquiry);
        let mut suspicions = std::mem::take(&mut examination.suspicions);
        // Of equals with one root the first is kept, and so the shortest input.
        suspicions.sort_by_key(|it| it.point.iter().map(|&x| digits(x)).sum::<usize>());
        let fixer =
            Fixer { subject, inquiry: &inquiry, examination: &examination, dialect: self.dialect };
        let describer = Describer { unit, id, settings, cancel: &options.cancel };
        for mut suspicion in suspicions {
            suspicion.grounds.has_known_fix = true;
            // Checking a fix takes as long as the scan did, so it is done only for what may show.
            let rewrite = settings.admits(&suspicion).then(|| fixer.rewrite(&suspicion)).flatten();
            suspicion.grounds.has_known_fix = rewrite.as_ref().is_some_and(|fix| fix.is_verified);
            suspicion.fix = rewrite.or_else(|| fix::guard(&suspicion));
            tally.failed.insert(suspicion.fault.check);
            let values = subject.arguments(&suspicion.point);
            tally.findings.extend(describer.finding(suspicion, &values, target.blank.clone()));
        }
        self.note(subject, examination, tally);
    }

    fn note(&self, subject: &Subject, examination: Examination, tally: &mut Tally) {
        let Examination { absences, survey, timed_out, .. } = examination;
        tally.samples += survey.finished;
        tally.timed_out |= timed_out;
        tally.has_numbers |= survey.sound.iter().any(|(_, numbers)| !numbers.is_empty())
            && (subject.is_complete
                || shortcuts::contexts(subject).iter().any(|it| it.format().is_some()));
        if let Some(stop) = survey.unknown {
            tally.trouble = Some(format!("{stop} ({})", self.unit.source.mention(stop.span())));
        } else if survey.starved > 0 {
            tally.trouble.get_or_insert("no run ended within the limit on work".into());
        }
        let naive =
            || naive::enclose(subject).filter(|range| !range.is_empty() && !range.is_finite());
        if matches!(absences.get(&Check::Finite), Some(Absence::Proved(..)))
            && shortcuts::cannot_fail(subject)
        {
            tally.explosion = naive().map(wording::explosion);
        }
        for (check, absence) in absences {
            let joined = match (tally.absences.remove(&check), absence) {
                (Some(Absence::Proved(_, earlier)), Absence::Proved(method, later)) => {
                    let all: BTreeSet<_> = earlier.into_iter().chain(later).collect();
                    Absence::Proved(method, all.into_iter().collect())
                }
                (Some(open @ Absence::Tested(_)), _) | (_, open) => open,
            };
            tally.absences.insert(check, joined);
        }
    }

    fn conclude(&self, target: &Target, mut tally: Tally, coverage: &Coverage) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut tally.findings);
        let unfailed = self.settings.checks.iter().filter(|check| !tally.failed.contains(check));
        findings
            .extend(unfailed.filter_map(|&check| self.absence(target, &tally, check, coverage)));
        findings
            .iter_mut()
            .for_each(|it| (it.samples, it.timed_out) = (tally.samples, tally.timed_out));
        findings
    }

    fn absence(
        &self,
        target: &Target,
        tally: &Tally,
        check: Check,
        coverage: &Coverage,
    ) -> Option<Finding> {
        let blank = Finding { check, ..target.blank.clone() };
        if tally.samples == 0 {
            let reason = self.unit.blocked(target.entry).or(tally.trouble.clone());
            let reason = self.unit.refusal(target.entry).or(reason);
            let message = reason.unwrap_or("no input was found that it accepts".into());
            return Some(Finding { message, ..blank });
        }
        (tally.has_numbers || !is_about_numbers(check) || self.unit.checked.is_some())
            .then_some(())?;
        let tested = |message| Finding {
            verdict: Verdict::Tested,
            method: Some(Method::Sampler),
            message,
            ..blank.clone()
        };
        Some(match (tally.absences.get(&check)?.clone(), coverage) {
            (Absence::Tested(why), _) => tested(self.unit.blocked(target.entry).unwrap_or(why)),
            (Absence::Proved(..), Coverage::Partial(why)) => tested(why.clone()),
            (Absence::Proved(method, mut assumptions), Coverage::Complete) => {
                assumptions.extend_from_slice(&self.unit[target.entry].assumptions);
                let explosion = tally.explosion.clone().filter(|_| check == Check::Finite);
                let (verdict, method) = (Verdict::Proved, Some(method));
                Finding { verdict, method, assumptions, defect: explosion.map(dismissal), ..blank }
            }
        })
    }
}

fn is_about_numbers(check: Check) -> bool {
    matches!(check, Check::Finite | Check::Accuracy)
}

fn dismissal(reason: String) -> Defect {
    let (standing, evidence) = (Standing::Dismissed, vec![reason]);
    Defect {
        standing,
        confidence: 0.0,
        evidence,
        fix: None,
        is_extreme: false,
        root: None,
        distance: 0,
    }
}

/// How many arguments one counts as. An object's fields are as likely to be related as arguments are.
fn weight(argument: &Argument) -> usize {
    match &argument.layout {
        Layout::Record { fields, .. } if argument.name == "self" => fields.len().max(1),
        _ => 1,
    }
}
