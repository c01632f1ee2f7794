//! Iteration. An iterable pushes its items into the code that takes them.
//!
//! An iterator updates its state before it gives an item, so a consumer that jumps away leaves it
//! ready to go on. Taking one item is just such a jump. Only a generator cannot be resumed.

use floatproof_lang::builder::{Cell, Flow, Frontend, Term};
use floatproof_num::{Comparison, Context, Op};
use ruff_python_ast::Operator;

use super::guesses::Guess;
use super::services::term_of;
use super::unwind::Role;
use super::{Hook, Lowerer, Sink, Tag, Value, numpy, tag};

/// A kind of iterator, with the parts of its record. A variable is a [`Tag::Variable`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Producer {
    /// A sequence or a range, and a variable with the next position or value.
    Cursor,
    /// A step, and a variable with the next value.
    Count,
    /// Iterators. If it is strict, they must end together.
    Zip { is_strict: bool },
    /// A generator expression with one clause: a function, the values of its parameters, and a
    /// variable with one of the marks below. It stays fresh unless it raises.
    Expression,
    /// The same, for any other generator.
    Generator,
}

pub(super) const FRESH: Value = Value::Atom(Tag::Mark(0));
pub(super) const STARTED: Value = Value::Atom(Tag::Mark(1));
const FINISHED: Value = Value::Atom(Tag::Mark(2));

impl<'c> Lowerer<'c> {
    /// An iterator whose last part is a new variable.
    pub(super) fn producer(
        &mut self,
        producer: Producer,
        parts: impl IntoIterator<Item = Value>,
        state: Value,
    ) -> Value {
        let state = Value::Reference(Tag::Variable, self.b.allocate(state));
        Value::record(Tag::Iterator(producer), parts.into_iter().chain([state]))
    }

    pub(super) fn generator(&mut self, function: &Value, values: Value) -> Value {
        self.producer(Producer::Generator, [function.clone(), values], FRESH)
    }

    /// What `iter` gives.
    pub(super) fn iterator(&mut self, iterable: &Value) -> Flow<Value> {
        self.split(iterable, |this, iterable| {
            let source = this.source_of(iterable)?;
            this.split(&source, |this, source| match source.tag() {
                Some(Tag::Iterator(_)) => Ok(source.clone()),
                _ => {
                    let start = this.start_of(source);
                    Ok(this.producer(Producer::Cursor, [source.clone()], start))
                }
            })
        })
    }

    /// The iterator, range, tuple, list or view of a dict that iteration draws on.
    fn source_of(&mut self, iterable: &Value) -> Flow<Value> {
        if let Some(iterator) = self.special(iterable, "__iter__", [])? {
            let is_iterator = |it: &Value| matches!(it.tag(), Some(Tag::Iterator(_)));
            let is_modelled = self.b.alternatives(&iterator).iter().all(is_iterator);
            return if is_modelled { Ok(iterator) } else { Err(self.unmodelled("`__next__`")) };
        }
        match iterable {
            Value::Record(Tag::Iterator(_) | Tag::Range | Tag::Tuple | Tag::Named(_), _)
            | Value::Reference(Tag::List, _) => Ok(iterable.clone()),
            Value::Reference(Tag::Dict | Tag::Set, _) | Value::Record(Tag::View(_), _) => {
                self.viewed(iterable)
            }
            Value::Atom(Tag::Str(text)) => {
                self.b.charge(text.len())?;
                Ok(tag::tuple(text.chars().map(|it| tag::string(it.encode_utf8(&mut [0; 4])))))
            }
            Value::Atom(Tag::Class(class)) if self.classes[class.index].is_enum() => {
                Ok(tag::tuple(
                    self.classes[class.index].members.iter().map(|(member, _)| member.clone()),
                ))
            }
            Value::Atom(Tag::None) => Err(self.raise("TypeError")),
            _ if tag::is_number(iterable) => Err(self.misuse(iterable, Guess::List(1))),
            _ => {
                let length = numpy::length(self, iterable)?;
                length
                    .map(|_| iterable.clone())
                    .ok_or_else(|| self.unmodelled_on("iteration over", iterable))
            }
        }
    }

    fn start_of(&mut self, source: &Value) -> Value {
        if let Value::Record(Tag::Range, bounds) = source {
            bounds[0].clone()
        } else {
            self.integer(0)
        }
    }

