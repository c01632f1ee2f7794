//! Runs the properties of one file on one mutant.

mod confirm;

use floatproof_engine::{self as engine, Mode, Options, Outcome, Verdict};
use floatproof_ir::{FunctionId, Value};
use floatproof_lang::Coverage;

use super::bugs::Planted;
use super::code::{Variant, add, may_run_long};
use super::suite::Suite;
use super::syntax;
use super::target::Target;
use crate::unit::EntryId;

/// The least effort that the sampler has where runs may be long.
const SAMPLING_EFFORT: f64 = 0.02;
/// The most samples and effort for each property in [`Hunt::each`].
const QUICK_SAMPLES: u64 = 512;
const QUICK_EFFORT: f64 = 0.001;

pub struct Hunt<'a> {
    pub suite: &'a Suite<'a>,
    pub variant: Variant,
    /// Those that reach the function.
    pub properties: Vec<EntryId>,
    whole: Vec<Attempt>,
    /// Narrowed to where the bug acts.
    aimed: Vec<Attempt>,
    /// Whether the bug looks at one number among the inputs.
    is_aimed: bool,
    options: Options,
}

#[derive(Clone, Copy)]
struct Attempt {
    property: EntryId,
    /// The instance in the suite, and what stands for it in the variant.
    original: FunctionId,
    id: FunctionId,
}

/// An input of an instance of a property.
#[derive(Clone)]
pub struct Witness {
    pub property: EntryId,
    pub id: FunctionId,
    pub values: Vec<Value>,
}

pub enum Bag {
    Caught {
        witness: Witness,
        is_endless: bool,
    },
    /// The property fails there without the bug too.
    Broken(Witness),
    Proved,
    Tested {
        timed_out: bool,
    },
    /// A clause on why a property says nothing of the mutant.
    Unchecked(String),
    /// The same, where the reason is that the mutant runs too long.
    Unfinished(String),
}

impl<'a> Hunt<'a> {
    pub fn new(
        target: &Target<'_>,
        suite: &'a Suite<'a>,
        planted: &Planted<'_>,
        options: &Options,
    ) -> Self {
        let (unit, reach) = (&suite.code.unit, suite.reached.get(&target.site));
        let mut properties = reach.map(|it| it.properties.clone()).unwrap_or_default();
        properties.retain(|property| suite.properties.contains(property));
        let mut variant = suite.code.variant(&properties, planted.plan(target));
        // A bug may make every run long.
        let options =
            if may_run_long(&variant.program) { sparing(options) } else { options.clone() };
        let instances = properties.iter().flat_map(|&property| {
            let attempt = |original| {
                Some(Attempt { property, original, id: *variant.copies.get(&original)? })
            };
            unit.ids(property).into_iter().filter_map(attempt).collect::<Vec<_>>()
        });
        let (whole, mut aimed): (Vec<_>, _) = (instances.collect(), Vec::new());
        if let Some((input, ends)) = planted.aim
            && let Some(usage) = reach.and_then(|reach| reach.usage(&input.passed.input))
        {
            for attempt in &whole {
                for (_, at) in usage.feeds.iter().filter(|(id, _)| *id == attempt.original) {
                    let function = &variant.program[attempt.id];
                    let narrow = syntax::narrowed(
                        function,
                        [syntax::within(&function.parameters[*at], ends)],
                    );
                    aimed.push(Attempt { id: add(&mut variant.program, narrow), ..*attempt });
                }
            }
        }
        let is_aimed = planted.aim.is_some();
        Self { suite, variant, properties, whole, aimed, is_aimed, options }
    }

    /// Whether sampling finds that each of some properties catches the bug.
    pub fn each(&self, properties: &[EntryId]) -> Vec<bool> {
        let mut options = sparing(&sampling(&self.options));
        (options.samples, options.effort) = (options.samples.min(QUICK_SAMPLES), QUICK_EFFORT);
        let is_unaimed =
            |it: &&Attempt| self.aimed.iter().all(|aimed| aimed.original != it.original);
        let all: Vec<_> = self.aimed.iter().chain(self.whole.iter().filter(is_unaimed)).collect();
        let catches = |attempt: &&&Attempt| {
            let outcome = engine::decide(&self.variant.program, &[attempt.id], &options, &|_| ());
            matches!(&outcome[0].verdict, Verdict::Refuted(_, values) if self.is_sound_at(attempt.original, values))
        };
        let row =
            |&property| all.iter().filter(|it| it.property == property).any(|it| catches(&it));
        properties.iter().map(row).collect()
    }

