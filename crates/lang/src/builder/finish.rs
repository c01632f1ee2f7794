//! Turns what was lowered into a function of the program.

use floatproof_ir::{Expr, ExprKind, FailureKind, Function, FunctionId, Parameter, Program};

use super::code::{Hole, Statement};
use super::control::obstacle;
use super::domain::precondition;
use super::emit::Emitter;
use super::term::Sort;
use super::{Builder, Flow, Frontend, Tag, Term, Value};
use crate::{Header, Layout, Obstacle, Results};

const NO_NUMBER: &str = "a result with no number";

pub struct Finished {
    pub id: FunctionId,
    pub result: Option<Layout>,
    pub obstacle: Option<Obstacle>,
}

#[derive(Default)]
struct Returned {
    scalars: Vec<Term>,
    is_tensor: bool,
    layout: Option<Layout>,
}

pub(super) fn finish<T: Tag>(
    builder: &mut Builder<'_, T>,
    header: &Header,
    outcome: Flow<Value<T>>,
    results: Results,
    program: &mut Program,
) -> Finished {
    let returned = outcome.and_then(|value| match results {
        _ if header.is_property => conclude(builder, &value).map(|()| Returned::default()),
        Results::Numbers => numbers(builder, &value),
        Results::Whole => Spreader::run(builder, &value, results),
    });
    let returned = returned.unwrap_or_default();
    let mut block = std::mem::take(&mut builder.code.prelude);
    block.append(&mut builder.code.block);

    let mut emitter = Emitter::new(&builder.terms, &builder.code, header.is_property, header.span);
    let parameter = |(name, scalar, term): &(String, _, Term)| {
        let (span, slot) = (builder.terms[*term].span, emitter.slot(*term));
        Parameter { name: name.clone(), span, slot, scalar: *scalar, dimensions: Vec::new() }
    };
    let parameters: Vec<_> = builder.parameters.iter().map(parameter).collect();
    let precondition = precondition(&block, header.is_property).map(|it| emitter.root(&it, &[]));
    let body = body(&mut emitter, &block, &returned, header);
    let mut slots: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
    slots.resize(emitter.slot_count(), String::new());
    program.functions.push(Function {
        name: header.name.clone(),
        is_property: header.is_property,
        span: header.span,
        parameters,
        slots,
        precondition,
        specification: None,
        example: Vec::new(),
        body,
    });
    let id = FunctionId(program.functions.len() as u32 - 1);
    builder.planting.finish(id);
    Finished { id, result: returned.layout, obstacle: obstacle(&block) }
}

fn body(
    emitter: &mut Emitter<'_>,
    block: &[Statement],
    returned: &Returned,
    header: &Header,
) -> Expr {
    let mut parts = vec![emitter.root(block, &returned.scalars)];
    let scalars = returned.scalars.iter().map(|&term| emitter.operand(term));
    if returned.is_tensor {
        parts.push(Expr { kind: ExprKind::Array(scalars.collect()), span: header.span });
    } else {
        parts.extend(scalars);
    }
    Expr { kind: ExprKind::Block(parts), span: header.span }
}

/// Asserts the truth value that a property returns.
fn conclude<T: Tag>(builder: &mut Builder<'_, T>, value: &Value<T>) -> Flow<()> {
    let each = |builder: &mut Builder<'_, T>, value: &Value<T>| {
        if let Some(holds) = value.term().filter(|&term| builder.is_truth(term)) {
            let span = holds.as_truth().map_or(builder.terms[holds].span, |_| builder.span);
            builder.at(span).assert(holds)?;
        }
        Ok(Value::Unset)
    };
    builder.split(value, each).map(drop)
}

/// A lone truth value stays one.
fn numbers<T: Tag>(builder: &mut Builder<'_, T>, value: &Value<T>) -> Flow<Returned> {
    let Value::Scalar(tag, term) = value else {
        return Spreader::run(builder, value, Results::Numbers);
    };
    let (type_name, position) = (tag.name(), 0);
    let layout = match builder.is_truth(*term) {
        true => Layout::Truth { type_name, position },
        false => Layout::Number { type_name, position },
    };
    Ok(Returned { scalars: vec![*term], is_tensor: false, layout: Some(layout) })
}

/// Copies the scalars of a value to the variables of the result.
struct Spreader {
    results: Results,
    /// Where each variable is set to zero, for the runs whose value has no such part.
    zeros: Hole,
    variables: Vec<Term>,
    next: usize,
}

