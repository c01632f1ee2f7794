//! The kinds of input that annotations stand for.

use std::rc::Rc;

use floatproof_lang::builder::Flow;
use floatproof_num::Comparison;
use ruff_python_ast::Expr;

use super::frames::{self, Context, Frame};
use super::inputs::{Constraint, Kind};
use super::names::is_listed;
use super::workspace::Source;
use super::{Lowerer, Tag, Value, numpy, tag};

const SEQUENCES: &str = "Collection Iterable List MutableSequence Sequence list";
const REALS: &str = "numbers.Number numbers.Real typing.SupportsFloat";
const BOUNDS: [(&str, Comparison); 4] = [
    ("gt", Comparison::Greater),
    ("ge", Comparison::GreaterEqual),
    ("lt", Comparison::Less),
    ("le", Comparison::LessEqual),
];
/// How deeply types may nest, which a recursive one does without end.
const MAX_DEPTH: usize = 12;

/// What a name means in an annotation, by custom, if the module does not say.
pub(super) fn customary(name: &str) -> Option<Value> {
    let module = match name {
        "np" | "numpy" => return Some(tag::native("numpy")),
        "NDArray" => "numpy.typing",
        _ if is_listed(
            "Annotated Any Iterable List Literal Optional Sequence Tuple Union",
            name,
        ) =>
        {
            "typing"
        }
        _ if is_listed("Ge Gt Interval Le Len Lt MaxLen MinLen MultipleOf", name) => {
            "annotated_types"
        }
        _ => return None,
    };
    Some(tag::native(&format!("{module}.{name}")))
}

impl<'c> Lowerer<'c> {
    pub(super) fn annotated(
        &mut self,
        source: &Rc<Source<'c>>,
        annotation: &'c Expr,
        path: &str,
    ) -> Flow<Kind> {
        let frame = Frame { kind: frames::Kind::Annotation, ..Frame::of_module(source) };
        self.within(Context::new(frame), |this| {
            let value = this.expression(annotation)?;
            this.at(annotation).kind_of(&value, path)
        })
    }

    /// The kind that a type in a string stands for, with the names of the present module.
    pub(super) fn quoted(&mut self, text: &str, path: &str) -> Flow<Kind> {
        let expr = self
            .workspace
            .fragment(text)
            .ok_or_else(|| self.unknown(format!("`{text}` is no type")))?;
        let frame = Frame {
            kind: frames::Kind::Annotation,
            base: None,
            ..Frame::of_module(&self.context.frame.source)
        };
        self.within(Context::new(frame), |this| {
            let value = this.expression(expr)?;
            this.kind_of(&value, path)
        })
    }

    pub(super) fn kind_of(&mut self, annotation: &Value, path: &str) -> Flow<Kind> {
        self.b.charge(64)?;
        if path.matches(['.', '[']).count() > MAX_DEPTH {
            return Err(self.unknown("a type contains itself, or is nested too deeply"));
        }
        if let Some(input) = numpy::describe(annotation) {
            return Ok(self.array_kind(input, path));
        }
        let (origin, arguments) = match annotation {
            Value::Record(Tag::Generic, parts) => (&parts[0], &parts[1..]),
            _ => (annotation, &[][..]),
        };
        match origin {
            Value::Atom(Tag::None) => Ok(Kind::Fixed(tag::none())),
            Value::Atom(Tag::Str(text)) => self.quoted(text, path),
            Value::Atom(Tag::Class(class)) => self.class_kind(class.index, path),
            Value::Atom(Tag::Native(name)) => self.native_kind(name, arguments, path),
            _ if matches!(tag::as_made(annotation), Some(("typing.TypeVar", _))) => {
                self.guessed(path)
            }
            _ => Err(self.unmodelled_on("an annotation that is", annotation)),
        }
    }

    pub(super) fn array_kind(&mut self, input: numpy::Input, path: &str) -> Kind {
        self.guesses.made.extend(input.guess().map(|guess| (path.into(), guess)));
        Kind::Numpy(input)
    }

