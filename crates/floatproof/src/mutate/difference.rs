//! Finds an input on which a mutant and its original differ, or proves that there is none.
//!
//! Two runs agree if they fail in the same way, or give numbers that are equal or both NaN.

use floatproof_engine::{self as engine, Mode, Options, Verdict};
use floatproof_ir::{
    Expr, ExprKind, FailureKind, Function, FunctionId, Interpreter, Judgement, Program, Stop, Value,
};
use floatproof_lang::plan::Edit;
use floatproof_lang::{Coverage, Layout};
use floatproof_num::{Comparison, Context, Test};

use super::bugs::Planted;
use super::code::{Linker, Variant, add};
use super::hunt::{is_total_proof, sampling, sparing};
use super::syntax::{self, all, assign, block, compare, expr, integer, select, variable};
use super::target::Target;
use crate::datum::Datum;
use crate::quote::raises;
use crate::{Difference, Shown, eval, validate};

/// The interpreter's work on one run of a function.
const WORK: u64 = 2_000_000;

pub enum Contrast {
    Differ(Difference, Vec<Value>),
    /// With what the proof assumes.
    Agree(Vec<String>),
    /// A clause on why neither is known.
    Unknown(String),
}

/// A function and its mutant in one program.
struct Pair<'a> {
    target: &'a Target<'a>,
    id: FunctionId,
    program: Program,
    versions: [FunctionId; 2],
    layouts: [Option<&'a Layout>; 2],
}

pub fn find(
    target: &Target<'_>,
    planted: &Planted<'_>,
    variant: &Variant,
    options: &Options,
) -> Contrast {
    let unit = &target.home.unit;
    let alone = || {
        let why = unit.blocked(target.entry).map(|why| format!(": {why}")).unwrap_or_default();
        Contrast::Unknown(format!("the function could not be run by itself{why}"))
    };
    let Some((id, &copy)) = target.id.and_then(|id| Some((id, variant.copies.get(&id)?))) else {
        return alone();
    };
    let mut program = Program::default();
    let versions = [(&unit.program, id), (&variant.program, copy)]
        .map(|(from, id)| Linker::new(from).copy(&mut program, id));
    let layouts = [unit.instance(id).result.as_ref(), variant.results[&id].as_ref()];
    let mut pair = Pair { target, id, program, versions, layouts };
    let sample = target.covered.points.iter().find_map(|point| pair.run(0, point).ok());
    let Some(sample) = sample else { return alone() };
    let is_whole = pair.covers_everything(planted) && variant.partial.is_empty();
    let options = sparing(options);
    let agreement = pair.agreement(&sample);
    pair.decide(agreement, planted, is_whole, &options)
}

