//! Proof by exhaustion: runs every input of the domain.
//!
//! One run must stand for all runs on that input, so this is not for programs with results that
//! vary between machines. Where the platform's maths library is called, the proof says so.

use floatproof_ir::ExprKind;
use floatproof_num::{Context, Format, Op, Rounding, Test};

use super::solver::Proof;
use crate::budget::Budget;
use crate::dag::{Node, Sort};
use crate::sample::{Axis, Bench, Sampler, Tally};
use crate::subject::Subject;
use crate::tape::{Columns, Reals, Tape};

/// The interpreter's work for an input, and for each node of the goal.
const INTERPRETER_WORK: (u64, u64) = (400, 30);

pub struct Exhaustion {
    axes: Vec<Axis>,
    count: u64,
    calls_library: bool,
    tape: Option<Tape>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Interpreter,
    Tape,
}

pub enum Exhausted {
    Fails(Vec<f64>),
    Holds(Proof),
    NeverReached(Proof),
    Unfinished,
}

impl Exhaustion {
    /// `None` if the inputs are too many, or a run would not stand for all.
    pub fn new(subject: &Subject<'_>, sampler: &Sampler) -> Option<Self> {
        const MAX_COUNT: u64 = 1 << 44;
        let (goal, axes) = (&subject.goal, sampler.source.space.axes());
        let count = axes.iter().try_fold(1, |count: u64, axis| count.checked_mul(axis.count()?))?;
        if count > MAX_COUNT || subject.has_wide_inputs() || goal.dag.inputs().contains(&Sort::REAL)
        {
            return None;
        }
        let calls_library = calls_library(subject)?;
        let outputs = goal.outputs(goal.covered);
        let varies = goal.dag.ids().any(|id| matches!(goal.dag[id], Node::Varies(..)));
        let tape = subject.obstacle.is_none().then(|| Tape::new(&goal.dag, &outputs, Reals::Exact));
        (!varies).then(|| Self { axes: axes.to_vec(), count, calls_library, tape })
    }

    /// The way to run every input, if now is the time: the interpreter if that takes a small part
    /// of the `effort`, since it is trusted anyway, and otherwise the tape.
    pub fn way_within(
        &self,
        quota: u64,
        left: u64,
        effort: u64,
        subject: &Subject<'_>,
    ) -> Option<Way> {
        let each = INTERPRETER_WORK.0 + INTERPRETER_WORK.1 * subject.goal.dag.len() as u64;
        let interpreted = self.count.saturating_mul(each);
        let (way, work) = match &self.tape {
            Some(tape) if interpreted > effort / 8 => {
                let batch = tape.cost(self.width()) + (2 * self.axes.len() * self.width()) as u64;
                (Way::Tape, (self.count / self.width() as u64 + 1).saturating_mul(batch))
            }
            _ => (Way::Interpreter, interpreted),
        };
        // The next round would leave too little.
        let is_last_chance = left.saturating_sub(quota) < work.saturating_add(work / 4);
        (work <= left && (work <= quota || is_last_chance)).then_some(way)
    }

    fn width(&self) -> usize {
        Columns::width_for(self.axes.len() + self.tape.as_ref().map_or(0, Tape::registers))
    }

    pub fn run(
        &self,
        way: Way,
        subject: &Subject<'_>,
        sampler: &Sampler,
        budget: &mut Budget,
    ) -> Exhausted {
        let tape = self.tape.as_ref().filter(|_| way == Way::Tape);
        let mut bench = Bench::new(subject, sampler.fuel().max(budget.left()));
        let mut tally = Tally::default();
        for first in (0..self.count).step_by(self.width()) {
            let lanes = (self.count - first).min(self.width() as u64) as usize;
            self.list(first, lanes, &mut bench.points);
            budget.spend((2 * self.axes.len() * lanes) as u64);
            let is_complete = !budget.is_over() && tally.run(tape, lanes, &mut bench, budget);
            if let Some(point) = tally.failure {
                return Exhausted::Fails(point);
            }
            if !is_complete || tally.starved + tally.unknown > 0 {
                return Exhausted::Unfinished;
            }
        }
        let proof = self.proof(way, tally.finished);
        if tally.reached { Exhausted::Holds(proof) } else { Exhausted::NeverReached(proof) }
    }