    /// Gives each item to `each`, in the context of the code that asked.
    pub(super) fn for_each(&mut self, iterable: &Value, each: &mut Sink<'_, 'c>) -> Flow<()> {
        self.split_do(iterable, |this, iterable| {
            let source = this.source_of(iterable)?;
            this.split_do(&source, |this, source| match source {
                Value::Record(Tag::Iterator(producer), parts) => {
                    this.produce(*producer, parts, each)
                }
                _ => {
                    let start = this.start_of(source);
                    let position = this.b.local(start);
                    this.walk(source, position, each)
                }
            })
        })
    }

    fn produce(
        &mut self,
        producer: Producer,
        parts: &[Value],
        each: &mut Sink<'_, 'c>,
    ) -> Flow<()> {
        match (producer, parts) {
            (Producer::Cursor, [source, Value::Reference(_, position)]) => {
                self.split_do(source, |this, source| {
                    this.walk(source, *position, each)?;
                    // It stays exhausted, even if the list grows.
                    if source.tag() == Some(&Tag::List) {
                        let beyond = this.integer(i32::MAX.into());
                        this.b.store(*position, beyond);
                    }
                    Ok(())
                })
            }
            (Producer::Count, [step, Value::Reference(_, next)]) => {
                let trip = |this: &mut Self, _| {
                    let item = this.b.load(*next);
                    let following = this.binary(Operator::Add, &item, step)?;
                    this.b.store(*next, following);
                    each(this, item)
                };
                self.repeat(trip).map(drop)
            }
            (Producer::Zip { is_strict }, _) => self.zip(parts, is_strict, each),
            (
                Producer::Expression | Producer::Generator,
                [function, values, Value::Reference(_, state)],
            ) => self.split_do(&self.b.load(*state), |this, now| match now.tag() {
                now if now == FINISHED.tag() => Ok(()),
                now if now == STARTED.tag() => Err(this.unmodelled("resuming a generator")),
                _ if producer == Producer::Expression => {
                    this.resume(function, values, *state, each)
                }
                _ => {
                    this.b.store(*state, STARTED);
                    this.resume(function, values, *state, each)?;
                    this.b.store(*state, FINISHED);
                    Ok(())
                }
            }),
            _ if parts.iter().any(|part| matches!(part, Value::Choice(_))) => self
                .split_all(parts, &mut |this, parts| {
                    this.produce(producer, parts, each).map(|()| Value::Unset)
                })
                .map(drop),
            _ => Err(self.unmodelled("this iterator")),
        }
    }

    fn resume(
        &mut self,
        function: &Value,
        values: &Value,
        state: Cell,
        each: &mut Sink<'_, 'c>,
    ) -> Flow<()> {
        let (consumer, span) = (self.context.clone(), self.b.span);
        let yields = &mut |this: &mut Self, item| {
            this.within(consumer.clone(), |this| {
                this.b.span = span;
                each(this, item)
            })
        };
        let (function, values) = (self.only(function)?, self.only(values)?);
        self.guarded(Role::Generator(state), |this| {
            this.run_function(&function, values.parts(), yields)
        })
        .map(drop)
    }

    /// Iterates over a range or a sequence, from what `position` holds.
    fn walk(&mut self, source: &Value, position: Cell, each: &mut Sink<'_, 'c>) -> Flow<()> {
        let span = self.b.span;
        let mut trip = |this: &mut Self, done| {
            let at = term_of(&this.b.at(span).load(position));
            let contents = this.contents_now(source)?;
            let (has_more, step) = this.has_more(contents.as_ref().unwrap_or(source), at)?;
            this.continue_while(has_more, done)?;
            let item = match contents {
                Some(contents) => {
                    this.split(&contents, |this, it| this.b.element(it.parts(), at))?
                }
                None => tag::int(at),
            };
            let next = this.b.apply(Op::Add, Context::INTEGER, &[at, step]);
            this.b.store(position, tag::int(next));
            each(this, item)
        };
        if matches!(source.tag(), Some(Tag::Range))
            || self.known_integer(&self.b.load(position)).is_none()
        {
            return self.repeat(trip).map(drop);
        }
        // A loop over the items of a sequence gains nothing from being kept.
        let unrolled = self.scope(|this, done| {
            loop {
                this.b.charge(1)?;
                trip(this, done)?;
            }
        });
        unrolled.map(drop)
    }

