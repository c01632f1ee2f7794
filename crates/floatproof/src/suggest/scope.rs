//! The inputs that a claim speaks of, and the guards that say so.

use floatproof_engine::domain::Axis;
use floatproof_num::{Comparison, Context, Format, Op, Range};

use super::region::is_open;
use super::specimen::{Input, Specimen};
use crate::numeral;
use crate::sketch::{COPY, Call, Formula, Sketch, Variable, digits};

/// A bound with more characters than this is rounded inward.
const LONG_BOUND: usize = 14;

/// Its variables are the inputs of one specimen, and then perhaps a copy of one.
#[derive(Clone)]
pub struct Scope {
    pub inputs: Vec<Input>,
    /// The input whose copy is at least as great.
    pub copied: Option<usize>,
    conditions: Vec<Formula>,
    /// Whether guards are read over the reals.
    is_exact: bool,
}

impl Scope {
    pub fn new(specimen: &Specimen, axes: &[Axis], is_exact: bool) -> Self {
        let inputs =
            specimen.inputs.iter().zip(axes).map(|(it, &axis)| Input { axis, ..it.clone() });
        Self { inputs: inputs.collect(), copied: None, conditions: Vec::new(), is_exact }
    }

    pub fn add_copy(&mut self, original: usize) {
        let mut copy = self.inputs[original].clone();
        while self.inputs.iter().any(|it| it.variable.name == copy.variable.name) {
            copy.variable.name += COPY;
        }
        self.inputs.push(copy);
        self.copied = Some(original);
    }

    /// `None` if that leaves no room.
    pub fn narrow(&mut self, variable: usize, range: Range) -> Option<()> {
        let axis = &mut self.inputs[variable].axis;
        let [lo, hi] = axis.ends();
        if range.lo > lo || range.hi < hi {
            (range.lo.max(lo) < range.hi.min(hi)).then_some(())?;
            *axis = axis.within(range);
        }
        Some(())
    }

    /// Keeps each call in a formula within the domain of its callee, and the axes given for that.
    pub fn admit(
        &mut self,
        formula: &Formula,
        specimens: &[Specimen],
        axes: &dyn Fn(usize) -> Vec<Axis>,
    ) -> Option<()> {
        formula.parts().iter().try_for_each(|part| self.admit(part, specimens, axes))?;
        let Formula::Call(Call { callee, inputs, .. }) = formula else { return Some(()) };
        for ((given, input), axis) in
            inputs.iter().zip(&specimens[*callee].inputs).zip(axes(*callee))
        {
            let [lo, hi] = axis.ends();
            let lo = if is_open(lo, input) { f64::NEG_INFINITY } else { lo };
            let hi = if is_open(hi, input) { f64::INFINITY } else { hi };
            match (given, affine(given)) {
                (Formula::Number(x, _), _) => (lo..=hi).contains(x).then_some(())?,
                (_, Some((variable, factor, offset))) => {
                    let [a, b] = [lo, hi].map(|end| (end - offset) / factor);
                    self.narrow(variable, Range::between(a.min(b), a.max(b)))?;
                }
                _ => {}
            }
        }
        for condition in &specimens[*callee].guard.conditions {
            let condition = condition.at(inputs);
            let has_call = condition.count(|it| matches!(it, Formula::Call(_))) > 0;
            if !has_call && !condition.is_constant() && !self.conditions.contains(&condition) {
                self.conditions.push(condition);
            }
        }
        Some(())
    }

    pub fn sketch(&self, claims: Vec<Formula>) -> Sketch {
        let conditions = self.conditions.iter().filter(|it| !self.is_settled(it));
        let conditions: Vec<_> = conditions.cloned().collect();
        let is_used = |&index: &usize| {
            let is_it = |it: &Formula| *it == Formula::Variable(index);
            claims.iter().chain(&conditions).any(|it| it.count(is_it) > 0)
        };
        let own = (0..self.inputs.len() - usize::from(self.copied.is_some())).filter(is_used);
        let guards = own.filter_map(|index| self.interval(index)).chain(conditions.clone());
        let variables: Vec<Variable> = self.inputs.iter().map(|it| it.variable.clone()).collect();
        Sketch { variables, guards: guards.collect(), claims }
    }

