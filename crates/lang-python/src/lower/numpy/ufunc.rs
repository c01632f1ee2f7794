//! The table of NumPy's universal functions, and how one picks its types.

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::{Comparison, Op, Test};

use super::array::{Array, Ndarray};
use super::calc::{Calc, Hazard, calculate};
use super::cast::{FLOAT32, is_before, promote};
use super::{convert, elementwise, formulas, operators};
use crate::Version;
use crate::dtype::{Dtype, Kind};
use crate::lower::{Arguments, Lowerer, Value};

/// The type that a ufunc computes in, given the one that its operands promote to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loop {
    Same,
    /// The same, but not boolean.
    Numeric,
    Inexact,
    /// `float64` for integers.
    Quotient,
    /// From NumPy 2.1 the same, and before it inexact.
    Rounding,
    /// Any type, read as truth values.
    Logical,
    OnlyBoolean,
    /// The same, but integers of any types keep their values. The result is boolean.
    Predicate,
    /// SciPy's: `float32` if every operand is, and otherwise `float64`.
    Special,
}

pub(super) type Formula = Box<dyn Fn(Calc, &[Term]) -> Term>;

pub(super) struct Ufunc {
    arity: usize,
    rule: Loop,
    formula: Formula,
}

pub(super) fn unary(rule: Loop, formula: impl Fn(Calc, Term) -> Term + 'static) -> Ufunc {
    Ufunc { arity: 1, rule, formula: Box::new(move |c, x| formula(c, x[0])) }
}

pub(super) fn binary(rule: Loop, formula: impl Fn(Calc, Term, Term) -> Term + 'static) -> Ufunc {
    Ufunc { arity: 2, rule, formula: Box::new(move |c, x| formula(c, x[0], x[1])) }
}

fn plain(rule: Loop, op: Op) -> Ufunc {
    let formula: Formula = match op.maths() {
        Some(_) => Box::new(move |c, x| c.maths(op, x)),
        None => Box::new(move |c, x| c.apply(op, x)),
    };
    Ufunc { arity: op.arity(), rule, formula }
}

pub(super) fn comparison(comparison: Comparison) -> Ufunc {
    binary(Loop::Predicate, move |c, a, b| c.compare(comparison, &[a, b]))
}

pub(super) fn find(name: &str) -> Option<Ufunc> {
    use Loop::{Inexact, Logical, Numeric, OnlyBoolean, Predicate, Quotient, Rounding, Same};
    let test = |test| unary(Predicate, move |c, x| c.test(test, &[x]));
    let rounding =
        |op| unary(Rounding, move |c, x| if c.dtype.is_inexact() { c.apply(op, &[x]) } else { x });
    let logic = if name.starts_with("logical") { Logical } else { OnlyBoolean };
    Some(match name {
        "add" => plain(Same, Op::Add),
        "subtract" => plain(Numeric, Op::Sub),
        "multiply" => plain(Same, Op::Mul),
        "divide" | "true_divide" => plain(Quotient, Op::Div),
        "floor_divide" => binary(Numeric, |c, a, b| formulas::divmod(c, a, b, true)),
        "mod" | "remainder" => binary(Numeric, |c, a, b| formulas::divmod(c, a, b, false)),
        "fmod" => binary(Numeric, formulas::fmod),
        "power" | "pow" => binary(Numeric, formulas::power),
        "negative" => plain(Numeric, Op::Neg),
        "positive" => unary(Numeric, |_, x| x),
        "abs" | "absolute" => plain(Same, Op::Abs),
        "square" => plain(Numeric, Op::Square),
        "reciprocal" => unary(Numeric, formulas::reciprocal),
        "sign" => unary(Numeric, formulas::sign),
        "maximum" => binary(Same, |c, a, b| formulas::extreme(c, Op::Max, &[a, b], true)),
        "minimum" => binary(Same, |c, a, b| formulas::extreme(c, Op::Min, &[a, b], true)),
        "fmax" => binary(Same, |c, a, b| formulas::extreme(c, Op::Max, &[a, b], false)),
        "fmin" => binary(Same, |c, a, b| formulas::extreme(c, Op::Min, &[a, b], false)),
        "floor" => rounding(Op::Floor),
        "ceil" => rounding(Op::Ceil),
        "trunc" => rounding(Op::Trunc),
        "deg2rad" | "radians" => unary(Inexact, |c, x| formulas::angle(c, x, true)),
        "rad2deg" | "degrees" => unary(Inexact, |c, x| formulas::angle(c, x, false)),
        "heaviside" => binary(Inexact, formulas::heaviside),
        "logaddexp" => {
            binary(Inexact, |c, a, b| c.through(FLOAT32, |c| formulas::logaddexp(c, a, b)))
        }
        "less" => comparison(Comparison::Less),
        "less_equal" => comparison(Comparison::LessEqual),
        "greater" => comparison(Comparison::Greater),
        "greater_equal" => comparison(Comparison::GreaterEqual),
        "equal" => comparison(Comparison::Equal),
        "not_equal" => comparison(Comparison::NotEqual),
        "isnan" => test(Test::IsNan),
        "isinf" => test(Test::IsInf),
        "isfinite" => test(Test::IsFinite),
        "signbit" => test(Test::Signbit),
        "isposinf" => unary(Predicate, |c, x| formulas::is_infinity(c, x, f64::INFINITY)),
        "isneginf" => unary(Predicate, |c, x| formulas::is_infinity(c, x, f64::NEG_INFINITY)),
        "logical_and" | "bitwise_and" => plain(logic, Op::Mul),
        "logical_or" | "bitwise_or" => plain(logic, Op::Add),
        "logical_xor" | "bitwise_xor" => binary(logic, |c, a, b| c.select(a, c.not(b), b)),
        "logical_not" | "bitwise_not" | "invert" => unary(logic, |c, x| c.not(x)),
        _ => plain(Inexact, operator(name)?),
    })
}

