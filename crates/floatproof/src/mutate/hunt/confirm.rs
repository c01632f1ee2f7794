//! What the reference interpreter says of a property, with the bug and without.

use floatproof_ir::{FunctionId, Interpreter, Judgement, Limit, Stop, Value};

use super::{Attempt, Bag, Hunt, Witness};
use crate::report::at;
use crate::validate::{self, SHRINKING_WORK};

/// How many inputs are tried for a mutant that does not end.
const ENDLESS_POINTS: usize = 8;
/// A run does not finish if it takes this many times the work of the original's, and this more.
const PATIENCE: [u64; 2] = [100, 200_000];

impl Hunt<'_> {
    /// For the mutant, and for the original.
    fn interpreters(&self) -> [Interpreter<'_>; 2] {
        [&self.variant.program, &self.suite.code.unit.program].map(|program| {
            let mut interpreter = Interpreter::new(program);
            interpreter.watch_loops();
            interpreter.set_cancel(&self.options.cancel);
            interpreter
        })
    }

    /// Whether an instance does not fail at an input without the bug.
    pub(super) fn is_sound_at(&self, id: FunctionId, values: &[Value]) -> bool {
        passes(&self.interpreters()[1].judge(id, values))
    }

    /// Runs a failing input again, and shrinks it.
    pub(super) fn confirm(
        &self,
        &Attempt { property, original, .. }: &Attempt,
        values: Vec<Value>,
    ) -> Bag {
        let (id, [mut mutant, mut plain]) = (self.variant.copies[&original], self.interpreters());
        let witness = |values| Witness { property, id: original, values };
        let (after, before) = (mutant.judge(id, &values), plain.judge(original, &values));
        let is_endless = never_ends(&after);
        let is_alike = |it: &Judgement| {
            if is_endless { never_ends(it) } else { matches!(it, Judgement::Fails(_)) }
        };
        if let Judgement::Fails(_) = before {
            return Bag::Broken(witness(values));
        } else if !is_alike(&after) || !passes(&before) {
            return Bag::Unchecked("a failure could not be compared with the original".into());
        }
        let limit = 2 * (mutant.work() + plain.work()) + SHRINKING_WORK / 16;
        [&mut mutant, &mut plain].into_iter().for_each(|it| it.set_work_limit(limit));
        let mut catches = |candidate: &[Value]| {
            let start = mutant.work() + plain.work();
            let is_caught =
                is_alike(&mutant.judge(id, candidate)) && passes(&plain.judge(original, candidate));
            (is_caught, mutant.work() + plain.work() - start)
        };
        let values =
            validate::shrink(&self.variant.program[id], values, SHRINKING_WORK, &mut catches);
        Bag::Caught { witness: witness(values), is_endless }
    }

    /// A run that is certain never to end is a catch. Of one that is merely long, it gives a clause.
    pub(super) fn look_for_endless(&self) -> Result<Option<String>, Bag> {
        let (unit, [mut mutant, mut plain]) = (&self.suite.code.unit, self.interpreters());
        plain.set_work_limit(PATIENCE[1]);
        let mut clause = None;
        for attempt @ &Attempt { property, original, id } in &self.whole {
            for values in self.suite.covered[&original].points.iter().take(ENDLESS_POINTS) {
                let start = plain.work();
                if plain.judge(original, values) != Judgement::Holds {
                    continue;
                }
                mutant.set_work_limit(PATIENCE[0] * (plain.work() - start) + PATIENCE[1]);
                match mutant.judge(id, values) {
                    it if never_ends(&it) => return Err(self.confirm(attempt, values.clone())),
                    Judgement::Unknown(Stop::Limit { .. }) => {
                        let at = at(" at", &validate::named(unit, original, values));
                        clause.get_or_insert(format!(
                            "`{}` does not finish{at}",
                            unit[property].header.name
                        ));
                        break;
                    }
                    _ => {}
                }
            }
        }
        Ok(clause)
    }
}

fn passes(judgement: &Judgement) -> bool {
    matches!(judgement, Judgement::Holds | Judgement::Uncovered | Judgement::Unreached)
}

fn never_ends(judgement: &Judgement) -> bool {
    matches!(judgement, Judgement::Unknown(Stop::Limit { limit: Limit::Endless, .. }))
}
