//! What holds on the present path: the contents of cells, and the conditions that led here.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Hole;
use super::term::Operation;
use super::{Builder, Tag, Term, Value};

/// A variable or an object of the source program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell(u32);

pub(super) type Facts = FxHashMap<Term, bool>;

#[derive(Clone)]
enum Change<T> {
    Allocate {
        cell: Cell,
        is_local: bool,
    },
    /// With the value that it replaced.
    Write(Cell, Value<T>),
    Learn(Term),
}

#[derive(Clone)]
pub(super) struct State<T> {
    cells: Vec<Value<T>>,
    facts: Facts,
    /// Every change on this path, so that it can be taken back.
    trail: Vec<Change<T>>,
    /// What else is known once a truth value that was merged is known to be false, or true.
    pub implications: FxHashMap<(Term, bool), Vec<(Term, bool)>>,
}

/// A point on the present path.
#[derive(Clone, Copy)]
pub(super) struct Fork(usize);

/// The end of one path from a [`Fork`].
#[derive(Clone)]
pub(super) struct Arrival<T> {
    /// The last statement of the path.
    pub hole: Hole,
    /// What it left in the cells that it changed or made, but for its locals.
    pub writes: BTreeMap<Cell, Value<T>>,
    /// The cells that it made.
    pub made: FxHashSet<Cell>,
    pub facts: Facts,
    pub value: Value<T>,
}

/// A path that was set aside.
pub(super) struct Suspended<T> {
    facts: Facts,
    trail: Vec<Change<T>>,
}

impl<T: Tag> State<T> {
    pub fn new() -> Self {
        let (facts, implications) = Default::default();
        Self { cells: Vec::new(), facts, trail: Vec::new(), implications }
    }

    pub fn fork(&self) -> Fork {
        Fork(self.trail.len())
    }

    /// Cells are ordered by their age.
    pub fn next_cell(&self) -> Cell {
        Cell(self.cells.len() as u32)
    }

    /// What each cell that was written since `fork` held before.
    pub fn overwritten(&self, fork: Fork) -> BTreeMap<Cell, Value<T>> {
        let written = self.trail[fork.0..].iter().rev().filter_map(|change| match change {
            Change::Write(cell, old) => Some((*cell, old.clone())),
            _ => None,
        });
        written.collect()
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    /// The conditions that the path has found true.
    pub fn truths(&self) -> impl Iterator<Item = Term> + '_ {
        self.facts.iter().filter(|(_, holds)| **holds).map(|(term, _)| *term)
    }

    pub fn undo(&mut self, fork: Fork) {
        for change in self.trail.drain(fork.0..).rev() {
            match change {
                Change::Allocate { cell, .. } => self.cells[cell.0 as usize] = Value::Unset,
                Change::Write(cell, old) => self.cells[cell.0 as usize] = old,
                Change::Learn(term) => drop(self.facts.remove(&term)),
            }
        }
    }

    pub fn set(&mut self, cell: Cell, value: Value<T>) {
        let old = std::mem::replace(&mut self.cells[cell.0 as usize], value);
        self.trail.push(Change::Write(cell, old));
    }

    /// Sets a cell that was made on a path which has been taken back, and now goes on.
    pub fn revive(&mut self, cell: Cell, value: Value<T>) {
        self.trail.push(Change::Allocate { cell, is_local: false });
        self.cells[cell.0 as usize] = value;
    }

    pub fn arrival(&self, fork: Fork, hole: Hole, value: Value<T>) -> Arrival<T> {
        let (writes, made, facts) = Default::default();
        let mut arrival = Arrival { hole, writes, made, facts, value };
        let mut locals = FxHashSet::default();
        for change in &self.trail[fork.0..] {
            let cell = match *change {
                Change::Allocate { cell, is_local } => {
                    if is_local { &mut locals } else { &mut arrival.made }.insert(cell);
                    cell
                }
                Change::Write(cell, _) => cell,
                Change::Learn(term) => {
                    arrival.facts.insert(term, self.facts[&term]);
                    continue;
                }
            };
            if !locals.contains(&cell) {
                arrival.writes.entry(cell).or_insert_with(|| self.cells[cell.0 as usize].clone());
            }
        }
        arrival
    }

    /// Goes back to the start of the function, in a way that [`Self::resume`] reverses.
    pub fn suspend(&mut self) -> Suspended<T> {
        let mut trail = std::mem::take(&mut self.trail);
        trail.iter_mut().rev().for_each(|change| self.exchange(change));
        Suspended { facts: std::mem::take(&mut self.facts), trail }
    }