    /// The inputs from number `first` on, with the first axis changing fastest.
    fn list(&self, first: u64, lanes: usize, points: &mut Columns) {
        points.reshape(self.axes.len(), lanes);
        let mut period = 1;
        for (index, axis) in self.axes.iter().enumerate() {
            let count = axis.count().expect("a countable axis");
            let (mut digit, mut phase) = (first / period % count, first % period);
            for value in points.column_mut(index) {
                *value = axis.nth(digit);
                phase += 1;
                if phase == period {
                    (digit, phase) = (if digit + 1 == count { 0 } else { digit + 1 }, 0);
                }
            }
            period *= count;
        }
    }

    fn proof(&self, way: Way, covered: u64) -> Proof {
        let assumptions = [
            (way == Way::Tape, "the compiled sampler agrees with the reference interpreter"),
            (self.calls_library, "the maths library is this platform's"),
        ];
        let assumptions =
            assumptions.iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_string());
        let explanation = match covered {
            _ if self.axes.is_empty() => "it has no inputs, and was run".into(),
            _ => format!("every covered input was run: {covered} in all"),
        };
        Proof { assumptions: assumptions.collect(), explanation: vec![explanation] }
    }
}

/// Whether a function, or one that it calls, calls the platform's library. `None` if it has a
/// result that varies between machines.
fn calls_library(subject: &Subject<'_>) -> Option<bool> {
    let (mut calls, mut varies) = (false, false);
    subject.walk(&mut |expr| match expr.kind {
        // It may read the sign of NaN, which only a goal without loops could rule out.
        ExprKind::Apply(Op::Copysign, ..) | ExprKind::Test(Test::Signbit, ..) => {
            varies |= subject.obstacle.is_some() || subject.goal.keeps_loops
        }
        ExprKind::Apply(op, context, _) => calls |= is_from_library(op, context),
        ExprKind::MultiplyAdd(..) | ExprKind::Dot(..) | ExprKind::Unrepeatable(..) => varies = true,
        _ => {}
    });
    (!varies).then_some(calls)
}

/// `fmin` and `fmax` count, since a library picks between the two zeros.
fn is_from_library(op: Op, context: Context) -> bool {
    let is_native = matches!(context.format(), Some(Format::BINARY32 | Format::BINARY64))
        && context.rounding == Rounding::NearestEven;
    is_native && (op.maths().is_some() || matches!(op, Op::Min | Op::Max))
}

#[cfg(test)]
mod tests {
    use floatproof_num::{Precision, Range};

    use super::*;

    #[test]
    fn every_input_is_listed_once() {
        let format = Format::new(3, 6).unwrap();
        let axes = vec![
            Axis::new(Sort::Number(Precision::Integer), Range::new(-3.0, 3.0)),
            Axis::new(Sort::Number(Precision::Float(format)), Range::NUMBERS),
            Axis::new(Sort::Bool, Range::EITHER),
        ];
        let mut wanted = Vec::new();
        for truth in [0.0, 1.0] {
            for x in format.values().filter(|x| x.is_finite()) {
                wanted.extend((-3..=3).map(|n| vec![f64::from(n), x, truth]));
            }
        }
        let count = axes.iter().map(|axis| axis.count().unwrap()).product();
        let exhaustion = Exhaustion { axes, count, calls_library: false, tape: None };
        let (mut listed, mut points) = (Vec::new(), Columns::default());
        for first in (0..count).step_by(100) {
            exhaustion.list(first, 100.min(count - first) as usize, &mut points);
            listed.extend((0..points.width()).map(|lane| points.point(lane)));
        }
        assert_eq!(format!("{listed:?}"), format!("{wanted:?}"));
    }
}
