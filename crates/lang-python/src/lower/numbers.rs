//! Python's numbers, and the functions on them.

mod closeness;
mod complex;
mod constants;
mod convert;
mod counting;
mod exponent;
mod extremes;
mod gamma;
mod math;
mod norms;
mod operators;
mod power;
mod rounding;
mod statistics;
mod sums;

use floatproof_lang::builder::{Flow, Frontend, Operand, Term};
use floatproof_num::{Comparison, Context, Library, Op, Test};
use ruff_python_ast::Operator;

use self::complex::Complex;
pub(super) use self::complex::result;
pub(super) use self::constants::constant;
pub(super) use self::operators::{binary, unary};
use super::services::term_of;
use super::tag::{boolean, float, int, method, tuple};
use super::{Arguments, Hook, Lowerer, Tag as Type, Value};
use crate::Version;

const FLOAT: Context = Context { library: Library::Cpython, ..Context::BINARY64 };
const INTEGER: Context = Context::INTEGER;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tag {
    /// The real and the imaginary part.
    Complex,
    /// What `pytest.approx` gives: the expected value, `rel`, `abs` and `nan_ok`.
    Approx,
    /// The mean and the standard deviation.
    NormalDist,
}

impl Tag {
    pub fn name(&self) -> String {
        let name = match self {
            Self::Complex => "complex",
            Self::Approx => "pytest.approx",
            Self::NormalDist => "statistics:NormalDist",
        };
        name.into()
    }
}

/// A value of one of the built-in types of number.
#[derive(Clone, Copy)]
enum Number {
    Bool(Term),
    Int(Term),
    Float(Term),
    Complex(Complex),
}

impl Number {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Scalar(Type::Bool, term) => Some(Self::Bool(*term)),
            Value::Scalar(Type::Int, term) => Some(Self::Int(*term)),
            Value::Scalar(Type::Float, term) => Some(Self::Float(*term)),
            _ => Complex::of(value).map(Self::Complex),
        }
    }

    /// The value of a `bool` or an `int`.
    fn whole(self, lower: &mut Lowerer<'_>) -> Option<Term> {
        match self {
            Self::Bool(holds) => Some(lower.in_integers(holds.select(1.0, 0.0))),
            Self::Int(term) => Some(term),
            Self::Float(_) | Self::Complex(_) => None,
        }
    }

    /// The value of any but a complex number, with no conversion.
    fn real(self, lower: &mut Lowerer<'_>) -> Option<Term> {
        if let Self::Float(term) = self { Some(term) } else { self.whole(lower) }
    }
}

impl Lowerer<'_> {
    fn in_floats(&mut self, expression: impl Operand) -> Term {
        self.b.evaluate(FLOAT, expression)
    }

    fn in_integers(&mut self, expression: impl Operand) -> Term {
        self.b.evaluate(INTEGER, expression)
    }

    fn raise_where(&mut self, condition: impl Operand, name: &str) -> Flow<()> {
        let condition = self.in_floats(condition);
        self.raise_if(condition, name)
    }

    fn unknown_unless(&mut self, condition: impl Operand, reason: &str) -> Flow<()> {
        let condition = self.in_floats(condition);
        self.guard(condition, |lower| lower.unknown(reason))
    }

    /// Raises `OverflowError` where finite operands have given an infinite result.
    fn refuse_overflow(&mut self, result: Term, operands: &[Term]) -> Flow<Term> {
        let finite = operands.iter().map(|it| it.test(Test::IsFinite));
        let overflows = finite.fold(result.test(Test::IsInf), |all, it| all & it);
        self.raise_where(overflows, "OverflowError").map(|()| result)
    }

    /// A float that is worked out in one of two ways.
    fn either_float(
        &mut self,
        condition: impl Operand,
        mut arm: impl FnMut(&mut Self, bool) -> Flow<Term>,
    ) -> Flow<Term> {
        let condition = self.in_floats(condition);
        self.branch(condition, |lower, holds| arm(lower, holds).map(float)).map(|it| term_of(&it))
    }

    fn known_float(&self, term: Term) -> Option<f64> {
        self.b.known(term)?.as_f64()
    }

    fn is_since(&self, minor: u8) -> bool {
        self.environment().python >= Version(3, minor)
    }
}

pub(super) fn compare(
    lower: &mut Lowerer<'_>,
    comparison: Comparison,
    a: &Value,
    b: &Value,
) -> Hook {
    let Some((x, y)) = Number::of(a).zip(Number::of(b)) else {
        return closeness::compare(lower, comparison, a, b);
    };
    match x.real(lower).zip(y.real(lower)) {
        Some((x, y)) => Ok(Some(boolean(lower.b.compare(comparison, x, y)))),
        None => complex::compare(lower, comparison, [x, y]).map(Some),
    }
}

