//! Python's own numbers and functions, as far as sizes and types pass through them.

use std::rc::Rc;

use ruff_python_ast::{CmpOp, Operator};

use super::dim::Dim;
use super::is_among;
use super::rules::Rules;
use super::value::{Arguments, Value};
use crate::dtype::Kind;

const BUILTINS: [&str; 13] = [
    "abs",
    "bool",
    "complex",
    "enumerate",
    "float",
    "int",
    "isinstance",
    "len",
    "max",
    "min",
    "range",
    "tuple",
    "zip",
];

/// These are followed only so that they are not taken for a `dtype=` that may be numeric.
const OTHER_TYPES: [&str; 3] = ["object", "str", "bytes"];

const FLOAT_MATH: &str = "sqrt cbrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 \
    sinh cosh tanh hypot pow fabs fsum erf erfc gamma lgamma degrees radians";

pub(super) fn is_builtin(name: &str) -> bool {
    BUILTINS.contains(&name) || OTHER_TYPES.contains(&name)
}

impl Rules {
    /// A call of something outside the project.
    pub fn library(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        match name.split_once('.')? {
            ("numpy", name) => self.function(name, arguments),
            ("builtins", "abs") if matches!(arguments.positional[..], [Value::Array(_)]) => {
                self.function("abs", arguments)
            }
            ("builtins", name) => builtin(name, &arguments.positional),
            ("scipy", name) => self.special(name.strip_prefix("special.")?, arguments),
            ("math", "floor" | "ceil" | "trunc") => Some(Value::INT),
            ("math", name) => is_among(name, FLOAT_MATH).then_some(Value::FLOAT),
            _ => None,
        }
    }

    /// On `float32` and `float64`, these give what one of NumPy's functions gives.
    fn special(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let array = arguments.array(0)?;
        array.dtype.exact().filter(|dtype| dtype.kind == Kind::Float && dtype.bits >= 32)?;
        let is_plain = |(name, _): &(&str, Value)| ["axis", "keepdims"].contains(name);
        match name {
            _ if arguments.positional.len() > 2 || !arguments.keywords.iter().all(is_plain) => None,
            "logsumexp" => self.function("mean", arguments),
            "expit" | "logit" | "erf" | "erfc" | "ndtr" | "gammaln" | "softmax" | "log_softmax" => {
                self.function(
                    "exp",
                    &Arguments { positional: vec![array.into()], keywords: Vec::new() },
                )
            }
            _ => None,
        }
    }
}

fn builtin(name: &str, arguments: &[Value]) -> Option<Value> {
    let series = |length, item| Value::Series(length, Rc::new(item));
    Some(match (name, arguments) {
        ("len", [sequence]) => Value::Int(sequence.iterated().0),
        ("int", [Value::Int(dim)]) => Value::Int(dim.clone()),
        ("int", _) | ("abs", [Value::Int(_)]) => Value::INT,
        ("float", [Value::Int(_)]) => Value::Number { kind: Kind::Float, whole: true },
        ("float", _) | ("abs", [Value::Number { .. }]) => Value::FLOAT,
        ("max" | "min", [Value::Int(_), Value::Int(_)]) => Value::INT,
        ("max" | "min", [Value::Number { .. }, Value::Number { .. }]) => Value::FLOAT,
        ("bool", [value]) => Value::Bool(value.truth()),
        ("range", [stop]) if stop.fixed().is_none_or(|stop| stop >= 0) => {
            series(stop.dim(), Value::INT)
        }
        ("range", _) => series(Dim::Unknown, Value::INT),
        ("tuple", [shape @ Value::Shape(_)]) => shape.clone(),
        ("enumerate", [sequence, ..]) => {
            let (length, item) = sequence.iterated();
            series(length, Value::tuple([Value::INT, item]))
        }
        ("zip", _) => {
            series(Dim::Unknown, Value::tuple(arguments.iter().map(|each| each.iterated().1)))
        }
        ("isinstance", [Value::Array(array), Value::Outside(class)])
            if array.shape.min_rank() > 0 =>
        {
            let is_known = &**class == "numpy.ndarray" || class.starts_with("builtins.");
            Value::Bool(is_known.then(|| ["numpy.ndarray", "builtins.object"].contains(&&**class)))
        }
        _ => return None,
    })
}

