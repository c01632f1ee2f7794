//! `scan` on Python, where most functions state no domain.

use serde_json::Value;

use crate::scan::{QUICK, refuted};
use crate::{Folder, Run};

fn scan(source: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("a.py", &format!("import math\n{source}"))]);
    folder.run(&format!("{QUICK} --format json a.py {flags}"))
}

/// Each finding as `function check`, in order.
fn found(run: &Run) -> Vec<String> {
    let name = |it: &Value| format!("{} {}", it["function"], it["check"]).replace('"', "");
    refuted(run).iter().map(name).collect()
}

const CALLERS_ERRORS: &str = "
def reynolds(rho: float, v: float, d: float, mu: float) -> float:
    return rho * v * d / mu
def speed(height: float) -> float:
    return math.sqrt(19.6 * height)
def level(power: float) -> float:
    return 10 * math.log10(power)
def ratio(fraction: float) -> float:
    return fraction / (1 - fraction)
def area(width: float | None = None, height: float | None = None) -> float:
    return width * height
def square(x: float) -> float:
    return x * x
";

#[test]
fn a_callers_error_is_only_counted() {
    let run = scan(CALLERS_ERRORS, "");
    assert_eq!((run.status, found(&run)), (0, vec![]));
    let dismissed = found(&scan(CALLERS_ERRORS, "--show-dismissed"));
    for function in ["reynolds", "speed", "level", "ratio", "area"] {
        assert!(dismissed.contains(&format!("{function} exception")), "{dismissed:?}");
    }
}

#[test]
fn a_stated_domain_makes_a_pole_real() {
    let source = "def f(x: float):\n    return 1 / (x - 1)\n";
    assert_eq!(found(&scan(source, "--range x=0.5..1.5")), ["f exception"]);
    let run = scan(source, "--range x=2..3 --checks finite,exception");
    assert_eq!(run.each("verdict"), ["proved", "proved"]);
    let guarded = "def f(x: float):\n    if x < 0:\n        raise ValueError\n    return 1 / x\n";
    assert_eq!(found(&scan(guarded, "")), ["f exception"]);
    let run = scan(&guarded.replace("x < 0", "x <= 0"), "--checks exception");
    assert_eq!(run.each("verdict"), ["proved"]);
}

#[test]
fn extreme_inputs_count_only_on_request() {
    let source = "def norm(x: float, y: float):\n    return math.sqrt(x * x + y * y)\n";
    let run = scan(source, "--checks finite");
    assert_eq!((run.status, run.results().len()), (0, 0));
    assert_eq!(run.json()["dismissed"][0]["extreme"], true);
    let run = scan(source, "--checks finite --extreme");
    assert_eq!(found(&run), ["norm finite"]);
    assert!(run.ends(1, "math.hypot(x, y)").results()[0]["fix"]["verified"] == true);
}

#[test]
fn what_is_worth_a_fix_is_found_and_reproduces() {
    let source = "
def sinc(x: float):
    return math.sin(x) / x
def logistic(x: float):
    return 1 / (1 + math.exp(-x))
def angle(a: float, b: float, c: float, d: float):
    if a == b == 0 or c == d == 0:
        raise ValueError('no direction')
    return math.acos((a * c + b * d) / (math.hypot(a, b) * math.hypot(c, d)))
def grade(x: float):
    if x < 50:
        slope = 1.0
    elif x > 50:
        slope = 2.0
    return slope * x
def growth(rate: float):
    return math.log(1 + rate)
def digits(n: int):
    count = 0
    while n != 0:
        n //= 10
        count += 1
    return count
";
    let expected = ["sinc", "logistic", "angle", "grade"].map(|it| format!("{it} exception"));
    let others = ["growth accuracy".to_owned(), "digits termination".into()];
    assert_eq!(found(&scan(source, "")), [&expected[..], &others].concat());
    let run = scan(source, "--replay --checks exception,accuracy");
    let replayed: Vec<_> = refuted(&run).iter().map(|it| it["replayed"].clone()).collect();
    assert_eq!(replayed, ["cpython"; 5]);
}

#[test]
fn one_cause_in_an_imported_file_is_one_finding() {
    let caller = "from core import sinc\ndef window(x: float):\n    return sinc(x) * 2\n";
    let core = "import math\ndef sinc(x: float):\n    return math.sin(x) / x\n";
    let folder = Folder::with(&[("a.py", caller), ("b.py", caller), ("core.py", core)]);
    let run = |paths| folder.run(&format!("{QUICK} --format json --checks exception {paths}"));
    assert_eq!(found(&run(".")), ["sinc exception"]);
    let outside = refuted(&run("a.py b.py"));
    assert_eq!((outside.len(), &outside[0]["blame"]["file"]), (1, &"core.py".into()));
}

#[test]
fn docstrings_acknowledge_and_strings_do_not() {
    let function = |line| format!("def f(x: float):\n    {line}\n    return math.sin(x) / x\n");
    let standing = |line| scan(&function(line), "--checks exception").each("standing");
    assert_eq!(standing("'''Raises ZeroDivisionError at 0, by design.'''"), ["acknowledged"]);
    assert_eq!(standing("# FIXME: division by zero"), ["acknowledged"]);
    assert_eq!(standing("note = 'division by zero is intentional'"), ["real"]);
    assert!(standing("# floatproof: ignore[exception]").is_empty());
}

#[test]
fn what_cannot_be_lowered_is_counted_and_does_not_fail_the_run() {
    let folder =
        Folder::with(&[("a.py", "def f(path: float):\n    return open(path).tell() / 2\n")]);
    let run = folder.run("scan a.py");
    assert!(!run.ends(0, "not scanned: 1 function").out.contains("open"));
    folder.run("scan a.py --verbose").ends(0, "open");
}

#[test]
fn an_overflow_that_needs_one_large_argument_is_shown_only_with_a_fix() {
    let text = "
import math
def ratio(x: float, k: float): return k + math.sinh(x) / math.cosh(x)
def alone(x: float): return math.sinh(x) / math.cosh(x)
def softplus(x: float, k: float): return math.log(1.0 + math.exp(k * x))
";
    let run = Folder::with(&[("a.py", text)]).run("scan a.py --checks exception --format json");
    assert_eq!(run.each("function"), ["alone", "softplus"]);
}
