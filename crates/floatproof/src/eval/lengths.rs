//! The lengths of the sequences among the values that a user writes.

use floatproof_lang::Layout;

use super::fit::assign;
use super::written::Written;
use crate::language::Notation;
use crate::unit::{EntryId, Unit};

type Lengths = Vec<(String, usize)>;

/// By their paths. `None` if the values cannot be matched with the parameters.
pub fn given(unit: &Unit, entry: EntryId, texts: &[String]) -> Option<Lengths> {
    let parts: Vec<_> = texts.iter().map(|text| Written::parse(text)).collect::<Option<_>>()?;
    // The first instance may have empty sequences, which say nothing of their items.
    let arguments = &unit[entry].instances.last()?.arguments;
    let names: Vec<_> = arguments.iter().map(|it| it.name.clone()).collect();
    let mut walk = Walk { notation: unit.language.notation(), lengths: Vec::new() };
    for (argument, written) in arguments.iter().zip(assign(&names, &parts).ok()?) {
        written.into_iter().for_each(|it| walk.value(&argument.name, &argument.layout, it));
    }
    Some(walk.lengths)
}

struct Walk<'a> {
    notation: &'a dyn Notation,
    lengths: Lengths,
}

impl Walk<'_> {
    fn value(&mut self, path: &str, layout: &Layout, written: &Written<'_>) {
        let Written::Group { head, parts } = written else { return };
        match layout {
            Layout::Choice { options, .. } => {
                options.iter().for_each(|option| self.value(path, option, written));
            }
            // Such as `numpy.array([1, 2], float32)`.
            Layout::Sequence { .. } if !head.is_empty() => {
                parts.iter().take(1).for_each(|(_, inner)| self.value(path, layout, inner));
            }
            Layout::Sequence { items, .. } => {
                self.lengths.push((path.into(), parts.len()));
                let items = items.iter().chain(items.last().into_iter().cycle());
                for (at, (item, (_, part))) in items.zip(parts).enumerate() {
                    self.value(&format!("{path}[{at}]"), item, part);
                }
            }
            Layout::Record { fields, .. } => {
                let names: Vec<_> = fields.iter().map(|(it, _)| self.notation.field(it)).collect();
                let given = assign(&names, parts).unwrap_or_default();
                for ((name, field), part) in fields.iter().zip(given) {
                    part.into_iter()
                        .for_each(|it| self.value(&format!("{path}.{name}"), field, it));
                }
            }
            _ => {}
        }
    }
}
