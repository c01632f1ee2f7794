//! When two sizes count as different, and the faults that an operation finds.

use floatproof_ir::Severity;
use rustc_hash::FxHashSet;

use super::array::{Axis, Shape};
use super::dim::{Dim, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Topic {
    Shape,
    Precision,
}

pub(super) struct Fault {
    pub topic: Topic,
    pub severity: Severity,
    pub message: String,
    pub help: Option<&'static str>,
}

#[derive(Default)]
pub(super) struct Rules {
    /// Found since they were last given a place.
    pub faults: Vec<Fault>,
    /// Declared sizes that the code has compared, and so may know more of than was declared.
    pub compared: FxHashSet<Symbol>,
    /// Declared sizes that the code has compared with a number, and so may know to be small.
    pub bounded: FxHashSet<Symbol>,
    /// The shape that the function being checked is annotated to return.
    pub intended: Option<Shape>,
    /// NumPy 1, where a scalar's value decides how it promotes.
    pub promotes_by_value: bool,
}

impl Rules {
    /// The code must raise, or contradicts an annotation.
    pub fn error(&mut self, topic: Topic, message: String) {
        self.faults.push(Fault { topic, severity: Severity::TypeError, message, help: None });
    }

    /// A shape error, after which the operation has no result.
    pub fn fail<T>(&mut self, message: String) -> Option<T> {
        self.error(Topic::Shape, message);
        None
    }

    pub fn warn(&mut self, topic: Topic, message: String, help: &'static str) {
        self.faults.push(Fault { topic, severity: Severity::Warning, message, help: Some(help) });
    }

    /// Whether it is a constant, or depends only on sizes that a caller may choose freely.
    pub fn is_firm(&self, dim: &Dim) -> bool {
        let scope = dim.symbols().next().map(|first| first.scope);
        let is_free =
            |s: &Symbol| s.declared && Some(s.scope) == scope && !self.compared.contains(s);
        *dim != Dim::Unknown && dim.symbols().all(is_free)
    }

    /// Whether they differ for nearly all sizes that the annotations allow: a polynomial that is
    /// not zero has few roots.
    pub fn differ(&self, a: &Dim, b: &Dim) -> bool {
        let may_be_small = |size: &Dim, number: &Dim| {
            number.fixed().is_some() && size.symbols().any(|symbol| self.bounded.contains(symbol))
        };
        a != b && !may_be_small(a, b) && !may_be_small(b, a) && self.is_firm(&a.minus(b))
    }

    pub fn shapes_differ(&self, a: &Shape, b: &Shape) -> bool {
        let too_few = |a: &Shape, b: &Shape| a.rank().is_some_and(|rank| rank < b.min_rank());
        let same_many = a.many() == b.many() && a.many() != Some(&Axis::Many(None));
        let mut ends = a.leading().zip(b.leading()).chain(a.trailing().zip(b.trailing()));
        too_few(a, b)
            || too_few(b, a)
            || (same_many && a.min_rank() != b.min_rank())
            || ends.any(|(a, b)| self.differ(a, b))
    }

    /// The shape unfolded so that an `axis=` argument has a position in it, and that position.
    pub fn locate(&mut self, shape: &Shape, axis: i64) -> Option<(Shape, usize)> {
        let distance = usize::from(u8::try_from(axis.unsigned_abs()).ok()?);
        let unfolded =
            if axis < 0 { shape.unfold(0, distance) } else { shape.unfold(distance + 1, 0) };
        match unfolded {
            Some(shape) => {
                let position = if axis < 0 { shape.axes().len() - distance } else { distance };
                Some((shape, position))
            }
            // Some functions take axis 0 or -1 of a scalar.
            None if shape.min_rank() == 0 => None,
            None => self.fail(format!("shape {shape} has no axis {axis}")),
        }
    }
}
