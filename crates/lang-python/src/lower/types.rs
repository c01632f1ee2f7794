//! `type` and `isinstance`.

use floatproof_lang::builder::{Flow, Frontend, Term};

use super::guesses::Guess;
use super::names::is_listed;
use super::{Lowerer, Tag, Value, exceptions, natives, numbers, numpy, tag};

/// Each abstract type, with the builtin types that belong to it.
const ABSTRACT: [(&str, &str); 7] = [
    ("Iterable", "dict list range set str tuple"),
    ("Sized", "dict list range set str tuple"),
    ("Collection", "dict list range set str tuple"),
    ("Container", "dict list range set str tuple"),
    ("Sequence", "list range str tuple"),
    ("Mapping", "dict"),
    ("Callable", ""),
];
/// Native types that no value which is modelled here has, unless it says so.
const CONCRETE: &str = "decimal.Decimal fractions.Fraction numbers.Complex numbers.Integral \
    numbers.Number numbers.Rational numbers.Real numpy.floating numpy.generic numpy.integer \
    numpy.ndarray numpy.number pandas.DataFrame pandas.Series";

impl Lowerer<'_> {
    pub(super) fn type_of(&mut self, value: &Value) -> Flow<Value> {
        match (self.class_of(value), value.tag()) {
            (Some(class), _) => Ok(class.value()),
            (_, Some(Tag::Exception(name, _))) if exceptions::named(name).is_some() => {
                Ok(tag::native(name))
            }
            (_, tag) => tag
                .and_then(Tag::builtin_type)
                .map(tag::native)
                .ok_or_else(|| self.unmodelled_on("the type of", value)),
        }
    }

    /// Whether a value may stand beside `|` in an annotation.
    pub(super) fn is_type(&self, value: &Value) -> bool {
        match value.tag() {
            Some(Tag::Native(path)) => {
                natives::is_generic(path)
                    || path.starts_with("numpy.")
                    || is_listed(CONCRETE, path)
                    || exceptions::named(path).is_some()
            }
            tag => matches!(tag, Some(Tag::None | Tag::Class(_) | Tag::Generic)),
        }
    }

    /// What `isinstance` gives.
    pub(super) fn test_instance(&mut self, value: &Value, types: &Value) -> Flow<Value> {
        let holds = self.is_instance(value, types)?;
        if !holds && value.tag() == Some(&Tag::Float) && self.guesses.is_watching() {
            let one = self.integer(1);
            if self.is_instance(&one, types)? {
                self.hint(value, Guess::Int);
            }
        }
        Ok(tag::boolean(Term::truth(holds)))
    }

    /// The value is no choice.
    pub(super) fn is_instance(&mut self, value: &Value, types: &Value) -> Flow<bool> {
        let is_foreign = matches!(
            value.tag(),
            Some(Tag::Native(_) | Tag::Opaque(_) | Tag::Generic | Tag::Made(_)) | None
        );
        let answer = match &self.only(types)? {
            _ if is_foreign => return Err(self.unmodelled_on("the type of", value)),
            Value::Record(Tag::Tuple, all) => return self.is_any_instance(value, all),
            Value::Record(Tag::Generic, parts)
                if tag::as_native(&parts[0]) == Some("typing.Union") =>
            {
                let all: Vec<_> =
                    parts[1..]
                        .iter()
                        .map(|it| {
                            if tag::is_none(it) {
                                tag::native("types.NoneType")
                            } else {
                                it.clone()
                            }
                        })
                        .collect();
                return self.is_any_instance(value, &all);
            }
            Value::Atom(Tag::Class(class)) => {
                Some(self.class_of(value).is_some_and(|it| it.lineage.contains(&class.index)))
            }
            Value::Atom(Tag::Native(path)) => self.is_native_instance(value, path),
            _ => None,
        };
        answer.ok_or_else(|| match tag::as_native(types) {
            Some(path) => {
                self.unmodelled(format_args!("whether {} is a `{path}`", tag::described(value)))
            }
            None => self.unmodelled_on("a test against", types),
        })
    }

    fn is_any_instance(&mut self, value: &Value, all: &[Value]) -> Flow<bool> {
        for types in all {
            if self.is_instance(value, types)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_native_instance(&self, value: &Value, path: &str) -> Option<bool> {
        let class = self.class_of(value);
        if let Some(ancestor) = exceptions::named(path) {
            let mut bases = class
                .into_iter()
                .flat_map(|it| &it.natives)
                .filter_map(|base| exceptions::named(base));
            let is_native = matches!(value.tag(), Some(Tag::Exception(name, _)) if exceptions::descends(name, ancestor));
            return Some(is_native || bases.any(|base| exceptions::descends(base, ancestor)));
        }
        if path == "object"
            || class.is_some_and(|it| it.has_base(path) || path == "enum.Enum" && it.is_enum())
        {
            return Some(true);
        }
        let plain = &self.unwrapped(value);
        let kind = plain.tag().and_then(Tag::builtin_type);
        let answer = numpy::is_instance(plain, path).or_else(|| numbers::is_instance(plain, path));
        let family = path.strip_prefix("collections.abc.").or(path.strip_prefix("typing."));
        match ABSTRACT.iter().find(|(name, _)| Some(*name) == family) {
            _ if answer.is_some() => answer,
            Some((_, members)) => {
                kind.filter(|_| class.is_none()).map(|kind| is_listed(members, kind))
            }
            None if matches!(plain.tag(), Some(Tag::Numpy(_) | Tag::Number(_) | Tag::Class(_))) => {
                None
            }
            None => {
                (natives::is_builtin_type(path) || is_listed(CONCRETE, path) || path == "enum.Enum")
                    .then(|| kind == Some(path))
            }
        }
    }

    /// What `callable` gives.
    pub(super) fn is_callable(&mut self, value: &Value) -> Flow<Value> {
        self.split(value, |this, value| {
            let holds = match value.tag() {
                Some(Tag::Function(_) | Tag::Bound | Tag::Method(_) | Tag::Class(_)) => true,
                _ if this.class_of(value).is_some() => {
                    this.class_attribute(value, "__call__").is_some()
                }
                Some(tag) if tag.builtin_type().is_some() => false,
                _ => return Err(this.unmodelled_on("`callable` on", value)),
            };
            Ok(tag::boolean(Term::truth(holds)))
        })
    }
}
