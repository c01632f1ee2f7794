//! The kinds of property that are guessed. Each leaves out what its own earlier finds imply.

mod bounds;
mod pairs;
mod special;
mod symmetry;

use floatproof_num::Comparison;

use super::guesser::{Claim, Conjecture, Guesser};
use crate::sketch::Formula;

/// How many of a function's inputs are looked at one by one, or in pairs.
const MOST_INPUTS: usize = 9;
/// The kinds, in the order in which they get a share of the effort.
const KINDS: [&str; 8] =
    ["range", "round-trip", "agreement", "symmetry", "monotonic", "scaling", "sign", "special"];

/// The conjectures about a function, with the kinds taking turns.
pub fn guess(mut guesser: Guesser<'_>) -> Vec<Conjecture> {
    if guesser.region.spreads.iter().all(|it| it.low < it.high) {
        pairs::round_trips(&mut guesser);
    }
    for output in 0..guesser.specimen.callee.outputs.len() {
        guesser.output = output;
        let inputs = (0..guesser.plain.len()).filter(|&input| guesser.depends(output, input));
        let live: Vec<_> = inputs.collect();
        if !live.is_empty() {
            bounds::range(&mut guesser);
            bounds::sign(&mut guesser, &live);
            pairs::agreements(&mut guesser);
            monotonic(&mut guesser, &live);
            let odd = symmetry::all(&mut guesser, &live);
            special::points(&mut guesser, &live, &odd);
            bounds::by_inputs(&mut guesser, &live);
        }
    }
    let mut seen = [0; KINDS.len()];
    let turn = |conjecture: Conjecture| {
        let kind = KINDS.iter().position(|kind| *kind == conjecture.kind).unwrap_or_default();
        seen[kind] += 1;
        ((seen[kind], kind), conjecture)
    };
    let mut turns: Vec<_> = guesser.found.into_iter().map(turn).collect();
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, conjecture)| conjecture).collect()
}

fn monotonic(guesser: &mut Guesser<'_>, live: &[usize]) {
    let ways =
        [("rises", "falls", Comparison::LessEqual), ("falls", "rises", Comparison::GreaterEqual)];
    for &input in live.iter().take(MOST_INPUTS) {
        let (name, copy) = (guesser.name_of(input), Formula::Variable(guesser.plain.len()));
        ways.iter().any(|&(way, other, comparison)| {
            let claim =
                Claim::new(guesser.call([]), comparison, guesser.call([(input, copy.clone())]));
            let message = format!("never {other} as `{name}` grows");
            let claim = Claim { copied: Some(input), ..claim };
            guesser.consider("monotonic", &format!("{way}_with_{name}"), &message, claim)
        });
    }
}

/// Some inputs that are changed together.
#[derive(Clone, PartialEq)]
struct Group {
    /// For the name of a property; empty if these are all the inputs.
    name: String,
    inputs: Vec<usize>,
}

impl Group {
    /// Each argument, and then all of them together.
    fn each(guesser: &Guesser<'_>, live: &[usize]) -> Vec<Self> {
        let (specimen, mut groups) = (guesser.specimen, Vec::new());
        for mut inputs in specimen.groups() {
            let argument = &specimen.callee.arguments[specimen.inputs[inputs[0]].argument];
            inputs.retain(|&input| !guesser.plain[input].is_constant());
            let is_live = inputs.iter().any(|input| live.contains(input));
            groups.extend(is_live.then(|| Self { name: argument.name.clone(), inputs }));
        }
        let inputs = groups.iter().flat_map(|it| it.inputs.clone()).collect();
        groups.truncate(MOST_INPUTS);
        if groups.len() > 1 {
            groups.push(Self { name: String::new(), inputs });
        }
        groups
    }

    fn label(&self) -> &str {
        if self.name.is_empty() { "all" } else { &self.name }
    }

    fn mention(&self) -> String {
        if self.name.is_empty() { "every input".into() } else { format!("`{}`", self.name) }
    }

    /// Whether each of its inputs is in one of the others.
    fn is_within(&self, others: &[Self]) -> bool {
        self.inputs.iter().all(|input| others.iter().any(|it| it.inputs.contains(input)))
    }
}
