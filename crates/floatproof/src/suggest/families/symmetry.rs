//! What becomes of a result when inputs are swapped, negated, scaled or shifted.

use std::f64::consts::TAU;

use floatproof_num::{Comparison, Op};

use super::Group;
use crate::sketch::Formula;
use crate::suggest::guesser::{Claim, Guesser};

/// Returns the groups in which the function is odd.
pub(super) fn all(guesser: &mut Guesser<'_>, live: &[usize]) -> Vec<Group> {
    let groups = Group::each(guesser, live);
    swaps(guesser, &groups);
    let odd = mirrors(guesser, &groups);
    let is_float = |&input: &usize| guesser.precision_of(input).format().is_some();
    let floats: Vec<_> = groups.into_iter().filter(|it| it.inputs.iter().all(is_float)).collect();
    if !guesser.sort().is_integer() {
        scalings(guesser, &floats);
        shifts(guesser, &floats);
    }
    odd
}

/// Tries whether a change keeps the result or negates it. `Some(true)` if it negates it.
fn parity(
    guesser: &mut Guesser<'_>,
    changed: &Formula,
    names: [String; 2],
    when: &str,
) -> Option<bool> {
    let is_signed = guesser.sort().limits().is_none_or(|limits| limits[0] < 0.0);
    let results = [guesser.call([]), guesser.apply(Op::Neg, [guesser.call([])])];
    let ways = results.into_iter().zip(names).zip(["is the same", "changes sign"]);
    let mut ways = ways.take(1 + usize::from(is_signed));
    let found = ways.position(|((result, name), way)| {
        let claim = Claim::new(changed.clone(), Comparison::Equal, result);
        guesser.consider("symmetry", &name, &format!("{way} when {when}"), claim)
    });
    found.map(|way| way == 1)
}

fn swaps(guesser: &mut Guesser<'_>, groups: &[Group]) {
    let mut groups: Vec<_> = groups.iter().filter(|it| !it.name.is_empty()).cloned().collect();
    if let [only] = &groups[..] {
        let alone =
            |&input: &usize| Group { name: guesser.name_of(input).into(), inputs: vec![input] };
        groups = only.inputs.iter().take(4).map(alone).collect();
    }
    // Swaps that link some groups give every other swap among them.
    let mut classes: Vec<_> = (0..groups.len()).collect();
    let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let (pairs, mut is_any) = (pairs.collect::<Vec<_>>(), false);
    for &[a, b] in &pairs {
        if classes[a] != classes[b] && swap(guesser, &[[&groups[a], &groups[b]]]) {
            let [kept, lost] = [classes[a], classes[b]];
            classes.iter_mut().filter(|it| **it == lost).for_each(|it| *it = kept);
            is_any = true;
        }
    }
    // Two at once, as for the two points of `distance(x1, y1, x2, y2)`.
    let doubles =
        pairs.iter().enumerate().flat_map(|(at, p)| pairs[..at].iter().map(move |q| [*q, *p]));
    let mut doubles = doubles.filter(|[p, q]| !p.iter().any(|it| q.contains(it)));
    if !is_any && groups.len() <= 6 {
        doubles.any(|both| swap(guesser, &both.map(|pair| pair.map(|it| &groups[it]))));
    }
}

fn swap(guesser: &mut Guesser<'_>, pairs: &[[&Group; 2]]) -> bool {
    let sorts = |group: &Group| -> Vec<_> {
        group.inputs.iter().map(|&it| &guesser.specimen.inputs[it].variable.sort).collect()
    };
    if pairs.iter().any(|[a, b]| sorts(a) != sorts(b)) {
        return false;
    }
    let inputs = pairs.iter().flat_map(|[a, b]| a.inputs.iter().zip(&b.inputs));
    let changes =
        inputs.flat_map(|(&a, &b)| [(a, Formula::Variable(b)), (b, Formula::Variable(a))]);
    let changed = guesser.call(changes);
    let label = pairs.iter().flatten().map(|it| it.label()).collect::<Vec<_>>().join("_");
    let names = ["symmetric", "antisymmetric"].map(|word| format!("is_{word}_in_{label}"));
    let when = pairs.iter().map(|[a, b]| format!("{} swaps with {}", a.mention(), b.mention()));
    parity(guesser, &changed, names, &when.collect::<Vec<_>>().join(" and ")).is_some()
}

