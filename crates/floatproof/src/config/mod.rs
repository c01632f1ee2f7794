//! Settings from `floatproof.toml`, or from `[tool.floatproof]` in `pyproject.toml`.

mod value;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ignore::gitignore::Gitignore;
use toml::de::DeTable;

use self::value::{Item, Outcome};
use crate::{Check, Inputs, Problem, Range, Smt, Target, TypeChoice, paths, stored};

const VERSION: u64 = 1;
const OWN_FILE: &str = "floatproof.toml";
const PROJECT_FILE: &str = "pyproject.toml";

/// Declares each key that stands for the flag of its name: its field, its type and its reader.
macro_rules! flag_keys {
    ($($key:literal => $field:ident: $type:ty = $read:expr,)*) => {
        /// The settings of a project. A key that is left out is `None` or empty.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct Config {
            /// The file that they came from.
            pub path: Option<PathBuf>,
            $(pub $field: Option<$type>,)*
            /// These may match no input, and give way to any other range for the same input.
            pub ranges: Vec<Range>,
            pub types: Vec<TypeChoice>,
            exclude: Option<Gitignore>,
            flags: Vec<(&'static str, Vec<OsString>)>,
        }

        const KEYS: &[&str] = &[$($key,)* "version", "exclude", "ranges", "types"];

        impl Config {
            fn set_flag(&mut self, item: &Item<'_>) -> Outcome<()> {
                match item.key.as_str() {
                    $($key => {
                        let read: fn(&Item<'_>) -> Outcome<$type> = $read;
                        let value = read(item)?;
                        let flag = if $key == "cflags" { "cflag" } else { $key };
                        self.flags.push((flag, item.words(flag, &value)));
                        self.$field = Some(value);
                    })*
                    _ => return Err(item.unknown(KEYS)),
                }
                Ok(())
            }
        }
    };
}

flag_keys! {
    "samples" => samples: u64 = |item| item.integer(0..=u64::MAX),
    "seed" => seed: u64 = |item| item.integer(0..=u64::MAX),
    "effort" => effort: f64 = |item| item.number(0.0..=1e6),
    "timeout" => timeout: Duration = |item| item.number(1e-9..=1e9).map(Duration::from_secs_f64),
    "smt" => smt: Smt = |item| item.choice(&SOLVERS),
    "python" => python: PathBuf = |item| item.program(),
    "cc" => cc: PathBuf = |item| item.program(),
    "cflags" => c_flags: Vec<String> = |item| item.compiler_flags(),
    "compile-commands" => compile_commands: PathBuf = |item| item.path(),
    "jobs" => jobs: usize = |item| item.integer(1..=1024),
    "require-proof" => require_proof: bool = |item| item.boolean(),
    "baseline" => baseline: PathBuf = |item| item.path(),
    "checks" => checks: Vec<Check> = |item| item.choices(&CHECKS.map(|it| (it.name(), it))),
    "min-confidence" => min_confidence: f64 = |item| item.number(0.0..=1.0),
    "extreme" => extreme: bool = |item| item.boolean(),
    "libm-ulps" => libm_ulps: u32 = |item| item.integer(0..=u32::MAX),
}

const CHECKS: [Check; 4] = [Check::Finite, Check::Exception, Check::Accuracy, Check::Termination];
const SOLVERS: [(&str, Smt); 5] = [
    ("auto", Smt::Auto),
    ("off", Smt::Off),
    ("z3", Smt::Z3),
    ("cvc5", Smt::Cvc5),
    ("bitwuzla", Smt::Bitwuzla),
];

impl Config {
    /// The nearest settings in `folder` or above it, or else none.
    pub fn find(folder: &Path) -> Result<Self, Box<Problem>> {
        let folder = paths::absolute(folder);
        let files = folder.ancestors().flat_map(|it| [it.join(OWN_FILE), it.join(PROJECT_FILE)]);
        for path in files.filter(|path| path.is_file()) {
            // What is wrong with a project file that never names us is not our business.
            let is_ours = |file: &stored::File| file.text.contains("floatproof");
            let file = match stored::File::read(&path) {
                file if path.ends_with(OWN_FILE) => file?,
                Ok(file) if is_ours(&file) => file,
                _ => continue,
            };
            if let Some(config) = Self::parse(&file)? {
                return Ok(config);
            }
        }
        Ok(Self::default())
    }

    /// Reads one file. Its settings are under `[tool.floatproof]` if it has that table.
    pub fn read(path: &Path) -> Result<Self, Box<Problem>> {
        let missing = || Box::new(Problem::in_file(path, "this file has no `[tool.floatproof]`"));
        Self::parse(&stored::File::read(path)?)?.ok_or_else(missing)
    }

    fn parse(file: &stored::File) -> Outcome<Option<Self>> {
        let root = DeTable::parse(&file.text).map_err(|error| {
            let message = format!("this is not valid TOML: {}", error.message());
            file.problem(error.span().unwrap_or_default(), message)
        })?;
        let root = Item::all(file, root.get_ref());
        let tools = root.iter().find(|item| item.key == "tool").and_then(|it| it.table().ok());
        let mut items = match tools.iter().flatten().find(|item| item.key == "floatproof") {
            Some(section) => section.table()?,
            None if file.path.ends_with(PROJECT_FILE) => return Ok(None),
            None => root,
        };
        // A newer version explains any key that is unknown here, so it is read first.
        items.sort_by_key(|item| item.key != "version");
        let mut config = Self { path: Some(file.path.clone()), ..Self::default() };
        items.iter().try_for_each(|item| config.set(item))?;
        Ok(Some(config))
    }

    fn set(&mut self, item: &Item<'_>) -> Outcome<()> {
        match item.key.as_str() {
            "version" if item.integer(1..=u64::MAX)? > VERSION => {
                return Err(item.invalid(&format!("{VERSION}: this needs a newer floatproof")));
            }
            "version" => {}
            "exclude" => self.exclude = Some(item.globs()?),
            "ranges" => self.ranges = item.leaves(Item::range)?,
            "types" => self.types = item.leaves(Item::type_choice)?,
            _ => self.set_flag(item)?,
        }
        Ok(())
    }

    /// The name of each flag that is set, with the words that set it on a command line.
    pub fn flags(&self) -> impl Iterator<Item = (&str, &[OsString])> {
        self.flags.iter().map(|(name, words)| (*name, words.as_slice()))
    }

    /// Adds the configured types, but for the parameters that `given` names already.
    pub fn add_types(&self, given: &mut Vec<TypeChoice>) {
        let is_open = |own: &&TypeChoice| {
            let parameter = own.name.rsplit('.').next();
            given.iter().all(|other| other.name != own.name && Some(&*other.name) != parameter)
        };
        given.extend(self.types.iter().filter(is_open).cloned().collect::<Vec<_>>());
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.as_ref().is_some_and(|globs| {
            let path = paths::absolute(path);
            let inside = path.strip_prefix(globs.path());
            inside.is_ok_and(|it| globs.matched_path_or_any_parents(it, path.is_dir()).is_ignore())
        })
    }

    /// The files that some targets name, less the excluded ones. A target that is itself excluded
    /// was asked for on purpose, and stays whole.
    pub fn inputs(&self, targets: &[Target]) -> Inputs {
        let named = targets.iter().map(|target| target.path.as_path());
        let wanted: HashSet<_> = named.filter(|path| self.excludes(path)).collect();
        let is_wanted = |path: &Path| path.ancestors().any(|above| wanted.contains(above));
        Inputs::find_where(targets, &|path| is_wanted(path) || !self.excludes(path))
    }
}
