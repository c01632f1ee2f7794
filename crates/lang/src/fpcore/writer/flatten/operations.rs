//! Makes expressions of the operators that FPCore has, and folds constant conditions.

use std::convert::Infallible;

use floatproof_ir::{Expr, ExprKind, Slot, Span, pairwise_sum};
use floatproof_num::{Comparison, Context, Literal, Op, Test};

pub fn expr(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::default() }
}

pub fn truth(holds: bool) -> Expr {
    expr(ExprKind::Bool(holds))
}

pub fn integer(value: i64) -> Expr {
    expr(ExprKind::Literal(Box::new(value.into()), Context::INTEGER))
}

pub fn variable(slot: Slot) -> Expr {
    expr(ExprKind::Variable(slot))
}

pub fn element(tensor: Slot, position: i64) -> Expr {
    expr(ExprKind::Index { tensor: Box::new(variable(tensor)), indices: vec![integer(position)] })
}

pub fn is_set(bit: Expr) -> Expr {
    expr(ExprKind::Compare(Comparison::NotEqual, vec![bit, integer(0)]))
}

pub fn not(holds: Expr) -> Expr {
    match holds.kind {
        ExprKind::Bool(known) => truth(!known),
        ExprKind::Not(inner) => *inner,
        _ => expr(ExprKind::Not(Box::new(holds))),
    }
}

pub fn both(a: Expr, b: Expr) -> Expr {
    connective(ExprKind::And, false, [a, b])
}

pub fn either(a: Expr, b: Expr) -> Expr {
    connective(ExprKind::Or, true, [a, b])
}

fn connective(join: fn(Vec<Expr>) -> ExprKind, decisive: bool, [a, b]: [Expr; 2]) -> Expr {
    match (&a.kind, &b.kind) {
        (ExprKind::Bool(known), _) | (_, ExprKind::Bool(known)) if *known == decisive => {
            truth(decisive)
        }
        (ExprKind::Bool(_), _) => b,
        (_, ExprKind::Bool(_)) => a,
        _ => expr(join(vec![a, b])),
    }
}

pub fn select(condition: Expr, yes: Expr, no: Expr) -> Expr {
    match condition.kind {
        ExprKind::Bool(true) => yes,
        ExprKind::Bool(false) => no,
        _ => expr(ExprKind::If(Box::new([condition, yes, no]))),
    }
}

/// Whether it may have no value for operands that the real run never gives it.
pub fn is_partial(value: &Expr) -> bool {
    let mut is_partial = false;
    value.walk(&mut |part| match part.kind {
        ExprKind::Apply(op, context, _) => {
            is_partial |= op == Op::Copysign || context.format().is_none()
        }
        ExprKind::Test(test, ..) => is_partial |= test == Test::Signbit,
        _ => {}
    });
    is_partial
}

/// Puts the formula that a run follows in place of an operator that FPCore lacks.
pub fn standard(code: &mut Expr) {
    let apply = |op, context, operands: &[&Expr]| {
        expr(ExprKind::Apply(op, context, operands.iter().map(|&it| it.clone()).collect()))
    };
    *code = match &code.kind {
        ExprKind::Apply(Op::Square, context, x) => apply(Op::Mul, *context, &[&x[0], &x[0]]),
        ExprKind::Unrepeatable(op, context, all) => {
            expr(ExprKind::Apply(*op, *context, all.clone()))
        }
        ExprKind::MultiplyAdd(context, three) => {
            let product = apply(Op::Mul, *context, &[&three[0], &three[1]]);
            apply(Op::Add, *context, &[&product, &three[2]])
        }
        ExprKind::Dot(_, pairs) if pairs.is_empty() => integer(0),
        ExprKind::Dot(context, pairs) => {
            let terms: Vec<_> =
                pairs.iter().map(|(a, b)| apply(Op::Mul, *context, &[a, b])).collect();
            let mut add =
                |a: &Expr, b: &Expr| Ok::<_, Infallible>(apply(Op::Add, *context, &[a, b]));
            let Ok(sum) = pairwise_sum(&terms, &mut add);
            apply(Op::Add, *context, &[&sum, &integer(0)])
        }
        ExprKind::Wrap { bits, signed, value } => {
            let power = |exponent: u32| {
                let literal = Literal::parse(&format!("0x1p{exponent}")).expect("a literal");
                expr(ExprKind::Literal(Box::new(literal), Context::INTEGER))
            };
            let (period, whole) = (power(*bits), Context::INTEGER);
            let offset = if *signed { power(bits - 1) } else { integer(0) };
            let turns = apply(
                Op::Div,
                Context::REAL,
                &[&apply(Op::Add, whole, &[value, &offset]), &period],
            );
            let excess = apply(Op::Mul, whole, &[&apply(Op::Floor, whole, &[&turns]), &period]);
            apply(Op::Sub, whole, &[value, &excess])
        }
        _ => return,
    };
}
