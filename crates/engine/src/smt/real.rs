//! The query over the reals, in QF_NRA: the same goal with nothing rounded.
//!
//! SMT-LIB lets a division by zero be any number, so each number here also says whether it is
//! defined. One that is not acts as NaN does.

use dashu_base::{Sign, UnsignedAbs};
use floatproof_num::{Context, Number, Op, Precision, Range, Test};

use super::script::{Logic, MOST_PAIRS, Name, Query, Script, all};
use crate::dag::{Node, NodeId, Relation, Sort};
use crate::goal::Goal;

/// Bounds outside these magnitudes are loosened, since their digits would slow the solver.
const ORDINARY: std::ops::RangeInclusive<f64> = 1e-30..=1e30;
/// The highest power that is multiplied out.
const MOST_FACTORS: f64 = 12.0;

#[derive(Clone, Copy)]
struct Value {
    term: Name,
    defined: Name,
    range: Range,
}

struct Encoder<'a> {
    goal: &'a Goal,
    script: Script,
    values: Vec<Option<Value>>,
    always: Name,
    /// The operations so far that have no formula, and the pairs that were tied.
    calls: Vec<(Op, Vec<Value>, Value)>,
    pairs: usize,
}

/// `None` if the goal has an infinity, or a loop that was not unrolled.
pub fn query(goal: &Goal) -> Option<Query> {
    let (dag, mut script) = (&goal.dag, Script::default());
    let (always, values) = (script.truth("true".into()), vec![None; dag.len()]);
    let mut encoder = Encoder { goal, script, values, always, calls: Vec::new(), pairs: 0 };
    let inputs = dag.ids().take(goal.domain.len());
    let rest = dag.cone(&[goal.covered, goal.fails]).into_iter();
    for id in inputs.chain(rest.filter(|id| id.index() >= goal.domain.len())) {
        encoder.values[id.index()] = Some(encoder.node(id)?);
    }
    for root in [goal.covered, goal.fails] {
        encoder.script.assert(encoder.value(root).term);
    }
    let inputs = dag.ids().take(goal.domain.len()).map(|id| encoder.value(id).term).collect();
    Some(encoder.script.finish(Logic::Reals, inputs))
}

pub fn numeral(number: &Number) -> Option<String> {
    let ratio = number.as_rational()?;
    let size = match ratio.is_int() {
        true => format!("{}.0", ratio.numerator().unsigned_abs()),
        false => format!("(/ {}.0 {}.0)", ratio.numerator().unsigned_abs(), ratio.denominator()),
    };
    Some(if ratio.sign() == Sign::Negative { format!("(- {size})") } else { size })
}

/// A fact that follows from `term >= bound`.
fn at_least(term: &str, bound: f64) -> Option<String> {
    let bound = match bound.abs() {
        size if size == 0.0 || ORDINARY.contains(&size) => bound,
        size if size > 1.0 => (bound > 0.0).then_some(*ORDINARY.end())?,
        _ if bound > 0.0 => return Some(format!("(> {term} 0.0)")),
        _ => -ORDINARY.start(),
    };
    Some(format!("(>= {term} {})", numeral(&bound.into())?))
}

