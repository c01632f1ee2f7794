//! Runs the Python package's fuzzer in the user's interpreter, which need not have the package.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use floatproof_lang_python::{ImportPlan, Project};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::interpreter::Interpreter;
use super::{has_extension, replayer};
use crate::inputs::Job;
use crate::replay::{Process, Silence};
use crate::{Batch, Problem};

macro_rules! from_package {
    ($name:literal) => {
        (
            concat!("floatproof_fuzzer/", $name),
            include_str!(concat!("../../../../../python/floatproof/_fuzzer/", $name)),
        )
    };
}

/// The first is the one that is started.
const SCRIPTS: [(&str, &str); 6] = [
    ("floatproof_fuzz.py", include_str!("floatproof_fuzz.py")),
    ("floatproof_purity.py", include_str!("floatproof_purity.py")),
    from_package!("__init__.py"),
    from_package!("child.py"),
    from_package!("findings.py"),
    from_package!("search.py"),
];
const IMPORT_PATIENCE: Duration = Duration::from_secs(60);

pub struct Settings<'a> {
    pub python: Option<&'a Path>,
    pub allow: &'a [String],
    pub samples: u32,
    pub seed: u64,
    pub deadline: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
}

/// The result for one function.
#[derive(Deserialize, Serialize)]
pub struct Fuzzed {
    pub verdict: Verdict,
    #[serde(skip_serializing)]
    pub text: String,
    #[serde(flatten)]
    details: serde_json::Map<String, serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    /// The file is imported.
    Ready,
    Result(Fuzzed),
    Error(String),
    /// No other file would fare better.
    Fatal(String),
    Done,
}

pub fn run(
    batch: &Batch,
    settings: &Settings<'_>,
    results: &mut Vec<Fuzzed>,
    errors: &mut Vec<Problem>,
) {
    let interpreter = match Interpreter::find(settings.python, &batch.cancel) {
        Ok(interpreter) => interpreter,
        Err(why) => return errors.push(Problem::general(why)),
    };
    let project = Project::new(interpreter.environment());
    for job in &batch.inputs.jobs {
        if has_extension(&job.path) {
            let request = request(job, &project.import_plan(&job.path), settings);
            if let Err(why) = fuzz(&interpreter, job, &request, &batch.cancel, results, errors) {
                return errors.push(Problem::general(why));
            }
        } else if job.is_named {
            errors.push(Problem::in_file(&job.path, "`fuzz` takes only Python files"));
        }
        batch.progress.files.fetch_add(1, Relaxed);
        batch.progress.properties.store(results.len(), Relaxed);
    }
}

fn request(job: &Job, plan: &ImportPlan, settings: &Settings<'_>) -> String {
    let bytes = |path: &PathBuf| path.as_os_str().as_encoded_bytes().to_vec();
    let file = std::path::absolute(&job.path).unwrap_or_else(|_| job.path.clone());
    let folders: Vec<_> = plan.roots.iter().map(bytes).collect();
    let request = json!({
        "plan": {
            "file": bytes(&file), "folders": folders, "name": plan.module, "by_path": plan.by_path,
        },
        "shown": job.path.to_string_lossy(),
        "whole": job.whole,
        "functions": job.functions,
        "allow": settings.allow,
        "samples": settings.samples,
        "seed": settings.seed,
        "deadline": settings.deadline.as_secs_f64(),
    });
    request.to_string()
}

/// An error ends the whole run.
fn fuzz(
    interpreter: &Interpreter,
    job: &Job,
    request: &str,
    cancel: &AtomicBool,
    results: &mut Vec<Fuzzed>,
    errors: &mut Vec<Problem>,
) -> Result<(), String> {
    let process = Process::start(|folder| {
        let work = folder.join("work");
        fs::create_dir(&work)?;
        fs::create_dir(folder.join("floatproof_fuzzer"))?;
        let mut scripts = SCRIPTS.iter().chain(&replayer::SCRIPTS);
        scripts.try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        let mut command = interpreter.command_in(&work);
        command.arg(folder.join(SCRIPTS[0].0));
        Ok(command)
    });
    let mut process = process.map_err(|error| format!("Python cannot be started: {error}"))?;
    process.send(request);
    let mut patience = IMPORT_PATIENCE;
    let why = loop {
        match process.receive(patience, cancel) {
            // From here on, the script gives each call a deadline.
            Ok(Reply::Ready) => patience = Duration::MAX,
            Ok(Reply::Result(result)) => results.push(result),
            Ok(Reply::Error(why)) => errors.push(Problem::in_file(&job.path, why)),
            Ok(Reply::Fatal(why)) => return Err(why),
            Ok(Reply::Done) => return Ok(()),
            Err(Silence::Cancelled) => return Err("the run was interrupted".into()),
            Err(Silence::Late) => break format!("importing the file takes over {patience:?}"),
            Err(Silence::Ended) => break "the file ends the interpreter".to_owned(),
        }
    };
    errors.push(Problem::in_file(&job.path, why));
    Ok(())
}
