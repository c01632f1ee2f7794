//! Level D: exact algebra on real expressions.
//!
//! A node's normal form is a [`Product`] of powers of polynomials in atoms. One invariant carries
//! every rule: at a point of interest where a node is defined, each atom of its normal form is
//! defined, no factor with a negative exponent is zero, and the two have the same value.
//!
//! Giving up is always sound, so `None` stands for "too large" and "does not apply" alike.

mod atom;
mod bounds;
mod calls;
mod circular;
mod cone;
mod emit;
mod exponential;
mod factor;
mod forms;
mod meter;
mod multipliers;
mod normal;
mod poly;
mod product;
mod roots;
mod sample;
mod sign;
mod squares;
#[cfg(test)]
pub mod tests;

use floatproof_num::{Interval, Range};
use rustc_hash::FxHashMap;

use self::atom::Atoms;
use self::meter::Meter;
use self::normal::{Fact, Normals};
use self::poly::{Atom, Poly};
use self::product::{Factors, Product};
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::NodeId;
use crate::rules::Rule;

/// The most work for the forms of a node, and for its sign, once it has a normal form.
const FORMS_WORK: u64 = 6_000_000;
const SIGN_WORK: u64 = 40_000_000;
/// The most ranges that normal forms may rest on, since each call checks them all.
const MAX_PREMISES: usize = 512;

/// What is known at the points of interest.
pub struct Known<'a> {
    /// Holds a node's value at every point of interest. It may be asked about any node of the
    /// graph, and answers [`Range::ANY`] for those that it does not know.
    pub range: &'a dyn Fn(NodeId) -> Range,
    /// Real nodes that are defined and not negative at every point of interest.
    pub non_negative: &'a [NodeId],
}

/// Two real nodes whose product is a third, at every point of interest where all are defined.
pub struct Factored {
    pub core: NodeId,
    pub cofactor: NodeId,
    /// The cofactor lies between zero and this.
    pub most: f64,
}

/// The normal forms of one builder's nodes. They are forgotten as soon as a call knows less than
/// they rest on.
#[derive(Default)]
pub struct Algebra {
    atoms: Atoms,
    factors: Factors,
    normals: Normals,
    facts: Vec<Fact>,
    /// The ranges and facts that the normal forms rest on.
    premises: FxHashMap<NodeId, Range>,
    fact_nodes: Vec<NodeId>,
}

impl Algebra {
    pub fn new() -> Self {
        Self::default()
    }

    /// Expressions with tighter enclosures than `node`, best first. Each equals `node` at every
    /// point of interest where both are defined.
    pub fn forms(
        &mut self,
        builder: &mut Builder,
        known: &Known,
        node: NodeId,
        budget: &mut Budget,
    ) -> Vec<NodeId> {
        let forms = self.with_ring(builder, known, budget, |ring| {
            ring.may_be_loose(node).then_some(())?;
            let value = ring.normalise(node)?;
            Some(ring.within(FORMS_WORK, |ring| ring.forms(node, &value)))
        });
        forms.unwrap_or_default()
    }

    /// True only if `node` is not negative at any point of interest where it is defined.
    pub fn is_non_negative(
        &mut self,
        builder: &mut Builder,
        known: &Known,
        node: NodeId,
        budget: &mut Budget,
    ) -> bool {
        let proof = self.with_ring(builder, known, budget, |ring| {
            let value = ring.normalise(node)?;
            ring.within(SIGN_WORK, |ring| ring.is_non_negative(&value)).then_some(())
        });
        proof.is_some()
    }

    /// Parts a node into the factors whose sign is plain, if it has any, and the rest.
    pub fn factored(
        &mut self,
        builder: &mut Builder,
        known: &Known,
        node: NodeId,
        budget: &mut Budget,
    ) -> Option<Factored> {
        self.with_ring(builder, known, budget, |ring| {
            let value = ring.normalise(node)?;
            ring.within(FORMS_WORK, |ring| ring.core_and_cofactor(&value))
        })
    }

    fn with_ring<T>(
        &mut self,
        builder: &mut Builder,
        known: &Known,
        budget: &mut Budget,
        task: impl FnOnce(&mut Ring) -> Option<T>,
    ) -> Option<T> {
        if budget.is_over() {
            return None;
        }
        budget.spend(50 + 8 * self.premises.len() as u64);
        if !self.follows_from(builder, known) && !Rule::StalePremises.is_broken() {
            *self = Self::new();
        }
        let meter = Meter::new(budget);
        let mut ring = Ring { kept: self, builder, known, meter, call: Call::default() };
        let result = task(&mut ring);
        let spent = ring.meter.spent();
        budget.spend(spent);
        result
    }

    fn follows_from(&self, builder: &Builder, known: &Known) -> bool {
        let holds =
            |(&id, &premise): (&NodeId, &Range)| premise.hull(range(builder, known, id)) == premise;
        known.non_negative.starts_with(&self.fact_nodes) && self.premises.iter().all(holds)
    }
}

fn range(builder: &Builder, known: &Known, id: NodeId) -> Range {
    let signless = |range: Range| Range::between(range.lo, range.hi).with_nan(range.nan);
    signless((known.range)(id)).intersect(signless(builder.range(id)))
}

/// Arithmetic on normal forms, under what one call knows.
struct Ring<'a> {
    kept: &'a mut Algebra,
    builder: &'a mut Builder,
    known: &'a Known<'a>,
    meter: Meter,
    call: Call,
}

/// What lasts for one call.
#[derive(Default)]
struct Call {
    /// The node being normalised. Ranges read meanwhile become premises.
    normalising: Option<NodeId>,
    atom_bounds: FxHashMap<Atom, Interval>,
    /// How many atoms are being bounded.
    nesting: usize,
    /// Polynomials that are not negative in the case being proved.
    assumed: Vec<Poly>,
    samples: Option<Vec<sample::Point>>,
    /// The node whose forms are being written.
    rewriting: Option<NodeId>,
    emitted: FxHashMap<Atom, emit::Piece>,
}

impl Ring<'_> {
    fn range(&mut self, id: NodeId) -> Range {
        let range = range(self.builder, self.known, id);
        if self.call.normalising.is_some() {
            let premises = &mut self.kept.premises;
            if premises.len() >= MAX_PREMISES && !premises.contains_key(&id) {
                return Range::ANY;
            }
            premises.insert(id, range);
        }
        range
    }

    /// Runs a task on at most `most` of the work that is left.
    fn within<T>(&mut self, most: u64, task: impl FnOnce(&mut Self) -> T) -> T {
        let limit = self.meter.tighten(most);
        let result = task(self);
        self.meter.restore(limit);
        result
    }

    /// The normal form of a node, after those of the facts.
    fn normalise(&mut self, node: NodeId) -> Option<Product> {
        self.learn_facts()?;
        self.normal_form(node)
    }
}
