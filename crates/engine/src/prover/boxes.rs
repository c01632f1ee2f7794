//! Branch and prune: splits a case's box until analysis closes every part, worst part first.

use std::collections::BinaryHeap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use floatproof_num::{Range, Space};
use rustc_hash::FxHashMap;

use super::analysis::{Analysis, Finding, Open};
use super::choice::choose;
use super::collapse::Collapser;
use super::pending::Pending;
use super::report::{Cause, Evidence, Obstacle, Technique};
use super::scout::Scout;
use super::task::{Role, Shared, Status};
use crate::budget::Budget;

/// With more ranges than this waiting, the deepest box goes first, and the queue stops growing.
const MOST_QUEUED: usize = 100_000;
/// The most multiplications in one product of Taylor models, and in all products on one box.
const MOST_PRODUCT: f64 = 2000.0;
const MOST_PASS: f64 = 20_000_000.0;
const BOX_WORK: u64 = 600;

/// The space of models of one order in some variables.
pub fn space(variables: usize, order: usize) -> Arc<Space> {
    type Spaces = FxHashMap<(usize, usize), Arc<Space>>;
    static SPACES: LazyLock<Mutex<Spaces>> = LazyLock::new(Mutex::default);
    let mut spaces = SPACES.lock().unwrap_or_else(PoisonError::into_inner);
    spaces.entry((variables, order)).or_insert_with(|| Space::new(variables, order).into()).clone()
}

pub struct Boxes {
    analysis: Analysis,
    role: Role,
    queue: BinaryHeap<Pending<Vec<Range>>>,
    scout: Scout,
    collapser: Option<Collapser>,
    affine: Arc<Space>,
    /// The order of the models that are tried where affine forms fall far short.
    high_order: usize,
    /// How often those have lately been much tighter, from 0 to 1.
    merit: f64,
    examined: u64,
    evidence: Evidence,
}

impl Boxes {
    pub fn new(analysis: Analysis, role: Role) -> Self {
        let variables = analysis.variables.len();
        let limit = MOST_PRODUCT.min(MOST_PASS / analysis.order.len() as f64);
        Self {
            role,
            queue: [Pending {
                ceiling: f64::INFINITY,
                depth: 0,
                place: analysis.case.domain.clone(),
            }]
            .into(),
            scout: Scout::new(&analysis.case),
            collapser: Collapser::new(&analysis.case),
            affine: space(variables, 1),
            high_order: (2..=10)
                .take_while(|&order| Space::cost(variables, order) <= limit)
                .last()
                .unwrap_or(1),
            merit: 1.0,
            examined: 0,
            evidence: Evidence { cases: 1, ..Evidence::default() },
            analysis,
        }
    }

    pub fn run(&mut self, shared: &mut Shared, budget: &mut Budget) -> Status {
        #[cfg(test)]
        if super::audit::tactics_alone() && self.role.depth == 0 {
            return Status::Stuck;
        }
        while !self.queue.is_empty() && !budget.is_over() {
            let mut pending = self.queue.pop().expect("a box");
            budget.spend(BOX_WORK);
            self.examined += 1;
            match self.examine(&mut pending.place, budget) {
                Err(technique) => {
                    self.evidence.techniques.insert(technique);
                    self.evidence.boxes += 1;
                }
                Ok(open) => match self.branch(pending, &open, shared, budget) {
                    Status::Open => {}
                    status => return status,
                },
            }
        }
        if !self.queue.is_empty() {
            return Status::Open;
        }
        self.evidence.techniques.extend(&self.analysis.used);
        Status::Closed(self.evidence.clone())
    }

    /// The share of the boxes so far that were closed, which nears a half as the queue empties.
    pub fn closed_share(&self) -> f64 {
        self.evidence.boxes as f64 / (self.examined + 8) as f64
    }

