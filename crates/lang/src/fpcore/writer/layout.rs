//! S-expressions, laid out in lines.

use std::fmt::Display;

const WIDTH: usize = 100;
/// Deeper forms are indented no further, so that the text stays linear in size.
const MAX_INDENT: usize = 60;

pub struct Form {
    /// An atom, or the brackets of a list.
    text: String,
    parts: Option<Vec<Form>>,
    /// On one line.
    length: usize,
}

impl Form {
    pub fn atom(text: impl Display) -> Self {
        let text = text.to_string();
        Self { length: text.len(), text, parts: None }
    }

    pub fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        let length = 1 + parts.iter().map(|part| part.length + 1).sum::<usize>();
        Self { text: "()".into(), parts: Some(parts), length }
    }

    pub fn binding(parts: impl IntoIterator<Item = Self>) -> Self {
        Self { text: "[]".into(), ..Self::list(parts) }
    }

    pub fn call(head: &str, operands: impl IntoIterator<Item = Self>) -> Self {
        Self::list([Self::atom(head)].into_iter().chain(operands))
    }

    pub fn flat(&self) -> String {
        let mut text = String::new();
        self.write(&mut text, None);
        text
    }

    /// Its lines, of which the first starts at a column.
    pub fn at(&self, column: usize) -> String {
        let mut text = String::new();
        self.write(&mut text, Some(column));
        text
    }

    /// A list that is too long has each part on a line, but that an atom at its head keeps the next.
    fn write(&self, out: &mut String, column: Option<usize>) {
        let Some(parts) = &self.parts else { return out.push_str(&self.text) };
        let column =
            column.filter(|column| column + self.length > WIDTH).map(|it| it.min(MAX_INDENT));
        let head = parts.first().filter(|it| it.parts.is_none()).map(|it| it.length);
        out.push_str(&self.text[..1]);
        for (position, part) in parts.iter().enumerate() {
            let start = column.map(|column| match (position, head) {
                (1, Some(length)) => column + length + 2,
                (2.., Some(_)) => column + 2,
                _ => column + 1,
            });
            match start {
                _ if position == 0 => {}
                Some(start) if position > 1 || head.is_none() => {
                    out.push('\n');
                    out.extend(std::iter::repeat_n(' ', start));
                }
                _ => out.push(' '),
            }
            part.write(out, start);
        }
        out.push_str(&self.text[1..]);
    }
}
