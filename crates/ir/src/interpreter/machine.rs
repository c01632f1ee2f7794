//! One attempt at a run, at one precision: control flow and calls.

use floatproof_num::Number;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::meter::Meter;
use super::trace::{Carrier, Tracer};
use super::{Limit, Stop};
use crate::{
    Dimension, Expr, ExprKind, FailureKind, Function, FunctionId, Label, Parameter, Program,
    Scalar, Slot, Span, Value,
};

/// Variables of all calls in progress. Deep recursion of a large function reaches it.
const MAX_VARIABLES: usize = 1 << 22;
/// Past this depth the stack outgrows the processor's cache, and a call takes far longer.
const CACHED_DEPTH: u32 = 2_000;

/// Rounded literals, by their address in the program, the bits and whether the run is exact.
pub(super) type Literals = FxHashMap<(usize, u32, bool), Number>;

/// What cuts the evaluation of an expression short.
pub(super) enum Unwind<N> {
    Exit(Label, Value<N>),
    Stop(Stop),
}

pub(super) type Flow<T, N> = Result<T, Box<Unwind<N>>>;

#[cold]
pub(super) fn stop<N>(stop: Stop) -> Box<Unwind<N>> {
    Box::new(Unwind::Stop(stop))
}

#[cold]
pub(super) fn limit<N>(limit: Limit, span: Span) -> Box<Unwind<N>> {
    stop(Stop::Limit { limit, span })
}

#[cold]
pub(super) fn undefined<N>(what: &str, span: Span) -> Box<Unwind<N>> {
    stop(Stop::Failed { kind: FailureKind::Undefined(what.into()), span })
}

#[cold]
pub(super) fn ill_typed<N>(expected: &str, span: Span) -> Box<Unwind<N>> {
    stop(Stop::Unknown { reason: format!("the program is ill-typed: expected {expected}"), span })
}

pub(super) struct Machine<'m, 'p, N> {
    pub program: &'p Program,
    pub meter: &'m mut Meter<'p>,
    pub literals: &'m mut Literals,
    pub tracer: Option<Tracer<'m>>,
    /// The precision of reals that are not rational.
    pub bits: u32,
    /// Whether every float context is read as real.
    pub exact: bool,
    pub reached_assertion: bool,
    /// The variables of the function that is running.
    pub frame: Vec<Value<N>>,
    pub depth: u32,
    pub variables: usize,
}

impl<N: Carrier> Machine<'_, '_, N> {
    /// Evaluates `body`, which is part of `function`, with its parameters bound to `arguments`.
    pub fn enter(
        &mut self,
        function: &Function,
        body: &Expr,
        arguments: &[Value<N>],
        span: Span,
    ) -> Flow<Value<N>, N> {
        self.in_frame(function, span, |machine| {
            machine.bind(&function.parameters, arguments, span)?;
            machine.eval(body)
        })
    }

    pub fn in_frame(
        &mut self,
        function: &Function,
        span: Span,
        run: impl FnOnce(&mut Self) -> Flow<Value<N>, N>,
    ) -> Flow<Value<N>, N> {
        let size = function.slots.len();
        self.charge(size as u64, span)?;
        if self.variables + size > MAX_VARIABLES {
            return Err(limit(Limit::CallDepth, span));
        }
        let caller = std::mem::replace(&mut self.frame, vec![Value::Unit; size]);
        self.variables += size;
        let result = run(self);
        self.variables -= size;
        self.frame = caller;
        // A label belongs to its function, so an exit must not reach the caller's scopes.
        result.map_err(|unwind| match *unwind {
            Unwind::Exit(..) => ill_typed("a scope around each exit", span),
            Unwind::Stop(_) => unwind,
        })
    }

    fn bind(&mut self, parameters: &[Parameter], values: &[Value<N>], span: Span) -> Flow<(), N> {
        if parameters.len() != values.len() {
            return Err(ill_typed("one argument for each parameter", span));
        }
        for (parameter, value) in parameters.iter().zip(values) {
            self.charge((value.scalars().len() + value.shape().len()) as u64, span)?;
            if !has_type(value, parameter) {
                return Err(ill_typed("an argument of its parameter's type", span));
            }
            *self.slot(parameter.slot, span)? = match parameter.scalar {
                Scalar::Bool => value.clone(),
                Scalar::Number(context) => self.round_argument(value, context, span)?,
            };
        }
        for (parameter, value) in parameters.iter().zip(values) {
            for (&dimension, &length) in parameter.dimensions.iter().zip(value.shape()) {
                if !self.bind_dimension(dimension, length, span)? {
                    return Err(undefined("a tensor does not have its parameter's shape", span));
                }
            }
        }
        Ok(())
    }

    /// Whether `length` agrees with what is known of the dimension.
    fn bind_dimension(&mut self, dimension: Dimension, length: usize, span: Span) -> Flow<bool, N> {
        let variable = match dimension {
            Dimension::Fixed(fixed) => return Ok(fixed == length),
            Dimension::Named(slot) => self.slot(slot, span)?,
        };
        if let Value::Number(bound) = variable {
            return Ok(bound.number().as_f64() == Some(length as f64));
        }
        *variable = integer(length);
        Ok(true)
    }

    pub fn slot(&mut self, slot: Slot, span: Span) -> Flow<&mut Value<N>, N> {
        self.frame.get_mut(slot.0 as usize).ok_or_else(|| ill_typed("a declared variable", span))
    }

    #[inline]
    pub fn charge(&mut self, work: u64, span: Span) -> Flow<(), N> {
        self.meter.charge(work).map_err(|reached| limit(reached, span))
    }

    pub fn step(&mut self, steps: usize, span: Span) -> Flow<(), N> {
        self.meter.step(steps as u64).map_err(|reached| limit(reached, span))
    }

