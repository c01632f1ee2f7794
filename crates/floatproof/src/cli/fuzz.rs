//! The `fuzz` command. The work is done in Python, one interpreter to a file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use floatproof::{Batch, Document, Problem, Report, Status};
use serde_json::json;

use super::arguments::{CommandLine, Format};
use super::project::Project;
use super::{check_output, progress, send, tell};
use crate::document::html::Origin;
use crate::language::python::fuzzer::{self, Fuzzed, Settings, Verdict};
use crate::report::run::with_status;

#[derive(Args)]
pub struct Fuzz {
    /// Python files, folders or FILE::FUNCTION
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<std::ffi::OsString>,
    /// An exception that is no finding, with its subclasses; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_value = "ValueError")]
    allow: Vec<String>,
    /// Inputs to generate for each function
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    samples: u32,
    /// The seed of the generator
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A call that takes longer is a hang
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = deadline)]
    deadline: Duration,
    /// The Python interpreter [default: the active virtual environment's, or else python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
}

fn deadline(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number from 0.01 to 3600")
}

pub fn run(line: &CommandLine, project: &Project, fuzz: &Fuzz) -> Result<Status, Box<Problem>> {
    if !matches!(line.format, Format::Text | Format::Json | Format::Html) {
        let message = "`fuzz` has only the formats `text`, `json` and `html`";
        return Err(Box::new(Problem::general(message)));
    }
    let targets = project.targets(&fuzz.paths);
    let batch = Batch::new(project.config.inputs(&targets));
    let inputs = &batch.inputs;
    check_output(line, inputs)?;
    let settings = Settings {
        python: fuzz.python.as_deref().or(project.defaults.python.as_deref()),
        allow: &fuzz.allow,
        samples: fuzz.samples,
        seed: fuzz.seed,
        deadline: fuzz.deadline,
    };
    let (mut results, mut errors) = (Vec::new(), inputs.problems.clone());
    progress::watch(&batch, || {
        fuzzer::run(&batch, &settings, &mut results, &mut errors);
        Report::default()
    });
    if !targets.is_empty()
        && errors.is_empty()
        && count(&results, Verdict::Skipped) == results.len()
    {
        let help = Some("name one as FILE::FUNCTION".into());
        errors.push(Problem { help, ..Problem::general("no function to fuzz was found") });
    }
    let status = match count(&results, Verdict::Failed) {
        _ if !errors.is_empty() => Status::Incomplete,
        0 => Status::Clean,
        _ => Status::Finding,
    };
    send(line, &|out| match line.format {
        Format::Json => write_json(out, &results, &errors, status),
        Format::Html => write_html(out, &results, &errors, batch.file_count()),
        _ => write_text(out, &results),
    })?;
    tell(line, &errors);
    Ok(status)
}

fn count(results: &[Fuzzed], verdict: Verdict) -> usize {
    results.iter().filter(|result| result.verdict == verdict).count()
}

fn write_text(out: &mut dyn Write, results: &[Fuzzed]) -> io::Result<()> {
    results.iter().try_for_each(|result| writeln!(out, "{}", result.text))?;
    let [passed, failed, skipped] =
        [Verdict::Passed, Verdict::Failed, Verdict::Skipped].map(|it| count(results, it));
    writeln!(out, "{passed} passed, {failed} failed, {skipped} skipped")
}

fn write_html(
    out: &mut dyn Write,
    results: &[Fuzzed],
    errors: &[Problem],
    files: usize,
) -> io::Result<()> {
    let mut report = Report { problems: errors.to_vec(), files, ..Report::default() };
    report.run.command = "fuzz";
    let results = results.iter().map(|result| {
        let status =
            if result.verdict == Verdict::Failed { Status::Finding } else { Status::Clean };
        with_status(json!(result), status)
    });
    Document::of(&report).with_results(results.collect()).write_html(out, &Origin::Run)
}

fn write_json(
    out: &mut dyn Write,
    results: &[Fuzzed],
    errors: &[Problem],
    status: Status,
) -> io::Result<()> {
    let error = |problem: &Problem| {
        let file = problem.file.as_ref().map(|path| path.to_string_lossy());
        json!({"file": file, "message": problem.message, "help": problem.help})
    };
    let document = json!({
        "version": 1,
        "command": "fuzz",
        "status": status as u8,
        "results": results,
        "errors": errors.iter().map(error).collect::<Vec<_>>(),
    });
    writeln!(out, "{document:#}")
}
