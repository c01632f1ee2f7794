//! Serves the calls of a replay, as a test in the user's crate, whatever its edition.
//! `compiled.rs` describes the lines that it reads and writes.

pub extern crate std;

use self::std::io::{self, BufRead, BufReader, Write};
use self::std::os::fd::AsFd;
use self::std::prelude::v1::*;
use self::std::sync::Mutex;
use self::std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use self::std::{fs::File, hint, panic as panics, path::Path, str::FromStr};

/// How the messages start that the language itself panics with.
const STOCK: [&str; 3] = ["attempt to ", "index out of bounds: the len", "called `"];

static HAS_REACHED: AtomicBool = AtomicBool::new(false);
/// The place and the message of the latest panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

pub fn reach() {
    HAS_REACHED.store(true, Relaxed);
}

pub struct Call {
    pub instance: u32,
    words: Vec<String>,
    reply: Vec<String>,
}

impl Call {
    pub fn read<T: FromStr>(&self, position: usize) -> T {
        let word = &self.words[position];
        // An unsigned type does not read `-0`.
        hint::black_box(word.parse().or_else(|_| word.replace("-0", "0").parse()).ok().unwrap())
    }

    pub fn give<T: Number>(&mut self, number: &T) {
        self.reply.push(std::format!("{:e}", number.widened()));
    }

    pub fn conclude<T: Verdict>(&mut self, result: T, is_watched: bool) {
        let is_idle = is_watched && !HAS_REACHED.load(Relaxed);
        self.reply[0] = String::from(match result.holds() {
            Some(false) => "false",
            None if is_idle => "unreached",
            _ => "passed",
        });
    }

    pub fn spoil(&mut self, why: &str) {
        self.reply = std::vec!["spoiled".into(), why.into()];
    }

    fn fail(&mut self) {
        let (place, message) = PANIC.lock().unwrap().clone();
        let (head, rest) = message.split_once(": ").unwrap_or((&message, ""));
        let is_stock = STOCK.iter().any(|start| message.starts_with(start));
        let name = if is_stock { std::format!("panic: {}", head) } else { "panic".into() };
        let is_assertion = head.starts_with("assertion ");
        let message = if is_stock || head == "assertion failed" { rest } else { &message };
        let _ = writeln!(io::stderr(), "\n{}: {}", place, message);
        self.reply = match is_assertion {
            true => std::vec!["assertion".into()],
            false => std::vec!["raised".into(), name],
        };
    }
}

pub trait Number {
    fn widened(&self) -> f64;
}

macro_rules! numbers {
    ($($name:ty)*) => { $(impl Number for $name { fn widened(&self) -> f64 { *self as f64 } })* };
}
numbers!(f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<'a, T: Number> Number for &'a T {
    fn widened(&self) -> f64 {
        T::widened(self)
    }
}

impl<'a, T: Number> Number for &'a mut T {
    fn widened(&self) -> f64 {
        T::widened(self)
    }
}

/// What a property may return.
pub trait Verdict {
    fn holds(self) -> Option<bool>;
}

impl Verdict for () {
    fn holds(self) -> Option<bool> {
        None
    }
}

impl Verdict for bool {
    fn holds(self) -> Option<bool> {
        Some(self)
    }
}

impl<T: Verdict, E> Verdict for Result<T, E> {
    fn holds(self) -> Option<bool> {
        self.map_or(Some(false), T::holds)
    }
}

#[test]
fn serve() {
    panics::set_hook(Box::new(|panic| {
        let root = Path::new(option_env!("FLOATPROOF_WORKSPACE").unwrap_or(""));
        let (file, line) = panic.location().map_or(("", 0), |at| (at.file(), at.line()));
        let formatted = panic.payload().downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.payload().downcast_ref::<&str>().copied()).unwrap_or("");
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        *PANIC.lock().unwrap() = (std::format!("{}:{}", root.join(file).display(), line), message);
    }));
    let channel = File::from(io::stdin().as_fd().try_clone_to_owned().unwrap());
    let send = |words: &[String]| (&channel).write_all(std::format!("{:?}\n", words).as_bytes());
    send(&["ready".into()]).unwrap();
    for line in BufReader::new(&channel).lines().map(Result::unwrap) {
        let mut words = line.split(' ').map(String::from);
        let instance = words.next().unwrap().parse().unwrap();
        let reply = std::vec!["returned".into()];
        let mut call = Call { instance, words: words.collect(), reply };
        HAS_REACHED.store(false, Relaxed);
        let run = panics::AssertUnwindSafe(|| super::floatproof_call(&mut call));
        if panics::catch_unwind(run).is_err() {
            call.fail();
        }
        send(&call.reply).unwrap();
    }
}
