//! Reads C into programs, after the build's own compiler has preprocessed it.
//! This crate never runs any of the code.

mod build;
mod compiler;
mod expansion;
mod lexer;
mod lower;
mod parser;
mod positions;
mod preprocessed;
mod project;
mod syntax;
mod target;
mod types;
mod unit;

pub use build::{Build, Settings};
pub use project::Project;
