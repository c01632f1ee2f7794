//! A list of known findings, so that only new ones fail a run.

mod entry;
mod gist;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

pub(crate) use self::entry::fingerprint;
use self::entry::{Entry, Site};
use crate::report::json::inert;
use crate::report::run::Order;
use crate::{Finding, Problem, Report, Severity, Status, Verdict, paths, stored};

const VERSION: u64 = 1;

#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    /// The paths in entries count from here.
    folder: PathBuf,
    /// Sorted. Findings that are alike have an entry each.
    entries: Vec<Entry>,
}

/// What [`Baseline::update`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Update {
    pub added: usize,
    pub removed: usize,
    pub kept: usize,
}

/// A newer version may differ in any other way, so this is read first.
#[derive(Deserialize)]
#[serde(expecting = "an object with `version` and `findings`")]
struct Head {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    #[serde(rename = "version")]
    _version: u64,
    findings: Vec<Entry>,
}

fn known_version<'de, D: Deserializer<'de>>(reader: D) -> Result<(), D::Error> {
    match u64::deserialize(reader)? {
        VERSION => Ok(()),
        0 => Err(de::Error::custom("versions count from 1")),
        newer => Err(de::Error::custom(format!("version {newer} needs a newer floatproof"))),
    }
}

/// How the entries of a baseline and the findings of a report pair up.
struct Pairing {
    /// For each finding that could be in a baseline: its position, and whether it is.
    sites: Vec<(usize, Site, bool)>,
    /// For each entry, whether the run shows that its finding is gone.
    stale: Vec<bool>,
}

impl Baseline {
    /// One with no entries, which is to be written to `path`.
    pub fn empty(path: &Path) -> Self {
        Self { path: path.into(), folder: paths::folder_of(path), entries: Vec::new() }
    }

    pub fn read(path: &Path) -> Result<Self, Box<Problem>> {
        let file = stored::File::read(path)?;
        file.json::<Head>("baseline")?;
        let mut entries = file.json::<Content>("baseline")?.findings;
        entries.sort();
        Ok(Self { entries, ..Self::empty(path) })
    }

    /// Writes an entry on each line.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{{\n  \"version\": {VERSION},\n  \"findings\": [")?;
        for (position, entry) in self.entries.iter().enumerate() {
            let line = inert(&serde_json::to_string(entry)?);
            write!(out, "{}\n    {line}", if position == 0 { "" } else { "," })?;
        }
        writeln!(out, "\n  ]\n}}")
    }

    /// Excuses the findings that it holds, and warns of each entry whose finding is gone.
    pub fn apply(&self, report: &mut Report) {
        let Pairing { sites, stale } = self.pair(report);
        for (position, _, is_known) in sites {
            let is_excused = is_known && fails(report, &report.findings[position]);
            report.findings[position].in_baseline |= is_excused;
        }
        for (position, entry) in self.entries.iter().enumerate().filter(|(at, _)| stale[*at]) {
            report.problems.push(Problem {
                severity: Severity::Warning,
                help: Some("`--update-baseline` removes it".into()),
                order: Order::Baseline(position),
                ..Problem::in_file(&self.path, format!("stale entry: {entry} is no longer found"))
            });
        }
        report.run.has_baseline = true;
    }

    /// Adds the findings that fail, and removes the entries whose findings are gone. What the
    /// run did not look at stays as it is.
    pub fn update(&mut self, report: &Report) -> Update {
        let Pairing { sites, stale } = self.pair(report);
        let mut is_stale = stale.iter();
        self.entries.retain(|_| is_stale.next() == Some(&false));
        let kept = self.entries.len();
        let mut causes = HashSet::new();
        for (position, site, is_known) in sites {
            let is_new = !is_known && fails(report, &report.findings[position]);
            if is_new && causes.insert((site.entry.cause(), site.position)) {
                self.entries.push(site.entry);
            }
        }
        self.entries.sort();
        Update { added: self.entries.len() - kept, removed: stale.len() - kept, kept }
    }

    fn pair(&self, report: &Report) -> Pairing {
        let mut by_cause: HashMap<_, Vec<_>> = HashMap::new();
        for (position, entry) in self.entries.iter().enumerate() {
            by_cause.entry(entry.cause()).or_default().push(position);
        }
        let findings = report.findings.iter().enumerate();
        let sites = findings.filter_map(|(at, it)| Some((at, Site::of(it, &self.folder)?, false)));
        let mut sites: Vec<_> = sites.collect();
        // An entry excuses one place in the source, however many functions reach it. The function
        // that it names has the first claim.
        let mut claims = vec![None; self.entries.len()];
        for fits in [Entry::has_reporter_of, Entry::may_share_cause_with] {
            for (_, site, is_known) in sites.iter_mut().filter(|(.., is_known)| !is_known) {
                let alike = by_cause.get(&site.entry.cause()).into_iter().flatten().copied();
                let mut alike = alike.filter(|&at| fits(&self.entries[at], &site.entry));
                let claimed = alike.clone().find(|&at| claims[at] == Some(site.position));
                if let Some(at) = claimed.or_else(|| alike.find(|&at| claims[at].is_none())) {
                    (claims[at], *is_known) = (Some(site.position), true);
                }
            }
        }
        let scope = Scope::of(report, &self.folder);
        let entries = self.entries.iter().zip(claims);
        let stale = entries.map(|(entry, claim)| claim.is_none() && scope.settles(entry)).collect();
        Pairing { sites, stale }
    }
}

fn fails(report: &Report, finding: &Finding) -> bool {
    report.status_of(finding) == Status::Finding
}

/// What a run can speak for.
struct Scope<'r> {
    folder: &'r Path,
    /// By file, function and check: whether each result for it ran to its end.
    decided: HashMap<(String, &'r str, &'r str), bool>,
    /// The functions of each file that was read without an error.
    defined: HashMap<String, HashSet<&'r str>>,
}

impl<'r> Scope<'r> {
    fn of(report: &'r Report, folder: &'r Path) -> Self {
        let mut decided = HashMap::new();
        for finding in &report.findings {
            let key =
                (paths::relative(&finding.file, folder), &*finding.function, finding.check.name());
            let is_open = matches!(finding.verdict, Verdict::Unchecked | Verdict::Skipped);
            *decided.entry(key).or_insert(true) &= !is_open && !finding.timed_out;
        }
        let defined = report.run.defined.iter().map(|(file, functions)| {
            (paths::relative(file, folder), functions.iter().map(String::as_str).collect())
        });
        Self { folder, decided, defined: defined.collect() }
    }

    /// Whether the entry's finding would be in the report, if it still existed.
    fn settles(&self, Entry { file, function, check, .. }: &Entry) -> bool {
        self.decided.get(&(file.clone(), function, check)) == Some(&true)
            || self.defined.get(file).is_some_and(|functions| !functions.contains(&**function))
            || self.folder.join(file).try_exists().is_ok_and(|exists| !exists)
    }
}

#[cfg(test)]
mod tests;
