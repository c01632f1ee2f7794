//! Reading `owner[index]`, of arrays, tuples, shapes and generic types.

use std::rc::Rc;

use ruff_python_ast as ast;

use super::Checker;
use super::annotation::Type;
use super::array::{Axis, Shape};
use super::dim::Dim;
use super::numpy::slice_range;
use super::value::Value;

impl Checker<'_> {
    pub(super) fn subscript(&mut self, subscript: &ast::ExprSubscript) -> Value {
        let (owner, index) = (self.expr(&subscript.value), self.expr(&subscript.slice));
        let result = match (&owner, &index) {
            (_, Value::Text(_)) if matches!(owner, Value::Array(_)) => None,
            (Value::Array(array), _) => self.rules.index(array, &index).map(Value::element),
            (Value::Outside(name), _) => match Type::subscript(name, &index) {
                Ok(Type::Any) => None,
                Ok(declared) => Some(Value::Type(Rc::new(declared))),
                Err(reason) => self.rules.fail(format!("these axes are malformed: {reason}")),
            },
            (_, Value::Slice(bounds)) => slice(&owner, bounds),
            (Value::Shape(shape), Value::Int(at)) => self.axis_length(shape, at).map(Value::Int),
            _ => index.fixed().and_then(|at| item_at(&owner, at)),
        };
        self.outcome(subscript, result)
    }

    fn axis_length(&mut self, shape: &Shape, axis: &Dim) -> Option<Dim> {
        let Some(axis) = axis.fixed() else { return Some(Dim::Unknown) };
        let (shape, at) = self.rules.locate(shape, axis)?;
        shape.axes()[at].dim().cloned()
    }
}

/// A negative position counts from the end.
pub(super) fn item_at(sequence: &Value, at: i64) -> Option<Value> {
    let distance = usize::try_from(if at < 0 { !at } else { at }).ok()?;
    match sequence {
        Value::Shape(shape) if at < 0 => shape.trailing().nth(distance).cloned().map(Value::Int),
        Value::Shape(shape) => shape.leading().nth(distance).cloned().map(Value::Int),
        _ if at < 0 => sequence.items()?.iter().nth_back(distance).cloned(),
        _ => sequence.items()?.get(distance).cloned(),
    }
}

fn slice(sequence: &Value, bounds: &[Value; 3]) -> Option<Value> {
    let range = |length: usize| {
        let (start, stop) =
            slice_range(length as i64, bounds).filter(|_| bounds[2] == Value::None)?;
        Some(start as usize..stop as usize)
    };
    match sequence {
        Value::Tuple(items) => Some(Value::Tuple(items[range(items.len())?].into())),
        Value::Shape(shape) => {
            // A bound must not count past the axes that stand for several.
            let is_clear = |bound: &Value| match bound.fixed() {
                Some(at @ 0..) => at as usize <= shape.leading().count(),
                Some(at) => at.unsigned_abs() as usize <= shape.trailing().count(),
                None => true,
            };
            let range = range(shape.axes().len())
                .filter(|_| shape.rank().is_some() || bounds.iter().all(is_clear));
            let axes: Option<Vec<Axis>> = range.map(|range| shape.axes()[range].to_vec());
            Some(Value::Shape(axes.map_or_else(Shape::unknown, Shape::new)))
        }
        _ => None,
    }
}
