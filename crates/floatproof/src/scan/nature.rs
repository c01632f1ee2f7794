//! What kind of failure an input shows, from exact arithmetic on it and on the inputs around it.

use floatproof_engine::domain::Rng;

use super::fault::{Fault, Symptom};
use super::oddity::PLAIN;
use super::runner::{End, Runner};
use super::sensitivity::is_marginal;
use super::shortcuts;
use super::simplify::{commonplace, digits};
use super::subject::{Role, Subject};

const DIRECTIONS: usize = 2;
const MODERATE: f64 = 1e30;
/// A value with more digits than this is near an edge by chance, and not on it.
const ROUND_DIGITS: usize = 6;
/// How much of its last change a converging result may change again, one step nearer.
const CONVERGENCE: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nature {
    /// Exact arithmetic gets through, here and all around.
    Rounding,
    /// An intermediate value overflows, though the exact result is of an ordinary size.
    NeedlessOverflow,
    /// The results around it tend to this limit.
    Removable(f64),
    /// The results around it stay bounded, but have no one limit.
    Indeterminate,
    /// The results around it grow without bound.
    Pole,
    /// The inputs around it fail too.
    Region,
    /// The exact result is too large as well.
    Overflow,
    Endless,
    Cancellation {
        digits: u32,
        /// Whether the result is next to nothing.
        is_slight: bool,
        /// Whether it comes of values that nearly coincide, and not of magnitudes far apart.
        is_narrow: bool,
    },
}

/// What is said of the values on which a failure depends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    /// It depends on none: with these kinds of argument, whatever was tried fails.
    Constant,
    Unstated,
    /// The function's guards refuse some values of each, and let these through.
    Guarded,
    Stated,
}

/// The nature of a failure, and how the exact run of its input ends if that was needed.
pub fn classify(runner: &mut Runner<'_>, point: &[f64], fault: &Fault) -> (Nature, End) {
    let exact = runner.exactly(point);
    let is_overflow = fault.symptom == Symptom::Overflow;
    let nature = match &exact {
        _ if fault.symptom == Symptom::Loop => Nature::Endless,
        End::Returned(numbers) if is_overflow && is_moderate(runner.subject, point, numbers) => {
            Nature::NeedlessOverflow
        }
        _ if is_overflow => Nature::Overflow,
        End::Returned(_) | End::Refused => rounding(runner, point),
        // No precision tells that an irrational operand is exactly on the edge of its domain.
        End::Unknown(_)
            if fault.symptom == Symptom::Undefined
                && is_marginal(&runner.steps(point), fault.site) =>
        {
            rounding(runner, point)
        }
        _ => singularity(runner, point),
    };
    (nature, exact)
}

/// Whether a result is of no extreme size beside its inputs, and fits every format in use.
fn is_moderate(subject: &Subject, point: &[f64], numbers: &[f64]) -> bool {
    let limit = point.iter().fold(MODERATE, |limit, x| limit.max(PLAIN * x.abs()));
    let formats = shortcuts::contexts(subject).into_iter().filter_map(|context| context.format());
    let limit = formats.filter(|it| it.is_narrow()).fold(limit, |limit, it| limit.min(it.max()));
    numbers.iter().all(|x| x.abs() < limit)
}

/// Rounding is not to blame if it only moves a pole, or the edge of a region, by a hair.
fn rounding(runner: &mut Runner<'_>, point: &[f64]) -> Nature {
    match around(runner, point, true) {
        (_, true) => Nature::Region,
        (Nature::Pole, _) => Nature::Pole,
        _ => Nature::Rounding,
    }
}

/// Floats are quick, and tell most poles and regions. Exact arithmetic confirms the rest.
fn singularity(runner: &mut Runner<'_>, point: &[f64]) -> Nature {
    let mut judge = |exactly| match around(runner, point, exactly) {
        (_, true) if !is_round(point) => Nature::Region,
        (nature, _) => nature,
    };
    match judge(false) {
        nature @ (Nature::Pole | Nature::Region) => nature,
        _ => judge(true),
    }
}

fn is_round(point: &[f64]) -> bool {
    point.iter().all(|&x| digits(x).min(digits_of_single(x)) <= ROUND_DIGITS)
}

fn digits_of_single(x: f64) -> usize {
    let single = x as f32;
    let short = (f64::from(single) == x).then(|| single.to_string().parse().ok());
    short.flatten().map_or(usize::MAX, digits)
}

