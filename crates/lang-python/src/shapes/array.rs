//! What is known of a NumPy array or scalar.

use std::fmt;

use super::dim::{Dim, Symbol};
use crate::dtype::{Dtype, Kind};
use crate::jaxtyping::Family;

/// NumPy's own limit.
pub(super) const MAX_RANK: usize = 64;

pub(super) const ANY_DTYPE: Family = Family::Kinds(Kind::Bool, Kind::Complex);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Axis {
    One(Dim),
    /// Any number of axes: the same ones wherever the symbol is the same.
    Many(Option<Symbol>),
}

/// At most one axis is `Many`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Shape(Vec<Axis>);

/// How plainly the code asked for an axis of length 1 to broadcast along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Intent {
    #[default]
    None,
    /// By a `reshape`, which counts only within its statement.
    Reshaped,
    /// By `None` in an index, or `expand_dims`.
    Inserted,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Array {
    pub shape: Shape,
    pub dtype: Family,
    pub history: History,
}

/// How an array came about, which tells a slip from a choice.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct History {
    pub intent: Intent,
    /// The shape before a reduction dropped an axis other than the first.
    pub reduced_from: Option<Shape>,
    /// Its type was named in a cast or a `dtype=`.
    pub cast: bool,
    /// It was rounded to whole numbers.
    pub whole: bool,
    /// It is an element or a total of an array whose rank is not known.
    pub maybe_scalar: bool,
}

impl Axis {
    pub fn dim(&self) -> Option<&Dim> {
        if let Self::One(dim) = self { Some(dim) } else { None }
    }
}

impl Shape {
    pub fn new(mut axes: Vec<Axis>) -> Self {
        let is_many = |axis: &Axis| axis.dim().is_none();
        if let (Some(first), Some(last)) =
            (axes.iter().position(is_many), axes.iter().rposition(is_many))
            && first < last
        {
            axes.splice(first..=last, [Axis::Many(None)]);
        }
        if axes.len() > MAX_RANK { Self::unknown() } else { Self(axes) }
    }

    pub fn of(dims: impl IntoIterator<Item = Dim>) -> Self {
        Self::new(dims.into_iter().map(Axis::One).collect())
    }

    pub fn unknown() -> Self {
        Self(vec![Axis::Many(None)])
    }

    pub fn axes(&self) -> &[Axis] {
        &self.0
    }

    /// All the sizes, if the rank is known.
    pub fn dims(&self) -> Option<Vec<Dim>> {
        self.0.iter().map(|axis| axis.dim().cloned()).collect()
    }

    pub fn many(&self) -> Option<&Axis> {
        self.0.iter().find(|axis| axis.dim().is_none())
    }

    pub fn rank(&self) -> Option<usize> {
        self.many().is_none().then_some(self.0.len())
    }

    pub fn min_rank(&self) -> usize {
        self.0.len() - usize::from(self.many().is_some())
    }

    pub fn leading(&self) -> impl Iterator<Item = &Dim> {
        self.0.iter().map_while(Axis::dim).fuse()
    }

    /// From the last axis backwards.
    pub fn trailing(&self) -> impl Iterator<Item = &Dim> {
        self.0.iter().rev().map_while(Axis::dim).fuse()
    }

    pub fn size(&self) -> Dim {
        let product = |dims: Vec<Dim>| dims.iter().fold(Dim::ONE, |all, dim| all.times(dim));
        self.dims().map_or(Dim::Unknown, product)
    }

    pub fn is(&self, other: &Self) -> bool {
        let vague = [Axis::One(Dim::Unknown), Axis::Many(None)];
        self == other && !self.0.iter().any(|axis| vague.contains(axis))
    }

    /// Whether the axes at each position are the same axes, whatever `Many` stands for.
    pub fn is_aligned_with(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.many() == other.many()
            && self.many() != Some(&Axis::Many(None))
            && self.leading().count() == other.leading().count()
    }

    pub fn spliced(
        &self,
        range: std::ops::Range<usize>,
        axes: impl IntoIterator<Item = Axis>,
    ) -> Self {
        let mut all = self.0.clone();
        all.splice(range, axes);
        Self::new(all)
    }

    pub fn then(&self, rest: &Self) -> Self {
        Self::new([self.axes(), rest.axes()].concat())
    }

    /// The same shape with that many single axes at each end, or `None` if its rank is too low.
    pub fn unfold(&self, front: usize, back: usize) -> Option<Self> {
        if let Some(rank) = self.rank() {
            return (front + back <= rank).then(|| self.clone());
        }
        if front <= self.leading().count() && back <= self.trailing().count() {
            return Some(self.clone());
        }
        // `Many` may be empty, so the axes beyond it may be the ones that are asked for.
        let end = |dims: &mut dyn Iterator<Item = &Dim>, count| -> Vec<Axis> {
            (0..count).map(|_| Axis::One(dims.next().cloned().unwrap_or(Dim::Unknown))).collect()
        };
        let mut axes = end(&mut self.leading(), front);
        axes.push(Axis::Many(None));
        axes.extend(end(&mut self.trailing(), back).into_iter().rev());
        (axes.len() <= MAX_RANK).then_some(Self(axes))
    }

