//! Reads the values of a settings file. Each problem names the key, and points at its line.

use std::any::Any;
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::{self, RangeInclusive};
use std::path::PathBuf;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Problem, Range, TypeChoice, paths, stored};

pub type Outcome<T> = Result<T, Box<Problem>>;

/// A key and its value.
#[derive(Clone)]
pub struct Item<'f> {
    pub key: String,
    key_span: ops::Range<usize>,
    value: &'f Spanned<DeValue<'f>>,
    file: &'f stored::File,
}

impl<'f> Item<'f> {
    /// The items of a table, in the order of the file.
    pub fn all(file: &'f stored::File, table: &'f DeTable<'f>) -> Vec<Self> {
        let items = table.iter().map(|(key, value)| Self {
            key: key.get_ref().to_string(),
            key_span: key.span(),
            value,
            file,
        });
        let mut items: Vec<_> = items.collect();
        items.sort_by_key(|item| item.key_span.start);
        items
    }

    pub fn invalid(&self, expected: &str) -> Box<Problem> {
        self.file.problem(self.value.span(), format!("`{}` must be {expected}", self.key))
    }

    pub fn unknown(&self, keys: &[&str]) -> Box<Problem> {
        let message = format!("`{}` is not a setting", self.key);
        let mut problem = self.file.problem(self.key_span.clone(), message);
        let all = || format!("the settings are {}", listed(keys));
        problem.help = Some(suggestion(&self.key, keys).unwrap_or_else(all));
        problem
    }