    fn examine(&mut self, inputs: &mut [Range], budget: &mut Budget) -> Finding {
        if let Some(collapser) = &mut self.collapser
            && collapser.collapse(&self.analysis.case, inputs, budget)
        {
            self.evidence.techniques.insert(Technique::Collapse);
        }
        self.analysis.contract(inputs, budget)?;
        let open = self.analysis.examine(inputs, &self.affine, budget)?;
        if !self.wants_high_order(&open) {
            return Ok(open);
        }
        let finding =
            self.analysis.examine(inputs, &space(self.affine.variables(), self.high_order), budget);
        let is_better = finding.as_ref().map_or(true, |high| high.excess < 0.25 * open.excess);
        self.merit += 0.125 * (f64::from(is_better) - self.merit);
        finding
    }

    /// Whether the affine form's remainder is what keeps the box open.
    fn wants_high_order(&self, open: &Open) -> bool {
        let is_loose = match &open.combination {
            Some((sum, _)) => {
                sum.radius() > 0.5 * open.excess && sum.radius() > 2.0 * open.roundoff
            }
            None => self.analysis.case.has_claim,
        };
        is_loose
            && self.high_order > 1
            && self.examined > 8
            && (self.merit > 0.3 || self.examined.is_multiple_of(16))
    }

    fn branch(
        &mut self,
        pending: Pending<Vec<Range>>,
        open: &Open,
        shared: &mut Shared,
        budget: &mut Budget,
    ) -> Status {
        let Pending { place: inputs, depth, .. } = pending;
        let ends = self.collapser.as_ref().and_then(|collapser| collapser.both_ends(&inputs));
        let halves = ends.or_else(|| choose(&self.analysis, open, &inputs, depth, budget));
        let is_met = (halves.is_none() || self.examined % 4 == 1)
            && self.probe(&inputs, open, shared, budget);
        if self.role.depth == 0 {
            shared.obstacle = Some(Obstacle { region: inputs.clone(), cause: self.cause(open) });
        }
        let Some((input, halves)) = halves.filter(|_| !is_met) else {
            return if is_met { Status::False } else { Status::Stuck };
        };
        let is_crowded = self.queue.len() * inputs.len() > MOST_QUEUED;
        for half in halves {
            let mut inputs = inputs.clone();
            inputs[input.index()] = half;
            self.queue.push(Pending {
                ceiling: if is_crowded { f64::INFINITY } else { open.excess },
                depth: depth + 1,
                place: inputs,
            });
        }
        Status::Open
    }

    /// Whether the likeliest point of a box certainly meets the facts.
    fn probe(
        &mut self,
        inputs: &[Range],
        open: &Open,
        shared: &mut Shared,
        budget: &mut Budget,
    ) -> bool {
        let lean = |input| {
            let index = self
                .analysis
                .variables
                .binary_search(&input)
                .ok()
                .filter(|_| self.examined % 8 == 5);
            let slope = index
                .zip(open.combination.as_ref())
                .map_or(0.0, |(index, (sum, _))| sum.slope(index));
            if slope == 0.0 { 0.5 } else { f64::from(slope > 0.0) }
        };
        let point = self.scout.point(&self.analysis.case, inputs, lean);
        let is_met =
            self.scout.meets(&self.analysis.case, &self.analysis.case.facts, &point, budget);
        if self.role.depth == 0 && is_met != Some(false) {
            shared.suspect(f64::INFINITY, point);
        } else if self.role.depth == 0 {
            shared.suspect(open.excess.min(f64::MAX), point);
        }
        is_met == Some(true)
    }

    fn cause(&self, open: &Open) -> Cause {
        let Some(claim) = self.analysis.case.claim() else { return Cause::Undecided };
        match open.excess {
            _ if [claim.low, claim.high]
                .iter()
                .any(|&side| !self.analysis.ranges()[side].is_finite()) =>
            {
                Cause::NotFinite
            }
            excess if !excess.is_finite() => Cause::Undecided,
            excess if excess <= 2.0 * open.roundoff => Cause::RoundOff(open.roundoff),
            excess => Cause::Excess(excess),
        }
    }
}
