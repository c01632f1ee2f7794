//! The state of a run on symbols: variables, calls, and the condition under which it goes on.

use std::collections::BTreeSet;
use std::rc::Rc;

use floatproof_ir::{Dimension, Expr, ExprKind, Function, Program, Scalar, Slot, Span, Value};
use floatproof_num::{Library, Number, Op, Undecided};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Unlowered;
use super::control::Scope;
use super::liveness::Liveness;
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Node, NodeId, Sort};

/// The most operations that a goal may have.
const MAX_OPERATIONS: usize = 1_000_000;
/// The most expressions that lowering may evaluate, counting attempts that it takes back.
const MAX_STEPS: usize = 12_000_000;
const STEPS_BETWEEN_CHECKS: usize = 4096;
const MAX_DEPTH: usize = 20_000;
/// How many calls may be in progress under conditions that the box does not decide.
const MAX_UNDECIDED_CALLS: usize = 200;

/// A value whose scalars, truth values too, are nodes.
pub type Symbol = Value<NodeId>;

/// What a variable holds once paths that gave it different shapes have joined. One that no path
/// has set holds the unit value.
pub const CONFLICT: Symbol = Value::Bool(false);

pub enum Halt {
    /// No run gets past this point.
    Dead,
    Unlowered(Box<Unlowered>),
}

impl From<Unlowered> for Halt {
    fn from(why: Unlowered) -> Self {
        Self::Unlowered(Box::new(why))
    }
}

pub type Flow<T> = Result<T, Halt>;

pub fn unlowered(reason: impl Into<String>, span: Span) -> Halt {
    Unlowered { reason: reason.into(), span }.into()
}

/// The variables of one call.
pub struct Frame {
    pub slots: Vec<Symbol>,
    /// Each store, with the value that it replaced, so that a branch can be taken back.
    pub trail: Vec<(Slot, Symbol)>,
    pub liveness: Rc<Liveness>,
}

