//! What the page says of one result, from the fields that each command gives it.

use serde_json::{Value, json};

use super::sources::Sources;
use crate::document::notice::{Notice, plain};
use crate::document::{fields, items, string};
use crate::quote::{counted, printable, shortened};
use crate::{Cause, numeral};

/// A field that is shown as it stands: its label, its path, and whether it is code.
type Field = (&'static str, &'static str, bool);

/// Those that come before the cause, and those that come after it.
const EARLY: [Field; 6] = [
    ("Function", "/callee", true),
    ("Planted bug", "/id", true),
    ("Caught by", "/property", true),
    ("Dropped as", "/reason", false),
    ("Counterexample", "/counterexample", true),
    ("Inputs", "/inputs", true),
];
const LATE: [Field; 17] = [
    ("Value", "/value", true),
    ("Differs at", "/difference/inputs", true),
    ("Original gives", "/difference/original", true),
    ("Mutant gives", "/difference/mutant", true),
    ("Its properties are", "/properties", false),
    ("Signature", "/signature", true),
    ("Evidence", "/evidence", false),
    ("Confidence", "/confidence", false),
    ("Ranges", "/ranges", true),
    ("Lengths", "/lengths", true),
    ("Assuming", "/assumptions", false),
    ("Guesses", "/guesses", false),
    ("Explanation", "/explanation", false),
    ("Replayed in", "/replayed", false),
    ("Origin", "/origin", false),
    ("Written to", "/emitted", true),
    ("Help", "/help", false),
];
const LONGEST_VALUE: usize = 2000;

/// The message of a row.
pub fn sentence(notice: &Notice<'_>) -> String {
    let (json, message) = (notice.json, string(&notice.json["message"]));
    let parts: Vec<_> = match notice.function {
        None => return notice.headline.clone(),
        Some(_) if json["findings"].is_array() => {
            let calls = json["calls"].as_u64().filter(|&n| n > 0).map(|n| counted(n, "call"));
            let findings = items(&json["findings"]).iter().map(call);
            findings.chain([calls, Some(string(&json["note"]).into())]).collect()
        }
        Some(_) if json.get("absolute_error").is_some() => {
            let [low, high] = [0, 1].map(|end| rounded(&json["range"][end], 7, end == 1));
            let error = rounded(&json["absolute_error"], 3, true);
            let range = low.zip(high).map(|(low, high)| format!("range [{low}, {high}]"));
            vec![range, error.map(|error| format!("absolute error {error}")), Some(message.into())]
        }
        Some(_) if matches!(notice.rule, "mutant" | "suggestion") => return message.into(),
        Some(function) => {
            let rest = notice.headline.strip_prefix(&printable(&format!("`{function}`")));
            vec![Some(rest.unwrap_or(&notice.headline).trim_start_matches([':', ' ']).into())]
        }
    };
    let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { work(json) } else { parts }.join("; ")
}

/// What a call that `fuzz` made comes to.
pub fn call(finding: &Value) -> Option<String> {
    let effect = match string(&finding["kind"]) {
        "crash" => "crashes".into(),
        "hang" => "hangs".into(),
        _ => format!("raises {}", string(&finding["exception"])),
    };
    let text = format!("{} {effect}: {}", finding["call"].as_str()?, string(&finding["message"]));
    Some(text.trim_end_matches([':', ' ']).into())
}

/// A label, some lines and whether they are code, for each thing that is known.
pub fn list(json: &Value) -> Vec<Value> {
    let copied = |(label, path, is_code): Field| {
        (label, json.pointer(path).map_or(Vec::new(), lines), is_code)
    };
    let derived = derived(json).map(|(label, lines)| (label, lines, false));
    let all = EARLY.map(copied).into_iter().chain(derived).chain(LATE.map(copied));
    let all = all.chain([("Work", work(json), false)]);
    all.filter(|(_, lines, _)| !lines.is_empty()).map(|fact| json!(fact)).collect()
}

fn lines(value: &Value) -> Vec<String> {
    let line = |value| shortened(&plain(value), LONGEST_VALUE);
    let mut lines: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(line).collect(),
        Value::Object(_) => {
            fields(value).map(|(name, it)| format!("{name} = {}", line(it))).collect()
        }
        _ => vec![line(value)],
    };
    lines.retain(|line| !line.is_empty());
    lines
}

