//! A function as `suggest` sees it: some numbers in, some numbers out.

use floatproof_engine::Options;
use floatproof_engine::domain::Axis;
use floatproof_ir::{Dimension, FunctionId, Interpreter};
use floatproof_lang::{Argument, Layout};
use floatproof_num::Context;

use super::guard::Guard;
use super::lab::RUN_WORK;
use crate::language::dialect::{Style, words};
use crate::numeral;
use crate::scan::subject::{Given, MAIN, Subject, at_length, extract};
use crate::sketch::{Callee, Output, Sort, Step, Variable};
use crate::unit::{EntryId, Unit};

/// The length at which sequences of any length are taken.
const LENGTH: usize = 3;
const MOST_INPUTS: usize = 64;
const MOST_OUTPUTS: usize = 4;
/// How many choices of its flags, options and the like are taken.
const MOST_VARIANTS: usize = 4;

pub struct Specimen {
    pub entry: EntryId,
    /// Words for the choices that were made, such as `call`.
    pub variant: Vec<String>,
    pub callee: Callee,
    pub subject: Subject,
    pub inputs: Vec<Input>,
    pub guard: Guard,
    /// A value for each coordinate of the subject, of which the inputs replace some.
    pub template: Vec<f64>,
}

#[derive(Clone)]
pub struct Input {
    pub variable: Variable,
    pub coordinate: usize,
    /// The position of the argument that it is part of.
    pub argument: usize,
    /// What the source and the user allow.
    pub axis: Axis,
}

/// A choice for each part of a function's arguments that is no number.
#[derive(Clone, Default)]
struct Variant {
    /// Each parameter of the program that is fixed, with its value.
    fixed: Vec<(usize, usize)>,
    words: Vec<String>,
}

impl Specimen {
    /// One for each variant of a function. An error says why there is none.
    pub fn all(
        unit: &Unit,
        (entry, identifier): (EntryId, &str),
        style: &Style,
        options: &Options,
    ) -> Result<Vec<Self>, String> {
        unit.refusal(entry).map_or(Ok(()), Err)?;
        let instances = &unit[entry].instances;
        let usual = instances.iter().find(|it| it.label.ends_with(&format!("= {LENGTH}")));
        let id = usual.unwrap_or(&instances[0]).id;
        let program = at_length(&extract(&unit.program, id), LENGTH);
        let subject = Subject::new(program, &Given::default(), options)?;
        if subject.coordinates.len() > MOST_INPUTS {
            return Err(format!("it takes over {MOST_INPUTS} numbers"));
        }
        let outputs = outputs(unit, id, &subject)
            .ok_or_else(|| unit.blocked(entry).unwrap_or("it returns no number".into()))?;
        let layouts: Vec<_> = unit.instance(id).arguments.iter().map(|it| &it.layout).collect();
        let specimen = |variant: Variant| {
            let mut reader = Reader { subject: &subject, style, variant: &variant, inputs: vec![] };
            let arguments = reader.arguments(&unit.instance(id).arguments);
            let mut inputs = reader.inputs;
            name(&mut inputs, identifier, unit.checked.is_some());
            let (template, outputs) = (template(&subject, &variant), outputs.clone());
            let guard = Guard::of(&subject, &inputs, &template);
            let callee = Callee { id, identifier: identifier.into(), arguments, outputs };
            Self {
                entry,
                variant: variant.words,
                callee,
                subject: subject.clone(),
                inputs,
                guard,
                template,
            }
        };
        Ok(variants(&layouts, &subject, Variant::default()).into_iter().map(specimen).collect())
    }

    pub fn axes(&self) -> Vec<Axis> {
        self.inputs.iter().map(|input| input.axis).collect()
    }

    /// The positions of the inputs in each argument that has any.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let positions: Vec<_> = (0..self.inputs.len()).collect();
        let groups =
            positions.chunk_by(|&a, &b| self.inputs[a].argument == self.inputs[b].argument);
        groups.map(Vec::from).collect()
    }

    /// The expressions in its code.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.subject.program.functions.iter().for_each(|it| it.body.walk(&mut |_| size += 1));
        size
    }
}

