//! The properties of one file: which functions they reach, and with what.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use floatproof_engine::Options;
use floatproof_ir::FunctionId;
use floatproof_lang::plan::{Input, Plan, Spot, Survey};

use super::code::{Code, Site};
use super::covered::Covered;
use super::watch::{Usage, Watch};
use crate::paths;
use crate::unit::EntryId;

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
                    let watch = Watch {
                        program: &probed.program,
                        id: probed.copies[&id],
                        original: id,
                        survey,
                        options,
                    };
                    for (probe, usage) in watch.usages(&covered) {
                        let (callee, input) = &survey.probes[probe];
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