    pub fn table(&self) -> Outcome<Vec<Self>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.invalid("a table"))?;
        Ok(Self::all(self.file, table))
    }

    /// Reads each value of a table. TOML takes the key `f.x` for a table `f` with the key `x`.
    pub fn leaves<T>(&self, read: impl Fn(&Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let (mut open, mut leaves) = (self.table()?, Vec::new());
        open.reverse();
        while let Some(item) = open.pop() {
            if item.value.get_ref().is_table() {
                let dotted =
                    |inner: Self| Self { key: format!("{}.{}", item.key, inner.key), ..inner };
                open.extend(item.table()?.into_iter().rev().map(dotted));
            } else {
                leaves.push(read(&item)?);
            }
        }
        Ok(leaves)
    }

    fn elements(&self) -> Option<Vec<Self>> {
        let values = self.value.get_ref().as_array()?.iter();
        Some(values.map(|value| Self { value, ..self.clone() }).collect())
    }

    fn list(&self) -> Outcome<Vec<Self>> {
        self.elements().ok_or_else(|| self.invalid("a list of strings"))
    }

    pub fn text(&self) -> Outcome<&'f str> {
        let text = self.value.get_ref().as_str().filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| self.invalid("a string that is not empty"))
    }

    pub fn boolean(&self) -> Outcome<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.invalid("`true` or `false`"))
    }

    /// A number in decimal, with every digit that was written.
    fn numeral(&self) -> Option<String> {
        match self.value.get_ref() {
            DeValue::Float(float) => Some(float.as_str().into()),
            DeValue::Integer(integer) if integer.radix() == 10 => Some(integer.as_str().into()),
            DeValue::Integer(integer) => {
                Some(u128::from_str_radix(integer.as_str(), integer.radix()).ok()?.to_string())
            }
            _ => None,
        }
    }

    fn within<T>(&self, limits: &RangeInclusive<T>) -> Option<T>
    where
        T: std::str::FromStr + PartialOrd,
    {
        self.numeral()?.parse().ok().filter(|number| limits.contains(number))
    }

    pub fn integer<T>(&self, limits: RangeInclusive<T>) -> Outcome<T>
    where
        T: std::str::FromStr + PartialOrd + Display,
    {
        let (low, high) = (limits.start(), limits.end());
        let invalid = || self.invalid(&format!("a whole number from {low} to {high}"));
        self.within(&limits).ok_or_else(invalid)
    }

    pub fn number(&self, limits: RangeInclusive<f64>) -> Outcome<f64> {
        let (low, high) = (limits.start(), limits.end());
        self.within(&limits).ok_or_else(|| self.invalid(&format!("a number from {low} to {high}")))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Outcome<T> {
        let text = self.value.get_ref().as_str().unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| *name == text).map(|(_, choice)| *choice);
        chosen.ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            let mut problem = self.invalid(&format!("among {}", listed(&names)));
            problem.help = suggestion(text, &names);
            problem
        })
    }

    pub fn choices<T: Copy>(&self, choices: &[(&str, T)]) -> Outcome<Vec<T>> {
        match self.list()? {
            items if items.is_empty() => Err(self.invalid("a list that is not empty")),
            items => items.iter().map(|item| item.choice(choices)).collect(),
        }
    }

    pub fn path(&self) -> Outcome<PathBuf> {
        Ok(paths::folder_of(&self.file.path).join(self.text()?))
    }

    /// As in a shell, a bare name is left to be found on `PATH`.
    pub fn program(&self) -> Outcome<PathBuf> {
        let name = self.text()?;
        if name.contains(std::path::is_separator) { self.path() } else { Ok(name.into()) }
    }

    /// Their paths count from this file's folder, as all others here do.
    pub fn compiler_flags(&self) -> Outcome<Vec<String>> {
        const WITH_PATH: [&str; 6] =
            ["-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"];
        let rooted = |path| paths::folder_of(&self.file.path).join(path).display().to_string();
        let mut previous = "";
        let flag = |item: &Self| {
            let word = item.text()?;
            let joined = WITH_PATH.iter().find_map(|flag| Some((flag, word.strip_prefix(flag)?)));
            Ok(match joined {
                _ if WITH_PATH.contains(&std::mem::replace(&mut previous, word)) => rooted(word),
                Some((flag, path)) if !path.is_empty() => format!("{flag}{}", rooted(path)),
                _ => word.into(),
            })
        };
        self.list()?.iter().map(flag).collect()
    }

    pub fn globs(&self) -> Outcome<Gitignore> {
        let mut builder = GitignoreBuilder::new(paths::folder_of(&self.file.path));
        let invalid = |item: &Self, error| item.invalid(&format!("a list of globs: {error}"));
        for item in self.list()? {
            let glob = item.text()?;
            let glob = glob.strip_prefix("./").map_or(glob.into(), |rest| format!("/{rest}"));
            builder.add_line(None, &glob).map_err(|error| invalid(&item, error))?;
        }
        builder.build().map_err(|error| invalid(self, error))
    }

    pub fn range(&self) -> Outcome<Range> {
        let ends = || self.elements()?.iter().map(Self::numeral).collect::<Option<Vec<_>>>();
        let interval = match (self.value.get_ref().as_str(), ends()) {
            (Some(text), _) if text.contains("..") && !text.contains('=') => text.into(),
            (_, Some(ends)) if ends.len() == 2 => ends.join(".."),
            _ => return Err(self.invalid(r#"a range, such as "-1..1" or [-1, 1]"#)),
        };
        let range = format!("{}={interval}", self.key).parse().map(Range::optional);
        range.map_err(|error| self.invalid(&format!("a range, but {error}")))
    }

    pub fn type_choice(&self) -> Outcome<TypeChoice> {
        let choice = format!("{}={}", self.key, self.text()?).parse();
        choice.map_err(|error| self.invalid(&format!("a type, but {error}")))
    }

    /// The words that set a flag to `value`, which was read from here.
    pub fn words(&self, flag: &str, value: &dyn Any) -> Vec<OsString> {
        let flag = format!("--{flag}");
        let word = |value: OsString| OsString::from_iter([format!("{flag}=").into(), value]);
        if let Some(path) = value.downcast_ref::<PathBuf>() {
            return vec![word(path.into())];
        }
        if let Some(texts) = value.downcast_ref::<Vec<String>>() {
            return texts.iter().map(|text| word(text.into())).collect();
        }
        let items = self.elements().unwrap_or_else(|| vec![self.clone()]);
        let words = items.iter().filter_map(|item| match item.value.get_ref() {
            DeValue::Boolean(is_set) => is_set.then(|| flag.clone().into()),
            DeValue::String(text) => Some(word(text.as_ref().into())),
            _ => item.numeral().map(|numeral| word(numeral.into())),
        });
        words.collect()
    }
}

fn listed(names: &[&str]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn suggestion(text: &str, names: &[&str]) -> Option<String> {
    let text: String = text.chars().take(100).collect();
    let scored = names.iter().map(|name| (strsim::jaro(&text.to_lowercase(), name), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score > 0.8).then(|| format!("did you mean `{name}`?"))
}
