//! `math.isclose` and `pytest.approx`.

use floatproof_lang::builder::{Flow, Frontend, Operand, Term};
use floatproof_num::{Comparison, Literal, Op, Test};
use ruff_python_ast::Operator;

use super::convert::is_no_number;
use super::{FLOAT, Number, Tag, Type, term_of};
use crate::lower::tag::{boolean, float, is_none, native, none};
use crate::lower::{Arguments, Hook, Lowerer, Value, numpy};

pub(super) fn isclose(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([a, b], [relative, absolute]) =
        arguments.bind(lower, ["a", "b"], ["*rel_tol", "*abs_tol"])?;
    let (a, b) = (lower.as_float(&a)?, lower.as_float(&b)?);
    let [relative, absolute] = [(relative, "1e-9"), (absolute, "0")]
        .map(|(given, default)| given.map_or_else(|| decimal(lower, default), Ok));
    let (relative, absolute) = (lower.as_float(&relative?)?, lower.as_float(&absolute?)?);
    lower.raise_where(relative.below(0.0) | absolute.below(0.0), "ValueError")?;
    let gap = lower.in_floats((b - a).apply(Op::Abs));
    let is_within = |x: Term| gap.at_most((relative * x).apply(Op::Abs));
    let is_near = is_within(b) | is_within(a) | gap.at_most(absolute);
    let is_close = a.equals(b) | (!a.test(Test::IsInf) & !b.test(Test::IsInf) & is_near);
    Ok(boolean(lower.in_floats(is_close)))
}

fn decimal(lower: &mut Lowerer<'_>, text: &str) -> Flow<Value> {
    lower.b.literal(Literal::parse(text).expect("a decimal"), FLOAT).map(float)
}

pub(super) fn approx(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([expected], options) = arguments.bind(lower, ["expected"], ["rel", "abs", "nan_ok"])?;
    let options = options.map(|option| option.unwrap_or_else(none));
    let is_tolerance =
        |it: &Value| is_none(it) || matches!(it.tag(), Some(Type::Int | Type::Float));
    if !options[..2].iter().all(is_tolerance) {
        return Err(lower.unknown("`pytest.approx` is not modelled with such a tolerance"));
    }
    Ok(Value::record(Type::Number(Tag::Approx), [expected].into_iter().chain(options)))
}

pub(super) fn compare(
    lower: &mut Lowerer<'_>,
    comparison: Comparison,
    a: &Value,
    b: &Value,
) -> Hook {
    let is_approx = |value: &Value| value.tag() == Some(&Type::Number(Tag::Approx));
    let (actual, approx) = if is_approx(a) { (b, a) } else { (a, b) };
    let [expected, relative, absolute, nan_ok] = approx.parts() else { return Ok(None) };
    if !is_approx(approx) || !matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
        return Ok(None);
    }
    let tolerance = Tolerance { relative, absolute, nan_ok };
    if comparison == Comparison::Equal && actual.term().is_some() {
        // With NumPy's scalars, the answer may be NumPy's boolean.
        return lower.split(expected, |lower, it| tolerance.scalar(lower, actual, it)).map(Some);
    }
    let is_equal = tolerance.admits(lower, actual, expected)?;
    Ok(Some(boolean(if comparison == Comparison::Equal {
        is_equal
    } else {
        lower.b.not(is_equal)
    })))
}

struct Tolerance<'v> {
    relative: &'v Value,
    absolute: &'v Value,
    nan_ok: &'v Value,
}

const UNMODELLED: &str = "`pytest.approx` is modelled on numbers, and on flat sequences of them";

