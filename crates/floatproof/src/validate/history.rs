//! The steps of a traced run, kept so that a failure can be followed back to its start.

use floatproof_ir::{
    Action, Function, FunctionId, Interpreter, Scalar, Shadowed, Span, Step, Stop, Value,
};
use floatproof_num::{Comparison, Context, Number, Op, Precision, Test};

use crate::numeral;

/// Of a longer run, only the first steps and the last comparisons are kept.
const MOST_STEPS: usize = 50_000;

pub const NO_SHADOWS: (u32, u64) = (64, 0);

/// A step that computed a number. A literal has no operator.
pub struct Operation {
    pub span: Span,
    pub op: Option<Op>,
    pub context: Context,
    pub operands: Vec<Shadowed>,
    pub result: Shadowed,
}

#[derive(Clone, Copy)]
pub enum Question {
    Compare(Comparison),
    Test(Test),
}

/// A step that computed a boolean.
#[derive(Clone)]
pub struct Decision {
    pub span: Span,
    pub question: Question,
    pub operands: Vec<Shadowed>,
    pub holds: bool,
    /// What the shadows give, if they could tell.
    pub exact: Option<bool>,
    /// Which operands are known to be integers.
    integers: Vec<bool>,
}

#[derive(Default)]
pub struct History {
    /// By the index of their step.
    operations: Vec<Option<Operation>>,
    /// The last decision that was false, and the last that was true.
    latest: [Option<Decision>; 2],
    last_held: bool,
    /// The inputs that are integers, and the other numbers among the inputs.
    integers: Vec<Number>,
    other_inputs: Vec<Number>,
    /// The first decision that the shadows take the other way.
    pub first_divergence: Option<Decision>,
    /// The first operation that made NaN out of numbers.
    pub first_undefined: Option<Operation>,
    pub met_non_finite: bool,
    pub stop: Option<Stop>,
}

impl History {
    pub fn of(
        interpreter: &mut Interpreter<'_>,
        (id, function): (FunctionId, &Function),
        inputs: &[Value],
        shadows: (u32, u64),
    ) -> Self {
        let mut history = Self::default();
        for (parameter, input) in function.parameters.iter().zip(inputs) {
            let is_integer = parameter.scalar == Scalar::Number(Context::INTEGER);
            let kind = if is_integer { &mut history.integers } else { &mut history.other_inputs };
            kind.extend(input.as_number().cloned());
        }
        history.stop = interpreter.trace(id, inputs, shadows, &mut |step| history.add(step)).err();
        history
    }

    fn add(&mut self, step: &Step<'_>) {
        let operands = || step.operands.iter().map(|&operand| operand.clone()).collect();
        let span = step.span;
        let (op, context, result) = match step.action {
            Action::Literal { context, result } => (None, context, result),
            Action::Apply { op, context, result } => (Some(op), context, result),
            Action::Compare { comparison, holds, exact } => {
                return self.decide(step, Question::Compare(comparison), holds, exact);
            }
            Action::Test { test, holds, exact } => {
                return self.decide(step, Question::Test(test), holds, exact);
            }
        };
        let operation =
            || Operation { span, op, context, operands: operands(), result: result.clone() };
        self.met_non_finite |= op.is_some() && !is_finite(&result.value);
        if self.first_undefined.is_none() && result.value.is_nan() && operation().makes_nan() {
            self.first_undefined = Some(operation());
        }
        if step.index < MOST_STEPS as u64 {
            self.operations.resize_with(step.index as usize, || None);
            self.operations.push(Some(operation()));
        }
    }

