//! What annotations say of arrays, and the sizes that their names stand for.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::array::{ANY_DTYPE, Array, Axis, Shape};
use super::dim::{Dim, Symbol};
use super::rules::{Rules, Topic};
use super::value::Value;
use crate::dtype::{Dtype, Kind};
use crate::jaxtyping::{self, Family, Size, Term};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    Any,
    /// A Python number, or another value that has no sizes to name.
    Plain(Value),
    Array(Family, Vec<jaxtyping::Axis>),
    Tuple(Vec<Type>),
    Object(usize),
}

/// A name stands for one axis, a `*name` for several, and a `{name}` for an argument's value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Bindings(BTreeMap<String, Shape>);

fn any_axes() -> Vec<jaxtyping::Axis> {
    vec![jaxtyping::Axis { size: Size::Many(None), broadcasts: false }]
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Type(inner) => Self::clone(inner),
            Value::Class(class) => Self::Object(*class),
            Value::Outside(name) => match &**name {
                "builtins.int" => Self::Plain(Value::INT),
                "builtins.float" => Self::Plain(Value::FLOAT),
                "builtins.bool" => Self::Plain(Value::Bool(None)),
                "numpy.random.Generator" => Self::Plain(Value::Outside("numpy.random".into())),
                "numpy.ndarray" | "numpy.typing.NDArray" => Self::Array(ANY_DTYPE, any_axes()),
                name => {
                    scalar_family(name).map_or(Self::Any, |dtype| Self::Array(dtype, Vec::new()))
                }
            },
            _ => Self::Any,
        }
    }

    /// One type or `None` counts as that type.
    pub fn union(members: &[Value]) -> Self {
        match members {
            [only, Value::None] | [Value::None, only] => Self::of(only),
            _ => Self::Any,
        }
    }

    /// `name[index]`. Fails, with the reason, on axes that jaxtyping refuses.
    pub fn subscript(name: &str, index: &Value) -> Result<Self, &'static str> {
        let items = index.items().unwrap_or_else(|| Rc::new([index.clone()]));
        let name = name
            .strip_prefix("typing_extensions.")
            .or(name.strip_prefix("typing."))
            .unwrap_or(name);
        Ok(match (name, &items[..]) {
            ("Optional" | "Final", [inner]) | ("Annotated", [inner, ..]) => Self::of(inner),
            ("Union", members) => Self::union(members),
            ("Literal", [value @ Value::Int(_)]) => Self::Plain(value.clone()),
            ("Tuple" | "builtins.tuple", items) if is_plain_list(items) => {
                Self::Tuple(items.iter().map(Self::of).collect())
            }
            ("numpy.dtype", [scalar]) => Self::Plain(Value::Dtype(Self::of(scalar).family())),
            ("numpy.typing.NDArray", [scalar]) => {
                Self::Array(Self::of(scalar).family(), any_axes())
            }
            ("numpy.ndarray", [shape, dtype]) => {
                Self::Array(Self::of(dtype).family(), Self::of(shape).tuple_axes())
            }
            (_, [array, Value::Text(axes)])
                if let Some(dtype) = name.strip_prefix("jaxtyping.") =>
            {
                Self::jaxtyping(dtype, array, jaxtyping::axes(axes)?)
            }
            _ => scalar_family(name).map_or(Self::Any, |dtype| Self::Array(dtype, Vec::new())),
        })
    }

    /// Arrays of other libraries promote differently, and have other methods.
    fn jaxtyping(name: &str, array: &Value, mut axes: Vec<jaxtyping::Axis>) -> Self {
        let (Some(outer), Self::Array(inner, rest)) = (Family::from_name(name), Self::of(array))
        else {
            return Self::Any;
        };
        if rest != any_axes() {
            axes.extend(rest);
        }
        let narrower = outer == ANY_DTYPE || inner.exact().is_some();
        Self::Array(if narrower { inner } else { outer }, axes)
    }

    fn family(&self) -> Family {
        match self {
            Self::Array(family, _) | Self::Plain(Value::Dtype(family)) => *family,
            _ => ANY_DTYPE,
        }
    }

    /// The axes of `tuple[int, Literal[3]]`.
    fn tuple_axes(&self) -> Vec<jaxtyping::Axis> {
        let Self::Tuple(items) = self else { return any_axes() };
        let size = |item: &Self| match item {
            Self::Plain(Value::Int(Dim::Fixed(size))) => Size::One(Term::Fixed(*size)),
            _ => Size::Any,
        };
        items.iter().map(|item| jaxtyping::Axis { size: size(item), broadcasts: false }).collect()
    }

    /// Whether it says so little that a function's body may tell more.
    pub fn is_vague(&self) -> bool {
        match self {
            Self::Array(family, axes) => *family == ANY_DTYPE && *axes == any_axes(),
            Self::Tuple(items) => items.iter().all(Self::is_vague),
            _ => *self == Self::Any,
        }
    }

    /// The names of its axes, as [`Bindings`] spells them.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Array(_, axes) => axes.iter().filter_map(name).collect(),
            Self::Tuple(items) => items.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }

    pub fn parts(&self) -> usize {
        match self {
            Self::Array(_, axes) => axes.len(),
            Self::Tuple(items) => 1 + items.iter().map(Self::parts).sum::<usize>(),
            _ => 1,
        }
    }
}

