//! `math.hypot` and `math.dist`.

use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::{Context, Op, Test};

use super::FLOAT;
use crate::lower::tag::float;
use crate::lower::{Arguments, Lowerer, Value};

pub(super) fn hypot(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    lower.raise_if(Term::truth(!arguments.keywords.is_empty()), "TypeError")?;
    let coordinates = lower.as_floats(&arguments.positional)?;
    Ok(float(norm(lower, &coordinates)))
}

pub(super) fn dist(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([p, q], []) = arguments.bind(lower, ["", ""], [])?;
    let (p, q) = (lower.items(&p)?, lower.items(&q)?);
    lower.raise_if(Term::truth(p.len() != q.len()), "ValueError")?;
    let mut differences = Vec::new();
    for (a, b) in p.iter().zip(&q) {
        let difference = lower.as_float(a)? - lower.as_float(b)?;
        differences.push(lower.in_floats(difference));
    }
    Ok(float(norm(lower, &differences)))
}

fn norm(lower: &mut Lowerer<'_>, coordinates: &[Term]) -> Term {
    let finite = match *coordinates {
        [] => return lower.in_floats(0.0),
        [x] => return lower.in_floats(x.apply(Op::Abs)),
        _ if !lower.is_since(10) => scaled_norm(lower, coordinates),
        [x, y] => return lower.in_floats(x.apply_with(Op::Hypot, y)),
        [x, ref others @ ..] => accurate_norm(lower, x, others),
    };
    let is_infinite = Expression::any(coordinates.iter().map(|it| it.test(Test::IsInf)));
    lower.in_floats(is_infinite.select(f64::INFINITY, finite))
}

/// Since 3.10 the error is under one ulp, and all but always under a half. A run takes the
/// nearest float, and a proof covers its neighbours too.
fn accurate_norm(lower: &mut Lowerer<'_>, first: Term, others: &[Term]) -> Term {
    let zero = lower.in_floats(0.0);
    let add = |sum: Term, &x: &Term| lower.b.evaluate(Context::REAL, sum + x * x);
    let squares = others.iter().fold(zero, add);
    let rest = lower.b.apply(Op::Sqrt, Context::REAL, &[squares]);
    lower.b.unrepeatable(Op::Hypot, FLOAT, &[first, rest])
}

/// Up to 3.9: a compensated sum, which starts at one, of the squares scaled by the largest.
fn scaled_norm(lower: &mut Lowerer<'_>, coordinates: &[Term]) -> Term {
    let [mut largest, mut sum, mut lost] = [0.0, 1.0, 0.0].map(|it| lower.in_floats(it));
    for &x in coordinates {
        let size = lower.in_floats(x.apply(Op::Abs));
        largest =
            lower.in_floats((size.above(largest) | x.test(Test::IsNan)).select(size, largest));
    }
    for &x in coordinates {
        let square = lower.in_floats((x / largest).apply(Op::Square));
        let next = lower.in_floats(sum + square);
        (lost, sum) = (lower.in_floats(lost + (sum - next + square)), next);
    }
    lower.in_floats(largest.equals(0.0).select(0.0, largest * (sum - 1.0 + lost).apply(Op::Sqrt)))
}
