//! The lemma that a move needs: the gap is defined all the way, and falls at no more than a rate.

use floatproof_num::{Context, Interval, Op, Range, Test};

use super::Move;
use crate::builder::Builder;
use crate::dag::{Node, NodeId, Relation, Sort};
use crate::enclose::snapped;
use crate::prover::analysis::Analysis;
use crate::prover::case::Case;
use crate::prover::conjecture::{Conjecture, Fact};
use crate::prover::ideal::{dependents, support};
use crate::prover::slopes::crosses_cut;
use crate::rules::Rule;

/// That nowhere on the way, where the input is any real in its `domain`, is the gap undefined or
/// its `rise` above `rate`.
pub fn lemma(
    analysis: &Analysis,
    case: &Case,
    step: Move,
    (rise, rate): (NodeId, f64),
    domain: Vec<Range>,
) -> Option<Conjecture> {
    let (gap, allowance) = (case.claim()?.gap, case.builder.allowance());
    let mut hull = domain.clone();
    if let Some(target) = hull.get_mut(step.target.index()) {
        *target = domain[step.input.index()];
    }
    let mut old = Builder::over(case.dag().clone(), &hull, allowance);
    (has_no_jump(&old, gap, step.input) || Rule::Continuity.is_broken()).then_some(())?;
    let mut partial = dependents(&old.dag, gap, step.input);
    partial.retain(|&id| {
        is_partial(old.dag[id]) && old.range(id).nan && !Rule::Continuity.is_broken()
    });
    let inputs = support(&old.dag, &[&partial[..], &[rise, step.input]].concat());
    let mut floors = floors_on_the_way(analysis, &mut old, step);
    floors.retain(|(node, _)| support(&old.dag, &[*node]).iter().all(|it| inputs.contains(it)));

    let (mut sorts, mut domain) = (old.dag.inputs().to_vec(), domain);
    sorts[step.input.index()] = Sort::REAL;
    domain[step.input.index()] = snapped(domain[step.input.index()], Sort::REAL);
    let mut new = Builder::new(&sorts, &domain, allowance);
    let roots: Vec<NodeId> =
        floors.iter().map(|(node, _)| *node).chain(partial).chain([rise]).collect();
    let copies = new.copy_all(&old.dag, &roots, |_, _, _| None);
    let (&rise, partial) = copies[floors.len()..].split_last()?;
    let floors = floors.iter().zip(&copies);
    let mut facts: Vec<Fact> =
        floors.map(|((_, floor), &node)| (new.at_least(node, *floor), true)).collect();
    facts.push((is_steep_or_undefined(&mut new, (rise, rate), partial), true));
    Some(Conjecture::new(new.dag, domain, &facts, allowance))
}

/// Whether a node may be undefined for finite operands.
fn is_partial(node: Node) -> bool {
    !matches!(node, Node::Apply(Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Square | Op::Fma, ..))
}

fn is_steep_or_undefined(
    builder: &mut Builder,
    (rise, rate): (NodeId, f64),
    partial: &[NodeId],
) -> NodeId {
    let rate = builder.constant(rate);
    let is_gentle = builder.compare(Relation::LessEqual, rise, rate);
    let is_steep = builder.not(is_gentle);
    partial.iter().fold(is_steep, |fails, &node| {
        let is_undefined = builder.test(Test::IsNan, Context::REAL, node);
        builder.or(is_undefined, fails)
    })
}

impl Builder {
    pub fn at_least(&mut self, node: NodeId, floor: f64) -> NodeId {
        let floor = self.constant(floor);
        self.compare(Relation::LessEqual, floor, node)
    }
}

/// Whether a real expression in an input is continuous wherever it is defined in the box.
fn has_no_jump(builder: &Builder, root: NodeId, input: NodeId) -> bool {
    let dag = &builder.dag;
    let is_finite = |id: &NodeId| {
        matches!(dag[*id], Node::Apply(_, context, _) if context.format().is_none())
            || !builder.range(*id).has_infinity()
    };
    let span = |id| builder.range(id).interval();
    let jumps = |id: &NodeId| match dag[*id] {
        Node::Apply(Op::Atan2, _, [y, x, _]) => crosses_cut(span(y), span(x)),
        _ => false,
    };
    dag.cone(&[root]).iter().all(is_finite) && !dependents(dag, root, input).iter().any(jumps)
}

/// Real nodes that are at least some number with the input anywhere on its way. A constraint on
/// the input stays true if it only gains toward the target; one on the target becomes true of the
/// input if it only gains the other way.
fn floors_on_the_way(analysis: &Analysis, builder: &mut Builder, step: Move) -> Vec<(NodeId, f64)> {
    let gains = |builder: &mut Builder, node: NodeId, input: NodeId, sign: f64| {
        let is_continuous = !builder.range(node).nan && has_no_jump(builder, node, input);
        let slope = builder
            .derivative(node, input)
            .map(|slope| builder.range(slope))
            .filter(|slope| !slope.nan);
        slope.is_some_and(|slope| {
            (is_continuous && (slope.interval() * Interval::point(sign)).lo >= 0.0)
                || Rule::ConstraintOnTheWay.is_broken()
        })
    };
    let is_pair = matches!(builder.dag[step.target], Node::Input(_));
    let mut floors =
        Vec::from_iter(is_pair.then(|| (builder.real(Op::Sub, &[step.input, step.target]), 0.0)));
    for constraint in analysis.case.conditions() {
        let (gap, floor) = (constraint.gap, -analysis.slack(constraint));
        let inputs = support(&builder.dag, &[gap]);
        if !floor.is_finite() {
            continue;
        }
        if !inputs.contains(&step.input) || gains(builder, gap, step.input, -step.sign) {
            floors.push((gap, floor));
        }
        if is_pair
            && inputs.contains(&step.target)
            && !inputs.contains(&step.input)
            && gains(builder, gap, step.target, step.sign)
        {
            floors.extend(
                builder.substituted(gap, step.target, step.input).map(|moved| (moved, floor)),
            );
        }
    }
    floors
}
