//! `check`: types, shapes and precisions only.

use floatproof_lang::Header;

use crate::unit::{Demand, EntryId, Unit, Wanted};
use crate::{Batch, Problem, Report, Signature};

/// Reads and type-checks the files, and runs nothing. With `signatures`, it lists each function's.
pub fn run(batch: &Batch, signatures: bool) -> Report {
    let wanted = if signatures { Wanted::All } else { Wanted::Properties };
    let demand = Demand { wanted, shapes: true, ..Demand::PROPERTIES };
    let mut report = batch.run(demand, |position, unit| {
        if !batch.shard.holds(position) {
            return Report::default();
        }
        let signatures = if signatures { list(unit) } else { Vec::new() };
        Report { functions: Some(unit.selected.len()), signatures, ..Report::default() }
    });
    report.run.command = "check";
    report.functions.get_or_insert(0);
    if batch.file_count() == 0 && report.errors().next().is_none() {
        report.problems.push(Problem::general("no FPCore file was found"));
    }
    report
}

fn list(unit: &Unit) -> Vec<Signature> {
    let signature = |&entry: &EntryId| {
        let text = unit.checked.as_ref()?.signature(unit[entry].instances.first()?.id);
        let Header { name, span, .. } = &unit[entry].header;
        let (file, line) = (unit.path.clone(), unit.source.line(*span));
        Some(Signature { file, line, function: name.clone(), text })
    };
    unit.selected.iter().filter_map(signature).collect()
}
