//! Values as Rust's expressions write them.

use floatproof_ir::Value;
use floatproof_lang::Layout;
use floatproof_num::{Context, Precision};

use crate::datum::Datum;
use crate::language::Notation;
use crate::{Shown, numeral};

pub struct Literals;

impl Notation for Literals {
    fn write(&self, datum: &Datum<'_>) -> String {
        match datum {
            Datum::Plain { value: Value::Number(number), precision, type_name } => {
                literal(numeral::typed(number, *precision), type_name)
            }
            Datum::Plain { value: Value::Bool(truth), .. } => truth.to_string(),
            Datum::Plain { .. } => "()".into(),
            Datum::Fixed(text) => (*text).into(),
            Datum::Sequence { type_name, items } => {
                sequence(type_name, items.iter().map(|it| self.write(it)))
            }
            Datum::Record { type_name, fields } => {
                record(type_name, fields.iter().map(|(name, it)| (*name, self.write(it))))
            }
        }
    }

    fn fixed(&self, text: &str) -> Shown {
        match text {
            "None" | "()" => Shown::Nothing,
            _ => Shown::Text(text.trim_matches('"').into()),
        }
    }

    fn precision(&self, type_name: &str) -> Precision {
        match type_name {
            "f32" => Context::BINARY32.precision,
            "f64" => Context::BINARY64.precision,
            _ => Precision::Integer,
        }
    }

    fn type_of(&self, layout: &Layout) -> String {
        match layout {
            Layout::Number { type_name, .. }
            | Layout::Truth { type_name, .. }
            | Layout::Record { type_name, .. } => type_name.clone(),
            Layout::Fixed(text) => text.clone(),
            Layout::Sequence { type_name, items } => match (type_name.as_str(), items.first()) {
                ("array", Some(first)) => format!("[{}; {}]", self.type_of(first), items.len()),
                ("Vec", Some(first)) => format!("Vec<{}>", self.type_of(first)),
                _ => sequence(type_name, items.iter().map(|it| self.type_of(it))),
            },
            Layout::Choice { options, .. } => {
                options.iter().map(|it| self.type_of(it)).collect::<Vec<_>>().join(" | ")
            }
        }
    }
}

fn literal(text: String, type_name: &str) -> String {
    match numeral::special(&text) {
        Some("inf") => format!("{type_name}::INFINITY"),
        Some("-inf") => format!("{type_name}::NEG_INFINITY"),
        Some(_) => format!("{type_name}::NAN"),
        None if type_name.starts_with('f') && !text.contains(['.', 'e']) => text + ".0",
        None => text,
    }
}

/// As an expression or as a pattern.
pub fn sequence(type_name: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    let comma = if items.len() == 1 { "," } else { "" };
    let items = items.collect::<Vec<_>>().join(", ");
    match type_name {
        "array" => format!("[{items}]"),
        "Vec" => format!("vec![{items}]"),
        "tuple" => format!("({items}{comma})"),
        _ => format!("{type_name}({items})"),
    }
}

/// As an expression or as a pattern.
pub fn record<'n>(type_name: &str, fields: impl Iterator<Item = (&'n str, String)>) -> String {
    let fields: Vec<_> = fields.map(|(name, value)| format!("{name}: {value}")).collect();
    format!("{type_name} {{ {} }}", fields.join(", "))
}
