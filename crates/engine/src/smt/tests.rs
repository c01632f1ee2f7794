//! Compares the queries with the interpreter's arithmetic, through a real z3.

use floatproof_num::{Allowance, Context, Format, Library, Number, Op, Precision, Rounding, Test};

use super::float::literal;
use super::reply::{self, Answer};
use super::script::{Logic, Query, Script};
use super::solver::Solver;
use super::{exact, real};
use crate::budget::Budget;
use crate::dag::{Dag, Node, NodeId, Relation, Sort};
use crate::enclose::whole_range;
use crate::goal::Goal;
use crate::options::Smt;

const INPUTS: usize = 400;

fn z3() -> Option<Solver> {
    let solver = Solver::find(Smt::Z3);
    if solver.is_none() {
        assert!(std::env::var_os("FLOATPROOF_REQUIRE_Z3").is_none(), "z3 is not on PATH");
        eprintln!("skipped: z3 is not on PATH");
    }
    solver
}

fn format(exponent_bits: u32, total_bits: u32) -> Format {
    Format::new(exponent_bits, total_bits).unwrap()
}

fn float(format: Format, rounding: Rounding) -> Context {
    Context { rounding, ..Context::new(Precision::Float(format)) }
}

/// A graph whose inputs the query sees as free, with the value of each node at one point.
struct Trial {
    dag: Dag,
    format: Format,
    point: Vec<f64>,
    /// Truth values that hold at the point.
    facts: Vec<NodeId>,
    state: u64,
    /// Whether inputs are fixed by bounds, which z3 does not substitute, so its circuits are run.
    has_circuits: bool,
}

type Known = (NodeId, Number);

impl Trial {
    fn new(format: Format, seed: u64) -> Self {
        let dag = Dag::new(&[Sort::Number(Precision::Float(format)); INPUTS]);
        Self { dag, format, point: Vec::new(), facts: Vec::new(), state: seed, has_circuits: false }
    }

    fn below(&mut self, count: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((u128::from(self.state) * u128::from(count)) >> 64) as u64
    }

    fn input(&mut self, x: f64) -> Known {
        self.point.push(x);
        (NodeId(self.point.len() as u32 - 1), x.into())
    }

    /// Often a zero, an extreme, a tie, an infinity or NaN.
    fn operand(&mut self) -> Known {
        let (format, sign) = (self.format, [1.0, -1.0][self.below(2) as usize]);
        let size = match self.below(12) {
            0 => return self.special(sign),
            1 => 0.0,
            2 => [format.max(), format.min_positive()][self.below(2) as usize],
            3..=7 => {
                let short = format.round(self.below(24) as f64 / 4.0, Rounding::ToZero);
                format.step(short, (self.below(3) / 2) as i64).min(format.max())
            }
            _ => format.at(self.below(format.ordinal(format.max()) as u64) as i64),
        };
        self.input(sign * size)
    }

    fn special(&mut self, sign: f64) -> Known {
        let x = sign * self.below(3).min(1) as f64;
        let operands = [self.input(x), self.input(0.0)];
        self.apply(Op::Div, float(self.format, Rounding::NearestEven), &operands).unwrap()
    }

    fn apply(&mut self, op: Op, context: Context, operands: &[Known]) -> Option<Known> {
        let values: Vec<&Number> = operands.iter().map(|operand| &operand.1).collect();
        let value = Number::apply(op, context, &values, 256).ok()?;
        let ids = [0, 1, 2].map(|k| operands.get(k).unwrap_or(&operands[0]).0);
        Some((self.dag.insert(Node::Apply(op, context, ids)), value))
    }

    fn record(&mut self, node: Node, holds: bool) {
        let id = self.dag.insert(node);
        self.facts.push(if holds { id } else { self.dag.insert(Node::Not(id)) });
    }

    /// Records how a result compares with the floats around it.
    fn compare(&mut self, (id, value): &Known) {
        let (lo, hi) = value.bounds();
        for end in [lo, hi] {
            let Ok(order) = value.compare(&end.into()) else { continue };
            let end = self.dag.insert(Node::Const(end.to_bits()));
            for relation in [Relation::Less, Relation::LessEqual, Relation::Equal] {
                let holds = floatproof_num::Comparison::from(relation).holds(order);
                self.record(Node::Compare(relation, [*id, end]), holds);
            }
        }
    }

