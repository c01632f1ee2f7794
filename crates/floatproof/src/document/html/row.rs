//! A result or a problem as a row of the page's table, with its marks in the source.

use serde_json::{Value, json};

use super::facts;
use super::markup::make_printable;
use super::sources::{Origin, Sources};
use crate::document::notice::{Notice, Outcome};
use crate::document::{items, string};

/// How a row looks. The gravest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// The job could not be done.
    Open,
    Bad,
    /// Worth a look, but it does not fail the run.
    Noted,
    Good,
    /// Nothing is wrong, and nothing is proved.
    Fair,
    Quiet,
}

pub struct Row<'d> {
    pub notice: Notice<'d>,
    pub tone: Tone,
    pub word: &'d str,
    pub name: String,
    pub text: String,
}

impl Tone {
    pub fn name(self) -> &'static str {
        ["open", "bad", "noted", "good", "fair", "quiet"][self as usize]
    }
}

impl<'d> Row<'d> {
    pub fn new(notice: Notice<'d>) -> Self {
        let (json, verdict) = (notice.json, string(&notice.json["verdict"]));
        let (tone, word) = match notice.outcome {
            Outcome::Incomplete => (Tone::Open, notice.word),
            Outcome::Failed => (Tone::Bad, notice.word),
            Outcome::InBaseline => (Tone::Noted, "known"),
            Outcome::Acknowledged | Outcome::Warning => (Tone::Noted, notice.word),
            _ if json["kept"] == false && json["source"] != "" => (Tone::Quiet, "dropped"),
            _ if matches!(verdict, "undecided" | "unreached") => (Tone::Noted, verdict),
            Outcome::Skipped => (Tone::Quiet, notice.word),
            Outcome::Measured => (Tone::Fair, notice.word),
            Outcome::Passed => match verdict {
                "" => (Tone::Good, notice.word),
                "proved" | "caught" | "passed" => (Tone::Good, verdict),
                "tested" | "harmless" => (Tone::Fair, verdict),
                _ => (Tone::Quiet, notice.word),
            },
        };
        let name = match notice.function {
            Some(function) => json["name"].as_str().unwrap_or(function).into(),
            None => json["file"]
                .as_str()
                .map_or("the run", |it| it.rsplit('/').next().unwrap_or(it))
                .into(),
        };
        Self { text: facts::sentence(&notice), notice, tone, word, name }
    }

    /// Suggestions keep their own order, in which the best of each function comes first.
    pub fn rank(&self) -> Tone {
        if self.notice.json["kept"] == true { Tone::Good } else { self.tone }
    }

    /// The file and the line to look at first.
    fn spot(&self) -> (&'d str, Option<u64>) {
        let json = self.notice.json;
        let own = if json["place"].is_object() { &json["place"] } else { json };
        (own["file"].as_str().unwrap_or(string(&json["file"])), own["line"].as_u64())
    }

    pub fn place(&self) -> String {
        let (file, line) = self.spot();
        line.map_or(file.into(), |line| format!("{file}:{line}"))
    }

    pub fn json(&self, sources: &mut Sources<'_>, origin: &Origin) -> Value {
        let (json, (file, line)) = (self.notice.json, self.spot());
        let mut row = json!({
            "word": self.word,
            "tone": self.tone.name(),
            "name": self.name,
            "check": json["kind"].as_str().unwrap_or(self.notice.rule),
            "file": file,
            "line": line,
            "source": line.and_then(|line| sources.line(file, line)).map(|it| it.source),
            "text": self.text,
            "facts": facts::list(json),
            "marks": self.marks(sources),
            "table": facts::figures(json).or_else(|| facts::trace(json, sources)),
            "plot": matches!(origin, Origin::Run).then(|| &json["plot"]),
        });
        make_printable(&mut row);
        // Code to paste keeps its lines.
        row["code"] = facts::code(json).into();
        row
    }

    /// Each place that the row is about, and last that of its function.
    fn marks(&self, sources: &mut Sources<'_>) -> Vec<Value> {
        let json = self.notice.json;
        let is_one =
            ["file", "line", "column"].iter().all(|key| json["failure"][key] == json["blame"][key])
                && json["failure"]["message"] == json["blame"]["message"];
        let named = [
            ("fails", "failure"),
            ("to blame", "blame"),
            (self.word, "place"),
            ("not lowered", "obstacle"),
        ];
        let named = named.into_iter().filter(|(_, key)| !(is_one && *key == "failure"));
        let hazards = items(&json["hazards"]).iter().map(|it| (string(&it["kind"]), &it["blame"]));
        let calls = items(&json["findings"]).iter().map(|it| (string(&it["kind"]), it));
        let labels = named.map(|(role, key)| (role, &json[key])).chain(hazards).chain(calls);
        let mut labels: Vec<_> = labels.filter(|(_, label)| label["line"].is_u64()).collect();
        let is_marked = |(_, label): &(_, &Value)| {
            label["line"] == json["line"]
                && label["file"].as_str().is_none_or(|it| json["file"] == it)
        };
        if json["line"].is_u64() && !json["place"].is_object() && !labels.iter().any(is_marked) {
            labels.push((self.word, json));
        }
        labels.into_iter().map(|(role, label)| self.mark(role, label, sources)).collect()
    }

    fn mark(&self, role: &str, label: &Value, sources: &mut Sources<'_>) -> Value {
        let file = label["file"].as_str().unwrap_or(string(&self.notice.json["file"]));
        let (line, column) = (label["line"].as_u64().unwrap_or(0), label["column"].as_u64());
        let (found, expression) = (sources.line(file, line), string(&label["expression"]));
        let is_own = std::ptr::eq(label, self.notice.json);
        json!({
            "role": role,
            "file": file,
            "line": line,
            "source": found.as_ref().map(|it| it.source),
            "span": found.zip(column).and_then(|(it, column)| it.span(column, expression)),
            "expression": expression,
            // The row's own text serves for that of its function.
            "text": (!is_own).then(|| facts::call(label).unwrap_or(string(&label["message"]).into())),
        })
    }
}

/// How many of some rows have each verdict, in the order of their first appearance.
pub fn tally<'d>(rows: &[Row<'d>]) -> Vec<(Tone, &'d str, usize)> {
    let (mut tally, mut positions) = (Vec::new(), std::collections::HashMap::new());
    for row in rows {
        let position = *positions.entry((row.tone.name(), row.word)).or_insert(tally.len());
        if position == tally.len() {
            tally.push((row.tone, row.word, 0));
        }
        tally[position].2 += 1;
    }
    tally
}
