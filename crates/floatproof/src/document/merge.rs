//! Joins the reports of shards into what one whole run reports. It moves JSON values as they
//! are, so it loses no field, even one that it does not know.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};

use super::{Document, causes, fields, items, status, string};
use crate::quote::{counted, shortened};
use crate::report::json::problem;
use crate::{Problem, Report, Shard, Status};

/// The fields of `run` on which all shards agree, each with what a difference means.
const SHARED: [(&str, &str); 5] = [
    ("command", "is from another command"),
    ("version", "is from another version of floatproof"),
    ("paths", "is from a run on other files"),
    ("by_file", "differs in `--first`"),
    ("baseline", "differs in `--baseline`"),
];
const OF_ONE_SHARD: [&str; 3] = ["shard", "by_file", "paths"];

impl Document {
    /// Joins the reports of `--shard` runs, given in any order. A report that could not be read,
    /// or a shard that is missing, doubled or foreign, is an error in the result, which holds all
    /// that the others found.
    pub fn merge(parts: impl IntoIterator<Item = Result<Self, Box<Problem>>>) -> Self {
        let (mut readable, mut faults) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Ok(part) => readable.push(part),
                Err(problem) => faults.push(*problem),
            }
        }
        let shards = admitted(readable, &mut faults);
        let mut whole = match shards.values().next() {
            Some(first) => Self { root: first.root.clone(), name: String::new() },
            None => Self::of(&Report::default()),
        };
        whole.join(&shards);
        if let Value::Array(errors) = &mut whole.root["errors"] {
            errors.extend(faults.iter().map(problem));
        }
        whole.root["run"]["status"] = json!(whole.worst() as u8);
        remove(&mut whole.root["run"], &OF_ONE_SHARD);
        whole
    }

    /// Joins each list and adds up each count. Any other field stays as the first shard has it.
    fn join(&mut self, shards: &BTreeMap<usize, Self>) {
        let sum = |count: &dyn Fn(&Value) -> &Value| {
            let counts = shards.values().filter_map(|part| count(&part.root).as_u64());
            json!(counts.fold(0, u64::saturating_add))
        };
        let (mut lists, mut seen) = (Vec::new(), HashSet::from(["schema"]));
        let all = shards.values().flat_map(|part| fields(&part.root));
        for (key, value) in all.filter(|(key, _)| seen.insert(key.as_str())) {
            match (key.as_str(), value) {
                ("errors" | "warnings", _) => self.root[key] = problems(shards, key).into(),
                (_, Value::Array(_)) => lists.push((key.clone(), results(shards, key))),
                _ if value.is_u64() => self.root[key] = sum(&|root| &root[key]),
                _ => self.root[key] = value.clone(),
            }
        }
        causes::fold(&mut lists);
        lists.into_iter().for_each(|(key, results)| self.root[key] = results.into());
        self.root["run"]["files"] = sum(&|root| &root["run"]["files"]);
    }

    /// The same run with other results, for a command that does not keep its own in a [`Report`].
    pub(crate) fn with_results(mut self, results: Vec<Value>) -> Self {
        self.root["results"] = results.into();
        self.root["run"]["status"] = json!(self.worst() as u8);
        self
    }

    fn worst(&self) -> Status {
        let errors = self.list("errors").iter();
        let errors = errors.map(|error| match string(&error["kind"]) {
            "type" => Status::Finding,
            _ => Status::Incomplete,
        });
        self.list("results").iter().map(status).chain(errors).max().unwrap_or(Status::Clean)
    }

    /// `None` if the field is damaged.
    fn shard(&self) -> Option<Shard> {
        self.root["run"].get("shard").map_or(Some(Shard::WHOLE), |it| string(it).parse().ok())
    }

    /// Why this cannot be a shard of the same run as `model`.
    fn mismatch(&self, model: &Self) -> Option<String> {
        let [count, wanted] = [self, model].map(|part| part.shard().map_or(0, |shard| shard.count));
        let differs = |(key, _): &&(&str, &str)| self.root["run"][key] != model.root["run"][key];
        match SHARED.iter().find(differs) {
            Some((key @ "command", reason)) => {
                let [own, other] = [self, model].map(|part| string(&part.root["run"][key]));
                Some(format!("{reason}: `{own}`, not `{other}`"))
            }
            _ if count != wanted => {
                Some(format!("is from another split: {}, not {wanted}", counted(count, "shard")))
            }
            difference => difference.map(|(_, reason)| reason.to_string()),
        }
    }
}

