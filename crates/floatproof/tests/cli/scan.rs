//! `scan` on FPCore.

use floatproof::scan::{Settings, Suspect, acknowledges, judge};
use floatproof::{Check, Setup, Target};
use serde_json::Value;

use crate::{Folder, Run};

pub const QUICK: &str = "scan --effort 0.05 --samples 300";

pub fn refuted(run: &Run) -> Vec<Value> {
    run.results().into_iter().filter(|result| result["verdict"] == "refuted").collect()
}

fn scan(text: &str, flags: &str) -> Run {
    Folder::of(text).run(&format!("{QUICK} --format json a.fpcore {flags}"))
}

/// The one finding under a check.
#[track_caller]
fn only(text: &str, check: &str) -> Value {
    let mut found = refuted(&scan(text, &format!("--checks {check}")));
    assert_eq!(found.len(), 1, "{text}: {found:#?}");
    found.remove(0)
}

#[test]
fn a_pole_in_the_domain_is_real() {
    for (text, x) in [
        ("(FPCore (x) :pre (<= 0.5 x 1.5) (/ 1 (- x 1)))", "1.0"),
        ("(FPCore (x) :pre (<= -1 x 1) (/ 1 x))", "0.0"),
    ] {
        let found = only(text, "finite");
        assert_eq!((&found["counterexample"]["x"], &found["cause"]), (&x.into(), &"domain".into()));
        assert_eq!(found["standing"], "real");
        scan(text, "").ends(1, "finite");
    }
}

#[test]
fn what_only_intervals_suspect_is_proved_finite() {
    let text = "(FPCore (x) :pre (<= -1 x 1) (- x x))
        (FPCore (x) :pre (<= -1 x 1) (- (* x x) (* x x)))
        (FPCore (x) :pre (<= -10 x 10) (- (* (+ x 1) (- x 1)) (- (* x x) 1)))
        (FPCore (x) :pre (<= 1 x 2) (* x (/ 1 x)))
        (FPCore layer_norm (a b) :pre (and (<= -10 a 10) (<= -10 b 10))
          (let* ([m (/ (+ a b) 2)] [p (- a m)] [q (- b m)])
            (/ p (sqrt (+ (/ (+ (* p p) (* q q)) 2) 1e-5)))))";
    let run = scan(text, "--checks finite");
    assert_eq!((run.status, run.each("verdict")), (0, vec!["proved".to_owned(); 5]));
    let layer = &run.results()[4];
    assert_eq!(layer["standing"], "dismissed");
    assert!(layer["evidence"][0].as_str().unwrap().starts_with("Interval explosion"));
    assert_eq!(scan(text, "").status, 0);
}

#[test]
fn a_proof_covers_every_magnitude() {
    assert_eq!(only("(FPCore (x) (* x 1.5))", "finite")["cause"], "range");
    assert_eq!(scan("(FPCore (x) (* x 0.5))", "--checks finite").each("verdict"), ["proved"]);
    let tensor = "(FPCore (x) :pre (<= 0 x 1) (array (array 1 x) (array x (/ 1 (- x 0.3)))))";
    assert_eq!(only(tensor, "finite")["counterexample"]["x"], "0.3");
}

#[test]
fn what_never_reaches_the_result_or_is_written_on_purpose_is_no_finding() {
    let text = "(FPCore (x) :pre (<= -1 x 1) (let ([y (sqrt x)]) (if (< x 0) 0 y)))
        (FPCore (x) (if (< x 0) (- INFINITY) x))";
    assert_eq!(scan(text, "--checks finite").each("verdict"), ["proved", "tested"]);
    let both = "(FPCore (x) :pre (<= -1 x 1) (if (< x 0) NAN (/ 1 (- x 0.123456789))))";
    assert_eq!(only(both, "finite")["counterexample"]["x"], "0.123456789");
}

