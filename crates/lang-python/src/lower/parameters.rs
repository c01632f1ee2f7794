//! The kind of input for each parameter: as the user says, as it is annotated, or as guessed.

use std::rc::Rc;

use floatproof_lang::Obstacle;
use floatproof_lang::builder::Flow;
use ruff_python_ast::{self as ast, Expr};

use super::frames::Frame;
use super::functions::Syntax;
use super::guesses::Guess;
use super::inputs::Kind;
use super::workspace::Source;
use super::{Lowerer, Tag, Value, numpy, tag};

/// A string that code is unlikely to single out.
const OTHER: &str = "other";

/// A parameter of a function, or a field of a dataclass.
struct Slot<'c> {
    source: Rc<Source<'c>>,
    annotation: Option<&'c Expr>,
    default: Default<'c>,
}

enum Default<'c> {
    Missing,
    Written(&'c Expr),
    Known(Value),
}

pub(super) type Kinds = Vec<(Rc<str>, Kind)>;

impl<'c> Lowerer<'c> {
    /// The kinds of the parameters after the first few. One that keeps its default is left out.
    pub(super) fn parameter_kinds(
        &mut self,
        source: &Rc<Source<'c>>,
        syntax: Syntax<'c>,
        skipped: usize,
        prefix: &str,
    ) -> Result<Kinds, Obstacle> {
        let variadic =
            syntax.parameters().into_iter().flat_map(|it| [&it.vararg, &it.kwarg]).flatten();
        for parameter in variadic {
            self.omit(format!("`{prefix}{}` was left empty", parameter.name));
        }
        let slot = |it: &'c ast::ParameterWithDefault| {
            let default = it.default().map_or(Default::Missing, Default::Written);
            (
                it.name().as_str().into(),
                Slot { source: source.clone(), annotation: it.annotation(), default },
            )
        };
        self.slot_kinds(syntax.named().skip(skipped).map(slot).collect(), prefix)
    }

    fn slot_kinds(
        &mut self,
        slots: Vec<(Rc<str>, Slot<'c>)>,
        prefix: &str,
    ) -> Result<Kinds, Obstacle> {
        let mut kinds = Vec::new();
        for (name, slot) in slots {
            let (path, guesses) = (format!("{prefix}{name}"), self.guesses.made.len());
            let is_chosen = self.chosen_type(&path).is_some();
            match self
                .beforehand(Frame::of_module(&slot.source), |this| this.slot_kind(&slot, &path))
            {
                Ok(kind) => kinds.push((name, kind)),
                Err(obstacle) if is_chosen || matches!(slot.default, Default::Missing) => {
                    return Err(obstacle);
                }
                Err(_) => {
                    self.guesses.made.truncate(guesses);
                    self.omit(format!("`{path}` was left at its default"));
                }
            }
        }
        Ok(kinds)
    }

    /// The type that the user gave. One for this function comes before one for all.
    fn chosen_type(&self, path: &str) -> Option<&'c str> {
        let types = self.workspace.request.types;
        let find = |name: &str| {
            types.iter().rfind(|(other, _)| other == name).map(|(_, text)| text.as_str())
        };
        find(&format!("{}.{path}", self.name)).or_else(|| find(path))
    }

    fn slot_kind(&mut self, slot: &Slot<'c>, path: &str) -> Flow<Kind> {
        if let Some(text) = self.chosen_type(path) {
            return self.quoted(text, path);
        }
        let default = match slot.default {
            Default::Written(expr) if slot.annotation.is_none() || expr.is_literal_expr() => {
                self.expression(expr)?
            }
            Default::Known(ref value) => value.clone(),
            _ => Value::Unset,
        };
        let seed = match &default {
            Value::Atom(Tag::Str(text)) => Some(Guess::Options(vec![text.clone()])),
            _ if slot.annotation.is_some() => None,
            Value::Scalar(Tag::Bool, _) => Some(Guess::Bool),
            Value::Scalar(Tag::Int, _) => Some(Guess::Int),
            Value::Unset | Value::Atom(Tag::None) | Value::Scalar(Tag::Float, _) => None,
            _ => return Err(self.unmodelled_on("an input like", &default)),
        };
        if let Some(seed) = seed {
            self.guesses.seed(path, seed);
        }
        let kind = match slot.annotation {
            Some(annotation) => self.annotated(&slot.source, annotation, path)?,
            None => self.guessed(path)?,
        };
        if !tag::is_none(&default) || kind.has_none() {
            return Ok(kind);
        }
        if let Some((_, text)) = self.guesses.made.last_mut().filter(|(last, _)| last == path) {
            text.push_str(" or `None`");
        }
        Ok(Kind::Choice(vec![Kind::Fixed(default), kind]))
    }

    /// The kind of an input that no annotation describes, with a note of the guess.
    pub(super) fn guessed(&mut self, path: &str) -> Flow<Kind> {
        let kind = self.guess_for(path)?;
        if !matches!(kind, Kind::Numpy(_)) {
            self.guesses.made.push((path.into(), format!("`{}`", self.kind_text(&kind))));
        }
        Ok(kind)
    }

    fn guess_for(&mut self, path: &str) -> Flow<Kind> {
        let watched = |kind| Kind::Watched(Box::new(kind), path.into());
        Ok(match self.guesses.known.get(path).cloned() {
            None => watched(Kind::Float),
            Some(Guess::Int) => Kind::Int,
            Some(Guess::Bool) => Kind::Bool,
            Some(Guess::Options(_)) => self.options(path, false),
            Some(Guess::List(least)) => {
                let item = self.guess_for(&format!("{path}[]"))?.into();
                watched(Kind::Sequence { tag: Tag::List, item, lengths: (least, usize::MAX) })
            }
            Some(Guess::Tuple(count)) => Kind::Tuple(
                (0..count)
                    .map(|at| self.guess_for(&format!("{path}[{at}]")))
                    .collect::<Flow<_>>()?,
            ),
            Some(Guess::Array) => {
                let input = numpy::describe(&tag::native("numpy.ndarray"));
                let input = input.ok_or_else(|| self.unmodelled("an array as an input"))?;
                self.array_kind(input, path)
            }
            Some(Guess::Other(why)) => {
                return Err(self.unknown(format!("`{path}` {why}, and no such input can be made")));
            }
        })
    }

    /// A choice of the strings that a parameter is compared with. If it `is_stated` to be any
    /// string, or just one is known, another stands for the rest.
    pub(super) fn options(&mut self, path: &str, is_stated: bool) -> Kind {
        self.guesses.seed(path, Guess::Options(Vec::new()));
        let mut options = match self.guesses.known.get(path) {
            Some(Guess::Options(options)) => options.clone(),
            _ => Vec::new(),
        };
        if (is_stated || options.len() < 2) && !options.iter().any(|it| **it == *OTHER) {
            options.push(OTHER.into());
        }
        if is_stated {
            self.omit(format!(
                "`{path}` was checked only at the strings that it is compared with, and one other"
            ));
        }
        // Each is a copy of its own, so that it can be told from a string in the code.
        let option =
            |text: &Rc<str>| Kind::Watched(Kind::Fixed(tag::string(text)).into(), path.into());
        Kind::Choice(options.iter().map(option).collect())
    }

    /// An enumeration gives its members, and another class what its constructor makes.
    pub(super) fn class_kind(&mut self, index: usize, path: &str) -> Flow<Kind> {
        let class = &self.classes[index];
        if class.is_enum() && !class.members.is_empty() {
            return Ok(Kind::Choice(
                class.members.iter().map(|(member, _)| Kind::Fixed(member.clone())).collect(),
            ));
        }
        let (value, prefix) = (class.value(), format!("{path}."));
        let kinds =
            self.constructor_kinds(index, &prefix).map_err(|obstacle| self.blocked(obstacle))?;
        let name = self.classes[index].short_name();
        // The entries of a subclass stand for its own methods.
        if path != "self" && self.globals.touched.iter().any(|it| it.outline.derives_from(name)) {
            self.omit(format!("the subclasses of `{name}` were not checked as `{path}`"));
        }
        if self.classes[index].fields.is_none() {
            self.trust("An object is as its constructor made it.");
        }
        Ok(Kind::Record(value, kinds))
    }

    pub(super) fn constructor_kinds(
        &mut self,
        index: usize,
        prefix: &str,
    ) -> Result<Kinds, Obstacle> {
        let (class, init) = (&self.classes[index], self.inherited(index, 0, "__init__"));
        let refusal = Obstacle {
            reason: format!("no input of type `{}` can be made", class.short_name()),
            span: self.b.span,
        };
        if let Some(code) = init.as_ref().and_then(|init| self.code_of(init)) {
            if code.signature.positional_only > 1 {
                return Err(refusal);
            }
            return self.parameter_kinds(&code.source, code.syntax, 1, prefix);
        }
        let is_derived = init
            .as_ref()
            .is_some_and(|init| matches!(tag::as_made(init), Some(("dataclasses.__init__", _))));
        let Some(fields) =
            class.fields.as_ref().filter(|_| is_derived || class.has_base("typing.NamedTuple"))
        else {
            return if init.is_none() && !class.is_enum() { Ok(Vec::new()) } else { Err(refusal) };
        };
        let slots = fields.iter().filter(|field| field.is_given).map(|field| {
            let default = match (&field.default, &field.factory) {
                (_, Some(factory)) => Default::Known(factory.clone()),
                (Value::Unset, _) => Default::Missing,
                (value, _) => Default::Known(value.clone()),
            };
            let (source, annotation) = field.annotation.clone().unzip();
            (
                field.name.clone(),
                Slot {
                    source: source.unwrap_or_else(|| class.source.clone()),
                    annotation,
                    default,
                },
            )
        });
        self.slot_kinds(slots.collect(), prefix)
    }
}
