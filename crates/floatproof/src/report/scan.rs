//! The text report of a scan: the findings, the best first, and a count of all the rest.

use std::collections::BTreeSet;
use std::io::{self, Write};

use annotate_snippets::Level;

use super::snippet::Message;
use super::{Check, Counterexample, Defect, Finding, Report, Standing, Style, Verdict};
use crate::quote::{counted, shortened};

/// The one sentence of evidence that is always shown: what exact arithmetic says.
const EXACTLY: usize = 1;

#[derive(Clone, Copy, Debug)]
pub struct Scan {
    pub is_verbose: bool,
    pub is_extreme: bool,
}

impl Scan {
    pub(super) fn write_text(
        &self,
        report: &Report,
        out: &mut dyn Write,
        style: Style,
    ) -> io::Result<()> {
        let mut shown: Vec<_> = failures(&report.findings).filter(|it| !it.0.in_baseline).collect();
        shown.sort_by(|a, b| {
            a.2.standing.cmp(&b.2.standing).then(b.2.confidence.total_cmp(&a.2.confidence))
        });
        for (finding, failed, defect) in shown {
            writeln!(out, "{}\n", self.message(finding, failed, defect).render(style))?;
        }
        for problem in report.errors() {
            writeln!(out, "{}\n", problem.render(style))?;
        }
        for finding in report.findings.iter().filter(|it| it.in_baseline) {
            finding.write_line(out, style)?;
        }
        if self.is_verbose {
            write_others(report, out, style)?;
        }
        for line in self.account(report) {
            writeln!(out, "{line}")?;
        }
        writeln!(out, "{}", self.summary(report))
    }

