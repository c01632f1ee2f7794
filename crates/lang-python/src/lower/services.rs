//! Small helpers for all parts of the model.

use floatproof_lang::builder::{Flow, Frontend, Left, Term};
use floatproof_num::Comparison;

use super::guesses::Guess;
use super::{Lowerer, Tag, Value, numbers, numpy, tag};
use crate::Environment;

impl<'c> Lowerer<'c> {
    pub(super) fn environment(&self) -> &'c Environment {
        self.workspace.project.environment()
    }

    pub(super) fn unknown(&mut self, reason: impl Into<String>) -> Left {
        self.b.unknown(reason)
    }

    /// Ends the path at a construct, which `what` names.
    pub(super) fn unmodelled(&mut self, what: impl std::fmt::Display) -> Left {
        self.unknown(format!("{what} is not modelled"))
    }

    /// Ends the path at an operation on a value. `what` is such as "a call of".
    pub(super) fn unmodelled_on(&mut self, what: &str, value: &Value) -> Left {
        match value {
            Value::Atom(Tag::Opaque(reason)) => self.unknown(&**reason),
            Value::Atom(Tag::Native(path)) => self.unmodelled(format_args!("`{path}`")),
            _ => self.unmodelled(format_args!("{what} {}", tag::described(value))),
        }
    }

    /// Adds to what a proof takes on trust.
    pub(super) fn trust(&mut self, sentence: &str) {
        if !self.assumptions.iter().any(|known| known == sentence) {
            self.assumptions.push(sentence.into());
        }
    }

    pub(super) fn integer(&mut self, value: i64) -> Value {
        tag::int(self.b.integer(value))
    }

    pub(super) fn known_integer(&self, value: &Value) -> Option<i64> {
        if let Value::Scalar(Tag::Int, term) = value { self.b.known_integer(*term) } else { None }
    }

    /// The value, if the present path leaves it one alternative.
    pub(super) fn only(&mut self, value: &Value) -> Flow<Value> {
        match &self.b.alternatives(value)[..] {
            [only] => Ok(only.clone()),
            _ => {
                Err(self.unknown("a type or a length depends on the inputs where it must be known"))
            }
        }
    }

    /// [`Frontend::split`] for what gives no value.
    pub(super) fn split_do(
        &mut self,
        value: &Value,
        mut each: impl FnMut(&mut Self, &Value) -> Flow<()>,
    ) -> Flow<()> {
        self.split(value, |this, value| each(this, value).map(|()| Value::Unset)).map(drop)
    }

    /// [`Frontend::split`] for what gives a term.
    pub(super) fn split_term(
        &mut self,
        value: &Value,
        mut each: impl FnMut(&mut Self, &Value) -> Flow<Term>,
    ) -> Flow<Term> {
        self.split(value, |this, value| each(this, value).map(tag::int)).map(|it| term_of(&it))
    }

    /// Lowers `each` for each combination of the alternatives of some values.
    pub(super) fn split_all(
        &mut self,
        values: &[Value],
        each: &mut dyn FnMut(&mut Self, &[Value]) -> Flow<Value>,
    ) -> Flow<Value> {
        let Some(at) = values.iter().position(|value| matches!(value, Value::Choice(_))) else {
            return each(self, values);
        };
        self.split(&values[at], |this, value| {
            let mut values = values.to_vec();
            values[at] = value.clone();
            this.split_all(&values, each)
        })
    }

    /// Lowers `body` for the runs on which a condition holds.
    pub(super) fn when(
        &mut self,
        condition: Term,
        mut body: impl FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let mut arm = |this: &mut Self, holds| if holds { body(this) } else { Ok(()) };
        self.branch(condition, |this, holds| arm(this, holds).map(|()| Value::Unset)).map(drop)
    }

    /// Lowers `each` for each value of an integer, once it is clamped to `low..=high`.
    pub(super) fn cases(
        &mut self,
        term: Term,
        (low, high): (i64, i64),
        each: &mut dyn FnMut(&mut Self, i64) -> Flow<Value>,
    ) -> Flow<Value> {
        if let Some(known) = self.b.known_integer(term).or((low == high).then_some(low)) {
            return each(self, known.clamp(low, high));
        }
        let middle = low + (high - low) / 2;
        let bound = self.b.integer(middle);
        let is_low = self.b.compare(Comparison::LessEqual, term, bound);
        self.branch(is_low, |this, is_low| {
            this.cases(term, if is_low { (low, middle) } else { (middle + 1, high) }, each)
        })
    }

    /// The value where it is set, and what `missing` gives elsewhere.
    pub(super) fn or_else(
        &mut self,
        value: Value,
        mut missing: impl FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let is_plain = |value: &Value| !matches!(value, Value::Unset | Value::Atom(Tag::Opaque(_)));
        match &value {
            Value::Choice(all) if all.iter().all(|(_, value)| is_plain(value)) => return Ok(value),
            Value::Choice(_) => {}
            _ if is_plain(&value) => return Ok(value),
            _ => {}
        }
        self.split(&value, |this, value| match value {
            Value::Unset => missing(this),
            Value::Atom(Tag::Opaque(reason)) => Err(this.unknown(&**reason)),
            _ => Ok(value.clone()),
        })
    }

    /// What `operator.index` gives.
    pub(super) fn index(&mut self, value: &Value) -> Flow<Term> {
        self.split_term(value, |this, value| {
            let value = &this.unwrapped(value);
            match value {
                Value::Scalar(Tag::Int, term) => return Ok(*term),
                Value::Scalar(Tag::Float, _) => return Err(this.misuse(value, Guess::Int)),
                Value::Atom(Tag::None | Tag::Str(_) | Tag::Text) => {
                    return Err(this.raise("TypeError"));
                }
                _ => {}
            }
            if let Some(index) = this.special(value, "__index__", [])? {
                return this.index(&index);
            }
            if let Some(term) = numpy::index(this, value)? {
                return Ok(term);
            }
            numbers::index(this, value)?
                .ok_or_else(|| this.unmodelled_on("an index that is", value))
        })
    }

    /// The truth of a value that must be the same on every run, such as an option's.
    pub(super) fn flag(&mut self, value: Option<&Value>, default: bool) -> Flow<bool> {
        let Some(value) = value else { return Ok(default) };
        let holds = self.truth(value)?;
        self.b.known_truth(holds).ok_or_else(|| self.unknown("an option depends on the inputs"))
    }
}

/// The term of a value that was merged from scalars of one type.
pub(super) fn term_of(value: &Value) -> Term {
    value.term().expect("scalars of one type merge to a scalar")
}
