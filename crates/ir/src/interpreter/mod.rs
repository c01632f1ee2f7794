//! The reference interpreter: what a program means, and what every `refuted` rests on.
//!
//! Reals that are not rational are enclosures. When one is too wide to settle a comparison or a
//! rounding, the run starts again with more bits, so no answer depends on the precision.

mod arithmetic;
mod cycle;
mod machine;
mod meter;
mod stop;
mod tensors;
mod trace;

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use floatproof_num::{Context, Number, Op, Test};

use self::machine::{Flow, Literals, Machine, Unwind, has_type};
use self::meter::Meter;
pub use self::stop::{Limit, Stop};
pub use self::trace::{Action, Shadowed, Step};
use self::trace::{Carrier, Tracer};
use crate::{Expr, ExprKind, FailureKind, FunctionId, Parameter, Program, Scalar, Span, Value};

/// The precisions that a run tries in turn.
const BITS: [u32; 4] = [128, 512, 2048, Limit::MAX_BITS];

/// What one input shows about a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Uncovered,
    /// The run ended with no boolean result, and reached no assertion.
    Unreached,
    Holds,
    Fails(Fault),
    Unknown(Stop),
}

/// How a property failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    ReturnedFalse,
    Escaped { kind: FailureKind, span: Span },
}

/// Runs the functions of one program, on a thread with [`crate::STACK_BYTES`] of stack.
pub struct Interpreter<'p> {
    program: &'p Program,
    meter: Meter<'p>,
    literals: Literals,
    exact: bool,
}

