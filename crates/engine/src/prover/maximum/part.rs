//! The boxes of one scalar of a result, on one side of each branch that was split.

use std::sync::Arc;

use floatproof_num::{Context, Op, Range, Space, Test};

use super::ceiling::{Ceiling, Measure};
use super::seed::Seed;
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Node, NodeId, Sort};
use crate::enclose::snapped;
use crate::prover::analysis::{Analysis, Open};
use crate::prover::boxes::space;
use crate::prover::case::Case;
use crate::prover::choice::choose;
use crate::prover::forms;
use crate::prover::ideal::has_slopes;
use crate::prover::scout::Scout;
use crate::sample::Rng;

/// Algebra and models of high order wait for this many boxes, which often suffice.
const PLAIN_BOXES: u64 = 6;
/// The most multiplications in one product of Taylor models, and in all products on one box.
const MOST_PRODUCT: f64 = 700.0;
const MOST_PASS: f64 = 2_000_000.0;
/// A probe's neighbours lie within this share of its magnitude, and of the box.
const NEIGHBOURHOOD: f64 = 1.0 / 4096.0;

pub struct Part {
    analysis: Analysis,
    measure: Measure,
    scout: Scout,
    /// How many of the facts say which inputs are of interest. The rest follow from those.
    conditions: usize,
    /// The spaces of affine forms, and of the models that are tried where those fall far short.
    spaces: [Arc<Space>; 2],
    /// How often the latter have lately been much tighter, from 0 to 1.
    merit: f64,
    /// A ceiling for the whole part.
    roof: f64,
    /// The share of its magnitude within which a probe has thousands of neighbours, if any is.
    reach: f64,
    examined: u64,
}

impl Part {
    pub fn new(mut seed: Seed) -> Self {
        let ([result, exact], objective) = (seed.pair, seed.objective);
        let mut builder = seed.conjecture.builder();
        let exact =
            if objective.is_error() { as_ideal(&mut builder, exact, result) } else { exact };
        // The exact result is finite, so taking it from itself leaves zero.
        let node =
            if objective.is_error() { builder.real(Op::Sub, &[result, exact]) } else { result };
        let measure = Measure { objective, node, result, exact, zero: builder.constant(0.0) };
        seed.conjecture.dag = builder.dag;
        let scout = Scout::new(&Case::new(&seed.conjecture));
        let conditions = seed.conjecture.facts.len();
        if objective.is_error() {
            let is_finite = Node::Test(Test::IsFinite, Context::REAL, exact);
            seed.conjecture.facts.push((seed.conjecture.dag.insert(is_finite), true));
        }
        [result, exact, node].into_iter().for_each(|id| seed.watch(id));
        let analysis = Analysis::new(Case::new(&seed.conjecture));
        let (variables, dag) = (analysis.variables.len(), analysis.case.dag());
        let limit = MOST_PRODUCT.min(MOST_PASS / analysis.order.len() as f64);
        let order = (2..=10).take_while(|&order| Space::cost(variables, order) <= limit).last();
        let epsilons = dag.ids().filter_map(|id| Some(dag.sort(id).format()?.epsilon()));
        Self {
            reach: epsilons.fold(f64::EPSILON, f64::max).sqrt().min(NEIGHBOURHOOD),
            spaces: [1, order.unwrap_or(1)].map(|order| space(variables, order)),
            analysis,
            measure,
            scout,
            conditions,
            merit: 1.0,
            roof: f64::INFINITY,
            examined: 0,
        }
    }

    pub fn size(&self) -> usize {
        self.analysis.case.dag().len()
    }

    pub fn domain(&self) -> &[Range] {
        &self.analysis.case.domain
    }

    /// Shrinks a box, and gives its ceiling unless it holds no input of interest.
    pub fn examine(
        &mut self,
        inputs: &mut [Range],
        target: f64,
        budget: &mut Budget,
    ) -> Option<Ceiling> {
        self.examined += 1;
        if self.examined == PLAIN_BOXES {
            self.add_forms(budget);
        }
        let mut ceiling = self.ceiling(inputs, 0, budget)?;
        if self.roof > target && self.wants_high_order(&ceiling, target) {
            let affine = ceiling.value;
            ceiling = self.ceiling(inputs, 1, budget)?;
            let is_better = ceiling.value - target < 0.25 * (affine - target);
            self.merit += 0.125 * (f64::from(is_better) - self.merit);
            ceiling.value = ceiling.value.min(affine);
        }
        Some(Ceiling { value: ceiling.value.min(self.roof), ..ceiling })
    }

    fn ceiling(
        &mut self,
        inputs: &mut [Range],
        space: usize,
        budget: &mut Budget,
    ) -> Option<Ceiling> {
        let space = &self.spaces[space];
        self.analysis.contract(inputs, budget).ok()?;
        self.analysis.examine(inputs, space, budget).ok()?;
        Some(self.measure.ceiling(&self.analysis, space, budget))
    }

    fn add_forms(&mut self, budget: &mut Budget) {
        let Measure { node, result, .. } = self.measure;
        let mut wanted = [result, node].map(|id| Some(self.analysis.case.ideal(id))).to_vec();
        wanted.dedup();
        for id in [None].into_iter().chain(wanted) {
            if !self.examine_whole(budget) {
                break;
            }
            let case = match id {
                None => {
                    forms::with_forms(&self.analysis, forms::forms_work(&self.analysis), budget)
                }
                Some(id) => forms::with_forms_of(&self.analysis, id, budget),
            };
            if let Some(case) = case {
                self.analysis = Analysis::new(case);
            }
        }
        let variables = self.analysis.variables.len();
        self.spaces = [0, 1].map(|k| space(variables, self.spaces[k].order()));
        self.examine_whole(budget);
    }

