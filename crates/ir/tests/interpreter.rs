//! The constructs that FPCore cannot express, on programs built by hand.

use std::sync::atomic::AtomicBool;

use floatproof_ir::{
    Action, Expr, ExprKind as E, FailureKind, Fault, Function, FunctionId, Interpreter, Judgement,
    Label, Limit, Parameter, Program, STACK_BYTES, Scalar, Slot, Span, Stop, Value,
};
use floatproof_num::{Comparison, Context, Literal, Op};

const MAIN: FunctionId = FunctionId(0);
const DOUBLE: Context = Context::BINARY64;

fn e(kind: E) -> Expr {
    Expr { kind, span: Span::default() }
}

fn b(kind: E) -> Box<Expr> {
    Box::new(e(kind))
}

fn n(text: &str) -> Expr {
    e(E::Literal(Box::new(Literal::parse(text).unwrap()), DOUBLE))
}

fn x() -> Expr {
    e(E::Variable(Slot(0)))
}

fn add(left: Expr, right: Expr) -> Expr {
    e(E::Apply(Op::Add, DOUBLE, vec![left, right]))
}

fn less(left: Expr, right: Expr) -> Expr {
    e(E::Compare(Comparison::Less, vec![left, right]))
}

fn when(condition: Expr, then: E) -> Expr {
    e(E::If(Box::new([condition, e(then), e(E::Block(vec![]))])))
}

/// A property of one binary64 input.
fn program(body: E) -> Program {
    let (span, scalar) = (Span::default(), Scalar::Number(DOUBLE));
    let input = Parameter { name: "x".into(), span, slot: Slot(0), scalar, dimensions: vec![] };
    let function = Function {
        name: "prop".into(),
        is_property: true,
        span,
        parameters: vec![input],
        slots: vec!["x".into()],
        precondition: None,
        specification: None,
        example: vec![],
        body: e(body),
    };
    Program { functions: vec![function] }
}

fn call(body: E, input: f64) -> Result<f64, Stop> {
    let value = Interpreter::new(&program(body)).call(MAIN, &[input.into()])?;
    Ok(value.as_number().unwrap().to_f64())
}

fn judge(body: E, input: f64) -> Judgement {
    Interpreter::new(&program(body)).judge(MAIN, &[input.into()])
}

fn escaped(kind: FailureKind) -> Judgement {
    Judgement::Fails(Fault::Escaped { kind, span: Span::default() })
}

fn endless() -> E {
    E::While { condition: b(E::Bool(true)), body: b(E::Block(vec![])) }
}

#[test]
fn an_exit_leaves_the_scope_of_its_label() {
    let leave = when(less(n("5"), x()), E::Exit(Label(0), Box::new(x())));
    let step = e(E::Assign(vec![(Slot(0), add(x(), n("2")))]));
    let body = b(E::Scope(Label(1), b(E::Block(vec![leave, step]))));
    let scope = E::Scope(Label(0), b(E::While { condition: b(E::Bool(true)), body }));
    assert_eq!(call(scope, 0.0), Ok(6.0));
}

#[test]
fn an_exit_does_not_leave_its_function() {
    let mut program = program(E::Scope(Label(0), b(E::Call(FunctionId(1), vec![x()]))));
    program.functions.extend(self::program(E::Exit(Label(0), b(E::Bool(false)))).functions);
    let judgement = Interpreter::new(&program).judge(MAIN, &[0.0.into()]);
    assert!(matches!(judgement, Judgement::Unknown(_)), "{judgement:?}");
}

#[test]
fn assertions_decide_a_property() {
    let guarded = || when(less(n("0"), x()), E::Assert(Box::new(less(x(), n("1"))))).kind;
    assert_eq!(judge(guarded(), -1.0), Judgement::Unreached);
    assert_eq!(judge(guarded(), 0.5), Judgement::Holds);
    assert_eq!(judge(guarded(), 2.0), escaped(FailureKind::Assertion));
    assert_eq!(judge(guarded(), f64::INFINITY), Judgement::Uncovered);
    assert_eq!(judge(guarded(), f64::NAN), Judgement::Uncovered);
}

#[test]
fn a_failure_escapes_and_an_unknown_decides_nothing() {
    let kind = FailureKind::Exception("ValueError".into());
    assert_eq!(judge(E::Fail(kind.clone()), 0.0), escaped(kind));
    assert!(matches!(judge(E::Unknown("input".into()), 0.0), Judgement::Unknown(_)));
}

