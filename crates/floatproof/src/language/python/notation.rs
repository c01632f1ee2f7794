//! Values as a Python user would write them.

use std::fmt::Display;

use floatproof_ir::Value;
use floatproof_lang::Layout;
use floatproof_num::{Context, Format, Precision};

use crate::datum::Datum;
use crate::language::Notation;
use crate::{Shown, numeral};

pub struct Literals;

impl Notation for Literals {
    fn write(&self, datum: &Datum<'_>) -> String {
        match datum {
            Datum::Plain { value: Value::Number(number), precision, .. } => {
                numeral::typed(number, *precision)
            }
            Datum::Plain { value: Value::Bool(true), .. } => "True".into(),
            Datum::Plain { value: Value::Bool(false), .. } => "False".into(),
            Datum::Plain { .. } => "None".into(),
            Datum::Fixed(text) => short(text).into(),
            Datum::Sequence { type_name, items } => {
                bracketed(type_name, items.iter().map(|item| self.write(item)))
            }
            Datum::Record { type_name: "dict", fields } => {
                dictionary(fields.iter().map(|(key, value)| (*key, self.write(value))))
            }
            Datum::Record { type_name, fields } => {
                let fields = fields.iter().map(|(name, it)| format!("{name}={}", self.write(it)));
                format!("{}({})", last_name(type_name), fields.collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn fixed(&self, text: &str) -> Shown {
        match (text, special(text), unquoted(text)) {
            ("None", ..) => Shown::Nothing,
            ("True" | "False", ..) => Shown::Bool(text == "True"),
            (_, Some(number), _) => Shown::Number(number.into()),
            (_, _, Some(content)) => Shown::Text(content.into()),
            _ if text.parse::<f64>().is_ok() => Shown::Number(text.into()),
            _ => Shown::Text(short(text).into()),
        }
    }

    fn field(&self, name: &str) -> String {
        unquoted(name).unwrap_or(name).into()
    }

    fn precision(&self, type_name: &str) -> Precision {
        match last_name(type_name) {
            "float16" => Precision::Float(Format::BINARY16),
            "float32" => Context::BINARY32.precision,
            name if name.contains("int") => Precision::Integer,
            _ => Context::BINARY64.precision,
        }
    }

    fn type_of(&self, layout: &Layout) -> String {
        match layout {
            Layout::Number { type_name, .. }
            | Layout::Truth { type_name, .. }
            | Layout::Record { type_name, .. } => last_name(type_name).into(),
            Layout::Fixed(text) => short(text).into(),
            Layout::Sequence { type_name, .. } if let Some(dtype) = dtype(type_name) => {
                format!("NDArray[{dtype}]")
            }
            Layout::Sequence { type_name, items } => {
                let shown = if type_name == "tuple" && items.len() <= 4 { items.len() } else { 1 };
                let items = items.iter().take(shown).map(|item| self.type_of(item));
                last_name(type_name).to_owned() + &bracketed("list", items)
            }
            Layout::Choice { options, .. } => {
                options.iter().map(|it| self.type_of(it)).collect::<Vec<_>>().join(" | ")
            }
        }
    }
}

pub fn bracketed(type_name: &str, items: impl Iterator<Item = String>) -> String {
    match (type_name, &items.collect::<Vec<_>>()[..]) {
        ("tuple", [only]) => format!("({only},)"),
        ("tuple", items) => format!("({})", items.join(", ")),
        (_, items) => format!("[{}]", items.join(", ")),
    }
}

pub fn dictionary(pairs: impl Iterator<Item = (impl Display, String)>) -> String {
    let pairs = pairs.map(|(key, value)| format!("{key}: {value}"));
    format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
}

/// The type of an array's elements, if this names an array.
pub fn dtype(type_name: &str) -> Option<&str> {
    type_name.strip_prefix("numpy.ndarray:")
}

/// The two parts of `module:qualified.name`, which is no literal.
pub fn reference(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(':').filter(|(_, name)| is_dotted(name))
}

pub fn is_dotted(text: &str) -> bool {
    text.split('.').all(|name| {
        name.starts_with(|c: char| !c.is_numeric())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}

/// A fixed value as reports show it.
fn short(text: &str) -> &str {
    special(text).or(reference(text).map(|(_, name)| name)).unwrap_or(text)
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit(['.', ':']).next().unwrap_or(dotted)
}

fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// `nan` for `float("nan")`, and likewise the infinities.
fn special(text: &str) -> Option<&'static str> {
    numeral::special(unquoted(text.split_once('(')?.1.strip_suffix(')')?)?)
}
