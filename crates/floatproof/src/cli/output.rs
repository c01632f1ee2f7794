//! Where the report goes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use floatproof::{Inputs, is_source};

/// What writes a report.
pub type Writer<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Refuses, before any work is done, a file that the report must not or cannot replace.
pub fn check(path: &Path, inputs: &Inputs) -> io::Result<()> {
    if inputs.contains(path) || is_source(&resolved(path)) {
        return Err(io::Error::other("it is a source file"));
    }
    if path.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    if is_stream(path) {
        return Ok(());
    }
    let draft = draft(&resolved(path));
    File::create_new(&draft).and_then(|_| fs::remove_file(&draft))
}

pub fn write(path: Option<&Path>, writer: Writer<'_>) -> io::Result<()> {
    let result = match path {
        None => buffered(io::stdout().lock(), writer),
        Some(path) if is_stream(path) => buffered(File::options().append(true).open(path)?, writer),
        Some(path) => replace(&resolved(path), writer),
    };
    // A reader that has seen enough, such as `head`, is no failure.
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

fn buffered(out: impl Write, writer: Writer<'_>) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writer(&mut out)?;
    out.flush()
}

/// Readers see the old report or the whole new one.
fn replace(path: &Path, writer: Writer<'_>) -> io::Result<()> {
    let draft = draft(path);
    let file = File::create_new(&draft)?;
    let result = (path.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions())))
        .and_then(|()| buffered(&file, writer))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&draft, path));
    result.inspect_err(|_| _ = fs::remove_file(&draft))
}

/// A device, a pipe or an open descriptor, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|p| path.starts_with(p));
    is_descriptor || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// Whether two paths name one file, which need not exist yet.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let [a, b] =
        [a, b].map(|path| (folder_of(path), resolved(path).file_name().map(OsString::from)));
    a == b
}

pub fn folder_of(file: &Path) -> PathBuf {
    let file = resolved(file);
    resolved(&Path::new(".").join(file.parent().unwrap_or(&file)))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn draft(path: &Path) -> PathBuf {
    path.with_file_name(format!(".floatproof-{}.tmp", std::process::id()))
}
