//! Writes a program as standard FPCore 2.0.

mod flatten;
mod layout;
mod symbols;

use floatproof_ir::{
    Dimension, Expr, ExprKind, Function, FunctionId, Parameter, Program, Scalar, Slot,
};
use floatproof_num::{Context, Literal, Op, Precision};
use rustc_hash::FxHashSet;

use self::layout::Form;
use self::symbols::Symbols;
use super::property::ROUNDINGS;

const BITS: u32 = 128;

/// Each function comes after those that it calls, as far as recursion allows.
///
/// FPCore has no failures. A property that fails is false, and another function gives NaN. A run
/// that meets what is unknown ends there, and does not fail. Every library becomes the platform's.
/// It needs [`floatproof_ir::STACK_BYTES`] of stack.
pub fn write(program: &Program) -> String {
    let mut symbols = Symbols::default();
    let names: Vec<_> = program.functions.iter().map(|it| symbols.function(it)).collect();
    let text = |id: FunctionId| {
        let function = flatten::functional(&program[id]);
        Writer::new(&function, &names).definition(&names[id.0 as usize])
    };
    callees_first(program).into_iter().map(text).collect::<Vec<_>>().join("\n")
}

fn callees_first(program: &Program) -> Vec<FunctionId> {
    let all = (0..program.functions.len() as u32).map(FunctionId);
    let (properties, others): (Vec<_>, Vec<_>) = all.partition(|&id| program[id].is_property);
    let mut pending: Vec<_> =
        others.into_iter().chain(properties).rev().map(|id| (id, false)).collect();
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            order.push(id);
        } else if seen.insert(id) {
            pending.push((id, true));
            let Function { precondition, specification, body, .. } = &program[id];
            for code in precondition.iter().chain(specification).chain([body]) {
                code.walk(&mut |expr| {
                    if let ExprKind::Call(callee, _) = expr.kind {
                        pending.push((callee, false));
                    }
                });
            }
        }
    }
    order
}

struct Writer<'a> {
    function: &'a Function,
    functions: &'a [String],
    variables: Vec<String>,
    /// The variables that have been bound so far.
    bound: FxHashSet<Slot>,
}

impl<'a> Writer<'a> {
    fn new(function: &'a Function, functions: &'a [String]) -> Self {
        let mut symbols = Symbols::default();
        let variables = function.slots.iter().map(|name| symbols.unique(name)).collect();
        Self { function, functions, variables, bound: FxHashSet::default() }
    }

    fn definition(mut self, name: &str) -> String {
        let Function { parameters, precondition, specification, example, body, .. } = self.function;
        let own = parameters.iter().map(context_of).find(|it| it.format().is_some());
        let context = own.unwrap_or(Context::BINARY64);
        let arguments = Form::list(parameters.iter().map(|it| self.argument(it, context)));
        let mut text = format!("(FPCore {name} {}", arguments.flat());
        for pair in annotations(context, Context::BINARY64).chunks(2) {
            text += &format!("\n  {} {}", pair[0].flat(), pair[1].flat());
        }
        for (key, code) in [(":pre", precondition), (":spec", specification)] {
            if let Some(code) = code {
                text += &format!("\n  {key} {}", self.expr(code, Context::REAL).at(key.len() + 3));
            }
        }
        if !example.is_empty() {
            let values = example.iter().map(|(position, value)| {
                let parameter = &parameters[*position];
                Form::binding([
                    self.variable(parameter.slot),
                    self.expr(value, context_of(parameter)),
                ])
            });
            text += &format!("\n  :example {}", Form::list(values).flat());
        }
        text + &format!("\n  {})\n", self.expr(body, context).at(2))
    }

    fn argument(&self, parameter: &Parameter, ambient: Context) -> Form {
        let dimensions = parameter.dimensions.iter().map(|dimension| match *dimension {
            Dimension::Fixed(length) => Form::atom(length),
            Dimension::Named(slot) => self.variable(slot),
        });
        let mut parts: Vec<_> =
            [self.variable(parameter.slot)].into_iter().chain(dimensions).collect();
        match annotations(context_of(parameter), ambient) {
            own if !own.is_empty() => Form::call("!", own.into_iter().chain(parts)),
            _ if parts.len() == 1 => parts.remove(0),
            _ => Form::list(parts),
        }
    }

