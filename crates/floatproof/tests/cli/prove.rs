use serde_json::json;

use crate::{FAILS, Folder, HOLDS, QUICK, repository, shell};

#[test]
fn a_refutation_has_the_promised_fields() {
    let run = Folder::of(&format!("{HOLDS}{FAILS}")).prove("a.fpcore");
    assert_eq!((run.status, &run.json()["schema"]), (1, &json!(1)));
    assert_eq!(run.each("verdict"), ["proved", "refuted"]);
    let expected = json!({
        "file": "a.fpcore", "line": 2, "function": "prop_fails", "check": "property",
        "cause": "logic", "counterexample": {"x": "10.0"}, "message": "10.0 < 5.0 is false",
        "reproduce": "floatproof eval a.fpcore::prop_fails x=10.0",
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&run.results()[1][field], value, "{field}");
    }
}

#[test]
fn the_exit_status_follows_the_worst_verdict() {
    Folder::of(HOLDS).prove("a.fpcore --require-proof --no-replay").ends(0, "proved");
    Folder::of(HOLDS).prove("a.fpcore --mode fuzz-only").ends(0, "tested");
    Folder::of(HOLDS).prove("a.fpcore --mode fuzz-only --require-proof").ends(1, "tested");
    Folder::of("(FPCore prop_a (x) :precision binary16 :pre (< 1 x 0) TRUE)")
        .prove("a.fpcore")
        .ends(1, "vacuous");
    let posit = format!("{FAILS}(FPCore prop_a (x) :precision (posit 2 32) (< x 1))");
    assert_eq!(
        Folder::of(&posit).prove("a.fpcore").ends(2, "posit").each("verdict"),
        ["refuted", "unchecked"]
    );
    Folder::of("(FPCore f (x) x)").prove("a.fpcore").ends(2, "no property was found");
}

#[test]
fn a_type_error_holds_up_only_what_depends_on_it() {
    for broken in ["(+ x TRUE)", "(if (< x 0) y x)"] {
        let text = format!("(FPCore f (x) {broken})\n(FPCore prop_a (x) (< (f x) 1))\n{HOLDS}");
        let run = Folder::of(&text).prove("a.fpcore");
        run.ends(1, "`prop_a` was not run: it depends on `f`, which has an error on line 1");
        assert_eq!(run.each("function"), ["prop_holds"]);
    }
    let twins = Folder::of(&format!("{FAILS}{FAILS}")).prove("a.fpcore");
    assert!(twins.ends(1, "two properties have this name").results().is_empty());
}

#[test]
fn every_counterexample_reproduces_from_its_line() {
    let folder = Folder::with(&[(
        "-it's $odd\n.fpcore",
        "(FPCore prop_single (x) :precision binary32 (not (< 0.29 x 0.31)))
         (FPCore prop_upward (x) :round toPositive :pre (< 0.69 x 0.71) FALSE)
         (FPCore prop_wide (x) :precision binary128 :pre (< 0.05 x 0.15) FALSE)
         (FPCore prop_count (n) :precision integer (< n 7))
         (FPCore prop_$<*>::! (-x y=&) (< -x y=&))
         (FPCore prop_tensor ((A 2 2)) (< (ref A 1 0) 3))
         (FPCore prop_constant () (== (+ 0.1 0.2) 0.3))",
    )]);
    let run = folder.prove(".");
    assert_eq!(run.each("verdict"), ["refuted"; 7]);
    assert_eq!(run.results()[0]["counterexample"], json!({"x": "0.30000001192092896"}));
    assert_eq!(run.results()[3]["counterexample"], json!({"n": "10"}));
    assert_eq!(run.results()[5]["counterexample"], json!({"A": [["0.0", "0.0"], ["3.0", "0.0"]]}));
    for (line, input) in run.each("reproduce").iter().zip(run.results()) {
        let again = shell(folder.path(), &line.replacen("eval", "eval --format json", 1));
        assert_eq!(
            again.ends(1, "\"holds\":false").results()[0]["inputs"],
            input["counterexample"]
        );
    }
}

