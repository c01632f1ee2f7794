//! Properties as FPCore writes them.

use floatproof_lang::{Layout, fpcore};
use floatproof_num::{Comparison, Context, Op, Precision};

use crate::language::dialect::{
    Dialect, Piece, Role, Style, WIDTH, Written, balanced, definition, packed, pieces, words,
};
use crate::sketch::{Call, Callee, Formula, Sketch, Variable, digits};
use crate::unit::{EntryId, Unit};

const KEYWORD: &str = "FPCore";
const STYLE: Style = Style {
    language: "FPCore",
    comment: ";",
    example: "(FPCore prop_f_rises (x y)\n  :pre (<= 0 x y 1)\n  (<= (f x) (+ (f y) 1e-12)))",
    truths: ["FALSE", "TRUE"],
    preamble: &[],
};

pub struct Lisp<'u>(pub &'u Unit);

impl Dialect for Lisp<'_> {
    fn style(&self) -> &'static Style {
        &STYLE
    }

    fn write(&self, name: &str, sketch: &Sketch, callees: &[Callee]) -> Option<Written> {
        let (writer, variables) = (Writer { sketch, callees }, sketch.parameters());
        let precision = writer.precision();
        let parameter = |Variable { name, sort }: &Variable| match sort.precision == precision {
            true => name.clone(),
            false => format!("(! :precision {} {name})", sort.precision),
        };
        let parameters: Vec<_> = variables.into_iter().map(parameter).collect();
        let mut lines = vec![format!("({KEYWORD} {name} ({})", parameters.join(" "))];
        if precision != Context::BINARY64.precision {
            lines.push(format!(":precision {precision}"));
        }
        if !sketch.guards.is_empty() {
            lines.push(format!(":pre {}", writer.conjunction(&sketch.guards, 7)));
        }
        lines.push(writer.conjunction(&sketch.claims, 2));
        Some(Written { source: lines.join("\n  ") + ")", preamble: Vec::new() })
    }

    fn split(&self, text: &str) -> Vec<Piece> {
        let starts = |line: &str| {
            let rest = line.strip_prefix(['(', '['])?.trim_start().strip_prefix(KEYWORD)?;
            let name = rest.trim_start().split([' ', '\t', '(', '[']).next()?;
            Some((Role::Function, vec![name.into()]))
        };
        pieces(text, starts, |lines| balanced(lines, STYLE.comment, |last| ")]".contains(last)))
    }

    fn named_copy(
        &self,
        entry: EntryId,
        fresh: &mut dyn FnMut(&str) -> String,
    ) -> Option<(String, String)> {
        let (header, text) = (&self.0[entry].header, definition(self.0, self.0[entry].header.span));
        let (head, rest) = text.split_at(text.find(KEYWORD)? + KEYWORD.len());
        let code =
            rest.lines().map(str::trim_start).find(|it| !it.is_empty() && !it.starts_with(';'));
        code?.starts_with(['(', '[']).then_some(())?;
        let wish = words(&header.name).take(6).collect::<Vec<_>>().join("_");
        let is_usable = wish.starts_with(char::is_alphabetic) && !fpcore::is_reserved(&wish);
        let name = fresh(&if is_usable { wish } else { format!("f_{wish}") });
        let remark = "; A named copy, since only an FPCore with an identifier can be called.";
        let copy = format!("{remark}\n{head} {name}{rest}");
        Some((name, copy))
    }
}

struct Writer<'a> {
    sketch: &'a Sketch,
    callees: &'a [Callee],
}

impl Writer<'_> {
    /// That of the first result, so that results are compared in their own format.
    fn precision(&self) -> Precision {
        let mut all = Vec::new();
        for claim in &self.sketch.claims {
            claim.walk(&mut |part| {
                if let Formula::Call(Call { callee, output, .. }) = part {
                    all.push(self.callees[*callee].outputs[*output].sort.precision);
                }
            });
        }
        all.into_iter().find(|it| it.format().is_some()).unwrap_or(Context::BINARY64.precision)
    }

    /// `indent` is the column at which it starts.
    fn conjunction(&self, formulas: &[Formula], indent: usize) -> String {
        let parts: Vec<_> = formulas.iter().flat_map(|it| self.conjuncts(it)).collect();
        match (&parts[..], formulas) {
            ([only], [Formula::Chain(operands, by)]) if indent + only.len() >= WIDTH => {
                let margin = " ".repeat(indent + by[0].name().len() + 2);
                list(by[0].name(), [self.each(operands).join(&format!("\n{margin}"))])
            }
            ([only], _) => only.clone(),
            _ => {
                let margin = " ".repeat(indent + 5);
                list("and", [packed(&parts, " ", indent + 6).join(&format!("\n{margin}"))])
            }
        }
    }

    /// A chain has one comparison, so a mixed one is cut into runs.
    fn conjuncts(&self, formula: &Formula) -> Vec<String> {
        let Formula::Chain(operands, comparisons) = formula else {
            return vec![self.text(formula)];
        };
        let (operands, mut start) = (self.each(operands), 0);
        let run = |run: &[Comparison]| {
            start += run.len();
            list(run[0].name(), operands[start - run.len()..=start].to_vec())
        };
        comparisons.chunk_by(|a, b| a == b && *a != Comparison::NotEqual).map(run).collect()
    }

    fn each(&self, formulas: &[Formula]) -> Vec<String> {
        formulas.iter().map(|formula| self.text(formula)).collect()
    }

    fn text(&self, formula: &Formula) -> String {
        match formula {
            Formula::Number(value, precision) => {
                let text = digits(*value, *precision);
                text.strip_suffix(".0").unwrap_or(&text).into()
            }
            Formula::Variable(index) => self.sketch.variables[*index].name.clone(),
            Formula::Call(call) => self.call(call),
            Formula::Apply(Op::Neg, _, operands) => list("-", self.each(operands)),
            Formula::Apply(op, _, operands) => list(op.name(), self.each(operands)),
            Formula::Chain(..) => match self.conjuncts(formula) {
                only if only.len() == 1 => only.concat(),
                several => list("and", several),
            },
            Formula::All(parts) => list("and", self.each(parts)),
            Formula::Any(parts) => list("or", self.each(parts)),
            Formula::Not(part) => list("not", [self.text(part)]),
        }
    }

    fn call(&self, Call { callee, output, inputs }: &Call) -> String {
        let (callee, inputs) = (&self.callees[*callee], self.each(inputs));
        let call =
            list(&callee.identifier, callee.arguments.iter().map(|it| value(&it.layout, &inputs)));
        match &callee.outputs[*output].path[..] {
            [] => call,
            path => list("ref", [call].into_iter().chain(path.iter().map(|it| it.key.clone()))),
        }
    }
}

fn value(layout: &Layout, inputs: &[String]) -> String {
    match layout {
        Layout::Number { position, .. } => inputs[*position].clone(),
        Layout::Sequence { items, .. } => list("array", items.iter().map(|it| value(it, inputs))),
        _ => unreachable!("an FPCore takes numbers and tensors"),
    }
}

fn list(head: &str, items: impl IntoIterator<Item = String>) -> String {
    format!("({head}{})", items.into_iter().map(|item| format!(" {item}")).collect::<String>())
}
