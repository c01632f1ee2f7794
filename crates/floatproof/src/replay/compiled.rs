//! Runs the functions of a compiled language, through a program that is built once for the file.
//!
//! The program reads a line for each call: the number of an instance, then its scalars. It answers
//! with a JSON list of strings, and may end after a failure. What it prints to standard error then
//! says where and why, as `FILE:LINE: MESSAGE` or `FILE:LINE:COLUMN: MESSAGE`.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use floatproof_ir::{FailureKind, FunctionId, Value};
use tempfile::TempDir;

use super::{Calls, Failure, Outcome, PATIENCE, Process, Replayer, Silence};
use crate::quote::shortened;
use crate::unit::Unit;

const BUILD_PATIENCE: Duration = Duration::from_secs(300);
/// The limits end a program that outlives us, and one that prints without end.
const RUN: &str =
    r#"ulimit -t 120; ulimit -c 0; errors=$1; shift; exec "$0" "$@" >/dev/null 2>>"$errors""#;
const BUILD: &str = r#"log=$1; shift; "$@" >"$log" 2>&1 </dev/null; echo "[$?]" >&0"#;
const LOG: &str = "log";
const MAX_LOG: u64 = 1 << 16;

/// How a language builds that program.
pub(crate) trait Toolchain: Send + Sync {
    /// What the program is started with.
    const ARGUMENTS: &[&str] = &[];

    fn name(&self) -> &str;

    /// Why an instance cannot be called, as a clause.
    fn refusal(&self, _unit: &Unit, _id: FunctionId) -> Option<String> {
        None
    }

    /// Builds a program for some instances in an empty folder. An error is a clause.
    fn build(&self, job: &Job<'_>) -> Result<PathBuf, String>;
}

pub(crate) struct Job<'a> {
    pub unit: &'a Unit,
    pub instances: &'a [FunctionId],
    pub folder: &'a Path,
    pub cancel: &'a AtomicBool,
}

type Built = Result<(TempDir, PathBuf), String>;

pub(crate) struct Compiled<T> {
    toolchain: T,
    /// The program for all instances. If that cannot be built, each gets its own.
    programs: Mutex<HashMap<Option<FunctionId>, Built>>,
}

impl<T: Toolchain> Compiled<T> {
    pub fn new(toolchain: T) -> Self {
        Self { toolchain, programs: Mutex::default() }
    }

    fn program(&self, calls: &Calls<'_>, id: FunctionId) -> Result<PathBuf, String> {
        let unit = calls.unit;
        self.toolchain.refusal(unit, id).map_or(Ok(()), Err)?;
        let all = unit.entries.iter().flat_map(|entry| &entry.instances).map(|it| it.id);
        let all: Vec<_> = all.filter(|&id| self.toolchain.refusal(unit, id).is_none()).collect();
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let mut built = |key, instances: &[FunctionId]| {
            let build = || {
                let folder = tempfile::Builder::new().prefix("floatproof-").tempdir();
                let folder = folder.map_err(|error| format!("no folder can be made: {error}"))?;
                let job = Job { unit, instances, folder: folder.path(), cancel: calls.cancel };
                self.toolchain.build(&job).map(|program| (folder, program))
            };
            let built = programs.entry(key).or_insert_with(build);
            built.as_ref().map(|(_, program)| program.clone()).map_err(String::clone)
        };
        built(None, &all)
            .or_else(|why| if all.len() == 1 { Err(why) } else { built(Some(id), &[id]) })
    }
}

impl<T: Toolchain> Replayer for Compiled<T> {
    fn name(&self) -> &str {
        self.toolchain.name()
    }

    fn run(&self, calls: &Calls<'_>) -> Result<Vec<Outcome>, String> {
        let id = calls.unit.instance(calls.id).id;
        let (program, start) = (self.program(calls, id)?, Instant::now());
        let (mut outcomes, mut running) = (Vec::new(), None);
        for values in calls.inputs.iter().take_while(|_| start.elapsed() < calls.time) {
            let mut run = running
                .take()
                .map_or_else(|| Run::start(&program, T::ARGUMENTS, calls.cancel), Ok)?;
            let Some(outcome) = run.call(calls, id, values) else { break };
            match outcomes.push_mut(outcome) {
                Outcome::Hung | Outcome::Crashed(_) => break,
                Outcome::Failed(_) => {}
                _ => running = Some(run),
            }
        }
        Ok(outcomes)
    }
}