fn variants(layouts: &[&Layout], subject: &Subject, so_far: Variant) -> Vec<Variant> {
    let Some((first, rest)) = layouts.split_first() else { return vec![so_far] };
    let go_on = |parts: Vec<&Layout>, variant| variants(&[&parts, rest].concat(), subject, variant);
    let choose = |position: usize, value, word: String| {
        let mut variant = so_far.clone();
        variant.fixed.push((position, value));
        variant.words.extend(words(&word).last().map(str::to_lowercase));
        variant
    };
    let all: Box<dyn Iterator<Item = Variant>> = match first {
        Layout::Number { .. } | Layout::Fixed(_) => return go_on(Vec::new(), so_far),
        Layout::Sequence { items, .. } => return go_on(items.iter().collect(), so_far),
        Layout::Record { fields, .. } => {
            return go_on(fields.iter().map(|(_, it)| it).collect(), so_far);
        }
        Layout::Truth { position, .. } => {
            Box::new([(0, "not_"), (1, "")].into_iter().flat_map(|(value, not)| {
                let name =
                    words(&subject.function().parameters[*position].name).last().unwrap_or("set");
                go_on(Vec::new(), choose(*position, value, format!("{not}{name}")))
            }))
        }
        Layout::Choice { position, options } => {
            Box::new(options.iter().enumerate().flat_map(|(value, option)| {
                let word =
                    if let Layout::Fixed(text) = option { text.clone() } else { String::new() };
                go_on(vec![option], choose(*position, value, word))
            }))
        }
    };
    all.take(MOST_VARIANTS).collect()
}

fn template(subject: &Subject, variant: &Variant) -> Vec<f64> {
    let fixed = |parameter| variant.fixed.iter().find(|it| it.0 == parameter).map(|it| it.1 as f64);
    subject.coordinates.iter().map(|it| fixed(it.parameter).unwrap_or(it.axis.snap(0.0))).collect()
}

/// Makes the choices of a variant in a function's arguments, and lists the numbers that are left.
struct Reader<'a> {
    subject: &'a Subject,
    style: &'a Style,
    variant: &'a Variant,
    inputs: Vec<Input>,
}

impl Reader<'_> {
    fn arguments(&mut self, arguments: &[Argument]) -> Vec<Argument> {
        let argument = |(at, Argument { name, layout }): (usize, &Argument)| Argument {
            name: name.clone(),
            layout: self.layout(layout, at),
        };
        arguments.iter().enumerate().map(argument).collect()
    }

    fn layout(&mut self, layout: &Layout, argument: usize) -> Layout {
        let fixed = &self.variant.fixed;
        let chosen = |position| fixed.iter().find(|it| it.0 == position).map_or(0, |it| it.1);
        match layout {
            Layout::Fixed(_) => layout.clone(),
            Layout::Truth { position, .. } => {
                Layout::Fixed(self.style.truths[chosen(*position)].into())
            }
            Layout::Choice { position, options } => {
                self.layout(&options[chosen(*position)], argument)
            }
            Layout::Sequence { type_name, items } => Layout::Sequence {
                type_name: type_name.clone(),
                items: items.iter().map(|item| self.layout(item, argument)).collect(),
            },
            Layout::Record { type_name, fields } => Layout::Record {
                type_name: type_name.clone(),
                fields: fields
                    .iter()
                    .map(|(n, it)| (n.clone(), self.layout(it, argument)))
                    .collect(),
            },
            Layout::Number { type_name, position } => {
                let parameter = &self.subject.function().parameters[*position];
                let sort =
                    Sort { name: type_name.clone(), precision: numeral::precision_of(parameter) };
                let variable = Variable { name: parameter.name.clone(), sort };
                let all = self.subject.coordinates.iter();
                let mut next = all.take_while(|it| it.parameter < *position).count();
                self.tensor(variable, &parameter.dimensions, (argument, &mut next))
            }
        }
    }

    fn tensor(
        &mut self,
        variable: Variable,
        dimensions: &[Dimension],
        (argument, next): (usize, &mut usize),
    ) -> Layout {
        let type_name = variable.sort.name.clone();
        if let [Dimension::Fixed(length), inner @ ..] = dimensions {
            let item = |index| {
                let name = format!("{}_{index}", variable.name);
                self.tensor(Variable { name, ..variable.clone() }, inner, (argument, next))
            };
            return Layout::Sequence { type_name, items: (0..*length).map(item).collect() };
        }
        let axis = self.subject.coordinates[*next].axis;
        self.inputs.push(Input { variable, coordinate: *next, argument, axis });
        *next += 1;
        Layout::Number { type_name, position: self.inputs.len() - 1 }
    }
}

