//! A property in no language in particular, for a [`crate::language::Dialect`] to write out.

use floatproof_ir::FunctionId;
use floatproof_lang::{Argument, Layout};
use floatproof_num::{Comparison, Context, Op, Precision, Rounding, power_of_two};

use crate::numeral;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sketch {
    /// Some may go unused.
    pub variables: Vec<Variable>,
    pub guards: Vec<Formula>,
    pub claims: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    pub name: String,
    pub sort: Sort,
}

/// The type of a number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sort {
    /// As its language has it.
    pub name: String,
    pub precision: Precision,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Number(f64, Precision),
    /// An index into [`Sketch::variables`].
    Variable(usize),
    Call(Call),
    Apply(Op, Precision, Vec<Formula>),
    /// Each comparison holds of the operands on its two sides.
    Chain(Vec<Formula>, Vec<Comparison>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Not(Box<Formula>),
}

/// One number of what a function returns.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub callee: usize,
    pub output: usize,
    /// One for each number in the callee's arguments.
    pub inputs: Vec<Formula>,
}

/// A function, at one choice of all in its arguments that is no number.
#[derive(Clone, Debug)]
pub(crate) struct Callee {
    pub id: FunctionId,
    /// What source text calls it, without its class or type.
    pub identifier: String,
    /// They hold no choice and no truth value. A position is one among [`Call::inputs`].
    pub arguments: Vec<Argument>,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug)]
pub(crate) struct Output {
    /// Among the numbers that its program returns.
    pub position: usize,
    /// The way to it from the whole result.
    pub path: Vec<Step>,
    pub sort: Sort,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The name of the type that has the part.
    pub holder: String,
    /// The name of a field, or the digits of an index.
    pub key: String,
}

impl Step {
    pub fn index(&self) -> Option<usize> {
        self.key.parse().ok()
    }
}

impl Sort {
    pub fn is_integer(&self) -> bool {
        self.precision == Precision::Integer
    }

    /// The least and the greatest value of a machine integer, such as `u8` or `int32_t`.
    pub fn limits(&self) -> Option<[f64; 2]> {
        let digits = self.name.trim_matches(|c: char| !c.is_ascii_digit());
        let bits = if self.name.ends_with("size") { Some(64) } else { digits.parse().ok() };
        let count = power_of_two(bits.filter(|_| self.is_integer())?);
        let is_unsigned = self.name.rsplit('.').next()?.starts_with('u');
        Some(if is_unsigned { [0.0, count - 1.0] } else { [-count / 2.0, count / 2.0 - 1.0] })
    }
}

impl Formula {
    pub fn number(value: f64, precision: Precision) -> Self {
        Self::Number(rounded(value, precision), precision)
    }

    pub fn compare(left: Self, comparison: Comparison, right: Self) -> Self {
        Self::Chain(vec![left, right], vec![comparison])
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Number(..) | Self::Variable(_) => &[],
            Self::Call(Call { inputs: parts, .. })
            | Self::Apply(_, _, parts)
            | Self::Chain(parts, _)
            | Self::All(parts)
            | Self::Any(parts) => parts,
            Self::Not(part) => std::slice::from_ref(part),
        }
    }

    /// Shows `visit` this formula and all within it, each after its own parts.
    pub fn walk<'f>(&'f self, visit: &mut impl FnMut(&'f Self)) {
        self.parts().iter().for_each(|part| part.walk(visit));
        visit(self);
    }

    pub fn count(&self, is_wanted: impl Fn(&Self) -> bool) -> usize {
        let mut count = 0;
        self.walk(&mut |part| count += usize::from(is_wanted(part)));
        count
    }

    pub fn is_constant(&self) -> bool {
        self.count(|part| matches!(part, Self::Variable(_))) == 0
    }

    /// The same, with each variable replaced by the formula at its index.
    pub fn at(&self, values: &[Self]) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.at(values)).collect();
        match self {
            Self::Number(..) => self.clone(),
            Self::Variable(index) => values[*index].clone(),
            Self::Call(call) => Self::Call(Call { inputs: each(&call.inputs), ..*call }),
            Self::Apply(op, precision, parts) => Self::Apply(*op, *precision, each(parts)),
            Self::Chain(parts, comparisons) => Self::Chain(each(parts), comparisons.clone()),
            Self::All(parts) => Self::All(each(parts)),
            Self::Any(parts) => Self::Any(each(parts)),
            Self::Not(part) => Self::Not(Box::new(part.at(values))),
        }
    }
}

impl Sketch {
    /// The variables that it mentions, with each one's copy beside it.
    pub fn parameters(&self) -> Vec<&Variable> {
        let mut used = Vec::new();
        for formula in self.guards.iter().chain(&self.claims) {
            formula.walk(&mut |part| match part {
                Formula::Variable(index) if !used.contains(index) => used.push(*index),
                _ => {}
            });
        }
        let place = |&index: &usize| {
            let original = self.variables[index].name.strip_suffix(COPY);
            let original = self.variables.iter().position(|it| Some(&*it.name) == original);
            (original.unwrap_or(index), index)
        };
        used.sort_by_key(place);
        used.into_iter().map(|index| &self.variables[index]).collect()
    }
}

/// What the name of a second value of an input ends in.
pub(crate) const COPY: &str = "_2";

/// The nearest value of a precision that binary64 holds, and never a negative zero.
pub(crate) fn rounded(value: f64, precision: Precision) -> f64 {
    let format = precision.format().filter(|format| format.is_narrow());
    format.map_or(value, |format| format.round(value, Rounding::NearestEven)) + 0.0
}

/// The shortest decimal that reads back as `value` in its precision.
pub(crate) fn digits(value: f64, precision: Precision) -> String {
    let is_wide = precision != Precision::Integer
        && precision.format().is_none_or(|format| !format.is_narrow());
    numeral::typed(
        &rounded(value, precision).into(),
        if is_wide { Context::BINARY64.precision } else { precision },
    )
}

/// The same layout, with the text that `write` gives for a type and a position for each number.
pub(crate) fn filled(layout: &Layout, write: &dyn Fn(&str, usize) -> String) -> Layout {
    match layout {
        Layout::Number { type_name, position } => Layout::Fixed(write(type_name, *position)),
        Layout::Sequence { type_name, items } => Layout::Sequence {
            type_name: type_name.clone(),
            items: items.iter().map(|item| filled(item, write)).collect(),
        },
        Layout::Record { type_name, fields } => Layout::Record {
            type_name: type_name.clone(),
            fields: fields.iter().map(|(name, it)| (name.clone(), filled(it, write))).collect(),
        },
        Layout::Fixed(_) | Layout::Truth { .. } | Layout::Choice { .. } => layout.clone(),
    }
}