#[test]
fn a_range_narrows_a_property_but_not_its_callers() {
    let folder =
        Folder::of(&format!("{FAILS}(FPCore prop_caller (y) :pre (<= 0 y 9) (prop_fails y))"));
    let run = folder.prove("a.fpcore --range prop_fails.x=-1..4");
    let refuted: Vec<_> = run.each("verdict").iter().map(|verdict| verdict == "refuted").collect();
    assert_eq!(refuted, [false, true]);
    assert_eq!(run.results()[0]["ranges"], json!(["prop_fails.x=-1..4"]));
    folder.prove("a.fpcore --range x=..4 --range y=0..4").ends(0, "y=0..4");
    folder.prove("a.fpcore::prop_fails --range x=7.1..7.1").ends(1, r#"{"x":"7.1"}"#);
    folder.run("prove a.fpcore --range x=0..1").ends(1, "with x=0..1");
    folder.prove("a.fpcore --range z=0..1").ends(2, "matches no input");
    folder.prove("a.fpcore --range x=2..1").ends(2, "above the high end");
    folder.prove("a.fpcore --range x=nan..1").ends(2, "not a finite number");
    folder.prove("a.fpcore --range x=1").ends(2, "NAME=LOW..HIGH");
}

#[test]
fn a_range_holds_every_element_of_a_tensor() {
    let folder = Folder::of("(FPCore prop_a ((A 2 2)) (< (+ (ref A 0 1) (ref A 1 1)) 3))");
    assert_eq!(folder.prove("a.fpcore --range A=0..1").status, 0);
    folder.prove("a.fpcore --range A=2..2").ends(1, r#"[["2.0","2.0"],["2.0","2.0"]]"#);
}

#[test]
fn shards_and_threads_do_not_change_the_results() {
    let text = format!("{HOLDS}{FAILS}(FPCore prop_c (x y) (< (sin x) (+ 0.99 (* y y))))");
    let folder = Folder::with(&[("a.fpcore", &text), ("b.fpcore", &text), ("c.fpcore", "(")]);
    for flags in [".", ". --first", ". --mode fuzz-only"] {
        let whole = folder.prove(flags);
        assert_eq!(folder.prove(&format!("{flags} --jobs 1")).timeless(), whole.timeless());
        let shards: Vec<_> =
            (1..=5).map(|i| folder.prove(&format!("{flags} --shard {i}/5"))).collect();
        let mut joined: Vec<_> = shards.iter().flat_map(|shard| shard.timeless()).collect();
        joined.sort_by_key(|result| (result["file"].to_string(), result["line"].as_u64()));
        assert_eq!(joined, whole.timeless());
        let errors = |run: &crate::Run| run.json()["errors"].as_array().unwrap().len();
        assert_eq!(shards.iter().map(errors).sum::<usize>(), errors(&whole));
        assert_eq!((shards[4].status, shards[4].results().len()), (0, 0));
    }
}

#[test]
fn an_explanation_comes_only_on_request() {
    let folder = Folder::of(HOLDS);
    assert!(folder.prove("a.fpcore").results()[0].get("explanation").is_none());
    let explained = folder.prove("a.fpcore --explain").results().remove(0);
    let first_line = explained["explanation"][0].as_str().unwrap();
    folder.run(&format!("prove a.fpcore --explain {QUICK}")).ends(0, first_line);
}

#[test]
fn wrong_usage_is_refused() {
    let folder = Folder::of(HOLDS);
    let flags = ["--jobs 0", "--shard 0/2", "--shard 3/2", "--effort -1", "--effort nan"];
    for flag in flags.into_iter().chain(["--timeout 0", "--timeout inf", "--samples x"]) {
        folder.run(&format!("prove a.fpcore {flag}")).ends(2, "invalid value");
    }
    folder.run("suggest a.fpcore --with-timeout 1").ends(2, "--with <COMMAND>");
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let folder = Folder::of(FAILS);
    assert!(!folder.run("prove a.fpcore").out.contains('\x1b'));
    folder.run("prove a.fpcore --color always").ends(1, "\x1b[");
}

#[test]
fn the_examples_hold() {
    let run = shell(&repository(), &format!("floatproof prove examples/ {QUICK}"));
    assert_eq!(run.ends(0, "28 properties in 11 files").err, "");
}
