//! `check`: types, shapes and precisions only.

use floatproof_ir::ExprKind;
use floatproof_lang::{Entry, Instance, Obstacle, Results};

use crate::unit::{Demand, EntryId, Unit, Wanted};
use crate::{Batch, Label, Problem, Report, Signature};

/// Reads and type-checks the files, and runs nothing. With `signatures`, it lists each function's,
/// and what keeps a function from being lowered.
pub fn run(batch: &Batch, signatures: bool) -> Report {
    let wanted = if signatures { Wanted::All } else { Wanted::Properties };
    let demand = Demand { wanted, results: Results::Whole, shapes: true, ..Demand::PROPERTIES };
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
        report.problems.push(Problem::general("no source file was found"));
    }
    report
}

/// Errors in FPCore are listed as such, so a function that has one is left out here.
fn list(unit: &Unit) -> Vec<Signature> {
    let signature = |&id: &EntryId| {
        let Entry { header, instances, obstacle, guesses, .. } = &unit[id];
        (unit.checked.is_none() || !instances.is_empty()).then_some(())?;
        let label =
            |it: &Obstacle| Label { place: unit.source.place(it.span), text: it.reason.clone() };
        Some(Signature {
            file: unit.path.clone(),
            line: unit.source.line(header.span),
            function: header.name.clone(),
            text: instances.first().map(|instance| unit.signature(instance)).unwrap_or_default(),
            obstacle: obstacle.as_ref().map(label),
            is_partly_lowered: obstacle.is_some()
                && unit.checked.is_none()
                && instances.iter().any(|instance| has_known_run(unit, instance)),
            guesses: guesses.clone(),
        })
    };
    unit.selected.iter().filter_map(signature).collect()
}

/// Whether some path gives a result, or in a property an assertion, before it meets an unknown.
/// A front end writes nothing of a path after that.
fn has_known_run(unit: &Unit, instance: &Instance) -> bool {
    let function = &unit.program[instance.id];
    let mut asserts = false;
    function.body.walk(&mut |expr| asserts |= matches!(expr.kind, ExprKind::Assert(_)));
    if function.is_property { asserts } else { instance.result.is_some() }
}