    fn native_kind(&mut self, name: &str, arguments: &[Value], path: &str) -> Flow<Kind> {
        let short =
            name.strip_prefix("typing.").or(name.strip_prefix("collections.abc.")).unwrap_or(name);
        Ok(match (short, arguments) {
            ("float", []) => Kind::Float,
            ("int" | "SupportsIndex" | "numbers.Integral", []) => Kind::Int,
            ("bool", []) => Kind::Bool,
            ("str", []) => self.options(path, true),
            ("Any" | "object", []) => self.guessed(path)?,
            (_, []) if is_listed(REALS, name) => {
                self.guesses.made.push((path.into(), "`float`".into()));
                Kind::Float
            }
            ("Final", [inner]) => self.kind_of(inner, path)?,
            ("Optional", [inner]) => self.union(&[tag::none(), inner.clone()], path)?,
            ("Union", [_, ..]) => self.union(arguments, path)?,
            ("Literal", [_, ..]) => {
                Kind::Choice(arguments.iter().cloned().map(Kind::Fixed).collect())
            }
            ("Annotated", [inner, notes @ ..]) => {
                let kind = self.kind_of(inner, path)?;
                notes.iter().try_fold(kind, |kind, note| self.refined(kind, note))?
            }
            ("tuple" | "Tuple", [] | [_, Value::Atom(Tag::Ellipsis)]) => {
                self.sequence(Tag::Tuple, arguments.first(), path)?
            }
            ("tuple" | "Tuple", _) => {
                let item = |(at, item)| self.kind_of(item, &format!("{path}[{at}]"));
                Kind::Tuple(arguments.iter().enumerate().map(item).collect::<Flow<_>>()?)
            }
            (_, [] | [_]) if is_listed(SEQUENCES, short) => {
                self.sequence(Tag::List, arguments.first(), path)?
            }
            _ => return Err(self.unknown(format!("no input of type `{name}` can be made"))),
        })
    }

    fn sequence(&mut self, tag: Tag, item: Option<&Value>, path: &str) -> Flow<Kind> {
        let path = format!("{path}[]");
        let item = match item {
            Some(item) => self.kind_of(item, &path)?,
            None => self.guessed(&path)?,
        };
        Ok(Kind::Sequence { tag, item: item.into(), lengths: (0, usize::MAX) })
    }

    /// The members of which no input can be made are left out, and that is said.
    fn union(&mut self, members: &[Value], path: &str) -> Flow<Kind> {
        let (mut options, mut refusal) = (Vec::new(), None);
        for member in members {
            let frame = Frame {
                kind: frames::Kind::Annotation,
                ..Frame::of_module(&self.context.frame.source)
            };
            match self.beforehand(frame, |this| this.kind_of(member, path)) {
                Ok(Kind::Choice(more)) => options.extend(more),
                Ok(option) => options.push(option),
                Err(obstacle) => refusal = Some(obstacle),
            }
        }
        match refusal {
            Some(obstacle) if options.is_empty() => return Err(self.blocked(obstacle)),
            Some(obstacle) => self
                .omit(format!("some types of `{path}` were not checked, as {}", obstacle.reason)),
            None => {}
        }
        Ok(Kind::Choice(options))
    }

    /// A kind with what one note of `Annotated` says of it.
    fn refined(&mut self, kind: Kind, note: &Value) -> Flow<Kind> {
        let Some((name, arguments)) = tag::as_made(note)
            .and_then(|(name, it)| Some((name.strip_prefix("annotated_types.")?, it)))
        else {
            return if tag::is_string(note) {
                Ok(kind)
            } else {
                Err(self.unmodelled_on("a note that is", note))
            };
        };
        let lower = name.to_lowercase();
        let constraints = match (name, BOUNDS.iter().find(|(other, _)| *other == lower)) {
            (_, Some(&(_, comparison))) => {
                let ([bound], []) = arguments.bind(self, [&lower], [])?;
                vec![Constraint::Bound(comparison, bound)]
            }
            ("Interval", _) => {
                let ([], bounds) = arguments.bind(self, [], ["*gt", "*ge", "*lt", "*le"])?;
                let stated = BOUNDS.iter().zip(bounds).filter_map(|((_, it), bound)| {
                    Some((*it, bound.filter(|it| !tag::is_none(it))?))
                });
                stated.map(|(comparison, bound)| Constraint::Bound(comparison, bound)).collect()
            }
            ("Len" | "MinLen" | "MaxLen", _) => {
                let names = if name == "MaxLen" {
                    ["max_length", "min_length"]
                } else {
                    ["min_length", "max_length"]
                };
                let ([], mut ends) = arguments.bind(self, [], names)?;
                if name == "MaxLen" {
                    ends.reverse();
                }
                let [least, most] =
                    ends.map(|end| usize::try_from(self.known_integer(&end?)?).ok());
                vec![Constraint::Length(least.unwrap_or(0), most.unwrap_or(usize::MAX))]
            }
            ("MultipleOf", _) => {
                let ([factor], []) = arguments.bind(self, ["multiple_of"], [])?;
                vec![Constraint::Predicate(
                    self.call_with(&tag::native("annotated_types._divides"), [factor])?,
                )]
            }
            ("Predicate", _) => {
                arguments.bind(self, ["func"], [])?.0.map(Constraint::Predicate).into()
            }
            _ => Vec::new(),
        };
        Ok(constraints.iter().fold(kind, Kind::under))
    }
}
