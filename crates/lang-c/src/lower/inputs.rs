//! Makes inputs from C's types, and results from its values.

use floatproof_ir::Scalar;
use floatproof_lang::builder::{
    Cell, Expression, Flow, Frontend, IntegerType, Operand, Tag as _, Term,
};
use floatproof_lang::{Argument, Layout};
use floatproof_num::Context;

use super::Lowerer;
use super::tag::{Beyond, Extent, Tag, Value, context, scalar_tag, typed};
use crate::types::{Kind, Type};
use crate::unit::{Function, Unit};

const MAX_NUMBERS: usize = 4096;
const APART: &str = "pointer parameters are not null, and point to objects that do not overlap each other or a global";
/// An integer parameter counts the elements of the pointers if a word in its name is one of these.
const COUNTS: [&str; 8] = ["n", "count", "len", "length", "size", "num", "cnt", "dim"];

/// What a pointer parameter points to.
pub(super) struct Buffer {
    pub name: String,
    pub cell: Cell,
    pub is_const: bool,
}

fn is_count(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_long_word =
        |word: &&str| word.len() > 2 && (lower.starts_with(word) || lower.ends_with(word));
    lower.split('_').any(|word| COUNTS.contains(&word)) || COUNTS.iter().any(is_long_word)
}

/// Whether a parameter is a pointer whose length is not declared.
fn is_open(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Pointer(_) | Kind::Array(_, None))
}

fn is_buffer(ty: &Type) -> bool {
    is_open(ty) && ty.adjusted().pointee().is_some_and(|it| it.element().is_arithmetic())
}

/// The parameter that counts the buffers, or the constant records just before it.
fn count_among(types: &[Type], names: &[String]) -> Option<usize> {
    let is_table = |ty: &Type| is_open(ty) && ty.adjusted().pointee().is_some_and(|it| it.is_const);
    (0..types.len()).find(|&at| {
        let has_subject = types.iter().any(is_buffer) || types[..at].last().is_some_and(is_table);
        has_subject && matches!(types[at].kind, Kind::Integer(_)) && is_count(&names[at])
    })
}

/// How many scalars a type has.
fn numbers_in(ty: &Type) -> usize {
    match &ty.kind {
        Kind::Array(element, length) => numbers_in(element).saturating_mul(length.unwrap_or(1)),
        Kind::Record(record) => {
            record.fields().iter().map(|it| numbers_in(&it.1)).fold(0, usize::saturating_add)
        }
        _ => 1,
    }
}

