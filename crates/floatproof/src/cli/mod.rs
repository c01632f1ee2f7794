//! From the command line to a printed report and an exit status.

mod arguments;
mod completions;
mod fuzz;
mod output;
mod progress;
mod project;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::ColorChoice;
use floatproof::{
    Batch, Document, Inputs, Problem, Report, Setup, Status, Style, Target, bounds, check, eval,
    prove, scan, suggest,
};

use self::arguments::{Command, CommandLine, Format, Reading, Work};
use self::project::Project;
use crate::document::html::Origin;

/// Does all that the `floatproof` command does with these arguments, and takes over Ctrl-C.
///
/// `defaults` has the interpreter to use where neither a flag nor the settings name one.
pub fn run(arguments: Vec<OsString>, defaults: Setup) -> Status {
    let (line, project) = match project::read(arguments::words(arguments)) {
        Ok(read) => read,
        Err(refusal) => {
            let _ = refusal.print().and_then(|()| io::stdout().flush());
            return if refusal.use_stderr() { Status::Incomplete } else { Status::Clean };
        }
    };
    let status = project.and_then(|mut project| {
        project.defaults = defaults;
        execute(&line, &project)
    });
    status.unwrap_or_else(|problem| {
        tell(&line, [&*problem]);
        Status::Incomplete
    })
}

/// The report of the command that these arguments name, for a program that prints it itself.
///
/// The arguments add to `defaults`. Setting `cancel` stops the work soon.
pub fn report(
    arguments: Vec<OsString>,
    defaults: Setup,
    cancel: Arc<AtomicBool>,
) -> Result<Report, Box<Problem>> {
    let (line, project) = project::read(arguments::words(arguments)).map_err(|refusal| {
        let text = refusal.to_string();
        let paragraphs = text.trim_start_matches("error: ").split("\n\n");
        let reasons =
            paragraphs.take_while(|it| !it.starts_with("Usage:") && !it.contains("--help"));
        let words = reasons.flat_map(str::split_whitespace);
        Problem::general(words.collect::<Vec<_>>().join(" "))
    })?;
    let mut project = project?;
    (project.defaults, project.cancel) = (defaults, Some(cancel));
    project.check(None)?;
    make_report(&line, &project)
}

fn execute(line: &CommandLine, project: &Project) -> Result<Status, Box<Problem>> {
    project.check(line.output.as_deref())?;
    match &line.command {
        Command::Agree { work, inputs } => agree(line, project, work, *inputs),
        Command::Completions { shell } => {
            check_output(line, &Inputs::default())?;
            let writer = |out: &mut dyn Write| completions::write(*shell, &project::grammar(), out);
            send(line, &writer).map(|()| Status::Clean)
        }
        Command::Fuzz(arguments) => fuzz::run(line, project, arguments),
        Command::Merge { reports, source } => merge(line, reports, source.as_deref()),
        _ => {
            let report = make_report(line, project)?;
            print(line, &report).map(|()| report.status())
        }
    }
}

fn make_report(line: &CommandLine, project: &Project) -> Result<Report, Box<Problem>> {
    let ranges = &project.config.ranges;
    let mut report = match &line.command {
        Command::Prove(arguments) => {
            let mut settings = arguments.settings();
            settings.ranges.extend_from_slice(ranges);
            work(line, project, &arguments.work, |batch| prove::run(batch, &settings))?
        }
        Command::Scan(arguments) => {
            let mut settings = arguments.settings();
            settings.ranges.extend_from_slice(ranges);
            work(line, project, &arguments.work, |batch| scan::run(batch, &settings))?
        }
        Command::Bounds(arguments) => {
            let mut settings = arguments.settings();
            settings.ranges.extend_from_slice(ranges);
            work(line, project, &arguments.work, |batch| bounds::run(batch, &settings))?
        }
        Command::Mutate(arguments) => {
            let mut settings = arguments.settings();
            settings.ranges.extend_from_slice(ranges);
            work(line, project, &arguments.work, |batch| floatproof::mutate::run(batch, &settings))?
        }
        Command::Suggest(arguments) => {
            if let Some((to, from)) = line.output.as_ref().zip(arguments.candidates.as_ref())
                && output::is_same(to, from)
            {
                return Err(unwritable(line, &io::Error::other("it holds the candidates")));
            }
            let mut settings = arguments.settings();
            settings.ranges.extend_from_slice(ranges);
            work(line, project, &arguments.work, |batch| suggest::run(batch, &settings))?
        }
        Command::Check { work: what, verbose } => {
            work(line, project, what, |batch| check::run(batch, *verbose))?
        }
        Command::Eval { target, values, trace, reading } => {
            let target = Target::parse(target);
            check_output(line, &Inputs::find(std::slice::from_ref(&target)))?;
            eval::run(&target, values, *trace, &setup(project, reading))
        }
        Command::Agree { .. }
        | Command::Completions { .. }
        | Command::Merge { .. }
        | Command::Fuzz(_) => {
            return Err(Box::new(Problem::general("this command is not supported")));
        }
    };
    project.apply_baseline(&mut report);
    Ok(report)
}

