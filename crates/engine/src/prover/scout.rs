//! Runs a case at single points, to find out cheaply what is worth proving. No proof rests on it.

use floatproof_num::{Precision, Range, Rounding};

use super::case::Case;
use super::conjecture::Fact;
use super::ideal::terms_of;
use crate::budget::Budget;
use crate::dag::{NodeId, Sort};
use crate::enclose::Ranges;

/// A gap is tight at this share of its usual size.
const TIGHT: f64 = 1e-3;

pub struct Scout {
    cone: Vec<NodeId>,
    ranges: Ranges,
}

impl Scout {
    pub fn new(case: &Case) -> Self {
        Self { cone: case.dag().cone(&case.roots()), ranges: Ranges::new(case.builder.allowance()) }
    }

    /// The point that lies some `fraction` of the way along each input's range.
    pub fn point(
        &self,
        case: &Case,
        inputs: &[Range],
        mut fraction: impl FnMut(NodeId) -> f64,
    ) -> Vec<f64> {
        let coordinate = |(id, range): (NodeId, &Range)| {
            let (t, lo, hi) = (fraction(id), range.lo.max(f64::MIN), range.hi.min(f64::MAX));
            let x = (1.0 - t) * lo + t * hi;
            let x = match case.dag().sort(id) {
                Sort::Number(Precision::Float(format)) => format.round(x, Rounding::NearestEven),
                Sort::Number(Precision::Real) => x,
                Sort::Number(Precision::Integer) | Sort::Bool => x.round() + 0.0,
            };
            if range.contains(x) { x } else { lo }
        };
        case.dag().ids().zip(inputs).map(coordinate).collect()
    }

    /// Whether a point meets some of the case's facts, if that is certain.
    pub fn meets(
        &mut self,
        case: &Case,
        facts: &[Fact],
        point: &[f64],
        budget: &mut Budget,
    ) -> Option<bool> {
        self.ranges.evaluate(case.dag(), &self.cone, &as_box(point));
        budget.spend(self.ranges.take_work());
        let outcomes =
            facts.iter().map(|&(id, holds)| self.ranges[id].as_bool().map(|value| value == holds));
        if outcomes.clone().any(|outcome| outcome == Some(false)) {
            Some(false)
        } else {
            outcomes
                .flatten()
                .nth(facts.len().saturating_sub(1))
                .or(facts.is_empty().then_some(true))
        }
    }

    /// A few points spread over the box that meet every fact but the claim.
    pub fn covered_points(&mut self, case: &Case, budget: &mut Budget) -> Vec<Vec<f64>> {
        let (conditions, mut points) =
            (&case.facts[..case.facts.len().saturating_sub(1)], Vec::new());
        let cone = case.dag().cone(&conditions.iter().map(|(id, _)| *id).collect::<Vec<_>>());
        let whole = std::mem::replace(&mut self.cone, cone);
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        for _ in 0..200 {
            let point = self.point(case, &case.domain, |_| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 40) as f64 / f64::from(1 << 24)
            });
            points.extend(
                (self.meets(case, conditions, &point, budget) != Some(false)).then_some(point),
            );
            if points.len() == 6 {
                break;
            }
        }
        self.cone = whole;
        points
    }

    /// About the value of a node at each point; NaN where it is not finite.
    pub fn values(
        &mut self,
        case: &Case,
        id: NodeId,
        points: &[Vec<f64>],
        budget: &mut Budget,
    ) -> Vec<f64> {
        let cone = case.dag().cone(&[id]);
        let value = |point: &Vec<f64>| {
            self.ranges.evaluate(case.dag(), &cone, &as_box(point));
            budget.spend(self.ranges.take_work());
            if self.ranges[id].is_finite() { self.ranges[id].interval().middle() } else { f64::NAN }
        };
        points.iter().map(value).collect()
    }
}

/// Finds where a claim is tight: where its gap is far nearer to zero than at some ordinary points.
pub struct Gauge<'a> {
    scout: Scout,
    points: &'a [Vec<f64>],
    ordinary: f64,
}

impl<'a> Gauge<'a> {
    pub fn new(case: &Case, points: &'a [Vec<f64>], budget: &mut Budget) -> Self {
        let mut gauge = Self { scout: Scout::new(case), points, ordinary: 0.0 };
        gauge.ordinary = gauge.largest_gap(case, points, budget);
        gauge
    }

    /// Whether the claim is tight once an input is given a value.
    pub fn is_tight(
        &mut self,
        case: &Case,
        input: NodeId,
        value: impl Fn(&[f64]) -> f64,
        budget: &mut Budget,
    ) -> bool {
        let mut moved = self.points[..self.points.len().min(2)].to_vec();
        moved.iter_mut().for_each(|point| point[input.index()] = value(point));
        self.largest_gap(case, &moved, budget) < TIGHT * self.ordinary && self.cancels(case)
    }

    /// Whether the terms of the gap cancel at the last point, or vanish. A gap may also be small
    /// just because all its terms are.
    fn cancels(&self, case: &Case) -> bool {
        let terms = terms_of(case.dag(), case.claim().expect("a claim").gap);
        let varying = terms.iter().filter(|(_, id)| !case.dag().is_literal(*id));
        let size = |id: NodeId| self.scout.ranges[id].interval().magnitude();
        let largest = varying.map(|&(_, id)| size(id)).fold(0.0, f64::max);
        largest < 1e-12 || size(case.claim().expect("a claim").gap) < TIGHT * largest
    }

    fn largest_gap(&mut self, case: &Case, points: &[Vec<f64>], budget: &mut Budget) -> f64 {
        let gaps = self.scout.values(case, case.claim().expect("a claim").gap, points, budget);
        gaps.into_iter()
            .map(|gap| if gap.is_nan() { f64::INFINITY } else { gap.abs() })
            .fold(0.0, f64::max)
    }
}

fn as_box(point: &[f64]) -> Vec<Range> {
    point.iter().map(|&x| Range::point(x)).collect()
}
