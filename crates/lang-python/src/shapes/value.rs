//! What is known of a Python value.

use std::rc::Rc;

use super::annotation::{Bindings, Type};
use super::array::{ANY_DTYPE, Array, Axis, Intent, MAX_RANK, Shape};
use super::dim::Dim;
use crate::dtype::{Dtype, Kind};
use crate::jaxtyping::Family;

/// A value made of more parts is forgotten, or `t = (t, t)` would double it at each line.
const MAX_PARTS: usize = 4 * MAX_RANK;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Unknown,
    None,
    Ellipsis,
    Bool(Option<bool>),
    Int(Dim),
    /// A Python `float` or `complex`.
    Number {
        kind: Kind,
        whole: bool,
    },
    Text(Rc<str>),
    /// Start, stop and step.
    Slice(Rc<[Value; 3]>),
    Tuple(Rc<[Value]>),
    List(Rc<[Value]>),
    /// A list or iterator: its length, and what is true of every item.
    Series(Dim, Rc<Value>),
    /// The tuple that is the shape of an array.
    Shape(Shape),
    Array(Rc<Array>),
    Dtype(Family),
    Type(Rc<Type>),
    /// Something from outside the project, by its dotted name, such as `numpy.linalg.norm`.
    Outside(Rc<str>),
    Import(Rc<Import>),
    Module(usize),
    Function(usize),
    Class(usize),
    /// An object of a class, and the sizes that its fields name.
    Object(usize, Rc<Bindings>),
}

/// A module or a name in one, which is read only when it is used.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Import {
    pub importer: usize,
    pub level: u32,
    pub module: String,
    pub member: Option<String>,
}

impl From<Array> for Value {
    fn from(array: Array) -> Self {
        Self::Array(Rc::new(array))
    }
}

