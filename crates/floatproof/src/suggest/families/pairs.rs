//! How a function relates to the others of its file, and to itself.

use floatproof_num::{Comparison, Op};

use crate::sketch::{Call, Formula, Sort};
use crate::suggest::guesser::{Claim, Guesser};
use crate::suggest::specimen::Specimen;

/// How many functions, on each side of one in its file, it is compared with.
const REACH: usize = 40;

fn neighbours<'s>(guesser: &Guesser<'s>) -> impl Iterator<Item = (usize, &'s Specimen)> + use<'s> {
    let first = guesser.callee.saturating_sub(REACH);
    guesser.lab.specimens.iter().enumerate().skip(first).take(2 * REACH + 1)
}

fn sorts(specimen: &Specimen) -> Vec<&Sort> {
    specimen.inputs.iter().map(|input| &input.variable.sort).collect()
}

fn label(specimen: &Specimen) -> String {
    let words = [&specimen.callee.identifier].into_iter().chain(&specimen.variant);
    words.map(String::as_str).collect::<Vec<_>>().join("_")
}

/// With the nearest earlier function of each relation only, as the others then follow from theirs.
pub fn agreements(guesser: &mut Guesser<'_>) {
    let (own, output, sort) = (guesser.specimen, guesser.output, guesser.sort());
    let is_like = |(at, other): &(usize, &Specimen)| {
        *at < guesser.callee
            && sorts(other) == sorts(own)
            && other.callee.outputs.get(output).is_some_and(|it| it.sort == *sort)
    };
    let mut others: Vec<_> = neighbours(guesser).filter(is_like).collect();
    others.reverse();
    let relations =
        [("agrees_with", "equals"), ("negates", "is minus"), ("complements", "is 1 minus")];
    for (relation, (name, verb)) in
        relations.into_iter().enumerate().take(if sort.is_integer() { 1 } else { 3 })
    {
        others.iter().any(|&(callee, other)| {
            let call = Formula::Call(Call { callee, output, inputs: guesser.plain.clone() });
            let result = match relation {
                0 => call,
                1 => guesser.apply(Op::Neg, [call]),
                _ => guesser.apply(Op::Sub, [guesser.number(1.0), call]),
            };
            let message = format!("{verb} that of `{}`", other.callee.identifier);
            let claim = Claim::new(guesser.call([]), Comparison::Equal, result);
            guesser.consider("agreement", &format!("{name}_{}", label(other)), &message, claim)
        });
    }
}

/// Another function takes the outputs in place of as many inputs, and gives those inputs back.
pub fn round_trips(guesser: &mut Guesser<'_>) {
    let own = guesser.specimen;
    let (count, width) = (own.inputs.len(), own.callee.outputs.len());
    let result = |output| {
        Formula::Call(Call { callee: guesser.callee, output, inputs: guesser.plain.clone() })
    };
    let results: Vec<_> = (0..width).map(result).collect();
    let result_sorts: Vec<_> = own.callee.outputs.iter().map(|it| &it.sort).collect();
    let is_like =
        |(_, it): &(_, &Specimen)| it.inputs.len() == count && it.callee.outputs.len() == width;
    let starts = || (0..(count + 1).saturating_sub(width)).step_by(width).take(6);
    for (callee, other) in neighbours(guesser).filter(is_like) {
        let mut places = starts().flat_map(|from| starts().map(move |to| (from, to)));
        places.any(|(from, to)| {
            let (mut inputs, mut given) = (guesser.plain.clone(), sorts(own));
            let taken: Vec<_> = inputs.drain(from..from + width).collect();
            let taken_sorts: Vec<_> = given.drain(from..from + width).collect();
            inputs.splice(to..to, results.clone());
            given.splice(to..to, result_sorts.clone());
            let back = (0..width)
                .map(|output| Formula::Call(Call { callee, output, inputs: inputs.clone() }));
            let claim = |wanted: &[Formula]| {
                let pairs = back.clone().zip(wanted).map(|(a, b)| [a, b.clone()]).collect();
                Claim { pairs, comparison: Comparison::Equal, copied: None, positive: None }
            };
            let is_typed = given == sorts(other)
                && other.callee.outputs.iter().map(|it| &it.sort).eq(taken_sorts)
                && !taken.iter().any(Formula::is_constant);
            let name = format!("is_undone_by_{}", label(other));
            let message = format!("is turned back by `{}`", other.callee.identifier);
            is_typed
                && (guesser.consider("round-trip", &name, &message, claim(&taken))
                    || (callee, from) == (guesser.callee, to)
                        && guesser.consider(
                            "round-trip",
                            "is_idempotent",
                            IDEMPOTENT,
                            claim(&results),
                        ))
        });
    }
}

const IDEMPOTENT: &str = "is kept by a second call";
