//! How high an objective can be on one box.

use floatproof_num::{Interval, Model, Range, Space, add_up, div_up};

use super::Objective;
use crate::budget::Budget;
use crate::dag::NodeId;
use crate::enclose::snapped;
use crate::prover::analysis::{Analysis, raised};
use crate::prover::roundoff::{self, Error};

pub struct Ceiling {
    pub value: f64,
    /// The round-off that it allows for, before any division by the exact result.
    pub roundoff: f64,
    /// The model that bounds the ideal value, and the nodes that it is a weighted sum of.
    pub combination: Option<(Model, Vec<(NodeId, f64)>)>,
}

impl Ceiling {
    /// Whether round-off alone explains how far it is above `floor`.
    pub fn is_within_roundoff(&self, floor: f64) -> bool {
        self.roundoff.is_finite() && self.value - floor <= 2.0 * self.roundoff
    }
}

/// The nodes that an objective is about.
#[derive(Clone, Copy)]
pub struct Measure {
    pub objective: Objective,
    /// The result, or for an error the result less the exact one.
    pub node: NodeId,
    pub result: NodeId,
    pub exact: NodeId,
    pub zero: NodeId,
}

/// A ceiling from the ranges of a result and of its exact value alone.
pub fn of_ranges(objective: Objective, [result, exact]: [Range; 2]) -> f64 {
    let distance = match result.is_finite() {
        true => (result.interval() - exact.interval()).magnitude(),
        false => f64::INFINITY,
    };
    match objective {
        Objective::High => result.hi,
        Objective::Low => -result.lo,
        Objective::Absolute => distance,
        Objective::Relative => over(distance, exact),
    }
}

/// An error of zero is no error, even of a result that is zero.
fn over(distance: f64, exact: Range) -> f64 {
    match exact.interval().mignitude() {
        _ if distance == 0.0 => 0.0,
        least if least > 0.0 && distance.is_finite() => div_up(distance, least),
        _ => f64::INFINITY,
    }
}

impl Measure {
    /// The ceiling on the box that `analysis` has just examined, with models in `space`.
    pub fn ceiling(&self, analysis: &Analysis, space: &Space, budget: &mut Budget) -> Ceiling {
        let error = self.roundoff(analysis, budget);
        let mut side = |is_upper| self.side(analysis, is_upper, error, space, budget);
        if !self.objective.is_error() {
            return side(self.objective == Objective::High);
        }
        let (upper, lower) = (side(true), side(false));
        let mut ceiling = if upper.value >= lower.value { upper } else { lower };
        if analysis.ranges()[self.node].nan && error.is_none() {
            ceiling.value = f64::INFINITY;
        }
        ceiling.value = ceiling.value.max(0.0);
        if self.objective == Objective::Relative {
            let plain = over(ceiling.value, analysis.ranges()[self.exact]);
            ceiling.value = plain.min(self.carried(analysis));
        }
        ceiling
    }

    /// The relative error that analysis carried forward, if that is relative to the exact result.
    fn carried(&self, analysis: &Analysis) -> f64 {
        let Error { absolute, relative, .. } = analysis.errors[self.result.index()];
        match analysis.case.ideal(self.result) == self.exact {
            true if absolute.is_finite() && relative.is_small() => {
                add_up(relative.factor, over(relative.floor, analysis.ranges()[self.exact]))
            }
            _ => f64::INFINITY,
        }
    }

    /// Encloses the node less its ideal value, if both are certainly finite.
    fn roundoff(&self, analysis: &Analysis, budget: &mut Budget) -> Option<Interval> {
        let forward =
            Some(analysis.errors[self.node.index()].absolute).filter(|it| it.is_finite())?;
        budget.spend(25 * analysis.order.len() as u64);
        let (case, sides) = (&analysis.case, [self.zero, self.node]);
        let reverse =
            roundoff::reverse(case, sides, &analysis.order, &analysis.errors, &mut Vec::new());
        Some(reverse.intersect(Interval::within(forward)).unwrap_or(Interval::within(forward)))
    }

    /// Bounds the numbers that the node takes from above, or their negations.
    fn side(
        &self,
        analysis: &Analysis,
        is_upper: bool,
        error: Option<Interval>,
        space: &Space,
        budget: &mut Budget,
    ) -> Ceiling {
        let signed = |range: Range| if is_upper { range } else { range.negated() };
        let plain = signed(analysis.ranges()[self.node]).hi;
        let Some(error) = error else {
            return Ceiling { value: plain, roundoff: f64::INFINITY, combination: None };
        };
        let ideal = analysis.case.ideal(self.node);
        let model = analysis.models[ideal.index()].as_ref();
        let model = model.map(|model| if is_upper { model.clone() } else { model.negated() });
        let combination =
            model.and_then(|model| constrained(analysis, (ideal, model), space, budget));
        let most = combination.as_ref().map_or(f64::INFINITY, |(sum, _)| space.range(sum).hi);
        let roundoff = if is_upper { error.hi } else { -error.lo };
        let most = add_up(most.min(signed(analysis.ranges()[ideal]).hi), roundoff);
        let numbers =
            snapped(Range::between(f64::NEG_INFINITY, most), analysis.case.dag().sort(self.node));
        Ceiling { value: plain.min(numbers.hi), roundoff: error.magnitude(), combination }
    }
}

/// A model that is at least `objective` wherever the facts hold: it only adds the gaps of
/// constraints, which with their round-off are never negative there.
fn constrained(
    analysis: &Analysis,
    objective: (NodeId, Model),
    space: &Space,
    budget: &mut Budget,
) -> Option<(Model, Vec<(NodeId, f64)>)> {
    let rows = analysis.case.constraints.iter().filter_map(|constraint| {
        let slack = Some(analysis.slack(constraint)).filter(|slack| slack.is_finite())?;
        (!analysis.ranges()[constraint.gap].nan).then_some(())?;
        let model =
            analysis.models[constraint.gap.index()].clone()?.shifted(Interval::point(slack));
        (space.range(&model).lo < 0.0).then_some((constraint.gap, model))
    });
    raised(space, objective, rows, budget)
}
