//! Lists the places where a program changes its ways, as further nodes of its graph.

use std::sync::Arc;

use floatproof_num::{Context, Op};

use super::measure::Measures;
use crate::dag::{Dag, Loop, LoopCall, Node, NodeId, Relation, Sort};

const MAX_EVENTS: usize = 1024;
const MAX_EVENTS_IN_A_LOOP: usize = 16;

/// A surface among the inputs: where a comparison flips, a function has a kink or a step, or a
/// value is zero.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// Differs between points on different sides of it.
    pub side: NodeId,
    /// Shrinks to zero on the way to it.
    pub gap: Option<NodeId>,
    /// Whether the program is known to change its ways here. Elsewhere it only might.
    pub is_sharp: bool,
}

/// The events of the nodes in `cone`, the sharp ones first.
pub fn events(dag: &mut Dag, cone: &[NodeId], most: Option<usize>) -> Vec<Event> {
    let most = most.unwrap_or(MAX_EVENTS);
    // An odd stride is less likely to keep in step with an unrolled loop.
    let stride = (cone.len() / (8 * MAX_EVENTS)) | 1;
    let mut chart = Chart { measures: Measures::new(dag), events: Vec::new() };
    cone.iter().step_by(stride).for_each(|&id| chart.add(id));
    let mut events = chart.events;
    events.sort_by_key(|event| !event.is_sharp);
    let mut seen = rustc_hash::FxHashSet::default();
    events.retain(|event| seen.insert(event.side));
    let (sharp, smooth) = events.split_at(events.partition_point(|event| event.is_sharp));
    let sharp = thinned(sharp, most - smooth.len().min(most / 4));
    let smooth = thinned(smooth, most - sharp.len());
    [sharp, smooth].concat()
}

/// At most so many items, evenly spaced.
pub fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|k| items[k * items.len() / count]).collect()
}

struct Chart<'a> {
    measures: Measures<'a>,
    events: Vec<Event>,
}

impl Chart<'_> {
    fn add(&mut self, id: NodeId) {
        match self.measures.dag[id] {
            Node::Compare(relation, [a, b]) => {
                let side = match relation {
                    Relation::Equal => {
                        self.measures.dag.insert(Node::Compare(Relation::Less, [a, b]))
                    }
                    _ => id,
                };
                let gap = Some(self.measures.gap(a, b));
                self.events.push(Event { side, gap, is_sharp: true });
            }
            Node::Test(..) => self.step(id),
            Node::Apply(op, _, operands) => self.add_operator(id, op, operands),
            Node::Loop(index) => self.add_loop(self.measures.dag.loop_call(index).clone()),
            _ => {}
        }
    }

    fn add_operator(&mut self, id: NodeId, op: Op, [a, b, _]: [NodeId; 3]) {
        match op {
            Op::Abs => self.level(a, 0.0, true),
            Op::Copysign => self.level(b, 0.0, true),
            Op::Min | Op::Max | Op::Fdim => self.crossing(a, b, true),
            Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Nearbyint => self.step(id),
            Op::Fmod | Op::Remainder => {
                let quotient = self.measures.apply(Op::Div, &[a, b]);
                let whole = if op == Op::Fmod { Op::Trunc } else { Op::Nearbyint };
                let multiple = self.measures.apply(whole, &[quotient]);
                self.step(multiple);
                self.level(id, 0.0, true);
            }
            Op::Div => self.level(b, 0.0, false),
            Op::Add | Op::Sub | Op::Fma | Op::Sin | Op::Cos | Op::Tan | Op::Hypot => {
                self.level(id, 0.0, false);
            }
            Op::Sqrt => self.level(a, 0.0, false),
            _ => {
                let Some(maths) = op.maths() else { return };
                let levels = [maths.domain.0, maths.domain.1, maths.exact_at.unwrap_or(0.0)];
                levels.into_iter().filter(|x| x.is_finite()).for_each(|x| self.level(a, x, false));
            }
        }
    }

    fn step(&mut self, side: NodeId) {
        self.events.push(Event { side, gap: None, is_sharp: true });
    }

    fn level(&mut self, id: NodeId, level: f64, is_sharp: bool) {
        if self.measures.dag.constant(id).is_none() {
            let level = self.measures.constant(level);
            self.crossing(id, level, is_sharp);
        }
    }

    fn crossing(&mut self, a: NodeId, b: NodeId, is_sharp: bool) {
        let side = self.measures.dag.insert(Node::Compare(Relation::Less, [a, b]));
        let gap = Some(self.measures.gap(a, b));
        self.events.push(Event { side, gap, is_sharp });
    }

    /// For each event of a loop's body, runs a copy of the loop that also sums the event's sides
    /// and keeps its least gap. The sum changes whenever one iteration changes sides.
    fn add_loop(&mut self, call: LoopCall) {
        let mut body = call.code.body.clone();
        let cone = body.cone(&[&[call.code.condition], &call.code.next[..]].concat());
        let most = MAX_EVENTS_IN_A_LOOP.min(4 * MAX_EVENTS / (cone.len() + 1));
        for event in events(&mut body, &cone, Some(most)) {
            let code = Arc::new(watching(&call.code, &body, event));
            let watched = call.operands.len() as u32 - 1;
            let starts = [0.0, f64::MAX].map(|start| self.measures.constant(start));
            let operands = [&call.operands[..], &starts].concat();
            let dag = &mut *self.measures.dag;
            let node = dag.intern_loop(LoopCall { code, operands });
            let node = dag.insert(node);
            let [side, gap] = [0, 1].map(|k| dag.insert(Node::Carried(node, watched + k)));
            self.events.push(Event { side, gap: event.gap.and(Some(gap)), ..event });
        }
    }
}

