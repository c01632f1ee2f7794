//! A property at one choice of tensor lengths, and the interpreter as the judge of its inputs.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use floatproof_ir::{
    Dimension, Expr, ExprKind, Function, FunctionId, Interpreter, Judgement, Program, Scalar, Span,
    Tensor, Value,
};
use floatproof_num::{Allowance, Context, Precision, Range};
use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::dag::{Dag, Node, NodeId, Sort};
use crate::enclose::whole_range;
use crate::goal::Goal;
use crate::lower;

/// The most scalars that a property's inputs may hold.
const MAX_INPUTS: usize = 1 << 20;
/// One unit of the interpreter's work in those of a [`Budget`].
const INTERPRETER_UNIT: u64 = 10;

pub struct Subject<'p> {
    pub program: &'p Program,
    pub id: FunctionId,
    /// With an obstacle, this holds the precondition at most, and its `fails` is true.
    pub goal: Goal,
    /// The node that is true.
    pub always: NodeId,
    /// Why the body is not in the goal.
    pub obstacle: Option<Note>,
    cancel: Arc<AtomicBool>,
}

/// A reason, and the code that it is about.
#[derive(Clone, Debug)]
pub struct Note {
    pub text: String,
    pub span: Option<Span>,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, span: None }
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<'p> Subject<'p> {
    /// The budget is not charged, but its deadline and its flag end the lowering.
    pub fn new(
        program: &'p Program,
        id: FunctionId,
        lengths: &[usize],
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Self, Note> {
        let shapes = shapes(&program[id], lengths);
        if shapes.iter().map(|shape| size(shape)).fold(0, usize::saturating_add) > MAX_INPUTS {
            return Err(
                format!("the inputs hold more than the limit of {MAX_INPUTS} numbers").into()
            );
        }
        let (mut goal, obstacle) = match lower::property(program, id, lengths, allowance, budget) {
            Ok(goal) => (goal, None),
            Err(unlowered) => {
                let mut goal = lower::precondition(program, id, lengths, allowance, budget)
                    .unwrap_or_else(|_| unconstrained(&program[id], shapes, allowance));
                goal.fails = goal.dag.insert(Node::Bool(true));
                goal.reached = goal.fails;
                (goal, Some(Note { text: unlowered.reason, span: Some(unlowered.span) }))
            }
        };
        let always = goal.dag.insert(Node::Bool(true));
        Ok(Self { program, id, goal, always, obstacle, cancel: budget.cancel_flag() })
    }

    pub fn function(&self) -> &'p Function {
        &self.program[self.id]
    }

    /// Visits each expression of the property, and of the functions that it calls.
    pub fn walk(&self, visit: &mut impl FnMut(&Expr)) {
        let (mut seen, mut pending) = (FxHashSet::from_iter([self.id]), vec![self.id]);
        while let Some(function) = pending.pop().map(|id| &self.program[id]) {
            for code in function.precondition.iter().chain([&function.body]) {
                code.walk(&mut |expr| {
                    if let ExprKind::Call(callee, _) = expr.kind
                        && seen.insert(callee)
                    {
                        pending.push(callee);
                    }
                    visit(expr);
                });
            }
        }
    }

    /// Whether some inputs are values that binary64 does not hold, and so are not in the goal.
    pub fn has_wide_inputs(&self) -> bool {
        self.function().parameters.iter().any(|parameter| match parameter.scalar {
            Scalar::Number(context) => context.format().is_some_and(|format| !format.is_narrow()),
            Scalar::Bool => false,
        })
    }

    /// Whether the box has inputs that no point stands for, since points are binary64 values.
    pub fn has_inputs_between_points(&self) -> bool {
        const DENSE_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let is_finer = |(&sort, range): (&Sort, &Range)| match sort {
            Sort::Number(Precision::Integer) => range.lo.abs().max(range.hi.abs()) > DENSE_INTEGERS,
            _ => sort == Sort::REAL,
        };
        self.has_wide_inputs() || self.goal.dag.inputs().iter().zip(&self.goal.domain).any(is_finer)
    }

    pub fn arguments(&self, point: &[f64]) -> Vec<Value> {
        let mut values = point.iter();
        let parameters = self.function().parameters.iter().zip(&self.goal.shapes);
        let arguments = parameters.map(|(parameter, shape)| {
            let mut scalars = values.by_ref().take(size(shape)).map(|&x| match parameter.scalar {
                Scalar::Bool => Value::Bool(x != 0.0),
                Scalar::Number(context) if context.format().is_none() => Value::from(x + 0.0),
                Scalar::Number(_) => Value::from(x),
            });
            match shape[..] {
                [] => scalars.next().expect("a value for each input"),
                _ => Tensor::new(shape.clone(), scalars.collect()).into(),
            }
        });
        arguments.collect()
    }

    pub fn referee(&self) -> Referee<'_> {
        let mut interpreter = Interpreter::new(self.program);
        interpreter.set_cancel(&self.cancel);
        Referee { subject: self, interpreter }
    }
}

