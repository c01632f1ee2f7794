//! Runs a property that has probes in it, to see what it passes to each function.

use std::collections::{HashMap, HashSet};

use floatproof_engine::Options;
use floatproof_ir::{Expr, ExprKind, FunctionId, Interpreter, Label, Program, Step, Value};
use floatproof_lang::plan::Survey;

use super::code::Linker;
use super::covered::{Covered, firm};
use super::syntax::{self, block, expr};

/// The interpreter's work on one set of points.
const WORK: u64 = 1_000_000;
/// No front end uses it.
const ANSWER: Label = Label(u32::MAX);

/// What the properties pass for one input.
#[derive(Default)]
pub struct Usage {
    /// The ends of each stretch that they cover. These may be far from firm.
    pub ends: Vec<f64>,
    /// The parameters of instances that are passed as they are.
    pub feeds: Vec<(FunctionId, usize)>,
}

pub struct Watch<'a> {
    pub program: &'a Program,
    /// An instance of a property in `program`, and the same without probes in its own.
    pub id: FunctionId,
    pub original: FunctionId,
    pub survey: &'a Survey,
    pub options: &'a Options,
}

/// The finite values at each probe that one run meets.
type Run = HashMap<usize, Vec<f64>>;

impl Watch<'_> {
    /// The usage at each probe.
    pub fn usages(&self, covered: &Covered) -> Vec<(usize, Usage)> {
        let (runs, mut usages) = (self.runs(covered), Vec::new());
        for callee in 0..self.survey.callees.len() {
            let all = self.survey.probes.iter().enumerate();
            let probes: Vec<_> = all.filter(|(_, it)| it.0 == callee).map(|(at, _)| at).collect();
            let calls = runs.iter().filter(|run| probes.iter().any(|it| run.contains_key(it)));
            // A property of the form "unless this, then that" covers much that never gets there.
            let is_rare = !probes.is_empty() && 2 * calls.count() < runs.len();
            let closer = is_rare.then(|| self.reaching(&probes)).filter(|it| !it.points.is_empty());
            let closer = closer.map(|covered| (self.runs(&covered), covered));
            let (runs, covered) = closer.as_ref().map_or((&runs, covered), |it| (&it.0, &it.1));
            usages
                .extend(probes.into_iter().map(|probe| (probe, self.usage(probe, covered, runs))));
        }
        usages
    }

    fn runs(&self, covered: &Covered) -> Vec<Run> {
        let mut interpreter = Interpreter::new(self.program);
        interpreter.set_cancel(&self.options.cancel);
        interpreter.set_work_limit(WORK / 4);
        let run = |point: &Vec<Value>| {
            let mut seen = Run::new();
            let mut note = |step: &Step<'_>| {
                if let (Some(probe), [operand]) = (Survey::probe_at(step.span), step.operands) {
                    let value = Some(operand.value.to_f64()).filter(|it| it.is_finite());
                    seen.entry(probe).or_default().extend(value);
                }
            };
            let has_work = interpreter.work() < WORK;
            has_work.then(|| drop(interpreter.trace(self.id, point, (64, 0), &mut note)))?;
            Some(seen)
        };
        covered.points.iter().map_while(run).collect()
    }

    /// The covered inputs that get to one of some probes, or to a call or a loop that may.
    fn reaching(&self, probes: &[usize]) -> Covered {
        let mut program = Program::default();
        let id = Linker::new(self.program).copy(&mut program, self.id);
        let mut leading = HashSet::new();
        let leads = |part: &Expr, leading: &HashSet<_>| match part.kind {
            ExprKind::Call(callee, _) => leading.contains(&callee),
            _ => Survey::probe_at(part.span).is_some_and(|probe| probes.contains(&probe)),
        };
        // Callees come after their callers, but for recursion.
        for (position, function) in program.functions.iter().enumerate().rev() {
            let mut is_leading = false;
            function.body.walk(&mut |part| is_leading |= leads(part, &leading));
            leading.extend(is_leading.then_some(FunctionId(position as u32)));
        }
        let answer = |truth| expr(ExprKind::Exit(ANSWER, Box::new(expr(ExprKind::Bool(truth)))));
        let mut body = program[id].body.clone();
        body.rewrite(&mut |part| {
            if leads(part, &leading) || matches!(part.kind, ExprKind::While { .. }) {
                *part = answer(true);
            }
        });
        let mut function = program[id].clone();
        let reaches = expr(ExprKind::Scope(ANSWER, Box::new(block([body, answer(false)]))));
        function.precondition =
            Some(syntax::all(function.precondition.into_iter().chain([reaches])));
        program.functions[id.0 as usize] = function;
        Covered::of(&program, id, self.options)
    }

    fn usage(&self, probe: usize, covered: &Covered, runs: &[Run]) -> Usage {
        let passed: Vec<_> = runs.iter().map(|run| run.get(&probe)).collect();
        let (mut usage, calls) = (Usage::default(), passed.iter().flatten().count());
        for (position, axis) in covered.axes.iter().enumerate() {
            let is_passed = |(point, passed): &(&Vec<Value>, &Option<&Vec<f64>>)| {
                let own = point[position].scalars().first().and_then(Value::as_number);
                own.zip(**passed).is_some_and(|(own, passed)| passed.contains(&own.to_f64()))
            };
            let count = covered.points.iter().zip(&passed).filter(is_passed).count();
            usage.feeds.extend((2 * count > calls).then_some((self.original, position)));
            usage.ends.extend(axis.ends().into_iter().filter(|_| count > 0 && count == runs.len()));
        }
        let mut values: Vec<_> = passed.into_iter().flatten().flatten().copied().collect();
        values.sort_by(f64::total_cmp);
        // Inputs without bounds are drawn at all sizes, of which only the middle is telling.
        let mut axes = self.program[self.id].parameters.iter().zip(&covered.axes);
        let is_open = axes.any(|(it, axis)| axis.ends().iter().any(|&end| firm(it, end).is_none()));
        let cut = if is_open { values.len() / 8 } else { 0 };
        let kept = &values[cut..values.len() - cut];
        usage.ends.extend(kept.first().into_iter().chain(kept.last()));
        usage
    }
}
