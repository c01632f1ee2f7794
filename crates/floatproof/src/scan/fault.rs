//! What went wrong in a run, and at which operation it began.

use floatproof_ir::{FailureKind, Span};
use floatproof_num::{Context, Number, Op};

use super::runner::{End, Runner};
use super::steps::{Node, Steps};
use crate::quote::raises;
use crate::{Check, numeral};

/// What happens at the operation to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    ZeroByZero,
    /// A division of something else by zero, or another operator at a pole.
    Pole,
    LogOfZero,
    /// An operand lies outside the operator's domain.
    Undefined,
    Overflow,
    /// A variable is read that no branch has set.
    Unset,
    /// Any other failure, such as an index out of range.
    Other,
    Cancellation,
    Loop,
    /// An infinity or a NaN that the author wrote.
    Deliberate,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub check: Check,
    pub symptom: Symptom,
    /// The operation to blame.
    pub site: Span,
    /// A clause on what it does, such as `0.0 / 0.0 is nan`.
    pub text: String,
    pub end: End,
    /// Whether some step of the run underflows to zero.
    pub has_underflow: bool,
}

impl Fault {
    /// The fault of the run of `point`, which has this `end`.
    pub fn of(runner: &mut Runner<'_>, point: &[f64], end: End) -> Option<Self> {
        let (check, steps) = match end {
            End::NotFinite => (Check::Finite, runner.steps(point)),
            End::Escaped(..) => (Check::Exception, runner.steps(point)),
            End::Endless(_) => (Check::Termination, Steps::default()),
            _ => return None,
        };
        let (symptom, site, text) = match &end {
            End::Escaped(kind, span) => escaped(&steps, kind, *span),
            End::Endless(span) => {
                (Symptom::Loop, *span, "this comes back to an earlier state".into())
            }
            _ => not_finite(&steps, runner.subject.function().span),
        };
        let has_underflow = steps.nodes.iter().any(underflows);
        Some(Self { check, symptom, site, text, end, has_underflow })
    }

    pub fn at(runner: &mut Runner<'_>, point: &[f64]) -> Option<Self> {
        let end = runner.run(point);
        Self::of(runner, point, end)
    }

    /// Whether another point fails at the same operation.
    pub fn recurs(&self, runner: &mut Runner<'_>, point: &[f64]) -> bool {
        let end = runner.run(point);
        let is_plain =
            matches!(end, End::Escaped(_, span) | End::Endless(span) if span == self.site);
        end == self.end
            && (is_plain || Self::of(runner, point, end).is_some_and(|it| it.site == self.site))
    }
}

type Blame = (Symptom, Span, String);

fn not_finite(steps: &Steps, function: Span) -> Blame {
    let origins = steps.results.iter().filter_map(|result| steps.origin(result));
    let origin = origins.map(|at| &steps.nodes[at]).min_by_key(|node| node.is_deliberate());
    match origin {
        Some(node) => (symptom(node), node.span, outcome(node)),
        None => (Symptom::Other, function, "the result is not finite".into()),
    }
}

fn escaped(steps: &Steps, kind: &FailureKind, span: Span) -> Blame {
    let (name, effect) = match kind {
        FailureKind::Exception(name) => (name, raises(name)),
        FailureKind::Undefined(what) => (what, format!("has undefined behaviour: {what}")),
        _ => unreachable!("the code asks for the other failures"),
    };
    let here = || steps.nodes.iter().filter(|node| node.span == span);
    let inherited = |node: &Node| node.operands().iter().find_map(|it| steps.origin(it));
    let origin = here().find_map(|node| inherited(node).or(node.origin)).map(|at| &steps.nodes[at]);
    match origin.filter(|node| !node.is_deliberate()) {
        Some(node) if node.span == span => {
            (symptom(node), span, format!("{} {effect}", node.written()))
        }
        Some(node) => (symptom(node), node.span, outcome(node)),
        None => (named_symptom(name), span, format!("this {effect}")),
    }
}

/// The symptom of a failure in which no float is at fault, by the words that languages have for it.
fn named_symptom(name: &str) -> Symptom {
    let name = name.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match () {
        () if says(&["unbound", "uninitiali"]) => Symptom::Unset,
        () if says(&["zero"]) => Symptom::Pole,
        () if says(&["overflow"]) => Symptom::Overflow,
        () => Symptom::Other,
    }
}

fn symptom(node: &Node) -> Symptom {
    let Some(op) = node.op() else {
        return if node.is_deliberate() { Symptom::Deliberate } else { Symptom::Overflow };
    };
    let values: Vec<Number> = node.operands().iter().map(|it| it.value.into()).collect();
    let is_zero = |at: usize| node.operands()[at].value == 0.0;
    // Over the reals a pole is NaN, and what merely overflows is not.
    let is_pole = || {
        let exact = Number::apply(op, Context::REAL, &values.iter().collect::<Vec<_>>(), 64);
        exact.is_ok_and(|exact| exact.is_nan())
    };
    match op {
        Op::Div if is_zero(0) && is_zero(1) => Symptom::ZeroByZero,
        Op::Div | Op::Fmod | Op::Remainder if is_zero(1) => Symptom::Pole,
        Op::Log | Op::Log2 | Op::Log10 if is_zero(0) => Symptom::LogOfZero,
        _ if node.result.value.is_nan() => Symptom::Undefined,
        Op::Pow if is_zero(0) => Symptom::Pole,
        Op::Log1p | Op::Atanh | Op::Tgamma | Op::Lgamma if is_pole() => Symptom::Pole,
        _ => Symptom::Overflow,
    }
}

fn outcome(node: &Node) -> String {
    let verb = if symptom(node) == Symptom::Overflow { "overflows to" } else { "is" };
    format!("{} {verb} {}", node.written(), numeral::float(node.result.value))
}

fn underflows(node: &Node) -> bool {
    matches!(node.op(), Some(Op::Mul | Op::Div | Op::Square | Op::Pow | Op::Exp | Op::Exp2))
        && node.result.value == 0.0
        && node.operands().iter().all(|it| it.is_finite && it.value != 0.0)
}
