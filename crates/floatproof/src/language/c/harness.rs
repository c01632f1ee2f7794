//! Writes the C that calls a function: for a replay, and for the user to paste.

use floatproof_ir::{FunctionId, Span, Value};
use floatproof_lang::{Argument, Instance, Layout};

use super::notation::element_type;
use crate::numeral;
use crate::unit::Unit;

/// It comes before every file. The functions are in `runtime.c`.
pub const PRELUDE: &str = "double floatproof_float(int);
unsigned long long floatproof_integer(int);
int floatproof_is_due(int, int);
void floatproof_give(double), floatproof_conclude(int), floatproof_reach(void);
void floatproof_fail(const char *, int) __attribute__((noreturn));
";
pub const ASSERT_HEADER: &str = "#undef assert
#define assert(...) ((__VA_ARGS__) ? floatproof_reach() : floatproof_fail(__FILE__, __LINE__))
#undef static_assert
#define static_assert _Static_assert
";

/// Gives the text of a scalar, from its type and position.
pub type Scalars<'a> = &'a dyn Fn(&str, usize) -> String;

/// An input that is no parameter, by the word that its name starts with.
pub enum Outside<'a> {
    Global(&'a str),
    Static(&'a str),
    Volatile,
}

impl<'a> Outside<'a> {
    pub fn of(argument: &'a Argument) -> Option<Self> {
        Some(match argument.name.split_once(' ')? {
            ("global", name) => Self::Global(name),
            ("static", name) => Self::Static(name.rsplit('.').next()?),
            _ => Self::Volatile,
        })
    }
}

/// Code that goes into one of the user's files, in a copy of it.
pub struct Insertion {
    /// The name of a variable where it is declared.
    pub variable: Span,
    /// Whether it goes after that declaration, or else at the end of the file.
    pub is_local: bool,
    pub code: String,
}

fn is_float(type_name: &str) -> bool {
    matches!(type_name, "float" | "double" | "long double")
}

fn read(type_name: &str, position: usize) -> String {
    format!("floatproof_{}({position})", if is_float(type_name) { "float" } else { "integer" })
}

/// The function `floatproof_call`, and what it needs in other places.
pub fn dispatcher(unit: &Unit, instances: &[FunctionId]) -> (String, Vec<Insertion>) {
    // This makes the compiler emit a function that is only declared `inline`.
    let emitted =
        unit.entries.iter().map(|it| format!("extern __typeof__({0}) {0};\n", it.header.name));
    let mut code: String = emitted.collect();
    let mut insertions = Vec::new();
    code += "void floatproof_call(int floatproof_instance) {\nswitch (floatproof_instance) {\n";
    for &id in instances {
        let setters = outside(unit, id, &mut insertions);
        let (declarations, call) = call(unit, id, &read, compiler_type);
        let conclusion = match unit.entry_of(id).header.is_property {
            true => conclusion(&call),
            false => results(unit.instance(id), &call),
        };
        code += &format!("case {}: {{ {setters}{declarations}{conclusion} }} break;\n", id.0);
    }
    (code + "}\n}\n", insertions)
}

/// A property that returns an integer or a truth value must not return zero.
fn conclusion(call: &str) -> String {
    let is_void = format!("__builtin_types_compatible_p(__typeof__({call}), void)");
    let value = format!("__builtin_choose_expr({is_void}, ({call}, 0), {call})");
    format!(
        "int floatproof_holds = !!{value}; floatproof_conclude({is_void} ? -1 : floatproof_holds);"
    )
}

fn results(instance: &Instance, call: &str) -> String {
    let fields = match &instance.result {
        Some(Layout::Record { type_name, fields }) if type_name == "results" => fields.clone(),
        None | Some(Layout::Fixed(_)) => Vec::new(),
        Some(layout) => vec![("return".into(), layout.clone())],
    };
    let returns = fields.iter().any(|(name, _)| name == "return");
    let mut code =
        format!("{}{call};", if returns { "__auto_type floatproof_return = " } else { "" });
    for (name, layout) in &fields {
        leaves(layout, format!("floatproof_{name}"), &mut |path, leaf| {
            if let Layout::Number { .. } = leaf {
                code += &format!(" floatproof_give({path});");
            }
        });
    }
    code + " floatproof_conclude(-2);"
}

/// The calls that set an instance's globals.
fn outside(unit: &Unit, id: FunctionId, insertions: &mut Vec<Insertion>) -> String {
    let mut calls = String::new();
    for argument in &unit.instance(id).arguments {
        let (name, is_local) = match Outside::of(argument) {
            Some(Outside::Global(name)) => (name, false),
            Some(Outside::Static(name)) => (name, true),
            _ => continue,
        };
        let mut first = None;
        leaves(&argument.layout, String::new(), &mut |_, leaf| {
            first = first.or(scalar(leaf).map(|it| it.1))
        });
        let Some(first) = first else { continue };
        let (stores, setter) =
            (stores(name, &argument.layout, &read), format!("floatproof_set_{}_{first}", id.0));
        let code = match is_local {
            true => format!(" if (floatproof_is_due({}, {first})) {{ {stores}}}", id.0),
            false => {
                calls += &format!("{{ void {setter}(void); {setter}(); }} ");
                format!("\nvoid {setter}(void) {{ {stores}}}\n")
            }
        };
        insertions.push(Insertion {
            variable: unit.program[id].parameters[first].span,
            is_local,
            code,
        });
    }
    calls
}

/// A function that makes the call, on one line.
pub fn regression_test(unit: &Unit, id: FunctionId, values: &[Value]) -> String {
    let parameters = &unit.program[id].parameters;
    let literal = |type_name: &str, at: usize| {
        let text = match values[at].as_number() {
            Some(number) => numeral::typed(number, numeral::precision_of(&parameters[at])),
            None => u8::from(values[at].as_bool() == Some(true)).to_string(),
        };
        let point = if is_float(type_name) && !text.contains(['.', 'e']) { ".0" } else { "" };
        let suffix = [("float", "f"), ("uint64_t", "u")].into_iter().find(|it| it.0 == type_name);
        format!("{text}{point}{}", suffix.map_or("", |it| it.1))
    };
    let setting = |argument: &Argument| match Outside::of(argument)? {
        Outside::Global(name) => Some(stores(name, &argument.layout, &literal)),
        Outside::Static(name) => {
            Some(format!("/* with {}*/ ", stores(name, &argument.layout, &literal)))
        }
        Outside::Volatile => Some(format!(
            "/* {} reads {} */ ",
            argument.name,
            initializer(&argument.layout, &literal)
        )),
    };
    let settings: String = unit.instance(id).arguments.iter().filter_map(setting).collect();
    let (declarations, call) = call(unit, id, &literal, str::to_owned);
    let (declarations, call) =
        (declarations.replace("floatproof_", ""), call.replace("(void *)floatproof_", ""));
    let entry = unit.entry_of(id);
    let name = &entry.header.name;
    let returns = entry.header.is_property
        && !unit.source.text(head(unit, entry.header.span)).contains("void");
    let call = if returns { format!("assert({call})") } else { call };
    format!("void test_{name}(void) {{ {settings}{declarations}{call}; }}")
}

/// What comes before a function's name in its definition.
fn head(unit: &Unit, name: Span) -> Span {
    let file = unit.source.sources.files().next();
    let whole = file.and_then(|file| file.definitions.iter().rfind(|it| it.start <= name.start));
    Span { start: whole.map_or(name.start, |it| it.start), end: name.start }
}

/// The declarations of the buffers, and the call.
fn call(
    unit: &Unit,
    id: FunctionId,
    scalars: Scalars<'_>,
    spelled: fn(&str) -> String,
) -> (String, String) {
    let mut declarations = String::new();
    let argument = |Argument { name, layout }: &Argument| {
        let ((base, lengths), value) = (element_type(layout), initializer(layout, scalars));
        match layout {
            Layout::Sequence { .. } => {
                declarations +=
                    &format!("{} floatproof_{name}{lengths} = {value}; ", spelled(base));
                format!("(void *)floatproof_{name}")
            }
            Layout::Record { .. } => format!("({base}){value}"),
            _ => value,
        }
    };
    let parameters = unit.instance(id).arguments.iter().filter(|it| Outside::of(it).is_none());
    let arguments = parameters.map(argument).collect::<Vec<_>>().join(", ");
    (declarations, format!("{}({arguments})", unit.entry_of(id).header.name))
}

/// The file may not have included `<stdint.h>`.
fn compiler_type(name: &str) -> String {
    let bits =
        name.trim_start_matches('u').strip_prefix("int").and_then(|it| it.strip_suffix("_t"));
    match bits {
        Some("8" | "16" | "32" | "64") => format!("__{}YPE__", name.to_uppercase()),
        _ => name.into(),
    }
}

fn scalar(layout: &Layout) -> Option<(&str, usize)> {
    match layout {
        Layout::Number { type_name, position } | Layout::Truth { type_name, position } => {
            Some((type_name, *position))
        }
        _ => None,
    }
}

pub fn initializer(layout: &Layout, scalars: Scalars<'_>) -> String {
    match layout {
        Layout::Fixed(text) => text.clone(),
        Layout::Sequence { items, .. } => {
            format!(
                "{{{}}}",
                items.iter().map(|it| initializer(it, scalars)).collect::<Vec<_>>().join(", ")
            )
        }
        Layout::Record { .. } => format!("{{{}}}", designated(layout, scalars).join(", ")),
        _ => scalar(layout).map(|(type_name, at)| scalars(type_name, at)).unwrap_or_default(),
    }
}

/// The members of a member with no name count as the record's own.
fn designated(record: &Layout, scalars: Scalars<'_>) -> Vec<String> {
    let Layout::Record { fields, .. } = record else { return Vec::new() };
    let field = |(name, layout): &(String, Layout)| match layout {
        Layout::Fixed(_) => Vec::new(),
        _ if name.is_empty() => designated(layout, scalars),
        _ => vec![format!(".{name} = {}", initializer(layout, scalars))],
    };
    fields.iter().flat_map(field).collect()
}

fn stores(name: &str, layout: &Layout, scalars: Scalars<'_>) -> String {
    let mut code = String::new();
    leaves(layout, name.into(), &mut |path, leaf| {
        scalar(leaf)
            .inspect(|(type_name, at)| code += &format!("{path} = {}; ", scalars(type_name, *at)));
    });
    code
}

/// Shows `visit` each scalar with the expression that names it.
fn leaves(layout: &Layout, path: String, visit: &mut dyn FnMut(&str, &Layout)) {
    match layout {
        Layout::Sequence { items, .. } => {
            items
                .iter()
                .enumerate()
                .for_each(|(at, it)| leaves(it, format!("{path}[{at}]"), visit));
        }
        Layout::Record { fields, .. } => fields.iter().for_each(|(name, it)| {
            leaves(
                it,
                if name.is_empty() { path.clone() } else { format!("{path}.{name}") },
                visit,
            );
        }),
        Layout::Choice { options, .. } => leaves(&options[0], path, visit),
        _ => visit(&path, layout),
    }
}
