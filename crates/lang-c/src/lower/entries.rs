//! Lists the functions of a file, and lowers those that are wanted.

use std::sync::Arc;

use floatproof_ir::{Diagnostic, Severity};
use floatproof_lang::builder::{Builder, Frontend, LENGTHS};
use floatproof_lang::{Coverage, Entry, Header, Instance, Module, Obstacle, Request};

use super::tag::{Value, truth};
use super::{Lowerer, Notes};
use crate::Project;
use crate::syntax::Extent;
use crate::types::Kind;
use crate::unit::{Function, Unit};

/// What is tried for a pointer whose length nothing tells: vectors, then matrices.
const GUESSED_LENGTHS: [usize; 6] = [1, 2, 3, 4, 9, 16];

pub fn entries(project: &Project, unit: &Arc<Unit>, request: &Request<'_>, module: &mut Module) {
    let mut functions: Vec<_> = unit.declarations.functions.values().collect();
    functions.retain(|function| unit.place(Extent(function.name, function.name)).0 == 0);
    functions.sort_by_key(|function| function.name);
    let is_header = unit.output.files[0].path.extension().is_some_and(|it| it == "h");
    for function in functions {
        let name = unit.output.text(function.name).to_owned();
        let (span, is_property) =
            (unit.place(Extent(function.name, function.name)).1, name.starts_with("prop_"));
        let header =
            Header { name, span, is_property, is_public: is_header || !function.is_static };
        let mut entry = Entry::new(header);
        let whole = unit.place(function.extent).1;
        let error = module
            .diagnostics
            .iter()
            .find(|it| whole.start < it.span.end && it.span.start < whole.end);
        entry.obstacle = error.map(|it| Obstacle {
            reason: format!("it does not compile: {}", it.message),
            span: it.span,
        });
        if entry.obstacle.is_none() && (request.wanted)(&entry.header) {
            Job { project, unit, function, request }.lower(&mut entry, module);
        }
        module.entries.push(entry);
    }
    if module.diagnostics.is_empty() {
        warn_of_unread(unit, module);
    }
}

/// Valid code that the parser passed over may hold a function, which must not vanish unsaid.
fn warn_of_unread(unit: &Unit, module: &mut Module) {
    for failure in unit.declarations.failures.iter().take(1000) {
        if let (0, span) = unit.place(failure.extent) {
            let message = format!("this declaration was passed over: {}", failure.reason);
            module.diagnostics.push(Diagnostic {
                severity: Severity::Warning,
                span,
                message,
                help: None,
            });
        }
    }
}

struct Job<'a> {
    project: &'a Project,
    unit: &'a Arc<Unit>,
    function: &'a Function,
    request: &'a Request<'a>,
}

impl Job<'_> {
    fn lower(&self, entry: &mut Entry, module: &mut Module) {
        let mut notes = self.instance(entry, module, 1);
        if notes.has_count {
            for &length in &LENGTHS[1..] {
                let more = self.instance(entry, module, length);
                notes.flaw = notes.flaw.or(more.flaw);
                notes.assumptions.extend(more.assumptions);
            }
            entry.coverage = Coverage::Partial("other lengths were not checked".into());
        }
        for length in GUESSED_LENGTHS.into_iter().skip(1) {
            if notes.has_overrun && !notes.has_count {
                (entry.instances, entry.obstacle) = (Vec::new(), None);
                module.program.functions.pop();
                notes = self.instance(entry, module, length);
                notes
                    .guesses
                    .push(format!("each pointer to numbers is taken to point to {length}"));
            }
        }
        let is_broken = module.diagnostics.iter().any(|it| it.severity != Severity::Warning);
        let flaw =
            notes.flaw.or(is_broken.then(|| "the file does not compile, so no proof holds".into()));
        entry.coverage = flaw.map_or(entry.coverage.clone(), Coverage::Partial);
        notes.assumptions.sort_unstable();
        notes.assumptions.dedup();
        entry.assumptions = notes.assumptions.into_iter().map(String::from).collect();
        entry.guesses = notes.guesses;
    }

    fn instance(&self, entry: &mut Entry, module: &mut Module, length: usize) -> Notes {
        let Self { project, unit, function, request } = *self;
        let (outside, widened, expired, constants, arguments, accesses, notes) = Default::default();
        let (b, sources) =
            (Builder::new(request.cancel).following(request.plan), &mut module.sources);
        let mut lowerer = Lowerer {
            b,
            project,
            main: unit,
            sources,
            outside,
            widened,
            expired,
            constants,
            arguments,
            accesses,
            loops: 0,
            notes,
        };
        lowerer.b.at(entry.header.span);
        lowerer.trust("the program rounds to nearest and keeps subnormal numbers");
        let result = &function.signature.result;
        let outcome = lowerer.parameters(unit, function, length).and_then(|(values, buffers)| {
            let value = lowerer.inline(unit, function, &values)?;
            match result.kind {
                _ if !entry.header.is_property => lowerer.results(&value, result, &buffers),
                Kind::Void => Ok(Value::Unset),
                _ => lowerer.is_true(&value).map(truth),
            }
        });
        let finished = lowerer.finish(&entry.header, outcome, request.results, &mut module.program);
        let Lowerer { arguments, notes, .. } = lowerer;
        let label = if notes.has_count { format!("n = {length}") } else { String::new() };
        entry.instances.push(Instance {
            id: finished.id,
            label,
            arguments,
            result: finished.result,
        });
        entry.obstacle = entry.obstacle.take().or(finished.obstacle);
        notes
    }
}
