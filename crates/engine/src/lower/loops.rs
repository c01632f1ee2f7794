//! Loops: unrolled until the box shows that they have ended, or else kept whole. None is cut short.

use floatproof_ir::{Expr, Slot, Span, Value};
use floatproof_num::{Context, Op};

use super::joins::{Arrival, Fork};
use super::machine::{Flow, Halt, Machine, Symbol};
use crate::dag::{NodeId, Relation};
use crate::rules::Rule;

/// A loop is kept whole once unrolling it has added this many nodes, ...
const UNROLLED_NODES: usize = 100_000;
/// ... has taken this many steps, ...
const UNROLLED_STEPS: usize = 1_000_000;
/// ... or has passed this many trips in which only some runs leave it.
const UNDECIDED_TRIPS: usize = 130;

/// Before such a loop is kept whole, this many trips are unrolled all the same if they are small:
/// a proof may show that no run gets past them, where the box alone could not.
const PEELED_TRIPS: usize = 12;
const PEELED_NODES: usize = 2000;

/// An index of a counted loop, with the two hidden variables that drive it.
#[derive(Clone, Copy)]
struct Counter {
    index: Slot,
    position: Slot,
    count: Slot,
}

#[derive(Clone, Copy)]
enum Test<'a, 'p> {
    While(&'p Expr),
    /// The counters of a counted loop, and which of them this loop advances.
    Counting(&'a [Counter], usize),
}

#[derive(Clone, Copy)]
pub(super) struct Repetition<'a, 'p> {
    pub whole: &'p Expr,
    test: Test<'a, 'p>,
    body: &'p Expr,
}

impl Repetition<'_, '_> {
    /// The hidden variables that a trip reads, after the one that it advances.
    pub fn hidden(self) -> Vec<Slot> {
        let Test::Counting(counters, level) = self.test else { return Vec::new() };
        let positions = counters[..=level].iter().rev().map(|counter| counter.position);
        positions.chain(counters.iter().map(|counter| counter.count)).collect()
    }
}

/// The trips of a loop that have been unrolled.
pub(super) struct Trips {
    pub fork: Fork,
    /// The paths on which the loop's test has ended it.
    arrivals: Vec<Arrival>,
    /// How many trips only some runs have left the loop in, by its test or by an exit.
    undecided: usize,
}

impl Trips {
    fn new(fork: Fork) -> Self {
        Self { fork, arrivals: Vec::new(), undecided: 0 }
    }
}

impl<'p> Machine<'p> {
    #[inline(never)]
    pub fn repeat(&mut self, whole: &'p Expr, condition: &'p Expr, body: &'p Expr) -> Flow<Symbol> {
        self.run_loop(Repetition { whole, test: Test::While(condition), body })
    }

    #[inline(never)]
    pub fn count(
        &mut self,
        whole: &'p Expr,
        indices: &'p [(Slot, Expr)],
        body: &'p Expr,
    ) -> Flow<Symbol> {
        let mut counters = Vec::new();
        for (index, count) in indices {
            let count = Value::Number(self.number(count)?);
            let slots = &mut self.frame().slots;
            let first = slots.len() as u32;
            slots.extend([Value::Unit, count]);
            counters.push(Counter { index: *index, position: Slot(first), count: Slot(first + 1) });
        }
        self.count_from(whole, &counters, 0, body).map(|_| Value::Unit)
    }

    fn count_from(
        &mut self,
        whole: &'p Expr,
        counters: &[Counter],
        level: usize,
        body: &'p Expr,
    ) -> Flow<Symbol> {
        let Some(counter) = counters.get(level) else {
            for counter in counters {
                let position = self.read(counter.position);
                self.store(counter.index, Value::Number(position));
            }
            return self.eval(body);
        };
        let zero = self.integer(0);
        self.store(counter.position, zero);
        self.deeper(whole.span, |machine| {
            machine.run_loop(Repetition { whole, test: Test::Counting(counters, level), body })
        })
    }

    fn read(&mut self, hidden: Slot) -> NodeId {
        *self.frame().slots[hidden.0 as usize].as_number().expect("a counter")
    }

    pub(super) fn goes_on(&mut self, repetition: Repetition<'_, 'p>) -> Flow<NodeId> {
        match repetition.test {
            Test::While(condition) => self.truth(condition),
            Test::Counting(counters, level) => {
                let (position, count) =
                    (self.read(counters[level].position), self.read(counters[level].count));
                Ok(self.builder.compare(Relation::Less, position, count))
            }
        }
    }

    pub(super) fn trip(
        &mut self,
        Repetition { whole, test, body }: Repetition<'_, 'p>,
    ) -> Flow<()> {
        let Test::Counting(counters, level) = test else { return self.eval(body).map(drop) };
        self.count_from(whole, counters, level + 1, body)?;
        let operands = [self.read(counters[level].position), self.builder.constant(1.0)];
        let next = self.builder.apply(Op::Add, Context::INTEGER, &operands);
        self.store(counters[level].position, Value::Number(next));
        Ok(())
    }

    fn run_loop(&mut self, repetition: Repetition<'_, 'p>) -> Flow<Symbol> {
        let level = if let Test::Counting(_, level) = repetition.test { level } else { 0 };
        let key = (std::ptr::from_ref(repetition.body).addr(), level);
        if !self.long_loops.contains(&key) && self.unroll(repetition)? {
            return Ok(Value::Unit);
        }
        let peeled = if self.long_loops.insert(key) { PEELED_TRIPS } else { 0 };
        let mut trips = Trips::new(self.fork(repetition.whole));
        let (nodes, mut result) = (self.builder.dag.len(), Ok(()));
        // A loop that no run leaves in its first trips gains nothing from more of them.
        for trip in 0..peeled {
            if result.is_ok()
                && self.builder.dag.len() - nodes < PEELED_NODES
                && trips.undecided + 2 > trip
            {
                result = self.unroll_once(repetition, &mut trips);
            }
        }
        let result = result.and_then(|()| self.keep_whole(repetition, &mut trips));
        self.leave_loop(trips, result, repetition.whole.span)
    }

    pub(super) fn unroll_once(
        &mut self,
        repetition: Repetition<'_, 'p>,
        trips: &mut Trips,
    ) -> Flow<()> {
        let before = (trips.arrivals.len(), self.departures);
        let goes_on = self.goes_on(repetition)?;
        let ends = self.builder.not(goes_on);
        self.leave_when(ends, trips.fork, Value::Unit, &mut trips.arrivals)?;
        self.trip(repetition)?;
        trips.undecided += usize::from(before != (trips.arrivals.len(), self.departures));
        Ok(())
    }

    fn leave_loop(&mut self, mut trips: Trips, result: Flow<()>, span: Span) -> Flow<Symbol> {
        self.end_path(trips.fork, None, result.map(|()| Value::Unit), &mut trips.arrivals)?;
        self.join(trips.fork, trips.arrivals, span)
    }

    /// Unrolls a loop to its end, or changes nothing and returns false.
    fn unroll(&mut self, repetition: Repetition<'_, 'p>) -> Flow<bool> {
        let (fork, span) = (self.fork(repetition.whole), repetition.whole.span);
        let (nodes, steps, mut trips) = (self.builder.dag.len(), self.steps, Trips::new(fork));
        let ends = (self.reached, self.unknown, self.first_unknown.clone());
        let exits: Vec<usize> = self.scopes.iter().map(|scope| scope.arrivals.len()).collect();
        while self.builder.dag.len() - nodes < UNROLLED_NODES
            && self.steps - steps < UNROLLED_STEPS
            && trips.undecided < UNDECIDED_TRIPS
        {
            if let Err(halt) = self.unroll_once(repetition, &mut trips) {
                return self.leave_loop(trips, Err(halt), span).map(|_| true);
            }
        }
        if Rule::WholeLoop.is_broken() {
            self.departures += 1;
            return self.leave_loop(trips, Err(Halt::Dead), span).map(|_| true);
        }
        self.undo(fork);
        self.builder.dag.truncate(nodes);
        (self.departures, self.fails) = (fork.departures, fork.fails);
        (self.reached, self.unknown, self.first_unknown) = ends;
        self.scopes.iter_mut().zip(exits).for_each(|(scope, len)| scope.arrivals.truncate(len));
        Ok(false)
    }
}
