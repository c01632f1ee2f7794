//! Properties as Rust writes them.

use std::cell::RefCell;
use std::collections::HashMap;

use floatproof_ir::FunctionId;
use floatproof_lang_rust::{Callable, Passing, Project};
use floatproof_num::{Op, Precision};

use super::harness;
use super::notation::Literals;
use crate::datum::Datum;
use crate::language::Notation;
use crate::language::dialect::{
    self, Dialect, Piece, Role, Style, Written, balanced, is_in_name, pieces, words,
};
use crate::language::infix::{self, Applied, Body, Syntax};
use crate::sketch::{Callee, Sketch, Sort, Step, Variable, digits, filled};
use crate::unit::Unit;

const STYLE: Style = Style {
    language: "Rust",
    comment: "//",
    example: "pub fn prop_f_rises(x: f64, y: f64) {\n    if !(0.0 <= x && x <= y && y <= 1.0) {\n        \
              return;\n    }\n    assert!(f(x) <= f(y) + 1e-12);\n}",
    truths: ["false", "true"],
    preamble: &[],
};

pub struct Rust<'u> {
    unit: &'u Unit,
    project: &'u Project,
    callables: RefCell<HashMap<FunctionId, Option<Callable>>>,
}

impl<'u> Rust<'u> {
    pub fn new(unit: &'u Unit, project: &'u Project) -> Self {
        Self { unit, project, callables: RefCell::default() }
    }

    /// How the end of the file calls a function, if it may.
    fn callable(&self, id: FunctionId) -> Option<Callable> {
        let header = &self.unit.entry_of(id).header;
        let find = || self.project.callable(&self.unit.path, &header.name);
        let callable = self.callables.borrow_mut().entry(id).or_insert_with(find).clone()?;
        let modules: String = callable.module.iter().map(|name| format!("{name}::")).collect();
        let head = dialect::definition(self.unit, header.span).split('{').next()?;
        let returns_reference = head.rsplit_once("->").is_some_and(|it| it.1.contains('&'));
        let is_special = words(head)
            .chain(words(&modules))
            .any(|it| ["unsafe", "async", "cfg", "test", "tests"].contains(&it));
        (!returns_reference && !is_special && (modules.is_empty() || header.is_public))
            .then(|| Callable { path: modules + &plain(&callable.path), ..callable })
    }
}

impl Dialect for Rust<'_> {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn write(&self, name: &str, sketch: &Sketch, callees: &[Callee]) -> Option<Written> {
        infix::write(self, name, sketch, callees)
    }

    fn split(&self, text: &str) -> Vec<Piece> {
        let length = |lines: &[&str]| balanced(lines, STYLE.comment, |last| "};".contains(last));
        pieces(text, definition, length)
    }
}

fn definition(line: &str) -> Option<(Role, Vec<String>)> {
    let line = ["#[test] ", "pub(crate) ", "pub "]
        .iter()
        .fold(line, |line, prefix| line.strip_prefix(prefix).unwrap_or(line));
    let line = line.strip_prefix("const ").filter(|it| it.starts_with("fn ")).unwrap_or(line);
    let (keyword, rest) = line.split_once(' ')?;
    let is_one_name = rest.chars().all(|c| is_in_name(c) || ":;".contains(c));
    let (role, name) = match keyword {
        "fn" => (Role::Function, words(rest).next()),
        "const" => (Role::Constant, words(rest).next()),
        "use" if is_one_name && rest.starts_with("std::") => (Role::Import, words(rest).last()),
        _ => return None,
    };
    Some((role, vec![name?.into()]))
}

impl Syntax for Rust<'_> {
    const LOGIC: [&'static str; 3] = [" && ", " || ", "!"];
    const HAS_CHAINS: bool = false;
    const FRAME: [&'static str; 3] = ["pub fn ", " {", "\n}"];

    fn number(&self, value: f64, precision: Precision) -> String {
        digits(value, precision)
    }

    fn function(&self, applied: Applied<'_>, _: &mut Body) -> Option<String> {
        let method = match applied.op {
            Op::Abs => "abs",
            Op::Log => "ln",
            op @ (Op::Sqrt | Op::Exp | Op::Sin | Op::Cos | Op::Floor | Op::Ceil) => op.name(),
            _ => return None,
        };
        Some(format!("{}.{method}()", applied.receiver))
    }

    fn call(
        &self,
        callee: &Callee,
        output: usize,
        inputs: &[String],
        body: &mut Body,
    ) -> Option<String> {
        let callable = self.callable(callee.id)?;
        let arguments = callee.arguments.iter().map(|it| {
            let layout = filled(&it.layout, &|_, position| inputs[position].clone());
            let text = Literals.write(&Datum::new(&layout, &[], &|_, _| Precision::Real));
            inputs.iter().fold(text, |text, name| shorthand(&text, name))
        });
        let (mut arguments, path): (Vec<_>, _) =
            (arguments.collect(), &callee.outputs[output].path);
        let (whole, path) = match changed(callee, &callable, output) {
            None => (harness::call(&callable, arguments.into_iter()), &path[..]),
            Some(at) => {
                let name = body.fresh("changed");
                let value = std::mem::replace(&mut arguments[at], name.clone());
                body.statements.push(format!("let mut {name} = {value};"));
                body.statements.push(harness::call(&callable, arguments.into_iter()) + ";");
                (name, &path[1..])
            }
        };
        Some(whole + &path.iter().map(access).collect::<String>())
    }

    fn parameter(&self, Variable { name, sort }: &Variable, _: &mut Body) -> String {
        format!("{name}: {}", sort.name)
    }

    fn binding(&self, name: &str, _: &Sort, value: &str) -> String {
        format!("let {name} = {value};")
    }

    fn guard(&self, condition: &str) -> String {
        format!("if !({condition}) {{\n    return;\n}}")
    }

    fn assertion(&self, claim: &str, _: &mut Body) -> String {
        format!("assert!({claim});")
    }
}

/// `T { x }` for `T { x: x }`.
fn shorthand(text: &str, name: &str) -> String {
    let short = |text: String, end| {
        text.replace(&format!(" {name}: {name}{end}"), &format!(" {name}{end}"))
    };
    [",", " }"].into_iter().fold(text.into(), short)
}

/// `T::f` for `<T>::f`.
fn plain(path: &str) -> String {
    match path.strip_prefix('<').and_then(|it| it.split_once('>')) {
        Some((name, rest)) if name.chars().all(is_in_name) => format!("{name}{rest}"),
        _ => path.into(),
    }
}

/// The `&mut` parameter that holds an output. Those of a function that returns no number follow
/// what it returns, in a tuple.
fn changed(callee: &Callee, callable: &Callable, output: usize) -> Option<usize> {
    let part = |path: &[Step]| path.first().filter(|it| it.holder == "tuple")?.index();
    let mut mutable = (0..).zip(&callable.passing).filter(|it| *it.1 == Passing::Mutable);
    callee.outputs.iter().all(|it| part(&it.path) > Some(0)).then_some(())?;
    Some(mutable.nth(part(&callee.outputs[output].path)? - 1)?.0)
}

fn access(Step { holder, key }: &Step) -> String {
    match holder.as_str() {
        "array" | "Vec" => format!("[{key}]"),
        "Some" => ".unwrap()".into(),
        "Ok" => ".ok().unwrap()".into(),
        _ => format!(".{key}"),
    }
}
