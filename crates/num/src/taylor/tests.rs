//! Holds models of random expressions to their exact values at random points.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{Model, Space};
use crate::{Interval, Op, Range};

/// A model, an interval around it, and narrow intervals around its values at the sample points.
#[derive(Clone)]
struct Sampled {
    model: Model,
    range: Interval,
    values: Vec<Interval>,
}

/// The value of each monomial at a point.
fn monomials(space: &Space, point: &[f64]) -> Vec<Interval> {
    let mut values = vec![Interval::ONE; space.len()];
    for position in 0..space.len() {
        for (&target, &t) in space.products(position).iter().skip(1).zip(point) {
            values[target as usize] = values[position] * Interval::point(t);
        }
    }
    values
}

fn at(model: &Model, monomials: &[Interval]) -> Interval {
    let terms = model.coefficients.iter().zip(monomials);
    terms.fold(Interval::within(model.radius()), |sum, (&c, &monomial)| {
        sum + Interval::point(c) * monomial
    })
}

fn input(space: &Space, index: usize, points: &[Vec<Interval>], rng: &mut TestRng) -> Sampled {
    let start =
        [0.0, rng.random_range(-3.0..3.0), rng.random_range(0.0..1.0)][rng.random_range(0..3)];
    let range = Interval::new(start, start + 4.0 * 0.3f64.powi(rng.random_range(0..8)));
    let model = match index < space.variables() {
        true => Model::variable(index, range),
        false => Interval::point([0.5, 3.0, -2.0, 0.1][rng.random_range(0..4)]).into(),
    };
    let values: Vec<Interval> = points.iter().map(|point| at(&model, point)).collect();
    Sampled { range: values.iter().fold(values[0], |hull, &value| hull.hull(value)), values, model }
}

#[test]
fn a_model_holds_the_exact_value_at_each_point() {
    let rng = &mut TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let mut modelled = 0;
    for round in 0..1500 {
        let space = Space::new(1 + round % 3, [1, 1, 2, 3, 6][round % 5]);
        let coordinate =
            |rng: &mut TestRng| f64::from(rng.random_range(-96..=96).clamp(-64, 64)) / 64.0;
        let points: Vec<_> = (0..12)
            .map(|_| monomials(&space, &[0; 3].map(|_| coordinate(rng))[..space.variables()]))
            .collect();
        let mut pool: Vec<Sampled> =
            (0..=space.variables()).map(|index| input(&space, index, &points, rng)).collect();
        for _ in 0..16 {
            let op = Op::ALL[rng.random_range(0..Op::ALL.len())];
            let operands: Vec<&Sampled> =
                (0..op.arity()).map(|_| &pool[rng.random_range(0..pool.len())]).collect();
            let range =
                Range::apply_real(op, &operands.iter().map(|x| x.range.into()).collect::<Vec<_>>());
            let pairs: Vec<_> = operands.iter().map(|x| (&x.model, x.range)).collect();
            let Some(model) = range.is_finite().then(|| space.apply(op, &pairs)).flatten() else {
                continue;
            };
            let value = |k: usize| {
                Interval::apply(op, &operands.iter().map(|x| x.values[k]).collect::<Vec<_>>())
            };
            let values: Vec<Interval> = (0..points.len()).map(value).collect();
            for (point, value) in points.iter().zip(&values) {
                assert!(
                    at(&model, point).intersect(*value).is_some(),
                    "{op:?} of {pairs:?} is {value:?}, not {model:?}"
                );
                assert!(
                    space.range(&model).intersect(*value).is_some(),
                    "{value:?} is not in {model:?}"
                );
            }
            modelled += 1;
            pool.push(Sampled { model, range: range.interval(), values });
        }
    }
    assert!(modelled > 10_000, "{modelled}");
}

#[test]
fn a_high_order_shows_an_identity() {
    let (space, range) = (Space::new(1, 12), Interval::new(0.5, 1.0));
    let x = Model::variable(0, range);
    let square = |op| space.square(&space.apply(op, &[(&x, range)]).unwrap());
    let sum = space.range(&square(Op::Sin).plus(&square(Op::Cos)));
    assert!(sum.contains(1.0) && sum.width() < 1e-12, "{sum:?}");
}
