//! Where bugs can be planted in Rust.

use floatproof_lang::builder::{Flow, Plantable, Term, View};
use floatproof_lang::plan::Spot;
use floatproof_num::{Comparison, Context};
use syn::BinOp;
use syn::spanned::Spanned;

use super::numbers::{Operator, float_context};
use super::tag::truth;
use super::{Lowerer, Tag, Value};
use crate::items::Function;
use crate::types::Type;

impl<'c> Plantable<'c> for Lowerer<'c> {
    fn view(&mut self, value: &Value) -> Flow<View<Tag>> {
        Ok(match value {
            Value::Scalar(tag @ Tag::Scalar(of), term) => match self.head(of) {
                Type::Float(bits) => View::Number(tag.clone(), *term, float_context(bits)),
                Type::Integer(..) => View::Number(tag.clone(), *term, Context::INTEGER),
                _ => View::Other,
            },
            Value::Record(Tag::Tuple | Tag::Sequence(_) | Tag::Data(..), _) => View::Parts,
            Value::Record(Tag::Shared | Tag::Mutable(..), _) => {
                View::Pointer(self.target(value).and_then(|it| self.read(&it))?)
            }
            _ => View::Other,
        })
    }

    fn truth_value(holds: Term) -> Value {
        truth(holds)
    }
}

/// `None` for a function of the standard library, or one that a macro names.
pub(super) fn name_spot(function: &Function) -> Option<Spot> {
    let home = Some(function.home).filter(|it| !it.is_standard())?;
    Some(Spot { file: home.file.source.clone(), span: home.origin.locate(function.name.span())? })
}

impl Lowerer<'_> {
    /// Only for text that stands in the user's function.
    pub(super) fn text_spot(&self, span: proc_macro2::Span) -> Option<Spot> {
        let frame = Some(&self.scope.frame).filter(|it| !it.home.is_standard())?;
        Some(Spot { file: frame.home.file.source.clone(), span: frame.origin.locate(span)? })
    }

    /// Only for an operator between two numbers.
    fn operator_spot(&self, op: &BinOp, operands: [&Value; 2]) -> Option<Spot> {
        let is_number = |it: &&Value| self.is_primitive(it) && self.type_of(it) != Type::Bool;
        self.text_spot(op.span()).filter(|_| operands.iter().all(is_number))
    }

    pub(super) fn operator_at(
        &mut self,
        op: &BinOp,
        written: Operator,
        operands: [&Value; 2],
    ) -> Operator {
        written.changed(|own| self.planted_operator(|this| this.operator_spot(op, operands), own))
    }

    pub(super) fn comparison_at(
        &mut self,
        op: &BinOp,
        written: Comparison,
        operands: [&Value; 2],
    ) -> Comparison {
        self.planted_comparison(|this| this.operator_spot(op, operands), written)
    }
}
