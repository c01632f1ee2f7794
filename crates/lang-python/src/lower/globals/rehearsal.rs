//! The changes to globals that names do not show: through an alias of a class, an instance or a
//! subclass, through a function of another module, or by an operator.
//!
//! All the steps of a module that may have an effect are lowered once, apart from any function, to
//! see whose objects they change. A function that used such an object without that step is unknown.

use std::rc::Rc;

use ruff_python_ast::Stmt;

use super::Nature;
use crate::lower::Lowerer;
use crate::lower::guesses::Guesses;
use crate::lower::inputs::Sizes;
use crate::lower::steps::Action;
use crate::lower::workspace::Source;

/// So that one long statement neither slows every function nor hides the statements after it.
const WORK_PER_STEP: usize = 40_000;

/// A step of a module changes an object that another step made.
pub(in crate::lower) struct Change {
    step: usize,
    /// Its module and its position there.
    maker: (usize, usize),
}

impl<'c> Lowerer<'c> {
    /// A global that was used, though a step that did not run changes it.
    pub(in crate::lower) fn stale_name(&self) -> Option<&'c str> {
        let can_change = |nature: &Nature| matches!(nature, Nature::Class | Nature::Mutable);
        if !self.globals.taken.iter().any(|(_, _, nature)| can_change(nature)) {
            return None;
        }
        self.globals.touched.iter().chain(&self.bystanders()).find_map(|source| {
            self.changes_by(source).iter().filter_map(|change| self.missed(source, change)).min()
        })
    }

    fn missed(&self, source: &Source<'c>, change: &Change) -> Option<&'c str> {
        let has_run = |key| matches!(self.globals.runs.get(&key), Some(Some(Ok(_))));
        if !has_run(change.maker) || has_run((source.id, change.step)) {
            return None;
        }
        let home = self.globals.touched.iter().find(|it| it.id == change.maker.0)?;
        let maker = &home.outline.steps[change.maker.1];
        // Names do show these. The step was left out because it comes after every use.
        let is_watched = home.id == source.id
            && source.outline.steps[change.step].has_effect
            && !matches!(maker.action, Action::Run(Stmt::ClassDef(_)));
        let name = maker.binds.iter().chain(&maker.changes).min();
        (!is_watched).then(|| name.copied().unwrap_or("a global"))
    }

    fn changes_by(&self, source: &Rc<Source<'c>>) -> Rc<[Change]> {
        let mut known = self.workspace.changes.borrow_mut();
        known.entry(source.id).or_insert_with(|| self.rehearse(source)).clone()
    }

    fn rehearse(&self, source: &Rc<Source<'c>>) -> Rc<[Change]> {
        let guesses = Guesses::new(Default::default());
        let mut lower = Self::new(source, &self.workspace, "", guesses, Sizes::new(0));
        for (position, _) in source.outline.steps.iter().enumerate().filter(|(_, it)| it.may_act())
        {
            lower.b.ration(WORK_PER_STEP);
            drop(lower.run_if_reached(source, position));
        }
        let change = |(changer, maker)| {
            let &(module, step) = lower.globals.definitions.get(&changer)?;
            let &maker = lower.globals.definitions.get(&maker)?;
            (module == source.id).then_some(Change { step, maker })
        };
        lower.b.changes_between_definitions().filter_map(change).collect()
    }
}
