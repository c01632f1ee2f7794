//! The front end for FPCore 2.0.

mod binding;
mod builtin;
mod expr;
mod function;
mod lexer;
mod names;
mod property;
mod reader;
mod remarks;
mod writer;

use floatproof_ir::{DiagnosticList, Program, Severity, Span};

use crate::{MAX_FILE_BYTES, Parsed, decode};
use function::{Definition, Directory};
pub use remarks::remarks_and_definitions;
pub use writer::write;

/// Lowers every FPCore of a file, in source order.
///
/// It recurses over the nesting of expressions, so it needs [`floatproof_ir::STACK_BYTES`].
pub fn parse(text: &str) -> Parsed {
    // Decoding turns one byte into at most three, and spans have 32 bits.
    if text.len() > 3 * MAX_FILE_BYTES {
        return Parsed { program: Program::default(), diagnostics: vec![decode::too_large()] };
    }
    let mut log = Log::default();
    let forms = reader::read(text, &mut log);
    let definitions: Vec<_> = forms.iter().map(|form| Definition::new(form, &mut log)).collect();
    let directory = Directory::new(&definitions, &mut log);
    let functions =
        definitions.into_iter().map(|definition| definition.lower(&directory, &mut log)).collect();
    Parsed { program: Program { functions }, diagnostics: log.0.finish() }
}

/// Whether a name is that of an operator, a form or a constant.
pub fn is_reserved(name: &str) -> bool {
    builtin::find(name).is_some() || builtin::is_constant(name)
}

/// Why something was not lowered. Its diagnostic is already in the log.
#[derive(Clone, Debug)]
struct Broken(String);

type Lowered<T> = Result<T, Broken>;

#[derive(Default)]
struct Log(DiagnosticList);

impl Log {
    fn report(
        &mut self,
        severity: Severity,
        span: Span,
        message: impl Into<String>,
        help: Option<&str>,
    ) -> Broken {
        let message = message.into();
        self.0.push(severity, span, message.clone(), help.map(String::from));
        Broken(message)
    }

    fn syntax(&mut self, span: Span, message: impl Into<String>, help: &str) -> Broken {
        self.report(Severity::SyntaxError, span, message, Some(help))
    }

    fn type_error(&mut self, span: Span, message: impl Into<String>, help: &str) -> Broken {
        self.report(Severity::TypeError, span, message, Some(help))
    }

    fn unsupported(&mut self, span: Span, message: impl Into<String>, help: &str) -> Broken {
        self.report(Severity::Unsupported, span, message, Some(help))
    }

    fn warn(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.report(Severity::Warning, span, message, Some(help));
    }
}
