//! Checks each step of the prover against inputs that meet the facts: no step may lose one.

use std::cell::Cell;

use floatproof_num::{Comparison, Context, Interval, Op, Range, Test};

use super::analysis::Analysis;
use super::boxes::space;
use super::case::Case;
use super::collapse::Collapser;
use super::conjecture::{Conjecture, Fact};
use super::order::Order;
use super::rewrite::rewrite;
use super::{Progress, Prover, forms, freeze};
use crate::budget::Budget;
use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::enclose::{Ranges, bisect};
use crate::goal::Goal;
use crate::sample::Rng;
use crate::soundness::{Checked, Counts, Values, count, ensure};

const MOST_SPLITS: u32 = 2;
const ORDER_QUESTIONS: usize = 24;

thread_local! {
    static TACTICS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// Whether the goal's own box is left whole, and attempts go on past a counterexample. Splitting
/// settles a small format so soon that a wrong tactic would seldom get to its false proof.
pub fn tactics_alone() -> bool {
    TACTICS_ALONE.get()
}

/// The techniques of a proof, if there is one.
pub fn prove(goal: &Goal, work: u64, tactics_alone: bool) -> Option<Vec<String>> {
    let mut prover = Prover::new(goal);
    TACTICS_ALONE.set(tactics_alone);
    let progress = Budget::unlimited().lend(work, |budget| prover.run(budget));
    TACTICS_ALONE.set(false);
    let name = |technique| format!("{technique:?}").split('(').take(1).collect();
    (progress == Progress::Proved).then(|| prover.evidence.techniques.iter().map(name).collect())
}

/// Follows some inputs through the layers, on the side of the property that each is on.
pub fn layers(goal: &Goal, points: &[Vec<f64>], rng: &mut Rng, counts: &mut Counts) -> Checked {
    let is_inside = |point: &&Vec<f64>| holds(&goal.domain, point);
    let points: Vec<&[f64]> = points.iter().filter(is_inside).map(Vec::as_slice).collect();
    [true, false].into_iter().try_for_each(|fails| {
        let facts = [(goal.covered, true), (goal.fails, fails)];
        let conjecture =
            Conjecture::new(goal.dag.clone(), goal.domain.clone(), &facts, goal.allowance);
        Audit { rng, counts, budget: Budget::unlimited() }.conjecture(conjecture, &points, 0)
    })
}

struct Audit<'a> {
    rng: &'a mut Rng,
    counts: &'a mut Counts,
    budget: Budget,
}

