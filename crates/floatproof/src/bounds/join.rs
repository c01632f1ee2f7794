//! Makes one result of those for the instances of a function.

use floatproof_lang::{Coverage, Entry};

use crate::quote::labelled;
use crate::{Bound, Figure, Hazard};

/// `parts` has a result for each instance, of which there is at least one.
pub fn join(entry: &Entry, mut parts: Vec<Bound>) -> Bound {
    let seconds = parts.iter().map(|part| part.seconds).sum();
    let labels = entry.instances.iter().zip(&parts).filter(|(_, part)| !part.is_unchecked);
    let labels: Vec<_> = labels.map(|(instance, _)| instance.label.as_str()).collect();
    let gap = match &entry.coverage {
        Coverage::Partial(clause) => Some(clause.as_str()),
        Coverage::Complete => {
            (labels.len() < parts.len()).then_some("the others could not be bounded")
        }
    };
    let is_informative = |part: &Bound| !part.is_unchecked && !part.is_vacuous;
    if parts.iter().any(is_informative) {
        parts.retain(is_informative);
    } else {
        parts.sort_by_key(|part| part.is_vacuous);
        parts.truncate(1);
    }
    let mut joined = parts.into_iter().reduce(widened).expect("there is an instance");
    // That one length gives no number is not true of them all.
    joined.notes.retain(|note| joined.low.certified.is_none() || note != super::wording::NO_NUMBER);
    if !joined.is_unchecked {
        joined.notes.extend(gap.map(|gap| match labels[..] {
            [""] => gap.into(),
            _ => format!("this holds for {}: {gap}", labelled(&labels)),
        }));
        add_new(&mut joined.assumptions, entry.assumptions.clone());
    }
    joined.notes.extend_from_slice(&entry.guesses);
    Bound { seconds, ..joined }
}

fn widened(mut a: Bound, b: Bound) -> Bound {
    let worst = |it: &Bound| it.absolute.found.as_ref().map(|found| found.value);
    if worst(&b) > worst(&a) {
        a.plot = b.plot;
    }
    a.low = outer(a.low, b.low, -1.0);
    a.high = outer(a.high, b.high, 1.0);
    a.absolute = outer(a.absolute, b.absolute, 1.0);
    a.relative = outer(a.relative, b.relative, 1.0);
    for hazard in b.hazards {
        match a.hazards.iter_mut().find(|known| known.kind == hazard.kind) {
            Some(known @ Hazard { inputs: None, .. }) => *known = hazard,
            Some(_) => {}
            None => a.hazards.push(hazard),
        }
    }
    add_new(&mut a.notes, b.notes);
    add_new(&mut a.assumptions, b.assumptions);
    a.explanation.extend(b.explanation);
    a.timed_out |= b.timed_out;
    a
}

/// The figure that lies further in `direction`. An instance that was analysed and has no
/// certified figure returns no number.
fn outer(a: Figure, b: Figure, direction: f64) -> Figure {
    let is_beyond = |x: f64, y: f64| direction * x > direction * y;
    let certified = a.certified.into_iter().chain(b.certified);
    let found = a.found.into_iter().chain(b.found);
    Figure {
        certified: certified.reduce(|x, y| if is_beyond(y, x) { y } else { x }),
        found: found.reduce(|x, y| if is_beyond(y.value, x.value) { y } else { x }),
    }
}

fn add_new(known: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|line| !known.contains(line));
    known.extend(more);
}
