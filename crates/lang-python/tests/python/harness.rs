//! Runs the functions of a Python source both as lowered and in CPython, and compares the two.
//!
//! Results must agree in type and in every bit, and exceptions in type. Inputs are seeded, and
//! take in infinities, NaN and integers of any size. An integer parameter whose name starts with
//! `k` is kept small, to serve as a count or an exponent. Methods, and functions whose names start
//! with an underscore, are not called.
//!
//! `FLOATPROOF_TEST_PYTHON` names the interpreter, and `FLOATPROOF_TEST_SCALE` multiplies the inputs.

mod inputs;
mod notation;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use floatproof_ir::{FailureKind, Interpreter, STACK_BYTES, Stop};
use floatproof_lang::{Entry, Header, Module, Request, Results};
use floatproof_lang_python::{Environment, Project, Version};

pub use self::inputs::Random;

const ORACLE: &str = include_str!("harness/oracle.py");
const CHOSEN: &str = "FLOATPROOF_TEST_PYTHON";

pub static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let version = |text: &str| {
        let mut numbers = text.split('.').map(|part| part.parse().ok());
        Some(Version(numbers.next()??, numbers.next()??))
    };
    let lines = oracle(&[]);
    let mut lines = lines.lines();
    let python = lines.next().and_then(version).expect("Python's version");
    Environment { python, numpy: lines.next().and_then(version), ..Environment::default() }
});

pub fn scale() -> usize {
    std::env::var("FLOATPROOF_TEST_SCALE").map_or(1, |text| text.parse().expect("a whole number"))
}

/// Whether the interpreter has a package. One that was chosen must.
pub fn has(package: &str) -> bool {
    let found = python().args(["-c", &format!("import {package}")]).output();
    let found = found.is_ok_and(|output| output.status.success());
    assert!(found || std::env::var_os(CHOSEN).is_none(), "{CHOSEN} lacks {package}");
    if !found {
        eprintln!("skipped, as python3 lacks {package}");
    }
    found
}

fn python() -> Command {
    let mut command = Command::new(std::env::var_os(CHOSEN).unwrap_or("python3".into()));
    command.args(["-B", "-W", "ignore"]);
    command
}

fn oracle(files: &[&Path]) -> String {
    let output = python().args(["-c", ORACLE]).args(files).output().expect("Python starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("UTF-8")
}

/// Panics unless every function of `source` lowers, and agrees with CPython.
pub fn agree(source: &str) {
    Trial::default().run(source);
}

#[derive(Clone, Copy)]
pub struct Trial {
    /// For each instance of each function.
    pub inputs: usize,
    /// The share of a function's runs that may end at something that is not modelled.
    pub unknown: f64,
    /// How far apart two floats may be, as a share of the larger.
    pub tolerance: f64,
}

impl Default for Trial {
    fn default() -> Self {
        Self { inputs: 150, unknown: 0.0, tolerance: 0.0 }
    }
}

/// A call as source text, and what the lowered function gave.
struct Run {
    function: String,
    call: String,
    outcome: Vec<String>,
}

impl Trial {
    pub fn run(self, source: &str) {
        let folder = tempfile::tempdir().expect("a folder");
        let [path, calls] = ["subject.py", "calls.txt"].map(|name| folder.path().join(name));
        std::fs::write(&path, source).expect("the source is written");
        let (runs, mut faults) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || self.lowered(&path)).expect("a thread").join().unwrap()
        });
        let lines: String = runs.iter().map(|run| format!("{}\n", run.call)).collect();
        std::fs::write(&calls, lines).expect("the calls are written");
        let answers = oracle(&[&path, &calls]);
        assert_eq!(answers.lines().count(), runs.len());
        for (Run { function, call, outcome }, answer) in runs.iter().zip(answers.lines()) {
            if !notation::are_alike(outcome, answer, self.tolerance) {
                let (ours, theirs) = (outcome.join(" "), answer.replace('\t', " "));
                let fault = format!("{call}\n  lowered: {ours}\n  CPython: {theirs}");
                faults.entry(function.clone()).or_insert(fault);
            }
        }
        let shown =
            |(name, fault): (&String, _)| format!("{}\n{fault}\n\n", definition(source, name));
        assert!(faults.is_empty(), "\n{}", faults.iter().take(20).map(shown).collect::<String>());
    }

    /// The runs of all functions, and by function what kept too many runs from being made.
    fn lowered(self, path: &Path) -> (Vec<Run>, BTreeMap<String, String>) {
        let wanted = |header: &Header| !header.name.starts_with('_') && !header.name.contains('.');
        let cancel = &AtomicBool::new(false);
        let request = Request {
            wanted: &wanted,
            results: Results::Whole,
            types: &[],
            lengths: &[],
            overlays: &[],
            plan: None,
            cancel,
        };
        let module = Project::new(ENVIRONMENT.clone()).load(path, &request);
        assert!(module.diagnostics.is_empty(), "{:?}", module.diagnostics);
        let (mut runs, mut faults) = (Vec::new(), BTreeMap::new());
        for entry in module.entries.iter().filter(|entry| wanted(&entry.header)) {
            if let Err(fault) = self.run_entry(&module, entry, &mut runs) {
                faults.insert(entry.header.name.clone(), fault);
            }
        }
        assert!(runs.len() + faults.len() > 0, "the source has no function to call");
        (runs, faults)
    }

    fn run_entry(self, module: &Module, entry: &Entry, runs: &mut Vec<Run>) -> Result<(), String> {
        let name = &entry.header.name;
        let mut interpreter = Interpreter::new(&module.program);
        interpreter.set_fuel(5_000);
        let (mut random, mut unknown, before) = (Random::named(name), Vec::new(), runs.len());
        for instance in &entry.instances {
            let function = &module.program[instance.id];
            for _ in 0..if function.parameters.is_empty() { 1 } else { self.inputs * scale() } {
                let values = inputs::draw(function, &instance.arguments, &mut random);
                let call = notation::call(name, &instance.arguments, &values);
                let outcome = match interpreter.call(instance.id, &values) {
                    Ok(result) => notation::result(instance.result.as_ref(), result.scalars()),
                    Err(Stop::Failed { kind, .. }) => vec!["raises".into(), exception(kind)],
                    // CPython might never end either.
                    Err(Stop::Limit { .. }) => continue,
                    Err(Stop::Unknown { reason, .. }) => {
                        unknown.push(format!("{call} is unknown: {reason}"));
                        continue;
                    }
                };
                runs.push(Run { function: name.clone(), call, outcome });
            }
        }
        let ended = runs.len() - before + unknown.len();
        match unknown.first() {
            Some(first) if unknown.len() as f64 > self.unknown * ended as f64 => Err(first.clone()),
            _ if ended == 0 => Err(format!("no run ended: {:?}", entry.obstacle)),
            _ => Ok(()),
        }
    }
}

fn exception(kind: FailureKind) -> String {
    match kind {
        FailureKind::Assertion => "AssertionError".into(),
        FailureKind::Exception(name) | FailureKind::Raised(name) => name,
        FailureKind::Undefined(what) => format!("undefined behaviour: {what}"),
    }
}

fn definition<'s>(source: &'s str, name: &str) -> &'s str {
    let rest = &source[source.find(&format!("def {name}(")).unwrap_or(source.len())..];
    rest[..rest.find("\ndef ").unwrap_or(rest.len())].trim_end()
}
