//! Bugs in each language, held against edits of the source and against their emitted FPCore.

use serde_json::Value;

use crate::{Folder, QUICK};

/// Mutates with `--emit`, and checks that `prove` refutes just the files of caught mutants, each
/// at once by its example. It gives the results.
fn emitted(folder: &Folder, words: &str) -> Vec<Value> {
    let results = folder.mutate(&format!("{words} --emit out")).results();
    let manifest: Value = serde_json::from_str(&folder.read("out/manifest.json")).unwrap();
    let proved = folder.run("prove out --format json --mode fuzz-only --samples 50").json();
    assert_eq!(proved["errors"], Value::Array(Vec::new()));
    let mutants = manifest["mutants"].as_array().unwrap();
    assert!(manifest["version"] == 1 && !mutants.is_empty());
    for mutant in mutants {
        let file = format!("out/{}", mutant["emitted"].as_str().unwrap());
        let own = proved["results"].as_array().unwrap().iter().filter(|it| it["file"] == *file);
        let verdicts: Vec<_> = own.map(|it| it["verdict"].as_str().unwrap()).collect();
        let is_caught = mutant["verdict"] == "caught";
        assert!(
            !verdicts.is_empty() && verdicts.contains(&"refuted") == is_caught,
            "{mutant} {verdicts:?}"
        );
    }
    results
}

fn verdicts(results: &[Value], function: &str, kind: &str) -> Vec<String> {
    let own = results.iter().filter(|it| it["function"] == function && it["kind"] == kind);
    own.map(|it| it["verdict"].as_str().unwrap().into()).collect()
}

/// Makes each slip in the text of a file, where its span has the old text once, and checks that
/// `prove` refutes that just if `mutate` catches it.
fn agrees_with_edits(name: &str, text: &str) {
    let results = Folder::with(&[(name, text)])
        .mutate(&format!("{name} --kinds operator,comparison,constant"))
        .results();
    let (edits, mut expected) = (Folder::with(&[]), Vec::new());
    for (position, result) in results.iter().enumerate() {
        let (place, words) = (&result["place"], result["description"].as_str().unwrap());
        let [old, new] = [1, 3].map(|at| words.split('`').nth(at).unwrap());
        let [line, column] =
            ["line", "column"].map(|key| place[key].as_u64().unwrap() as usize - 1);
        let start = text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column;
        assert_eq!(place["expression"].as_str().unwrap().matches(old).count(), 1, "{result}");
        edits.write(
            format!("{position:02}/{name}"),
            text[..start].to_owned() + &text[start..].replacen(old, new, 1),
        );
        expected.push((words, result["verdict"] == "caught"));
    }
    let proved = edits.run(&format!("prove . --format json --no-replay {QUICK}")).each("verdict");
    let found =
        expected.iter().zip(proved).map(|((words, _), verdict)| (*words, verdict == "refuted"));
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert!([true, false].iter().all(|&caught| expected.iter().any(|it| it.1 == caught)));
}

/// The calls have constant arguments, `/` brings a check with it, and a comparison guards a loop.
#[test]
fn a_slip_acts_as_an_edit_of_the_source() {
    agrees_with_edits(
        "a.py",
        "
def f(x: float, n: int):
    total = 0.0
    for i in range(n):
        if i < 2:
            total += x * i
    return total

def prop_f(x: float):
    if 1 <= x <= 2:
        assert f(x, 3) >= x and f(1.0, 1) < 5
",
    );
    agrees_with_edits(
        "a.rs",
        "
fn f(x: f32, n: u8) -> f32 {
    let rest = n + 2;
    if rest < 4 { x * 2.0 } else { x }
}

fn prop_f(x: f32) -> bool { !(1.0..=2.0).contains(&x) || (f(x, 1) > x && f(1.0, 2) < 5.0) }
",
    );
    agrees_with_edits(
        "a.c",
        "
static double f(double x, int n) {
    if (n < 4) return x * 2;
    return n / 2;
}

int prop_f(double x) { return !(1 <= x && x <= 2) || (f(x, 1) > x && f(1, 4) < 9); }
",
    );
}

