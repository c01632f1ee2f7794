//! Level D: what the prover asks of exact algebra.

use floatproof_num::{Context, Op, Range};

use super::analysis::Analysis;
use super::case::Case;
use super::ideal::{Signed, terms_of};
use crate::algebra::{Algebra, Factored, Known};
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Node, NodeId, Sort};

/// The most work on the forms of one case, and on one certificate. Algebra cannot be interrupted,
/// so each is first tried with `QUICK_WORK`.
const FORMS_WORK: u64 = 10_000_000;
pub const CERTIFICATE_WORK: u64 = 60_000_000;
pub const QUICK_WORK: u64 = 1_250_000;
/// A case with this many nodes is mostly an unrolled loop, whose normal form is seldom small.
const LARGE: usize = 400;
/// A term this much smaller than the largest is a tolerance.
const TOLERANCE: f64 = 1e-4;

/// A case on its way to algebra, after its whole box was examined.
struct Question<'a> {
    analysis: &'a Analysis,
    case: Case,
    non_negative: Vec<NodeId>,
    /// Whether a node is a real expression in finite values, as algebra requires.
    is_finite: Vec<bool>,
}

impl<'a> Question<'a> {
    fn new(analysis: &'a Analysis) -> Self {
        let (case, dag) = (analysis.case.clone(), analysis.case.dag());

        let mut is_finite = vec![false; dag.len()];
        for id in dag.ids() {
            is_finite[id.index()] = match dag[id] {
                Node::Input(_) => true,
                Node::Apply(_, context, _) if context.format().is_none() => {
                    dag.operands(id).iter().all(|x| is_finite[x.index()])
                }
                _ => analysis.ranges().get(id).is_finite(),
            };
        }
        let is_non_negative = |gap: &NodeId| {
            is_finite[gap.index()]
                && analysis.ranges()[*gap].lo >= 0.0
                && !analysis.ranges()[*gap].nan
        };
        let non_negative = case
            .conditions()
            .iter()
            .map(|it| it.gap)
            .chain(case.links.iter().copied())
            .filter(is_non_negative)
            .collect();
        Self { analysis, case, non_negative, is_finite }
    }

    fn ask<T>(&mut self, question: impl FnOnce(&mut Builder, &Known<'_>) -> T) -> T {
        let range = |id| self.analysis.ranges().get(id);
        question(&mut self.case.builder, &Known { range: &range, non_negative: &self.non_negative })
    }

    /// The claim's gap as a tolerance, which may be zero, and the rest.
    fn parts(&mut self) -> Option<[NodeId; 2]> {
        let gap =
            self.case.claim().map(|claim| claim.gap).filter(|gap| self.is_finite[gap.index()])?;
        let terms = terms_of(self.case.dag(), gap);
        let size = |id: NodeId| self.analysis.ranges()[id].interval().magnitude();
        let largest = terms.iter().map(|(_, id)| size(*id)).fold(0.0, f64::max);
        let is_small = |&(_, id): &Signed| size(id) < TOLERANCE * largest.min(1e4);
        let (mut small, mut rest): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_small);
        let builder = &mut self.case.builder;
        rest.retain_mut(|(is_negative, id)| {
            let Some((factor, x)) = literal_multiple(builder, *id) else { return true };
            let near = builder.range(factor).interval().middle();
            if near.abs() < TOLERANCE && size(*id) < TOLERANCE * largest {
                small.push((*is_negative, *id));
                return false;
            } else if (near - 1.0).abs() < TOLERANCE {
                // `x * (1 + t)` is `x` with a tolerance of `x * t`.
                let one = builder.constant(1.0);
                let excess = builder.real(Op::Sub, &[factor, one]);
                small.push((*is_negative, builder.real(Op::Mul, &[excess, x])));
                *id = x;
            }
            true
        });
        let tolerance = builder.sum(&small);
        Some([tolerance, if small.is_empty() { gap } else { builder.sum(&rest) }])
    }
}

/// A real product as a literal and the other factor.
fn literal_multiple(builder: &Builder, id: NodeId) -> Option<(NodeId, NodeId)> {
    let Node::Apply(Op::Mul, Context::REAL, [a, b, _]) = builder.dag[id] else { return None };
    [(a, b), (b, a)].into_iter().find(|(factor, _)| builder.dag.is_literal(*factor))
}

/// The most work that the forms of a case are worth.
pub fn forms_work(analysis: &Analysis) -> u64 {
    if analysis.order.len() < LARGE { FORMS_WORK } else { QUICK_WORK }
}

/// The case with other forms for the real nodes that need them, if algebra finds any.
pub fn with_forms(analysis: &Analysis, work: u64, budget: &mut Budget) -> Option<Case> {
    let (mut question, mut algebra) = (Question::new(analysis), Algebra::new());
    let mut forms_of = |question: &mut Question<'_>, id, budget: &mut Budget| {
        question.ask(|builder, known| algebra.forms(builder, known, id, budget))
    };
    let mut found = Vec::new();
    if let (Some([tolerance, rest]), Some(claim)) = (question.parts(), analysis.case.claim()) {
        let [forms, tolerances] = [rest, tolerance]
            .map(|part| budget.advance(work, |budget| forms_of(&mut question, part, budget)));
        let builder = &mut question.case.builder;
        // Terms that cancel have no forms, but the gap is then just its tolerance.
        let forms = if builder.dag.is_literal(rest) { vec![rest] } else { forms };
        let sums = forms.iter().map(|&form| builder.real(Op::Add, &[form, tolerance]));
        let sums = sums.filter(|&sum| sum != claim.gap).collect();
        found.extend([(claim.gap, sums), (tolerance, tolerances)]);
    }
    let mut wanted: Vec<NodeId> =
        needy(analysis).chain(normalised(&analysis.case)).chain(undone(analysis)).collect();
    wanted.retain(|id| question.is_finite[id.index()] && !analysis.case.forms.contains_key(id));
    budget.advance(work, |budget| {
        let forms = |id| (!budget.is_over()).then(|| (id, forms_of(&mut question, id, budget)));
        found.extend(wanted.into_iter().map_while(forms));
    });
    let has_news = found.iter().any(|(_, forms)| !forms.is_empty());
    question.case.forms.extend(found.into_iter().filter(|(_, forms)| !forms.is_empty()));
    has_news.then_some(question.case)
}

