//! Narrows the inputs of a function, by adding to its precondition.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use floatproof_ir::{
    Dimension, Expr, ExprKind, Function, FunctionId, Parameter, Scalar, Slot, Span,
};
use floatproof_lang::{Argument, Layout};
use floatproof_num::{Comparison, Context, Literal};

use crate::unit::Unit;
use crate::{InvalidOption, Problem, numeral};

/// `NAME=LOW..HIGH`, where either end may be left out. The name is `x` or `FUNCTION.x`, and may
/// go on to a part, as in `p.lat` or `v[0]`. It narrows every number in what it names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    name: String,
    interval: String,
    low: Option<Literal>,
    high: Option<Literal>,
    /// Whether it is from the settings, and so may match no input.
    is_optional: bool,
}

impl FromStr for Range {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let parts = text.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty());
        let parts = parts.and_then(|(name, ends)| Some((name, ends, ends.split_once("..")?)));
        let Some((name, interval, (low, high))) = parts else {
            return Err(InvalidOption("expected NAME=LOW..HIGH, as in x=-1..1".into()));
        };
        let (low, high) = (end(low, "-inf")?, end(high, "inf")?);
        if let (Some(low), Some(high)) = (&low, &high)
            && exceeds(low, high)
        {
            return Err(InvalidOption("the low end is above the high end".into()));
        }
        Ok(Self {
            name: name.trim().into(),
            interval: interval.trim().into(),
            low,
            high,
            is_optional: false,
        })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.interval)
    }
}

/// One end of a range, or `None` if it is open.
fn end(text: &str, open: &str) -> Result<Option<Literal>, InvalidOption> {
    let text = text.trim();
    if text.is_empty() || numeral::special(text) == Some(open) {
        return Ok(None);
    }
    let invalid = || InvalidOption(format!("`{text}` is not a finite number"));
    numeral::literal(text).map(Some).ok_or_else(invalid)
}

fn exceeds(low: &Literal, high: &Literal) -> bool {
    let [low, high] = [low, high].map(|end| end.value(Context::REAL, 128));
    matches!(low.and_then(|low| low.compare(&high?)), Ok(Some(order)) if order.is_gt())
}

/// The ranges of one run, and whether each has matched an input, in any shard.
pub(crate) struct Ranges<'r>(Vec<(&'r Range, AtomicBool)>);

impl<'r> Ranges<'r> {
    pub fn new(ranges: &'r [Range]) -> Self {
        Self(ranges.iter().map(|range| (range, AtomicBool::new(false))).collect())
    }

    /// Narrows the instances of one entry, and returns the ranges that did so.
    pub fn narrow(&self, unit: &mut Unit, ids: &[FunctionId]) -> Vec<String> {
        let mut narrowed = Vec::new();
        for (range, is_used) in &self.0 {
            let function = ids.first().map_or("", |&id| &unit.entry_of(id).header.name);
            let applies = !self.0.iter().any(|(other, _)| other.outranks(range, function));
            if applies && ids.iter().filter(|&&id| range.narrow(unit, id)).count() > 0 {
                is_used.store(true, Relaxed);
                narrowed.push(range.to_string());
            }
        }
        narrowed
    }

    /// A problem for each range that matched no input of any `noun`.
    pub fn unused(&self, noun: &str) -> Vec<Problem> {
        let unused =
            self.0.iter().filter(|(it, is_used)| !it.is_optional && !is_used.load(Relaxed));
        let problems = unused.map(|(range, _)| Problem {
            help: Some(format!("name an input of a {noun}, as `x`, `FUNCTION.x` or `p.field`")),
            ..Problem::general(format!("the range `{range}` matches no input"))
        });
        problems.collect()
    }
}

impl Range {
    pub(crate) fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// A range from the command line takes the place of a configured one for the same input.
    fn outranks(&self, other: &Self, function: &str) -> bool {
        let [own, others] = [&self.name, &other.name].map(|name| {
            name.strip_prefix(function).and_then(|it| it.strip_prefix('.')).unwrap_or(name)
        });
        !self.is_optional && other.is_optional && own == others
    }

