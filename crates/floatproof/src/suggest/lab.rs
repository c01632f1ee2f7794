//! Runs the functions of a file on chosen inputs, and counts the work.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use floatproof_engine::Options;
use floatproof_ir::{Interpreter, Value};
use floatproof_num::Op;

use super::specimen::Specimen;
use crate::scan::subject::MAIN;
use crate::sketch::{Call, Formula, rounded};

/// The work of one run: about three milliseconds.
pub const RUN_WORK: u64 = 300_000;
/// The work of all runs for one function: about a third of a second.
pub const WORK: u64 = 30_000_000;
/// What a run costs beside its operations.
const OVERHEAD: u64 = 50;

/// Why an input gives no numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// A guard that a property can state leaves it out.
    Uncovered,
    /// The run fails, does not end, or returns something that is not finite.
    Unfit,
}

pub type Run<T> = Result<T, Miss>;
type Outputs = Rc<[f64]>;

pub struct Lab<'s> {
    pub specimens: &'s [Specimen],
    options: &'s Options,
    interpreters: HashMap<usize, Interpreter<'s>>,
    known: HashMap<(usize, Vec<u64>), Run<Outputs>>,
    pub work: u64,
    pub runs: u64,
}

impl<'s> Lab<'s> {
    pub fn new(specimens: &'s [Specimen], options: &'s Options) -> Self {
        let (interpreters, known) = Default::default();
        Self { specimens, options, interpreters, known, work: 0, runs: 0 }
    }

    pub fn is_past(&self, work: u64) -> bool {
        self.work >= work || self.options.cancel.load(Relaxed)
    }

    /// The outputs of a specimen.
    pub fn run(&mut self, callee: usize, inputs: &[f64]) -> Run<Outputs> {
        let key = (callee, inputs.iter().map(|x| x.to_bits()).collect());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let (specimen, cancel) = (&self.specimens[callee], &self.options.cancel);
        let interpreter = self.interpreters.entry(callee).or_insert_with(|| {
            let mut interpreter = Interpreter::new(&specimen.subject.program);
            interpreter.set_work_limit(RUN_WORK);
            interpreter.set_cancel(cancel);
            interpreter
        });
        let before = interpreter.work();
        let outputs = run(interpreter, specimen, inputs);
        self.work += interpreter.work() - before + OVERHEAD;
        self.runs += 1;
        self.known.insert(key, outputs.clone());
        outputs
    }

    /// The value of a formula made of calls and arithmetic.
    pub fn value(&mut self, formula: &Formula, point: &[f64]) -> Run<f64> {
        let parts = formula.parts().iter().map(|part| self.value(part, point));
        let parts = parts.collect::<Run<Vec<_>>>()?;
        match formula {
            Formula::Number(value, _) => Ok(*value),
            Formula::Variable(index) => Ok(point[*index]),
            Formula::Call(Call { callee, output, inputs }) => {
                let is_call = |it: &Formula| matches!(it, Formula::Call(_));
                match self.run(*callee, &parts) {
                    Ok(outputs) => Ok(outputs[*output]),
                    // No guard is written for what another call returns.
                    Err(_) if inputs.iter().any(is_call) => Err(Miss::Unfit),
                    Err(miss) => Err(miss),
                }
            }
            Formula::Apply(op, precision, _) => {
                let value = match (op, &parts[..]) {
                    (Op::Neg, [x]) => -x,
                    (Op::Add, [x, y]) => x + y,
                    (Op::Sub, [x, y]) => x - y,
                    (Op::Mul, [x, y]) => x * y,
                    _ => return Err(Miss::Unfit),
                };
                Ok(rounded(value, *precision))
            }
            _ => Err(Miss::Unfit),
        }
    }
}

fn run(interpreter: &mut Interpreter<'_>, specimen: &Specimen, inputs: &[f64]) -> Run<Outputs> {
    let mut point = specimen.template.clone();
    specimen.inputs.iter().zip(inputs).for_each(|(input, x)| point[input.coordinate] = *x);
    let arguments = specimen.subject.arguments(&point);
    if interpreter.covers(MAIN, &arguments) != Some(true) {
        let is_stated = !specimen.guard.has_gap && !specimen.guard.conditions.is_empty();
        return Err(if is_stated { Miss::Uncovered } else { Miss::Unfit });
    }
    let result = interpreter.call(MAIN, &arguments).map_err(|_| Miss::Unfit)?;
    let number = |position| result.scalars().get(position).and_then(Value::as_number);
    let outputs = specimen.callee.outputs.iter().map(|it| Some(number(it.position)?.to_f64()));
    outputs.map(|it| it.filter(|x| x.is_finite()).ok_or(Miss::Unfit)).collect()
}