    pub fn eval(&mut self, expr: &Expr) -> Flow<Value<N>, N> {
        self.charge(1, expr.span)?;
        if self.depth == Limit::MAX_DEPTH {
            return Err(limit(Limit::CallDepth, expr.span));
        }
        self.depth += 1;
        let value = self.dispatch(expr);
        self.depth -= 1;
        value
    }

    fn dispatch(&mut self, expr: &Expr) -> Flow<Value<N>, N> {
        use ExprKind as E;
        let span = expr.span;
        match &expr.kind {
            E::Bool(truth) => Ok(Value::Bool(*truth)),
            E::Literal(literal, context) => self.literal(literal, *context, span),
            E::Variable(slot) => self.slot(*slot, span).cloned(),
            E::Apply(op, context, operands) | E::Unrepeatable(op, context, operands) => {
                self.operation(*op, *context, operands, span)
            }
            E::Wrap { bits, signed, value } => self.wrap(*bits, *signed, value, span),
            E::MultiplyAdd(context, operands) => self.multiply_add(*context, operands, span),
            E::Dot(context, pairs) => self.dot(*context, pairs, span),
            E::Compare(comparison, operands) => self.chain(*comparison, operands, span),
            E::Test(test, context, operand) => self.test(*test, *context, operand, span),
            E::Not(operand) => Ok(Value::Bool(!self.truth(operand)?)),
            E::And(operands) => Ok(Value::Bool(!self.any_is(false, operands)?)),
            E::Or(operands) => Ok(Value::Bool(self.any_is(true, operands)?)),
            E::If(parts) => {
                let branch = if self.truth(&parts[0])? { &parts[1] } else { &parts[2] };
                self.eval(branch)
            }
            E::Block(parts) => parts.iter().try_fold(Value::Unit, |_, part| self.eval(part)),
            E::Assign(bindings) => self.assign(bindings, span),
            E::While { condition, body } => self.repeat(condition, body, span),
            E::For { indices, body, collect } => self.tabulate(indices, body, *collect, span),
            E::Scope(label, body) => self.scope(*label, body),
            E::Exit(label, value) => Err(Box::new(Unwind::Exit(*label, self.eval(value)?))),
            E::Call(id, arguments) => self.call(*id, arguments, span),
            E::Assert(condition) => self.assert(condition, span),
            E::Fail(kind) => Err(stop(Stop::Failed { kind: kind.clone(), span })),
            E::Array(elements) => self.array(elements, span),
            E::Rank(tensor) => Ok(integer(self.tensor(tensor)?.shape().len())),
            E::Size { tensor, axis } => self.size(tensor, axis),
            E::Index { tensor, indices } => self.index(tensor, indices, span),
            E::Unknown(reason) => Err(stop(Stop::Unknown { reason: reason.clone(), span })),
        }
    }

    fn truth(&mut self, expr: &Expr) -> Flow<bool, N> {
        self.eval(expr)?.as_bool().ok_or_else(|| ill_typed("a boolean", expr.span))
    }

    fn any_is(&mut self, wanted: bool, operands: &[Expr]) -> Flow<bool, N> {
        for operand in operands {
            if self.truth(operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn assign(&mut self, bindings: &[(Slot, Expr)], span: Span) -> Flow<Value<N>, N> {
        let mut values = SmallVec::<[_; 4]>::new();
        for (_, value) in bindings {
            values.push(self.eval(value)?);
        }
        for ((slot, _), value) in bindings.iter().zip(values) {
            *self.slot(*slot, span)? = value;
        }
        Ok(Value::Unit)
    }

    fn repeat(&mut self, condition: &Expr, body: &Expr, span: Span) -> Flow<Value<N>, N> {
        let mut watch = Default::default();
        while self.truth(condition)? {
            self.step(1, span)?;
            self.eval(body)?;
            if self.meter.watches_loops {
                self.watch(&mut watch, [condition, body], span)?;
            }
        }
        Ok(Value::Unit)
    }

    fn scope(&mut self, label: Label, body: &Expr) -> Flow<Value<N>, N> {
        self.eval(body).or_else(|unwind| match *unwind {
            Unwind::Exit(target, value) if target == label => Ok(value),
            _ => Err(unwind),
        })
    }

    #[inline(never)]
    fn call(&mut self, id: FunctionId, arguments: &[Expr], span: Span) -> Flow<Value<N>, N> {
        let function = self.program.functions.get(id.0 as usize);
        let function = function.ok_or_else(|| ill_typed("a declared function", span))?;
        let mut values = SmallVec::<[_; 4]>::new();
        for argument in arguments {
            values.push(self.eval(argument)?);
        }
        self.step(1, span)?;
        self.charge(if self.depth < CACHED_DEPTH { 4 } else { 40 }, span)?;
        self.enter(function, &function.body, &values, span)
    }

    fn assert(&mut self, condition: &Expr, span: Span) -> Flow<Value<N>, N> {
        let holds = self.truth(condition)?;
        self.reached_assertion = true;
        let failed = || stop(Stop::Failed { kind: FailureKind::Assertion, span });
        holds.then_some(Value::Unit).ok_or_else(failed)
    }
}

pub(super) fn integer<N: Carrier>(n: usize) -> Value<N> {
    Value::Number(N::plain((n as f64).into()))
}

/// Whether a value has a parameter's rank and kind of element.
pub(super) fn has_type<N>(value: &Value<N>, parameter: &Parameter) -> bool {
    let fits = |scalar: &Value<N>| match parameter.scalar {
        Scalar::Bool => scalar.as_bool().is_some(),
        Scalar::Number(_) => scalar.as_number().is_some(),
    };
    value.shape().len() == parameter.dimensions.len() && value.scalars().iter().all(fits)
}
