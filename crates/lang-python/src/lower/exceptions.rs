//! The types of exceptions.

use floatproof_ir::FailureKind;
use floatproof_lang::builder::{Flow, Frontend, Left, Term};

use super::names::is_listed;
use super::{Lowerer, Tag, Value, tag};

/// Each native type with its direct subclasses.
const HIERARCHY: [(&str, &str); 13] = [
    ("BaseException", "Exception GeneratorExit KeyboardInterrupt SystemExit"),
    (
        "Exception",
        "ArithmeticError AssertionError AttributeError EOFError ImportError LookupError MemoryError \
         NameError OSError RuntimeError StopIteration SyntaxError SystemError TypeError ValueError Warning",
    ),
    ("ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"),
    ("AttributeError", "FrozenInstanceError"),
    ("ImportError", "ModuleNotFoundError"),
    ("IndexError", "AxisError"),
    ("LookupError", "IndexError KeyError"),
    ("NameError", "UnboundLocalError"),
    ("OSError", "FileNotFoundError PermissionError TimeoutError"),
    ("RuntimeError", "NotImplementedError RecursionError"),
    ("TypeError", "UFuncTypeError"),
    ("ValueError", "AxisError LinAlgError StatisticsError UnicodeError"),
    (
        "Warning",
        "DeprecationWarning FutureWarning PendingDeprecationWarning RuntimeWarning UserWarning",
    ),
];

/// The native types that are no builtins.
const ELSEWHERE: &str = "dataclasses.FrozenInstanceError numpy.exceptions.AxisError \
    numpy.linalg.LinAlgError statistics.StatisticsError";

/// The name of the exception type at a path, if there is one.
pub(super) fn named(path: &str) -> Option<&str> {
    let name = path.rsplit('.').next()?;
    let is_elsewhere =
        || ELSEWHERE.split_ascii_whitespace().any(|it| it.rsplit('.').next() == Some(name));
    let is_builtin = || {
        name.starts_with(char::is_uppercase) && descends(name, "BaseException") && !is_elsewhere()
    };
    (if name == path { is_builtin() } else { is_listed(ELSEWHERE, path) }).then_some(name)
}

pub(super) fn descends(name: &str, ancestor: &str) -> bool {
    name == ancestor
        || HIERARCHY
            .iter()
            .any(|(parent, children)| is_listed(children, name) && descends(parent, ancestor))
}

/// An exception that an operation causes.
pub(super) fn caused(name: &str) -> Value {
    Value::Atom(Tag::Exception(name.into(), false))
}

impl Lowerer<'_> {
    /// Ends the path with an exception that an operation causes.
    pub(super) fn raise(&mut self, name: &str) -> Left {
        self.throw(&caused(name))
    }

    pub(super) fn raise_if(&mut self, fails: Term, name: &str) -> Flow<()> {
        let arm =
            |this: &mut Self, fails| if fails { Err(this.raise(name)) } else { Ok(Value::Unset) };
        self.branch(fails, arm).map(drop)
    }

    /// What a call of a native exception type gives. The library stands for operations.
    pub(super) fn new_exception(&self, name: &str) -> Value {
        Value::Atom(Tag::Exception(name.into(), self.context.frame.base.is_some()))
    }

    /// What `raise value` raises.
    pub(super) fn as_exception(&mut self, value: &Value) -> Flow<Value> {
        let exception = match value {
            Value::Atom(Tag::Native(_) | Tag::Class(_)) => self.call_with(value, [])?,
            _ => value.clone(),
        };
        match exception {
            _ if self.is_exception_of(&exception, &tag::native("BaseException"))? => Ok(exception),
            Value::Choice(_) => Err(self.unmodelled_on("raising", &exception)),
            _ => Err(self.raise("TypeError")),
        }
    }

    pub(super) fn is_exception_of(&mut self, exception: &Value, types: &Value) -> Flow<bool> {
        let types = self.only(types)?;
        self.is_instance(exception, &types)
    }

    pub(super) fn failure(&self, exception: &Value) -> FailureKind {
        match exception.tag() {
            Some(Tag::Exception(name, _)) if &**name == "AssertionError" => FailureKind::Assertion,
            Some(Tag::Exception(name, false)) => FailureKind::Exception(name.to_string()),
            Some(Tag::Exception(name, true)) => FailureKind::Raised(name.to_string()),
            _ => FailureKind::Raised(
                self.class_of(exception).map_or("Exception", |it| it.short_name()).into(),
            ),
        }
    }
}