#[test]
fn each_root_cause_is_one_finding_from_its_simplest_caller() {
    let text = "(FPCore outer (x y) :pre (<= 0 x y 1) (+ (inner x) (inner y)))
        (FPCore inner (x) :pre (<= 0 x 1) (+ (/ 1 (- x 0.5)) (log x)))";
    let runs = ["1", "2"].map(|jobs| scan(text, &format!("--checks finite --jobs {jobs}")));
    assert_eq!(runs[0].timeless(), runs[1].timeless());
    let mut blamed: Vec<_> = refuted(&runs[0])
        .iter()
        .map(|it| format!("{} {}", it["function"], it["blame"]["expression"]).replace('"', ""))
        .collect();
    blamed.sort();
    assert_eq!(blamed, ["inner (/ 1 (- x 0.5))", "inner (log x)"]);
}

#[test]
fn known_fixes_are_verified() {
    let cases = [
        ("finite", "(x y) (sqrt (+ (* x x) (* y y)))", "(hypot x y)"),
        ("accuracy", "(x) :pre (<= 0 x 1) (log (+ x 1))", "(log1p x)"),
        ("accuracy", "(x) :pre (<= 1e-12 x 1) (/ (- (exp x) 1) x)", "(expm1 x)"),
        ("accuracy", "(b) :pre (<= 9 b 1e9) (+ (- b) (sqrt (- (* b b) 4)))", "quadratic"),
        ("finite", "(a b) :pre (<= 0 a b 900) (/ (exp a) (+ (exp a) (exp b)))", "shift"),
        (
            "finite",
            "(a b c) :pre (and (<= 1 a 9) (<= 1 b 9) (<= 1 c 9))
              (acos (/ (+ (* a c) (* b b)) (* (hypot a b) (hypot c b))))",
            "clamp",
        ),
    ];
    for (check, text, advice) in cases {
        let fix = &only(&format!("(FPCore {text})"), check)["fix"];
        assert!(fix["advice"].as_str().unwrap().contains(advice), "{text}: {fix}");
        assert_eq!(fix["verified"], true, "{text}");
    }
}

#[test]
fn a_fix_that_changes_the_result_is_not_verified() {
    let log_sum = "(FPCore (a b) :pre (<= 0 a b 900) (log (+ (exp a) (exp b))))";
    assert_eq!(only(log_sum, "finite")["fix"]["verified"], false);
}

#[test]
fn accuracy_counts_only_well_conditioned_problems() {
    let excused = "(FPCore root (x) :pre (<= 0 x 2) (- (* x x) 2))
        (FPCore step (x) :pre (<= 0 x 100) (floor (* x 0.1)))
        (FPCore gap (x y) :pre (<= 1 x y 2) (- (sqrt x) (sqrt y)))
        (FPCore tame (x) :pre (<= 1 x 2) (+ (* x x) 1))";
    let verdicts = scan(excused, "--checks accuracy").each("verdict");
    assert_eq!(verdicts, ["tested", "tested", "tested", "proved"]);
    let narrow = "(FPCore (a b) :pre (and (<= 100 a 600) (<= 1 b 50))
        (let ([c (* b 7.3)]) (if (== a c) a (/ (- a c) (log (/ a c))))))";
    let blamed = &only(narrow, "accuracy")["blame"]["expression"];
    assert!(blamed == "(log (/ a c))" || blamed == "(- a c)", "{blamed}");
    let rough = "(FPCore (x) :pre (<= 0.1 x 1) :spec (sin x) x)";
    assert_eq!(only(rough, "accuracy")["cause"], "logic");
}

#[test]
fn only_a_loop_whose_state_repeats_is_endless() {
    let stuck = "(FPCore (x) :pre (<= 0 x 1e20) (while (> y 1) ([y x (- y 1)] [n 0 (+ n 1)]) n))";
    let x = &only(stuck, "termination")["counterexample"]["x"];
    assert!(x.as_str().unwrap().parse::<f64>().unwrap() > 2f64.powi(53));
    // In the second, the count of passes reaches the condition only through another variable.
    let slow = "(FPCore (x) :pre (<= 0 x 1e9) (while (> y 1) ([y x (- y 1)]) y))
        (FPCore (x) (while (< m 1) ([n 0 (+ n 1)] [m 0 (floor (/ n 200))]) x))
        (FPCore (x) x)
        (FPCore again (x) (if (< x 1) x (again x)))";
    let verdicts = scan(slow, "--checks termination").each("verdict");
    assert_eq!(verdicts, ["tested", "tested", "proved", "tested"]);
}