/// How the results behave towards `point` along a few lines, and whether some line fails.
fn around(runner: &mut Runner<'_>, point: &[f64], exactly: bool) -> (Nature, bool) {
    let (mut rng, mut limits, mut has_failed) = (Rng::new(0, 0), Vec::new(), false);
    for _ in 0..DIRECTIONS {
        let mut weight = || (0.2 + 0.8 * rng.unit()).copysign(rng.signed_unit());
        let direction: Vec<f64> = point.iter().map(|_| weight()).collect();
        for sign in [1.0, -1.0] {
            match approach(runner, point, &direction, sign, exactly) {
                Ok(results) => match limit(&results, if exactly { 1e-12 } else { 1e-3 }) {
                    Some(limit) => limits.push(limit),
                    None => return (Nature::Pole, has_failed),
                },
                Err(end) => {
                    has_failed |= !matches!(end, End::Uncovered | End::Refused | End::Unknown(_))
                }
            }
        }
    }
    let agree = |a: &Limit, b: &Limit| {
        let pairs = a.iter().zip(b);
        pairs.clone().all(|(a, b)| (a.0 - b.0).abs() <= a.1 + b.1 + 1e-6 * a.0.abs())
    };
    let nature = match limits.first() {
        None => Nature::Region,
        Some(first) if limits.iter().all(|other| agree(first, other)) => {
            let value = first.first().filter(|(value, doubt)| value.abs() > *doubt);
            Nature::Removable(value.map_or(0.0, |it| it.0))
        }
        Some(_) => Nature::Indeterminate,
    };
    (nature, has_failed)
}

/// The results at three points of a line, each nearer to `point`. Zero is approached from above,
/// since so much code is meant for positive values only.
fn approach(
    runner: &mut Runner<'_>,
    point: &[f64],
    direction: &[f64],
    sign: f64,
    exactly: bool,
) -> Result<Vec<Vec<f64>>, End> {
    let powers = if exactly { [0.3, 0.5, 0.7] } else { [0.12, 0.2, 0.28] };
    let results = powers.into_iter().map(|power| {
        let mut near = point.to_vec();
        for at in runner.subject.floats() {
            let (x, axis) = (point[at], &runner.subject.coordinates[at].axis);
            let step = direction[at] * 0.5f64.powf(power * axis.precision() as f64);
            let moved = if x == 0.0 { step.abs() } else { x + sign * step * x };
            // At an end of its axis, a value can only move inwards.
            near[at] = axis.snap(if axis.clamp(moved) == moved { moved } else { 2.0 * x - moved });
        }
        match if exactly { runner.exactly(&near) } else { runner.run(&near) } {
            End::Returned(numbers) => Ok(numbers),
            end => Err(end),
        }
    });
    results.collect()
}

/// For each number of a result, its value and the doubt about it.
type Limit = Vec<(f64, f64)>;

fn limit(results: &[Vec<f64>], noise: f64) -> Option<Limit> {
    let triples = results[0].iter().zip(&results[1]).zip(&results[2]);
    let limits = triples.map(|((far, near), nearest)| {
        let (earlier, later) = ((near - far).abs(), (nearest - near).abs());
        (later <= (CONVERGENCE * earlier).max(noise * nearest.abs()))
            .then_some((*nearest, 3.0 * later))
    });
    limits.collect()
}

/// The least that is said of any value whose change alone would avoid a failure.
pub fn cover(runner: &mut Runner<'_>, point: &[f64], fault: &Fault) -> Cover {
    if runner.subject.is_complete {
        return Cover::Stated;
    }
    let covers = (0..point.len()).filter_map(|at| {
        let coordinate = &runner.subject.coordinates[at];
        let with = |x: f64| [&point[..at], &[x], &point[at + 1..]].concat();
        let mut others = commonplace(point, coordinate.role);
        others.extend([1e-3, -2.0].map(|x| coordinate.axis.snap(x)));
        others.iter_mut().for_each(|x| *x = coordinate.axis.snap(*x));
        let is_involved = coordinate.role != Role::Choice
            && others.iter().any(|&x| runner.covers(&with(x)) && !fault.recurs(runner, &with(x)));
        is_involved.then(|| match coordinate.is_stated {
            true => Cover::Stated,
            false if [-1024.0, 0.0, 1024.0].iter().any(|&x| !runner.covers(&with(x))) => {
                Cover::Guarded
            }
            false => Cover::Unstated,
        })
    });
    covers.min().unwrap_or(Cover::Constant)
}