/// Runs points through the reference interpreter, and charges a budget for it.
pub struct Referee<'a> {
    subject: &'a Subject<'a>,
    interpreter: Interpreter<'a>,
}

impl Referee<'_> {
    /// Bounds the work of each run.
    pub fn limit(&mut self, work: u64) {
        self.interpreter.set_work_limit(work / INTERPRETER_UNIT);
    }

    pub fn judge(&mut self, point: &[f64], budget: &mut Budget) -> Judgement {
        self.charged(point, budget, Interpreter::judge)
    }

    pub fn covers(&mut self, point: &[f64], budget: &mut Budget) -> bool {
        self.charged(point, budget, Interpreter::covers) == Some(true)
    }

    /// The values that the author suggests, by input.
    pub fn example(&mut self) -> Vec<(usize, f64)> {
        let (mut start, mut found) = (0, Vec::new());
        for (position, shape) in self.subject.goal.shapes.iter().enumerate() {
            let value = self.interpreter.example(self.subject.id, position).and_then(Result::ok);
            if let Some(value) = value.filter(|value| value.shape() == shape) {
                found.extend((start..).zip(value.scalars().iter().map(|scalar| match scalar {
                    Value::Number(number) => number.to_f64(),
                    other => f64::from(other.as_bool() == Some(true)),
                })));
            }
            start += size(shape);
        }
        found
    }
}

impl<'a> Referee<'a> {
    fn charged<T>(
        &mut self,
        point: &[f64],
        budget: &mut Budget,
        run: impl FnOnce(&mut Interpreter<'a>, FunctionId, &[Value]) -> T,
    ) -> T {
        self.interpreter.set_deadline(budget.deadline());
        let before = self.interpreter.work();
        let result = run(&mut self.interpreter, self.subject.id, &self.subject.arguments(point));
        let work = self.interpreter.work() - before + 20 + 5 * point.len() as u64;
        budget.spend(work.saturating_mul(INTERPRETER_UNIT));
        result
    }
}

fn size(shape: &[usize]) -> usize {
    shape.iter().copied().fold(1, usize::saturating_mul)
}

fn shapes(function: &Function, lengths: &[usize]) -> Vec<Vec<usize>> {
    let named = lower::named_dimensions(function);
    let length = |dimension: &Dimension| match *dimension {
        Dimension::Fixed(length) => length,
        Dimension::Named(slot) => {
            lengths[named.iter().position(|&name| name == slot).expect("a named dimension")]
        }
    };
    function.parameters.iter().map(|p| p.dimensions.iter().map(length).collect()).collect()
}

/// A goal that covers every input.
fn unconstrained(function: &Function, shapes: Vec<Vec<usize>>, allowance: Allowance) -> Goal {
    let (mut sorts, mut names) = (Vec::new(), Vec::new());
    for (parameter, shape) in function.parameters.iter().zip(&shapes) {
        let sort = match parameter.scalar {
            Scalar::Bool => Sort::Bool,
            Scalar::Number(context) => Sort::Number(match context.precision {
                Precision::Float(format) if !format.is_narrow() => Context::BINARY64.precision,
                precision => precision,
            }),
        };
        sorts.extend(std::iter::repeat_n(sort, size(shape)));
        names.extend(std::iter::repeat_n(parameter.name.clone(), size(shape)));
    }
    let domain = sorts.iter().map(|&sort| whole_range(sort, true)).collect();
    let mut dag = Dag::new(&sorts);
    let always = dag.insert(Node::Bool(true));
    Goal {
        dag,
        names,
        shapes,
        domain,
        covered: always,
        reached: always,
        fails: always,
        gap: None,
        allowance,
        library_calls: Default::default(),
        keeps_loops: false,
    }
}