    fn test(&mut self, (id, value): &Known, context: Context, tests: &[Test]) {
        for &test in tests.iter().filter(|&&test| test != Test::Signbit || !value.is_nan()) {
            if let Ok(holds) = value.test(test, context) {
                self.record(Node::Test(test, context, *id), holds);
            }
        }
    }

    /// Asks whether all the facts can hold at the point, or else whether any can fail.
    fn query(&self, encode: fn(&Goal) -> Option<Query>, hold: bool) -> Query {
        let mut dag = self.dag.clone();
        let covered = dag.insert(Node::Bool(true));
        let every = self.facts.iter().fold(covered, |a, &b| dag.insert(Node::And([a, b])));
        let fails = if hold { every } else { dag.insert(Node::Not(every)) };
        let domain = dag.inputs().iter().map(|&sort| whole_range(sort, true)).collect();
        let (names, shapes, library_calls) = Default::default();
        let allowance = Allowance::default();
        let goal = Goal {
            dag,
            names,
            shapes,
            domain,
            covered,
            reached: covered,
            fails,
            gap: None,
            allowance,
            library_calls,
            keeps_loops: false,
        };
        let mut query = encode(&goal).unwrap();
        let values = self.point.iter().chain(&[0.0; INPUTS]);
        for (k, (name, &x)) in query.inputs.iter().zip(values).enumerate() {
            let value = match query.logic {
                Logic::Floats => literal(x, self.format),
                Logic::Reals => real::numeral(&x.into()).unwrap(),
            };
            let sign = if x.is_sign_negative() { "fp.isNegative" } else { "fp.isPositive" };
            query.body += &match self.has_circuits && k < self.point.len() {
                true => format!("(assert (and (fp.leq {value} {name} {value}) ({sign} {name})))\n"),
                false => format!("(assert (= {name} {value}))\n"),
            };
        }
        query
    }

    /// The query must allow what really happens; if it is exact, nothing else.
    fn check(&self, z3: &Solver, encode: fn(&Goal) -> Option<Query>, is_exact: bool, label: &str) {
        let ask = |hold| z3.ask(&self.query(encode, hold), 60.0, &Budget::unlimited()).unwrap();
        let Answer::Sat(Some(model)) = ask(true) else { panic!("{label} excludes a run") };
        assert_eq!(model[..self.point.len()], self.point);
        assert!(!is_exact || ask(false) == Answer::Unsat, "{label} allows too much");
    }
}

/// `FLOATPROOF_SMT_ROUNDS` makes a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("FLOATPROOF_SMT_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

fn fixed_operators() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|op| op.maths().is_none())
}

/// Whether the query leaves this result to the solver.
fn is_free(op: Op, operands: &[Known]) -> bool {
    let [x, y] = [0, operands.len() - 1].map(|k| operands[k].1.to_f64());
    match op {
        Op::Min | Op::Max => x == 0.0 && y == 0.0,
        Op::Copysign => y.is_nan(),
        Op::Fmod | Op::Remainder => x.is_finite() && y != 0.0 && (x / y).abs() > 1e7,
        _ => false,
    }
}

#[test]
fn operators_are_exact_in_every_rounding_and_mix_of_formats() {
    let Some(z3) = z3() else { return };
    let (half, single, double) = (Format::BINARY16, Format::BINARY32, Format::BINARY64);
    let mixes = [
        (format(4, 8), format(4, 8)),
        (format(2, 6), format(3, 5)),
        (half, half),
        (half, format(5, 15)),
        (single, Format::BFLOAT16),
        (double, single),
        (double, double),
    ];
    for (seed, (k, (from, to))) in
        seeds().flat_map(|seed| mixes.into_iter().enumerate().map(move |mix| (seed, mix)))
    {
        let mut trial = Trial::new(from, 100 * seed + k as u64);
        for (op, rounding) in fixed_operators().flat_map(|op| Rounding::ALL.map(|way| (op, way))) {
            let operands: Vec<Known> = (0..op.arity()).map(|_| trial.operand()).collect();
            if !is_free(op, &operands) {
                let result = trial.apply(op, float(to, rounding), &operands).unwrap();
                trial.compare(&result);
                trial.test(&result, float(format(3, 8), rounding), &Test::ALL);
            }
        }
        trial.check(&z3, exact::query, true, &format!("{from} to {to} with seed {seed}"));
    }
}

