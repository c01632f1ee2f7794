//! Breaking any rule on purpose makes the suite report a fault.

use floatproof_num::Rule as EnclosureRule;
use rayon::prelude::*;

use super::trial::Trial;
use super::{Checked, Counts, QUICK, check_generated, checks, ensure, with_threads};
use crate::rules::Rule;
use crate::sample::Rng;

/// Generated programs that catch a rule, which spare a long search while they still do.
const WITNESSES: &[(&str, u64)] = &[
    ("BackwardAllowance", 151),
    ("ClosedRange", 106),
    ("CollapseIsFree", 327),
    ("DecidedBranch", 878),
    ("DepartedRuns", 212),
    ("DirectedError", 54),
    ("ExactSum", 127),
    ("IgnoredNan", 48),
    ("IntegerResult", 255),
    ("KeptByCast", 645),
    ("NextTrip", 133),
    ("NonNegativeWeights", 313),
    ("OwnBranch", 778),
    ("ProportionalError", 83),
    ("RelativeError", 248),
    ("RelaxedSlack", 982),
    ("RepresentableBound", 662),
    ("SelfComparison", 610),
    ("SelfDifference", 1647),
    ("SideTaken", 2993),
    ("SignOfZero", 86),
    ("SlopeSpread", 127),
    ("SymmetricRounding", 54),
    ("UnknownRuns", 159),
];

/// False properties for the rules that generated programs seldom catch, each under the name of its
/// rule. Those under other headings were once proved.
fn traps() -> impl Iterator<Item = (&'static str, &'static str)> {
    let blocks = include_str!("traps.fpcore").split(";; ").skip(1);
    blocks.map(|block| block.split_once('\n').expect("a heading"))
}

fn check_trap(text: &str) -> Checked {
    let trial = Trial::with_example(text);
    ensure(trial.truth().failure.is_some(), || "the example does not fail".into())?;
    checks::check(&trial, true, &mut Rng::new(0, 0), &mut Counts::new())
}

/// Whether the suite finds a fault while the rule of this name is broken.
fn is_caught(name: &str) -> bool {
    if let Some((_, text)) = traps().find(|(heading, _)| *heading == name) {
        return check_trap(text).is_err();
    }
    let catches = |&index: &u64| {
        check_generated(0, index, &mut Counts::new()).is_err_and(|fault| !fault.contains("panic"))
    };
    if WITNESSES.iter().any(|(rule, index)| *rule == name && catches(index)) {
        return true;
    }
    let found = (0..QUICK).find(catches);
    found.inspect(|index| println!("a new witness: (\"{name}\", {index})")).is_some()
}

#[test]
fn no_trap_is_proved() {
    let fault = |(heading, text)| Some(format!("{heading}: {}", check_trap(text).err()?));
    let faults: Vec<String> = with_threads(|| traps().filter_map(fault).collect());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_rule_of_the_engine_has_teeth() {
    let has_teeth = |rule: Rule| {
        crate::algebra::tests::has_trap(rule) || rule.broken(|| is_caught(&format!("{rule:?}")))
    };
    let toothless = || Rule::ALL.par_iter().filter(|&&rule| !has_teeth(rule)).collect::<Vec<_>>();
    assert_eq!(with_threads(toothless), [&Rule::ALL[0]; 0]);
}

#[test]
fn every_rule_of_enclosures_has_teeth() {
    let lacks_teeth = |rule: &&EnclosureRule| !rule.broken(|| is_caught(&format!("{rule:?}")));
    let toothless = || EnclosureRule::ALL.par_iter().filter(lacks_teeth).collect::<Vec<_>>();
    assert_eq!(with_threads(toothless), [&EnclosureRule::ALL[0]; 0]);
}
