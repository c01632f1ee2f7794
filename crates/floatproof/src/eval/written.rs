//! A value as a user writes it, before its type is known. The syntax is that of literals in
//! Python and its relatives, and of the JSON in reports.

/// How deeply brackets may nest.
const MAX_DEPTH: usize = 64;
const ENDS_A_WORD: [char; 11] = ['(', ')', '[', ']', '{', '}', ',', ':', '=', '"', '\''];

#[derive(Debug, PartialEq)]
pub enum Written<'t> {
    /// A number or a name.
    Word(&'t str),
    /// What stands between quotes.
    Quoted(&'t str),
    /// What stands in brackets, each part perhaps with a name, and the word before them, if any.
    Group { head: &'t str, parts: Vec<(Option<&'t str>, Written<'t>)> },
}

impl<'t> Written<'t> {
    /// Reads `VALUE` or `NAME=VALUE`.
    pub fn parse(text: &'t str) -> Option<(Option<&'t str>, Self)> {
        let mut reader = Reader(text);
        reader.part(0).filter(|_| reader.0.trim().is_empty())
    }

    /// The text of a scalar, without the quotes and conversions that may wrap it.
    pub fn scalar(&self) -> Option<&'t str> {
        match self {
            Self::Word(text) | Self::Quoted(text) => Some(text),
            Self::Group { head, parts } => match &parts[..] {
                [(None, only)] if !head.is_empty() => only.scalar(),
                _ => None,
            },
        }
    }
}

/// The `::` of a path is part of a word.
fn word_length(text: &str) -> usize {
    let is_in_path = |at: usize| text[at..].starts_with("::") || text[..=at].ends_with("::");
    let mut ends = text.match_indices(ENDS_A_WORD).map(|(at, _)| at);
    ends.find(|&at| !is_in_path(at)).unwrap_or(text.len())
}

/// What is left to read.
struct Reader<'t>(&'t str);

impl<'t> Reader<'t> {
    fn take(&mut self, any: &[char]) -> Option<char> {
        let next = self.0.trim_start().chars().next().filter(|c| any.contains(c))?;
        self.0 = &self.0.trim_start()[1..];
        Some(next)
    }

    fn part(&mut self, depth: usize) -> Option<(Option<&'t str>, Written<'t>)> {
        match self.value(depth)? {
            Written::Word(name) | Written::Quoted(name) if self.take(&[':', '=']).is_some() => {
                // C puts a dot before the name of a member.
                Some((Some(name.strip_prefix('.').unwrap_or(name)), self.value(depth)?))
            }
            value => Some((None, value)),
        }
    }

    fn value(&mut self, depth: usize) -> Option<Written<'t>> {
        if let Some(quote) = self.take(&['"', '\'']) {
            let content;
            (content, self.0) = self.0.split_once(quote)?;
            return Some(Written::Quoted(content));
        }
        let word;
        (word, self.0) = self.0.split_at(word_length(self.0));
        let head = word.trim();
        let close = match self.take(&['(', '[', '{']) {
            None => return (!head.is_empty()).then_some(Written::Word(head)),
            Some(_) if depth == MAX_DEPTH => return None,
            Some('(') => ')',
            Some('[') => ']',
            Some(_) => '}',
        };
        let mut parts = Vec::new();
        while self.take(&[close]).is_none() {
            parts.push(self.part(depth + 1)?);
            if self.take(&[',']).is_none() {
                self.take(&[close])?;
                break;
            }
        }
        Some(Written::Group { head, parts })
    }
}