#[test]
fn circuits_for_unusual_formats_are_exact() {
    let Some(z3) = z3() else { return };
    let formats = [format(4, 8), format(2, 6), format(3, 5), format(6, 8), Format::BFLOAT16];
    for (seed, k) in seeds().flat_map(|seed| (0..formats.len()).map(move |k| (seed, k))) {
        let mut trial =
            Trial { has_circuits: true, ..Trial::new(formats[k], 100 * seed + k as u64) };
        // They are only ever converted to and from.
        for op in [Op::Cast; 6] {
            let operands: Vec<Known> = (0..op.arity()).map(|_| trial.operand()).collect();
            let [to, way] = [0; 2].map(|_| trial.below(5) as usize);
            if !is_free(op, &operands) {
                let context = float(formats[to], Rounding::ALL[way]);
                let result = trial.apply(op, context, &operands).unwrap();
                trial.compare(&result);
                trial.test(&result, context, &[Test::Signbit, Test::IsNan]);
            }
        }
        trial.check(&z3, exact::query, true, &format!("{} with seed {seed}", formats[k]));
    }
}

#[test]
fn a_result_just_past_a_tie_is_rounded_once() {
    let Some(z3) = z3() else { return };
    let mut trial = Trial::new(Format::BINARY32, 0);
    for (rounding, sign) in Rounding::ALL.into_iter().flat_map(|way| [(way, 1.0), (way, -1.0)]) {
        for nudge in [0.0, 1e-30f32, -1e-30] {
            let operands = [sign * 2049.0, nudge.into()].map(|x| trial.input(x));
            let sum = trial.apply(Op::Add, float(Format::BINARY16, rounding), &operands).unwrap();
            trial.compare(&sum);
        }
    }
    trial.check(&z3, exact::query, true, "a sum");
}

#[test]
fn zeros_and_the_sign_of_nan_may_go_either_way() {
    let Some(z3) = z3() else { return };
    let (mut trial, context) = (Trial::new(Format::BINARY32, 0), Context::BINARY32);
    for (op, is_negative) in
        [Op::Min, Op::Max, Op::Copysign].into_iter().flat_map(|op| [(op, true), (op, false)])
    {
        let mut operands = [0.0, -0.0].map(|x| trial.input(x));
        if op == Op::Copysign {
            operands[1] = trial.apply(Op::Div, context, &operands).unwrap();
        }
        let result = trial.apply(op, context, &operands).unwrap();
        trial.record(Node::Test(Test::Signbit, context, result.0), is_negative);
    }
    trial.check(&z3, exact::query, false, "a choice of sign");
}

#[test]
fn real_operators_allow_every_run() {
    let Some(z3) = z3() else { return };
    for (seed, from) in seeds().flat_map(|seed| [(seed, format(4, 8)), (seed, Format::BINARY64)]) {
        let mut trial = Trial::new(from, seed);
        for (op, shape) in fixed_operators().flat_map(|op| [0, 1, 2].map(|shape| (op, shape))) {
            let mut operand = |_| {
                let operands = [trial.operand(), trial.operand()];
                let divides = shape > 0 && trial.below(3) > 0;
                trial
                    .apply(
                        if divides { Op::Div } else { Op::Cast },
                        Context::REAL,
                        &operands[..1 + usize::from(divides)],
                    )
                    .unwrap()
            };
            let operands: Vec<Known> = (0..op.arity()).map(&mut operand).collect();
            let rounding = Rounding::ALL[trial.below(5) as usize];
            let context = if shape == 2 {
                float(from, rounding)
            } else {
                Context { rounding, ..Context::REAL }
            };
            if let Some(result) = trial.apply(op, context, &operands) {
                trial.compare(&result);
                trial.test(&result, context, &Test::ALL);
            }
        }
        trial.check(&z3, exact::query, false, &format!("reals from {from} with seed {seed}"));
    }
}

