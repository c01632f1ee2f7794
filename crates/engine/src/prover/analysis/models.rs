//! The exact nodes: a model for each, and the ranges that it, other forms and constraints give.

use floatproof_num::{Interval, Model, Op, Range, Space};
use rustc_hash::FxHashMap;

use super::symbols::SYMBOL_WORK;
use super::{Analysis, raised};
use crate::budget::Budget;
use crate::dag::{Node, NodeId};
use crate::prover::case::{Case, Constraint};
use crate::prover::roundoff::Error;
use crate::rules::Rule;

impl Analysis {
    /// Models an exact node, and narrows its range by the model and by its other forms.
    pub(super) fn model(
        &mut self,
        id: NodeId,
        space: &Space,
        spans: &[Interval],
        budget: &mut Budget,
    ) {
        let mut model = self.model_of(id, space, spans);
        if let Some(model) = &model {
            self.learn(id, Range::from(space.range(model)).with_nan(true));
        }
        for &form in self.case.forms.get(&id).into_iter().flatten() {
            let range = self.contractor.range(form);
            if !range.nan {
                let range = Range::between(range.lo, range.hi).with_nan(true);
                self.contractor.learn(self.case.dag(), id, range);
                let is_tighter =
                    |it: &&Model| model.as_ref().is_none_or(|own| it.radius() < own.radius());
                model = self.models[form.index()].as_ref().filter(is_tighter).cloned().or(model);
            }
        }
        self.note_cancellation(id, model.as_ref());
        let range = self.contractor.range(id);
        let model = model.filter(|model| model.radius() <= 0.5 * range.interval().width());
        let model = range.is_finite().then(|| model.unwrap_or_else(|| range.interval().into()));
        budget.spend(SYMBOL_WORK * model.as_ref().map_or(0, Model::symbols) as u64);
        self.models[id.index()] = match self.symbols.of(id) {
            Some(symbol) => model.map(|model| model.named(symbol)),
            None => model,
        };
        self.errors[id.index()] = if range.is_finite() { Error::NONE } else { Error::UNKNOWN };
    }

    fn model_of(&self, id: NodeId, space: &Space, spans: &[Interval]) -> Option<Model> {
        let ranges = self.ranges();
        let operand = |id: NodeId| Some((self.models[id.index()].as_ref()?, ranges[id].interval()));
        match self.case.dag()[id] {
            Node::Input(_) => {
                let index = self.variables.binary_search(&id).ok()?;
                Some(Model::variable(index, spans[index]))
            }
            Node::Select([condition, a, b]) => {
                let taken = if ranges[condition].as_bool()? { a } else { b };
                self.models[taken.index()].clone()
            }
            Node::Apply(Op::Floor, _, [x, ..]) => self.staircase(id, x, Interval::new(-1.0, 0.0)),
            Node::Apply(Op::Ceil, _, [x, ..]) => self.staircase(id, x, Interval::new(0.0, 1.0)),
            Node::Apply(Op::Round, _, [x, ..]) => self.staircase(id, x, Interval::within(0.5)),
            Node::Apply(Op::Trunc | Op::Nearbyint, _, [x, ..]) => {
                self.staircase(id, x, Interval::within(1.0))
            }
            Node::Apply(op, context, [x, y, z]) if context.format().is_none() => {
                space.apply(op, &[operand(x)?, operand(y)?, operand(z)?][..op.arity()])
            }
            _ => None,
        }
    }

    /// A step function stays within `offsets` of its operand, if its format holds that operand.
    /// Where the format's largest value is no integer, the step above it overflows.
    fn staircase(&self, id: NodeId, x: NodeId, offsets: Interval) -> Option<Model> {
        let (dag, error) = (self.case.dag(), self.error(x));
        let is_exact = dag.sort(id).format().is_none_or(|format| dag.fits(x, format));
        (is_exact && error.is_finite() && self.ranges()[id].is_finite()).then_some(())?;
        let line = self.models[self.case.ideal(x).index()].clone()?;
        let offsets = if Rule::StairOffsets.is_broken() { Interval::ZERO } else { offsets };
        Some(line.shifted(offsets + Interval::within(error)))
    }

    /// Where a node may stray out of the domain of an operator that uses it, bounds it under the
    /// constraints: a weighted sum of those that are never negative only adds to it.
    pub(super) fn constrain(&mut self, id: NodeId, space: &Space, budget: &mut Budget) {
        let range = self.contractor.range(id).interval();
        let is_near = |edge: &f64| (range + Interval::within(1e-3 * range.width())).contains(*edge);
        if !self.edges.get(&id).is_some_and(|edges| edges.iter().any(is_near)) {
            return;
        }
        let rows: Vec<_> =
            self.case.constraints.iter().filter_map(|it| self.binding(it, space)).collect();
        let Some(model) = self.models[id.index()].clone().filter(|_| !rows.is_empty()) else {
            return;
        };
        for (objective, is_upper) in [(model.negated(), false), (model, true)] {
            let Some((sum, _)) = raised(space, (id, objective), rows.clone(), budget) else {
                continue;
            };
            let under = Range::between(f64::NEG_INFINITY, space.range(&sum).hi);
            self.learn(
                id,
                if is_upper != Rule::ConstrainedSide.is_broken() { under } else { under.negated() },
            );
        }
    }

    /// A model that a constraint keeps from being negative, if the box alone does not show that.
    fn binding(&self, constraint: &Constraint, space: &Space) -> Option<(NodeId, Model)> {
        let gap = constraint.gap;
        let model = self.models[gap.index()].as_ref().filter(|it| space.range(it).lo < 0.0)?;
        if self.case.is_exact_constraint(constraint) && self.ranges()[gap].lo >= 0.0 {
            return Some((gap, model.clone()));
        }
        let slack = Some(self.slack(constraint)).filter(|slack| slack.is_finite())?;
        let slack = if Rule::BindingSlack.is_broken() { 0.0 } else { slack };
        Some((gap, model.clone().shifted(Interval::point(slack))))
    }
}

/// For some exact nodes, the edges of the domains that they must stay in.
pub(super) fn domain_edges(case: &Case, order: &[NodeId]) -> FxHashMap<NodeId, &'static [f64]> {
    const ZERO: &[f64] = &[0.0];
    const ZERO_AND_ONE: &[f64] = &[0.0, 1.0];
    const UNITS: &[f64] = &[-1.0, 1.0];
    let mut edges = FxHashMap::default();
    for &id in order.iter().rev().filter(|&&id| case.is_exact(id)) {
        let Node::Apply(op, _, [x, y, _]) = case.dag()[id] else { continue };
        let must_miss_zero = edges.get(&id) == Some(&ZERO);
        match op {
            Op::Log | Op::Log2 | Op::Log10 if must_miss_zero => edges.extend([(x, ZERO_AND_ONE)]),
            Op::Sqrt | Op::Log | Op::Pow => edges.extend([(x, ZERO)]),
            Op::Div => edges.extend([(y, ZERO)]),
            Op::Asin | Op::Acos | Op::Atanh | Op::Acosh | Op::Log1p => edges.extend([(x, UNITS)]),
            Op::Mul | Op::Neg if must_miss_zero => edges.extend([(x, ZERO), (y, ZERO)]),
            _ => {}
        }
    }
    edges
}
