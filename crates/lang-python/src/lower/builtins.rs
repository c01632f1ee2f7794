//! The builtins, and the standard functions, that `library.py` cannot express.

use floatproof_lang::builder::{Cell, Flow, Frontend, Term};
use floatproof_num::Comparison;
use ruff_python_ast::{CmpOp, Operator, UnaryOp};

use super::iteration::Producer;
use super::{Arguments, Hook, Lowerer, Tag, Value, numbers, tag};

/// The functions of `operator` for what an expression can write.
const OPERATORS: [(&str, Operator); 11] = [
    ("add", Operator::Add),
    ("sub", Operator::Sub),
    ("mul", Operator::Mult),
    ("truediv", Operator::Div),
    ("floordiv", Operator::FloorDiv),
    ("mod", Operator::Mod),
    ("pow", Operator::Pow),
    ("matmul", Operator::MatMult),
    ("and_", Operator::BitAnd),
    ("or_", Operator::BitOr),
    ("xor", Operator::BitXor),
];
const RELATIONS: [(&str, CmpOp); 6] = [
    ("eq", CmpOp::Eq),
    ("ne", CmpOp::NotEq),
    ("lt", CmpOp::Lt),
    ("le", CmpOp::LtE),
    ("gt", CmpOp::Gt),
    ("ge", CmpOp::GtE),
];

