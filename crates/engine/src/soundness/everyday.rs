//! What the engine must make of the shapes that front ends give, and that FPCore lacks.

use floatproof_ir::FunctionId;
use floatproof_num::Library;

use super::{markers, with_threads};
use crate::{Options, Outcome, Smt, Verdict, bounds, decide};

fn options() -> Options {
    Options { effort: 0.05, smt: Smt::Off, ..Options::default() }
}

fn outcome(text: &str) -> Outcome {
    let program = markers::program(text, Library::Numpy, false);
    let id = FunctionId(program.functions.len() as u32 - 1);
    with_threads(|| decide(&program, &[id], &options(), &|_| {}).remove(0))
}

#[test]
fn true_properties_are_proved() {
    let properties = include_str!("everyday.fpcore").split(";; ").skip(1);
    let unproved = properties.filter_map(|block| {
        let (heading, text) = block.split_once('\n').expect("a heading");
        let Outcome { verdict, message, .. } = outcome(text);
        (!matches!(verdict, Verdict::Proved(_)))
            .then(|| format!("{heading}: {verdict:?} {message}"))
    });
    assert_eq!(unproved.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_proof_names_the_library() {
    let outcome = outcome("(FPCore prop_p (x) :pre (<= 0 x 1) (< (unrepeatable (exp x)) 3))");
    assert_eq!(outcome.assumptions, ["NumPy gives exp within 5 ulps"]);
}

#[test]
fn runs_that_meet_what_is_unknown_decide_nothing() {
    let with = |unknown: &str, claim: &str| {
        outcome(&format!(
            "(FPCore prop_p (x) :pre (<= 0 x 1) (if {unknown} (< (unknown) 0) {claim}))"
        ))
    };
    let common = with("(< x 0.7)", "(< x 2)");
    assert!(matches!(common.verdict, Verdict::Tested) && common.met_unknown, "{common:?}");
    assert!(common.message.contains("it is not modelled") && common.span.is_some());
    assert_eq!(common.samples, options().samples);

    let rare = with("(== (* x 7) 2.1234567)", "(< x 2)");
    assert!(matches!(rare.verdict, Verdict::Tested) && !rare.met_unknown, "{rare:?}");
    assert!(rare.message.contains("it is not modelled"));

    let elsewhere = with("(< x 0.7)", "(< 1e-12 (fabs (- x 0.81234567)))");
    assert!(matches!(elsewhere.verdict, Verdict::Refuted(..)), "{elsewhere:?}");

    let always = with("(<= x 1)", "TRUE");
    assert!(matches!(always.verdict, Verdict::Unchecked) && always.met_unknown, "{always:?}");
}

#[test]
fn bounds_need_what_is_unknown_to_be_out_of_reach() {
    let high = |limit| {
        let text =
            format!("(FPCore f (x) :pre (<= 0 x 1) (if (< {limit} (* x (- 1 x))) (unknown) x))");
        let program = markers::program(&text, Library::Platform, false);
        with_threads(|| bounds::compute(&program, FunctionId(1), &options()))
            .unwrap()
            .high
            .certified
    };
    assert_eq!(high(0.2), f64::INFINITY);
    assert_eq!(high(0.3), 1.0);
}

#[test]
fn a_failure_deep_in_a_kept_loop_is_found() {
    let text = "(FPCore prop_p (x) :pre (<= 1 x 1000)
        (< (scope (while TRUE ([v x (if (< v 0) (exit v) (assert (!= v 0.25) (- v 1)))]) v)) 0))";
    assert!(matches!(outcome(text).verdict, Verdict::Refuted(..)));
}