    fn variable(&self, slot: Slot) -> Form {
        Form::atom(&self.variables[slot.0 as usize])
    }

    fn call<'e>(
        &mut self,
        head: &str,
        operands: impl IntoIterator<Item = &'e Expr>,
        ambient: Context,
    ) -> Form {
        Form::call(head, operands.into_iter().map(|operand| self.expr(operand, ambient)))
    }

    fn expr(&mut self, expr: &Expr, ambient: Context) -> Form {
        use ExprKind::*;
        match &expr.kind {
            Bool(truth) => Form::atom(if *truth { "TRUE" } else { "FALSE" }),
            Literal(literal, context) => number(literal, *context, ambient),
            Variable(slot) => self.variable(*slot),
            Apply(op, context, operands) => {
                let name = if *op == Op::Neg { "-" } else { op.name() };
                annotated(self.call(name, operands, *context), *context, ambient)
            }
            Compare(comparison, operands) => self.call(comparison.name(), operands, ambient),
            Test(test @ floatproof_num::Test::IsNormal, context, operand) => {
                annotated(self.call(test.name(), [&**operand], *context), *context, ambient)
            }
            Test(test, _, operand) => self.call(test.name(), [&**operand], ambient),
            Not(operand) => self.call("not", [&**operand], ambient),
            And(all) | Or(all) if all.is_empty() => {
                self.expr(&Expr { kind: Bool(matches!(expr.kind, And(_))), ..*expr }, ambient)
            }
            And(operands) => self.call("and", operands, ambient),
            Or(operands) => self.call("or", operands, ambient),
            If(parts) => self.call("if", parts.iter(), ambient),
            Call(id, arguments) => self.call(&self.functions[id.0 as usize], arguments, ambient),
            Array(elements) => self.call("array", elements, ambient),
            Rank(tensor) => self.call("dim", [&**tensor], ambient),
            Size { tensor, axis } => self.call("size", [&**tensor, &**axis], ambient),
            Index { tensor, indices } => {
                self.call("ref", [&**tensor].into_iter().chain(indices), ambient)
            }
            For { indices, body, collect: true } => self.tensor(indices, body, ambient),
            Block(parts) => self.steps(parts, ambient),
            // Statements have no value, and what else there is has been flattened.
            _ => Form::atom("NAN"),
        }
    }

    /// Statements, and then a value. Binding a variable again stands for assigning to it.
    fn steps(&mut self, parts: &[Expr], ambient: Context) -> Form {
        let Some((value, statements)) = parts.split_last() else { return Form::atom("NAN") };
        let statements = unnested(statements);
        let is_single =
            |it: &Expr| matches!(&it.kind, ExprKind::Assign(stores) if stores.len() == 1);
        let groups = statements.chunk_by(|a, b| is_single(a) && is_single(b));
        let heads: Vec<_> = groups.map(|group| self.head(group, ambient)).collect();
        let value = self.expr(value, ambient);
        heads
            .into_iter()
            .rfold(value, |rest, (name, parts)| Form::call(name, parts.into_iter().chain([rest])))
    }

    /// A binding form, but for its last part.
    fn head(&mut self, group: &[&Expr], ambient: Context) -> (&'static str, Vec<Form>) {
        match &group[0].kind {
            ExprKind::While { condition, body } => {
                let condition = self.expr(condition, ambient);
                let (is_sequential, carried) = self.carried(body, ambient);
                (if is_sequential { "while*" } else { "while" }, vec![condition, carried])
            }
            ExprKind::For { indices, body, .. } => {
                let indices = self.bindings(indices.iter(), ambient);
                let (is_sequential, carried) = self.carried(body, ambient);
                (if is_sequential { "for*" } else { "for" }, vec![indices, carried])
            }
            _ => {
                let bindings = self.bindings(group.iter().flat_map(|it| stores(it)), ambient);
                (if group.len() > 1 { "let*" } else { "let" }, vec![bindings])
            }
        }
    }

    fn bindings<'e>(
        &mut self,
        all: impl Iterator<Item = &'e (Slot, Expr)>,
        ambient: Context,
    ) -> Form {
        Form::list(all.map(|(slot, value)| {
            let value = self.expr(value, ambient);
            self.bound.insert(*slot);
            Form::binding([self.variable(*slot), value])
        }))
    }

    /// Whether a loop's updates see those before them, and its variables. These are bound already.
    fn carried(&mut self, body: &Expr, ambient: Context) -> (bool, Form) {
        let updates = unnested(std::slice::from_ref(body));
        let each = updates.iter().flat_map(|it| stores(it)).map(|(slot, update)| {
            Form::binding([self.variable(*slot), self.variable(*slot), self.expr(update, ambient)])
        });
        (updates.len() > 1, Form::list(each))
    }

    fn tensor(&mut self, indices: &[(Slot, Expr)], body: &Expr, ambient: Context) -> Form {
        let indices = self.bindings(indices.iter(), ambient);
        let carries = |update: &Expr| {
            let updates = unnested(std::slice::from_ref(update));
            updates.iter().flat_map(|it| stores(it)).any(|(slot, _)| self.bound.contains(slot))
        };
        match &body.kind {
            ExprKind::Block(parts)
                if let [update, element] = &parts[..]
                    && carries(update) =>
            {
                let carried = self.carried(update, ambient).1;
                Form::call("tensor*", [indices, carried, self.expr(element, ambient)])
            }
            _ => Form::call("tensor", [indices, self.expr(body, ambient)]),
        }
    }
}

