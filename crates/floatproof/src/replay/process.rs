//! A child process that answers in lines, and that leaves nothing behind.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// How often the deadline and the cancel flag are looked at.
const POLL: Duration = Duration::from_millis(20);
/// How long a child has to take a request, and to clean up at the end.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_LINE: u64 = 64 << 20;

/// Its standard input is a socket for both requests and replies, so that what it prints is no
/// reply. Its standard output is another, whose end tells it to stop, even if we are killed.
pub struct Process {
    child: Child,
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
        let folder = tempfile::Builder::new().prefix("floatproof-").tempdir()?;
        let ((channel, input), (lifeline, output)) = (UnixStream::pair()?, UnixStream::pair()?);
        channel.set_read_timeout(Some(POLL))?;
        channel.set_write_timeout(Some(GRACE))?;
        lifeline.set_read_timeout(Some(GRACE))?;
        let mut command = prepare(folder.path())?;
        command.stdin(OwnedFd::from(input)).stdout(OwnedFd::from(output)).stderr(Stdio::null());
        let child = command.process_group(0).spawn()?;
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
        unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
        let _ = self.child.wait();
    }
}
