//! Level B: rewrites that change no value, and under which symmetric code becomes the same node.
//!
//! Branches and kinks that the facts decide are resolved. Signs, and on request powers of two,
//! move outward through each operation: every value becomes `factor * core`, exactly. Only the
//! sign of a zero may change, and only where nothing reads it.

use floatproof_num::{Context, Op, Precision, Range, Test, power_of_two};
use rustc_hash::{FxHashMap, FxHashSet};

use super::conjecture::{Conjecture, Fact};
use crate::builder::Builder;
use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::enclose::Ranges;
use crate::rules::Rule;

/// A conjecture whose facts hold wherever those of this one do, given the ranges under them.
pub fn rewrite(conjecture: &Conjecture, ranges: &Ranges, moves_powers: bool) -> Conjecture {
    let (old, roots) = (&conjecture.dag, conjecture.roots());
    let is_unread = zero_sign_is_unread(old, &old.cone(&roots), ranges);
    let mut rewriter = Rewriter {
        old,
        ranges,
        moves_powers,
        facts: Vec::new(),
        parts: FxHashMap::default(),
        grains: Vec::new(),
    };
    let mut builder = Builder::new(old.inputs(), &conjecture.domain, conjecture.allowance);
    let copies = builder.copy_all(old, &roots, |builder, id, operands| {
        let is_unread = is_unread[id.index()] || Rule::SignOfZero.is_broken();
        rewriter
            .resolved(builder, id, operands, is_unread)
            .or_else(|| rewriter.factored(builder, id, operands, is_unread))
    });
    let mut facts = rewriter.facts;
    facts.extend(copies.into_iter().zip(&conjecture.facts).map(|(id, (_, holds))| (id, *holds)));
    let facts = by_operand(&mut builder, facts);
    Conjecture::new(builder.dag, conjecture.domain.clone(), &facts, conjecture.allowance)
}

/// The same facts, with each bound on the greatest or least of some numbers said of every one.
/// The claim stays, and so does a fact that a kink has yet to be resolved by.
fn by_operand(builder: &mut Builder, mut pending: Vec<Fact>) -> Vec<Fact> {
    let kink = |id| match builder.dag[id] {
        Node::Apply(Op::Min | Op::Max, _, [a, b, _]) => Some([a, b]),
        _ => None,
    };
    let kinks: FxHashSet<[NodeId; 2]> = builder.dag.ids().filter_map(kink).collect();
    let (mut facts, mut seen) = (Vec::from_iter(pending.pop()), FxHashSet::default());
    while let Some((id, holds)) = pending.pop() {
        let is_kink = matches!(builder.dag[id], Node::Compare(_, [a, b])
            if kinks.contains(&[a, b]) || kinks.contains(&[b, a]));
        match builder.by_operand(id, holds).filter(|_| !is_kink) {
            _ if !seen.insert((id, holds)) => {}
            Some(parts) => pending.extend(parts.map(|part| (part, true))),
            None => facts.push((id, holds)),
        }
    }
    facts.reverse();
    facts
}

/// For each node, whether swapping its zero for the other one changes no fact.
fn zero_sign_is_unread(dag: &Dag, cone: &[NodeId], ranges: &Ranges) -> Vec<bool> {
    let mut is_unread = vec![true; dag.len()];
    for &id in cone.iter().rev() {
        is_unread[id.index()] |= !ranges[id].has_zero();
        let passes_on = is_unread[id.index()];
        for (position, operand) in dag.operands(id).iter().enumerate() {
            is_unread[operand.index()] &= match dag[id] {
                Node::Apply(_, context, _) if context.format().is_none() => true,
                Node::Apply(Op::Abs | Op::Square | Op::Log | Op::Log2 | Op::Log10, ..) => true,
                // Both zeros give exactly 1.
                Node::Apply(Op::Exp | Op::Exp2 | Op::Cos | Op::Cosh, ..) => true,
                Node::Apply(Op::Div | Op::Copysign, ..) if position == 1 => false,
                Node::Apply(op, ..) => {
                    passes_on && op.maths().is_none_or(|maths| maths.exact_at == Some(0.0))
                }
                Node::Select(_) | Node::Varies(..) | Node::Sum(..) => passes_on,
                Node::Test(Test::Signbit, ..) | Node::Loop(_) => false,
                _ => true,
            };
        }
    }
    is_unread
}