    pub fn join(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        } else if !self.is_aligned_with(other) {
            return Self::unknown();
        }
        let join = |(a, b): (&Axis, &Axis)| match (a, b) {
            (Axis::One(a), Axis::One(b)) => Axis::One(a.join(b)),
            _ => a.clone(),
        };
        Self(self.0.iter().zip(&other.0).map(join).collect())
    }
}

impl Array {
    pub fn new(shape: Shape, dtype: Family) -> Self {
        Self { shape, dtype, history: History::default() }
    }

    pub fn scalar(dtype: Dtype) -> Self {
        Self::new(Shape::default(), Family::Exactly(dtype))
    }

    /// The same elements in another arrangement.
    pub fn with_shape(&self, shape: Shape) -> Self {
        let history = History { reduced_from: None, ..self.history.clone() };
        Self { shape, dtype: self.dtype, history }
    }

    /// As [`Self::with_shape`], for an operation that gives a scalar where no axis is left.
    pub fn contracted(&self, shape: Shape) -> Self {
        let mut array = self.with_shape(shape);
        array.history.maybe_scalar = array.shape.min_rank() == 0;
        array
    }

    /// Whether `+=` writes into it, rather than making a new value.
    pub fn is_mutable(&self) -> bool {
        self.shape.min_rank() > 0 || (self.shape.rank().is_none() && !self.history.maybe_scalar)
    }

    pub fn join(&self, other: &Self) -> Self {
        let (a, b) = (&self.history, &other.history);
        let history = History {
            intent: a.intent.max(b.intent),
            reduced_from: a.reduced_from.clone().filter(|_| a.reduced_from == b.reduced_from),
            cast: a.cast || b.cast,
            whole: a.whole && b.whole,
            maybe_scalar: !self.is_mutable() || !other.is_mutable(),
        };
        Self { shape: self.shape.join(&other.shape), dtype: self.dtype.join(other.dtype), history }
    }
}

impl Family {
    pub(super) fn exact(self) -> Option<Dtype> {
        if let Self::Exactly(dtype) = self { Some(dtype) } else { None }
    }

    /// The lowest and the highest.
    pub(super) fn kinds(self) -> (Kind, Kind) {
        match self {
            Self::Exactly(dtype) => (dtype.kind, dtype.kind),
            Self::Kinds(first, last) => (first, last),
        }
    }

    pub(super) fn join(self, other: Self) -> Self {
        let ((a, b), (c, d)) = (self.kinds(), other.kinds());
        if self == other { self } else { Self::Kinds(a.min(c), b.max(d)) }
    }

    /// Applies a rule whose result's kind depends only on its argument's, and rises with it.
    pub(super) fn map(self, rule: fn(Dtype) -> Dtype) -> Self {
        let kind = |kind: Kind| rule(kind.default_dtype()).kind;
        match self {
            Self::Exactly(dtype) => Self::Exactly(rule(dtype)),
            Self::Kinds(Kind::Bool, _) => ANY_DTYPE,
            Self::Kinds(first, last) => Self::Kinds(kind(first), kind(last)),
        }
    }

    pub(super) fn excludes(self, other: Self) -> bool {
        let ((a, b), (c, d)) = (self.kinds(), other.kinds());
        other.exact().map_or(b < c || d < a, |dtype| !self.allows(dtype))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Exactly(dtype) => return write!(f, "{dtype}"),
            Self::Kinds(Kind::Unsigned, Kind::Unsigned) => "an unsigned integer type",
            Self::Kinds(Kind::Signed, Kind::Signed) => "a signed integer type",
            Self::Kinds(_, Kind::Bool | Kind::Unsigned | Kind::Signed) => "an integer type",
            Self::Kinds(Kind::Float, Kind::Float) => "a float type",
            Self::Kinds(_, Kind::Float) => "a real type",
            Self::Kinds(Kind::Complex, _) => "a complex type",
            Self::Kinds(Kind::Float, _) => "a float or complex type",
            Self::Kinds(..) => "a numeric type",
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = |axis: &Axis| match axis {
            Axis::One(dim) => dim.to_string(),
            Axis::Many(Some(symbol)) => format!("*{}", symbol.name),
            Axis::Many(None) => "...".into(),
        };
        let words: Vec<String> = self.0.iter().map(word).collect();
        write!(f, "({}{})", words.join(", "), if self.rank() == Some(1) { "," } else { "" })
    }
}
