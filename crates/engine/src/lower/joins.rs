//! Paths that part and join, and the one state that they leave.

use floatproof_ir::{Expr, Span, Tensor, Value};

use super::liveness::Join;
use super::machine::{CONFLICT, Flow, Halt, Machine, Symbol, unlowered};
use crate::dag::{NodeId, Sort};
use crate::rules::Rule;

/// Where paths part: the state to which each of them is relative.
#[derive(Clone, Copy)]
pub struct Fork {
    pub frame: usize,
    pub join: Join,
    pub guards: usize,
    pub departures: usize,
    pub fails: NodeId,
    trail: usize,
    live: NodeId,
}

/// The end of one path from a [`Fork`].
pub struct Arrival {
    /// True of the runs on this path, and false of those that go on or arrive after it.
    pub when: NodeId,
    pub live: NodeId,
    /// The value of each variable that the join merges.
    stores: Vec<Symbol>,
    value: Symbol,
}

impl Machine<'_> {
    /// The start of the paths through `expr`.
    pub fn fork(&mut self, expr: &Expr) -> Fork {
        Fork {
            frame: self.frames.len() - 1,
            join: self.frame().liveness.join(expr),
            guards: self.guards.len(),
            departures: self.departures,
            fails: self.fails,
            trail: self.frame().trail.len(),
            live: self.live,
        }
    }

    /// Returns to a fork, and takes back every store since.
    pub fn undo(&mut self, fork: Fork) {
        let frame = &mut self.frames[fork.frame];
        for (slot, old) in frame.trail.drain(fork.trail..).rev() {
            frame.slots[slot.0 as usize] = old;
        }
        self.guards.truncate(fork.guards);
        self.live = fork.live;
    }

    /// The present state, for all the runs that have got here.
    pub fn arrival(&mut self, fork: Fork, when: NodeId, value: Symbol) -> Arrival {
        let frame = &self.frames[fork.frame];
        let changed = frame.liveness.changed(fork.join);
        let stores = changed.iter().map(|slot| frame.slots[slot.0 as usize].clone()).collect();
        self.steps += changed.len() / 4;
        Arrival { when, live: self.live, stores, value }
    }

    /// Ends a path with the result of running it, and returns to the fork. The last needs no `when`.
    pub fn end_path(
        &mut self,
        fork: Fork,
        when: Option<NodeId>,
        result: Flow<Symbol>,
        arrivals: &mut Vec<Arrival>,
    ) -> Flow<()> {
        match result {
            Ok(value) => arrivals.push(self.arrival(fork, when.unwrap_or(self.live), value)),
            Err(Halt::Dead) => {}
            Err(halt) => return Err(halt),
        }
        self.undo(fork);
        Ok(())
    }

    /// Merges paths, each of which has ended, into the state at their fork.
    pub fn join(&mut self, fork: Fork, arrivals: Vec<Arrival>, span: Span) -> Flow<Symbol> {
        if arrivals.is_empty() {
            self.live = self.builder.bool(false);
            return Err(Halt::Dead);
        }
        let liveness = self.frame().liveness.clone();
        for (position, &slot) in liveness.changed(fork.join).iter().enumerate() {
            // No run reads a variable that its own path left unset.
            let values = arrivals.iter().map(|arrival| (arrival.when, &arrival.stores[position]));
            let merged = self.merge(values.filter(|(_, value)| **value != Value::Unit), span)?;
            self.store(slot, merged.unwrap_or(CONFLICT));
        }
        self.join_live(fork, &arrivals);
        let value = self.merge(arrivals.iter().map(|it| (it.when, &it.value)), span)?;
        let is_truth = |arrival: &Arrival| {
            arrival.value.as_number().is_some_and(|&id| self.builder.dag.sort(id) == Sort::Bool)
        };
        self.has_lost_truth |= value == Some(Value::Unit) && arrivals.iter().any(is_truth);
        value.ok_or_else(|| unlowered("the shape of a value depends on the inputs", span))
    }

    /// Runs that have left must not go on. Those that have failed may, as they count as failing
    /// whatever they do next, and that spares a proof the cases of a disjunction.
    fn join_live(&mut self, fork: Fork, arrivals: &[Arrival]) {
        let has_departures = self.departures != fork.departures && !Rule::DepartedRuns.is_broken();
        let has_failures = self.fails != fork.fails;
        if has_departures || (has_failures && arrivals.len() == 1) {
            let never = self.builder.bool(false);
            self.live =
                arrivals.iter().fold(never, |live, arrival| self.builder.or(live, arrival.live));
        } else {
            self.keeps_failed_runs |= has_failures;
        }
    }

    /// The first of some values whose condition holds, or the last, unless they differ in shape.
    fn merge<'a>(
        &mut self,
        values: impl DoubleEndedIterator<Item = (NodeId, &'a Symbol)>,
        span: Span,
    ) -> Flow<Option<Symbol>> {
        let mut values = values.rev();
        let mut merged = Some(values.next().map_or(Value::Unit, |(_, last)| last.clone()));
        for (when, value) in values {
            self.charge(value.scalars().len(), span)?;
            merged = merged.and_then(|later| self.select(when, value, &later));
        }
        Ok(merged)
    }

    /// What is a statement on one path is a statement.
    pub fn select(&mut self, condition: NodeId, a: &Symbol, b: &Symbol) -> Option<Symbol> {
        match (a, b) {
            (Value::Unit, _) | (_, Value::Unit) => Some(Value::Unit),
            (&Value::Number(a), &Value::Number(b)) => {
                let is_truth = |id| self.builder.dag.sort(id) == Sort::Bool;
                (is_truth(a) == is_truth(b))
                    .then(|| Value::Number(self.builder.select(condition, a, b)))
            }
            (Value::Tensor(a), Value::Tensor(b)) if a.shape() == b.shape() => {
                let pairs = a.elements().iter().zip(b.elements());
                let elements =
                    pairs.map(|(a, b)| self.select(condition, a, b)).collect::<Option<_>>()?;
                Some(Tensor::new(a.shape().to_vec(), elements).into())
            }
            _ => None,
        }
    }
}
