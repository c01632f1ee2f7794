//! Results where inputs are zero, one, at an end of their range, or equal.

use floatproof_num::Comparison;

use super::Group;
use crate::sketch::{Formula, digits};
use crate::suggest::guesser::{Claim, Guesser};

/// Some inputs, each fixed or tied to another.
struct Point {
    name: String,
    mention: String,
    changes: Vec<(usize, Formula)>,
}

pub(super) fn points(guesser: &mut Guesser<'_>, live: &[usize], odd: &[Group]) {
    let groups = Group::each(guesser, live);
    for (word, value) in [("zero", 0.0), ("one", 1.0)] {
        let mut is_known = false;
        for group in &groups {
            let is_implied = value == 0.0 && odd.contains(group);
            is_known |= is_implied
                || !(is_known && group.name.is_empty()) && fixed(guesser, group, word, value);
        }
    }
    if let [only] = &groups[..] {
        for (word, end) in ["lowest", "highest"]
            .into_iter()
            .zip(guesser.specimen.inputs[only.inputs[0]].axis.ends())
        {
            if ![0.0, 1.0].contains(&end) && end.abs() < 1e6 && is_round(end) {
                fixed(guesser, only, word, end);
            }
        }
    }
    let named: Vec<_> = groups.iter().filter(|it| !it.name.is_empty()).take(4).collect();
    for (at, second) in named.iter().enumerate() {
        named[..at].iter().for_each(|first| tied(guesser, first, second));
    }
}

fn fixed(guesser: &mut Guesser<'_>, group: &Group, word: &str, value: f64) -> bool {
    let changes = group.inputs.iter().map(|&input| (input, guesser.constant(input, value)));
    let mention = format!("{} is {value}", group.mention());
    let name = format!("at_{word}_{}", group.label());
    consider(guesser, &Point { name, mention, changes: changes.collect() })
}

fn tied(guesser: &mut Guesser<'_>, first: &Group, second: &Group) {
    let precisions =
        |it: &Group| it.inputs.iter().map(|&it| guesser.precision_of(it)).collect::<Vec<_>>();
    if precisions(first) == precisions(second) {
        let changes = second
            .inputs
            .iter()
            .zip(&first.inputs)
            .map(|(&to, &from)| (to, Formula::Variable(from)));
        let mention = format!("{} equals {}", first.mention(), second.mention());
        let name = format!("at_equal_{}_{}", first.label(), second.label());
        consider(guesser, &Point { name, mention, changes: changes.collect() });
    }
}

/// Tries whether the result at a point is a round number, or one of the other inputs.
fn consider(guesser: &mut Guesser<'_>, point: &Point) -> bool {
    let (call, precision) = (guesser.call(point.changes.clone()), guesser.sort().precision);
    let mut values = guesser.region.samples.iter().take(16).map(|it| guesser.lab.value(&call, it));
    let Some(seen) = values.find_map(Result::ok) else { return false };
    let usual = guesser.region.spreads[guesser.output].usual;
    let round = if seen.abs() < usual * 1e-6 { 0.0 } else { rounded(seen) };
    let is_free = |&input: &usize| {
        guesser.precision_of(input) == precision && call.parts().contains(&Formula::Variable(input))
    };
    let inputs = (0..guesser.plain.len()).filter(is_free);
    let inputs = inputs.map(|it| (Formula::Variable(it), format!("`{}`", guesser.name_of(it))));
    let results = [(guesser.number(round), digits(round, precision))].into_iter().chain(inputs);
    results.collect::<Vec<_>>().into_iter().any(|(result, text)| {
        let claim = Claim::new(call.clone(), Comparison::Equal, result);
        guesser.consider(
            "special",
            &point.name,
            &format!("is {text} where {}", point.mention),
            claim,
        )
    })
}

/// To three digits.
fn rounded(x: f64) -> f64 {
    format!("{x:.2e}").parse().unwrap_or(x)
}

fn is_round(x: f64) -> bool {
    rounded(x) == x && x.abs() > 1e-6
}
