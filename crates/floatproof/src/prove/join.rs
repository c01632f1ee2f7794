//! Makes one finding of those for the instances of a property.

use floatproof_lang::{Coverage, Entry};

use crate::quote::labelled;
use crate::{Finding, Method, Verdict};

/// The verdicts of instances, each outranking the later ones as that of the whole.
const RANKS: [Verdict; 6] = {
    use Verdict::*;
    [Refuted, Skipped, Tested, Proved, Unchecked, Vacuous]
};

/// `parts` has a finding for each instance, or `None` where it was interrupted.
pub fn join(entry: &Entry, parts: Vec<Option<Finding>>) -> Option<Finding> {
    let is_whole = parts.iter().all(Option::is_some);
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let lead = RANKS.iter().find_map(|&rank| parts.iter().find(|part| part.verdict == rank))?;
    let mut joined = Finding {
        samples: parts.iter().map(|part| part.samples).sum(),
        seconds: parts.iter().map(|part| part.seconds).sum(),
        timed_out: parts.iter().any(|part| part.timed_out),
        is_in_doubt: parts.iter().any(|part| part.is_in_doubt),
        ..lead.clone()
    };
    if lead.verdict == Verdict::Refuted {
        return Some(joined);
    }
    for assumption in parts.iter().flat_map(|part| &part.assumptions) {
        if !joined.assumptions.contains(assumption) {
            joined.assumptions.push(assumption.clone());
        }
    }
    is_whole.then(|| qualified(entry, &parts, joined))
}

/// Some instances say nothing of the others, so the best verdict is then `tested`.
fn qualified(entry: &Entry, parts: &[Finding], joined: Finding) -> Finding {
    let first = |verdict| parts.iter().find(|part| part.verdict == verdict);
    let gap = match &entry.coverage {
        Coverage::Complete => None,
        Coverage::Partial(clause) => Some(clause.clone()),
    };
    let is_uniform =
        parts.iter().all(|it| [joined.verdict, Verdict::Vacuous].contains(&it.verdict));
    if gap.is_none() && is_uniform
        || matches!(joined.verdict, Verdict::Skipped | Verdict::Unchecked)
    {
        return joined;
    }
    if joined.verdict == Verdict::Vacuous {
        let message =
            format!("no input that was tried reaches an assertion; {}", gap.unwrap_or_default());
        return Finding { verdict: Verdict::Unchecked, method: None, message, ..joined };
    }
    let clause = |(verdict, verb): (Verdict, &str)| {
        let instances = entry.instances.iter().zip(parts).filter(|(_, it)| it.verdict == verdict);
        let labels: Vec<_> = instances.map(|(instance, _)| instance.label.as_str()).collect();
        match labels[..] {
            [] => None,
            [""] => (verdict == Verdict::Proved)
                .then(|| "proved for the inputs that are modelled".into()),
            _ => Some(format!("{verb} for {}", labelled(&labels))),
        }
    };
    let verbs = [
        (Verdict::Proved, "proved"),
        (Verdict::Tested, "tested"),
        (Verdict::Unchecked, "not checked"),
    ];
    let reason = first(Verdict::Tested).or(first(Verdict::Unchecked)).map(|it| it.message.clone());
    let clauses: Vec<_> = verbs.into_iter().filter_map(clause).chain(reason).chain(gap).collect();
    let (verdict, method) = (Verdict::Tested, Some(Method::Sampler));
    Finding { verdict, method, message: clauses.join("; "), ..joined }
}
