//! `mutate`: plants bugs, and reports which of them the properties catch.

mod bugs;
mod code;
mod covered;
mod difference;
mod emit;
mod fpcore;
mod hunt;
mod kind;
mod project;
mod suite;
pub(crate) mod syntax;
mod target;
mod trial;
mod watch;

use std::path::PathBuf;

use floatproof_engine::{Options, Smt};
use floatproof_ir::{FunctionId, Program};
use floatproof_lang::Results;
use floatproof_lang::plan::{Bug, Edit, Plan};
use rayon::prelude::*;

use self::code::Code;
use self::hunt::Hunt;
pub use self::kind::{Kind, Width};
use self::project::Project;
use self::suite::Suite;
use self::target::Target;
use crate::range::Ranges;
use crate::unit::{Demand, EntryId, Unit, Wanted};
use crate::{Batch, Problem, Range, Report};

pub(crate) const DEMAND: Demand =
    Demand { wanted: Wanted::All, results: Results::Whole, ..Demand::FUNCTIONS };

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// For each property on each mutant. The seed places the bugs too.
    pub options: Options,
    pub ranges: Vec<Range>,
    pub kinds: Vec<Kind>,
    pub widths: Vec<Width>,
    /// The most mutants of one function.
    pub count: usize,
    /// A folder to write each mutant into, as FPCore.
    pub emit: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        let mut options = Options::default();
        (options.effort, options.smt) = (0.02, Smt::Off);
        let (kinds, widths) = (Kind::ALL.into(), vec![Width::WIDEST]);
        Self { options, ranges: Vec::new(), kinds, widths, count: 24, emit: None }
    }
}

pub fn run(batch: &Batch, settings: &Settings) -> Report {
    if let Some(folder) = &settings.emit
        && let Err(error) = std::fs::create_dir_all(folder)
    {
        return Report::of(Problem::in_file(folder, format!("cannot make this folder: {error}")));
    }
    let mut settings = settings.clone();
    settings.options.cancel = batch.cancel.clone();
    let ranges = Ranges::new(&settings.ranges);
    let project = Project::new(batch, &settings, &ranges);
    let mut report = batch.run(DEMAND, |position, unit| project.add(position, unit));
    report.run.command = "mutate";
    project.finish(&mut report);
    report
}

/// Which of some bugs in a function each property catches: a row for each property, and a column
/// for each bug. The bugs are those of `mutate --count COUNT` with the same seed, but that the
/// ranges narrow the function alone. It only samples.
pub(crate) fn catches(
    unit: &Unit,
    function: EntryId,
    properties: &[EntryId],
    (count, ranges): (usize, &[Range]),
    options: &Options,
) -> Vec<Vec<bool>> {
    let (ranges, none) = (Ranges::new(ranges), Ranges::new(&[]));
    let name = |&entry: &EntryId| unit[entry].header.name.clone();
    let home = Code::load(unit, &unit.path, vec![name(&function)], &ranges);
    let code = Code::load(unit, &unit.path, properties.iter().map(name).collect(), &none);
    let suites = [Suite::new(code, properties.to_vec(), options)];
    let target = Target::new(&home, function, &suites, options);
    let settings = Settings { options: options.clone(), count, ..Settings::default() };
    let column = |planted| Hunt::new(&target, &suites[0], planted, options).each(properties);
    let columns: Vec<_> = bugs::choose(&target, &settings).par_iter().map(column).collect();
    (0..properties.len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

/// Some properties with the results of a function marked by [`Edit::Opaque`]. One that has
/// several instances has no id.
pub(crate) fn opaque(
    unit: &Unit,
    function: EntryId,
    properties: &[EntryId],
) -> (Program, Vec<Option<FunctionId>>) {
    let ranges = Ranges::new(&[]);
    let names = properties.iter().map(|&entry| unit[entry].header.name.clone());
    let code = Code::load(unit, &unit.path, names.collect(), &ranges);
    let (file, span) = code.site(function);
    let variant = code.variant(properties, Plan::Plant(file, Bug { span, edit: Edit::Opaque }));
    let id = |&entry: &EntryId| match code.unit.ids(entry)[..] {
        [only] => variant.copies.get(&only).copied(),
        _ => None,
    };
    let ids = properties.iter().map(id).collect();
    (variant.program, ids)
}

#[cfg(test)]
mod tests;
