//! Bounds on a result: by constants, by zero, and by an input.

use floatproof_num::Comparison::{self, Greater, GreaterEqual, Less, LessEqual};

use super::MOST_INPUTS;
use crate::sketch::Formula;
use crate::suggest::guesser::{Claim, Guesser};
use crate::suggest::region::Spread;

/// The parts of the range that are added at each end, in the tightest wording and in later ones.
const MARGINS: [f64; 3] = [0.0, 0.02, 0.2];

pub fn range(guesser: &mut Guesser<'_>) {
    let (spread, sort, call) =
        (guesser.region.spreads[guesser.output], guesser.sort(), guesser.call([]));
    let Some(scopes) = guesser.scopes(std::slice::from_ref(&call), |_| Some(())) else { return };
    let claim = |ends: [f64; 2]| {
        let is_needed = |side: usize| sort.limits().is_none_or(|limits| limits[side] != ends[side]);
        let [low, high] = [0, 1].map(|side| is_needed(side).then(|| guesser.number(ends[side])));
        let operands: Vec<_> = [low, Some(call.clone()), high].into_iter().flatten().collect();
        let comparisons = vec![LessEqual; operands.len() - 1];
        (!comparisons.is_empty()).then(|| vec![Formula::Chain(operands, comparisons)])
    };
    let ends = match sort.is_integer() {
        true => vec![[spread.low, spread.high]],
        false => MARGINS.iter().filter_map(|&margin| widened(spread, margin)).collect(),
    };
    let wide = scopes.iter().map(|scope| (scope, ends.first()));
    let loose = ends.iter().skip(1).filter_map(|ends| Some((scopes.last()?, Some(ends))));
    let wordings = wide.chain(loose).filter_map(|(scope, ends)| Some(scope.sketch(claim(*ends?)?)));
    let mut wordings: Vec<_> = wordings.collect();
    wordings.dedup();
    if !wordings.is_empty() {
        guesser.note("range", "range", "stays within these bounds", wordings);
    }
}

/// The ends of a spread, moved out by a part of its width and on to round numbers. An end that
/// is next to zero stays there, unless the margin is wide.
fn widened(Spread { low, high, .. }: Spread, margin: f64) -> Option<[f64; 2]> {
    let width = (high - low).max(low.abs().max(high.abs()) / 1e4).max(f64::MIN_POSITIVE);
    let exponent = (width / 20.0).log10().floor();
    let out = |end: f64| {
        let steps = ((end + margin * width) / 10f64.powf(exponent) - 1e-6).ceil();
        let moved: f64 = format!("{steps}e{exponent}").parse().ok()?;
        Some(if end <= 0.0 && margin < 0.1 { moved.min(0.0) } else { moved })
    };
    Some([-out(-low)?, out(high)?]).filter(|ends| ends.iter().all(|end| end.is_finite()))
}

pub fn sign(guesser: &mut Guesser<'_>, live: &[usize]) {
    let (spread, call) = (guesser.region.spreads[guesser.output], guesser.call([]));
    let (name, comparisons, nearest) = match () {
        () if guesser.sort().limits().is_some_and(|limits| limits[0] == 0.0) => return,
        () if spread.low >= 0.0 => ("negative", [Greater, GreaterEqual], spread.low),
        () if spread.high <= 0.0 => ("positive", [Less, LessEqual], spread.high),
        () => return sign_of_input(guesser, live),
    };
    let Some(scopes) = guesser.scopes(std::slice::from_ref(&call), |_| Some(())) else { return };
    let claim = |by: &Comparison| vec![Formula::compare(call.clone(), *by, guesser.number(0.0))];
    let comparisons = &comparisons[usize::from(nearest == 0.0)..];
    let wordings = scopes.iter().flat_map(|it| comparisons.iter().map(|by| it.sketch(claim(by))));
    guesser.note(
        "sign",
        &format!("is_not_{name}"),
        &format!("is never {name}"),
        wordings.collect(),
    );
}

fn sign_of_input(guesser: &mut Guesser<'_>, live: &[usize]) {
    let is_signed = |&&input: &&usize| guesser.region.axes[input].ends()[0] < 0.0;
    for &input in &live.iter().filter(is_signed).take(MOST_INPUTS).copied().collect::<Vec<_>>() {
        let name = guesser.name_of(input);
        [("negative", GreaterEqual), ("positive", LessEqual)].iter().any(|&(sign, comparison)| {
            let claim = Claim::new(guesser.call([]), comparison, guesser.number(0.0));
            let message = format!("is not {sign} unless `{name}` is negative");
            let claim = Claim { positive: Some(input), ..claim };
            guesser.consider("sign", &format!("sign_with_{name}"), &message, claim)
        });
    }
}

/// Such as `f(x) <= x`, where the ranges of the two do not say as much.
pub fn by_inputs(guesser: &mut Guesser<'_>, live: &[usize]) {
    let Spread { low, high, .. } = guesser.region.spreads[guesser.output];
    for &input in live.iter().take(MOST_INPUTS) {
        let ([lo, hi], name) = (guesser.region.axes[input].ends(), guesser.name_of(input));
        let is_like = guesser.precision_of(input) == guesser.sort().precision
            && (high - low) <= 10.0 * (hi - lo)
            && (hi - lo) <= 10.0 * (high - low);
        let same = Claim::new(guesser.call([]), Comparison::Equal, Formula::Variable(input));
        if is_like
            && guesser.consider("range", &format!("is_{name}"), &format!("is `{name}`"), same)
        {
            return;
        }
        for (word, comparison, is_news) in
            [("most", LessEqual, high > lo), ("least", GreaterEqual, low < hi)]
        {
            if is_like && is_news {
                let claim = Claim::new(guesser.call([]), comparison, Formula::Variable(input));
                let message = format!("is at {word} `{name}`");
                guesser.consider("range", &format!("is_at_{word}_{name}"), &message, claim);
            }
        }
    }
}
