//! Writes the Rust that calls a function: for a replay, and for the user to paste.

use floatproof_ir::{FunctionId, Value};
use floatproof_lang::{Layout, Results};
use floatproof_lang_rust::{Callable, Passing};

use super::notation::{Literals, record, sequence};
use super::patch;
use crate::datum::Datum;
use crate::language::Notation;
use crate::unit::Unit;

/// A block that makes one call. `floatproof` is the `Call` of `runtime.rs`.
pub fn replay(unit: &Unit, id: FunctionId, callable: &Callable) -> String {
    let instance = unit.instance(id);
    let variable = |at: usize| format!("floatproof_{at}");
    let declare = |(at, layout)| format!("let mut {} = {};\n", variable(at), read(layout));
    let layouts = instance.arguments.iter().map(|it| &it.layout);
    let declarations: String = layouts.enumerate().map(declare).collect();
    let call = format!("unsafe {{ {} }}", call(callable, (0..).map(variable)));
    if unit.entry_of(id).header.is_property {
        let is_watched = patch::watched_body(unit, id).is_some();
        return format!("{{ {declarations}floatproof.conclude({call}, {is_watched}) }}");
    }
    let changed = (0..).zip(&callable.passing).filter(|it| *it.1 == Passing::Mutable);
    let values: Vec<_> = std::iter::once(call).chain(changed.map(|it| variable(it.0))).collect();
    let nothing = Layout::Fixed(String::new());
    let layouts = parts(unit, instance.result.as_ref().unwrap_or(&nothing), values.len());
    let give = |(value, layout)| format!("{};\n", give(&format!("&({value})"), [layout]));
    format!("{{ {declarations}{} }}", values.iter().zip(layouts).map(give).collect::<String>())
}

/// The layouts of the returned value and, if the result has them, of the `&mut` parameters.
fn parts<'l>(unit: &Unit, result: &'l Layout, count: usize) -> &'l [Layout] {
    match result {
        Layout::Sequence { type_name, items }
            if type_name == "tuple"
                && count > 1
                && items.len() == count
                && (unit.results() == Results::Whole || !has_number(&items[0])) =>
        {
            items
        }
        _ => std::slice::from_ref(result),
    }
}

/// A test that makes the call, on one line. It belongs in the function's own module.
pub fn regression_test(
    unit: &Unit,
    id: FunctionId,
    callable: &Callable,
    values: &[Value],
) -> String {
    let write = |layout| Literals.write(&Datum::argument(layout, &unit.program[id], values));
    let call = call(callable, unit.instance(id).arguments.iter().map(|it| write(&it.layout)));
    let header = &unit.entry_of(id).header;
    let signature = patch::definition(unit, id).and_then(|(_, text)| text.split('{').next());
    let returned = signature.and_then(|it| it.rsplit_once("->")).map_or("", |it| it.1.trim());
    let statement = match returned {
        _ if !header.is_property => format!("dbg!({call})"),
        _ if returned.starts_with("bool") => format!("assert!({call})"),
        _ if returned.contains("Result") => format!("assert!({call}.is_ok())"),
        _ => call,
    };
    let name = header.name.rsplit("::").next().unwrap_or_default().trim_start_matches("r#");
    format!("#[test] fn test_{name}() {{ {statement}; }}")
}

pub fn call(callable: &Callable, arguments: impl Iterator<Item = String>) -> String {
    let pass = |(passing, argument)| match passing {
        Passing::Value => argument,
        Passing::Shared => format!("&{argument}"),
        Passing::Mutable => format!("&mut {argument}"),
    };
    let arguments: Vec<_> = callable.passing.iter().copied().zip(arguments).map(pass).collect();
    format!("{}({})", callable.path, arguments.join(", "))
}

/// An expression that makes a value of a call's scalars.
fn read(layout: &Layout) -> String {
    match layout {
        Layout::Number { type_name, position } => {
            format!("floatproof.read::<{type_name}>({position})")
        }
        Layout::Truth { position, .. } => format!("floatproof.read::<u8>({position}) != 0"),
        Layout::Fixed(text) => text.clone(),
        Layout::Sequence { type_name, items } => {
            // A crate without `std` has no `vec!` in scope.
            let path = if type_name == "Vec" { "floatproof_replay::std::" } else { "" };
            format!("{path}{}", sequence(type_name, items.iter().map(read)))
        }
        Layout::Record { type_name, fields } => {
            record(type_name, fields.iter().map(|(name, it)| (name.as_str(), read(it))))
        }
        Layout::Choice { position, options } => {
            let arm = |(at, option)| format!("{at} => {}, ", read(option));
            let arms: String = options.iter().enumerate().map(arm).collect();
            format!("match floatproof.read::<usize>({position}) {{ {arms}_ => unreachable!() }}")
        }
    }
}

fn has_number(layout: &Layout) -> bool {
    match layout {
        Layout::Number { .. } => true,
        Layout::Truth { .. } | Layout::Fixed(_) => false,
        Layout::Sequence { items: parts, .. } | Layout::Choice { options: parts, .. } => {
            parts.iter().any(has_number)
        }
        Layout::Record { fields, .. } => fields.iter().any(|(_, it)| has_number(it)),
    }
}

/// An expression that gives the numbers behind a reference, by the first layout that fits.
fn give<'l>(reference: &str, layouts: impl IntoIterator<Item = &'l Layout>) -> String {
    let arm = |layout| {
        let mut statements = Vec::new();
        format!("{} => {{ {} }} ", pattern(layout, &mut statements), statements.join("; "))
    };
    let mut arms: Vec<_> = layouts.into_iter().filter(|it| has_number(it)).map(arm).collect();
    arms.dedup();
    format!("match {reference} {{ {}_ => {{}} }}", arms.concat())
}

/// Adds a statement for each variable that the pattern binds.
fn pattern(layout: &Layout, statements: &mut Vec<String>) -> String {
    let name = format!("floatproof_part_{}", statements.len());
    let statement = match layout {
        _ if !has_number(layout) => return "_".into(),
        Layout::Sequence { type_name, items } if matches!(&**type_name, "array" | "Vec") => {
            format!("for {name} in {name}.iter() {{ {} }}", give(&name, items))
        }
        Layout::Sequence { type_name, items } => {
            return sequence(type_name, items.iter().map(|it| pattern(it, statements)));
        }
        Layout::Record { type_name, fields } => {
            let fields = fields.iter().map(|(name, it)| (name.as_str(), pattern(it, statements)));
            return record(type_name, fields);
        }
        Layout::Choice { options, .. } => give(&name, options),
        _ => format!("floatproof.give({name})"),
    };
    statements.push(statement);
    name
}