    /// The items of a source that has them at hand.
    fn contents_now(&mut self, source: &Value) -> Hook {
        match source {
            Value::Record(Tag::View(view), parts) => self.view_items(*view, parts).map(Some),
            Value::Reference(Tag::Numpy(_), _) => Ok(numpy::items(self, source)?.map(tag::tuple)),
            _ => Ok(self.as_sequence(source)),
        }
    }

    /// Whether a range or some contents go on at a value or position, and the step to the next.
    fn has_more(&mut self, source: &Value, at: Term) -> Flow<(Term, Term)> {
        if let Value::Record(Tag::Range, bounds) = source {
            let (stop, step, zero) = (term_of(&bounds[1]), term_of(&bounds[2]), self.b.integer(0));
            let is_rising = self.b.compare(Comparison::Greater, step, zero);
            let [below, above] =
                [Comparison::Less, Comparison::Greater].map(|it| self.b.compare(it, at, stop));
            return Ok((self.b.select(is_rising, below, above), step));
        }
        let has_more = self.split_term(source, |this, contents| {
            let length = this.b.integer(contents.parts().len() as i64);
            Ok(this.b.compare(Comparison::Less, at, length))
        })?;
        Ok((has_more, self.b.integer(1)))
    }

    fn zip(&mut self, iterators: &[Value], is_strict: bool, each: &mut Sink<'_, 'c>) -> Flow<()> {
        let Some((first, others)) = iterators.split_first() else { return Ok(()) };
        let whole = self.scope(|this, done| {
            this.for_each(first, &mut |this, item| {
                let mut items = vec![item];
                for other in others {
                    items.push(this.next(other, &mut |this| {
                        Err(if is_strict {
                            this.raise("ValueError")
                        } else {
                            this.b.jump(done, Value::Unset)
                        })
                    })?);
                }
                each(this, tag::tuple(items))
            })?;
            for other in others.iter().filter(|_| is_strict) {
                this.for_each(other, &mut |this, _| Err(this.raise("ValueError")))?;
            }
            Ok(Value::Unset)
        });
        whole.map(drop)
    }

    /// The next item of an iterator, or else what `ended` gives.
    pub(super) fn next(
        &mut self,
        iterator: &Value,
        ended: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.scope(|this, found| {
            this.for_each(iterator, &mut |this, item| Err(this.b.jump(found, item)))?;
            ended(this)
        })
    }

    /// A record of all the items, or a choice of such records.
    pub(super) fn collect(&mut self, iterable: &Value) -> Flow<Value> {
        self.take(iterable, usize::MAX)
    }

    /// The same, but an iterator is asked for no more than `limit` items.
    pub(super) fn take(&mut self, iterable: &Value, limit: usize) -> Flow<Value> {
        self.split(iterable, |this, iterable| {
            let source = this.source_of(iterable)?;
            if let Some(contents) = this.contents_now(&source)? {
                return Ok(contents);
            }
            let cell = this.b.local(tag::tuple([]));
            this.scope(|this, enough| {
                this.for_each(&source, &mut |this, item| {
                    this.push(cell, &item)?;
                    let is_full = |it: &Value| it.parts().len() >= limit;
                    match limit < usize::MAX
                        && this.b.alternatives(&this.b.load(cell)).iter().all(is_full)
                    {
                        true => Err(this.b.jump(enough, Value::Unset)),
                        false => Ok(()),
                    }
                })?;
                Ok(Value::Unset)
            })?;
            Ok(this.b.load(cell))
        })
    }

    /// It is unknown if their number depends on the inputs.
    pub(super) fn items(&mut self, iterable: &Value) -> Flow<Vec<Value>> {
        let contents = self.collect(iterable)?;
        Ok(self.only(&contents)?.parts().to_vec())
    }

    /// Lowers `each` once for each number of items that there may be.
    pub(super) fn with_items(
        &mut self,
        iterable: &Value,
        mut each: impl FnMut(&mut Self, &[Value]) -> Flow<Value>,
    ) -> Flow<Value> {
        let contents = self.collect(iterable)?;
        self.split(&contents, |this, contents| each(this, contents.parts()))
    }

    pub(super) fn fold(
        &mut self,
        iterable: &Value,
        start: Value,
        mut step: impl FnMut(&mut Self, &Value, &Value) -> Flow<Value>,
    ) -> Flow<Value> {
        let total = self.b.local(start);
        self.for_each(iterable, &mut |this, item| {
            let next = step(this, &this.b.load(total), &item)?;
            this.b.store(total, next);
            Ok(())
        })?;
        Ok(self.b.load(total))
    }
}