/// The functions that C has too.
fn operator(name: &str) -> Option<Op> {
    const NAMES: &str = "sqrt cbrt fabs copysign hypot exp exp2 expm1 log log2 log10 log1p sin cos \
        tan sinh cosh tanh asin acos atan atan2 asinh acosh atanh";
    let in_c = name.strip_prefix("arc").map_or(name.into(), |rest| format!("a{rest}"));
    let is_shared = NAMES.split(' ').any(|known| known == in_c);
    let shared = Op::ALL.iter().copied().find(|op| is_shared && op.name() == in_c);
    shared.or((name == "rint").then_some(Op::Nearbyint))
}

/// A ufunc of the table, by its name.
pub(super) fn apply(lower: &mut Lowerer<'_>, name: &str, operands: &[&Array]) -> Flow<Array> {
    let ufunc =
        find(name).ok_or_else(|| lower.unknown(format!("`numpy.{name}` is not modelled")))?;
    ufunc.apply(lower, operands)
}

impl Ufunc {
    pub fn call(&self, lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
        let (values, out) = match self.arity {
            1 => arguments.bind(lower, [""], ["out"]).map(|(x, [out])| (x.to_vec(), out))?,
            _ => arguments.bind(lower, ["", ""], ["out"]).map(|(x, [out])| (x.to_vec(), out))?,
        };
        let operands: Vec<_> =
            values.iter().map(|it| convert::operand(lower, it)).collect::<Flow<_>>()?;
        let result = self.apply(lower, &operands.iter().collect::<Vec<_>>())?;
        let Some(out) = convert::given(&out) else { return Ok(result.into_result(lower)) };
        let target = Ndarray::of(out).ok_or_else(|| lower.unknown("this `out` is not modelled"))?;
        operators::overwrite(lower, &target, &result).map(|()| out.clone())
    }

    pub fn apply(&self, lower: &mut Lowerer<'_>, operands: &[&Array]) -> Flow<Array> {
        let dtype = self.loop_type(lower, operands)?;
        // Before NumPy 2, a Python integer past 64 bits is an object even beside a float.
        let is_old = is_before(lower, Version(2, 0));
        let keeps_values =
            self.rule == Loop::Predicate && operands.iter().all(|it| !it.dtype.is_inexact());
        // A Python integer is read as an `int64` unless a number of NumPy's gives it a type.
        let is_untyped =
            |it: &&Array| it.dtype == Dtype::BOOL || (it.is_weak && it.dtype == Dtype::INT64);
        let is_int64 = is_old || self.rule == Loop::Logical || operands.iter().all(is_untyped);
        let mut converted = Vec::new();
        for &operand in operands {
            if operand.is_weak && operand.dtype == Dtype::INT64 {
                if is_int64 {
                    elementwise::cast(lower, operand, Dtype::INT64)?;
                } else if !keeps_values && matches!(dtype.kind, Kind::Signed | Kind::Unsigned) {
                    calculate(lower, dtype, false, |c| {
                        c.hazard(
                            c.not(c.can_hold(operand.items[0])),
                            Hazard::Raise("OverflowError"),
                        );
                    })?;
                }
            }
            converted.push(match keeps_values {
                true => operand.clone(),
                false => elementwise::cast(lower, operand, dtype)?,
            });
        }
        let result = if self.rule == Loop::Predicate { Dtype::BOOL } else { dtype };
        let converted: Vec<_> = converted.iter().collect();
        elementwise::map(lower, &converted, result, |c, x| (self.formula)(c.of(dtype), x))
    }

    fn loop_type(&self, lower: &mut Lowerer<'_>, operands: &[&Array]) -> Flow<Dtype> {
        if self.rule == Loop::Logical {
            return Ok(Dtype::BOOL);
        }
        let common = promote(lower, operands)?;
        let inexact = || {
            let typed = operands.iter().filter(|it| !it.is_weak).map(|it| it.dtype.inexact());
            let is_own = common.is_inexact() || operands.iter().any(|it| it.dtype == Dtype::BOOL);
            typed.reduce(Dtype::promote).filter(|_| !is_own).unwrap_or(common.inexact())
        };
        let is_wide = |it: &&Array| it.dtype.bits == 64 || it.dtype == FLOAT32;
        let dtype = match self.rule {
            Loop::Numeric => Some(common).filter(|&dtype| dtype != Dtype::BOOL),
            Loop::OnlyBoolean => Some(common).filter(|&dtype| dtype == Dtype::BOOL),
            Loop::Inexact => Some(inexact()),
            Loop::Rounding if is_before(lower, Version(2, 1)) => Some(inexact()),
            Loop::Quotient => Some(common.quotient()),
            Loop::Special if operands.iter().all(|it| it.dtype == FLOAT32) => Some(FLOAT32),
            Loop::Special => {
                (common.bits == 64 && operands.iter().all(is_wide)).then_some(Dtype::FLOAT64)
            }
            // NumPy 1 compares `int64` with `uint64` as floats.
            Loop::Predicate if is_before(lower, Version(1, 25)) => Some(common)
                .filter(|it| !it.is_inexact() || operands.iter().any(|it| it.dtype.is_inexact())),
            _ => Some(common),
        };
        dtype.ok_or_else(|| lower.unknown(format!("this function is not modelled for {common}")))
    }
}
