//! SARIF 2.1.0, for code scanning services and editors.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::notice::{Notice, Outcome, Spot};
use super::{Document, string};
use crate::report::json::inert;
use crate::{Status, paths};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

impl Document {
    /// Writes one SARIF log. What holds is left out, as readers show every result as an alert.
    pub fn write_sarif(&self, out: &mut dyn Write) -> io::Result<()> {
        let has_baseline = self.root["run"]["baseline"] == true;
        let mut log = Log { root: paths::workspace(), has_baseline, ..Log::default() };
        let (mut results, mut notifications) = (Vec::new(), Vec::new());
        for notice in self.notices() {
            match (notice.outcome, notice.function) {
                (Outcome::Passed | Outcome::Skipped, _) => {}
                (Outcome::Warning | Outcome::Incomplete, None) => {
                    notifications.push(log.notification(&notice));
                }
                _ => results.push(log.result(&notice)),
            }
        }
        let run = json!({
            "tool": {"driver": {
                "name": "floatproof",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": log.rules.iter().map(|id| rule(id)).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": self.status() != Status::Incomplete,
                "exitCode": self.status() as u8,
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        });
        let text = format!("{:#}", json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}));
        text.split('\n').try_for_each(|line| writeln!(out, "{}", inert(line)))
    }
}

#[derive(Default)]
struct Log<'d> {
    root: PathBuf,
    has_baseline: bool,
    rules: Vec<&'d str>,
    /// How many results of a file have had a fingerprint.
    seen: HashMap<(&'d str, &'d str), usize>,
}

impl<'d> Log<'d> {
    fn notification(&self, notice: &Notice<'_>) -> Value {
        json!({
            "level": if notice.outcome == Outcome::Warning { "warning" } else { "error" },
            "message": message(&notice.text()),
            "locations": notice.spot.iter().map(|spot| self.location(spot)).collect::<Value>(),
        })
    }

    fn result(&mut self, notice: &Notice<'d>) -> Value {
        let (kind, level) = match notice.outcome {
            Outcome::Measured => ("informational", "none"),
            Outcome::Acknowledged => ("fail", "note"),
            Outcome::InBaseline => ("fail", "warning"),
            _ => ("fail", "error"),
        };
        // Either every result of a run has this list, or none has.
        let is_suppressed = notice.outcome == Outcome::Acknowledged;
        let suppression = is_suppressed.then(|| json!({"kind": "inSource", "status": "accepted"}));
        let mut result = self.notification(notice);
        result["ruleId"] = json!(notice.rule);
        result["ruleIndex"] = json!(self.rule_index(notice.rule));
        (result["kind"], result["level"]) = (json!(kind), json!(level));
        result["suppressions"] = suppression.into_iter().collect();
        if let Some(failure) = &notice.failure {
            let mut location = self.location(failure);
            location["message"] = message("It fails here.");
            result["relatedLocations"] = json!([location]);
        }
        if let Some(fingerprint) = self.fingerprint(notice) {
            result["partialFingerprints"] = json!({"floatproof/v1": fingerprint});
        }
        if self.has_baseline {
            let is_new = matches!(notice.outcome, Outcome::Failed | Outcome::Incomplete);
            result["baselineState"] = json!(if is_new { "new" } else { "unchanged" });
        }
        result
    }

    fn rule_index(&mut self, id: &'d str) -> usize {
        self.rules.iter().position(|known| *known == id).unwrap_or_else(|| {
            self.rules.push(id);
            self.rules.len() - 1
        })
    }

    /// Findings that are alike are told apart by their order.
    fn fingerprint(&mut self, notice: &Notice<'d>) -> Option<String> {
        let fingerprint = notice.json["fingerprint"].as_str()?;
        let count = self.seen.entry((string(&notice.json["file"]), fingerprint)).or_default();
        *count += 1;
        Some(format!("{fingerprint}:{count}"))
    }

    fn location(&self, spot: &Spot<'_>) -> Value {
        let mut physical = json!({"artifactLocation": artifact(spot.file.as_ref(), &self.root)});
        if let Some(line) = spot.line {
            let ends = [("startColumn", spot.column), ("endColumn", spot.end_column())];
            let ends = ends.into_iter().filter_map(|(key, column)| Some((key, column?)));
            physical["region"] = [("startLine", line)].into_iter().chain(ends).collect();
        }
        json!({"physicalLocation": physical})
    }
}

/// A reference may not climb out of its base, so a file outside the root gets a whole URI.
fn artifact(file: &Path, root: &Path) -> Value {
    let path = paths::absolute(file);
    if path.starts_with(root) {
        return json!({"uri": encoded(&paths::relative(file, root)), "uriBaseId": "%SRCROOT%"});
    }
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    json!({"uri": format!("file:///{}", encoded(path.trim_start_matches('/')))})
}

fn encoded(path: &str) -> String {
    let pieces = path.bytes().map(|byte| match char::from(byte) {
        c if c.is_ascii_alphanumeric() || "/-._~".contains(c) => c.to_string(),
        _ => format!("%{byte:02X}"),
    });
    pieces.collect()
}

/// Even in plain text, `{0}` is a placeholder and `[a](b)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn rule(id: &str) -> Value {
    let description = match id {
        "property" => "A property does not hold, or could not be checked",
        "finite" => "Finite inputs give NaN or infinity",
        "exception" => "An exception escapes that the code did not raise on purpose",
        "accuracy" => "Digits are lost on a well-conditioned problem",
        "termination" => "A loop makes no progress",
        "mutant" => "A planted bug changes the result, and no property catches it",
        "type" => "Types, shapes or precisions do not agree",
        "bounds" => "The range and the round-off error of a function",
        _ => "A run of a function fails",
    };
    let text = json!({"text": description});
    json!({"id": id, "shortDescription": text, "fullDescription": text, "help": text})
}