/// The end of a run.
struct Run {
    result: Result<Value, Stop>,
    reached_assertion: bool,
    bits: u32,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, meter: Meter::new(), literals: Literals::default(), exact: false }
    }

    /// Sets how many loop steps, calls and tensor elements each run may take, and a limit on
    /// its work in proportion.
    pub fn set_fuel(&mut self, steps: u64) {
        self.meter.set_fuel(steps);
    }

    /// Sets how much [`Self::work`] each run may do, until the fuel is set again.
    pub fn set_work_limit(&mut self, work: u64) {
        self.meter.work_limit = work;
    }

    /// Makes every run end soon after `flag` is set.
    pub fn set_cancel(&mut self, flag: &'p AtomicBool) {
        self.meter.cancel = Some(flag);
    }

    /// Makes every run end soon after `deadline`, as if cancelled.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.meter.deadline = deadline;
    }

    /// Sets whether bodies read every float context as real. Preconditions stay as written.
    pub fn set_exact(&mut self, exact: bool) {
        self.exact = exact;
    }

    /// Makes a run end with [`Limit::Endless`] once it is certain that a loop never will.
    pub fn watch_loops(&mut self) {
        self.meter.watches_loops = true;
    }

    /// The expressions evaluated by all runs so far, with slow operations counted as many.
    /// A unit is about ten nanoseconds, and the count is the same on every machine.
    pub fn work(&self) -> u64 {
        self.meter.work
    }

    /// Runs a function, without consulting its precondition. A real result comes with enough
    /// bits to round it to binary64, if the limit on precision allows.
    pub fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Result<Value, Stop> {
        self.run(id, &self.program[id].body, arguments, self.exact, is_sharp).result
    }

    /// The value of the function's specification, if it has one.
    pub fn specified(&mut self, id: FunctionId, inputs: &[Value]) -> Option<Result<Value, Stop>> {
        let specification = self.program[id].specification.as_ref()?;
        Some(self.run(id, specification, inputs, false, is_sharp).result)
    }

    /// The value that the author suggests for the parameter at `position`, if any.
    pub fn example(&mut self, id: FunctionId, position: usize) -> Option<Result<Value, Stop>> {
        let function = &self.program[id];
        let (_, expr) = function.example.iter().find(|(at, _)| *at == position)?;
        let run = self.rise(false, is_sharp, |machine| {
            machine.in_frame(function, expr.span, |machine| machine.eval(expr))
        });
        Some(run.result)
    }

    /// Whether the inputs are finite values of their parameters' types and meet the precondition.
    /// A precondition that fails covers nothing. `None` means that it could not be decided.
    pub fn covers(&mut self, id: FunctionId, inputs: &[Value]) -> Option<bool> {
        self.coverage(id, inputs).ok()
    }

    /// Runs a property on one input.
    pub fn judge(&mut self, id: FunctionId, inputs: &[Value]) -> Judgement {
        match self.coverage(id, inputs) {
            Ok(true) => {}
            Ok(false) => return Judgement::Uncovered,
            Err(stop) => return Judgement::Unknown(stop),
        }
        let run = self.run(id, &self.program[id].body, inputs, self.exact, |_| true);
        match run.result {
            Ok(Value::Bool(false)) => Judgement::Fails(Fault::ReturnedFalse),
            Ok(Value::Bool(true)) => Judgement::Holds,
            Ok(_) if run.reached_assertion => Judgement::Holds,
            Ok(_) => Judgement::Unreached,
            Err(Stop::Failed { kind, span }) => Judgement::Fails(Fault::Escaped { kind, span }),
            Err(stop) => Judgement::Unknown(stop),
        }
    }

    /// Like [`Self::call`], and shows `hook` each step once. Shadows that are not rational have
    /// `shadow_bits` bits; after `shadow_work` units of work on them, they are left out.
    pub fn trace(
        &mut self,
        id: FunctionId,
        arguments: &[Value],
        (shadow_bits, shadow_work): (u32, u64),
        hook: &mut dyn FnMut(&Step<'_>),
    ) -> Result<Value<Shadowed>, Stop> {
        let function = &self.program[id];
        let bits = self.run(id, &function.body, arguments, self.exact, is_sharp).bits;
        let shadowed = |value: &Value| value.map(&mut |number| Shadowed::plain(number.clone()));
        let arguments: Vec<_> = arguments.iter().map(shadowed).collect();
        self.meter.start_run();
        let mut machine = self.machine(bits, self.exact);
        machine.tracer = Some(Tracer { hook, bits: shadow_bits, steps: 0, work_left: shadow_work });
        settle(machine.enter(function, &function.body, &arguments, function.span))
    }

    fn coverage(&mut self, id: FunctionId, inputs: &[Value]) -> Result<bool, Stop> {
        let function = &self.program[id];
        let mut pairs = function.parameters.iter().zip(inputs);
        if inputs.len() != function.parameters.len() || !pairs.all(|(p, x)| admits(p, x)) {
            return Ok(false);
        }
        // Even without a precondition, the inputs' dimensions must agree.
        let always = Expr { kind: ExprKind::Bool(true), span: function.span };
        let precondition = function.precondition.as_ref().unwrap_or(&always);
        match self.run(id, precondition, inputs, false, |_| true).result {
            Ok(value) => value.as_bool().ok_or_else(|| Stop::Unknown {
                reason: "the precondition is no boolean".into(),
                span: precondition.span,
            }),
            Err(Stop::Failed { .. }) => Ok(false),
            Err(stop) => Err(stop),
        }
    }

    fn run(
        &mut self,
        id: FunctionId,
        body: &Expr,
        arguments: &[Value],
        exact: bool,
        suffices: fn(&Value) -> bool,
    ) -> Run {
        let function = &self.program[id];
        self.rise(exact, suffices, |machine| {
            machine.enter(function, body, arguments, function.span)
        })
    }

    /// Makes attempts with more and more bits until one gives a value that `suffices`, or stops
    /// for another reason. They share one run's fuel.
    fn rise(
        &mut self,
        exact: bool,
        suffices: fn(&Value) -> bool,
        attempt: impl Fn(&mut Machine<'_, 'p, Number>) -> Flow<Value, Number>,
    ) -> Run {
        self.meter.start_run();
        let mut attempt_with = |bits| {
            let mut machine = self.machine(bits, exact);
            let result = settle(attempt(&mut machine));
            Run { result, reached_assertion: machine.reached_assertion, bits }
        };
        let mut best = attempt_with(BITS[0]);
        for &bits in &BITS[1..] {
            match &best.result {
                Ok(value) if !suffices(value) => {}
                Err(Stop::Limit { limit: Limit::Precision, .. }) => {}
                _ => break,
            }
            let next = attempt_with(bits);
            if best.result.is_ok() && next.result.is_err() {
                break;
            }
            best = next;
        }
        best
    }

    fn machine<N>(&mut self, bits: u32, exact: bool) -> Machine<'_, 'p, N> {
        Machine {
            program: self.program,
            meter: &mut self.meter,
            literals: &mut self.literals,
            tracer: None,
            bits,
            exact,
            reached_assertion: false,
            frame: Vec::new(),
            depth: 0,
            variables: 0,
        }
    }
}

fn settle<N>(flow: Flow<Value<N>, N>) -> Result<Value<N>, Stop> {
    flow.map_err(|unwind| match *unwind {
        Unwind::Stop(stop) => stop,
        Unwind::Exit(..) => unreachable!("no exit leaves a frame"),
    })
}

/// Whether each number is known well enough to round it to binary64.
fn is_sharp(value: &Value) -> bool {
    value.scalars().iter().filter_map(Value::as_number).all(|number| {
        number.as_f64().is_some()
            || Number::apply(Op::Cast, Context::BINARY64, &[number], BITS[0]).is_ok()
    })
}

/// Whether a value has a parameter's type, with each number finite and in no need of rounding.
fn admits(parameter: &Parameter, value: &Value) -> bool {
    let is_value = |number: &Number, context| {
        let rounded = Number::apply(Op::Cast, context, &[number], BITS[0]);
        let order = rounded.and_then(|rounded| rounded.compare(number));
        matches!(number.test(Test::IsFinite, context), Ok(true))
            && matches!(order, Ok(Some(order)) if order.is_eq())
    };
    let mut numbers = value.scalars().iter().filter_map(Value::as_number);
    has_type(value, parameter)
        && match parameter.scalar {
            Scalar::Bool => true,
            Scalar::Number(context) => numbers.all(|number| is_value(number, context)),
        }
}
