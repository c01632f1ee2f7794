//! Why an input fails, from running it in exact arithmetic.

use std::cmp::Ordering;

use floatproof_ir::{
    ExprKind, FailureKind, Function, FunctionId, Interpreter, Judgement, Limit, Program, Span,
    Stop, Value,
};

use super::blame;
use super::history::{Decision, History, NO_SHADOWS, Question};
use crate::Cause;

/// The work for one exact run, beyond what its length calls for.
pub const WORK: u64 = 1_000_000;
/// The precisions of shadows: one for most, and one that spans all of binary64.
const SHADOW_BITS: [u32; 2] = [192, 2304];

/// A span, and what to say of it.
pub type Remark = (Span, String);

pub struct Diagnosis {
    pub cause: Option<Cause>,
    /// How the run ended, unless it returned.
    pub stop: Option<Stop>,
    /// The comparison that led there.
    pub decision: Option<Remark>,
    pub blame: Option<Remark>,
    /// Whether a NaN was compared.
    met_nan: bool,
    /// What it took to find out.
    pub work: u64,
}

impl Diagnosis {
    /// What shrinking must keep.
    pub fn reason(&self) -> (Option<Cause>, bool) {
        (self.cause, self.met_nan)
    }
}

/// Diagnoses an input that fails, and whose run takes `work`.
pub fn diagnose(program: &Program, id: FunctionId, inputs: &[Value], work: u64) -> Diagnosis {
    let function = &program[id];
    let mut interpreter = Interpreter::new(program);
    let run = History::of(&mut interpreter, (id, function), inputs, NO_SHADOWS);
    let decision = deciding(&run, function);
    let met_nan = decision.is_some_and(|d| d.operands.iter().any(|x| x.value.is_nan()));
    let exact_work = WORK + (3000 * work).min(150 * WORK);
    let mut doctor = Doctor { interpreter, function, id, inputs, exact_work };
    let (mut cause, blame) = doctor.cause(&run);
    // An operation that raises over the reals too is undefined there.
    if let (Some(Cause::Logic), Some(Stop::Failed { kind: FailureKind::Exception(_), .. })) =
        (cause, &run.stop)
    {
        cause = Some(Cause::Domain);
    }
    let decision = decision.map(|decision| (decision.span, decision.written()));
    Diagnosis { cause, stop: run.stop, decision, blame, met_nan, work: doctor.interpreter.work() }
}

struct Doctor<'a> {
    interpreter: Interpreter<'a>,
    function: &'a Function,
    id: FunctionId,
    inputs: &'a [Value],
    exact_work: u64,
}

