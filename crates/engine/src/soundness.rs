//! The evidence that `proved` and `refuted` are right: random programs in small formats, decided
//! by trying every input, and compared with each layer of the prover and with the whole engine.

mod checks;
mod claims;
mod evaluate;
mod everyday;
mod inputs;
mod markers;
mod teeth;
mod terms;
mod trial;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

pub use self::checks::{Checked, Counts, count, ensure};
pub use self::evaluate::Values;
use crate::sample::Rng;

/// Programs before this one are all checked thoroughly, and later ones now and then.
const QUICK: u64 = 4000;
const PROGRAMS: u64 = if option_env!("FLOATPROOF_TEST_FULL").is_some() { QUICK } else { 1500 };
const THOROUGH_PERIOD: u64 = 20;

/// The least number of times that each thing must happen in the quick run, so that it cannot go
/// hollow unnoticed. Each is at most half of what is usual.
const FLOORS: &[(&str, u64)] = &[
    ("engine: proved", 600),
    ("engine: refuted", 1100),
    ("engine: vacuous", 30),
    ("goals with a loop", 20),
    ("layer: analysis", 15_000),
    ("layer: analysis with symbols", 1000),
    ("layer: collapse", 600),
    ("layer: factors", 100),
    ("layer: forms", 900),
    ("layer: frozen nodes", 300),
    ("layer: order beyond ranges", 3000),
    ("technique: AffineForms", 100),
    ("technique: Algebra", 90),
    ("technique: LinearProgramming", 10),
    ("technique: Monotone", 2),
    ("technique: Order", 60),
    ("technique: RoundOff", 100),
    ("technique: Scaling", 5),
    ("technique: Symmetry", 60),
    ("technique: TaylorModels", 1),
];
/// The least share of the true properties that the prover must prove with its small budget.
const PROVED_SHARE: f64 = 0.8;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// Runs a task on threads that have the stack that the engine needs.
fn with_threads<T: Send>(task: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(floatproof_ir::STACK_BYTES).build();
    pool.expect("a thread pool").install(task)
}

fn check_generated(seed: u64, index: u64, counts: &mut Counts) -> Checked {
    let rng = &mut Rng::new(seed, index);
    let trial = claims::generate(rng);
    let is_thorough = index < QUICK || index.is_multiple_of(THOROUGH_PERIOD);
    catch_unwind(AssertUnwindSafe(|| checks::check(&trial, is_thorough, rng, counts)))
        .unwrap_or_else(|_| Err("a panic".into()))
        .map_err(|fault| format!("program {index} of seed {seed}: {fault}\n{}\n", trial.text))
}

#[test]
fn generated_programs() {
    let (seed, first) = (setting("FLOATPROOF_SEED", 0), setting("FLOATPROOF_FIRST", 0));
    let programs = setting("FLOATPROOF_PROGRAMS", PROGRAMS);
    let run = |(mut counts, mut faults): (Counts, Vec<String>), index| {
        faults.extend(check_generated(seed, index, &mut counts).err());
        (counts, faults)
    };
    let parts: Vec<_> = with_threads(|| {
        (first..first + programs).into_par_iter().fold(Default::default, run).collect()
    });
    let (mut counts, mut faults) = (Counts::new(), Vec::new());
    for (more, found) in parts {
        more.into_iter().for_each(|(what, times)| *counts.entry(what).or_default() += times);
        faults.extend(found);
    }
    println!("{programs} programs of seed {seed}, {} faults", faults.len());
    counts.iter().for_each(|(what, times)| println!("{times:>10}  {what}"));
    assert!(faults.is_empty(), "{}", faults[..faults.len().min(12)].join("\n"));
    let times = |what: &str| counts.get(what).copied().unwrap_or(0);
    let share = times("prover: proved") as f64 / times("properties: true") as f64;
    println!("the prover proved {:.1}% of the true properties", 100.0 * share);
    // Another seed needs more programs to be sure of the rarer techniques.
    if programs >= if (seed, first) == (0, 0) { PROGRAMS } else { 10 * QUICK } {
        let due = |floor: u64| floor * programs.min(QUICK) / QUICK;
        let short: Vec<_> =
            FLOORS.iter().filter(|(what, floor)| times(what) < due(*floor)).collect();
        assert!(short.is_empty() && share >= PROVED_SHARE, "under their floors: {short:?}");
    }
}
