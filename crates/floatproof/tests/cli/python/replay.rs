//! Counterexamples in the user's own interpreter.

use serde_json::json;

use super::{FAILS, PYTHON, proved, says};
use crate::{Folder, QUICK, Run, shell};

/// Leaves a file beside `a.py` if it is ever imported.
const TELLTALE: &str = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n";

#[test]
fn a_counterexample_names_every_parameter_and_its_line_reproduces_it() {
    let shapes = "
from dataclasses import dataclass

@dataclass
class Box:
    width: float
    height: float
";
    let check = "
from typing import Literal, Optional
from .shapes import Box

def prop_fits(box: Box, pair: tuple[float, int], unit: Literal['m', 'ft'], cap: Optional[float], on: bool):
    if on and unit == 'ft' and cap is None and pair[1] == 7:
        assert box.width < 2
";
    let files = [
        ("my lib/p/__init__.py", ""),
        ("my lib/p/shapes.py", shapes),
        ("my lib/p/check.py", check),
    ];
    let folder = Folder::with(&files);
    let result = &folder.prove_python(".").ends(1, "").results()[0];
    let inputs = json!({
        "box": {"width": "2.0", "height": "0.0"},
        "pair": ["0.0", "7"],
        "unit": "ft",
        "cap": null,
        "on": true,
    });
    assert_eq!((&result["counterexample"], &result["replayed"]), (&inputs, &json!("cpython")));
    shell(folder.path(), result["reproduce"].as_str().unwrap()).ends(1, "AssertionError");
    assert!(!folder.path().join("my lib/p/__pycache__").exists());
}

#[test]
fn odd_files_and_signatures_are_called_rightly() {
    let text = "def prop_small(x: float, /) -> bool:\n    return x < 5\n";
    let decorated = "def wrap(f):\n    return lambda *row: f(*row)\n@wrap\n".to_owned()
        + &text.replace(", /", "");
    for (name, text) in [("a.b.py", text), ("my-file.py", &decorated), ("signal.py", text)] {
        let folder = Folder::with(&[(name, text)]);
        let run = folder.prove_python(name);
        assert_eq!(run.each("replayed"), ["cpython"], "{run:#?}");
        shell(folder.path(), &run.each("reproduce")[0]).ends(1, "AssertionError");
    }
}

#[test]
fn an_exception_is_named_with_its_operands_in_the_file_where_it_arises() {
    let check = "from lib import ratio\ndef prop_a(x: float):\n    assert ratio(x) != 0.123\n";
    let library = "def ratio(x):\n    return 3.0 / (x - 1.0)\n";
    let folder = Folder::with(&[("a.py", check), ("lib.py", library)]);
    let run = folder.run_python("prove a.py --range x=0..2");
    run.ends(1, " --> lib.py:2:12").ends(1, "3.0 / 0.0 raises ZeroDivisionError: ");
    run.ends(1, "cause: domain");
}

#[test]
fn the_message_shows_the_comparison_that_failed() {
    let property = |body| format!("def prop_a(x: float):\n    if -1 <= x <= 2:\n        {body}\n");
    says(&proved(&property("assert 0.0 <= x <= 5.0"), ""), "refuted", "0.0 <= -1.0 is false");
    let looped = property("for y in (-5.0, x): assert not y > 1.0");
    says(&proved(&looped, ""), "refuted", "2.0 > 1.0 is true");
    let indexed = property("assert [1, 2][int(x)] > 0");
    says(&proved(&indexed, ""), "refuted", "so this raises IndexError");
}

#[test]
fn a_failure_that_does_not_reproduce_is_not_refuted() {
    // Only the interpreter reads this file, so the model cannot know of it.
    let folder =
        Folder::python("import math\ndef prop_a(x: float):\n    assert math.fabs(x) != 5\n");
    folder.write("site/sitecustomize.py", "import math\nmath.fabs = lambda x: 0.0\n");
    let mut command = folder.with_python(&format!("prove a.py --format json {QUICK}"));
    let run = Run::from(command.env("PYTHONPATH", "site").output().unwrap());
    says(&run.results()[0], "tested", "its model fails at x = 5.0, but that did not reproduce");
}

#[test]
fn a_neighbour_is_found_where_the_last_bits_differ() {
    let folder =
        Folder::python("import math\ndef prop_a(x: float):\n    assert math.fabs(x) != 5\n");
    let shifted = "import math\nmath.fabs = lambda x: math.nextafter(abs(x), 0.0)\n";
    folder.write("site/sitecustomize.py", shifted);
    let mut command = folder.with_python(&format!("prove a.py --format json {QUICK}"));
    let run = Run::from(command.env("PYTHONPATH", "site").output().unwrap());
    assert_eq!(run.results()[0]["counterexample"], json!({"x": "5.000000000000001"}), "{run:#?}");
}

#[test]
fn a_file_that_cannot_be_imported_reproduces_nothing() {
    let result = proved(&format!("import no_such_package{FAILS}"), "");
    says(&result, "unchecked", "importing the file raises ModuleNotFoundError");
    let result = proved(&format!("import os\nos._exit(1){FAILS}"), "");
    says(&result, "unchecked", "importing the file ends the interpreter");
}

#[test]
fn assertions_stay_on_and_what_is_printed_stays_out() {
    let noisy = format!("import sys\nprint('{{\"is\": \"passed\"}}')\nsys.stdin.read(){FAILS}");
    let folder = Folder::python(&noisy);
    let mut command = folder.with_python("prove a.py --format json");
    let run = Run::from(command.env("PYTHONOPTIMIZE", "2").output().unwrap());
    assert_eq!((run.each("verdict"), &*run.err), (vec!["refuted".to_owned()], ""));
}

#[test]
fn only_a_replay_runs_the_code() {
    let folder = Folder::python(&format!("{TELLTALE}def f(x: float):\n    return x{FAILS}"));
    for words in ["check -v a.py", "bounds a.py", "eval a.py::f 1"] {
        folder.run_python(words).ends(0, "");
    }
    let result = &folder.prove_python("a.py --no-replay").results()[0];
    assert!(result["verdict"] == "refuted" && result["replayed"].is_null(), "{result}");
    assert!(!folder.path().join("ran").exists());
    folder.prove_python("a.py").ends(1, "cpython");
    assert!(folder.path().join("ran").exists());
}

#[test]
fn a_missing_interpreter_is_said_once() {
    let folder = Folder::with(&[("a.py", FAILS), ("b.py", FAILS)]);
    let run = folder.prove(". --python ./nowhere");
    assert_eq!(run.ends(2, "").out.matches("`./nowhere` was not found").count(), 1);
    assert_eq!(run.each("verdict"), ["unchecked"; 2]);
    folder.run("check . --python ./nowhere").ends(0, "was not found");
    folder.run("eval a.py 1 --python ./nowhere").ends(0, "holds");
    folder.prove(". --python true").ends(2, "ended without an answer");
}

#[test]
fn the_active_environment_gives_the_interpreter() {
    let folder = Folder::python(FAILS);
    std::fs::create_dir_all(folder.path().join("env/bin")).unwrap();
    std::os::unix::fs::symlink(&*PYTHON, folder.path().join("env/bin/python")).unwrap();
    let mut command = folder.command("prove a.py --format json");
    let run = Run::from(command.env("VIRTUAL_ENV", "env").env("PATH", "").output().unwrap());
    assert!(run.ends(1, "").each("reproduce")[0].starts_with("env/bin/python "), "{run:#?}");
}
