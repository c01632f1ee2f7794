//! What a plan does around one call.

use floatproof_num::{Comparison, Context, Op, Precision};

use super::{Plantable, View, numbers};
use crate::builder::code::Statement;
use crate::builder::control::Outcome;
use crate::builder::term::{Definition, Operation};
use crate::builder::{Builder, Flow, Operand, Tag, Term, Value};
use crate::plan::{Callee, Change, Edit, Input, Passed, Spot, Survey};

pub(super) fn surveyed<'c, F: Plantable<'c>>(
    this: &mut F,
    name: Spot,
    has_probes: bool,
    arguments: &[Value<F::Tag>],
    call: impl FnOnce(&mut F, &[Value<F::Tag>]) -> Outcome<'c, F>,
) -> Outcome<'c, F> {
    let (callee, is_new) = this.builder().enter_callee(name);
    if is_new || has_probes {
        numbers::each_input(this, arguments, &mut |builder, passed| {
            let (input, term, context, is_copy) = passed;
            if let Some(parameter) = builder.position(term).filter(|_| is_new) {
                let passed = Passed { input: input.clone(), parameter, is_copy };
                builder.planting.survey.callees[callee].inputs.push(passed);
            }
            if has_probes {
                builder.probe((callee, input), term, context);
            }
        })?;
    }
    let start = this.builder().start();
    this.builder().planting.active.push(callee);
    let outcome = call(this, arguments);
    this.builder().planting.active.pop();
    let result = outcome?;
    let (mut gives_number, mut gives_float) = (false, false);
    numbers::change_results(this, start, &result, &mut |_, _, context| {
        (gives_number, gives_float) = (true, gives_float || is_float(context));
        Ok(None)
    })?;
    let changes_global = start.has_changed_global(this.builder());
    let noted = &mut this.builder().planting.survey.callees[callee];
    noted.gives_number |= gives_number;
    noted.gives_float |= gives_float;
    noted.changes_global |= changes_global;
    Ok(result)
}

pub(super) fn edited<'c, F: Plantable<'c>>(
    this: &mut F,
    edit: &Edit,
    arguments: &[Value<F::Tag>],
    call: impl FnOnce(&mut F, &[Value<F::Tag>]) -> Outcome<'c, F>,
) -> Outcome<'c, F> {
    match edit {
        Edit::Result { change, input, band } => {
            let is_inside = match arguments.get(input[0]) {
                Some(argument) => within(this, argument, &input[1..], *band)?.term(),
                None => None,
            };
            let (is_inside, start) = (is_inside.unwrap_or(Term::FALSE), this.builder().start());
            let result = call(this, arguments)?;
            numbers::change_results(this, start, &result, &mut |builder, term, context| {
                if !is_float(context) {
                    return Ok(None);
                }
                let wrong = builder.changed(term, *change, context)?;
                Ok(Some(builder.select(is_inside, wrong, term)))
            })
        }
        Edit::Clamp { input, beyond, bound } => {
            let mut arguments = arguments.to_vec();
            if let Some(argument) = arguments.get_mut(input[0]) {
                *argument = clamped(this, argument, &input[1..], (*beyond, *bound))?;
            }
            call(this, &arguments)
        }
        Edit::Slip { .. } => call(this, arguments),
        Edit::Opaque => opaque(this, arguments, call),
    }
}

fn opaque<'c, F: Plantable<'c>>(
    this: &mut F,
    arguments: &[Value<F::Tag>],
    call: impl FnOnce(&mut F, &[Value<F::Tag>]) -> Outcome<'c, F>,
) -> Outcome<'c, F> {
    let mut inputs = Vec::new();
    numbers::each_input(this, arguments, &mut |_, (_, term, ..)| inputs.push(term))?;
    let (start, mut positions) = (this.builder().start(), 0..);
    let result = call(this, arguments)?;
    numbers::change_results(this, start, &result, &mut |builder, term, context| {
        let position = builder.integer(positions.next().unwrap_or_default());
        let (operation, operands) =
            (Operation::Unrepeatable(Op::Cast, context), [&[term, position], &inputs[..]].concat());
        let marked =
            builder.terms.add(Definition::new(operation, &operands, context.into(), builder.span));
        builder.code.push(Statement::Compute(marked));
        Ok(Some(marked))
    })
}

