//! `mutate`: its outcomes, its bugs, and how a run is put together.

mod languages;

use serde_json::{Value, json};

use crate::{Folder, Run};

const LINE: &str = "(FPCore f (x) :pre (<= 1 x 3) (+ (* 2 x) 1))\n";
const EXACT: &str = "(FPCore prop_exact (x) :pre (<= 1 x 3) (== (f x) (+ (* 2 x) 1)))\n";
const SIGN: &str = "(FPCore prop_sign (x) :pre (<= 1 x 3) (> (f x) 0))\n";

impl Folder {
    fn mutate(&self, words: &str) -> Run {
        self.run(&format!("mutate --format json --samples 500 {words}"))
    }
}

impl Run {
    /// Each mutant's description and verdict.
    fn fates(&self) -> Vec<String> {
        let fate = |it: &Value| {
            Some(format!("{}: {}", it["description"].as_str()?, it["verdict"].as_str()?))
        };
        self.results().iter().filter_map(fate).collect()
    }
}

fn number(text: &Value) -> f64 {
    text.as_str().unwrap().parse().unwrap()
}

#[test]
fn every_kind_is_caught_in_its_band_by_an_exact_property() {
    let run = Folder::of(&[LINE, EXACT].concat()).mutate("a.fpcore --band 1,0.001 --count 13");
    let results = run.ends(0, "").results();
    assert_eq!(run.each("verdict"), ["caught"; 13]);
    let mut kinds = run.each("kind");
    kinds.dedup();
    assert_eq!(
        kinds,
        ["larger", "smaller", "negated", "offset", "clamped", "operator", "constant"]
    );
    for result in results.iter().filter(|it| !it["band"].is_null()) {
        let [low, high] = ["low", "high"].map(|end| number(&result["band"][end]));
        let (x, width) = (number(&result["counterexample"]["x"]), result["band"]["width"].as_f64());
        assert!(1.0 <= low && low <= x && x <= high && high <= 3.0, "{result}");
        assert!(((high - low) / 2.0 * 100.0 / width.unwrap() - 1.0).abs() < 0.02, "{result}");
        assert_eq!(result["property"], "prop_exact");
    }
}

#[test]
fn a_survivor_has_both_values_and_fails_the_run() {
    let run = Folder::of(&[LINE, SIGN].concat()).mutate("a.fpcore --count 8");
    for (kind, factor, offset) in
        [("larger", 1.05, 0.0), ("smaller", 0.95, 0.0), ("offset", 1.0, 0.01)]
    {
        let result = run.ends(1, "").results().into_iter().find(|it| it["kind"] == kind).unwrap();
        let (difference, original) =
            (&result["difference"], number(&result["difference"]["original"]));
        assert_eq!([&result["verdict"], &result["properties"]], ["survived", "proved"]);
        assert_eq!(original, 2.0 * number(&difference["inputs"]["x"]) + 1.0);
        assert_eq!(number(&difference["mutant"]), original * factor + offset);
    }
}

#[test]
fn harmless_needs_a_proof_for_all_that_the_function_covers() {
    let text = |pre| {
        format!(
            "(FPCore f (x) {pre} (if (< x 50) x 0)) (FPCore prop_f (x) :pre (<= 0 x 1) (== (f x) x))"
        )
    };
    let fate = |pre, flags| {
        Folder::of(&text(pre))
            .mutate(&format!("a.fpcore --kinds comparison {flags}"))
            .fates()
            .remove(0)
    };
    assert_eq!(fate(":pre (<= 0 x 1)", ""), "`<` becomes `<=`: harmless");
    assert_eq!(fate("", ""), "`<` becomes `<=`: survived");
    assert_eq!(fate(":pre (<= 0 x 1)", "--effort 0"), "`<` becomes `<=`: undecided");
    assert_eq!(fate("", "--range x=0..1"), "`<` becomes `<=`: harmless");
}

#[test]
fn a_blind_sampler_misses_narrow_bands_that_aiming_finds() {
    let folder = Folder::of(&[LINE, SIGN].concat());
    let verdicts = |flags| {
        folder
            .mutate(&format!("a.fpcore --kinds negated --band 0.001 --count 3 {flags}"))
            .each("verdict")
    };
    assert_eq!(verdicts("--mode fuzz-only"), ["survived"; 3]);
    assert_eq!(verdicts("--effort 0"), ["caught"; 3]);
}

#[test]
fn a_property_that_already_fails_is_reported_and_catches_nothing() {
    let wrong = "(FPCore prop_wrong (x) :pre (<= 1 x 3) (== (f x) 4))";
    let run = Folder::of(&[LINE, SIGN, wrong].concat()).mutate("a.fpcore --kinds larger --count 1");
    assert_eq!(run.ends(1, "prop_wrong").each("verdict"), ["refuted", "survived"]);

    // Only the aim at the clamped end finds that this one fails.
    let late = "(FPCore prop_late (x) :pre (<= 1 x 3) (or (not (< 1.0101 x 1.0102)) (< (f x) 0)))";
    let run =
        Folder::of(&[LINE, SIGN, late].concat()).mutate("a.fpcore --kinds clamped  --effort 0");
    assert!(
        run.ends(1, "`prop_late`").fates().iter().all(|fate| fate.ends_with("survived")),
        "{run:?}"
    );
}

