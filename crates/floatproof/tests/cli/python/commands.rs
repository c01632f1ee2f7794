//! What each command makes of a Python file.

use serde_json::json;

use super::{FAILS, proved, says};
use crate::Folder;

const GEOMETRY: &str = "
import pickle
from dataclasses import dataclass
from typing import Literal, Optional

@dataclass
class Point:
    x: float
    y: float

def shifted(p: Point, by: tuple[float, float]) -> Point:
    return Point(p.x + by[0], p.y + by[1])

def scaled(x: float, unit: Literal['m', 'km'], cap: Optional[float]):
    x = x * 1000 if unit == 'km' else x
    return (x, int(x), x > 5) if cap is None or x <= cap else None

def total(xs: list[float]) -> float:
    return sum(xs)

def stored(x: float):
    return len(pickle.dumps(x))

def prop_left(p: Point, by: tuple[float, float]):
    assert shifted(p, by).x <= 2
";

#[test]
fn a_walk_leaves_out_environments_and_files_without_properties() {
    let names = ["a.py", "env/lib/b.py", "x/site-packages/c.py", ".tox/d.py"];
    let folder = Folder::with(&names.map(|name| (name, FAILS)));
    folder.write("env/pyvenv.cfg", "");
    folder.write("old.py", "print 'hello'\n");
    assert_eq!(folder.prove_python(".").ends(1, "").each("file"), ["./a.py"]);
    folder.prove_python("old.py a.py").ends(2, "\"kind\":\"syntax\"");
    folder.run_python("check .").ends(2, "old.py:1");
    folder.prove_python("a.py --output old.py").ends(2, "it is a source file");
}

#[test]
fn a_range_takes_a_field_an_item_or_the_whole() {
    let verdict = |ranges| proved(GEOMETRY, ranges)["verdict"].clone();
    assert_eq!(verdict("--range p.x=0..1 --range by[0]=0..1"), "proved");
    assert_eq!(verdict("--range prop_left.p=0..1 --range by=0..1"), "proved");
    assert_eq!(verdict("--range p.y=0..1 --range by=0..1"), "refuted");
    Folder::python(GEOMETRY).prove_python("a.py --range b=0..1").ends(2, "matches no input");
}

#[test]
fn a_guessed_type_is_printed_and_can_be_overridden() {
    let text = "def prop_whole(n):\n    if 0 <= n <= 10:\n        assert not 2 < n < 3\n";
    let result = proved(text, "");
    assert!(result["guesses"][0].as_str().unwrap().contains("float"), "{result}");
    assert_eq!(result["verdict"], "refuted");
    assert_eq!(proved(text, "--type n=int")["verdict"], "proved");
    Folder::python(text).prove_python("a.py --type m=int").ends(1, "`m=int` matches no parameter");
}

#[test]
fn some_lengths_prove_nothing_of_the_others() {
    let property = |claim| {
        format!(
            "def prop_a(xs: list[float]):\n    if xs and all(0 <= x <= 1 for x in xs):\n        assert {claim}\n"
        )
    };
    let result = proved(&property("max(xs) <= 1"), "");
    says(&result, "tested", "proved for ");
    says(&result, "tested", "were not checked");
    let result = proved(&property("sum(xs) < 1.5"), "");
    assert_eq!(result["counterexample"], json!({"xs": ["1.0", "1.0"]}));
}

#[test]
fn check_lists_what_does_not_lower() {
    let folder = Folder::python(GEOMETRY);
    let run = folder.run_python("check -v a.py");
    run.ends(0, "shifted(p: Point, by: tuple[float, float]) -> Point").ends(0, "1 not lowered");
    let results = folder.run_python("check -v a.py::stored --format json").results();
    assert_eq!(
        (&results[0]["lowered"], &results[0]["obstacle"]["line"]),
        (&json!(false), &json!(22))
    );
}

#[test]
fn check_tells_a_rare_unknown_from_one_on_every_path() {
    let source = "from decimal import Decimal
def rare(x: float): return float(Decimal(x)) if x == 7 else x
def always(x: float): return float(Decimal(x))
def prop_rare(x: float): assert rare(x) == x
def prop_always(x: float):
    if x > 0: assert always(x) == x
";
    let folder = Folder::python(source);
    let run = folder.run_python("check -v a.py");
    run.ends(0, "partly lowered: on some paths, ").ends(0, "2 partly lowered, 2 not lowered");
    let results = folder.run_python("check -v a.py --format json").results();
    let partly: Vec<_> = results.iter().map(|it| it["partly_lowered"] == true).collect();
    assert_eq!(partly, [true, false, true, false]);
}

