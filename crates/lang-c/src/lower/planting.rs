//! Where bugs can be planted in C.

use floatproof_lang::builder::{Flow, Plantable, Term, View};
use floatproof_lang::plan::Spot;
use floatproof_num::{Context, Op};

use super::Lowerer;
use super::pointers::Pointer;
use super::tag::{Tag, Value, context, truth};
use crate::syntax::{Extent, Operator};
use crate::unit::Unit;

const OPERATORS: [(Operator, Op); 4] = [
    (Operator::Add, Op::Add),
    (Operator::Subtract, Op::Sub),
    (Operator::Multiply, Op::Mul),
    (Operator::Divide, Op::Div),
];

impl<'c> Plantable<'c> for Lowerer<'c> {
    fn view(&mut self, value: &Value) -> Flow<View<Tag>> {
        let float = |format, term| View::Number(Tag::Float(format), term, context(format));
        Ok(match value {
            Value::Scalar(Tag::Float(format), term) => float(*format, *term),
            Value::Record(Tag::Product(format), _) => float(*format, self.term(value)?),
            Value::Scalar(tag @ Tag::Integer(_), term) => {
                View::Number(tag.clone(), *term, Context::INTEGER)
            }
            Value::Record(Tag::Array | Tag::Record(_), _) => View::Parts,
            _ => Pointer::of(value)
                .and_then(|it| self.reached(&it))
                .map_or(View::Other, View::Pointer),
        })
    }

    fn truth_value(holds: Term) -> Value {
        truth(holds)
    }
}

impl Lowerer<'_> {
    /// The objects from a pointer on, as an array, if their place is known.
    fn reached(&self, pointer: &Pointer) -> Option<Value> {
        let position = |term| usize::try_from(self.b.known_integer(term)?).ok();
        let part = |whole: Value, &term: &Term| whole.parts().get(position(term)?).cloned();
        let base = pointer.base.path.iter().try_fold(self.b.load(pointer.base.cell), part)?;
        let all = if pointer.extent.length.is_some() { base.parts() } else { &[base] };
        Some(Value::record(Tag::Array, all.get(position(pointer.offset)?..)?.iter().cloned()))
    }

    pub(super) fn operator_at(
        &mut self,
        unit: &Unit,
        extent: Extent,
        written: Operator,
    ) -> Operator {
        let Some(&(_, op)) = OPERATORS.iter().find(|it| it.0 == written) else { return written };
        let op = self.planted_operator(|_| spot(unit, extent), op);
        OPERATORS.iter().find(|it| it.1 == op).map_or(written, |it| it.0)
    }
}

/// `None` in a system header.
pub(super) fn spot(unit: &Unit, extent: Extent) -> Option<Spot> {
    let (file, span) = unit.place(extent);
    Some(Spot { file: unit.files.get(file)?.clone()?, span })
}
