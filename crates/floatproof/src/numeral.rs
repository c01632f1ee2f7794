//! Numbers as text: what users type, and what reports print.

use floatproof_ir::{Parameter, Scalar, Value};
use floatproof_num::{Context, Format, Literal, Number, Op, Precision, Rounding};

use crate::Shown;

/// Digits shown of a number that binary64 does not hold.
const EXACT_DIGITS: usize = 21;

/// The context in which typed values are read. It rounds to nearest whatever the program does,
/// so that every value that a report prints reads back as itself.
pub fn reading(context: Context) -> Context {
    Context { rounding: Rounding::NearestEven, ..context }
}

/// The usual spelling of an infinity or NaN, given any of its common ones.
pub fn special(text: &str) -> Option<&'static str> {
    let text = text.replacen("f64::", "", 1).replacen("f32::", "", 1);
    match text.to_ascii_lowercase().trim_start_matches('+') {
        "inf" | "infinity" => Some("inf"),
        "-inf" | "-infinity" | "neg_infinity" => Some("-inf"),
        "nan" | "-nan" => Some("nan"),
        _ => None,
    }
}

pub fn literal(text: &str) -> Option<Literal> {
    (text.len() <= Literal::MAX_LENGTH).then(|| Literal::parse(text)).flatten()
}

/// The value that `text` gives an input of this context.
pub fn read(text: &str, context: Context) -> Option<Number> {
    if context.format() == Some(Format::BINARY64)
        && let Ok(x) = text.parse::<f64>()
    {
        return Some(x.into());
    }
    literal(text)?.value(reading(context), 128).ok()
}

/// The shortest decimal that reads back as `x`, with a point or an exponent if it is finite.
pub fn float(x: f64) -> String {
    if x.is_nan() { "nan".into() } else { format!("{x:?}") }
}

/// An operator with these operands, such as `1e16 + 1.0`. A literal has no operator.
pub fn operation(op: Option<Op>, operands: &[String]) -> String {
    match (op, operands) {
        (Some(op @ (Op::Add | Op::Sub | Op::Mul | Op::Div)), [x, y]) => {
            format!("{x} {} {y}", op.name())
        }
        (Some(op), _) => format!("{}({})", op.name(), operands.join(", ")),
        (None, _) => "this constant".into(),
    }
}

/// A number whose format is not known.
pub fn number(number: &Number) -> String {
    number.as_f64().map_or_else(|| number.decimal(EXACT_DIGITS), float)
}

/// The result of an operation or a function, which may be of this precision.
pub fn result(number: &Number, precision: Option<Precision>) -> String {
    match precision {
        Some(Precision::Integer) if number.is_integer() => typed(number, Precision::Integer),
        Some(wide @ Precision::Float(format)) if !format.is_narrow() => typed(number, wide),
        _ => self::number(number),
    }
}

/// A number of a known precision, as JSON has it. It reads back exactly, if it is known exactly.
pub fn recorded(number: &Number, precision: Precision) -> String {
    match (precision, number.as_f64()) {
        (Precision::Float(format), Some(x)) if format.is_narrow() => float(x),
        _ => typed(number, precision),
    }
}

/// The shortest text that reads back as `number` in its own precision.
pub fn typed(number: &Number, precision: Precision) -> String {
    let Some(fraction) = number.as_rational() else { return self::number(number) };
    let most_digits = match (precision, number.as_f64()) {
        (Precision::Integer, _) => return fraction.to_string(),
        (Precision::Float(Format::BINARY64), Some(x)) | (_, Some(x @ 0.0)) => return float(x),
        (Precision::Float(format), _) => format.precision() as usize / 3 + 3,
        (Precision::Real, _) => 40,
    };
    let reads_back = |text: &String| read(text, Context::new(precision)).as_ref() == Some(number);
    match (1..=most_digits).map(|digits| significant(number, digits)).find(reads_back) {
        Some(text) => tidy(text),
        None => fraction.to_string(),
    }
}

/// The number to this many significant digits.
pub fn significant(number: &Number, digits: usize) -> String {
    match number.as_f64() {
        Some(x) => format!("{x:.*e}", digits - 1),
        None => number.decimal(digits),
    }
}

