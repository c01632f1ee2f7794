//! Writes properties in the languages that have statements and infix operators.

use floatproof_num::{Op, Precision};

use super::dialect::{WIDTH, Written, names_like, packed};
use crate::sketch::{Call, Callee, Formula, Sketch, Sort, Variable};

/// The result of a call that is longer than this gets a name.
const LONG_CALL: usize = 32;

/// What sets one such language apart.
pub trait Syntax {
    /// The words for "and", "or" and "not".
    const LOGIC: [&'static str; 3];
    /// Whether `a <= b <= c` means what it does in mathematics.
    const HAS_CHAINS: bool;

    fn number(&self, value: f64, precision: Precision) -> String;

    /// A function of the maths library. The first operand comes bare and fit to take a method.
    fn function(&self, applied: Applied<'_>, body: &mut Body) -> Option<String>;

    /// An expression for one output of a call, after any statements that it adds to the body.
    fn call(
        &self,
        callee: &Callee,
        output: usize,
        inputs: &[String],
        body: &mut Body,
    ) -> Option<String>;

    fn parameter(&self, variable: &Variable, body: &mut Body) -> String;

    fn binding(&self, name: &str, sort: &Sort, value: &str) -> String;

    /// The statement that returns unless the condition holds.
    fn guard(&self, condition: &str) -> String;

    fn assertion(&self, claim: &str, body: &mut Body) -> String;

    /// The text before the name, after the parameters, and after the body.
    const FRAME: [&'static str; 3];
    const NO_PARAMETERS: &'static str = "";
}

pub struct Applied<'a> {
    pub op: Op,
    pub precision: Precision,
    pub operands: &'a [String],
    /// The first operand, in brackets unless it needs none to take a method.
    pub receiver: &'a str,
}

/// A property so far.
#[derive(Default)]
pub struct Body {
    pub statements: Vec<String>,
    preamble: Vec<String>,
    names: Vec<String>,
}

impl Body {
    pub fn need(&mut self, line: impl Into<String>) {
        let line = line.into();
        if !self.preamble.contains(&line) {
            self.preamble.push(line);
        }
    }

    /// A name like `wish` that no variable or callee has.
    pub fn fresh(&mut self, wish: &str) -> String {
        let name = names_like(wish).find(|name| !self.names.contains(name));
        self.names.extend(name.clone());
        name.unwrap_or_default()
    }
}

/// How tightly the text of a formula holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

pub fn write<S: Syntax>(
    syntax: &S,
    name: &str,
    sketch: &Sketch,
    callees: &[Callee],
) -> Option<Written> {
    let (parameters, mut body) = (sketch.parameters(), Body::default());
    body.names.extend(parameters.iter().map(|it| it.name.clone()));
    body.names.extend(callees.iter().map(|it| it.identifier.clone()));
    let parameters: Vec<_> = parameters.iter().map(|it| syntax.parameter(it, &mut body)).collect();
    let mut writer = Writer { syntax, sketch, callees, body, bound: Vec::new() };
    let guards = writer.each(&sketch.guards, Level::And)?;
    let guards = packed(&guards, S::LOGIC[0], syntax.guard("").find('\n')? + 4);
    writer.body.statements.extend(guards.iter().map(|it| syntax.guard(it)));
    for claim in writer.each(&sketch.claims, Level::Or)? {
        let assertion = syntax.assertion(&claim, &mut writer.body);
        writer.body.statements.push(assertion);
    }
    let Body { statements, preamble, .. } = writer.body;
    let lines = statements.iter().flat_map(|it| it.lines()).map(|line| format!("\n    {line}"));
    let source = head::<S>(name, &parameters) + &lines.collect::<String>() + S::FRAME[2];
    Some(Written { source, preamble })
}

fn head<S: Syntax>(name: &str, parameters: &[String]) -> String {
    let [before, after, _] = S::FRAME;
    let list = if parameters.is_empty() { S::NO_PARAMETERS.into() } else { parameters.join(", ") };
    match format!("{before}{name}({list}){after}") {
        head if head.len() <= WIDTH => head,
        _ => format!(
            "{before}{name}(\n    {}\n){after}",
            packed(parameters, ", ", 5).join(",\n    ")
        ),
    }
}

struct Writer<'a, S> {
    syntax: &'a S,
    sketch: &'a Sketch,
    callees: &'a [Callee],
    body: Body,
    /// The calls whose results have names.
    bound: Vec<(&'a Call, String)>,
}

impl<'a, S: Syntax> Writer<'a, S> {
    fn each(&mut self, formulas: &'a [Formula], least: Level) -> Option<Vec<String>> {
        formulas.iter().map(|formula| self.within(formula, least)).collect()
    }

    fn within(&mut self, formula: &'a Formula, least: Level) -> Option<String> {
        let (text, level) = self.text(formula)?;
        Some(if level < least { format!("({text})") } else { text })
    }

    fn text(&mut self, formula: &'a Formula) -> Option<(String, Level)> {
        let [and, or, not] = S::LOGIC;
        Some(match formula {
            Formula::Number(value, precision) => {
                let level = if *value < 0.0 { Level::Sign } else { Level::Atom };
                (self.syntax.number(*value, *precision), level)
            }
            Formula::Variable(index) => (self.sketch.variables[*index].name.clone(), Level::Atom),
            Formula::Call(call) => (self.call(call)?, Level::Atom),
            Formula::Apply(op, precision, operands) => self.apply(*op, *precision, operands)?,
            Formula::Chain(operands, comparisons) => {
                let operands = self.each(operands, Level::Sum)?;
                let mut text = operands[0].clone();
                for (at, comparison) in comparisons.iter().enumerate() {
                    if at > 0 && !S::HAS_CHAINS {
                        text += &format!("{and}{}", operands[at]);
                    }
                    text += &format!(" {} {}", comparison.name(), operands[at + 1]);
                }
                (text, if comparisons.len() > 1 { Level::And } else { Level::Comparison })
            }
            Formula::All(parts) => (self.each(parts, Level::And)?.join(and), Level::And),
            Formula::Any(parts) => (self.each(parts, Level::Not)?.join(or), Level::Or),
            Formula::Not(part) => (format!("{not}{}", self.within(part, Level::Atom)?), Level::Not),
        })
    }

    fn apply(
        &mut self,
        op: Op,
        precision: Precision,
        operands: &'a [Formula],
    ) -> Option<(String, Level)> {
        let (level, right) = match op {
            Op::Neg => {
                return Some((
                    format!("-{}", self.within(&operands[0], Level::Atom)?),
                    Level::Sign,
                ));
            }
            Op::Add | Op::Sub => (Level::Sum, Level::Product),
            Op::Mul | Op::Div => (Level::Product, Level::Sign),
            _ => {
                let texts = operands.iter().map(|it| self.text(it)).collect::<Option<Vec<_>>>()?;
                let (first, level) = texts.first()?.clone();
                let receiver = &if level < Level::Atom { format!("({first})") } else { first };
                let operands = &texts.into_iter().map(|(text, _)| text).collect::<Vec<_>>();
                let applied = Applied { op, precision, operands, receiver };
                return Some((self.syntax.function(applied, &mut self.body)?, Level::Atom));
            }
        };
        let (left, right) = (self.within(&operands[0], level)?, self.within(&operands[1], right)?);
        Some((format!("{left} {} {right}", op.name()), level))
    }

    fn call(&mut self, call: &'a Call) -> Option<String> {
        if let Some((_, name)) = self.bound.iter().find(|(known, _)| *known == call) {
            return Some(name.clone());
        }
        let (callee, inputs) = (&self.callees[call.callee], self.each(&call.inputs, Level::Or)?);
        let value = self.syntax.call(callee, call.output, &inputs, &mut self.body)?;
        if value.len() <= LONG_CALL && !(self.is_repeated(call) && value.contains('(')) {
            return Some(value);
        }
        let name = self.body.fresh(if self.bound.is_empty() { "result" } else { "other" });
        let sort = &callee.outputs[call.output].sort;
        self.body.statements.push(self.syntax.binding(&name, sort, &value));
        self.bound.push((call, name.clone()));
        Some(name)
    }

    fn is_repeated(&self, call: &Call) -> bool {
        let is_it = |formula: &Formula| matches!(formula, Formula::Call(other) if other == call);
        let is_doubled = |formula: &Formula| {
            let is_long = matches!(formula, Formula::Chain(parts, _) if parts.len() > 2);
            !S::HAS_CHAINS && is_long && is_it(&formula.parts()[1])
        };
        let counts = self.sketch.claims.iter().map(|it| it.count(is_it) + it.count(is_doubled));
        counts.sum::<usize>() > 1
    }
}