const CODE: &str = "
class Tank:
    def __init__(self, level: float):
        self.level = level

    def fill(self, amount: float):
        self.level = self.level + amount

def split(x: float):
    return x / 4, [x]

def halvings(x: float):
    while x > 1:
        x = x / 2
    return x

def unused(x: float):
    return x
";

const PROPERTIES: &str = "
from code_ import Tank, halvings, split

def is_usual(x):
    return 1 <= x <= 100

def prop_fills(level: float, amount: float):
    if is_usual(level) and is_usual(amount):
        tank = Tank(level)
        tank.fill(amount)
        assert tank.level > level

def prop_splits(x: float):
    if is_usual(x):
        assert split(-x)[1][0] == -x

def prop_halves(x: float):
    if is_usual(x):
        assert 0.5 < halvings(x) <= 1
";

#[test]
fn python_properties_reach_methods_tuples_and_loops_in_another_file() {
    let folder = Folder::with(&[("code_.py", CODE), ("checks.py", PROPERTIES)]);
    let results = emitted(&folder, "code_.py checks.py --kinds larger,negated --count 2");
    let passed: Vec<_> = results[..2].iter().map(|it| [&it["function"], &it["verdict"]]).collect();
    assert_eq!(passed, [["unused", "unreached"], ["is_usual", "skipped"]]);
    assert_eq!(verdicts(&results, "Tank.fill", "negated"), ["caught"]);
    assert_eq!(verdicts(&results, "Tank.fill", "larger"), ["survived"]);
    assert_eq!(verdicts(&results, "split", "larger"), ["caught"]);
    assert_eq!(verdicts(&results, "halvings", "negated"), ["caught"]);
    assert!(!folder.path().join("__pycache__").exists());

    let named =
        folder.mutate("checks.py::prop_splits code_.py::split checks.py::is_usual --count 1");
    assert_eq!(named.each("function"), ["is_usual", "split"]);
    assert_eq!(folder.mutate("checks.py::prop_halves --count 1").each("file"), ["code_.py"]);
}

#[test]
fn a_property_in_any_file_may_catch_a_mutant() {
    let property = |claim| {
        format!("from a import f\ndef prop_f(x: float):\n  if 1 <= x <= 2: assert {claim}\n")
    };
    let (weak, strong) = (property("f(x) > 0"), property("f(x) == x"));
    let folder =
        Folder::with(&[("a.py", "def f(x: float): return x"), ("b.py", &weak), ("c.py", &strong)]);
    assert_eq!(folder.mutate("b.py --kinds larger --count 1").each("verdict"), ["survived"]);
    assert_eq!(folder.mutate(". --kinds larger --count 1").each("verdict"), ["caught"]);
}

#[test]
fn rust_has_bands_on_fields_slices_and_integers() {
    let text = "
pub struct Gain { pub factor: f32 }
impl Gain { pub fn apply(&self, x: &mut f32) { *x *= self.factor; } }
pub fn total(all: &[f64]) -> f64 { all.iter().sum() }
pub fn ramp(step: u8, is_up: bool) -> f32 { f32::from(if is_up { step } else { step.wrapping_neg() }) }
fn prop_apply(gain: Gain, mut x: f32) {
    if (1.0..=2.0).contains(&gain.factor) && (1.0..=2.0).contains(&x) {
        gain.apply(&mut x);
        assert!(x >= 1.0);
    }
}
fn prop_total(a: f64, b: f64, c: f64) -> bool {
    ![a, b, c].iter().all(|it| (1.0..=2.0).contains(it)) || total(&[a, b, c]) > a
}
fn prop_ramp(step: u8, is_up: bool) -> bool { (0.0..256.0).contains(&ramp(step, is_up)) }
";
    let results =
        emitted(&Folder::with(&[("a.rs", text)]), "a.rs --kinds negated,smaller --count 4");
    for function in ["Gain::apply", "total", "ramp"] {
        assert_eq!(verdicts(&results, function, "negated"), ["caught"; 2], "{function}");
    }
    assert_eq!(verdicts(&results, "total", "smaller"), ["survived"; 2]);
    let band = &results.last().unwrap()["band"];
    let [low, high] = ["low", "high"].map(|end| band[end].as_str().unwrap().parse::<u8>().unwrap());
    assert_eq!((&band["input"], high - low), (&"step".into(), 2));
}

