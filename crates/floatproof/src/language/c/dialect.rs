//! Properties as C writes them.

use floatproof_lang::{Argument, Layout};
use floatproof_num::{Context, Op, Precision};

use super::harness::{Outside, initializer};
use super::notation::element_type;
use crate::language::dialect::{
    Dialect, Piece, Role, Style, Written, balanced, is_in_name, pieces, words,
};
use crate::language::infix::{self, Applied, Body, Syntax};
use crate::sketch::{Callee, Sketch, Sort, Step, Variable, digits};

const ASSERT: &str = "#include <assert.h>";
const MATH: &str = "#include <math.h>";
const STYLE: Style = Style {
    language: "C",
    comment: "//",
    example: "void prop_f_rises(double x, double y)\n{\n    if (!(0 <= x && x <= y && y <= 1))\n        \
              return;\n    assert(f(x) <= f(y) + 1e-12);\n}",
    truths: ["0", "1"],
    preamble: &[ASSERT, MATH],
};
/// The headers that a text from elsewhere may include.
const HEADERS: [&str; 6] = ["float.h", "limits.h", "stdbool.h", "stddef.h", "stdint.h", "stdlib.h"];
const RESULT_TYPES: [&str; 6] = ["void", "int", "bool", "_Bool", "float", "double"];

pub struct C;

impl Dialect for C {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn write(&self, name: &str, sketch: &Sketch, callees: &[Callee]) -> Option<Written> {
        infix::write(self, name, sketch, callees)
    }

    fn split(&self, text: &str) -> Vec<Piece> {
        let length = |lines: &[&str]| match lines[0].starts_with('#') {
            true => 1,
            false => balanced(lines, STYLE.comment, |last| "};".contains(last)),
        };
        let mut pieces = pieces(&with_whole_heads(text), definition, length);
        pieces.retain(|it| it.role != Role::Function || it.text.contains('{'));
        // A directive within one property would change the meaning of the next, once pasted.
        for piece in pieces.iter_mut().filter(|it| !it.text.starts_with('#')) {
            let lines = piece
                .text
                .lines()
                .filter(|it| !["#", "%:", "??=", "_Pragma"].iter().any(|mark| it.contains(mark)));
            piece.text = lines.collect::<Vec<_>>().join("\n");
        }
        pieces
    }
}

/// Moves a result type that has a line of its own down to the function's name.
fn with_whole_heads(text: &str) -> String {
    let is_type =
        |line: &str| line.split_whitespace().last().is_some_and(|it| RESULT_TYPES.contains(&it));
    let line = |line: &str| {
        if is_type(line) && line.chars().all(|c| is_in_name(c) || c == ' ') {
            format!("\n{line} ")
        } else {
            format!("{line}\n")
        }
    };
    text.lines().map(line).collect()
}

fn definition(line: &str) -> Option<(Role, Vec<String>)> {
    if let Some(header) = line.strip_prefix("#include <") {
        return HEADERS.contains(&header.strip_suffix('>')?).then(|| (Role::Module, Vec::new()));
    }
    if let Some((name, value)) = line.strip_prefix("#define ").and_then(|it| it.split_once(' ')) {
        value.trim().trim_end_matches('f').parse::<f64>().ok()?;
        return name.chars().all(is_in_name).then(|| (Role::Constant, vec![name.into()]));
    }
    let (head, rest) = line.split_at(line.find(['(', '='])?);
    let head: Vec<_> =
        words(head).filter(|it| !["static", "inline", "const"].contains(it)).collect();
    let role = if rest.starts_with('(') { Role::Function } else { Role::Constant };
    let [result, name] = head[..] else { return None };
    RESULT_TYPES.contains(&result).then(|| (role, vec![name.into()]))
}

fn is_single(precision: Precision) -> bool {
    precision == Context::BINARY32.precision
}

fn need_type(name: &str, body: &mut Body) {
    if name.contains("int") && name.ends_with("_t") {
        body.need("#include <stdint.h>");
    }
}

/// The text of an argument, and for a pointer the declaration of what it points at.
fn argument(
    Argument { name, layout }: &Argument,
    inputs: &[String],
    body: &mut Body,
) -> Option<String> {
    let value = initializer(layout, &|_, position| inputs[position].clone());
    let (base, lengths) = element_type(layout);
    match layout {
        Layout::Sequence { .. } | Layout::Record { .. } if base.is_empty() => None,
        Layout::Sequence { .. } => {
            let name = body.fresh(name);
            need_type(base, body);
            body.statements.push(format!("{base} {name}{lengths} = {value};"));
            Some(name)
        }
        // A comma between braces would end the argument of `assert`.
        Layout::Record { .. } => {
            let name = body.fresh(name);
            body.statements.push(format!("{base} {name} = {value};"));
            Some(name)
        }
        _ => Some(value),
    }
}

impl Syntax for C {
    const LOGIC: [&'static str; 3] = [" && ", " || ", "!"];
    const HAS_CHAINS: bool = false;
    const FRAME: [&'static str; 3] = ["void ", "\n{", "\n}"];
    const NO_PARAMETERS: &'static str = "void";

    fn number(&self, value: f64, precision: Precision) -> String {
        digits(value, precision) + if is_single(precision) { "f" } else { "" }
    }

    fn function(&self, applied: Applied<'_>, body: &mut Body) -> Option<String> {
        let Applied { op, precision, operands, .. } = applied;
        precision.format().filter(|_| op != Op::Cast)?;
        body.need(MATH);
        let suffix = if is_single(precision) { "f" } else { "" };
        Some(format!("{}{suffix}({})", op.name(), operands.join(", ")))
    }

    fn call(
        &self,
        callee: &Callee,
        output: usize,
        inputs: &[String],
        body: &mut Body,
    ) -> Option<String> {
        let Callee { identifier, arguments, outputs, .. } = callee;
        arguments.iter().all(|it| Outside::of(it).is_none()).then_some(())?;
        let texts = arguments.iter().map(|it| argument(it, inputs, body));
        let texts = texts.collect::<Option<Vec<_>>>()?;
        let call = format!("{identifier}({})", texts.join(", "));
        need_type(&outputs[output].sort.name, body);
        let (whole, path) = match &outputs[output].path[..] {
            [Step { holder, key }, path @ ..] if holder == "results" && key != "return" => {
                body.statements.push(format!("{call};"));
                (texts[arguments.iter().position(|it| it.name == *key)?].clone(), path)
            }
            [Step { holder, .. }, path @ ..] if holder == "results" => (call, path),
            path => (call, path),
        };
        Some(whole + &path.iter().map(access).collect::<String>())
    }

    fn parameter(&self, Variable { name, sort }: &Variable, body: &mut Body) -> String {
        need_type(&sort.name, body);
        format!("{} {name}", sort.name)
    }

    fn binding(&self, name: &str, sort: &Sort, value: &str) -> String {
        format!("{} {name} = {value};", sort.name)
    }

    fn guard(&self, condition: &str) -> String {
        format!("if (!({condition}))\n    return;")
    }

    fn assertion(&self, claim: &str, body: &mut Body) -> String {
        body.need(ASSERT);
        format!("assert({claim});")
    }
}

fn access(step: &Step) -> String {
    match step.index() {
        Some(index) => format!("[{index}]"),
        None if step.key.is_empty() => String::new(),
        None => format!(".{}", step.key),
    }
}
