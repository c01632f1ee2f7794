//! The value of each node of a graph at one input, by the interpreter's own arithmetic.

use floatproof_num::{Comparison, Number, Op, Range, Test};
use rustc_hash::FxHashMap;

use crate::dag::{Dag, LoopCall, Node, NodeId};

const BITS: u32 = 96;
const MOST_TRIPS: usize = 300;

/// `None` where precision, a loop or the sign of NaN leaves a value open.
pub struct Values {
    values: Vec<Option<Number>>,
    carried: FxHashMap<NodeId, Vec<Option<Number>>>,
}

impl Values {
    pub fn at(dag: &Dag, cone: &[NodeId], point: &[f64]) -> Self {
        Self::from_inputs(dag, cone, point.iter().map(|&x| Some(x.into())).collect())
    }

    fn from_inputs(dag: &Dag, cone: &[NodeId], mut values: Vec<Option<Number>>) -> Self {
        values.resize(dag.len(), None);
        let mut this = Self { values, carried: FxHashMap::default() };
        for &id in cone {
            this.values[id.index()] = this.compute(dag, id);
        }
        this
    }

    pub fn number(&self, id: NodeId) -> Option<&Number> {
        self.values[id.index()].as_ref()
    }

    pub fn truth(&self, id: NodeId) -> Option<bool> {
        self.number(id).map(|value| value.as_f64() == Some(1.0))
    }

    /// Whether a node is certainly outside a range.
    pub fn escapes(&self, id: NodeId, range: Range) -> bool {
        self.number(id).is_some_and(|value| match value.as_f64() {
            Some(x) => !range.contains(x),
            None => {
                let is = |comparison: Comparison, end: f64| {
                    value.compare(&end.into()).is_ok_and(|order| comparison.holds(order))
                };
                is(Comparison::Less, range.lo) || is(Comparison::Greater, range.hi)
            }
        })
    }

    fn compute(&mut self, dag: &Dag, id: NodeId) -> Option<Number> {
        let truth = |holds: bool| Some(f64::from(holds).into());
        match dag[id] {
            Node::Input(_) => self.number(id).cloned(),
            Node::Bool(holds) => truth(holds),
            Node::Inexact(index) if dag.constant(id).is_none() => {
                Some(dag.inexact(index).written.clone())
            }
            Node::Const(_) | Node::Inexact(_) => dag.constant(id).map(Number::from),
            Node::Apply(Op::Copysign, _, [_, sign, _]) | Node::Test(Test::Signbit, _, sign)
                if self.number(sign)?.is_nan() =>
            {
                None
            }
            Node::Apply(op, context, [x, y, z]) => {
                let operands = [self.number(x)?, self.number(y)?, self.number(z)?];
                Number::apply(op, context, &operands[..op.arity()], BITS).ok()
            }
            Node::Compare(relation, [a, b]) => truth(
                Comparison::from(relation).holds(self.number(a)?.compare(self.number(b)?).ok()?),
            ),
            Node::Test(test, context, a) => truth(self.number(a)?.test(test, context).ok()?),
            Node::Not(a) => truth(!self.truth(a)?),
            Node::And(parts) | Node::Or(parts) => {
                let (decisive, parts) =
                    (matches!(dag[id], Node::Or(_)), parts.map(|it| self.truth(it)));
                truth(if parts.contains(&Some(decisive)) {
                    decisive
                } else {
                    parts[0].and(parts[1])?
                })
            }
            Node::Select([condition, a, b]) => {
                self.number(if self.truth(condition)? { a } else { b }).cloned()
            }
            Node::Varies(..) | Node::Sum(..) => self.number(dag.operands(id)[0]).cloned(),
            Node::Loop(index) => {
                self.carried.insert(id, self.run(dag.loop_call(index))?);
                truth(true)
            }
            Node::Carried(call, variable) => self.carried.get(&call)?[variable as usize].clone(),
        }
    }

    fn run(&self, call: &LoopCall) -> Option<Vec<Option<Number>>> {
        let mut state =
            Vec::from_iter(call.operands[1..].iter().map(|&id| self.number(id).cloned()));
        if !self.truth(call.operands[0])? {
            return Some(state);
        }
        let (code, all) = (&call.code, Vec::from_iter(call.code.body.ids()));
        for _ in 0..MOST_TRIPS {
            let values = Self::from_inputs(&code.body, &all, state.clone());
            if !values.truth(code.condition)? {
                return Some(state);
            }
            for (variable, &next) in state.iter_mut().zip(&code.next) {
                *variable = values.number(next).cloned();
            }
        }
        None
    }
}
