//! Holds the builder to a direct evaluator, on random programs of a toy language.

mod evaluate;
mod lower;
mod shortcuts;
mod toy;

use std::sync::atomic::AtomicBool;

use floatproof_ir::{
    ExprKind, FailureKind, Interpreter, Judgement, Program, STACK_BYTES, Scalar, Stop, Value,
};
use floatproof_lang::builder::{Builder, Flow, Frontend};
use floatproof_lang::{Layout, Results};
use floatproof_num::{Comparison, Context, Op};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use self::evaluate::Jump;
use self::lower::{Tag, header, lower};
use self::toy::Statement;

/// `FLOATPROOF_PROGRAMS` asks for more.
const PROGRAMS: usize = 80;

fn on_deep_stack(test: fn()) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

fn programs() -> impl Iterator<Item = Vec<Statement>> {
    let count = std::env::var("FLOATPROOF_PROGRAMS").map_or(PROGRAMS, |it| it.parse().unwrap());
    let (mut runner, strategy) = (TestRunner::deterministic(), toy::program());
    (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

fn inputs() -> impl Iterator<Item = ([i64; 2], [Value; 2])> {
    let pairs = [0, 1, 2, 3, 5].into_iter().flat_map(|x| [0, 1, 4].map(|y| [x, y]));
    pairs.map(|pair| (pair, pair.map(|x| Value::from(x as f64))))
}

fn written(layout: &Layout, result: &Value) -> String {
    let at = |position: usize| result.scalars()[position].as_number().unwrap().to_f64() as usize;
    match layout {
        Layout::Number { position, .. } => at(*position).to_string(),
        Layout::Fixed(text) => text.clone(),
        Layout::Choice { position, options } => written(&options[at(*position)], result),
        Layout::Sequence { items, .. } => {
            let items: Vec<_> = items.iter().map(|item| written(item, result)).collect();
            format!("[{}]", items.join(", "))
        }
        _ => unreachable!("the toy language has no other"),
    }
}

fn has_loop(program: &Program) -> bool {
    let mut found = false;
    program.functions[0].body.walk(&mut |it| found |= matches!(it.kind, ExprKind::While { .. }));
    found
}

#[test]
fn programs_give_what_the_source_gives() {
    on_deep_stack(|| {
        let (mut runs, mut unknown, mut loops) = (0, 0, 0);
        for source in programs() {
            let results = inputs().map(|(pair, _)| evaluate::run(&source, pair).0);
            if results.flatten().any(|value| value.written(20).is_none()) {
                continue;
            }
            let (program, finished) = lower(&source, false, Results::Whole);
            loops += usize::from(has_loop(&program));
            for (pair, values) in inputs() {
                let mut interpreter = Interpreter::new(&program);
                let expected = evaluate::run(&source, pair).0;
                let is_refused = matches!(expected, Err(Jump::Raise | Jump::Assertion));
                assert!(is_refused || interpreter.covers(finished.id, &values) == Some(true));
                let agrees = match (interpreter.call(finished.id, &values), expected) {
                    (Ok(got), Ok(expected)) => {
                        expected.written(20) == finished.result.as_ref().map(|it| written(it, &got))
                    }
                    (Err(Stop::Failed { kind, .. }), Err(jump)) => matches!(
                        (kind, jump),
                        (FailureKind::Exception(_), Jump::Error)
                            | (FailureKind::Raised(_), Jump::Raise)
                            | (FailureKind::Assertion, Jump::Assertion)
                    ),
                    (Err(Stop::Unknown { reason, .. }), _) => {
                        unknown += 1;
                        !reason.contains("ill-typed") && finished.obstacle.is_some()
                    }
                    _ => false,
                };
                assert!(agrees, "{source:#?} at {pair:?}");
                runs += 1;
            }
        }
        assert!(unknown * 50 < runs && loops * 100 > runs / 15 * 20, "{unknown} {loops} {runs}");
    });
}

#[test]
fn a_precondition_leaves_out_only_runs_that_neither_assert_nor_fail() {
    on_deep_stack(|| {
        let mut uncovered = 0;
        for source in programs() {
            let (program, finished) = lower(&source, true, Results::Numbers);
            for (pair, values) in inputs() {
                let (result, run) = evaluate::run(&source, pair);
                let agrees = match Interpreter::new(&program).judge(finished.id, &values) {
                    Judgement::Fails(_) => result.is_err(),
                    Judgement::Holds => result.is_ok() && run.reached_assertion,
                    Judgement::Unknown(_) => finished.obstacle.is_some(),
                    other => {
                        uncovered += usize::from(other == Judgement::Uncovered);
                        result.is_ok() && !run.reached_assertion
                    }
                };
                assert!(agrees, "{source:#?} at {pair:?}");
            }
        }
        assert!(uncovered > PROGRAMS);
    });
}

/// The value of a function of one float at each of `points`.
fn outputs(
    body: impl FnOnce(&mut Builder<'_, Tag>, lower::Value) -> Flow<lower::Value>,
    points: &[f64],
) -> Vec<Result<f64, String>> {
    let (cancel, mut program) = (AtomicBool::new(false), Program::default());
    let mut builder = Builder::new(&cancel);
    let x = builder.input("x", Scalar::Number(Context::BINARY64));
    let outcome = body(&mut builder, lower::Value::Scalar(Tag::Integer, x));
    let id = builder.finish(&header(false), outcome, Results::Numbers, &mut program).id;
    let run = |&x: &f64| Interpreter::new(&program).call(id, &[x.into()]);
    let number = |value: Value| value.as_number().unwrap().to_f64();
    points.iter().map(|x| run(x).map(number).map_err(|stop| stop.to_string())).collect()
}

#[test]
fn a_global_defined_in_one_branch_is_valid_in_the_other() {
    let body = |builder: &mut Builder<'_, Tag>, x: lower::Value| {
        let zero = builder.integer(0);
        let is_negative = builder.compare(Comparison::Less, x.term().unwrap(), zero);
        let mut global = None;
        builder.branch(is_negative, |builder, _| {
            let define = |builder: &mut Builder<'_, Tag>| {
                let one = builder.apply(Op::Exp, Context::BINARY64, &[zero]);
                Ok(builder.allocate(lower::Value::Scalar(Tag::Integer, one)))
            };
            let cell = *global.get_or_insert_with(|| builder.hoisted(define).unwrap());
            Ok(builder.load(cell))
        })
    };
    assert_eq!(outputs(body, &[-1.0, 1.0]), [Ok(1.0), Ok(1.0)]);
}

#[test]
fn a_global_that_cannot_be_defined_leaves_no_trace() {
    let body = |builder: &mut Builder<'_, Tag>, x: lower::Value| {
        let cell = builder.hoisted(|builder| Ok(builder.allocate(x))).unwrap();
        let failed = builder.hoisted(|builder| {
            builder.store(cell, lower::Value::Unset);
            Err::<(), _>(builder.unknown("no model"))
        });
        assert_eq!(failed.unwrap_err().reason, "no model");
        Ok(builder.load(cell))
    };
    assert_eq!(outputs(body, &[3.0]), [Ok(3.0)]);
}

