//! Each result and problem of a report, in the terms that the formats for CI share.

use serde_json::Value;

use super::{Document, fields, items, status, string};
use crate::Status;
use crate::quote::{counted, printable, shortened};

/// What a notice means for the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// Figures, which neither pass nor fail.
    Measured,
    Skipped,
    Acknowledged,
    InBaseline,
    Warning,
    Failed,
    /// The job could not be done.
    Incomplete,
}

#[derive(Clone, Debug)]
pub struct Spot<'d> {
    pub file: &'d str,
    pub line: Option<u64>,
    pub column: Option<u64>,
    /// The source text from there, if it is known in full as far as the end of the line.
    pub expression: Option<&'d str>,
}

pub struct Notice<'d> {
    /// The result or the problem, as the report has it.
    pub json: &'d Value,
    pub outcome: Outcome,
    /// A check or a command, or the kind of a problem.
    pub rule: &'d str,
    /// A verdict, or a word in its place.
    pub word: &'d str,
    /// A problem has none.
    pub function: Option<&'d str>,
    pub spot: Option<Spot<'d>>,
    /// Where it failed, if that is not the spot.
    pub failure: Option<Spot<'d>>,
    /// This and the details are printable.
    pub headline: String,
    pub details: Vec<(&'static str, String)>,
}

impl Document {
    pub(super) fn notices(&self) -> impl Iterator<Item = Notice<'_>> {
        let command = string(&self.root["run"]["command"]);
        let results = self.list("results").iter().map(move |json| Notice::result(json, command));
        results.chain(self.list("errors").iter().chain(self.list("warnings")).map(Notice::problem))
    }

    /// One line without any of the user's text, such as `3 results in 1 file: 2 proved, 1 refuted`.
    pub(super) fn summary(&self) -> String {
        let mut tally: Vec<(&str, usize)> = Vec::new();
        for notice in self.notices().filter(|notice| notice.function.is_some()) {
            let is_known = notice.outcome == Outcome::InBaseline;
            let word = if is_known { "in the baseline" } else { notice.word };
            match tally.iter_mut().find(|(known, _)| *known == word) {
                Some((_, count)) => *count += 1,
                None => tally.push((word, 1)),
            }
        }
        let mut parts: Vec<_> = tally.iter().map(|(word, n)| format!("{n} {word}")).collect();
        let problems = [("errors", "error"), ("warnings", "warning")];
        let problems = problems.map(|(key, noun)| (self.list(key).len(), noun));
        parts.extend(problems.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n, noun)));
        let parts = if parts.is_empty() { "no errors".into() } else { parts.join(", ") };
        let files = counted(self.root["run"]["files"].as_u64().unwrap_or(0), "file");
        printable(&format!("{} in {files}: {parts}", counted(self.list("results").len(), "result")))
    }
}

impl<'d> Notice<'d> {
    fn result(json: &'d Value, command: &'d str) -> Self {
        let [blame, failure] = ["blame", "failure"].map(|key| Spot::label(json, key));
        let (spot, failure) = match blame {
            Some(blame) => (Some(blame), failure),
            None => (failure.or(Spot::label(json, "place")).or(Spot::of(json)), None),
        };
        let outcome = outcome(json);
        let standing = json["standing"].as_str().filter(|standing| *standing != "real");
        let standing = standing.filter(|_| json["verdict"] != "proved");
        let word = standing.or(json["verdict"].as_str()).unwrap_or(match outcome {
            Outcome::Incomplete => "unchecked",
            Outcome::Failed => "failed",
            Outcome::Measured => "measured",
            _ => "passed",
        });
        let details = details(json).map(|(label, text)| (label, printable(&text)));
        Self {
            json,
            outcome,
            rule: json["check"].as_str().unwrap_or(command),
            word,
            function: Some(string(&json["function"])),
            spot,
            failure,
            headline: printable(&headline(json, outcome)),
            details: details.collect(),
        }
    }

    pub fn problem(json: &'d Value) -> Self {
        let (outcome, word) = match string(&json["kind"]) {
            "warning" => (Outcome::Warning, "warning"),
            "type" => (Outcome::Failed, "error"),
            _ => (Outcome::Incomplete, "error"),
        };
        Self {
            json,
            outcome,
            rule: string(&json["kind"]),
            word,
            function: None,
            spot: Spot::of(json),
            failure: None,
            headline: printable(string(&json["message"])),
            details: json["help"].as_str().iter().map(|help| ("help", printable(help))).collect(),
        }
    }

