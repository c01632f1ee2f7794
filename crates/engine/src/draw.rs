//! The sampler's inputs, for a caller that runs them itself.

use floatproof_ir::{FunctionId, Program, Value};
use floatproof_num::Allowance;

use crate::budget::Budget;
use crate::options::Options;
use crate::sample::{Bench, Rng, Source};
use crate::subject::Subject;
use crate::tape::LANES;

const FUEL: u64 = 1 << 20;
/// It gives up after this many batches without a covered input.
const PATIENCE: usize = 16;

/// Shows `take` batch after batch of covered inputs of a function without named dimensions, for
/// as long as it returns true. Ordinary inputs come first, and then a mix with unusual ones.
pub fn draw_covered(
    program: &Program,
    id: FunctionId,
    options: &Options,
    take: &mut dyn FnMut(Vec<Vec<Value>>) -> bool,
) {
    let mut budget = Budget::new(u64::MAX, None, options.cancel.clone());
    let Ok(subject) = Subject::new(program, id, &[], Allowance::new(None), &budget) else { return };
    let (source, mut bench) = (Source::new(&subject), Bench::new(&subject, FUEL));
    let has_inputs = !subject.goal.domain.is_empty();
    let mut misses = 0;
    for batch in (0..).take(if has_inputs { usize::MAX } else { 1 }) {
        let mut rng = Rng::new(options.seed, batch);
        let lanes = source.draw(LANES, batch == 0, &mut bench, &mut rng, &mut budget);
        let lanes = if has_inputs { lanes } else { lanes.min(1) };
        let inputs = (0..lanes).map(|lane| subject.arguments(&bench.points.point(lane)));
        misses = if lanes == 0 { misses + 1 } else { 0 };
        if misses == PATIENCE || budget.is_interrupted() || !take(inputs.collect()) {
            return;
        }
    }
}
