//! The JSON report. Its field names are a promise to scripts, so they are spelled out here.

use std::io::{self, Write};

use floatproof_engine::Method;
use floatproof_ir::Severity;
use serde_json::{Map, Value, json};

use super::run::with_status;
use super::{Bound, Figure, Hazard, Signature, TraceRow};
use super::{Counterexample, Evaluation, Finding, Input, Label, Problem, Report, Shown};
use crate::{Document, numeral};

pub const SCHEMA: u32 = 1;

impl Report {
    /// Writes one JSON document, with one line for each result, error and warning.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        Document::of(self).write_json(out)
    }

    pub(crate) fn json(&self) -> Value {
        let findings = self.findings.iter().map(|it| self.with_standing(it, finding(it)));
        let runs = self.evaluation.iter().map(|run| with_status(evaluation(run), run.status()));
        let results = findings
            .chain(self.bounds.iter().map(|it| with_status(bound(it), it.status())))
            .chain(self.mutation.iter().flat_map(|it| it.json(self.run.slice.is_some())))
            .chain(self.signatures.iter().map(signature))
            .chain(self.suggestions.iter().map(super::Suggestion::json))
            .chain(runs);
        let problem = |it| self.with_order(it, problem(it));
        let fields = [
            ("schema", json!(SCHEMA)),
            ("results", results.collect()),
            ("errors", self.errors().map(problem).collect()),
            ("warnings", self.warnings().map(problem).collect()),
            ("run", self.run_json()),
        ];
        let dismissed = self.dismissed.iter().map(|it| self.with_standing(it, finding(it)));
        let dismissed = self.scan.map(|_| ("dismissed", dismissed.collect()));
        fields.into_iter().chain(dismissed).collect()
    }
}

/// JSON lets some characters that a terminal acts on stand unescaped in its strings.
pub fn inert(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match crate::quote::is_active(c) {
            true => text.push_str(&format!("\\u{:04x}", u32::from(c))),
            false => text.push(c),
        }
    }
    text
}

fn finding(finding: &Finding) -> Value {
    let failed = finding.counterexample.as_ref();
    let mut result = json!({
        "file": finding.file.to_string_lossy(),
        "line": finding.line,
        "function": finding.function,
        "check": finding.check.name(),
        "verdict": finding.verdict.name(),
        "method": finding.method.map(method),
        "cause": failed.and_then(|failed| failed.cause).map(|cause| cause.name()),
        "message": finding.message,
        "counterexample": failed.map(|failed| inputs(&failed.inputs)),
        "replayed": failed.and_then(|failed| failed.replayed.as_ref()),
        "samples": finding.samples,
        "assumptions": finding.assumptions,
        "guesses": finding.guesses,
        "ranges": finding.ranges,
        "timed_out": finding.timed_out,
        "seconds": (finding.seconds * 1e6).round() / 1e6,
    });
    if let Some(failed) = failed {
        add_failure(&mut result, failed);
    }
    if let Some(defect) = &finding.defect {
        defect.add_to(&mut result);
    }
    if !finding.explanation.is_empty() {
        result["explanation"] = json!(finding.explanation);
    }
    result
}

fn method(method: Method) -> &'static str {
    match method {
        Method::Sampler => "sampler",
        Method::Solver => "solver",
        Method::Smt => "smt",
    }
}

fn add_failure(result: &mut Value, failed: &Counterexample) {
    result["cause"] = json!(failed.cause.map(|cause| cause.name()));
    result["failure"] = label(&failed.failure);
    result["blame"] = json!(failed.blame.as_ref().map(label));
    result["reproduce"] = json!(failed.command);
    failed.plot.add_to(result);
}

pub(super) fn label(Label { place, text }: &Label) -> Value {
    let mut label = json!({
        "line": place.line,
        "column": place.column,
        "expression": place.text,
        "message": text,
    });
    if let Some(file) = &place.file {
        label["file"] = json!(file.to_string_lossy());
    }
    label
}

pub(super) fn inputs(inputs: &[Input]) -> Value {
    let pairs = inputs.iter().map(|input| (input.name.clone(), shown(&input.value)));
    pairs.collect::<Map<_, _>>().into()
}