/// A value that is exactly a signed power of two times a node.
type Scaled = (f64, NodeId);

struct Rewriter<'a> {
    old: &'a Dag,
    ranges: &'a Ranges,
    moves_powers: bool,
    /// The conditions of what was resolved, which the old facts may have been needed to show.
    facts: Vec<Fact>,
    parts: FxHashMap<NodeId, Scaled>,
    /// For each new node, a magnitude that it reaches unless it is zero.
    grains: Vec<f64>,
}

impl Rewriter<'_> {
    /// The side of a branch or kink that every input of interest takes.
    fn resolved(
        &mut self,
        builder: &mut Builder,
        id: NodeId,
        new: &[NodeId],
        is_unread: bool,
    ) -> Option<NodeId> {
        match self.old[id] {
            Node::Select(parts) if is_unread && self.swaps_zeros(parts) => Some(new[2]),
            Node::Select([condition, ..]) => {
                let holds = self.ranges[condition].as_bool()?;
                self.facts.push((new[0], holds));
                Some(new[if holds { 1 } else { 2 }])
            }
            Node::Apply(Op::Abs, context, [x, ..])
                if is_unread && (self.ranges[x].lo >= 0.0 || self.ranges[x].hi <= 0.0) =>
            {
                let (zero, is_positive) = (builder.constant(0.0), self.ranges[x].lo >= 0.0);
                let [a, b] = if is_positive { [new[0], zero] } else { [zero, new[0]] };
                self.facts.push((builder.compare(Relation::Less, a, b), false));
                Some(builder.apply(if is_positive { Op::Cast } else { Op::Neg }, context, new))
            }
            Node::Apply(op @ (Op::Min | Op::Max), context, [a, b, _]) if is_unread => {
                let is_ordered = |a, b| {
                    let known = |sides| {
                        self.old
                            .find(Node::Compare(Relation::LessEqual, sides))
                            .and_then(|it| self.ranges.get(it).as_bool())
                    };
                    let (x, y) = (self.ranges[a], self.ranges[b]);
                    !x.nan
                        && !y.nan
                        && (x.hi <= y.lo
                            || known([a, b]) == Some(true)
                            || known([b, a]) == Some(false))
                };
                let [low, high] = if is_ordered(a, b) {
                    [new[0], new[1]]
                } else {
                    is_ordered(b, a).then_some([new[1], new[0]])?
                };
                self.facts.push((builder.compare(Relation::LessEqual, low, high), true));
                Some(builder.apply(Op::Cast, context, &[if op == Op::Min { low } else { high }]))
            }
            Node::Apply(Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Nearbyint, ..)
                if is_unread =>
            {
                let copy = builder.copy(self.old, id, new);
                let range = builder.range(copy);
                (range.lo == range.hi && !range.nan).then(|| builder.constant(range.hi))
            }
            _ => None,
        }
    }

    /// Whether a selection takes its first branch only where both are zero, as it does to leave
    /// the sign of a tie open.
    fn swaps_zeros(&self, [condition, a, b]: [NodeId; 3]) -> bool {
        let says_zero = |condition: NodeId, x: NodeId| {
            matches!(self.old[condition], Node::Compare(Relation::Equal, [p, q])
                if [[p, q], [q, p]].iter().any(|&[p, q]| p == x && self.old.constant(q) == Some(0.0)))
        };
        let is_tie = match (self.old[condition], self.old[b]) {
            (Node::And([p, q]), Node::Apply(Op::Min | Op::Max, _, [x, y, _])) => {
                [[p, q], [q, p]].iter().any(|&[p, q]| says_zero(p, x) && says_zero(q, y))
            }
            _ => says_zero(condition, b),
        };
        let first = self.ranges[a];
        first.lo == 0.0
            && first.hi == 0.0
            && !first.nan
            && (is_tie || Rule::ZeroForZero.is_broken())
    }

    fn factored(
        &mut self,
        builder: &mut Builder,
        id: NodeId,
        new: &[NodeId],
        is_unread: bool,
    ) -> Option<NodeId> {
        match self.old[id] {
            Node::Apply(op, context, _) => {
                let is_symmetric =
                    context.rounding.is_symmetric() || Rule::SymmetricRounding.is_broken();
                let sort = Sort::Number(context.precision);
                let applies = is_symmetric
                    && context.precision != Precision::Integer
                    && new.iter().all(|&x| builder.dag.has_sort(x, sort));
                let site = applies
                    .then_some(Site { context, is_unread: is_unread || sort == Sort::REAL })?;
                let with_powers = self.moves_powers && context.format().is_some();
                let result =
                    with_powers.then(|| self.operation(builder, op, site, new, true)).flatten();
                let result = result.or_else(|| self.operation(builder, op, site, new, false))?;
                // A real result has no signed zero, and a float operand that stands for it may.
                (is_unread
                    || context.format().is_some()
                    || builder.is_result_of(result, context.precision))
                .then_some(result)
            }
            // A comparison that decides a kink stays as the kink will look for it.
            Node::Compare(Relation::LessEqual, [a, b]) if self.is_kink_between(a, b) => None,
            Node::Compare(relation, _) => {
                let (factor, _) = self.parts.get(&new[0]).or(self.parts.get(&new[1])).copied()?;
                let core = |id| match self.parts.get(&id) {
                    Some(&(own, core)) => (own == factor).then_some(core),
                    None => (builder.dag.constant(id) == Some(0.0)).then_some(id),
                };
                let (a, b) = (core(new[0])?, core(new[1])?);
                Some(if factor > 0.0 {
                    builder.compare(relation, a, b)
                } else {
                    builder.compare(relation, b, a)
                })
            }
            Node::Select(_) if is_unread && let Some((op, sides)) = self.old.as_extreme(id) => {
                self.extreme(builder, op, sides, &new[1..])
            }
            Node::Select(_) => {
                let ((factor, a), (other, b)) =
                    (*self.parts.get(&new[1])?, *self.parts.get(&new[2])?);
                let Sort::Number(precision) = builder.dag.sort(new[1]) else { return None };
                (factor == other && builder.dag.sort(new[2]) == builder.dag.sort(new[1]))
                    .then_some(())?;
                let core = builder.select(new[0], a, b);
                self.make(builder, (factor, core), Context::new(precision))
            }
            _ => None,
        }
    }

    /// A selection of the lesser or greater of two numbers is `fmin` or `fmax`, but for the sign of
    /// a zero. Those are continuous, and have slopes.
    fn extreme(
        &mut self,
        builder: &mut Builder,
        op: Op,
        old: [NodeId; 2],
        new: &[NodeId],
    ) -> Option<NodeId> {
        let are_numbers = old.iter().all(|&side| !self.ranges[side].nan);
        (are_numbers || Rule::SelectedNumbers.is_broken()).then_some(())?;
        let Sort::Number(precision) = builder.dag.common_sort(new[0], new[1]) else { return None };
        let site = Site { context: Context::new(precision), is_unread: true };
        match precision {
            Precision::Integer => Some(builder.apply(op, site.context, new)),
            _ => self.operation(builder, op, site, new, false),
        }
    }

    fn is_kink_between(&self, a: NodeId, b: NodeId) -> bool {
        let Sort::Number(precision) = self.old.common_sort(a, b) else { return false };
        let kinks = [(Op::Min, [a, b, a]), (Op::Max, [a, b, a]), (Op::Abs, [b; 3])];
        kinks.iter().any(|&(op, operands)| {
            self.old.find(Node::Apply(op, Context::new(precision), operands)).is_some()
        })
    }

    fn operation(
        &mut self,
        builder: &mut Builder,
        op: Op,
        site: Site,
        new: &[NodeId],
        with_powers: bool,
    ) -> Option<NodeId> {
        let context = site.context;
        let mut split = |id| self.split(builder, id, context, with_powers);
        let ((f, a), (g, b)) = (split(new[0]), split(new[new.len() - 1]));
        let is_one = |id| builder.dag[id] == Node::Const(1f64.to_bits());

        let (factor, core) = match op {
            Op::Neg => (-f, a),
            Op::Mul if is_one(a) => (f * g, b),
            Op::Mul | Op::Div if is_one(b) => (if op == Op::Mul { f * g } else { f / g }, a),
            Op::Mul => (f * g, builder.apply(op, context, &[a, b])),
            Op::Div => (f / g, builder.apply(op, context, &[a, b])),
            Op::Square => (f * f, builder.apply(op, context, &[a])),
            Op::Abs => (f.abs(), builder.apply(op, context, &[a])),
            Op::Sqrt => {
                let root = power_of_two((f.abs().log2() as i32).div_euclid(2));
                let rest = self.make(builder, (f / (root * root), a), context)?;
                (root, builder.apply(op, context, &[rest]))
            }
            Op::Add => self.sum(builder, [(f, a), (g, b)], site)?,
            Op::Sub => self.sum(builder, [(f, a), (-g, b)], site)?,
            Op::Min | Op::Max if site.is_unread => {
                let ((f, a), (g, b)) = if a <= b { ((f, a), (g, b)) } else { ((g, b), (f, a)) };
                let rest = self.make(builder, (g / f, b), context)?;
                let op = if (op == Op::Min) == (f > 0.0) { Op::Min } else { Op::Max };
                (f, builder.apply(op, context, &[a, rest]))
            }
            _ => return None,
        };
        // Powers that cancel have still moved the operation, which must not have met a limit.
        (f.abs() == 1.0 && g.abs() == 1.0 || self.is_clear(builder, core, 1.0, context))
            .then_some(())?;
        self.make(builder, (factor, core), context)
    }

    /// The older core gives the sum its factor.
    fn sum(&mut self, builder: &mut Builder, mut terms: [Scaled; 2], site: Site) -> Option<Scaled> {
        let zero = terms.iter().position(|&(_, core)| builder.dag.constant(core) == Some(0.0));
        if let Some(zero) = zero.filter(|_| site.is_unread) {
            return Some(terms[1 - zero]);
        }
        terms.sort_by_key(|&(_, core)| core);
        let [(f, a), (g, b)] = terms;
        // `x + -x` is `+0`, and so is its mirror image.
        (f > 0.0 || site.is_unread).then_some(())?;
        let rest = self.make(builder, ((g / f).abs(), b), site.context)?;
        Some((
            f,
            builder.apply(if g / f > 0.0 { Op::Add } else { Op::Sub }, site.context, &[a, rest]),
        ))
    }

    /// A node as a factor and a core of the context's precision.
    fn split(
        &mut self,
        builder: &mut Builder,
        id: NodeId,
        context: Context,
        with_powers: bool,
    ) -> Scaled {
        let constant = builder
            .dag
            .constant(id)
            .or(matches!(builder.dag[id], Node::Inexact(_)).then(|| builder.range(id).lo));
        if let Some(value) = constant.filter(|value| value.is_normal()) {
            // The core lies in [1, 2), where a format that holds the constant holds it too.
            let power =
                if with_powers { f64::from_bits(value.abs().to_bits() >> 52 << 52) } else { 1.0 };
            let factor = power.copysign(value);
            let divisor = builder.constant(factor);
            return (
                factor,
                if factor == 1.0 { id } else { builder.apply(Op::Div, context, &[id, divisor]) },
            );
        }
        match (self.parts.get(&id), builder.dag[id]) {
            _ if builder.dag.sort(id) != Sort::Number(context.precision) => (1.0, id),
            (Some(&(factor, core)), _) if with_powers || factor.abs() == 1.0 => (factor, core),
            (Some(_), Node::Apply(Op::Neg, _, [inner, ..])) => (-1.0, inner),
            _ => (1.0, id),
        }
    }

    /// The node for a scaled core. A power of two needs both to be far from underflow and
    /// overflow: then each was rounded as if exponents had no limits, and scaling is exact.
    fn make(
        &mut self,
        builder: &mut Builder,
        (factor, core): Scaled,
        context: Context,
    ) -> Option<NodeId> {
        let mut result = core;
        if factor.abs() != 1.0 {
            let is_exact = [1.0, factor.abs()]
                .iter()
                .all(|&scale| self.is_clear(builder, core, scale, context));
            (is_exact && factor.is_normal() && context.format()?.contains(factor)).then_some(())?;
            let power = builder.constant(factor.abs());
            result = builder.apply(Op::Mul, context, &[core, power]);
            self.record(builder, result, (factor.abs(), core));
        }
        if factor < 0.0 {
            result = builder.apply(Op::Neg, context, &[result]);
            self.record(builder, result, (factor, core));
        }
        Some(result)
    }

    fn is_clear(&mut self, builder: &Builder, core: NodeId, scale: f64, context: Context) -> bool {
        let (least, most) = (self.grain(builder, core), builder.range(core).interval().magnitude());
        let is_clear = |format: floatproof_num::Format| {
            least * scale >= 2.0 * format.min_normal() && most * scale <= 0.5 * format.max()
        };
        context.format().is_some_and(is_clear) || Rule::ExactScaling.is_broken()
    }

    fn record(&mut self, builder: &Builder, id: NodeId, parts: Scaled) {
        if matches!(builder.dag[id], Node::Apply(..)) && id != parts.1 {
            self.parts.entry(id).or_insert(parts);
        }
    }

    /// A magnitude that a node's exact result reaches unless it is zero, halved to allow for
    /// rounding.
    fn grain(&mut self, builder: &Builder, id: NodeId) -> f64 {
        for next in (self.grains.len() as u32..=id.0).map(NodeId) {
            self.grains.push(grain(builder, next, &self.grains));
        }
        self.grains[id.index()]
    }
}

