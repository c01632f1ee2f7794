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

/// Whether a function of `logging`, or a method of a logger, takes these arguments.
fn is_logged(name: &str, arguments: &Arguments) -> bool {
    let is_option = |key| is_listed("exc_info extra stack_info stacklevel", key);
    let has_options = arguments.keywords.iter().all(|(key, _)| is_option(key));
    match (name, &arguments.positional[..]) {
        ("basicConfig", []) => true,
        ("addHandler" | "setLevel", [_]) => arguments.keywords.is_empty(),
        ("log", [level, _, ..]) => {
            has_options && matches!(level.tag(), Some(Tag::Int | Tag::Native(_)))
        }
        ("critical" | "debug" | "error" | "exception" | "info" | "warning", [_, ..]) => has_options,
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn call_inert(&mut self, path: &str, arguments: &Arguments) -> Hook {
        let is_plain = arguments.keywords.is_empty();
        let result = match (path, &arguments.positional[..]) {
            _ if path.starts_with("math.")
                || path.starts_with("numpy.") && exceptions::named(path).is_none() =>
            {
                return Ok(None);
            }
            ("print", _) => self.print(arguments)?,
            ("warnings.warn", _) if !self.some_module(|it| it.is_strict) => self.warn(arguments)?,
            ("warnings.catch_warnings", _) if arguments.keyword("action").is_some() => {
                return Ok(None);
            }
            ("warnings.simplefilter" | "warnings.filterwarnings", [action, ..])
                if tag::as_str(action).is_some_and(|it| it != "error") =>
            {
                tag::none()
            }
            _ if path.strip_prefix("logging.").is_some_and(|name| is_logged(name, arguments)) => {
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

    fn print(&mut self, arguments: &Arguments) -> Flow<Value> {
        for (name, value) in &arguments.keywords {
            let fits = match &**name {
                "file" => matches!(tag::as_native(value), Some("sys.stdout" | "sys.stderr")),
                "sep" | "end" => self
                    .b
                    .alternatives(value)
                    .iter()
                    .all(|it| tag::is_string(it) || tag::is_none(it)),
                name => name == "flush",
            };
            if !fits {
                return Err(self.unmodelled(format_args!("`print` with this `{name}`")));
            }
        }
        arguments.positional.iter().try_for_each(|value| self.shown(value).map(drop))?;
        Ok(self.output())
    }

    fn warn(&mut self, arguments: &Arguments) -> Flow<Value> {
        let ([_], [category, _]) = arguments.bind(self, ["message"], ["category", "stacklevel"])?;
        let is_warning = |path: &str| {
            exceptions::named(path).is_some_and(|it| exceptions::descends(it, "Warning"))
        };
        let fits = category.is_none_or(|category| match category.tag() {
            Some(Tag::Native(path)) => path.ends_with("Warning"),
            Some(Tag::Class(class)) => {
                self.classes[class.index].natives.iter().any(|base| is_warning(base))
            }
            _ => tag::is_none(&category),
        });
        if fits { Ok(self.output()) } else { Err(self.unmodelled("this category of warning")) }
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
        if self.nature(function)? == super::globals::Nature::Mutable {
            return Err(self.unmodelled("a cached function that holds objects which can change"));
        }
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
                Ok(tag::native(&format!("logging.{name}")))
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
