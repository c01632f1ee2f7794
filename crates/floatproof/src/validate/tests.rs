use floatproof_ir::Tensor;

use super::*;
use crate::Setup;
use crate::inputs::Job;
use crate::language::Languages;
use crate::unit::{Demand, Loader};

/// Confirms the last function of `text` on `inputs`.
fn confirmed(text: &str, inputs: Vec<Value>) -> Option<Counterexample> {
    let job = Job { path: "test.fpcore".into(), whole: true, ..Job::default() };
    let setup = Setup { overlays: vec![(job.path.clone(), text.into())], ..Setup::default() };
    let (language, demand) = (Languages::new(&setup).of(&job.path), Demand::PROPERTIES);
    let unit =
        Loader { language, setup: setup.into(), demand, cancel: Default::default() }.load(&job);
    assert!(unit.problems.is_empty(), "{:?}", unit.problems);
    confirm(&unit, unit.ids(*unit.selected.last().unwrap())[0], inputs).map(|(_, found)| found)
}

fn found(text: &str, inputs: &[f64]) -> Counterexample {
    confirmed(text, inputs.iter().map(|&x| x.into()).collect()).expect("the input fails")
}

fn typed(found: &Counterexample) -> String {
    found.inputs.iter().map(|input| input.typed.as_str()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn shrinks(text: &str, inputs: &[f64], expected: &str) {
    assert_eq!(typed(&found(text, inputs)), expected);
}

#[track_caller]
fn blames(text: &str, inputs: &[f64], cause: Cause, expression: Option<&str>) {
    let found = found(text, inputs);
    let blamed = found.blame.as_ref().map(|blame| blame.place.text.as_str());
    assert_eq!((found.cause, blamed), (Some(cause), expression), "{found:?}");
}

#[test]
fn an_input_that_does_not_fail_is_no_counterexample() {
    let text = "(FPCore prop_a (x) :pre (< x 10) (< x 5))";
    assert!(confirmed(text, vec![1.0.into()]).is_none());
    assert!(confirmed(text, vec![20.0.into()]).is_none());
    assert!(confirmed(text, vec![]).is_none());
}

#[test]
fn numbers_get_few_digits_and_ordinary_magnitudes() {
    shrinks("(FPCore prop_a (x y) (< x 5))", &[8.123e201, -3.3e-77], "10.0 0.0");
    shrinks("(FPCore prop_a (x) (< x (+ x 1)))", &[7.654321e250], "1e16");
    shrinks("(FPCore prop_a (x) (not (< 0.7231 x 0.7249)))", &[0.72489912345], "0.724");
    shrinks("(FPCore prop_a (x) :pre (<= 41.5 x 42.5) FALSE)", &[41.987654321], "42.0");
    shrinks("(FPCore prop_a (x) (not (signbit x)))", &[-3.3e-77], "-1.0");
}

#[test]
fn a_band_of_one_float_is_kept() {
    let text = "(FPCore prop_a (x y) (!= x 0.7231981273987123))";
    shrinks(text, &[0.7231981273987123, 1234.5678], "0.7231981273987123 0.0");
}

#[test]
fn tied_inputs_move_together() {
    let x = 123.456789;
    shrinks("(FPCore prop_a (x y) :pre (== x y) (< x 2))", &[x, x], "2.0 2.0");
    shrinks("(FPCore prop_a (x y) :pre (== x (- y)) (< x 2))", &[x, -x], "2.0 -2.0");
    let sum = "(FPCore prop_a (a b) :pre (and (< 0 a 1) (== (+ a b) 1)) (> (* a b) 0.2))";
    shrinks(sum, &[1.0 - f64::EPSILON, f64::EPSILON], "0.25 0.75");
}

#[test]
fn every_precision_shrinks_in_its_own_digits() {
    let text =
        |precision| format!("(FPCore prop_a (x) :precision {precision} (not (< 0.22 x 0.34)))");
    for precision in ["binary16", "binary32", "binary128", "real"] {
        shrinks(&text(precision), &[0.3125], "0.3");
    }
    shrinks("(FPCore prop_a (n) :precision integer (< n 150))", &[987654.0], "1000");
}

#[test]
fn tensors_lose_elements_along_shared_dimensions() {
    let text =
        "(FPCore prop_a ((A n) (B n)) (for ([i n]) ([ok TRUE (and ok (< (ref A i) 7))]) ok))";
    let vector = |xs: [f64; 5]| Tensor::new(vec![5], xs.map(Value::from).into()).into();
    let inputs = vec![vector([1.5, -2.25, 0.1, 93.7, 4.0]), vector([3.3; 5])];
    assert_eq!(typed(&confirmed(text, inputs).unwrap()), "[10.0] [0.0]");
}

#[test]
fn a_gross_failure_does_not_slide_into_another_kind() {
    // At 0 it fails by a NaN, and at 1 by rounding.
    let text = "(FPCore prop_a (x) (and (== (/ x x) 1) (== (* (/ x 49) 49) x) (< x 700.5)))";
    let found = found(text, &[784.123456]);
    assert_eq!((typed(&found).as_str(), found.cause), ("800.0", Some(Cause::Logic)));
}

#[test]
fn rounding_is_blamed_on_the_operation_that_lost_the_bits() {
    blames("(FPCore prop_a (x) (> (- (+ x 1) x) 0.5))", &[1e17], Cause::Rounding, Some("(+ x 1)"));
    let branch = "(FPCore prop_a (x) (< (if (< x (+ x 1)) 0 2) 1))";
    blames(branch, &[1e17], Cause::Rounding, Some("(+ x 1)"));
    let pole = "(FPCore prop_a (x) (isfinite (/ 1 (- (+ x 1) x))))";
    blames(pole, &[1e17], Cause::Rounding, Some("(+ x 1)"));
    let tie = "(FPCore prop_a (x) :pre (== x 2) (== (* (sqrt x) (sqrt x)) x))";
    assert_eq!(found(tie, &[2.0]).cause, Some(Cause::Rounding));
}

#[test]
fn overflow_and_underflow_are_range() {
    let text = "(FPCore prop_a (x) :pre (> x 0) (< (/ x 2) (sqrt (* x x)) (* 2 x)))";
    blames(text, &[1e200], Cause::Range, Some("(* x x)"));
    blames(text, &[1e-200], Cause::Range, Some("(* x x)"));
    let softmax = "(FPCore prop_a (x) (<= (/ (exp x) (+ 1 (exp x))) 1.5))";
    blames(softmax, &[1e300], Cause::Range, Some("(exp x)"));
}

#[test]
fn what_is_undefined_over_the_reals_is_domain() {
    blames("(FPCore prop_a (x) (>= (sqrt x) 0))", &[-7.5], Cause::Domain, Some("(sqrt x)"));
    blames("(FPCore prop_a (x) (isfinite (/ 1 x)))", &[0.0], Cause::Domain, Some("(/ 1 x)"));
    blames("(FPCore prop_a (x) (> (ref (array 1 2) x) 0))", &[5.0], Cause::Domain, None);
    let unused = "(FPCore prop_a (x) :pre (< x 0) (let ([y (sqrt x)]) (> x 0)))";
    blames(unused, &[-2.0], Cause::Logic, None);
}

#[test]
fn the_failure_shows_the_comparison_that_decided() {
    let shown = |text| found(text, &[3.0]).failure.text;
    assert_eq!(shown("(FPCore prop_a (x) :pre (== x 3) (< 0 x 2))"), "3.0 < 2.0 is false");
    assert_eq!(shown("(FPCore prop_a (x) :pre (== x 3) (not (> x 1)))"), "3.0 > 1.0 is true");
    let stored = "(FPCore prop_a (x) :pre (== x 3) (let ([a (< x 1)] [b (< x 9)]) (and a b)))";
    assert_eq!(shown(stored), "3.0 < 1.0 is false");
}

#[test]
fn a_large_tensor_keeps_only_what_matters() {
    let elements = (0..5000).map(|at| Value::from(f64::from(at) + 0.123456)).collect();
    let input = Tensor::new(vec![5000], elements).into();
    let found = confirmed("(FPCore prop_a ((A 5000)) (< (ref A 1234) 2))", vec![input]).unwrap();
    assert_eq!(typed(&found).replace("0.0, ", ""), "[2.0, 0.0]");
}

#[test]
fn a_long_loop_has_a_cause_too() {
    let sum = "(FPCore prop_a () (== (for ([i 60000]) ([y 0 (+ y 0.1)]) y) 6000))";
    assert_eq!(found(sum, &[]).cause, Some(Cause::Rounding));
}
