//! Level B: `a <= b` with no tolerance, because rounding preserves order.
//!
//! If two operations round alike and their exact results are in order, so are the rounded ones. A
//! value of the format is its own rounding, so it may stand for `y + 0`, `y * 1` or `y / 1`. None
//! of this passes through a maths function, which need not be monotone.

mod sums;
mod terms;

use floatproof_num::{Op, Rounding};
use rustc_hash::FxHashMap;

pub use self::terms::Term;
use self::terms::{Rounded, Shape};
use super::conjecture::Fact;
use crate::dag::{Dag, Node, NodeId, Relation};
use crate::enclose::Ranges;
use crate::rules::Rule;

const MOST_DEPTH: u32 = 3000;

/// Answers for the inputs that meet some facts, given the ranges under them.
pub struct Order<'a> {
    dag: &'a Dag,
    ranges: &'a Ranges,
    facts: &'a [Fact],
    /// The pairs that the facts put in order.
    pairs: Vec<[NodeId; 2]>,
    answers: FxHashMap<[(Option<NodeId>, u64); 2], bool>,
    /// How many more questions may be asked.
    pub fuel: u64,
    depth: u32,
}

impl<'a> Order<'a> {
    pub fn new(dag: &'a Dag, ranges: &'a Ranges, facts: &'a [Fact], fuel: u64) -> Self {
        let pairs = facts.iter().flat_map(|&(id, holds)| match (dag[id], holds) {
            (Node::Compare(Relation::Equal, [a, b]), true) => [Some([a, b]), Some([b, a])],
            (Node::Compare(Relation::Equal, _), false) => [None; 2],
            (Node::Compare(_, sides), true) => [Some(sides), None],
            (Node::Compare(_, [a, b]), false) => {
                [(!ranges[a].nan && !ranges[b].nan).then_some([b, a]), None]
            }
            _ => [None; 2],
        });
        let pairs = pairs.flatten().collect();
        Self { dag, ranges, facts, pairs, answers: FxHashMap::default(), fuel, depth: 0 }
    }

    /// Whether a fact cannot hold.
    pub fn refutes(&mut self, (id, holds): Fact) -> bool {
        match (self.dag[id], holds) {
            (Node::Compare(Relation::LessEqual, [a, b]), false)
            | (Node::Compare(Relation::Less, [b, a]), true) => self.at_most(a.into(), b.into()),
            (Node::Compare(Relation::Equal, [a, b]), false) => {
                self.at_most(a.into(), b.into()) && self.at_most(b.into(), a.into())
            }
            _ => false,
        }
    }

    /// Whether a sum or difference of two values of its format is certainly above zero, by a
    /// strict fact between them. Such a sum does not round to zero.
    pub fn is_positive_sum(&mut self, sum: Term) -> bool {
        let Some(Rounded { shape: Shape::Sum, precision, operands: [a, b], .. }) =
            self.as_rounded(sum)
        else {
            return false;
        };
        let is_exact = self.fits(a, precision)
            && self.fits(b, precision)
            && self.range(a).hull(self.range(b)).is_finite();
        is_exact
            && self.facts.iter().any(|&(id, holds)| {
                let Node::Compare(relation, [x, y]) = self.dag[id] else { return false };
                let (strict, low, high) =
                    if holds { (Relation::Less, x, y) } else { (Relation::LessEqual, y, x) };
                (relation == strict || Rule::StrictFact.is_broken())
                    && [(a, b), (b, a)].into_iter().any(|(a, b)| {
                        self.at_most(b.times(-1.0), low.into()) && self.at_most(high.into(), a)
                    })
            })
    }

    /// Whether both are certainly numbers, and `a <= b`.
    pub fn at_most(&mut self, a: Term, b: Term) -> bool {
        if self.fuel == 0 {
            return false;
        }
        self.fuel -= 1;
        let (a, b) = self.reduced(a, b);
        let (x, y) = (self.range(a), self.range(b));
        if (x.nan || y.nan) && !Rule::OrderWithoutNan.is_broken() {
            return false;
        }
        if a == b || x.hi <= y.lo {
            return true;
        }
        // The claim narrows the ranges near it, which may then seem to deny what is being shown.
        if (x.lo > y.hi && self.depth > 3) || self.depth == MOST_DEPTH {
            return false;
        }
        let key = [a, b].map(|term| (term.node, term.scale.to_bits()));
        if let Some(&answer) = self.answers.get(&key) {
            return answer;
        }
        self.answers.insert(key, false);
        self.depth += 1;
        let answer = self.by_facts(a, b)
            || self.before_rounding(a, b)
            || self.by_operations(a, b)
            || self.by_cases(a, b)
            || self.by_steps(a, b)
            || self.by_direction(a, b)
            || self.by_root(a, b)
            || self.by_terms(a, b)
            || self.by_terms(b.times(-1.0), a.times(-1.0));
        self.depth -= 1;
        self.answers.insert(key, answer);
        answer
    }

