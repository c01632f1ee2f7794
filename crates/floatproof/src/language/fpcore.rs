//! FPCore, whose functions are the program's own, and whose only runner is the interpreter.

mod arguments;
mod dialect;
mod obstacle;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use floatproof_ir::{
    Diagnostic, Function, FunctionId, Interpreter, Parameter, Scalar, Severity, Span, Value, check,
};
use floatproof_lang::{
    Argument, Coverage, Entry, Header, Instance, Layout, Module, Obstacle, Request, SourceFile,
    Sources, decode, fpcore,
};

use super::dialect::Dialect;
use super::{Call, Language, Loaded, Notation};
use crate::datum::Datum;
use crate::quote::shell_word;
use crate::source::{self, Source};
use crate::unit::{EntryId, Unit};
use crate::{numeral, validate};

pub struct Fpcore;

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fpcore"))
}

impl Language for Fpcore {
    fn load(&self, path: &Path, request: &Request<'_>, _shapes: bool) -> Loaded {
        let overlay = request.overlays.iter().find(|(overlaid, _)| overlaid == path);
        match overlay.map_or_else(|| read(path), |(_, text)| Ok(text.clone())) {
            Ok(text) => {
                let (remarks, definitions) = fpcore::remarks_and_definitions(&text);
                lower(SourceFile { path: path.into(), text, remarks, definitions })
            }
            Err(diagnostic) => only(diagnostic),
        }
    }

    fn notation(&self) -> &'static dyn Notation {
        &Self
    }

    fn dialect<'u>(&'u self, unit: &'u Unit) -> Box<dyn Dialect + 'u> {
        Box::new(dialect::Lisp(unit))
    }

    fn command(&self, unit: &Unit, id: FunctionId, values: &[Value]) -> String {
        // A word that starts with a hyphen would be read as a flag.
        let is_flaglike = |word: &[u8]| word.starts_with(b"-");
        let mut target = OsString::from("");
        target.push(if is_flaglike(unit.path.as_os_str().as_encoded_bytes()) { "./" } else { "" });
        target.push(&unit.path);
        target.push(format!("::{}", unit.entry_of(id).header.name));
        let mut words = vec!["floatproof eval".into(), shell_word(&target)];
        let inputs = validate::named(unit, id, values);
        if inputs.iter().any(|input| is_flaglike(input.name.as_bytes())) {
            words.push("--".into());
        }
        let values = inputs.iter().map(|input| format!("{}={}", input.name, input.typed));
        words.extend(values.map(|word| shell_word(word.as_ref())));
        words.join(" ")
    }
}

impl Notation for Fpcore {
    fn write(&self, datum: &Datum<'_>) -> String {
        match datum {
            Datum::Plain { value, precision, .. } => numeral::argument(value, *precision),
            _ => datum.shown(self).to_string(),
        }
    }

    fn read(&self, unit: &Unit, entry: EntryId, texts: &[String]) -> Result<Call, String> {
        let id = unit[entry].instances[0].id;
        let mut interpreter = Interpreter::new(&unit.program);
        Ok((id, arguments::read(&mut interpreter, id, &unit.program[id], texts)?))
    }
}

fn read(path: &Path) -> Result<String, Diagnostic> {
    let refuse = |message| about_the_file(Severity::Unsupported, message);
    if path.exists() && !has_extension(path) {
        let endings = "`.fpcore`, `.py`, `.rs`, `.c` or `.h`";
        return Err(refuse(format!(
            "cannot tell the language: a source file's name ends in {endings}"
        )));
    }
    decode(&source::read(path).map_err(|error| refuse(format!("cannot read this file: {error}")))?)
}

fn about_the_file(severity: Severity, message: String) -> Diagnostic {
    Diagnostic { severity, span: Span::default(), message, help: None }
}

fn only(diagnostic: Diagnostic) -> Loaded {
    Loaded { module: Module { diagnostics: vec![diagnostic], ..Module::default() }, checked: None }
}

fn lower(file: SourceFile) -> Loaded {
    let parsed = fpcore::parse(&file.text);
    let (program, mut diagnostics) = (parsed.program, parsed.diagnostics);
    if program.functions.is_empty() && diagnostics.is_empty() {
        return only(about_the_file(Severity::Warning, "this file holds no FPCore".into()));
    }
    let mut sources = Sources::default();
    sources.add(&Arc::new(file));
    let checked = check(&program);
    diagnostics.extend_from_slice(&checked.diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    let reasons = obstacle::find(&program, &checked, &Source::new(sources.clone()));
    let functions = (0..).map(FunctionId).zip(&program.functions).zip(reasons);
    let entries = functions.map(|((id, function), reason)| entry(id, function, reason)).collect();
    Loaded { module: Module { sources, program, entries, diagnostics }, checked: Some(checked) }
}

/// A function with a reason not to be run has no instance.
fn entry(id: FunctionId, function: &Function, reason: Option<String>) -> Entry {
    let Function { name, span, is_property, parameters, .. } = function;
    let arguments = parameters.iter().enumerate().map(argument).collect();
    let instance = Instance { id, label: String::new(), arguments, result: None };
    Entry {
        header: Header {
            name: name.clone(),
            span: *span,
            is_property: *is_property,
            is_public: true,
        },
        instances: Vec::from_iter(reason.is_none().then_some(instance)),
        coverage: Coverage::Complete,
        obstacle: reason.map(|reason| Obstacle { reason, span: *span }),
        guesses: Vec::new(),
        assumptions: Vec::new(),
    }
}

/// A tensor is one parameter of the program, so it is laid out as a scalar is.
fn argument((position, parameter): (usize, &Parameter)) -> Argument {
    let type_name = String::new();
    let layout = match parameter.scalar {
        Scalar::Bool => Layout::Truth { type_name, position },
        Scalar::Number(_) => Layout::Number { type_name, position },
    };
    Argument { name: parameter.name.clone(), layout }
}
