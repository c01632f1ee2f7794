//! Levels A to C on one box: ranges, Taylor models of the ideal values, and round-off, each
//! tightening the others.

mod constraints;
mod floats;
mod models;
mod symbols;

use floatproof_num::{Interval, Model, Op, Range, Space, add_up};
use rustc_hash::FxHashMap;

pub use self::constraints::raised;
use self::symbols::Symbols;
use super::case::{Case, Constraint};
use super::report::{Technique, Techniques};
use super::roundoff::{self, Error};
use crate::budget::Budget;
use crate::dag::{Node, NodeId, Sort};
use crate::enclose::{Contractor, Ranges};

/// Inputs past this many are intervals in a model, and no variables.
const MOST_VARIABLES: usize = 48;

/// What analysis knows of a box that it could not close.
#[derive(Clone, Debug)]
pub struct Open {
    /// By how much the claim might fail, as far as could be told.
    pub excess: f64,
    /// The part of that which is round-off.
    pub roundoff: f64,
    /// The weighted sum of constraints that came closest to a contradiction, and its terms.
    pub combination: Option<(Model, Vec<(NodeId, f64)>)>,
}

/// A box is either closed, by some technique, or open.
pub type Finding = Result<Open, Technique>;

#[derive(Clone, Debug)]
pub struct Analysis {
    pub case: Case,
    pub order: Vec<NodeId>,
    /// The inputs that are variables of the models.
    pub variables: Vec<NodeId>,
    pub models: Vec<Option<Model>>,
    /// What it took so far, beyond the technique that closed each box.
    pub used: Techniques,
    contractor: Contractor,
    known: Vec<(NodeId, Range)>,
    pub errors: Vec<Error>,
    symbols: Symbols,
    weights: Vec<Interval>,
    sign_matters: Vec<bool>,
    has_tried_order: bool,
    /// For some ideal values, the edges of the domains that they must stay in.
    edges: FxHashMap<NodeId, &'static [f64]>,
}

impl Analysis {
    pub fn new(case: Case) -> Self {
        let (dag, order) = (case.dag(), case.schedule());
        let mut variables: Vec<NodeId> = order
            .iter()
            .copied()
            .filter(|id| matches!(dag[*id], Node::Input(_)) && dag.sort(*id) != Sort::Bool)
            .collect();
        variables.sort();
        variables.truncate(MOST_VARIABLES);
        Self {
            contractor: Contractor::new(dag, &order, case.builder.allowance()),
            known: case.known_ranges(),
            sign_matters: floats::sign_matters(dag, &order),
            has_tried_order: false,
            edges: models::domain_edges(&case, &order),
            models: vec![None; dag.len()],
            errors: vec![Error::UNKNOWN; dag.len()],
            symbols: Symbols::new(dag, &order),
            weights: Vec::new(),
            used: Techniques::default(),
            case,
            order,
            variables,
        }
    }

    /// The ranges under the facts, on the box that was examined last.
    pub fn ranges(&self) -> &Ranges {
        self.contractor.ranges()
    }

    /// Shrinks a box by intervals alone.
    pub fn contract(&mut self, inputs: &mut [Range], budget: &mut Budget) -> Result<(), Technique> {
        let is_feasible = self.contractor.contract(self.case.dag(), inputs, &self.known, budget);
        is_feasible.then_some(()).ok_or(Technique::Intervals)
    }

    /// Goes on from [`Self::contract`], with models in this space.
    pub fn examine(&mut self, inputs: &mut [Range], space: &Space, budget: &mut Budget) -> Finding {
        let spans: Vec<Interval> =
            self.variables.iter().map(|id| inputs[id.index()].interval()).collect();
        let by_models =
            if space.order() > 1 { Technique::TaylorModels } else { Technique::AffineForms };
        if !self.case.constraints.is_empty() || self.order.iter().any(|&id| !self.case.is_exact(id))
        {
            self.forward(space, &spans, budget).ok_or(by_models)?;
        }
        if space.order() == 1 {
            self.by_order(budget)?;
        }
        let open = self.combine(space, &spans, budget).ok_or(by_models)?;
        self.contractor.settle(self.case.dag(), inputs, budget).then_some(open).ok_or(by_models)
    }

    fn forward(&mut self, space: &Space, spans: &[Interval], budget: &mut Budget) -> Option<()> {
        self.models.fill(None);
        self.errors.fill(Error::UNKNOWN);
        self.symbols.start_pass(self.order.len());
        for position in 0..self.order.len() {
            let id = self.order[position];
            self.contractor.refresh(self.case.dag(), id);
            if self.case.dag().sort(id) == Sort::Bool {
                continue;
            }
            budget.spend(self.work(id, space));
            if self.case.is_exact(id) {
                self.model(id, space, spans, budget);
                self.constrain(id, space, budget);
            } else {
                self.round(id, budget);
            }
            (!self.contractor.is_empty()).then_some(())?;
        }
        Some(())
    }

    fn work(&self, id: NodeId, space: &Space) -> u64 {
        let Node::Apply(op, ..) = self.case.dag()[id] else { return 60 };
        let product = 160 + Space::cost(space.variables(), space.order()) as u64;
        let enclosure = if op.maths().is_some() { 600 } else { 150 };
        match op {
            _ if !self.case.is_exact(id) => enclosure,
            Op::Add | Op::Sub | Op::Neg => 90 + product / 8,
            Op::Mul | Op::Square => product,
            _ => 400 + enclosure + product * space.order() as u64,
        }
    }

    fn learn(&mut self, id: NodeId, range: Range) {
        self.contractor.learn(self.case.dag(), id, range);
    }

    /// Bounds how far a node is from its ideal value.
    pub fn error(&self, id: NodeId) -> f64 {
        self.errors[id.index()].absolute
    }

    /// How far a constraint's gap may fall short of zero.
    pub fn slack(&self, constraint: &Constraint) -> f64 {
        add_up(
            self.errors[constraint.low.index()].absolute,
            self.errors[constraint.high.index()].absolute,
        )
    }

    /// Like [`Self::slack`], with each rounding weighed by all its paths.
    pub fn tight_slack(&mut self, constraint: &Constraint, budget: &mut Budget) -> f64 {
        let slack = self.slack(constraint);
        if slack == 0.0 || !slack.is_finite() {
            return slack;
        }
        budget.spend(25 * self.order.len() as u64);
        let sides = [constraint.low, constraint.high];
        slack.min(
            roundoff::reverse(&self.case, sides, &self.order, &self.errors, &mut self.weights).hi,
        )
    }
}