    pub fn run(&self) -> Bag {
        self.search().unwrap_or_else(|found| found)
    }

    /// The cheap ways come first. An error is what ended the search.
    fn search(&self) -> Result<Bag, Bag> {
        let is_blind = self.options.mode == Mode::FuzzOnly;
        if let Some(why) = self.look_for_endless()? {
            self.attack(&self.whole, &sampling(&self.options))?;
            return Ok(Bag::Unfinished(why));
        }
        if !is_blind {
            self.attack(&self.aimed, &sparing(&sampling(&self.options)))?;
        }
        let solves = !is_blind && self.options.effort > 0.0;
        let options = if solves { self.options.clone() } else { sampling(&self.options) };
        let outcomes = self.attack(&self.whole, &options)?;
        let is_proved = |(_, outcome): &(Attempt, Outcome)| is_total_proof(outcome);
        if solves {
            let is_open = |aimed: &Attempt| {
                outcomes.iter().any(|it| it.0.original == aimed.original && !is_proved(it))
            };
            let open: Vec<_> = self.aimed.iter().copied().filter(is_open).collect();
            self.attack(&open, &sparing(&options))?;
        }
        let is_whole = |&property: &EntryId| {
            let own = outcomes.iter().filter(|(attempt, _)| attempt.property == property);
            let entry = &self.suite.code.unit[property];
            // A proof for one element stands for all lengths only if the code treats them alike.
            let stands_for_all = entry.instances.len() == 1 || !self.is_aimed;
            entry.coverage == Coverage::Complete
                && stands_for_all
                && !self.variant.partial.contains(&property)
                && own.filter(|it| is_proved(it)).count() == entry.instances.len()
        };
        Ok(match self.unchecked(&outcomes) {
            Some(why) => Bag::Unchecked(why),
            None if self.properties.iter().all(is_whole) => Bag::Proved,
            None => Bag::Tested { timed_out: outcomes.iter().any(|(_, it)| it.timed_out) },
        })
    }

    /// Why some property was not run at all, if that is so.
    fn unchecked(&self, outcomes: &[(Attempt, Outcome)]) -> Option<String> {
        self.properties.iter().find_map(|&property| {
            let mut own = outcomes.iter().filter(|(attempt, _)| attempt.property == property);
            let why = own.clone().next_back().map_or("it takes other inputs", |it| &it.1.message);
            let name = &self.suite.code.unit[property].header.name;
            own.all(|(_, it)| matches!(it.verdict, Verdict::Unchecked | Verdict::Interrupted))
                .then(|| format!("`{name}` could not be run on it: {why}"))
        })
    }

    /// The instances of one property share its effort.
    fn attack(&self, all: &[Attempt], options: &Options) -> Result<Vec<(Attempt, Outcome)>, Bag> {
        let instances = |it: &Attempt| self.suite.code.unit[it.property].instances.len();
        let together = |a: &Attempt, b: &Attempt| instances(a) == instances(b);
        let mut outcomes = Vec::new();
        for group in all.chunk_by(together) {
            let (mut options, count) = (options.clone(), instances(&group[0]));
            (options.first, options.effort) = (true, options.effort / count as f64);
            options.samples = options.samples.div_ceil(count as u64);
            let ids: Vec<_> = group.iter().map(|attempt| attempt.id).collect();
            let found = engine::decide(&self.variant.program, &ids, &options, &|_| ());
            for (attempt, outcome) in group.iter().zip(found) {
                if let Verdict::Refuted(_, values) = outcome.verdict {
                    return Err(self.confirm(attempt, values));
                }
                outcomes.push((*attempt, outcome));
            }
        }
        Ok(outcomes)
    }
}

/// Whether it is a proof that does not take on trust that a loop ends.
pub fn is_total_proof(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Proved(_))
        && !outcome.assumptions.iter().any(|assumption| assumption.contains("loop"))
}

/// Lets the effort bound the sampler too, as where a band may hold no covered input.
pub fn sparing(options: &Options) -> Options {
    let mut options = options.clone();
    options.limits_sampler = true;
    options
}

pub fn sampling(options: &Options) -> Options {
    let mut options = options.clone();
    (options.mode, options.effort) = (Mode::FuzzOnly, options.effort.max(SAMPLING_EFFORT));
    options
}