/// Not `tuple[int, ...]` or `tuple[*Ts]`, whose lengths vary.
fn is_plain_list(items: &[Value]) -> bool {
    !items.contains(&Value::Ellipsis) && items != [Value::Unknown]
}

fn scalar_family(name: &str) -> Option<Family> {
    match name.strip_prefix("numpy.")? {
        "floating" => Some(Family::Kinds(Kind::Float, Kind::Float)),
        "integer" => Some(Family::Kinds(Kind::Unsigned, Kind::Signed)),
        "signedinteger" => Some(Family::Kinds(Kind::Signed, Kind::Signed)),
        "unsignedinteger" => Some(Family::Kinds(Kind::Unsigned, Kind::Unsigned)),
        "complexfloating" => Some(Family::Kinds(Kind::Complex, Kind::Complex)),
        "inexact" => Some(Family::Kinds(Kind::Float, Kind::Complex)),
        name => Dtype::from_attribute(name).map(Family::Exactly),
    }
}

/// An axis that may broadcast says nothing certain about its name.
fn name(axis: &jaxtyping::Axis) -> Option<String> {
    match &axis.size {
        _ if axis.broadcasts => None,
        Size::One(Term::Named(name)) => Some(name.clone()),
        Size::Many(Some(name)) => Some(format!("*{name}")),
        _ => None,
    }
}

impl Bindings {
    /// Gives a symbol to each name that has no size yet.
    pub fn declare(&mut self, names: Vec<String>, scope: u32, declared: bool) {
        for name in names {
            let symbol = Symbol { name: name.trim_start_matches('*').into(), scope, declared };
            let axis = match name.starts_with('*') {
                true => Axis::Many(Some(symbol)),
                false => Axis::One(Dim::symbol(symbol)),
            };
            self.0.entry(name).or_insert(Shape::new(vec![axis]));
        }
    }

    pub fn set_argument(&mut self, name: &str, value: &Value) {
        if let Value::Int(dim) = value {
            self.0.insert(format!("{{{name}}}"), Shape::of([dim.clone()]));
        }
    }

    fn dim(&self, term: &Term) -> Dim {
        let bound = |name: &str| self.0.get(name).map_or(Dim::Unknown, Shape::size);
        match term {
            Term::Fixed(size) => Dim::Fixed(*size),
            Term::Named(name) => bound(name),
            Term::Argument(name) => bound(&format!("{{{name}}}")),
            Term::Binary(left, op, right) => self.dim(left).apply(*op, &self.dim(right)),
        }
    }

    pub fn shape(&self, axes: &[jaxtyping::Axis]) -> Shape {
        let part = |axis: &jaxtyping::Axis| match &axis.size {
            Size::One(term) if !axis.broadcasts => Shape::of([self.dim(term)]),
            Size::One(_) | Size::Any => Shape::of([Dim::Unknown]),
            Size::Many(_) => name(axis)
                .and_then(|name| self.0.get(&name).cloned())
                .unwrap_or_else(Shape::unknown),
        };
        axes.iter().fold(Shape::default(), |shape, axis| shape.then(&part(axis)))
    }

