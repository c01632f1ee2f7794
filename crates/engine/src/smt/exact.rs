//! The bit-exact query, in QF_FP. Every `proved` that names a solver rests on it.
//!
//! The query may allow more than a run can do, and never less: whatever input fails, in whatever
//! way a library or platform may behave, some choice of the free values makes a model of it.

use floatproof_num::{Context, Format, Op, Precision, Range, Rounding, Test, power_of_two};

use super::ends::Ends;
use super::float::{Float, ZERO, holding};
use super::script::{Logic, MOST_PAIRS, Name, Query, Script, all};
use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::enclose::{Ranges, bisect, snapped};
use crate::goal::Goal;

/// The range of a maths function's operand is halved so many times, to bound it on each piece.
const HALVINGS: u32 = 3;

#[derive(Clone, Copy)]
enum Value {
    Truth(Name),
    Exact(Float),
    Enclosed(Ends),
}

struct Encoder<'a> {
    dag: &'a Dag,
    ranges: Ranges,
    script: Script,
    values: Vec<Option<Value>>,
    /// The maths functions so far that have exact operands, and the pairs that were tied.
    calls: Vec<(Op, Context, Vec<Float>, Float)>,
    pairs: usize,
}

/// z3 rounds tiny values wrongly into a format whose precision is `1.5 * 2^exponent_bits` or more.
fn is_risky(format: Format) -> bool {
    format.precision() > 1 << format.exponent_bits()
}

/// `None` if a node has a risky format, or no value at all, as after a loop that never ends.
pub fn query(goal: &Goal) -> Option<Query> {
    let (dag, cone) = (&goal.dag, goal.dag.cone(&[goal.covered, goal.fails]));
    if cone.iter().any(|&id| dag.sort(id).format().is_some_and(is_risky)) {
        return None;
    }
    let mut ranges = Ranges::new(goal.allowance);
    ranges.evaluate(dag, &cone, &goal.domain);
    if goal.domain.iter().chain(cone.iter().map(|&id| &ranges[id])).any(|range| range.is_empty()) {
        return None;
    }
    let (script, values) = (Script::default(), vec![None; dag.len()]);
    let mut encoder = Encoder { dag, ranges, script, values, calls: Vec::new(), pairs: 0 };
    let inputs = dag.ids().take(goal.domain.len()).map(|id| encoder.input(id)).collect();
    for &id in cone.iter().filter(|id| id.index() >= goal.domain.len()) {
        encoder.values[id.index()] = Some(encoder.node(id));
    }
    for root in [goal.covered, goal.fails] {
        let root = encoder.truth(root);
        encoder.script.assert(root);
    }
    Some(encoder.script.finish(Logic::Floats, inputs))
}

