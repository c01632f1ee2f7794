//! Lengths, subscripts and slices, and what tuples and lists have in common.

use floatproof_lang::builder::{Flow, Frontend, Term};
use floatproof_num::{Comparison, Context, Op};
use ruff_python_ast::Operator;

use super::guesses::Guess;
use super::{Lowerer, Tag, Value, natives, numpy, tag};

/// What a slice takes: from a position, by a step, so many items.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

/// How often a sequence may be repeated when that depends on the inputs.
const MAX_REPEATS: i64 = 8;

impl Stride {
    pub fn positions(self) -> impl Iterator<Item = usize> {
        (0..self.count as i64).map(move |k| (self.start + k * self.step) as usize)
    }
}

impl Lowerer<'_> {
    /// The record of the items of a tuple or a list, or a choice of such records.
    pub(super) fn as_sequence(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Record(Tag::Tuple | Tag::Named(_), _) => Some(value.clone()),
            Value::Reference(Tag::List, cell) => Some(self.b.load(*cell)),
            _ => None,
        }
    }

    /// The items of two contents, in a record with this tag.
    pub(super) fn concatenated(&mut self, tag: Tag, a: &Value, b: &Value) -> Flow<Value> {
        self.split(a, |this, a| {
            this.split(b, |this, b| match (a.parts(), b) {
                ([], Value::Record(_, parts)) => Ok(Value::Record(tag.clone(), parts.clone())),
                (a, b) => {
                    this.b.charge((a.len() + b.parts().len()) / 2)?;
                    Ok(Value::record(tag.clone(), a.iter().chain(b.parts()).cloned()))
                }
            })
        })
    }

    /// A new list or string if the model is one, and otherwise a tuple.
    pub(super) fn like(&mut self, model: &Value, contents: &Value) -> Flow<Value> {
        match model.tag() {
            Some(Tag::List) => self.list_of(contents),
            Some(Tag::Str(_)) => self.split(contents, |this, it| {
                this.new_string(it.parts().iter().filter_map(tag::as_str).collect())
            }),
            _ => self.concatenated(Tag::Tuple, &tag::tuple([]), contents),
        }
    }

    pub(super) fn repeated(&mut self, sequence: &Value, times: &Value) -> Flow<Value> {
        let times = self.index(times)?;
        if sequence.tag() == Some(&Tag::Text) {
            return Ok(sequence.clone());
        }
        let known = self.b.known_integer(times).map(|times| times.max(0));
        let range = known.map_or((0, MAX_REPEATS + 1), |times| (times, times));
        let contents = self.cases(times, range, &mut |this, times| {
            if known.is_none() && (times > MAX_REPEATS || tag::is_string(sequence)) {
                return Err(this.unknown("the length of a sequence depends on the inputs"));
            }
            this.with_items(sequence, |this, items| {
                let length = items.len().saturating_mul(times as usize);
                this.b.charge(length)?;
                Ok(tag::tuple(items.iter().cycle().take(length).cloned()))
            })
        })?;
        self.like(sequence, &contents)
    }

    pub(super) fn length_of(&mut self, value: &Value) -> Flow<Term> {
        self.split_term(value, |this, value| {
            if let Some(length) = this.special(value, "__len__", [])? {
                let (length, zero) = (this.index(&length)?, this.b.integer(0));
                let is_negative = this.b.compare(Comparison::Less, length, zero);
                return this.raise_if(is_negative, "ValueError").map(|()| length);
            }
            let contents = match value {
                Value::Reference(Tag::Dict | Tag::Set, cell) => this.b.load(*cell),
                Value::Record(Tag::View(_), parts) => return this.length_of(&parts[0]),
                Value::Record(Tag::Range, bounds) => return this.range_length(bounds),
                Value::Record(Tag::Tuple | Tag::Named(_), _) => value.clone(),
                Value::Reference(Tag::List, _) | Value::Atom(Tag::Str(_) | Tag::Class(_)) => {
                    this.collect(value)?
                }
                Value::Atom(Tag::None) | Value::Record(Tag::Iterator(_), _) => {
                    return Err(this.raise("TypeError"));
                }
                _ if tag::is_number(value) => return Err(this.misuse(value, Guess::List(1))),
                _ => {
                    let length = numpy::length(this, value)?
                        .ok_or_else(|| this.unmodelled_on("the length of", value))?;
                    return Ok(this.b.integer(length as i64));
                }
            };
            this.split_term(&contents, |this, contents| {
                Ok(this.b.integer(contents.parts().len() as i64))
            })
        })
    }

    fn range_length(&mut self, bounds: &[Value]) -> Flow<Term> {
        // The ceiling of (stop - start) / step is minus the floor of (start - stop) / step.
        let difference = self.binary(Operator::Sub, &bounds[0], &bounds[1])?;
        let floor = self.binary(Operator::FloorDiv, &difference, &bounds[2])?;
        let (floor, zero, most) =
            (self.index(&floor)?, self.b.integer(0), self.b.integer(i64::MAX));
        let count = self.b.apply(Op::Neg, Context::INTEGER, &[floor]);
        let [is_empty, is_long] =
            [(count, zero), (most, count)].map(|(a, b)| self.b.compare(Comparison::Less, a, b));
        self.when(is_long, |this| Err(this.unmodelled("the length of so long a range")))?;
        Ok(self.b.select(is_empty, zero, count))
    }

    pub(super) fn subscript(&mut self, value: &Value, index: &Value) -> Flow<Value> {
        self.split(value, |this, value| {
            if let Some(item) = this.special(value, "__getitem__", [index.clone()])? {
                return Ok(item);
            }
            let value = this.as_version(value);
            this.split(index, |this, index| this.native_subscript(&value, index))
        })
    }

    fn native_subscript(&mut self, value: &Value, index: &Value) -> Flow<Value> {
        let least =
            self.known_integer(index).map_or(1, |at| if at < 0 { -at } else { at + 1 }) as usize;
        match value {
            Value::Reference(Tag::Dict, cell) => {
                self.look_up(*cell, index, &mut |this| Err(this.raise("KeyError")))
            }
            Value::Record(Tag::Tuple | Tag::Named(_) | Tag::Range, _)
            | Value::Reference(Tag::List, _)
            | Value::Atom(Tag::Str(_)) => {
                self.hint(value, Guess::List(least));
                let part = self.with_items(value, |this, items| match index {
                    Value::Record(Tag::Slice, bounds) => {
                        this.with_stride(bounds, items.len(), &mut |this, stride| {
                            this.b.charge(stride.count / 2)?;
                            Ok(tag::tuple(stride.positions().map(|at| items[at].clone())))
                        })
                    }
                    _ => {
                        let position = this.position(index, items.len())?;
                        this.b.element(items, position)
                    }
                })?;
                match (value.tag(), index.tag()) {
                    (Some(Tag::Range), Some(Tag::Slice)) => {
                        Err(self.unmodelled("a slice of a range"))
                    }
                    (_, Some(Tag::Slice)) => self.like(value, &part),
                    _ => self.or_else(part, |this| Err(this.raise("IndexError"))),
                }
            }
            Value::Atom(Tag::Class(class)) if self.classes[class.index].is_enum() => {
                self.member_named(class.index, index)
            }
            Value::Atom(Tag::Class(_)) | Value::Record(Tag::Generic, _) => {
                Ok(generic(value, index))
            }
            Value::Atom(Tag::Native(path)) if natives::is_generic(path) => {
                Ok(generic(value, index))
            }
            Value::Atom(Tag::None) => Err(self.raise("TypeError")),
            _ if tag::is_number(value) && tag::is_string(index) => {
                Err(self.misuse(value, Guess::Other("is a mapping")))
            }
            _ if tag::is_number(value) => Err(self.misuse(value, Guess::List(least))),
            _ => numpy::subscript(self, value, index)?
                .ok_or_else(|| self.unmodelled_on("a subscript of", value)),
        }
    }

    /// The position that an index stands for, from the start. It raises `IndexError` if there is none.
    pub(super) fn position(&mut self, index: &Value, length: usize) -> Flow<Term> {
        if matches!(index.tag(), Some(Tag::Tuple | Tag::List)) {
            return Err(self.raise("TypeError"));
        }
        let index = self.index(index)?;
        let [lowest, zero, length] =
            [-(length as i64), 0, length as i64].map(|bound| self.b.integer(bound));
        let outside = [
            self.b.compare(Comparison::Less, index, lowest),
            self.b.compare(Comparison::GreaterEqual, index, length),
        ];
        let is_outside = self.b.or(&outside);
        self.raise_if(is_outside, "IndexError")?;
        let is_negative = self.b.compare(Comparison::Less, index, zero);
        let wrapped = self.b.apply(Op::Add, Context::INTEGER, &[index, length]);
        Ok(self.b.select(is_negative, wrapped, index))
    }

    /// Lowers `each` for each set of positions that a slice may take.
    pub(super) fn with_stride(
        &mut self,
        bounds: &[Value],
        length: usize,
        each: &mut dyn FnMut(&mut Self, Stride) -> Flow<Value>,
    ) -> Flow<Value> {
        let length = length as i64;
        self.split_all(bounds, &mut |this, bounds| {
            let step =
                if tag::is_none(&bounds[2]) { this.b.integer(1) } else { this.index(&bounds[2])? };
            let step = match this.b.known_integer(step) {
                Some(0) => return Err(this.raise("ValueError")),
                step => {
                    step.ok_or_else(|| this.unknown("the step of a slice depends on the inputs"))?
                }
            };
            let ends = if step > 0 { (0, length) } else { (-1, length - 1) };
            let (first, last) = if step > 0 { ends } else { (ends.1, ends.0) };
            let (start, stop) = (
                this.bound_of(&bounds[0], first, length)?,
                this.bound_of(&bounds[1], last, length)?,
            );
            this.cases(start, ends, &mut |this, start| {
                this.cases(stop, ends, &mut |this, stop| {
                    let count = ((stop - start) * step.signum())
                        .max(0)
                        .unsigned_abs()
                        .div_ceil(step.unsigned_abs());
                    each(this, Stride { start, step, count: count as usize })
                })
            })
        })
    }

    /// An end of a slice, counted from the start of the sequence.
    fn bound_of(&mut self, bound: &Value, default: i64, length: i64) -> Flow<Term> {
        if tag::is_none(bound) {
            return Ok(self.b.integer(default));
        }
        let (bound, zero, length) = (self.index(bound)?, self.b.integer(0), self.b.integer(length));
        let is_negative = self.b.compare(Comparison::Less, bound, zero);
        let wrapped = self.b.apply(Op::Add, Context::INTEGER, &[bound, length]);
        Ok(self.b.select(is_negative, wrapped, bound))
    }
}

fn generic(origin: &Value, index: &Value) -> Value {
    let arguments =
        if index.tag() == Some(&Tag::Tuple) { index.parts() } else { std::slice::from_ref(index) };
    Value::record(Tag::Generic, [origin].into_iter().chain(arguments).cloned())
}
