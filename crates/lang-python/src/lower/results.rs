//! A returned value as plain records and scalars.

use floatproof_lang::builder::{Flow, Frontend, Tag as _};

use super::{Lowerer, Tag, Value, numbers, numpy, tag};

/// How deeply a result may nest, which one that contains itself does without end.
const MAX_DEPTH: usize = 32;

impl Lowerer<'_> {
    /// The source text of a constant.
    pub(super) fn literal_text(&self, value: &Value) -> Option<String> {
        Some(match value {
            Value::Scalar(Tag::Bool, holds) => {
                if self.b.known_truth(*holds)? { "True" } else { "False" }.into()
            }
            Value::Scalar(Tag::Int, term) => {
                self.b.known(*term)?.as_rational()?.into_parts().0.to_string()
            }
            Value::Scalar(Tag::Float, term) => match self.b.known(*term)?.as_f64()? {
                finite if finite.is_finite() => format!("{finite:?}"),
                other => format!("float('{}')", other.to_string().to_lowercase()),
            },
            Value::Atom(tag @ (Tag::None | Tag::Str(_) | Tag::Member(_) | Tag::Class(_))) => {
                tag.name()
            }
            Value::Record(Tag::Tuple, parts) => {
                let parts =
                    parts.iter().map(|part| self.literal_text(part)).collect::<Option<Vec<_>>>()?;
                format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
            }
            _ => return None,
        })
    }

    pub(super) fn plain(&mut self, value: &Value, depth: usize) -> Flow<Value> {
        self.b.charge(1)?;
        if depth > MAX_DEPTH {
            return Err(self.unknown("its result contains itself, or is nested too deeply"));
        }
        self.split(value, |this, value| {
            if let Some(plain) =
                numpy::result(this, value)?.or_else(|| numbers::result(this, value))
            {
                return Ok(plain);
            }
            let parts = |this: &mut Self| {
                value
                    .parts()
                    .iter()
                    .map(|part| this.plain(part, depth + 1))
                    .collect::<Flow<Vec<_>>>()
            };
            match value {
                Value::Unset | Value::Scalar(..) => Ok(value.clone()),
                Value::Atom(
                    Tag::None
                    | Tag::Str(_)
                    | Tag::Text
                    | Tag::Member(_)
                    | Tag::Class(_)
                    | Tag::Exception(..)
                    | Tag::NotImplemented,
                ) => Ok(value.clone()),
                Value::Reference(Tag::List | Tag::Dict | Tag::Instance(_), cell) => {
                    this.plain(&this.b.load(*cell), depth)
                }
                Value::Record(tag @ (Tag::Tuple | Tag::List), _) => {
                    Ok(Value::record(tag.clone(), parts(this)?))
                }
                Value::Record(Tag::Fields(shape), _) => {
                    let fields = shape.fields.iter().cloned().zip(parts(this)?);
                    Ok(tag::fields(
                        &shape.name,
                        fields.filter(|(_, value)| !matches!(value, Value::Unset)),
                    ))
                }
                Value::Record(Tag::Named(class), _) => {
                    let fields = this.classes[class.index].fields.clone().unwrap_or_default();
                    Ok(tag::fields(
                        &class.name,
                        fields.iter().map(|field| field.name.clone()).zip(parts(this)?),
                    ))
                }
                Value::Record(Tag::Keys(_), entries) => {
                    let mut fields = Vec::new();
                    for entry in entries.iter() {
                        let key = this
                            .literal_text(&entry.parts()[0])
                            .ok_or_else(|| this.unmodelled("a result with such keys"))?;
                        fields.push((key.into(), this.plain(&entry.parts()[1], depth + 1)?));
                    }
                    Ok(tag::fields("dict", fields))
                }
                _ => Err(this.unmodelled_on("a result that is", value)),
            }
        })
    }
}
