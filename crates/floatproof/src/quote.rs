//! Keeps users' text as text, in terminals and in shells.

use std::ffi::OsStr;
use std::fmt::Write;

/// Whether a terminal would act on a character, or reorder or break the line around it.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}')
}

/// The text with each active character spelled out.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// What code does that ends with this exception, or with a panic of Rust.
pub fn raises(name: &str) -> String {
    match name.strip_prefix("panic").filter(|rest| rest.is_empty() || rest.starts_with(':')) {
        Some(rest) => format!("panics{rest}"),
        None => format!("raises {name}"),
    }
}

/// At most `length` characters, with `...` in place of the rest.
pub fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// A word that a POSIX shell reads back as exactly `word`, and that is safe to print.
pub fn shell_word(word: &OsStr) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+./:=,@".contains(c);
    match word.to_str() {
        Some(text) if text.chars().all(is_plain) && !text.is_empty() && !text.starts_with('=') => {
            text.into()
        }
        Some(text) if !text.contains(is_active) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => {
            let mut quoted = String::from("$'");
            for &byte in word.as_encoded_bytes() {
                let _ = match char::from(byte) {
                    c if is_plain(c) => quoted.write_char(c),
                    _ => write!(quoted, "\\{byte:03o}"),
                };
            }
            quoted + "'"
        }
    }
}

/// A count with its noun: "1 file", "2 files", "3 properties".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match (count.try_into().unwrap_or(u64::MAX), noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (count, Some(stem)) => format!("{count} {stem}ies"),
        (count, None) => format!("{count} {noun}s"),
    }
}

/// Some labels of instances in a list, such as `n = 1, 2` or `(n = 1, m = 1), (n = 2, m = 3)`.
pub fn labelled(labels: &[&str]) -> String {
    if labels.iter().any(|label| label.contains(',')) {
        return format!("({})", labels.join("), ("));
    }
    let name = labels.first().and_then(|first| first.split_inclusive("= ").next()).unwrap_or("");
    let later = labels.iter().skip(1).map(|label| label.strip_prefix(name).unwrap_or(label));
    labels.iter().take(1).copied().chain(later).collect::<Vec<_>>().join(", ")
}

/// Fits a sentence into a list. A word such as `NumPy` keeps its capital.
pub fn make_clause(sentence: &mut String) {
    sentence.truncate(sentence.trim_end_matches('.').len());
    let word = sentence.split(' ').next().unwrap_or_default();
    if word.is_ascii() && word.bytes().skip(1).all(|c| c.is_ascii_lowercase()) && word != "Python" {
        let length = word.len();
        sentence[..length].make_ascii_lowercase();
    }
}
