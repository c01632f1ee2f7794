//! Runs a compiler to preprocess a file, and to say whether it is valid.

use std::io::{self, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use tempfile::TempDir;

use crate::Build;
use crate::expansion::{Expansion, MAX_GROWTH, MAX_OUTPUT};

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_MEMORY: libc::rlim_t = 2 << 30;
const OUT_OF_MEMORY: [&str; 2] = ["cc1: out of memory", "virtual memory exhausted"];
const MAX_MISSING_HEADERS: usize = 16;

/// The function that stands for `assert`, whether or not `NDEBUG` is defined.
pub(crate) const ASSERT: &str = "__floatproof_assert";
const ASSERT_HEADER: &str = "#undef assert
void __floatproof_assert(_Bool);
#define assert(...) __floatproof_assert(__VA_ARGS__)
#undef static_assert
#define static_assert _Static_assert
";

/// An error that the compiler printed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Complaint {
    /// A file and a line, from 1.
    pub place: Option<(PathBuf, usize)>,
    pub message: String,
}

pub(crate) struct Compiler<'b> {
    build: &'b Build,
    /// It holds our `assert.h`, and an empty file for each header that is missing.
    folder: TempDir,
    /// What the compiler reads: the file itself, or a copy with other text.
    pub input: PathBuf,
    home: PathBuf,
}

impl<'b> Compiler<'b> {
    /// `file` is absolute, so it is never read as a flag.
    pub fn new(build: &'b Build, file: &Path, text: Option<&str>) -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("assert.h"), ASSERT_HEADER)?;
        let input = text.map_or(file.into(), |_| folder.path().join("floatproof-input.c"));
        text.map_or(Ok(()), |text| std::fs::write(&input, text))?;
        Ok(Self { build, folder, input, home: file.parent().unwrap_or(file).into() })
    }

    /// The preprocessed text with its macro definitions, and the headers that it had to do without.
    pub fn preprocess(&self) -> Result<(String, Vec<Complaint>), Complaint> {
        let mut missing = Vec::new();
        loop {
            let (output, mut complaints) = self.run(&["-E", "-dD"])?;
            if complaints.is_empty() {
                return Ok((String::from_utf8_lossy(&output).into(), missing));
            }
            let header = complaints.iter().position(|it| self.stand_in(&it.message).is_some());
            match header.filter(|_| missing.len() < MAX_MISSING_HEADERS) {
                Some(position) => missing.push(complaints.swap_remove(position)),
                None => return Err(complaints.swap_remove(0)),
            }
        }
    }

    pub fn errors(&self) -> Vec<Complaint> {
        self.run(&["-fsyntax-only"]).map_or_else(|failure| vec![failure], |(_, errors)| errors)
    }

    /// Makes an empty header, if a message of GCC or Clang says that one is missing.
    fn stand_in(&self, message: &str) -> Option<()> {
        let name = (message.strip_suffix(": No such file or directory"))
            .or_else(|| message.strip_prefix('\'')?.strip_suffix("' file not found"))?;
        let path = self.folder.path().join(name);
        let is_within = Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        (is_within && !path.exists()).then_some(())?;
        std::fs::create_dir_all(path.parent()?).and_then(|()| std::fs::write(path, "")).ok()
    }

    fn run(&self, mode: &[&str]) -> Result<(Vec<u8>, Vec<Complaint>), Complaint> {
        let refuse = |message| Complaint { place: None, message };
        let name = self.build.compiler.display();
        let cannot_run = |error| refuse(format!("cannot run the C compiler `{name}`: {error}"));
        let log = self.folder.path().join("floatproof-errors");
        let mut command = self.command(mode);
        command.stderr(std::fs::File::create(&log).map_err(cannot_run)?);
        let finished = finish(command, &self.build.directory).map_err(cannot_run)?;
        let (output, has_passed) =
            finished.ok_or_else(|| runaway(None, &format!("{} s", PATIENCE.as_secs())))?;
        let log = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
        if output.is_cut_short {
            let (line, all) = (MAX_GROWTH >> 20, MAX_OUTPUT >> 20);
            return Err(runaway(output.place, &format!("{line} MiB a line or {all} MiB in all")));
        }
        // GCC writes out what it has before it gives up, so the output ends at the line to blame.
        if !has_passed
            && log.lines().any(|line| OUT_OF_MEMORY.iter().any(|it| line.starts_with(it)))
        {
            return Err(runaway(output.place, &format!("{} GiB of memory", MAX_MEMORY >> 30)));
        }
        let mut complaints: Vec<_> = log.lines().filter_map(|it| self.complaint(it)).collect();
        if !has_passed && complaints.is_empty() {
            let last = log.lines().rfind(|line| !line.is_empty()).unwrap_or("it gave no reason");
            complaints.push(refuse(format!("`{name}` failed: {last}")));
        }
        Ok((output.text, complaints))
    }

    fn command(&self, mode: &[&str]) -> Command {
        let mut command = Command::new(&self.build.compiler);
        command.args(mode).args(["-w", "-x", "c", "-I"]).arg(self.folder.path());
        command.arg("-iquote").arg(&self.home).args(&self.build.flags).arg(&self.input);
        if self.build.directory.is_dir() {
            command.current_dir(&self.build.directory);
        }
        command.env("LC_ALL", "C").stdin(Stdio::null()).stdout(Stdio::piped()).process_group(0);
        let limit = libc::rlimit { rlim_cur: MAX_MEMORY, rlim_max: MAX_MEMORY };
        // SAFETY: between fork and exec it makes one system call, which takes no lock.
        unsafe {
            command.pre_exec(move || {
                libc::setrlimit(libc::RLIMIT_DATA, &limit);
                Ok(())
            });
        }
        command
    }

    /// Reads `FILE:LINE:COLUMN: error: MESSAGE`.
    fn complaint(&self, line: &str) -> Option<Complaint> {
        let (head, message) =
            line.split_once(": fatal error: ").or_else(|| line.split_once(": error: "))?;
        let place = head.rsplit_once(':').and_then(|(rest, _)| rest.rsplit_once(':'));
        let place = place
            .and_then(|(file, line)| Some((self.build.directory.join(file), line.parse().ok()?)));
        Some(Complaint { place, message: message.into() })
    }
}

fn runaway(place: Option<(PathBuf, usize)>, limit: &str) -> Complaint {
    let message = format!("preprocessing passed its limit of {limit}: a macro may expand too far");
    Complaint { place, message }
}

/// What a command printed and whether it passed, or `None` if it took too long.
fn finish(mut command: Command, directory: &Path) -> io::Result<Option<(Expansion, bool)>> {
    let mut child = command.spawn()?;
    let (pipe, (sender, receiver)) = (child.stdout.take().expect("a pipe"), mpsc::channel());
    let directory = directory.to_owned();
    std::thread::spawn(move || sender.send(Expansion::read(BufReader::new(pipe), &directory)).ok());
    let output = receiver.recv_timeout(PATIENCE).ok().and_then(Result::ok);
    if output.as_ref().is_none_or(|output| output.is_cut_short) {
        // SAFETY: the child leads a group of its own, and has not been waited for.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
    }
    let status = child.wait()?;
    Ok(output.map(|output| (output, status.success())))
}
