//! The arithmetic and bitwise operators.

use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::Op;
use ruff_python_ast::{Operator, UnaryOp};

use super::convert::dispatch;
use super::{Complex, Number, Type, complex, power};
use crate::lower::tag::{boolean, float, int, tuple};
use crate::lower::{Arguments, Hook, Lowerer, Value};

/// A longer shift may exhaust the memory.
const MAX_SHIFT: f64 = (1 << 24) as f64;

pub(super) fn takes_floats(op: Operator) -> bool {
    use Operator::{Add, Div, FloorDiv, Mod, Mult, Pow, Sub};
    matches!(op, Add | Sub | Mult | Div | FloorDiv | Mod | Pow)
}

pub(in crate::lower) fn binary(
    lower: &mut Lowerer<'_>,
    op: Operator,
    a: &Value,
    b: &Value,
) -> Hook {
    let Some((x, y)) = Number::of(a).zip(Number::of(b)) else { return Ok(None) };
    if let (Number::Bool(x), Number::Bool(y)) = (x, y)
        && let Some(holds) = logical(op, x, y)
    {
        return Ok(Some(boolean(lower.in_floats(holds))));
    }
    let result = match (x, y) {
        (Number::Complex(_), _) | (_, Number::Complex(_)) => complex::binary(lower, op, a, b),
        _ => match x.whole(lower).zip(y.whole(lower)) {
            Some((x, y)) => on_integers(lower, op, x, y),
            None if !takes_floats(op) => Err(lower.raise("TypeError")),
            None => {
                let is_whole = !matches!(y, Number::Float(_));
                let (x, y) = (lower.as_float(a)?, lower.as_float(b)?);
                match op {
                    Operator::Pow => power::of_floats(lower, x, y, is_whole),
                    _ => on_floats(lower, op, x, y).map(float),
                }
            }
        },
    };
    result.map(Some)
}

fn logical(op: Operator, x: Term, y: Term) -> Option<Expression> {
    match op {
        Operator::BitAnd => Some(x & y),
        Operator::BitOr => Some(x | y),
        Operator::BitXor => Some(x.select(!y, y)),
        _ => None,
    }
}

fn on_integers(lower: &mut Lowerer<'_>, op: Operator, x: Term, y: Term) -> Flow<Value> {
    if matches!(op, Operator::Div | Operator::FloorDiv | Operator::Mod) {
        lower.raise_where(y.equals(0.0), "ZeroDivisionError")?;
    }
    let result = match op {
        Operator::Add => x + y,
        Operator::Sub => x - y,
        Operator::Mult => x * y,
        Operator::Div => {
            // The exact quotient is rounded once, though neither operand may fit a float.
            let quotient = lower.in_floats(x / y);
            return lower.refuse_overflow(quotient, &[]).map(float);
        }
        Operator::FloorDiv => x.floor_quotient(y),
        Operator::Mod => x.floor_remainder(y),
        Operator::Pow => return power::of_integers(lower, x, y),
        Operator::LShift => x * weight(lower, y)?,
        Operator::RShift => x.floor_quotient(weight(lower, y)?),
        Operator::BitAnd => lower.b.bitwise_and(&Type::Int, x, y)?.into(),
        Operator::BitOr => x + y - lower.b.bitwise_and(&Type::Int, x, y)?,
        Operator::BitXor => x + y - lower.b.bitwise_and(&Type::Int, x, y)? * 2.0,
        Operator::MatMult => return Err(lower.raise("TypeError")),
    };
    Ok(int(lower.in_integers(result)))
}

fn weight(lower: &mut Lowerer<'_>, shift: Term) -> Flow<Term> {
    lower.raise_where(shift.below(0.0), "ValueError")?;
    lower.unknown_unless(shift.at_most(MAX_SHIFT), "a shift this long is not modelled")?;
    let two = lower.b.integer(2);
    Ok(lower.b.integer_power(two, shift))
}

