//! One function as a scan sees it: a program of its own, and what is known of each input.

use std::collections::BTreeSet;

use floatproof_engine::Options;
use floatproof_engine::domain::{Axis, Domain};
use floatproof_ir::{
    Dimension, Expr, ExprKind, FailureKind, Function, FunctionId, Program, Scalar, Slot, Tensor,
    Value,
};
use floatproof_num::{Context, Precision};

use super::syntax::{integer, number_of};

/// The function itself; the others in its program are those that it calls.
pub const MAIN: FunctionId = FunctionId(0);
/// A guard that leaves an input larger than this does not state its magnitude.
const UNBOUNDED: f64 = 1e30;

/// What the source and the user say of a function's inputs.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// Whether the precondition is all that there is to say, as it is in FPCore.
    pub is_complete: bool,
    /// The parameters that the user gave a range.
    pub ranged: BTreeSet<usize>,
    /// The parameters that choose among kinds of value.
    pub selectors: BTreeSet<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Float,
    Integer,
    /// A truth value or a selector, which has no magnitude.
    Choice,
}

/// One scalar among the inputs. A point has a value for each.
#[derive(Clone, Debug)]
pub struct Coordinate {
    pub axis: Axis,
    pub role: Role,
    pub parameter: usize,
    /// Whether the user vouches for every value on its axis.
    pub is_stated: bool,
    /// Whether something sets a limit to its magnitude.
    pub is_bounded: bool,
}

#[derive(Clone)]
pub struct Subject {
    pub program: Program,
    /// The same, but it goes on where an operation would raise, and so shows that operation.
    pub lenient: Program,
    pub coordinates: Vec<Coordinate>,
    /// Some covered points.
    pub covered: Vec<Vec<f64>>,
    pub is_empty: bool,
    pub is_complete: bool,
}

impl Subject {
    /// The subject of a program from [`extract`]. An error says why there is none.
    pub fn new(program: Program, given: &Given, options: &Options) -> Result<Self, String> {
        let domain = Domain::of(&program, MAIN, options)?;
        let parameters = program[MAIN].parameters.iter().enumerate();
        let owners = parameters.flat_map(|(position, parameter)| {
            let count = shape(&parameter.dimensions).iter().product();
            std::iter::repeat_n((position, parameter.scalar), count)
        });
        let coordinates = owners.zip(domain.axes).map(|((parameter, scalar), axis)| {
            let role = match scalar {
                _ if given.selectors.contains(&parameter) => Role::Choice,
                Scalar::Bool => Role::Choice,
                Scalar::Number(context) if context.precision == Precision::Integer => Role::Integer,
                Scalar::Number(_) => Role::Float,
            };
            let is_stated = given.is_complete || given.ranged.contains(&parameter);
            let is_limit = |end: &f64| end.abs() < UNBOUNDED && !is_end_of_type(*end, role);
            let is_bounded = given.is_complete || axis.ends().iter().all(is_limit);
            Coordinate { axis, role, parameter, is_stated, is_bounded }
        });
        Ok(Self {
            coordinates: coordinates.collect(),
            lenient: lenient(&program),
            program,
            covered: domain.points,
            is_empty: domain.is_empty,
            is_complete: given.is_complete,
        })
    }

    /// The same inputs, with other code.
    pub fn with(&self, program: Program) -> Self {
        Self { lenient: lenient(&program), program, ..self.clone() }
    }

    pub fn function(&self) -> &Function {
        &self.program[MAIN]
    }

    /// Whether the user vouches for every covered input, magnitudes and all.
    pub fn is_fully_stated(&self) -> bool {
        self.coordinates.iter().all(|it| it.role == Role::Choice || it.is_vouched())
    }

    pub fn has(&self, is_wanted: impl Fn(&ExprKind) -> bool) -> bool {
        let mut is_found = false;
        for function in &self.program.functions {
            function.body.walk(&mut |expr| is_found |= is_wanted(&expr.kind));
        }
        is_found
    }

    /// The finite literals of the code.
    pub fn constants(&self) -> Vec<f64> {
        let mut constants = Vec::new();
        for function in &self.program.functions {
            function.body.walk(&mut |expr| constants.extend(number_of(expr)));
        }
        constants.retain(|x| x.is_finite());
        constants.sort_by(f64::total_cmp);
        constants.dedup();
        constants
    }

