//! The methods of strings whose contents are known.

use floatproof_lang::builder::{Flow, Term};

use super::{Arguments, Hook, Lowerer, Tag, Value, tag};

/// As `str.isspace`, for ASCII.
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

impl Lowerer<'_> {
    pub(super) fn new_string(&mut self, text: String) -> Flow<Value> {
        self.b.charge(text.len() / 16).map(|()| tag::string(&text))
    }

    pub(super) fn string_method(
        &mut self,
        text: &std::rc::Rc<str>,
        name: &str,
        arguments: &Arguments,
    ) -> Hook {
        match (name, &arguments.positional[..]) {
            ("format", _) => return self.format_method(text, arguments).map(Some),
            _ if !arguments.keywords.is_empty() => return Ok(None),
            ("join", [items]) => {
                return self.with_items(items, |this, items| this.joined(items, text)).map(Some);
            }
            _ => {}
        }
        let Some(others) = arguments.positional.iter().map(tag::as_str).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let truth = |holds| Ok(Some(tag::boolean(Term::truth(holds))));
        let new = match (name, &others[..]) {
            ("startswith", [start]) => return truth(text.starts_with(start)),
            ("endswith", [end]) => return truth(text.ends_with(end)),
            ("split", [separator]) if !separator.is_empty() => {
                return Ok(Some(self.list(text.split(separator).map(tag::string))));
            }
            ("replace", [old, new]) => {
                self.b.charge(text.len().saturating_mul(new.len()) / 16)?;
                text.replace(old, new)
            }
            // The rest depends on Unicode's tables, which differ between versions.
            _ if !text.is_ascii() => return Ok(None),
            ("split", []) => {
                return Ok(Some(
                    self.list(text.split(is_space).filter(|it| !it.is_empty()).map(tag::string)),
                ));
            }
            ("lower" | "casefold", []) => text.to_ascii_lowercase(),
            ("upper", []) => text.to_ascii_uppercase(),
            ("strip", []) => text.trim_matches(is_space).into(),
            _ => return Ok(None),
        };
        let new = self.new_string(new)?;
        self.guesses.pass_on(text, &new);
        Ok(Some(new))
    }

    /// It is known if all the items are.
    pub(super) fn joined(&mut self, items: &[Value], separator: &str) -> Flow<Value> {
        if let Some(known) = items.iter().map(tag::as_str).collect::<Option<Vec<_>>>() {
            self.b.charge(known.iter().map(|it| it.len() + separator.len()).sum::<usize>() / 16)?;
            return Ok(tag::string(&known.join(separator)));
        }
        match items
            .iter()
            .flat_map(|item| self.b.alternatives(item))
            .find(|item| !tag::is_string(item))
        {
            Some(other) => Err(self.unmodelled_on("joining", &other)),
            None => Ok(Value::Atom(Tag::Text)),
        }
    }
}
