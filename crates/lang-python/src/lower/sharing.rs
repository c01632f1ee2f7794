//! Inputs that may be one object. Each is made apart, so a proof says where that can matter.

use std::mem::discriminant;

use floatproof_lang::builder::Cell;
use rustc_hash::FxHashMap;

use super::globals::Nature;
use super::{Lowerer, Tag, Value};

const APART: &str = "No argument shares an object with another, or with a global.";

#[derive(Default)]
pub(super) struct Sharing {
    /// The objects in the arguments that can change.
    objects: FxHashMap<Cell, Tag>,
    /// Whether one was told from another object by its identity, and from another of them.
    is_identified: bool,
    are_told_apart: bool,
}

impl Sharing {
    /// Notes that `is` found two objects to differ.
    pub fn tell_apart(&mut self, cells: [Cell; 2]) {
        let [a, b] = cells.map(|cell| self.objects.contains_key(&cell));
        self.is_identified |= a || b;
        self.are_told_apart |= a && b;
    }
}

impl Lowerer<'_> {
    pub(super) fn watch_argument(&mut self, argument: &Value) {
        let mut pending = vec![argument.clone()];
        while let Some(value) = pending.pop() {
            match value {
                Value::Reference(tag, cell) => {
                    if self.sharing.objects.insert(cell, tag).is_none() {
                        self.b.watch(cell);
                        pending.push(self.b.load(cell));
                    }
                }
                Value::Choice(_) => pending.extend(self.b.alternatives(&value)),
                _ => pending.extend(value.parts().iter().filter(|it| it.term().is_none()).cloned()),
            }
        }
    }

    /// Two objects with equal contents act as one does, unless one changes or `is` sees them.
    pub(super) fn trust_separate_arguments(&mut self) {
        let Sharing { objects, is_identified, are_told_apart } = &self.sharing;
        let has_global = self.globals.taken.iter().any(|it| it.2 == Nature::Mutable);
        let has_twin =
            |cell, tag| objects.iter().any(|it| it.0 != cell && self.may_be_one(tag, it.1));
        let mut changed = objects.iter().filter(|(cell, _)| self.b.was_changed(**cell));
        if *are_told_apart
            || *is_identified && has_global
            || changed.any(|(cell, tag)| has_global || has_twin(cell, tag))
        {
            self.trust(APART);
        }
    }

    fn may_be_one(&self, a: &Tag, b: &Tag) -> bool {
        let (Tag::Instance(a), Tag::Instance(b)) = (a, b) else {
            return discriminant(a) == discriminant(b);
        };
        let descends = |class: usize, base| self.classes[class].lineage.contains(&base);
        descends(a.index, b.index) || descends(b.index, a.index)
    }
}