impl Value {
    pub const FLOAT: Self = Self::Number { kind: Kind::Float, whole: false };
    pub const INT: Self = Self::Int(Dim::Unknown);

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(items.into_iter().collect())
    }

    pub fn dim(&self) -> Dim {
        if let Self::Int(dim) = self { dim.clone() } else { Dim::Unknown }
    }

    pub fn fixed(&self) -> Option<i64> {
        self.dim().fixed()
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::None => Some(false),
            Self::Bool(truth) => *truth,
            _ => self.fixed().map(|value| value != 0),
        }
    }

    /// The kind of a Python number.
    pub fn weak_kind(&self) -> Option<Kind> {
        match self {
            Self::Bool(_) => Some(Kind::Bool),
            Self::Int(_) => Some(Kind::Signed),
            Self::Number { kind, .. } => Some(*kind),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<Rc<[Self]>> {
        match self {
            Self::Tuple(items) | Self::List(items) => Some(items.clone()),
            Self::Shape(shape) => Some(shape.dims()?.into_iter().map(Self::Int).collect()),
            _ => None,
        }
    }

    /// How many items a loop over it gives, and what is true of each.
    pub fn iterated(&self) -> (Dim, Self) {
        if let Some(items) = self.items() {
            let item = items.iter().cloned().reduce(|all, item| all.join(&item));
            return (Dim::count(items.len()), item.unwrap_or(Self::Unknown));
        }
        match self {
            Self::Series(length, item) => (length.clone(), Self::clone(item)),
            Self::Shape(_) => (Dim::Unknown, Self::INT),
            Self::Array(array) if let Some(shape) = array.shape.unfold(1, 0) => {
                let length = shape.leading().next().cloned().unwrap_or(Dim::Unknown);
                (length, Self::element(array.contracted(shape.spliced(0..1, []))))
            }
            _ => (Dim::Unknown, Self::Unknown),
        }
    }

    /// A part of an array. An element of an array of objects may be anything.
    pub fn element(part: Array) -> Self {
        if part.dtype == ANY_DTYPE && !part.is_mutable() { Self::Unknown } else { part.into() }
    }

    /// What `np.asarray` makes of it, if it is surely a number, an array or a list.
    pub fn array(&self) -> Option<Array> {
        match self {
            Self::Array(array) => Some(Array::clone(array)),
            Self::Tuple(items) | Self::List(items) if !items.is_empty() => {
                let rows: Vec<Array> = items.iter().map(Self::array_or_unknown).collect();
                let dtype = rows.iter().map(|row| row.dtype).reduce(super::numpy::promote)?;
                let row = rows.into_iter().reduce(|all, row| all.join(&row))?;
                let shape = Shape::of([Dim::count(items.len())]).then(&row.shape);
                Some(Array { dtype, ..row.with_shape(shape) })
            }
            Self::Series(length, item) => {
                let row = item.array_or_unknown();
                Some(row.with_shape(Shape::of([length.clone()]).then(&row.shape)))
            }
            _ => {
                let mut scalar = Array::scalar(self.weak_kind()?.default_dtype());
                scalar.history.whole = !matches!(self, Self::Number { whole: false, .. });
                Some(scalar)
            }
        }
    }

    pub fn array_or_unknown(&self) -> Array {
        self.array().unwrap_or_else(|| Array::new(Shape::unknown(), ANY_DTYPE))
    }

    /// Read as a `shape=` argument.
    pub fn shape(&self) -> Shape {
        match self {
            Self::Int(dim) => Shape::of([dim.clone()]),
            Self::Shape(shape) => shape.clone(),
            Self::Tuple(items) | Self::List(items) => Shape::of(items.iter().map(Self::dim)),
            _ => Shape::unknown(),
        }
    }

    /// Read as a `dtype=` argument; `None` if it may well be no numeric type.
    pub fn dtype(&self) -> Option<Family> {
        match self {
            Self::Unknown => Some(ANY_DTYPE),
            Self::Dtype(family) => Some(*family),
            Self::Text(text) => Dtype::from_text(text).map(Family::Exactly),
            Self::Outside(name) => match name.split_once('.')? {
                ("numpy", name) => Dtype::from_attribute(name).map(Family::Exactly),
                ("builtins", name) => Dtype::from_text(name).map(Family::Exactly),
                _ => None,
            },
            _ => None,
        }
    }

    /// The sizes in an integer, a shape or a tuple of them.
    pub fn dims(&self) -> Vec<Dim> {
        match self {
            Self::Int(dim) => vec![dim.clone()],
            Self::Shape(shape) => shape.axes().iter().filter_map(Axis::dim).cloned().collect(),
            Self::Tuple(items) | Self::List(items) => items.iter().flat_map(Self::dims).collect(),
            _ => Vec::new(),
        }
    }

    /// What is true whichever of the two it is.
    pub fn join(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Bool(_), Self::Bool(_)) => Self::Bool(None),
            (Self::Int(_), Self::Int(_)) => Self::INT,
            (Self::Number { kind, .. }, Self::Number { kind: second, .. }) if kind == second => {
                Self::Number { kind: *kind, whole: false }
            }
            (Self::Array(a), Self::Array(b)) => a.join(b).into(),
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                Self::tuple(a.iter().zip(b.iter()).map(|(a, b)| a.join(b)))
            }
            (Self::Object(a, _), Self::Object(b, _)) if a == b => Self::Object(*a, Rc::default()),
            // An import that may fail.
            (Self::Import(_), Self::None) => self.clone(),
            _ => Self::Unknown,
        }
    }

    /// Filled in from what an annotation says of it, where that is more.
    pub fn refined(self, declared: Self) -> Self {
        match (&self, &declared) {
            (Self::Array(own), Self::Array(other)) => {
                let mut array = Array::clone(own);
                if !own.shape.is(&own.shape) && other.shape != Shape::unknown() {
                    array.shape = other.shape.clone();
                }
                if own.dtype.exact().is_none() && other.dtype != ANY_DTYPE {
                    array.dtype = other.dtype;
                }
                array.into()
            }
            (Self::Unknown, _) => declared,
            _ => self,
        }
    }

    /// What stays true of it in a variable. A list may change, unless it is `read_once`.
    pub fn stored(self, read_once: bool) -> Self {
        match self {
            _ if self.parts() > MAX_PARTS => Self::Unknown,
            Self::List(_) | Self::Series(..) if !read_once => Self::Unknown,
            Self::Tuple(items) => {
                Self::tuple(items.iter().map(|item| item.clone().stored(read_once)))
            }
            Self::Array(mut array) if array.history.intent == Intent::Reshaped => {
                Rc::make_mut(&mut array).history.intent = Intent::None;
                Self::Array(array)
            }
            _ => self,
        }
    }

    pub fn parts(&self) -> usize {
        1 + match self {
            Self::Tuple(items) | Self::List(items) => items.iter().map(Self::parts).sum(),
            Self::Slice(bounds) => bounds.iter().map(Self::parts).sum(),
            Self::Series(_, item) => item.parts(),
            Self::Type(inner) => inner.parts(),
            _ => 0,
        }
    }
}

/// The arguments of a call, in which every `*` and `**` is spelt out.
#[derive(Clone, Default)]
pub(super) struct Arguments<'a> {
    pub positional: Vec<Value>,
    pub keywords: Vec<(&'a str, Value)>,
}

impl Arguments<'_> {
    pub fn keyword(&self, name: &str) -> Option<&Value> {
        let found = self.keywords.iter().find(|(keyword, _)| *keyword == name);
        found.map(|(_, value)| value).filter(|value| **value != Value::None)
    }

    /// An argument that is `None` counts as left out.
    pub fn get(&self, position: usize, name: &str) -> Option<&Value> {
        self.positional.get(position).filter(|value| **value != Value::None).or(self.keyword(name))
    }

    /// `None` if it is given but not known.
    pub fn integer(&self, position: usize, name: &str, default: i64) -> Option<i64> {
        self.get(position, name).map_or(Some(default), Value::fixed)
    }

    pub fn array(&self, position: usize) -> Option<Array> {
        self.positional.get(position)?.array()
    }
}