/// Runs a command on the files that `work` names.
fn work(
    line: &CommandLine,
    project: &Project,
    work: &Work,
    command: impl FnOnce(&Batch) -> Report,
) -> Result<Report, Box<Problem>> {
    let targets = project.targets(&work.paths);
    let mut batch = Batch::new(project.config.inputs(&targets));
    check_output(line, &batch.inputs)?;
    batch.setup = setup(project, &work.reading);
    batch.jobs = work.jobs.map(usize::from);
    batch.shard = work.shard.unwrap_or(batch.shard);
    batch.gallery = (line.format == Format::Html).then(Arc::default);
    let command = |batch: &Batch| {
        let mut report = command(batch);
        batch.gallery.iter().for_each(|gallery| gallery.draw(batch, &mut report));
        report
    };
    Ok(match &project.cancel {
        _ if targets.is_empty() => Report::default(),
        Some(cancel) => {
            batch.cancel = cancel.clone();
            command(&batch)
        }
        None => progress::watch(&batch, || command(&batch)),
    })
}

fn setup(project: &Project, reading: &Reading) -> Setup {
    let mut setup = reading.setup(project.defaults.clone());
    project.config.add_types(&mut setup.types);
    setup
}

fn check_output(line: &CommandLine, inputs: &Inputs) -> Result<(), Box<Problem>> {
    let checked = line.output.as_ref().map_or(Ok(()), |path| output::check(path, inputs));
    checked.map_err(|error| unwritable(line, &error))
}

fn agree(
    line: &CommandLine,
    project: &Project,
    what: &Work,
    inputs: usize,
) -> Result<Status, Box<Problem>> {
    let mut tallies = Vec::new();
    let report =
        work(line, project, what, |batch| floatproof::agreement::run(batch, inputs, &mut tallies))?;
    tell(line, report.errors());
    let writer = |out: &mut dyn Write| {
        tallies.iter().try_for_each(|tally| writeln!(out, "{}", serde_json::to_string(tally)?))
    };
    output::write(line.output.as_deref(), &writer).map_err(|error| unwritable(line, &error))?;
    Ok(report.status())
}

fn merge(
    line: &CommandLine,
    reports: &[PathBuf],
    source: Option<&Path>,
) -> Result<Status, Box<Problem>> {
    let origin = Origin::saved(source)?;
    check_output(line, &Inputs::default())?;
    if line.output.iter().any(|to| reports.iter().any(|from| output::is_same(from, to))) {
        return Err(unwritable(line, &io::Error::other("it is one of those to merge")));
    }
    let whole = Document::merge(reports.iter().map(|path| Document::read(path)));
    send(line, &|out| write(line, &whole, &origin, out))?;
    if line.output.is_some() && whole.status() == Status::Incomplete {
        let _ = whole.write_errors(&mut io::stderr(), style(line, io::stderr().is_terminal()));
    }
    Ok(whole.status())
}

fn print(line: &CommandLine, report: &Report) -> Result<(), Box<Problem>> {
    tell(line, report.warnings());
    let style = report_style(line);
    // Scripts read the value of `eval` from standard output, so its errors stay out of there.
    let is_bare = matches!(line.command, Command::Eval { .. }) && line.format == Format::Text;
    send(line, &|out| match line.format {
        _ if is_bare => report.evaluation.iter().try_for_each(|run| run.write_text(out, style)),
        Format::Text => report.write_text(out, style),
        _ => write(line, &Document::of(report), &Origin::Run, out),
    })?;
    if is_bare || line.output.is_some() {
        tell(line, report.errors());
    }
    Ok(())
}

fn write(
    line: &CommandLine,
    document: &Document,
    origin: &Origin,
    out: &mut dyn Write,
) -> io::Result<()> {
    match line.format {
        Format::Text => document.write_text(out, report_style(line)),
        Format::Json => document.write_json(out),
        Format::Github => document.write_github(out),
        Format::Sarif => document.write_sarif(out),
        Format::Junit => document.write_junit(out),
        Format::Html => document.write_html(out, origin),
    }
}

fn send(line: &CommandLine, writer: output::Writer<'_>) -> Result<(), Box<Problem>> {
    output::write(line.output.as_deref(), writer).map_err(|error| unwritable(line, &error))
}

fn report_style(line: &CommandLine) -> Style {
    style(line, line.output.is_none() && io::stdout().is_terminal())
}

fn unwritable(line: &CommandLine, error: &io::Error) -> Box<Problem> {
    let mut problem = Problem::general(format!("cannot write the report: {error}"));
    problem.file.clone_from(&line.output);
    Box::new(problem)
}

/// Prints to standard error, which may be closed: nothing could then be said of that either.
fn tell<'p>(line: &CommandLine, problems: impl IntoIterator<Item = &'p Problem>) {
    let style = style(line, io::stderr().is_terminal());
    for problem in problems {
        let _ = io::stderr().write_all((problem.render(style) + "\n\n").as_bytes());
    }
}

fn style(line: &CommandLine, is_terminal: bool) -> Style {
    let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    match line.color {
        ColorChoice::Always => Style::Colored,
        ColorChoice::Auto if is_terminal && !declined => Style::Colored,
        _ => Style::Plain,
    }
}