pub(super) fn truth(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Term>> {
    match Number::of(value) {
        Some(Number::Bool(holds)) => Ok(Some(holds)),
        Some(Number::Int(x) | Number::Float(x)) => Ok(Some(lower.in_floats(x.differs(0.0)))),
        Some(Number::Complex(z)) => Ok(Some(lower.in_floats(!z.is_zero()))),
        None if value.tag() == Some(&Type::Number(Tag::Approx)) => {
            Err(lower.raise("AssertionError"))
        }
        None => Ok(None),
    }
}

/// The integer that `operator.index` gives.
pub(super) fn index(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<Term>> {
    let whole = Number::of(value).map(|number| number.whole(lower));
    whole.map(|whole| whole.ok_or_else(|| lower.raise("TypeError"))).transpose()
}

pub(super) fn call(lower: &mut Lowerer<'_>, path: &str, arguments: &Arguments) -> Hook {
    let function = match path {
        "float" => convert::float_of,
        "int" => convert::int_of,
        "bool" => convert::bool_of,
        "complex" => complex::make,
        "abs" => operators::abs,
        "divmod" => operators::divmod,
        "pow" => power::pow,
        "round" => rounding::round,
        "min" => return extremes::extreme(lower, Comparison::Less, arguments).map(Some),
        "max" => return extremes::extreme(lower, Comparison::Greater, arguments).map(Some),
        "sum" => sums::sum,
        "pytest.approx" => closeness::approx,
        "statistics.NormalDist" => statistics::normal_dist,
        "statistics.fmean" => statistics::fmean,
        "statistics.mean" => statistics::mean,
        _ => {
            return match path.split_once('.') {
                Some(("math", name)) => math::call(lower, name, arguments),
                Some(("cmath", name)) => complex::call(lower, name, arguments),
                _ => Ok(None),
            };
        }
    };
    function(lower, arguments).map(Some)
}

pub(super) fn attribute(lower: &mut Lowerer<'_>, value: &Value, name: &str) -> Hook {
    let Some(number) = Number::of(value) else { return statistics::attribute(lower, value, name) };
    Ok(match (number, name) {
        (Number::Complex(z), "real") => Some(float(z.re)),
        (Number::Complex(z), "imag") => Some(float(z.im)),
        (Number::Float(_), "real") => Some(value.clone()),
        (Number::Float(_), "imag") => Some(float(lower.in_floats(0.0))),
        (Number::Float(_), "is_integer") | (_, "conjugate") => Some(method(value, name)),
        (Number::Float(_) | Number::Complex(_), _) => None,
        (_, "real" | "numerator") => number.whole(lower).map(int),
        (_, "imag") => Some(lower.integer(0)),
        (_, "denominator") => Some(lower.integer(1)),
        (_, "is_integer") if !lower.is_since(12) => return Err(lower.raise("AttributeError")),
        (_, "is_integer" | "bit_length" | "as_integer_ratio") => Some(method(value, name)),
        _ => None,
    })
}

pub(super) fn call_method(
    lower: &mut Lowerer<'_>,
    receiver: &Value,
    name: &str,
    arguments: &Arguments,
) -> Hook {
    let Some(number) = Number::of(receiver) else {
        return statistics::call_method(lower, receiver, name, arguments);
    };
    arguments.bind(lower, [], [])?;
    Ok(match (number, number.whole(lower), name) {
        (Number::Float(x), _, "is_integer") => {
            Some(boolean(lower.in_floats(x.test(Test::IsFinite) & x.apply(Op::Floor).equals(x))))
        }
        (Number::Complex(z), _, "conjugate") => Some(Complex::new(lower, z.re, -z.im).value()),
        (_, whole, "conjugate") => Some(whole.map_or(receiver.clone(), int)),
        (_, Some(_), "is_integer") => Some(boolean(Term::TRUE)),
        (_, Some(n), "bit_length") => Some(int(counting::bit_length(lower, n))),
        (_, Some(n), "as_integer_ratio") => Some(tuple([int(n), lower.integer(1)])),
        _ => None,
    })
}

/// Whether a value is of the native type at a dotted path, if either of them belongs here.
pub(super) fn is_instance(value: &Value, path: &str) -> Option<bool> {
    const TOWER: [&str; 5] = [
        "numbers.Integral",
        "numbers.Rational",
        "numbers.Real",
        "numbers.Complex",
        "numbers.Number",
    ];
    let (types, lowest): (&[&str], _) = match Number::of(value) {
        Some(Number::Bool(_)) => (&["bool", "int"], 0),
        Some(Number::Int(_)) => (&["int"], 0),
        Some(Number::Float(_)) => (&["float"], 2),
        Some(Number::Complex(_)) => (&["complex"], 3),
        None if convert::is_no_number(value) => (&[], TOWER.len()),
        None => return None,
    };
    let is_number_type = ["bool", "int", "float", "complex"].contains(&path);
    // Other abstract types, such as `typing.SupportsFloat`, may take a number in.
    let is_apart = ["str", "bytes", "tuple", "list", "dict", "set", "frozenset", "range"];
    let is_apart = !types.is_empty()
        && (is_apart.contains(&path) || ["decimal.Decimal", "fractions.Fraction"].contains(&path));
    (is_number_type || is_apart || TOWER.contains(&path))
        .then(|| types.contains(&path) || TOWER[lowest..].contains(&path))
}

/// Makes one float of a choice among integers and floats, where the operator would convert each
/// anyway because the other operand is a float. The operation is then written once.
pub(super) fn widen(
    lower: &mut Lowerer<'_>,
    op: Operator,
    value: &Value,
    other: &Value,
) -> Flow<Value> {
    let are_all = |value, test: fn(Option<Number>) -> bool| {
        lower.b.alternatives(value).iter().all(|it| test(Number::of(it)))
    };
    let converts = matches!(value, Value::Choice(_))
        && operators::takes_floats(op)
        && are_all(value, |it| !matches!(it, None | Some(Number::Complex(_))))
        && are_all(other, |it| matches!(it, Some(Number::Float(_))));
    if converts { lower.as_float(value).map(float) } else { Ok(value.clone()) }
}
