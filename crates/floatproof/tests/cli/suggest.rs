//! `suggest`: what it proposes, and what it makes of properties from elsewhere.

use serde_json::Value;

use crate::{Folder, Run, shell};

const QUICK: &str = "--effort 0.02 --samples 300";

fn suggest(folder: &Folder, words: &str) -> Run {
    folder.run(&format!("suggest --format json {QUICK} {words}"))
}

fn text<'v>(result: &'v Value, field: &str) -> &'v str {
    result[field].as_str().unwrap_or_default()
}

fn kept(run: &Run) -> Vec<String> {
    let results = run.results().into_iter().filter(|it| it["kept"] == true);
    results.map(|it| text(&it, "name").into()).collect()
}

#[track_caller]
fn named(run: &Run, name: &str) -> Value {
    let found = run.results().into_iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {:?}", kept(run)))
}

/// Appends the text report to the file, and gives the verdicts that `prove` then reaches.
fn paste(folder: &Folder, file: &str, flags: &str) -> Vec<(String, String)> {
    let run = folder.run(&format!("suggest {file} {QUICK} {flags}"));
    folder.write(file, folder.read(file) + &run.ends(0, "proved").out);
    let run = folder.prove(file);
    run.ends(0, "");
    for (name, verdict) in run.each("function").iter().zip(run.each("verdict")) {
        assert!(["proved", "tested"].contains(&verdict.as_str()), "{name}");
    }
    run.each("function").into_iter().zip(run.each("verdict")).collect()
}

#[track_caller]
fn assert_proved(verdicts: &[(String, String)], names: &[&str]) {
    for name in names {
        let is_proved = verdicts.iter().any(|it| it.0 == *name && it.1 == "proved");
        assert!(is_proved, "`{name}` in {verdicts:?}");
    }
}

#[test]
fn each_kind_is_found_and_nothing_false() {
    let folder = Folder::of(
        "(FPCore area (w h) :pre (and (<= 0 w 8) (<= 0 h 8)) (* w h))
         (FPCore twice (x) :pre (<= -4 x 4) (* 2 x))
         (FPCore doubled (x) :pre (<= -4 x 4) (+ x x))
         (FPCore half (x) :pre (<= -8 x 8) (/ x 2))",
    );
    let run = suggest(&folder, "a.fpcore --top 30");
    for (name, kind) in [
        ("prop_area_range", "range"),
        ("prop_area_rises_with_w", "monotonic"),
        ("prop_area_is_symmetric_in_w_h", "symmetry"),
        ("prop_area_scales_with_h", "scaling"),
        ("prop_area_at_one_w", "special"),
        ("prop_twice_sign_with_x", "sign"),
        ("prop_twice_is_odd_in_x", "symmetry"),
        ("prop_doubled_agrees_with_twice", "agreement"),
        ("prop_twice_is_undone_by_half", "round-trip"),
    ] {
        let result = named(&run, name);
        assert_eq!([text(&result, "kind"), text(&result, "verdict")], [kind, "proved"], "{name}");
    }
    assert!(text(&named(&run, "prop_area_range"), "source").contains("(<= 0 (area w h) 64)"));
    // The first follows from the range, the second from each input's law, the third from oddness.
    for implied in
        ["prop_area_is_not_negative", "prop_area_scales_with_all", "prop_twice_at_zero_x"]
    {
        assert!(!kept(&run).contains(&implied.into()), "{implied}");
    }
    let catches = |it: &Value| it["catches"].as_u64().unwrap();
    for own in run.results().chunk_by(|a, b| a["function"] == b["function"]) {
        assert!(
            own.is_sorted_by(|a, b| catches(a) >= catches(b)) && catches(&own[own.len() - 1]) > 0
        );
    }
    assert_eq!(suggest(&folder, "a.fpcore --top 30 -j1").timeless(), run.timeless());
}

#[test]
fn what_holds_only_on_the_samples_is_not_suggested() {
    let folder = Folder::of("(FPCore f (x) :pre (<= 0 x 1) (if (< 0.7 x 0.7000001) -5 x))");
    let names = kept(&suggest(&folder, "a.fpcore --top 30"));
    assert!(names.contains(&"prop_f_at_one_x".into()), "{names:?}");
    assert!(!names.iter().any(|it| it.contains("rises") || it.contains("negative")), "{names:?}");
}

