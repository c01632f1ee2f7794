//! What identifies a finding. It has no line numbers, inputs or messages, as those change.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::gist;
use crate::{Check, Finding, Place, Verdict, paths};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `file`, `function`, `check` and `verdict`"
)]
pub struct Entry {
    /// The file and the function that were checked.
    pub file: String,
    pub function: String,
    pub check: String,
    verdict: String,
    /// The operation to blame. A property has none: any of its counterexamples is the same finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    expression: Option<String>,
    /// Where that operation is, if it is in another function.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `file` and `function`")]
struct Origin {
    file: String,
    /// Without its class or type.
    function: String,
}

/// A finding of this run.
pub struct Site {
    pub entry: Entry,
    /// The line and the column of its cause, which tell apart findings that are alike.
    pub position: (usize, usize),
}

impl Site {
    /// `None` for a verdict that no baseline holds. Paths count from `folder`.
    pub fn of(finding: &Finding, folder: &Path) -> Option<Self> {
        matches!(finding.verdict, Verdict::Refuted | Verdict::Vacuous | Verdict::Tested)
            .then_some(())?;
        let place = culprit(finding);
        let origin = place.and_then(|place| {
            let function = unqualified(place.owner.as_deref().unwrap_or_default()).to_owned();
            let file = paths::relative(place.file.as_ref().unwrap_or(&finding.file), folder);
            let is_own = place.owner.is_none() || function == unqualified(&finding.function);
            (place.file.is_some() || !is_own).then_some(Origin { file, function })
        });
        let entry = Entry {
            file: paths::relative(&finding.file, folder),
            function: finding.function.clone(),
            check: finding.check.name().into(),
            verdict: finding.verdict.name().into(),
            expression: expression(finding),
            origin,
        };
        let position = place.map_or((finding.line, 0), |place| (place.line, place.column));
        Some(Self { entry, position })
    }
}

impl Entry {
    /// What is the same for every caller of a faulty operation, however it is laid out.
    pub fn cause(&self) -> [String; 5] {
        let (file, function) = match &self.origin {
            Some(Origin { file, function }) => (file, function.as_str()),
            None => (&self.file, unqualified(&self.function)),
        };
        let expression = gist::key(self.expression.as_deref().unwrap_or_default());
        [file, function, &self.check, &self.verdict, &expression].map(String::from)
    }

    pub fn has_reporter_of(&self, other: &Self) -> bool {
        self.file == other.file && self.function == other.function
    }

    /// Two functions that each hold their own operation do not, even if their causes read alike.
    pub fn may_share_cause_with(&self, other: &Self) -> bool {
        self.origin.is_some() || other.origin.is_some()
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, function, check, verdict, expression, .. } = self;
        match expression {
            Some(expression) => write!(f, "{check} at `{expression}` in `{function}` of {file}"),
            None => write!(f, "{verdict} {check} `{function}` of {file}"),
        }
    }
}

fn culprit(finding: &Finding) -> Option<&Place> {
    let failed = finding.counterexample.as_ref().filter(|_| finding.check != Check::Property)?;
    Some(&failed.blame.as_ref().unwrap_or(&failed.failure).place)
}

fn expression(finding: &Finding) -> Option<String> {
    let place = culprit(finding)?;
    Some(gist::of(&place.whole, place.file.as_ref().unwrap_or(&finding.file)))
}

fn unqualified(function: &str) -> &str {
    function.rsplit(['.', ':']).next().unwrap_or(function)
}

/// Identifies a finding within its file, for services that follow it from commit to commit.
/// The hash is FNV-1a, which no release of Rust can change.
pub fn fingerprint(finding: &Finding) -> String {
    let expression = gist::key(&expression(finding).unwrap_or_default());
    let text = [&finding.function, finding.check.name(), &expression].join("\0");
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
