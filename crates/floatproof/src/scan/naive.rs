//! Plain interval arithmetic, which forgets that two operands may depend on each other.
//!
//! No verdict rests on it. It tells what a simple tool would suspect.

use floatproof_ir::{Expr, ExprKind};
use floatproof_num::{Allowance, Range};

use super::subject::Subject;
use super::syntax::number_of;

/// The naive enclosure of a function's result, if it has no loop, call or tensor input.
pub fn enclose(subject: &Subject) -> Option<Range> {
    let function = subject.function();
    (subject.coordinates.len() == function.parameters.len()).then_some(())?;
    let mut naive = Naive { slots: vec![Range::EMPTY; function.slots.len()], exits: Range::EMPTY };
    for (parameter, coordinate) in function.parameters.iter().zip(&subject.coordinates) {
        let [low, high] = coordinate.axis.ends();
        naive.slots[parameter.slot.0 as usize] = Range::new(low, high);
    }
    let last = naive.value(&function.body)?;
    Some(last.hull(naive.exits))
}

struct Naive {
    /// All that each variable has held so far, on any path.
    slots: Vec<Range>,
    exits: Range,
}

impl Naive {
    /// What is no number has the empty range.
    fn value(&mut self, expr: &Expr) -> Option<Range> {
        use ExprKind::*;
        Some(match &expr.kind {
            Literal(..) => Range::point(number_of(expr)?),
            Variable(slot) => self.slots[slot.0 as usize],
            Apply(op, context, operands) | Unrepeatable(op, context, operands) => {
                Range::apply(*op, *context, &self.values(operands)?, Allowance::new(None))
            }
            If(parts) => self.value(&parts[1])?.hull(self.value(&parts[2])?),
            Block(parts) => self.values(parts)?.pop().unwrap_or(Range::EMPTY),
            Array(parts) => self.values(parts)?.into_iter().fold(Range::EMPTY, Range::hull),
            Scope(_, body) => self.value(body)?,
            Assign(stores) => {
                for (slot, value) in stores {
                    let (at, value) = (slot.0 as usize, self.value(value)?);
                    self.slots[at] = self.slots[at].hull(value);
                }
                Range::EMPTY
            }
            Exit(_, value) => {
                self.exits = self.value(value)?.hull(self.exits);
                Range::EMPTY
            }
            Bool(_) | Compare(..) | Test(..) | Not(_) | And(_) | Or(_) | Assert(_) | Fail(_) => {
                Range::EMPTY
            }
            _ => return None,
        })
    }

    fn values(&mut self, all: &[Expr]) -> Option<Vec<Range>> {
        all.iter().map(|expr| self.value(expr)).collect()
    }
}
