//! Runs a file's functions in the user's interpreter. The scripts beside this are the other end.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use floatproof_ir::FailureKind;
use floatproof_lang_python::ImportPlan;
use serde::Deserialize;
use serde_json::json;

use super::call::{Writer, callee};
use super::interpreter::Interpreter;
use crate::replay::{Calls, Failure, Fork, Outcome, Process, Replayer, Silence};

/// The first is the one that is started.
pub const SCRIPTS: [(&str, &str); 3] = [
    ("floatproof_warden.py", include_str!("floatproof_warden.py")),
    ("floatproof_host.py", include_str!("floatproof_host.py")),
    ("floatproof_call.py", include_str!("floatproof_call.py")),
];
/// How many times as long as a call an import may take.
const IMPORT_PATIENCE: u32 = 12;

pub struct Host {
    interpreter: Result<Interpreter, &'static str>,
    fork: Option<Arc<dyn Fork>>,
    path: PathBuf,
    plan: ImportPlan,
    /// The process that has imported the file, or why none can; `None` until one is needed.
    state: Mutex<Option<Result<Process, String>>>,
}

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
enum Reply {
    Ready,
    Unloaded {
        why: String,
    },
    Passed,
    NotCovered,
    False,
    Returned {
        numbers: Vec<String>,
    },
    Failed {
        name: Option<String>,
        message: String,
        stack: Vec<(PathBuf, usize)>,
    },
    Spoiled {
        why: String,
    },
    /// The fork has made all the calls that it had time for.
    Done,
    /// The fork is gone.
    Ended {
        how: String,
    },
}

impl Host {
    pub fn new(
        interpreter: Result<Interpreter, &'static str>,
        fork: Option<Arc<dyn Fork>>,
        path: &Path,
        plan: ImportPlan,
    ) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        Self { interpreter, fork, path, plan, state: Mutex::new(None) }
    }

    fn start(&self, calls: &Calls<'_>) -> Result<Process, String> {
        let interpreter = self.interpreter.as_ref().map_err(|why| why.to_string())?;
        let write_scripts = |folder: &Path| {
            SCRIPTS.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?;
            Ok(folder.join(SCRIPTS[0].0))
        };
        let process = match &self.fork {
            Some(fork) => Process::fork(&**fork, write_scripts),
            None => Process::start(|folder| {
                let work = folder.join("work");
                std::fs::create_dir(&work)?;
                let mut command = interpreter.command_in(&work);
                command.arg(write_scripts(folder)?);
                Ok(command)
            }),
        };
        let mut process = process.map_err(|error| format!("Python cannot be started: {error}"))?;
        let ImportPlan { roots, module, by_path } = &self.plan;
        let bytes = |path: &PathBuf| path.as_os_str().as_encoded_bytes().to_vec();
        let (path, roots) = (bytes(&self.path), roots.iter().map(bytes).collect::<Vec<_>>());
        let plan = json!({"file": path, "folders": roots, "name": module, "by_path": by_path});
        process.send(&plan.to_string());
        let patience = IMPORT_PATIENCE * calls.patience;
        Err(match process.receive(patience, calls.cancel) {
            Ok(Reply::Ready) => return Ok(process),
            Ok(Reply::Unloaded { why }) => format!("importing the file raises {why}"),
            Ok(_) | Err(Silence::Ended) => "importing the file ends the interpreter".into(),
            Err(Silence::Late) => format!("importing the file takes over {patience:?}"),
            Err(Silence::Cancelled) => "the run was interrupted".into(),
        })
    }

    fn request(&self, calls: &Calls<'_>) -> String {
        let mut writer = Writer::new(&self.plan, calls.unit, calls.id);
        let texts: Vec<_> = calls.inputs.iter().map(|values| writer.arguments(values)).collect();
        let header = &calls.unit.entry_of(calls.id).header;
        let request = json!({
            "calls": texts,
            "seconds": calls.time.as_secs_f64(),
            "function": callee(calls.unit, calls.id),
            "imports": writer.modules,
            "is_property": header.is_property,
            "is_watched": calls.is_watched,
        });
        request.to_string()
    }
}

impl Replayer for Host {
    fn name(&self) -> &str {
        self.interpreter.as_ref().map_or("cpython", |interpreter| &interpreter.name)
    }

    fn run(&self, calls: &Calls<'_>) -> Result<Vec<Outcome>, String> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let process = state.get_or_insert_with(|| self.start(calls));
        let process = process.as_mut().map_err(|why| why.clone())?;
        process.send(&self.request(calls));
        let mut outcomes = Vec::new();
        if let Err(silence) = collect(process, calls, &mut outcomes) {
            *state = None;
            outcomes.extend(match silence {
                Silence::Late => Some(Outcome::Hung),
                Silence::Ended => Some(Outcome::Spoiled("a run ended the process above it".into())),
                Silence::Cancelled => None,
            });
        }
        outcomes.truncate(calls.inputs.len());
        Ok(outcomes)
    }
}

/// Reads replies until the fork has ended.
fn collect(
    process: &mut Process,
    calls: &Calls<'_>,
    outcomes: &mut Vec<Outcome>,
) -> Result<(), Silence> {
    let failed = |kind, message, stack| Outcome::Failed(Failure { kind, message, stack });
    let mut is_done = false;
    loop {
        outcomes.push(match process.receive(calls.patience, calls.cancel)? {
            Reply::Passed => Outcome::Passed,
            Reply::NotCovered => Outcome::NotCovered,
            Reply::False => failed(FailureKind::Assertion, String::new(), Vec::new()),
            Reply::Returned { numbers } => {
                Outcome::Returned(numbers.iter().filter_map(|it| it.parse().ok()).collect())
            }
            Reply::Failed { name, message, stack } => {
                failed(name.map_or(FailureKind::Assertion, FailureKind::Exception), message, stack)
            }
            Reply::Spoiled { why } => Outcome::Spoiled(why),
            Reply::Done | Reply::Ready | Reply::Unloaded { .. } => {
                is_done = true;
                continue;
            }
            Reply::Ended { how } => {
                outcomes.extend((!is_done).then_some(Outcome::Crashed(how)));
                return Ok(());
            }
        });
    }
}