#[test]
fn one_real_operator_compares_exactly_with_floats() {
    let Some(z3) = z3() else { return };
    let mut trial = Trial::new(Format::BINARY64, 0);
    for op in [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Sqrt] {
        let operands = [0.7, 3e-200].map(|x| trial.input(x));
        let result = trial.apply(op, Context::REAL, &operands[..op.arity()]).unwrap();
        trial.compare(&result);
    }
    trial.check(&z3, exact::query, true, "a real operator");
}

#[test]
fn maths_functions_allow_a_library_at_its_worst() {
    let Some(z3) = z3() else { return };
    for seed in seeds() {
        let mut trial = Trial::new(format(4, 10), seed);
        let context = Context {
            library: Library::Erratic(seed as u8),
            ..float(trial.format, Rounding::NearestEven)
        };
        for &op in Op::ALL.iter().chain(Op::ALL).filter(|op| op.maths().is_some()) {
            let operands: Vec<Known> = (0..op.arity()).map(|_| trial.operand()).collect();
            let result = trial.apply(op, context, &operands).unwrap();
            trial.compare(&result);
            trial.test(&result, context, &[Test::IsNan, Test::Signbit]);
        }
        trial.check(&z3, exact::query, false, &format!("the library with seed {seed}"));
    }
}

#[test]
fn the_query_over_the_reals_allows_every_ideal_run() {
    let Some(z3) = z3() else { return };
    for seed in seeds() {
        let mut trial = Trial::new(format(4, 8), seed);
        for &op in Op::ALL.iter().chain(Op::ALL) {
            let mut operand = |_| {
                let x = trial.below(9) as f64 / 2.0 - 2.0;
                trial.input(x)
            };
            let operands: Vec<Known> = (0..op.arity()).map(&mut operand).collect();
            let result = trial.apply(op, Context::REAL, &operands).unwrap();
            trial.compare(&result);
            trial.test(&result, Context::REAL, &Test::ALL);
        }
        trial.check(&z3, real::query, false, &format!("the reals with seed {seed}"));
    }
}

#[test]
fn only_a_clean_unsat_counts() {
    let complaint = "(error \"line 9 column 14: model is not available\")";
    assert_eq!(reply::read("unsat\n", 0, &[]), Some(Answer::Unsat));
    assert_eq!(reply::read(&format!("unsat\n{complaint}\n"), 1, &[]), Some(Answer::Unsat));
    let unclean = [
        ("unsat\n".into(), 1),
        ("unsatisfied\n".into(), 0),
        ("unsat\nsat\n".into(), 0),
        ("unsat\n(error \"out of memory\")".into(), 1),
        (format!("{complaint}\nunsat\n"), 1),
        (format!("unsat\n{complaint}\n{complaint}"), 1),
        (format!("unsat\n{complaint}"), 139),
    ];
    for (output, status) in unclean {
        assert_eq!(reply::read(&output, status, &[]), None, "{output}");
    }
}

#[test]
fn values_are_read_in_each_form() {
    let input = [Script::default().declare("Real")];
    let read = |value: &str| match reply::read(&format!("sat\n((t0 {value}))"), 0, &input) {
        Some(Answer::Sat(model)) => model.map(|model| model[0].to_bits()),
        other => panic!("{other:?}"),
    };
    for x in [1.5, -0.0, 5e-324, f64::MIN] {
        assert_eq!(read(&literal(x, Format::BINARY64)), Some(x.to_bits()));
    }
    for (text, x) in [("(fp #b1 #x80 #b10)", -3.0), ("(- (/ 1.0 4))", -0.25), ("0.5?", 0.5f64)] {
        assert_eq!(read(text), Some(x.to_bits()));
    }
    for text in ["(fp #b0 #b11 #b0)", "(fp #b0 #b #b0)", "(root-obj x 1)", &"(".repeat(100_000)] {
        assert_eq!(read(text), None);
    }
}
