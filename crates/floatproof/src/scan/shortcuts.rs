//! What the shape of a function's code settles, with no search.

use floatproof_ir::{ExprKind, FailureKind, FunctionId, Interpreter, Parameter, Scalar};
use floatproof_num::{Context, Precision};

use super::subject::{MAIN, Subject};
use super::survey::Survey;

/// Whether no failure can escape but one that the code asks for. A run fails only at a `Fail`,
/// an `Assert`, an operation on integers or on tensors, or a call with tensors of other shapes.
pub fn cannot_fail(subject: &Subject) -> bool {
    use ExprKind::*;
    let mut callees = subject.program.functions.iter().skip(1).flat_map(|it| &it.parameters);
    let is_integer = |context: &Context| context.precision == Precision::Integer;
    let may_fail = |kind: &ExprKind| match kind {
        Fail(kind) => !matches!(kind, FailureKind::Assertion | FailureKind::Raised(_)),
        Literal(_, context) | Apply(_, context, _) | Unrepeatable(_, context, _) => {
            is_integer(context)
        }
        MultiplyAdd(context, _) | Dot(context, _) => is_integer(context),
        Bool(_) | Variable(_) | Compare(..) | Test(..) | Not(_) | And(_) | Or(_) | If(_) => false,
        Block(_) | Assign(_) | While { .. } | Scope(..) | Exit(..) | Assert(_) | Call(..) => false,
        _ => true,
    };
    let is_plain = |parameter: &Parameter| {
        let rounds = matches!(&parameter.scalar, Scalar::Number(it) if is_integer(it));
        parameter.dimensions.is_empty() && !rounds
    };
    callees.all(is_plain) && !subject.has(may_fail)
}

/// Whether there is no `While`, no recursion and nothing unknown. A `For` counts to a fixed end.
pub fn always_ends(subject: &Subject) -> bool {
    let callees = |id: usize| {
        let mut all = Vec::new();
        subject.program.functions[id].body.walk(&mut |expr| {
            if let ExprKind::Call(FunctionId(callee), _) = expr.kind {
                all.push(callee as usize);
            }
        });
        all
    };
    let graph: Vec<_> = (0..subject.program.functions.len()).map(callees).collect();
    let mut ends = vec![false; graph.len()];
    // A function ends if all that it calls do. One in a cycle is never marked.
    while let Some(next) =
        (0..graph.len()).rfind(|&id| !ends[id] && graph[id].iter().all(|&it| ends[it]))
    {
        ends[next] = true;
    }
    ends[0] && !subject.has(|kind| matches!(kind, ExprKind::While { .. } | ExprKind::Unknown(_)))
}

/// The contexts in which the code rounds.
pub fn contexts(subject: &Subject) -> Vec<Context> {
    use ExprKind::*;
    let mut contexts = Vec::new();
    for function in &subject.program.functions {
        function.body.walk(&mut |expr| match expr.kind {
            Literal(_, it)
            | Apply(_, it, _)
            | Unrepeatable(_, it, _)
            | MultiplyAdd(it, _)
            | Dot(it, _) => {
                contexts.extend((!contexts.contains(&it)).then_some(it));
            }
            _ => {}
        });
    }
    contexts
}

/// The dimensions of the result, as one run shows them. If another run has others, a goal that
/// counts on these is ill-typed there, and is not proved.
pub fn result_rank(subject: &Subject, survey: &Survey) -> usize {
    let failing = survey.sightings.iter().filter(|(key, _)| key.0 == crate::Check::Finite);
    let mut points = survey.sound.iter().map(|it| &it.0).chain(failing.map(|it| &it.1[0].point));
    let run =
        |point: &Vec<f64>| Interpreter::new(&subject.program).call(MAIN, &subject.arguments(point));
    points.next().and_then(|point| run(point).ok()).map_or(0, |value| value.shape().len())
}
