//! Checks one function: its variables, operators and control flow.

use floatproof_num::{Context, Op, Precision};
use rustc_hash::FxHashMap;

use super::size::{Equations, Size};
use super::types::{Type, shortened};
use crate::{
    DiagnosticList, Dimension, Expr, ExprKind, Function, Label, Program, Severity, Slot, Span,
};

/// How often a function is revisited before the variables that change lose their details.
const MAX_PASSES: usize = 4;

/// What a caller needs to know of a function, in terms of that function's own named sizes.
pub struct Summary {
    /// As declared, but sizes that the body needs to be equal are written alike.
    pub parameters: Vec<Type>,
    pub result: Type,
    /// Whether it, or anything that it calls, holds an assertion.
    pub asserts: bool,
}

impl Summary {
    pub fn declared(function: &Function) -> Self {
        let parameters = function.parameters.iter().map(Type::of_parameter).collect();
        Self { parameters, result: Type::Never, asserts: false }
    }
}

#[derive(Clone)]
struct Variable {
    /// Covers every value stored so far, in any pass.
    holds: Type,
    /// The first value stored in this pass, which the others must match.
    first: Option<Type>,
    is_read: bool,
    is_reassigned: bool,
}

/// One pass over a function.
pub struct Pass<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub summaries: &'a [Summary],
    pub equations: Equations,
    /// Whether every run that returns comes through here.
    pub certain: bool,
    variables: &'a mut [Variable],
    exits: FxHashMap<Label, Type>,
    /// Whether a variable turned out to hold more than an earlier read assumed.
    stale: bool,
    findings: DiagnosticList,
}

pub fn check_function(
    program: &Program,
    id: usize,
    summaries: &[Summary],
) -> (Summary, DiagnosticList) {
    let function = &program.functions[id];
    let unset = Variable { holds: Type::Never, first: None, is_read: false, is_reassigned: false };
    let mut variables = vec![unset; function.slots.len()];
    let mut passes = 0;
    loop {
        passes += 1;
        for variable in &mut variables {
            (variable.first, variable.is_read) = (None, false);
            if passes == MAX_PASSES && variable.is_reassigned {
                variable.holds = variable.holds.widened();
            }
        }
        let mut pass = Pass {
            program,
            function,
            summaries,
            equations: Equations::default(),
            certain: false,
            variables: &mut variables,
            exits: FxHashMap::default(),
            stale: false,
            findings: DiagnosticList::default(),
        };
        let summary = pass.run(&summaries[id]);
        if !pass.stale || passes == MAX_PASSES {
            return (summary, pass.findings);
        }
    }
}

