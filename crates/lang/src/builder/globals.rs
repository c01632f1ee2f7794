//! Which definition of a global made each cell, and who changes it afterwards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Statement;
use super::{Builder, Cell, Tag};

#[derive(Clone, Default)]
pub(super) struct Globals {
    makers: FxHashMap<Cell, usize>,
    count: usize,
    /// Each definition that has changed a cell, with the other one that made it.
    changes: FxHashSet<(usize, usize)>,
    /// The innermost definition that is being lowered.
    current: Option<Definition>,
    are_sealed: bool,
    /// The cells that are watched, and whether any path has stored to each.
    watched: FxHashMap<Cell, bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    id: usize,
    has_changed_another: bool,
}

impl Globals {
    /// Starts a definition, and returns the one around it for [`Self::leave`].
    pub fn enter(&mut self) -> Option<Definition> {
        self.count += 1;
        self.current.replace(Definition { id: self.count, has_changed_another: false })
    }

    pub fn leave(&mut self, around: Option<Definition>) {
        self.current = around;
    }

    pub fn has_made(&self, cell: Cell) -> bool {
        self.makers.contains_key(&cell)
    }

    pub fn note(&mut self, cell: Cell) {
        self.makers.extend(self.current.map(|definition| (cell, definition.id)));
    }
}

impl<T: Tag> Builder<'_, T> {
    /// Makes a run unknown once it changes what [`super::Frontend::hoisted`] made, since the next
    /// run would then start from another state.
    pub fn seal_globals(&mut self) {
        self.globals.are_sealed = true;
    }

    /// Makes every run unknown, since a global has turned out not to be what it was taken for.
    pub fn disown(&mut self, reason: String) {
        self.code.prelude.insert(0, Statement::Unknown(reason, self.span));
    }

    /// Whether the definition that is being hoisted has changed a cell that another one made.
    pub fn has_changed_a_global(&self) -> bool {
        self.globals.current.is_some_and(|definition| definition.has_changed_another)
    }

    /// A number for the definition that is being hoisted.
    pub fn definition(&self) -> Option<usize> {
        self.globals.current.map(|definition| definition.id)
    }

    /// Each definition that has changed a cell, even if it then failed, and the one that made it.
    pub fn changes_between_definitions(&self) -> impl Iterator<Item = (usize, usize)> {
        self.globals.changes.iter().copied()
    }

    pub fn watch(&mut self, cell: Cell) {
        self.globals.watched.insert(cell, false);
    }

    /// Whether any path has stored to a cell since [`Self::watch`].
    pub fn was_changed(&self, cell: Cell) -> bool {
        self.globals.watched.get(&cell) == Some(&true)
    }

    pub(super) fn note_store(&mut self, cell: Cell) {
        self.globals.watched.entry(cell).and_modify(|is_changed| *is_changed = true);
        match (self.globals.makers.get(&cell), &mut self.globals.current) {
            (Some(&maker), Some(current)) if maker != current.id => {
                current.has_changed_another = true;
                self.globals.changes.insert((current.id, maker));
            }
            (Some(_), None) if self.globals.are_sealed => {
                let reason = "it changes an object that outlives the call";
                self.code.push(Statement::Unknown(reason.into(), self.span));
            }
            _ => {}
        }
    }
}
