//! Parts of records, at positions that may depend on the inputs.

use floatproof_num::Comparison;

use super::{Builder, Cell, Flow, Frontend, Tag, Term, Value};

/// A cell, or a part within it: a field of an element of an array, say.
///
/// Each position must be in range, so a front end checks it first.
#[derive(Clone, Debug)]
pub struct Place {
    pub cell: Cell,
    pub path: Vec<Term>,
}

impl From<Cell> for Place {
    fn from(cell: Cell) -> Self {
        Self { cell, path: Vec::new() }
    }
}

impl Place {
    pub fn part(mut self, position: Term) -> Self {
        self.path.push(position);
        self
    }
}

const NO_PART: &str = "it takes a part that a value does not have";

impl<T: Tag> Builder<'_, T> {
    /// The item at a position, which the front end has checked to be in range.
    pub fn element(&mut self, items: &[Value<T>], position: Term) -> Flow<Value<T>> {
        let item = match self.known_integer(position) {
            Some(known) => usize::try_from(known).ok().and_then(|known| items.get(known)),
            None if items.is_empty() => None,
            None => return self.bisect(items, 0, position),
        };
        item.cloned().ok_or_else(|| self.unknown(NO_PART))
    }

    fn bisect(&mut self, items: &[Value<T>], offset: usize, position: Term) -> Flow<Value<T>> {
        if let [only] = items {
            return Ok(only.clone());
        }
        let (lower, upper) = items.split_at(items.len() / 2);
        let middle = self.integer((offset + lower.len()) as i64);
        let is_lower = self.compare(Comparison::Less, position, middle);
        self.branch(is_lower, |this, is_lower| match is_lower {
            true => this.bisect(lower, offset, position),
            false => this.bisect(upper, offset + lower.len(), position),
        })
    }

    /// `yes` where a condition holds, and `no` elsewhere.
    pub fn either(&mut self, condition: Term, yes: &Value<T>, no: &Value<T>) -> Flow<Value<T>> {
        self.branch(condition, |_, holds| Ok(if holds { yes } else { no }.clone()))
    }

    pub fn read(&mut self, place: &Place) -> Flow<Value<T>> {
        place.path.iter().try_fold(self.load(place.cell), |whole, &position| {
            self.split(&whole, |this, whole| this.element(whole.parts(), position))
        })
    }

    pub fn write(&mut self, place: &Place, value: &Value<T>) -> Flow<()> {
        let whole = self.replaced(&self.load(place.cell), &place.path, value)?;
        self.store(place.cell, whole);
        Ok(())
    }

    fn replaced(&mut self, whole: &Value<T>, path: &[Term], new: &Value<T>) -> Flow<Value<T>> {
        let Some((&position, path)) = path.split_first() else { return Ok(new.clone()) };
        self.split(whole, |this, whole| {
            let Value::Record(tag, parts) = whole else { return Err(this.unknown(NO_PART)) };
            this.charge(parts.len() / 64)?;
            let mut parts = parts.to_vec();
            let range = match this.known_integer(position).map(usize::try_from) {
                None => 0..parts.len(),
                Some(Ok(known)) if known < parts.len() => known..known + 1,
                Some(_) => return Err(this.unknown(NO_PART)),
            };
            for k in range {
                let here = this.integer(k as i64);
                let is_here = this.compare(Comparison::Equal, position, here);
                let old = &parts[k];
                parts[k] = this.branch(is_here, |this, is_here| match is_here {
                    true => this.replaced(old, path, new),
                    false => Ok(old.clone()),
                })?;
            }
            Ok(Value::record(tag.clone(), parts))
        })
    }
}
