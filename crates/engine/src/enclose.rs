//! Level A: the range of every node over a box of inputs.

mod contract;
mod loops;
mod products;
mod remainders;

pub use contract::Contractor;

use floatproof_num::{Allowance, Comparison, Context, Format, Op, Precision, Range, Test};
use rustc_hash::FxHashMap;

use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::rules::Rule;

/// The work of enclosing an ordinary node, and a maths function.
const NODE_WORK: u64 = 20;
const MATHS_WORK: u64 = 150;

/// A range for each node of a graph, holding its value at every input under consideration.
#[derive(Clone, Debug)]
pub struct Ranges {
    values: Vec<Range>,
    /// The variables that each loop leaves.
    carried: FxHashMap<NodeId, Vec<Range>>,
    allowance: Allowance,
    /// Done since it was last taken.
    work: u64,
    /// The most work that one loop may take, the loops inside it included.
    loop_work: u64,
}

impl std::ops::Index<NodeId> for Ranges {
    type Output = Range;

    fn index(&self, id: NodeId) -> &Range {
        &self.values[id.index()]
    }
}

impl Ranges {
    pub fn new(allowance: Allowance) -> Self {
        let (values, carried) = Default::default();
        Self { values, carried, allowance, work: 0, loop_work: loops::MOST_WORK }
    }

    pub fn allowance(&self) -> Allowance {
        self.allowance
    }

    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// The range of a node that may be newer than these ranges.
    pub fn get(&self, id: NodeId) -> Range {
        self.values.get(id.index()).copied().unwrap_or(Range::ANY)
    }

    /// Computes the nodes of a cone from a box alone.
    pub fn evaluate(&mut self, dag: &Dag, cone: &[NodeId], inputs: &[Range]) {
        self.values.resize(dag.len(), Range::ANY);
        self.values[..inputs.len()].copy_from_slice(inputs);
        for &id in cone {
            self.values[id.index()] = self.compute(dag, id);
        }
    }

    pub fn set(&mut self, id: NodeId, range: Range) {
        if self.values.len() <= id.index() {
            self.values.resize(id.index() + 1, Range::ANY);
        }
        self.values[id.index()] = range;
    }

    /// The range of a node, from those of its operands.
    pub fn compute(&mut self, dag: &Dag, id: NodeId) -> Range {
        self.work += NODE_WORK;
        match dag[id] {
            Node::Input(_) => self[id],
            Node::Bool(value) => Range::point(value.into()),
            Node::Const(bits) => Range::point(f64::from_bits(bits)),
            Node::Inexact(index) => {
                let constant = dag.inexact(index);
                let (lo, hi) =
                    constant.rounded.map_or_else(|| constant.written.bounds(), |x| (x, x));
                let range = Range::new(lo, hi);
                if constant.rounded.is_some() { range } else { range.snapped(Precision::Real) }
            }
            Node::Apply(op, context, operands) => self.applied(dag, id, op, context, operands),
            Node::Compare(relation, [a, b]) => self[a].compare(relation.into(), self[b]),
            Node::Test(test @ (Test::IsFinite | Test::IsInf), _, a) if dag.is_finite(a) => {
                Range::point((test == Test::IsFinite).into())
            }
            Node::Test(test, context, a) => self[a].test(test, context),
            Node::Not(a) => Range::truth(self[a].possibly_true(), self[a].possibly_false()),
            Node::And([a, b]) => Range::new(self[a].lo.min(self[b].lo), self[a].hi.min(self[b].hi)),
            Node::Or([a, b]) => Range::new(self[a].lo.max(self[b].lo), self[a].hi.max(self[b].hi)),
            Node::Select([condition, a, b]) => match self[condition].as_bool() {
                Some(holds) => self[if holds { a } else { b }],
                None => {
                    let hull = self.of_branch(dag, a, condition, true);
                    let hull = hull.hull(self.of_branch(dag, b, condition, false));
                    if dag.sort(id) == Sort::REAL { hull } else { snapped(hull, dag.sort(id)) }
                }
            },
            Node::Varies(_, [a, b]) => self[a].hull(self[b]),
            Node::Sum(_, context) => {
                let terms = Vec::from_iter(dag.terms(id).iter().map(|&term| self[term]));
                self.work += NODE_WORK * terms.len() as u64;
                Range::sum(context.format().expect("a sum of floats"), &terms)
            }
            Node::Loop(index) => self.run_loop(dag.loop_call(index), id),
            Node::Carried(call, variable) => self.carried[&call][variable as usize],
        }
    }

    fn applied(
        &mut self,
        dag: &Dag,
        id: NodeId,
        op: Op,
        context: Context,
        operands: [NodeId; 3],
    ) -> Range {
        self.work += if op.maths().is_some() { MATHS_WORK } else { 0 };
        let mut ranges = operands.map(|operand| self[operand]);
        if op == Op::Fma && operands[0] == operands[1] && dag.fits(operands[0], Format::BINARY64) {
            // A square is that of the magnitude, whose product has no negative corner.
            let size = Range::apply(Op::Abs, Context::BINARY64, &ranges[..1], self.allowance);
            ranges[..2].fill(size);
        }
        let result = Range::apply(op, context, &ranges[..op.arity()], self.allowance);
        let result = result.with_nan(result.nan && !dag.is_finite(id));
        match op {
            Op::Mul => self.by_sign_of_factor(dag, id).map_or(result, |it| result.intersect(it)),
            Op::Fmod => result.intersect(self.under_divisor(dag, id)),
            Op::Sub => result
                .intersect(self.past_multiple(dag, id).unwrap_or_else(|| self.past_step(dag, id))),
            _ => result,
        }
    }

