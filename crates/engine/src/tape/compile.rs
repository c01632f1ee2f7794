//! Turns a graph into steps, and gives their results registers.

use floatproof_num::{Context, Format, Op, Precision, Rounding, Test, float};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Action, Arg, Reals, Step, Tape};
use crate::dag::{Dag, LoopCall, Node, NodeId, Relation, Sort};

/// Where a node's value is.
#[derive(Clone, Copy)]
enum Place {
    Point(Arg),
    /// The two ends of a real number's enclosure.
    Between(Arg, Arg),
}

impl Place {
    fn ends(self) -> [Arg; 2] {
        match self {
            Self::Point(value) => [value; 2],
            Self::Between(lo, hi) => [lo, hi],
        }
    }
}

/// Gives each result a register of its own, which [`Compiler::finish`] then reuses.
struct Compiler<'a> {
    dag: &'a Dag,
    reals: Reals,
    inputs: Vec<Place>,
    places: FxHashMap<NodeId, Place>,
    carried: FxHashMap<NodeId, Vec<Place>>,
    steps: Vec<Step>,
    registers: u32,
}

/// The operands that a run reads.
fn run_operands(dag: &Dag, id: NodeId) -> &[NodeId] {
    let operands = dag.operands(id);
    if matches!(dag[id], Node::Varies(..) | Node::Sum(..)) { &operands[..1] } else { operands }
}

impl Tape {
    /// A tape from the graph's inputs to these nodes.
    pub fn new(dag: &Dag, outputs: &[NodeId], reals: Reals) -> Self {
        let inputs = (0..dag.inputs().len() as u32).map(|index| Place::Point(Arg::Input(index)));
        let mut compiler = Compiler::new(dag, inputs.collect(), outputs, reals);
        let outputs = outputs.iter().map(|&output| compiler.point(output)).collect();
        compiler.finish(outputs)
    }
}

impl<'a> Compiler<'a> {
    fn new(dag: &'a Dag, inputs: Vec<Place>, roots: &[NodeId], reals: Reals) -> Self {
        let (places, carried) = Default::default();
        let mut compiler =
            Self { dag, reals, inputs, places, carried, steps: vec![], registers: 0 };
        for id in dag.cone_by(roots, |id| run_operands(dag, id)) {
            let place = compiler.node(id);
            compiler.places.insert(id, place);
        }
        compiler
    }

    fn node(&mut self, id: NodeId) -> Place {
        Place::Point(match self.dag[id] {
            Node::Input(index) => return self.inputs[index as usize],
            Node::Bool(truth) => Arg::Const(f64::from(truth)),
            Node::Const(bits) => Arg::Const(f64::from_bits(bits)),
            Node::Inexact(index) => return self.inexact(index),
            Node::Apply(op, context, _) => return self.apply(op, context, self.dag.operands(id)),
            Node::Compare(relation, [a, b]) => self.compare(relation, a, b),
            Node::Test(test, context, operand) => self.test(test, context, operand),
            Node::Not(_) => self.emit_on(Action::Not, self.dag.operands(id)),
            Node::And(operands) => self.emit_on(Action::And, &operands),
            Node::Or(operands) => self.emit_on(Action::Or, &operands),
            Node::Select(operands) => return self.select(operands),
            Node::Varies(..) | Node::Sum(..) => return self.places[&self.dag.operands(id)[0]],
            Node::Loop(index) => self.repeat(id, self.dag.loop_call(index)),
            Node::Carried(call, variable) => return self.carried[&call][variable as usize],
        })
    }

    fn inexact(&self, index: u32) -> Place {
        let constant = self.dag.inexact(index);
        match (constant.rounded, self.reals) {
            (Some(value), _) => Place::Point(Arg::Const(value)),
            (None, Reals::Approximate) => Place::Point(Arg::Const(constant.written.to_f64())),
            (None, Reals::Exact) => {
                let (lo, hi) = constant.written.bounds();
                Place::Between(Arg::Const(lo), Arg::Const(hi))
            }
        }
    }