    pub fn floats(&self) -> impl Iterator<Item = usize> {
        (0..self.coordinates.len()).filter(|&at| self.coordinates[at].role == Role::Float)
    }

    pub fn arguments(&self, point: &[f64]) -> Vec<Value> {
        let mut values = point.iter();
        let arguments = self.function().parameters.iter().map(|parameter| {
            let mut next = || match (*values.next().expect("a whole point"), parameter.scalar) {
                (x, Scalar::Bool) => Value::Bool(x != 0.0),
                (x, Scalar::Number(Context { precision: Precision::Float(_), .. })) => x.into(),
                (x, _) => (x + 0.0).into(),
            };
            if parameter.dimensions.is_empty() {
                return next();
            }
            let shape = shape(&parameter.dimensions);
            let elements = (0..shape.iter().product()).map(|_: usize| next()).collect();
            Tensor::new(shape, elements).into()
        });
        arguments.collect()
    }
}

impl Coordinate {
    /// Whether no value on its axis is too odd to count.
    pub fn is_vouched(&self) -> bool {
        self.is_stated && self.is_bounded
    }
}

/// The limit of a machine integer is no statement about plausible values.
fn is_end_of_type(end: f64, role: Role) -> bool {
    role == Role::Integer && end.abs() >= f64::from(i32::MAX)
}

pub fn point_of(arguments: &[Value]) -> Vec<f64> {
    let scalars = arguments.iter().flat_map(Value::scalars).map(|scalar| match scalar {
        Value::Number(number) => number.to_f64(),
        other => f64::from(other.as_bool() == Some(true)),
    });
    scalars.collect()
}

fn shape(dimensions: &[Dimension]) -> Vec<usize> {
    let length = |dimension: &Dimension| match *dimension {
        Dimension::Fixed(length) => length,
        Dimension::Named(_) => unreachable!("a subject's lengths are fixed"),
    };
    dimensions.iter().map(length).collect()
}

/// A function with all that it calls, and nothing else.
pub fn extract(program: &Program, id: FunctionId) -> Program {
    // A call of the function itself goes to a copy, so that the first can become a property.
    let (mut originals, mut functions) = (vec![id], Vec::new());
    while let Some(&next) = originals.get(functions.len()) {
        let mut function = program[next].clone();
        let parts = function.precondition.iter_mut().chain(&mut function.specification);
        for part in parts.chain([&mut function.body]) {
            part.rewrite(&mut |expr| {
                if let ExprKind::Call(callee, _) = &mut expr.kind {
                    let known = originals.iter().skip(1).position(|other| other == callee);
                    originals.extend(known.is_none().then_some(*callee));
                    *callee = FunctionId(known.map_or(originals.len() - 1, |at| at + 1) as u32);
                }
            });
        }
        function.example.clear();
        functions.push(function);
    }
    Program { functions }
}

pub fn has_free_lengths(function: &Function) -> bool {
    let mut dimensions = function.parameters.iter().flat_map(|it| &it.dimensions);
    dimensions.any(|dimension| matches!(dimension, Dimension::Named(_)))
}

/// The program with this length for each named dimension of its inputs.
pub fn at_length(program: &Program, length: usize) -> Program {
    at_lengths(program, |_| length)
}

/// Like [`at_length`], with a length for each name.
pub fn at_lengths(program: &Program, length: impl Fn(Slot) -> usize) -> Program {
    let mut program = program.clone();
    let function = &mut program.functions[0];
    let (span, mut stores) = (function.span, Vec::new());
    for dimension in function.parameters.iter_mut().flat_map(|it| &mut it.dimensions) {
        if let Dimension::Named(slot) = *dimension {
            stores.push((slot, integer(length(slot), span)));
            *dimension = Dimension::Fixed(length(slot));
        }
    }
    let parts = function.precondition.iter_mut().chain(&mut function.specification);
    for part in parts.chain([&mut function.body]) {
        let lengths = Expr { kind: ExprKind::Assign(stores.clone()), span };
        part.kind = ExprKind::Block(vec![lengths, part.clone()]);
    }
    program
}

fn lenient(program: &Program) -> Program {
    let mut program = program.clone();
    for function in &mut program.functions {
        function.body.rewrite(&mut |expr| {
            if matches!(expr.kind, ExprKind::Fail(FailureKind::Exception(_))) {
                expr.kind = ExprKind::Block(Vec::new());
            }
        });
    }
    program
}
