//! Numbers: formats, the operators on them, exact arithmetic and enclosures.
//!
//! This crate knows nothing of programs. Every `proved` rests on it.

mod constant;
mod context;
pub mod float;
mod format;
mod formula;
mod interval;
mod literal;
mod number;
mod op;
mod precise;
mod range;
mod rules;
mod taylor;

pub use constant::Constant;
pub use context::{Context, Library, Precision, Rounding};
pub use format::{Format, is_power_of_two, power_of_two};
pub use formula::Formula;
pub use interval::{Interval, add_up, div_up, mul_up};
pub use literal::Literal;
pub use number::{Number, Undecided};
pub use op::{Comparison, Maths, Op, Shape, Test};
pub use range::{Allowance, Range};
#[cfg(feature = "breakable")]
pub use rules::Rule;
pub use taylor::{Model, Noise, Space};