impl Audit<'_> {
    fn conjecture(&mut self, mut conjecture: Conjecture, points: &[&[f64]], depth: u32) -> Checked {
        let cone = conjecture.dag.cone(&conjecture.roots());
        let (points, values): (Vec<&[f64]>, Vec<Values>) = (points.iter())
            .map(|&point| (point, Values::at(&conjecture.dag, &cone, point)))
            .filter(|(_, values)| meets(&conjecture.facts, values) == Some(true))
            .unzip();
        let Some(&point) = points.first() else { return Ok(()) };
        count(self.counts, "layer: contraction");
        let ranges = conjecture.contract(&mut self.budget);
        let ranges = ranges.ok_or_else(|| format!("contraction loses {point:?}"))?;
        for (point, values) in points.iter().zip(&values) {
            ensure(holds(&conjecture.domain, point), || format!("contraction loses {point:?}"))?;
            enclosed("contraction", &conjecture.dag, &cone, &ranges, values, point)?;
        }
        self.order(&conjecture, &cone, &ranges, &values)?;
        self.pinned(&conjecture, &cone, &values[0], point)?;
        kept(&rewrite(&conjecture, &ranges, true), &points)?;
        let mut conjecture = rewrite(&conjecture, &ranges, false);
        kept(&conjecture, &points)?;
        let ranges = conjecture.contract(&mut self.budget);
        let ranges = ranges.ok_or_else(|| format!("contraction loses {point:?} once rewritten"))?;
        let case = Case::new(&conjecture);
        points.iter().take(4).try_for_each(|point| self.collapse(&case, point))?;
        self.case(case, point, true)?;
        let parts = conjecture.split_logic().map(|(parts, _)| parts);
        let parts = parts.or_else(|| conjecture.split_kink(&ranges));
        let Some(parts) = parts.filter(|_| depth < MOST_SPLITS) else { return Ok(()) };
        let is_in_a_part = |point: &[f64]| parts.iter().any(|part| kept(part, &[point]).is_ok());
        ensure(points.iter().all(|point| is_in_a_part(point)), || "a split loses an input".into())?;
        parts.into_iter().try_for_each(|part| self.conjecture(part, &points, depth + 1))
    }

    fn order(
        &mut self,
        conjecture: &Conjecture,
        cone: &[NodeId],
        ranges: &Ranges,
        values: &[Values],
    ) -> Checked {
        let (dag, numbers) = (&conjecture.dag, numbers(&conjecture.dag, cone));
        let mut order = Order::new(dag, ranges, &conjecture.facts, 1000);
        for _ in 0..ORDER_QUESTIONS.min(numbers.len().pow(2)) {
            let [a, b] = [0; 2].map(|_| *self.rng.pick(&numbers));
            if !order.at_most(a.into(), b.into()) {
                continue;
            }
            if a != b && ranges[a].hi > ranges[b].lo {
                count(self.counts, "layer: order beyond ranges");
            }
            let is_false = |values: &Values| {
                let order = values.number(a).zip(values.number(b)).map(|(x, y)| x.compare(y));
                matches!(order, Some(Ok(order)) if !Comparison::LessEqual.holds(order))
            };
            ensure(!values.iter().any(is_false), || {
                format!("order: {:?} <= {:?}", dag[a], dag[b])
            })?;
        }
        Ok(())
    }

    /// Rewrites must keep the value of every node, and the sign of a zero once that is read.
    fn pinned(
        &mut self,
        conjecture: &Conjecture,
        cone: &[NodeId],
        values: &Values,
        point: &[f64],
    ) -> Checked {
        let (mut dag, mut facts) = (conjecture.dag.clone(), Vec::new());
        for id in numbers(&conjecture.dag, cone) {
            let Some(value) = values.number(id).and_then(|value| value.as_f64()) else { continue };
            let constant = dag.insert(Node::Const(value.to_bits()));
            facts.push((
                dag.insert(Node::Compare(Relation::Equal, [id, constant])),
                !value.is_nan(),
            ));
            if value == 0.0 && self.rng.one_in(3) {
                let sign = dag.insert(Node::Test(Test::Signbit, Context::BINARY64, id));
                facts.push((sign, value.is_sign_negative()));
            }
        }
        let pinned = Conjecture::new(dag, conjecture.domain.clone(), &facts, conjecture.allowance);
        let mut ranges = Ranges::new(pinned.allowance);
        ranges.evaluate(&pinned.dag, &pinned.dag.cone(&pinned.roots()), &pinned.domain);
        [false, true]
            .into_iter()
            .try_for_each(|powers| kept(&rewrite(&pinned, &ranges, powers), &[point]))
    }

    /// An input still meets the facts once it has moved to the ends that are left of a box.
    fn collapse(&mut self, case: &Case, point: &[f64]) -> Checked {
        let Some(mut collapser) = Collapser::new(case) else { return Ok(()) };
        let mut inputs = case.domain.clone();
        self.shrink(case.dag(), &mut inputs, point)?;
        if collapser.collapse(case, &mut inputs, &mut self.budget) {
            count(self.counts, "layer: collapse");
        }
        let moved = |inputs: &[Range]| {
            let nearest =
                |(range, &x): (&Range, &f64)| if range.contains(x) { x } else { range.lo };
            let moved: Vec<f64> = inputs.iter().zip(point).map(nearest).collect();
            meets(&case.facts, &Values::at(case.dag(), &case.dag().cone(&case.roots()), &moved))
        };
        let is_kept = match collapser.both_ends(&inputs) {
            Some((input, ends)) => ends.into_iter().any(|end| {
                inputs[input.index()] = end;
                moved(&inputs) != Some(false)
            }),
            None => moved(&inputs) != Some(false),
        };
        ensure(is_kept, || format!("collapsing to {inputs:?} loses {point:?}"))
    }

    /// Bisects a box a few times, toward an input.
    fn shrink(&mut self, dag: &Dag, inputs: &mut [Range], point: &[f64]) -> Checked {
        for (k, input) in inputs.iter_mut().enumerate() {
            for _ in 0..self.rng.below(4) {
                let Some((below, above)) = bisect(*input, dag.inputs()[k]) else { break };
                *input = if below.contains(point[k]) { below } else { above };
            }
        }
        ensure(holds(inputs, point), || format!("bisection loses {point:?}"))
    }

    /// Analyses the whole box, and then ever smaller ones around an input.
    fn case(&mut self, case: Case, point: &[f64], may_freeze: bool) -> Checked {
        let (mut inputs, mut analysis) = (case.domain.clone(), Analysis::new(case));
        let values_in = |analysis: &Analysis| {
            Values::at(analysis.case.dag(), &analysis.case.dag().cone(&analysis.order), point)
        };
        let mut values = values_in(&analysis);
        self.analysis(&mut analysis, &mut inputs, 1, &values, point)?;
        self.factors(&analysis, point)?;
        for frozen in freeze::frozen_cases(&analysis).into_iter().filter(|_| may_freeze) {
            count(self.counts, "layer: frozen nodes");
            self.case(frozen, point, false)?;
        }
        if let Some(case) =
            forms::with_forms(&analysis, forms::forms_work(&analysis), &mut self.budget)
        {
            count(self.counts, "layer: forms");
            analysis = Analysis::new(case);
            values = values_in(&analysis);
        }
        for order in [1, 3, 1] {
            self.analysis(&mut analysis, &mut inputs, order, &values, point)?;
            self.shrink(analysis.case.dag(), &mut inputs, point)?;
        }
        Ok(())
    }

    /// A gap is its tolerance plus the product of its factors, and the cofactor is not negative.
    fn factors(&mut self, analysis: &Analysis, point: &[f64]) -> Checked {
        let Some((mut case, tolerance, parts)) = forms::factored_gap(analysis, &mut self.budget)
        else {
            return Ok(());
        };
        let product = case.builder.apply(Op::Mul, Context::REAL, &[parts.core, parts.cofactor]);
        let sum = case.builder.apply(Op::Add, Context::REAL, &[product, tolerance]);
        let gap = case.claim().expect("a claim").gap;
        let values = Values::at(case.dag(), &case.dag().cone(&[gap, sum]), point);
        if values.number(gap).is_none_or(|gap| gap.is_nan()) {
            return Ok(());
        }
        count(self.counts, "layer: factors");
        let is_equal = difference(&values, gap, sum).contains(0.0);
        let has_sign = !values.escapes(parts.cofactor, Range::between(0.0, parts.most));
        ensure(is_equal && has_sign, || format!("the factors of the gap fail at {point:?}"))
    }

    fn analysis(
        &mut self,
        analysis: &mut Analysis,
        inputs: &mut [Range],
        order: usize,
        values: &Values,
        point: &[f64],
    ) -> Checked {
        count(self.counts, "layer: analysis");
        if analysis.is_deep() {
            count(self.counts, "layer: analysis with symbols");
        }
        let lost = |technique| format!("analysis loses {point:?} by {technique:?}");
        analysis.contract(inputs, &mut self.budget).map_err(lost)?;
        let before = inputs.to_vec();
        let space = space(analysis.variables.len(), order);
        analysis.examine(inputs, &space, &mut self.budget).map_err(lost)?;
        ensure(holds(inputs, point), || format!("analysis shrinks {before:?} past {point:?}"))?;
        let dag = analysis.case.dag();
        enclosed("analysis", dag, &analysis.order, analysis.ranges(), values, point)?;
        for id in numbers(dag, &analysis.order) {
            let fault =
                |what| format!("the {what} of {:?} in {before:?} fails at {point:?}", dag[id]);
            let error = analysis.error(id);
            let excess = difference(values, id, analysis.case.ideal(id)).mignitude();
            ensure(excess <= error, || fault(format!("round-off {error:e} (under {excess:e})")))?;
            let model = affine_value(analysis, id, &before, point).filter(|_| order == 1);
            let escapes = model.is_some_and(|model| values.escapes(id, model.into()));
            ensure(!escapes, || fault("affine form".into()))?;
        }
        Ok(())
    }
}