impl Encoder<'_> {
    fn value(&self, id: NodeId) -> Value {
        self.values[id.index()].expect("operands come first")
    }

    fn node(&mut self, id: NodeId) -> Option<Value> {
        let dag = &self.goal.dag;
        let at = |id| self.value(id).term;
        let truth = match dag[id] {
            Node::Input(index) => {
                return Some(self.input(dag.sort(id), self.goal.domain[index as usize]));
            }
            Node::Const(bits) => return self.constant(&f64::from_bits(bits).into()),
            Node::Inexact(index) => return self.constant(&dag.inexact(index).written),
            Node::Apply(op, context, _) => return Some(self.apply(op, context, dag.operands(id))),
            Node::Select([c, a, b]) => {
                return Some(self.select(at(c), dag.sort(id), self.value(a), self.value(b)));
            }
            Node::Varies(..) | Node::Sum(..) => return Some(self.value(dag.operands(id)[0])),
            Node::Loop(_) | Node::Carried(..) => return None,
            Node::Bool(value) => value.to_string(),
            Node::Compare(relation, operands) => {
                compare(relation, operands.map(|id| self.value(id)))
            }
            Node::Test(test, _, operand) => self.test(test, self.value(operand)),
            Node::Not(a) => format!("(not {})", at(a)),
            Node::And([a, b]) => format!("(and {} {})", at(a), at(b)),
            Node::Or([a, b]) => format!("(or {} {})", at(a), at(b)),
        };
        Some(Value { term: self.script.truth(truth), defined: self.always, range: Range::EITHER })
    }

    fn input(&mut self, sort: Sort, range: Range) -> Value {
        if sort != Sort::Bool {
            return self.unknown(range.snapped(Precision::Real));
        }
        let term = self.script.declare("Bool");
        range.as_bool().inspect(|value| self.script.assert(format!("(= {term} {value})")));
        Value { term, defined: self.always, range }
    }

    /// A number of which only the range is known.
    fn unknown(&mut self, range: Range) -> Value {
        let term = self.script.declare("Real");
        let defined = match range.has_numbers() {
            true if range.nan => self.script.declare("Bool"),
            has_numbers => self.script.truth(has_numbers.to_string()),
        };
        let bounds =
            [at_least(&term.to_string(), range.lo), at_least(&format!("(- {term})"), -range.hi)];
        self.script.assert(format!("(=> {defined} {})", all(bounds.into_iter().flatten())));
        Value { term, defined, range }
    }

    fn constant(&mut self, number: &Number) -> Option<Value> {
        if number.is_nan() {
            return Some(self.unknown(Range::NAN));
        }
        let (lo, hi) = number.bounds();
        let range = Range::between(lo, hi).snapped(Precision::Real);
        match numeral(number) {
            Some(text) => {
                Some(Value { term: self.script.define("Real", text), defined: self.always, range })
            }
            None => range.is_finite().then(|| self.unknown(range)),
        }
    }

    fn select(&mut self, condition: Name, sort: Sort, a: Value, b: Value) -> Value {
        let sort = if sort == Sort::Bool { "Bool" } else { "Real" };
        Value {
            term: self.script.define(sort, format!("(ite {condition} {} {})", a.term, b.term)),
            defined: self.script.truth(format!("(ite {condition} {} {})", a.defined, b.defined)),
            range: a.range.hull(b.range),
        }
    }

    fn test(&mut self, test: Test, Value { term, defined, .. }: Value) -> String {
        match test {
            Test::IsFinite => defined.to_string(),
            Test::IsInf => "false".into(),
            Test::IsNan => format!("(not {defined})"),
            Test::IsNormal => format!("(and {defined} (distinct {term} 0.0))"),
            Test::Signbit => {
                format!("(ite {defined} (< {term} 0.0) {})", self.script.declare("Bool"))
            }
        }
    }

    fn apply(&mut self, op: Op, context: Context, ids: &[NodeId]) -> Value {
        let operands: Vec<Value> = ids.iter().map(|&id| self.value(id)).collect();
        let ranges: Vec<Range> = operands.iter().map(|operand| operand.range).collect();
        let context = Context { precision: Precision::Real, ..context };
        let range = Range::apply(op, context, &ranges, self.goal.allowance);
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        if matches!(op, Op::Min | Op::Max) {
            let order = if op == Op::Min { "<" } else { ">" };
            let wins = format!("(and {} ({order} {} {}))", a.defined, a.term, b.term);
            let wins = self.script.truth(format!("(or (not {}) {wins})", b.defined));
            return Value { range, ..self.select(wins, Sort::REAL, a, b) };
        }
        let Some((term, domain)) = self.formula(op, &operands) else {
            return self.abstracted(op, operands, range);
        };
        let defined = all(operands.iter().map(|x| x.defined.to_string()).chain(domain));
        Value { term: self.script.define("Real", term), defined: self.script.truth(defined), range }
    }

    /// The result of an algebraic operator on defined operands, and where it has one.
    fn formula(&mut self, op: Op, operands: &[Value]) -> Option<(String, Option<String>)> {
        let last = operands[operands.len() - 1];
        let (x, y, z) = (operands[0].term, operands[operands.len().min(2) - 1].term, last.term);
        let size = format!("(ite (< {x} 0.0) (- {x}) {x})");
        let is_power = |n: &f64| n.fract() == 0.0 && (2.0..=MOST_FACTORS).contains(n);
        let term = match op {
            Op::Cast => x.to_string(),
            Op::Neg => format!("(- {x})"),
            Op::Abs => size,
            Op::Add | Op::Sub | Op::Mul => format!("({} {x} {y})", op.name()),
            Op::Square => format!("(* {x} {x})"),
            Op::Fma => format!("(+ (* {x} {y}) {z})"),
            Op::Fdim => format!("(ite (< {y} {x}) (- {x} {y}) 0.0)"),
            Op::Copysign => format!("(ite (< {y} 0.0) (- {size}) {size})"),
            Op::Pow if let Some(n) = last.range.as_point().filter(is_power) => {
                format!("(*{})", format!(" {x}").repeat(n as usize))
            }
            _ => return self.solution(op, x, y),
        };
        Some((term, None))
    }

    /// The result of an operator that is the one solution of an equation, wherever it has one.
    fn solution(&mut self, op: Op, x: Name, y: Name) -> Option<(String, Option<String>)> {
        let r = matches!(op, Op::Div | Op::Sqrt | Op::Cbrt | Op::Hypot)
            .then(|| self.script.declare("Real"))?;
        let root_of = |square: String| format!("(and (>= {r} 0.0) (= (* {r} {r}) {square}))");
        let (equation, domain) = match op {
            Op::Div => (format!("(= (* {r} {y}) {x})"), Some(format!("(distinct {y} 0.0)"))),
            Op::Sqrt => (root_of(x.to_string()), Some(format!("(>= {x} 0.0)"))),
            Op::Cbrt => (format!("(= (* {r} {r} {r}) {x})"), None),
            _ => (root_of(format!("(+ (* {x} {x}) (* {y} {y}))")), None),
        };
        self.script.assert(format!("(=> {} {equation})", all(domain.clone())));
        Some((r.to_string(), domain))
    }

    /// Any result in a range; a maths function gives the same one for equal operands.
    fn abstracted(&mut self, op: Op, operands: Vec<Value>, range: Range) -> Value {
        let result = self.unknown(range);
        let (r, Value { term: x, defined, .. }) = (result.term, operands[0]);
        let near = match op {
            Op::Floor => Some(format!("(<= {r} {x}) (< {x} (+ {r} 1.0))")),
            Op::Ceil => Some(format!("(<= {x} {r}) (< {r} (+ {x} 1.0))")),
            Op::Round => Some(format!("(<= (- {x} 0.5) {r} (+ {x} 0.5))")),
            Op::Trunc | Op::Nearbyint => Some(format!("(< (- {x} 1.0) {r} (+ {x} 1.0))")),
            _ => None,
        };
        near.inspect(|near| {
            self.script.assert(format!("(=> {defined} (and {} {near}))", result.defined))
        });
        let twins = self.calls.iter().filter(|call| call.0 == op && op != Op::Nearbyint);
        for (_, others, other) in twins.take(MOST_PAIRS - self.pairs) {
            let same =
                all(operands.iter().zip(others).map(|(&a, &b)| compare(Relation::Equal, [a, b])));
            let agree =
                format!("(= {} {}) (=> {0} (= {r} {}))", result.defined, other.defined, other.term);
            self.script.assert(format!("(=> {same} (and {agree}))"));
            self.pairs += 1;
        }
        self.calls.push((op, operands, result));
        result
    }
}

fn compare(relation: Relation, [a, b]: [Value; 2]) -> String {
    let symbol = match relation {
        Relation::Less => "<",
        Relation::LessEqual => "<=",
        Relation::Equal => "=",
    };
    format!("(and {} {} ({symbol} {} {}))", a.defined, b.defined, a.term, b.term)
}
