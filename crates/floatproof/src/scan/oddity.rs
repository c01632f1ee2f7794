//! How far an input is from what callers are likely to pass.

use super::subject::{Coordinate, Role, Subject};

/// Plain magnitudes lie between this and its inverse.
pub const PLAIN: f64 = 1e4;
/// Among several arguments, one over this is seldom meant to stand beside small ones.
const LARGE: f64 = 200.0;
/// Ordinary magnitudes lie between this and its inverse. The others are extreme.
pub const ORDINARY: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Plain,
    Zero,
    Far,
    Extreme,
}

/// How many of the values are odd in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Oddity {
    pub zeros: usize,
    pub negatives: usize,
    pub large: usize,
    pub far: usize,
    pub extreme: usize,
}

impl Size {
    pub fn of(x: f64) -> Self {
        let within = |limit: f64| (1.0 / limit..=limit).contains(&x.abs());
        match () {
            () if x == 0.0 => Self::Zero,
            () if within(PLAIN) => Self::Plain,
            () if within(ORDINARY) => Self::Far,
            () => Self::Extreme,
        }
    }

    /// The same, but what lies at the scale that a guard sets is plain.
    fn on(coordinate: &Coordinate, x: f64) -> Self {
        let [low, high] = coordinate.axis.ends();
        let is_at_scale = x != 0.0 && x.abs() * PLAIN >= low.abs().max(high.abs());
        if coordinate.is_bounded && is_at_scale { Self::Plain } else { Self::of(x) }
    }
}

impl Oddity {
    /// Of all the values, for choosing the input to show.
    pub fn shown(subject: &Subject, point: &[f64]) -> Self {
        Self::count(subject, point, |_, x| Some(Size::of(x)))
    }

    /// Of the values for which the user does not vouch.
    pub fn held_against(subject: &Subject, point: &[f64]) -> Self {
        Self::count(subject, point, |coordinate, x| match Size::on(coordinate, x) {
            _ if coordinate.is_vouched() => None,
            Size::Zero | Size::Plain if coordinate.is_stated => None,
            size => Some(size),
        })
    }

    /// The elements of one argument, such as a vector of zeros, count as one.
    fn count(
        subject: &Subject,
        point: &[f64],
        size: impl Fn(&Coordinate, f64) -> Option<Size>,
    ) -> Self {
        let argument = |coordinate: &Coordinate| {
            subject.function().parameters[coordinate.parameter].name.split('[').next()
        };
        let pairs = subject.coordinates.iter().zip(point).filter(|(it, _)| it.role != Role::Choice);
        let sized: Vec<_> =
            pairs.filter_map(|(it, &x)| Some((argument(it), size(it, x)?, x))).collect();
        let count = |is_odd: &dyn Fn(Size, f64) -> bool| {
            let arguments = sized.chunk_by(|a, b| a.0 == b.0);
            arguments.filter(|all| all.iter().any(|it| is_odd(it.1, it.2))).count()
        };
        Self {
            zeros: count(&|size, _| size == Size::Zero),
            negatives: count(&|_, x| x < 0.0),
            large: count(&|_, x| x.abs() > LARGE),
            far: count(&|size, _| size == Size::Far),
            extreme: count(&|size, _| size == Size::Extreme),
        }
    }

    /// For ordering: the less, the likelier.
    pub fn weight(self) -> usize {
        2 * (self.zeros + self.far) + 3 * self.negatives + 20 * self.extreme
    }
}
