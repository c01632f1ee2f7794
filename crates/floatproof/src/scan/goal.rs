//! Asks the engine about a function, by rewriting it into a property.

use std::collections::BTreeSet;

use floatproof_engine::{Options, Outcome, decide};
use floatproof_ir::{Expr, ExprKind, FailureKind, Function, Label, Program, Scalar, Slot, Span};
use floatproof_num::{Comparison, Context, Test};

use super::subject::{MAIN, Role, Subject};
use super::syntax::{assign, branch, fresh, integer, literal, take, variable};

/// No front end has so many scopes in one function.
const OUTSIDE: Label = Label(u32::MAX);

/// A claim about every covered input. Inputs that the code turns down are outside it.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// Claims that the result, which has so many dimensions, is finite.
    pub finite: Option<usize>,
    /// Claims that no failure escapes.
    pub exception: bool,
    /// Leaves out the runs that go wrong at these operations, so that a search finds others.
    pub known: BTreeSet<Span>,
    /// Leaves out the runs that reach what could not be lowered.
    pub skips_unknown: bool,
    /// Limits the inputs whose magnitude is not stated.
    pub region: Option<Region>,
}

#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub floats: [f64; 2],
    pub integers: [f64; 2],
}

impl Goal {
    pub fn ask(&self, subject: &Subject, options: &Options) -> Outcome {
        decide(&self.property(subject), &[MAIN], options, &|_| ()).swap_remove(0)
    }

    fn property(&self, subject: &Subject) -> Program {
        let mut program = subject.program.clone();
        let function = &mut program.functions[0];
        let (span, mut body) = (function.span, take(&mut function.body));
        body.rewrite(&mut |expr| self.exempt(expr, function));
        let mut parts = Vec::new();
        match self.finite {
            Some(rank) => {
                let result = fresh(function);
                parts.extend([assign(result, body), all_finite(result, rank, function)]);
            }
            None => parts.push(body),
        }
        parts.push(Expr { kind: ExprKind::Bool(true), span });
        let block = Expr { kind: ExprKind::Block(parts), span };
        function.body.kind = ExprKind::Scope(OUTSIDE, Box::new(block));
        function.is_property = true;
        if let Some(region) = self.region {
            let limits = region.limits(subject).chain(function.precondition.take());
            function.precondition = Some(Expr { kind: ExprKind::And(limits.collect()), span });
        }
        program
    }

    /// Makes the property hold, and end, wherever a run leaves the claim.
    fn exempt(&self, expr: &mut Expr, function: &mut Function) {
        let span = expr.span;
        let at = |kind| Expr { kind, span };
        let leave = || at(ExprKind::Exit(OUTSIDE, Box::new(at(ExprKind::Bool(true)))));
        let is_known = self.known.contains(&span);
        *expr = match &mut expr.kind {
            ExprKind::Fail(FailureKind::Assertion | FailureKind::Raised(_)) => leave(),
            ExprKind::Fail(_) if is_known || !self.exception => leave(),
            ExprKind::Unknown(_) if self.skips_unknown => leave(),
            ExprKind::Assert(holds) => {
                branch(take(holds), at(ExprKind::Block(Vec::new())), leave())
            }
            ExprKind::Literal(_, context)
            | ExprKind::Apply(_, context, _)
            | ExprKind::Unrepeatable(_, context, _)
            | ExprKind::MultiplyAdd(context, _)
            | ExprKind::Dot(context, _)
                if is_known && context.format().is_some() =>
            {
                let value = fresh(function);
                let read = || variable(value, span);
                let checked = branch(is_finite(read()), read(), leave());
                at(ExprKind::Block(vec![assign(value, take(expr)), checked]))
            }
            _ => return,
        };
    }
}

impl Region {
    fn limits(self, subject: &Subject) -> impl Iterator<Item = Expr> {
        let free =
            subject.coordinates.iter().filter(|it| it.role != Role::Choice && !it.is_bounded);
        free.filter_map(move |coordinate| {
            let parameter = &subject.function().parameters[coordinate.parameter];
            let (Scalar::Number(context), []) = (parameter.scalar, &parameter.dimensions[..])
            else {
                return None;
            };
            let ends = if coordinate.role == Role::Float { self.floats } else { self.integers };
            let [low, high] = ends.map(|end| literal(end, context, parameter.span));
            let chain = vec![low, variable(parameter.slot, parameter.span), high];
            Some(Expr {
                kind: ExprKind::Compare(Comparison::LessEqual, chain),
                span: parameter.span,
            })
        })
    }
}

fn is_finite(value: Expr) -> Expr {
    Expr { span: value.span, kind: ExprKind::Test(Test::IsFinite, Context::REAL, Box::new(value)) }
}

/// Asserts that each number of a variable is finite.
fn all_finite(value: Slot, rank: usize, function: &mut Function) -> Expr {
    let span = function.span;
    let at = |kind| Expr { kind, span };
    let whole = || Box::new(variable(value, span));
    let assert = |number| at(ExprKind::Assert(Box::new(is_finite(number))));
    if rank == 0 {
        return assert(*whole());
    }
    let length = |axis| at(ExprKind::Size { tensor: whole(), axis: Box::new(integer(axis, span)) });
    let indices: Vec<_> = (0..rank).map(|axis| (fresh(function), length(axis))).collect();
    let position = indices.iter().map(|(index, _)| variable(*index, span)).collect();
    let body = Box::new(assert(at(ExprKind::Index { tensor: whole(), indices: position })));
    at(ExprKind::For { indices, body, collect: false })
}