    /// By a fact about both sides, or through one about either.
    fn by_facts(&mut self, a: Term, b: Term) -> bool {
        let oriented = |side: Term, [low, high]: [NodeId; 2]| {
            if side.scale > 0.0 { [low, high].map(Some) } else { [high, low].map(Some) }
        };
        let is_fact = a.scale == b.scale
            && self.pairs.iter().any(|&pair| oriented(a, pair) == [a.node, b.node]);
        is_fact
            || (0..self.pairs.len()).any(|k| {
                let ([from, up], [down, to]) =
                    (oriented(a, self.pairs[k]), oriented(b, self.pairs[k]));
                (a.node == from && self.at_most(Term { node: up, ..a }, b))
                    || (b.node == to && self.at_most(a, Term { node: down, ..b }))
            })
    }

    /// Through a fact about the exact result that a side is the rounding of.
    fn before_rounding(&mut self, a: Term, b: Term) -> bool {
        let [left, right] = [a, b].map(|term| self.unrounded(term));
        let mut nodes = [left, right].into_iter().filter_map(|exact| exact?.0.node);
        if !nodes.any(|node| self.pairs.as_flattened().contains(&node)) {
            return false;
        }
        left.zip(right).is_some_and(|((x, how), (y, same))| how == same && self.at_most(x, y))
            || left.is_some_and(|(x, (precision, _))| self.fits(b, precision) && self.at_most(x, b))
            || right
                .is_some_and(|(y, (precision, _))| self.fits(a, precision) && self.at_most(a, y))
    }

    fn by_operations(&mut self, a: Term, b: Term) -> bool {
        let (left, right) = (self.as_rounded(a), self.as_rounded(b));
        let alike = left.zip(right).filter(|(x, y)| {
            (x.shape, x.precision, x.rounding) == (y.shape, y.precision, y.rounding)
        });
        alike.is_some_and(|(x, y)| self.exactly(x.shape, x.operands, y.operands))
            || left.is_some_and(|x| {
                self.spellings(b, x)
                    .into_iter()
                    .flatten()
                    .any(|y| self.exactly(x.shape, x.operands, y))
            })
            || right.is_some_and(|y| {
                self.spellings(a, y)
                    .into_iter()
                    .flatten()
                    .any(|x| self.exactly(y.shape, x, y.operands))
            })
    }

    /// Whether one exact operation is at most another, neither being NaN.
    fn exactly(&mut self, shape: Shape, [a, b]: [Term; 2], [c, d]: [Term; 2]) -> bool {
        if shape == Shape::Sum {
            return [[c, d], [d, c]]
                .into_iter()
                .any(|[c, d]| self.at_most(b, d) && self.at_most(a, c));
        }
        if ![a, b, c, d].iter().all(|&term| self.range(term).is_finite()) {
            return false;
        }
        let (minus_c, minus_d) = (c.times(-1.0), d.times(-1.0));
        // One operand changes at a time, through `c * b` or `a * d`.
        if shape == Shape::Product {
            return [[c, d], [d, c], [minus_c, minus_d], [minus_d, minus_c]].into_iter().any(
                |[c, d]| {
                    (self.weighted(b, d, c) && self.weighted(a, c, b))
                        || (self.weighted(b, d, a) && self.weighted(a, c, d))
                },
            );
        }
        // Among divisors of one strict sign, `1/b <= 1/d` exactly when `d <= b`.
        [[c, d], [minus_c, minus_d]].into_iter().any(|[c, d]| {
            (!self.range(b).hull(self.range(d)).has_zero() || Rule::DivisorSign.is_broken())
                && ((self.weighted(d, b, c) && self.weighted(a, c, b))
                    || (self.weighted(d, b, a) && self.weighted(a, c, d)))
        })
    }

