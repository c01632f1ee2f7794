//! Short ways to write expressions that stand nowhere in the source.

use floatproof_ir::{
    Expr, ExprKind, FailureKind, Function, Label, Parameter, Scalar, Slot, Span, Value,
};
use floatproof_num::{Comparison, Context, Number, Op, Precision};

use crate::numeral;

/// No front end uses it.
const FAILED: Label = Label(u32::MAX);

pub fn expr(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::default() }
}

pub fn variable(slot: Slot) -> Expr {
    expr(ExprKind::Variable(slot))
}

pub fn assign(slot: Slot, value: Expr) -> Expr {
    expr(ExprKind::Assign(vec![(slot, value)]))
}

pub fn block(parts: impl Into<Vec<Expr>>) -> Expr {
    expr(ExprKind::Block(parts.into()))
}

pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    expr(ExprKind::And(conditions.into_iter().collect()))
}

pub fn select(condition: Expr, yes: Expr, no: Expr) -> Expr {
    expr(ExprKind::If(Box::new([condition, yes, no])))
}

pub fn compare(comparison: Comparison, operands: impl Into<Vec<Expr>>) -> Expr {
    expr(ExprKind::Compare(comparison, operands.into()))
}

/// `text` must be a finite number.
pub fn literal(text: &str, context: Context) -> Expr {
    expr(ExprKind::Literal(Box::new(numeral::literal(text).expect("a finite number")), context))
}

pub fn integer(value: usize) -> Expr {
    literal(&value.to_string(), Context::INTEGER)
}

/// A finite value of a precision.
pub fn number(value: &Number, precision: Precision) -> Expr {
    let context = Context::new(precision);
    let text = numeral::typed(value, precision);
    match text.as_str() {
        "-0.0" => expr(ExprKind::Apply(Op::Neg, context, vec![literal("0", context)])),
        text => literal(text, context),
    }
}

/// A constant of the shape of `value`.
pub fn constant(value: &Value, number: &dyn Fn(&Number) -> Expr) -> Expr {
    let scalar = |scalar: &Value| match scalar {
        Value::Number(it) => number(it),
        Value::Bool(truth) => expr(ExprKind::Bool(*truth)),
        _ => block([]),
    };
    let mut parts: Vec<_> = value.scalars().iter().map(scalar).collect();
    for &length in value.shape().iter().rev() {
        parts = parts.chunks(length.max(1)).map(|row| expr(ExprKind::Array(row.into()))).collect();
    }
    parts.pop().unwrap_or_else(|| expr(ExprKind::Array(Vec::new())))
}

pub fn size(tensor: Slot, axis: usize) -> Expr {
    expr(ExprKind::Size { tensor: Box::new(variable(tensor)), axis: Box::new(integer(axis)) })
}

/// With no indices, the variable itself.
pub fn element(tensor: Slot, indices: Vec<Expr>) -> Expr {
    match indices.is_empty() {
        true => variable(tensor),
        false => expr(ExprKind::Index { tensor: Box::new(variable(tensor)), indices }),
    }
}

/// Runs `body` on the indices of each element of a variable of some rank, which may be 0.
pub fn each_element(
    function: &mut Function,
    (tensor, rank): (Slot, usize),
    collect: bool,
    body: impl FnOnce(Vec<Expr>) -> Expr,
) -> Expr {
    let indices: Vec<_> =
        (0..rank).map(|axis| (fresh(function, "i"), size(tensor, axis))).collect();
    let body = body(indices.iter().map(|(index, _)| variable(*index)).collect());
    if rank == 0 { body } else { expr(ExprKind::For { indices, body: Box::new(body), collect }) }
}

pub fn fresh(function: &mut Function, name: &str) -> Slot {
    function.slots.push(name.into());
    Slot(function.slots.len() as u32 - 1)
}

/// A parameter, or its first element.
pub fn first(parameter: &Parameter) -> Expr {
    element(parameter.slot, parameter.dimensions.iter().map(|_| integer(0)).collect())
}

/// The precision in which a parameter's bounds are written.
pub fn precision(parameter: &Parameter) -> Precision {
    match parameter.scalar {
        Scalar::Number(context) if context.precision == Precision::Integer => Precision::Integer,
        Scalar::Number(context) if context.format().is_some_and(|it| it.is_narrow()) => {
            context.precision
        }
        _ => Context::BINARY64.precision,
    }
}

/// A bound of a parameter, which is a value of `precision`.
pub fn bound(value: f64, precision: Precision) -> Expr {
    number(&(value + 0.0).into(), precision)
}

/// Whether a parameter, or its first element, is between two binary64 values.
pub fn within(parameter: &Parameter, ends: [f64; 2]) -> Expr {
    let own = precision(parameter);
    let holds = |end: &f64| own.format().map_or(end.fract() == 0.0, |it| it.contains(*end));
    let precision = if ends.iter().all(holds) { own } else { Context::BINARY64.precision };
    let [low, high] = ends.map(|end| bound(end, precision));
    let is_inside = compare(Comparison::LessEqual, [low, first(parameter), high]);
    let is_long = |axis| compare(Comparison::Less, [integer(0), size(parameter.slot, axis)]);
    match parameter.dimensions.len() {
        0 => is_inside,
        rank => all((0..rank).map(is_long).chain([is_inside])),
    }
}

/// Covers only the inputs that also meet `conditions`.
pub fn narrowed(function: &Function, conditions: impl IntoIterator<Item = Expr>) -> Function {
    let precondition = all(conditions.into_iter().chain(function.precondition.clone()));
    Function { precondition: Some(precondition), ..function.clone() }
}

/// Code that has the value `instead` where `body` fails, and else that of `finish`, which is told
/// whether it can fail.
pub fn total(
    mut body: Expr,
    instead: &mut dyn FnMut(&FailureKind) -> Expr,
    finish: impl FnOnce(Expr, bool) -> Expr,
) -> Expr {
    let mut can_fail = false;
    let mut exit = |kind: &FailureKind| {
        can_fail = true;
        expr(ExprKind::Exit(FAILED, Box::new(instead(kind))))
    };
    body.rewrite(&mut |part| match &part.kind {
        ExprKind::Fail(kind) => *part = exit(kind),
        ExprKind::Assert(holds) => {
            *part = select(Expr::clone(holds), block([]), exit(&FailureKind::Assertion));
        }
        _ => {}
    });
    let body = finish(body, can_fail);
    if can_fail { expr(ExprKind::Scope(FAILED, Box::new(body))) } else { body }
}
