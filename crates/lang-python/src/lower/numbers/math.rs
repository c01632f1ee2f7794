//! The module `math`: which function is which, and those that the C library computes.

use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::{Constant, Literal, Op, Test};
use ruff_python_ast::Operator;

use super::operators::on_floats;
use super::{FLOAT, Number, closeness, counting, exponent, gamma, norms, power, rounding, sums};
use crate::lower::tag::{boolean, float, tuple};
use crate::lower::{Arguments, Hook, Lowerer, Value};

/// The functions that 3.9 lacks, with the first minor version that has each.
const ADDED: [(&str, u8); 4] = [("cbrt", 11), ("exp2", 11), ("sumprod", 12), ("fma", 13)];

const LIBRARY: [Op; 21] = {
    use Op::*;
    [
        Abs, Sqrt, Cbrt, Exp, Exp2, Expm1, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh,
        Tanh, Asinh, Acosh, Atanh, Erf, Erfc,
    ]
};

pub(super) fn call(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Hook {
    if ADDED.iter().any(|&(new, since)| new == name && !lower.is_since(since)) {
        return Err(lower.unknown(format!("this version of Python has no `math.{name}`")));
    }
    let result = match name {
        "floor" => rounding::directed(lower, Op::Floor, arguments),
        "ceil" => rounding::directed(lower, Op::Ceil, arguments),
        "trunc" => rounding::directed(lower, Op::Trunc, arguments),
        "isfinite" => test(lower, Test::IsFinite, arguments),
        "isinf" => test(lower, Test::IsInf, arguments),
        "isnan" => test(lower, Test::IsNan, arguments),
        "isclose" => closeness::isclose(lower, arguments),
        "modf" => modf(lower, arguments),
        "frexp" => exponent::frexp(lower, arguments),
        "prod" => sums::prod(lower, arguments),
        "sumprod" => sums::sumprod(lower, arguments),
        "fsum" => sums::fsum(lower, arguments),
        "hypot" => norms::hypot(lower, arguments),
        "dist" => norms::dist(lower, arguments),
        "factorial" | "comb" | "perm" | "gcd" | "lcm" | "isqrt" => {
            counting::call(lower, name, arguments)
        }
        _ => return Ok(giving_float(lower, name, arguments)?.map(float)),
    };
    result.map(Some)
}

fn giving_float(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Flow<Option<Term>> {
    let result = match name {
        "log" => log(lower, arguments),
        "log2" | "log10" => {
            let ([value], []) = arguments.bind(lower, [""], [])?;
            logarithm(lower, if name == "log2" { Op::Log2 } else { Op::Log10 }, &value)
        }
        "degrees" | "radians" => {
            let [x] = floats(lower, arguments)?;
            let pi = lower.b.literal(Literal::Constant(Constant::Pi), FLOAT)?;
            let factor = if name == "radians" { pi / 180.0 } else { Expression::from(180.0) / pi };
            Ok(lower.in_floats(x * factor))
        }
        "pow" => floats(lower, arguments).and_then(|[x, y]| power::math_pow(lower, x, y)),
        "atan2" => of_two(lower, Op::Atan2, arguments),
        "copysign" => of_two(lower, Op::Copysign, arguments),
        "fmod" => of_two(lower, Op::Fmod, arguments),
        "remainder" => of_two(lower, Op::Remainder, arguments),
        "fma" => fma(lower, arguments),
        "gamma" => floats(lower, arguments).and_then(|[x]| gamma::gamma(lower, x)),
        "lgamma" => floats(lower, arguments).and_then(|[x]| gamma::lgamma(lower, x)),
        "ldexp" => exponent::ldexp(lower, arguments),
        "nextafter" => floats(lower, arguments).map(|[x, y]| exponent::nextafter(lower, x, y)),
        "ulp" => floats(lower, arguments).map(|[x]| exponent::ulp(lower, x)),
        _ => {
            let Some(op) = LIBRARY.into_iter().find(|op| op.name() == name) else {
                return Ok(None);
            };
            floats(lower, arguments).and_then(|[x]| of_one(lower, op, x))
        }
    };
    result.map(Some)
}

/// Arguments that are all positional, and all converted to floats.
pub(super) fn floats<const N: usize>(
    lower: &mut Lowerer<'_>,
    arguments: &Arguments,
) -> Flow<[Term; N]> {
    let (values, []) = arguments.bind(lower, [""; N], [])?;
    let terms = lower.as_floats(&values)?;
    Ok(std::array::from_fn(|at| terms[at]))
}

impl Lowerer<'_> {
    pub(super) fn as_floats(&mut self, values: &[Value]) -> Flow<Vec<Term>> {
        values.iter().map(|value| self.as_float(value)).collect()
    }
}

fn test(lower: &mut Lowerer<'_>, test: Test, arguments: &Arguments) -> Flow<Value> {
    let [x] = floats(lower, arguments)?;
    Ok(boolean(lower.in_floats(x.test(test))))
}

/// CPython raises `ValueError` for a NaN that the operand was not, and at a pole.
pub(super) fn of_one(lower: &mut Lowerer<'_>, op: Op, x: Term) -> Flow<Term> {
    let is_outside = match op {
        Op::Sqrt => x.below(0.0),
        Op::Log | Op::Log2 | Op::Log10 => x.at_most(0.0),
        Op::Log1p => x.at_most(-1.0),
        Op::Asin | Op::Acos => x.below(-1.0) | x.above(1.0),
        Op::Acosh => x.below(1.0),
        Op::Atanh => x.at_most(-1.0) | x.at_least(1.0),
        Op::Sin | Op::Cos | Op::Tan => x.test(Test::IsInf),
        _ => Term::FALSE.into(),
    };
    lower.raise_where(is_outside, "ValueError")?;
    let result = lower.in_floats(x.apply(op));
    let grows = matches!(op, Op::Exp | Op::Exp2 | Op::Expm1 | Op::Sinh | Op::Cosh);
    let is_small = lower.known_float(x).is_some_and(|x| x.abs() < 700.0);
    if grows && !is_small { lower.refuse_overflow(result, &[x]) } else { Ok(result) }
}

fn of_two(lower: &mut Lowerer<'_>, op: Op, arguments: &Arguments) -> Flow<Term> {
    let [x, y] = floats(lower, arguments)?;
    if matches!(op, Op::Fmod | Op::Remainder) {
        let are_numbers = !x.test(Test::IsNan) & !y.test(Test::IsNan);
        lower.raise_where((x.test(Test::IsInf) | y.equals(0.0)) & are_numbers, "ValueError")?;
    }
    Ok(lower.in_floats(x.apply_with(op, y)))
}

fn fma(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Term> {
    let operands: [Term; 3] = floats(lower, arguments)?;
    let result = lower.b.apply(Op::Fma, FLOAT, &operands);
    let had_nan = Expression::any(operands.map(|it| it.test(Test::IsNan)));
    lower.raise_where(result.test(Test::IsNan) & !had_nan, "ValueError")?;
    lower.refuse_overflow(result, &operands)
}

fn modf(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let [x] = floats(lower, arguments)?;
    let zero = x.below(0.0).select(-0.0, 0.0);
    let fraction = x.test(Test::IsInf).select(zero, x.apply_with(Op::Fmod, 1.0));
    Ok(tuple([fraction, x.apply(Op::Trunc)].map(|part| float(lower.in_floats(part)))))
}

fn log(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Term> {
    let ([value], [base]) = arguments.bind(lower, [""], [""])?;
    let natural = logarithm(lower, Op::Log, &value)?;
    let Some(base) = base else { return Ok(natural) };
    let divisor = logarithm(lower, Op::Log, &base)?;
    match base.term().and_then(|base| lower.known_float(base)) {
        Some(base) if base != 1.0 => Ok(lower.in_floats(natural / divisor)),
        _ => on_floats(lower, Operator::Div, natural, divisor),
    }
}

/// An integer that no float holds is first taken apart into a fraction and a power of two.
fn logarithm(lower: &mut Lowerer<'_>, op: Op, value: &Value) -> Flow<Term> {
    let Some(Number::Int(n)) = Number::of(value) else {
        return lower.as_float(value).and_then(|x| of_one(lower, op, x));
    };
    lower.raise_where(n.at_most(0.0), "ValueError")?;
    let x = lower.in_floats(n.apply(Op::Cast));
    lower.either_float(x.test(Test::IsInf), |lower, is_huge| {
        if !is_huge {
            return Ok(lower.in_floats(x.apply(op)));
        }
        let (two, bits) = (lower.b.integer(2), counting::bit_length(lower, n));
        let power = lower.b.integer_power(two, bits);
        let fraction = lower.in_floats(n / power);
        let carries = lower.in_floats(fraction.equals(1.0));
        let bits = lower.in_integers(carries.select(bits + 1.0, bits));
        Ok(lower.in_floats(carries.select(0.5, fraction).apply(op) + 2.0.apply(op) * bits))
    })
}
