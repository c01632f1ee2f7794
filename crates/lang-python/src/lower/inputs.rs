//! Makes the inputs of a function from descriptions of them.

use std::rc::Rc;

use floatproof_ir::Scalar;
use floatproof_lang::Layout;
use floatproof_lang::builder::{Flow, Frontend, Tag as _};
use floatproof_num::{Comparison, Context};

use super::unwind::Role;
use super::{Arguments, Lowerer, Tag, Value, numpy, tag};

/// The lengths at which an input of any length is checked.
pub(super) const LENGTHS: [usize; 6] = [0, 1, 2, 3, 4, 8];
/// The dimension that all lists share.
const LIST_LENGTH: &str = "n";
/// The objects that stand for an input until all parameters are declared.
const TO_CONSTRUCT: &str = "floatproof._construct";
const TO_TEST: &str = "floatproof._test";

/// A set of values for a parameter to range over.
#[derive(Clone)]
pub(super) enum Kind {
    Float,
    Int,
    Bool,
    Fixed(Value),
    Choice(Vec<Self>),
    Tuple(Vec<Self>),
    /// With its least and greatest length.
    Sequence {
        tag: Tag,
        item: Box<Self>,
        lengths: (usize, usize),
    },
    /// What a class makes of these keyword arguments.
    Record(Value, Vec<(Rc<str>, Self)>),
    Numpy(numpy::Input),
    Constrained(Box<Self>, Constraint),
    /// One whose uses may improve the guess for this path.
    Watched(Box<Self>, String),
}

#[derive(Clone)]
pub(super) enum Constraint {
    Bound(Comparison, Value),
    Length(usize, usize),
    Predicate(Value),
}

impl Kind {
    /// Those of its values that meet a constraint. `None` meets any.
    pub fn under(self, constraint: &Constraint) -> Self {
        match (self, constraint) {
            (Self::Choice(options), _) => {
                Self::Choice(options.into_iter().map(|it| it.under(constraint)).collect())
            }
            (kind, _) if kind.has_none() => kind,
            (Self::Sequence { tag, item, lengths }, &Constraint::Length(least, most)) => {
                Self::Sequence { tag, item, lengths: (lengths.0.max(least), lengths.1.min(most)) }
            }
            (Self::Constrained(kind, other), Constraint::Length(..)) => {
                Self::Constrained(kind.under(constraint).into(), other)
            }
            (kind, _) => Self::Constrained(kind.into(), constraint.clone()),
        }
    }

    pub fn has_none(&self) -> bool {
        match self {
            Self::Choice(options) => options.iter().any(Self::has_none),
            _ => matches!(self, Self::Fixed(value) if tag::is_none(value)),
        }
    }
}

/// The lengths of one instance.
pub(super) struct Sizes {
    /// A position in [`LENGTHS`].
    round: usize,
    /// Each open dimension with its length.
    pub chosen: Vec<(String, usize)>,
}

impl Sizes {
    pub fn new(round: usize) -> Self {
        Self { round, chosen: Vec::new() }
    }

