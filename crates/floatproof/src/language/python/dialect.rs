//! Properties as Python writes them.

use floatproof_lang::{Argument, Layout};
use floatproof_lang_python::{ImportPlan, Project};
use floatproof_num::{Op, Precision};

use super::call::{Writer, callee as way_to, most_positional};
use crate::datum::Datum;
use crate::language::dialect::{
    Dialect, Piece, Role, Style, Written, is_in_name, own_text, pieces, words,
};
use crate::language::infix::{self, Applied, Body, Syntax};
use crate::sketch::{Callee, Sketch, Sort, Step, Variable, digits, filled};
use crate::unit::Unit;

const STYLE: Style = Style {
    language: "Python",
    comment: "#",
    example: "def prop_f_rises(x: float, y: float) -> None:\n    if not (0 <= x <= y <= 1):\n        \
              return\n    assert f(x) <= f(y) + 1e-12",
    truths: ["False", "True"],
    preamble: &["import math"],
};

pub struct Python<'u> {
    unit: &'u Unit,
    plan: ImportPlan,
}

impl<'u> Python<'u> {
    pub fn new(unit: &'u Unit, project: &Project) -> Self {
        Self { unit, plan: project.import_plan(&unit.path) }
    }
}

impl Dialect for Python<'_> {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn write(&self, name: &str, sketch: &Sketch, callees: &[Callee]) -> Option<Written> {
        infix::write(self, name, sketch, callees)
    }

    fn split(&self, text: &str) -> Vec<Piece> {
        let length = |lines: &[&str]| {
            let toggles = |line: &str| {
                (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1
            };
            let mut is_quoted = toggles(lines[0]);
            let goes_on = |line: &&&str| {
                let is_inside = is_quoted
                    || line.is_empty()
                    || line.starts_with([' ', '\t', ')', ']', '}', '#']);
                is_quoted ^= toggles(line);
                is_inside
            };
            let own = &lines[..1 + lines[1..].iter().take_while(goes_on).count()];
            own.iter().rposition(|it| !it.is_empty() && !it.starts_with('#')).unwrap_or(0) + 1
        };
        pieces(text, definition, length)
    }
}

/// A decorator starts none, so that it is left out: it could run anything.
fn definition(line: &str) -> Option<(Role, Vec<String>)> {
    let code = line.split('#').next()?.trim_end();
    let bound = |list: &str| -> Option<Vec<String>> {
        list.split(',').map(|it| words(it).last().map(String::from)).collect()
    };
    let is_plain = code.chars().all(|c| is_in_name(c) || " .,".contains(c));
    match code.split_once(' ').unwrap_or_default() {
        ("def", rest) => Some((Role::Function, vec![words(rest).next()?.into()])),
        ("import", name) if name.chars().all(is_in_name) => Some((Role::Module, vec![name.into()])),
        ("import", rest) if is_plain => Some((Role::Import, bound(rest)?)),
        ("from", rest) if is_plain => Some((Role::Import, bound(rest.split_once(" import ")?.1)?)),
        _ => {
            let (target, value) = code.split_once('=')?;
            let name = target.split(':').next()?.trim_end();
            let value = value.replace("math.pi", "1");
            let is_number = value.chars().all(|c| c.is_ascii_digit() || " ._e+-*/()".contains(c));
            let is_plain = target.chars().all(|c| is_in_name(c) || ": ".contains(c));
            (is_number && is_plain && words(name).eq([name]))
                .then(|| (Role::Constant, vec![name.into()]))
        }
    }
}

impl Python<'_> {
    fn argument(&self, layout: &Layout, inputs: &[String], writer: &mut Writer<'_>) -> String {
        let text = filled(layout, &|_, position| inputs[position].clone());
        let text = writer.expression(&Datum::new(&text, &[], &|_, _| Precision::Real));
        match layout {
            Layout::Number { type_name, .. } if type_name.contains('.') => {
                format!("{}({text})", writer.name(type_name))
            }
            _ => text,
        }
    }

    /// Those that follow the definition's order go by position, and the rest by keyword.
    fn arguments(
        &self,
        callee: &Callee,
        inputs: &[String],
        writer: &mut Writer<'_>,
    ) -> Vec<String> {
        let positional = most_positional(self.unit, callee.id);
        let argument = |(at, Argument { name, layout }): (usize, &Argument)| {
            let text = self.argument(layout, inputs, writer);
            if at < positional { text } else { format!("{name}={text}") }
        };
        callee.arguments.iter().enumerate().map(argument).collect()
    }
}

impl Syntax for Python<'_> {
    const LOGIC: [&'static str; 3] = [" and ", " or ", "not "];
    const HAS_CHAINS: bool = true;
    const FRAME: [&'static str; 3] = ["def ", " -> None:", ""];

    fn number(&self, value: f64, precision: Precision) -> String {
        digits(value, precision)
    }

    fn function(
        &self,
        Applied { op, operands, .. }: Applied<'_>,
        body: &mut Body,
    ) -> Option<String> {
        let name = match op {
            Op::Abs => "abs".into(),
            _ if op == Op::Sqrt || op.maths().is_some() => {
                body.need("import math");
                format!("math.{}", op.name())
            }
            _ => return None,
        };
        Some(format!("{name}({})", operands.join(", ")))
    }

    fn call(
        &self,
        callee: &Callee,
        output: usize,
        inputs: &[String],
        body: &mut Body,
    ) -> Option<String> {
        let mut writer = Writer::new(&self.plan, self.unit, callee.id);
        let arguments = self.arguments(callee, inputs, &mut writer);
        let (path, name) = (way_to(self.unit, callee.id), &callee.identifier);
        let has_receiver = callee.arguments.first().is_some_and(|it| it.name == "self");
        let call = match &arguments[..] {
            [receiver] if path.ends_with(".fget") || path.ends_with(".func") => {
                format!("{receiver}.{name}")
            }
            [receiver, rest @ ..] if has_receiver => {
                format!("{receiver}.{name}({})", rest.join(", "))
            }
            _ => format!("{path}({})", arguments.join(", ")),
        };
        let mut text = call + &callee.outputs[output].path.iter().map(access).collect::<String>();
        for module in writer.modules {
            match module == "numpy"
                && own_text(self.unit).lines().any(|it| it == "import numpy as np")
            {
                true => text = text.replace("numpy.", "np."),
                false => body.need(format!("import {module}")),
            }
        }
        Some(text)
    }

    fn parameter(&self, Variable { name, sort }: &Variable, _: &mut Body) -> String {
        format!("{name}: {}", if sort.is_integer() { "int" } else { "float" })
    }

    fn binding(&self, name: &str, _: &Sort, value: &str) -> String {
        format!("{name} = {value}")
    }

    fn guard(&self, condition: &str) -> String {
        format!("if not ({condition}):\n    return")
    }

    fn assertion(&self, claim: &str, _: &mut Body) -> String {
        format!("assert {claim}")
    }
}

fn access(step: &Step) -> String {
    match step.index().is_some() || step.holder == "dict" {
        true => format!("[{}]", step.key),
        false => format!(".{}", step.key),
    }
}
