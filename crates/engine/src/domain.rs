//! The inputs that a function covers, for searches that run it outside the engine.

use floatproof_ir::{ExprKind, FunctionId, Program};
use floatproof_num::Allowance;

use crate::budget::Budget;
use crate::options::Options;
pub use crate::sample::{Axis, Rng};
use crate::sample::{Bench, Source};
use crate::subject::Subject;

/// The covered points that are drawn at once, and the work that they may take.
const POINTS: usize = 64;
const WORK: u64 = 4_000_000;
const FUEL: u64 = 1 << 20;

/// Its inputs are the parameters in order, each tensor's elements in row-major order.
pub struct Domain {
    /// A box around the covered inputs.
    pub axes: Vec<Axis>,
    /// Some covered inputs, if any could be found.
    pub points: Vec<Vec<f64>>,
    /// Whether it is certain that none is covered.
    pub is_empty: bool,
}

impl Domain {
    /// The domain of a function whose tensors have fixed lengths. An error says why it has none.
    pub fn of(program: &Program, id: FunctionId, options: &Options) -> Result<Self, String> {
        let mut program = program.clone();
        program.functions[id.0 as usize].body.kind = ExprKind::Bool(true);
        let mut budget = Budget::new(WORK, None, options.cancel.clone());
        let subject = Subject::new(&program, id, &[], Allowance::new(options.libm_ulps), &budget);
        let subject = subject.map_err(|note| note.text)?;
        let (source, mut bench) = (Source::new(&subject), Bench::new(&subject, FUEL));
        let count = match source.is_empty() {
            true => 0,
            false => {
                source.draw(POINTS, true, &mut bench, &mut Rng::new(options.seed, 0), &mut budget)
            }
        };
        Ok(Self {
            axes: source.space.axes().to_vec(),
            points: (0..count).map(|lane| bench.points.point(lane)).collect(),
            is_empty: source.is_empty() && !subject.has_wide_inputs(),
        })
    }
}