/// The parts that belong to the run that most are from, by their index.
fn admitted(parts: Vec<Document>, faults: &mut Vec<Problem>) -> BTreeMap<usize, Document> {
    let mut runs: Vec<Vec<Document>> = Vec::new();
    for part in parts {
        match runs.iter_mut().find(|run| part.mismatch(&run[0]).is_none()) {
            Some(run) => run.push(part),
            None => runs.push(vec![part]),
        }
    }
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let (mut runs, mut shards) = (runs.into_iter(), BTreeMap::<_, Document>::new());
    let Some(run) = runs.next() else {
        faults.push(Problem::general("there is no report to merge"));
        return shards;
    };
    let mut refuse = |part: &Document, reason: String| {
        faults
            .push(Problem::in_file(part.name.as_ref(), format!("left out: this report {reason}")));
    };
    for part in runs.flatten() {
        refuse(&part, part.mismatch(&run[0]).unwrap_or_default());
    }
    let count = run[0].shard().map_or(0, |shard| shard.count);
    for part in run {
        match part.shard().map(|shard| (shard, shards.get(&shard.index))) {
            None => refuse(&part, "has a broken `shard`".into()),
            Some((shard, Some(other))) => {
                refuse(&part, format!("is shard {shard} again, after `{}`", other.name));
            }
            Some((shard, None)) => _ = shards.insert(shard.index, part),
        }
    }
    faults.extend(missing(&shards, count));
    shards
}

fn missing(shards: &BTreeMap<usize, Document>, count: usize) -> Option<Problem> {
    let absent = (0..count).filter(|index| !shards.contains_key(index)).take(100);
    let names: Vec<_> = absent.map(|index| format!("{}/{count}", index + 1)).collect();
    let message = match count - shards.len() {
        0 => return None,
        1 => format!("shard {} is missing", names[0]),
        many => format!("{many} shards are missing: {}", shortened(&names.join(", "), 200)),
    };
    Some(Problem::general(message))
}

/// In the order of the files, then of the lines. Functions are dealt out in turn, starting at the
/// shard that holds the position of their file, and that gives the order of those on one line.
fn results(shards: &BTreeMap<usize, Document>, key: &str) -> Vec<Value> {
    let Some(first) = shards.values().next() else { return Vec::new() };
    let Some(count) = first.shard().map(|shard| shard.count).filter(|&count| count > 1) else {
        return first.list(key).to_vec();
    };
    if first.root["run"]["command"] == "mutate" {
        return mutants(shards, key);
    }
    let paths = items(&first.root["run"]["paths"]).iter().map(string);
    let positions: HashMap<_, _> = paths.zip(0..).collect();
    let mut keyed = Vec::new();
    for (&index, part) in shards {
        for file in part.list(key).chunk_by(|a, b| a["file"] == b["file"]) {
            let position = positions.get(string(&file[0]["file"])).map_or(usize::MAX, |at| *at);
            let seat = index
                .checked_sub(position % count)
                .unwrap_or_else(|| count - position % count + index);
            for (round, function) in
                file.chunk_by(|a, b| a["function"] == b["function"]).enumerate()
            {
                keyed.extend(
                    function.iter().map(|it| ((position, it["line"].as_u64(), round, seat), it)),
                );
            }
        }
    }
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, result)| result.clone()).collect()
}

/// Each mutant says where it stands. The other results are in the first shard, and come first.
fn mutants(shards: &BTreeMap<usize, Document>, key: &str) -> Vec<Value> {
    let mut all: Vec<_> = shards.values().flat_map(|part| part.list(key)).cloned().collect();
    all.sort_by_key(|result| result["order"].as_u64());
    all.iter_mut().for_each(|result| remove(result, &["order"]));
    all
}

/// Every shard reports what is wrong with the request as a whole, and that is kept once.
fn problems(shards: &BTreeMap<usize, Document>, key: &str) -> Vec<Value> {
    let (mut reporters, mut kept) = (HashMap::new(), Vec::new());
    for (index, part) in shards {
        for problem in part.list(key) {
            let order: Vec<_> = items(&problem["order"]).iter().map(Value::as_u64).collect();
            let mut problem = problem.clone();
            remove(&mut problem, &["order"]);
            match reporters.entry(problem.to_string()) {
                Entry::Occupied(first) if *first.get() != index => continue,
                entry => entry.or_insert(index),
            };
            kept.push((order, problem));
        }
    }
    kept.sort_by(|a, b| a.0.cmp(&b.0));
    kept.into_iter().map(|(_, problem)| problem).collect()
}

fn remove(object: &mut Value, keys: &[&str]) {
    if let Value::Object(fields) = object {
        fields.retain(|key, _| !keys.contains(&key.as_str()));
    }
}
