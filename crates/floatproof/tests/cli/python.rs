//! Python through every command.

mod commands;
mod replay;
mod sampling;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{Folder, Run};

/// The interpreter's own path, which starts sooner than a version manager's shim.
static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let chosen = std::env::var_os("FLOATPROOF_TEST_PYTHON").unwrap_or("python3".into());
    let asked = Command::new(chosen).args(["-c", "import sys; print(sys.executable)"]).output();
    String::from_utf8(asked.expect("the tests need Python").stdout).unwrap().trim().into()
});

const FAILS: &str = "
def prop_small(x: float):
    if 0 <= x <= 100:
        assert x < 5
";

impl Folder {
    /// A folder with the one file `a.py`.
    fn python(text: &str) -> Self {
        Self::with(&[("a.py", text)])
    }

    fn with_python(&self, words: &str) -> Command {
        let mut command = self.command(words);
        command.arg("--python").arg(&*PYTHON);
        command
    }

    fn run_python(&self, words: &str) -> Run {
        self.with_python(words).output().unwrap().into()
    }

    fn prove_python(&self, words: &str) -> Run {
        self.run_python(&format!("prove --format json {} {words}", crate::QUICK))
    }
}

/// The result for the one property of a file.
fn proved(text: &str, flags: &str) -> Value {
    let run = Folder::python(text).prove_python(&format!("a.py {flags}"));
    let [result] = <[Value; 1]>::try_from(run.results()).unwrap_or_else(|_| panic!("{run:#?}"));
    result
}

#[track_caller]
fn says(result: &Value, verdict: &str, saying: &str) {
    let has_it = result["message"].as_str().unwrap().contains(saying);
    assert!(result["verdict"] == verdict && has_it, "expected {verdict}, {saying:?}: {result:#}");
}
