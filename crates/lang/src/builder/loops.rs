//! Loops: unrolled while their end is known, and then written once for all remaining trips.
//!
//! To write a trip once, the state at its head must stand for the state at the head of every
//! later trip. It does if a trip changes no shape, and each scalar that it changes is a variable
//! that the end of the trip sets. Trials find those scalars. Where shapes go on changing, trips
//! are unrolled to a limit, and a run that goes further is unknown: none is cut short.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Statement;
use super::state::{Arrival, Fork};
use super::{Builder, Cell, Flow, Frontend, Left, Tag, Term, Value};

/// A loop whose own test is known is unrolled for this many trips and statements, ...
const UNROLLED: (usize, usize) = (4096, 20_000);
/// ... or for this many if some runs leave it early.
const UNROLLED_WITH_EXITS: (usize, usize) = (16, 2_000);
/// A loop that cannot be kept is followed for this many trips with exits, ...
const FOLLOWED_TRIPS: usize = 17;
/// ... unless it has taken this many steps.
const FOLLOWED_STEPS: usize = 20_000;

type Trip<'a, F> = &'a mut dyn FnMut(&mut F) -> Flow<()>;

pub(super) fn repeat<'c, F: Frontend<'c>>(this: &mut F, trip: Trip<'_, F>) -> Left {
    let builder = this.builder();
    let (start, written, span) = (builder.state.fork(), builder.code.written, builder.span);
    let steps = builder.work();
    let (mut trips, mut undecided, mut next_attempt) = (0, 0, 0);
    loop {
        let jumps = this.builder().jump_counts();
        if let Err(left) = this.scope(|this, _| trip(this).map(|()| Value::Unset)) {
            return left;
        }
        let builder = this.builder().at(span);
        (trips, undecided) = (trips + 1, undecided + usize::from(builder.jump_counts() != jumps));
        let growth = builder.code.written - written;
        let is_past = |count, (most, most_growth)| count >= most || growth >= most_growth;
        let is_counted = builder.targets.last().is_some_and(|it| it.is_counted);
        let is_long = match undecided {
            0 => is_past(trips, UNROLLED),
            _ => !is_counted || is_past(undecided, UNROLLED_WITH_EXITS),
        };
        if is_long && trips >= next_attempt {
            this.builder().kept_loops += 1;
            let kept = keep(this, start, trip);
            this.builder().kept_loops -= 1;
            if let Some(left) = kept {
                return left;
            }
            next_attempt = trips + 1 + trips / 2;
        }
        let is_costly = trips > 2 && this.builder().work() - steps > FOLLOWED_STEPS;
        if undecided > 0 && !is_counted && (undecided >= FOLLOWED_TRIPS || is_costly) {
            let reason = format!("a loop changes the type or length of a value past trip {trips}");
            return this.builder().at(span).unknown(reason);
        }
    }
}

/// A point that lowering can go back to.
struct Mark {
    fork: Fork,
    statements: usize,
    jumps: Vec<usize>,
}

impl<T: Tag> Builder<'_, T> {
    /// Whether what is lowered now may run many times.
    pub fn is_in_kept_loop(&self) -> bool {
        self.kept_loops > 0
    }

    fn jump_counts(&self) -> Vec<usize> {
        self.targets.iter().map(|pending| pending.arrivals.len()).collect()
    }

    fn mark(&self) -> Mark {
        let (fork, statements) = (self.state.fork(), self.code.block.len());
        Mark { fork, statements, jumps: self.jump_counts() }
    }

    fn go_back(&mut self, mark: &Mark) {
        self.state.undo(mark.fork);
        self.code.block.truncate(mark.statements);
        let pending = self.targets.iter_mut().zip(&mark.jumps);
        pending.for_each(|(pending, &count)| pending.arrivals.truncate(count));
    }
}

/// Writes the remaining trips as a loop, or else changes nothing.
fn keep<'c, F: Frontend<'c>>(this: &mut F, start: Fork, trip: Trip<'_, F>) -> Option<Left> {
    let builder = this.builder();
    let (before, span) = (builder.mark(), builder.span);
    let so_far = builder.arrive(start, Value::Unset);
    let mut carried = FxHashSet::default();
    loop {
        let (head, outer) = (this.builder().mark(), this.builder().code.open());
        let outcome = trip(this);
        let builder = this.builder().at(span);
        let end = outcome.map(|()| builder.arrive(head.fork, Value::Unset));
        let body = builder.code.close(outer);
        let Ok(end) = end else {
            builder.code.block.extend(body);
            return Some(Left(()));
        };
        builder.state.undo(head.fork);
        let count = carried.len();
        let widened = Fit::new(builder, &so_far, &end, &mut carried).state();
        if widened.is_some() && carried.len() == count {
            return Some(builder.leave(Statement::Loop(body, span)));
        }
        let Some(widened) = widened else {
            builder.go_back(&before);
            return None;
        };
        builder.go_back(&head);
        widened.into_iter().for_each(|(cell, value)| builder.state.set(cell, value));
    }
}

