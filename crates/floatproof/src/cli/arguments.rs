//! The command line.

mod bounds;
mod mutate;
mod prove;
mod scan;
mod suggest;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, value_parser};
use floatproof::{Setup, Shard, TypeChoice};

use self::bounds::Bounds;
use self::mutate::Mutate;
use self::prove::Prove;
use self::scan::Scan;
use self::suggest::Suggest;

/// Proves properties of numerical code in floating point, or finds an input that fails.
#[derive(Parser)]
#[command(name = "floatproof", version, after_help = EXIT_STATUS)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    /// The form of the report
    #[arg(long, global = true, default_value = "text", help_heading = "Report")]
    pub format: Format,
    /// Write the report to this file, in place of standard output
    #[arg(long, short, global = true, value_name = "FILE", help_heading = "Report")]
    pub output: Option<PathBuf>,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(
        long,
        global = true,
        default_value = "auto",
        value_name = "WHEN",
        help_heading = "Report"
    )]
    pub color: ColorChoice,
}

const EXIT_STATUS: &str = "Exit status: 0 nothing wrong, 1 a finding, 2 the job could not be done.";

#[derive(Subcommand)]
pub enum Command {
    /// Prove or refute every property
    #[command(after_help = EXIT_STATUS)]
    Prove(Prove),
    /// Find defects in functions that have no properties
    #[command(after_help = EXIT_STATUS)]
    Scan(Scan),
    /// Certify the range and the round-off error of every function
    #[command(after_help = EXIT_STATUS)]
    Bounds(Bounds),
    /// Propose properties, and keep those that hold
    #[command(after_help = EXIT_STATUS)]
    Suggest(Suggest),
    /// Check types, shapes and precisions only
    Check {
        #[command(flatten)]
        work: Work,
        /// List the signature of each function
        #[arg(long, short)]
        verbose: bool,
    },
    /// Compare lowered functions with real runs, and print a line of JSON for each
    #[command(hide = true)]
    Agree {
        #[command(flatten)]
        work: Work,
        #[arg(long, value_name = "N")]
        inputs: usize,
    },
    /// Run one function on one input
    Eval {
        /// A file and its function; by default `main`, or else the last one
        #[arg(value_name = "PATH[::FUNCTION]")]
        target: OsString,
        /// A number such as -1.5, 1/3 or 0x1p-4, a tensor such as [1,2], or NAME=VALUE
        #[arg(value_name = "VALUE")]
        values: Vec<String>,
        /// Show every step beside its exact value
        #[arg(long)]
        trace: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Join the JSON reports of `--shard` runs, or print a saved one in another format
    #[command(after_help = EXIT_STATUS)]
    Merge {
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        /// With `--format html`, show the source files that the reports name in this folder
        #[arg(long, value_name = "DIR")]
        source: Option<PathBuf>,
    },
    /// Print a script with which a shell completes commands, flags and paths
    Completions {
        /// The shell that will read it
        shell: super::completions::Shell,
    },
    /// Call Python functions with values of any type, and report exceptions, crashes and hangs
    #[command(after_help = EXIT_STATUS)]
    Fuzz(super::fuzz::Fuzz),
    /// Plant bugs, and report which of them the properties catch
    #[command(after_help = EXIT_STATUS)]
    Mutate(Mutate),
}

/// What to work on, and with which threads.
#[derive(Args)]
pub struct Work {
    /// Files, folders or FILE::FUNCTION
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<OsString>,
    /// Threads [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Do one of N slices of the work, counting from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reading: Reading,
}

/// How source files are read and run.
#[derive(Args)]
pub struct Reading {
    /// The Python interpreter [default: the active virtual environment's, or else python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// The C compiler for replays, and for files that no database lists [default: cc]
    #[arg(long, value_name = "PATH")]
    cc: Option<PathBuf>,
    /// Look for C headers in this folder too; may be repeated
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<String>,
    /// Define a C macro; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Another flag of the C build, as in --cflag=-march=native; may be repeated
    #[arg(long = "cflag", value_name = "FLAG", allow_hyphen_values = true)]
    c_flags: Vec<String>,
    /// The C build's compilation database [default: the nearest compile_commands.json]
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    /// Give a type to a parameter, named as `x` or `FUNCTION.x`; may be repeated
    #[arg(long = "type", value_name = "NAME=TYPE")]
    types: Vec<TypeChoice>,
}

impl Reading {
    pub fn setup(&self, mut setup: Setup) -> Setup {
        setup.python = self.python.clone().or(setup.python);
        setup.cc = self.cc.clone().or(setup.cc);
        setup.compile_commands = self.compile_commands.clone().or(setup.compile_commands);
        for (flag, operands) in [("-I", &self.include), ("-D", &self.define)] {
            setup.c_flags.extend(operands.iter().flat_map(|it| [flag.into(), it.clone()]));
        }
        setup.c_flags.extend_from_slice(&self.c_flags);
        setup.types.extend_from_slice(&self.types);
        setup
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
    Sarif,
    Junit,
    Html,
}

/// The words of the command line, as clap should see them.
pub fn words(mut words: Vec<OsString>) -> Vec<OsString> {
    words.insert(0, "floatproof".into());
    // clap takes `-1/3`, `-0x1p4` and `-inf` for flags. A leading space, which values may
    // have, hides the hyphen.
    let values = words.iter_mut().skip_while(|word| *word != "eval").skip(2);
    for word in values.filter(|word| word.to_str().is_some_and(is_negative_number)) {
        *word = format!(" {}", word.display()).into();
    }
    words
}

fn is_negative_number(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            || ["inf", "infinity", "nan"].iter().any(|name| rest.eq_ignore_ascii_case(name))
    })
}
