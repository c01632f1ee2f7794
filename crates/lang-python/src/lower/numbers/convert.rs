//! Conversions between the types of number, and from text.

use floatproof_lang::builder::{Flow, Frontend, Left, Operand, Term};
use floatproof_num::{Literal, Op};

use super::{FLOAT, INTEGER, Number, Type, rounding, term_of};
use crate::lower::tag::{as_str, boolean, float, int};
use crate::lower::{Arguments, Hook, Lowerer, Value, numpy};

/// Whether it is certain that a value has none of the methods of a number.
pub(super) fn is_no_number(value: &Value) -> bool {
    matches!(value.tag(), Some(Type::None | Type::Str(_) | Type::Text | Type::Tuple | Type::List))
}

impl Lowerer<'_> {
    /// A value as the functions of `math` take it.
    pub(super) fn as_float(&mut self, value: &Value) -> Flow<Term> {
        let converted = self.split(value, |lower, value| {
            let term = match Number::of(value) {
                Some(Number::Float(x)) => x,
                Some(Number::Bool(holds)) => lower.in_floats(holds.select(1.0, 0.0)),
                Some(Number::Int(n)) => lower.integer_as_float(n)?,
                _ => {
                    let plain = lower.plain_number(value, &["__float__", "__index__"])?;
                    lower.as_float(&plain)?
                }
            };
            Ok(float(term))
        });
        converted.map(|it| term_of(&it))
    }

    pub(super) fn integer_as_float(&mut self, n: Term) -> Flow<Term> {
        let rounded = self.in_floats(n.apply(Op::Cast));
        self.refuse_overflow(rounded, &[])
    }

    /// The real number that another kind of value stands for, by the first method that it has.
    pub(super) fn plain_number(&mut self, value: &Value, methods: &[&str]) -> Flow<Value> {
        if let Some(plain) = numpy::as_python(value) {
            return Ok(plain);
        }
        for name in methods {
            let Some(result) = self.special(value, name, [])? else { continue };
            let expected = if *name == "__float__" { Type::Float } else { Type::Int };
            return self.split(&result, |lower, result| match result.tag() == Some(&expected) {
                true => Ok(result.clone()),
                false => Err(lower.unknown(format!("`{name}` returns another type"))),
            });
        }
        Err(self.not_a_number(value))
    }

    pub(super) fn not_a_number(&mut self, value: &Value) -> Left {
        if is_no_number(value) || matches!(Number::of(value), Some(Number::Complex(_))) {
            return self.raise("TypeError");
        }
        self.unknown("this value is not modelled as a number")
    }
}

pub(super) fn bool_of(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([], [value]) = arguments.bind(lower, [], [""])?;
    value.map_or(Ok(Term::FALSE), |value| lower.truth(&value)).map(boolean)
}

pub(super) fn float_of(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([], [value]) = arguments.bind(lower, [], [""])?;
    let value = value.unwrap_or_else(|| lower.integer(0));
    let Some(text) = numeral(lower, &value)? else { return lower.as_float(&value).map(float) };
    // Rust reads the same grammar, the names of infinity and NaN included.
    let Ok(parsed) = text.parse::<f64>() else { return Err(lower.raise("ValueError")) };
    match Literal::parse(&text) {
        Some(literal) => lower.b.literal(literal, FLOAT).map(float),
        None => Ok(float(lower.in_floats(parsed))),
    }
}

pub(super) fn int_of(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([], [value]) = arguments.bind(lower, [], [""])?;
    let value = value.unwrap_or_else(|| lower.integer(0));
    let Some(text) = numeral(lower, &value)? else {
        return match Number::of(&value) {
            Some(number) => rounding::to_integer(lower, Op::Trunc, number),
            None => lower.plain_number(&value, &["__int__", "__index__"]),
        };
    };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    match Literal::parse(&text).filter(|_| digits.bytes().all(|it| it.is_ascii_digit())) {
        Some(literal) => lower.b.literal(literal, INTEGER).map(int),
        None => Err(lower.raise("ValueError")),
    }
}

/// The text of a string, without outer spaces and the underscores that stand between digits.
fn numeral(lower: &mut Lowerer<'_>, value: &Value) -> Flow<Option<String>> {
    /// No setting of the interpreter refuses an integer this long.
    const MAX_LENGTH: usize = 640;
    let is_plain = |text: &&str| {
        text.len() <= MAX_LENGTH && text.bytes().all(|it| matches!(it, b' '..=b'~' | b'\t' | b'\n'))
    };
    let text = match as_str(value).filter(is_plain) {
        Some(text) => text.trim().as_bytes(),
        None if !matches!(value.tag(), Some(Type::Str(_) | Type::Text)) => return Ok(None),
        None => return Err(lower.unknown("reading a number from this text is not modelled")),
    };
    let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    let joins = |at: usize| text[at] == b'_' && is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
    Ok(Some((0..text.len()).filter(|&at| !joins(at)).map(|at| char::from(text[at])).collect()))
}

/// Hands a value to its class's special method, or else to `plain` if it is a number.
pub(super) fn dispatch(
    lower: &mut Lowerer<'_>,
    (value, name, rest): (&Value, &str, &[Value]),
    plain: impl FnOnce(&mut Lowerer<'_>, Number) -> Flow<Value>,
) -> Hook {
    match Number::of(value) {
        Some(number) => plain(lower, number).map(Some),
        None => lower.special(value, name, rest.iter().cloned()),
    }
}
