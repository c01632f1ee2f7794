//! A child process that answers in lines, and that leaves nothing behind.

use std::fmt::Debug;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// How often the deadline and the cancel flag are looked at.
const POLL: Duration = Duration::from_millis(20);
/// How long a child has to take a request, and to clean up at the end.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_LINE: u64 = 64 << 20;

/// Forks the Python interpreter that has loaded this library.
pub trait Fork: Debug + Send + Sync {
    /// Returns the id of a child that leads its own process group. The child closes `unused`,
    /// makes `streams` its standard input and output, runs `script`, and never returns.
    fn run(&self, script: &Path, streams: [RawFd; 2], unused: [RawFd; 2]) -> io::Result<u32>;
}

/// Its standard input is a socket for both requests and replies, so that what it prints is no
/// reply. Its standard output is another, whose end tells it to stop, even if we are killed.
pub struct Process {
    child: libc::pid_t,
    channel: BufReader<UnixStream>,
    lifeline: UnixStream,
    _folder: TempDir,
}

/// Why no line came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    Ended,
    Late,
    Cancelled,
}

impl Process {
    /// Starts, in a process group of its own, the command that `prepare` makes for an empty
    /// temporary folder.
    pub fn start(prepare: impl FnOnce(&Path) -> io::Result<Command>) -> io::Result<Self> {
        Self::launch(|folder, [input, output], _| {
            let mut command = prepare(folder)?;
            command.stdin(input).stdout(output).stderr(Stdio::null());
            Ok(command.process_group(0).spawn()?.id())
        })
    }

    /// Like [`Self::start`], but a fork of this process runs the script that `prepare` writes.
    pub fn fork(
        fork: &dyn Fork,
        prepare: impl FnOnce(&Path) -> io::Result<PathBuf>,
    ) -> io::Result<Self> {
        Self::launch(|folder, streams, ours| {
            fork.run(&prepare(folder)?, streams.each_ref().map(AsRawFd::as_raw_fd), ours)
        })
    }

    fn launch(
        spawn: impl FnOnce(&Path, [OwnedFd; 2], [RawFd; 2]) -> io::Result<u32>,
    ) -> io::Result<Self> {
        // A fork that inherited another child's ends would hide when that child is gone.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = tempfile::Builder::new().prefix("floatproof-").tempdir()?;
        let ((channel, input), (lifeline, output)) = (UnixStream::pair()?, UnixStream::pair()?);
        channel.set_read_timeout(Some(POLL))?;
        channel.set_write_timeout(Some(GRACE))?;
        lifeline.set_read_timeout(Some(GRACE))?;
        let ours = [channel.as_raw_fd(), lifeline.as_raw_fd()];
        let child = spawn(folder.path(), [input.into(), output.into()], ours)? as libc::pid_t;
        Ok(Self { child, channel: BufReader::new(channel), lifeline, _folder: folder })
    }

    /// A child that does not take the line will not answer it, which is how a failure shows.
    pub fn send(&mut self, line: &str) {
        let _ = self.channel.get_mut().write_all(format!("{line}\n").as_bytes());
    }

    /// The next line of JSON that is a `T`.
    pub fn receive<T: serde::de::DeserializeOwned>(
        &mut self,
        patience: Duration,
        cancel: &AtomicBool,
    ) -> Result<T, Silence> {
        let (start, mut line) = (Instant::now(), Vec::new());
        while !cancel.load(Relaxed) {
            let room = LONGEST_LINE - line.len() as u64;
            match self.channel.by_ref().take(room).read_until(b'\n', &mut line) {
                Ok(_) if !line.ends_with(b"\n") => return Err(Silence::Ended),
                Ok(_) => match serde_json::from_slice(&line) {
                    Ok(reply) => return Ok(reply),
                    Err(_) => line.clear(),
                },
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(_) => return Err(Silence::Ended),
            }
            if start.elapsed() >= patience {
                return Err(Silence::Late);
            }
        }
        Err(Silence::Cancelled)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The child may know of processes that left its group, so it has its turn first.
        let _ = self.lifeline.shutdown(Shutdown::Write);
        let _ = io::copy(&mut (&self.lifeline).take(LONGEST_LINE), &mut io::sink());
        // SAFETY: the call touches no memory. The child is not yet reaped, so the group is its own.
        unsafe { libc::killpg(self.child, libc::SIGKILL) };
        // SAFETY: no status is asked for, so none is written.
        while unsafe { libc::waitpid(self.child, std::ptr::null_mut(), 0) } < 0
            && io::Error::last_os_error().kind() == ErrorKind::Interrupted
        {}
    }
}
