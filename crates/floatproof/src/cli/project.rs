//! What a project keeps for floatproof: its settings and its baseline.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches};
use floatproof::{Baseline, Config, Problem, Report, Setup, Target, Update};

use super::arguments::CommandLine;
use super::output;

const WITH_BASELINE: [&str; 2] = ["prove", "scan"];
const WITHOUT_SETTINGS: [&str; 2] = ["merge", "completions"];

#[derive(Args, Default)]
#[command(next_help_heading = "Settings")]
struct ConfigFlags {
    /// Read this file [default: the nearest floatproof.toml or pyproject.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no settings file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// Leave out an excluded file even if it is named
    #[arg(long)]
    force_exclude: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Baseline")]
struct BaselineFlags {
    /// Fail only on findings that this file does not list
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Add this run's findings to the baseline, and remove those that are gone
    #[arg(long)]
    update_baseline: bool,
}

#[derive(Default)]
pub struct Project {
    pub config: Config,
    force_exclude: bool,
    /// What the program that runs the command gives.
    pub defaults: Setup,
    /// That program's way to stop the work. Without one, the terminal is ours.
    pub cancel: Option<Arc<AtomicBool>>,
    baseline: BaselineFlags,
}

type Read = (CommandLine, Result<Project, Box<Problem>>);

pub fn grammar() -> clap::Command {
    CommandLine::command().mut_subcommands(|command| match command.get_name() {
        name if WITHOUT_SETTINGS.contains(&name) => command,
        name if WITH_BASELINE.contains(&name) => {
            ConfigFlags::augment_args(BaselineFlags::augment_args(command))
        }
        _ => ConfigFlags::augment_args(command),
    })
}

/// Reads the command line. The settings file gives each flag of the command that it leaves out.
pub fn read(mut words: Vec<OsString>) -> clap::error::Result<Read> {
    let matches = grammar().try_get_matches_from(&words)?;
    let command = matches.subcommand().filter(|(name, _)| !WITHOUT_SETTINGS.contains(name));
    let Some((name, given)) = command else {
        return Ok((CommandLine::from_arg_matches(&matches)?, Ok(Project::default())));
    };
    let flags = ConfigFlags::from_arg_matches(given)?;
    let config = match &flags.config {
        _ if flags.no_config => Ok(Config::default()),
        Some(path) => Config::read(path),
        None => Config::find(".".as_ref()),
    };
    let config = match config {
        Ok(config) => config,
        Err(problem) => return Ok((CommandLine::from_arg_matches(&matches)?, Err(problem))),
    };
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, configured_words(&config, name, given));
    let matches = grammar().try_get_matches_from(words)?;
    let own = matches.subcommand().filter(|(name, _)| WITH_BASELINE.contains(name));
    let baseline =
        own.map(|(_, own)| BaselineFlags::from_arg_matches(own)).transpose()?.unwrap_or_default();
    let force_exclude = flags.force_exclude;
    Ok((
        CommandLine::from_arg_matches(&matches)?,
        Ok(Project { config, force_exclude, baseline, ..Project::default() }),
    ))
}

fn configured_words(config: &Config, command: &str, given: &ArgMatches) -> Vec<OsString> {
    let grammar = grammar();
    let id = |long: &str| {
        let mut flags = grammar.find_subcommand(command)?.get_arguments();
        Some(flags.find(|flag| flag.get_long() == Some(long))?.get_id().as_str())
    };
    let is_open = |id| given.value_source(id) != Some(ValueSource::CommandLine);
    let flags = config.flags().filter(|(long, _)| id(long).is_some_and(is_open));
    flags.flat_map(|(_, words)| words).cloned().collect()
}

impl Project {
    /// What these paths name, less what `--force-exclude` leaves out.
    pub fn targets(&self, paths: &[OsString]) -> Vec<Target> {
        let targets = paths.iter().map(|path| Target::parse(path));
        targets.filter(|it| !(self.force_exclude && self.config.excludes(&it.path))).collect()
    }

    /// Refuses, before any work is done, what would make it useless or destroy a kept file.
    pub fn check(&self, report: Option<&Path>) -> Result<(), Box<Problem>> {
        let mut kept = self.config.path.iter().chain(&self.baseline.baseline);
        if let Some(path) = kept.find(|kept| report.is_some_and(|it| output::is_same(it, kept))) {
            let message = "cannot write the report: this file holds the settings or the baseline";
            return Err(Box::new(Problem::in_file(path, message)));
        }
        match (&self.baseline.baseline, self.baseline.update_baseline) {
            (None, false) => Ok(()),
            (None, true) => Err(Box::new(Problem::general(
                "`--update-baseline` needs `--baseline FILE`, or `baseline` in the settings",
            ))),
            (Some(path), false) => self.load(path).map(drop),
            (Some(path), true) => {
                self.load(path)?;
                output::check(path, &Default::default()).map_err(|error| unwritable(path, &error))
            }
        }
    }

    fn load(&self, path: &Path) -> Result<Baseline, Box<Problem>> {
        match (path.exists(), self.baseline.update_baseline) {
            (true, _) => Baseline::read(path),
            (false, true) => Ok(Baseline::empty(path)),
            (false, false) => {
                let mut problem = Problem::in_file(path, "this baseline does not exist");
                problem.help = Some("`--update-baseline` makes it".into());
                Err(Box::new(problem))
            }
        }
    }

    /// Updates the baseline if that was asked for, and excuses the findings that it holds.
    pub fn apply_baseline(&self, report: &mut Report) {
        let Some(path) = &self.baseline.baseline else { return };
        let is_update = self.baseline.update_baseline;
        match if is_update { self.update(path, report) } else { self.load(path) } {
            Ok(baseline) => baseline.apply(report),
            Err(problem) => report.problems.push(*problem),
        }
    }

    /// Shards may update one baseline at once, so each reads it afresh under a lock. The lock is
    /// on the folder, since the file is replaced, and where there is none the update goes on.
    fn update(&self, path: &Path, report: &Report) -> Result<Baseline, Box<Problem>> {
        let _lock = File::open(output::folder_of(path)).inspect(|folder| _ = folder.lock());
        let mut baseline = self.load(path)?;
        let Update { added, removed, kept } = baseline.update(report);
        if added + removed > 0 || !path.exists() {
            let written = output::write(Some(path), &|out| baseline.write(out));
            written.map_err(|error| unwritable(path, &error))?;
        }
        let _ = writeln!(io::stderr(), "baseline: {added} added, {removed} removed, {kept} kept");
        Ok(baseline)
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Box<Problem> {
    Box::new(Problem::in_file(path, format!("cannot write the baseline: {error}")))
}
