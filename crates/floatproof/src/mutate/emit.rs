//! Writes each mutant as an FPCore file that stands alone, and a manifest of them all.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use floatproof_ir::{ExprKind, Function, FunctionId, Program, Value};
use floatproof_lang::{Layout, fpcore};
use serde_json::json;

use super::code::Linker;
use super::hunt::{Hunt, Witness};
use super::syntax;
use super::trial::Trial;
use crate::quote::printable;
use crate::report::json::inert;
use crate::{Mutant, Problem, Shard, numeral};

const VERSION: u32 = 1;

/// Where the witness goes.
pub enum Example {
    /// With the position of its file's hunt.
    Property(usize, Witness),
    Function(Vec<Value>),
    None,
}

pub fn write(
    folder: &Path,
    trial: &Trial<'_>,
    hunts: &[Hunt<'_>],
    example: Example,
) -> Result<PathBuf, Box<Problem>> {
    let Trial { target, planted, file: (file, number), .. } = trial;
    let stem = escaped(&file.file_stem().unwrap_or_default().to_string_lossy());
    let folder = folder.join(format!("{:03}-{stem}", number + 1));
    let path = folder.join(format!("{}.fpcore", escaped(&planted.id.replace("::", "."))));
    let line = target.home.unit.source.line(planted.bug.span);
    let title = format!("{}: {} ({}:{line})", planted.id, planted.description, file.display());
    let text =
        format!("; {}\n\n{}", printable(&title), fpcore::write(&program(trial, hunts, example)));
    match std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, text)) {
        Ok(()) => Ok(path),
        Err(error) => Err(unwritable(&path, &error)),
    }
}

/// The original, the mutant and the properties, each after what it calls.
fn program(trial: &Trial<'_>, hunts: &[Hunt<'_>], example: Example) -> Program {
    let (Trial { target, planted, .. }, mut program) = (trial, Program::default());
    let (unit, variant) =
        (&target.home.unit, target.home.variant(&[target.entry], planted.plan(target)));
    let mut properties = Vec::new();
    for (position, hunt) in hunts.iter().enumerate() {
        let mut linker = Linker::new(&hunt.variant.program);
        for id in hunt.properties.iter().flat_map(|&property| hunt.suite.code.unit.ids(property)) {
            let copy = hunt.variant.copies.get(&id).map(|&it| linker.copy(&mut program, it));
            properties.extend(copy.map(|copy| ((position, id), copy)));
        }
    }
    // Where calls are not inlined, the properties have brought the mutant with them.
    let called =
        program.functions.iter().position(|it| !it.is_property && it.span == target.site.1);
    let mut mutant = called.map(|position| FunctionId(position as u32));
    if let Some((id, &copy)) = target.id.and_then(|id| Some((id, variant.copies.get(&id)?))) {
        let own =
            *mutant.get_or_insert_with(|| Linker::new(&variant.program).copy(&mut program, copy));
        unwrap(&mut program, own, variant.results[&id].as_ref());
        let rename = &mut |_, function: &mut Function| function.name += "_original";
        let original = Linker::new(&unit.program).copy_edited(&mut program, id, rename);
        unwrap(&mut program, original, unit.instance(id).result.as_ref());
    }
    program.functions.iter_mut().for_each(|function| function.example.clear());
    let example = match example {
        Example::Property(position, Witness { id, values, .. }) => {
            properties.iter().find(|(key, _)| *key == (position, id)).map(|it| (it.1, values))
        }
        Example::Function(values) => mutant.map(|id| (id, values)),
        Example::None => None,
    };
    if let Some((id, values)) = example {
        set_example(&mut program.functions[id.0 as usize], &values);
    }
    program
}

/// Lets a function that gives one number return that, and no tensor of it.
fn unwrap(program: &mut Program, id: FunctionId, result: Option<&Layout>) {
    if let Some(Layout::Number { .. }) = result
        && let ExprKind::Block(parts) = &mut program.functions[id.0 as usize].body.kind
        && let Some(last) = parts.last_mut()
        && let ExprKind::Array(elements) = &mut last.kind
        && let Some(only) = elements.pop()
    {
        *last = only;
    }
}

fn set_example(function: &mut Function, values: &[Value]) {
    let example = function.parameters.iter().zip(values).map(|(parameter, value)| {
        let precision = numeral::precision_of(parameter);
        syntax::constant(value, &|number| syntax::number(number, precision))
    });
    function.example = example.enumerate().collect();
}

/// A file name that no other text has.
fn escaped(text: &str) -> String {
    let mut name = String::new();
    for byte in text.bytes() {
        match char::from(byte) {
            c if c.is_ascii_alphanumeric() || "-_.".contains(c) => name.push(c),
            _ => drop(write!(name, "%{byte:02X}")),
        }
    }
    name
}

pub fn manifest(folder: &Path, shard: Shard, mutants: &[Mutant]) -> Result<(), Box<Problem>> {
    let path = folder.join(match shard {
        Shard::WHOLE => "manifest.json".into(),
        Shard { index, count } => format!("manifest-{}-of-{count}.json", index + 1),
    });
    let line = |mutant: &Mutant| {
        let mut json = mutant.json();
        let within = mutant.emitted.as_ref().and_then(|path| path.strip_prefix(folder).ok());
        json["emitted"] = json!(within.map(Path::to_string_lossy));
        format!("\n  {}", inert(&json.to_string()))
    };
    let lines = mutants.iter().map(line).collect::<Vec<_>>().join(",");
    let text = format!("{{\"version\": {VERSION},\n \"mutants\": [{lines}]}}\n");
    std::fs::write(&path, text).map_err(|error| unwritable(&path, &error))
}

fn unwritable(path: &Path, error: &std::io::Error) -> Box<Problem> {
    Box::new(Problem::in_file(path, format!("cannot write this file: {error}")))
}
