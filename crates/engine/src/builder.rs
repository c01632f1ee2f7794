//! Builds a graph for a known box of inputs, simplifying only where no bit of a result changes.

mod inequalities;

use std::cmp::Ordering;

use dashu_base::BitTest;
use floatproof_num::{
    Allowance, Context, Format, Library, Number, Op, Precision, Range, Rounding, Test,
};

use crate::dag::{Dag, Inexact, LoopCall, Node, NodeId, Relation, Sort};
use crate::enclose::Ranges;
use crate::rules::Rule;

/// The working precision for real constants.
pub const CONSTANT_BITS: u32 = 128;
/// A constant is folded only while its exact value is a fraction of at most this many bits.
const FOLDED_BITS: usize = 2048;

#[derive(Clone, Debug)]
pub struct Builder {
    pub dag: Dag,
    ranges: Ranges,
}

impl Builder {
    pub fn new(sorts: &[Sort], domain: &[Range], allowance: Allowance) -> Self {
        Self::over(Dag::new(sorts), domain, allowance)
    }

    /// Goes on with an existing graph.
    pub fn over(dag: Dag, domain: &[Range], allowance: Allowance) -> Self {
        let mut ranges = Ranges::new(allowance);
        for id in dag.ids() {
            let range = domain.get(id.index()).copied().unwrap_or_else(|| ranges.compute(&dag, id));
            ranges.set(id, range);
        }
        Self { dag, ranges }
    }

    /// Holds the node's value at every input of the box.
    pub fn range(&self, id: NodeId) -> Range {
        self.ranges[id]
    }

    pub fn allowance(&self) -> Allowance {
        self.ranges.allowance()
    }

    pub fn take_work(&mut self) -> u64 {
        self.ranges.take_work()
    }

    /// An input, or the one value that the box leaves it.
    pub fn input(&mut self, index: u32) -> NodeId {
        let id = NodeId(index);
        match self.range(id).as_point() {
            Some(value) if self.dag.sort(id) == Sort::Bool => self.bool(value == 1.0),
            Some(value) => self.constant(value),
            None => id,
        }
    }

    pub fn bool(&mut self, value: bool) -> NodeId {
        self.insert(Node::Bool(value))
    }

    pub fn as_bool(&self, id: NodeId) -> Option<bool> {
        if let Node::Bool(value) = self.dag[id] { Some(value) } else { None }
    }

    pub fn constant(&mut self, value: f64) -> NodeId {
        self.insert(Node::Const(if value.is_nan() { f64::NAN } else { value }.to_bits()))
    }

    /// A real constant.
    pub fn number(&mut self, value: Number) -> NodeId {
        match value.as_f64() {
            Some(value) => self.constant(value),
            None => self.inexact(Inexact::new(value, None)),
        }
    }

    /// A float constant, which remembers the real that it stands for if that is close to it.
    pub fn rounded(&mut self, value: f64, written: Number) -> NodeId {
        let is_close = (written.to_f64() - value).abs() <= 1e-3 * value.abs();
        if is_close && value.is_normal() && written.as_f64() != Some(value) {
            self.inexact(Inexact::new(written, Some(value)))
        } else {
            self.constant(value)
        }
    }

    fn inexact(&mut self, constant: Inexact) -> NodeId {
        let node = self.dag.intern(constant);
        self.insert(node)
    }

    pub fn apply(&mut self, op: Op, context: Context, operands: &[NodeId]) -> NodeId {
        let (x, y) = (operands[0], operands[operands.len().min(2) - 1]);
        if let Some(folded) = self.folded(op, context, operands) {
            return folded;
        }
        let is_kept = |id| {
            context.format().is_some()
                && (self.dag.has_sort(id, Sort::Number(context.precision))
                    || Rule::KeptByCast.is_broken())
        };
        match (op, self.dag[x]) {
            (Op::Cast, _) if is_kept(x) || self.is_result_of(x, context.precision) => {
                return x;
            }
            (Op::Neg, Node::Apply(Op::Neg, inner, [z, ..])) if inner == context && is_kept(z) => {
                return z;
            }
            (Op::Mul, _) if x == y => return self.apply(Op::Square, context, &[x]),
            (Op::Sub, _)
                if x == y && (self.range(x).is_finite() || Rule::SelfDifference.is_broken()) =>
            {
                let is_negative = context.rounding == Rounding::ToNegative
                    && context.format().is_some()
                    && !Rule::DownwardZero.is_broken();
                return self.constant(if is_negative { -0.0 } else { 0.0 });
            }
            _ => {}
        }
        let mut padded = [0, 1, 2].map(|k| operands.get(k).copied());
        if matches!(op, Op::Add | Op::Mul | Op::Fma) {
            padded[..2].sort();
        }
        let padded = padded.map(|operand| operand.or(padded[0]).expect("a first operand"));
        let uses_library =
            context.format().is_some() && (op.maths().is_some() || matches!(op, Op::Min | Op::Max));
        let library = if uses_library { context.library.serving(op) } else { Library::Platform };
        self.insert(Node::Apply(op, Context { library, ..context }, padded))
    }

