//! A loop that is kept whole.
//!
//! Its node repeats the trips that get to their own end. The last trip, in which a run leaves,
//! fails or meets what is unknown, is then lowered after it as ordinary code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use floatproof_ir::{ExprKind, Slot, Value};
use floatproof_num::{Context, Range};

use super::liveness::Join;
use super::loops::{Repetition, Trips};
use super::machine::{CONFLICT, Flow, Frame, Halt, Machine, Symbol, unlowered};
use crate::builder::Builder;
use crate::dag::{Dag, Loop, LoopCall, Node, NodeId, Sort};
use crate::enclose::whole_range;
use crate::rules::Rule;

/// The variables that matter at the head of a loop.
struct State {
    /// Those that a trip may set, and those that it may read or set.
    settable: Vec<Slot>,
    visible: BTreeSet<Slot>,
    /// Those that a trip is known to change, with a sort for each of their scalars.
    carried: BTreeMap<Slot, Vec<Sort>>,
}

impl<'p> Machine<'p> {
    /// Finds which variables change and what they may hold, by trying a trip on symbols until
    /// it changes nothing more.
    pub(super) fn keep_whole(
        &mut self,
        repetition: Repetition<'_, 'p>,
        trips: &mut Trips,
    ) -> Flow<()> {
        let mut state = self.state(repetition, trips.fork.join);
        let (call, may_break) = loop {
            if let Some(found) = self.try_trip(repetition, &mut state)? {
                break found;
            }
        };
        let ends = self.builder.run_loop(call);
        let mut results = (0..).map(|variable| Node::Carried(ends, variable));
        let mut result =
            |machine: &mut Self| machine.builder.insert(results.next().expect("endless"));
        let has_asserted = result(self);
        for slot in state.carried.into_keys() {
            let value = self.frame().slots[slot.0 as usize].clone().map(&mut |_| result(self));
            self.store(slot, value);
        }
        // Within another such loop a run that never ends may as well go on: it is no failure.
        if !self.is_trip {
            self.departures += 1;
            self.restrict(ends)?;
        }
        let has_asserted = self.builder.and(self.live, has_asserted);
        self.reached = self.builder.or(self.reached, has_asserted);
        if may_break && !Rule::LastTrip.is_broken() {
            return self.unroll_once(repetition, trips).and(Err(Halt::Dead));
        }
        // The last test of the condition may store or fail too.
        self.goes_on(repetition).map(drop)
    }

    fn state(&mut self, repetition: Repetition<'_, 'p>, join: Join) -> State {
        let (liveness, hidden) = (&self.frame().liveness, repetition.hidden());
        let settable = Vec::from_iter(liveness.changed(join).iter().chain(hidden.first()).copied());
        let mut visible: BTreeSet<Slot> = settable.iter().copied().chain(hidden).collect();
        repetition.whole.walk(&mut |expr| match expr.kind {
            ExprKind::Variable(slot) if liveness.is_needed(slot, join) => _ = visible.insert(slot),
            _ => {}
        });
        State { settable, visible, carried: BTreeMap::new() }
    }

    /// If a trip changes only what `state` carries: the loop, and whether a run may leave it once
    /// past its test. Otherwise it adds to what is carried.
    ///
    /// The body's inputs are whether a trip has reached an assertion, the variables that are
    /// carried, then the other scalars.
    fn try_trip(
        &mut self,
        repetition: Repetition<'_, 'p>,
        state: &mut State,
    ) -> Flow<Option<(LoopCall, bool)>> {
        let size = self.frame().slots.iter().map(|value| 1 + value.scalars().len()).sum();
        self.charge(size, repetition.whole.span)?;
        let (mut inner, operands) = self.inner_machine(state);
        let start = inner.frame().slots.clone();
        let result = inner.full_trip(repetition);
        (self.steps, self.sites) = (inner.steps, inner.sites);
        self.long_loops = std::mem::take(&mut inner.long_loops);
        self.library_calls.append(&mut inner.library_calls);
        let (condition, may_break, after) = match result {
            Ok(may_break) => (inner.survivors(), may_break, inner.frames.swap_remove(0).slots),
            Err(Halt::Dead) => (inner.builder.bool(false), true, start.clone()),
            Err(halt) => return Err(halt),
        };
        let mut is_stable = true;
        for &slot in &state.settable {
            let (start, after) = (&start[slot.0 as usize], &after[slot.0 as usize]);
            if start != after {
                let known = state.carried.get(&slot);
                let sorts = self.carry(slot, &inner, after, known).ok_or_else(|| {
                    unlowered("a variable changes shape in a loop", repetition.whole.span)
                })?;
                is_stable &= state.carried.insert(slot, sorts.clone()) == Some(sorts);
            }
        }
        let has_asserted = match inner.reached == inner.fails {
            true => NodeId(0),
            false => inner.builder.or(NodeId(0), inner.reached),
        };
        let next = state.carried.keys().flat_map(|slot| scalars(&after[slot.0 as usize]));
        let next = std::iter::once(has_asserted).chain(next).collect();
        let code = Arc::new(Loop { body: inner.builder.dag, condition, next });
        Ok(is_stable.then_some((LoopCall { code, operands }, may_break)))
    }