#[test]
fn operators_with_several_results_run_unfused_and_in_order() {
    let near_one = 1.0 + 2f64.powi(-30);
    let unfused = E::MultiplyAdd(DOUBLE, Box::new([x(), x(), n("-1")]));
    assert_eq!(call(unfused, near_one), Ok(2f64.powi(-29)));
    let pairs = ["1", "1e17", "-1e17"].map(|term| (n(term), x()));
    assert_eq!(call(E::Dot(DOUBLE, pairs.into()), 1.0), Ok(0.0));
    assert_eq!(call(E::Dot(DOUBLE, vec![]), 1.0), Ok(0.0));
    assert_eq!(call(E::Unrepeatable(Op::Exp2, DOUBLE, vec![x()]), 3.0), Ok(8.0));
}

#[test]
fn integers_wrap() {
    let wrap = |signed| E::Wrap { bits: 8, signed, value: Box::new(x()) };
    assert_eq!(call(wrap(true), 200.0), Ok(-56.0));
    assert_eq!(call(wrap(false), -1.0), Ok(255.0));
    let half = E::Apply(Op::Div, Context::INTEGER, vec![x(), n("2")]);
    assert!(matches!(call(half, 3.0), Err(Stop::Failed { kind: FailureKind::Undefined(_), .. })));
}

#[test]
fn an_ill_typed_program_is_unknown() {
    let bodies = [
        add(x(), e(E::Bool(true))).kind,
        E::Apply(Op::Add, DOUBLE, vec![x()]),
        E::Not(Box::new(x())),
        E::Variable(Slot(9)),
        E::Call(FunctionId(9), vec![]),
        E::Call(MAIN, vec![]),
        E::Call(MAIN, vec![e(E::Bool(true))]),
        E::Rank(Box::new(x())),
        E::Index { tensor: b(E::Array(vec![x()])), indices: vec![x(), x()] },
        E::Exit(Label(0), Box::new(x())),
    ];
    for body in bodies {
        let judgement = judge(body.clone(), 0.0);
        assert!(matches!(judgement, Judgement::Unknown(Stop::Unknown { .. })), "{body:?}");
    }
}

#[test]
fn fuel_and_cancelling_end_an_endless_loop() {
    let (program, flag) = (program(endless()), AtomicBool::new(true));
    let stopped = |limit| Judgement::Unknown(Stop::Limit { limit, span: Span::default() });
    let mut interpreter = Interpreter::new(&program);
    interpreter.set_fuel(1000);
    assert_eq!(interpreter.judge(MAIN, &[0.0.into()]), stopped(Limit::Fuel(1000)));
    let work = interpreter.work();
    interpreter.judge(MAIN, &[0.0.into()]);
    assert_eq!(interpreter.work(), 2 * work);
    interpreter.set_deadline(Some(std::time::Instant::now()));
    assert_eq!(interpreter.judge(MAIN, &[0.0.into()]), stopped(Limit::Cancelled));
    interpreter.set_deadline(None);
    interpreter.set_cancel(&flag);
    assert_eq!(interpreter.judge(MAIN, &[0.0.into()]), stopped(Limit::Cancelled));
}

#[test]
fn runaway_recursion_fits_in_half_the_stack() {
    let again = || e(E::Call(MAIN, vec![x()]));
    let bodies = [
        again().kind,
        add(again(), x()).kind,
        less(again(), x()).kind,
        E::Assign(vec![(Slot(0), again())]),
        E::For { indices: vec![(Slot(0), n("1"))], body: Box::new(again()), collect: true },
        E::Index { tensor: b(E::Array(vec![x()])), indices: vec![again()] },
    ];
    let run = || bodies.map(|body| call(body, 0.0));
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES / 2).spawn(run).unwrap();
    for result in thread.join().unwrap() {
        assert!(matches!(result, Err(Stop::Limit { limit: Limit::CallDepth, .. })), "{result:?}");
    }
}

#[test]
fn exact_runs_and_shadows_do_not_round() {
    let program = program(less(x(), add(x(), n("1"))).kind);
    let (mut interpreter, input) = (Interpreter::new(&program), [Value::from(1e17)]);
    assert_eq!(interpreter.judge(MAIN, &input), Judgement::Fails(Fault::ReturnedFalse));
    let mut seen = Vec::new();
    let result = interpreter.trace(MAIN, &input, (128, u64::MAX), &mut |step| {
        if let Action::Compare { holds, exact, .. } = step.action {
            seen.push((step.index, step.operands[1].origin, holds, exact));
        }
    });
    assert_eq!(result.unwrap().as_bool(), Some(false));
    assert_eq!(seen, [(2, Some(1), false, Some(true))]);
    interpreter.set_exact(true);
    assert_eq!(interpreter.judge(MAIN, &input), Judgement::Holds);
}
