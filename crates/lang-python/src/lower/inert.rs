//! Native calls that compute nothing: they write output, or make an object that only holds its
//! arguments until it is used, as a decorator or a context manager does.

use floatproof_lang::builder::{Flow, Frontend};

use super::names::is_listed;
use super::{Arguments, Hook, Lowerer, Tag, Value, exceptions, tag};

const HOLDERS: &str = "annotated_types.Ge annotated_types.Gt annotated_types.Interval annotated_types.Le \
    annotated_types.Len annotated_types.Lt annotated_types.MaxLen annotated_types.MinLen \
    annotated_types.MultipleOf annotated_types.Predicate annotated_types.Unit annotated_types.doc \
    contextlib.nullcontext contextlib.suppress dataclasses.field enum.auto logging.getLogger \
    typing.TypeVar warnings.catch_warnings";
/// Those that hold one function.
const WRAPPERS: &str =
    "classmethod functools.cache functools.cached_property hypothesis.given staticmethod";
const LOG_METHODS: &str =
    "addHandler basicConfig critical debug error exception info log setLevel warning";
const CACHING: &str =
    "A cached function gives the same for arguments that compare equal, such as 0.0 and -0.0.";

impl Lowerer<'_> {
    pub(super) fn call_inert(&mut self, path: &str, arguments: &Arguments) -> Hook {
        let is_plain = arguments.keywords.is_empty();
        let result = match (path, &arguments.positional[..]) {
            _ if path.starts_with("math.")
                || path.starts_with("numpy.") && exceptions::named(path).is_none() =>
            {
                return Ok(None);
            }
            ("print", values) => {
                let is_standard =
                    |file| matches!(tag::as_native(file), Some("sys.stdout" | "sys.stderr"));
                if !arguments.keyword("file").is_none_or(is_standard) {
                    return Err(self.unmodelled("printing to a file"));
                }
                values.iter().try_for_each(|value| self.shown(value).map(drop))?;
                self.output()
            }
            ("warnings.warn", _) if self.globals.touched.iter().all(|it| !it.outline.is_strict) => {
                self.output()
            }
            ("warnings.simplefilter" | "warnings.filterwarnings", [action, ..])
                if tag::as_str(action).is_some_and(|it| it != "error") =>
            {
                tag::none()
            }
            _ if path.strip_prefix("logging.").is_some_and(|name| is_listed(LOG_METHODS, name)) => {
                self.output()
            }
            ("functools._identity", [value])
            | ("typing.cast" | "typing.NewType", [_, value])
            | ("enum.unique", [value]) => value.clone(),
            ("functools.wraps", [_]) => tag::native("functools._identity"),
            ("functools.lru_cache", [Value::Record(Tag::Function(_), _)]) => {
                tag::made("functools.cache", arguments)
            }
            ("functools.lru_cache", _) => tag::native("functools.cache"),
            ("dataclasses.dataclass", []) => tag::made(path, arguments),
            ("dataclasses.dataclass", [class]) => self.define_dataclass(class, arguments)?,
            ("pytest.raises", [_]) | ("functools.partial", [_, ..]) => tag::made(path, arguments),
            ("property", _) => {
                let ([getter], [setter, _, _]) =
                    arguments.bind(self, ["fget"], ["fset", "fdel", "doc"])?;
                tag::made(path, &Arguments::new([getter].into_iter().chain(setter)))
            }
            (_, [_]) if is_plain && is_listed(WRAPPERS, path) => tag::made(path, arguments),
            _ if is_listed(HOLDERS, path) => tag::made(path, arguments),
            _ => {
                return Ok(exceptions::named(path)
                    .filter(|_| is_plain)
                    .map(|name| self.new_exception(name)));
            }
        };
        Ok(Some(result))
    }

    fn output(&mut self) -> Value {
        self.trust_output();
        tag::none()
    }

    pub(super) fn call_made(&mut self, callee: &Value, mut arguments: Arguments) -> Flow<Value> {
        let (path, held) = tag::as_made(callee).expect("a made object");
        match (path, &held.positional[..], &arguments.positional[..]) {
            ("dataclasses.dataclass", _, [class]) => self.define_dataclass(class, &held),
            ("dataclasses.__init__", [Value::Atom(Tag::Class(class))], _) => {
                self.initialise(class.index, arguments)
            }
            ("functools.partial", [function, first @ ..], _) => {
                let kept: Vec<_> = held
                    .keywords
                    .iter()
                    .filter(|(name, _)| arguments.keyword(name).is_none())
                    .cloned()
                    .collect();
                arguments.keywords.splice(0..0, kept);
                self.call_value(function, arguments.after(first))
            }
            ("functools.cache", [function], _) => self.call_cached(function, arguments),
            _ => Err(self.unmodelled_on("a call of", callee)),
        }
    }

    /// A cache is invisible if no one can change what it holds.
    fn call_cached(&mut self, function: &Value, arguments: Arguments) -> Flow<Value> {
        let keywords = arguments.keywords.iter().map(|(_, value)| value);
        arguments
            .positional
            .iter()
            .chain(keywords)
            .try_for_each(|value| self.require_hashable(value))?;
        self.trust(CACHING);
        let result = self.call_value(function, arguments)?;
        self.split(&result, |this, result| match this.nature(result)? {
            super::globals::Nature::Mutable => {
                Err(this.unmodelled("a cache of objects that can change"))
            }
            _ => Ok(result.clone()),
        })
    }

    pub(super) fn made_attribute(&mut self, value: &Value, name: &str) -> Flow<Value> {
        match (tag::as_made(value).expect("a made object").0, name) {
            ("logging.getLogger", _) if is_listed(LOG_METHODS, name) => {
                Ok(tag::native("logging.log"))
            }
            ("property", "setter" | "deleter") => Ok(tag::method(value, name)),
            ("hypothesis.given", "hypothesis") => Ok(value.clone()),
            ("hypothesis.given", "inner_test") | ("functools.cache", "__wrapped__") => {
                Ok(value.parts()[0].clone())
            }
            _ => Err(self.no_attribute(value, name)),
        }
    }

    pub(super) fn made_method(
        &mut self,
        property: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Hook {
        let ([function], []) = arguments.bind(self, [""], [])?;
        let with_setter =
            tag::made("property", &Arguments::new([property.parts()[0].clone(), function]));
        Ok(Some(if name == "setter" { with_setter } else { property.clone() }))
    }
}