impl Encoder<'_> {
    fn value(&self, id: NodeId) -> Value {
        self.values[id.index()].expect("operands come first")
    }

    fn truth(&self, id: NodeId) -> Name {
        let Value::Truth(name) = self.value(id) else { unreachable!("a truth value") };
        name
    }

    fn exact(&self, ids: &[NodeId]) -> Option<Vec<Float>> {
        ids.iter()
            .map(|&id| if let Value::Exact(x) = self.value(id) { Some(x) } else { None })
            .collect()
    }

    fn ends(&self, id: NodeId) -> Ends {
        match self.value(id) {
            Value::Exact(x) => x.into(),
            Value::Enclosed(ends) => ends,
            Value::Truth(_) => unreachable!("a number"),
        }
    }

    fn input(&mut self, id: NodeId) -> Name {
        let (value, chosen) = match self.dag.sort(id) {
            Sort::Number(Precision::Real | Precision::Integer) => self.unrounded_input(id),
            _ => [self.unknown(id); 2].into(),
        };
        self.values[id.index()] = Some(value);
        match chosen {
            Value::Truth(name) | Value::Exact(Float::Named(name, _)) => name,
            _ => unreachable!("an input is declared"),
        }
    }

    /// A real or an integer, and the float that the solver chooses: its value rounded down.
    fn unrounded_input(&mut self, id: NodeId) -> (Value, Value) {
        let (script, range, format) = (&mut self.script, self.ranges[id], Format::BINARY64);
        let chosen = script.fresh(format);
        let is_inside = script.is_within(chosen, Range::between(range.lo, range.hi.min(f64::MAX)));
        script.assert(is_inside);
        let lo = script.unsigned(chosen);
        if self.dag.is_integer(id) {
            let whole = script.integral(lo, Rounding::ToZero);
            let is_whole = script.holds("fp.eq", &[whole, lo]);
            script.assert(is_whole);
            if is_small(range) {
                return (Value::Exact(lo), Value::Exact(chosen));
            }
        }
        let least = Float::Literal(format.min_positive());
        let next = script.basic(Op::Add, &[lo, least], format, Rounding::ToPositive);
        let is_huge = script.holds("fp.isInfinite", &[lo]);
        let mut hi = script.choose(&is_huge, Float::Literal(f64::MIN), next);
        if self.dag.is_integer(id) {
            hi = script.integral(hi, Rounding::ToNegative);
        }
        (Value::Enclosed(Ends::new(lo, hi)), Value::Exact(chosen))
    }

    /// A value of which only the range is known.
    fn unknown(&mut self, id: NodeId) -> Value {
        let (script, range) = (&mut self.script, self.ranges[id]);
        match self.dag.sort(id) {
            Sort::Bool => {
                let name = script.declare("Bool");
                range.as_bool().inspect(|value| script.assert(format!("(= {name} {value})")));
                Value::Truth(name)
            }
            Sort::Number(Precision::Float(format)) => Value::Exact(self.in_range(id, format)),
            Sort::Number(_) => Value::Enclosed(range.into()),
        }
    }

    fn in_range(&mut self, id: NodeId, format: Format) -> Float {
        let x = self.script.fresh(format);
        let is_inside = self.script.is_within(x, self.ranges[id]);
        self.script.assert(is_inside);
        x
    }

    fn node(&mut self, id: NodeId) -> Value {
        if let Some(x) = self.dag.constant(id) {
            return Value::Exact(Float::Literal(x));
        }
        let term = match self.dag[id] {
            Node::Apply(op, context, _) => return self.apply(id, op, context),
            Node::Select([condition, a, b]) => return self.select(self.truth(condition), a, b),
            Node::Varies(_, [a, b]) => {
                let choice = self.script.declare("Bool");
                return self.select(choice, a, b);
            }
            Node::Bool(value) => value.to_string(),
            Node::Compare(relation, operands) => self.compare(relation, operands),
            Node::Test(test, context, operand) => self.test(test, context, operand),
            Node::Not(a) => format!("(not {})", self.truth(a)),
            Node::And([a, b]) => format!("(and {} {})", self.truth(a), self.truth(b)),
            Node::Or([a, b]) => format!("(or {} {})", self.truth(a), self.truth(b)),
            _ => return self.unknown(id),
        };
        Value::Truth(self.script.truth(term))
    }

    fn between(&mut self, x: Float, a: Ends, b: Ends) -> Value {
        let is_between = self.script.is_between(x, a, b);
        self.script.assert(is_between);
        Value::Exact(x)
    }

    fn select(&mut self, condition: Name, a: NodeId, b: NodeId) -> Value {
        let condition = condition.to_string();
        match (self.value(a), self.value(b)) {
            (Value::Truth(a), Value::Truth(b)) => {
                Value::Truth(self.script.truth(format!("(ite {condition} {a} {b})")))
            }
            (Value::Exact(a), Value::Exact(b)) => {
                Value::Exact(self.script.choose(&condition, a, b))
            }
            _ => Value::Enclosed(self.script.choose_ends(&condition, self.ends(a), self.ends(b))),
        }
    }

    fn compare(&mut self, relation: Relation, [a, b]: [NodeId; 2]) -> String {
        let Some(operands) = self.exact(&[a, b]) else {
            return self.script.compare_ends(relation, self.ends(a), self.ends(b)).to_string();
        };
        let predicate = match relation {
            Relation::Less => "fp.lt",
            Relation::LessEqual => "fp.leq",
            Relation::Equal => "fp.eq",
        };
        self.script.holds(predicate, &operands)
    }

    fn test(&mut self, test: Test, context: Context, operand: NodeId) -> String {
        let Value::Exact(x) = self.value(operand) else {
            return self.script.test_ends(test, self.ends(operand)).to_string();
        };
        let script = &mut self.script;
        match test {
            Test::IsFinite => script.is_finite(x),
            Test::IsInf => script.holds("fp.isInfinite", &[x]),
            Test::IsNan => script.holds("fp.isNaN", &[x]),
            Test::IsNormal => {
                let size = script.exactly("fp.abs", x);
                let is_large = match context.format() {
                    Some(format) => {
                        script.holds("fp.geq", &[size, Float::Literal(format.min_normal())])
                    }
                    None => script.holds("fp.gt", &[size, ZERO]),
                };
                all([script.is_finite(x), is_large])
            }
            Test::Signbit => {
                let x = if context.format().is_some() { x } else { script.unsigned(x) };
                script.is_negative(x)
            }
        }
    }

    fn apply(&mut self, id: NodeId, op: Op, context: Context) -> Value {
        let (operands, rounding) = (self.dag.operands(id), context.rounding);
        let exact = self.exact(operands).and_then(|floats| match context.format() {
            Some(format) if op.maths().is_some() => {
                Some(self.maths(id, op, context, format, floats))
            }
            Some(format) => self.script.rounded(op, &floats, format, rounding),
            None => self.real(id, op, rounding, &floats),
        });
        if let Some(x) = exact {
            return Value::Exact(x);
        }
        let operands: Vec<Ends> = operands.iter().map(|&id| self.ends(id)).collect();
        match (self.script.enclose(op, &operands, rounding), context.format()) {
            (None, _) => self.unknown(id),
            (Some(ends), None) => Value::Enclosed(ends),
            // Rounding keeps order.
            (Some(ends), Some(format)) => {
                let [lo, hi] =
                    [ends.lo, ends.hi].map(|end| self.script.round(end, format, rounding));
                let x = self.in_range(id, format);
                self.between(x, Ends::new(lo, hi), Ends::new(lo, hi))
            }
        }
    }

    /// The result of an operator over the reals, if it is a float. None of these has a pole.
    fn real(
        &mut self,
        id: NodeId,
        op: Op,
        rounding: Rounding,
        operands: &[Float],
    ) -> Option<Float> {
        let operands: Vec<Float> = operands.iter().map(|&x| self.script.unsigned(x)).collect();
        let is_small_integer = self.dag.is_integer(id) && is_small(self.ranges[id]);
        let result = match op {
            Op::Add | Op::Sub | Op::Mul if is_small_integer => {
                self.script.basic(op, &operands, holding(&operands, Format::BINARY64), rounding)
            }
            _ => self.script.unrounded(op, &operands, rounding)?,
        };
        Some(self.script.unsigned(result))
    }

    /// A call of the library: any result that its ranges allow, but the same for equal operands
    /// unless it varies.
    fn maths(
        &mut self,
        id: NodeId,
        op: Op,
        context: Context,
        format: Format,
        operands: Vec<Float>,
    ) -> Float {
        let result = self.in_range(id, format);
        let ids = self.dag.operands(id);
        let mut ranges: Vec<Range> = ids.iter().map(|&id| self.ranges[id]).collect();
        for piece in pieces(op, ranges[0], self.dag.sort(ids[0])) {
            ranges[0] = piece;
            let image = Range::apply(op, context, &ranges, self.ranges.allowance());
            let [from, to] = [(operands[0], piece), (result, image)]
                .map(|(x, range)| self.script.is_within(x, range));
            self.script.assert(format!("(=> {from} {to})"));
        }
        if matches!(self.dag[ids[0]], Node::Varies(..)) {
            return result;
        }
        let twins = self.calls.iter().filter(|call| (call.0, call.1) == (op, context));
        for (.., others, other) in twins.take(MOST_PAIRS - self.pairs) {
            let same =
                all(operands.iter().zip(others).map(|(&a, &b)| self.script.holds("=", &[a, b])));
            let agree = self.script.holds("=", &[result, *other]);
            self.script.assert(format!("(=> {same} {agree})"));
            self.pairs += 1;
        }
        self.calls.push((op, context, operands, result));
        result
    }
}

/// Whether binary64 holds every integer in a range.
fn is_small(range: Range) -> bool {
    range.is_finite() && range.interval().magnitude() <= power_of_two(53)
}

/// Parts of the range of a maths function's first operand, none of them empty.
fn pieces(op: Op, range: Range, sort: Sort) -> Vec<Range> {
    let numbers = snapped(range.with_nan(false), sort);
    let mut pieces = Vec::from_iter(numbers.has_numbers().then_some(numbers));
    for _ in 0..if numbers.is_finite() { HALVINGS } else { 0 } {
        let halves = |&piece: &Range| bisect(piece, sort).map_or(vec![piece], |(a, b)| vec![a, b]);
        pieces = pieces.iter().flat_map(halves).collect();
    }
    let special = op.maths().and_then(|maths| maths.exact_at).filter(|&x| range.contains(x));
    pieces.extend(special.map(Range::point));
    pieces
}
