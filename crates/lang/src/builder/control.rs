//! Paths that part: branches, choices, scopes and jumps.

use floatproof_ir::{Label, Program};

use super::code::{Block, Statement, walk};
use super::merge::Junction;
use super::state::{Arrival, Fork};
use super::{Builder, Finished, Flow, Left, Tag, Term, Value, finish, loops, recursion};
use crate::{Header, MAX_NESTING, Obstacle, Results};

/// The end of a scope that is being lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(Label);

#[derive(Clone)]
pub(super) struct Pending<T> {
    pub target: Target,
    fork: Fork,
    pub arrivals: Vec<Arrival<T>>,
    /// For a loop: whether its own test was known to hold on the latest trip.
    pub is_counted: bool,
}

/// What a front end's closure gives on a path that goes on.
pub(super) type Outcome<'c, F> = Flow<Value<<F as Frontend<'c>>::Tag>>;

/// The lowering of one function of some language. It gains the control flow of them all.
pub trait Frontend<'c>: Sized {
    type Tag: Tag;

    fn builder(&mut self) -> &mut Builder<'c, Self::Tag>;

    /// Lowers `arm` for each value that a condition may have, and merges what they give.
    fn branch(
        &mut self,
        condition: Term,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome<'c, Self>,
    ) -> Outcome<'c, Self> {
        branch(self, condition, &mut arm)
    }

    /// Goes on where `holds`, and ends the other runs with `otherwise`.
    fn guard(&mut self, holds: Term, mut otherwise: impl FnMut(&mut Self) -> Left) -> Flow<()> {
        let arm = |this: &mut Self, ok| if ok { Ok(Value::Unset) } else { Err(otherwise(this)) };
        self.branch(holds, arm).map(drop)
    }

    /// Lowers `each` for each alternative of a value, so that it never sees a choice.
    fn split(
        &mut self,
        value: &Value<Self::Tag>,
        mut each: impl FnMut(&mut Self, &Value<Self::Tag>) -> Outcome<'c, Self>,
    ) -> Outcome<'c, Self> {
        if !matches!(value, Value::Choice(_)) {
            return each(self, value);
        }
        let possible = self.builder().possible(value, &Default::default());
        split(self, &possible, &mut each)
    }

    /// Has the value of `body`, or of a [`Builder::jump`] to its target. `break`, `continue` and
    /// exceptions that are caught are made of these.
    fn scope(
        &mut self,
        body: impl FnOnce(&mut Self, Target) -> Outcome<'c, Self>,
    ) -> Outcome<'c, Self> {
        let (target, outer) = self.builder().open_scope()?;
        let span = self.builder().span;
        let outcome = body(self, target);
        self.builder().at(span).close_scope(outer, outcome)
    }

    /// A scope for the body of a function, which `return` jumps to. `function` tells functions
    /// apart. Recursion that depends on the inputs is followed to a limit, and is unknown past it.
    fn call(
        &mut self,
        function: usize,
        arguments: &[Value<Self::Tag>],
        body: impl FnOnce(&mut Self, Target) -> Outcome<'c, Self>,
    ) -> Outcome<'c, Self> {
        recursion::enter(self.builder(), function, arguments)?;
        let outcome = self.scope(body);
        self.builder().calls.pop();
        outcome
    }

    /// Repeats `trip` until it jumps to the target or further out, and has the value of that jump.
    /// A loop with a test of its own, other than `true`, starts each trip with
    /// [`Self::continue_while`].
    fn repeat(&mut self, mut trip: impl FnMut(&mut Self, Target) -> Flow<()>) -> Outcome<'c, Self> {
        self.scope(|this, done| Err(loops::repeat(this, &mut |this| trip(this, done))))
    }

    /// Leaves the loop `done` unless `holds`. While that is known, the loop is unrolled.
    fn continue_while(&mut self, holds: Term, done: Target) -> Flow<()> {
        let builder = self.builder();
        let is_counted = builder.known_truth(holds).is_some();
        if let Some(pending) = builder.targets.iter_mut().rfind(|it| it.target == done) {
            pending.is_counted = is_counted;
        }
        self.guard(holds, |this| this.builder().jump(done, Value::Unset))
    }

    /// Lowers `body` as if it ran before the function, as the definition of a global does. What it
    /// gives and stores is then valid on every path. If no run gets through it, it has no effect.
    fn hoisted<X>(&mut self, body: impl FnOnce(&mut Self) -> Flow<X>) -> Result<X, Obstacle> {
        let builder = self.builder();
        let (path, span, outer) = (builder.suspend(), builder.span, builder.code.open());
        let (start, targets) = (builder.state.fork(), std::mem::take(&mut builder.targets));
        let around = builder.globals.enter();
        let outcome = body(self);
        let builder = self.builder().at(span);
        let block = builder.code.close(outer);
        builder.targets = targets;
        builder.globals.leave(around);
        let outcome = match outcome {
            Ok(value) => {
                builder.code.prelude.extend(block);
                Ok(value)
            }
            Err(Left(())) => {
                builder.state.undo(start);
                let reason = "its definition always fails".into();
                Err(obstacle(&block).unwrap_or(Obstacle { reason, span }))
            }
        };
        if !builder.state.resume(path) {
            let reason = "a global changes both when it is defined and when it is used";
            builder.code.prelude.push(Statement::Unknown(reason.into(), span));
        }
        outcome
    }

    /// Adds the function to `program`, given what its body gave. A truth value that a property
    /// gives is asserted. The builder is spent afterwards.
    fn finish(
        &mut self,
        header: &Header,
        outcome: Outcome<'c, Self>,
        results: Results,
        program: &mut Program,
    ) -> Finished {
        finish::finish(self.builder(), header, outcome, results, program)
    }
}