    /// Whether `weight * a <= weight * b`.
    fn weighted(&mut self, a: Term, b: Term, weight: Term) -> bool {
        a == b
            || ((self.at_most(Term::ZERO, weight) || Rule::FactorSign.is_broken())
                && self.at_most(a, b))
            || (self.at_most(weight, Term::ZERO) && self.at_most(b, a))
    }

    fn by_cases(&mut self, a: Term, b: Term) -> bool {
        let (left, right) = (self.alternatives(a), self.alternatives(b));
        let condition = |term: Term| {
            term.node.and_then(|id| {
                if let Node::Select([condition, ..]) = self.dag[id] {
                    Some(condition)
                } else {
                    None
                }
            })
        };
        if let (Some((xs, _)), Some((ys, _))) = (left, right)
            && condition(a).is_some()
            && condition(a) == condition(b)
        {
            return self.at_most(xs[0], ys[0]) && self.at_most(xs[1], ys[1]);
        }
        let mut holds = |one_is_enough: bool, pairs: [(Term, Term); 2]| match one_is_enough {
            true => pairs.into_iter().any(|(x, y)| self.at_most(x, y)),
            false => pairs.into_iter().all(|(x, y)| self.at_most(x, y)),
        };
        left.is_some_and(|(xs, is_greater)| holds(is_greater == Some(false), xs.map(|x| (x, b))))
            || right
                .is_some_and(|(ys, is_greater)| holds(is_greater == Some(true), ys.map(|y| (a, y))))
    }

    /// Through the same monotone operator on both sides.
    fn by_steps(&mut self, a: Term, b: Term) -> bool {
        let node = |term: Term| term.node.map(|id| self.dag[id]);
        let (Some(Node::Apply(op, context, [x, ..])), Some(Node::Apply(other, same, [y, ..]))) =
            (node(a), node(b))
        else {
            return false;
        };
        let is_monotone =
            matches!(op, Op::Sqrt | Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Nearbyint);
        is_monotone
            && (op, context, a.scale) == (other, same, b.scale)
            && self.at_most(Term::from(x).times(a.scale), Term::from(y).times(b.scale))
    }

    /// `floor` never raises a value of its format, and `ceil` never lowers one.
    fn by_direction(&mut self, a: Term, b: Term) -> bool {
        let operand = |term: Term, sign: f64| {
            let Node::Apply(op, _, [x, ..]) = self.dag[term.node?] else { return None };
            let range = self.ranges[x];
            let lowers = op == Op::Floor || (op == Op::Trunc && range.lo >= 0.0);
            let raises = op == Op::Ceil || (op == Op::Trunc && range.hi <= 0.0);
            let is_exact =
                self.dag.sort(term.node?).format().is_none_or(|format| self.dag.fits(x, format));
            (is_exact
                && if (sign * term.scale > 0.0) != Rule::StepDirection.is_broken() {
                    lowers
                } else {
                    raises
                })
            .then(|| Term::from(x).times(term.scale))
        };
        let (above_a, below_b) = (operand(a, 1.0), operand(b, -1.0));
        above_a.is_some_and(|x| self.at_most(x, b)) || below_b.is_some_and(|y| self.at_most(a, y))
    }

    /// In binary round-to-nearest, `sqrt(x * x)` is `|x|` unless the square meets a limit: the
    /// root halves the square's relative error, which leaves it under half an ulp of `x`.
    fn by_root(&mut self, a: Term, b: Term) -> bool {
        (b.scale > 0.0 && self.is_under_root(a, b)) || (a.scale < 0.0 && self.is_under_root(b, a))
    }

    /// Whether `|value| <= |root|`.
    fn is_under_root(&mut self, value: Term, root: Term) -> bool {
        let (Some(x), Some(root_id)) = (value.node, root.node) else { return false };
        let Node::Apply(Op::Sqrt, context, [radicand, ..]) = self.dag[root_id] else {
            return false;
        };
        let (Some(square), Some(format)) =
            (self.dag.find(Node::Apply(Op::Square, context, [x; 3])), context.format())
        else {
            return false;
        };
        let range = self.ranges[square];
        let is_clear = (range.lo > format.min_normal() && range.hi < format.max())
            || Rule::RootOfRoundedSquare.is_broken();
        let applies = context.rounding == Rounding::NearestEven
            && self.dag.fits(x, format)
            && value.scale.abs() <= root.scale.abs();
        is_clear && applies && self.at_most(square.into(), radicand.into())
    }
}