/// Any operator that takes floats, but for the power.
pub(super) fn on_floats(lower: &mut Lowerer<'_>, op: Operator, x: Term, y: Term) -> Flow<Term> {
    if matches!(op, Operator::Div | Operator::FloorDiv | Operator::Mod) {
        lower.raise_where(y.equals(0.0), "ZeroDivisionError")?;
    }
    let result = match op {
        Operator::Add => x + y,
        Operator::Sub => x - y,
        Operator::Mult => x * y,
        Operator::Div => x / y,
        Operator::Mod => {
            let (rest, is_opposed) = remainder(lower, x, y);
            let zero = y.below(0.0).select(-0.0, 0.0);
            is_opposed.select(rest + y, rest.equals(0.0).select(zero, rest))
        }
        _ => return floor_quotient(lower, x, y),
    };
    Ok(lower.in_floats(result))
}

/// C's remainder, and whether its sign is the opposite of the divisor's.
fn remainder(lower: &mut Lowerer<'_>, x: Term, y: Term) -> (Term, Term) {
    let rest = lower.in_floats(x.apply_with(Op::Fmod, y));
    (rest, lower.in_floats(y.below(0.0).select(rest.above(0.0), rest.below(0.0))))
}

/// CPython divides what the remainder leaves, and takes the nearest integer to that.
fn floor_quotient(lower: &mut Lowerer<'_>, x: Term, y: Term) -> Flow<Term> {
    let (rest, is_opposed) = remainder(lower, x, y);
    let truncated = lower.in_floats((x - rest) / y);
    let quotient = lower.in_floats(is_opposed.select(truncated - 1.0, truncated));
    let floor = lower.in_floats(quotient.apply(Op::Floor));
    let nearest = (quotient - floor).above(0.5).select(floor + 1.0, floor);
    // Where the quotient is zero, `x / y` is finite and gives it its sign.
    Ok(lower.in_floats(quotient.equals(0.0).select(x / y * 0.0, nearest)))
}

/// `not` never comes here.
pub(in crate::lower) fn unary(lower: &mut Lowerer<'_>, op: UnaryOp, a: &Value) -> Hook {
    let Some(number) = Number::of(a) else { return Ok(None) };
    Ok(Some(match (op, number.whole(lower), number) {
        (UnaryOp::USub, Some(n), _) => int(lower.in_integers(-n)),
        (UnaryOp::Invert, Some(n), _) => int(lower.in_integers(-n - 1.0)),
        (_, Some(n), _) => int(n),
        (UnaryOp::Invert, ..) => return Err(lower.raise("TypeError")),
        (UnaryOp::USub, _, Number::Float(x)) => float(lower.in_floats(-x)),
        (UnaryOp::USub, _, Number::Complex(z)) => Complex::new(lower, -z.re, -z.im).value(),
        _ => a.clone(),
    }))
}

pub(super) fn abs(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([value], []) = arguments.bind(lower, [""], [])?;
    let size = dispatch(lower, (&value, "__abs__", &[]), |lower, number| match number {
        Number::Bool(holds) => Ok(int(lower.in_integers(holds.select(1.0, 0.0)))),
        Number::Int(n) => Ok(int(lower.in_integers(n.apply(Op::Abs)))),
        Number::Float(x) => Ok(float(lower.in_floats(x.apply(Op::Abs)))),
        Number::Complex(z) => complex::abs(lower, z).map(float),
    });
    size?.ok_or_else(|| lower.not_a_number(&value))
}

pub(super) fn divmod(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a, b], []) = arguments.bind(lower, ["", ""], [])?;
    if let Some(other) = [&a, &b].into_iter().find(|it| Number::of(it).is_none()) {
        return Err(lower.not_a_number(other));
    }
    Ok(tuple([lower.binary(Operator::FloorDiv, &a, &b)?, lower.binary(Operator::Mod, &a, &b)?]))
}
