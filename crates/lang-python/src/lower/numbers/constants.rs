//! The constants of `math` and of `sys`.

use floatproof_num::{Constant, Literal};

use super::FLOAT;
use crate::lower::tag::float;
use crate::lower::{Hook, Lowerer};

/// The value at a dotted path, unless it is a function, a type or a module.
pub(in crate::lower) fn constant(lower: &mut Lowerer<'_>, path: &str) -> Hook {
    let mut named = |constant| lower.b.literal(Literal::Constant(constant), FLOAT);
    let value = match path {
        "math.pi" | "cmath.pi" => named(Constant::Pi)?.into(),
        "math.e" | "cmath.e" => named(Constant::E)?.into(),
        "math.tau" => named(Constant::Pi)? * 2.0,
        "math.inf" => f64::INFINITY.into(),
        "math.nan" => f64::NAN.into(),
        "sys.float_info.max" => f64::MAX.into(),
        "sys.float_info.min" => f64::MIN_POSITIVE.into(),
        "sys.float_info.epsilon" => f64::EPSILON.into(),
        _ => return Ok(whole(path).map(|value| lower.integer(value))),
    };
    Ok(Some(float(lower.in_floats(value))))
}

fn whole(path: &str) -> Option<i64> {
    Some(match path {
        "sys.maxsize" => i64::MAX,
        "sys.float_info.max_exp" => f64::MAX_EXP.into(),
        "sys.float_info.max_10_exp" => f64::MAX_10_EXP.into(),
        "sys.float_info.min_exp" => f64::MIN_EXP.into(),
        "sys.float_info.min_10_exp" => f64::MIN_10_EXP.into(),
        "sys.float_info.dig" => f64::DIGITS.into(),
        "sys.float_info.mant_dig" => f64::MANTISSA_DIGITS.into(),
        "sys.float_info.radix" => f64::RADIX.into(),
        "sys.float_info.rounds" => 1,
        _ => return None,
    })
}