impl Pass<'_> {
    fn run(&mut self, declared: &Summary) -> Summary {
        let function = self.function;
        self.enter();
        self.annotations();
        self.certain = true;
        let result = self.infer(&function.body);
        if function.is_property && !declared.asserts && !result.resembles(&Type::Bool) {
            let message =
                format!("a property must yield a boolean, not {}", result.describe(function));
            let help = "compare it with something, or drop `prop_` from the name";
            self.error(function.span, message, Some(help.into()));
        }
        let mut resolve = |known: &Type| known.map_sizes(&mut |size| self.equations.resolve(size));
        let parameters = declared.parameters.iter().map(&mut resolve).collect();
        Summary { parameters, result: resolve(&result), asserts: declared.asserts }
    }

    fn enter(&mut self) {
        for parameter in &self.function.parameters {
            self.store(parameter.slot, Type::of_parameter(parameter), parameter.span);
            for dimension in &parameter.dimensions {
                if let Dimension::Named(slot) = *dimension {
                    self.store(slot, Type::integer(Size::Named(slot)), parameter.span);
                }
            }
        }
    }

    fn annotations(&mut self) {
        let function = self.function;
        if let Some(precondition) = &function.precondition {
            let found = self.infer(precondition);
            if !found.resembles(&Type::Bool) {
                let found = found.describe(function);
                let message = format!("a precondition must be a boolean, not {found}");
                self.error(precondition.span, message, Some("compare it with something".into()));
            }
        }
        if let Some(specification) = &function.specification {
            self.infer(specification);
        }
        for (position, value) in &function.example {
            let expected = Type::of_parameter(&function.parameters[*position]);
            let found = self.infer(value);
            if found.contradicts(&expected) {
                self.mismatch(value.span, &expected, &found);
            }
        }
    }

    pub fn infer(&mut self, expr: &Expr) -> Type {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bool(_) => Type::Bool,
            ExprKind::Literal(literal, Context { precision, .. }) => {
                Type::Number(Some(*precision), Size::of_literal(literal, *precision))
            }
            ExprKind::Variable(slot) => self.load(*slot),
            ExprKind::Apply(op, context, operands)
            | ExprKind::Unrepeatable(op, context, operands) => {
                self.apply(*op, *context, operands, span)
            }
            ExprKind::Wrap { value, .. } => self.arithmetic(Context::INTEGER, [&**value]),
            ExprKind::MultiplyAdd(context, operands) => self.arithmetic(*context, operands.iter()),
            ExprKind::Dot(context, pairs) => {
                self.arithmetic(*context, pairs.iter().flat_map(|(a, b)| [a, b]))
            }
            ExprKind::Compare(_, operands) => self.predicate(operands),
            ExprKind::Test(_, _, operand) => self.predicate(std::slice::from_ref(operand)),
            ExprKind::Not(operand) => self.connective(std::slice::from_ref(operand)),
            ExprKind::And(operands) | ExprKind::Or(operands) => self.connective(operands),
            ExprKind::If(parts) => {
                self.boolean(&parts[0]);
                self.either(&parts[1], &parts[2])
            }
            ExprKind::Block(steps) => steps.iter().fold(Type::Unit, |_, step| self.infer(step)),
            ExprKind::Assign(stores) => self.assign(stores),
            ExprKind::While { condition, body } => {
                self.boolean(condition);
                self.perhaps(|pass| pass.infer(body));
                Type::Unit
            }
            ExprKind::For { indices, body, collect } => self.repeat(indices, body, *collect),
            ExprKind::Scope(label, body) => {
                let found = self.infer(body);
                let exits = self.exits.remove(label).unwrap_or(Type::Never);
                self.merge(&exits, &found, body.span)
            }
            ExprKind::Exit(label, value) => self.exit(*label, value),
            ExprKind::Call(callee, arguments) => self.call(*callee, arguments, span),
            ExprKind::Assert(condition) => {
                self.boolean(condition);
                Type::Unit
            }
            ExprKind::Fail(_) => Type::Never,
            ExprKind::Array(elements) => self.array(elements),
            ExprKind::Rank(tensor) => self.rank(tensor),
            ExprKind::Size { tensor, axis } => self.length(tensor, axis),
            ExprKind::Index { tensor, indices } => self.index(tensor, indices),
            ExprKind::Unknown(_) => Type::Any,
        }
    }

    fn load(&mut self, slot: Slot) -> Type {
        let variable = &mut self.variables[slot.0 as usize];
        variable.is_read = true;
        variable.holds.clone()
    }

    fn store(&mut self, slot: Slot, value: Type, span: Span) {
        let variable = &mut self.variables[slot.0 as usize];
        let holds = variable.holds.join(&value);
        self.stale |= variable.is_read && holds != variable.holds;
        variable.holds = holds;
        variable.is_reassigned |= variable.first.is_some();
        let first = variable.first.get_or_insert_with(|| value.clone());
        if first.contradicts(&value) {
            let name = shortened(&self.function.slots[slot.0 as usize]);
            let (first, now) = (first.describe(self.function), value.describe(self.function));
            let message = format!("`{name}` starts as {first}, but is updated to {now}");
            self.error(span, message, Some("a variable keeps its type and shape".into()));
        }
    }

    fn assign(&mut self, stores: &[(Slot, Expr)]) -> Type {
        let found: Vec<_> = stores.iter().map(|(_, value)| self.infer(value)).collect();
        for ((slot, value), found) in stores.iter().zip(found) {
            self.store(*slot, found, value.span);
        }
        Type::Unit
    }

    fn apply(&mut self, op: Op, context: Context, operands: &[Expr], span: Span) -> Type {
        if operands.len() != op.arity() {
            self.wrong_arity(op.name(), op.arity(), operands.len(), span);
        }
        // A cast is how precisions are meant to meet, so its operand is held to none.
        self.arithmetic(if op == Op::Cast { Context::REAL } else { context }, operands);
        Type::Number(Some(context.precision), Size::Unknown)
    }

    fn arithmetic<'e>(
        &mut self,
        context: Context,
        operands: impl IntoIterator<Item = &'e Expr>,
    ) -> Type {
        let mut foreign = None;
        for operand in operands {
            let format = self.number(operand).0.and_then(Precision::format);
            if let Some((own, other)) = context.format().zip(format).filter(|(a, b)| a != b) {
                foreign.get_or_insert((operand.span, own, other));
            }
        }
        if let Some((span, own, other)) = foreign {
            self.warn_of_mixing(span, format!("a {other} operand is used in a {own} operation"));
        }
        Type::Number(Some(context.precision), Size::Unknown)
    }

    fn predicate(&mut self, operands: &[Expr]) -> Type {
        self.arithmetic(Context::REAL, operands);
        Type::Bool
    }

    fn connective(&mut self, operands: &[Expr]) -> Type {
        if let Some((first, rest)) = operands.split_first() {
            self.boolean(first);
            self.perhaps(|pass| rest.iter().for_each(|operand| pass.boolean(operand)));
        }
        Type::Bool
    }

    fn either(&mut self, first: &Expr, second: &Expr) -> Type {
        let [a, b] = self.perhaps(|pass| [pass.infer(first), pass.infer(second)]);
        self.merge(&a, &b, second.span)
    }

    fn merge(&mut self, first: &Type, second: &Type, span: Span) -> Type {
        if first.contradicts(second) {
            let (first, second) = (first.describe(self.function), second.describe(self.function));
            let message = format!("this branch yields {second}, but an earlier one yields {first}");
            self.error(span, message, Some("all branches must agree in type and shape".into()));
        }
        first.join(second)
    }

    fn exit(&mut self, label: Label, value: &Expr) -> Type {
        let found = self.infer(value);
        let earlier = self.exits.remove(&label).unwrap_or(Type::Never);
        let merged = self.merge(&earlier, &found, value.span);
        self.exits.insert(label, merged);
        self.certain = false;
        Type::Never
    }

    fn repeat(&mut self, indices: &[(Slot, Expr)], body: &Expr, collect: bool) -> Type {
        let shape = indices.iter().map(|(_, count)| self.number(count).1.as_length()).collect();
        for (slot, count) in indices {
            self.store(*slot, Type::integer(Size::Unknown), count.span);
        }
        let element = self.perhaps(|pass| pass.infer(body));
        if collect { Type::tensor(shape, element) } else { Type::Unit }
    }

    /// Checks code that a run may skip. If it may exit, a run may skip what follows too.
    fn perhaps<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let certain = std::mem::replace(&mut self.certain, false);
        let result = check(self);
        self.certain = certain && self.exits.is_empty();
        result
    }

    /// The precision and value of an expression that must be a number.
    pub fn number(&mut self, expr: &Expr) -> (Option<Precision>, Size) {
        match self.infer(expr) {
            Type::Number(precision, value) => return (precision, value),
            found if found.is_open() => {}
            found => self.mismatch(expr.span, &Type::Number(None, Size::Unknown), &found),
        }
        (None, Size::Unknown)
    }

    fn boolean(&mut self, expr: &Expr) {
        let found = self.infer(expr);
        if !found.resembles(&Type::Bool) {
            self.mismatch(expr.span, &Type::Bool, &found);
        }
    }

    fn mismatch(&mut self, span: Span, expected: &Type, found: &Type) {
        let help = match (expected, found) {
            (Type::Bool, Type::Number(..)) => Some("compare it with something"),
            (Type::Number(..), Type::Bool) => Some("use `if` to choose a number for each case"),
            (Type::Bool | Type::Number(..), Type::Tensor(..)) => Some("pick one of its elements"),
            _ => None,
        };
        let (expected, found) = (expected.describe(self.function), found.describe(self.function));
        self.error(span, format!("expected {expected}, found {found}"), help.map(String::from));
    }

    pub fn wrong_arity(&mut self, name: &str, expected: usize, found: usize, span: Span) {
        let (name, plural) = (shortened(name), if expected == 1 { "" } else { "s" });
        self.error(
            span,
            format!("`{name}` takes {expected} argument{plural}, but has {found}"),
            None,
        );
    }

    pub fn warn_of_mixing(&mut self, span: Span, message: String) {
        let help = "if that is meant, say so with a cast";
        self.findings.push(Severity::Warning, span, message, Some(help.into()));
    }

    pub fn error(&mut self, span: Span, message: String, help: Option<String>) {
        self.findings.push(Severity::TypeError, span, message, help);
    }
}
