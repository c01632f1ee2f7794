//! The Rust front end. It reads a file within its crate, and never runs a compiler.
//!
//! Syntax trees cannot leave the thread that parsed them, so each thread keeps its own. A text is
//! parsed once for each thread, which starts afresh after a few runs or overlays.

mod attributes;
mod cfg;
mod features;
mod index;
mod inference;
mod items;
mod lower;
mod macros;
mod manifest;
mod memory;
mod names;
mod project;
mod scan;
mod text;
mod types;

use memory::{address, keep};
pub use project::{Callable, Passing, Project, Site};
