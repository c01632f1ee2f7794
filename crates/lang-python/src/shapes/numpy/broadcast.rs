//! Broadcasting, and the two ways in which it happens by accident.

use crate::shapes::array::{Array, Axis, Intent, Shape};
use crate::shapes::dim::Dim;
use crate::shapes::rules::{Rules, Topic};

const KEEP_DIMS: &str = "pass `keepdims=True` to the reduction";

impl Rules {
    /// `None` if they do not broadcast.
    pub(super) fn broadcast_dims(&self, a: &Dim, b: &Dim) -> Option<Dim> {
        match (a, b) {
            (Dim::Fixed(1), other) | (other, Dim::Fixed(1)) => Some(other.clone()),
            _ if self.differ(a, b) => None,
            _ if self.is_firm(a) => Some(a.clone()),
            _ if self.is_firm(b) => Some(b.clone()),
            _ => Some(a.join(b)),
        }
    }

    /// `None` if they do not broadcast.
    pub(super) fn broadcast_shapes(&self, a: &Shape, b: &Shape) -> Option<Shape> {
        let (mut a, mut b) = (a.axes().to_vec(), b.axes().to_vec());
        let mut back = Vec::new();
        while let (Some(left), Some(right)) = (a.last(), b.last()) {
            back.push(match (left, right) {
                (Axis::One(left), Axis::One(right)) => Axis::One(self.broadcast_dims(left, right)?),
                (Axis::Many(Some(_)), _) if left == right => left.clone(),
                _ => {
                    (a, b) = (vec![Axis::Many(None)], Vec::new());
                    break;
                }
            });
            a.pop();
            b.pop();
        }
        Some(Shape::new(a.into_iter().chain(b).chain(back.into_iter().rev()).collect()))
    }

    pub(super) fn broadcast(&mut self, a: &Array, b: &Array) -> Option<Shape> {
        let misaligned = [(a, b), (b, a)].into_iter().find(|(a, b)| is_misaligned(a, b));
        let Some(shape) = self.broadcast_shapes(&a.shape, &b.shape) else {
            self.error(
                Topic::Shape,
                format!("shapes {} and {} do not broadcast", a.shape, b.shape),
            );
            self.faults.last_mut()?.help = misaligned.map(|_| KEEP_DIMS);
            return None;
        };
        if a.history.intent.max(b.history.intent) != Intent::None {
            return Some(shape);
        }
        if let Some((reduced, whole)) = misaligned {
            let (reduced, whole) = (&reduced.shape, &whole.shape);
            let message = format!(
                "a reduction of shape {reduced} is broadcast along the wrong axis of {whole}"
            );
            self.warn(Topic::Shape, message, KEEP_DIMS);
        } else if (is_column_of(&a.shape, &b.shape) || is_column_of(&b.shape, &a.shape))
            && !self.intended.as_ref().is_some_and(|intended| intended.is(&shape))
        {
            let message = format!("shapes {} and {} broadcast to {shape}", a.shape, b.shape);
            let help = "drop the axis of length 1; to pair every element with every other, index with `None`";
            self.warn(Topic::Shape, message, help);
        }
        Some(shape)
    }

    /// Whether `value` can be written into an array of shape `target`.
    pub(super) fn fits(&self, value: &Shape, target: &Shape) -> bool {
        let is_long = |dim: &Dim| self.differ(dim, &Dim::ONE);
        let clashes = |(value, target): (&Dim, &Dim)| {
            *value != Dim::ONE
                && self.differ(value, target)
                && (is_long(value) || *target != Dim::ONE)
        };
        let mut beyond = value.trailing().skip(target.rank().unwrap_or(usize::MAX));
        !value.trailing().zip(target.trailing()).any(clashes) && !beyond.any(is_long)
    }
}

/// Broadcasting adds axes at the front, which is not where the reduction took one away.
fn is_misaligned(reduced: &Array, whole: &Array) -> bool {
    reduced.history.reduced_from.as_ref().is_some_and(|before| before.is(&whole.shape))
        && reduced.shape.axes().iter().any(|axis| *axis != Axis::One(Dim::ONE))
}

/// Whether the first is the second with a last axis of length 1, as `(n, 1)` is of `(n,)`.
fn is_column_of(column: &Shape, plain: &Shape) -> bool {
    column.is(&plain.then(&Shape::of([Dim::ONE])))
        && plain.axes().last().is_some_and(|axis| *axis != Axis::One(Dim::ONE))
}