impl Lowerer<'_> {
    /// No argument is a choice.
    pub(super) fn call_builtin(&mut self, path: &str, arguments: &Arguments) -> Hook {
        let options = || Arguments { positional: Vec::new(), keywords: arguments.keywords.clone() };
        let result = match (path, &arguments.positional[..]) {
            ("sorted", [iterable]) => {
                // The order of a set shows through a key that is equal for two items.
                let items = if arguments.keyword("key").is_some() {
                    self.collect(iterable)?
                } else {
                    self.unordered(iterable)?
                };
                let sorted = self.sorted(&items, &options())?;
                self.list_of(&sorted)?
            }
            ("zip", iterables) => {
                let ([], [strict]) = options().bind(self, [], ["*strict"])?;
                if strict.is_some() && self.environment().python < crate::Version(3, 10) {
                    return Err(self.raise("TypeError"));
                }
                let is_strict = self.flag(strict.as_ref(), false)?;
                let iterators =
                    iterables.iter().map(|it| self.iterator(it)).collect::<Flow<Vec<_>>>()?;
                Value::record(Tag::Iterator(Producer::Zip { is_strict }), iterators)
            }
            ("itertools.count", _) => {
                let ([], [start, step]) = arguments.bind(self, [], ["start", "step"])?;
                let (start, step) =
                    (start.unwrap_or(self.integer(0)), step.unwrap_or(self.integer(1)));
                self.producer(Producer::Count, [step], start)
            }
            ("collections.namedtuple", _) => self.named_tuple_class(arguments)?,
            ("dataclasses.replace", [record]) => self.replaced(record, &options())?,
            _ if !arguments.keywords.is_empty() => return Ok(None),
            (_, positional) => return self.call_positional(path, positional),
        };
        Ok(Some(result))
    }

    fn call_positional(&mut self, path: &str, arguments: &[Value]) -> Hook {
        let result = match (path, arguments) {
            ("len", [value]) => tag::int(self.length_of(value)?),
            ("range", [_] | [_, _] | [_, _, _]) => self.range(arguments)?,
            ("isinstance", [value, types]) => self.test_instance(value, types)?,
            ("type", [value]) => self.type_of(value)?,
            ("callable", [value]) => self.is_callable(value)?,
            ("list" | "tuple" | "set", []) => return self.call_positional(path, &[tag::tuple([])]),
            ("list", [iterable]) => {
                self.collect(iterable).and_then(|items| self.list_of(&items))?
            }
            ("tuple", [iterable]) => {
                self.collect(iterable).and_then(|items| self.like(&tag::none(), &items))?
            }
            ("set", [iterable]) => self.set_of(iterable)?,
            ("frozenset", [iterable]) => tag::made(path, &Arguments::new([self.set_of(iterable)?])),
            ("iter", [iterable]) => self.iterator(iterable)?,
            ("next", [iterator @ Value::Record(Tag::Iterator(_), _), default @ ..])
                if default.len() < 2 =>
            {
                self.next(iterator, &mut |this| {
                    default.first().cloned().ok_or_else(|| this.raise("StopIteration"))
                })?
            }
            ("slice", [stop]) => {
                Value::record(Tag::Slice, [tag::none(), stop.clone(), tag::none()])
            }
            ("slice", [_, _] | [_, _, _]) => {
                Value::record(Tag::Slice, arguments.iter().cloned().chain([tag::none()]).take(3))
            }
            ("str", []) => tag::string(""),
            ("str", [value]) => self.shown(value)?,
            ("repr", [value]) => self.represented(value)?,
            ("format", [value, spec]) => self.formatted(value, spec)?,
            ("getattr", [value, Value::Atom(Tag::Str(name))]) => self.attribute(value, name)?,
            ("setattr", [object, Value::Atom(Tag::Str(name)), value]) => {
                self.store_attribute(object, name, value).map(|()| tag::none())?
            }
            ("object.__setattr__", [object, Value::Atom(Tag::Str(name)), value]) => {
                self.store_plainly(object, name, value).map(|()| tag::none())?
            }
            ("object.__new__", [Value::Atom(Tag::Class(class))])
                if self.classes[class.index].is_plain() =>
            {
                self.uninitialised(class.index)?
            }
            ("object", []) if self.globals.is_importing() => {
                let class = self.new_class("object", &[])?;
                self.instantiate(class, Arguments::default())?
            }
            ("super", []) => self.own_super()?,
            ("super", [_, _]) => Value::record(Tag::Super, arguments.to_vec()),
            ("hypothesis.assume" | "floatproof.assume", [condition]) => {
                let holds = self.truth(condition)?;
                let fails = self.b.not(holds);
                self.when(fails, Self::reject)?;
                tag::boolean(Term::TRUE)
            }
            ("hypothesis.reject", []) => self.reject().map(|()| tag::none())?,
            ("hypothesis.note" | "hypothesis.event", [_]) => tag::none(),
            ("pytest.fail", [] | [_]) => self.b.assert(Term::FALSE).map(|()| tag::none())?,
            ("platform.python_implementation", []) => tag::string("CPython"),
            ("copy.copy" | "copy.deepcopy", [value]) => {
                self.copied(value, path == "copy.deepcopy", &mut Vec::new())?
            }
            ("floatproof._unmodelled", [Value::Atom(Tag::Str(what))]) => {
                return Err(self.unmodelled(what));
            }
            _ => {
                return path
                    .strip_prefix("operator.")
                    .map_or(Ok(None), |name| self.call_operator(name, arguments));
            }
        };
        Ok(Some(result))
    }

    /// An input is rejected by an exception, which the code may catch.
    fn reject(&mut self) -> Flow<()> {
        if self.may_catch("Exception")? {
            return Err(self.unmodelled("an `assume` whose exception is caught"));
        }
        Err(self.b.reject())
    }

    fn call_operator(&mut self, name: &str, arguments: &[Value]) -> Hook {
        let op = OPERATORS.iter().find(|(other, _)| *other == name);
        let relation = RELATIONS.iter().find(|(other, _)| *other == name);
        let result = match (name, op, relation, arguments) {
            (_, Some((_, op)), _, [a, b]) => self.binary(*op, a, b)?,
            (_, _, Some((_, op)), [a, b]) => self.relate(*op, a, b)?,
            ("neg", .., [value]) => self.unary(UnaryOp::USub, value)?,
            ("index", .., [value]) => tag::int(self.index(value)?),
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    fn range(&mut self, arguments: &[Value]) -> Flow<Value> {
        let mut bounds = arguments.iter().map(|it| self.index(it)).collect::<Flow<Vec<_>>>()?;
        let [zero, one] = [0, 1].map(|it| self.b.integer(it));
        if bounds.len() == 1 {
            bounds.insert(0, zero);
        }
        bounds.resize(3, one);
        let is_still = self.b.compare(Comparison::Equal, bounds[2], zero);
        self.raise_if(is_still, "ValueError")?;
        Ok(Value::record(Tag::Range, bounds.into_iter().map(tag::int)))
    }

    fn own_super(&mut self) -> Flow<Value> {
        let frame = self.context.frame.clone();
        let Some((first, _)) = frame.first_parameter.zip(frame.find("__class__", false)) else {
            return Err(self.unmodelled("this use of `super`"));
        };
        Ok(Value::record(Tag::Super, [self.load_name("__class__")?, self.load_name(first)?]))
    }

    /// `seen` holds the objects that a deep copy has met, as it would keep their sharing.
    fn copied(&mut self, value: &Value, is_deep: bool, seen: &mut Vec<Cell>) -> Flow<Value> {
        self.b.charge(1 + seen.len() / 64)?;
        let hooks = [
            "__copy__",
            "__deepcopy__",
            "__reduce__",
            "__reduce_ex__",
            "__getstate__",
            "__setstate__",
            "__getattr__",
        ];
        self.split(value, |this, value| match value {
            _ if hooks.iter().any(|name| this.class_attribute(value, name).is_some()) => {
                Err(this.unmodelled_on("a copy of", value))
            }
            Value::Reference(tag @ (Tag::List | Tag::Dict | Tag::Set | Tag::Instance(_)), cell)
                if !seen.contains(cell) =>
            {
                seen.push(*cell);
                let contents = this.b.load(*cell);
                let contents = if is_deep { this.copied(&contents, true, seen)? } else { contents };
                Ok(Value::Reference(tag.clone(), this.b.allocate(contents)))
            }
            Value::Record(
                tag @ (Tag::List | Tag::Tuple | Tag::Named(_) | Tag::Keys(_) | Tag::Fields(_)),
                parts,
            ) if is_deep => {
                let parts = parts
                    .iter()
                    .map(|part| this.copied(part, true, seen))
                    .collect::<Flow<Vec<_>>>()?;
                Ok(Value::record(tag.clone(), parts))
            }
            Value::Unset
            | Value::Scalar(..)
            | Value::Record(Tag::Number(numbers::Tag::Complex), _)
            | Value::Record(Tag::Tuple | Tag::Named(_) | Tag::Function(_), _) => Ok(value.clone()),
            Value::Atom(Tag::None | Tag::Str(_) | Tag::Member(_) | Tag::Class(_)) => {
                Ok(value.clone())
            }
            _ => Err(this.unmodelled_on("a copy of", value)),
        })
    }
}