    /// Whether a node takes only values that an operation in this precision may give. A branch or
    /// a loop's variable has the real sort if it mixes others, and may then be minus zero.
    pub fn is_result_of(&self, id: NodeId, precision: Precision) -> bool {
        let may_be_minus_zero =
            !matches!(self.dag[id], Node::Apply(..)) && self.range(id).contains(-0.0);
        self.dag.sort(id) == Sort::Number(precision)
            && !(precision == Precision::Real && may_be_minus_zero)
    }

    /// The result for constant operands, where neither a library nor a platform has a say in it.
    fn folded(&mut self, op: Op, context: Context, operands: &[NodeId]) -> Option<NodeId> {
        if !operands.iter().all(|&id| self.dag.is_literal(id)) {
            return None;
        }
        let is_zero = |&id: &NodeId| self.dag.constant(id) == Some(0.0);
        let is_open = match op {
            Op::Min | Op::Max => operands.iter().all(is_zero),
            Op::Copysign => self.range(operands[1]).nan,
            _ => op.maths().is_some(),
        };
        if is_open {
            return None;
        }
        let compute = |context, value: &dyn Fn(NodeId) -> Number| {
            let values: Vec<Number> = operands.iter().map(|&id| value(id)).collect();
            Number::apply(op, context, &values.iter().collect::<Vec<_>>(), CONSTANT_BITS).ok()
        };
        let value = compute(context, &|id| self.value_of(id, false))?;
        if context.format().is_none() {
            return is_small_fraction(&value).then(|| self.number(value));
        }
        // Algebra needs the real meaning: a root stays an operation, and a fraction is remembered.
        let written = compute(Context::REAL, &|id| self.value_of(id, true))?;
        is_small_fraction(&written).then_some(())?;
        Some(self.rounded(value.as_f64()?, written))
    }

    /// The value of a constant node, as written or as rounded.
    fn value_of(&self, id: NodeId, as_written: bool) -> Number {
        match (self.dag[id], self.dag.constant(id)) {
            (Node::Inexact(index), rounded) if as_written || rounded.is_none() => {
                self.dag.inexact(index).written.clone()
            }
            (_, value) => value.expect("a constant").into(),
        }
    }

    /// The value of a small real expression in constants alone.
    fn real_constant(&self, id: NodeId, depth: u32) -> Option<Number> {
        match self.dag[id] {
            Node::Const(_) | Node::Inexact(_) => Some(self.value_of(id, false)),
            Node::Apply(op, Context::REAL, _) if depth > 0 => {
                let operands = self.dag.operands(id).iter();
                let values: Vec<Number> =
                    operands.map(|&x| self.real_constant(x, depth - 1)).collect::<Option<_>>()?;
                Number::apply(op, Context::REAL, &values.iter().collect::<Vec<_>>(), CONSTANT_BITS)
                    .ok()
            }
            _ => None,
        }
    }

    /// The two binary64 values around a real constant that lies strictly between them.
    fn gap_around(&self, id: NodeId) -> Option<(f64, f64)> {
        let value = self.real_constant(id, 5).filter(|_| self.dag.sort(id) == Sort::REAL)?;
        let (lo, hi) = value.bounds();
        let side = |end: f64| value.compare(&end.into()).ok().flatten();
        let is_inside = side(lo) == Some(Ordering::Greater) && side(hi) == Some(Ordering::Less);
        (is_inside && lo.next_up() == hi).then_some(if Rule::GapSide.is_broken() {
            (hi, lo)
        } else {
            (lo, hi)
        })
    }

    pub fn compare(&mut self, relation: Relation, a: NodeId, b: NodeId) -> NodeId {
        if a == b && Rule::SelfComparison.is_broken() {
            return self.bool(relation != Relation::Less);
        }
        if a == b {
            let is_nan = self.test(Test::IsNan, Context::REAL, a);
            return if relation == Relation::Less { self.bool(false) } else { self.not(is_nan) };
        }
        // A float compares with a real in a gap exactly as with the end of the gap on its side.
        let gap = |float, real| {
            self.dag.fits(float, Format::BINARY64).then(|| self.gap_around(real)).flatten()
        };
        let operands = match (gap(a, b), gap(b, a)) {
            (Some(_), _) | (_, Some(_)) if relation == Relation::Equal => return self.bool(false),
            (Some((below, _)), _) => [a, self.constant(below)],
            (_, Some((_, above))) => [self.constant(above), b],
            _ if relation == Relation::Equal => {
                return self.insert(Node::Compare(relation, [a.min(b), a.max(b)]));
            }
            _ => return self.insert(Node::Compare(relation, [a, b])),
        };
        self.insert(Node::Compare(Relation::LessEqual, operands))
    }

    pub fn test(&mut self, test: Test, context: Context, operand: NodeId) -> NodeId {
        self.insert(Node::Test(test, context, operand))
    }

