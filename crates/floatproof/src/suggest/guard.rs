//! Reads back, as formulas, what a precondition says beyond an interval for each input.
//!
//! Nothing rests on getting it right: a property is screened with the guard that it is given.

use std::collections::HashMap;

use floatproof_ir::{Expr, ExprKind, Label, Slot};
use floatproof_num::{Comparison, Op};

use super::specimen::Input;
use crate::scan::subject::Subject;
use crate::sketch::Formula;

/// The statements that are followed, over all paths.
const MOST_STEPS: usize = 2000;
/// The parts of the longest formula that is worth showing.
const MOST_PARTS: usize = 120;

#[derive(Clone, Default)]
pub struct Guard {
    /// Over the inputs, in order.
    pub conditions: Vec<Formula>,
    /// Whether some condition could not be read.
    pub has_gap: bool,
}

impl Guard {
    pub fn of(subject: &Subject, inputs: &[Input], template: &[f64]) -> Self {
        let (function, mut known) = (subject.function(), Known::new());
        for (coordinate, owner) in subject.coordinates.iter().enumerate() {
            let parameter = &function.parameters[owner.parameter];
            let value = match inputs.iter().position(|it| it.coordinate == coordinate) {
                Some(index) => Formula::Variable(index),
                None if parameter.scalar == floatproof_ir::Scalar::Bool => {
                    truth(template[coordinate] != 0.0)
                }
                None => Formula::Number(template[coordinate], floatproof_num::Precision::Integer),
            };
            known.extend(parameter.dimensions.is_empty().then_some((parameter.slot, value)));
        }
        let mut guard = Self::default();
        function.precondition.iter().for_each(|it| guard.read(it, &mut known));
        guard
    }

    fn read(&mut self, expr: &Expr, known: &mut Known) {
        match &expr.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.read(part, known)),
            ExprKind::Block(parts)
                if let [first, last] = &parts[..]
                    && let ExprKind::Assign(stores) = &first.kind =>
            {
                assign(stores, known);
                self.read(last, known);
            }
            _ => match Paths::default().follow(vec![Next::Run(expr)], known.clone()) {
                Some(formula) => self.add(formula),
                None => self.has_gap = true,
            },
        }
    }

    fn add(&mut self, condition: Formula) {
        match condition {
            Formula::All(parts) => parts.into_iter().for_each(|part| self.add(part)),
            _ if size(&condition) > MOST_PARTS || condition == truth(false) => self.has_gap = true,
            _ if is_interval(&condition) || self.conditions.contains(&condition) => {}
            _ => self.conditions.push(condition),
        }
    }
}

/// Whether an input's axis says as much.
fn is_interval(condition: &Formula) -> bool {
    let Formula::Chain(sides, comparisons) = condition else { return false };
    let is_input = |side: &Formula| matches!(side, Formula::Variable(_));
    let is_bound = |[a, b]: [usize; 2]| is_input(&sides[a]) && sides[b].is_constant();
    let is_bound = comparisons[0] != Comparison::NotEqual && (is_bound([0, 1]) || is_bound([1, 0]));
    is_bound || condition.is_constant()
}

type Known = HashMap<Slot, Formula>;

#[derive(Clone, Copy)]
enum Next<'e> {
    Run(&'e Expr),
    Leave(Label),
}

#[derive(Default)]
struct Paths {
    steps: usize,
}

impl Paths {
    /// The truth value that comes of running these, from the last to the first.
    fn follow(&mut self, mut todo: Vec<Next<'_>>, mut known: Known) -> Option<Formula> {
        loop {
            self.steps += 1;
            let next = todo.pop().filter(|_| self.steps < MOST_STEPS)?;
            let Next::Run(expr) = next else { continue };
            match &expr.kind {
                ExprKind::Block(parts) => todo.extend(parts.iter().rev().map(Next::Run)),
                ExprKind::Assign(stores) => assign(stores, &mut known),
                ExprKind::Scope(label, body) => todo.extend([Next::Leave(*label), Next::Run(body)]),
                ExprKind::Exit(label, result) => {
                    let is_end = |it: &Next<'_>| matches!(it, Next::Leave(own) if own == label);
                    todo.truncate(todo.iter().rposition(is_end)?);
                    todo.push(Next::Run(result));
                }
                ExprKind::If(parts) => {
                    let condition = value(&parts[0], &known)?;
                    let mut side = |side: usize| {
                        self.follow([&todo[..], &[Next::Run(&parts[side])]].concat(), known.clone())
                    };
                    return match &condition {
                        it if *it == truth(true) => side(1),
                        it if *it == truth(false) => side(2),
                        _ => Some(either(condition, side(1)?, side(2)?)),
                    }
                    .filter(|it| size(it) <= 8 * MOST_PARTS);
                }
                _ => return todo.is_empty().then(|| value(expr, &known))?,
            }
        }
    }
}

