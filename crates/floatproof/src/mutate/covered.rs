//! The inputs that a function covers.

use floatproof_engine::domain::{Axis, Domain};
use floatproof_engine::{Options, draw_covered};
use floatproof_ir::{Dimension, ExprKind, Function, FunctionId, Parameter, Program, Value};
use floatproof_num::Precision;

use super::code::Linker;
use super::syntax::{self, assign, block, integer};

const POINTS: usize = 48;
/// What is tried in turn for tensors of any length.
const LENGTHS: [usize; 5] = [3, 2, 4, 1, 8];
/// An end this far out says no more than that a value is finite, or fits its type.
const OPEN_FLOAT: f64 = 1e18;
const OPEN_INTEGER: f64 = i32::MAX as f64;

#[derive(Default)]
pub struct Covered {
    /// For each parameter, or its first element. Empty if there are no points.
    pub axes: Vec<Axis>,
    /// Ordinary ones, and the same with any seed.
    pub points: Vec<Vec<Value>>,
}

impl Covered {
    pub fn of(program: &Program, id: FunctionId, options: &Options) -> Self {
        let mut options = options.clone();
        options.seed = 0;
        let is_named = |it: &Dimension| matches!(it, Dimension::Named(_));
        let is_open = program[id].parameters.iter().any(|it| it.dimensions.iter().any(is_named));
        let lengths = &LENGTHS[..if is_open { LENGTHS.len() } else { 1 }];
        let found = lengths.iter().find_map(|&length| Self::at(program, id, length, &options));
        found.unwrap_or_default()
    }

    fn at(program: &Program, id: FunctionId, length: usize, options: &Options) -> Option<Self> {
        let mut own = Program::default();
        let id = Linker::new(program).copy_edited(&mut own, id, &mut |each, function| {
            if each == id {
                keep_precondition(function, length);
            }
        });
        let mut points = Vec::new();
        draw_covered(&own, id, options, &mut |batch| {
            points.extend(batch.into_iter().take(POINTS - points.len()));
            points.is_empty()
        });
        let (all, mut start) = (Domain::of(&own, id, options).ok()?.axes, 0);
        let axis = |value: &Value| {
            start += value.scalars().len();
            all.get(start - value.scalars().len()).copied()
        };
        Some(Self { axes: points.first()?.iter().map(axis).collect::<Option<_>>()?, points })
    }
}

/// Leaves a function no body, and gives each named dimension a length.
fn keep_precondition(function: &mut Function, length: usize) {
    let mut steps = Vec::new();
    for dimension in function.parameters.iter_mut().flat_map(|it| &mut it.dimensions) {
        if let Dimension::Named(slot) = *dimension {
            steps.push(assign(slot, integer(length)));
            *dimension = Dimension::Fixed(length);
        }
    }
    function.precondition = function.precondition.take().map(|own| block([block(steps), own]));
    function.body.kind = ExprKind::Bool(true);
}

/// An end of a parameter's range, if it is a real bound.
pub fn firm(parameter: &Parameter, end: f64) -> Option<f64> {
    let open = match syntax::precision(parameter) {
        Precision::Float(format) => format.max().min(OPEN_FLOAT),
        _ => OPEN_INTEGER,
    };
    (end.abs() < open).then_some(end)
}
