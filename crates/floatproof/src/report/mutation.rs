//! What became of each planted bug.

mod text;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::json::{inputs, label, shown};
use super::run::with_status;
use super::{Input, Label, Shown, Status, at};
use crate::Place;
use crate::mutate::{Kind, Width};
use crate::unit::{EntryId, Unit};

/// The outcome of `mutate`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mutation {
    /// In the order of the files, then of their functions.
    pub mutants: Vec<Mutant>,
    pub unmutated: Vec<Unmutated>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mutant {
    /// Where the function is defined.
    pub file: PathBuf,
    pub line: usize,
    pub function: String,
    /// Unique in its file, and the same in every run with the same seed.
    pub id: String,
    pub kind: Kind,
    pub description: String,
    /// The text that slipped, or else the function's name.
    pub place: Place,
    pub band: Option<Band>,
    pub fate: Fate,
    /// Whether the properties are proved of it, if they ran and did not catch it.
    pub are_properties_proved: Option<bool>,
    /// The ranges that narrowed the function's inputs.
    pub ranges: Vec<String>,
    /// The FPCore file that it was written to.
    pub emitted: Option<PathBuf>,
    /// Whether the time ran out on a property that might have caught it.
    pub timed_out: bool,
    pub seconds: f64,
    /// Its position among the mutants of all shards.
    pub(crate) order: usize,
}

/// The values of one input at which a bug acts, ends included.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Band {
    pub input: String,
    pub low: String,
    pub high: String,
    pub width: Width,
}

#[derive(Clone, Debug)]
pub enum Fate {
    /// The property fails at these inputs, or never ends, and does neither without the bug.
    Caught {
        property: String,
        inputs: Vec<Input>,
        is_endless: bool,
    },
    Survived(Difference),
    /// Its result is proved to be the original's for every covered input.
    Harmless {
        assumptions: Vec<String>,
    },
    /// With a clause on why it is none of the others.
    Undecided(String),
}

/// An input of a function, and what comes of it without the bug and with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    pub inputs: Vec<Input>,
    pub original: Shown,
    pub mutant: Shown,
    /// The same two as phrases, such as `gives 0.5`.
    pub(crate) written: [String; 2],
}

/// A selected function that has no mutant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmutated {
    pub file: PathBuf,
    pub line: usize,
    pub function: String,
    /// Why it has none though a property reaches it; `None` if no property does.
    pub reason: Option<String>,
}

impl Mutation {
    pub(super) fn status(&self) -> Status {
        self.mutants.iter().map(Mutant::status).max().unwrap_or(Status::Clean)
    }

    /// In a shard, each mutant has the key by which `merge` sorts them.
    pub(super) fn json(&self, is_shard: bool) -> impl Iterator<Item = Value> {
        let mutants = self.mutants.iter().map(move |mutant| {
            let mut json = mutant.json();
            if is_shard {
                json["order"] = json!(mutant.order);
            }
            json
        });
        self.unmutated.iter().map(Unmutated::json).chain(mutants)
    }
}

impl Fate {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Caught { .. } => "caught",
            Self::Survived(_) => "survived",
            Self::Harmless { .. } => "harmless",
            Self::Undecided(_) => "undecided",
        }
    }

    fn clause(&self) -> String {
        match self {
            Self::Caught { property, inputs, is_endless } => {
                let verb = if *is_endless { "never ends" } else { "fails" };
                format!("`{property}` {verb}{}", at(" at", inputs))
            }
            Self::Survived(Difference { inputs, written: [original, mutant], .. }) => {
                let at = if inputs.is_empty() { String::new() } else { at("at", inputs) + ", " };
                format!("{at}it {mutant}, where the original {original}")
            }
            Self::Harmless { .. } => "the result is proved the same for every covered input".into(),
            Self::Undecided(why) => why.clone(),
        }
    }
}

impl Mutant {
    fn status(&self) -> Status {
        if matches!(self.fate, Fate::Survived(_)) { Status::Finding } else { Status::Clean }
    }

    fn properties(&self) -> Option<&'static str> {
        self.are_properties_proved.map(|are_proved| if are_proved { "proved" } else { "tested" })
    }

    pub(crate) fn json(&self) -> Value {
        let band = |Band { input, low, high, width }: &Band| json!({"input": input, "low": low, "high": high, "width": width.percent()});
        let mut json = json!({
            "file": self.file.to_string_lossy(),
            "line": self.line,
            "function": self.function,
            "check": "mutant",
            "id": self.id,
            "kind": self.kind.name(),
            "description": self.description,
            "place": label(&Label { place: self.place.clone(), text: self.description.clone() }),
            "band": self.band.as_ref().map(band),
            "verdict": self.fate.name(),
            "message": format!("{}; {}", self.description, self.fate.clause()),
            "property": null,
            "counterexample": null,
            "difference": null,
            "properties": self.properties(),
            "assumptions": [],
            "ranges": self.ranges,
            "timed_out": self.timed_out,
            "seconds": (self.seconds * 1e6).round() / 1e6,
        });
        match &self.fate {
            Fate::Caught { property, inputs: own, .. } => {
                (json["property"], json["counterexample"]) = (json!(property), inputs(own));
            }
            Fate::Survived(it) => {
                let [original, mutant] = [&it.original, &it.mutant].map(shown);
                json["difference"] =
                    json!({"inputs": inputs(&it.inputs), "original": original, "mutant": mutant});
            }
            Fate::Harmless { assumptions } => json["assumptions"] = json!(assumptions),
            Fate::Undecided(_) => {}
        }
        if let Some(path) = &self.emitted {
            json["emitted"] = json!(path.to_string_lossy());
        }
        with_status(json, self.status())
    }
}

impl Unmutated {
    pub(crate) fn unreached(unit: &Unit, entry: EntryId) -> Self {
        let (file, header) = (unit.path.clone(), &unit[entry].header);
        Self {
            file,
            line: unit.source.line(header.span),
            function: header.name.clone(),
            reason: None,
        }
    }

    pub(crate) fn skipped(self, reason: &str) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    fn verdict(&self) -> (&'static str, &str) {
        match &self.reason {
            Some(reason) => ("skipped", reason),
            None => ("unreached", "no property that holds reaches it"),
        }
    }

    fn json(&self) -> Value {
        let (verdict, message) = self.verdict();
        let json = json!({
            "file": self.file.to_string_lossy(),
            "line": self.line,
            "function": self.function,
            "check": "mutant",
            "verdict": verdict,
            "message": message,
        });
        with_status(json, Status::Clean)
    }
}