    /// Whether it only leaves out a value that is outside the box.
    fn is_settled(&self, condition: &Formula) -> bool {
        hole(condition).is_some_and(|(variable, value)| {
            let [lo, hi] = self.inputs[variable].axis.ends();
            !(lo..=hi).contains(&value)
        })
    }

    fn interval(&self, index: usize) -> Option<Formula> {
        let input = &self.inputs[index];
        let (mut operands, mut comparisons) = (vec![Formula::Variable(index)], Vec::new());
        if self.copied == Some(index) {
            operands.push(Formula::Variable(self.inputs.len() - 1));
            comparisons.push(Comparison::LessEqual);
        }
        if let Some((low, comparison)) = self.bound(input, 0) {
            operands.insert(0, low);
            comparisons.insert(0, comparison);
        }
        if let Some((high, comparison)) = self.bound(input, 1) {
            operands.push(high);
            comparisons.push(comparison);
        }
        if let ([Formula::Number(..), _], [by]) = (&operands[..], &mut comparisons[..]) {
            *by = if *by == Comparison::Less {
                Comparison::Greater
            } else {
                Comparison::GreaterEqual
            };
            operands.reverse();
        }
        (!comparisons.is_empty()).then_some(Formula::Chain(operands, comparisons))
    }

    /// The shortest way to state the low (0) or the high (1) end of an axis.
    fn bound(&self, input: &Input, side: usize) -> Option<(Formula, Comparison)> {
        let (end, sort) = (input.axis.ends()[side], &input.variable.sort);
        if is_open(end, input) || sort.limits().is_some_and(|limits| limits[side] == end) {
            return None;
        }
        let number = |x| Formula::number(x, sort.precision);
        let length = |x| digits(x, sort.precision).len();
        let format =
            sort.precision.format().filter(|it| it.is_narrow()).unwrap_or(Format::BINARY64);
        let outside = format.step(end, [-1, 1][side]) + 0.0;
        Some(match () {
            () if sort.is_integer() || end == 0.0 => (number(end), Comparison::LessEqual),
            () if length(outside) + 2 < length(end) => {
                // Over the reals, the digits of a float may stand for a number beside it.
                let read = numeral::read(&digits(outside, sort.precision), Context::REAL);
                let order = read.and_then(|it| it.compare(&outside.into()).ok().flatten());
                let is_inside = order.is_some_and(|it| it.is_ne() && it.is_gt() == (side == 0));
                let is_closed = self.is_exact && is_inside;
                (number(outside), if is_closed { Comparison::LessEqual } else { Comparison::Less })
            }
            () if length(end) > LONG_BOUND => {
                let inward = numeral::directed(end, 6, side == 0).parse().unwrap_or(end);
                (number(inward), Comparison::LessEqual)
            }
            () => (number(end), Comparison::LessEqual),
        })
    }
}

/// The variable and the value of a condition that leaves out just that one.
pub fn hole(condition: &Formula) -> Option<(usize, f64)> {
    let Formula::Chain(sides, by) = condition else { return None };
    let ([moved, Formula::Number(value, _)], [Comparison::NotEqual]) = (&sides[..], &by[..]) else {
        return None;
    };
    affine(moved).map(|(variable, factor, offset)| (variable, (value - offset) / factor))
}

/// The variable, factor and offset of a formula that is `factor * variable + offset`.
fn affine(formula: &Formula) -> Option<(usize, f64, f64)> {
    use Formula::{Apply, Number, Variable};
    match (formula, formula.parts()) {
        (Variable(index), _) => Some((*index, 1.0, 0.0)),
        (Apply(Op::Neg, ..), [Variable(index)]) => Some((*index, -1.0, 0.0)),
        (Apply(Op::Mul, ..), [Number(factor, _), Variable(index)]) => Some((*index, *factor, 0.0)),
        (Apply(Op::Add, ..), [Variable(index), Number(offset, _)]) => Some((*index, 1.0, *offset)),
        _ => None,
    }
}