fn holds(inputs: &[Range], point: &[f64]) -> bool {
    inputs.iter().zip(point).all(|(range, &x)| range.contains(x))
}

fn meets(facts: &[Fact], values: &Values) -> Option<bool> {
    let outcomes = || facts.iter().map(|&(id, holds)| values.truth(id).map(|it| it == holds));
    outcomes()
        .find(|outcome| *outcome == Some(false))
        .unwrap_or_else(|| outcomes().all(|it| it.is_some()).then_some(true))
}

fn numbers(dag: &Dag, cone: &[NodeId]) -> Vec<NodeId> {
    cone.iter().copied().filter(|&id| dag.sort(id) != Sort::Bool).collect()
}

fn kept(conjecture: &Conjecture, points: &[&[f64]]) -> Checked {
    let cone = conjecture.dag.cone(&conjecture.roots());
    points.iter().try_for_each(|point| {
        let values = Values::at(&conjecture.dag, &cone, point);
        ensure(meets(&conjecture.facts, &values) != Some(false), || {
            format!("a rewrite loses {point:?}")
        })
    })
}

fn enclosed(
    layer: &str,
    dag: &Dag,
    cone: &[NodeId],
    ranges: &Ranges,
    values: &Values,
    point: &[f64],
) -> Checked {
    cone.iter().try_for_each(|&id| {
        ensure(!values.escapes(id, ranges[id]), || {
            let value = values.number(id).map(|value| value.to_f64());
            format!("{layer}: {:?} is {value:?} at {point:?}, outside {:?}", dag[id], ranges[id])
        })
    })
}

