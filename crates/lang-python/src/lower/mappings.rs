//! Dicts and sets, whose keys are known while lowering.

use floatproof_lang::builder::{Cell, Flow, Frontend, Term};
use floatproof_num::Comparison;
use ruff_python_ast as ast;

use super::guesses::Guess;
use super::services::term_of;
use super::{Arguments, Hook, Lowerer, Tag, Value, natives, numpy, tag};

const SEVERAL: &str = "a view of one of several dicts";

/// Equal for keys that compare equal, as `1`, `1.0` and `True` do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Key {
    Number(f64),
    Atom(Tag),
    Tuple(Vec<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum View {
    Keys,
    Values,
    Items,
}

/// The contents of a dict or a set, taken apart to be changed.
#[derive(Default)]
struct Table {
    keys: Vec<Key>,
    /// Tuples of a key and its value.
    entries: Vec<Value>,
}

impl Table {
    fn new(contents: &Value) -> Self {
        Self { keys: keys_of(contents).to_vec(), entries: contents.parts().to_vec() }
    }

    fn set(&mut self, at: usize, value: Value) {
        self.entries[at] = tag::tuple([self.entries[at].parts()[0].clone(), value]);
    }

    fn contents(self) -> Value {
        Value::record(Tag::Keys(self.keys.into()), self.entries)
    }
}

fn keys_of(contents: &Value) -> &[Key] {
    if let Some(Tag::Keys(keys)) = contents.tag() { keys } else { &[] }
}

/// What is done with the contents of a mapping, and the position of a key if it is there.
type Finding<'a, 'c> = dyn FnMut(&mut Lowerer<'c>, &Value, Option<usize>) -> Flow<Value> + 'a;

impl<'c> Lowerer<'c> {
    /// `None` if the value is not known, or is compared by code of its own.
    fn key(&self, value: &Value) -> Option<Key> {
        if self
            .class_attribute(value, "__eq__")
            .or(self.class_attribute(value, "__hash__"))
            .is_some()
        {
            return None;
        }
        Some(match self.unwrapped(value) {
            Value::Scalar(Tag::Bool, holds) => {
                Key::Number(u8::from(self.b.known_truth(holds)?).into())
            }
            Value::Scalar(Tag::Int | Tag::Float, term) => {
                Key::Number(self.b.known(term)?.as_f64().filter(|it| !it.is_nan())?)
            }
            Value::Atom(tag @ (Tag::None | Tag::Str(_) | Tag::Member(_) | Tag::Class(_))) => {
                Key::Atom(tag)
            }
            Value::Atom(Tag::Native(path)) if natives::is_builtin_type(&path) => {
                Key::Atom(Tag::Native(path))
            }
            Value::Record(Tag::Tuple, parts) => {
                Key::Tuple(parts.iter().map(|part| self.key(part)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn new_key(&mut self, value: &Value) -> Flow<Key> {
        self.key(value).ok_or_else(|| {
            self.unknown("a key of a dict or a set depends on the inputs, or is not modelled")
        })
    }

    pub(super) fn mapping(
        &mut self,
        tag: Tag,
        pairs: impl IntoIterator<Item = (Value, Value)>,
    ) -> Flow<Value> {
        let mut table = Table::default();
        for (original, value) in pairs {
            self.b.charge(1 + table.keys.len() / 64)?;
            let key = self.new_key(&original)?;
            match table.keys.iter().position(|other| *other == key) {
                Some(at) => table.set(at, value),
                None => {
                    table.keys.push(key);
                    table.entries.push(tag::tuple([original, value]));
                }
            }
        }
        Ok(Value::Reference(tag, self.b.allocate(table.contents())))
    }

    pub(super) fn dict_display(&mut self, it: &'c ast::ExprDict) -> Flow<Value> {
        let mut pairs = Vec::new();
        for item in &it.items {
            let key = item.key.as_ref().map(|key| self.expression(key)).transpose()?;
            let value = self.expression(&item.value)?;
            match key {
                Some(key) => pairs.push((key, value)),
                None => pairs.extend(self.entries(&value)?),
            }
        }
        self.at(it).mapping(Tag::Dict, pairs)
    }

    pub(super) fn set_of(&mut self, iterable: &Value) -> Flow<Value> {
        let contents = self.unordered(iterable)?;
        self.split(&contents, |this, contents| {
            this.split_all(contents.parts(), &mut |this, items| {
                this.mapping(Tag::Set, items.iter().map(|item| (item.clone(), tag::none())))
            })
        })
    }

    /// As `collect`, for a use that the order of a set's items does not bear on.
    pub(super) fn unordered(&mut self, iterable: &Value) -> Flow<Value> {
        match iterable {
            Value::Reference(Tag::Set, cell) => self.collect(&Value::Reference(Tag::Dict, *cell)),
            _ => self.collect(iterable),
        }
    }

    /// The keys and values of a dict, which must have the same keys on every run.
    pub(super) fn entries(&mut self, dict: &Value) -> Flow<Vec<(Value, Value)>> {
        let Value::Reference(Tag::Dict, cell) = self.only(dict)? else {
            return Err(self.unmodelled_on("`**` on", dict));
        };
        let contents = self.only(&self.b.load(cell))?;
        Ok(contents
            .parts()
            .iter()
            .map(|entry| (entry.parts()[0].clone(), entry.parts()[1].clone()))
            .collect())
    }

    fn find(&mut self, cell: Cell, key: &Value, each: &mut Finding<'_, 'c>) -> Flow<Value> {
        self.split_all(&[self.b.load(cell), key.clone()], &mut |this, both| {
            let (contents, key) = (&both[0], &both[1]);
            let originals = || contents.parts().iter().map(|entry| &entry.parts()[0]);
            this.b.charge(contents.parts().len() / 64)?;
            if this.guesses.is_watching()
                && !contents.parts().is_empty()
                && originals().all(tag::is_string)
            {
                this.hint(
                    key,
                    Guess::Options(originals().filter_map(tag::as_str).map(Into::into).collect()),
                );
            }
            if let Some(key) = this.key(key) {
                return each(
                    this,
                    contents,
                    keys_of(contents).iter().position(|other| *other == key),
                );
            }
            this.require_hashable(key)?;
            this.scope(|this, done| {
                for (at, original) in originals().enumerate() {
                    let is_it = this.holds(Comparison::Equal, original, key)?;
                    this.when(is_it, |this| {
                        each(this, contents, Some(at)).and_then(|it| Err(this.b.jump(done, it)))
                    })?;
                }
                each(this, contents, None)
            })
        })
    }

    /// Goes on only with a value whose hash agrees with its equality.
    pub(super) fn require_hashable(&mut self, value: &Value) -> Flow<()> {
        self.b.charge(1)?;
        self.split_do(value, |this, value| match value {
            Value::Reference(Tag::List | Tag::Dict | Tag::Set, _) => Err(this.raise("TypeError")),
            Value::Record(Tag::Tuple, parts) => {
                parts.iter().try_for_each(|part| this.require_hashable(part))
            }
            // NumPy rounds before it compares, so `float32(0.1)` equals 0.1 but has another hash.
            Value::Scalar(Tag::Numpy(_), _) if numpy::is_instance(value, "float") != Some(true) => {
                Err(this.unmodelled_on("the hash of", value))
            }
            _ if value.term().is_some() || this.key(value).is_some() => Ok(()),
            _ => Err(this.unmodelled_on("the hash of", value)),
        })
    }

    pub(super) fn look_up(
        &mut self,
        cell: Cell,
        key: &Value,
        missing: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.find(cell, key, &mut |this, contents, at| match at {
            Some(at) => Ok(contents.parts()[at].parts()[1].clone()),
            None => missing(this),
        })
    }

    pub(super) fn has_key(&mut self, cell: Cell, key: &Value) -> Flow<Term> {
        self.find(cell, key, &mut |_, _, at| Ok(tag::boolean(Term::truth(at.is_some()))))
            .map(|it| term_of(&it))
    }

    /// The key is no choice.
    pub(super) fn insert(&mut self, cell: Cell, key: &Value, value: &Value) -> Flow<()> {
        let inserted = self.find(cell, key, &mut |this, contents, at| {
            let mut table = Table::new(contents);
            this.b.charge(table.keys.len())?;
            match at {
                Some(at) => table.set(at, value.clone()),
                None => {
                    table.keys.push(this.new_key(key)?);
                    table.entries.push(tag::tuple([key.clone(), value.clone()]));
                }
            }
            this.b.store(cell, table.contents());
            Ok(Value::Unset)
        });
        inserted.map(drop)
    }

    fn remove(&mut self, cell: Cell, key: &Value, default: Option<&Value>) -> Flow<Value> {
        self.find(cell, key, &mut |this, contents, at| {
            let Some(at) = at else {
                return default.cloned().ok_or_else(|| this.raise("KeyError"));
            };
            let mut table = Table::new(contents);
            this.b.charge(table.keys.len())?;
            table.keys.remove(at);
            let entry = table.entries.remove(at);
            this.b.store(cell, table.contents());
            Ok(entry.parts()[1].clone())
        })
    }

    /// A view to iterate over: the dict, and its contents when iteration began.
    pub(super) fn viewed(&mut self, iterable: &Value) -> Flow<Value> {
        let (view, mapping) = match iterable {
            Value::Record(Tag::View(view), parts) => (*view, &parts[0]),
            _ => (View::Keys, iterable),
        };
        let size = self.length_of(mapping)?;
        if mapping.tag() == Some(&Tag::Set)
            && self.b.known_integer(size).is_none_or(|size| size > 1)
        {
            return Err(self.unmodelled("the order of a set"));
        }
        let Value::Reference(_, cell) = mapping else { return Err(self.unmodelled(SEVERAL)) };
        Ok(Value::record(Tag::View(view), [mapping.clone(), self.b.load(*cell)]))
    }

    pub(super) fn view_items(&mut self, view: View, parts: &[Value]) -> Flow<Value> {
        let [Value::Reference(_, cell), first] = parts else {
            return Err(self.unmodelled(SEVERAL));
        };
        self.split(&self.b.load(*cell), |this, contents| {
            this.split_do(first, |this, first| match (keys_of(first), keys_of(contents)) {
                (then, now) if then.len() != now.len() => Err(this.raise("RuntimeError")),
                (then, now) if std::ptr::eq(then, now) || then == now => Ok(()),
                _ => Err(this.unmodelled("changing the keys of a dict during iteration")),
            })?;
            this.b.charge(contents.parts().len() / 8)?;
            Ok(tag::tuple(contents.parts().iter().map(|entry| match view {
                View::Keys => entry.parts()[0].clone(),
                View::Values => entry.parts()[1].clone(),
                View::Items => entry.clone(),
            })))
        })
    }

    pub(super) fn equal_mappings(&mut self, a: &Value, b: &Value) -> Flow<Term> {
        let contents = [a, b].map(|it| {
            if let Value::Reference(_, cell) = it { self.b.load(*cell) } else { Value::Unset }
        });
        let answer = self.split_all(&contents, &mut |this, both| {
            let (a, b) = (&both[0], &both[1]);
            this.b.charge(a.parts().len() * b.parts().len() / 64)?;
            let partner =
                |key| Some(b.parts()[keys_of(b).iter().position(|other| other == key)?].clone());
            match keys_of(a).iter().map(partner).collect::<Option<Vec<_>>>() {
                Some(partners) if partners.len() == b.parts().len() => this
                    .holds(
                        Comparison::Equal,
                        &tag::tuple(a.parts().to_vec()),
                        &tag::tuple(partners),
                    )
                    .map(tag::boolean),
                _ => Ok(tag::boolean(Term::FALSE)),
            }
        });
        answer.map(|it| term_of(&it))
    }

    pub(super) fn mapping_method(
        &mut self,
        mapping: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Hook {
        let Value::Reference(tag, cell) = mapping else { return Ok(None) };
        let view = |view| Value::record(Tag::View(view), [mapping.clone()]);
        let result = match (tag, name, &arguments.positional[..]) {
            _ if !arguments.keywords.is_empty() => return Ok(None),
            (_, "copy", []) => Value::Reference(tag.clone(), self.b.allocate(self.b.load(*cell))),
            (Tag::Dict, "keys", []) => view(View::Keys),
            (Tag::Dict, "values", []) => view(View::Values),
            (Tag::Dict, "items", []) => view(View::Items),
            (Tag::Dict, "get", [key, default @ ..]) if default.len() < 2 => {
                self.look_up(*cell, key, &mut |_| {
                    Ok(default.first().cloned().unwrap_or_else(tag::none))
                })?
            }
            (Tag::Dict, "pop", [key, default @ ..]) if default.len() < 2 => {
                self.remove(*cell, key, default.first())?
            }
            (Tag::Dict, "__delitem__", [key]) | (Tag::Set, "remove", [key]) => {
                self.remove(*cell, key, None)?
            }
            (Tag::Set, "discard", [key]) => self.remove(*cell, key, Some(&tag::none()))?,
            (Tag::Set, "add", [key]) => {
                self.insert(*cell, key, &tag::none()).map(|()| tag::none())?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }
}
