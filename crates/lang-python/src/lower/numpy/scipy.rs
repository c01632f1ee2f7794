//! SciPy's common special functions, the normal distribution, and its exact constants.
//!
//! Most are short formulas over the C library, and are lowered as such. `erf`, `log1p`, `expm1`
//! and `cbrt` are Cephes', and stay within the error that NumPy is allowed. `erfc` has a bound of its
//! own. The gamma functions and `log_ndtr` have none, so they are run but never proved.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use floatproof_lang::builder::{Flow, Term};
use floatproof_num::{Library, Op};

use super::array::Array;
use super::calc::Calc;
use super::reduce::Reduction;
use super::ufunc::{self, Loop::Special, Ufunc, binary, unary};
use super::{Tag, convert, elementwise, formulas};
use crate::dtype::Dtype;
use crate::lower::{Arguments, Hook, Lowerer, Value, tag};

const INFINITY: f64 = f64::INFINITY;

pub(super) fn call(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Hook {
    let value = match (name, name.strip_prefix("special.").and_then(special)) {
        (_, Some(ufunc)) => ufunc.call(lower, arguments)?,
        ("special.softmax", _) => softmax(lower, arguments, false)?.into_result(lower),
        ("special.log_softmax", _) => softmax(lower, arguments, true)?.into_result(lower),
        ("special.logsumexp", _) => logsumexp(lower, arguments)?.into_result(lower),
        ("stats.norm", _) => {
            let ([], [loc, scale]) = arguments.bind(lower, [], ["loc", "scale"])?;
            Value::record(Tag::Normal.into(), placement(lower, loc, scale))
        }
        _ => match name.strip_prefix("stats.norm.").and_then(density) {
            Some(formula) => normal(lower, arguments, formula)?.into_result(lower),
            None => return Ok(None),
        },
    };
    lower.trust("SciPy's functions use the formulas of SciPy 1.17.");
    Ok(Some(value))
}

fn special(name: &str) -> Option<Ufunc> {
    // These have no routine for `float32`, and round the result for `float64`.
    let double = |formula: fn(Calc, Term) -> Term| {
        unary(Special, move |c, x| c.through(Dtype::FLOAT64, |c| formula(c, x)))
    };
    Some(match name {
        "erf" => double(|c, x| c.maths(Op::Erf, &[x])),
        "erfc" => double(erfc),
        "ndtr" => double(ndtr),
        "log_ndtr" => double(log_ndtr),
        "log1p" => double(|c, x| c.log1p(x)),
        "expm1" => double(|c, x| c.maths(Op::Expm1, &[x])),
        "cbrt" => double(|c, x| c.maths(Op::Cbrt, &[x])),
        "exprel" => double(exprel),
        "entr" => double(entr),
        "gamma" => double(|c, x| unbounded(c, c.maths(Op::Tgamma, &[x]))),
        "gammaln" => {
            double(|c, x| unbounded(c, c.select(c.is_finite(x), c.maths(Op::Lgamma, &[x]), x)))
        }
        "expit" => unary(Special, |c, x| c.div(c.num(1.0), c.add(c.num(1.0), c.exp(c.neg(x))))),
        "log_expit" => unary(Special, log_expit),
        "logit" => unary(Special, logit),
        "xlogy" => binary(Special, |c, x, y| scaled(c, x, y, c.log(y))),
        "xlog1py" => binary(Special, |c, x, y| scaled(c, x, y, c.log1p(y))),
        "rel_entr" => binary(Special, |c, x, y| c.through(Dtype::FLOAT64, |c| rel_entr(c, x, y))),
        _ => return None,
    })
}

/// A value that runs may use, and proofs may not.
fn unbounded(c: Calc, value: Term) -> Term {
    c.require(c.usually(), "no bound is known on the error of this SciPy function");
    value
}

/// It gives up on the tail where `exp(-x * x)` would be subnormal.
fn erfc(c: Calc, x: Term) -> Term {
    const LOG_OF_MAX: f64 = 709.782712893384;
    let is_flushed = c.and(&[c.lt(c.num(0.0), x), c.lt(c.num(LOG_OF_MAX), c.square(x))]);
    c.select(is_flushed, c.num(0.0), c.maths_of(Library::Scipy, Op::Erfc, &[x]))
}

/// Near zero and above it SciPy takes other routes, which err less than `erfc` is allowed to.
fn ndtr(c: Calc, x: Term) -> Term {
    c.mul(c.num(0.5), erfc(c, c.neg(c.mul(x, c.num(FRAC_1_SQRT_2)))))
}

fn log_ndtr(c: Calc, x: Term) -> Term {
    c.require(c.not(c.lt(x, c.num(-37.0))), "the far tail of `log_ndtr` is not modelled");
    let near_one = c.log1p(c.neg(ndtr(c, c.neg(x))));
    unbounded(c, c.select(c.lt(x, c.num(-1.0)), c.log(ndtr(c, x)), near_one))
}

fn exprel(c: Calc, x: Term) -> Term {
    let ends = [
        (c.lt(c.abs(x), c.num(f64::EPSILON)), c.num(1.0)),
        (c.lt(c.num(717.0), x), c.num(INFINITY)),
    ];
    c.cases(&ends, c.div(c.maths(Op::Expm1, &[x]), x))
}

fn entr(c: Calc, x: Term) -> Term {
    let ends = [(c.is_zero(x), c.num(0.0)), (c.lt(x, c.num(0.0)), c.num(-INFINITY))];
    c.cases(&ends, c.mul(c.neg(x), c.log(x)))
}

fn log_expit(c: Calc, x: Term) -> Term {
    let rest = c.log1p(c.exp(c.neg(c.abs(x))));
    c.select(c.lt(x, c.num(0.0)), c.sub(x, rest), c.neg(rest))
}

fn logit(c: Calc, x: Term) -> Term {
    let wide = c.of(Dtype::FLOAT64);
    let is_outer = c.or(&[c.lt(x, wide.num(0.3)), c.lt(wide.num(0.65), x)]);
    let centred = c.mul(c.num(2.0), c.sub(x, c.num(0.5)));
    let inner = c.sub(c.log1p(centred), c.log1p(c.neg(centred)));
    c.select(is_outer, c.log(c.div(x, c.sub(c.num(1.0), x))), inner)
}

/// `x * logarithm`, but zero for a zero `x` unless `y` is NaN.
fn scaled(c: Calc, x: Term, y: Term, logarithm: Term) -> Term {
    c.select(c.and(&[c.is_zero(x), c.not(c.is_nan(y))]), c.num(0.0), c.mul(x, logarithm))
}

fn rel_entr(c: Calc, x: Term, y: Term) -> Term {
    let (zero, ratio) = (c.num(0.0), c.div(x, y));
    let is_within = |low, high| c.and(&[c.lt(c.num(low), ratio), c.lt(ratio, c.num(high))]);
    let ways = [
        (is_within(0.5, 2.0), c.log1p(c.div(c.sub(x, y), y))),
        (is_within(f64::MIN_POSITIVE, INFINITY), c.log(ratio)),
    ];
    let cases = [
        (formulas::has_nan(c, &[x, y]), c.num(f64::NAN)),
        (
            c.and(&[c.lt(zero, x), c.lt(zero, y)]),
            c.mul(x, c.cases(&ways, c.sub(c.log(x), c.log(y)))),
        ),
        (c.and(&[c.is_zero(x), c.le(zero, y)]), zero),
    ];
    c.cases(&cases, c.num(INFINITY))
}

fn floats(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Array> {
    let array = convert::whole(lower, value)?;
    // Integers would be shifted before they become floats.
    let is_small = |&item: &Term| lower.b.known_integer(item).is_some_and(|it| it.abs() < 1 << 52);
    let is_float = array.dtype.is_inexact()
        || (array.dtype == Dtype::INT64 && array.items.iter().all(is_small));
    if !is_float || array.items.is_empty() {
        return Err(lower.unknown("this SciPy function is not modelled for such an array"));
    }
    elementwise::cast(lower, &array, array.dtype.quotient())
}

fn softmax(lower: &mut Lowerer<'_>, arguments: &Arguments, wants_logarithm: bool) -> Flow<Array> {
    let ([x], [axis]) = arguments.bind(lower, ["x"], ["axis"])?;
    let (array, keep) = (floats(lower, &x)?, Some(tag::boolean(Term::TRUE)));
    let top = Reduction::new(lower, array.clone(), &axis, &keep)?.run(
        lower,
        array.dtype,
        |c, lane| {
            let top = formulas::extreme(c, Op::Max, lane, true);
            if wants_logarithm { c.select(c.is_finite(top), top, c.num(0.0)) } else { top }
        },
    )?;
    let shifted = ufunc::apply(lower, "subtract", &[&array, &top])?;
    let powers = ufunc::apply(lower, "exp", &[&shifted])?;
    let total = Reduction::new(lower, powers.clone(), &axis, &keep)?.sum(lower, array.dtype)?;
    if !wants_logarithm {
        return ufunc::apply(lower, "divide", &[&powers, &total]);
    }
    let logarithm = ufunc::apply(lower, "log", &[&total])?;
    ufunc::apply(lower, "subtract", &[&shifted, &logarithm])
}

/// The greatest items are counted, and the rest go through `log1p`.
fn logsumexp(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Array> {
    let ([a], [axis, keepdims]) = arguments.bind(lower, ["a"], ["axis", "*keepdims"])?;
    let mut array = floats(lower, &a)?;
    if array.rank() == 0 {
        array.form.shape.push(1);
    }
    let reduction = Reduction::new(lower, array, &axis, &keepdims)?;
    reduction.run(lower, reduction.array.dtype, |c, lane| {
        let top = formulas::extreme(c, Op::Max, lane, true);
        let count = lane.iter().fold(c.num(0.0), |count, &x| c.add(count, c.bit(c.eq(x, top))));
        let lesser = |&x: &Term| c.select(c.eq(x, top), c.num(0.0), c.exp(c.sub(x, top)));
        let rest = c.div(c.sum(&lane.iter().map(lesser).collect::<Vec<_>>()), count);
        c.select(c.is_finite(top), c.add(c.add(c.log1p(rest), c.log(count)), top), top)
    })
}

/// Of the standardised point and the scale.
type Density = fn(Calc, Term, Term) -> Term;

fn density(name: &str) -> Option<Density> {
    fn exponent(c: Calc, z: Term) -> Term {
        c.div(c.neg(c.square(z)), c.num(2.0))
    }
    Some(match name {
        "cdf" => |c, z, _| ndtr(c, z),
        "sf" => |c, z, _| ndtr(c, c.neg(z)),
        "logcdf" => |c, z, _| log_ndtr(c, z),
        "logsf" => |c, z, _| log_ndtr(c, c.neg(z)),
        "pdf" => |c, z, scale| c.div(c.div(c.exp(exponent(c, z)), c.num(TAU.sqrt())), scale),
        "logpdf" => {
            |c, z, scale| c.sub(c.sub(exponent(c, z), c.log(c.num(TAU.sqrt()))), c.log(scale))
        }
        _ => return None,
    })
}

fn placement(lower: &mut Lowerer<'_>, loc: Option<Value>, scale: Option<Value>) -> [Value; 2] {
    [loc.unwrap_or_else(|| lower.integer(0)), scale.unwrap_or_else(|| lower.integer(1))]
}

fn normal(lower: &mut Lowerer<'_>, arguments: &Arguments, formula: Density) -> Flow<Array> {
    let ([x], [loc, scale]) = arguments.bind(lower, ["x"], ["loc", "scale"])?;
    let is_standard = loc.is_none() && scale.is_none();
    let [loc, scale] = placement(lower, loc, scale);
    let (mut z, scale) = (convert::typed(lower, &x, None)?, convert::typed(lower, &scale, None)?);
    if !is_standard {
        let loc = convert::typed(lower, &loc, None)?;
        z = ufunc::apply(lower, "subtract", &[&z, &loc])?;
        z = ufunc::apply(lower, "divide", &[&z, &scale])?;
    }
    if scale.dtype.bits < 64 {
        return Err(lower.unknown("a scale of less than 64 bits is not modelled"));
    }
    elementwise::map(lower, &[&z, &scale], Dtype::FLOAT64, |c, x| {
        let (z, scale) = (c.cast(z.dtype, x[0]), c.cast(scale.dtype, x[1]));
        c.select(c.lt(c.num(0.0), scale), formula(c, z, scale), c.num(f64::NAN))
    })
}

/// Those that are definitions. Measured ones, such as `G`, change between releases.
pub(super) fn constant(name: &str) -> Option<f64> {
    const INCH: f64 = 0.0254;
    const POUND: f64 = 7000.0 * 64.79891e-6;
    Some(match name {
        "c" | "speed_of_light" => 299792458.0,
        "h" | "Planck" => 6.62607015e-34,
        "k" | "Boltzmann" => 1.380649e-23,
        "e" | "elementary_charge" | "eV" | "electron_volt" => 1.602176634e-19,
        "N_A" | "Avogadro" => 6.02214076e23,
        "g" => 9.80665,
        "atm" | "atmosphere" => 101325.0,
        "bar" => 1e5,
        "zero_Celsius" => 273.15,
        "calorie" => 4.184,
        "golden" | "golden_ratio" => (1.0 + 5f64.sqrt()) / 2.0,
        "degree" => TAU / 360.0,
        "inch" => INCH,
        "foot" => 12.0 * INCH,
        "mile" => 1760.0 * (3.0 * (12.0 * INCH)),
        "pound" | "lb" => POUND,
        "psi" => POUND * 9.80665 / (INCH * INCH),
        "minute" => 60.0,
        "hour" => 3600.0,
        "day" => 86400.0,
        "giga" => 1e9,
        "mega" => 1e6,
        "kilo" => 1e3,
        "centi" => 1e-2,
        "milli" => 1e-3,
        "micro" => 1e-6,
        "nano" => 1e-9,
        _ => return None,
    })
}
