//! States a precondition in the plain form that the sampler and the prover read best.

use rustc_hash::FxHashSet;

use crate::builder::Builder;
use crate::dag::{Node, NodeId};

/// The same condition, as a conjunction of as many true comparisons as it can be made.
pub fn plain(builder: &mut Builder, condition: NodeId) -> NodeId {
    let (mut pending, mut seen) = (vec![(condition, true)], FxHashSet::default());
    let mut all = builder.bool(true);
    while let Some((id, holds)) = pending.pop() {
        match (builder.dag[id], holds) {
            _ if !seen.insert((id, holds)) => {}
            (Node::Not(inner), _) => pending.push((inner, !holds)),
            (Node::And([a, b]), true) | (Node::Or([a, b]), false) => {
                pending.extend([(b, holds), (a, holds)])
            }
            _ if let Some(parts) = builder.by_operand(id, holds) => {
                pending.extend(parts.map(|part| (part, true)))
            }
            (_, false) if let Some((relation, [a, b])) = builder.inequality(id, holds) => {
                pending.push((builder.compare(relation, a, b), true))
            }
            _ => {
                let part = if holds { id } else { builder.not(id) };
                all = builder.and(all, part);
            }
        }
    }
    all
}