impl Lowerer<'_> {
    /// A value for each parameter. A pointer whose length is not declared gets `length` objects.
    pub(super) fn parameters(
        &mut self,
        unit: &Unit,
        function: &Function,
        length: usize,
    ) -> Flow<(Vec<Value>, Vec<Buffer>)> {
        let name = |(at, token): (usize, &Option<usize>)| {
            token.map_or(format!("_{at}"), |it| unit.output.text(it).into())
        };
        let names: Vec<String> = function.parameters.iter().enumerate().map(name).collect();
        let types = &function.signature.parameters;
        let count = count_among(types, &names);
        let (mut values, mut buffers) = (Vec::new(), Vec::new());
        for (at, (name, ty)) in names.iter().zip(types).enumerate() {
            let (value, layout) = match (ty.adjusted().pointee(), &ty.kind) {
                (None, _) if count == Some(at) => {
                    self.notes.has_count = true;
                    self.notes
                        .guesses
                        .push(format!("`{name}` is taken to count what the pointers point to"));
                    (typed(ty, self.b.integer(length as i64)), Layout::Fixed(length.to_string()))
                }
                (None, _) => self.input(name, ty)?,
                (Some(pointee), kind) => {
                    let is_counted = count.is_some_and(|count| is_buffer(ty) || count == at + 1);
                    let (length, beyond) = match kind {
                        Kind::Array(_, Some(declared)) => (*declared, Beyond::Neighbour),
                        _ if is_counted => (length, Beyond::Neighbour),
                        _ if pointee.is_arithmetic() && count.is_none() => (length, Beyond::Guess),
                        _ => (1, Beyond::Neighbour),
                    };
                    let extent = Extent { pointee: pointee.clone(), length: Some(length), beyond };
                    self.buffer(name, extent, &mut buffers)?
                }
            };
            values.push(value);
            self.arguments.push(Argument { name: name.clone(), layout });
        }
        Ok((values, buffers))
    }

    fn buffer(
        &mut self,
        name: &str,
        extent: Extent,
        buffers: &mut Vec<Buffer>,
    ) -> Flow<(Value, Layout)> {
        let pointee = &extent.pointee;
        if !pointee.is_arithmetic() && !pointee.is_aggregate() {
            return Ok(opaque("what this parameter points to"));
        }
        self.trust(APART);
        let (contents, items) = match self.input(name, &pointee.clone().array(extent.length))? {
            (contents, Layout::Sequence { items, .. }) => (contents, items),
            other => return Ok(other),
        };
        let cell = self.b.allocate(contents);
        self.outside.expose(cell, true);
        buffers.push(Buffer { name: name.into(), cell, is_const: pointee.is_const });
        Ok((
            self.pointer_to(cell.into(), extent),
            Layout::Sequence { type_name: "pointer".into(), items },
        ))
    }

    /// Any finite value of a type. What is not modelled is left opaque.
    pub(super) fn input(&mut self, path: &str, ty: &Type) -> Flow<(Value, Layout)> {
        let term = match &ty.kind {
            Kind::Bool => self.b.input(path, Scalar::Bool),
            Kind::Integer(integer) => self.integer_input(path, *integer, ty.enumerators.as_deref()),
            Kind::Float(format) => self.b.input(path, Scalar::Number(context(*format))),
            Kind::Array(_, None) => return Ok(opaque("an array whose length is not known")),
            _ if numbers_in(ty) > MAX_NUMBERS => {
                return Ok(opaque("an input of over 4096 numbers"));
            }
            Kind::Array(..) | Kind::Record(_) => return self.aggregate_input(path, ty),
            Kind::Other(what) => return Ok(opaque(what)),
            _ => return Ok(opaque("a pointer that is an input, and no parameter")),
        };
        let type_name = scalar_tag(ty).map(|tag| tag.name()).unwrap_or_default();
        let position = self.b.position(term).expect("an input");
        let layout = match ty.kind {
            Kind::Bool => Layout::Truth { type_name, position },
            _ => Layout::Number { type_name, position },
        };
        Ok((typed(ty, term), layout))
    }

    fn integer_input(&mut self, path: &str, ty: IntegerType, enumerators: Option<&[i128]>) -> Term {
        let term = self.b.integer_input(path, ty);
        if let Some(values) = enumerators {
            self.trust("an input of an enumerated type is one of its enumerators");
            let terms: Vec<_> = values.iter().map(|&value| self.wide_integer(value)).collect();
            let [low, high] = [values.iter().min(), values.iter().max()]
                .map(|it| self.wide_integer(*it.unwrap_or(&0)));
            self.b.require_within(term, low, high);
            if values.windows(2).any(|pair| pair[1] != pair[0] + 1) {
                let is_listed = Expression::any(terms.into_iter().map(|it| term.equals(it)));
                let is_listed = self.b.evaluate(Context::INTEGER, is_listed);
                self.b.require(is_listed);
            }
        }
        term
    }

    /// A union is an input through its largest member.
    fn aggregate_input(&mut self, path: &str, ty: &Type) -> Flow<(Value, Layout)> {
        let record = if let Kind::Record(record) = &ty.kind { Some(record) } else { None };
        let members = record.map_or(&[][..], |record| record.fields());
        let size = |&at: &usize| members[at].1.size(&self.main.target);
        let largest = (0..members.len()).rev().max_by_key(size).unwrap_or(0);
        if record.is_some_and(|record| record.is_union) {
            self.trust("a union that is an input holds a finite value of its largest member");
        }
        let mut fields = Vec::new();
        let value = self.aggregate(ty, largest, &mut |this, position, part| {
            let name = members.get(position).map(|member| member.0.clone());
            let path = match &name {
                None => format!("{path}[{position}]"),
                Some(name) if name.is_empty() => path.into(),
                Some(name) => format!("{path}.{name}"),
            };
            let (value, layout) = this.input(&path, part)?;
            fields.push((name.unwrap_or_default(), layout));
            Ok(value)
        })?;
        let type_name = value.tag().map(Tag::name).unwrap_or_default();
        Ok((
            value,
            match record {
                Some(_) => Layout::Record { type_name, fields },
                None => Layout::Sequence {
                    type_name,
                    items: fields.into_iter().map(|it| it.1).collect(),
                },
            },
        ))
    }

    /// What a function that is no property gives: its value, and the buffers that it wrote.
    pub(super) fn results(&mut self, value: &Value, ty: &Type, buffers: &[Buffer]) -> Flow<Value> {
        let mut fields = Vec::new();
        if ty.kind != Kind::Void {
            fields.push(("return".to_owned(), self.shown(value)?));
        }
        let is_written = |it: &&Buffer| !it.is_const && self.accesses.contains(&(it.cell, true));
        for buffer in buffers.iter().filter(is_written).collect::<Vec<_>>() {
            let contents = self.shown(&self.b.load(buffer.cell))?;
            let tag = Tag::Shown(("pointer".into(), None).into());
            fields.push((buffer.name.clone(), Value::record(tag, contents.parts().to_vec())));
        }
        if fields.iter().all(|(name, _)| name == "return") {
            return Ok(fields.pop().map_or(Value::Unset, |(_, value)| value));
        }
        let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        Ok(Value::record(Tag::Shown(("results".into(), Some(names)).into()), values))
    }

    /// A value with nothing in it but numbers, arrays and records.
    fn shown(&mut self, value: &Value) -> Flow<Value> {
        self.split(value, |this, value| match value {
            Value::Record(Tag::Product(_), parts) => Ok(parts[0].clone()),
            Value::Record(Tag::Array, items) => Ok(Value::Record(
                Tag::Array,
                items.iter().map(|it| this.shown(it)).collect::<Flow<_>>()?,
            )),
            Value::Record(tag @ Tag::Record(record), parts) => {
                let members = record.fields().iter().zip(parts.iter());
                let members = members.filter(|(_, part)| part.tag() != Some(&Tag::Inactive));
                let members =
                    members.map(|((name, _), part)| Ok((name.clone(), this.shown(part)?)));
                let (names, parts): (Vec<_>, Vec<_>) = members.collect::<Flow<_>>()?;
                Ok(Value::record(Tag::Shown((tag.name(), Some(names)).into()), parts))
            }
            Value::Scalar(..) => Ok(value.clone()),
            Value::Unset => Err(this.b.unknown("it gives a value that was never set")),
            _ => Ok(Value::Atom(Tag::Null)),
        })
    }
}

fn opaque(what: &'static str) -> (Value, Layout) {
    (Value::Atom(Tag::Opaque(what)), Layout::Fixed("0".into()))
}
