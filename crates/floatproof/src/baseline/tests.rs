//! Findings of `scan`, which are known by the operation to blame.

use std::sync::Arc;

use floatproof_ir::Span;
use floatproof_lang::{SourceFile, Sources};

use super::*;
use crate::source::Source;
use crate::{Batch, Check, Inputs, Target, prove};

/// A file whose functions are its paragraphs, and a baseline beside it.
struct Project {
    folder: tempfile::TempDir,
    baseline: Baseline,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.fpcore"), "(FPCore prop_p (x) (< x 1))").unwrap();
        std::fs::write(folder.path().join("a.py"), "").unwrap();
        Self { baseline: Baseline::empty(&folder.path().join("known.json")), folder }
    }

    /// A report in which each of `functions` fails at the next part of `text` that is in `«»`.
    fn report(&self, text: &str, functions: &[&str]) -> Report {
        let target = Target::parse(self.folder.path().join("a.fpcore").as_os_str());
        let mut report = prove::run(&Batch::new(Inputs::find(&[target])), &Default::default());
        let blank = report.findings.remove(0);
        let span = |start: usize, end: usize| Span { start: start as u32, end: end as u32 };
        let bounds = text.match_indices("\n\n").map(|(at, _)| at);
        let bounds: Vec<_> = [0].into_iter().chain(bounds).chain([text.len()]).collect();
        let definitions = bounds.windows(2).map(|ends| span(ends[0], ends[1])).collect();
        let mut sources = Sources::default();
        sources.add(&Arc::new(SourceFile { text: text.into(), definitions, ..Default::default() }));
        let source = Source::new(sources);
        let marks = text.match_indices('«').zip(text.match_indices('»'));
        for (&function, ((start, mark), (end, _))) in functions.iter().zip(marks) {
            let (file, function) = (self.folder.path().join("a.py"), function.into());
            let mut finding = Finding { file, function, check: Check::Finite, ..blank.clone() };
            let failed = finding.counterexample.as_mut().unwrap();
            (failed.blame, failed.failure.place) =
                (None, source.place(span(start + mark.len(), end)));
            report.findings.push(finding);
        }
        report
    }

    fn update(&mut self, text: &str, functions: &[&str]) -> [usize; 2] {
        let update = self.baseline.update(&self.report(text, functions));
        [update.added, update.removed]
    }

    fn excused(&self, text: &str, functions: &[&str]) -> Vec<bool> {
        let mut report = self.report(text, functions);
        self.baseline.apply(&mut report);
        report.findings.iter().map(|finding| finding.in_baseline).collect()
    }
}

#[test]
fn expressions_that_read_alike_each_count() {
    let mut project = Project::new();
    let [once, twice] = ["def f(x): «1./x»", "def f(x):\n  «1.0 /\n x» + «1.0 / x»"];
    assert_eq!(project.update(once, &["f"]), [1, 0]);
    assert_eq!(project.excused(twice, &["f", "f"]), [true, false]);
    assert_eq!(project.update(twice, &["f", "f"]), [1, 0]);
    assert_eq!(project.excused(twice, &["f", "f"]), [true, true]);
    assert_eq!(project.update(once, &["f"]), [0, 1]);
    assert_eq!(project.excused("def f(x): «2./x»", &["f"]), [false]);
}

#[test]
fn any_caller_may_show_a_known_cause() {
    let others = "\n\ndef g(x): f(x)";
    let definitions =
        ["@cache(1)\ndef f(x): ", "pub fn f<T>(x) ", "double *f (x) ", "(FPCore f (x) "];
    for definition in definitions {
        let (mut project, text) = (Project::new(), format!("{definition}«1/x»{others}"));
        assert_eq!(project.update(&text, &["g"]), [1, 0]);
        assert_eq!(project.excused(&text, &["A.f"]), [true], "{definition}");
        assert_eq!(project.update(&text, &["h"]), [0, 0]);
        assert_eq!(project.excused("def g(x): «1/x»", &["g"]), [false]);
    }
}

#[test]
fn methods_of_one_name_are_apart() {
    let mut project = Project::new();
    project.update("def norm(x): «1/x»", &["A.norm"]);
    assert_eq!(project.excused("def norm(x): «1/x»", &["B.norm"]), [false]);
}
