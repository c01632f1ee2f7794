//! Whether a comment says that its author knows of a failure.
//!
//! A sentence does if it has a marker, such as "by design" or "TODO", and names the failure.
//! Beside the operation itself, a marker that says nothing else is enough.

use super::fault::Symptom;
use crate::Check;

/// Words are matched by their start.
const ADMISSIONS: &str = "intentional intended deliberate purposely todo fixme xxx hack";
const PHRASES: [&str; 6] =
    ["by design", "on purpose", "known issue", "known limitation", "known bug", "known problem"];
/// What may follow "expected" where it is no adjective, as it is in "expected shortfall".
const AFTER_EXPECTED: &str = "to here when whenever for if at in on and as since because with \
    behaviour behavior near but so";
const NEGATIONS: &str = "not never no isn aren wasn shouldn hardly";
/// Words that add nothing to a marker.
const FILLER: &str = "this that it is are s a an the here note nb behaviour behavior fix handle \
    case later me as and ok fine yes by design on purpose known issue limitation bug problem \
    expected check";

const NOT_FINITE: &str = "nan inf infinit nonfinite blow diverg unbounded";
const EXCEPTION: &str = "raise raising throw exception crash panic";
const POLE: &str = "zero 0 division divisor denominator singular pole";
const UNDEFINED: &str = "negative domain undefined complex imaginary";
const OVERFLOW: &str = "overflow large huge";
const ACCURACY: &str =
    "cancel precis imprecis accura inaccura digits rounding roundoff unstab stabil";
const LOOP: &str = "infinit converg hang forever terminat endless stall";
const OTHER: &str = "index range bounds unbound unset gap";

/// The failure that a comment must be about.
pub struct Topic<'a> {
    pub check: Option<Check>,
    pub symptom: Option<Symptom>,
    /// The name of the exception.
    pub name: Option<&'a str>,
}

/// The first sentence of `text` that acknowledges the topic.
pub fn acknowledgement(text: &str, topic: &Topic<'_>, is_beside: bool) -> Option<String> {
    sentences(text).into_iter().find(|sentence| {
        let lower = sentence.to_lowercase();
        let is_break = |c: char| !c.is_alphanumeric() && c != '_' && c != '.';
        let words = lower.split(is_break).map(|word| word.trim_matches('.'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let is_bare =
            || words.iter().all(|word| is_among(word, FILLER) || starts_as(word, ADMISSIONS));
        has_marker(&lower, &words)
            && (words.iter().any(|word| topic.is_named(word)) || is_beside && is_bare())
    })
}

impl Topic<'_> {
    fn is_named(&self, word: &str) -> bool {
        let by_check = match self.check {
            Some(Check::Finite) => &[NOT_FINITE][..],
            Some(Check::Exception) => &[EXCEPTION],
            Some(Check::Accuracy) => &[ACCURACY],
            Some(Check::Termination) => &[LOOP],
            _ => &[NOT_FINITE, EXCEPTION, ACCURACY, LOOP],
        };
        let by_symptom = match (self.symptom, self.check) {
            (Some(Symptom::ZeroByZero | Symptom::Pole | Symptom::LogOfZero), _) => &[POLE][..],
            (Some(Symptom::Undefined), _) => &[UNDEFINED],
            (Some(Symptom::Overflow), _) => &[OVERFLOW],
            (Some(Symptom::Unset | Symptom::Other), _) => &[OTHER],
            (Some(_), _) | (_, Some(Check::Accuracy | Check::Termination)) => &[],
            _ => &[POLE, UNDEFINED, OVERFLOW],
        };
        self.name.is_some_and(|name| name.eq_ignore_ascii_case(word))
            || by_check.iter().chain(by_symptom).any(|stems| starts_as(word, stems))
    }
}

fn has_marker(sentence: &str, words: &[&str]) -> bool {
    let is_denied =
        |at: usize| words[at.saturating_sub(3)..at].iter().any(|it| is_among(it, NEGATIONS));
    let ends_a_clause = sentence.split("expected").skip(1).any(|rest| {
        !rest
            .trim_start_matches(' ')
            .starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_')
    });
    (0..words.len()).any(|at| {
        let next = words.get(at + 1).copied().unwrap_or_default();
        let is_marker = starts_as(words[at], ADMISSIONS)
            || PHRASES.contains(&format!("{} {next}", words[at]).as_str())
            || words[at] == "expected" && (ends_a_clause || is_among(next, AFTER_EXPECTED));
        is_marker && !is_denied(at) && !(words[at] == "expected" && is_among(next, NEGATIONS))
    })
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|other| other == word)
}

/// A stem of up to three letters must be the whole word, but for a plural.
fn starts_as(word: &str, stems: &str) -> bool {
    stems.split_whitespace().any(|stem| match word.strip_prefix(stem) {
        Some(rest) => stem.len() > 3 || rest.is_empty() || rest == "s",
        None => false,
    })
}

/// The sentences of some comments, without the characters that mark those.
fn sentences(text: &str) -> Vec<String> {
    let is_mark = |c: char| c.is_whitespace() || "#;/*\"'".contains(c);
    let mut all = vec![String::new()];
    for line in text.lines().map(|line| line.trim_matches(is_mark)) {
        let first = line.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        // A line that starts with a capital starts a sentence, as does one after a blank line.
        if line.is_empty() || first.starts_with(char::is_uppercase) {
            all.push(String::new());
        }
        for word in line.split_whitespace() {
            let last = all.last_mut().expect("there is a sentence");
            *last += if last.is_empty() { "" } else { " " };
            *last += word;
            if word.ends_with(['.', '!', '?']) {
                all.push(String::new());
            }
        }
    }
    all.retain(|sentence| !sentence.is_empty());
    all
}