/// The claim's quotients by a norm, each of which shows its bound only apart from what it is
/// compared with.
fn normalised(case: &Case) -> impl Iterator<Item = NodeId> {
    let sides = case.claim().into_iter().flat_map(|claim| [claim.low, claim.high]);
    let terms = sides.flat_map(|side| terms_of(case.dag(), case.ideal(side)));
    terms.map(|(_, id)| id).filter(|&id| match case.dag()[id] {
        Node::Apply(Op::Div, Context::REAL, [_, by, _]) => {
            matches!(case.dag()[by], Node::Apply(Op::Sqrt, ..))
        }
        _ => false,
    })
}

/// The exponentials, powers and logarithms of others, which may undo them.
fn undone(analysis: &Analysis) -> impl Iterator<Item = NodeId> {
    let dag = analysis.case.dag();
    let mut follows_call = vec![false; dag.len()];
    analysis.order.iter().copied().filter(move |&id| {
        let is_call = match dag[id] {
            Node::Apply(Op::Pow, Context::REAL, [_, y, _]) => !dag.is_integer(y),
            Node::Apply(op, Context::REAL, _) => {
                matches!(op, Op::Exp | Op::Expm1 | Op::Log | Op::Log1p)
            }
            _ => false,
        };
        let is_after = dag.operands(id).iter().any(|operand| follows_call[operand.index()]);
        follows_call[id.index()] = is_call || is_after;
        is_call && is_after
    })
}

/// The real nodes whose range may be much too wide, and whose range matters: those under a root,
/// a divisor, a function or a kink, and the sums that cancel inside them.
fn needy(analysis: &Analysis) -> impl Iterator<Item = NodeId> {
    let (dag, ranges) = (analysis.case.dag(), analysis.ranges());
    let mut matters = vec![false; dag.len()];
    for &id in analysis.order.iter().rev() {
        let first = match dag[id] {
            Node::Apply(
                Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Square | Op::Fma | Op::Div,
                ..,
            ) if matters[id.index()] => 0,
            Node::Apply(
                Op::Add
                | Op::Sub
                | Op::Mul
                | Op::Neg
                | Op::Square
                | Op::Fma
                | Op::Sin
                | Op::Cos
                | Op::Atan
                | Op::Cast,
                ..,
            ) => continue,
            Node::Apply(Op::Div, ..) => 1,
            Node::Apply(..) => 0,
            _ => continue,
        };
        let is_safe = |range: Range| {
            range.is_finite() && range.interval().mignitude() > 0.01 * range.interval().magnitude()
        };
        for operand in &dag.operands(id)[first..] {
            matters[operand.index()] |= !is_safe(ranges[*operand]) || ranges[id].nan;
        }
    }
    let is_needy = move |id: &NodeId| {
        let is_compound =
            matches!(dag[*id], Node::Apply(Op::Add | Op::Sub | Op::Div | Op::Fma, ..));
        matters[id.index()] && is_compound && dag.sort(*id) == Sort::REAL
    };
    analysis.order.iter().copied().filter(is_needy)
}

/// The case with just the tolerance for its gap, if the rest is never positive.
pub fn with_tolerance_alone(analysis: &Analysis, work: u64, budget: &mut Budget) -> Option<Case> {
    let mut question = Question::new(analysis);
    let [tolerance, rest] = question.parts()?;
    (!question.case.dag().operands(rest).is_empty()).then_some(())?;
    let margin = question.case.builder.real(Op::Neg, &[rest]);
    let holds = budget.advance(work, |budget| {
        question
            .ask(|builder, known| Algebra::new().is_non_negative(builder, known, margin, budget))
    });
    holds.then(|| question.case.with_ceiling(tolerance))
}

/// The claim's gap as a tolerance plus a product, in a case whose graph holds those.
pub fn factored_gap(analysis: &Analysis, budget: &mut Budget) -> Option<(Case, NodeId, Factored)> {
    let mut question = Question::new(analysis);
    let [tolerance, rest] = question.parts()?;
    let factored = budget.advance(2 * QUICK_WORK, |budget| {
        question.ask(|builder, known| Algebra::new().factored(builder, known, rest, budget))
    })?;
    Some((question.case, tolerance, factored))
}

/// The case with other forms for one real node, if algebra finds any.
pub fn with_forms_of(analysis: &Analysis, id: NodeId, budget: &mut Budget) -> Option<Case> {
    let mut question = Some(Question::new(analysis)).filter(|it| it.is_finite[id.index()])?;
    let forms = budget.advance(FORMS_WORK, |budget| {
        question.ask(|builder, known| Algebra::new().forms(builder, known, id, budget))
    });
    (!forms.is_empty()).then_some(())?;
    question.case.forms.insert(id, forms);
    Some(question.case)
}
