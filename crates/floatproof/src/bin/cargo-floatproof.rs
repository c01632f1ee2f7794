//! `cargo floatproof`, which hands its words to `floatproof`. Without a command, it proves the
//! package that it is run in.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut words = env::args_os().skip(1).peekable();
    words.next_if(|word| word == "floatproof");
    let beside = env::current_exe().map(|own| own.with_file_name("floatproof"));
    let mut command =
        Command::new(beside.ok().filter(|it| it.is_file()).unwrap_or("floatproof".into()));
    let is_flag_of_prove =
        |word: &str| word.starts_with('-') && !["-h", "--help", "-V", "--version"].contains(&word);
    if words.peek().is_none_or(|word| is_flag_of_prove(&word.to_string_lossy())) {
        let here = env::current_dir().unwrap_or_default();
        let Some(root) = here.ancestors().find(|it| it.join("Cargo.toml").is_file()) else {
            eprintln!("error: there is no `Cargo.toml` in this folder or above it");
            return ExitCode::from(2);
        };
        command.current_dir(root).args(["prove", "."]);
    }
    eprintln!("error: `floatproof` cannot be started: {}", command.args(words).exec());
    ExitCode::from(2)
}
