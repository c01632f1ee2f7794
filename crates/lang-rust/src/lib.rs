//! The Rust front end. It reads a file within its crate, and never runs a compiler.
//!
//! Syntax trees cannot leave the thread that parsed them, so each thread keeps its own, for as
//! long as the process lasts. A text is parsed once for each thread.

mod attributes;
mod cfg;
mod features;
mod index;
mod inference;
mod items;
mod lower;
mod macros;
mod manifest;
mod names;
mod project;
mod scan;
mod text;
mod types;

pub use project::{Callable, Passing, Project, Site};

fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Tells apart things that are kept.
fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}
