//! Spreads the values that a user writes over the inputs of whichever instance they fit.

use floatproof_ir::{Interpreter, Scalar, Value};
use floatproof_lang::{Argument, Instance, Layout};
use floatproof_num::{Context, Precision};

use super::written::Written;
use crate::datum::Datum;
use crate::language::{Call, Notation};
use crate::quote::{counted, labelled, shortened};
use crate::unit::{EntryId, Unit};
use crate::{Shown, numeral};

type Part<'t> = (Option<&'t str>, Written<'t>);

pub fn read(unit: &Unit, entry: EntryId, texts: &[String]) -> Result<Call, String> {
    let parts = texts.iter().map(|text| {
        let unread = || format!("`{}` cannot be read as a value", shortened(text.trim(), 40));
        Written::parse(text).ok_or_else(unread)
    });
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    let instances = &unit[entry].instances;
    let mut calls = instances.iter().map(|instance| call(unit, instance, &parts));
    let first = calls.next().ok_or("it has no instance")?;
    first.or_else(|why| {
        let labels: Vec<_> = instances.iter().map(|instance| instance.label.as_str()).collect();
        calls.find_map(Result::ok).ok_or_else(|| match labels.len() {
            1 => why,
            _ => format!("{why}; it can be run for {}", labelled(&labels)),
        })
    })
}

fn call(unit: &Unit, instance: &Instance, parts: &[Part<'_>]) -> Result<Call, String> {
    let (function, notation) = (&unit.program[instance.id], unit.language.notation());
    let scalars: Vec<_> = function.parameters.iter().map(|parameter| parameter.scalar).collect();
    let mut fit = Fit { notation, scalars: &scalars, values: vec![None; scalars.len()] };
    let usage = || format!("`{}` takes {}", function.name, unit.signature(instance));
    let names: Vec<_> = instance.arguments.iter().map(|it| it.name.clone()).collect();
    let given = assign(&names, parts).map_err(|why| format!("{why}: {}", usage()))?;
    let mut interpreter = Interpreter::new(&unit.program);
    for (Argument { name, layout }, written) in instance.arguments.iter().zip(given) {
        match written {
            Some(written) => fit
                .value(layout, written)
                .ok_or_else(|| format!("`{name}` needs {}", wanted(notation, layout)))?,
            None => fit
                .default(layout, &mut |at| interpreter.example(instance.id, at)?.ok())
                .ok_or_else(|| format!("`{name}` has no value: {}", usage()))?,
        }
    }
    // What is left belongs to an option that was not chosen.
    let unused = |scalar| if scalar == Scalar::Bool { Value::Bool(false) } else { 0.0.into() };
    let values = fit.values.into_iter().zip(&scalars).map(|(it, &s)| it.unwrap_or(unused(s)));
    Ok((instance.id, values.collect()))
}

fn wanted(notation: &dyn Notation, layout: &Layout) -> String {
    let kind = format!("a value of type `{}`", notation.type_of(layout));
    match layout {
        Layout::Sequence { items, .. } => format!("{kind}, with {}", counted(items.len(), "item")),
        Layout::Record { fields, .. } => {
            let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
            format!("{kind}, with the fields {}", names.join(", "))
        }
        _ => kind,
    }
}

/// For each name its part: by name, or else by position.
pub(super) fn assign<'w, 't>(
    names: &[String],
    parts: &'w [Part<'t>],
) -> Result<Vec<Option<&'w Written<'t>>>, String> {
    let mut given = vec![None; names.len()];
    for (name, written) in parts.iter().filter_map(|(name, it)| Some(((*name)?, it))) {
        let position = names.iter().position(|known| known == name);
        let position = position.ok_or_else(|| format!("no input is named `{name}`"))?;
        if given[position].replace(written).is_some() {
            return Err(format!("`{name}` is given twice"));
        }
    }
    let mut open = given.iter_mut().filter(|it| it.is_none());
    for (_, written) in parts.iter().filter(|(name, _)| name.is_none()) {
        *open.next().ok_or("too many values")? = Some(written);
    }
    Ok(given)
}

struct Fit<'a> {
    notation: &'a dyn Notation,
    scalars: &'a [Scalar],
    values: Vec<Option<Value>>,
}