/// Encloses the difference of two nodes, where it is known. It is huge unless both are finite.
fn difference(values: &Values, a: NodeId, b: NodeId) -> Interval {
    let Some((a, b)) = values.number(a).zip(values.number(b)) else { return Interval::ENTIRE };
    match floatproof_num::Number::apply(Op::Sub, Context::REAL, &[a, b], 96) {
        Ok(gap) if gap.is_nan() => Interval::point(f64::MAX),
        Ok(gap) => Interval::new(gap.bounds().0, gap.bounds().1),
        Err(_) => Interval::ENTIRE,
    }
}

/// What the affine form of a node allows at a point of the box that it was made for.
fn affine_value(
    analysis: &Analysis,
    id: NodeId,
    inputs: &[Range],
    point: &[f64],
) -> Option<Interval> {
    let model = analysis.models[id.index()].as_ref()?;
    let term = |(index, input): (usize, &NodeId)| {
        let variable = floatproof_num::Model::variable(index, inputs[input.index()].interval());
        let offset = Interval::point(point[input.index()]) - Interval::point(variable.centre());
        Interval::point(model.slope(index)) * (offset / Interval::point(variable.slope(index)))
    };
    let centre = Interval::point(model.centre()) + Interval::within(model.radius());
    Some(analysis.variables.iter().enumerate().map(term).fold(centre, |sum, term| sum + term))
}
