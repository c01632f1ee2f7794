//! What `Cargo.toml` says of a package.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::text::canonical;

pub struct Manifest {
    pub path: PathBuf,
    pub name: String,
    pub edition: String,
    /// The name and the root of its library.
    pub library: Option<(String, PathBuf)>,
    pub features: BTreeMap<String, Vec<String>>,
    pub dependencies: Vec<Dependency>,
}

/// A dependency that is named by its path.
pub struct Dependency {
    pub key: String,
    pub folder: PathBuf,
    pub features: Vec<String>,
}

fn at<'t, 'i>(value: &'t DeValue<'i>, keys: &[&str]) -> Option<&'t DeValue<'i>> {
    keys.iter().try_fold(value, |value, key| Some(value.as_table()?.get(*key)?.get_ref()))
}

fn text(value: &DeValue<'_>, keys: &[&str]) -> Option<String> {
    at(value, keys)?.as_str().map(Into::into)
}

fn texts(value: Option<&DeValue<'_>>) -> Vec<String> {
    let items = value.and_then(DeValue::as_array).into_iter().flat_map(|it| it.iter());
    items.filter_map(|it| text(it.get_ref(), &[])).collect()
}

fn entries<'t, 'i>(value: Option<&'t DeValue<'i>>) -> Vec<(String, &'t DeValue<'i>)> {
    let entries = value.and_then(DeValue::as_table).into_iter().flat_map(|it| it.iter());
    entries.map(|(key, value)| (key.get_ref().to_string(), value.get_ref())).collect()
}

fn contents(folder: &Path) -> Option<String> {
    let path = Some(folder.join("Cargo.toml")).filter(|it| it.is_file())?;
    floatproof_lang::decode(&std::fs::read(path).ok()?).ok()
}

fn parse(text: &str) -> Option<DeValue<'_>> {
    Some(DeValue::Table(DeTable::parse(text).ok()?.into_inner()))
}

impl Manifest {
    pub fn around(file: &Path) -> Option<Self> {
        file.ancestors().skip(1).find_map(Self::read)
    }

    pub fn read(folder: &Path) -> Option<Self> {
        let own = contents(folder)?;
        let own = parse(&own)?;
        let name = text(&own, &["package", "name"])?;
        let mut above = folder.ancestors().filter_map(|it| Some((it, contents(it)?)));
        let is_workspace =
            |text: &str| parse(text).is_some_and(|it| at(&it, &["workspace"]).is_some());
        let (top, shared) = above.find(|it| is_workspace(&it.1)).unwrap_or((folder, String::new()));
        let shared = parse(&shared)?;
        let edition = match at(&own, &["package", "edition"]) {
            Some(DeValue::Table(_)) => text(&shared, &["workspace", "package", "edition"]),
            _ => text(&own, &["package", "edition"]),
        };
        let root = folder.join(text(&own, &["lib", "path"]).unwrap_or("src/lib.rs".into()));
        let library = text(&own, &["lib", "name"]).unwrap_or_else(|| name.replace('-', "_"));
        let listed = ["dependencies", "dev-dependencies"].map(|it| entries(at(&own, &[it])));
        let dependency = |(key, value): (String, &DeValue<'_>)| {
            let inherited =
                at(value, &["workspace"]).and(at(&shared, &["workspace", "dependencies", &key]));
            let (base, source) = inherited.map_or((folder, value), |it| (top, it));
            let mut features = [value, source].map(|it| texts(at(it, &["features"]))).concat();
            if at(source, &["default-features"]).and_then(DeValue::as_bool) != Some(false) {
                features.push("default".into());
            }
            Some(Dependency {
                folder: canonical(&base.join(text(source, &["path"])?)),
                key,
                features,
            })
        };
        let features = entries(at(&own, &["features"])).into_iter();
        Some(Self {
            path: folder.join("Cargo.toml"),
            edition: edition.unwrap_or("2015".into()),
            library: root.is_file().then(|| (library, canonical(&root))),
            features: features.map(|(key, value)| (key, texts(Some(value)))).collect(),
            dependencies: listed.into_iter().flatten().filter_map(dependency).collect(),
            name,
        })
    }

    /// Some features, and all that they turn on. Those of a dependency read `key/feature`.
    pub fn closure(&self, mut pending: Vec<String>) -> BTreeSet<String> {
        let mut all = BTreeSet::new();
        while let Some(feature) = pending.pop() {
            let is_absent = feature == "default" && !self.features.contains_key("default");
            if !is_absent && !feature.starts_with("dep:") && all.insert(feature.replace('?', "")) {
                let owner = feature.split_once('/').map(|it| it.0);
                pending.extend(owner.filter(|it| !it.ends_with('?')).map(Into::into));
                pending.extend(self.features.get(&feature).into_iter().flatten().cloned());
            }
        }
        all
    }
}
