//! Writes a call as Python source. A replay runs the same text that a report gives to paste.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use floatproof_ir::{FunctionId, Span, Value};
use floatproof_lang::Argument;
use floatproof_lang_python::ImportPlan;
use floatproof_num::{Number, Precision, Rounding};

use super::notation::{Literals, bracketed, dictionary, dtype, is_dotted, reference};
use crate::datum::Datum;
use crate::language::Notation;
use crate::numeral;
use crate::quote::shell_word;
use crate::source::nearby;
use crate::unit::Unit;

pub struct Writer<'a> {
    plan: &'a ImportPlan,
    unit: &'a Unit,
    id: FunctionId,
    positional: usize,
    /// The modules that the text so far needs.
    pub modules: BTreeSet<String>,
    /// The names that it takes from the file itself.
    names: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    pub fn new(plan: &'a ImportPlan, unit: &'a Unit, id: FunctionId) -> Self {
        let (modules, names) = Default::default();
        Self { plan, unit, id, positional: positional_count(unit, id), modules, names }
    }

    /// What stands between the brackets of the call.
    pub fn arguments(&mut self, values: &[Value]) -> String {
        let (unit, id) = (self.unit, self.id);
        let texts = unit.instance(id).arguments.iter().enumerate().map(
            |(at, Argument { name, layout })| {
                let text = self.expression(&Datum::argument(layout, &unit.program[id], values));
                if at < self.positional { text } else { format!("{name}={text}") }
            },
        );
        texts.collect::<Vec<_>>().join(", ")
    }

    pub fn expression(&mut self, datum: &Datum<'_>) -> String {
        match datum {
            Datum::Plain { type_name: "float" | "int" | "bool", .. } => bare(datum),
            Datum::Plain { type_name, .. } => format!("{}({})", self.name(type_name), bare(datum)),
            Datum::Fixed(text) if reference(text).is_some() => self.name(text),
            Datum::Fixed(text) => double_quoted(text),
            Datum::Sequence { type_name, .. } if let Some(dtype) = dtype(type_name) => {
                format!("{}({}, \"{dtype}\")", self.name("numpy.array"), bare(datum))
            }
            Datum::Sequence { type_name, items } => {
                bracketed(type_name, items.iter().map(|item| self.expression(item)))
            }
            Datum::Record { type_name: "dict", fields } => dictionary(
                fields.iter().map(|(key, value)| (double_quoted(key), self.expression(value))),
            ),
            Datum::Record { type_name, fields } => {
                let fields =
                    fields.iter().map(|(name, it)| format!("{name}={}", self.expression(it)));
                let fields = fields.collect::<Vec<_>>().join(", ");
                format!("{}({fields})", self.name(type_name))
            }
        }
    }

    /// How to write `module:name` or `module.name`, of which it notes what must be imported.
    pub fn name(&mut self, path: &str) -> String {
        let (module, name) =
            reference(path).or(path.rsplit_once('.')).unwrap_or(("builtins", path));
        if module == self.plan.module {
            self.names.extend(name.split('.').next().map(String::from));
            return name.into();
        }
        self.modules.insert(module.into());
        format!("{module}.{name}")
    }
}

/// A shell word stands in single quotes, in which each further one takes four characters.
fn double_quoted(literal: &str) -> String {
    if literal.contains(['"', '\\']) { literal.into() } else { literal.replace('\'', "\"") }
}

/// A scalar or an array in Python's own types.
fn bare(datum: &Datum<'_>) -> String {
    match datum {
        Datum::Plain { value: Value::Number(number), precision, .. } => literal(number, *precision),
        Datum::Sequence { items, .. } => bracketed("list", items.iter().map(bare)),
        Datum::Fixed(text) => text.to_string(),
        _ => Literals.write(datum),
    }
}

/// Python reads a literal as binary64, so a narrower number's short spelling is rounded twice.
fn literal(number: &Number, precision: Precision) -> String {
    let short = numeral::typed(number, precision);
    let (Precision::Float(format), Some(x)) = (precision, number.as_f64()) else { return short };
    match short.parse() {
        _ if !x.is_finite() => format!("float(\"{short}\")"),
        Ok(read) if format.round(read, Rounding::NearestEven) == x => short,
        _ => numeral::float(x),
    }
}

/// The text of a function before its name, and from there on.
fn definition(unit: &Unit, id: FunctionId) -> (&str, &str) {
    let name = unit.entry_of(id).header.span;
    let Span { start, end } = unit.source.definition(name).unwrap_or(name);
    (unit.source.text(Span { start, end: name.start }), unit.source.text(Span { end, ..name }))
}