fn derived(json: &Value) -> impl Iterator<Item = (&'static str, Vec<String>)> {
    let causes = [Cause::Rounding, Cause::Range, Cause::Domain, Cause::Logic];
    let cause = causes.into_iter().find(|cause| json["cause"] == cause.name());
    let fix = if json["fix"]["verified"] == true { "Verified fix" } else { "Fix" };
    let planted = json["planted"].as_u64().filter(|&planted| planted > 0);
    let catches = |planted| format!("{} of {}", json["catches"], counted(planted, "planted bug"));
    let hazard = |hazard: &Value| match lines(&hazard["inputs"]).join(", ") {
        _ if hazard["inputs"].is_null() => {
            format!("{}: not ruled out, and not found", string(&hazard["kind"]))
        }
        inputs => format!("{}: found at {inputs}", string(&hazard["kind"])),
    };
    let single = [
        ("Cause", cause.map(|cause| format!("{}: {}", cause.name(), cause.meaning()))),
        (fix, json["fix"]["advice"].as_str().map(String::from)),
        ("Catches", planted.map(catches)),
        ("Holds", json["holds"].as_bool().map(|holds| if holds { "yes" } else { "no" }.into())),
        ("Rounding of inputs", (json["real_inputs"] == true).then(|| "counted".into())),
    ];
    let hazards = ("Hazards", items(&json["hazards"]).iter().map(hazard).collect());
    single.into_iter().map(|(label, line)| (label, Vec::from_iter(line))).chain([hazards])
}

fn work(json: &Value) -> Vec<String> {
    let parts = [
        json["method"].as_str().map(|method| format!("by the {method}")),
        json["samples"].as_u64().filter(|&n| n > 0).map(|samples| counted(samples, "sample")),
        json["seconds"].as_f64().map(|seconds| format!("{seconds:.3} s")),
        (json["timed_out"] == true).then(|| "stopped by --timeout".into()),
    ];
    lines(&parts.into_iter().flatten().collect::<Vec<_>>().join(", ").into())
}

/// A label and some lines, for each text that is meant to be pasted.
pub fn code(json: &Value) -> Vec<Value> {
    let preamble: Vec<_> = items(&json["preamble"]).iter().map(string).collect();
    let texts = [
        ("Reproduce", string(&json["reproduce"])),
        ("Needs, once", &preamble.join("\n")),
        ("Property", string(&json["source"])),
    ];
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    let block =
        |(label, text): (&str, &str)| json!([label, text.lines().map(line).collect::<Vec<_>>()]);
    texts.into_iter().filter(|(_, text)| !text.is_empty()).map(block).collect()
}

/// A float of the report, rounded in one direction.
fn rounded(value: &Value, digits: usize, is_upward: bool) -> Option<String> {
    Some(numeral::directed(value.as_str()?.parse().ok()?, digits, is_upward))
}

/// What `bounds` certified, rounded outward, beside what it found, rounded inward.
pub fn figures(json: &Value) -> Option<Value> {
    let figures = [
        ("at least", &json["range"][0], "low", 7, false),
        ("at most", &json["range"][1], "high", 7, true),
        ("absolute error", &json["absolute_error"], "absolute_error", 3, true),
        ("relative error", &json["relative_error"], "relative_error", 3, true),
    ];
    let rows = figures.map(|(label, certified, key, digits, is_upward)| {
        let (found, is_unbounded) =
            (&json["found"][key], *certified == if is_upward { "inf" } else { "-inf" });
        let certified = rounded(certified, digits, is_upward).unwrap_or("unknown".into());
        let certified = if is_unbounded { "unbounded".into() } else { certified };
        let value = rounded(&found["value"], digits, !is_upward).unwrap_or_default();
        [label.into(), certified, value, lines(&found["inputs"]).join(", ")]
    });
    let head = ["Figure", "Certified", "Found", "At"];
    json["found"].is_object().then(|| json!({"caption": "Bounds", "head": head, "rows": rows}))
}

/// The steps of `eval --trace`. One that lies in the function's own file links to its line.
pub fn trace(json: &Value, sources: &mut Sources<'_>) -> Option<Value> {
    let row = |step: &Value| {
        let (line, expression) = (step["line"].as_u64().unwrap_or(0), string(&step["expression"]));
        let holder = sources.line(string(&json["file"]), line);
        let holder =
            holder.filter(|it| it.span(step["column"].as_u64().unwrap_or(0), expression).is_some());
        let place = json!({"line": line, "source": holder.map(|it| it.source)});
        let ulps = rounded(&step["ulps"], 3, true).unwrap_or_default();
        json!([
            plain(&step["step"]),
            place,
            expression,
            string(&step["value"]),
            string(&step["exact"]),
            ulps
        ])
    };
    let rows: Value = json["trace"].as_array()?.iter().map(row).collect();
    let head = ["Step", "Line", "Expression", "Value", "Exact", "Error (ulps)"];
    Some(json!({"caption": "Trace", "head": head, "rows": rows}))
}