/// The statements that do something, out of their blocks.
fn unnested(statements: &[Expr]) -> Vec<&Expr> {
    let each = statements.iter().flat_map(|statement| match &statement.kind {
        ExprKind::Block(parts) => unnested(parts),
        ExprKind::Assign(stores) if stores.is_empty() => Vec::new(),
        _ => vec![statement],
    });
    each.collect()
}

fn stores(statement: &Expr) -> &[(Slot, Expr)] {
    if let ExprKind::Assign(stores) = &statement.kind { stores } else { &[] }
}

fn context_of(parameter: &Parameter) -> Context {
    if let Scalar::Number(context) = parameter.scalar { context } else { Context::INTEGER }
}

/// The keys and values that turn `ambient` into `context`.
fn annotations(context: Context, ambient: Context) -> Vec<Form> {
    let mut parts = Vec::new();
    if context.precision != ambient.precision {
        parts.extend([Form::atom(":precision"), Form::atom(context.precision)]);
    }
    let rounding =
        ROUNDINGS.iter().find(|(_, it)| *it == context.rounding && *it != ambient.rounding);
    parts.extend(
        rounding.into_iter().flat_map(|(name, _)| [Form::atom(":round"), Form::atom(name)]),
    );
    parts
}

fn annotated(form: Form, context: Context, ambient: Context) -> Form {
    let parts = annotations(context, ambient);
    if parts.is_empty() { form } else { Form::call("!", parts.into_iter().chain([form])) }
}

/// A literal has no annotation where it would round alike without.
fn number(literal: &Literal, context: Context, ambient: Context) -> Form {
    let value = |literal: &Literal, context| literal.value(context, BITS).ok();
    let own = value(literal, context);
    // A float that the front end computed is a ratio, and reads better as a decimal.
    let is_ratio = matches!(literal, Literal::Scaled { denominator, .. } if !denominator.is_one());
    let decimal = own.as_ref().and_then(|it| Literal::parse(&format!("{:?}", it.as_f64()?)));
    let is_exact = own == value(literal, Context::REAL) && context.precision != Precision::Real;
    let decimal = decimal.filter(|it| is_ratio && is_exact && value(it, context) == own);
    let literal = decimal.as_ref().unwrap_or(literal);
    let is_signed =
        own.as_ref().is_some_and(|it| it.to_f64() == 0.0 && it.to_f64().is_sign_negative());
    match own.is_some() && value(literal, ambient) == own && !is_signed {
        true => Form::atom(literal),
        false => annotated(Form::atom(literal), context, ambient),
    }
}
