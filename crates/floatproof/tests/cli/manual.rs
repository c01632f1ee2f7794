//! Holds the manual to the product: its examples, its reference and its links.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::{Folder, repository, shell};

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(repository().join(page)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let folders = [repository(), repository().join("docs")];
    let files = folders.iter().flat_map(|it| it.read_dir().unwrap()).map(|it| it.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

/// The language and the text of each block of code.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// A block that starts with a line such as `# a.py` is that file. From there on, the page's
/// examples run in a folder of such files, and not in the repository.
#[test]
fn the_examples_print_what_the_manual_shows() {
    let mut count = 0;
    for page in pages() {
        let mut own: Option<Folder> = None;
        for (language, block) in blocks(&read(&page)) {
            let name = block.lines().next().and_then(|line| line.strip_prefix("# "));
            if let Some(name) = name.filter(|name| name.ends_with(".py") && !name.contains(' ')) {
                own.get_or_insert_with(|| Folder::with(&[])).write(name, block);
            } else if language == "console" {
                let folder = own.as_ref().map_or_else(repository, |it| it.path().into());
                count += block[2..].split("\n$ ").map(|it| check_example(&folder, it)).count();
            }
        }
    }
    assert!(count >= 20);
}

fn check_example(folder: &Path, example: &str) {
    let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
    let run = shell(folder, &format!("{line} 2>&1"));
    assert!(matches(expected.trim_end(), run.out.trim_end()), "$ {line}\n{}", run.out);
}

/// In the manual, `…` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| {
        (0..=text.len()).any(|skipped| text.get(skipped..).is_some_and(|text| matches(rest, text)))
    })
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The flags of each command, as `--help` lists them.
fn flags_in_help() -> BTreeMap<String, BTreeSet<String>> {
    let folder = Folder::with(&[]);
    let flags = |command: &str| {
        let help = folder.run(&format!("{command} -h")).out;
        let lines = help.lines().map(|line| line.trim_start().split([' ', ',']));
        let words =
            lines.flat_map(|it| it.filter(|w| !w.is_empty()).take_while(|w| w.starts_with('-')));
        words.filter(|word| !["-h", "--help"].contains(word)).map(String::from).collect()
    };
    let help = folder.run("-h").out;
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = lines.map_while(|line| line.split_whitespace().next());
    commands.filter(|it| *it != "help").map(|it| (it.into(), flags(it))).collect()
}

/// A line such as "For `prove` and `scan`:" names the commands that have the flags below it.
#[test]
fn the_reference_has_every_command_with_just_its_flags() {
    let (reference, real) = (read("docs/commands.md"), flags_in_help());
    let mut listed: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    let mut commands = Vec::new();
    for line in reference.lines() {
        if line == "For every command:" {
            commands = real.keys().map(String::as_str).collect();
        } else if line.starts_with("For `") && line.ends_with("`:") {
            commands = quoted(line).collect();
        } else if line.starts_with("| `-") {
            let cell = quoted(line.split(" | ").next().unwrap());
            let flags: Vec<_> =
                cell.map(|it| it.split([' ', '=']).next().unwrap().into()).collect();
            commands.iter().for_each(|it| listed.entry(it).or_default().extend(flags.clone()));
        }
    }
    assert!(real["prove"].contains("--require-proof") && listed.keys().eq(real.keys()));
    for (command, flags) in &real {
        assert!(reference.contains(&format!("\n## {command}\n")), "`{command}` has no section");
        let odd: Vec<_> = flags.symmetric_difference(&listed[command.as_str()]).collect();
        assert!(odd.is_empty(), "the reference and `{command} --help` differ in {odd:?}");
    }
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    prose(&read(page)).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_linked() {
    let (mut broken, mut linked) = (Vec::new(), BTreeSet::new());
    for page in pages() {
        let text: String = prose(&read(&page)).split('`').step_by(2).collect();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            match target.canonicalize() {
                Ok(to) if anchor.is_empty() || anchors(&to).iter().any(|it| it == anchor) => {
                    linked.extend((!file.is_empty()).then_some(to));
                }
                _ => broken.push(format!("{}: {link}", page.display())),
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    let mut docs = pages().into_iter().filter(|page| page.parent().unwrap().ends_with("docs"));
    assert_eq!(docs.find(|page| !linked.contains(&page.canonicalize().unwrap())), None);
}

#[test]
fn the_paths_in_the_architecture_exist() {
    let text = prose(&read("ARCHITECTURE.md"));
    let mut folder = repository();
    let mut count = 0;
    for line in text.lines() {
        // Below a heading that names a folder, paths count from there.
        if line.starts_with('#') {
            folder = repository().join(quoted(line).next().unwrap_or(""));
            continue;
        }
        let is_path = |it: &&str| [".rs", ".py", "/"].iter().any(|ending| it.ends_with(ending));
        for path in quoted(line).filter(is_path) {
            assert!(folder.join(path).exists() || repository().join(path).exists(), "{path}");
            count += 1;
        }
    }
    assert!(count >= 50);
}