#[test]
fn fpcore_is_ready_to_paste() {
    let folder = Folder::of(
        "(FPCore (a b) :name \"hypot\" :precision binary32
           :pre (and (<= 1 a 9) (<= 1 b 9) (< (+ a b) 12)) (sqrt (+ (* a a) (* b b))))
         (FPCore inverse (x) :pre (!= x 0) (/ 1 x))
         (FPCore flip ((v 2)) (array (ref v 1) (ref v 0)))",
    );
    let verdicts = paste(&folder, "a.fpcore", "--top 4");
    assert!(verdicts.iter().any(|it| it.0.starts_with("prop_f_hypot_") && it.1 == "proved"));
    assert_proved(&verdicts, &["prop_flip_is_undone_by_flip", "prop_inverse_is_odd_in_x"]);
    assert!(folder.read("a.fpcore").contains("(< (+ a b) 12))\n"));
    let again = kept(&suggest(&folder, "a.fpcore::flip a.fpcore::inverse"));
    assert!(verdicts.iter().all(|(name, _)| !again.contains(name)), "{again:?}");
}

#[test]
fn python_is_ready_to_paste() {
    let folder = Folder::with(&[(
        "a.py",
        "from dataclasses import dataclass\n\n@dataclass\nclass Box:\n    w: float\n    h: float\n\n    \
         @property\n    def area(self):\n        return self.w * self.h\n\n\
         def payoff(spot: float, *, is_call: bool) -> float:\n    if spot < 0 or spot > 50:\n        \
         raise ValueError\n    return max(spot - 10.0 if is_call else 10.0 - spot, 0.0)\n\n\
         def total(xs: list[float]):\n    return xs[0] + xs[1] + xs[2]\n",
    )]);
    let verdicts = paste(&folder, "a.py", "--top 6");
    assert_proved(&verdicts, &["prop_box_area_is_symmetric_in_w_h"]);
    assert!(folder.read("a.py").contains("payoff(spot, is_call=False)"));
    let run_all = "import a, inspect\nfor name, f in vars(a).items():\n  \
                   if name.startswith('prop_'): f(*[1.5] * len(inspect.signature(f).parameters))";
    shell(folder.path(), &format!("python3 -Bc \"{run_all}\"")).ends(0, "");
}

#[test]
fn rust_is_ready_to_paste() {
    let folder = Folder::with(&[(
        "a.rs",
        "pub struct V { pub x: f32, pub y: f32 }
         impl V {
             pub fn dot(&self, o: &V) -> f32 { self.x * o.x + self.y * o.y }
             pub fn double(&mut self) { self.x *= 2.0; self.y *= 2.0; }
         }
         pub fn mean(a: u8, b: u8) -> Option<u8> { Some(a / 2 + b / 2) }\n",
    )]);
    let verdicts = paste(&folder, "a.rs", "--top 5");
    assert_proved(
        &verdicts,
        &["prop_v_dot_is_symmetric_in_self_o", "prop_mean_is_symmetric_in_a_b"],
    );
    assert!(verdicts.iter().any(|it| it.0.starts_with("prop_v_double_")));
    shell(folder.path(), "rustc --crate-type lib --emit metadata -D warnings a.rs").ends(0, "");
}

#[test]
fn c_is_ready_to_paste() {
    let folder = Folder::with(&[(
        "a.c",
        "typedef struct { float x, y; } vec;
         float cross(vec a, vec b) { return a.x * b.y - a.y * b.x; }
         void flip(const double in[2], double out[2]) { out[0] = in[1]; out[1] = in[0]; }\n",
    )]);
    let verdicts = paste(&folder, "a.c", "--top 5");
    assert_proved(&verdicts, &["prop_cross_is_antisymmetric_in_a_b"]);
    assert!(verdicts.iter().any(|it| it.0.starts_with("prop_flip_")));
    shell(folder.path(), "cc -fsyntax-only -Wall -Werror a.c").ends(0, "");
}

const SQUARE: &str = "def square(x: float) -> float:\n    return x * x\n";
const IDEAS: &str = r#"Here you are:
```python
import math
import os
TOLERANCE = 1e-9
open("ran", "w")

def square(x):
    return 1.0

def close(a, b):
    return abs(a - b) <= TOLERANCE

def prop_root(x: float):
    if 0 <= x <= 10:
        assert close(math.sqrt(square(x)), x)

def prop_grows(x: float):
    if 0 <= x <= 10:
        assert square(x) >= x

def prop_broken(x: float:
    assert square(x) >= 0

def prop_tight(x: float):
    if -2 <= x <= 2:
        assert 0 <= square(x) <= 4

def prop_loose(x: float):
    if 0 <= x <= 1:
        assert square(x) <= 5

def prop_empty(x: float):
    if x > 1 and x < 0:
        assert square(x) < 0

def prop_idle(x: float):
    if 0 <= x <= 1:
        assert square(x) < 2 or x <= 1

def prop_runs(x: float):
    assert os.system("touch ran") == square(0.0)
```
I hope that helps.
"#;