/// `x` to this many significant digits, rounded up or down and never the other way.
pub fn directed(x: f64, digits: usize, is_upward: bool) -> String {
    if !x.is_finite() || x == 0.0 {
        return float(x + 0.0);
    }
    let nearest = format!("{x:.*e}", digits - 1);
    let (mantissa, exponent) = nearest.split_once('e').expect("an exponent");
    let whole: i64 = mantissa.replace('.', "").parse().expect("digits");
    let exponent = exponent.parse::<i64>().expect("digits") + 1 - digits as i64;
    let order = read(&nearest, Context::REAL).and_then(|it| it.compare(&x.into()).ok().flatten());
    let step = match order {
        Some(order) if order.is_eq() || order.is_gt() == is_upward => 0,
        _ if is_upward => 1,
        _ => -1,
    };
    // Just under a power of ten, the last digit is worth a tenth as much.
    let loses_a_digit = (whole + step).abs() < 10i64.pow(digits as u32 - 1);
    let (whole, exponent) =
        if loses_a_digit { (10 * whole, exponent - 1) } else { (whole, exponent) };
    let stepped = (whole + step).to_string();
    let (head, tail) = stepped.split_at(1 + usize::from(x < 0.0));
    let (exponent, tail) = (exponent + tail.len() as i64, tail.trim_end_matches('0'));
    let text = format!("{head}{}{tail}e{exponent}", if tail.is_empty() { "" } else { "." });
    // Written out, a large bound would end in zeros that are not its digits.
    if exponent >= digits as i64 { text } else { tidy(text) }
}

/// The same decimal, laid out as [`float`] would.
fn tidy(text: String) -> String {
    let fits_binary64 = text.split('e').next().is_some_and(|digits| digits.len() <= 16);
    match text.parse::<f64>() {
        Ok(x) if fits_binary64 && x.is_normal() => float(x),
        _ if text.contains(['.', 'e']) => text,
        _ => text + ".0",
    }
}

/// A value with each number written by `write`.
pub fn shown(value: &Value, write: &impl Fn(&Number) -> String) -> Shown {
    nested(value.shape(), value.scalars(), write)
}

fn nested(shape: &[usize], scalars: &[Value], write: &impl Fn(&Number) -> String) -> Shown {
    match (shape, scalars) {
        ([length, inner @ ..], _) => {
            let size = scalars.len().checked_div(*length).unwrap_or(0);
            let part = |at| nested(inner, &scalars[at * size..][..size], write);
            Shown::List((0..*length).map(part).collect())
        }
        ([], [Value::Number(number)]) => Shown::Number(write(number)),
        ([], [Value::Bool(truth)]) => Shown::Bool(*truth),
        ([], _) => Shown::Nothing,
    }
}

pub fn precision_of(parameter: &Parameter) -> Precision {
    match parameter.scalar {
        Scalar::Number(context) => context.precision,
        Scalar::Bool => Precision::Real,
    }
}

/// An input of an FPCore, as `eval` takes it.
pub fn argument(value: &Value, precision: Precision) -> String {
    // Brackets cannot give the lengths that follow a length of zero.
    if value.shape().iter().rev().skip(1).any(|&length| length == 0) {
        let indices = value.shape().iter().enumerate().map(|(at, n)| format!("[i{at} {n}]"));
        return format!("(tensor ({}) 0)", indices.collect::<Vec<_>>().join(" "));
    }
    shown(value, &|number| typed(number, precision)).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn floats_have_a_point_or_an_exponent() {
        let texts = [0.1, -0.0, 5e-324, 3.0, 1e16, f64::NEG_INFINITY, f64::NAN].map(float);
        assert_eq!(texts, ["0.1", "-0.0", "5e-324", "3.0", "1e16", "-inf", "nan"]);
    }

    #[test]
    fn a_narrow_float_is_typed_short_and_recorded_as_binary64() {
        let (tenth, single) = (f64::from(0.1f32).into(), Context::BINARY32.precision);
        assert_eq!(typed(&tenth, single), "0.1");
        assert_eq!(recorded(&tenth, single), "0.10000000149011612");
        assert_eq!(recorded(&1e20.into(), Precision::Integer), "100000000000000000000");
    }

    #[test]
    fn a_bound_is_rounded_outward() {
        let both = |x| [false, true].map(|is_upward| directed(x, 3, is_upward));
        assert_eq!(both(0.1), ["0.1", "0.101"]);
        assert_eq!(both(-999.5), ["-1e3", "-999.0"]);
        assert_eq!(both(0.5), ["0.5", "0.5"]);
        assert_eq!(both(f64::MAX), ["1.79e308", "1.8e308"]);
        assert_eq!(both(5e-324), ["4.94e-324", "4.95e-324"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn what_is_printed_reads_back(digits in any::<i64>(), exponent in -60..20, which in 0..7usize) {
            let precision = Format::NAMED.get(which).map_or(Precision::Real, |f| Precision::Float(f.1));
            let context = Context::new(precision);
            let number = read(&format!("{digits}e{exponent}"), context).unwrap();
            for text in [typed(&number, precision), recorded(&number, precision)] {
                let same = read(&text, context).as_ref() == Some(&number);
                prop_assert!(same || text.ends_with("inf"), "{text}");
            }
        }
    }
}