pub(super) fn arithmetic(op: Operator, operands: &[Value; 2]) -> Option<Value> {
    let is_shape = |value: &Value| matches!(value, Value::Shape(_) | Value::Tuple(_));
    match (op, operands) {
        (Operator::Add, [Value::Tuple(a), Value::Tuple(b)]) => {
            Some(Value::Tuple([&a[..], b].concat().into()))
        }
        (Operator::Add, [a, b]) if is_shape(a) && is_shape(b) => {
            Some(Value::Shape(a.shape().then(&b.shape())))
        }
        // A negative exponent gives a float.
        (Operator::Pow, [Value::Int(_), exponent @ Value::Int(_)]) if exponent.fixed()? < 0 => {
            Some(Value::FLOAT)
        }
        (Operator::Div, [Value::Int(_), Value::Int(_)]) => Some(Value::FLOAT),
        (_, [Value::Int(a), Value::Int(b)]) => Some(Value::Int(a.apply(op, b))),
        (_, [a, b]) => {
            let kind = a.weak_kind()?.max(b.weak_kind()?);
            let is_whole = |value: &Value| !matches!(value, Value::Number { whole: false, .. });
            let keeps_whole =
                matches!(op, Operator::Add | Operator::Sub | Operator::Mult | Operator::Mod);
            let whole = op == Operator::FloorDiv || (keeps_whole && is_whole(a) && is_whole(b));
            (kind >= Kind::Float).then_some(Value::Number { kind, whole })
        }
    }
}

/// Unless the values are `actual` arguments, an annotation may have allowed `None` for them.
pub(super) fn comparison(op: CmpOp, operands: &[Value; 2], actual: bool) -> Value {
    let equal = match operands {
        [Value::None, Value::None] => Some(true),
        [Value::Unknown, _] | [_, Value::Unknown] => {
            return if matches!(op, CmpOp::Is | CmpOp::IsNot) {
                Value::Bool(None)
            } else {
                Value::Unknown
            };
        }
        [_, Value::None] => actual.then_some(false),
        [Value::Text(a), Value::Text(b)] => Some(a == b),
        [Value::Dtype(a), b] => {
            a.exact().zip(b.dtype().and_then(|b| b.exact())).map(|(a, b)| a == b)
        }
        [Value::Shape(a), Value::Shape(b)] if a.is(b) => Some(true),
        [Value::Shape(_), b] | [b, Value::Shape(_)] => {
            let ranks = operands.each_ref().map(|operand| operand.shape().rank());
            (ranks[0] != ranks[1] && !ranks.contains(&None) && b.items().is_some()).then_some(false)
        }
        [Value::Int(a), Value::Int(b)] => {
            return Value::Bool(a.minus(b).fixed().and_then(|d| order(op, d)));
        }
        [a, b] if a.weak_kind().and(b.weak_kind()).is_none() => return Value::Unknown,
        _ => None,
    };
    let is_identity = operands[1] == Value::None;
    Value::Bool(match op {
        CmpOp::Eq => equal,
        CmpOp::NotEq => equal.map(|equal| !equal),
        CmpOp::Is | CmpOp::IsNot if is_identity => equal.map(|equal| equal == (op == CmpOp::Is)),
        _ => None,
    })
}

fn order(op: CmpOp, difference: i64) -> Option<bool> {
    Some(match op {
        CmpOp::Eq => difference == 0,
        CmpOp::NotEq => difference != 0,
        CmpOp::Lt => difference < 0,
        CmpOp::LtE => difference <= 0,
        CmpOp::Gt => difference > 0,
        CmpOp::GtE => difference >= 0,
        _ => return None,
    })
}
