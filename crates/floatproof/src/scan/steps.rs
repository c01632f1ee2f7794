//! The steps of one run in binary64, with what flowed into each.

use floatproof_ir::{Action, Interpreter, Shadowed, Span, Step, Value};
use floatproof_num::{Context, Number, Op, Test};

use super::subject::MAIN;
use crate::numeral;

/// Later steps are not kept.
const MOST_STEPS: u64 = 400_000;
const NO_SHADOWS: (u32, u64) = (64, 0);

/// A number that a step used, or that the run returned.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operand {
    pub value: f64,
    /// The step that made it. An input has none.
    pub from: Option<usize>,
    pub is_finite: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With whether it is finite as written.
    Literal(bool),
    Apply(Op),
    Question,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
    pub context: Context,
    pub result: Operand,
    /// If the result is not finite, the first step on the way here whose result was not.
    pub origin: Option<usize>,
    operands: [Operand; 3],
    arity: usize,
}

#[derive(Default)]
pub struct Steps {
    pub nodes: Vec<Node>,
    /// Empty if the run stopped early.
    pub results: Vec<Operand>,
}

impl Steps {
    pub fn of(interpreter: &mut Interpreter<'_>, arguments: &[Value]) -> Self {
        let mut steps = Self::default();
        let value = interpreter.trace(MAIN, arguments, NO_SHADOWS, &mut |step| {
            if step.index < MOST_STEPS {
                steps.add(step);
            }
        });
        let scalars = value.iter().flat_map(Value::scalars);
        steps.results = scalars.filter_map(Value::as_number).map(operand).collect();
        steps
    }

    fn add(&mut self, step: &Step<'_>) {
        let (kind, context, result) = match step.action {
            Action::Literal { context, result } => {
                let is_finite = result.exact.as_ref().is_none_or(is_finite);
                (Kind::Literal(is_finite), context, operand(result))
            }
            Action::Apply { op, context, result } => (Kind::Apply(op), context, operand(result)),
            _ => (Kind::Question, Context::REAL, Operand { is_finite: true, ..Operand::default() }),
        };
        let mut operands = [Operand::default(); 3];
        operands.iter_mut().zip(step.operands).for_each(|(to, from)| *to = operand(from));
        let arity = step.operands.len();
        // Where a NaN meets an infinity, it is the NaN that goes on.
        let sources = || operands[..arity].iter().filter(|it| !it.is_finite);
        let source = sources().find(|it| it.value.is_nan()).or(sources().next());
        let origin = (!result.is_finite).then(|| match source.and_then(|it| self.origin(it)) {
            Some(origin) if !(self.nodes[origin].is_deliberate() && makes_nan(source, result)) => {
                origin
            }
            _ => self.nodes.len(),
        });
        self.nodes.push(Node { span: step.span, kind, context, result, origin, operands, arity });
    }

    pub fn maker(&self, operand: &Operand) -> Option<&Node> {
        self.nodes.get(operand.from?)
    }

    /// The step at which a number that is not finite began.
    pub fn origin(&self, operand: &Operand) -> Option<usize> {
        self.maker(operand)?.origin
    }
}

impl Node {
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.arity]
    }

    pub fn op(&self) -> Option<Op> {
        if let Kind::Apply(op) = self.kind { Some(op) } else { None }
    }

    /// Whether it is an infinity or a NaN that the author wrote.
    pub fn is_deliberate(&self) -> bool {
        self.kind == Kind::Literal(false)
    }

    /// The operator with the values of its operands, such as `0.0 / 0.0`.
    pub fn written(&self) -> String {
        let values: Vec<_> = self.operands().iter().map(|it| numeral::float(it.value)).collect();
        numeral::operation(self.op(), &values)
    }
}

fn makes_nan(source: Option<&Operand>, result: Operand) -> bool {
    result.value.is_nan() && source.is_some_and(|it| !it.value.is_nan())
}

fn operand(number: &Shadowed) -> Operand {
    let from = number.origin.map(|index| index as usize);
    Operand { value: number.value.to_f64(), from, is_finite: is_finite(&number.value) }
}

pub fn is_finite(number: &Number) -> bool {
    let in_general = || number.test(Test::IsFinite, Context::REAL) != Ok(false);
    number.as_f64().map_or_else(in_general, f64::is_finite)
}