    pub fn label(&self) -> String {
        self.chosen
            .iter()
            .map(|(name, length)| format!("{name} = {length}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Lowerer<'_> {
    /// Says what the instances leave out.
    pub(super) fn omit(&mut self, clause: String) {
        if !self.omissions.contains(&clause) {
            self.omissions.push(clause);
        }
    }

    /// The length of an open dimension in this instance. From the third instance on dimensions
    /// differ, so that code which confuses two of them fails.
    pub(super) fn length(&mut self, dimension: &str) -> usize {
        let Sizes { round, chosen } = &mut self.sizes;
        if let Some((_, length)) = chosen.iter().find(|(name, _)| name == dimension) {
            return *length;
        }
        let length = match (*round, chosen.len()) {
            (0 | 1, _) | (_, 0) => LENGTHS[*round],
            (round, others) => 1 + (LENGTHS[round] + others - 1) % 4,
        };
        chosen.push((dimension.into(), length));
        length
    }

    /// The length that the request asks of the sequence at a path.
    fn given_length(&self, path: &str) -> Option<usize> {
        let given = self.workspace.request.lengths.iter().find(|(other, _)| other == path);
        given.map(|(_, length)| *length)
    }

    /// Gives a dimension that has no length yet the one that the request asks of a path.
    pub(super) fn pin_length(&mut self, dimension: &str, path: &str) {
        let is_open = self.sizes.chosen.iter().all(|(name, _)| name != dimension);
        let given = self.given_length(path).filter(|_| is_open);
        self.sizes.chosen.extend(given.map(|length| (dimension.into(), length)));
    }

    /// Adds the parameters of an input. Its objects are made later, by [`Self::construct`].
    pub(super) fn declare(&mut self, kind: &Kind, path: &str) -> Flow<(Value, Layout)> {
        self.b.charge(1)?;
        match kind {
            Kind::Float => {
                Ok(self.declare_scalar(Tag::Float, Scalar::Number(Context::BINARY64), path))
            }
            Kind::Int => Ok(self.declare_scalar(Tag::Int, Scalar::Number(Context::INTEGER), path)),
            Kind::Bool => Ok(self.declare_scalar(Tag::Bool, Scalar::Bool, path)),
            Kind::Fixed(value) => match self.literal_text(value) {
                Some(text) => Ok((value.clone(), Layout::Fixed(text))),
                None => Err(self.unmodelled_on("a literal that is", value)),
            },
            Kind::Choice(options) => {
                let options = options
                    .iter()
                    .map(|option| self.declare(option, path))
                    .collect::<Flow<Vec<_>>>()?;
                let is_plain = options.iter().all(|(_, layout)| matches!(layout, Layout::Fixed(_)));
                self.b
                    .choose(&if is_plain { path.into() } else { format!("type({path})") }, &options)
            }
            Kind::Tuple(items) => self.declare_items(Tag::Tuple, items.iter(), path),
            Kind::Sequence { tag, item, lengths: (least, most) } => {
                if least < most {
                    self.numpy.see_sequence();
                }
                let open = match self.given_length(path) {
                    Some(given) => given,
                    None if least < most => self.length(LIST_LENGTH),
                    None => *least,
                };
                if least > most {
                    return Err(self.b.reject());
                }
                let length = open.clamp(*least, *most);
                self.b.charge(length)?;
                self.declare_items(tag.clone(), std::iter::repeat_n(&**item, length), path)
            }
            Kind::Record(class, fields) => self.declare_record(class, fields, path),
            Kind::Numpy(input) => numpy::make(self, input, path),
            Kind::Constrained(kind, constraint) => {
                let (value, layout) = self.declare(kind, path)?;
                Ok((self.constrained(value, constraint)?, layout))
            }
            Kind::Watched(kind, key) => {
                self.declare(kind, path).inspect(|(value, _)| self.guesses.watch(value, key))
            }
        }
    }

    fn declare_scalar(&mut self, tag: Tag, scalar: Scalar, path: &str) -> (Value, Layout) {
        let term = self.b.input(path, scalar);
        let (type_name, position) = (tag.name(), self.b.position(term).expect("a parameter"));
        let layout = if tag == Tag::Bool {
            Layout::Truth { type_name, position }
        } else {
            Layout::Number { type_name, position }
        };
        (Value::Scalar(tag, term), layout)
    }

    fn declare_items<'k>(
        &mut self,
        tag: Tag,
        kinds: impl Iterator<Item = &'k Kind>,
        path: &str,
    ) -> Flow<(Value, Layout)> {
        let item = |(at, kind)| self.declare(kind, &format!("{path}[{at}]"));
        let (values, items): (Vec<_>, _) = kinds.enumerate().map(item).collect::<Flow<_>>()?;
        let value = if tag == Tag::List { self.list(values) } else { tag::tuple(values) };
        Ok((value, Layout::Sequence { type_name: tag.name(), items }))
    }

    fn declare_record(
        &mut self,
        class: &Value,
        kinds: &[(Rc<str>, Kind)],
        path: &str,
    ) -> Flow<(Value, Layout)> {
        let (mut arguments, mut fields) = (Arguments::new([class.clone()]), Vec::new());
        for (name, kind) in kinds {
            let (value, layout) = self.declare(kind, &format!("{path}.{name}"))?;
            arguments.keywords.push((name.clone(), value));
            fields.push((name.to_string(), layout));
        }
        let type_name = class.tag().map(Tag::name).unwrap_or_default();
        Ok((tag::made(TO_CONSTRUCT, &arguments), Layout::Record { type_name, fields }))
    }

    /// A bound on numbers goes straight to the precondition. The rest is tested later.
    fn constrained(&mut self, value: Value, constraint: &Constraint) -> Flow<Value> {
        let predicate = match constraint {
            Constraint::Bound(comparison, bound) => {
                let inner = std::iter::successors(Some(&value), |it| {
                    matches!(tag::as_made(it), Some((TO_TEST, _))).then(|| &it.parts()[0])
                });
                let inner = inner.last().unwrap_or(&value);
                let numbers = match inner.tag() {
                    Some(Tag::Numpy(_)) => numpy::elements(self, inner)?,
                    _ if tag::is_number(inner) => vec![inner.clone()],
                    _ => return Err(self.unmodelled_on("a bound on", inner)),
                };
                for number in numbers {
                    let holds = self.holds(*comparison, &number, bound)?;
                    match self.b.known_truth(holds) {
                        Some(false) => {
                            return Ok(tag::made(
                                TO_TEST,
                                &Arguments::new([value, tag::native("floatproof._never")]),
                            ));
                        }
                        _ => self.b.require(holds),
                    }
                }
                return Ok(value);
            }
            Constraint::Length(least, most) => {
                let ends = [least, most].map(|&end| self.integer(end.min(1 << 40) as i64));
                self.call_with(&tag::native("annotated_types._has_length"), ends)?
            }
            Constraint::Predicate(predicate) => predicate.clone(),
        };
        Ok(tag::made(TO_TEST, &Arguments::new([value, predicate])))
    }

    /// Runs the constructors and predicates within an input. What they refuse is not covered.
    pub(super) fn construct(&mut self, value: &Value) -> Flow<Value> {
        if !self.is_pending(value) {
            return Ok(value.clone());
        }
        self.split(value, |this, value| match (tag::as_made(value), value) {
            (Some((TO_CONSTRUCT, Arguments { positional, mut keywords })), _) => {
                for (_, field) in &mut keywords {
                    *field = this.construct(field)?;
                }
                this.guarded(Role::Reject, |this| {
                    this.call_value(&positional[0], Arguments { positional: Vec::new(), keywords })
                })
            }
            (Some(_), _) => {
                let inner = this.construct(&value.parts()[0])?;
                let answer = this.guarded(Role::Reject, |this| {
                    this.call_with(&value.parts()[1], [inner.clone()])
                })?;
                let holds = this.truth(&answer)?;
                this.b.assume(holds).map(|()| inner)
            }
            (_, Value::Reference(Tag::List, cell)) => {
                let contents = this.construct(&this.b.load(*cell))?;
                this.b.store(*cell, contents);
                Ok(value.clone())
            }
            (_, Value::Record(tag, parts)) => Ok(Value::record(
                tag.clone(),
                parts.iter().map(|part| this.construct(part)).collect::<Flow<Vec<_>>>()?,
            )),
            _ => Ok(value.clone()),
        })
    }

    fn is_pending(&self, value: &Value) -> bool {
        match value {
            Value::Record(Tag::Made(_), _) => true,
            Value::Reference(Tag::List, cell) => self.is_pending(&self.b.load(*cell)),
            Value::Choice(options) => options.iter().any(|(_, option)| self.is_pending(option)),
            _ => value.parts().iter().any(|part| self.is_pending(part)),
        }
    }

    /// A guessed kind as an annotation.
    pub(super) fn kind_text(&self, kind: &Kind) -> String {
        let listed = |kinds: &[Kind]| {
            kinds.iter().map(|kind| self.kind_text(kind)).collect::<Vec<_>>().join(", ")
        };
        match kind {
            Kind::Float => "float".into(),
            Kind::Int => "int".into(),
            Kind::Bool => "bool".into(),
            Kind::Fixed(value) | Kind::Record(value, _) => {
                self.literal_text(value).unwrap_or_default()
            }
            Kind::Choice(options) => format!("Literal[{}]", listed(options)),
            Kind::Tuple(items) => format!("tuple[{}]", listed(items)),
            Kind::Sequence { item, .. } => format!("list[{}]", self.kind_text(item)),
            Kind::Numpy(_) => "numpy.ndarray".into(),
            Kind::Constrained(kind, _) | Kind::Watched(kind, _) => self.kind_text(kind),
        }
    }
}