impl Spreader {
    fn run<T: Tag>(
        builder: &mut Builder<'_, T>,
        value: &Value<T>,
        results: Results,
    ) -> Flow<Returned> {
        let mut spreader =
            Self { results, zeros: builder.code.hole(), variables: Vec::new(), next: 0 };
        let layout = spreader.value(builder, value, true)?;
        let is_tensor = results == Results::Whole || spreader.variables.len() > 1;
        Ok(Returned { scalars: spreader.variables, is_tensor, layout: Some(layout) })
    }

    fn value<T: Tag>(
        &mut self,
        builder: &mut Builder<'_, T>,
        value: &Value<T>,
        is_top: bool,
    ) -> Flow<Layout> {
        builder.charge(1)?;
        Ok(match value {
            Value::Unset => Layout::Fixed(String::new()),
            Value::Atom(tag) => Layout::Fixed(tag.name()),
            Value::Scalar(tag, term) => self.scalar(builder, tag.name(), *term),
            Value::Reference(_, cell) => self.value(builder, &builder.load(*cell), is_top)?,
            Value::Choice(_) => self.choice(builder, value, is_top)?,
            Value::Record(tag, parts) => {
                let items = parts.iter().map(|part| self.value(builder, part, false));
                let (type_name, items) = (tag.name(), items.collect::<Flow<Vec<_>>>()?);
                match tag.fields() {
                    Some(names) => {
                        Layout::Record { type_name, fields: names.into_iter().zip(items).collect() }
                    }
                    None => Layout::Sequence { type_name, items },
                }
            }
        })
    }

    fn scalar<T: Tag>(
        &mut self,
        builder: &mut Builder<'_, T>,
        type_name: String,
        term: Term,
    ) -> Layout {
        let position = self.next;
        if !builder.is_truth(term) {
            self.put(builder, term);
            return Layout::Number { type_name, position };
        }
        if self.results == Results::Whole {
            let [one, zero] = [1, 0].map(|bit| builder.integer(bit));
            let bit = builder.select(term, one, zero);
            self.put(builder, bit);
        }
        Layout::Truth { type_name, position }
    }

    fn put<T: Tag>(&mut self, builder: &mut Builder<'_, T>, term: Term) {
        if self.next == self.variables.len() {
            let (variable, zero) =
                (builder.terms.copied(Sort::Number, builder.span), builder.integer(0));
            builder.code.copy(self.zeros, variable, zero);
            self.variables.push(variable);
        }
        let hole = builder.code.hole();
        builder.code.copy(hole, self.variables[self.next], term);
        self.next += 1;
    }

    /// The alternatives share variables, as only one is there on any run.
    fn choice<T: Tag>(
        &mut self,
        builder: &mut Builder<'_, T>,
        value: &Value<T>,
        is_top: bool,
    ) -> Flow<Layout> {
        let (position, mut end, mut options) = (self.next, self.next, Vec::new());
        let mut ends = Vec::new();
        let refuses = is_top && self.results == Results::Numbers && has_number(builder, value)?;
        builder.split(value, |builder, value| {
            if refuses && !has_number(builder, value)? {
                return Err(builder.fail(FailureKind::Raised(NO_NUMBER.into())));
            }
            self.next = position;
            if self.results == Results::Whole {
                let selector = builder.integer(options.len() as i64);
                self.put(builder, selector);
            }
            options.push(self.value(builder, value, false)?);
            end = end.max(self.next);
            ends.push((builder.code.hole(), self.next));
            Ok(Value::Unset)
        })?;
        // A shorter alternative repeats its first number, so that it adds none of its own.
        for (hole, own) in ends.into_iter().filter(|(_, own)| *own > position) {
            for &spare in &self.variables[own..end] {
                builder.code.copy(hole, spare, self.variables[position]);
            }
        }
        self.next = end;
        Ok(Layout::Choice { position, options })
    }
}

fn has_number<T: Tag>(builder: &mut Builder<'_, T>, value: &Value<T>) -> Flow<bool> {
    let mut pending = vec![value.clone()];
    while let Some(value) = pending.pop() {
        builder.charge(1)?;
        match value {
            Value::Scalar(_, term) if !builder.is_truth(term) => return Ok(true),
            Value::Reference(_, cell) => pending.push(builder.load(cell)),
            Value::Choice(_) => pending.extend(builder.alternatives(&value)),
            _ => pending.extend_from_slice(value.parts()),
        }
    }
    Ok(false)
}