/// Matches the state at the end of a trip with the present one, which is that at its head.
///
/// An object that the loop has made may be matched with another that it made, one to one. Only
/// cells that the loop has changed can lead to such objects, so every name of one is seen here.
struct Fit<'a, 'c, T> {
    builder: &'a mut Builder<'c, T>,
    /// The trips that were unrolled. Its hole gives the loop's variables their first values.
    so_far: &'a Arrival<T>,
    end: &'a Arrival<T>,
    carried: &'a mut FxHashSet<Term>,
    /// For each cell at the head, the cell that plays its part at the end.
    successors: FxHashMap<Cell, Cell>,
    taken: FxHashSet<Cell>,
    pending: Vec<Cell>,
}

impl<'a, 'c, T: Tag> Fit<'a, 'c, T> {
    fn new(
        builder: &'a mut Builder<'c, T>,
        so_far: &'a Arrival<T>,
        end: &'a Arrival<T>,
        carried: &'a mut FxHashSet<Term>,
    ) -> Self {
        let (successors, taken, pending) = Default::default();
        Self { builder, so_far, end, carried, successors, taken, pending }
    }

    /// What the cells must hold at the head, unless a shape has changed.
    fn state(mut self) -> Option<Vec<(Cell, Value<T>)>> {
        for &cell in self.so_far.writes.keys().chain(self.end.writes.keys()) {
            if !self.is_made(cell) {
                self.pair(cell, cell)?;
            }
        }
        let mut widened = Vec::new();
        while let Some(cell) = self.pending.pop() {
            let successor = self.successors[&cell];
            let next = self.end.writes.get(&successor).cloned();
            let next = next.unwrap_or_else(|| self.builder.load(successor));
            widened.push((cell, self.value(&self.builder.load(cell), &next)?));
        }
        Some(widened)
    }

    fn is_made(&self, cell: Cell) -> bool {
        self.so_far.made.contains(&cell) || self.end.made.contains(&cell)
    }

    fn pair(&mut self, cell: Cell, successor: Cell) -> Option<()> {
        if let Some(&known) = self.successors.get(&cell) {
            return (known == successor).then_some(());
        }
        self.successors.insert(cell, successor);
        self.pending.push(cell);
        self.taken.insert(successor).then_some(())
    }

    fn value(&mut self, head: &Value<T>, end: &Value<T>) -> Option<Value<T>> {
        self.builder.steps += 1;
        let mut ends = self.builder.possible(end, &self.end.facts);
        let mut alternatives = Vec::new();
        for (guard, value) in head.guarded() {
            let same = ends.iter().position(|(_, end)| value.has_shape_of(end));
            let alike = same.or_else(|| ends.iter().position(|(_, end)| self.replaces(value, end)));
            alternatives.push(match alike.map(|position| ends.swap_remove(position)) {
                Some((next, end)) => (self.term(guard, next), self.alike(value, end)?),
                None if guard == Term::TRUE => return None,
                None => (self.term(guard, Term::FALSE), value.clone()),
            });
        }
        match head {
            _ if !ends.is_empty() => None,
            Value::Choice(_) => Some(Value::Choice(alternatives.into())),
            _ => alternatives.pop().map(|(_, only)| only),
        }
    }

    fn replaces(&self, head: &Value<T>, end: &Value<T>) -> bool {
        let (Value::Reference(a, x), Value::Reference(b, y)) = (head, end) else { return false };
        a == b && self.is_made(*x) && self.is_made(*y)
    }

    fn alike(&mut self, head: &Value<T>, end: &Value<T>) -> Option<Value<T>> {
        Some(match (head, end) {
            (Value::Scalar(tag, a), Value::Scalar(_, b)) => {
                Value::Scalar(tag.clone(), self.term(*a, *b))
            }
            (Value::Record(tag, a), Value::Record(_, b)) => {
                let parts = a.iter().zip(b.iter()).map(|(a, b)| self.value(a, b));
                Value::Record(tag.clone(), parts.collect::<Option<_>>()?)
            }
            (Value::Reference(_, a), Value::Reference(_, b)) if self.is_made(*a) => {
                self.pair(*a, *b).map(|()| head.clone())?
            }
            _ => head.clone(),
        })
    }

    fn term(&mut self, head: Term, end: Term) -> Term {
        let builder = &mut *self.builder;
        if builder.terms.are_same(head, end) {
            return head;
        }
        if self.carried.contains(&head) {
            builder.code.copy(self.end.hole, head, end);
            return head;
        }
        let variable = builder.terms.copied(builder.common_sort([head, end]), builder.span);
        builder.code.copy(self.so_far.hole, variable, head);
        self.carried.insert(variable);
        variable
    }
}