#[test]
fn recursion_past_the_limit_is_unknown_and_not_cut_short() {
    fn halve(builder: &mut Builder<'_, Tag>, x: lower::Value) -> Flow<lower::Value> {
        builder.call(0, std::slice::from_ref(&x), |builder, _| {
            let (two, term) = (builder.integer(2), x.term().unwrap());
            let is_small = builder.compare(Comparison::Less, term, two);
            builder.branch(is_small, |builder, is_small| match is_small {
                true => Ok(x.clone()),
                false => {
                    let half = builder.apply(Op::Div, Context::BINARY64, &[term, two]);
                    halve(builder, lower::Value::Scalar(Tag::Integer, half))
                }
            })
        })
    }
    let unknown = Err("its recursion has no known bound".into());
    assert_eq!(outputs(halve, &[6.0, 1e9]), [Ok(1.5), unknown]);
}

#[test]
fn constants_keep_their_sign_and_special_values() {
    for value in [-0.0, f64::NEG_INFINITY, 5e-324, -0.1, f64::MAX] {
        let constant = |builder: &mut Builder<'_, Tag>, _| {
            Ok(lower::Value::Scalar(Tag::Integer, builder.float(value, Context::BINARY64)))
        };
        assert_eq!(outputs(constant, &[0.0])[0].clone().map(f64::to_bits), Ok(value.to_bits()));
    }
}

#[test]
fn bits_are_those_of_the_machine_both_ways() {
    let points =
        [0.0, -0.0, 1e-45, -1.1e-38, 1.2e-38, 0.1, -1.0, 7e20, f32::MAX, f32::NEG_INFINITY];
    let floats = points.map(f64::from);
    let codes = points.map(|x| f64::from(x.to_bits()));
    let scalar = |term| lower::Value::Scalar(Tag::Integer, term);
    let encode = |builder: &mut Builder<'_, Tag>, x: lower::Value| {
        builder.to_bits(x.term().unwrap(), Context::BINARY32).map(scalar)
    };
    let decode = |builder: &mut Builder<'_, Tag>, x: lower::Value| {
        Ok(scalar(builder.float_from_bits(x.term().unwrap(), Context::BINARY32)))
    };
    assert_eq!(outputs(encode, &floats), codes.map(Ok));
    let decoded = outputs(decode, &codes).into_iter().map(|x| x.unwrap().to_bits());
    assert!(decoded.eq(floats.map(f64::to_bits)));
    assert!(outputs(decode, &[f64::from(0x7f80_0001)])[0].clone().unwrap().is_nan());
}
