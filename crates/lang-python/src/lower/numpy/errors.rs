//! What NumPy does when an operation overflows, divides by zero or is invalid.

use floatproof_lang::builder::Flow;

use super::{State, Tag};
use crate::lower::{Arguments, Lowerer, Value, tag};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Error {
    Divide,
    Over,
    Under,
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Ignore,
    Warn,
    /// It raises an exception, or calls a handler that may.
    Stop,
}

/// What `errstate` has set for each [`Error`].
pub(super) type Modes = [Option<Mode>; 4];

/// Whether a warning may be an exception, by the user's setting or by a module's filter.
pub(super) fn warnings_fail(lower: &Lowerer<'_>) -> bool {
    lower.environment().warnings_are_errors || lower.some_module(|it| it.is_strict)
}

/// For each [`Error`], whether it may end the run.
pub(super) fn stops(lower: &Lowerer<'_>) -> [bool; 4] {
    std::array::from_fn(|error| match lower.numpy.modes[error] {
        None if error == Error::Under as usize => false,
        None | Some(Mode::Warn) => warnings_fail(lower),
        Some(Mode::Ignore) => false,
        Some(Mode::Stop) => true,
    })
}

impl State {
    pub(super) fn within(&self, inner: &Modes) -> Self {
        Self { modes: std::array::from_fn(|at| inner[at].or(self.modes[at])), ..self.clone() }
    }
}

pub(super) fn errstate(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([], [all, each @ ..]) =
        arguments.bind(lower, [], ["*all", "*divide", "*over", "*under", "*invalid"])?;
    let mut modes = Modes::default();
    for (mode, given) in modes.iter_mut().zip(&each) {
        let Some(given) = given.as_ref().or(all.as_ref()) else { continue };
        *mode = Some(match tag::as_str(given) {
            Some("ignore" | "print") => Mode::Ignore,
            Some("warn") => Mode::Warn,
            Some("raise" | "call" | "log") => Mode::Stop,
            _ => return Err(lower.unknown("this setting of `numpy.errstate` is not modelled")),
        });
    }
    Ok(Value::Atom(Tag::Errstate(modes).into()))
}
