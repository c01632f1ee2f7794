//! Some functions of one file, as they are and with a bug in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use floatproof_ir::{Expr, ExprKind, Function, FunctionId, Parameter, Program, Span};
use floatproof_lang::Layout;
use floatproof_lang::plan::{Plan, Survey};

use super::fpcore;
use crate::paths;
use crate::range::Ranges;
use crate::unit::{EntryId, Unit};

/// What names a function in every file that reaches it: a canonical path, and where its name is.
pub type Site = (PathBuf, Span);

pub struct Code<'r> {
    /// Its `named` entries are lowered.
    pub unit: Unit,
    /// Canonical.
    pub file: PathBuf,
    pub surveys: HashMap<FunctionId, Survey>,
    /// The ranges that narrowed each entry.
    pub narrowed: HashMap<EntryId, Vec<String>>,
    ranges: &'r Ranges<'r>,
}

/// Some functions of a [`Code`], lowered again by a plan. The maps go by their ids there.
#[derive(Default)]
pub struct Variant {
    pub program: Program,
    /// An instance is missing if the plan changed what it takes.
    pub copies: HashMap<FunctionId, FunctionId>,
    pub results: HashMap<FunctionId, Option<Layout>>,
    pub surveys: HashMap<FunctionId, Survey>,
    /// Those that the plan has left with fewer inputs covered by instances.
    pub partial: Vec<EntryId>,
}

impl<'r> Code<'r> {
    /// `path` is that of `from`, or of a file that it imports.
    pub fn load(from: &Unit, path: &Path, names: Vec<String>, ranges: &'r Ranges<'r>) -> Self {
        let plan = Plan::survey(false);
        let mut unit = from.planned(path, names, &plan);
        let narrowed = narrow(&mut unit, ranges);
        let mut surveys: HashMap<_, _> = plan.into_surveys().into_iter().collect();
        if unit.checked.is_some() {
            let ids = unit.named.iter().flat_map(|&entry| unit.ids(entry));
            surveys.extend(ids.map(|id| (id, fpcore::survey(&unit, id).0)));
        }
        Self { unit, file: paths::absolute(path), surveys, narrowed, ranges }
    }

    pub fn site(&self, entry: EntryId) -> Site {
        (self.file.clone(), self.unit[entry].header.span)
    }

    pub fn variant(&self, entries: &[EntryId], plan: Plan) -> Variant {
        let own = &self.unit;
        if own.checked.is_some() {
            return fpcore::variant(own, entries.iter().flat_map(|&it| own.ids(it)), &plan);
        }
        let names = entries.iter().map(|&entry| own[entry].header.name.clone());
        let mut other = own.planned(&own.path, names.collect(), &plan);
        narrow(&mut other, self.ranges);
        let (mut variant, mut surveys) = (Variant::default(), plan.into_surveys());
        // A file that has changed since it was read may have other entries.
        for (&entry, new) in entries.iter().filter_map(|it| Some((it, other.entries.get(it.0)?))) {
            variant.partial.extend((new.coverage != own[entry].coverage).then_some(entry));
            for old in &own[entry].instances {
                let takes = |id, unit: &Unit| signature(&unit.program[id]);
                let mut alike = new.instances.iter();
                let Some(new) = alike.find(|it| takes(it.id, &other) == takes(old.id, own)) else {
                    continue;
                };
                variant.copies.insert(old.id, new.id);
                variant.results.insert(old.id, new.result.clone());
                variant.surveys.extend(surveys.remove(&new.id).map(|survey| (old.id, survey)));
            }
        }
        Variant { program: other.program, ..variant }
    }
}

fn signature(function: &Function) -> Vec<(String, floatproof_ir::Scalar)> {
    function
        .parameters
        .iter()
        .map(|Parameter { name, scalar, .. }| (name.clone(), *scalar))
        .collect()
}

fn narrow(unit: &mut Unit, ranges: &Ranges<'_>) -> HashMap<EntryId, Vec<String>> {
    let entries = unit.named.clone().into_iter();
    let each = |entry| {
        let ids = unit.ids(entry);
        (entry, ranges.narrow(unit, &ids))
    };
    entries.map(each).collect()
}

pub fn add(program: &mut Program, function: Function) -> FunctionId {
    program.functions.push(function);
    FunctionId(program.functions.len() as u32 - 1)
}

/// Copies functions from one program to another, with all that they call, and each once.
pub struct Linker<'p> {
    from: &'p Program,
    pub copies: HashMap<FunctionId, FunctionId>,
}

impl<'p> Linker<'p> {
    pub fn new(from: &'p Program) -> Self {
        Self { from, copies: HashMap::new() }
    }

    pub fn copy(&mut self, to: &mut Program, id: FunctionId) -> FunctionId {
        self.copy_edited(to, id, &mut |_, _| ())
    }

    pub fn copy_edited(
        &mut self,
        to: &mut Program,
        id: FunctionId,
        edit: &mut dyn FnMut(FunctionId, &mut Function),
    ) -> FunctionId {
        let (first, mut queue) = (to.functions.len(), Vec::new());
        let mut renumbered = |id, queue: &mut Vec<_>| {
            *self.copies.entry(id).or_insert_with(|| {
                queue.push(id);
                FunctionId((first + queue.len() - 1) as u32)
            })
        };
        let root = renumbered(id, &mut queue);
        while let Some(&id) = queue.get(to.functions.len() - first) {
            let mut function = self.from[id].clone();
            edit(id, &mut function);
            let Function { precondition, specification, example, body, .. } = &mut function;
            let examples = example.iter_mut().map(|(_, value)| value);
            for code in precondition.iter_mut().chain(specification).chain(examples).chain([body]) {
                code.rewrite(&mut |expr: &mut Expr| {
                    if let ExprKind::Call(callee, _) = &mut expr.kind {
                        *callee = renumbered(*callee, &mut queue);
                    }
                });
            }
            to.functions.push(function);
        }
        root
    }
}

/// Whether some run may go on for very long.
pub fn may_run_long(program: &Program) -> bool {
    let mut has_loop = false;
    for (position, function) in program.functions.iter().enumerate() {
        function.body.walk(&mut |expr| match expr.kind {
            ExprKind::While { .. } | ExprKind::For { .. } => has_loop = true,
            // Copies are numbered as they are met, so every cycle has a call backwards.
            ExprKind::Call(callee, _) => has_loop |= callee.0 as usize <= position,
            _ => {}
        });
    }
    has_loop
}
