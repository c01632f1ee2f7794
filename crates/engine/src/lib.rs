//! Decides properties: the sampler, the search, the prover and their schedule.
//!
//! This crate knows nothing of source languages, files or terminals.

mod algebra;
pub mod bounds;
mod budget;
mod builder;
mod dag;
pub mod domain;
mod draw;
mod enclose;
mod goal;
mod lower;
mod options;
mod outcome;
mod prover;
mod rules;
mod sample;
mod schedule;
mod search;
mod smt;
#[cfg(test)]
mod soundness;
mod subject;
mod tape;

pub use draw::draw_covered;
pub use options::{Mode, Options, Smt};
pub use outcome::{Method, Outcome, Verdict};
#[doc(hidden)]
pub use sample::draw_batches;
pub use schedule::decide;