    /// Narrows the inputs of a function that it names, and says whether there are any.
    ///
    /// Calls do not consult a precondition, so the function means the same to its callers.
    fn narrow(&self, unit: &mut Unit, id: FunctionId) -> bool {
        let qualifier = format!("{}.", unit.entry_of(id).header.name);
        let names = [Some(self.name.as_str()), self.name.strip_prefix(&qualifier)];
        let names: Vec<_> = names.into_iter().flatten().collect();
        let positions = named_numbers(unit, id, &names);
        let function = &mut unit.program.functions[id.0 as usize];
        let build = Builder { range: self, span: function.span };
        let mut conditions = Vec::new();
        for parameter in positions.into_iter().map(|position| &function.parameters[position]) {
            if let Scalar::Number(context) = parameter.scalar {
                let context = numeral::reading(context);
                conditions.push(build.every_element(parameter, context, &mut function.slots));
            }
        }
        let length = named_length(function, &names).filter(|_| conditions.is_empty());
        conditions.extend(length.map(|slot| build.within(build.variable(slot), Context::REAL)));
        if conditions.is_empty() {
            return false;
        }
        let span = function.precondition.as_ref().map_or(function.span, |own| own.span);
        conditions.extend(function.precondition.take());
        function.precondition = Some(Expr { span, kind: ExprKind::And(conditions) });
        true
    }
}

/// The parameters that hold a number which has one of these names, or is part of what has one.
fn named_numbers(unit: &Unit, id: FunctionId, names: &[&str]) -> Vec<usize> {
    let mut found = Vec::new();
    for Argument { name: whole, layout } in &unit.instance(id).arguments {
        numbers(layout, &mut |position| {
            let path = &unit.program[id].parameters[position].name;
            let is_within = |name: &str| {
                let rest = path.strip_prefix(name).filter(|_| name.len() >= whole.len());
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            found.extend(names.iter().any(|&it| it == whole || is_within(it)).then_some(position));
        });
    }
    found
}

pub(crate) fn numbers(layout: &Layout, visit: &mut impl FnMut(usize)) {
    match layout {
        Layout::Number { position, .. } => visit(*position),
        Layout::Truth { .. } | Layout::Fixed(_) => {}
        Layout::Sequence { items: parts, .. } | Layout::Choice { options: parts, .. } => {
            parts.iter().for_each(|part| numbers(part, visit));
        }
        Layout::Record { fields, .. } => fields.iter().for_each(|(_, part)| numbers(part, visit)),
    }
}

fn named_length(function: &Function, names: &[&str]) -> Option<Slot> {
    let mut dimensions = function.parameters.iter().flat_map(|p| &p.dimensions);
    dimensions.find_map(|dimension| match *dimension {
        Dimension::Named(slot) => {
            names.contains(&function.slots[slot.0 as usize].as_str()).then_some(slot)
        }
        Dimension::Fixed(_) => None,
    })
}

struct Builder<'r> {
    range: &'r Range,
    span: Span,
}

impl Builder<'_> {
    fn expr(&self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span }
    }

    fn variable(&self, slot: Slot) -> Expr {
        self.expr(ExprKind::Variable(slot))
    }

    /// The ends are rounded to a float input's format, so that `0.1..0.1` holds a value.
    fn within(&self, value: Expr, context: Context) -> Expr {
        let context = if context.format().is_some() { context } else { Context::REAL };
        let end = |end: &Option<Literal>| {
            end.clone().map(|end| self.expr(ExprKind::Literal(Box::new(end), context)))
        };
        let chain = [end(&self.range.low), Some(value), end(&self.range.high)];
        self.expr(match chain.into_iter().flatten().collect::<Vec<_>>() {
            chain if chain.len() == 1 => ExprKind::Bool(true),
            chain => ExprKind::Compare(Comparison::LessEqual, chain),
        })
    }

    fn every_element(&self, input: &Parameter, context: Context, slots: &mut Vec<String>) -> Expr {
        if input.dimensions.is_empty() {
            return self.within(self.variable(input.slot), context);
        }
        let mut fresh = || {
            slots.push("range".into());
            Slot(slots.len() as u32 - 1)
        };
        let all = fresh();
        let indices: Vec<_> = input.dimensions.iter().map(|&d| (fresh(), self.length(d))).collect();
        let element = self.expr(ExprKind::Index {
            tensor: Box::new(self.variable(input.slot)),
            indices: indices.iter().map(|(index, _)| self.variable(*index)).collect(),
        });
        let set = |value| self.expr(ExprKind::Assign(vec![(all, self.expr(value))]));
        let body = set(ExprKind::And(vec![self.variable(all), self.within(element, context)]));
        let each = self.expr(ExprKind::For { indices, body: Box::new(body), collect: false });
        self.expr(ExprKind::Block(vec![set(ExprKind::Bool(true)), each, self.variable(all)]))
    }

    fn length(&self, dimension: Dimension) -> Expr {
        match dimension {
            Dimension::Named(slot) => self.variable(slot),
            Dimension::Fixed(length) => {
                let length = Literal::parse(&length.to_string()).expect("digits are a literal");
                self.expr(ExprKind::Literal(Box::new(length), Context::INTEGER))
            }
        }
    }
}