pub(super) fn shown(value: &Shown) -> Value {
    match value {
        Shown::Nothing => Value::Null,
        Shown::Bool(truth) => json!(truth),
        Shown::Number(text) | Shown::Text(text) => json!(text),
        Shown::Record(fields) => {
            fields.iter().map(|(name, it)| (name.clone(), shown(it))).collect::<Map<_, _>>().into()
        }
        Shown::List(parts) => parts.iter().map(shown).collect(),
    }
}

fn bound(bound: &Bound) -> Value {
    let certified = |figure: &Figure| figure.certified.map(numeral::float);
    let found = |figure: &Figure| {
        let seen = figure.found.as_ref()?;
        Some(json!({"value": numeral::float(seen.value), "inputs": inputs(&seen.inputs)}))
    };
    let lengths = bound.lengths.iter().map(|(name, length)| (name.clone(), json!(length)));
    let mut result = json!({
        "file": bound.file.to_string_lossy(),
        "line": bound.line,
        "function": bound.function,
        "range": certified(&bound.low).zip(certified(&bound.high)),
        "absolute_error": certified(&bound.absolute),
        "relative_error": certified(&bound.relative),
        "found": {
            "low": found(&bound.low),
            "high": found(&bound.high),
            "absolute_error": found(&bound.absolute),
            "relative_error": found(&bound.relative),
        },
        "hazards": bound.hazards.iter().map(hazard).collect::<Value>(),
        "message": bound.notes.join("; "),
        "real_inputs": bound.real_inputs,
        "lengths": lengths.collect::<Map<_, _>>(),
        "assumptions": bound.assumptions,
        "ranges": bound.ranges,
        "timed_out": bound.timed_out,
        "seconds": (bound.seconds * 1e6).round() / 1e6,
    });
    if !bound.explanation.is_empty() {
        result["explanation"] = json!(bound.explanation);
    }
    bound.plot.add_to(&mut result);
    result
}

fn hazard(hazard: &Hazard) -> Value {
    json!({
        "kind": hazard.kind.name(),
        "inputs": hazard.inputs.as_deref().map(inputs),
        "blame": hazard.blame.as_ref().map(label),
    })
}

fn signature(signature: &Signature) -> Value {
    json!({
        "file": signature.file.to_string_lossy(),
        "line": signature.line,
        "function": signature.function,
        "signature": signature.text,
        "lowered": signature.obstacle.is_none(),
        "partly_lowered": signature.is_partly_lowered,
        "obstacle": signature.obstacle.as_ref().map(label),
        "guesses": signature.guesses,
    })
}

fn evaluation(run: &Evaluation) -> Value {
    let mut result = json!({
        "file": run.file.to_string_lossy(),
        "line": run.line,
        "function": run.function,
        "inputs": inputs(&run.inputs),
        "value": run.value.as_ref().map(shown),
        "covered": run.covered,
        "holds": run.holds,
        "guesses": run.guesses,
    });
    if let Some((message, failed)) = &run.failure {
        result["message"] = json!(message);
        add_failure(&mut result, failed);
    }
    if !run.trace.is_empty() {
        result["trace"] = run.trace.iter().map(row).collect();
    }
    result
}

fn row(row: &TraceRow) -> Value {
    json!({
        "step": row.step,
        "line": row.place.line,
        "column": row.place.column,
        "expression": row.place.text,
        "value": row.value,
        "exact": row.exact,
        "ulps": row.ulps.map(numeral::float),
    })
}

pub fn problem(problem: &Problem) -> Value {
    json!({
        "file": problem.file.as_ref().map(|file| file.to_string_lossy()),
        "line": problem.place.as_ref().map(|place| place.line),
        "column": problem.place.as_ref().map(|place| place.column),
        "kind": match problem.severity {
            Severity::Warning => "warning",
            Severity::TypeError => "type",
            Severity::SyntaxError => "syntax",
            Severity::Unsupported => "other",
        },
        "message": problem.message,
        "help": problem.help,
    })
}