    /// Runs the test and a trip, and says whether some runs left in the trip.
    fn full_trip(&mut self, repetition: Repetition<'_, 'p>) -> Flow<bool> {
        let condition = self.goes_on(repetition)?;
        self.restrict(condition)?;
        let before = (self.departures, self.fails, self.live);
        self.trip(repetition)?;
        Ok(before != (self.departures, self.fails, self.live))
    }

    /// A machine for a loop's body, and the operands that start the loop.
    fn inner_machine(&mut self, state: &State) -> (Self, Vec<NodeId>) {
        let mut operands = vec![self.survivors(), self.builder.bool(false)];
        let Frame { slots: outer, liveness, .. } = self.frames.last().expect("a call in progress");
        let is_fixed = |slot: &&Slot| !state.carried.contains_key(slot);
        let fixed = state.visible.iter().filter(is_fixed).map(|slot| slot.0 as usize);
        let carried = state.carried.keys().map(|slot| slot.0 as usize);
        operands.extend(carried.clone().flat_map(|index| scalars(&outer[index])));
        let mut sorts = vec![Sort::Bool];
        sorts.extend(state.carried.values().flatten());
        let mut ranges: Vec<Range> = sorts.iter().map(|&sort| whole_range(sort, false)).collect();
        for id in fixed.clone().flat_map(|index| scalars(&outer[index])) {
            if self.builder.dag.constant(id).is_none() {
                operands.push(id);
                sorts.push(self.builder.dag.sort(id));
                ranges.push(self.builder.range(id));
            }
        }
        let mut builder = Builder::over(Dag::for_loop(&sorts), &ranges, self.builder.allowance());
        let (mut slots, mut inputs) = (vec![Value::Unit; outer.len()], (1..).map(NodeId));
        for index in carried {
            slots[index] = outer[index].map(&mut |_| inputs.next().expect("endless"));
        }
        for index in fixed {
            slots[index] = outer[index].map(&mut |&id| match self.builder.dag.constant(id) {
                Some(value) => builder.constant(value),
                None => inputs.next().expect("endless"),
            });
        }
        let mut inner = Machine::new(self.program, builder, &self.budget);
        (inner.is_exact, inner.is_trip) = (self.is_exact, true);
        inner.frames.push(Frame { slots, trail: Vec::new(), liveness: liveness.clone() });
        (inner.steps, inner.depth, inner.sites) = (self.steps, self.depth, self.sites);
        inner.long_loops = std::mem::take(&mut self.long_loops);
        (inner, operands)
    }

    /// The sorts in which to carry a variable. One that is not yet set starts with any value of
    /// the right shape, since no run reads that.
    fn carry(
        &mut self,
        slot: Slot,
        inner: &Self,
        after: &Symbol,
        known: Option<&Vec<Sort>>,
    ) -> Option<Vec<Sort>> {
        let mut before = self.frame().slots[slot.0 as usize].clone();
        if before == Value::Unit {
            before = after.map(&mut |&id| match inner.builder.dag.sort(id) {
                Sort::Bool => self.builder.bool(false),
                Sort::Number(_) => self.builder.constant(0.0),
            });
            self.store(slot, before.clone());
        }
        self.carried_sorts(&before, inner, after, known)
    }

    /// Sorts that hold a variable before the loop and after a trip. Once the trip has run on
    /// symbols of the `known` sorts they can only grow, so trying again comes to an end.
    fn carried_sorts(
        &self,
        before: &Symbol,
        inner: &Self,
        after: &Symbol,
        known: Option<&Vec<Sort>>,
    ) -> Option<Vec<Sort>> {
        if before.shape() != after.shape()
            || *after == Value::Unit
            || [before, after].contains(&&CONFLICT)
        {
            return None;
        }
        let (outer, inner) = (&self.builder.dag, &inner.builder.dag);
        let [integer, binary32, binary64] =
            [Context::INTEGER, Context::BINARY32, Context::BINARY64]
                .map(|it| Sort::Number(it.precision));
        let sort = |(k, (first, next)): (usize, (NodeId, NodeId))| {
            let candidates = match known.map(|sorts| sorts[k]) {
                Some(Sort::REAL) => [Sort::REAL; 3],
                Some(known) if known == binary64 => [binary64; 3],
                Some(known) if known == integer => [integer, inner.sort(next), binary64],
                Some(known) => [known, binary64, binary64],
                // A constant was folded from a first value, and says little about later ones.
                None if inner.constant(next).is_some() => [integer, binary32, binary64],
                None => [inner.sort(next), binary64, binary64],
            };
            let holds = |&sort: &Sort| outer.has_sort(first, sort) && inner.has_sort(next, sort);
            candidates.into_iter().chain([Sort::REAL]).find(holds)
        };
        scalars(before).zip(scalars(after)).enumerate().map(sort).collect()
    }
}

fn scalars(value: &Symbol) -> impl Iterator<Item = NodeId> {
    value.scalars().iter().filter_map(|scalar| scalar.as_number().copied())
}
