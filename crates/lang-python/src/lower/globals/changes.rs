//! The steps that change a global after it is bound.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use floatproof_lang::Obstacle;
use floatproof_lang::builder::Flow;
use ruff_python_ast::Stmt;
use rustc_hash::FxHashSet;

use super::Nature;
use crate::lower::names::Set;
use crate::lower::steps::{Action, Outline};
use crate::lower::workspace::Source;
use crate::lower::{Lowerer, Tag, Value};

/// The names through which an object may be reached, and the steps that read one of them.
#[derive(Default)]
struct Watch<'c> {
    names: Set<'c>,
    seen: FxHashSet<usize>,
    pending: BTreeSet<usize>,
}

impl<'c> Watch<'c> {
    fn add(&mut self, outline: &Outline<'c>, name: &'c str) -> bool {
        let is_new = self.names.insert(name);
        let readers = outline.readers.get(name).filter(|_| is_new).into_iter().flatten();
        self.pending.extend(readers.filter(|&&step| self.seen.insert(step)));
        is_new
    }
}

impl<'c> Lowerer<'c> {
    pub(in crate::lower) fn nature(&mut self, value: &Value) -> Flow<Nature> {
        let (mut pending, mut seen, mut classes) =
            (vec![value.clone()], FxHashSet::default(), Vec::new());
        let has_nonlocal = self.globals.touched.iter().any(|source| source.outline.has_nonlocal);
        let mut is_mutable = false;
        while let Some(part) = pending.pop() {
            self.b.charge(1)?;
            match part {
                Value::Record(Tag::Iterator(_), _) => {
                    return Err(self.unmodelled("an iterator in a global"));
                }
                Value::Reference(Tag::Variable, cell) if !has_nonlocal => {
                    pending.extend(seen.insert(cell).then(|| self.b.load(cell)));
                }
                Value::Reference(..) => is_mutable = true,
                Value::Atom(Tag::Class(class)) if !classes.contains(&class.index) => {
                    classes.push(class.index);
                    let lineage = self.classes[class.index].lineage.iter();
                    pending.extend(lineage.map(|&base| self.b.load(self.classes[base].namespace)));
                }
                Value::Choice(_) => pending.extend(self.b.alternatives(&part)),
                _ => pending.extend(part.parts().iter().filter(|it| it.term().is_none()).cloned()),
            }
        }
        Ok(match value.tag() {
            _ if is_mutable => Nature::Mutable,
            _ if !classes.is_empty() => Nature::Class,
            Some(Tag::Function(_)) => Nature::Function,
            _ => Nature::Constant,
        })
    }

    /// Runs the steps that may assign to an attribute of a function or a class.
    pub(super) fn run_plain_changes(
        &mut self,
        source: &Rc<Source<'c>>,
        name: &str,
        nature: Nature,
        range: Range<usize>,
    ) -> Result<(), Obstacle> {
        for &position in source.outline.readers.get(name).into_iter().flatten() {
            let step = &source.outline.steps[position];
            if !(step.changes.contains(name)
                || nature == Nature::Class && step.passes.contains(name))
            {
                continue;
            }
            if range.contains(&position) {
                self.run_if_reached(source, position)?;
            } else if position > range.end && nature == Nature::Class {
                self.check_order(source, name, position)?;
            }
        }
        Ok(())
    }

    /// Runs each step between `binder` and `end` that may change what a name leads to.
    ///
    /// A step reaches an object only through a name that it reads, or that a function which it
    /// calls reads. So watching the names that each reader binds finds every alias made later, and
    /// watching those that a step which has run did read finds every earlier one.
    pub(super) fn run_all_changes(
        &mut self,
        source: &Rc<Source<'c>>,
        name: &'c str,
        binder: usize,
        end: usize,
    ) -> Result<(), Obstacle> {
        let (outline, mut watch, mut readers) = (&source.outline, Watch::default(), Vec::new());
        self.watch_back(source, vec![name], &mut watch);
        while let Some(position) = watch.pending.pop_first() {
            let step = &outline.steps[position];
            let is_due = binder < position && position < end;
            let is_definition =
                matches!(step.action, Action::Run(Stmt::FunctionDef(_) | Stmt::ClassDef(_)));
            readers.extend((is_due && !step.has_effect && !is_definition).then_some(position));
            let run = match position {
                _ if position > end => self.check_order(source, name, position).map(|()| None)?,
                _ if is_due && step.has_effect => {
                    // They must see the object before it changes. If one fails, it binds nothing.
                    for reader in readers.drain(..) {
                        drop(self.run_if_reached(source, reader));
                    }
                    match self.run_if_reached(source, position)? {
                        None => continue,
                        run => run,
                    }
                }
                _ => None,
            };
            let is_number =
                |name| run.as_ref().and_then(|it| it.values.get(name)?.term()).is_some();
            for bound in step.binds.iter().filter(|&&bound| !is_number(bound)) {
                watch.add(outline, bound);
            }
            self.watch_back(source, run.map(|it| it.uses.clone()).unwrap_or_default(), &mut watch);
        }
        Ok(())
    }

    /// Watches some names, and those that their values were made from.
    fn watch_back(&self, source: &Source<'c>, mut names: Vec<&'c str>, watch: &mut Watch<'c>) {
        while let Some(name) = names.pop() {
            let is_new = watch.add(&source.outline, name);
            for &step in source.outline.binders.get(name).filter(|_| is_new).into_iter().flatten() {
                if let Some(Some(Ok(run))) = self.globals.runs.get(&(source.id, step)) {
                    names.extend(&run.uses);
                }
            }
        }
    }

    /// Fails if a step that comes after a read of a name has already changed something.
    fn check_order(&self, source: &Source<'c>, name: &str, later: usize) -> Result<(), Obstacle> {
        match self.globals.runs.get(&(source.id, later)) {
            Some(Some(Ok(run))) if run.has_changed_one => {
                let reason = format!("the global `{name}` changes after it is used here");
                Err(Obstacle { reason, span: self.b.span })
            }
            _ => Ok(()),
        }
    }
}