impl Doctor<'_> {
    fn cause(&mut self, run: &History) -> (Option<Cause>, Option<Remark>) {
        self.interpreter.set_work_limit(self.exact_work);
        self.interpreter.set_exact(true);
        let fails_exactly = match self.interpreter.judge(self.id, self.inputs) {
            Judgement::Fails(_) => Some(true),
            Judgement::Holds | Judgement::Unreached => Some(false),
            // Shadows would take as long again, and a long run leaves them too wide to tell.
            Judgement::Unknown(Stop::Limit { limit: Limit::Work(work), .. })
                if work > 50 * WORK =>
            {
                return (None, None);
            }
            Judgement::Unknown(_) => None,
            // `eval` also explains failures outside the precondition.
            Judgement::Uncovered => match self.interpreter.call(self.id, self.inputs) {
                Ok(value) => Some(value == Value::Bool(false)),
                Err(stop) => matches!(stop, Stop::Failed { .. }).then_some(true),
            },
        };
        match fails_exactly {
            Some(true) if !run.met_non_finite && run.stop.is_none() => (Some(Cause::Logic), None),
            Some(true) => self.wrong_over_the_reals(),
            _ => self.lost_in_floats(fails_exactly.is_some()),
        }
    }

    fn wrong_over_the_reals(&mut self) -> (Option<Cause>, Option<Remark>) {
        let exact =
            History::of(&mut self.interpreter, (self.id, self.function), self.inputs, NO_SHADOWS);
        if let Some(Stop::Failed {
            kind: FailureKind::Undefined(_) | FailureKind::Exception(_),
            ..
        }) = exact.stop
        {
            return (Some(Cause::Domain), None);
        }
        // A NaN that the result does not depend on is no reason for the failure.
        let undefined = match deciding(&exact, self.function) {
            Some(decision) if !decision.operands.iter().any(|x| exact.has_forgotten(x)) => {
                exact.ancestors(&decision.operands).into_iter().find(|step| step.makes_nan())
            }
            _ => exact.first_undefined.as_ref(),
        };
        match undefined {
            Some(step) => {
                (Some(Cause::Domain), Some((step.span, format!("{} is undefined", step.written()))))
            }
            None => (Some(Cause::Logic), None),
        }
    }

    /// Looks for the comparison that the floats get wrong. Unless `holds_exactly`, the exact run
    /// was undecided, as it is when two irrational numbers are equal.
    fn lost_in_floats(&mut self, holds_exactly: bool) -> (Option<Cause>, Option<Remark>) {
        self.interpreter.set_exact(false);
        self.interpreter.set_fuel(Limit::DEFAULT_FUEL);
        let mut fallback = (holds_exactly.then_some(Cause::Rounding), None);
        for bits in SHADOW_BITS {
            let shadows = (bits, self.exact_work);
            let run =
                History::of(&mut self.interpreter, (self.id, self.function), self.inputs, shadows);
            let decision = deciding(&run, self.function);
            if let Some(decision) = decision.filter(|decision| decision.diverges()) {
                return blame::find(&run, decision);
            }
            if let Some(branch) = &run.first_divergence {
                let (cause, blame) = blame::find(&run, branch);
                let turn = format!("; {} only in floats", branch.written());
                return (cause, blame.map(|(span, text)| (span, text + &turn)));
            }
            match decision.map(|decision| (decision, if_tied(decision))) {
                Some((decision, Some(holds))) if holds != decision.holds || holds_exactly => {
                    fallback = blame::find(&run, decision);
                }
                Some((decision, tied)) if tied.or(decision.exact).is_some() && !holds_exactly => {
                    fallback = (Some(Cause::Logic), None);
                }
                _ if fallback.1.is_none() => {
                    let found = blame::first_out_of_range(&run);
                    fallback = found.map_or(fallback, |found| (Some(Cause::Range), Some(found)));
                }
                _ => {}
            }
        }
        fallback
    }
}

/// The answer to a comparison of shadows that agree in every known bit, if they are equal.
fn if_tied(decision: &Decision) -> Option<bool> {
    let Question::Compare(comparison) = decision.question else { return None };
    let is_sharp = |(low, high): (f64, f64)| high - low <= 1e-15 * high.abs().max(1e-15);
    let known =
        decision.operands.iter().all(|x| x.exact.as_ref().is_some_and(|x| is_sharp(x.bounds())));
    (known && decision.exact.is_none()).then(|| comparison.holds(Some(Ordering::Equal)))
}

/// The comparison that made the run fail. Evaluation is lazy, so that is the last one, unless it
/// was true and only stored in a variable.
fn deciding<'h>(run: &'h History, function: &Function) -> Option<&'h Decision> {
    let last = run.last_decision()?;
    let contains = |outer: Span| outer.start <= last.span.start && last.span.end <= outer.end;
    // A front end stores every value, but a check or a `raise` follows its comparison at once.
    match &run.stop {
        Some(Stop::Failed { kind: FailureKind::Assertion, span }) if contains(*span) => {
            return Some(false_part(run, last, *span).unwrap_or(last));
        }
        Some(Stop::Failed { kind, .. }) if *kind != FailureKind::Assertion => return Some(last),
        _ => {}
    }
    let mut is_stored = false;
    function.body.walk(&mut |expr| match &expr.kind {
        ExprKind::Assign(values) => is_stored |= values.iter().any(|(_, v)| contains(v.span)),
        ExprKind::Not(operand) if contains(operand.span) => is_stored = false,
        _ => {}
    });
    if last.holds && is_stored { run.last_false_decision().or(Some(last)) } else { Some(last) }
}

/// A front end may compute all parts of an assertion, so the false one need not be the `last`.
/// One with the same span is an earlier link of its chain, or else from an earlier turn of a loop.
fn false_part<'h>(run: &'h History, last: &Decision, assertion: Span) -> Option<&'h Decision> {
    let part = run.last_false_decision()?;
    let is_within = assertion.start <= part.span.start && part.span.end <= assertion.end;
    let is_link = part.operands.last().map(|x| &x.value) == last.operands.first().map(|x| &x.value);
    (is_within && (part.span != last.span || is_link)).then_some(part)
}
