//! Complex numbers, part by part as CPython computes them.

mod power;

use floatproof_lang::Results;
use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::{Comparison, Context, Op, Test};
use ruff_python_ast::Operator;

pub(super) use self::power::of_negative;
use super::{FLOAT, Number, Tag, Type, operators, term_of};
use crate::lower::tag::{self, boolean, float};
use crate::lower::{Arguments, Hook, Lowerer, Value};

/// Here CPython calls the C library's `hypot`, and not that of `math`.
const LIBM: Context = Context::BINARY64;

#[derive(Clone, Copy)]
pub(super) struct Complex {
    pub re: Term,
    pub im: Term,
}

impl Complex {
    pub fn of(value: &Value) -> Option<Self> {
        let Value::Record(Type::Number(Tag::Complex), parts) = value else { return None };
        Some(Self { re: term_of(&parts[0]), im: term_of(&parts[1]) })
    }

    pub fn new(lower: &mut Lowerer<'_>, re: impl Operand, im: impl Operand) -> Self {
        Self { re: lower.in_floats(re), im: lower.in_floats(im) }
    }

    /// A real number gets a positive zero as its imaginary part.
    fn from_number(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Self> {
        match (Self::of(value), Number::of(value)) {
            (Some(z), _) => Ok(z),
            (_, Some(_)) => lower.as_float(value).map(|x| Self::new(lower, x, 0.0)),
            _ => Err(lower.unknown("a complex number is made only of Python's own numbers")),
        }
    }

    pub fn value(self) -> Value {
        Value::record(Type::Number(Tag::Complex), [float(self.re), float(self.im)])
    }

    pub fn is_zero(self) -> Expression {
        self.re.equals(0.0) & self.im.equals(0.0)
    }

    fn either(self, test: Test) -> Expression {
        self.re.test(test) | self.im.test(test)
    }

    fn both(self, test: Test) -> Expression {
        self.re.test(test) & self.im.test(test)
    }

    fn modulus(self, lower: &mut Lowerer<'_>) -> Term {
        lower.b.apply(Op::Hypot, LIBM, &[self.re, self.im])
    }

    fn times(self, lower: &mut Lowerer<'_>, other: Self) -> Self {
        let (negated, (a, b), (c, d)) =
            (lower.in_floats(-self.im), (self.re, self.im), (other.re, other.im));
        let [bd, bc] = [negated * d, b * c].map(|it| lower.in_floats(it));
        Self { re: product_plus(lower, a, c, bd), im: product_plus(lower, a, d, bc) }
    }

    /// Smith's method: all is first divided by the larger part of the divisor.
    fn over(self, lower: &mut Lowerer<'_>, divisor: Self) -> Flow<Self> {
        lower.raise_where(divisor.is_zero(), "ZeroDivisionError")?;
        let is_flat = divisor.re.apply(Op::Abs).at_least(divisor.im.apply(Op::Abs));
        let is_flat = lower.in_floats(is_flat);
        let mut pick = |yes: Term, no: Term| lower.in_floats(is_flat.select(yes, no));
        let (large, small) = (pick(divisor.re, divisor.im), pick(divisor.im, divisor.re));
        let (along, across) = (pick(self.re, self.im), pick(self.im, self.re));
        let ratio = lower.in_floats(small / large);
        let [factor, rest] = [is_flat.select(-along, along), is_flat.select(across, -across)]
            .map(|it| lower.in_floats(it));
        let [scale, re, im] = [(small, large), (across, along), (factor, rest)]
            .map(|(x, y)| product_plus(lower, x, ratio, y));
        Ok(Self::new(lower, re / scale, im / scale))
    }
}

/// The compiler of CPython may have fused it.
fn product_plus(lower: &mut Lowerer<'_>, x: Term, y: Term, addend: Term) -> Term {
    lower.b.multiply_add(FLOAT, [x, y, addend])
}

/// One operand at least is complex.
pub(super) fn binary(lower: &mut Lowerer<'_>, op: Operator, a: &Value, b: &Value) -> Flow<Value> {
    if !operators::takes_floats(op) || matches!(op, Operator::FloorDiv | Operator::Mod) {
        return Err(lower.raise("TypeError"));
    }
    let (z, w) = (Complex::from_number(lower, a)?, Complex::from_number(lower, b)?);
    let result = match op {
        Operator::Add => Complex::new(lower, z.re + w.re, z.im + w.im),
        Operator::Sub => Complex::new(lower, z.re - w.re, z.im - w.im),
        Operator::Mult => z.times(lower, w),
        Operator::Div => z.over(lower, w)?,
        _ => power::of_complex(lower, z, w)?,
    };
    if lower.is_since(14) {
        // A real operand no longer gets a zero, and infinities are recovered from NaN.
        let is_ordinary = result.both(Test::IsFinite) & (result.re * result.im).differs(0.0);
        let reason =
            "since Python 3.14, complex results are modelled only if finite and off the axes";
        lower.unknown_unless(is_ordinary, reason)?;
    }
    Ok(result.value())
}

/// One operand at least is complex. An integer is compared exactly.
pub(super) fn compare(
    lower: &mut Lowerer<'_>,
    comparison: Comparison,
    operands: [Number; 2],
) -> Flow<Value> {
    if !matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
        return Err(lower.raise("TypeError"));
    }
    let [z, w] = operands.map(|number| match number {
        Number::Complex(z) => z,
        _ => Complex { re: number.real(lower).expect("a real"), im: lower.in_floats(0.0) },
    });
    let equal = z.re.equals(w.re) & z.im.equals(w.im);
    Ok(boolean(lower.in_floats(if comparison == Comparison::Equal { equal } else { !equal })))
}