    /// Makes the changes since [`Self::suspend`] permanent. It returns false if the path that was
    /// set aside had changed one of the same cells, and so has seen the wrong contents.
    pub fn resume(&mut self, Suspended { facts, mut trail }: Suspended<T>) -> bool {
        let written = |change: &Change<T>| match change {
            Change::Write(cell, _) => Some(*cell),
            _ => None,
        };
        let permanent: FxHashSet<Cell> = self.trail.iter().filter_map(written).collect();
        let is_apart = !trail.iter().filter_map(written).any(|cell| permanent.contains(&cell));
        trail.iter_mut().for_each(|change| self.exchange(change));
        (self.facts, self.trail) = (facts, trail);
        is_apart
    }

    fn exchange(&mut self, change: &mut Change<T>) {
        if let Change::Write(cell, other) = change {
            std::mem::swap(&mut self.cells[cell.0 as usize], other);
        }
    }

    fn allocate(&mut self, value: Value<T>, is_local: bool) -> Cell {
        let cell = self.next_cell();
        self.cells.push(value);
        self.trail.push(Change::Allocate { cell, is_local });
        cell
    }
}

impl<T: Tag> Builder<'_, T> {
    /// A cell that lasts: an object, or a variable that a closure may take away.
    pub fn allocate(&mut self, value: Value<T>) -> Cell {
        let cell = self.state.allocate(value, false);
        self.globals.note(cell);
        cell
    }

    /// A cell that is unset again once the branch, scope, call or trip that made it has ended.
    /// It costs nothing where paths join.
    pub fn local(&mut self, value: Value<T>) -> Cell {
        self.state.allocate(value, true)
    }

    pub fn load(&self, cell: Cell) -> Value<T> {
        self.state.cells[cell.0 as usize].clone()
    }

    pub fn store(&mut self, cell: Cell, value: Value<T>) {
        self.note_store(cell);
        self.state.set(cell, value);
    }

    /// Whether a condition holds, if it is a constant or the present path has decided it.
    pub fn known_truth(&self, term: Term) -> Option<bool> {
        self.truth_given(term, &self.state.facts)
    }

    fn truth_given(&self, term: Term, facts: &Facts) -> Option<bool> {
        let fact = |term| facts.get(&term).or_else(|| self.state.facts.get(&term)).copied();
        match &self.terms[term].operation {
            Operation::Truth(holds) => Some(*holds),
            Operation::Not => fact(self.terms[term].operands[0]).map(|holds| !holds),
            _ => fact(term),
        }
    }

    /// The values that a choice may have on this path, or else the value itself.
    pub fn alternatives(&self, value: &Value<T>) -> Vec<Value<T>> {
        self.possible(value, &self.state.facts).into_iter().map(|(_, it)| it.clone()).collect()
    }

    /// The alternatives that some further facts leave. There is always one, though a path whose
    /// facts contradict each other has no run.
    pub(super) fn possible<'v>(
        &self,
        value: &'v Value<T>,
        facts: &Facts,
    ) -> Vec<(Term, &'v Value<T>)> {
        let mut all = value.guarded();
        let first = all[0].1;
        let certain = all.iter().find(|(guard, _)| self.truth_given(*guard, facts) == Some(true));
        if let Some(&(_, value)) = certain {
            return vec![(Term::TRUE, value)];
        }
        all.retain(|(guard, _)| self.truth_given(*guard, facts).is_none());
        match all[..] {
            [] => vec![(Term::TRUE, first)],
            [(_, only)] => vec![(Term::TRUE, only)],
            _ => all,
        }
    }

    /// Records that a condition has this value on the present path, and what follows from that.
    pub(super) fn learn(&mut self, term: Term, holds: bool) {
        let mut pending = vec![(term, holds)];
        while let Some((term, holds)) = pending.pop() {
            let definition = &self.terms[term];
            if let Operation::Not = definition.operation {
                pending.push((definition.operands[0], !holds));
                continue;
            }
            if self.known_truth(term).is_some() {
                continue;
            }
            self.state.facts.insert(term, holds);
            self.state.trail.push(Change::Learn(term));
            if let (Operation::And, true) | (Operation::Or, false) = (&definition.operation, holds)
            {
                pending.extend(definition.operands.iter().map(|&operand| (operand, holds)));
            }
            pending.extend(self.state.implications.get(&(term, holds)).into_iter().flatten());
        }
    }

    /// Ends the present path, with its changes since `fork`.
    pub(super) fn arrive(&mut self, fork: Fork, value: Value<T>) -> Arrival<T> {
        self.steps += (self.state.trail.len() - fork.0) / 16;
        self.state.arrival(fork, self.code.hole(), value)
    }

    pub(super) fn suspend(&mut self) -> Suspended<T> {
        self.steps += self.state.trail.len() / 64;
        self.state.suspend()
    }
}
