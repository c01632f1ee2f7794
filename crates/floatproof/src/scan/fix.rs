//! Suggests a fix from the operations around the one to blame, and checks the rewritten function.

mod apply;
mod rules;
mod spelling;

use floatproof_ir::{Program, Span};

use self::apply::Match;
use self::rules::{RULES, Rule};
pub use self::spelling::Dialect;
use super::accuracy::error;
use super::examine::{Examination, Inquiry, examine};
use super::fault::Symptom;
use super::nature::Nature;
use super::runner::{End, Runner};
use super::subject::Subject;
use super::suspicion::Suspicion;
use super::wording::short;
use crate::Fix;

/// The sound points on which a rewritten function is compared with the original.
const MOST_COMPARED: usize = 48;
/// Two results agree if they are this near.
const AGREEMENT: f64 = 1e-3;

pub struct Fixer<'a> {
    pub subject: &'a Subject,
    pub inquiry: &'a Inquiry<'a>,
    pub examination: &'a Examination,
    pub dialect: Dialect,
}

impl Fixer<'_> {
    /// A known rewrite, preferably one that is verified.
    pub fn rewrite(&self, suspicion: &Suspicion) -> Option<Fix> {
        let steps = Runner::new(self.subject, self.inquiry.options).steps(&suspicion.point);
        let rules = RULES.iter().filter(|rule| rule.suits(&suspicion.grounds));
        let matches = rules.filter_map(|rule| Match::find(rule, &steps, suspicion.fault.site));
        let rewrites = matches.map(|found| {
            let dialect = self.dialect.in_format(found.format(&steps));
            (advice(found.rule, dialect), found.apply(&self.subject.program), found.spans())
        });
        let is_needless = suspicion.grounds.nature == Nature::NeedlessOverflow;
        let shifted = apply::shift(self.subject, &steps, suspicion).filter(|_| is_needless);
        let shifted = shifted.map(|(program, spans)| (SHIFT.into(), program, spans));
        let mut first = None;
        for (advice, program, spans) in shifted.into_iter().chain(rewrites) {
            if self.verifies(suspicion, program, &spans) {
                return Some(Fix { advice, is_verified: true });
            }
            first.get_or_insert(Fix { advice, is_verified: false });
        }
        first
    }

    /// Whether the new function is right at the failing input, agrees with the old where that was
    /// right, and shows no such defect at the rewritten operations when it is scanned in turn.
    fn verifies(&self, suspicion: &Suspicion, program: Program, spans: &[Span]) -> bool {
        let subject = self.subject.with(program);
        let options = self.inquiry.options;
        let (mut old, mut new) =
            (Runner::new(self.subject, options), Runner::new(&subject, options));
        let mut is_right = |point: &[f64], known: Option<&[f64]>| match new.run(point) {
            End::Returned(numbers) if known.is_some_and(|known| agree(&numbers, known)) => true,
            End::Returned(numbers) => match old.exactly(point) {
                End::Returned(exact) => agree(&numbers, &exact),
                // Exact arithmetic cannot run what lies exactly on the edge of a domain.
                End::Unknown(_) | End::Refused => known.is_none(),
                _ => false,
            },
            _ => false,
        };
        let sound = self.examination.survey.sound.iter();
        let mut ordinary =
            sound.filter(|(point, _)| point.iter().all(|x| x.abs() < 1e9)).take(MOST_COMPARED);
        if !is_right(&suspicion.point, None)
            || !ordinary.all(|(point, known)| is_right(point, Some(known)))
        {
            return false;
        }
        let inquiry = Inquiry { checks: &[suspicion.fault.check], ..self.inquiry.clone() };
        let kind = |it: &Suspicion| std::mem::discriminant(&it.grounds.nature);
        !examine(&subject, &inquiry).suspicions.iter().any(|it| {
            spans.contains(&it.fault.site)
                && kind(it) == kind(suspicion)
                && it.is_extreme() <= suspicion.is_extreme()
        })
    }
}

fn advice(rule: &Rule, dialect: Dialect) -> String {
    let [old, new] = [rule.pattern, rule.replacement].map(|text| dialect.spell(text));
    let condition =
        rule.if_positive.map(|text| format!(" where `{}` is positive", dialect.spell(text)));
    format!("{}: write `{new}` for `{old}`{}", rule.idea, condition.unwrap_or_default())
}

const SHIFT: &str = "shift the exponents: subtract the largest from each before `exp`";

/// A result that is next to zero may be off by as much as a clamp moves it.
fn agree(numbers: &[f64], wanted: &[f64]) -> bool {
    let is_near = |(&x, &y): (&f64, &f64)| {
        x == y
            || error([x, y]) <= AGREEMENT
            || x.abs() + y.abs() < 1e-300
            || (x == 0.0 || y == 0.0) && (x - y).abs() < 1e-6
    };
    numbers.len() == wanted.len() && numbers.iter().zip(wanted).all(is_near)
}

/// What to do where no rewrite is known. Only the author can say what the right result is, so
/// nothing is verified.
pub fn guard(suspicion: &Suspicion) -> Option<Fix> {
    let advice = match (suspicion.grounds.nature, suspicion.fault.symptom) {
        (Nature::Endless, _) => {
            "limit the number of passes, or end the loop when a pass changes nothing".into()
        }
        (Nature::Cancellation { .. } | Nature::NeedlessOverflow, _) => return None,
        (_, Symptom::Unset) => "add a branch for this case".into(),
        (Nature::Removable(limit), _) => {
            let limit = short(limit);
            format!("add a guard that returns the limit, which is about {limit} at this input")
        }
        (Nature::Rounding, _) => {
            "test or clamp the value that is computed, and not what it is computed from".into()
        }
        (Nature::Indeterminate, _) => {
            "add a guard that returns a defined value, or refuses such inputs".into()
        }
        (Nature::Pole | Nature::Region | Nature::Overflow, _) => {
            "add a guard that refuses such inputs".into()
        }
    };
    Some(Fix { advice, is_verified: false })
}