pub(super) fn abs(lower: &mut Lowerer<'_>, z: Complex) -> Flow<Term> {
    // CPython then reads an `errno` that earlier calls may have left.
    let reason = "the size of a complex NaN is not modelled";
    lower.unknown_unless(z.either(Test::IsInf) | !z.either(Test::IsNan), reason)?;
    let modulus = z.modulus(lower);
    lower.refuse_overflow(modulus, &[z.re, z.im])
}

/// `complex(real, imag)`, either of which may be complex itself.
pub(super) fn make(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([], [real, imag]) = arguments.bind(lower, [], ["real", "imag"])?;
    let real = real.unwrap_or_else(|| lower.integer(0));
    let z = Complex::from_number(lower, &real)?;
    let Some(imag) = imag else { return Ok(z.value()) };
    let w = Complex::from_number(lower, &imag)?;
    let re = Complex::of(&imag).map_or(z.re.into(), |_| z.re - w.im);
    let im = Complex::of(&real).map_or(w.re.into(), |_| w.re + z.im);
    Ok(Complex::new(lower, re, im).value())
}

/// A function of `cmath`.
pub(super) fn call(lower: &mut Lowerer<'_>, name: &str, arguments: &Arguments) -> Hook {
    if !["isfinite", "isinf", "isnan", "sqrt"].contains(&name) {
        return Ok(None);
    }
    let ([value], []) = arguments.bind(lower, [""], [])?;
    let z = Complex::from_number(lower, &value)?;
    let holds = match name {
        "isfinite" => z.both(Test::IsFinite),
        "isinf" => z.either(Test::IsInf),
        "isnan" => z.either(Test::IsNan),
        _ => return power::square_root(lower, z).map(|root| Some(root.value())),
    };
    Ok(Some(boolean(lower.in_floats(holds))))
}

/// A complex number as a function returns it. Where only real numbers are wanted it is NaN, as it
/// is no finite real, and so the program need not compute its parts.
pub(in crate::lower) fn result(lower: &mut Lowerer<'_>, value: &Value) -> Option<Value> {
    let z = Complex::of(value)?;
    Some(match lower.workspace.request.results {
        Results::Numbers => Value::Scalar(Type::Number(Tag::Complex), lower.in_floats(f64::NAN)),
        Results::Whole => {
            tag::fields("complex", [("real".into(), float(z.re)), ("imag".into(), float(z.im))])
        }
    })
}
