//! Plans for FPCore, whose program keeps the source's calls and operators, and so can be edited.

use std::collections::HashMap;

use floatproof_ir::{Expr, ExprKind, Function, FunctionId, Scalar, Span};
use floatproof_lang::plan::{Bug, Callee, Change, Edit, Passed, Plan, Spot, Survey, Token};
use floatproof_num::{Context, Op, Precision};

use super::code::{Linker, Variant};
use super::syntax::{self, assign, block, compare, expr, select, variable};
use crate::numeral;
use crate::unit::Unit;

/// The survey of a function, and the id of each of its callees. Of a tensor, the first element
/// counts as an input.
pub fn survey(unit: &Unit, root: FunctionId) -> (Survey, Vec<FunctionId>) {
    let file = unit.source.sources.files().next().expect("the file itself");
    let spot = |span| Spot { file: file.clone(), span };
    let (mut survey, mut ids) = (Survey::default(), vec![root]);
    let mut callers = HashMap::from([(root, Vec::new())]);
    while let Some(&id) = ids.get(survey.callees.len()) {
        let (position, function) = (survey.callees.len(), &unit.program[id]);
        function.body.walk(&mut |expr| {
            survey.tokens.extend(token(expr).map(|token| (spot(expr.span), token)));
            if let ExprKind::Call(callee, _) = expr.kind {
                ids.extend((!callers.contains_key(&callee)).then_some(callee));
                callers.entry(callee).or_default().push(position);
            }
        });
        let passed = function.parameters.iter().enumerate().map(|(parameter, it)| Passed {
            input: vec![parameter],
            parameter,
            is_copy: it.dimensions.is_empty(),
        });
        let gives_number = unit.checked.as_ref().is_some_and(|it| !it.returns_truth(id));
        let gives_float = gives_number && unit.result_precision(id) != Some(Precision::Integer);
        let (inputs, blank) = (passed.collect(), Callee::new(spot(function.span)));
        survey.callees.push(Callee { inputs, gives_number, gives_float, ..blank });
    }
    for (callee, id) in survey.callees.iter_mut().zip(&ids) {
        callee.callers = callers.remove(id).unwrap_or_default();
    }
    (survey, ids)
}

fn token(expr: &Expr) -> Option<Token> {
    match &expr.kind {
        ExprKind::Apply(op, _, operands) if operands.len() == 2 => Some(Token::Operator(*op)),
        ExprKind::Compare(comparison, _) => Some(Token::Comparison(*comparison)),
        ExprKind::Literal(literal, _) => {
            literal.value(Context::BINARY64, 64).ok()?.as_f64().map(Token::Constant)
        }
        _ => None,
    }
}

pub fn variant(unit: &Unit, ids: impl Iterator<Item = FunctionId>, plan: &Plan) -> Variant {
    let (mut variant, mut linker) = (Variant::default(), Linker::new(&unit.program));
    for id in ids {
        let copy = match plan {
            Plan::Plant(_, bug) => {
                let edit = &mut |id, function: &mut _| plant(unit, id, function, bug);
                linker.copy_edited(&mut variant.program, id, edit)
            }
            Plan::Survey { .. } => probed(unit, id, &mut variant),
        };
        variant.copies.insert(id, copy);
        variant.results.insert(id, None);
    }
    variant
}

/// Adds a copy of a function in which each callee starts by copying its inputs.
fn probed(unit: &Unit, root: FunctionId, variant: &mut Variant) -> FunctionId {
    let (mut survey, ids) = survey(unit, root);
    let mut probe = |id, function: &mut Function| {
        let Some(callee) = ids.iter().position(|&it| it == id) else { return };
        let mut steps = Vec::new();
        for (position, parameter) in function.parameters.iter().enumerate() {
            let Scalar::Number(context) = parameter.scalar else { continue };
            let kind = ExprKind::Apply(Op::Cast, context, vec![syntax::first(parameter)]);
            steps.push(Expr { kind, span: Survey::probe_span(survey.probes.len()) });
            survey.probes.push((callee, vec![position]));
        }
        wrap(function, |body| block([block(steps), body]));
    };
    let copy = Linker::new(&unit.program).copy_edited(&mut variant.program, root, &mut probe);
    variant.surveys.insert(root, survey);
    copy
}

