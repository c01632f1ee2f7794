use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use floatproof_ir::{STACK_BYTES, Severity};

use crate::{Environment, Project, Version};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shapes").join(name)
}

/// The line, severity and message of each report.
fn check(path: &Path, environment: Environment) -> Vec<(usize, Severity, String)> {
    let work = || Project::new(environment).check_shapes(path);
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    let found = std::thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join());
    let text = std::fs::read_to_string(path).unwrap();
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |offset: u32| 1 + ends.partition_point(|&end| end < offset as usize);
    found.unwrap().into_iter().map(|d| (line(d.span.start), d.severity, d.message)).collect()
}

fn check_text(text: &str) -> Vec<(usize, Severity, String)> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.py"), text).unwrap();
    check(&folder.path().join("a.py"), Environment::default())
}

/// Each line that ends in `# error: …` or `# warning: …` has that report, and no other has any.
fn assert_marked(name: &str) {
    let path = fixture(name);
    assert!(Project::new(Environment::default()).parse(&path, &[]).unwrap().diagnostics.is_empty());
    let (mut found, mut missing) = (check(&path, Environment::default()), Vec::new());
    for (number, line) in (1..).zip(std::fs::read_to_string(&path).unwrap().lines()) {
        for (mark, severity) in
            [("# error: ", Severity::TypeError), ("# warning: ", Severity::Warning)]
        {
            let Some((_, part)) = line.split_once(mark) else { continue };
            match found.iter().position(|f| (f.0, f.1) == (number, severity) && f.2.contains(part))
            {
                Some(at) => drop(found.remove(at)),
                None => missing.push(line.to_string()),
            }
        }
    }
    assert!(found.is_empty() && missing.is_empty(), "unexpected {found:#?}\nmissing {missing:#?}");
}

#[test]
fn reports_shapes() {
    assert_marked("cases/shapes.py");
}

#[test]
fn reports_precisions() {
    assert_marked("cases/precision.py");
}

#[test]
fn is_silent_on_what_is_deliberate_or_unknown() {
    assert_marked("cases/silent.py");
}

#[test]
fn a_scalar_does_not_promote_under_numpy_1() {
    let environment = Environment { numpy: Some(Version(1, 26)), ..Environment::default() };
    let found = check(&fixture("cases/precision.py"), environment);
    let mentions = |words| found.iter().any(|(.., message)| message.contains(words));
    assert!(mentions("by a float64 array") && !mentions("scalar"));
}

#[test]
fn ends_on_code_that_multiplies_its_work() {
    let start = "import numpy as np\nt = np.ones(2)\n";
    let loops = (0..60)
        .map(|depth| format!("{0}for _ in t:\n{0} x = 1.5\n{0} x = x, x\n", " ".repeat(depth)));
    let calls = format!("def f(x: f(t)):\n  return {}\nf(t)\n", ["f(x)"; 100].join(" + "));
    let texts = ["t = t, t\n".repeat(100), "t = t[None]\n".repeat(100), loops.collect(), calls];
    for text in texts {
        let found = check_text(&format!("{start}{text}np.ones(2) + np.ones(3)\n"));
        assert!(found[0].2.contains("do not broadcast") || found[0].2.contains("work limit"));
    }
}

#[test]
fn agrees_with_numpy() {
    let chosen = std::env::var_os("FLOATPROOF_TEST_PYTHON");
    let python = || Command::new(chosen.clone().unwrap_or("python3".into()));
    let has_numpy = python().args(["-c", "from numpy import matrix_transpose"]).output();
    if !has_numpy.is_ok_and(|output| output.status.success()) {
        assert!(chosen.is_none(), "FLOATPROOF_TEST_PYTHON has no NumPy 2");
        return eprintln!("skipped: python3 has no NumPy 2");
    }
    let count = std::env::var("FLOATPROOF_TEST_CASES").unwrap_or("4000".into());
    let run = |step: &str, input: &str| {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
        let output = python()
            .arg(fixture("against_numpy.py"))
            .args([step, &count])
            .stdin(file)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let errors =
        check_text(&run("write", "")).into_iter().filter(|found| found.1 == Severity::TypeError);
    let errors: Vec<_> = errors.map(|(line, _, message)| (line, message)).collect();
    let verdict = run("judge", &serde_json::to_string(&errors).unwrap());
    let verdict: serde_json::Value = serde_json::from_str(&verdict).unwrap();
    let number = |name: &str| verdict[name].as_f64().unwrap();
    assert!(verdict["wrong"] == serde_json::json!([]), "{verdict:#}");
    // A shape and a type can be inferred for each case that does not raise.
    let possible = 2.0 * (count.parse::<f64>().unwrap() - number("raised"));
    assert!(number("inferred") > 0.8 * possible, "{verdict}");
    assert!(number("foreseen") > 0.6 * number("raised"), "{verdict}");
}
