//! A value of a source language, put together from the scalars of a program.

use floatproof_ir::{Function, Value};
use floatproof_lang::Layout;
use floatproof_num::Precision;

use crate::language::Notation;
use crate::{Shown, numeral};

/// A [`Layout`] with its choices made and its positions filled.
pub(crate) enum Datum<'l> {
    /// A number or a boolean; in FPCore, also a tensor of them.
    Plain {
        type_name: &'l str,
        value: Value,
        precision: Precision,
    },
    Fixed(&'l str),
    Sequence {
        type_name: &'l str,
        items: Vec<Self>,
    },
    Record {
        type_name: &'l str,
        fields: Vec<(&'l str, Self)>,
    },
}

impl<'l> Datum<'l> {
    /// The argument that `layout` makes of a function's inputs.
    pub fn argument(layout: &'l Layout, function: &Function, values: &[Value]) -> Self {
        Self::new(layout, values, &|_, at| numeral::precision_of(&function.parameters[at]))
    }

    /// A boolean, or the value of a statement.
    pub fn untyped(value: Value) -> Self {
        Self::Plain { type_name: "", value, precision: Precision::Real }
    }

    /// `precision` is told a scalar's type name and position.
    pub fn new(
        layout: &'l Layout,
        values: &[Value],
        precision: &dyn Fn(&str, usize) -> Precision,
    ) -> Self {
        let part = |layout| Self::new(layout, values, precision);
        let plain = |type_name: &'l str, position, value| Self::Plain {
            type_name,
            value,
            precision: precision(type_name, position),
        };
        match layout {
            Layout::Number { type_name, position } => {
                plain(type_name, *position, values[*position].clone())
            }
            Layout::Truth { type_name, position } => match &values[*position] {
                Value::Number(flag) => {
                    plain(type_name, *position, Value::Bool(flag.to_f64() != 0.0))
                }
                truth => plain(type_name, *position, truth.clone()),
            },
            Layout::Fixed(text) => Self::Fixed(text),
            Layout::Sequence { type_name, items } => {
                Self::Sequence { type_name, items: items.iter().map(part).collect() }
            }
            Layout::Record { type_name, fields } => {
                let fields = fields.iter().map(|(name, layout)| (name.as_str(), part(layout)));
                Self::Record { type_name, fields: fields.collect() }
            }
            Layout::Choice { position, options } => {
                let selector = values[*position].as_number().map_or(0.0, |it| it.to_f64());
                part(&options[(selector as usize).min(options.len() - 1)])
            }
        }
    }

    /// The value as JSON has it.
    pub fn shown(&self, notation: &dyn Notation) -> Shown {
        match self {
            Self::Plain { value, precision, .. } => {
                numeral::shown(value, &|number| numeral::recorded(number, *precision))
            }
            Self::Fixed(text) => notation.fixed(text),
            Self::Sequence { items, .. } => {
                Shown::List(items.iter().map(|item| item.shown(notation)).collect())
            }
            Self::Record { fields, .. } => Shown::Record(
                fields
                    .iter()
                    .map(|(name, it)| (notation.field(name), it.shown(notation)))
                    .collect(),
            ),
        }
    }
}