#[test]
fn an_index_out_of_range_is_an_exception() {
    let text = "(FPCore (x) :pre (<= 0 x 1) (ref (array 1 2) (floor (* x 2))))";
    assert_eq!(only(text, "exception")["counterexample"]["x"], "1.0");
}

#[test]
fn comments_acknowledge_only_the_failure_that_they_are_about() {
    let cases = [
        ("; The pole at zero is intentional.", "acknowledged"),
        ("; TODO: guard against division by zero", "acknowledged"),
        (":description \"Infinity is expected when x is 0.\"", "acknowledged"),
        ("; by design", "acknowledged"),
        ("; Expected shortfall, which may be infinite", "real"),
        ("; TODO: rename this function", "real"),
        ("; TODO: this may overflow", "real"),
        ("; Infinity is not expected here.", "real"),
        (":name \"division by zero is intentional\"", "real"),
        ("; floatproof: ignore[accuracy]", "real"),
    ];
    let function = |remark| format!("(FPCore (x) :pre (<= 0 x 1)\n  {remark}\n  (/ 1 x))\n\n");
    let run = scan(&cases.map(|case| function(case.0)).concat(), "--checks finite");
    assert_eq!(run.each("standing"), cases.map(|case| case.1));
    scan(&function(cases[0].0), "--checks finite").ends(0, "acknowledged");
    let hidden = scan(&function("; floatproof: ignore[accuracy, finite]"), "--checks finite");
    assert_eq!((hidden.status, hidden.results().len()), (0, 0));
}

#[test]
fn findings_under_the_least_confidence_are_dismissed() {
    let (text, flags) = ("(FPCore (x) (/ 1 x))", "--checks finite --min-confidence 0.99");
    let run = scan(text, flags);
    assert_eq!((run.status, run.results().len()), (0, 0));
    assert_eq!(run.json()["dismissed"][0]["standing"], "dismissed");
    let shown = scan(text, &format!("{flags} --show-dismissed"));
    assert_eq!((shown.status, shown.each("standing")), (0, vec!["dismissed".to_owned()]));
    scan(text, "--min-confidence 2").ends(2, "from 0 to 1");
    scan(text, "--checks speed").ends(2, "expected finite");
    scan(text, "--range y=0..1").ends(2, "matches no input");
    assert_eq!(scan(text, "--range x=1..2").status, 0);
}

#[test]
fn one_suspicion_can_be_judged() {
    let try_judging = |body: &str, suspect| {
        let (target, mut setup) = (Target::parse("f.fpcore".as_ref()), Setup::default());
        setup.overlays.push((target.path.clone(), format!("(FPCore (x) {body})")));
        judge(&target, &setup, suspect, &Settings::default())
    };
    let ask = |body, suspect| try_judging(body, suspect).unwrap();
    let pole = ask(":pre (<= 0.5 x 1.5) (/ 1 (- x 1))", Suspect::Fails(Check::Finite));
    assert!(pole.is_real && pole.confidence > 0.8 && pole.fix.is_some() && !pole.is_explosion);
    let identity = ":pre (<= -10 x 10) (- (* (+ x 1) (- x 1)) (- (* x x) 1))";
    let wide = ask(identity, Suspect::Exceeds(1.0));
    assert!(!wide.is_real && wide.is_disproved && wide.is_explosion);
    assert!(ask(":pre (<= 0 x 30) (exp x)", Suspect::Exceeds(1e10)).is_real);
    assert!(try_judging("y", Suspect::Exceeds(1.0)).is_err());
    assert!(acknowledges("# NaN is expected for negative input", None));
    assert!(!acknowledges("# NaN is expected for negative input", Some(Check::Accuracy)));
}
