//! NumPy's scalars and arrays.

use floatproof_lang::Layout;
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

/// What a `with` block can set.
#[derive(Clone, Debug, Default)]
pub(super) struct State {}

/// The type of a parameter.
#[derive(Clone, Debug)]
pub(super) enum Input {}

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

/// `target op= operand`, if it changes the target.
pub(super) fn in_place(
    lower: &mut Lowerer<'_>,
    op: Operator,
    target: &Value,
    operand: &Value,
) -> Hook {
    Ok(None)
}

pub(super) fn subscript(lower: &mut Lowerer<'_>, value: &Value, index: &Value) -> Hook {
    Ok(None)
}

pub(super) fn store_subscript(
    lower: &mut Lowerer<'_>,
    target: &Value,
    index: &Value,
    value: &Value,
) -> Flow<Option<()>> {
    Ok(None)
}

pub(super) fn store_attribute(
    lower: &mut Lowerer<'_>,
    target: &Value,
    name: &str,
    value: &Value,
) -> Flow<Option<()>> {
    Ok(None)
}

/// What iteration gives.
pub(super) fn items(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Vec<Value>>> {
    Ok(None)
}

pub(super) fn length(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<usize>> {
    Ok(None)
}

/// The state within a `with` block of this context manager.
pub(super) fn enter(lower: &mut Lowerer<'_>, manager: &Value) -> Flow<Option<State>> {
    Ok(None)
}

/// The input that an evaluated annotation stands for.
pub(super) fn describe(lower: &mut Lowerer<'_>, annotation: &Value) -> Flow<Option<Input>> {
    Ok(None)
}

/// A returned value as plain records and scalars, for its layout.
pub(super) fn result(lower: &mut Lowerer<'_>, value: &Value) -> Hook {
    Ok(None)
}

/// Whether a value is of the native type at a dotted path, if either of them belongs here.
pub(super) fn is_instance(value: &Value, path: &str) -> Option<bool> {
    None
}

/// Makes the parameters of an input, whose path is `name`.
pub(super) fn make(lower: &mut Lowerer<'_>, input: &Input, name: &str) -> Flow<(Value, Layout)> {
    match *input {}
}
