//! Finds the numbers that go into a call, and those that come out of it.

use floatproof_num::Context;
use rustc_hash::FxHashSet;

use super::{Plantable, View};
use crate::builder::control::Outcome;
use crate::builder::state::Fork;
use crate::builder::{Builder, Cell, Flow, Tag, Term, Value};
use crate::plan::Input;

/// How many numbers of one argument, and how deep in it, are taken for inputs.
const MAX_INPUTS: usize = 16;
const MAX_DEPTH: usize = 8;

/// A number among the arguments, and whether the callee has a copy of it.
type Visit<'a, 'c, T> = &'a mut dyn FnMut(&mut Builder<'c, T>, (Input, Term, Context, bool));
/// Gives the term to put in place of a number, if any.
type Alter<'a, 'c, T> = &'a mut dyn FnMut(&mut Builder<'c, T>, Term, Context) -> Flow<Option<Term>>;

pub(super) fn each_input<'c, F: Plantable<'c>>(
    this: &mut F,
    arguments: &[Value<F::Tag>],
    visit: Visit<'_, 'c, F::Tag>,
) -> Flow<()> {
    arguments.iter().enumerate().try_for_each(|(position, argument)| {
        Inputs { visit, left: MAX_INPUTS }.walk(this, argument, &[position], (0, true))
    })
}

struct Inputs<'a, 'c, T> {
    visit: Visit<'a, 'c, T>,
    left: usize,
}

impl<'c, T: Tag> Inputs<'_, 'c, T> {
    fn walk<F: Plantable<'c, Tag = T>>(
        &mut self,
        this: &mut F,
        value: &Value<T>,
        path: &[usize],
        (depth, is_copy): (usize, bool),
    ) -> Flow<()> {
        if self.left == 0 || depth > MAX_DEPTH {
            return Ok(());
        }
        this.builder().charge(1)?;
        let is_choice = this.builder().alternatives(value).len() > 1;
        let each = |this: &mut F, value: &Value<T>| {
            match (this.view(value)?, value) {
                (View::Number(_, term, context), _) => {
                    self.left = self.left.saturating_sub(1);
                    (self.visit)(this.builder(), (path.to_vec(), term, context, is_copy));
                }
                // A path would not tell the parts of one alternative from those of another.
                _ if is_choice => {}
                (View::Pointer(target), _) => self.walk(this, &target, path, (depth + 1, false))?,
                (View::Parts, Value::Reference(_, cell)) => {
                    let contents = this.builder().load(*cell);
                    self.walk(this, &contents, path, (depth + 1, false))?;
                }
                (View::Parts, _) => {
                    for (at, part) in value.parts().iter().enumerate().take(MAX_INPUTS) {
                        self.walk(this, part, &[path, &[at]].concat(), (depth + 1, is_copy))?;
                    }
                }
                (View::Other, _) => {}
            }
            Ok(Value::Unset)
        };
        this.split(value, each).map(drop)
    }
}

/// The start of a call.
#[derive(Clone, Copy)]
pub struct Start {
    fork: Fork,
    first_new: Cell,
}

impl<T: Tag> Builder<'_, T> {
    pub fn start(&self) -> Start {
        Start { fork: self.state.fork(), first_new: self.state.next_cell() }
    }

    /// Whether a cell that is older than the start has been written since.
    pub fn has_changed_since(&self, start: Start) -> bool {
        self.state.overwritten(start.fork).keys().any(|&cell| cell < start.first_new)
    }
}

impl Start {
    fn has_made<T: Tag>(self, builder: &Builder<'_, T>, cell: Cell) -> bool {
        cell >= self.first_new && !builder.globals.has_made(cell)
    }

    pub(super) fn has_changed_global<T: Tag>(self, builder: &Builder<'_, T>) -> bool {
        builder.state.overwritten(self.fork).keys().any(|&cell| builder.globals.has_made(cell))
    }
}

/// Offers `alter` each number that a call gives: those that it returns, or if none of them is a
/// float, those too that it has stored in its caller's cells.
pub(super) fn change_results<'c, F: Plantable<'c>>(
    this: &mut F,
    start: Start,
    result: &Value<F::Tag>,
    alter: Alter<'_, 'c, F::Tag>,
) -> Outcome<'c, F> {
    let stored = this.builder().state.overwritten(start.fork);
    let mut results = Results { start, alter, seen: FxHashSet::default(), has_float: false };
    let result = results.walk(this, result, &Value::Unset, 0)?.unwrap_or_else(|| result.clone());
    if !results.has_float {
        for (cell, old) in stored.into_iter().filter(|(cell, _)| *cell < start.first_new) {
            results.walk_cell(this, cell, &old, 0)?;
        }
    }
    Ok(result)
}

struct Results<'a, 'c, T> {
    start: Start,
    alter: Alter<'a, 'c, T>,
    seen: FxHashSet<Cell>,
    has_float: bool,
}

impl<'c, T: Tag> Results<'_, 'c, T> {
    /// The altered value, if anything was altered. What is still as in `old` is no result.
    fn walk<F: Plantable<'c, Tag = T>>(
        &mut self,
        this: &mut F,
        value: &Value<T>,
        old: &Value<T>,
        depth: usize,
    ) -> Flow<Option<Value<T>>> {
        if value.is(old) || depth > MAX_DEPTH {
            return Ok(None);
        }
        this.builder().charge(1)?;
        let mut is_altered = false;
        let whole = this.split(value, |this, value| {
            let new = self.walk_one(this, value, old, depth)?;
            is_altered |= new.is_some();
            Ok(new.unwrap_or_else(|| value.clone()))
        })?;
        Ok(is_altered.then_some(whole))
    }

    fn walk_one<F: Plantable<'c, Tag = T>>(
        &mut self,
        this: &mut F,
        value: &Value<T>,
        old: &Value<T>,
        depth: usize,
    ) -> Flow<Option<Value<T>>> {
        Ok(match (this.view(value)?, value) {
            (View::Number(tag, term, context), _) => {
                self.has_float |= context.format().is_some();
                (self.alter)(this.builder(), term, context)?.map(|new| Value::Scalar(tag, new))
            }
            (View::Parts, Value::Record(tag, parts)) => {
                let mut new = None;
                for (at, part) in parts.iter().enumerate() {
                    let old = old.parts().get(at).unwrap_or(&Value::Unset);
                    if let Some(part) = self.walk(this, part, old, depth + 1)? {
                        new.get_or_insert_with(|| parts.to_vec())[at] = part;
                    }
                }
                new.map(|parts| Value::record(tag.clone(), parts))
            }
            (View::Parts | View::Pointer(_), Value::Reference(_, cell))
                if self.start.has_made(this.builder(), *cell) =>
            {
                self.walk_cell(this, *cell, &Value::Unset, depth + 1)?;
                None
            }
            _ => None,
        })
    }

    fn walk_cell<F: Plantable<'c, Tag = T>>(
        &mut self,
        this: &mut F,
        cell: Cell,
        old: &Value<T>,
        depth: usize,
    ) -> Flow<()> {
        let contents = this.builder().load(cell);
        if self.seen.insert(cell)
            && let Some(new) = self.walk(this, &contents, old, depth)?
        {
            this.builder().store(cell, new);
        }
        Ok(())
    }
}
