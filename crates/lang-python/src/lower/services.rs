//! What the models of numbers and of NumPy may ask of the rest of the language.

use floatproof_lang::builder::{Flow, Left, Term};
use floatproof_num::Comparison;
use ruff_python_ast::{Operator, UnaryOp};

use super::{Arguments, Hook, Lowerer, Tag, Value, tag};
use crate::Environment;

impl<'c> Lowerer<'c> {
    pub(super) fn environment(&self) -> &'c Environment {
        self.project.environment()
    }

    pub(super) fn unknown(&mut self, reason: impl Into<String>) -> Left {
        self.b.unknown(reason)
    }

    pub(super) fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Reference(Tag::List, self.b.allocate(Value::record(Tag::List, items)))
    }

    pub(super) fn integer(&mut self, value: i64) -> Value {
        tag::int(self.b.integer(value))
    }

    pub(super) fn known_integer(&self, value: &Value) -> Option<i64> {
        if let Value::Scalar(Tag::Int, term) = value { self.b.known_integer(*term) } else { None }
    }

    pub(super) fn trust(&mut self, sentence: &str) {}

    pub(super) fn length(&mut self, dimension: &str) -> usize {
        1
    }

    pub(super) fn raise(&mut self, name: &str) -> Left {
        self.unknown("it is not modelled")
    }

    pub(super) fn raise_if(&mut self, fails: Term, name: &str) -> Flow<()> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn assert(&mut self, holds: Term) -> Flow<()> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn truth(&mut self, value: &Value) -> Flow<Term> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn index(&mut self, value: &Value) -> Flow<Term> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn items(&mut self, value: &Value) -> Flow<Vec<Value>> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn with_items(
        &mut self,
        value: &Value,
        each: impl FnMut(&mut Self, &[Value]) -> Flow<Value>,
    ) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn fold(
        &mut self,
        iterable: &Value,
        start: Value,
        step: impl FnMut(&mut Self, &Value, &Value) -> Flow<Value>,
    ) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn call_value(&mut self, callee: &Value, arguments: Arguments) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn call_with(
        &mut self,
        callee: &Value,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn attribute(&mut self, value: &Value, name: &str) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn subscript(&mut self, value: &Value, index: &Value) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn special(
        &mut self,
        value: &Value,
        name: &str,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Hook {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn binary(&mut self, op: Operator, a: &Value, b: &Value) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: &Value) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Flow<Value> {
        Err(self.unknown("it is not modelled"))
    }

    pub(super) fn holds(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Flow<Term> {
        Err(self.unknown("it is not modelled"))
    }
}
