//! What running some inputs has shown.

use floatproof_ir::{Judgement, Limit, Stop};

use super::Bench;
use crate::budget::Budget;
use crate::subject::Note;
use crate::tape::{Lane, Tape};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Covered inputs whose run ended.
    pub finished: u64,
    /// Whether one of them reached an assertion.
    pub reached: bool,
    /// Inputs whose run would have needed more fuel.
    pub starved: u64,
    /// Inputs whose run ended unknown for another reason.
    pub unknown: u64,
    /// Whether one of them met something that is not modelled.
    pub met_unknown: bool,
    /// Why the first run that ended unknown did.
    pub stop: Option<Note>,
    /// A point on which the interpreter saw the property fail. Nothing after it is counted.
    pub failure: Option<Vec<f64>>,
}

impl Tally {
    /// Adds what came later.
    pub fn extend(&mut self, later: Self) {
        if self.failure.is_none() {
            self.finished += later.finished;
            self.reached |= later.reached;
            self.starved += later.starved;
            self.unknown += later.unknown;
            self.met_unknown |= later.met_unknown;
            self.stop = self.stop.take().or(later.stop);
            self.failure = later.failure;
        }
    }

    /// Runs the first lanes of `bench.points` until one fails, on a tape whose outputs are
    /// those of the goal if there is one. It returns false if the budget ended
    /// before the interpreter had seen every lane that needed it.
    pub fn run(
        &mut self,
        tape: Option<&Tape>,
        lanes: usize,
        bench: &mut Bench<'_>,
        budget: &mut Budget,
    ) -> bool {
        if let Some(tape) = tape {
            bench.machine.run(tape, &bench.points, bench.fuel, budget);
            let [fails, reached, covered] =
                [0, 1, 2].map(|k| &bench.machine.output(tape, k)[..lanes]);
            let any = |column: &[f64]| column.iter().fold(0, |any, x| any | x.to_bits()) != 0;
            if bench.machine.is_all_known() && !any(fails) && !covered.contains(&0.0) {
                self.finished += lanes as u64;
                self.reached = self.reached || any(reached);
                return true;
            }
        }
        let mut is_complete = true;
        for lane in 0..lanes {
            if tape.is_some_and(|tape| self.read(tape, lane, bench)) {
                continue;
            }
            // A lane that the tape saw fail is worth confirming whatever that costs.
            let is_suspect = tape.is_some_and(|tape| {
                bench.machine.lane(lane) == Lane::Known && !meets_gap(tape, lane, bench)
            });
            if (budget.left() == 0 && !is_suspect) || budget.is_interrupted() {
                is_complete = false;
                continue;
            }
            let point = bench.points.point(lane);
            let judgement = match is_suspect {
                true => bench.subject.referee().judge(&point, budget),
                false => bench.referee.judge(&point, budget),
            };
            let is_settled = !matches!(judgement, Judgement::Unknown(_));
            self.record(judgement, point);
            if self.failure.is_some() || (is_suspect && !is_settled) {
                return self.failure.is_some();
            }
        }
        is_complete
    }

    /// Counts a lane, unless it takes the interpreter.
    fn read(&mut self, tape: &Tape, lane: usize, bench: &Bench<'_>) -> bool {
        let [fails, reached, covered] =
            [0, 1, 2].map(|k| bench.machine.output(tape, k)[lane] != 0.0);
        match bench.machine.lane(lane) {
            Lane::Known if !covered => {}
            Lane::Known if !fails => {
                self.finished += 1;
                self.reached |= reached;
            }
            // The first goes to the interpreter, which says what it met.
            Lane::Known if self.met_unknown && meets_gap(tape, lane, bench) => self.unknown += 1,
            Lane::Starved => self.starved += 1,
            Lane::Known | Lane::Doubtful => return false,
        }
        true
    }

    pub fn record(&mut self, judgement: Judgement, point: Vec<f64>) {
        match judgement {
            Judgement::Uncovered => {}
            Judgement::Unreached => self.finished += 1,
            Judgement::Holds | Judgement::Fails(_) => {
                self.finished += 1;
                self.reached = true;
                self.failure = (judgement != Judgement::Holds).then_some(point);
            }
            Judgement::Unknown(Stop::Limit { limit: Limit::Work(_), .. }) => self.starved += 1,
            Judgement::Unknown(Stop::Limit { limit: Limit::Cancelled, .. }) => self.unknown += 1,
            Judgement::Unknown(stop) => {
                self.unknown += 1;
                self.met_unknown |= matches!(stop, Stop::Unknown { .. });
                self.stop.get_or_insert_with(|| Note {
                    text: stop.to_string(),
                    span: Some(stop.span()),
                });
            }
        }
    }
}

fn meets_gap(tape: &Tape, lane: usize, bench: &Bench<'_>) -> bool {
    bench.subject.goal.gap.is_some() && bench.machine.output(tape, 3)[lane] != 0.0
}