/// The way from the file's module to what a call must call.
pub fn callee(unit: &Unit, id: FunctionId) -> String {
    let (name, (decorators, _)) = (&unit.entry_of(id).header.name, definition(unit, id));
    let wrappers =
        [("cached_property", ".func"), ("property", ".fget"), ("given", ".hypothesis.inner_test")];
    let names = decorators.lines().filter_map(|line| line.trim().strip_prefix('@'));
    let mut names = names.filter_map(|it| it.split(['(', ' ']).next()?.rsplit('.').next());
    let inside = names.find_map(|name| wrappers.iter().find(|(wrapper, _)| *wrapper == name));
    name.strip_suffix(".__init__").unwrap_or(name).to_owned() + inside.map_or("", |(_, way)| way)
}

/// How many arguments go by position. Keywords read better, but a parameter may refuse them, and
/// so may a decorator's wrapper.
fn positional_count(unit: &Unit, id: FunctionId) -> usize {
    let (decorators, definition) = definition(unit, id);
    let is_needed = decorators.contains('@') || parameter_names(definition).contains(&"/");
    if is_needed { most_positional(unit, id) } else { 0 }
}

/// How many arguments can go by position.
pub fn most_positional(unit: &Unit, id: FunctionId) -> usize {
    let (decorators, definition) = definition(unit, id);
    let (mut names, arguments) = (parameter_names(definition), &unit.instance(id).arguments);
    // The call supplies the first parameter of a constructor or a class method.
    let is_supplied = decorators.contains("@classmethod") || definition.starts_with("__init__");
    names.retain(|name| *name != "/");
    let names = names.iter().skip(is_supplied.into());
    names.zip(arguments).take_while(|(name, argument)| **name == argument.name).count()
}

/// The first word of each parameter in a definition, such as `x`, `/` or `*rest`.
fn parameter_names(definition: &str) -> Vec<&str> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, c) in definition.char_indices().skip_while(|(_, c)| *c != '(') {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        if depth == 0 {
            break;
        }
        if depth == 1 && "(,".contains(c) {
            names.extend(definition[at + 1..].split([':', '=', ',', ')']).next().map(str::trim));
        }
    }
    names
}

fn returns_a_value(definition: &str) -> bool {
    let mut after = definition.split("return ").skip(1);
    after.any(|rest| !rest.trim_start_matches(' ').starts_with(['#', '\n']))
}

/// The call alone, for a user who is in the interpreter that has the function.
pub fn bare_call(plan: &ImportPlan, unit: &Unit, id: FunctionId, values: &[Value]) -> String {
    format!("{}({})", callee(unit, id), Writer::new(plan, unit, id).arguments(values))
}

/// A shell command that makes the call, and fails if it does.
pub fn command(
    python: &Path,
    plan: &ImportPlan,
    unit: &Unit,
    id: FunctionId,
    values: &[Value],
) -> String {
    let (header, mut writer) = (&unit.entry_of(id).header, Writer::new(plan, unit, id));
    let function = writer.name(&format!("{}:{}", plan.module, callee(unit, id)));
    let call = format!("{function}({})", writer.arguments(values));
    let call = match header.is_property {
        false => format!("print({call})"),
        true if returns_a_value(definition(unit, id).1) => format!("assert {call} != False"),
        true => call,
    };
    let mut lines: Vec<_> = writer.modules.iter().map(|name| format!("import {name}")).collect();
    lines.extend([import(plan, &unit.path, writer.names), call]);
    let words = [python.as_os_str(), "-Bc".as_ref(), lines.join("; ").as_ref()].map(shell_word);
    search_path(plan) + &words.join(" ")
}

/// A statement that brings these names of the file into scope.
fn import(plan: &ImportPlan, path: &Path, names: BTreeSet<String>) -> String {
    if plan.by_path || !is_dotted(&plan.module) {
        // Python reads JSON's escapes alike.
        let path = serde_json::Value::from(path.to_string_lossy());
        return format!(
            "import runpy; globals().update(runpy.run_path({path}, run_name=\"file\"))"
        );
    }
    format!("from {} import {}", plan.module, Vec::from_iter(names).join(", "))
}

/// What to set before the command. `python -c` looks in the current folder by itself, and first.
fn search_path(plan: &ImportPlan) -> String {
    let roots = plan.roots.iter().map(|root| nearby(root)).filter(|root| root != Path::new(""));
    let mut roots: Vec<PathBuf> = roots.collect();
    if roots.is_empty() {
        return String::new();
    }
    roots.extend(env::var_os("PYTHONPATH").iter().flat_map(env::split_paths));
    format!("PYTHONPATH={} ", shell_word(&env::join_paths(roots).unwrap_or_default()))
}
