//! Expressions other than calls.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Number, Operator, UnaryOp};
use ruff_text_size::Ranged;

use super::Checker;
use super::annotation::Type;
use super::builtins::{arithmetic, comparison};
use super::dim::Dim;
use super::modules::outside;
use super::names::Names;
use super::value::{Arguments, Value};
use crate::dtype::Kind;

/// Longer strings are neither axes nor annotations.
const MAX_TEXT_BYTES: usize = 500;

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Value {
        self.spend(1);
        match expr {
            Expr::Name(name) => self.variable(&name.id),
            Expr::NumberLiteral(literal) => number(&literal.value),
            Expr::BooleanLiteral(literal) => Value::Bool(Some(literal.value)),
            Expr::NoneLiteral(_) => Value::None,
            Expr::EllipsisLiteral(_) => Value::Ellipsis,
            Expr::StringLiteral(text) if text.value.len() <= MAX_TEXT_BYTES => {
                Value::Text(text.value.to_str().into())
            }
            Expr::Tuple(tuple) => self.values(&tuple.elts).map_or(Value::Unknown, Value::tuple),
            Expr::List(list) => {
                self.values(&list.elts).map_or(Value::Unknown, |items| Value::List(items.into()))
            }
            Expr::Slice(slice) => {
                let bounds = [&slice.lower, &slice.upper, &slice.step];
                Value::Slice(Rc::new(
                    bounds.map(|bound| bound.as_ref().map_or(Value::None, |e| self.expr(e))),
                ))
            }
            Expr::BinOp(binary) => {
                let operands = [self.expr(&binary.left), self.expr(&binary.right)];
                self.binary(binary, binary.op, operands)
            }
            Expr::UnaryOp(unary) => self.unary(unary),
            Expr::Compare(compare) => self.compare(compare),
            Expr::BoolOp(chain) => self.logical(chain),
            Expr::If(choice) => match self.test(&choice.test) {
                Some(truth) => self.expr(if truth { &choice.body } else { &choice.orelse }),
                None => {
                    self.perhaps(|this| this.expr(&choice.body).join(&this.expr(&choice.orelse)))
                }
            },
            Expr::Named(named) => {
                let value = self.expr(&named.value);
                self.assign(&named.target, value.clone());
                value
            }
            Expr::Attribute(attribute) => {
                let owner = self.expr(&attribute.value);
                self.attribute(attribute, &owner)
            }
            Expr::Subscript(subscript) => self.subscript(subscript),
            Expr::Call(call) => self.call(call),
            Expr::ListComp(list) => self.comprehension(&list.generators, &list.elt),
            Expr::Generator(generator) => {
                self.comprehension(&generator.generators, &generator.elt);
                Value::Unknown
            }
            Expr::Dict(dict) => self.unknown(dict.items.iter().map(|item| &item.value)),
            Expr::Await(ast::ExprAwait { value, .. })
            | Expr::Yield(ast::ExprYield { value: Some(value), .. }) => self.unknown([&**value]),
            _ => Value::Unknown,
        }
    }

    /// Something unknown, whose parts are still checked.
    fn unknown<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) -> Value {
        parts.into_iter().for_each(|part| drop(self.expr(part)));
        Value::Unknown
    }

    /// `None` if a `*` spreads an unknown number of them.
    pub(super) fn values(&mut self, items: &[Expr]) -> Option<Vec<Value>> {
        let (mut values, mut complete) = (Vec::with_capacity(items.len()), true);
        for item in items {
            match item {
                Expr::Starred(starred) => match self.expr(&starred.value).items() {
                    Some(spread) => values.extend_from_slice(&spread),
                    None => complete = false,
                },
                _ => values.push(self.expr(item)),
            }
        }
        complete.then_some(values)
    }

    pub(super) fn annotation(&mut self, annotation: &Expr) -> Type {
        let value = self.expr(annotation);
        let Value::Text(text) = &value else { return Type::of(&value) };
        let Ok(parsed) = ruff_python_parser::parse_expression(text.trim()) else {
            return Type::Any;
        };
        // Spans within the string mean nothing in the file.
        self.quietly(|this| Type::of(&this.expr(parsed.expr())))
    }

    pub(super) fn binary(
        &mut self,
        node: impl Ranged,
        op: Operator,
        operands: [Value; 2],
    ) -> Value {
        if operands.iter().any(|operand| matches!(operand, Value::Array(_))) {
            let result = self.rules.operator(op, &operands);
            return self.outcome(node, result);
        } else if op == Operator::BitOr && operands.contains(&Value::None) {
            return Value::Type(Rc::new(Type::union(&operands)));
        }
        arithmetic(op, &operands).unwrap_or(Value::Unknown)
    }

    fn unary(&mut self, unary: &ast::ExprUnaryOp) -> Value {
        match (unary.op, self.expr(&unary.operand)) {
            (UnaryOp::Not, value) => Value::Bool(self.truth(&value).map(|truth| !truth)),
            (UnaryOp::USub, Value::Int(dim)) => Value::Int(Dim::Fixed(0).minus(&dim)),
            (_, value @ (Value::Array(_) | Value::Number { .. })) => value,
            _ => Value::Unknown,
        }
    }

    fn compare(&mut self, compare: &ast::ExprCompare) -> Value {
        let mut left = self.expr(&compare.left);
        let mut result = Value::Unknown;
        for (&op, right) in compare.ops.iter().zip(&compare.comparators) {
            let operands = [left, self.expr(right)];
            self.note_comparison(op, &operands);
            let is_elementwise = !matches!(op, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn);
            result = if is_elementwise && operands.iter().any(|o| matches!(o, Value::Array(_))) {
                let result = self.rules.compare(&operands);
                self.outcome(compare, result)
            } else {
                comparison(op, &operands, self.frame.promised.is_none())
            };
            [_, left] = operands;
        }
        if compare.ops.len() == 1 { result } else { Value::Bool(None) }
    }

    /// Code that tests a size may rely on the answer. That it is not 0, or is above a number,
    /// does not make it equal to another size. That it is above a counter says nothing.
    fn note_comparison(&mut self, op: CmpOp, operands: &[Value; 2]) {
        let is_order = matches!(op, CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE);
        let is_size = |operand: &Value| operand.dim().symbols().any(|symbol| symbol.declared);
        let noted = match operands.iter().find_map(Value::fixed) {
            Some(number) if number == 0 || is_order => &mut self.rules.bounded,
            _ if operands[0] == operands[1] || (is_order && !operands.iter().all(is_size)) => {
                return;
            }
            _ => &mut self.rules.compared,
        };
        let dims: Vec<Dim> = operands.iter().flat_map(Value::dims).collect();
        noted.extend(dims.iter().flat_map(Dim::symbols).cloned());
    }

    /// Whether a value counts as true, which for a size is a comparison with 0.
    fn truth(&mut self, value: &Value) -> Option<bool> {
        self.rules.bounded.extend(value.dim().symbols().cloned());
        value.truth()
    }

    pub(super) fn test(&mut self, condition: &Expr) -> Option<bool> {
        let value = self.expr(condition);
        self.truth(&value)
    }

    fn logical(&mut self, chain: &ast::ExprBoolOp) -> Value {
        let (decisive, doubt) = (chain.op == BoolOp::Or, self.doubt);
        let mut result = Value::Unknown;
        for operand in &chain.values {
            result = self.expr(operand);
            match self.truth(&result) {
                Some(truth) if truth == decisive => break,
                Some(_) => {}
                None => self.doubt = doubt + 1,
            }
        }
        if std::mem::replace(&mut self.doubt, doubt) > doubt { Value::Unknown } else { result }
    }

    pub(super) fn attribute(&mut self, attribute: &ast::ExprAttribute, owner: &Value) -> Value {
        let name = attribute.attr.as_str();
        match owner {
            Value::Outside(owner) => outside(owner, name),
            Value::Module(module) => self.member(*module, name),
            Value::Object(class, bindings) => self.read_field(attribute, *class, bindings),
            Value::Dtype(_) if name == "type" => {
                owner.dtype().and_then(scalar_type).unwrap_or(Value::Unknown)
            }
            Value::Array(array) => {
                let result = self.rules.attribute(array, name);
                self.outcome(attribute, result)
            }
            _ => Value::Unknown,
        }
    }

    fn comprehension(&mut self, generators: &[ast::Comprehension], item: &Expr) -> Value {
        let names = Names::of(|names| generators.iter().for_each(|g| names.visit_expr(&g.target)));
        let Some(locals) = &self.frame.locals else { return Value::Unknown };
        let hidden: Vec<_> =
            names.bound.iter().map(|name| (name, locals.get(name).cloned())).collect();
        let outer = (self.doubt, std::mem::replace(&mut self.frame.is_function, true));
        let mut length = Dim::ONE;
        for generator in generators {
            let (count, item) = self.expr(&generator.iter).iterated();
            self.assign(&generator.target, item);
            length = if generators.len() == 1 && generator.ifs.is_empty() {
                count
            } else {
                Dim::Unknown
            };
            self.unknown(&generator.ifs);
            self.doubt += generator.ifs.len();
        }
        let item = self.expr(item);
        (self.doubt, self.frame.is_function) = outer;
        if let Some(locals) = &mut self.frame.locals {
            for (name, value) in hidden {
                locals.remove(name);
                locals.extend(value.map(|value| (name.clone(), value)));
            }
        }
        Value::Series(length, Rc::new(item))
    }

    /// `None` if a `*` or `**` hides which argument is which.
    pub(super) fn arguments<'e>(&mut self, arguments: &'e ast::Arguments) -> Option<Arguments<'e>> {
        let positional = self.values(&arguments.args);
        let keyword = |k: &'e ast::Keyword| {
            k.arg.as_ref().map(|name| name.as_str()).zip(Some(self.expr(&k.value)))
        };
        let keywords: Vec<_> = arguments.keywords.iter().map(keyword).collect();
        Some(Arguments {
            positional: positional?,
            keywords: keywords.into_iter().collect::<Option<_>>()?,
        })
    }
}

fn number(literal: &Number) -> Value {
    match literal {
        Number::Int(value) => Value::Int(value.as_i64().map_or(Dim::Unknown, Dim::Fixed)),
        Number::Float(value) => Value::Number { kind: Kind::Float, whole: value.fract() == 0.0 },
        Number::Complex { .. } => Value::Number { kind: Kind::Complex, whole: false },
    }
}

fn scalar_type(dtype: crate::jaxtyping::Family) -> Option<Value> {
    Some(outside("numpy", &dtype.exact()?.to_string()))
}