    /// What is known of a value of that type.
    pub fn value(&self, declared: &Type) -> Value {
        match declared {
            Type::Any => Value::Unknown,
            Type::Plain(value) => value.clone(),
            Type::Array(dtype, axes) => Array::new(self.shape(axes), *dtype).into(),
            Type::Tuple(items) => Value::tuple(items.iter().map(|item| self.value(item))),
            Type::Object(class) => Value::Object(*class, Rc::default()),
        }
    }

    /// Takes the sizes of names that have none yet from a shape.
    fn learn(&mut self, axes: &[jaxtyping::Axis], shape: &Shape) {
        let is_single = |axis: &&jaxtyping::Axis| !matches!(axis.size, Size::Many(_));
        let front = axes.iter().take_while(is_single).zip(shape.leading());
        let back = axes.iter().rev().take_while(is_single).zip(shape.trailing());
        let (front, back): (Vec<_>, Vec<_>) = (front.collect(), back.collect());
        let mut found = Vec::new();
        if front.len() + back.len() + 1 == axes.len()
            && let Some(middle) = shape.axes().get(front.len()..shape.axes().len() - back.len())
        {
            found.push((&axes[front.len()], Shape::new(middle.to_vec())));
        }
        found.extend(
            front.into_iter().chain(back).map(|(axis, dim)| (axis, Shape::of([dim.clone()]))),
        );
        for (axis, part) in found.into_iter().filter(|(_, part)| part.is(part)) {
            if let Some(name) = name(axis) {
                self.0.entry(name).or_insert(part);
            }
        }
    }

    /// Reports where `value`, which messages call `subject`, contradicts its annotation.
    pub fn conform(&mut self, rules: &mut Rules, subject: &str, declared: &Type, value: &Value) {
        match (declared, value) {
            (Type::Tuple(types), Value::Tuple(items)) if types.len() == items.len() => {
                for (at, (declared, item)) in types.iter().zip(items.iter()).enumerate() {
                    self.conform(rules, &format!("item {at} of {subject}"), declared, item);
                }
            }
            (Type::Array(dtype, axes), Value::Array(array)) => {
                let before = self.clone();
                self.learn(axes, &array.shape);
                if rules.shapes_differ(&self.shape(axes), &array.shape) {
                    let (found, expected) = (&array.shape, before.describe(axes));
                    let message =
                        format!("{subject} has shape {found}, but is annotated {expected}");
                    rules.error(Topic::Shape, message);
                    *self = before;
                }
                if dtype.excludes(array.dtype) {
                    let message = format!("{subject} is {}, but is annotated {dtype}", array.dtype);
                    rules.error(Topic::Precision, message);
                }
            }
            _ => {}
        }
    }

    /// Only a result is held to `float` or `int`: such a parameter often takes arrays too.
    pub fn conform_result(&mut self, rules: &mut Rules, declared: &Type, value: &Value) {
        if let (Type::Plain(plain), Value::Array(array)) = (declared, value)
            && plain.weak_kind().is_some()
            && array.shape.min_rank() > 0
        {
            let shape = &array.shape;
            rules.error(
                Topic::Shape,
                format!("the result has shape {shape}, but is annotated as one number"),
            );
        }
        self.conform(rules, "the result", declared, value);
    }

    /// The axes by their own names, and then by their sizes if that says more.
    fn describe(&self, axes: &[jaxtyping::Axis]) -> String {
        let names = || axes.iter().filter_map(name).collect();
        let (mut plain, mut filled) = (Self::default(), self.clone());
        plain.declare(
            self.0.keys().cloned().chain(axes.iter().filter_map(name)).collect(),
            0,
            false,
        );
        filled.declare(names(), 0, false);
        let (written, meant) = (plain.shape(axes).to_string(), filled.shape(axes).to_string());
        if written == meant { written } else { format!("{written}, which here is {meant}") }
    }
}
