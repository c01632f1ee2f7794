//! Python's operators and built-in functions, where an operand is NumPy's.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::Comparison;
use ruff_python_ast::{Operator, UnaryOp};

use super::array::{Array, Ndarray};
use super::{Tag as Own, convert, elementwise, is_own, linalg, ufunc};
use crate::dtype::{Dtype, Kind};
use crate::lower::{Arguments, Hook, Lowerer, Tag, Value, tag};

/// The Python number that a NumPy scalar equals.
pub(crate) fn as_python(value: &Value) -> Option<Value> {
    let (Own::Scalar(dtype), term) = (Own::of(value)?, value.term()?) else { return None };
    Some(python_number(*dtype, term))
}

pub(super) fn python_number(dtype: Dtype, term: Term) -> Value {
    match dtype.kind {
        Kind::Bool => tag::boolean(term),
        Kind::Signed | Kind::Unsigned => tag::int(term),
        _ => tag::float(term),
    }
}

/// Whether an operator is NumPy's. Other objects may have their own say.
fn takes(lower: &mut Lowerer<'_>, a: &Value, b: &Value) -> Flow<bool> {
    let is_numeric = |it| is_own(it) || convert::number(it).is_some() || convert::is_sequence(it);
    if is_numeric(a) && is_numeric(b) {
        Ok(is_own(a) || is_own(b))
    } else if [a, b].iter().any(|it| matches!(it.tag(), Some(Tag::Number(_)))) {
        Ok(false)
    } else if Ndarray::of(a).or(Ndarray::of(b)).is_some() {
        Err(lower.unknown("an operator between an array and another object is not modelled"))
    } else {
        Ok(false)
    }
}

pub(crate) fn binary(lower: &mut Lowerer<'_>, op: Operator, a: &Value, b: &Value) -> Hook {
    if !takes(lower, a, b)? {
        return Ok(None);
    }
    let (sequence, other) = if convert::is_sequence(a) { (a, b) } else { (b, a) };
    if let Some(count) = as_python(other).filter(|_| convert::is_sequence(sequence)) {
        return match (op, count.tag()) {
            (Operator::Mult, Some(Tag::Int)) => lower.binary(op, sequence, &count).map(Some),
            _ => Err(lower.unknown("an operator between a sequence and a scalar is not modelled")),
        };
    }
    Ok(Some(evaluate(lower, op, a, b)?.into_result(lower)))
}

fn evaluate(lower: &mut Lowerer<'_>, op: Operator, a: &Value, b: &Value) -> Flow<Array> {
    let name = match op {
        Operator::Add => "add",
        Operator::Sub => "subtract",
        Operator::Mult => "multiply",
        Operator::Div => "divide",
        Operator::FloorDiv => "floor_divide",
        Operator::Mod => "remainder",
        Operator::Pow => "power",
        Operator::BitAnd => "bitwise_and",
        Operator::BitOr => "bitwise_or",
        Operator::BitXor => "bitwise_xor",
        Operator::LShift => "left_shift",
        Operator::RShift => "right_shift",
        Operator::MatMult => return linalg::matmul(lower, a, b),
    };
    let (left, right) = (convert::operand(lower, a)?, convert::operand(lower, b)?);
    if op == Operator::Pow && Ndarray::of(a).is_some() {
        if left.dtype == Dtype::BOOL {
            return Err(lower.unknown("a power of a boolean array is not modelled"));
        } else if let Some(name) = shortcut(lower, &left, &right) {
            return ufunc::apply(lower, name, &[&left]);
        }
    }
    ufunc::apply(lower, name, &[&left, &right])
}

