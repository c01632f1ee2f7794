//! Runs Rust for Python: without the GIL, until Ctrl-C, and with no panic let through.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use floatproof::{Problem, Style};
use pyo3::prelude::*;

pyo3::import_exception!(floatproof.errors, AnalysisError);
pyo3::import_exception!(floatproof.errors, InternalError);
pyo3::import_exception!(floatproof.errors, OptionError);

/// How often Python gets to run its signal handlers.
const POLL: Duration = Duration::from_millis(20);
/// What the main thread of the command has.
const STACK_BYTES: usize = 8 << 20;

/// Gives `work` a flag that is set when a signal handler raises. That error is then the result.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send,
) -> PyResult<T> {
    let cancel = Arc::new(AtomicBool::new(false));
    py.detach(|| {
        thread::scope(|scope| {
            let ((sender, receiver), flag) = (mpsc::channel(), cancel.clone());
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, move || sender.send(guarded(|| work(flag))).is_ok())?;
            loop {
                match receiver.recv_timeout(POLL) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Disconnected) => return Err(internal()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                let signals = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                signals.inspect_err(|_| cancel.store(true, Relaxed))?;
            }
        })
    })
}

pub fn guarded<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| internal())
}

fn internal() -> PyErr {
    InternalError::new_err("floatproof failed on this input, which is a bug in it")
}

/// The error for a request that was refused before any work.
pub fn refusal(problem: &Problem) -> PyErr {
    OptionError::new_err(problem.render(Style::Plain).trim_start_matches("error: ").to_owned())
}
