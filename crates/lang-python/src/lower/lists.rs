//! Lists: making them, changing them and sorting them.

use floatproof_lang::builder::{Cell, Flow, Frontend, Place};
use floatproof_num::{Comparison, Context, Test};

use super::{Arguments, Hook, Lowerer, Tag, Value, tag};

impl Lowerer<'_> {
    pub(super) fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Reference(Tag::List, self.b.allocate(Value::record(Tag::List, items)))
    }

    /// A new list with the items of a record, or of a choice of records.
    pub(super) fn list_of(&mut self, contents: &Value) -> Flow<Value> {
        let contents = self.concatenated(Tag::List, &tag::tuple([]), contents)?;
        Ok(Value::Reference(Tag::List, self.b.allocate(contents)))
    }

    /// Changes the items of the record in a cell, for each length that it may have.
    fn edit(
        &mut self,
        cell: Cell,
        mut change: impl FnMut(&mut Self, &mut Vec<Value>) -> Flow<Value>,
    ) -> Flow<Value> {
        self.split(&self.b.load(cell), |this, contents| {
            let mut items = contents.parts().to_vec();
            this.b.charge(items.len() / 2)?;
            let result = change(this, &mut items)?;
            this.b.store(cell, Value::record(Tag::List, items));
            Ok(result)
        })
    }

    pub(super) fn push(&mut self, cell: Cell, item: &Value) -> Flow<()> {
        let longer =
            self.concatenated(Tag::List, &self.b.load(cell), &tag::tuple([item.clone()]))?;
        self.b.store(cell, longer);
        Ok(())
    }

    pub(super) fn extend(&mut self, cell: Cell, iterable: &Value) -> Flow<()> {
        // An iterator may look at the list, and sees it grow.
        if matches!(iterable.tag(), Some(Tag::Iterator(_))) {
            return self.for_each(iterable, &mut |this, item| this.push(cell, &item));
        }
        let more = self.collect(iterable)?;
        let longer = self.concatenated(Tag::List, &self.b.load(cell), &more)?;
        self.b.store(cell, longer);
        Ok(())
    }

    pub(super) fn store_item(&mut self, cell: Cell, index: &Value, value: &Value) -> Flow<()> {
        if let Value::Record(Tag::Slice, bounds) = index {
            return self
                .with_items(value, |this, new| this.replace_slice(cell, bounds, Some(new)))
                .map(drop);
        }
        self.split_do(&self.b.load(cell), |this, contents| {
            let position = this.position(index, contents.parts().len())?;
            this.b.charge(contents.parts().len() / 2)?;
            this.b.write(&Place::from(cell).part(position), value)
        })
    }

    /// With no new items, it deletes the slice.
    fn replace_slice(
        &mut self,
        cell: Cell,
        bounds: &[Value],
        new: Option<&[Value]>,
    ) -> Flow<Value> {
        self.split(&self.b.load(cell), |this, contents| {
            this.with_stride(bounds, contents.parts().len(), &mut |this, stride| {
                this.edit(cell, |this, items| {
                    let start = stride.start as usize;
                    match new {
                        _ if stride.step == 1 => drop(
                            items.splice(start..start + stride.count, new.unwrap_or(&[]).to_vec()),
                        ),
                        Some(new) if new.len() != stride.count => {
                            return Err(this.raise("ValueError"));
                        }
                        Some(new) => stride
                            .positions()
                            .zip(new)
                            .for_each(|(at, item)| items[at] = item.clone()),
                        None => return Err(this.unmodelled("`del` of a slice with a step")),
                    }
                    Ok(tag::none())
                })
            })
        })
    }

    fn remove_at(&mut self, cell: Cell, index: &Value) -> Flow<Value> {
        self.split(&self.b.load(cell), |this, contents| {
            let length = contents.parts().len();
            let position = this.position(index, length)?;
            this.cases(position, (0, (length as i64 - 1).max(0)), &mut |this, at| {
                this.edit(cell, |this, items| match (at as usize) < items.len() {
                    true => Ok(items.remove(at as usize)),
                    false => Err(this.raise("IndexError")),
                })
            })
        })
    }

    pub(super) fn list_method(&mut self, cell: Cell, name: &str, arguments: &Arguments) -> Hook {
        let done = |()| tag::none();
        let result = match (name, &arguments.positional[..]) {
            ("sort", []) => {
                let sorted = self.sorted(&self.b.load(cell), arguments)?;
                self.b.store(cell, sorted);
                tag::none()
            }
            _ if !arguments.keywords.is_empty() => return Ok(None),
            ("append", [item]) => self.push(cell, item).map(done)?,
            ("extend", [items]) => self.extend(cell, items).map(done)?,
            ("copy", []) => self.list_of(&self.b.load(cell))?,
            ("clear", []) => self.edit(cell, |_, items| {
                items.clear();
                Ok(tag::none())
            })?,
            ("reverse", []) => self.edit(cell, |_, items| {
                items.reverse();
                Ok(tag::none())
            })?,
            ("insert", [index, item]) => {
                let index = tag::int(self.index(index)?);
                self.replace_slice(
                    cell,
                    &[index.clone(), index, tag::none()],
                    Some(std::slice::from_ref(item)),
                )?
            }
            ("pop", []) => {
                let last = self.integer(-1);
                self.remove_at(cell, &last)?
            }
            ("__delitem__", [Value::Record(Tag::Slice, bounds)]) => {
                self.replace_slice(cell, bounds, None)?
            }
            ("pop" | "__delitem__", [index]) => self.remove_at(cell, index)?,
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// The contents of a list with these items in order. `options` are `key` and `reverse`.
    ///
    /// Where the keys are totally ordered, every stable sort gives the same list.
    pub(super) fn sorted(&mut self, contents: &Value, options: &Arguments) -> Flow<Value> {
        let ([], [key, reverse]) = options.bind(self, [], ["*key", "*reverse"])?;
        let key = key.filter(|key| !tag::is_none(key));
        let before = if self.flag(reverse.as_ref(), false)? {
            Comparison::Greater
        } else {
            Comparison::Less
        };
        self.split(contents, |this, contents| {
            let mut pairs = Vec::new();
            for item in contents.parts() {
                let key = key
                    .as_ref()
                    .map_or(Ok(item.clone()), |key| this.call_with(key, [item.clone()]))?;
                pairs.push(tag::tuple([key, item.clone()]));
            }
            if pairs.len() > 1 {
                pairs.iter().try_for_each(|pair| this.require_order(&pair.parts()[0]))?;
            }
            (1..pairs.len()).try_for_each(|last| this.sink(&mut pairs[..=last], before))?;
            Ok(Value::record(Tag::List, pairs.iter().map(|pair| pair.parts()[1].clone())))
        })
    }

    /// Moves the last pair to its place among the others, which are in order.
    fn sink(&mut self, pairs: &mut [Value], before: Comparison) -> Flow<()> {
        for at in (1..pairs.len()).rev() {
            let (left, right) = (pairs[at - 1].clone(), pairs[at].clone());
            let swaps = self.holds(before, &right.parts()[0], &left.parts()[0])?;
            if self.b.known_truth(swaps) == Some(false) {
                break;
            }
            pairs[at - 1] = self.b.either(swaps, &right, &left)?;
            pairs[at] = self.b.either(swaps, &left, &right)?;
        }
        Ok(())
    }

    fn require_order(&mut self, key: &Value) -> Flow<()> {
        self.b.charge(1)?;
        self.split_do(key, |this, key| match key {
            Value::Scalar(Tag::Float | Tag::Numpy(_), term) if this.may_be_nan(*term) => {
                let is_nan = this.b.test(Test::IsNan, Context::BINARY64, *term);
                this.when(is_nan, |this| Err(this.unmodelled("sorting with NaN")))
            }
            Value::Scalar(..) | Value::Atom(Tag::Str(_)) => Ok(()),
            Value::Record(Tag::Tuple, parts) => {
                parts.iter().try_for_each(|part| this.require_order(part))
            }
            _ => Err(this.unmodelled_on("sorting by", key)),
        })
    }
}
