//! Front ends: each turns source text into a program. This crate knows nothing of solving.

pub mod builder;
mod decode;
mod directive;
pub mod fpcore;
mod layout;
mod module;
pub mod plan;
mod sources;
mod spelling;

use floatproof_ir::{Diagnostic, Program};

pub use decode::{MAX_FILE_BYTES, decode, too_large, windows_1252};
pub use directive::ignores;
pub use layout::Layout;
pub use module::{Argument, Coverage, Entry, Header, Instance, Module, Obstacle, Request, Results};
pub use sources::{SourceFile, Sources};

/// How deeply brackets may nest inside a function.
pub const MAX_NESTING: usize = 2_000;

/// What a front end made of a file. Each part that it could not lower has a diagnostic, and
/// stands in the program as [`floatproof_ir::ExprKind::Unknown`].
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub program: Program,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
}
