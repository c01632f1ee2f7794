//! The inputs of an entry, and its result as plain records.

use floatproof_ir::Scalar;
use floatproof_lang::Layout;
use floatproof_lang::builder::{Flow, Frontend};

use super::expressions::array;
use super::numbers::float_context;
use super::tag::{scalar, truth};
use super::{Lowerer, Tag, Value};
use crate::items::{Data, Definition, Space};
use crate::types::{Shape, Type};

const MAX_SCALARS: usize = 1024;
const MAX_DEPTH: usize = 16;

/// The making of the inputs of one instance.
#[derive(Default)]
pub struct Inputs {
    /// Of every slice, but for those whose length the user gave.
    length: usize,
    given: Vec<(String, usize)>,
    pub has_length: bool,
    /// The types whose fields cannot be set from outside their module.
    pub private: Vec<String>,
    count: usize,
    depth: usize,
}

impl Inputs {
    pub fn new(length: usize, given: &[(String, usize)]) -> Self {
        Self { length, given: given.to_vec(), ..Self::default() }
    }

    /// The length of a slice such as `v` or `m[0]`.
    fn length_of(&self, path: &str) -> usize {
        self.given.iter().find(|it| it.0 == path).map_or(self.length, |it| it.1)
    }
}

type Made = (Value, Layout);

