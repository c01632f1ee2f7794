//! Reads Python and NumPy code into programs. This crate never runs any of it.

mod environment;

pub use environment::{Environment, Version};