/// The ufunc that every release calls for `array ** number`. A scalar always calls `pow`.
fn shortcut(lower: &Lowerer<'_>, base: &Array, exponent: &Array) -> Option<&'static str> {
    if !exponent.is_weak || !base.dtype.is_inexact() {
        return None;
    }
    match lower.b.known(exponent.items[0])?.as_f64()? {
        2.0 => Some("square"),
        0.5 => Some("sqrt"),
        -1.0 if exponent.dtype == Dtype::INT64 => Some("reciprocal"),
        _ => None,
    }
}

/// `not` never comes here.
pub(crate) fn unary(lower: &mut Lowerer<'_>, op: UnaryOp, a: &Value) -> Hook {
    let name = match op {
        UnaryOp::USub => "negative",
        UnaryOp::UAdd => "positive",
        _ => "invert",
    };
    is_own(a).then(|| apply_to(lower, name, a)).transpose()
}

fn apply_to(lower: &mut Lowerer<'_>, name: &str, value: &Value) -> Flow<Value> {
    let operand = convert::operand(lower, value)?;
    Ok(ufunc::apply(lower, name, &[&operand])?.into_result(lower))
}

pub(crate) fn compare(
    lower: &mut Lowerer<'_>,
    comparison: Comparison,
    a: &Value,
    b: &Value,
) -> Hook {
    if let Some(are_equal) = same_dtype(a, b) {
        return match comparison {
            Comparison::Equal => Ok(Some(tag::boolean(Term::truth(are_equal)))),
            Comparison::NotEqual => Ok(Some(tag::boolean(Term::truth(!are_equal)))),
            _ => Err(lower.unknown("the order of NumPy's types is not modelled")),
        };
    } else if !takes(lower, a, b)? {
        return Ok(None);
    }
    let [a, b] = elementwise::operands(lower, &[a.clone(), b.clone()])?;
    Ok(Some(ufunc::comparison(comparison).apply(lower, &[&a, &b])?.into_result(lower)))
}

fn same_dtype(a: &Value, b: &Value) -> Option<bool> {
    let is_dtype = |value| matches!(Own::of(value), Some(Own::Dtype(_)));
    (is_dtype(a) || is_dtype(b)).then_some(convert::named_dtype(a)? == convert::named_dtype(b)?)
}

/// `target op= operand`, if it changes the target.
pub(crate) fn in_place(
    lower: &mut Lowerer<'_>,
    op: Operator,
    target: &Value,
    operand: &Value,
) -> Hook {
    let Some(ndarray) = Ndarray::of(target) else { return Ok(None) };
    if op == Operator::MatMult {
        return Err(lower.unknown("`@=` is not modelled"));
    }
    let result = evaluate(lower, op, target, operand)?;
    overwrite(lower, &ndarray, &result).map(|()| Some(target.clone()))
}

/// Stores the result of a ufunc, which may change its width but not fall to a lower kind.
pub(super) fn overwrite(lower: &mut Lowerer<'_>, target: &Ndarray, result: &Array) -> Flow<()> {
    let old = target.read(lower)?;
    if result.dtype.kind > old.dtype.kind {
        return Err(lower.raise("UFuncTypeError"));
    }
    let new =
        elementwise::map(lower, &[&old, result], old.dtype, |c, x| c.cast(result.dtype, x[1]))?;
    if new.shape != old.shape {
        return Err(lower.raise("ValueError"));
    }
    target.write(lower, &new.items)
}

pub(crate) fn truth(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Term>> {
    if !is_own(value) {
        return Ok(None);
    }
    let array = convert::whole(lower, value)?;
    match array.items.len() {
        0 => Err(lower.unknown("the truth of an empty array varies between releases")),
        1 => Ok(Some(elementwise::cast(lower, &array, Dtype::BOOL)?.items[0])),
        _ => Err(lower.raise("ValueError")),
    }
}

/// The integer that `operator.index` gives.
pub(crate) fn index(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Term>> {
    if !is_own(value) {
        return Ok(None);
    }
    let array = convert::whole(lower, value)?;
    match (array.dtype.kind, array.rank()) {
        (Kind::Signed | Kind::Unsigned, 0) => Ok(Some(array.items[0])),
        (Kind::Bool, 0) => Err(lower.unknown("a NumPy boolean as an integer is not modelled")),
        _ => Err(lower.raise("TypeError")),
    }
}

/// A function of Python's own that is given a NumPy value.
pub(super) fn builtin(lower: &mut Lowerer<'_>, path: &str, arguments: &Arguments) -> Hook {
    if !arguments.positional.iter().any(is_own) {
        return Ok(None);
    }
    let is_of_sequences = matches!(path, "math.fsum" | "math.prod" | "math.dist" | "math.sumprod");
    Ok(Some(match (path, &arguments.positional[..]) {
        ("abs", [x]) => apply_to(lower, "absolute", x)?,
        ("bool", [x]) => tag::boolean(lower.truth(x)?),
        ("pow", [a, b]) => lower.binary(Operator::Pow, a, b)?,
        ("divmod", [a, b]) => tag::tuple([
            lower.binary(Operator::FloorDiv, a, b)?,
            lower.binary(Operator::Mod, a, b)?,
        ]),
        ("round", [x, _]) if as_python(x).is_some() => {
            elementwise::round(lower, arguments)?.into_result(lower)
        }
        ("round", [x]) if arguments.keywords.is_empty() && as_python(x).is_some() => {
            with_python_numbers(lower, path, arguments)?
        }
        ("math.ldexp", [_, exponent]) if is_own(exponent) => return Err(lower.raise("TypeError")),
        ("round" | "math.trunc", _) => {
            return Err(lower.unknown(format!("this use of `{path}` is not modelled")));
        }
        ("float" | "int", [_]) => with_python_numbers(lower, path, arguments)?,
        _ if path.starts_with("math.") && !is_of_sequences => {
            with_python_numbers(lower, path, arguments)?
        }
        _ => return Ok(None),
    }))
}

fn with_python_numbers(lower: &mut Lowerer<'_>, path: &str, arguments: &Arguments) -> Flow<Value> {
    let mut arguments = arguments.clone();
    for value in arguments.positional.iter_mut().filter(|value| is_own(value)) {
        let mut array = convert::whole(lower, value)?;
        if array.rank() > 0 {
            return Err(lower.unknown("an array is used as a number"));
        } else if array.dtype == Dtype::BOOL && !matches!(path, "float" | "int") {
            return Err(lower.unknown(format!("`{path}` of a NumPy boolean is not modelled")));
        } else if path == "math.floor" || path == "math.ceil" {
            array = elementwise::cast(lower, &array, Dtype::FLOAT64)?;
        }
        *value = python_number(array.dtype, array.items[0]);
    }
    lower.call_value(&tag::native(path), arguments)
}