    pub fn not(&mut self, operand: NodeId) -> NodeId {
        match self.dag[operand] {
            Node::Not(inner) => inner,
            _ => self.insert(Node::Not(operand)),
        }
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.connect(a, b, true, Node::And)
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.connect(a, b, false, Node::Or)
    }

    fn connect(
        &mut self,
        a: NodeId,
        b: NodeId,
        neutral: bool,
        node: fn([NodeId; 2]) -> Node,
    ) -> NodeId {
        if a == b || self.as_bool(b) == Some(neutral) {
            a
        } else if self.as_bool(a) == Some(neutral) {
            b
        } else if self.dag[a] == Node::Not(b) || self.dag[b] == Node::Not(a) {
            self.bool(!neutral)
        } else {
            self.insert(node([a, b]))
        }
    }

    pub fn select(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        match (self.dag[condition], self.as_bool(a), self.as_bool(b)) {
            _ if a == b => a,
            (Node::Bool(holds), ..) => {
                if holds {
                    a
                } else {
                    b
                }
            }
            (Node::Not(inner), ..) => self.select(inner, b, a),
            (_, first, _) if first == Some(true) || a == condition => self.or(condition, b),
            (_, _, second) if second == Some(false) || b == condition => self.and(condition, a),
            (_, Some(false), _) => {
                let otherwise = self.not(condition);
                self.and(otherwise, b)
            }
            (_, _, Some(true)) => {
                let otherwise = self.not(condition);
                self.or(otherwise, a)
            }
            _ => self.insert(Node::Select([condition, a, b])),
        }
    }

    pub fn unordered_sum(&mut self, context: Context, operands: Vec<NodeId>) -> NodeId {
        let node = self.dag.intern_sum(context, operands);
        self.insert(node)
    }

    pub fn run_loop(&mut self, call: LoopCall) -> NodeId {
        let node = self.dag.intern_loop(call);
        self.insert_undecided(node)
    }

    /// Copies `roots` from another graph. `replace` sees each node with the copies of its
    /// operands, and may put something else in its place.
    pub fn copy_all(
        &mut self,
        from: &Dag,
        roots: &[NodeId],
        mut replace: impl FnMut(&mut Self, NodeId, &[NodeId]) -> Option<NodeId>,
    ) -> Vec<NodeId> {
        let (mut copies, mut operands) = (vec![NodeId(0); from.len()], Vec::new());
        for id in from.cone(roots) {
            operands.clear();
            operands.extend(from.operands(id).iter().map(|operand| copies[operand.index()]));
            copies[id.index()] =
                replace(self, id, &operands).unwrap_or_else(|| self.copy(from, id, &operands));
        }
        roots.iter().map(|root| copies[root.index()]).collect()
    }

    /// A node of another graph, on these operands.
    pub fn copy(&mut self, from: &Dag, id: NodeId, operands: &[NodeId]) -> NodeId {
        let at = |k: usize| operands[k];
        match from[id] {
            Node::Input(index) => self.input(index),
            Node::Inexact(index) => self.inexact(from.inexact(index).clone()),
            node @ (Node::Bool(_) | Node::Const(_)) => self.insert(node),
            Node::Apply(op, context, _) => self.apply(op, context, operands),
            Node::Compare(relation, _) => self.compare(relation, at(0), at(1)),
            Node::Test(test, context, _) => self.test(test, context, at(0)),
            Node::Not(_) => self.not(at(0)),
            Node::And(_) => self.and(at(0), at(1)),
            Node::Or(_) => self.or(at(0), at(1)),
            Node::Select(_) => self.select(at(0), at(1), at(2)),
            Node::Varies(site, _) => self.insert(Node::Varies(site, [at(0), at(1)])),
            Node::Sum(_, context) => self.unordered_sum(context, operands.to_vec()),
            Node::Loop(index) => {
                let code = from.loop_call(index).code.clone();
                self.run_loop(LoopCall { code, operands: operands.to_vec() })
            }
            Node::Carried(_, variable) => self.insert(Node::Carried(at(0), variable)),
        }
    }

    /// Adds a node, or its truth value if the box decides it.
    pub fn insert(&mut self, node: Node) -> NodeId {
        let id = self.insert_undecided(node);
        match self.range(id).as_bool().filter(|_| self.dag.sort(id) == Sort::Bool) {
            Some(value) => self.insert_undecided(Node::Bool(value)),
            None => id,
        }
    }

    fn insert_undecided(&mut self, node: Node) -> NodeId {
        let known = self.dag.len();
        let id = self.dag.insert(node);
        if id.index() == known {
            let range = self.ranges.compute(&self.dag, id);
            self.ranges.set(id, range);
        }
        id
    }
}

/// Whether a number is exact and cheap to keep.
fn is_small_fraction(value: &Number) -> bool {
    let bits =
        |value: dashu_ratio::RBig| value.numerator().bit_len() + value.denominator().bit_len();
    value.as_f64().is_some() || value.as_rational().is_some_and(|value| bits(value) <= FOLDED_BITS)
}