#[test]
fn mutants_that_never_end_do_not_hang_the_run() {
    let text = "(FPCore f (x) :pre (<= 1 x 4) (while (< y 8) ([y x (* y 2)]) y))
        (FPCore g (x) :pre (<= 1 x 4) (while (< y 8) ([y x (+ y 1)]) y))
        (FPCore prop_large (x) :pre (<= 1 x 4) (and (>= (f x) 8) (>= (g x) 8)))";
    let run = Folder::of(text).mutate("a.fpcore --kinds operator");
    assert_eq!(run.fates(), ["`*` becomes `/`: caught", "`+` becomes `-`: undecided"]);
    run.ends(0, "`prop_large` never ends at x = 1.0").ends(0, "`prop_large` does not finish at");
}

#[test]
fn a_result_says_when_the_time_ran_out() {
    let run = Folder::of(&[LINE, SIGN].concat()).mutate("a.fpcore --count 1 --timeout 1e-9");
    let result = &run.results()[0];
    assert_eq!([&result["properties"], &result["timed_out"]], [&json!("tested"), &json!(true)]);
}

#[test]
fn an_id_names_one_bug_whatever_else_is_asked() {
    let folder = Folder::of(&[LINE, SIGN].concat());
    let bugs = |flags: &str| {
        let run = folder.mutate(&format!("a.fpcore --effort 0 {flags}"));
        run.each("id").into_iter().zip(run.each("description")).collect::<Vec<_>>()
    };
    let (few, many) = (bugs("--kinds offset,constant --count 4"), bugs("--band 0.1,1 --count 24"));
    assert!(few.len() == 4 && few.iter().all(|bug| many.contains(bug)), "{few:?} {many:?}");
    assert_ne!(bugs("--kinds offset --count 1 --seed 1")[0], few[0]);
}

#[test]
fn threads_and_shards_change_nothing() {
    let unused = "(FPCore g (x) x) (FPCore prop_false (x) (< x x))";
    let folder = Folder::with(&[
        ("a.fpcore", &[LINE, SIGN, unused].concat()),
        ("b.fpcore", &[LINE, EXACT].concat()),
    ]);
    let whole = folder.mutate(". --count 5 --jobs 1");
    assert_eq!(whole.each("verdict")[..2], ["refuted", "unreached"]);
    assert_eq!(whole.timeless(), folder.mutate(". --count 5 --jobs 3").timeless());
    (1..=3).for_each(|at| drop(folder.mutate(&format!(". --count 5 --shard {at}/3 -o {at}.json"))));
    let merged = folder.run("merge 3.json 1.json 2.json --format json");
    assert_eq!((merged.status, merged.timeless()), (1, whole.timeless()));
}

#[test]
fn survivors_are_annotated_at_their_source() {
    let folder = Folder::of(&["(FPCore f (x)\n  (+ x 20))\n", SIGN].concat());
    let format =
        |name| folder.run(&format!("mutate a.fpcore --kinds operator,constant --format {name}"));
    let github = format("github");
    github.ends(
        1,
        "::error file=a.fpcore,line=2,col=8,endColumn=10,title=floatproof mutant (survived)",
    );
    assert_eq!(github.out.matches("::error").count(), 1);
    let sarif = format("sarif").json();
    let region = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!(*region, json!({"startLine": 2, "startColumn": 8, "endColumn": 10}));
    format("junit").ends(1, r#"tests="2" failures="1""#);
    format("text").ends(1, "2 mutants of 1 function: 1 caught, 1 survived; score 50%");
}

#[test]
fn bad_requests_are_refused() {
    let folder = Folder::with(&[
        ("a.fpcore", &[LINE, SIGN].concat()),
        ("b.fpcore", LINE),
        ("c.fpcore", "(FPCore"),
    ]);
    folder.mutate("a.fpcore --band 2").ends(2, "from 0.001 to 1");
    folder.mutate("a.fpcore --kinds big").ends(2, "expected some of larger");
    folder.mutate("a.fpcore::g").ends(2, "no function is named `g`");
    folder.mutate("a.fpcore --emit b.fpcore").ends(2, "cannot make this folder");
    folder.mutate("a.fpcore --count 1 --range z=0..1").ends(2, "matches no input");
    folder.mutate("b.fpcore").ends(2, "no property was found");
    assert_eq!(folder.mutate("c.fpcore a.fpcore --count 1").ends(2, "c.fpcore").fates().len(), 1);
}