impl Lowerer<'_> {
    pub(super) fn input(&mut self, name: &str, of: &Type, inputs: &mut Inputs) -> Flow<Made> {
        (inputs.count, inputs.depth) = (inputs.count + 1, inputs.depth + 1);
        if inputs.count > MAX_SCALARS || inputs.depth > MAX_DEPTH {
            return Err(self.b.unknown(format!(
                "its inputs are past the limit of {MAX_SCALARS} parts, {MAX_DEPTH} deep"
            )));
        }
        let made = self.input_of(name, &self.shared.types.resolved(of), inputs);
        inputs.depth -= 1;
        made
    }

    fn input_of(&mut self, name: &str, of: &Type, inputs: &mut Inputs) -> Flow<Made> {
        let term = match (of, of.part(1)) {
            (Type::Bool, _) => {
                let term = self.b.input(name, Scalar::Bool);
                return Ok((
                    truth(term),
                    Layout::Truth {
                        type_name: "bool".into(),
                        position: self.b.position(term).expect("an input"),
                    },
                ));
            }
            (Type::Float(bits), _) => self.b.input(name, Scalar::Number(float_context(*bits))),
            (Type::Integer(it, _), _) => self.b.integer_input(name, *it),
            (Type::Compound(Shape::Tuple, parts), _) => {
                let (values, items) = self.inputs(
                    parts.iter().enumerate().map(|(at, it)| (format!("{name}.{at}"), it.clone())),
                    inputs,
                )?;
                return Ok((
                    Value::record(Tag::Tuple, values),
                    Layout::Sequence { type_name: "tuple".into(), items },
                ));
            }
            (_, length) if of.is_sequence() => {
                let count = if let Type::Constant(count) = length {
                    count as usize
                } else {
                    inputs.length_of(name)
                };
                inputs.has_length |= of.shape() != Some(Shape::Array);
                let (values, items) = self
                    .inputs((0..count).map(|at| (format!("{name}[{at}]"), of.part(0))), inputs)?;
                let value = if of.shape() == Some(Shape::Array) {
                    array(of.part(0), values)
                } else {
                    Value::record(Tag::Sequence(of.clone()), values)
                };
                return Ok((
                    value,
                    Layout::Sequence { type_name: sequence_name(of).into(), items },
                ));
            }
            (Type::Compound(Shape::Data(data), _), _)
                if !data.variants.is_empty() && (data.is_enum || !data.home.is_standard()) =>
            {
                let options = (0..data.variants.len())
                    .map(|it| self.variant_input(name, of, it, inputs))
                    .collect::<Flow<Vec<_>>>()?;
                return self.b.choose(name, &options);
            }
            _ => {
                return Err(self
                    .b
                    .unknown(format!("no input can be made for `{name}`, of type `{of}`")));
            }
        };
        Ok((
            scalar(of, term),
            Layout::Number {
                type_name: of.to_string(),
                position: self.b.position(term).expect("an input"),
            },
        ))
    }

    fn inputs(
        &mut self,
        parts: impl Iterator<Item = (String, Type)>,
        inputs: &mut Inputs,
    ) -> Flow<(Vec<Value>, Vec<Layout>)> {
        parts.map(|(name, of)| self.input(&name, &of, inputs)).collect()
    }

    fn variant_input(
        &mut self,
        name: &str,
        of: &Type,
        position: usize,
        inputs: &mut Inputs,
    ) -> Flow<Made> {
        let data = of.data().expect("a variant's type");
        if self.has_own(of, "Drop") {
            self.shared.assumptions.insert("Dropping an argument does not panic.");
        }
        let (variant, type_name) = (&data.variants[position], self.variant_name(data, position));
        if !data.is_enum
            && variant.fields.iter().any(|it| matches!(it.1.vis, syn::Visibility::Inherited))
            && !inputs.private.contains(&data.name)
        {
            inputs.private.push(data.name.clone());
        }
        let prefix = if data.is_enum { format!("{name}.{}", variant.name) } else { name.into() };
        let parts = variant
            .fields
            .iter()
            .map(|it| format!("{prefix}.{}", it.0))
            .zip(self.field_types(of, position));
        let (values, items) = self.inputs(parts, inputs)?;
        let layout = match variant.syntax {
            syn::Fields::Named(_) => Layout::Record {
                type_name,
                fields: variant.fields.iter().map(|it| it.0.clone()).zip(items).collect(),
            },
            syn::Fields::Unnamed(_) => Layout::Sequence { type_name, items },
            syn::Fields::Unit => Layout::Fixed(type_name),
        };
        Ok((Value::record(Tag::Data(of.clone(), position), values), layout))
    }

    /// The shortest path to a variant from the present module.
    fn variant_name(&self, data: &'static Data, variant: usize) -> String {
        let (module, own) = (self.scope.frame.home.module, data.home.module.path());
        if data.is_standard("Option") || data.is_standard("Result") {
            return data.variants[variant].name.clone();
        }
        let dependencies = module.krate.dependencies.borrow();
        let krate = dependencies
            .iter()
            .find(|it| it.1.krate.number == data.home.module.krate.number)
            .map_or("crate", |it| it.0);
        let outer = (0..=own.len()).map(|count| {
            [&[krate.into()], &own[..count], std::slice::from_ref(&data.name)].concat()
        });
        let mut paths = [vec![data.name.clone()]].into_iter().chain(outer);
        let path = paths.find(|it| matches!(self.index.resolve(module, it, Space::Type), Some(Definition::Data(it)) if it == data));
        let path = path.map_or(data.name.clone(), |it| it.join("::"));
        if data.is_enum { format!("{path}::{}", data.variants[variant].name) } else { path }
    }

    /// A result with its references followed and its types named.
    pub(super) fn plain(&mut self, value: &Value) -> Flow<Value> {
        self.b.charge(1)?;
        let value = self.peeled(value)?;
        self.split(&value, |this, value| {
            let (name, fields) = match value.tag() {
                Some(Tag::Scalar(of)) => {
                    return this.term(value).map(|it| scalar(&this.head(of), it));
                }
                Some(Tag::Tuple) => ("tuple".into(), None),
                Some(Tag::Sequence(of)) => (sequence_name(of).into(), None),
                Some(Tag::Data(of, position))
                    if let Some(data) =
                        of.data().filter(|it| it.is_enum || !it.home.is_standard()) =>
                {
                    let (variant, name) =
                        (&data.variants[*position], this.variant_name(data, *position));
                    match variant.syntax {
                        syn::Fields::Unit => return Ok(Value::Atom(Tag::Shown(name.into(), None))),
                        syn::Fields::Unnamed(_) => (name, None),
                        syn::Fields::Named(_) => {
                            (name, Some(variant.fields.iter().map(|it| it.0.clone()).collect()))
                        }
                    }
                }
                Some(Tag::Text(_)) => return Ok(value.clone()),
                _ => return Ok(Value::Atom(Tag::Text(None))),
            };
            let parts = value.parts().iter().map(|it| this.plain(it)).collect::<Flow<Vec<_>>>()?;
            Ok(Value::record(Tag::Shown(name.into(), fields), parts))
        })
    }
}

fn sequence_name(of: &Type) -> &'static str {
    if of.is_standard("Vec") { "Vec" } else { "array" }
}