    fn apply(&mut self, op: Op, context: Context, operands: &[NodeId]) -> Place {
        let are_points = operands.iter().all(|id| matches!(self.places[id], Place::Point(_)));
        let are_integers = are_points && operands.iter().all(|&id| self.dag.is_integer(id));
        let keeps_integers = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Square | Op::Neg);
        Place::Point(match (context.precision, self.reals) {
            (Precision::Float(format), _) if are_points => {
                self.float(op, format, context, operands)
            }
            (_, Reals::Approximate) => {
                self.float(op, Format::BINARY64, Context::BINARY64, operands)
            }
            (Precision::Integer, _) if are_integers && keeps_integers => self.integer(op, operands),
            (Precision::Integer, _) if are_integers && matches!(op, Op::Min | Op::Max) => {
                self.emit_on(Action::Extreme(op, [0.0; 2]), operands)
            }
            (Precision::Integer, _) if are_integers && op == Op::Abs => {
                self.emit_on(Action::Double(op), operands)
            }
            (Precision::Integer, _) if is_step(op, context) => self.step(op, operands[0]),
            (Precision::Real, _) => return self.enclose(op, context, operands),
            _ => {
                let enclosure = self.enclose(op, context, operands);
                self.collapse(enclosure)
            }
        })
    }

    fn float(&mut self, op: Op, format: Format, context: Context, operands: &[NodeId]) -> Arg {
        use Op::*;
        let is_exact =
            matches!(op, Cast | Neg | Abs | Copysign | Floor | Ceil | Trunc | Round | Nearbyint);
        let is_arithmetic = matches!(op, Add | Sub | Mul | Div | Square | Sqrt);
        // Rounding twice is harmless for these when the first format has more than twice the
        // digits of the second, which holds the operands (Figueroa's theorem).
        let fits = operands.iter().all(|&id| self.dag.fits(id, format));
        let rounds_twice = Format::BINARY32.includes(format) && (is_exact || is_arithmetic && fits);
        if op == Copysign && self.reals == Reals::Exact {
            self.doubt_nan(operands[1]);
        }
        match format {
            _ if matches!(op, Min | Max) && (fits || format == Format::BINARY64) => {
                let of = |x: f64| {
                    float::apply(op, format, context.rounding, context.library, [x, -x, x])
                };
                return self.emit_on(Action::Extreme(op, [of(0.0), of(-0.0)]), operands);
            }
            _ if context.rounding != Rounding::NearestEven => {}
            Format::BINARY64 if is_exact || is_arithmetic || op == Fma => {
                return self.emit_on(Action::Double(op), operands);
            }
            Format::BINARY32 if rounds_twice => return self.emit_on(Action::Single(op), operands),
            _ if rounds_twice => {
                let double = self.emit_on(Action::Double(op), operands);
                return self.emit(Action::Round(format), &[double]);
            }
            _ => {}
        }
        self.emit_on(Action::Scalar(op, format, context), operands)
    }

    /// Integers under 2^53 are binary64 values, so a result that small was not rounded.
    fn integer(&mut self, op: Op, operands: &[NodeId]) -> Arg {
        let signed = self.emit_on(Action::Double(op), operands);
        let value = self.emit(Action::Double(Op::Add), &[signed, Arg::Const(0.0)]);
        let size = self.emit(Action::Double(Op::Abs), &[value]);
        let limit = Arg::Const((1u64 << 53) as f64);
        let is_small = self.emit(Action::Compare(Relation::Less), &[size, limit]);
        self.doubt_unless_equal(is_small, Arg::Const(1.0));
        value
    }

    /// A rounding to an integer is monotone, and exact on binary64 values.
    fn step(&mut self, op: Op, operand: NodeId) -> Arg {
        let place = self.places[&operand];
        let mut rounded = |end| {
            let signed = self.emit(Action::Double(op), &[end]);
            self.emit(Action::Double(Op::Add), &[signed, Arg::Const(0.0)])
        };
        let place = match place {
            Place::Point(value) => Place::Point(rounded(value)),
            Place::Between(lo, hi) => Place::Between(rounded(lo), rounded(hi)),
        };
        self.collapse(place)
    }

    fn enclose(&mut self, op: Op, context: Context, operands: &[NodeId]) -> Place {
        if op == Op::Copysign {
            self.doubt_nan(operands[1]);
        }
        let ends: Vec<Arg> = operands.iter().flat_map(|id| self.places[id].ends()).collect();
        let results = self.emit_many(Action::Enclose(op, context), &ends, 2);
        Place::Between(results[0], results[1])
    }

    fn compare(&mut self, relation: Relation, a: NodeId, b: NodeId) -> Arg {
        let (a, b) = (self.places[&a], self.places[&b]);
        if let (Place::Point(a), Place::Point(b)) = (a, b) {
            return self.emit(Action::Compare(relation), &[a, b]);
        }
        let ([a_lo, a_hi], [b_lo, b_hi]) = (a.ends(), b.ends());
        let [certain, possible] =
            [[a_hi, b_lo, b_hi, a_lo], [a_lo, b_hi, b_lo, a_hi]].map(|ends| {
                if relation != Relation::Equal {
                    return self.emit(Action::Compare(relation), &ends[..2]);
                }
                let below = self.emit(Action::Compare(Relation::LessEqual), &ends[..2]);
                let above = self.emit(Action::Compare(Relation::LessEqual), &ends[2..]);
                self.emit(Action::And, &[below, above])
            });
        self.doubt_unless_equal(certain, possible);
        certain
    }

    fn test(&mut self, test: Test, context: Context, operand: NodeId) -> Arg {
        if test == Test::Signbit && self.reals == Reals::Exact {
            self.doubt_nan(operand);
        }
        let least_normal = context.format().map_or(f64::from_bits(1), Format::min_normal);
        let place = match self.places[&operand] {
            // All of a bounded enclosure is finite.
            Place::Between(lo, hi)
                if matches!(test, Test::IsFinite | Test::IsInf | Test::IsNan) =>
            {
                let width = self.emit(Action::Double(Op::Sub), &[hi, lo]);
                let is_bounded = self.emit(Action::Test(Test::IsFinite, 0.0), &[width]);
                Place::Between(lo, self.emit(Action::Select, &[is_bounded, lo, hi]))
            }
            place => place,
        };
        let value = self.collapse(place);
        self.emit(Action::Test(test, least_normal), &[value])
    }

    fn select(&mut self, [condition, a, b]: [NodeId; 3]) -> Place {
        let condition = self.point(condition);
        let (a, b) = (self.places[&a], self.places[&b]);
        let mut choose =
            |end: usize| self.emit(Action::Select, &[condition, a.ends()[end], b.ends()[end]]);
        match (a, b) {
            (Place::Point(_), Place::Point(_)) => Place::Point(choose(0)),
            _ => Place::Between(choose(0), choose(1)),
        }
    }

    fn repeat(&mut self, id: NodeId, call: &LoopCall) -> Arg {
        let (code, sorts) = (&call.code, call.code.body.inputs());
        let mut operands = vec![self.point(call.operands[0])];
        let first = self.spread(&call.operands[1..], sorts);
        let mut columns = (0..).map(Arg::Input);
        let inputs = self.gather(sorts, &mut columns);
        let roots: Vec<NodeId> = [&[code.condition], &code.next[..]].concat();
        let mut body = Compiler::new(&code.body, inputs, &roots, self.reals);
        let mut outputs = vec![body.point(code.condition)];
        outputs.extend(body.spread(&code.next, sorts));
        operands.extend(first);
        let count = outputs.len();
        let results =
            self.emit_many(Action::Loop(Box::new(body.finish(outputs))), &operands, count);
        let variables = self.gather(&sorts[..code.next.len()], &mut results[1..].iter().copied());
        self.carried.insert(id, variables);
        results[0]
    }

    fn has_two_ends(&self, sort: Sort) -> bool {
        sort == Sort::REAL && self.reals == Reals::Exact
    }

    /// The columns in which a loop keeps these values.
    fn spread(&mut self, values: &[NodeId], sorts: &[Sort]) -> Vec<Arg> {
        let mut columns = Vec::new();
        for (&value, &sort) in values.iter().zip(sorts) {
            if self.has_two_ends(sort) {
                columns.extend(self.places[&value].ends());
            } else {
                columns.push(self.point(value));
            }
        }
        columns
    }

    /// The inverse of [`Self::spread`].
    fn gather(&self, sorts: &[Sort], columns: &mut impl Iterator<Item = Arg>) -> Vec<Place> {
        let mut next = || columns.next().expect("a column for each end");
        let place = |&sort: &Sort| match self.has_two_ends(sort) {
            true => Place::Between(next(), next()),
            false => Place::Point(next()),
        };
        sorts.iter().map(place).collect()
    }

    fn point(&mut self, id: NodeId) -> Arg {
        self.collapse(self.places[&id])
    }

    /// The value in those lanes where it is known exactly. The others become doubtful.
    fn collapse(&mut self, place: Place) -> Arg {
        if let Place::Between(lo, hi) = place {
            self.doubt_unless_equal(lo, hi);
        }
        place.ends()[0]
    }

    /// The sign of NaN is unknown.
    fn doubt_nan(&mut self, id: NodeId) {
        let [value, _] = self.places[&id].ends();
        self.doubt_unless_equal(value, value);
    }

    fn doubt_unless_equal(&mut self, a: Arg, b: Arg) {
        self.emit_many(Action::DoubtUnlessEqual, &[a, b], 0);
    }

    fn emit_on(&mut self, action: Action, operands: &[NodeId]) -> Arg {
        let operands: SmallVec<[Arg; 3]> = operands.iter().map(|&id| self.point(id)).collect();
        self.emit(action, &operands)
    }

    fn emit(&mut self, action: Action, operands: &[Arg]) -> Arg {
        self.emit_many(action, operands, 1)[0]
    }

    fn emit_many(&mut self, action: Action, operands: &[Arg], count: usize) -> SmallVec<[Arg; 2]> {
        let results = self.registers..self.registers + count as u32;
        self.registers = results.end;
        let step = Step { action, operands: operands.into(), results: results.clone().collect() };
        self.steps.push(step);
        results.map(Arg::Register).collect()
    }

    fn finish(mut self, outputs: Vec<Arg>) -> Tape {
        let in_register = |output| self.in_register(output);
        let outputs: Vec<u32> = outputs.into_iter().map(in_register).collect();
        let mut pool =
            Registers { assigned: vec![None; self.registers as usize], ..<_>::default() };
        let outputs = outputs.into_iter().map(|output| pool.assign(output) as usize).collect();
        self.steps.iter_mut().rev().for_each(|step| pool.rename(step));
        let cost = self.steps.iter().map(|step| step.action.cost()).sum();
        let has_loops = self.steps.iter().any(|step| matches!(step.action, Action::Loop(_)));
        Tape { steps: self.steps, outputs, registers: pool.count as usize, cost, has_loops }
    }

    fn in_register(&mut self, value: Arg) -> u32 {
        if let Arg::Register(register) = value {
            return register;
        }
        self.emit(Action::Double(Op::Cast), &[value]);
        self.registers - 1
    }
}

fn is_step(op: Op, context: Context) -> bool {
    op.is_step() && context.rounding == Rounding::NearestEven
}

/// Walks the steps backwards: a value takes a register at its last use, and frees it where it
/// is computed.
#[derive(Default)]
struct Registers {
    assigned: Vec<Option<u32>>,
    free: Vec<u32>,
    count: u32,
}

impl Registers {
    fn assign(&mut self, value: u32) -> u32 {
        *self.assigned[value as usize].get_or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.count += 1;
                self.count - 1
            })
        })
    }

    fn rename(&mut self, step: &mut Step) {
        step.results.iter_mut().for_each(|result| *result = self.assign(*result));
        for operand in &mut step.operands {
            if let Arg::Register(value) = operand {
                *value = self.assign(*value);
            }
        }
        self.free.extend(&step.results);
    }
}