#[test]
fn first_steps_get_a_way_forward() {
    let source = "def half(x: float): return x / 2
def is_low(x: float): return x < 1
def log(x: float): pass
";
    let folder = Folder::python(source);
    folder.run_python("prove a.py").ends(2, "`suggest` proposes some");
    folder.run_python("scan a.py:half").ends(2, "two colons, as in `a.py::half`");
    folder.run_python("eval a.py 1 2").ends(2, "`FILE::FUNCTION` runs another one");
    let run = folder.run_python("bounds a.py --range x=0..1 --format json");
    assert_eq!(run.each("function"), ["half"]);
    folder.run_python("bounds a.py::log").ends(2, "`log` returns no number");
    folder.write("floatproof.toml", "exclude = ['a.py']");
    folder.run_python("fuzz a.py --force-exclude").ends(0, "0 passed, 0 failed");
}

#[test]
fn eval_reads_and_writes_python() {
    let folder = Folder::python(GEOMETRY);
    let value = |function: &str, values: &[&str]| {
        let mut command = folder.with_python(&format!("eval a.py::{function}"));
        let run = crate::Run::from(command.args(values).output().unwrap());
        (run.out + &run.err).trim().to_owned()
    };
    assert_eq!(value("shifted", &["Point(1, y=2)", "(0.5, -1)"]), "Point(x=1.5, y=1.0)");
    assert_eq!(
        value("shifted", &["by=[1, 1]", r#"p={"x": "1", "y": "2"}"#]),
        "Point(x=2.0, y=3.0)"
    );
    assert_eq!(value("scaled", &["1.5", "'km'", "None"]), "(1500.0, 1500, True)");
    assert_eq!(value("scaled", &["1.5", "m", "1"]), "None");
    assert_eq!(value("scaled", &["1.5", "m", "null"]), "(1.5, 1, False)");
    assert_eq!(value("total", &["[0.1, 0.2]"]), "0.30000000000000004");
    assert!(value("total", &["[0.1, 0.2]", "--trace"]).contains("sum(xs)"));
    assert!(value("scaled", &["1", "mile", "1"]).contains("`unit` needs a value of type"));
    assert!(value("shifted", &["Point(1", "2"]).contains("cannot be read"));
    assert!(value("scaled", &["inf", "m", "None"]).contains("OverflowError"));
    assert!(value("stored", &["1"]).contains("pickle.dumps"));
}

#[test]
fn bounds_cover_every_instance_and_say_which_those_are() {
    let folder = Folder::python(GEOMETRY);
    let result =
        &folder.run_python("bounds a.py::total --range xs=1..2 --format json").results()[0];
    let high: f64 = result["range"][1].as_str().unwrap().parse().unwrap();
    assert!((6.0..100.0).contains(&high), "{result}");
    assert!(result["message"].as_str().unwrap().contains("were not checked"), "{result}");
    folder.run_python("bounds a.py --effort 0.01").ends(0, "left out `stored`");
    folder.run_python("bounds a.py::stored").ends(2, "nothing is certified");
}

#[test]
fn eval_takes_lists_of_any_length() {
    let folder = Folder::python(
        "def f(xs: list[float], rows: list[list[int]]):\n    return sum(xs), [len(row) for row in rows]",
    );
    let ones = ["1"; 20].join(",");
    folder.run_python(&format!("eval a.py [{ones}] [[1],[],[1,2,3]]")).ends(0, "(20.0, [1, 0, 3])");
}

#[test]
fn eval_writes_complex_numbers_and_integer_inputs() {
    let folder = Folder::python(
        "def root(x: float): return (x**0.5).imag * 1j\ndef prop_less(n: int, x: float): assert n < x",
    );
    folder.run_python("eval a.py::root x=-4").ends(0, "complex(real=0.0, imag=2.0)");
    folder.run_python("eval a.py::prop_less 7 3").ends(1, "7 < 3.0 is false");
}

#[test]
fn bounds_count_a_length_that_gives_only_nan_and_invent_no_number() {
    let folder = Folder::python(
        "
def first(xs: list[float]) -> float:
    y = (xs[0] + 10.0) * (1e308 if len(xs) == 1 else 0.0)
    return y - y

def padded(x: float):
    return (x, x) if x > 1.5 else x
",
    );
    let run = folder.run_python("bounds a.py --range xs=0..1 --range x=1..2 --format json");
    let [first, padded] = &run.results()[..] else { panic!("{run:#?}") };
    assert_ne!(first["absolute_error"], "0.0");
    assert!(!run.out.contains("no result holds"), "{run:#?}");
    assert_eq!(padded["range"], serde_json::json!(["1.0", "2.0"]));
}

#[test]
fn accuracy_is_not_proved_where_the_exact_run_always_raises() {
    let folder = Folder::python(
        "
def lost(x: float) -> float:
    y = (x + 1e20) - 1e20
    if y != 0:
        raise ValueError
    return y + 5.0
",
    );
    let run = folder.run_python("scan a.py --range x=1..2 --checks accuracy --format json");
    assert_eq!(run.each("verdict"), ["tested"]);
}