impl Job<'_> {
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf, String> {
        let path = self.folder.join(name);
        std::fs::write(&path, text).map_err(|error| format!("no file can be written: {error}"))?;
        Ok(path)
    }

    /// Runs a tool to its end, and gives what it printed. An error quotes its first complaint.
    pub fn run(&self, tool: &Command) -> Result<String, String> {
        let (log, name) = (self.folder.join(LOG), tool.get_program().to_string_lossy());
        let mut process = Process::start(|_| {
            let mut command = shell(BUILD, Path::new("sh"), &log);
            command.arg(tool.get_program()).args(tool.get_args());
            command.envs(tool.get_envs().filter_map(|(key, value)| Some((key, value?))));
            command
                .env("TMPDIR", self.folder)
                .current_dir(tool.get_current_dir().unwrap_or(self.folder));
            Ok(command)
        });
        let process =
            process.as_mut().map_err(|error| format!("`{name}` cannot be started: {error}"))?;
        let status = process.receive::<[i32; 1]>(BUILD_PATIENCE, self.cancel);
        let printed = self.printed();
        let is_complaint = |line: &&str| line.contains("error") || line.contains("undefined");
        match (status, printed.lines().find(is_complaint).or(printed.lines().next())) {
            (Ok([0]), _) => Ok(printed),
            (Ok([127]), _) => Err(format!("`{name}` was not found")),
            (Ok(_), complaint) => Err(format!(
                "`{name}` cannot build it: {}",
                shortened(complaint.unwrap_or("?"), 200)
            )),
            (Err(_), _) => Err(format!("`{name}` did not finish")),
        }
    }

    /// The start of what the latest tool printed.
    pub fn printed(&self) -> String {
        head(&self.folder.join(LOG))
    }

    /// Whether a program gets as far as its first call here. A sanitiser's may not.
    pub fn try_out(&self, program: &Path) -> Result<(), String> {
        Run::start(program, &[], self.cancel).map(drop)
    }
}

/// The paths are arguments of the script, and never part of its text.
fn shell(script: &str, first: &Path, second: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]).arg(first).arg(second);
    command
}

fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(MAX_LOG).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into()
}

struct Run {
    process: Process,
    errors: PathBuf,
}

impl Run {
    fn start(program: &Path, arguments: &[&str], cancel: &AtomicBool) -> Result<Self, String> {
        let mut errors = PathBuf::new();
        let process = Process::start(|folder| {
            errors = folder.join("errors");
            let mut command = shell(RUN, program, &errors);
            command
                .args(arguments)
                .current_dir(folder)
                .env("ASAN_OPTIONS", "detect_leaks=0:symbolize=0");
            Ok(command)
        });
        let mut process =
            process.map_err(|error| format!("the program cannot be started: {error}"))?;
        match process.receive::<[String; 1]>(PATIENCE, cancel) {
            Ok(_) => Ok(Self { process, errors }),
            Err(_) => Err("the program that was built does not start".into()),
        }
    }

    /// `None` if the run was interrupted.
    fn call(&mut self, calls: &Calls<'_>, id: FunctionId, values: &[Value]) -> Option<Outcome> {
        let _ = std::fs::write(&self.errors, "");
        let words = std::iter::once(id.0.to_string()).chain(values.iter().map(word));
        self.process.send(&words.collect::<Vec<_>>().join(" "));
        let reply = match self.process.receive::<Vec<String>>(calls.patience, calls.cancel) {
            Ok(reply) => reply,
            Err(Silence::Cancelled) => return None,
            Err(Silence::Late) => return Some(Outcome::Hung),
            Err(Silence::Ended) => Vec::new(),
        };
        let words: Vec<_> = reply.iter().map(String::as_str).collect();
        Some(match words[..] {
            ["unreached"] if calls.is_watched => Outcome::NotCovered,
            ["unreached" | "passed"] => Outcome::Passed,
            ["returned", ref numbers @ ..] => {
                Outcome::Returned(numbers.iter().filter_map(|it| it.parse().ok()).collect())
            }
            ["spoiled", why] => Outcome::Spoiled(shortened(why, 200)),
            ["false"] => Outcome::Failed(self.failure(FailureKind::Assertion, false)),
            ["assertion"] => Outcome::Failed(self.failure(FailureKind::Assertion, true)),
            ["raised", name] => {
                Outcome::Failed(self.failure(FailureKind::Exception(name.into()), true))
            }
            _ => match self.failure(FailureKind::Undefined("undefined behaviour".into()), true) {
                failure if failure.message.is_empty() => {
                    Outcome::Crashed("the program crashes".into())
                }
                failure => Outcome::Failed(failure),
            },
        })
    }

    fn failure(&self, kind: FailureKind, has_place: bool) -> Failure {
        let printed = if has_place { head(&self.errors) } else { String::new() };
        let sanitised = || {
            let (_, what) = printed.split_once("ERROR: AddressSanitizer: ")?;
            Some((Vec::new(), what.split_whitespace().next()?))
        };
        let placed = printed.lines().rev().find_map(place).map(|(at, what)| (vec![at], what));
        let (stack, message) = sanitised().or(placed).unwrap_or_default();
        Failure {
            kind,
            message: shortened(message.trim_start_matches("runtime error: "), 200),
            stack,
        }
    }
}

/// A scalar as the program reads it: an integer in full, and a float so that it reads back exactly.
fn word(value: &Value) -> String {
    match value.as_number() {
        None => u8::from(value.as_bool() == Some(true)).to_string(),
        Some(number) => match (number.as_f64(), number.as_rational()) {
            (Some(x), _) if x.fract() != 0.0 || x.abs() >= 1e39 => format!("{x:e}"),
            (Some(x), _) => format!("{x:.0}"),
            (_, exact) => exact.map_or(String::new(), |exact| exact.to_string()),
        },
    }
}

/// Reads `FILE:LINE: MESSAGE` or `FILE:LINE:COLUMN: MESSAGE`.
fn place(line: &str) -> Option<((PathBuf, usize), &str)> {
    let (head, message) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
    fn numbered(text: &str) -> Option<(&str, usize)> {
        text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    }
    let last = numbered(head)?;
    let (file, line) = numbered(last.0).unwrap_or(last);
    Some(((file.into(), line), message))
}
