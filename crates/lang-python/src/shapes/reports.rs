//! Where each fault is reported, and which are left out.

use floatproof_ir::{Diagnostic, Severity, Span};
use floatproof_lang::{SourceFile, ignores};
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{Fault, Topic};
use super::value::Value;
use super::{Checker, ROOT};
use crate::project::span;

/// A module, and a span in it.
type Place = (usize, Span);

pub(super) struct Report {
    fault: Fault,
    /// The operation at fault.
    origin: Place,
    /// The same, or the call that led there.
    place: Place,
    /// The function that holds the operation, if it is not that of `place`.
    callee: Option<String>,
    doubt: usize,
}

impl Checker<'_> {
    /// Puts the faults just found at `node`. Once the fuel is gone, nothing known is reliable.
    pub(super) fn report(&mut self, node: impl Ranged) {
        let (place, doubt) = ((self.frame.module, span(node)), self.doubt);
        let keep = !self.caught && self.fuel > 0;
        let faults = self.rules.faults.drain(..).filter(|_| keep);
        self.reports.extend(faults.map(|fault| Report {
            fault,
            origin: place,
            place,
            callee: None,
            doubt,
        }));
    }

    /// The result of the operation at `node`, whose faults are put there.
    pub(super) fn outcome(&mut self, node: impl Ranged, result: Option<impl Into<Value>>) -> Value {
        self.report(node);
        result.map_or(Value::Unknown, Into::into)
    }

    /// Drops the reports from `start` on that lie behind more than `doubt` open conditions. Such a
    /// condition may well rule out the values at hand, as `if i > 0` does in a loop's first round.
    pub(super) fn drop_doubtful(&mut self, start: usize, doubt: usize) {
        let recent = self.reports.split_off(start);
        self.reports.extend(recent.into_iter().filter(|report| report.doubt <= doubt));
    }

    /// Moves the reports from `start` on to the call that led to them.
    pub(super) fn blame_call(&mut self, start: usize, callee: &str, call: impl Ranged) {
        self.drop_doubtful(start, self.doubt);
        for report in &mut self.reports[start..] {
            report.place = (self.frame.module, span(&call));
            report.callee.get_or_insert_with(|| callee.into());
        }
    }

    pub(super) fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.reports.len();
        let result = work(self);
        self.reports.truncate(start);
        result
    }

    pub(super) fn diagnostics(mut self) -> Vec<Diagnostic> {
        let mut reports = std::mem::take(&mut self.reports);
        reports.retain(|report| report.place.0 == ROOT && !self.is_hidden(report));
        // What is wrong for every caller is reported once, where it stands.
        let direct = reports.iter().filter(|report| report.callee.is_none());
        let direct: FxHashSet<_> =
            direct.map(|report| (report.origin, report.fault.topic)).collect();
        reports.retain(|r| r.callee.is_none() || !direct.contains(&(r.origin, r.fault.topic)));
        reports.sort_by_key(|r| (r.place, r.fault.topic, r.fault.severity == Severity::Warning));
        reports.dedup_by_key(|report| (report.place, report.fault.topic));
        let unfinished = (self.fuel == 0).then(|| Diagnostic {
            severity: Severity::Warning,
            span: Span::default(),
            message: "the shape check reached its work limit, and left some of this file".into(),
            help: None,
        });
        let mut line_ends = FxHashMap::default();
        let found = reports.into_iter().map(|report| self.diagnostic(report, &mut line_ends));
        unfinished.into_iter().chain(found).collect()
    }

    fn is_hidden(&self, report: &Report) -> bool {
        let hides = |(module, span): Place| {
            is_ignored(&self.modules[module].file.source, span, report.fault.topic)
        };
        hides(report.place) || hides(report.origin)
    }

    fn diagnostic(
        &self,
        report: Report,
        line_ends: &mut FxHashMap<usize, Vec<usize>>,
    ) -> Diagnostic {
        let Report { fault, origin, place, callee, .. } = report;
        let mut message = fault.message;
        if let Some(callee) = callee {
            let file = self.modules[origin.0].file;
            let find = || file.source.text.match_indices('\n').map(|(at, _)| at).collect();
            let ends = line_ends.entry(origin.0).or_insert_with(find);
            let line = 1 + ends.partition_point(|&end| end < origin.1.start as usize);
            let module = if origin.0 == ROOT {
                String::new()
            } else {
                format!(" of `{}`", file.plan.module)
            };
            message = format!("in `{callee}`, at line {line}{module}: {message}");
        }
        Diagnostic {
            severity: fault.severity,
            span: place.1,
            message,
            help: fault.help.map(Into::into),
        }
    }
}

/// Whether a comment on a line of the span says `floatproof: ignore[topic]`.
fn is_ignored(source: &SourceFile, span: Span, topic: Topic) -> bool {
    let name = match topic {
        Topic::Shape => "shape",
        Topic::Precision => "precision",
    };
    let text = |start: u32, end: u32| &source.text[start as usize..end as usize];
    let later =
        &source.remarks[source.remarks.partition_point(|remark| remark.start < span.start)..];
    later
        .iter()
        .take_while(|remark| {
            remark.start < span.end || !text(span.end, remark.start).contains('\n')
        })
        .map(|remark| text(remark.start, remark.end))
        .any(|remark| remark.starts_with('#') && ignores(remark, name))
}
