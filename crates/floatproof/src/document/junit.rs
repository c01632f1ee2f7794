//! JUnit XML, which most CI services show as tests: a suite for each file, a case for each result.

use std::collections::HashMap;
use std::io::{self, Write};

use super::Document;
use super::notice::{Notice, Outcome};
use crate::quote::printable;

impl Document {
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut notices: Vec<_> = self.notices().collect();
        let mut ranks = HashMap::new();
        for notice in &notices {
            let next = ranks.len();
            ranks.entry(suite_name(notice)).or_insert(next);
        }
        notices.sort_by_key(|notice| ranks[suite_name(notice)]);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<testsuites name="floatproof" {}>"#, totals(&notices))?;
        for suite in notices.chunk_by(|a, b| suite_name(a) == suite_name(b)) {
            write_suite(out, suite)?;
        }
        writeln!(out, "</testsuites>")
    }
}

fn suite_name<'d>(notice: &Notice<'d>) -> &'d str {
    notice.json["file"].as_str().unwrap_or("floatproof")
}

/// The element that says how a case ended. One that passed has only its output.
fn element(notice: &Notice<'_>) -> &'static str {
    match notice.outcome {
        Outcome::Failed => "failure",
        Outcome::Incomplete => "error",
        Outcome::Skipped | Outcome::Acknowledged | Outcome::InBaseline => "skipped",
        Outcome::Passed | Outcome::Measured => "system-out",
        Outcome::Warning => "system-err",
    }
}

fn seconds(notice: &Notice<'_>) -> f64 {
    notice.json["seconds"].as_f64().unwrap_or(0.0)
}

fn totals(notices: &[Notice<'_>]) -> String {
    let count = |name| notices.iter().filter(|notice| element(notice) == name).count();
    let [failures, errors, skipped, warnings] =
        ["failure", "error", "skipped", "system-err"].map(count);
    let tests = notices.len() - warnings;
    let time = notices.iter().fold(0.0, |sum, notice| sum + seconds(notice));
    format!(
        r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time:.3}""#
    )
}

fn write_suite(out: &mut dyn Write, notices: &[Notice<'_>]) -> io::Result<()> {
    let file = escaped(suite_name(&notices[0]));
    writeln!(out, r#"  <testsuite name="{file}" {}>"#, totals(notices))?;
    let (warnings, cases): (Vec<_>, Vec<_>) =
        notices.iter().partition(|notice| notice.outcome == Outcome::Warning);
    // Some services show only one of the cases that share a name.
    let mut seen = HashMap::new();
    for notice in cases {
        let name = case_name(notice);
        let name = match *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name} #{count}"),
        };
        write_case(out, notice, &escaped(&name), &file)?;
    }
    if !warnings.is_empty() {
        let texts: Vec<_> = warnings.into_iter().map(body).collect();
        writeln!(out, "    <system-err>{}</system-err>", texts.join("\n"))?;
    }
    writeln!(out, "  </testsuite>")
}

fn case_name(notice: &Notice<'_>) -> String {
    match (notice.function, notice.rule) {
        (Some(function), "property") => function.into(),
        (Some(function), rule) => format!("{function} ({rule})"),
        (None, "other") => "error".into(),
        (None, kind) => format!("{kind} error"),
    }
}

fn write_case(out: &mut dyn Write, notice: &Notice<'_>, name: &str, file: &str) -> io::Result<()> {
    write!(out, r#"    <testcase name="{name}" classname="{file}""#)?;
    if let Some(spot) = &notice.spot {
        write!(out, r#" file="{}""#, escaped(spot.file))?;
        spot.line.iter().try_for_each(|line| write!(out, r#" line="{line}""#))?;
    }
    writeln!(out, r#" time="{:.3}">"#, seconds(notice))?;
    let (element, word) = (element(notice), escaped(notice.word));
    let attributes = match element {
        "system-out" => String::new(),
        "skipped" if notice.outcome == Outcome::InBaseline => {
            r#" message="in the baseline""#.into()
        }
        "skipped" => format!(r#" message="{word}""#),
        _ => format!(r#" type="{word}" message="{}""#, escaped(&notice.headline)),
    };
    writeln!(out, "      <{element}{attributes}>{}</{element}>", body(notice))?;
    writeln!(out, "    </testcase>")
}

fn body(notice: &Notice<'_>) -> String {
    let place = notice.spot.as_ref().map_or(String::new(), |spot| spot.text() + ": ");
    let text = format!("{place}{}: {}", notice.word, notice.text());
    text.split('\n').map(escaped).collect::<Vec<_>>().join("\n")
}

/// XML has no way to write most control characters, U+FFFE or U+FFFF, so they are spelled out.
fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for c in printable(text).chars() {
        match c {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            '\u{fffe}' | '\u{ffff}' => xml.extend(c.escape_default()),
            _ => xml.push(c),
        }
    }
    xml
}