    /// Lowers the roof, and says whether the part may hold an input of interest.
    fn examine_whole(&mut self, budget: &mut Budget) -> bool {
        self.spaces[0] = space(self.analysis.variables.len(), 1);
        let ceiling = self.ceiling(&mut self.domain().to_vec(), 0, budget);
        self.roof = self.roof.min(ceiling.as_ref().map_or(f64::NEG_INFINITY, |it| it.value));
        ceiling.is_some()
    }

    /// Whether the affine form's remainder is what keeps a box above the target.
    fn wants_high_order(&self, ceiling: &Ceiling, target: f64) -> bool {
        ceiling.value > target
            && is_curved(ceiling)
            && self.spaces[1].order() > 1
            && self.examined > PLAIN_BOXES
            && (self.merit > 0.3 || self.examined.is_multiple_of(16))
    }

    /// An input to split, and its halves, for the box that was examined last.
    pub fn halves(
        &self,
        ceiling: &Ceiling,
        inputs: &[Range],
        depth: u32,
        budget: &mut Budget,
    ) -> Option<(NodeId, [Range; 2])> {
        let combination = ceiling.combination.clone().filter(|_| is_curved(ceiling));
        let open = Open { excess: f64::INFINITY, roundoff: ceiling.roundoff, combination };
        choose(&self.analysis, &open, inputs, depth, budget)
    }

    /// The centre of a box, the corner that its model leans to, or any corner.
    pub fn likely_point(&self, ceiling: &Ceiling, inputs: &[Range], rng: &mut Rng) -> Vec<f64> {
        let is_central = self.examined == 1 || rng.one_in(3);
        self.scout.point(&self.analysis.case, inputs, |input| {
            let index = self.analysis.variables.binary_search(&input).ok();
            match index.zip(ceiling.combination.as_ref()).map(|(k, (sum, _))| sum.slope(k)) {
                _ if is_central => 0.5,
                Some(slope) if slope != 0.0 => f64::from(slope > 0.0),
                _ => f64::from(rng.one_in(2)),
            }
        })
    }

    /// The ceiling at a point of a box, if that point is of interest. The round-off of a single
    /// input may be lucky, so where the search is about that, its neighbours count too.
    pub fn probe(
        &mut self,
        point: &[f64],
        inputs: &[Range],
        (floor, is_rounding): (f64, bool),
        budget: &mut Budget,
    ) -> Option<f64> {
        let case = &self.analysis.case;
        let facts = &case.facts[..self.conditions];
        (self.scout.meets(case, facts, point, budget)?).then_some(())?;
        if is_rounding {
            let near = |((id, &x), range): ((NodeId, &f64), &Range)| {
                let radius = (self.reach * x.abs()).min(NEIGHBOURHOOD * range.interval().width());
                let near = snapped(Range::new(x - radius, x + radius), case.dag().sort(id));
                near.intersect(*range).hull(Range::point(x))
            };
            let mut near: Vec<_> = case.dag().ids().zip(point).zip(inputs).map(near).collect();
            let height = self.height(&mut near, floor, budget)?;
            if height.is_finite() {
                return Some(height);
            }
        }
        self.height(&mut point.iter().map(|&x| Range::point(x)).collect::<Vec<_>>(), floor, budget)
    }

    fn height(&mut self, inputs: &mut [Range], floor: f64, budget: &mut Budget) -> Option<f64> {
        let ceiling = self.ceiling(inputs, 0, budget)?;
        match ceiling.value > floor && is_curved(&ceiling) {
            true => self.ceiling(inputs, 1, budget).map(|high| high.value.min(ceiling.value)),
            false => Some(ceiling.value),
        }
    }
}

/// The exact result, written as the ideal value of `result` is, so that what they share cancels.
/// It has the same value, but for the sign of a zero, which no real operation sees.
fn as_ideal(builder: &mut Builder, exact: NodeId, result: NodeId) -> NodeId {
    let mut new: Vec<NodeId> = builder.dag.ids().collect();
    let shared = builder.dag.cone(&[result]);
    for id in builder.dag.cone(&[exact]).into_iter().filter(|id| shared.binary_search(id).is_err())
    {
        new[id.index()] = match builder.dag[id] {
            Node::Apply(op, Context::REAL, operands) if has_slopes(op) => {
                let operands = operands.map(|x| builder.in_reals(new[x.index()]));
                let value = builder.real(op, &operands[..op.arity()]);
                // `0 * x`, `0 / x` and `x - x` are zero only where they are defined.
                let has_vanished = builder.dag.constant(value).is_some() && builder.range(id).nan;
                if has_vanished { id } else { value }
            }
            Node::Select([condition, a, b]) if builder.dag.sort(id) != Sort::Bool => {
                builder.select(condition, new[a.index()], new[b.index()])
            }
            _ => id,
        };
    }
    new[exact.index()]
}

/// Whether the remainder of a ceiling's model outweighs its round-off.
fn is_curved(ceiling: &Ceiling) -> bool {
    ceiling.combination.as_ref().is_some_and(|(sum, _)| sum.radius() > ceiling.roundoff.max(1e-290))
}
