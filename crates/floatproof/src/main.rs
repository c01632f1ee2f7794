//! The `floatproof` command.

fn main() -> std::process::ExitCode {
    let words = std::env::args_os().skip(1).collect();
    (floatproof::cli::run(words, floatproof::Setup::default()) as u8).into()
}
