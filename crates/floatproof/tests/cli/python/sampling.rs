//! Properties that cannot be lowered, and so are sampled in the interpreter.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{proved, says};
use crate::{Folder, shell};

/// A property of `x` from 0 to 100 that starts, on line 6, with something that has no model.
fn opaque(body: &str) -> String {
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    format!(
        "import os, pickle, subprocess, sys, time\nfrom floatproof import assume\nSEEN = []
def prop_a(x: float):\n    assume(0 <= x <= 100)\n    x = pickle.loads(pickle.dumps(x))\n{body}"
    )
}

#[test]
fn what_holds_is_tested_and_the_obstacle_is_named() {
    let result = proved(&opaque("assume(x > 1)\nassert 1 < x <= 100"), "");
    says(&result, "tested", "pickle.dumps");
    says(&result, "tested", "(line 6)");
    assert_eq!(result["samples"], 500);
}

#[test]
fn what_fails_is_shrunk_and_placed() {
    let result = proved(&opaque("assert x < 85.5, 'too large'"), "");
    says(&result, "refuted", "the assertion fails: too large");
    assert_eq!(result["counterexample"], json!({"x": "90.0"}));
    assert_eq!((&result["failure"]["line"], &result["replayed"]), (&json!(7), &json!("cpython")));
    says(&proved(&opaque("return x < 50"), ""), "refuted", "the result is false");
    says(&proved(&opaque("sys.exit(3)"), ""), "refuted", "raises SystemExit");
}

#[test]
fn a_property_that_reaches_no_assertion_is_not_tested() {
    let result = proved(&opaque("if x > 200:\n    assert False"), "");
    says(&result, "unchecked", "reached an assertion");
}

#[test]
fn what_says_nothing_of_the_code_does_not_refute_it() {
    says(&proved(&opaque("import no_such_package"), ""), "unchecked", "ModuleNotFoundError");
    let stateful = opaque("SEEN.append(x)\nassert len(SEEN) < 20");
    says(&proved(&stateful, ""), "tested", "failed after other runs, but not alone");
    let wrapped =
        "import pickle\ndef bare(f):\n    return pickle.loads(pickle.dumps(divmod))\n@bare
def prop_a(x: float):\n    assert x == x\n";
    says(&proved(wrapped, ""), "unchecked", "the call could not be made: TypeError");
    let untyped = "import pickle\ndef prop_a(table):\n    assert pickle.loads(table)\n";
    says(&proved(untyped, ""), "unchecked", "the wrong types");
    says(&proved(&opaque("assert False"), "--no-replay"), "unchecked", "pickle.dumps");
}

#[test]
fn a_crash_is_a_result_and_spares_the_other_properties() {
    let text = opaque("if x > 50:\n    os.abort()\nassert x >= 0") + super::FAILS;
    let results = Folder::python(&text).prove_python("a.py").results();
    says(&results[0], "refuted", "killed by signal 6");
    says(&results[1], "refuted", "10.0 < 5");
}

#[test]
fn a_fork_answers_once() {
    let result = proved(&opaque("if x < 5:\n    os.fork()\nassert x >= 0"), "");
    assert_eq!((&result["verdict"], &result["samples"]), (&json!("tested"), &json!(500)));
}

/// Starts a process outside its own group, writes down both ids, and never ends.
const ENDLESS: &str = "\
other = subprocess.Popen(['sleep', '100'], start_new_session=True)
with open(os.path.join(os.path.dirname(__file__), 'ids'), 'a') as ids:
    print(os.getpid(), other.pid, os.getcwd(), file=ids)
time.sleep(100)";

fn soon(is_done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() && start.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(10));
    }
    is_done()
}

/// The processes and the folder of an endless run that are still there.
fn remains(folder: &Folder) -> Option<usize> {
    let ids =
        std::fs::read_to_string(folder.path().join("ids")).ok().filter(|it| !it.is_empty())?;
    Some(ids.split_whitespace().filter(|id| Path::new("/proc").join(id).exists()).count())
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_run_is_ended_with_all_that_it_started() {
    let folder = Folder::python(&(opaque(ENDLESS) + super::FAILS));
    let results = folder.prove_python("a.py --timeout 1").results();
    says(&results[0], "unchecked", "did not end in 1s");
    says(&results[1], "refuted", "");
    assert_eq!(remains(&folder), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_outlives_an_interrupt_or_a_kill() {
    for signal in ["INT", "KILL"] {
        let folder = Folder::python(&opaque(ENDLESS));
        let mut command = folder.with_python("prove a.py --timeout 100");
        let child = command.stdout(Stdio::piped()).spawn().unwrap();
        assert!(soon(|| remains(&folder) == Some(3)));
        shell(folder.path(), &format!("kill -{signal} {}", child.id()));
        let report = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(report.contains("1 property unfinished"), signal == "INT", "{report}");
        assert!(soon(|| remains(&folder) == Some(0)));
    }
}

#[test]
fn a_property_is_sampled_though_its_module_may_have_bound_any_name() {
    let text = format!("{}globals().update(LIMIT=5)", super::FAILS.replace("< 5", "< LIMIT"));
    assert_eq!(proved(&text, "")["verdict"], "refuted");
}