pub struct Machine<'p> {
    pub program: &'p Program,
    pub builder: Builder,
    pub frames: Vec<Frame>,
    pub scopes: Vec<Scope>,
    /// The conditions of the branches that lead to this point.
    pub guards: Vec<NodeId>,
    /// The inputs whose run gets to this point, and with `keeps_failed_runs` some that have failed.
    pub live: NodeId,
    pub keeps_failed_runs: bool,
    pub reached: NodeId,
    pub fails: NodeId,
    /// The inputs whose run has met what is unknown, and the first such thing.
    pub unknown: NodeId,
    pub first_unknown: Option<Unlowered>,
    /// How many times runs have left the normal path without failing, and not been joined to it.
    pub departures: usize,
    pub steps: usize,
    pub depth: usize,
    /// How many results that may vary have been numbered.
    pub sites: u32,
    /// The loops, by address and index, that proved too long to unroll.
    pub long_loops: FxHashSet<(usize, usize)>,
    /// Each literal, by address, as rounded and as written.
    pub literals: FxHashMap<usize, [Result<Number, Undecided>; 2]>,
    pub library_calls: BTreeSet<(Library, Op)>,
    /// Whether every float context is read as real.
    pub is_exact: bool,
    /// Whether this is one trip of a loop that is kept whole, which an exit may leave.
    pub is_trip: bool,
    /// Whether paths have joined of which only some had a truth value.
    pub has_lost_truth: bool,
    /// Only its deadline and its flag count: work is limited by `steps`.
    pub budget: Budget,
    /// For each body that has been entered, by address.
    liveness: FxHashMap<usize, Rc<Liveness>>,
    next_check: usize,
    undecided_calls: usize,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, mut builder: Builder, budget: &Budget) -> Self {
        let (always, never) = (builder.bool(true), builder.bool(false));
        // A call in the body must not share its site with one in the precondition.
        let site = |id| if let Node::Varies(site, _) = builder.dag[id] { site } else { 0 };
        let sites = builder.dag.ids().map(site).max().unwrap_or(0);
        Self {
            program,
            builder,
            frames: Vec::new(),
            scopes: Vec::new(),
            guards: Vec::new(),
            live: always,
            keeps_failed_runs: false,
            reached: never,
            fails: never,
            unknown: never,
            first_unknown: None,
            departures: 0,
            steps: 0,
            depth: 0,
            sites,
            long_loops: FxHashSet::default(),
            literals: FxHashMap::default(),
            library_calls: BTreeSet::new(),
            is_exact: false,
            is_trip: false,
            has_lost_truth: false,
            budget: budget.clone(),
            liveness: FxHashMap::default(),
            next_check: STEPS_BETWEEN_CHECKS,
            undecided_calls: 0,
        }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a call in progress")
    }

    pub fn store(&mut self, slot: Slot, value: Symbol) {
        let frame = self.frame();
        let old = std::mem::replace(&mut frame.slots[slot.0 as usize], value);
        frame.trail.push((slot, old));
    }

    pub fn charge(&mut self, steps: usize, span: Span) -> Flow<()> {
        self.steps = self
            .steps
            .saturating_add(steps)
            .saturating_add(self.builder.take_work() as usize / 200);
        if self.steps > MAX_STEPS || self.builder.dag.len() > MAX_OPERATIONS {
            return Err(unlowered(
                "it is past the limit of a million operations after unrolling",
                span,
            ));
        }
        if self.steps >= self.next_check {
            if self.budget.is_interrupted() {
                return Err(unlowered("the time ran out while it was being unrolled", span));
            }
            self.next_check = self.steps + STEPS_BETWEEN_CHECKS;
        }
        Ok(())
    }

    pub fn eval(&mut self, expr: &'p Expr) -> Flow<Symbol> {
        self.deeper(expr.span, |machine| machine.dispatch(expr))
    }

    /// Takes one step, and one level of the stack.
    #[inline]
    pub fn deeper(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Self) -> Flow<Symbol>,
    ) -> Flow<Symbol> {
        self.charge(1, span)?;
        if self.depth == MAX_DEPTH {
            return Err(unlowered("its calls are nested too deeply to inline", span));
        }
        self.depth += 1;
        let value = run(self);
        self.depth -= 1;
        value
    }

    fn dispatch(&mut self, expr: &'p Expr) -> Flow<Symbol> {
        use ExprKind as E;
        let span = expr.span;
        match &expr.kind {
            E::Variable(slot) => match self.frame().slots[slot.0 as usize].clone() {
                // No run gets here, though the box may not show that.
                Value::Unit => self.give_up("a variable is read before it is set", span),
                value if value == CONFLICT => {
                    Err(unlowered("the shape of a variable depends on the inputs", span))
                }
                value => Ok(value),
            },
            E::And(operands) => self.short_circuit(expr, operands, false),
            E::Or(operands) => self.short_circuit(expr, operands, true),
            E::If(parts) => self.branch(expr, parts),
            E::Block(parts) => parts.iter().try_fold(Value::Unit, |_, part| self.eval(part)),
            E::Assign(bindings) => self.assign(bindings),
            E::While { condition, body } => self.repeat(expr, condition, body),
            E::For { indices, body, collect: false } => self.count(expr, indices, body),
            E::For { indices, body, collect: true } => self.tabulate(indices, body, span),
            E::Scope(label, body) => self.scope(expr, *label, body),
            E::Exit(label, value) => self.exit(*label, value, span),
            E::Call(id, arguments) => self.call(&self.program[*id], arguments, span),
            E::Assert(condition) => {
                let holds = self.truth(condition)?;
                self.assert(holds).map(|()| Value::Unit)
            }
            E::Fail(_) => self.fail(),
            E::Array(elements) => self.array(elements, span),
            E::Rank(tensor) => {
                let rank = self.eval(tensor)?.shape().len();
                Ok(self.integer(rank))
            }
            E::Size { tensor, axis } => self.size(tensor, axis),
            E::Index { tensor, indices } => self.index(tensor, indices, span),
            E::Unknown(reason) => self.give_up(reason, span),
            _ => self.operation(expr).map(Value::Number),
        }
    }

    pub fn truth(&mut self, expr: &'p Expr) -> Flow<NodeId> {
        self.scalar(expr, true)
    }

    pub fn number(&mut self, expr: &'p Expr) -> Flow<NodeId> {
        self.scalar(expr, false)
    }

    fn scalar(&mut self, expr: &'p Expr, is_truth: bool) -> Flow<NodeId> {
        match self.eval(expr)? {
            Value::Number(id) if (self.builder.dag.sort(id) == Sort::Bool) == is_truth => Ok(id),
            _ => Err(unlowered("it is ill-typed", expr.span)),
        }
    }

    pub fn integer(&mut self, value: usize) -> Symbol {
        Value::Number(self.builder.constant(value as f64))
    }

    fn assign(&mut self, bindings: &'p [(Slot, Expr)]) -> Flow<Symbol> {
        let value = |(_, value): &'p (Slot, Expr)| match value.kind {
            ExprKind::Variable(slot) => Ok(self.frame().slots[slot.0 as usize].clone()),
            _ => self.eval(value),
        };
        let values = bindings.iter().map(value).collect::<Flow<SmallVec<[_; 2]>>>()?;
        for ((slot, _), value) in bindings.iter().zip(values) {
            self.store(*slot, value);
        }
        Ok(Value::Unit)
    }

    #[inline(never)]
    fn call(&mut self, function: &'p Function, arguments: &'p [Expr], span: Span) -> Flow<Symbol> {
        if arguments.len() != function.parameters.len() {
            return Err(unlowered("it is ill-typed", span));
        }
        let mut values =
            arguments.iter().map(|argument| self.eval(argument)).collect::<Flow<Vec<_>>>()?;
        for (value, parameter) in values.iter_mut().zip(&function.parameters) {
            self.charge(value.scalars().len(), span)?;
            let is_truth = |scalar: &Symbol| {
                scalar.as_number().map(|&id| self.builder.dag.sort(id) == Sort::Bool)
            };
            let has_type = value
                .scalars()
                .iter()
                .all(|x| is_truth(x) == Some(parameter.scalar == Scalar::Bool));
            if !has_type || value.shape().len() != parameter.dimensions.len() {
                return Err(unlowered("it is ill-typed", span));
            }
            if let Scalar::Number(context) = parameter.scalar {
                *value = value.try_map(&mut |&id| self.apply(Op::Cast, context, &[id], span))?;
            }
        }
        let is_undecided = usize::from(self.builder.as_bool(self.live).is_none());
        if self.undecided_calls == MAX_UNDECIDED_CALLS {
            return Err(unlowered("its recursion has no known bound", span));
        }
        self.undecided_calls += is_undecided;
        let value = self.enter(function, &function.body, values);
        self.undecided_calls -= is_undecided;
        value
    }

    /// Evaluates part of a function, with its parameters bound to these values.
    pub fn enter(
        &mut self,
        function: &'p Function,
        body: &'p Expr,
        values: Vec<Symbol>,
    ) -> Flow<Symbol> {
        self.charge(function.slots.len(), function.span)?;
        let mut slots = vec![Value::Unit; function.slots.len()];
        for (parameter, value) in function.parameters.iter().zip(values) {
            for (dimension, &length) in parameter.dimensions.iter().zip(value.shape()) {
                let symbol = self.integer(length);
                let agrees = match *dimension {
                    Dimension::Fixed(fixed) => fixed == length,
                    Dimension::Named(slot) => {
                        let old = std::mem::replace(&mut slots[slot.0 as usize], symbol.clone());
                        old.as_number().is_none_or(|old| Some(old) == symbol.as_number())
                    }
                };
                if !agrees {
                    return self.fail();
                }
            }
            slots[parameter.slot.0 as usize] = value;
        }
        let liveness = self.liveness.entry(std::ptr::from_ref(body).addr());
        let liveness = liveness.or_insert_with(|| Liveness::new(body).into()).clone();
        self.frames.push(Frame { slots, trail: Vec::new(), liveness });
        let value = self.eval(body);
        self.frames.pop();
        value
    }
}
