//! One function and one input of it, and runs of inputs that differ from that in a few numbers.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use floatproof_engine::Options;
use floatproof_engine::domain::{Axis, Domain};
use floatproof_ir::{Dimension, FunctionId, Interpreter, Program, Scalar, Tensor, Value};
use floatproof_num::{Context, Precision};

use crate::scan::subject::{self, MAIN};
use crate::unit::Unit;
use crate::{numeral, range};

/// The work for one plot, which is about a fifth of a second, and for any one run of it.
pub const WORK: u64 = 20_000_000;
const RUN_WORK: u64 = WORK / 40;
/// Of the numbers among the inputs, the first so many may move.
const MOST_INPUTS: usize = 64;

#[derive(Debug)]
pub struct Specimen {
    program: Program,
    arguments: Vec<Value>,
    /// The parameters that are numbers in the source, and no choice among kinds of value.
    numbers: BTreeSet<usize>,
}

/// One number among the inputs, which has more than one covered value.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub axis: Axis,
    /// Its value in the specimen.
    pub start: f64,
    /// The same with all of its bits, which binary64 may not hold.
    own: Value,
    context: Context,
    parameter: usize,
    element: usize,
}

/// Positions among [`Probe::inputs`], each with a new value.
pub type Moves = [(usize, f64)];

pub struct Probe<'s> {
    pub interpreter: Interpreter<'s>,
    pub inputs: Vec<Input>,
    /// Some covered points, each with a value for every one of `inputs`.
    pub covered: Vec<Vec<f64>>,
    specimen: &'s Specimen,
    /// The work of making arguments.
    overhead: u64,
}

impl Specimen {
    pub fn new(unit: &Unit, id: FunctionId, arguments: Vec<Value>) -> Self {
        let mut numbers = BTreeSet::new();
        for argument in &unit.instance(id).arguments {
            range::numbers(&argument.layout, &mut |position| _ = numbers.insert(position));
        }
        Self { program: subject::extract(&unit.program, id), arguments, numbers }
    }

    /// The domain at the lengths that its arguments have.
    fn domain(&self) -> Result<Domain, String> {
        let pairs = self.program[MAIN].parameters.iter().zip(&self.arguments);
        let lengths: Vec<_> =
            pairs.flat_map(|(it, x)| it.dimensions.iter().zip(x.shape())).collect();
        let length = |slot| {
            let named =
                lengths.iter().find(|(it, _)| matches!(it, Dimension::Named(own) if *own == slot));
            named.map_or(0, |(_, length)| **length)
        };
        Domain::of(&subject::at_lengths(&self.program, length), MAIN, &Options::default())
    }

    /// The scalar at `element` of a parameter, unless it cannot move.
    fn input(&self, (parameter, element): (usize, usize), axis: Axis) -> Option<Input> {
        let (declared, value) =
            (&self.program[MAIN].parameters[parameter], &self.arguments[parameter]);
        let Scalar::Number(context) = declared.scalar else { return None };
        let (start, [low, high]) = (value.scalars()[element].as_number()?.to_f64(), axis.ends());
        (self.numbers.contains(&parameter) && low < high && start.is_finite()).then(|| {
            let name = declared.name.clone() + &subscripts(value.shape(), element);
            Input {
                name,
                axis,
                start,
                own: value.scalars()[element].clone(),
                context,
                parameter,
                element,
            }
        })
    }
}

fn subscripts(shape: &[usize], mut element: usize) -> String {
    let mut text = String::new();
    for length in shape.iter().rev() {
        text.insert_str(0, &format!("[{}]", element % length));
        element /= length;
    }
    text
}

impl Input {
    pub fn is_integer(&self) -> bool {
        self.context.precision == Precision::Integer
    }

    pub fn written(&self, x: f64) -> String {
        self.value(x)
            .as_number()
            .map(|it| numeral::typed(it, self.context.precision))
            .unwrap_or_default()
    }

    /// A real input is a decimal, as a user would type it, so that rounding it makes an error too.
    fn value(&self, x: f64) -> Value {
        match self.context.precision {
            _ if x.to_bits() == self.start.to_bits() => self.own.clone(),
            Precision::Float(_) => x.into(),
            Precision::Integer => (x + 0.0).into(),
            Precision::Real => {
                numeral::read(&numeral::float(x), self.context).map_or(x.into(), Value::Number)
            }
        }
    }
}

impl<'s> Probe<'s> {
    /// An error says why nothing can be plotted.
    pub fn new(specimen: &'s Specimen, cancel: &'s AtomicBool) -> Result<Self, String> {
        let domain = specimen.domain()?;
        let arguments = specimen.arguments.iter().enumerate();
        let scalars = arguments.flat_map(|(at, it)| (0..it.scalars().len()).map(move |n| (at, n)));
        let inputs = (scalars.zip(domain.axes).enumerate())
            .filter_map(|(at, (scalar, axis))| Some((at, specimen.input(scalar, axis)?)));
        let (coordinates, inputs): (Vec<_>, Vec<_>) = inputs.take(MOST_INPUTS).unzip();
        if inputs.is_empty() {
            return Err("no input is a number that can vary".into());
        }
        let project = |point: &Vec<f64>| coordinates.iter().map(|&at| point[at]).collect();
        let mut interpreter = Interpreter::new(&specimen.program);
        interpreter.set_cancel(cancel);
        interpreter.set_work_limit(RUN_WORK);
        interpreter.watch_loops();
        let covered = domain.points.iter().map(project).collect();
        Ok(Self { interpreter, inputs, covered, specimen, overhead: 0 })
    }

    pub fn work(&self) -> u64 {
        self.interpreter.work() + self.overhead
    }

    /// The specimen's arguments after these moves.
    pub fn arguments(&mut self, moves: &Moves) -> Vec<Value> {
        let mut scalars: Vec<_> =
            self.specimen.arguments.iter().map(|it| it.scalars().to_vec()).collect();
        self.overhead += 50 + 20 * scalars.iter().map(Vec::len).sum::<usize>() as u64;
        for (input, x) in moves.iter().map(|&(at, x)| (&self.inputs[at], x)) {
            scalars[input.parameter][input.element] = input.value(x);
        }
        let whole = |(old, mut scalars): (&Value, Vec<Value>)| match old {
            Value::Tensor(_) => Tensor::new(old.shape().to_vec(), scalars).into(),
            _ => scalars.remove(0),
        };
        self.specimen.arguments.iter().zip(scalars).map(whole).collect()
    }

    /// The values of the inputs that are not among `moved`, such as `y = 2.0, z = 3.0`.
    pub fn others(&self, moved: &[usize]) -> String {
        let others = self.inputs.iter().enumerate().filter(|(at, _)| !moved.contains(at));
        let others = others.map(|(_, it)| format!("{} = {}", it.name, it.written(it.start)));
        crate::quote::shortened(&others.collect::<Vec<_>>().join(", "), 200)
    }
}
