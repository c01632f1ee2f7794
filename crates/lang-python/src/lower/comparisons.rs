//! Truth, order, equality, identity and membership.

use std::rc::Rc;

use floatproof_lang::builder::{Flow, Frontend, Term};
use floatproof_num::{Comparison, Context, Test};
use ruff_python_ast::CmpOp;

use super::guesses::Guess;
use super::services::term_of;
use super::{Hook, Lowerer, Tag, Value, natives, numbers, numpy, tag};

/// The special method of a comparison, and that of its mirror image.
fn methods(comparison: Comparison) -> [&'static str; 2] {
    match comparison {
        Comparison::Less => ["__lt__", "__gt__"],
        Comparison::LessEqual => ["__le__", "__ge__"],
        Comparison::Greater => ["__gt__", "__lt__"],
        Comparison::GreaterEqual => ["__ge__", "__le__"],
        Comparison::Equal => ["__eq__"; 2],
        Comparison::NotEqual => ["__ne__"; 2],
    }
}

/// Whether a value equals none of another type, unless a method that we can see says so.
fn is_closed(value: &Value) -> bool {
    match value.tag() {
        Some(Tag::Native(path)) => natives::is_builtin_type(path),
        Some(
            Tag::Function(_) | Tag::Class(_) | Tag::Module(_) | Tag::NotImplemented | Tag::Ellipsis,
        ) => true,
        Some(Tag::Instance(_) | Tag::Named(_) | Tag::Member(_)) => true,
        tag => tag.and_then(Tag::builtin_type).is_some(),
    }
}

