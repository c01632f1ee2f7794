//! The script that measures how much of a project lowers and agrees.

use std::process::Command;

use crate::{BINARY, Folder, Run, repository};

const SOURCE: &str = "import decimal, math

def plain(x: float, n: int):
    return math.sqrt(x) / n, [n]

def rarely_unknown(x: float):
    return float(decimal.Decimal(x)) if x > 1e9 else x / 2

def unknown(x: float):
    return float(decimal.Decimal(x)) / 2

def not_numeric(text: str):
    return text
";

#[test]
fn grades_each_numeric_function() {
    let folder = Folder::with(&[("shapes.py", SOURCE)]);
    let python = std::env::var_os("FLOATPROOF_TEST_PYTHON").unwrap_or("python3".into());
    let mut command = Command::new(python);
    command.arg(repository().join("benches/agreement.py")).arg(folder.path());
    command.args(["--binary", BINARY, "--inputs", "100", "--need", "70", "--list"]);
    let run = Run::from(command.output().unwrap());
    run.ends(1, "all: 2 of 3 lower and agree").ends(1, "1  no unknown path").ends(1, "0  differ");
    run.ends(1, "1  unknown paths, which no input reached")
        .ends(1, "shapes.py:9 unknown: `decimal.");
}