    fn message<'a>(
        &self,
        finding: &Finding,
        failed: &Counterexample,
        defect: &Defect,
    ) -> Message<'a> {
        let level = match defect.standing {
            Standing::Real => Level::ERROR.with_name(finding.check.name()),
            Standing::Acknowledged => Level::WARNING.with_name("acknowledged"),
            Standing::Dismissed => Level::NOTE.with_name("dismissed"),
        };
        let inputs = failed.inputs.iter().map(|input| format!("{} = {}", input.name, input.typed));
        let inputs = shortened(&inputs.collect::<Vec<_>>().join(", "), 2000);
        let effect = finding.message.split(':').next().unwrap_or_default();
        let at = if inputs.is_empty() { "" } else { " at " };
        let blame = failed.blame.as_ref().unwrap_or(&failed.failure);
        let mut message = Message::new(
            level,
            &format!("`{}` {effect}{at}{inputs}", finding.function),
        )
        .at(&finding.file, Some(&blame.place), Some(&blame.text));
        if blame.place != failed.failure.place {
            let (place, text) = (Some(&failed.failure.place), Some(failed.failure.text.as_str()));
            message = message.part("it shows here").at(&finding.file, place, text);
        }
        let mut lines: Vec<(&str, String)> = Vec::new();
        lines.extend(
            failed.cause.map(|cause| ("cause", format!("{}: {}", cause.name(), cause.meaning()))),
        );
        lines.extend((!finding.ranges.is_empty()).then(|| ("ranges", finding.ranges.join(", "))));
        lines.extend(finding.guesses.iter().map(|guess| ("guess", guess.clone())));
        let is_full = self.is_verbose || defect.standing != Standing::Real;
        let evidence =
            defect.evidence.iter().enumerate().filter(|(at, _)| is_full || *at == EXACTLY);
        lines.extend(evidence.map(|(_, sentence)| ("evidence", sentence.clone())));
        let replayed = failed.replayed.as_ref().filter(|name| *name != "interpreter");
        let replayed = replayed.map_or(String::new(), |name| format!("; reproduced in {name}"));
        lines.push(("confidence", format!("{:.2}{replayed}", defect.confidence)));
        lines.extend(defect.fix.iter().map(|fix| {
            ("fix", format!("{}{}", fix.advice, if fix.is_verified { " (verified)" } else { "" }))
        }));
        lines.push(("reproduce", failed.command.clone()));
        lines.into_iter().fold(message, |message, (name, text)| message.line(name, &text))
    }

    /// A line for each kind of result that is only counted.
    fn account(&self, report: &Report) -> Vec<String> {
        let by_check = |verdict: Verdict| {
            let count = |check| {
                report
                    .findings
                    .iter()
                    .filter(|it| (it.check, it.verdict) == (check, verdict))
                    .count()
            };
            let counts = Check::SCANNED.into_iter().map(|check| (check.name(), count(check)));
            counts
                .filter(|it| it.1 > 0)
                .map(|(name, count)| format!("{name} {count}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let is_extreme =
            |it: &(&Finding, &Counterexample, &Defect)| it.2.is_extreme && !self.is_extreme;
        let extreme = failures(&report.dismissed).filter(is_extreme).count();
        let with_flag = |count: usize, what: &str| {
            if count > 0 { format!("{count} {what}") } else { String::new() }
        };
        let unchecked = unchecked(report).count();
        let lines = [
            ("proved absent", by_check(Verdict::Proved)),
            ("tested", by_check(Verdict::Tested)),
            (
                "dismissed",
                with_flag(report.dismissed.len() - extreme, "of low confidence (--show-dismissed)"),
            ),
            ("dismissed", with_flag(extreme, "at extreme inputs only (--extreme)")),
            (
                "not scanned",
                if unchecked > 0 {
                    counted(unchecked, "function") + " (--verbose)"
                } else {
                    String::new()
                },
            ),
        ];
        let lines = lines.into_iter().filter(|(_, text)| !text.is_empty());
        lines.map(|(name, text)| format!("{name}: {text}")).collect()
    }

    /// One line, such as `12 functions in 2 files: 1 finding, 1 acknowledged`.
    pub(super) fn summary(&self, report: &Report) -> String {
        let count = |standing, in_baseline| {
            failures(&report.findings)
                .filter(|it| (it.2.standing, it.0.in_baseline) == (standing, in_baseline))
                .count()
        };
        let mut parts = vec![match count(Standing::Real, false) {
            0 => "no findings".into(),
            real => counted(real, "finding"),
        }];
        let others = [
            (count(Standing::Real, true), "in the baseline"),
            (count(Standing::Acknowledged, false), "acknowledged"),
            (count(Standing::Dismissed, false), "dismissed"),
        ];
        parts.extend(
            others.iter().filter(|it| it.0 > 0).map(|(count, name)| format!("{count} {name}")),
        );
        let problems = [(report.errors().count(), "error"), (report.warnings().count(), "warning")];
        parts.extend(
            problems.iter().filter(|it| it.0 > 0).map(|&(count, noun)| counted(count, noun)),
        );
        let functions = counted(report.functions.unwrap_or(0), "function");
        format!("{functions} in {}: {}", counted(report.files, "file"), parts.join(", "))
    }
}

fn failures(findings: &[Finding]) -> impl Iterator<Item = (&Finding, &Counterexample, &Defect)> {
    findings.iter().filter_map(|it| Some((it, it.counterexample.as_ref()?, it.defect.as_ref()?)))
}

/// One result for each function that could not be run.
fn unchecked(report: &Report) -> impl Iterator<Item = &Finding> {
    let mut seen = BTreeSet::new();
    let all = report.findings.iter().filter(|it| it.verdict == Verdict::Unchecked);
    all.filter(move |it| seen.insert((&it.file, it.line, &it.function)))
}

fn write_others(report: &Report, out: &mut dyn Write, style: Style) -> io::Result<()> {
    let passed =
        report.findings.iter().filter(|it| matches!(it.verdict, Verdict::Proved | Verdict::Tested));
    for finding in passed {
        let explanation = finding.defect.iter().flat_map(|it| it.evidence.clone()).collect();
        let function = format!("{}: {}", finding.function, finding.check.name());
        Finding { function, explanation, ..finding.clone() }.write_line(out, style)?;
    }
    unchecked(report).try_for_each(|finding| finding.write_line(out, style))?;
    writeln!(out)
}