    fn decide(&mut self, step: &Step<'_>, question: Question, holds: bool, exact: Option<bool>) {
        let operands: Vec<_> = step.operands.iter().map(|&operand| operand.clone()).collect();
        let known: Vec<_> = operands.iter().map(|x| self.is_integer(x)).collect();
        // Where inputs of both kinds have the value, what it is compared with decides.
        let integers = known.iter().map(|it| it.unwrap_or(known.contains(&Some(true)))).collect();
        let decision = Decision { span: step.span, question, operands, holds, exact, integers };
        if self.first_divergence.is_none() && decision.diverges() {
            self.first_divergence = Some(decision.clone());
        }
        self.last_held = decision.holds;
        self.latest[usize::from(self.last_held)] = Some(decision);
    }

    /// An input has no step to tell its type, so it is looked up by its value.
    fn is_integer(&self, x: &Shadowed) -> Option<bool> {
        if x.origin.is_some() {
            return Some(
                self.origin(x).is_some_and(|it| it.context.precision == Precision::Integer),
            );
        }
        let is_integer = self.integers.contains(&x.value);
        (!is_integer || !self.other_inputs.contains(&x.value)).then_some(is_integer)
    }

    pub fn last_decision(&self) -> Option<&Decision> {
        self.latest[usize::from(self.last_held)].as_ref()
    }

    pub fn last_false_decision(&self) -> Option<&Decision> {
        self.latest[0].as_ref()
    }

    pub fn origin(&self, number: &Shadowed) -> Option<&Operation> {
        self.operations.get(number.origin? as usize)?.as_ref()
    }

    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.operations.iter().flatten()
    }

    /// The operations that went into some numbers, in the order in which they ran.
    pub fn ancestors(&self, numbers: &[Shadowed]) -> Vec<&Operation> {
        let mut wanted = vec![false; self.operations.len()];
        let want = |wanted: &mut [bool], numbers: &[Shadowed]| {
            for origin in numbers.iter().filter_map(|number| number.origin) {
                wanted.get_mut(origin as usize).into_iter().for_each(|flag| *flag = true);
            }
        };
        want(&mut wanted, numbers);
        let mut found = Vec::new();
        for (index, operation) in self.operations.iter().enumerate().rev() {
            if let Some(operation) = operation.as_ref().filter(|_| wanted[index]) {
                want(&mut wanted, &operation.operands);
                found.push(operation);
            }
        }
        found.reverse();
        found
    }

    /// Whether the step that computed a number came too late to be kept.
    pub fn has_forgotten(&self, number: &Shadowed) -> bool {
        number.origin.is_some() && self.origin(number).is_none()
    }
}

impl Operation {
    /// Whether it takes integers, as well as giving one.
    pub fn is_of_integers(&self) -> bool {
        let keeps_type = matches!(self.op, Some(Op::Add | Op::Sub | Op::Mul | Op::Neg));
        keeps_type && self.context.precision == Precision::Integer
    }

    pub fn makes_nan(&self) -> bool {
        self.op.is_some()
            && self.result.value.is_nan()
            && !self.operands.iter().any(|operand| operand.value.is_nan())
    }

    /// The operator with the values of its operands, such as `1e16 + 1.0`.
    pub fn written(&self) -> String {
        let values: Vec<_> =
            self.operands.iter().map(|x| written(x, self.is_of_integers())).collect();
        numeral::operation(self.op, &values)
    }
}

impl Decision {
    pub fn diverges(&self) -> bool {
        self.exact == Some(!self.holds)
    }

    /// What was asked and the answer, such as `1.0 < 1.0 is false`.
    pub fn written(&self) -> String {
        let values = self.operands.iter().zip(&self.integers).map(|(x, &it)| written(x, it));
        let values: Vec<_> = values.collect();
        let question = match self.question {
            Question::Compare(comparison) => values.join(&format!(" {} ", comparison.name())),
            Question::Test(test) => format!("{}({})", test.name(), values.concat()),
        };
        format!("{question} is {}", self.holds)
    }
}

fn written(operand: &Shadowed, is_integer: bool) -> String {
    numeral::result(&operand.value, is_integer.then_some(Precision::Integer))
}

pub fn is_finite(number: &Number) -> bool {
    number.as_f64().is_none_or(f64::is_finite)
}