impl Tolerance<'_> {
    fn admits(&self, lower: &mut Lowerer<'_>, actual: &Value, expected: &Value) -> Flow<Term> {
        let is_sequence = |value: &Value| matches!(value.tag(), Some(Type::Tuple | Type::List));
        let is_array = |lower: &mut Lowerer<'_>, value: &Value| match value {
            Value::Reference(Type::Numpy(_), _) => Ok(numpy::length(lower, value)?.is_some()),
            _ => Ok(false),
        };
        let (actual, expected) = match (is_array(lower, actual)?, is_array(lower, expected)?) {
            // Against an array, both sides' elements become Python's own numbers.
            (true, true) => (as_list(lower, actual)?, as_list(lower, expected)?),
            (true, _) if is_sequence(expected) => (lower.items(actual)?, lower.items(expected)?),
            (true, _) => {
                lower.items(actual).map(|all| (all.clone(), vec![expected.clone(); all.len()]))?
            }
            _ if is_sequence(actual) && is_sequence(expected) => {
                (lower.items(actual)?, lower.items(expected)?)
            }
            _ => (vec![actual.clone()], vec![expected.clone()]),
        };
        // A nested sequence is refused before anything is compared.
        if expected.iter().flat_map(|it| lower.b.alternatives(it)).any(|it| it.term().is_none()) {
            return Err(lower.unknown(UNMODELLED));
        }
        let mut all = Term::truth(actual.len() == expected.len());
        for (actual, expected) in actual.iter().zip(&expected) {
            let answer = lower.branch(all, |lower, so_far| match so_far {
                false => Ok(boolean(Term::FALSE)),
                true => lower.split(actual, |lower, actual| {
                    lower.split(expected, |lower, expected| self.scalar(lower, actual, expected))
                }),
            })?;
            all = lower.truth(&answer)?;
        }
        Ok(all)
    }

    fn scalar(&self, lower: &mut Lowerer<'_>, actual: &Value, expected: &Value) -> Flow<Value> {
        // Versions of pytest differ on booleans.
        let is_number = |lower: &Lowerer<'_>, value: &Value| {
            value.term().is_some_and(|term| !lower.b.is_truth(term))
                && !matches!(Number::of(value), Some(Number::Complex(_)))
        };
        if is_number(lower, expected) && is_no_number(actual) {
            return Ok(boolean(Term::FALSE));
        }
        if !is_number(lower, expected) || !is_number(lower, actual) {
            return Err(lower.unknown(UNMODELLED));
        }
        let is_equal = lower.holds(Comparison::Equal, actual, expected)?;
        let (x, y) = (term_of(actual), term_of(expected));
        let is_plain = lower.in_floats(!is_equal & y.test(Test::IsFinite));
        lower.branch(is_plain, |lower, is_plain| {
            if is_plain {
                // It asks `math.isnan`, which refuses an integer that no float holds.
                lower.as_float(expected)?;
                let difference = lower.binary(Operator::Sub, expected, actual)?;
                let gap = lower.call_with(&native("abs"), [difference])?;
                let tolerance = self.around(lower, expected)?;
                return lower.compare(Comparison::LessEqual, &gap, &tolerance);
            }
            let are_nan = lower.truth(self.nan_ok)? & x.test(Test::IsNan) & y.test(Test::IsNan);
            Ok(boolean(lower.in_floats(is_equal | are_nan)))
        })
    }

    fn around(&self, lower: &mut Lowerer<'_>, expected: &Value) -> Flow<Value> {
        let or_default = |lower: &mut Lowerer<'_>, given: &Value, default| match is_none(given) {
            true => decimal(lower, default),
            false => Ok(given.clone()),
        };
        let absolute = or_default(lower, self.absolute, "1e-12")?;
        lower.raise_where(!term_of(&absolute).at_least(0.0), "ValueError")?;
        if is_none(self.relative) && !is_none(self.absolute) {
            return Ok(absolute);
        }
        let factor = or_default(lower, self.relative, "1e-6")?;
        let size = lower.call_with(&native("abs"), [expected.clone()])?;
        let relative = lower.binary(Operator::Mult, &factor, &size)?;
        // The expected value is finite, so a bad tolerance takes an unusual factor, or an integer of
        // NumPy's whose size wraps.
        let is_usual =
            lower.known_float(term_of(&factor)).is_some_and(|it| it >= 0.0 && it.is_finite());
        if !is_usual || numpy::as_python(expected).is_some_and(|it| it.tag() == Some(&Type::Int)) {
            let zero = lower.integer(0);
            let is_valid = lower.holds(Comparison::GreaterEqual, &relative, &zero)?;
            lower.raise_where(!is_valid, "ValueError")?;
        }
        lower.call_with(&native("max"), [relative, absolute])
    }
}

fn as_list(lower: &mut Lowerer<'_>, array: &Value) -> Flow<Vec<Value>> {
    let method = lower.attribute(array, "tolist")?;
    let list = lower.call_with(&method, [])?;
    lower.items(&list)
}
