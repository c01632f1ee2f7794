//! Typed programs, their checker and the reference interpreter.
//!
//! This crate knows nothing of source languages or of solving. Every `refuted` rests on it.

mod check;
mod diagnostic;
mod diagnostic_list;
mod interpreter;
mod pairwise;
mod program;
mod rewrite;
mod value;
mod walk;

pub use check::{Checked, check};
pub use diagnostic::{Diagnostic, Severity, Span};
pub use diagnostic_list::DiagnosticList;
pub use interpreter::{Action, Fault, Interpreter, Judgement, Limit, Shadowed, Step, Stop};
pub use pairwise::pairwise_sum;
pub use program::{
    Dimension, Expr, ExprKind, FailureKind, Function, FunctionId, Label, Parameter, Program,
    Scalar, Slot,
};
pub use value::{Tensor, Value};

/// The stack that a thread needs to read, check, run or lower any program within the limits.
pub const STACK_BYTES: usize = 256 << 20;