#[test]
fn c_has_bugs_in_what_is_stored_through_a_pointer() {
    let header = "static inline void scale(const float v[2], float k, float out[2]) {
        out[0] = v[0] * k; out[1] = v[1] * k; }";
    let checks = "#include \"v.h\"
        int prop_scale(float a, float k) {
            if (!(1 <= a && a <= 2 && 1 <= k && k <= 2)) return 1;
            float v[2] = {a, a}, out[2];
            scale(v, k, out);
            return out[1] >= a;
        }";
    let folder = Folder::with(&[("v.h", header), ("checks.c", checks)]);
    let results = emitted(&folder, "checks.c --kinds negated,larger,operator --count 6");
    assert_eq!(verdicts(&results, "scale", "negated"), ["caught"; 2]);
    assert_eq!(verdicts(&results, "scale", "larger"), ["survived"; 2]);
    assert_eq!(verdicts(&results, "scale", "operator"), ["survived", "caught"]);
}

#[test]
fn a_change_to_a_global_is_never_harmless() {
    let text = "static int calls;
        double f(double x) { calls = calls > 0; return x; }
        int prop_f(double x) { return f(x) == x; }";
    let run = Folder::with(&[("a.c", text)]).mutate("a.c --kinds constant");
    assert_eq!(run.fates(), ["`0` becomes `1`: undecided"]);
}

#[test]
fn every_form_of_fpcore_is_written_back_with_its_meaning() {
    let text = "(FPCore half (x) :precision binary16 :round toZero (/ x 3))
(FPCore f ((v n) (! :precision integer k)) :precision binary32 :pre (<= 1 k 3)
  (let ([a (half (ref v 0))] [b (digits 3 -1 2)])
    (tensor* ([i n]) ([s a (+ s (ref v i))] [t 0 (* s b)])
      (+ (while (< j k) ([j 0 (+ j 1)] [p t (- j)] [q PI p]) q)
         (for* ([r 2] [c k]) ([u 1/3 (+ u r)] [w 0 (! :precision binary64 (+ w u))]) (+ w c))))))
(FPCore prop_f (x) :precision binary32 :pre (<= 1 x 2) (> (ref (f (array x 2) 2) 1) 1))";
    let folder = Folder::of(text);
    let results = emitted(&folder, "a.fpcore::f --kinds negated,larger --count 2");
    let value = |target: String| {
        ["[1.1,2,3] 1", "[7.3] 3"]
            .map(|inputs| folder.run(&format!("eval {target} {inputs}")).ends(0, "[").out.clone())
    };
    let file = results[0]["emitted"].as_str().unwrap();
    assert_eq!(value(format!("{file}::f_original")), value("a.fpcore::f".into()));
}

#[test]
fn a_bug_that_a_propertys_own_objects_expose_is_not_harmless() {
    let account = "class Account:\n    def __init__(self, rate: float):\n        self.balance = 0.0\n    \
                   def fee(self) -> float:\n        return self.balance * 0.02\n\n\
                   def prop_fee(v: float):\n    a = Account(0.1)\n    a.balance = abs(v)\n    \
                   assert a.fee() >= 0\n";
    let aliased = "double g(double *a, double *b) { *a = 0; *b = 1; return *a * 4; }\n\
                   int prop_g(double x) { return g(&x, &x) >= 0; }\n";
    let folder = Folder::with(&[("a.py", account), ("a.c", aliased)]);
    for target in ["a.py::Account.fee", "a.c::g"] {
        let verdicts = folder.mutate(&format!("{target} --kinds constant")).each("verdict");
        let has = |verdict: &str| verdicts.iter().any(|it| it == verdict);
        assert!(has("undecided") && !has("harmless"), "{verdicts:?}");
    }
}
