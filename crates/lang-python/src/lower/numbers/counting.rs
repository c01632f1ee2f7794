//! The functions of `math` on integers. Their loops fold away on constants.

use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::{Context, Op};

use super::{INTEGER, Number, Type, rounding};
use crate::lower::tag::{int, is_none};
use crate::lower::{Arguments, Lowerer, Value};

/// CPython refuses some counts of factors past this, and would never finish the others.
const MAX_FACTORS: f64 = i32::MAX as f64;

pub(super) fn call(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Flow<Value> {
    if !arguments.keywords.is_empty() {
        return Err(lower.raise("TypeError"));
    }
    let values = match (name, &arguments.positional[..]) {
        ("perm", [n, k]) if is_none(k) => vec![n.clone()],
        ("factorial", [n]) => vec![factorial_operand(lower, n)?],
        (_, values) => values.to_vec(),
    };
    let operands = values.iter().map(|value| lower.index(value)).collect::<Flow<Vec<_>>>()?;
    if !matches!(name, "gcd" | "lcm") {
        lower.raise_where(Expression::any(operands.iter().map(|n| n.below(0.0))), "ValueError")?;
    }
    let [zero, one] = [0, 1].map(|n| lower.b.integer(n));
    let result = match (name, &operands[..]) {
        ("gcd", all) => all.iter().try_fold(zero, |a, &b| gcd(lower, a, b)),
        ("lcm", all) => all.iter().try_fold(one, |a, &b| lcm(lower, a, b)),
        ("isqrt", &[n]) => Ok(floor_of(lower, Op::Sqrt, n)),
        ("factorial" | "perm", &[n]) => falling_product(lower, n, n, false),
        ("perm", &[n, k]) => falling_product(lower, n, k, false),
        ("comb", &[n, k]) => {
            let fewer = lower.in_integers(k.above(n).select(k, k.apply_with(Op::Min, n - k)));
            falling_product(lower, n, fewer, true)
        }
        _ => Err(lower.raise("TypeError")),
    };
    result.map(int)
}

/// Up to 3.9, a float that is whole will do.
fn factorial_operand(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Value> {
    match Number::of(value) {
        Some(number @ Number::Float(x)) if !lower.is_since(10) => {
            lower.raise_where((x - x.apply(Op::Floor)).differs(0.0), "ValueError")?;
            rounding::to_integer(lower, Op::Trunc, number)
        }
        _ => Ok(value.clone()),
    }
}

/// `n * (n - 1) * ...` with `count` factors, and if it `divides`, over the factorial of `count`.
fn falling_product(lower: &mut Lowerer<'_>, n: Term, count: Term, divides: bool) -> Flow<Term> {
    let is_zero = lower.in_integers(count.above(n));
    let count = lower.in_integers(is_zero.select(0.0, count));
    lower.unknown_unless(count.at_most(MAX_FACTORS), "a product this long is not modelled")?;
    let start = [is_zero.select(0.0, 1.0), 0.0.into()];
    let [product, _] = lower.b.iterate(&Type::Int, start, |[product, done]| {
        let product = product * (n - done);
        let product = if divides { product.floor_quotient(done + 1.0) } else { product };
        (done.below(count), [product, done + 1.0])
    })?;
    Ok(product)
}

fn gcd(lower: &mut Lowerer<'_>, a: Term, b: Term) -> Flow<Term> {
    let start = [b, a].map(|n| n.apply(Op::Abs));
    let rule = |[a, b]: [Term; 2]| (b.above(0.0), [b.into(), a.floor_remainder(b)]);
    lower.b.iterate(&Type::Int, start, rule).map(|[divisor, _]| divisor)
}

fn lcm(lower: &mut Lowerer<'_>, a: Term, b: Term) -> Flow<Term> {
    let divisor = gcd(lower, a, b)?.apply_with(Op::Max, 1.0).within(INTEGER);
    Ok(lower.in_integers((a.floor_quotient(divisor) * b).apply(Op::Abs)))
}

pub(super) fn bit_length(lower: &mut Lowerer<'_>, n: Term) -> Term {
    let size = lower.in_integers(n.apply(Op::Abs).apply_with(Op::Max, 1.0));
    let highest = floor_of(lower, Op::Log2, size);
    lower.in_integers(n.equals(0.0).select(0.0, highest + 1.0))
}

/// The floor of a real function of an integer. Of a constant it is one too.
fn floor_of(lower: &mut Lowerer<'_>, op: Op, n: Term) -> Term {
    use floatproof_num::Number;
    let known = lower.b.known(n).and_then(|n| {
        let real = Number::apply(op, Context::REAL, &[n], 256).ok()?;
        Number::apply(Op::Floor, INTEGER, &[&real], 256).ok()
    });
    match known {
        Some(floor) => lower.b.constant(floor, INTEGER),
        None => lower.in_integers(n.apply(op).within(Context::REAL).apply(Op::Floor)),
    }
}