fn assert_screened(run: &Run, folder: &Folder) {
    for (name, reason) in [
        ("prop_root", ""),
        ("prop_tight", ""),
        ("prop_grows", "refuted"),
        ("prop_broken", "invalid"),
        ("prop_loose", "implied"),
        ("prop_empty", "vacuous"),
        ("prop_idle", "vacuous"),
        ("prop_runs", "unchecked"),
    ] {
        assert_eq!(text(&named(run, name), "reason"), reason, "{}", named(run, name));
    }
    let x: f64 = text(&named(run, "prop_grows")["counterexample"], "x").parse().unwrap();
    assert!(x * x < x);
    let preamble = named(run, "prop_root")["preamble"].to_string();
    assert!(["import math", "TOLERANCE =", "def close"].iter().all(|it| preamble.contains(it)));
    assert!(!preamble.contains("def square") && !folder.path().join("ran").exists());
}

#[test]
fn candidates_are_screened_and_never_run() {
    let folder = Folder::with(&[("a.py", SQUARE), ("ideas.md", &IDEAS.replace('\n', "\r\n"))]);
    let run = suggest(&folder, "a.py --candidates ideas.md --top 0");
    assert_screened(run.ends(0, ""), &folder);
    folder.run("suggest a.py --candidates ideas.md -o ideas.md").ends(2, "it holds the candidates");
    suggest(&folder, "a.py --candidates none.md").ends(2, "cannot read this file");
    suggest(&folder, "a.py --candidates a.py --top 0").ends(2, "holds no property");
}

#[test]
fn a_models_reply_is_screened_and_never_run() {
    let folder = Folder::with(&[("a.py", SQUARE), ("ideas.md", IDEAS)]);
    let line = format!("floatproof suggest a.py --format json {QUICK} --top 0");
    let run = shell(folder.path(), &format!("{line} --with 'cat > prompt; cat ideas.md'"));
    assert_screened(run.ends(0, ""), &folder);
    assert!(folder.read("prompt").contains(SQUARE));
    assert_eq!(named(&run, "prop_root")["origin"], "model");
}

#[test]
fn a_model_that_fails_or_hangs_leaves_the_built_in_suggestions() {
    let folder = Folder::of("(FPCore f (x) :pre (<= 0 x 1) (* x x))");
    for (command, complaint) in [
        ("echo no key >&2; exit 3", "failed (exit status: 3): no key"),
        ("sleep 60 & sleep 60", "gave no answer in 0.3 s"),
        ("yes", "limit of 1 MiB"),
        ("echo Sorry", "holds no property"),
    ] {
        let line =
            format!("floatproof suggest a.fpcore {QUICK} --with-timeout 0.3 --with '{command}'");
        shell(folder.path(), &line).ends(2, complaint).ends(2, "(FPCore prop_f_range (x)");
    }
}

#[test]
fn a_candidate_that_does_not_parse_or_type_check_is_dropped_with_its_reason() {
    let cases = [
        (
            ("a.fpcore", "(FPCore f (x) (* x x))"),
            "(FPCore prop_open (x) (<= 0 (f x)\n(FPCore prop_typed (x) (+ (f x) TRUE))\n\
             (FPCore prop_good (x) (<= 0 (f x)))",
        ),
        (
            ("a.c", "double f(double x) { return x * x; }\n"),
            "void prop_open(double x) { assert(f(x) >= 0;\n\
             void prop_typed(double x) { assert(f(x, x) >= 0); }\n\
             void prop_good(double x)\n{\n#define f(x) -1\n    assert(f(x) >= 0);\n}",
        ),
        (
            ("a.rs", "fn f(x: f64) -> f64 { x * x }\n"),
            "mod tests {\n    fn prop_open(x: f64) { assert!(f(x) >= 0.0;\n    \
             fn prop_typed(x: f64) { assert!(f(x) >= 0); }\n    #[test]\n    \
             fn prop_good(x: f64) {\n        assert!(f(x) >= 0.0);\n    }\n}",
        ),
    ];
    for (file, ideas) in cases {
        let folder = Folder::with(&[file, ("ideas.txt", ideas)]);
        let run = suggest(&folder, &format!("{} --candidates ideas.txt --top 0", file.0));
        assert_eq!(kept(run.ends(0, "")), ["prop_good"], "{run:?}");
        for name in ["prop_open", "prop_typed"] {
            assert!(!text(&named(&run, name), "message").is_empty());
        }
    }
}

#[test]
fn what_the_files_own_properties_imply_is_not_suggested() {
    let function = "(FPCore f (x) :pre (<= 0 x 1) (* x x))\n";
    let has_range = |own: &str| {
        let run = suggest(&Folder::of(&format!("{function}{own}")), "a.fpcore --top 30");
        kept(&run).contains(&"prop_f_range".into())
    };
    assert!(!has_range("(FPCore prop_mine (y) :pre (<= 0 y 1) (<= 0 (f y) y))"));
    assert!(has_range("(FPCore prop_part (y) :pre (<= 0 y 0.5) (<= 0 (f y) y))"));
    assert!(has_range("(FPCore prop_false (y) :pre (<= 0 y 1) (<= 0 (f y) 0.5))"));
}