/// A loop with two more inputs, and with all of its inputs as variables. `extended` is its body
/// with the event's nodes.
fn watching(code: &Loop, extended: &Dag, event: Event) -> Loop {
    let count = extended.inputs().len() as u32;
    let double = Sort::Number(Context::BINARY64.precision);
    let mut body = Dag::for_loop(&[extended.inputs(), &[double; 2]].concat());
    let gap = event.gap.unwrap_or(event.side);
    let roots = [&[code.condition, event.side, gap], &code.next[..]].concat();
    let copies = copy(extended, &roots, &mut body);
    let (sum, least) = (NodeId(count), NodeId(count + 1));
    let mut next = copies[3..].to_vec();
    next.extend((next.len() as u32..count).map(NodeId));
    let mut measures = Measures::new(&mut body);
    next.push(measures.apply(Op::Add, &[sum, copies[1]]));
    next.push(measures.apply(Op::Min, &[least, copies[2]]));
    Loop { body, condition: copies[0], next }
}

/// Copies nodes into a graph that has the same first inputs.
fn copy(from: &Dag, roots: &[NodeId], to: &mut Dag) -> Vec<NodeId> {
    let mut copies = vec![NodeId(0); from.len()];
    for id in from.cone(roots) {
        let new = |old: NodeId| copies[old.index()];
        let node = match from[id] {
            node @ (Node::Input(_) | Node::Bool(_) | Node::Const(_)) => node,
            Node::Inexact(index) => to.intern(from.inexact(index).clone()),
            Node::Apply(op, context, operands) => Node::Apply(op, context, operands.map(new)),
            Node::Compare(relation, operands) => Node::Compare(relation, operands.map(new)),
            Node::Test(test, context, operand) => Node::Test(test, context, new(operand)),
            Node::Not(operand) => Node::Not(new(operand)),
            Node::And(operands) => Node::And(operands.map(new)),
            Node::Or(operands) => Node::Or(operands.map(new)),
            Node::Select(operands) => Node::Select(operands.map(new)),
            Node::Varies(site, operands) => Node::Varies(site, operands.map(new)),
            Node::Sum(_, context) => {
                to.intern_sum(context, from.operands(id).iter().copied().map(new).collect())
            }
            Node::Carried(call, variable) => Node::Carried(new(call), variable),
            Node::Loop(index) => {
                let LoopCall { code, operands } = from.loop_call(index).clone();
                to.intern_loop(LoopCall { code, operands: operands.into_iter().map(new).collect() })
            }
        };
        copies[id.index()] = to.insert(node);
    }
    roots.iter().map(|root| copies[root.index()]).collect()
}
