//! Keeps users' text as text in the page.

use serde_json::Value;

use super::row::Tone;
use crate::quote::printable;

/// Text for the inside of an element, or of an attribute in double quotes.
pub fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    entities.iter().fold(printable(text), |text, (c, entity)| text.replace(*c, entity))
}

/// A word in the colour of its tone, after a sign that says the same.
pub fn badge(tone: Tone, word: &str) -> String {
    format!("<span class=\"badge {}\">{}</span>", tone.name(), escaped(word))
}

/// Spells out the control characters of every string in some data.
pub fn make_printable(data: &mut Value) {
    match data {
        Value::String(text) => *text = printable(text),
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}