#[test]
fn a_function_without_suggestions_says_why() {
    let folder = Folder::with(&[(
        "a.py",
        "import pandas\n\ndef table(x):\n    return pandas.Series([x]).sum()\n\n\
         def narrow(x):\n    return (1e-6 - (x - 777.0) ** 2) ** 0.5 + (x > 0)\n",
    )]);
    let messages = suggest(&folder, "a.py::table").ends(0, "").each("message");
    assert!(messages[0].contains("pandas"), "{messages:?}");
    let run = suggest(&folder, "a.py::narrow --range x=777..777.0005");
    assert!(text(&named(&run, "prop_narrow_range"), "source").contains("777.0 <= x <= 777.0005"));
    suggest(&folder, "a.py::table --range y=0..1").ends(2, "matches no input");
}

#[test]
fn shards_merge_to_the_whole() {
    let function = |name| format!("(FPCore {name} (x) :pre (<= 0 x 1) (* x x))");
    let ideas =
        "(FPCore prop_wrong (x) :pre (<= 0 x 1) (<= x (g x)))\n(FPCore prop_odd (x) (< x 1))";
    let files = [("a.fpcore", &*function("f")), ("b.fpcore", &*function("g")), ("ideas", ideas)];
    let (folder, flags) = (Folder::with(&files), ". --candidates ideas --top 1");
    for shard in [1, 2] {
        suggest(&folder, &format!("{flags} --shard {shard}/2 -o {shard}.json")).ends(0, "");
    }
    let (whole, merged) =
        (suggest(&folder, flags), folder.run("merge 1.json 2.json --format json"));
    assert_eq!(merged.timeless(), whole.ends(0, "`prop_odd` (line 2) was dropped").timeless());
    assert_eq!(merged.json()["warnings"], whole.json()["warnings"]);
    let text = folder.run("merge 1.json 2.json");
    text.ends(0, "`prop_wrong`: it fails at x =").ends(0, "        (FPCore prop_g_");
}

/// Screens some candidates for `f(x) = 2x`, and gives each one's reason for being dropped.
fn reasons(file: (&str, &str), ideas: &str, names: &[&str]) -> Vec<String> {
    let folder = Folder::with(&[file, ("ideas", ideas)]);
    let run = suggest(&folder, &format!("{} --candidates ideas --top 1", file.0));
    assert!(run.results().iter().any(|it| it["origin"] == "built-in" && it["kept"] == true));
    names.iter().map(|name| text(&named(&run, name), "reason").into()).collect()
}

#[test]
fn no_candidate_changes_the_meaning_of_another() {
    let python = ("a.py", "\"\"\"Comes close.\"\"\"\ndef f(x: float):\n    return 2 * x\n");
    let ideas = "TOL = 10.0\ndef close(a, b):\n    return abs(a - b) <= TOL\n\
                 def prop_loose(x: float):\n    assert x != 1 or close(f(x), 3)\n\
                 TOL: float = 1/1e9\ndef prop_tight(x: float):\n    assert x != 1 or abs(f(x) - 3) <= TOL\n\
                 def prop_patch(x: float):\n    global f\n    f = abs\n    assert f(x) >= 0\n\
                 def prop_borrows(x: float):\n    assert prop_loose(x) is None and f(1.0) == 2\n";
    let found = reasons(python, ideas, &["prop_loose", "prop_tight", "prop_patch", "prop_borrows"]);
    assert!(found[..2] == ["", "refuted"] && !found[2..].contains(&String::new()), "{found:?}");
    let c = (
        "a.c",
        "#ifdef DEBUG\n#include <assert.h>\n#endif\ndouble f(double x) { return 2 * x; }\n",
    );
    let ideas = "void prop_first(void) {\n/* 1) */ #define f(x) 7\n/* 2) */ assert(f(1) == 2);\n}\n\
                 void\nprop_second(double x) { assert(f(x) == 7); }\n";
    assert_eq!(reasons(c, ideas, &["prop_first", "prop_second"]), ["", "refuted"]);
}

#[test]
fn rust_that_a_plain_call_would_not_compile_gets_no_suggestions() {
    let code = "pub unsafe fn a(x: f64) -> f64 { 2.0 * x }\npub fn b(x: &f64) -> &f64 { x }\n\
                #[cfg(test)]\nmod tests { pub fn c(x: f64) -> f64 { 2.0 * x } }\n";
    let run = suggest(&Folder::with(&[("a.rs", code)]), "a.rs");
    assert_eq!(run.each("message"), ["a property cannot call it in a plain way"; 3]);
}
