//! An expression, less what a formatter may change in it.

use std::ops::Range;
use std::path::Path;

/// A long expression is known by its start.
const TOKENS: usize = 48;

/// The start of an expression of `file`, on one line and without comments.
pub fn of(expression: &str, file: &Path) -> String {
    let comment = match file.extension().map(|it| it.to_ascii_lowercase()) {
        Some(ending) if ending == "fpcore" => ";",
        Some(ending) if ending == "py" => "#",
        _ => "//",
    };
    let code = expression.lines().map(|line| line.split(comment).next().unwrap_or(line));
    let mut text = code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let end = tokens(&text).nth(TOKENS - 1).map_or(text.len(), |token| token.end);
    text.truncate(end);
    text
}

/// The same for two gists that differ only in layout, or in how a number is spelled.
pub fn key(gist: &str) -> String {
    let spelled = tokens(gist).map(|token| match &gist[token] {
        word if is_numeral(word) => {
            word.replace('_', "").parse::<f64>().map_or(word.to_lowercase(), |n| format!("{n:e}"))
        }
        word => word.into(),
    });
    spelled.collect::<Vec<_>>().join(" ")
}

fn is_numeral(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

/// Words, numbers and operators. Formatters add and drop brackets and commas, and swap quotes.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let is_layout = |c: char| c.is_whitespace() || "()[]{},\\'\"".contains(c);
        let start = end + text[end..].find(|c| !is_layout(c))?;
        end = start + token_length(&text[start..]);
        Some(start..end)
    })
}

fn token_length(text: &str) -> usize {
    let (is_number, mut last) = (is_numeral(text), ' ');
    let length = text.find(|c: char| {
        let is_sign = "+-".contains(c) && "eE".contains(last);
        last = c;
        !(c.is_alphanumeric() || c == '_' || is_number && (c == '.' || is_sign))
    });
    text.ceil_char_boundary(length.unwrap_or(text.len()).max(1))
}

#[cfg(test)]
mod tests {
    fn key(expression: &str, file: &str) -> String {
        super::key(&super::of(expression, file.as_ref()))
    }

    #[test]
    fn layout_and_spelling_do_not_count() {
        let plain = key("f(a['k'],1.)/(x-1E+5)**.5", "a.py");
        let formatted = "f(\n    a[\"k\"],  # why\n    1.0,\n) / ((x - 1e5) ** 0.5)";
        assert_eq!(plain, key(formatted, "a.py"));
        assert_eq!(key("(/ 1 ; why\n\t x)", "a.fpcore"), key("(/ 1 x)", "a.fpcore"));
        let long = ["x"; 100];
        assert_eq!(key(&long.join("+"), "a.c"), key(&long.join(" // why\n  + "), "a.c"));
    }

    #[test]
    fn operands_and_operators_count() {
        let keys = ["a // b", "a // c", "a / b", "ab", "a b", "1e-5", "1e5", "é - 1", "é + 1"];
        let keys = keys.map(|expression| key(expression, "a.py"));
        assert_eq!(keys.iter().collect::<std::collections::HashSet<_>>().len(), keys.len());
    }
}
