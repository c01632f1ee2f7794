//! The constraints on a box: a contradiction in one of them, or in a weighted sum.

use floatproof_num::{Interval, Model, Range, Space, add_up};

use super::{Analysis, Open};
use crate::budget::Budget;
use crate::dag::NodeId;
use crate::prover::case::Constraint;
use crate::prover::linear::{self, Row};
use crate::prover::report::Technique;
use crate::rules::Rule;

const MOST_ROWS: usize = 64;

impl Analysis {
    /// `None` if the constraints cannot all be met.
    pub(super) fn combine(
        &mut self,
        space: &Space,
        spans: &[Interval],
        budget: &mut Budget,
    ) -> Option<Open> {
        let mut open = Open { excess: f64::INFINITY, roundoff: f64::INFINITY, combination: None };
        let mut binding: Vec<(NodeId, Model)> = Vec::new();
        for position in (0..self.case.constraints.len()).rev() {
            let constraint = self.case.constraints[position];
            let is_claim = position == self.case.conditions().len();
            let slack = if is_claim {
                self.tight_slack(&constraint, budget)
            } else {
                self.slack(&constraint)
            };
            if !slack.is_finite() {
                continue;
            }
            let excess = self.excess(&constraint, slack)?;
            if is_claim {
                (open.excess, open.roundoff) = (excess, slack);
            }
            let model = self.models[constraint.gap.index()].clone();
            let model = model.map(|model| model.shifted(Interval::point(slack)));
            let model = model.filter(|model| is_claim || space.range(model).lo < 0.0);
            binding.extend(model.map(|model| (constraint.gap, model)));
        }
        if let Some((sum, terms)) = weighted_sum(space, &binding, budget) {
            self.used.extend((terms.len() > 1).then_some(Technique::LinearProgramming));
            let excess = Some(space.range(&sum).hi).filter(|excess| *excess >= 0.0)?;
            for (&input, range) in self.variables.iter().zip(space.where_non_negative(&sum, spans))
            {
                self.contractor.learn(self.case.dag(), input, range);
            }
            open.excess =
                if open.excess.is_finite() { open.excess.min(excess) } else { open.excess };
            open.combination = Some((sum, terms));
        }
        Some(open)
    }

    /// By how much a constraint may be met, if at all. Its gap is narrowed to where it is.
    fn excess(&mut self, constraint: &Constraint, slack: f64) -> Option<f64> {
        self.used.extend((slack != 0.0).then_some(Technique::RoundOff));
        let gap = self.contractor.range(constraint.gap);
        let excess = if gap.nan { f64::INFINITY } else { add_up(gap.hi, slack) };
        self.learn(constraint.gap, Range::between(-slack, f64::INFINITY).with_nan(true));
        let is_strict = constraint.is_strict || Rule::Strictness.is_broken();
        (excess > 0.0 || (excess == 0.0 && !is_strict)).then_some(excess)
    }
}

/// A model that is at least `objective`, as it only adds rows that are never negative; and its terms.
pub fn raised(
    space: &Space,
    (id, objective): (NodeId, Model),
    rows: impl IntoIterator<Item = (NodeId, Model)>,
    budget: &mut Budget,
) -> Option<(Model, Vec<(NodeId, f64)>)> {
    // The objective may get no weight, and a row may have its node. No row has this mark.
    let mark = if Rule::ObjectiveWeight.is_broken() { id } else { NodeId(u32::MAX) };
    let models: Vec<_> = std::iter::once((mark, objective)).chain(rows).collect();
    let (sum, mut terms) = weighted_sum(space, &models, budget)?;
    (terms[0] == (mark, 1.0)).then_some(())?;
    terms[0].0 = id;
    Some((sum, terms))
}

/// A sum of models that are never negative, with weights that are not, is never negative.
fn weighted_sum(
    space: &Space,
    models: &[(NodeId, Model)],
    budget: &mut Budget,
) -> Option<(Model, Vec<(NodeId, f64)>)> {
    let row = |(_, model): &(NodeId, Model)| Row {
        constant: model.centre() + space.curvature(model),
        slopes: (0..space.variables()).map(|index| model.slope(index)).collect(),
    };
    let (first, others) = models.split_first()?;
    let rows: Vec<Row> = others.iter().take(MOST_ROWS).map(row).collect();
    budget.spend((100 * rows.len() * (4 + space.variables())) as u64);
    let weights = if rows.is_empty() { vec![1.0] } else { linear::weights(&row(first), &rows) };
    let sign = if Rule::NonNegativeWeights.is_broken() { -1.0 } else { 1.0 };
    let scaled = |model: &Model, weight: f64| {
        if weight == 1.0 { model.clone() } else { model.scaled(sign * weight) }
    };
    let terms =
        models.iter().zip(weights).filter(|(_, weight)| *weight > 0.0 && weight.is_finite());
    let sum = terms
        .clone()
        .map(|((_, model), weight)| scaled(model, weight))
        .reduce(|sum, term| sum.plus(&term))?;
    Some((sum, terms.map(|((gap, _), weight)| (*gap, weight)).collect()))
}
