//! Which compiler builds a file, and with which flags.

use std::path::{Path, PathBuf};

use serde_json::Value;

const DATABASE: &str = "compile_commands.json";
/// Flags whose operand may be the next word.
const WITH_OPERAND: [&str; 11] = [
    "-I",
    "-D",
    "-U",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "--sysroot",
    "-isysroot",
    "-target",
];
const PREFIXES: [&str; 6] = ["-std=", "-O", "-m", "--target=", "-nostdinc", "-ansi"];
/// The `-f` flags that bear on what code means have one of these in their names.
const MEANINGFUL: [&str; 15] = [
    "math",
    "honor-",
    "strict-overflow",
    "fp-",
    "float",
    "-char",
    "wrapv",
    "short-",
    "precision",
    "signed-zeros",
    "approx-func",
    "builtin",
    "freestanding",
    "ms-extensions",
    "pack-struct",
];

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// For files that no database lists; by default `cc`.
    pub compiler: Option<PathBuf>,
    /// They come after those of the database. Paths count from the working folder.
    pub flags: Vec<String>,
    /// By default the nearest `compile_commands.json` above a file, or in a build folder there.
    pub database: Option<PathBuf>,
}

/// How one file is compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Build {
    pub compiler: PathBuf,
    /// Only those that bear on what the code means, with every folder absolute.
    pub flags: Vec<String>,
    pub directory: PathBuf,
}

/// The C files of a compilation database.
pub(crate) struct Database(pub Vec<(PathBuf, Build)>);

impl Settings {
    pub(crate) fn database_for(&self, file: &Path) -> Option<PathBuf> {
        let within = |folder: &Path| {
            let entries = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
            let is_build = |path: &PathBuf| {
                path.file_name().is_some_and(|name| name.to_string_lossy().contains("build"))
            };
            let mut folders: Vec<_> = entries.filter(is_build).collect();
            folders.sort();
            let candidates = std::iter::once(folder.into()).chain(folders);
            candidates.map(|folder: PathBuf| folder.join(DATABASE)).find(|path| path.is_file())
        };
        // A database above the repository belongs to something else.
        let mut is_inside = true;
        let is_own =
            |folder: &&Path| std::mem::replace(&mut is_inside, !folder.join(".git").exists());
        self.database
            .clone()
            .or_else(|| file.ancestors().skip(1).take_while(is_own).find_map(within))
    }

    /// A file that is not listed borrows the flags of the nearest one that is.
    pub(crate) fn build_for(
        &self,
        file: &Path,
        database: Option<&Database>,
    ) -> Result<Build, String> {
        let here = std::env::current_dir().unwrap_or_default();
        let nearness = |other: &Path| {
            let shared = file.components().zip(other.components()).take_while(|(a, b)| a == b);
            (shared.count(), other.file_stem() == file.file_stem())
        };
        let listed = database.and_then(|it| it.0.iter().rev().max_by_key(|(at, _)| nearness(at)));
        let mut build = listed.map(|(_, build)| build.clone()).unwrap_or_else(|| Build {
            compiler: self.compiler.clone().unwrap_or("cc".into()),
            flags: Vec::new(),
            directory: here.clone(),
        });
        // The database may come with a project that is not trusted, so it can name no other program.
        if listed.is_some() && !is_compiler(&build.compiler) {
            build.compiler = self.compiler.clone().ok_or_else(|| {
                let name = build.compiler.display();
                format!(
                    "{DATABASE} names `{name}`, which is not GCC or Clang: choose one with `--cc`"
                )
            })?;
        }
        build.flags.extend(meaningful(&self.flags, &here));
        Ok(build)
    }
}

impl Database {
    /// An error is a sentence that names the file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let refuse = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", path.display());
        let bytes = std::fs::read(path).map_err(|error| refuse(&error))?;
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
        let entries: Vec<Value> = serde_json::from_slice(bytes).map_err(|error| refuse(&error))?;
        let folder = path.parent().unwrap_or(path);
        let command = |(at, entry)| {
            let why = format!("entry {} lacks a `directory`, a `file` or a whole command", at + 1);
            command(entry, folder).ok_or_else(|| refuse(&why))
        };
        let commands: Vec<_> = entries.iter().enumerate().map(command).collect::<Result<_, _>>()?;
        let present = |(file, build): (PathBuf, Build)| {
            (file.extension()? == "c").then_some((file.canonicalize().ok()?, build))
        };
        Ok(Self(commands.into_iter().filter_map(present).collect()))
    }
}

fn command(entry: &Value, folder: &Path) -> Option<(PathBuf, Build)> {
    let directory = std::path::absolute(folder.join(entry["directory"].as_str()?)).ok()?;
    let file = directory.join(entry["file"].as_str()?);
    let words: Vec<String> = match entry["arguments"].as_array() {
        Some(words) => words.iter().filter_map(|word| Some(word.as_str()?.to_owned())).collect(),
        None => shlex::split(entry["command"].as_str()?)?,
    };
    // A launcher such as `ccache` may come first.
    let start = words.iter().take(2).position(|word| is_compiler(Path::new(word))).unwrap_or(0);
    let compiler = PathBuf::from(words.get(start)?);
    let compiler = if words[start].contains('/') { directory.join(compiler) } else { compiler };
    let from_file = |word: &String| {
        let text = std::fs::read_to_string(directory.join(word.strip_prefix('@')?)).ok()?;
        shlex::split(&text)
    };
    let words = words[start + 1..].iter().flat_map(|it| from_file(it).unwrap_or(vec![it.clone()]));
    let flags = meaningful(&words.collect::<Vec<_>>(), &directory);
    Some((file, Build { compiler, flags, directory }))
}

fn is_compiler(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.split(['-', '.']).any(|part| matches!(part, "cc" | "gcc" | "clang"))
}

/// Leaves out warnings, outputs, plugins and all else that does not change what the code means.
fn meaningful(words: &[String], directory: &Path) -> Vec<String> {
    let (mut flags, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        if matches!(word.as_str(), "-mllvm" | "-Xclang" | "-o" | "-MF" | "-MT" | "-include-pch") {
            words.next();
        } else if let Some(passed) = word.strip_prefix("-Wp,") {
            flags.extend(meaningful(
                &Vec::from_iter(passed.split(',').map(String::from)),
                directory,
            ));
        } else if let Some(flag) = WITH_OPERAND.iter().find(|flag| word.starts_with(**flag)) {
            let operand = match word[flag.len()..].trim_start_matches('=') {
                "" => words.next().map_or("", String::as_str),
                joined => joined,
            };
            let path = directory.join(operand);
            let is_path = !matches!(*flag, "-D" | "-U" | "-target") && path.exists();
            flags.push(flag.to_string());
            flags.push(if is_path { path.to_string_lossy().into() } else { operand.into() });
        } else if PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || (word.starts_with("-f") && is_meaningful_option(word))
        {
            flags.push(word.clone());
        }
    }
    flags
}

fn is_meaningful_option(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    let writes_or_loads = name.contains("plugin") || name.contains("dump");
    !writes_or_loads && MEANINGFUL.iter().any(|part| name.contains(part))
}
