//! `floatproof._native`, which `python/floatproof/_native.pyi` describes. It is private to the package.

mod fork;
mod judge;
mod work;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use floatproof::{
    Annotation, Batch, Config, Document, Inputs, Level, Report, Setup, Status, Style, Target,
};
use floatproof::{Fork, bounds, cli};
use pyo3::prelude::*;

use self::fork::Forker;
use self::work::{guarded, interruptible, refusal};

/// A report as JSON, and as text.
type Printed = (String, String);
/// A range, its hazards and its assumptions, unless something went wrong.
type Enclosure = Option<(Option<(f64, f64)>, Vec<&'static str>, Vec<String>)>;
type Overlays = Vec<(PathBuf, String)>;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::judge::{acknowledges, judge};
    #[pymodule_export]
    use super::{annotation, command, enclose, merge, report, settings};

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}

#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>, python: Option<PathBuf>) -> PyResult<u8> {
    py.detach(|| guarded(|| cli::run(arguments, setup(python, Vec::new())) as u8))
}

#[pyfunction]
fn report(
    py: Python<'_>,
    arguments: Vec<OsString>,
    python: Option<PathBuf>,
    overlays: Overlays,
    fork: Option<Py<PyAny>>,
) -> PyResult<Printed> {
    let mut setup = setup(python, overlays);
    setup.fork = fork.map(|callable| Arc::new(Forker(callable)) as Arc<dyn Fork>);
    interruptible(py, |cancel| {
        Ok(printed(&cli::report(arguments, setup, cancel).map_err(|it| refusal(&it))?))
    })?
}

/// The range alone of this FPCore, without the time that a command line and a report take.
/// The effort must be small, as Ctrl-C has to wait.
#[pyfunction]
fn enclose(py: Python<'_>, path: PathBuf, text: String, effort: f64) -> PyResult<Enclosure> {
    let mut batch = Batch::new(Inputs::find(&[Target { path: path.clone(), function: None }]));
    (batch.setup, batch.jobs) = (setup(None, vec![(path, text)]), Some(1));
    let mut settings = bounds::Settings::default();
    (settings.options.effort, settings.options.range_only) = (effort, true);
    let report = py.detach(|| guarded(|| bounds::run(&batch, &settings)))?;
    let bound = report.bounds.first().filter(|_| report.status() == Status::Clean);
    Ok(bound.map(|bound| {
        let hazards = bound.hazards.iter().map(|hazard| hazard.kind.name()).collect();
        (bound.low.certified.zip(bound.high.certified), hazards, bound.assumptions.clone())
    }))
}

#[pyfunction]
fn merge(py: Python<'_>, reports: Vec<String>) -> PyResult<Printed> {
    interruptible(py, |_| {
        let whole = Document::merge(reports.iter().map(|json| Document::parse("a shard", json)));
        (text(|out| whole.write_json(out)), text(|out| whole.write_text(out, Style::Plain)))
    })
}

/// The settings file that applies in a folder, the flags that it sets, and its ranges.
#[pyfunction]
fn settings(folder: PathBuf) -> PyResult<(Option<OsString>, Vec<OsString>, Vec<String>)> {
    let config = Config::find(&folder).map_err(|it| refusal(&it))?;
    let flags = config.flags().flat_map(|(_, words)| words).cloned().collect();
    let ranges = config.ranges.iter().map(ToString::to_string).collect();
    Ok((config.path.map(OsString::from), flags, ranges))
}

#[pyfunction]
fn annotation(
    is_error: bool,
    message: String,
    title: String,
    file: Option<String>,
    place: (Option<u64>, Option<u64>),
) -> String {
    let mut line = Annotation::new(if is_error { Level::Error } else { Level::Warning }, message);
    (line.title, line.file, (line.line, line.column)) = (Some(title), file, place);
    line.to_string()
}

fn setup(python: Option<PathBuf>, overlays: Overlays) -> Setup {
    let mut setup = Setup::default();
    (setup.python, setup.overlays) = (python, overlays);
    setup
}

fn printed(report: &Report) -> Printed {
    (text(|out| report.write_json(out)), text(|out| report.write_text(out, Style::Plain)))
}

fn text(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("memory takes any text");
    String::from_utf8_lossy(&bytes).into_owned()
}
