//! The ways in which a run ends without a value.

use std::fmt;

use crate::{FailureKind, Span};

/// Why a run gave no value. Only [`Stop::Failed`] says anything about the program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("{}", describe(kind))]
    Failed { kind: FailureKind, span: Span },
    #[error("{reason}")]
    Unknown { reason: String, span: Span },
    #[error("{limit}")]
    Limit { limit: Limit, span: Span },
}

impl Stop {
    pub fn span(&self) -> Span {
        match self {
            Self::Failed { span, .. } | Self::Unknown { span, .. } | Self::Limit { span, .. } => {
                *span
            }
        }
    }
}

fn describe(kind: &FailureKind) -> String {
    match kind {
        FailureKind::Assertion => "an assertion failed".into(),
        FailureKind::Exception(name) | FailureKind::Raised(name) => format!("{name} was raised"),
        FailureKind::Undefined(what) => format!("undefined behaviour: {what}"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// This many loop steps, calls and tensor elements.
    Fuel(u64),
    /// This much work, which a long loop body or slow arithmetic reaches before the fuel is gone.
    Work(u64),
    CallDepth,
    TensorSize,
    /// A result depends on more bits of a real number than [`Limit::MAX_BITS`].
    Precision,
    /// An exact number is too large to hold.
    NumberSize,
    Cancelled,
    /// A watched loop came back to an earlier state, so that no fuel would be enough.
    Endless,
}

impl Limit {
    pub const DEFAULT_FUEL: u64 = 10_000_000;
    /// Expressions in progress, through all calls. Each takes far less than 5 KiB of stack.
    pub const MAX_DEPTH: u32 = 50_000;
    pub const MAX_TENSOR_ELEMENTS: usize = 1 << 20;
    pub const MAX_TENSOR_RANK: usize = 2_000;
    pub const MAX_BITS: u32 = 8192;
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fuel(steps) => write!(f, "the limit of {steps} loop steps a run was reached"),
            Self::Work(work) => write!(f, "the limit of {work} operations a run was reached"),
            Self::CallDepth => write!(
                f,
                "the limit on call depth, {} nested expressions, was reached",
                Self::MAX_DEPTH
            ),
            Self::TensorSize => write!(
                f,
                "the limit on tensor size, {} elements in {} dimensions, was passed",
                Self::MAX_TENSOR_ELEMENTS,
                Self::MAX_TENSOR_RANK
            ),
            Self::Precision => {
                write!(f, "the limit on precision, {} bits, leaves this undecided", Self::MAX_BITS)
            }
            Self::NumberSize => f.write_str("the limit on the size of exact numbers was passed"),
            Self::Endless => f.write_str("the loop comes back to an earlier state, and never ends"),
            Self::Cancelled => f.write_str("the run was interrupted"),
        }
    }
}
