//! From the command line to a printed report and an exit status.

mod arguments;
mod output;
mod progress;

use std::io::{self, IsTerminal, Write};

use clap::ColorChoice;
use floatproof::{
    Batch, Inputs, Problem, Report, Status, Style, Target, bounds, check, eval, prove,
};

use self::arguments::{Command, CommandLine, Format, Work};

pub fn run() -> Status {
    let line = CommandLine::read();
    let printed = execute(&line).and_then(|report| print(&line, &report).map(|()| report.status()));
    printed.unwrap_or_else(|problem| {
        tell(&line, [&*problem]);
        Status::Incomplete
    })
}

fn execute(line: &CommandLine) -> Result<Report, Box<Problem>> {
    let refuse = |message: &str| Err(Box::new(Problem::general(message)));
    if line.format == Format::Github {
        return refuse("this format is not supported: the formats are `text` and `json`");
    }
    match &line.command {
        Command::Prove(arguments) => {
            let batch = batch(line, &arguments.work)?;
            Ok(progress::watch(&batch, || prove::run(&batch, &arguments.settings())))
        }
        Command::Bounds(arguments) => {
            let batch = batch(line, &arguments.work)?;
            Ok(progress::watch(&batch, || bounds::run(&batch, &arguments.settings())))
        }
        Command::Check { work, verbose } => {
            let batch = batch(line, work)?;
            Ok(progress::watch(&batch, || check::run(&batch, *verbose)))
        }
        Command::Eval { target, values, trace, reading } => {
            let target = Target::parse(target);
            find_inputs(line, std::slice::from_ref(&target))?;
            Ok(eval::run(&target, values, *trace, &reading.setup()))
        }
        Command::Scan { .. } => refuse(
            "this command is not supported: the commands are `prove`, `bounds`, `check` and `eval`",
        ),
    }
}

fn batch(line: &CommandLine, work: &Work) -> Result<Batch, Box<Problem>> {
    let targets: Vec<_> = work.paths.iter().map(|path| Target::parse(path)).collect();
    let mut batch = Batch::new(find_inputs(line, &targets)?);
    batch.setup = work.reading.setup();
    batch.jobs = work.jobs.map(usize::from);
    batch.shard = work.shard.unwrap_or(batch.shard);
    Ok(batch)
}

fn find_inputs(line: &CommandLine, targets: &[Target]) -> Result<Inputs, Box<Problem>> {
    let inputs = Inputs::find(targets);
    let checked = line.output.as_ref().map_or(Ok(()), |path| output::check(path, &inputs));
    checked.map(|()| inputs).map_err(|error| unwritable(line, &error))
}

fn print(line: &CommandLine, report: &Report) -> Result<(), Box<Problem>> {
    tell(line, report.warnings());
    let style = style(line, line.output.is_none() && io::stdout().is_terminal());
    // Scripts read the value of `eval` from standard output, so its errors stay out of there.
    let is_bare = matches!(line.command, Command::Eval { .. }) && line.format == Format::Text;
    let writer = |out: &mut dyn Write| match line.format {
        _ if is_bare => report.evaluation.iter().try_for_each(|run| run.write_text(out, style)),
        Format::Json => report.write_json(out),
        _ => report.write_text(out, style),
    };
    output::write(line.output.as_deref(), &writer).map_err(|error| unwritable(line, &error))?;
    if is_bare || line.output.is_some() {
        tell(line, report.errors());
    }
    Ok(())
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