/// Turns paths such as `p.lat` and `v[0]` into names, as short as keeps them apart.
fn name(inputs: &mut [Input], identifier: &str, are_names_already: bool) {
    let last = |input: &Input| words(&input.variable.name).last().unwrap_or("x").to_owned();
    let lasts: Vec<_> = inputs.iter().map(last).collect();
    let mut taken = vec![identifier.to_owned()];
    for (input, last) in inputs.iter_mut().zip(&lasts) {
        let name = &mut input.variable.name;
        let is_alone = lasts.iter().filter(|other| *other == last).count() == 1;
        if !are_names_already {
            let is_enough = is_alone && !last.starts_with(|c: char| c.is_ascii_digit());
            *name =
                if is_enough { last.clone() } else { words(name).collect::<Vec<_>>().join("_") };
        }
        while taken.contains(name) || name == "self" {
            name.push('_');
        }
        taken.push(name.clone());
    }
}

fn outputs(unit: &Unit, id: FunctionId, subject: &Subject) -> Option<Vec<Output>> {
    let mut outputs = Vec::new();
    match &unit.instance(id).result {
        Some(layout) => collect(unit, layout, &mut Vec::new(), &mut outputs),
        None if unit.checked.is_some() => outputs = elements(unit, id, subject)?,
        None => {}
    }
    outputs.truncate(MOST_OUTPUTS);
    (!outputs.is_empty()).then_some(outputs)
}

fn collect(unit: &Unit, layout: &Layout, path: &mut Vec<Step>, outputs: &mut Vec<Output>) {
    let mut part = |holder: &String, key, layout| {
        path.push(Step { holder: holder.clone(), key });
        collect(unit, layout, path, outputs);
        path.pop();
    };
    match layout {
        Layout::Truth { .. } | Layout::Fixed(_) => {}
        Layout::Sequence { type_name, items } => {
            items.iter().enumerate().for_each(|(at, item)| part(type_name, at.to_string(), item));
        }
        Layout::Record { type_name, fields } => {
            fields.iter().for_each(|(name, field)| part(type_name, name.clone(), field));
        }
        Layout::Number { type_name, position } => {
            let precision = unit.language.notation().precision(type_name);
            let sort = Sort { name: type_name.clone(), precision };
            outputs.push(Output { position: *position, path: path.clone(), sort });
        }
        // Where an integer stands in for a float, as `0` may, the float says more.
        Layout::Choice { options, .. } => {
            let mut each: Vec<Vec<Output>> = vec![Vec::new(); options.len()];
            options.iter().zip(&mut each).for_each(|(it, own)| collect(unit, it, path, own));
            let floats = |own: &Vec<Output>| own.iter().filter(|it| !it.sort.is_integer()).count();
            outputs.extend(
                each.into_iter().rev().max_by_key(|it| (floats(it), it.len())).unwrap_or_default(),
            );
        }
    }
}

/// The outputs of a function whose result has no layout, going by the shape of one result.
fn elements(unit: &Unit, id: FunctionId, subject: &Subject) -> Option<Vec<Output>> {
    let mut interpreter = Interpreter::new(&subject.program);
    interpreter.set_work_limit(RUN_WORK);
    let mut runs = subject.covered.iter().map(|it| interpreter.call(MAIN, &subject.arguments(it)));
    let shape = match runs.by_ref().take(16).find_map(Result::ok) {
        Some(value) => value.scalars().first()?.as_number().map(|_| value.shape().to_vec())?,
        None => Vec::new(),
    };
    let precision = unit.result_precision(id).unwrap_or(Context::BINARY64.precision);
    let output = |position: usize| {
        let index =
            |axis: usize| position / shape[axis + 1..].iter().product::<usize>() % shape[axis];
        let step = |axis| Step { holder: String::new(), key: index(axis).to_string() };
        let sort = Sort { name: String::new(), precision };
        Output { position, path: (0..shape.len()).map(step).collect(), sort }
    };
    Some((0..shape.iter().product()).take(MOST_OUTPUTS).map(output).collect())
}
