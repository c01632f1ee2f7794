//! Asks the user's own command for properties. Its reply is only ever read as text.

use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use floatproof_lang::decode;

use super::candidates::MOST_BYTES;
use crate::language::dialect::Style;
use crate::quote::shortened;

const POLL: Duration = Duration::from_millis(10);
/// A longer file is cut short in the prompt.
const MOST_SOURCE: usize = 200_000;

pub fn prompt(style: &Style, source: &str, functions: &[&str]) -> String {
    let Style { language, example, .. } = style;
    let (source, functions) = (shortened(source, MOST_SOURCE), functions.join(", "));
    format!(
        "Write properties of these functions in the {language} file below: {functions}.\n\n\
         A property is a function whose name starts with `prop_`. Its parameters range over all \
         finite values, so it first states the inputs that it is about, and then what must hold. \
         For example:\n\n```\n{example}\n```\n\n\
         Each will be checked in floating point, so give inputs finite bounds and allow a tolerance \
         for rounding. Prefer properties that a bug would break: identities, inverses, known values, \
         symmetries and tight bounds. Use the file's functions and the standard maths library only. \
         Reply with the properties in one code block, and do not repeat the file.\n\n\
         ```\n{source}\n```\n"
    )
}

/// The command's output, or a clause on why there is none.
///
/// Its streams are files, so neither a prompt that it does not read nor a process that it leaves
/// behind can block us.
pub fn ask(
    command: &str,
    prompt: &str,
    patience: Duration,
    cancel: &AtomicBool,
) -> Result<String, String> {
    let failed = |error: io::Error| format!("could not be run: {error}");
    let (status, reply, complaint) = run(command, prompt, patience, cancel).map_err(failed)?;
    let last_words = String::from_utf8_lossy(&complaint);
    let last_words = last_words.lines().rfind(|line| !line.trim().is_empty());
    let last_words =
        last_words.map(|it| format!(": {}", shortened(it.trim(), 300))).unwrap_or_default();
    match status {
        _ if reply.len() > MOST_BYTES => Err("printed more than the limit of 1 MiB".into()),
        None if cancel.load(Relaxed) => Err("was interrupted".into()),
        None if complaint.len() > MOST_BYTES => {
            Err("printed more errors than the limit of 1 MiB".into())
        }
        None => Err(format!("gave no answer in {} s, and was stopped", patience.as_secs_f64())),
        Some(status) if !status.success() => Err(format!("failed ({status}){last_words}")),
        Some(_) => decode(&reply).map_err(|error| format!("printed no text: {}", error.message)),
    }
}

fn run(
    command: &str,
    prompt: &str,
    patience: Duration,
    cancel: &AtomicBool,
) -> io::Result<(Option<ExitStatus>, Vec<u8>, Vec<u8>)> {
    let (mut input, output, errors) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(prompt.as_bytes())?;
    input.rewind()?;
    let mut shell = Command::new("sh");
    shell
        .args(["-c", command])
        .stdin(input)
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    let (mut child, start) = (Group(shell.process_group(0).spawn()?), Instant::now());
    let is_long =
        |file: &std::fs::File| file.metadata().is_ok_and(|it| it.len() > MOST_BYTES as u64);
    let status = loop {
        let status = child.0.try_wait()?;
        let is_over = start.elapsed() >= patience
            || cancel.load(Relaxed)
            || is_long(&output)
            || is_long(&errors);
        if status.is_some() || is_over {
            break status;
        }
        std::thread::sleep(POLL);
    };
    drop(child);
    let read = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok((status, read(output)?, read(errors)?))
}

/// A child that leads its own process group, which is ended with it if it is still running.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            // SAFETY: the call touches no memory. The child is not yet reaped, so the group is its own.
            unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
            let _ = self.0.wait();
        }
    }
}