impl Pair<'_> {
    /// Whether a proof about this instance is one about all that the function does.
    fn covers_everything(&self, planted: &Planted<'_>) -> bool {
        let (target, entry) = (self.target, &self.target.home.unit[self.target.entry]);
        let is_planted = !matches!(planted.bug.edit, Edit::Slip { .. })
            || target.own_tokens().any(|(span, _)| span == planted.bug.span);
        is_planted
            && entry.instances.len() == 1
            && entry.coverage == Coverage::Complete
            && !entry.assumptions.iter().any(|it| is_about_inputs(it))
            && self.layouts[0] == self.layouts[1]
            && target.callee.is_some_and(|callee| !callee.changes_global)
    }

    /// Looks among ordinary inputs first, as they make the better example.
    fn decide(
        &mut self,
        agreement: Function,
        planted: &Planted<'_>,
        is_whole: bool,
        options: &Options,
    ) -> Contrast {
        let ordinary = self.target.inputs.iter().map(|input| {
            let aim = planted.aim.filter(|(aimed, _)| aimed.name == input.name);
            let parameter = &agreement.parameters[input.passed.parameter];
            syntax::within(parameter, aim.map_or(input.ends, |(_, ends)| ends))
        });
        let ordinary = syntax::narrowed(&agreement, ordinary.collect::<Vec<_>>());
        let solves = options.mode == Mode::Auto && options.effort > 0.0;
        let options = if solves { options.clone() } else { sampling(options) };
        let mut why =
            "no input was found on which the result differs, and no proof that there is none";
        for (function, is_last) in [(ordinary, false), (agreement, true)] {
            let id = add(&mut self.program, function);
            let outcome = engine::decide(&self.program, &[id], &options, &|_| ()).remove(0);
            match outcome.verdict {
                Verdict::Refuted(_, values)
                    if let Some(found) = self.shrunk(id, values.clone()) =>
                {
                    return found;
                }
                _ if outcome.timed_out => {
                    why = "the time ran out while it was compared with the original"
                }
                _ if !is_last || !is_total_proof(&outcome) => {}
                _ if is_whole => {
                    let own = &self.target.home.unit[self.target.entry].assumptions;
                    return Contrast::Agree([&outcome.assumptions[..], own].concat());
                }
                _ => why = "the result is proved the same for only some of the inputs",
            }
        }
        Contrast::Unknown(why.into())
    }

    fn shrunk(&self, id: FunctionId, values: Vec<Value>) -> Option<Contrast> {
        let mut interpreter = Interpreter::new(&self.program);
        interpreter.set_work_limit(WORK);
        let mut differs = |candidate: &[Value]| {
            let before = interpreter.work();
            (
                matches!(interpreter.judge(id, candidate), Judgement::Fails(_)),
                interpreter.work() - before,
            )
        };
        let values =
            validate::shrink(&self.program[id], values, validate::SHRINKING_WORK, &mut differs);
        let [(original, before), (mutant, after)] =
            [self.show(0, &values)?, self.show(1, &values)?];
        let inputs = validate::named(&self.target.home.unit, self.id, &values);
        let difference = Difference { inputs, original, mutant, written: [before, after] };
        (difference.original != difference.mutant).then_some(Contrast::Differ(difference, values))
    }

    fn run(&self, version: usize, values: &[Value]) -> Result<Value, Stop> {
        let mut interpreter = Interpreter::new(&self.program);
        interpreter.set_work_limit(WORK);
        interpreter.call(self.versions[version], values)
    }

    /// How a run ends, as JSON has it and in words.
    fn show(&self, version: usize, values: &[Value]) -> Option<(Shown, String)> {
        let (unit, run) = (&self.target.home.unit, self.run(version, values));
        let failure = match (&run, self.layouts[version]) {
            (Ok(value), Some(layout)) => {
                let notation = unit.language.notation();
                let datum =
                    Datum::new(layout, value.scalars(), &|name, _| notation.precision(name));
                return Some((datum.shown(notation), format!("gives {}", notation.write(&datum))));
            }
            (Ok(value), None) => {
                let (shown, written) = eval::returned(unit, self.id, value);
                return Some((shown, format!("gives {written}")));
            }
            (Err(Stop::Failed { kind, .. }), _) => match kind {
                FailureKind::Assertion => "fails an assertion".into(),
                FailureKind::Exception(name) | FailureKind::Raised(name) => raises(name),
                FailureKind::Undefined(what) => format!("has undefined behaviour: {what}"),
            },
            (Err(_), _) => return None,
        };
        Some((Shown::Text(failure.clone()), failure))
    }

    /// The property that the two agree. `sample` is some result of the original.
    fn agreement(&mut self, sample: &Value) -> Function {
        let mut property = self.program[self.versions[0]].clone();
        (property.is_property, property.specification) = (true, None);
        let arguments: Vec<_> = property.parameters.iter().map(|it| variable(it.slot)).collect();
        let (mut failures, filler) = (Vec::new(), syntax::constant(sample, &|_| integer(0)));
        let mut calls = |version: FunctionId| {
            let mut number = |kind: &FailureKind| {
                failures.extend((!failures.contains(kind)).then(|| kind.clone()));
                integer(failures.iter().position(|it| it == kind).map_or(0, |at| at + 1))
            };
            let function = &self.program[version];
            let ending = total(function, &mut number, |body| block([body, integer(0)]));
            let result = total(function, &mut |_| filler.clone(), |body| body);
            [ending, result]
                .map(|it| expr(ExprKind::Call(add(&mut self.program, it), arguments.clone())))
        };
        let [[ending, result], [other_ending, other_result]] = self.versions.map(&mut calls);
        let same_ending =
            (!failures.is_empty()).then(|| compare(Comparison::Equal, [ending, other_ending]));
        let same_result = are_same(&mut property, [result, other_result], sample);
        Function { body: all(same_ending.into_iter().chain([same_result])), ..property }
    }
}

/// Whether an assumption leaves out inputs that a property may well pass, such as an object that
/// has changed since it was made, or one pointer twice.
fn is_about_inputs(assumption: &str) -> bool {
    ["constructor", "overlap", "shares an object", "an input"]
        .iter()
        .any(|it| assumption.contains(it))
}

/// A function that has the value `instead` where the given one fails, and else that of `finish`.
fn total(
    function: &Function,
    instead: &mut dyn FnMut(&FailureKind) -> Expr,
    finish: impl FnOnce(Expr) -> Expr,
) -> Function {
    let body = syntax::total(function.body.clone(), instead, |body, _| finish(body));
    Function { body, precondition: None, ..function.clone() }
}

/// Whether two values of the type of `sample` agree.
fn are_same(function: &mut Function, [a, b]: [Expr; 2], sample: &Value) -> Expr {
    let [x, y, so_far] = ["original", "mutant", "same"].map(|name| syntax::fresh(function, name));
    let rank = sample.shape().len();
    let each = syntax::each_element(function, (x, rank), false, |indices| {
        let [x, y] = [x, y].map(|slot| syntax::element(slot, indices.clone()));
        let is_nan =
            |it: &Expr| expr(ExprKind::Test(Test::IsNan, Context::REAL, it.clone().into()));
        let same = match sample.scalars().first() {
            Some(Value::Bool(_)) => select(x, y.clone(), expr(ExprKind::Not(y.into()))),
            Some(Value::Unit) => all([]),
            _ => {
                let are_nan = all([is_nan(&x), is_nan(&y)]);
                expr(ExprKind::Or(vec![compare(Comparison::Equal, [x, y]), are_nan]))
            }
        };
        assign(so_far, all([variable(so_far), same]))
    });
    let lengths =
        (0..rank).map(|axis| compare(Comparison::Equal, [x, y].map(|it| syntax::size(it, axis))));
    let elements = block([assign(so_far, expr(ExprKind::Bool(true))), each, variable(so_far)]);
    block([assign(x, a), assign(y, b), all(lengths.chain([elements]))])
}
