//! What is left once a value is rounded to a step, which is far less than the ranges of the two
//! suggest.

use floatproof_num::{Context, Format, Op, Precision, Range};

use super::{Ranges, snapped};
use crate::dag::{Dag, Node, NodeId};
use crate::rules::Rule;

impl Ranges {
    /// The difference of a finite value and the integer that it is rounded to, in either order.
    /// It is exact if the value is in the format and the integer is no further from zero.
    pub(super) fn past_step(&self, dag: &Dag, id: NodeId) -> Range {
        let Node::Apply(_, context, [a, b, _]) = dag[id] else { return Range::ANY };
        let (x, step) = (a.min(b), a.max(b));
        let step = self.before_exact_cast(dag, step);
        let Node::Apply(op, Context { rounding, .. }, [operand, ..]) = dag[step] else {
            return Range::ANY;
        };
        if !op.is_step() || (op == Op::Nearbyint && !rounding.is_nearest()) {
            return Range::ANY;
        }
        let holds_x = |id| dag.sort(id).format().is_none_or(|format| dag.fits(x, format));
        if operand != x || !self[x].is_finite() || !self[step].is_finite() || !holds_x(step) {
            return Range::ANY;
        }
        let (excess, is_inward) = match op {
            Op::Floor => {
                (Range::between(0.0, 1.0), self[x].lo >= 0.0 || Rule::FractionUnderOne.is_broken())
            }
            Op::Ceil => (Range::between(-1.0, 0.0), self[x].hi <= 0.0),
            Op::Trunc => (Range::between(-1.0, 1.0), true),
            _ => (Range::between(-0.5, 0.5), false),
        };
        let excess = if x == a { excess } else { excess.negated() };
        if is_inward && holds_x(id) && dag.fits(x, Format::BINARY64) && context.format().is_some() {
            return snapped(
                excess.intersect(Range::new(-1f64.next_down(), 1f64.next_down())),
                dag.sort(id),
            );
        }
        Range::apply(Op::Cast, context, &[excess], self.allowance)
    }

    /// The integer that a node is, if it is the cast of one that has few enough digits.
    fn before_exact_cast(&self, dag: &Dag, id: NodeId) -> NodeId {
        let is_small = |x: NodeId, format: Format| {
            self[x].interval().magnitude() <= format.max().min(2.0 / format.epsilon())
        };
        match (dag[id], dag.sort(id).format()) {
            (Node::Apply(Op::Cast, _, [x, ..]), Some(format))
                if dag.is_integer(x) && is_small(x, format) =>
            {
                x
            }
            _ => id,
        }
    }

    /// `fmod` is smaller than its divisor, and exact when its operands are in its format.
    pub(super) fn under_divisor(&self, dag: &Dag, id: NodeId) -> Range {
        let operands = dag.operands(id);
        let sort = dag.sort(id);
        let divisor = self[operands[1]].interval().magnitude();
        if sort.format().is_none()
            || divisor == 0.0
            || !operands.iter().all(|&x| dag.has_sort(x, sort))
        {
            return Range::ANY;
        }
        snapped(Range::between(-divisor.next_down(), divisor.next_down()), sort).with_nan(true)
    }

    /// `a - b * floor(a / b)` in integers has the sign of `b`, and is smaller. With `trunc` it has
    /// the sign of `a`.
    pub(super) fn past_multiple(&self, dag: &Dag, id: NodeId) -> Option<Range> {
        let exact = |id, wanted| match dag[id] {
            Node::Apply(op, Context { precision, .. }, [a, b, _]) if op == wanted => {
                precision.format().is_none().then_some([a, b])
            }
            _ => None,
        };
        let [a, multiple] = exact(id, Op::Sub)?;
        let [x, y] = exact(multiple, Op::Mul)?;
        let (b, step) = (x.min(y), x.max(y));
        let floored = exact(step, Op::Floor);
        let [quotient, _] = floored.or_else(|| exact(step, Op::Trunc))?;
        let are_integers = [a, b].iter().all(|&x| dag.is_integer(x));
        (are_integers && exact(quotient, Op::Div)? == [a, b]).then_some(())?;
        let most = self[b].interval().magnitude();
        let most = if most < 9e15 { (most - 1.0).max(0.0) } else { most };
        let signs = self[if floored.is_some() != Rule::RemainderSign.is_broken() { b } else { a }];
        let end = |is_possible, end| if is_possible { end } else { 0.0 };
        let range = Range::between(end(signs.lo < 0.0, -most), end(signs.hi > 0.0, most));
        Some(range.snapped(Precision::Integer).with_nan(true))
    }
}
