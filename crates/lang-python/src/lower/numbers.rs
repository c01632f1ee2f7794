//! Python's numbers, and the functions on them.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Comparison;
use ruff_python_ast::{Operator, UnaryOp};

use super::{Arguments, Hook, Lowerer, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tag {}

impl Tag {
    pub fn name(&self) -> String {
        match *self {}
    }
}

pub(super) fn binary(lower: &mut Lowerer<'_>, op: Operator, a: &Value, b: &Value) -> Hook {
    Ok(None)
}

/// `not` never comes here.
pub(super) fn unary(lower: &mut Lowerer<'_>, op: UnaryOp, a: &Value) -> Hook {
    Ok(None)
}

pub(super) fn compare(
    lower: &mut Lowerer<'_>,
    comparison: Comparison,
    a: &Value,
    b: &Value,
) -> Hook {
    Ok(None)
}

pub(super) fn truth(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Term>> {
    Ok(None)
}

/// The integer that `operator.index` gives.
pub(super) fn index(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Term>> {
    Ok(None)
}

/// The value at a dotted path, unless it is a function, a type or a module.
pub(super) fn constant(lower: &mut Lowerer<'_>, path: &str) -> Hook {
    Ok(None)
}

pub(super) fn call(lower: &mut Lowerer<'_>, path: &str, arguments: &Arguments) -> Hook {
    Ok(None)
}

pub(super) fn attribute(lower: &mut Lowerer<'_>, value: &Value, name: &str) -> Hook {
    Ok(None)
}

pub(super) fn call_method(
    lower: &mut Lowerer<'_>,
    receiver: &Value,
    name: &str,
    arguments: &Arguments,
) -> Hook {
    Ok(None)
}

/// Whether a value is of the native type at a dotted path, if either of them belongs here.
pub(super) fn is_instance(value: &Value, path: &str) -> Option<bool> {
    None
}
