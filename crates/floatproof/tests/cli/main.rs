//! The binary, from command line to exit status.

mod agreement;
mod bad_input;
mod baseline;
mod bounds;
mod c;
mod completions;
mod config;
mod eval;
mod files;
mod formats;
mod html;
mod manual;
mod merge;
mod mutate;
mod prove;
mod python;
mod rust;
mod scan;
mod scan_python;
mod shapes;
mod smt;
mod standard;
mod suggest;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_floatproof");
/// Enough for these small properties, and quick where no proof is found.
const QUICK: &str = "--effort 0.02 --samples 500 --smt off";

const HOLDS: &str = "(FPCore prop_holds (x) :precision binary16 :pre (<= 0 x 1) (<= (* x x) 2))\n";
const FAILS: &str = "(FPCore prop_fails (x) :pre (<= 0 x 100) (< x 5))\n";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A folder of files in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A folder with the one file `a.fpcore`.
    fn of(text: &str) -> Self {
        Self::with(&[("a.fpcore", text)])
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.path()).args(words.split_whitespace());
        command
    }

    fn run(&self, words: &str) -> Run {
        self.command(words).output().unwrap().into()
    }

    fn prove(&self, words: &str) -> Run {
        self.run(&format!("prove --format json {QUICK} {words}"))
    }
}

/// Runs a line as a user's shell would, with the binary on its path.
fn shell(folder: &Path, line: &str) -> Run {
    let binaries = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-c", line]).current_dir(folder).env("PATH", path).output().unwrap().into()
}

#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { status: output.status.code().expect("no signal ends it"), out, err }
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    fn results(&self) -> Vec<Value> {
        self.json()["results"].as_array().unwrap().clone()
    }

    /// One field of each result.
    fn each(&self, field: &str) -> Vec<String> {
        self.results().iter().map(|result| result[field].as_str().unwrap().into()).collect()
    }

    /// The results, less what depends on the clock.
    fn timeless(&self) -> Vec<Value> {
        let mut results = self.results();
        results.iter_mut().for_each(|result| result["seconds"] = Value::Null);
        results
    }

    #[track_caller]
    fn ends(&self, status: i32, saying: &str) -> &Self {
        let says = self.out.contains(saying) || self.err.contains(saying);
        assert!(self.status == status && says, "expected {status} and {saying:?}: {self:#?}");
        self
    }
}