fn is_float(context: Context) -> bool {
    context.precision != Precision::Integer
}

/// Whether the number at `path` is in a band. Of an array in place of a number, the first counts.
fn within<'c, F: Plantable<'c>>(
    this: &mut F,
    value: &Value<F::Tag>,
    path: &[usize],
    [low, high]: [f64; 2],
) -> Outcome<'c, F> {
    this.builder().charge(1)?;
    this.split(value, |this, value| match (this.view(value)?, value) {
        (View::Number(_, term, _), _) if path.is_empty() => {
            let is_inside = term.at_least(low) & term.at_most(high);
            Ok(F::truth_value(this.builder().evaluate(Context::BINARY64, is_inside)))
        }
        (View::Pointer(target), _) => within(this, &target, path, [low, high]),
        (View::Parts, Value::Reference(_, cell)) => {
            let contents = this.builder().load(*cell);
            within(this, &contents, path, [low, high])
        }
        (View::Parts, _) if let Some(part) = value.parts().get(*path.first().unwrap_or(&0)) => {
            within(this, part, path.get(1..).unwrap_or_default(), [low, high])
        }
        _ => Ok(F::truth_value(Term::FALSE)),
    })
}

fn clamped<'c, F: Plantable<'c>>(
    this: &mut F,
    value: &Value<F::Tag>,
    path: &[usize],
    (beyond, bound): (Comparison, f64),
) -> Outcome<'c, F> {
    let holds_bound = |context: Context| match context.format() {
        Some(format) => !format.is_narrow() || format.contains(bound),
        None => bound.fract() == 0.0,
    };
    this.split(value, |this, value| match (this.view(value)?, value, path) {
        (View::Number(tag, term, context), _, []) if holds_bound(context) => {
            let builder = this.builder();
            let bound = builder.float(bound, context);
            let is_beyond = builder.compare(beyond, term, bound);
            Ok(Value::Scalar(tag, builder.select(is_beyond, bound, term)))
        }
        (View::Parts, Value::Record(tag, parts), [at, rest @ ..]) if *at < parts.len() => {
            let mut parts = parts.to_vec();
            parts[*at] = clamped(this, &parts[*at], rest, (beyond, bound))?;
            Ok(Value::record(tag.clone(), parts))
        }
        _ => Ok(value.clone()),
    })
}

impl<T: Tag> Builder<'_, T> {
    /// Its position in the survey, and whether this is its first call.
    fn enter_callee(&mut self, name: Spot) -> (usize, bool) {
        let callees = &mut self.planting.survey.callees;
        let is_it = |it: &Callee| it.name.span == name.span && it.name.path() == name.path();
        let known = callees.iter().position(is_it);
        let position = known.unwrap_or(callees.len());
        callees.extend(known.is_none().then(|| Callee::new(name)));
        let callers = &mut callees[position].callers;
        callers.extend(self.planting.active.last().filter(|it| !callers.contains(it)));
        (position, known.is_none())
    }

    fn probe(&mut self, key: (usize, Input), term: Term, context: Context) {
        let probes = &mut self.planting.survey.probes;
        let position = probes.iter().position(|it| *it == key).unwrap_or(probes.len());
        probes.extend((position == probes.len()).then_some(key));
        let (copy, span) = (Operation::Apply(Op::Cast, context), Survey::probe_span(position));
        let copy = self.terms.add(Definition::new(copy, &[term], context.into(), span));
        self.code.push(Statement::Compute(copy));
        self.code.push(Statement::Keep(copy));
    }

    fn changed(&mut self, term: Term, Change(op, operand): Change, context: Context) -> Flow<Term> {
        let operand = operand.map(|text| self.decimal(text, context)).transpose()?;
        Ok(self.apply(op, context, &[term].into_iter().chain(operand).collect::<Vec<_>>()))
    }
}