/// The output with one operation applied to each input of a group.
fn changed(guesser: &Guesser<'_>, group: &Group, op: Op, by: f64) -> Formula {
    guesser.call(group.inputs.iter().map(|&input| {
        let (variable, by) = (Formula::Variable(input), guesser.constant(input, by));
        let operands = match op {
            Op::Neg => vec![variable],
            Op::Mul => vec![by, variable],
            _ => vec![variable, by],
        };
        (input, Formula::Apply(op, guesser.precision_of(input), operands))
    }))
}

fn mirrors(guesser: &mut Guesser<'_>, groups: &[Group]) -> Vec<Group> {
    let (mut found, mut odd) = (Vec::new(), Vec::new());
    for group in groups {
        let names = ["even", "odd"].map(|word| format!("is_{word}_in_{}", group.label()));
        let (changed, when) =
            (changed(guesser, group, Op::Neg, 0.0), format!("{} is negated", group.mention()));
        if !group.is_within(&found)
            && let Some(is_odd) = parity(guesser, &changed, names, &when)
        {
            found.push(group.clone());
            odd.extend(is_odd.then(|| group.clone()));
        }
    }
    odd
}

fn scalings(guesser: &mut Guesser<'_>, groups: &[Group]) {
    // What the inputs are multiplied by, and what the result then is.
    const LAWS: [[f64; 2]; 9] = [
        [2.0, 2.0],
        [2.0, 1.0],
        [2.0, 4.0],
        [2.0, 0.5],
        [2.0, 8.0],
        [2.0, 0.25],
        [2.0, 16.0],
        [4.0, 2.0],
        [4.0, 0.5],
    ];
    let mut found = Vec::new();
    for group in groups {
        let holds = |[by, gain]: [f64; 2]| {
            let (result, message) = match gain {
                1.0 => (guesser.call([]), "is the same".into()),
                _ => {
                    let scaled = guesser.apply(Op::Mul, [guesser.number(gain), guesser.call([])]);
                    (scaled, format!("is multiplied by {gain}"))
                }
            };
            let message = format!("{message} when {} is multiplied by {by}", group.mention());
            let claim = Claim::new(changed(guesser, group, Op::Mul, by), Comparison::Equal, result);
            guesser.consider("scaling", &format!("scales_with_{}", group.label()), &message, claim)
        };
        if !group.is_within(&found) && LAWS.into_iter().any(holds) {
            found.push(group.clone());
        }
    }
}

fn shifts(guesser: &mut Guesser<'_>, groups: &[Group]) {
    // What is added to the inputs, and what is then added to the result.
    const LAWS: [[f64; 2]; 4] = [[1.0, 0.0], [1.0, 1.0], [1.0, -1.0], [TAU, 0.0]];
    let mut found = Vec::new();
    for group in groups {
        let holds = |[by, gain]: [f64; 2]| {
            let (result, name, message) = match gain {
                0.0 => (guesser.call([]), "repeats_in", "is the same".into()),
                _ => {
                    let (op, way) =
                        if gain > 0.0 { (Op::Add, "rises") } else { (Op::Sub, "falls") };
                    let shifted = guesser.apply(op, [guesser.call([]), guesser.number(gain.abs())]);
                    (shifted, "shifts_with", format!("{way} by {}", gain.abs()))
                }
            };
            let amount = if by == TAU { "2π".into() } else { by.to_string() };
            let message = format!("{message} when {} rises by {amount}", group.mention());
            let claim = Claim::new(changed(guesser, group, Op::Add, by), Comparison::Equal, result);
            guesser.consider("symmetry", &format!("{name}_{}", group.label()), &message, claim)
        };
        if !group.is_within(&found) && LAWS.into_iter().any(holds) {
            found.push(group.clone());
        }
    }
}
