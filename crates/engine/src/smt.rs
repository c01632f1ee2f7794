//! Puts the properties that the schedule leaves `tested` to an external solver.
//!
//! The bit-exact query can prove or refute. The one over the reals can only suggest a failure, or
//! tell the user that rounding is all that is in doubt.

mod arithmetic;
mod ends;
mod exact;
mod float;
mod model;
mod process;
mod real;
mod reply;
mod script;
mod solver;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use floatproof_ir::{FunctionId, Program};
use floatproof_num::Allowance;
use rayon::prelude::*;

use self::reply::Answer;
use self::script::{Logic, Query};
use self::solver::Solver;
use crate::budget::Budget;
use crate::options::{Mode, Options};
use crate::outcome::{Method, Outcome, Verdict};
use crate::subject::Subject;
use crate::{lower, prover};

/// The largest goal that gets queries.
const MOST_NODES: usize = 5_000;
/// A circuit with more gates than this for each second of work would only use up the time.
const GATES_PER_SECOND: f64 = 1e5;
/// The least and the most seconds of work that a solver is given.
const SECONDS: (f64, f64) = (0.25, 1e6);
/// The query over the reals gets this part of that work, as it ends soon or never.
const REAL_SHARE: f64 = 0.25;

/// Goes on with the outcomes that are `tested`. Each has a covered input that reaches an
/// assertion, so a proof of it is not vacuous.
pub fn follow_up(
    program: &Program,
    properties: &[FunctionId],
    options: &Options,
    outcomes: &mut [Outcome],
) {
    let is_refuted = |outcome: &Outcome| matches!(outcome.verdict, Verdict::Refuted(..));
    if options.mode == Mode::FuzzOnly || (options.first && outcomes.iter().any(is_refuted)) {
        return;
    }
    // No proof at some lengths is one of a property over tensors of any length.
    let is_open = |(id, outcome): &(&FunctionId, &mut Outcome)| {
        matches!(outcome.verdict, Verdict::Tested)
            && !outcome.met_unknown
            && lower::named_dimensions(&program[**id]).is_empty()
    };
    let open: Vec<_> = properties.iter().zip(outcomes).filter(is_open).collect();
    if open.is_empty() {
        return;
    }
    let bridge = Bridge { program, options, solver: Solver::find(options.smt) };
    let refutes = |(id, outcome): (&FunctionId, &mut Outcome)| {
        bridge.guarded(*id, outcome);
        is_refuted(outcome)
    };
    match options.first {
        true => _ = open.into_iter().any(refutes),
        false => open.into_par_iter().with_max_len(1).for_each(|property| _ = refutes(property)),
    }
}

struct Bridge<'a> {
    program: &'a Program,
    options: &'a Options,
    solver: Option<Solver>,
}

impl Bridge<'_> {
    fn guarded(&self, id: FunctionId, outcome: &mut Outcome) {
        let (start, options) = (Instant::now(), self.options);
        if let Some(name) = options.smt.missing() {
            remark(outcome, &format!("{name} is not installed"));
        }
        if self.solver.is_none() && options.emit_smt.is_none() {
            return;
        }
        let spent = Duration::from_secs_f64(outcome.seconds);
        let deadline =
            options.timeout.and_then(|time| start.checked_add(time.saturating_sub(spent)));
        let mut budget = Budget::new(Budget::PER_EFFORT, deadline, options.cancel.clone());
        if catch_unwind(AssertUnwindSafe(|| self.consult(id, outcome, &mut budget))).is_err() {
            remark(outcome, "internal error in the query for an external solver");
        }
        outcome.seconds += start.elapsed().as_secs_f64();
        if matches!(outcome.verdict, Verdict::Tested) && budget.is_interrupted() {
            match options.cancel.load(Ordering::Relaxed) {
                true => outcome.verdict = Verdict::Interrupted,
                false => outcome.timed_out = true,
            }
        }
    }

    fn consult(&self, id: FunctionId, outcome: &mut Outcome, budget: &mut Budget) {
        let Some(subject) = self.subject(id, budget) else { return };
        if subject.goal.dag.len() > MOST_NODES {
            let text = format!("it is past the limit of {MOST_NODES} operations for an SMT query");
            return remark(outcome, &text);
        }
        let queries = [exact::query, real::query].map(|encode| encode(&subject.goal));
        let queries: Vec<Query> = queries.into_iter().flatten().collect();
        if let Some(prefix) = &self.options.emit_smt {
            outcome.problem =
                queries.iter().try_for_each(|query| emit(prefix, &subject, query)).err();
        }
        let Some(solver) = &self.solver else { return };
        let seconds = self.options.effort.clamp(SECONDS.0, SECONDS.1);
        for query in queries.iter().filter(|query| solver.knows(query.logic)) {
            if budget.is_interrupted() || !matches!(outcome.verdict, Verdict::Tested) {
                return;
            }
            let mut turn = Turn { solver, subject: &subject, seconds, outcome, budget };
            let asked =
                if query.logic == Logic::Floats { turn.floats(query) } else { turn.reals(query) };
            asked.unwrap_or_else(|why| remark(outcome, &why));
        }
    }

    /// `None` if the property has no goal, which its message says already.
    fn subject(&self, id: FunctionId, budget: &Budget) -> Option<Subject<'_>> {
        let allowance = Allowance::new(self.options.libm_ulps);
        if self.options.cancel.load(Ordering::Relaxed) {
            return None;
        }
        let subject = Subject::new(self.program, id, &[], allowance, budget).ok()?;
        (subject.obstacle.is_none() && !subject.has_wide_inputs()).then_some(subject)
    }
}

