//! A JSON report as a value. The formats for CI are made from it, and not from a [`Report`], so
//! that a run, its saved report and its merged shards all print alike.

mod causes;
mod github;
pub(crate) mod html;
mod junit;
mod merge;
mod notice;
mod sarif;
mod text;

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, Value, json};

pub use self::github::{Annotation, Level};
use crate::report::json::{SCHEMA, inert};
use crate::{Problem, Report, Status, stored};

const LISTS: [&str; 3] = ["results", "errors", "warnings"];

/// A JSON report, with every field that it came with.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// An object with a list of objects under each of [`LISTS`], and an object under `run`.
    root: Value,
    /// What messages call it.
    name: String,
}

impl Document {
    pub fn of(report: &Report) -> Self {
        Self { root: report.json(), name: String::new() }
    }

    /// Reads the text of a JSON report. Messages about it call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Box<Problem>> {
        let file = stored::File { path: name.into(), text: text.into() };
        let root: Value = file.json("report")?;
        let refuse = |message: String| Err(Box::new(Problem::in_file(&file.path, message)));
        let is_list = |key: &&str| {
            root[key].as_array().is_some_and(|items| items.iter().all(Value::is_object))
        };
        if root["schema"].as_u64().is_some_and(|schema| schema > SCHEMA.into()) {
            return refuse(format!("`schema` is {}: it needs a newer floatproof", root["schema"]));
        }
        let flaw = (root["schema"] != SCHEMA).then_some("schema");
        let flaw = flaw.or(LISTS.into_iter().find(|key| !is_list(key)));
        match flaw.or((!root["run"]["status"].is_u64()).then_some("run")) {
            Some(key) => {
                refuse(format!("this is no floatproof report: `{key}` is missing or wrong"))
            }
            None => Ok(Self { root, name: name.into() }),
        }
    }

    pub fn read(path: &Path) -> Result<Self, Box<Problem>> {
        Self::parse(&path.to_string_lossy(), &stored::File::read_report(path)?.text)
    }

    pub fn status(&self) -> Status {
        status(&self.root["run"])
    }

    /// Writes a line for each result, error and warning.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{{\"schema\": {SCHEMA}")?;
        for (key, value) in fields(&self.root).filter(|(key, _)| *key != "schema") {
            write!(out, ",\n {}: ", inert(&json!(key).to_string()))?;
            match value {
                Value::Array(items) => write_list(out, items)?,
                _ => write!(out, "{}", inert(&value.to_string()))?,
            }
        }
        writeln!(out, "}}")
    }

    fn list(&self, key: &str) -> &[Value] {
        items(&self.root[key])
    }
}

fn write_list(out: &mut dyn Write, items: &[Value]) -> io::Result<()> {
    write!(out, "[")?;
    for (position, item) in items.iter().enumerate() {
        write!(out, "{}\n  {}", if position == 0 { "" } else { "," }, inert(&item.to_string()))?;
    }
    write!(out, "]")
}

fn status(holder: &Value) -> Status {
    match holder["status"].as_u64() {
        None | Some(0) => Status::Clean,
        Some(1) => Status::Finding,
        Some(_) => Status::Incomplete,
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
