//! `completions`: a script with which a shell completes the commands, flags and paths.

use std::io::{self, Write};

use clap::{Arg, Command, ValueEnum, ValueHint};
use clap_complete::aot::{self, Generator};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

/// The generated function offers flags where a path belongs, and takes the `=` of `--flag=VALUE`
/// for the flag. Where this one offers nothing, bash completes a path.
const BASH_WORDS: &str = r#"
_floatproof_words() {
    local previous=$3
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    _floatproof "$1" "$2" "$previous"
    [[ $2 == -* ]] && return
    local word offered=("${COMPREPLY[@]}")
    COMPREPLY=()
    for word in "${offered[@]}"; do
        [[ $word == -* ]] || COMPREPLY+=("$word")
    done
}

complete -F _floatproof_words -o bashdefault -o default floatproof
"#;

/// The generated script takes a path for a part of the command's name, and offers flags where a
/// path belongs.
const POWERSHELL_EDITS: [[&str; 2]; 2] = [
    ["-lt $commandElements.Count", "-lt [Math]::Min(2, $commandElements.Count)"],
    [
        "$completions.Where{ ",
        "$completions.Where{ ($wordToComplete -or $_.CompletionText -notlike '-*') -and ",
    ],
];

pub fn write(shell: Shell, grammar: &Command, out: &mut dyn Write) -> io::Result<()> {
    let mut grammar = offered(grammar).bin_name("floatproof").version(env!("CARGO_PKG_VERSION"));
    grammar.build();
    let generator = match shell {
        Shell::Bash => aot::Shell::Bash,
        Shell::Zsh => aot::Shell::Zsh,
        Shell::Fish => aot::Shell::Fish,
        Shell::Powershell => aot::Shell::PowerShell,
    };
    let mut script = Vec::new();
    generator.try_generate(&grammar, &mut script)?;
    let script = String::from_utf8_lossy(&script).into_owned();
    let script = match shell {
        Shell::Bash => script + BASH_WORDS,
        Shell::Powershell => {
            POWERSHELL_EDITS.iter().fold(script, |it, [old, new]| it.replace(old, new))
        }
        Shell::Zsh | Shell::Fish => script,
    };
    out.write_all(script.as_bytes())
}

/// A copy without what is hidden, which the generators would offer too.
fn offered(command: &Command) -> Command {
    let name: &'static str = command.get_name().to_owned().leak();
    let arguments = command.get_arguments().filter(|it| !it.is_hide_set());
    let commands = command.get_subcommands().filter(|it| !it.is_hide_set());
    Command::new(name)
        .about(command.get_about().cloned().unwrap_or_default())
        .args(arguments.cloned().map(hinted))
        .subcommands(commands.map(offered))
}

/// The name of a value says whether it is a path.
fn hinted(argument: Arg) -> Arg {
    let hint = match argument.get_value_names().and_then(<[_]>::first).map(|name| name.as_str()) {
        _ if !argument.get_action().takes_values() => return argument,
        Some("DIR") => ValueHint::DirPath,
        Some("FILE" | "REPORT") => ValueHint::FilePath,
        Some(name) if name.starts_with("PATH") => ValueHint::FilePath,
        _ => ValueHint::Other,
    };
    argument.value_hint(hint)
}
