//! Branches, early exits, failures, and what is unknown.

use floatproof_ir::{Expr, Label, Span, Value};

use super::Unlowered;
use super::joins::{Arrival, Fork};
use super::machine::{Flow, Halt, Machine, Symbol, unlowered};
use crate::dag::NodeId;
use crate::rules::Rule;

/// A scope that paths may jump to the end of.
pub struct Scope {
    label: Label,
    fork: Fork,
    pub arrivals: Vec<Arrival>,
}

impl<'p> Machine<'p> {
    /// Goes on only where `condition` holds.
    pub fn restrict(&mut self, condition: NodeId) -> Flow<()> {
        self.guards.extend(self.builder.as_bool(condition).is_none().then_some(condition));
        self.live = self.builder.and(self.live, condition);
        self.go_on()
    }

    pub fn go_on(&self) -> Flow<()> {
        if self.builder.as_bool(self.live) == Some(false) { Err(Halt::Dead) } else { Ok(()) }
    }

    /// The inputs whose run gets to this point, and no others.
    pub fn survivors(&mut self) -> NodeId {
        if !self.keeps_failed_runs {
            return self.live;
        }
        let has_not_failed = self.builder.not(self.fails);
        self.builder.and(self.live, has_not_failed)
    }

    #[inline(never)]
    pub fn branch(&mut self, expr: &'p Expr, [condition, yes, no]: &'p [Expr; 3]) -> Flow<Symbol> {
        let holds = self.truth(condition)?;
        if let Some(holds) = self.builder.as_bool(holds) {
            return self.eval(if holds { yes } else { no });
        }
        let (fork, mut arrivals) = (self.fork(expr), Vec::new());
        for (when, branch) in [(holds, yes), (self.builder.not(holds), no)] {
            let result = self.restrict(when).and_then(|()| self.eval(branch));
            self.end_path(fork, Some(when), result, &mut arrivals)?;
        }
        self.join(fork, arrivals, expr.span)
    }

    /// `and` or `or`: stops with the value `decisive` at the first operand that has it.
    #[inline(never)]
    pub fn short_circuit(
        &mut self,
        expr: &'p Expr,
        operands: &'p [Expr],
        decisive: bool,
    ) -> Flow<Symbol> {
        let (fork, mut arrivals) = (self.fork(expr), Vec::new());
        let [stopped, finished] =
            [decisive, !decisive].map(|value| Value::Number(self.builder.bool(value)));
        let result = operands.iter().try_for_each(|operand| {
            let holds = self.truth(operand)?;
            let stops = if decisive { holds } else { self.builder.not(holds) };
            self.leave_when(stops, fork, stopped.clone(), &mut arrivals)
        });
        self.end_path(fork, None, result.map(|()| finished), &mut arrivals)?;
        self.join(fork, arrivals, expr.span)
    }

    /// Ends the path for the runs that meet `condition`, and goes on with the others.
    pub fn leave_when(
        &mut self,
        condition: NodeId,
        fork: Fork,
        value: Symbol,
        arrivals: &mut Vec<Arrival>,
    ) -> Flow<()> {
        if self.builder.as_bool(condition) != Some(false) {
            let mut arrival = self.arrival(fork, condition, value);
            arrival.live = self.builder.and(self.live, condition);
            arrivals.push(arrival);
        }
        let stays = self.builder.not(condition);
        self.restrict(stays)
    }

    #[inline(never)]
    pub fn scope(&mut self, expr: &'p Expr, label: Label, body: &'p Expr) -> Flow<Symbol> {
        let fork = self.fork(expr);
        self.scopes.push(Scope { label, fork, arrivals: Vec::new() });
        let result = self.eval(body);
        let mut arrivals = self.scopes.pop().expect("this scope").arrivals;
        self.departures -= arrivals.len();
        self.end_path(fork, None, result, &mut arrivals)?;
        self.join(fork, arrivals, expr.span)
    }

    pub fn exit(&mut self, label: Label, value: &'p Expr, span: Span) -> Flow<Symbol> {
        let value = self.eval(value)?;
        let frame = self.frames.len() - 1;
        match self.scopes.iter().rposition(|it| it.label == label && it.fork.frame == frame) {
            Some(target) => {
                let when = self.way_from(target);
                let arrival = self.arrival(self.scopes[target].fork, when, value);
                self.scopes[target].arrivals.push(arrival);
            }
            None if self.is_trip => {}
            None => return Err(unlowered("it is ill-typed", span)),
        }
        self.depart()
    }

    /// Picks out the runs that get here from those still in a scope: they have taken these
    /// branches, and have not jumped to the end of a scope within it. Nothing from outside the
    /// scope is part of that, so two inlined calls on equal arguments give one node.
    fn way_from(&mut self, target: usize) -> NodeId {
        let mut way = self.builder.bool(true);
        for &guard in &self.guards[self.scopes[target].fork.guards..] {
            way = self.builder.and(way, guard);
            self.steps += 1;
        }
        let jumps = self.scopes[target + 1..].iter().flat_map(|scope| &scope.arrivals);
        for jump in jumps.filter(|_| !Rule::InnerExits.is_broken()) {
            let stays = self.builder.not(jump.when);
            way = self.builder.and(way, stays);
            self.steps += 1;
        }
        way
    }

    /// Ends the runs that get here, with nothing known of what they would do.
    pub fn give_up(&mut self, reason: &str, span: Span) -> Flow<Symbol> {
        let here = self.survivors();
        self.unknown = self.builder.or(self.unknown, here);
        self.first_unknown.get_or_insert_with(|| Unlowered { reason: reason.into(), span });
        self.depart()
    }

    fn depart(&mut self) -> Flow<Symbol> {
        self.departures += 1;
        self.live = self.builder.bool(false);
        Err(Halt::Dead)
    }

    pub fn fail(&mut self) -> Flow<Symbol> {
        let never = self.builder.bool(false);
        self.fail_unless(never).and(Err(Halt::Dead))
    }

    pub fn fail_unless(&mut self, condition: NodeId) -> Flow<()> {
        let is_false = self.builder.not(condition);
        let failing = self.builder.and(self.live, is_false);
        if self.builder.as_bool(failing) != Some(false) {
            self.fails = self.builder.or(self.fails, failing);
            self.reached = self.builder.or(self.reached, failing);
            self.live = self.builder.and(self.live, condition);
        }
        self.go_on()
    }

    pub fn assert(&mut self, holds: NodeId) -> Flow<()> {
        self.reached = self.builder.or(self.reached, self.live);
        self.fail_unless(holds)
    }
}