    /// The headline, and a line for each detail.
    pub fn text(&self) -> String {
        let details = self.details.iter().map(|(label, text)| format!("\n{label}: {text}"));
        std::iter::once(self.headline.clone()).chain(details).collect()
    }
}

impl<'d> Spot<'d> {
    fn of(json: &'d Value) -> Option<Self> {
        json["file"].as_str().map(|file| Self::in_file(file, json))
    }

    fn label(result: &'d Value, key: &str) -> Option<Self> {
        let label = result.get(key).filter(|label| label.is_object())?;
        Some(Self::in_file(label["file"].as_str().or(result["file"].as_str())?, label))
    }

    fn in_file(file: &'d str, json: &'d Value) -> Self {
        let [line, column] = ["line", "column"].map(|key| json[key].as_u64().filter(|&n| n > 0));
        let is_whole = |text: &&str| !text.is_empty() && !text.ends_with("...");
        Self { file, line, column, expression: json["expression"].as_str().filter(is_whole) }
    }

    /// The column just after the expression.
    pub fn end_column(&self) -> Option<u64> {
        self.column?.checked_add(self.expression?.chars().count() as u64)
    }

    /// Such as `geo.py:3:7`.
    pub fn text(&self) -> String {
        let numbers = self.line.iter().chain(&self.column).map(|number| format!(":{number}"));
        std::iter::once(printable(self.file)).chain(numbers).collect()
    }
}

fn outcome(result: &Value) -> Outcome {
    match status(result) {
        Status::Incomplete => Outcome::Incomplete,
        Status::Finding => Outcome::Failed,
        Status::Clean if result["in_baseline"] == true => Outcome::InBaseline,
        Status::Clean if result["standing"] == "acknowledged" => Outcome::Acknowledged,
        Status::Clean if result["kept"] == false => Outcome::Skipped,
        Status::Clean if result.get("absolute_error").is_some() => Outcome::Measured,
        Status::Clean => match string(&result["verdict"]) {
            "skipped" | "unchecked" | "vacuous" | "undecided" | "unreached" => Outcome::Skipped,
            _ => Outcome::Passed,
        },
    }
}

fn headline(result: &Value, outcome: Outcome) -> String {
    let is_failed_run = result["failure"].is_object() && result.get("counterexample").is_none();
    let inputs = fields(&result[if is_failed_run { "inputs" } else { "counterexample" }]);
    let inputs: Vec<_> = inputs.map(|(name, value)| format!("{name} = {}", plain(value))).collect();
    let name = result["name"].as_str().unwrap_or(string(&result["function"]));
    let mut headline = format!("`{name}`");
    // The message of a mutant or a suggestion has the inputs already.
    if !inputs.is_empty() && !["mutant", "suggestion"].contains(&string(&result["check"])) {
        headline += &format!(" fails at {}", shortened(&inputs.join(", "), 400));
    }
    let is_unproved = result["verdict"] == "tested" && outcome == Outcome::Failed;
    let remarks = [
        is_unproved.then(|| "a proof was required".into()),
        result["range"].is_array().then(|| format!("range {}", plain(&result["range"]))),
        result["absolute_error"].as_str().map(|error| format!("absolute error {error}")),
        result["signature"].as_str().map(String::from),
        result.get("value").filter(|it| !it.is_null()).map(|it| format!("gives {}", plain(it))),
        result["message"].as_str().filter(|message| !message.is_empty()).map(String::from),
    ];
    match remarks.into_iter().flatten().collect::<Vec<String>>().join("; ") {
        remarks if remarks.is_empty() => headline,
        remarks => format!("{headline}: {remarks}"),
    }
}

fn details(result: &Value) -> impl Iterator<Item = (&'static str, String)> {
    let verified = if result["fix"]["verified"] == true { "verified fix" } else { "fix" };
    let details = [
        ("cause", &result["cause"]),
        ("confidence", &result["confidence"]),
        (verified, &result["fix"]["advice"]),
        ("properties", &result["properties"]),
        ("ranges", &result["ranges"]),
        ("assuming", &result["assumptions"]),
        ("reproduce", &result["reproduce"]),
    ];
    let texts = details.into_iter().map(|(label, value)| match value {
        Value::Null => (label, String::new()),
        Value::Array(_) => (label, joined(value)),
        _ => (label, plain(value)),
    });
    texts.filter(|(_, text)| !text.is_empty())
}

/// A value without the quotes that JSON puts around its numbers.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(_) => format!("[{}]", joined(value)),
        Value::Object(_) => {
            let fields = fields(value).map(|(name, value)| format!("{name}: {}", plain(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

fn joined(list: &Value) -> String {
    items(list).iter().map(plain).collect::<Vec<_>>().join(", ")
}
