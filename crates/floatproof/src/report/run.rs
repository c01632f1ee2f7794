//! What a report knows of the run that made it, which `merge` and baselines need.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Finding, Problem, Report, Status};
use crate::{Shard, baseline};

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub command: &'static str,
    /// Its slice of the work, if it did not do all of it.
    pub slice: Option<Slice>,
    /// The names of the functions of each file that was read without an error.
    pub defined: Vec<(PathBuf, Vec<String>)>,
    pub has_baseline: bool,
}

#[derive(Clone, Debug)]
pub struct Slice {
    pub shard: Shard,
    /// The files of all shards, in order.
    pub paths: Vec<PathBuf>,
    /// Whether files were dealt out whole, though the command can deal out functions.
    pub is_by_file: bool,
}

/// Where a problem stands among those of a whole run. Files and entries go by their position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Inputs,
    File(usize),
    /// Of one function of a file. These follow the file's own, in the order of their lines.
    Function(usize),
    Run,
    Baseline(usize),
}

pub fn with_status(mut result: Value, status: Status) -> Value {
    result["status"] = json!(status as u8);
    result
}

impl Report {
    pub(super) fn run_json(&self) -> Value {
        let Run { command, slice, has_baseline, .. } = &self.run;
        let mut run = json!({
            "command": command,
            "version": env!("CARGO_PKG_VERSION"),
            "status": self.status() as u8,
            "files": self.files,
            "baseline": has_baseline,
        });
        if let Some(Slice { shard, paths, is_by_file }) = slice {
            run["shard"] = json!(shard.to_string());
            run["by_file"] = json!(is_by_file);
            run["paths"] = paths.iter().map(|path| path.to_string_lossy()).collect();
        }
        run
    }

    /// Adds to a finding's JSON what it means for the run, and what identifies it.
    pub(super) fn with_standing(&self, finding: &Finding, json: Value) -> Value {
        let mut json = with_status(json, self.status_of(finding));
        json["in_baseline"] = json!(finding.in_baseline);
        json["fingerprint"] = json!(baseline::fingerprint(finding));
        json
    }

    /// In the report of a shard, adds to a problem's JSON the key by which `merge` sorts it.
    pub(super) fn with_order(&self, problem: &Problem, mut json: Value) -> Value {
        if self.run.slice.is_some() {
            let line = problem.place.as_ref().map_or(0, |place| place.line);
            json["order"] = json!(match problem.order {
                Order::Inputs => [0, 0, 0],
                Order::File(position) => [1, position, 0],
                Order::Function(position) => [1, position, 1 + line],
                Order::Run => [2, 0, 0],
                Order::Baseline(position) => [3, position, 0],
            });
        }
        json
    }
}
