//! Reads the values that a user gives to a function.

use floatproof_ir::{Dimension, Function, FunctionId, Interpreter, Parameter, Scalar, Severity};
use floatproof_ir::{Tensor, Value};
use floatproof_lang::fpcore;
use floatproof_num::{Number, Op};

use crate::numeral;
use crate::quote::{counted, shortened};

/// One value for each parameter: by name, else by position, else from the example.
pub fn read(
    interpreter: &mut Interpreter<'_>,
    id: FunctionId,
    function: &Function,
    texts: &[String],
) -> Result<Vec<Value>, String> {
    let given = function.parameters.iter().zip(assign(function, texts)?).enumerate();
    let values = given.map(|(position, (parameter, text))| {
        let name = &parameter.name;
        let value = match text {
            Some(text) => parse(text, parameter),
            None => match interpreter.example(id, position) {
                Some(example) => example.map_err(|stop| stop.to_string()),
                None => return Err(format!("`{name}` has no value: {}", usage(function))),
            },
        };
        let shown = text.map_or("the example".into(), |text| format!("`{}`", shortened(text, 40)));
        let value = value.and_then(|value| conform(value, parameter));
        value.map_err(|why| format!("{shown} is no value for `{name}`: {why}"))
    });
    let values = values.collect::<Result<Vec<_>, _>>()?;
    check_lengths(function, &values).map(|()| values)
}

fn usage(function: &Function) -> String {
    let names: Vec<_> = function.parameters.iter().map(|p| p.name.as_str()).collect();
    let list = if names.is_empty() { String::new() } else { format!(" ({})", names.join(" ")) };
    format!("`{}` takes {}{}", function.name, counted(names.len(), "value"), shortened(&list, 200))
}

fn assign<'t>(function: &Function, texts: &'t [String]) -> Result<Vec<Option<&'t str>>, String> {
    let mut given = vec![None; function.parameters.len()];
    let mut unnamed = Vec::new();
    for text in texts.iter().map(|text| text.trim()) {
        let Some((name, value)) = text.rsplit_once('=').filter(|_| !text.starts_with('(')) else {
            unnamed.push(text);
            continue;
        };
        let position = function.parameters.iter().position(|p| p.name == name.trim());
        let position =
            position.ok_or_else(|| format!("no input is named `{name}`: {}", usage(function)))?;
        if given[position].replace(value.trim()).is_some() {
            return Err(format!("`{name}` is given twice"));
        }
    }
    let mut open = given.iter_mut().filter(|text| text.is_none());
    for text in unnamed {
        *open.next().ok_or_else(|| format!("too many values: {}", usage(function)))? = Some(text);
    }
    Ok(given)
}

/// A value is a constant FPCore expression, or a tensor in brackets as reports print it.
fn parse(text: &str, parameter: &Parameter) -> Result<Value, String> {
    let precision = numeral::precision_of(parameter);
    let parsed =
        fpcore::parse(&format!("(FPCore () :precision {precision} {}\n)", as_fpcore(text)));
    let mut errors = parsed.diagnostics.into_iter().filter(|d| d.severity != Severity::Warning);
    if errors.next().is_some() || parsed.program.functions.len() != 1 {
        return Err(
            "expected a number such as -1.5, 1/3 or 0x1p-4, or a tensor such as [1, 2]".into()
        );
    }
    Interpreter::new(&parsed.program).call(FunctionId(0), &[]).map_err(|stop| stop.to_string())
}

fn as_fpcore(text: &str) -> String {
    if text.starts_with('(') {
        return text.into();
    }
    // Outside brackets, a comma is more likely a decimal comma than a separator.
    let text = if text.starts_with('[') { text.replace([',', '"'], " ") } else { text.into() };
    let text = text.replace('[', " (array ").replace(']', " ) ");
    let words = text.split_whitespace().map(|word| match (numeral::special(word), word) {
        (Some("inf"), _) => "INFINITY",
        (Some("-inf"), _) => "(- INFINITY)",
        (Some(_), _) => "NAN",
        (_, "true") => "TRUE",
        (_, "false") => "FALSE",
        _ => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The value in its parameter's precision, if it has that one's rank and kind.
fn conform(value: Value, parameter: &Parameter) -> Result<Value, String> {
    let rank = parameter.dimensions.len();
    let mut shape = value.shape().to_vec();
    if shape.last() == Some(&0) && shape.len() < rank {
        shape.resize(rank, 0);
        return Ok(Tensor::new(shape, Vec::new()).into());
    }
    let is_boolean = parameter.scalar == Scalar::Bool;
    if shape.len() != rank || value.scalars().iter().any(|x| x.as_bool().is_some() != is_boolean) {
        let kind = if is_boolean { "boolean" } else { "number" };
        return Err(match rank {
            0 => format!("expected a {kind}"),
            _ => format!("expected a tensor of {kind}s in {}", counted(rank, "dimension")),
        });
    }
    let Scalar::Number(context) = parameter.scalar else { return Ok(value) };
    let mut round = |number: &Number| Number::apply(Op::Cast, context, &[number], 128);
    value.try_map(&mut round).map_err(|why| why.to_string())
}

fn check_lengths(function: &Function, values: &[Value]) -> Result<(), String> {
    let mut named = vec![None; function.slots.len()];
    for (parameter, value) in function.parameters.iter().zip(values) {
        for (dimension, &length) in parameter.dimensions.iter().zip(value.shape()) {
            let wanted = match *dimension {
                Dimension::Fixed(wanted) => wanted,
                Dimension::Named(slot) => *named[slot.0 as usize].get_or_insert(length),
            };
            if length != wanted {
                let name = &parameter.name;
                return Err(format!("`{name}` has a length of {length} where it needs {wanted}"));
            }
        }
    }
    Ok(())
}