fn wrap(function: &mut Function, around: impl FnOnce(Expr) -> Expr) {
    function.body = around(std::mem::replace(&mut function.body, block([])));
}

fn plant(unit: &Unit, id: FunctionId, function: &mut Function, Bug { span, edit }: &Bug) {
    match *edit {
        Edit::Slip { from, to } => function.body.rewrite(&mut |expr| {
            if expr.span == *span && token(expr).is_some_and(|it| it.is(from)) {
                slip(expr, to);
            }
        }),
        Edit::Opaque => make_opaque(unit, function, *span),
        _ if function.span != *span => {}
        Edit::Result { change, ref input, band } => {
            let is_inside = syntax::within(&function.parameters[input[0]], band);
            change_result(unit, id, function, change, is_inside);
        }
        Edit::Clamp { ref input, beyond, bound } => {
            let parameter = &function.parameters[input[0]];
            let (slot, bound) =
                (parameter.slot, syntax::bound(bound, syntax::precision(parameter)));
            let is_beyond = compare(beyond, [variable(slot), bound.clone()]);
            wrap(function, |body| {
                block([assign(slot, select(is_beyond, bound, variable(slot))), body])
            });
        }
    }
}

/// Marks a property's own calls of the function with this name, if that takes and gives scalars.
fn make_opaque(unit: &Unit, property: &mut Function, name: Span) {
    let mut body = std::mem::replace(&mut property.body, block([]));
    body.rewrite(&mut |call| {
        let ExprKind::Call(id, arguments) = &mut call.kind else { return };
        let (callee, rank) =
            (&unit.program[*id], unit.checked.as_ref().map(|it| it.result_rank(*id)));
        let is_scalar =
            rank == Some(0) && callee.parameters.iter().all(|it| it.dimensions.is_empty());
        let is_marked = property.is_property && callee.span == name && is_scalar;
        let Some(precision) = unit.result_precision(*id).filter(|_| is_marked) else { return };
        let stores: Vec<_> =
            arguments.drain(..).map(|it| (syntax::fresh(property, "input"), it)).collect();
        arguments.extend(stores.iter().map(|(slot, _)| variable(*slot)));
        let operands = [arguments.clone(), vec![call.clone()]].concat();
        let marked = ExprKind::Unrepeatable(Op::Cast, Context::new(precision), operands);
        *call = block([expr(ExprKind::Assign(stores)), expr(marked)]);
    });
    property.body = body;
}

fn slip(expr: &mut Expr, to: Token) {
    match (&mut expr.kind, to) {
        (ExprKind::Apply(op, ..), Token::Operator(other)) => *op = other,
        (ExprKind::Compare(comparison, _), Token::Comparison(other)) => *comparison = other,
        (ExprKind::Literal(_, context), Token::Constant(new)) => {
            expr.kind = syntax::literal(&numeral::float(new), *context).kind;
        }
        _ => {}
    }
}

fn change_result(
    unit: &Unit,
    id: FunctionId,
    function: &mut Function,
    Change(op, operand): Change,
    is_inside: Expr,
) {
    let context = unit.result_precision(id).map_or(Context::BINARY64, Context::new);
    let rank = unit.checked.as_ref().map_or(0, |checked| checked.result_rank(id));
    let result = syntax::fresh(function, "result");
    let wrong = syntax::each_element(function, (result, rank), true, |indices| {
        let operand = operand.map(|text| syntax::literal(text, context));
        let operands = [syntax::element(result, indices)].into_iter().chain(operand);
        expr(ExprKind::Apply(op, context, operands.collect()))
    });
    wrap(function, |body| {
        block([assign(result, body), select(is_inside, wrong, variable(result))])
    });
}