impl Fit<'_> {
    fn value(&mut self, layout: &Layout, written: &Written<'_>) -> Option<()> {
        match (layout, written) {
            (Layout::Number { position, .. } | Layout::Truth { position, .. }, _) => {
                self.values[*position] = Some(scalar(written.scalar()?, self.scalars[*position])?);
                Some(())
            }
            (Layout::Fixed(text), _) => self.is_fixed(text, written).then_some(()),
            (Layout::Choice { position, options }, _) => {
                // A float would take `nan` too, which the program does not expect there.
                let (fixed, others): (Vec<_>, Vec<_>) =
                    (0..options.len()).partition(|&at| matches!(options[at], Layout::Fixed(_)));
                let mut order = fixed.into_iter().chain(others);
                let chosen = order.find(|&at| self.value(&options[at], written).is_some())?;
                self.values[*position] = Some((chosen as f64).into());
                Some(())
            }
            (Layout::Sequence { type_name, items }, Written::Group { head, parts }) => {
                let is_own =
                    matches!(*head, "" | "&" | "&mut" | "vec!") || is_named(type_name, head);
                if is_own
                    && items.len() == parts.len()
                    && items.iter().zip(parts).all(|(item, it)| self.value(item, &it.1).is_some())
                {
                    return Some(());
                }
                // Such as `numpy.array([1, 2], float32)`.
                self.value(layout, &parts.first().filter(|_| !head.is_empty())?.1)
            }
            // Two variants of an enum may have the same fields.
            (Layout::Record { type_name, .. }, Written::Group { head, .. })
                if type_name.contains("::") && !head.is_empty() && !is_named(type_name, head) =>
            {
                None
            }
            (Layout::Record { fields, .. }, Written::Group { parts, .. }) => {
                let names: Vec<_> = fields.iter().map(|(it, _)| self.notation.field(it)).collect();
                let mut given = fields.iter().zip(assign(&names, parts).ok()?);
                given.try_for_each(|((_, field), part)| match part {
                    Some(part) => self.value(field, part),
                    None => self.default(field, &mut |_| None),
                })
            }
            _ => None,
        }
    }

    /// A name may be cut short, as `Mode.FAST` is of `engine.Mode.FAST`.
    fn is_fixed(&self, text: &str, written: &Written<'_>) -> bool {
        let Some(word) = written.scalar() else { return false };
        let recorded = match self.notation.fixed(text) {
            Shown::Nothing => "null".into(),
            Shown::Bool(truth) => truth.to_string(),
            other => other.to_string(),
        };
        let spellings = [self.notation.write(&Datum::Fixed(text)), recorded];
        let word = numeral::special(word).unwrap_or(word);
        spellings.iter().any(|it| it == word || it.ends_with(&format!(".{word}")) && !is_number(it))
    }

    /// Gives a value that was left out the one that the source suggests.
    fn default(
        &mut self,
        layout: &Layout,
        example: &mut dyn FnMut(usize) -> Option<Value>,
    ) -> Option<()> {
        match layout {
            Layout::Fixed(_) => Some(()),
            Layout::Number { position, .. } | Layout::Truth { position, .. } => {
                self.values[*position] = Some(example(*position)?);
                Some(())
            }
            Layout::Sequence { items, .. } => {
                items.iter().try_for_each(|it| self.default(it, example))
            }
            Layout::Record { fields, .. } => {
                fields.iter().try_for_each(|(_, it)| self.default(it, example))
            }
            Layout::Choice { position, options } => {
                let selector = self.values[*position].insert(example(*position)?);
                let chosen = options.get(selector.as_number()?.to_f64() as usize)?;
                self.default(chosen, example)
            }
        }
    }
}

fn is_named(path: &str, head: &str) -> bool {
    path.rsplit("::").next()
        == head.trim_start_matches("&mut ").trim_start_matches('&').rsplit("::").next()
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}

fn scalar(text: &str, scalar: Scalar) -> Option<Value> {
    let Scalar::Number(context) = scalar else {
        return text.to_ascii_lowercase().parse().ok().map(Value::Bool);
    };
    let (special, text) = (numeral::special(text), text.replace('_', ""));
    let number = match special {
        Some(special) if context.format().is_some() => special.parse::<f64>().ok()?.into(),
        _ if context.precision == Precision::Integer => {
            numeral::read(&text, Context::REAL).filter(|number| number.is_integer())?;
            numeral::read(&text, context)?
        }
        _ => numeral::read(&text, context)?,
    };
    Some(Value::Number(number))
}
