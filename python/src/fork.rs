//! Lets a replay run in a fork of the interpreter, which has the live function.

use std::io;
use std::os::fd::RawFd;
use std::path::Path;

use floatproof::Fork;
use pyo3::prelude::*;

/// A Python callable that does what [`Fork::run`] must.
#[derive(Debug)]
pub struct Forker(pub Py<PyAny>);

impl Fork for Forker {
    fn run(&self, script: &Path, streams: [RawFd; 2], unused: [RawFd; 2]) -> io::Result<u32> {
        let call = |py: Python<'_>| {
            let child = self.0.bind(py).call1((script.as_os_str(), streams, unused));
            child.and_then(|id| id.extract::<u32>()).map_err(|error| error.to_string())
        };
        let child = Python::try_attach(call).unwrap_or(Err("the interpreter is ending".into()));
        child.map_err(io::Error::other)
    }
}
