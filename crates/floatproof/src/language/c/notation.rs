//! Values as C's initializers write them.

use floatproof_ir::Value;
use floatproof_lang::Layout;
use floatproof_num::{Context, Precision};

use crate::datum::Datum;
use crate::language::Notation;
use crate::{Shown, numeral};

pub struct Initializers;

impl Notation for Initializers {
    fn write(&self, datum: &Datum<'_>) -> String {
        let braced = |parts: Vec<String>| format!("{{{}}}", parts.join(", "));
        match datum {
            Datum::Plain { value: Value::Number(number), precision, .. } => {
                numeral::typed(number, *precision)
            }
            Datum::Plain { value: Value::Bool(truth), .. } => truth.to_string(),
            Datum::Plain { .. } => "void".into(),
            Datum::Fixed("") => "void".into(),
            Datum::Fixed(text) => (*text).into(),
            Datum::Sequence { items, .. } => {
                braced(items.iter().map(|it| self.write(it)).collect())
            }
            Datum::Record { fields, .. } => {
                let field = |(name, value): &(&str, _)| match *name {
                    "" => self.write(value),
                    _ => format!(".{name} = {}", self.write(value)),
                };
                braced(fields.iter().map(field).collect())
            }
        }
    }

    fn fixed(&self, text: &str) -> Shown {
        if text.is_empty() { Shown::Nothing } else { Shown::Number(text.into()) }
    }

    fn precision(&self, type_name: &str) -> Precision {
        match type_name {
            "float" => Context::BINARY32.precision,
            name if name.contains("int") => Precision::Integer,
            _ => Context::BINARY64.precision,
        }
    }

    fn type_of(&self, layout: &Layout) -> String {
        match layout {
            Layout::Fixed(text) => self.write(&Datum::Fixed(text)),
            _ => {
                let (base, lengths) = element_type(layout);
                format!("{}{lengths}", if base.is_empty() { "struct" } else { base })
            }
        }
    }
}

/// The name of a type, or of an array's elements, and the array's lengths in brackets.
pub fn element_type(layout: &Layout) -> (&str, String) {
    match layout {
        Layout::Number { type_name, .. }
        | Layout::Truth { type_name, .. }
        | Layout::Record { type_name, .. } => (type_name, String::new()),
        Layout::Sequence { items, .. } => {
            let (base, inner) = items.first().map(element_type).unwrap_or_default();
            (base, format!("[{}]{inner}", items.len()))
        }
        Layout::Choice { options, .. } => element_type(&options[0]),
        Layout::Fixed(_) => Default::default(),
    }
}