/// One query's effect on an outcome. An error is a clause on why it stays `tested`.
struct Turn<'a> {
    solver: &'a Solver,
    subject: &'a Subject<'a>,
    seconds: f64,
    outcome: &'a mut Outcome,
    budget: &'a mut Budget,
}

impl Turn<'_> {
    fn floats(&mut self, query: &Query) -> Result<(), String> {
        let name = self.solver.name;
        if query.gates as f64 > GATES_PER_SECOND * self.seconds {
            return Err(format!("the bit-exact query is too large for {name} at this effort"));
        }
        match self.solver.ask(query, self.seconds, self.budget)? {
            Answer::Unsat => {
                let title = self.solver.title(self.budget)?;
                self.outcome.assumptions = prover::assumptions(&self.subject.goal);
                self.outcome.assumptions.push(format!("the solver {title} is correct"));
                self.settle(
                    Verdict::Proved(Method::Smt),
                    format!("{title} found the bit-exact query unsatisfiable"),
                );
                Ok(())
            }
            Answer::Sat(Some(model)) if self.refute(&model) => Ok(()),
            Answer::Sat(Some(_)) => Err(format!("{name} gave a model that does not fail when run")),
            Answer::Sat(None) => Err(format!("{name} gave a model that could not be read")),
            Answer::Unknown => Err(format!("{name} gave up on the bit-exact query")),
        }
    }

    fn reals(&mut self, query: &Query) -> Result<(), String> {
        match self.solver.ask(query, REAL_SHARE * self.seconds, self.budget)? {
            Answer::Unsat => {
                let title = self.solver.title(self.budget)?;
                Err(format!("it holds over the reals ({title}), which says nothing of rounding"))
            }
            Answer::Sat(Some(model)) => Ok(_ = self.refute(&model)),
            Answer::Sat(None) | Answer::Unknown => Ok(()),
        }
    }

    fn refute(&mut self, model: &[f64]) -> bool {
        let Some(point) = model::failure_near(self.subject, model, self.budget) else {
            return false;
        };
        let verdict = Verdict::Refuted(Method::Smt, self.subject.arguments(&point));
        self.settle(verdict, format!("found from a model by {}", self.solver.name));
        true
    }

    fn settle(&mut self, verdict: Verdict, explanation: String) {
        let outcome = &mut *self.outcome;
        (outcome.verdict, outcome.explanation) = (verdict, vec![explanation]);
        (outcome.message, outcome.span) = (String::new(), None);
    }
}

/// Adds a clause to the message, once.
fn remark(outcome: &mut Outcome, clause: &str) {
    if !outcome.message.ends_with(clause) {
        outcome.message = format!("{}; {clause}", outcome.message.trim_end_matches('.'));
    }
}

/// Writes a query, after comments that name its inputs. The function's number keeps apart names
/// that are alike once they are safe.
fn emit(prefix: &Path, subject: &Subject<'_>, query: &Query) -> Result<(), String> {
    let name = &subject.function().name;
    let safe: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(60).collect();
    let ending = if query.logic == Logic::Floats { "float" } else { "real" };
    let mut path = prefix.as_os_str().to_owned();
    path.push(format!("{}-{safe}.{ending}.smt2", subject.id.0 + 1));
    let mut text = format!("; Is there an input on which {} fails?\n", name.escape_default());
    for (symbol, name) in query.inputs.iter().zip(&subject.goal.names) {
        text += &format!("; {symbol} is {}\n", name.escape_default());
    }
    std::fs::write(&path, text + &query.text())
        .map_err(|error| format!("cannot write {}: {error}", PathBuf::from(path).display()))
}
