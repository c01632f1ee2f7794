//! Reads Python and NumPy code into programs. This crate never runs any of it.

mod dtype;
mod environment;
mod jaxtyping;
mod lower;
mod project;
mod shapes;

pub use environment::{Environment, Version};
pub use project::{ImportPlan, Project};
