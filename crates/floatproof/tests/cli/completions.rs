//! The scripts of `completions`.

use crate::{Folder, shell};

#[test]
fn every_shell_gets_what_is_public_and_nothing_hidden() {
    let folder = Folder::with(&[("floatproof.toml", "broken")]);
    for name in ["bash", "zsh", "fish", "powershell"] {
        let run = folder.run(&format!("completions {name}"));
        for word in ["prove", "require-proof", "no-config", "update-baseline"] {
            run.ends(0, word);
        }
        assert!(!run.out.contains("agree") && !run.out.contains("changes nothing"), "{name}");
    }
    folder.run("completions powershell").ends(0, "[Math]::Min(2, ").ends(0, "-notlike '-*'");
    folder.run("completions tcsh").ends(2, "bash, zsh, fish, powershell");
}

#[test]
fn bash_offers_commands_flags_values_and_paths() {
    let folder = Folder::with(&[("a report.json", "")]);
    let offered = |words: &str| {
        let line = format!(
            r#"source <(floatproof completions bash)
            COMP_WORDS=(floatproof {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            read -r _ registered < <(complete -p floatproof | grep -o -- '-F [_a-z]*')
            $registered floatproof "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            IFS=,; echo "${{COMPREPLY[*]}}""#
        );
        shell(folder.path(), &line).out.trim_end().to_owned()
    };
    assert_eq!(offered("pr"), "prove");
    assert_eq!(offered("prove a.py --req"), "--require-proof");
    assert_eq!(offered("prove --mode ''"), "auto,fuzz-only");
    assert_eq!(offered("scan --format = sa"), "sarif");
    assert_eq!(offered("scan --baseline a"), "a report.json");
    assert_eq!(offered("bounds --sm"), "");
    // With no offer, bash completes a path.
    assert_eq!(offered("prove ''"), "");
}
