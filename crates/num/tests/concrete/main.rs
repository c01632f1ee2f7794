//! The concrete meaning of operators and literals, in every context.

mod format;
mod languages;
mod literal;
mod maths;
mod narrow;
mod number;
mod platform;
mod support;
mod table;