    /// The range of a branch where its condition has this outcome.
    fn of_branch(&self, dag: &Dag, branch: NodeId, condition: NodeId, holds: bool) -> Range {
        let Node::Compare(relation, sides) = dag[condition] else { return self[branch] };
        let holds = holds != Rule::OwnBranch.is_broken();
        let narrowed = |id| match sides.iter().position(|&side| side == id) {
            Some(side) => self[id].intersect(self.compared(dag, relation, sides, holds, side)),
            None => self[id],
        };
        match dag[branch] {
            Node::Apply(Op::Neg, context, [x, ..]) if sides.contains(&x) => self[branch]
                .intersect(Range::apply(Op::Neg, context, &[narrowed(x)], self.allowance)),
            _ => narrowed(branch),
        }
    }

    /// Holds one side of a comparison wherever that has this outcome.
    fn compared(
        &self,
        dag: &Dag,
        relation: Relation,
        sides: [NodeId; 2],
        holds: bool,
        side: usize,
    ) -> Range {
        use Comparison::{Equal, Greater, GreaterEqual, Less, LessEqual};
        let (own, other) = (self[sides[side]], self[sides[1 - side]]);
        let narrowed = |comparison| own.narrowed(comparison, other, precision(dag, sides[side]));
        let comparisons = match (relation, holds) {
            (Relation::Less, true) => [Less, Greater],
            (Relation::LessEqual, true) => [LessEqual, GreaterEqual],
            (Relation::Equal, true) => [Equal, Equal],
            (Relation::Less, false) => [GreaterEqual, LessEqual],
            (Relation::LessEqual, false) => [Greater, Less],
            // A node that differs from a known number loses it, if it is at an end.
            (Relation::Equal, false) if !other.nan && other.lo == other.hi => {
                return narrowed(Less).hull(narrowed(Greater)).with_nan(true);
            }
            (Relation::Equal, false) => return own,
        };
        // NaN on either side makes a comparison false, whatever the other side is.
        let may_be_nan = !holds && !Rule::FalseKeepsNan.is_broken();
        if may_be_nan && other.nan { own } else { narrowed(comparisons[side]).with_nan(may_be_nan) }
    }
}

impl From<Relation> for Comparison {
    fn from(relation: Relation) -> Self {
        match relation {
            Relation::Less => Self::Less,
            Relation::LessEqual => Self::LessEqual,
            Relation::Equal => Self::Equal,
        }
    }
}

fn precision(dag: &Dag, id: NodeId) -> Precision {
    match dag.sort(id) {
        Sort::Number(precision) => precision,
        Sort::Bool => Precision::Real,
    }
}

/// A range with its ends moved inward to values of a sort.
pub fn snapped(range: Range, sort: Sort) -> Range {
    match sort {
        Sort::Bool => range.intersect(Range::EITHER),
        Sort::Number(precision) => range.snapped(precision),
    }
}

/// Every value of a sort; with `finite`, every value that an input may have.
pub fn whole_range(sort: Sort, finite: bool) -> Range {
    match sort.format() {
        Some(format) if finite => Range::new(-format.max(), format.max()),
        _ => snapped(Range::NUMBERS.with_nan(!finite), sort),
    }
}

/// Two smaller ranges that together hold every input in `range`, if there are such.
///
/// Ends of like magnitude are split halfway. Others are split halfway in exponent, but first at
/// zero, and with a leaning toward ordinary magnitudes.
pub fn bisect(range: Range, sort: Sort) -> Option<(Range, Range)> {
    let (lo, hi) = (range.lo, range.hi);
    if sort == Sort::Bool {
        return (lo < hi).then_some((Range::FALSE, Range::TRUE));
    }
    let middle = match (lo.is_sign_negative(), hi.is_sign_negative()) {
        (true, false) if hi > 0.0 || sort.format().is_some() => -0.0,
        (true, _) => -magnitude_between(hi.abs(), lo.abs()),
        _ => magnitude_between(lo, hi),
    };
    let below = snapped(Range::new(lo, middle), sort);
    let above = match sort {
        Sort::Number(Precision::Float(format)) => Range::new(format.step(below.hi, 1), hi),
        Sort::Number(Precision::Integer) if below.hi.abs() < 9e15 => Range::new(below.hi + 1.0, hi),
        _ => Range::new(below.hi, hi),
    };
    let is_smaller = |half: Range| half.has_numbers() && half != range;
    match sort {
        _ if is_smaller(below) && is_smaller(above) => Some((below, above)),
        Sort::Number(Precision::Float(format)) if range.as_point().is_none() => {
            Some((Range::point(lo), Range::new(format.step(lo, 1), hi)))
        }
        Sort::Number(Precision::Integer) if hi - lo == 1.0 => {
            Some((Range::point(lo), Range::point(hi)))
        }
        _ => None,
    }
}

fn magnitude_between(least: f64, most: f64) -> f64 {
    const ORDINARY: std::ops::RangeInclusive<f64> = 1e-4..=1e4;
    let most = most.min(f64::MAX);
    if least > most / 64.0 || (least < 1.0 && ORDINARY.contains(&most)) {
        0.5 * least + 0.5 * most
    } else if least < 1.0 && most > 1.0 {
        most.sqrt().min(*ORDINARY.end())
    } else if most > 1.0 {
        least.sqrt() * most.sqrt()
    } else {
        // Toward zero the exponent doubles at each split, until it reaches the other end's.
        (most * most).max(least.sqrt() * most.sqrt())
    }
}
