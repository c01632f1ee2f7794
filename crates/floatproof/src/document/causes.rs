//! One root cause is one finding, though its callers were in different shards.

use std::collections::HashMap;

use serde_json::Value;

use super::string;

/// Of the results that share a `root`, keeps the one that `scan` keeps in a whole run.
pub fn fold(lists: &mut [(String, Vec<Value>)]) {
    let mut best: HashMap<String, (Rank, usize)> = HashMap::new();
    for (position, result) in lists.iter().flat_map(|(_, results)| results).enumerate() {
        if let Some(root) = result["root"].as_str() {
            let own = (rank(result), position);
            let best = best.entry(root.into()).or_insert(own);
            *best = if own < *best { own } else { *best };
        }
    }
    let mut positions = 0..;
    for (_, results) in lists {
        results.retain(|result| {
            let position = positions.next();
            result["root"].as_str().is_none_or(|root| Some(best[root].1) == position)
        });
    }
}

type Rank = (usize, u64, f64);

/// The least is the gravest, then the nearest to the operation, then the surest.
fn rank(result: &Value) -> Rank {
    let standing =
        ["real", "acknowledged"].iter().position(|it| *it == string(&result["standing"]));
    let confidence = result["confidence"].as_f64().unwrap_or(0.0);
    (standing.unwrap_or(usize::MAX), result["distance"].as_u64().unwrap_or(0), -confidence)
}
