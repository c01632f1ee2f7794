//! Arguments as Python's source text, and results as the words that the oracle prints.

use floatproof_ir::Value;
use floatproof_lang::{Argument, Layout};

pub fn call(name: &str, arguments: &[Argument], values: &[Value]) -> String {
    let given = arguments.iter().map(|it| format!("{}={}", it.name, source(&it.layout, values)));
    format!("{name}({})", given.collect::<Vec<_>>().join(", "))
}

fn source(layout: &Layout, values: &[Value]) -> String {
    match layout {
        Layout::Number { type_name, position } | Layout::Truth { type_name, position } => {
            let text = scalar(layout, &values[*position]);
            let is_name = text.ends_with("inf") || text == "NaN";
            let text = if is_name { format!("float('{text}')") } else { text };
            if type_name.contains('.') { format!("{type_name}({text})") } else { text }
        }
        Layout::Fixed(text) => text.strip_prefix("subject:").unwrap_or(text).into(),
        Layout::Sequence { type_name, items } => {
            let items: String = items.iter().map(|item| source(item, values) + ", ").collect();
            match type_name.split_once(':') {
                Some((_, dtype)) => format!("numpy.array([{items}], '{dtype}')"),
                None if type_name == "numpy.ndarray" => format!("numpy.array([{items}])"),
                None => format!("{type_name}([{items}])"),
            }
        }
        Layout::Record { type_name, fields } => {
            let sign = if type_name == "dict" { ": " } else { "=" };
            let field =
                |(name, layout): &(_, _)| format!("{name}{sign}{}, ", source(layout, values));
            let fields: String = fields.iter().map(field).collect();
            match type_name.split_once(':') {
                Some((_, class)) => format!("{class}({fields})"),
                None => format!("{{{fields}}}"),
            }
        }
        Layout::Choice { position, options } => {
            source(&options[selector(values, *position)], values)
        }
    }
}

fn selector(values: &[Value], position: usize) -> usize {
    values[position].as_number().expect("a selector").to_f64() as usize
}

fn scalar(layout: &Layout, value: &Value) -> String {
    match (layout, value) {
        (Layout::Number { type_name, .. }, Value::Number(number)) => match number.as_rational() {
            Some(whole) if type_name.contains("int") => whole.to_string(),
            _ => number.as_f64().map_or(format!("{number:?}"), |x| format!("{x:?}")),
        },
        (_, Value::Number(bit)) if bit.to_f64() != 0.0 => "True".into(),
        (_, Value::Bool(true)) => "True".into(),
        _ => "False".into(),
    }
}

pub fn result(layout: Option<&Layout>, values: &[Value]) -> Vec<String> {
    let enclosed = |ends: [&str; 2], inner: Vec<String>| {
        [vec![ends[0].into()], inner, vec![ends[1].into()]].concat()
    };
    let Some(layout) = layout else { return vec!["None".into()] };
    match layout {
        Layout::Number { type_name, position } | Layout::Truth { type_name, position } => {
            vec![type_name.clone(), scalar(layout, &values[*position])]
        }
        Layout::Fixed(text) => vec![text.clone()],
        Layout::Sequence { type_name, items } => {
            let inner = items.iter().flat_map(|item| result(Some(item), values)).collect();
            enclosed(if type_name == "tuple" { ["(", ")"] } else { ["[", "]"] }, inner)
        }
        Layout::Record { fields, .. } => {
            let field =
                |(name, it): &(String, _)| [vec![name.clone()], result(Some(it), values)].concat();
            let mut fields: Vec<_> = fields.iter().map(field).collect();
            fields.sort();
            enclosed(["{", "}"], fields.concat())
        }
        Layout::Choice { position, options } => {
            result(Some(&options[selector(values, *position)]), values)
        }
    }
}

pub fn are_alike(ours: &[String], theirs: &str, tolerance: f64) -> bool {
    let is_near = |x: f64, y: f64| {
        let allowed = tolerance * x.abs().max(y.abs());
        x.to_bits() == y.to_bits()
            || (x.is_nan() && y.is_nan())
            || (tolerance > 0.0 && allowed.is_finite() && (x - y).abs() <= allowed)
    };
    let is_whole = |word: &str| word.bytes().all(|it| it == b'-' || it.is_ascii_digit());
    let is_alike = |(a, b): (&String, &str)| {
        a == b
            || (!is_whole(b) && matches!((a.parse(), b.parse()), (Ok(x), Ok(y)) if is_near(x, y)))
    };
    ours.len() == theirs.split('\t').count() && ours.iter().zip(theirs.split('\t')).all(is_alike)
}