#[derive(Clone, Copy)]
struct Site {
    context: Context,
    /// Whether nothing reads the sign of a zero result.
    is_unread: bool,
}

fn grain(builder: &Builder, id: NodeId, grains: &[f64]) -> f64 {
    let (range, sort) = (builder.range(id), builder.dag.sort(id));
    let Some(format) = sort.format() else { return 0.0 };
    let structural = match builder.dag[id] {
        _ if range == Range::point(0.0) && builder.dag.constant(id).is_some() => f64::INFINITY,
        Node::Apply(op, _, operands) if operands.iter().all(|&x| builder.dag.fits(x, format)) => {
            let [a, b, _] = operands.map(|operand| grains[operand.index()]);
            let least = match op {
                Op::Neg | Op::Abs => a,
                // Both operands are multiples of the finer one's ulp.
                Op::Add | Op::Sub => format.ulp(a.min(b).min(format.max())),
                Op::Mul => 0.5 * a * b,
                Op::Square => 0.5 * a * a,
                Op::Div => 0.5 * a / builder.range(operands[1]).interval().magnitude(),
                Op::Sqrt => 0.5 * a.sqrt(),
                _ => 0.0,
            };
            // Directed rounding stops at the largest value.
            if least > format.max() { format.max() } else { least }
        }
        _ => 0.0,
    };
    range.interval().mignitude().max(structural)
}
