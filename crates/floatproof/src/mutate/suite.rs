//! The properties of one file: which functions they reach, and with what.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use floatproof_engine::Options;
use floatproof_ir::{FunctionId, Interpreter, Program, Step, Value};
use floatproof_lang::plan::{Input, Plan, Spot, Survey};

use super::code::{Code, Site};
use super::covered::{Covered, firm};
use crate::paths;
use crate::unit::EntryId;

/// The interpreter's work in watching one instance of a property.
const WORK: u64 = 1_000_000;

pub struct Suite<'r> {
    pub code: Code<'r>,
    /// Those that may catch bugs.
    pub properties: Vec<EntryId>,
    pub reached: BTreeMap<Site, Reach>,
    pub covered: HashMap<FunctionId, Covered>,
    /// The canonical path for each one that the surveys have.
    files: HashMap<PathBuf, PathBuf>,
}

/// How the properties use one function.
#[derive(Default)]
pub struct Reach {
    pub properties: Vec<EntryId>,
    /// False for one that is only a part of the properties, such as a test of their inputs.
    pub is_under_test: bool,
    inputs: BTreeMap<Input, Usage>,
}

impl Reach {
    /// Where they pass an array for a number, its first element stands for that.
    pub fn usage(&self, input: &Input) -> Option<&Usage> {
        let (first, usage) = self.inputs.range(input.clone()..).next()?;
        first.starts_with(input).then_some(usage)
    }

    pub fn passes_array_for(&self, input: &Input) -> bool {
        self.inputs.keys().any(|other| other.len() > input.len() && other.starts_with(input))
    }
}

/// What the properties pass for one input.
#[derive(Default)]
pub struct Usage {
    /// The ends of each stretch that they cover. These may be far from firm.
    pub ends: Vec<f64>,
    /// The parameters of instances that are passed as they are.
    pub feeds: Vec<(FunctionId, usize)>,
}

impl<'r> Suite<'r> {
    pub fn new(code: Code<'r>, properties: Vec<EntryId>, options: &Options) -> Self {
        let (reached, covered, files) = Default::default();
        let mut suite = Self { code, properties, reached, covered, files };
        let probed = suite.code.variant(&suite.properties, Plan::survey(true));
        for property in suite.properties.clone() {
            for id in suite.code.unit.ids(property) {
                let covered = Covered::of(&suite.code.unit.program, id, options);
                if let Some(survey) = probed.surveys.get(&id) {
                    let sites = suite.note_callees(property, survey);
                    let runs = watch(&probed.program, probed.copies[&id], &covered, options);
                    for (probe, (callee, input)) in survey.probes.iter().enumerate() {
                        let passed: Vec<_> = runs.iter().map(|it| it.get(&probe)).collect();
                        let usage = suite.usage(id, &covered, &passed);
                        let reach = suite.reached.entry(sites[*callee].clone()).or_default();
                        let known = reach.inputs.entry(input.clone()).or_default();
                        known.ends.extend(usage.ends);
                        known.feeds.extend(usage.feeds);
                    }
                }
                suite.covered.insert(id, covered);
            }
        }
        suite
    }

    /// Whether a spot from one of its surveys is in the file with this canonical path.
    pub fn is_in(&self, spot: &Spot, file: &Path) -> bool {
        self.files.get(spot.path()).is_some_and(|it| it == file)
    }

    fn note_callees(&mut self, property: EntryId, survey: &Survey) -> Vec<Site> {
        let site = |name: &Spot| {
            let file = self.files.entry(name.path().into());
            (file.or_insert_with(|| paths::absolute(name.path())).clone(), name.span)
        };
        let sites: Vec<_> = survey.callees.iter().map(|it| &it.name).map(site).collect();
        let is_elsewhere: Vec<_> = sites.iter().map(|site| site.0 != self.code.file).collect();
        for (site, is_under_test) in sites.iter().zip(under_test(survey, &is_elsewhere)) {
            let reach = self.reached.entry(site.clone()).or_default();
            reach.is_under_test |= is_under_test;
            reach.properties.extend((!reach.properties.contains(&property)).then_some(property));
        }
        sites
    }

    /// `passed` has what each run gave the input, if anything.
    fn usage(&self, id: FunctionId, covered: &Covered, passed: &[Option<&Vec<f64>>]) -> Usage {
        let parameters = &self.code.unit.program[id].parameters;
        let (mut usage, calls) = (Usage::default(), passed.iter().flatten().count());
        for (position, axis) in covered.axes.iter().enumerate() {
            let is_passed = |(point, passed): &(&Vec<Value>, &Option<&Vec<f64>>)| {
                let own = point[position].scalars().first().and_then(Value::as_number);
                own.zip(**passed).is_some_and(|(own, passed)| passed.contains(&own.to_f64()))
            };
            let count = covered.points.iter().zip(passed).filter(is_passed).count();
            usage.feeds.extend((2 * count > calls).then_some((id, position)));
            usage
                .ends
                .extend(axis.ends().into_iter().filter(|_| count > 0 && count == passed.len()));
        }
        let mut values: Vec<_> = passed.iter().flatten().copied().flatten().copied().collect();
        values.sort_by(f64::total_cmp);
        // Inputs without bounds are drawn at all sizes, of which only the middle is telling.
        let mut axes = parameters.iter().zip(&covered.axes);
        let is_open = axes.any(|(it, axis)| axis.ends().iter().any(|&end| firm(it, end).is_none()));
        let cut = if is_open { values.len() / 8 } else { 0 };
        let kept = &values[cut..values.len() - cut];
        usage.ends.extend(kept.first().into_iter().chain(kept.last()));
        usage
    }
}

/// For each run on a covered point, the finite values at each probe.
fn watch(
    program: &Program,
    id: FunctionId,
    covered: &Covered,
    options: &Options,
) -> Vec<HashMap<usize, Vec<f64>>> {
    let mut interpreter = Interpreter::new(program);
    interpreter.set_cancel(&options.cancel);
    interpreter.set_work_limit(WORK / 4);
    let run = |point: &Vec<Value>| {
        let mut seen = HashMap::<_, Vec<_>>::new();
        let mut note = |step: &Step<'_>| {
            if let (Some(probe), [operand]) = (Survey::probe_at(step.span), step.operands) {
                let value = Some(operand.value.to_f64()).filter(|it| it.is_finite());
                seen.entry(probe).or_default().extend(value);
            }
        };
        (interpreter.work() < WORK)
            .then(|| drop(interpreter.trace(id, point, (64, 0), &mut note)))?;
        Some(seen)
    };
    covered.points.iter().map_while(run).collect()
}

/// Which callees are code under test. A function beside the properties is a part of them if it
/// gives no number, and no code under test calls it.
fn under_test(survey: &Survey, is_elsewhere: &[bool]) -> Vec<bool> {
    let is_property = |Spot { file, span }: &Spot| {
        file.text.get(span.start as usize..).is_some_and(|name| name.starts_with("prop_"))
    };
    let mut found = vec![false; survey.callees.len()];
    loop {
        let before = found.clone();
        for (position, callee) in survey.callees.iter().enumerate() {
            let is_called = callee.callers.iter().any(|&caller| found[caller]);
            let is_code = callee.gives_number || is_elsewhere[position] || is_called;
            found[position] = is_code && !is_property(&callee.name);
        }
        if found == before {
            return found;
        }
    }
}