fn assign(stores: &[(Slot, Expr)], known: &mut Known) {
    let values: Vec<_> = stores.iter().map(|(slot, it)| (*slot, value(it, known))).collect();
    for (slot, value) in values {
        match value.filter(|it| size(it) <= MOST_PARTS) {
            Some(value) => known.insert(slot, value),
            None => known.remove(&slot),
        };
    }
}

fn value(expr: &Expr, known: &Known) -> Option<Formula> {
    let each = |parts: &[Expr]| parts.iter().map(|it| value(it, known)).collect::<Option<Vec<_>>>();
    Some(match &expr.kind {
        ExprKind::Bool(holds) => truth(*holds),
        ExprKind::Variable(slot) => known.get(slot)?.clone(),
        ExprKind::Literal(literal, context) => {
            let number = literal.value(*context, 128).ok()?.to_f64();
            number.is_finite().then_some(Formula::Number(number, context.precision))?
        }
        ExprKind::Apply(Op::Cast, _, operands) => value(&operands[0], known)?,
        ExprKind::Apply(Op::Square, context, operands) => {
            Formula::Apply(Op::Mul, context.precision, vec![value(&operands[0], known)?; 2])
        }
        ExprKind::Apply(op, context, operands) => {
            Formula::Apply(*op, context.precision, each(operands)?)
        }
        ExprKind::Compare(comparison, operands) => comparisons(*comparison, &each(operands)?),
        ExprKind::Not(part) => not(value(part, known)?),
        ExprKind::And(parts) => all(each(parts)?),
        ExprKind::Or(parts) => any(each(parts)?),
        // The inputs are finite, and so is the domain that is chosen for them.
        ExprKind::Test(test, _, part) if matches!(value(part, known)?, Formula::Variable(_)) => {
            use floatproof_num::Test::{IsFinite, IsInf, IsNan};
            [IsFinite, IsInf, IsNan].contains(test).then(|| truth(*test == IsFinite))?
        }
        ExprKind::Block(_) => Paths::default().follow(vec![Next::Run(expr)], known.clone())?,
        _ => return None,
    })
}

fn comparisons(comparison: Comparison, operands: &[Formula]) -> Formula {
    let reach = if comparison == Comparison::NotEqual { operands.len() } else { 1 };
    let pair = |left: &Formula, right: &Formula| match (left, right) {
        (Formula::Number(a, _), Formula::Number(b, _)) => truth(comparison.holds(a.partial_cmp(b))),
        _ => Formula::compare(left.clone(), comparison, right.clone()),
    };
    let pairs = operands.iter().enumerate().flat_map(|(at, left)| {
        operands[at + 1..].iter().take(reach).map(move |right| pair(left, right))
    });
    all(pairs.collect())
}

fn size(formula: &Formula) -> usize {
    formula.count(|_| true)
}

fn truth(holds: bool) -> Formula {
    if holds { Formula::All(Vec::new()) } else { Formula::Any(Vec::new()) }
}

fn all(parts: Vec<Formula>) -> Formula {
    joined(parts, true)
}

fn any(parts: Vec<Formula>) -> Formula {
    joined(parts, false)
}

fn joined(parts: Vec<Formula>, is_all: bool) -> Formula {
    let mut flat = Vec::new();
    for part in parts {
        match (part, is_all) {
            (Formula::All(inner), true) | (Formula::Any(inner), false) => flat.extend(inner),
            (part, _) if part == truth(!is_all) => return part,
            (part, _) => flat.push(part),
        }
    }
    match flat.len() {
        1 => flat.remove(0),
        _ if is_all => Formula::All(flat),
        _ => Formula::Any(flat),
    }
}

/// Takes it that no operand is NaN.
fn not(formula: Formula) -> Formula {
    use Comparison::*;
    match formula {
        Formula::All(parts) => any(parts.into_iter().map(not).collect()),
        Formula::Any(parts) => all(parts.into_iter().map(not).collect()),
        Formula::Not(part) => *part,
        Formula::Chain(sides, by) => {
            let pairs = [[Less, GreaterEqual], [Greater, LessEqual], [Equal, NotEqual]];
            let opposite =
                pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).find(|it| it[0] == by[0]);
            Formula::Chain(sides, opposite.map_or(by, |it| vec![it[1]]))
        }
        other => Formula::Not(Box::new(other)),
    }
}

fn either(condition: Formula, yes: Formula, no: Formula) -> Formula {
    match () {
        () if yes == no => yes,
        () if no == truth(false) => all(vec![condition, yes]),
        () if yes == truth(false) => all(vec![not(condition), no]),
        () if yes == truth(true) => any(vec![condition, no]),
        () if no == truth(true) => any(vec![not(condition), yes]),
        () => any(vec![all(vec![condition.clone(), yes]), all(vec![not(condition), no])]),
    }
}