impl Lowerer<'_> {
    pub(super) fn truth(&mut self, value: &Value) -> Flow<Term> {
        self.split_term(value, |this, value| {
            if let Some(answer) = this.special(value, "__bool__", [])? {
                return this.split_term(&answer, |this, answer| match answer {
                    Value::Scalar(Tag::Bool, holds) => Ok(*holds),
                    _ => Err(this.unmodelled_on("a `__bool__` that gives", answer)),
                });
            }
            if this.class_attribute(value, "__len__").is_some() {
                let length = this.length_of(value)?;
                return this.truth(&tag::int(length));
            }
            let value = &this.unwrapped(value);
            match value.tag() {
                Some(Tag::None) => Ok(Term::FALSE),
                Some(Tag::Str(text)) => Ok(Term::truth(!text.is_empty())),
                Some(Tag::Tuple | Tag::List | Tag::Dict | Tag::Set | Tag::View(_) | Tag::Range) => {
                    let length = this.length_of(value)?;
                    this.truth(&tag::int(length))
                }
                Some(
                    Tag::Function(_)
                    | Tag::Bound
                    | Tag::Class(_)
                    | Tag::Instance(_)
                    | Tag::Member(_),
                ) => Ok(Term::TRUE),
                Some(Tag::Module(_) | Tag::Iterator(_) | Tag::Exception(..)) => Ok(Term::TRUE),
                _ => match numpy::truth(this, value)? {
                    Some(holds) => Ok(holds),
                    None => numbers::truth(this, value)?
                        .ok_or_else(|| this.unmodelled_on("the truth of", value)),
                },
            }
        })
    }

    /// Any operator of a comparison expression.
    pub(super) fn relate(&mut self, op: CmpOp, a: &Value, b: &Value) -> Flow<Value> {
        let comparison = match op {
            CmpOp::Eq => Comparison::Equal,
            CmpOp::NotEq => Comparison::NotEqual,
            CmpOp::Lt => Comparison::Less,
            CmpOp::LtE => Comparison::LessEqual,
            CmpOp::Gt => Comparison::Greater,
            CmpOp::GtE => Comparison::GreaterEqual,
            CmpOp::Is => return self.identical(a, b).map(tag::boolean),
            CmpOp::In => return self.contains(b, a).map(tag::boolean),
            CmpOp::IsNot | CmpOp::NotIn => {
                let holds = term_of(&self.relate(op.negate(), a, b)?);
                return Ok(tag::boolean(self.b.not(holds)));
            }
        };
        self.compare(comparison, a, b)
    }

    pub(super) fn holds(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Flow<Term> {
        let answer = self.compare(comparison, a, b)?;
        self.truth(&answer)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Flow<Value> {
        self.b.charge(1)?;
        self.split(a, |this, a| {
            this.split(b, |this, b| {
                if this.class_of(a).is_none() && this.class_of(b).is_none() {
                    return this.native_compare(comparison, a, b);
                }
                let [name, mirror] = methods(comparison);
                this.dispatch(&[(a, name, b), (b, mirror, a)], &mut |this| {
                    this.native_compare(comparison, &this.unwrapped(a), &this.unwrapped(b))
                })
            })
        })
    }

    fn native_compare(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Flow<Value> {
        let (a, b) = (&self.as_version(a), &self.as_version(b));
        self.hint_option(a, b);
        self.hint_option(b, a);
        if let Some(answer) = numpy::compare(self, comparison, a, b)? {
            return Ok(answer);
        }
        if let Some(answer) = numbers::compare(self, comparison, a, b)? {
            return Ok(answer);
        }
        if let Some(answer) = self.compare_alike(comparison, a, b)? {
            return Ok(answer);
        }
        let are_alike = [a, b]
            .map(|it| it.tag().and_then(Tag::builtin_type))
            .windows(2)
            .all(|it| it[0].is_some() && it[0] == it[1]);
        if !is_closed(a) || !is_closed(b) || are_alike && !tag::is_none(a) {
            return Err(self.no_operator(comparison.name(), a, b));
        }
        match comparison {
            Comparison::Equal => self.relate(CmpOp::Is, a, b),
            Comparison::NotEqual => self.relate(CmpOp::IsNot, a, b),
            _ => Err(self.raise("TypeError")),
        }
    }

    fn compare_alike(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Hook {
        if let Some((a, b)) = tag::as_str(a).zip(tag::as_str(b)) {
            return Ok(Some(tag::boolean(Term::truth(comparison.holds(Some(a.cmp(b)))))));
        }
        if a.tag() == b.tag()
            && matches!(a.tag(), Some(Tag::Dict | Tag::Set))
            && matches!(comparison, Comparison::Equal | Comparison::NotEqual)
        {
            let are_equal = self.equal_mappings(a, b)?;
            return Ok(Some(tag::boolean(if comparison == Comparison::Equal {
                are_equal
            } else {
                self.b.not(are_equal)
            })));
        }
        let Some((x, y)) =
            self.as_sequence(a).zip(self.as_sequence(b)).filter(|_| a.tag() == b.tag())
        else {
            return Ok(None);
        };
        let both = [x, y];
        self.split_all(&both, &mut |this, both| {
            this.lexicographic(comparison, both[0].parts(), both[1].parts())
        })
        .map(Some)
    }

    /// The first items that differ decide, and otherwise the lengths.
    fn lexicographic(&mut self, comparison: Comparison, a: &[Value], b: &[Value]) -> Flow<Value> {
        let by_length = tag::boolean(Term::truth(comparison.holds(Some(a.len().cmp(&b.len())))));
        self.scope(|this, decided| {
            for (x, y) in a.iter().zip(b) {
                let are_equal = this.same_or_equal(x, y)?;
                let differ = this.b.not(are_equal);
                this.when(differ, |this| {
                    let answer = match comparison {
                        Comparison::Equal | Comparison::NotEqual => {
                            tag::boolean(Term::truth(comparison.holds(None)))
                        }
                        _ => this.compare(comparison, x, y)?,
                    };
                    Err(this.b.jump(decided, answer))
                })?;
            }
            Ok(by_length)
        })
    }

    /// Equality as containers test it: an object equals itself, even if it is NaN.
    pub(super) fn same_or_equal(&mut self, a: &Value, b: &Value) -> Flow<Term> {
        self.split_term(a, |this, a| {
            this.split_term(b, |this, b| {
                match (a, b) {
                    (Value::Reference(s, x), Value::Reference(t, y)) if x == y && s == t => {
                        let is_array = matches!(s, Tag::Numpy(_));
                        return if is_array {
                            Err(this.unmodelled_on("the identity of", a))
                        } else {
                            Ok(Term::TRUE)
                        };
                    }
                    (Value::Scalar(s @ (Tag::Float | Tag::Numpy(_)), x), Value::Scalar(t, y))
                        if s == t && [x, y].iter().all(|&&it| this.may_be_nan(it)) =>
                    {
                        let are_nan =
                            [x, y].map(|&it| this.b.test(Test::IsNan, Context::BINARY64, it));
                        let both = this.b.and(&are_nan);
                        this.when(both, |this| {
                            Err(this.unmodelled("whether two NaNs are one object"))
                        })?;
                    }
                    _ => {}
                }
                this.holds(Comparison::Equal, a, b)
            })
        })
    }

    pub(super) fn may_be_nan(&self, term: Term) -> bool {
        !self.b.is_truth(term)
            && self.b.position(term).is_none()
            && self.b.known(term).is_none_or(|it| it.is_nan())
    }

    pub(super) fn identical(&mut self, a: &Value, b: &Value) -> Flow<Term> {
        self.split_term(a, |this, a| this.split_term(b, |this, b| this.identical_of(a, b)))
    }

    fn identical_of(&mut self, a: &Value, b: &Value) -> Flow<Term> {
        // Anything may stand at a path that is not modelled, but for `None` in these packages.
        let is_apart = |it: &Value, other: &Value| match it.tag() {
            Some(Tag::Native(path)) => {
                natives::is_builtin_type(path)
                    || natives::is_object(path) && tag::as_native(other).is_none()
            }
            tag => !matches!(tag, Some(Tag::Opaque(_) | Tag::Generic)),
        };
        if let (&Value::Reference(_, x), &Value::Reference(_, y)) = (a, b)
            && x != y
        {
            self.sharing.tell_apart([x, y]);
        }
        let is_one = match (a, b) {
            (Value::Scalar(Tag::Bool, x), Value::Scalar(Tag::Bool, y)) => {
                let differs = self.b.not(*x);
                return Ok(match self.b.known_truth(*y) {
                    Some(holds) => {
                        if holds {
                            *x
                        } else {
                            differs
                        }
                    }
                    None => self.b.select(*y, *x, differs),
                });
            }
            (Value::Atom(x @ Tag::Native(_)), Value::Atom(y)) if x == y => Some(true),
            _ if !is_apart(a, b) || !is_apart(b, a) => None,
            (Value::Atom(Tag::Str(x)), Value::Atom(Tag::Str(y))) => (x != y).then_some(false),
            _ if tag::is_string(a) && tag::is_string(b) => None,
            (Value::Reference(Tag::Numpy(_), x), Value::Reference(_, y)) => {
                (x != y).then_some(false)
            }
            (Value::Reference(_, x), Value::Reference(_, y)) => Some(x == y),
            (
                Value::Atom(Tag::Exception(..) | Tag::Numpy(_)),
                Value::Atom(Tag::Exception(..) | Tag::Numpy(_)),
            ) => None,
            (Value::Atom(x), Value::Atom(y)) => Some(x == y),
            (Value::Record(Tag::Function(_), x), Value::Record(_, y)) if Rc::ptr_eq(x, y) => {
                Some(true)
            }
            _ => (a.tag() != b.tag()).then_some(false),
        };
        is_one.map(Term::truth).ok_or_else(|| self.no_operator("is", a, b))
    }

    fn contains(&mut self, container: &Value, item: &Value) -> Flow<Term> {
        self.split_term(container, |this, container| {
            if let Some(answer) = this.special(container, "__contains__", [item.clone()])? {
                return this.truth(&answer);
            }
            match container {
                Value::Reference(Tag::Dict | Tag::Set, cell) => this.has_key(*cell, item),
                Value::Record(Tag::Made(shape), set) if shape.name == "frozenset" => {
                    this.contains(&set[0], item)
                }
                Value::Atom(Tag::Str(text)) => {
                    this.split_term(item, |this, item| match tag::as_str(item) {
                        Some(part) => {
                            this.hint(
                                item,
                                Guess::Options(
                                    text.chars().map(|it| it.to_string().into()).collect(),
                                ),
                            );
                            Ok(Term::truth(text.contains(part)))
                        }
                        None if tag::is_number(item) => {
                            Err(this.misuse(item, Guess::Options(Vec::new())))
                        }
                        None => Err(this.no_operator("in", item, container)),
                    })
                }
                Value::Atom(Tag::Native(path))
                    if &**path == "sys.version" && tag::as_str(item) == Some("PyPy") =>
                {
                    Ok(Term::FALSE)
                }
                Value::Reference(Tag::Numpy(_), _) | Value::Atom(Tag::Class(_)) => {
                    Err(this.no_operator("in", item, container))
                }
                _ => this.search(container, item),
            }
        })
    }

    fn search(&mut self, iterable: &Value, wanted: &Value) -> Flow<Term> {
        let answer = self.scope(|this, found| {
            this.for_each(iterable, &mut |this, item| {
                let is_it = this.same_or_equal(&item, wanted)?;
                this.when(is_it, |this| Err(this.b.jump(found, tag::boolean(Term::TRUE))))
            })?;
            Ok(tag::boolean(Term::FALSE))
        });
        answer.map(|answer| term_of(&answer))
    }
}
