//! What `Cargo.toml` says of a package.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::cfg::Unread;
use crate::names::is_among;
use crate::text::canonical;

pub struct Manifest {
    pub path: PathBuf,
    pub name: String,
    pub edition: String,
    /// The name and the root of its library.
    pub library: Option<(String, PathBuf)>,
    pub features: BTreeMap<String, Vec<String>>,
    pub dependencies: Vec<Dependency>,
    pub unread: Unread,
}

/// A dependency that is named by its path.
pub struct Dependency {
    pub key: String,
    pub folder: PathBuf,
    pub features: Vec<String>,
    pub is_for_tests: bool,
    is_optional: bool,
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

fn read(path: PathBuf) -> Option<String> {
    let path = Some(path).filter(|it| it.is_file())?;
    floatproof_lang::decode(&std::fs::read(path).ok()?).ok()
}

fn contents(folder: &Path) -> Option<String> {
    read(folder.join("Cargo.toml"))
}

/// `has_others` if a dependency has no path, and is not modelled.
fn unread(folder: &Path, own: &DeValue<'_>, has_others: bool) -> Unread {
    let script = match at(own, &["package", "build"]) {
        Some(DeValue::Boolean(false)) => None,
        _ => read(folder.join(text(own, &["package", "build"]).unwrap_or("build.rs".into()))),
    };
    let settings =
        |folder: &Path| ["config", "config.toml"].map(|it| folder.join(".cargo").join(it));
    let flags: String = folder.ancestors().flat_map(settings).filter_map(read).collect();
    let keys = [
        ("feature", script.as_ref().is_some_and(|it| it.contains("rustc-cfg=feature"))),
        ("target_feature", flags.contains("target-cpu") || flags.contains("target-feature")),
    ];
    Unread {
        has_cfgs: script.is_some() || flags.contains("--cfg"),
        keys: keys.into_iter().filter(|it| it.1).map(|it| it.0).collect(),
        has_code: has_others || script.is_some() || at(own, &["target"]).is_some(),
    }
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
        let dependency = |key: &String, value: &DeValue<'_>, is_for_tests| {
            let inherited =
                at(value, &["workspace"]).and(at(&shared, &["workspace", "dependencies", key]));
            let (base, source) = inherited.map_or((folder, value), |it| (top, it));
            let mut features = [value, source].map(|it| texts(at(it, &["features"]))).concat();
            if at(source, &["default-features"]).and_then(DeValue::as_bool) != Some(false) {
                features.push("default".into());
            }
            Some(Dependency {
                folder: canonical(&base.join(text(source, &["path"])?)),
                key: key.clone(),
                features,
                is_for_tests,
                is_optional: at(value, &["optional"]).and_then(DeValue::as_bool) == Some(true),
            })
        };
        let (mut dependencies, mut has_others) = (Vec::new(), false);
        for (table, is_for_tests) in listed.iter().zip([false, true]) {
            for (key, value) in table {
                match dependency(key, value, is_for_tests) {
                    Some(found) => dependencies.push(found),
                    None => has_others |= !is_among(key, "approx num-traits"),
                }
            }
        }
        let features = entries(at(&own, &["features"])).into_iter();
        Some(Self {
            path: folder.join("Cargo.toml"),
            edition: edition.unwrap_or("2015".into()),
            library: root.is_file().then(|| (library, canonical(&root))),
            features: features.map(|(key, value)| (key, texts(Some(value)))).collect(),
            dependencies,
            unread: unread(folder, &own, has_others),
            name,
        })
    }

    /// Whether it is built with a dependency, when these features are on.
    pub fn needs(&self, dependency: &Dependency, features: &BTreeSet<String>) -> bool {
        let mut implied = features.iter().filter_map(|it| self.features.get(it)).flatten();
        !dependency.is_optional
            || features.contains(&dependency.key)
            || implied.any(|it| it.strip_prefix("dep:") == Some(&dependency.key))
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