impl<'c, T: Tag> Frontend<'c> for Builder<'c, T> {
    type Tag = T;

    fn builder(&mut self) -> &mut Self {
        self
    }
}

type Each<'a, 'c, F> =
    &'a mut dyn FnMut(&mut F, &Value<<F as Frontend<'c>>::Tag>) -> Outcome<'c, F>;

fn branch<'c, F: Frontend<'c>>(
    this: &mut F,
    condition: Term,
    arm: &mut dyn FnMut(&mut F, bool) -> Outcome<'c, F>,
) -> Outcome<'c, F> {
    if let Some(holds) = this.builder().known_truth(condition) {
        return arm(this, holds);
    }
    this.builder().check_depth()?;
    let (fork, span) = (this.builder().state.fork(), this.builder().span);
    let mut arrivals = Vec::new();
    let mut lower = |holds| {
        let outer = this.builder().code.open();
        this.builder().learn(condition, holds);
        let outcome = arm(this, holds);
        let (builder, goes_on) = (this.builder().at(span), outcome.is_ok());
        arrivals.extend(outcome.ok().map(|value| builder.arrive(fork, value)));
        builder.state.undo(fork);
        (builder.code.close(outer), goes_on)
    };
    let [(mut yes, yes_goes_on), (mut no, no_goes_on)] = [lower(true), lower(false)];
    // The only branch that goes on needs no nesting.
    let rest = match (yes_goes_on, no_goes_on) {
        (true, false) => std::mem::take(&mut yes),
        (false, true) => std::mem::take(&mut no),
        _ => Vec::new(),
    };
    let builder = this.builder();
    builder.code.push(Statement::If(condition, Box::new([yes, no]), span));
    builder.code.block.extend(rest);
    builder.join(&Junction { arrivals: &arrivals, condition: Some(condition) })
}

fn split<'c, F: Frontend<'c>>(
    this: &mut F,
    alternatives: &[(Term, &Value<F::Tag>)],
    each: Each<'_, 'c, F>,
) -> Outcome<'c, F> {
    let ((guard, first), rest) = alternatives.split_first().expect("an alternative");
    if rest.is_empty() {
        this.builder().learn(*guard, true);
        return each(this, first);
    }
    branch(this, *guard, &mut |this, is_first| match is_first {
        true => each(this, first),
        false => split(this, rest, each),
    })
}

/// The first thing in some code that is not modelled.
pub(super) fn obstacle(block: &[Statement]) -> Option<Obstacle> {
    let mut first = None;
    walk(block, &mut |statement| {
        if let Statement::Unknown(reason, span) = statement {
            first.get_or_insert_with(|| Obstacle { reason: reason.clone(), span: *span });
        }
    });
    first
}

impl<T: Tag> Builder<'_, T> {
    /// Ends the path here, and resumes it at the end of a scope.
    pub fn jump(&mut self, target: Target, value: Value<T>) -> Left {
        let Some(position) = self.targets.iter().rposition(|it| it.target == target) else {
            return self.unknown("it jumps out of the definition of a global");
        };
        let arrival = self.arrive(self.targets[position].fork, value);
        self.targets[position].arrivals.push(arrival);
        self.leave(Statement::Exit(target.0))
    }

    fn check_depth(&mut self) -> Flow<()> {
        if self.code.depth >= 2 * MAX_NESTING {
            return Err(self.unknown("its branches and calls are nested too deeply"));
        }
        self.charge(1)
    }

    fn open_scope(&mut self) -> Flow<(Target, Block)> {
        self.check_depth()?;
        let (target, fork) = (Target(self.code.label()), self.state.fork());
        self.targets.push(Pending { target, fork, arrivals: Vec::new(), is_counted: false });
        Ok((target, self.code.open()))
    }

    fn close_scope(&mut self, outer: Block, outcome: Flow<Value<T>>) -> Flow<Value<T>> {
        let Pending { target: Target(label), fork, mut arrivals, .. } =
            self.targets.pop().expect("this scope");
        let mut jumps = arrivals.len();
        arrivals.extend(outcome.ok().map(|value| self.arrive(fork, value)));
        let mut body = self.code.close(outer);
        if matches!(body.last(), Some(Statement::Exit(to)) if *to == label) {
            body.pop();
            jumps -= 1;
        }
        match jumps {
            0 => self.code.block.extend(body),
            _ => self.code.push(Statement::Scope(label, body)),
        }
        self.state.undo(fork);
        self.join(&Junction { arrivals: &arrivals, condition: None })
    }
}
