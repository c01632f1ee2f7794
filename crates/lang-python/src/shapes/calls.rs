//! Functions: checking each against its annotations, and following calls of them.

use std::rc::Rc;

use ruff_python_ast::name::Name;
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::annotation::{Bindings, Type};
use super::names::Names;
use super::value::{Arguments, Value};
use super::{BASE_FUEL, Checker, Frame, Locals, ROOT};

/// Bounds on which calls are followed into the body of their function.
const MAX_DEPTH: usize = 5;
const MAX_BODY_NODES: usize = 2_000;

/// Decorators that leave a function's arguments and result as they are.
const TRANSPARENT: &str = "jaxtyped beartype typechecked staticmethod classmethod property \
    cached_property cache lru_cache njit jit final override";

pub(super) struct Function<'a> {
    pub syntax: &'a ast::StmtFunctionDef,
    pub class: Option<usize>,
    module: usize,
    /// It can see the variables of another function.
    is_nested: bool,
    signature: Option<Rc<Signature>>,
    names: Option<Rc<Names>>,
}

pub(super) struct Signature {
    /// Without `*args` and `**kwargs`.
    pub parameters: Vec<(Name, Type)>,
    /// How many of them can be given by position.
    pub positional: usize,
    pub result: Type,
}

impl Signature {
    pub fn names(&self) -> Vec<String> {
        self.parameters.iter().flat_map(|(_, declared)| declared.names()).collect()
    }
}

/// The last part of each decorator's name, without its arguments.
pub(super) fn decorators(list: &[ast::Decorator]) -> impl Iterator<Item = &str> {
    list.iter().map(|decorator| last_name(&decorator.expression))
}

pub(super) fn last_name(expr: &Expr) -> &str {
    match expr {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        _ => "",
    }
}

impl Function<'_> {
    pub fn has_decorator(&self, name: &str) -> bool {
        decorators(&self.syntax.decorator_list).any(|own| own == name)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn define_function(&mut self, syntax: &'a ast::StmtFunctionDef, class: Option<usize>) -> Value {
        let (module, count) = (self.frame.module, self.functions.len());
        let id = *self.definitions.entry((module, syntax.start().into())).or_insert(count);
        if id == count {
            let is_nested = self.frame.is_function;
            self.functions.push(Function { syntax, class, module, is_nested, signature: None, names: None });
            if module == ROOT {
                let around = self.surroundings();
                self.pending.push((id, around));
            }
        }
        let is_transparent = |name| TRANSPARENT.split(' ').any(|known| known == name);
        let is_plain = !syntax.is_async && decorators(&syntax.decorator_list).all(is_transparent);
        if is_plain { Value::Function(id) } else { Value::Unknown }
    }

    /// What a nested function sees of this one. Only imports are taken to stay as they are.
    fn surroundings(&mut self) -> Locals {
        if !self.frame.is_function {
            return Locals::default();
        }
        let mut around = self.snapshot().unwrap_or_default();
        around.values_mut().filter(|value| !matches!(value, Value::Import(_))).for_each(|value| *value = Value::Unknown);
        self.spend(self.frame.names.bound.len());
        for name in &self.frame.names.bound {
            around.entry(name.clone()).or_insert(Value::Unknown);
        }
        around
    }

    /// Checks the body for all the arguments that the annotations allow.
    pub(super) fn check_function(&mut self, id: usize, around: Locals) {
        let frame = self.function_frame(id, around);
        self.rules.compared.clear();
        self.enter(frame, |this| {
            let (signature, scope) = (this.read_signature(id), this.new_scope());
            let mut bindings = Bindings::default();
            bindings.declare(signature.names(), scope, true);
            let receiver = this.receiver(id, &signature, scope, &mut bindings);
            this.frame.bindings = bindings;
            this.forget_parameters(id);
            for (at, (name, declared)) in signature.parameters.iter().enumerate() {
                let own = receiver.clone().filter(|_| at == 0);
                let value = own.unwrap_or_else(|| this.parameter(declared));
                this.set(name, value);
                let value = this.variable(name);
                this.frame.bindings.set_argument(name, &value);
            }
            this.rules.intended = this.frame.bindings.value(&signature.result).array().map(|array| array.shape);
            this.frame.promised = Some(if this.frame.names.yields { Type::Any } else { signature.result });
            this.block(&this.functions[id].syntax.body);
        });
    }

    fn parameter(&mut self, declared: &Type) -> Value {
        match declared {
            Type::Object(class) => {
                let scope = self.new_scope();
                self.any_object(*class, scope)
            }
            _ => self.frame.bindings.value(declared),
        }
    }

    fn forget_parameters(&mut self, id: usize) {
        for parameter in self.functions[id].syntax.parameters.iter() {
            self.set(&parameter.name().id, Value::Unknown);
        }
    }

    fn function_frame(&mut self, id: usize, locals: Locals) -> Frame {
        let names = self.names(id);
        Frame { module: self.functions[id].module, is_function: true, names, locals: Some(locals), ..Frame::default() }
    }

    fn names(&mut self, id: usize) -> Rc<Names> {
        let Function { syntax, names, .. } = &mut self.functions[id];
        names.get_or_insert_with(|| Rc::new(Names::of(|names| names.visit_body(&syntax.body)))).clone()
    }

    fn read_signature(&mut self, id: usize) -> Signature {
        let ast::StmtFunctionDef { parameters, returns, .. } = self.functions[id].syntax;
        let positional = parameters.posonlyargs.len() + parameters.args.len();
        // Annotations do not see the function's own variables.
        self.in_module(self.functions[id].module, |this| {
            let mut read = |annotation: Option<&Expr>| annotation.map_or(Type::Any, |e| this.annotation(e));
            let each = parameters.iter_non_variadic_params().map(|p| (p.name().id.clone(), read(p.annotation())));
            Signature { parameters: each.collect(), positional, result: read(returns.as_deref()) }
        })
    }

    pub(super) fn signature(&mut self, id: usize) -> Rc<Signature> {
        if let Some(known) = &self.functions[id].signature {
            return known.clone();
        }
        let signature = Rc::new(self.quietly(|this| this.read_signature(id)));
        self.functions[id].signature.insert(signature).clone()
    }

    pub(super) fn call(&mut self, call: &ast::ExprCall) -> Value {
        let Expr::Attribute(attribute) = &*call.func else {
            let callee = self.expr(&call.func);
            return self.apply(call, &callee);
        };
        match self.expr(&attribute.value) {
            Value::Array(array) => {
                let arguments = self.arguments(&call.arguments);
                if let ("resize", Expr::Name(name)) = (attribute.attr.as_str(), &*attribute.value) {
                    self.set(&name.id, Value::Unknown);
                }
                let result = arguments.and_then(|given| self.rules.method(&array, &attribute.attr, given));
                self.outcome(call, result)
            }
            owner @ (Value::Object(..) | Value::Class(_)) => {
                let arguments = self.arguments(&call.arguments);
                let result = arguments.and_then(|given| self.call_method(call, owner, &attribute.attr, given));
                result.unwrap_or(Value::Unknown)
            }
            owner => {
                let callee = self.attribute(attribute, &owner);
                self.apply(call, &callee)
            }
        }
    }

    fn apply(&mut self, call: &ast::ExprCall, callee: &Value) -> Value {
        let Some(arguments) = self.arguments(&call.arguments) else { return Value::Unknown };
        let result = match callee {
            Value::Outside(name) => self.rules.library(name, &arguments),
            Value::Function(id) => Some(self.invoke(call, *id, &arguments)),
            Value::Class(class) => Some(self.construct(call, *class, arguments)),
            Value::Object(..) => self.call_method(call, callee.clone(), "__call__", arguments),
            _ => None,
        };
        self.outcome(call, result)
    }

    /// Holds the arguments to their annotations. Gives each parameter's argument, and the sizes.
    pub(super) fn pass(
        &mut self,
        call: impl Ranged,
        callee: &str,
        signature: &Signature,
        arguments: &Arguments,
    ) -> (Vec<Option<Value>>, Bindings) {
        let mut bindings = Bindings::default();
        let mut given = Vec::new();
        self.spend(signature.parameters.len());
        for (at, (name, declared)) in signature.parameters.iter().enumerate() {
            let keyword = arguments.keywords.iter().find(|(keyword, _)| name == keyword).map(|(_, value)| value);
            let value = arguments.positional.get(at).filter(|_| at < signature.positional).or(keyword);
            if let Some(value) = value {
                bindings.set_argument(name, value);
                if *declared != Type::Any {
                    bindings.conform(&mut self.rules, &format!("`{name}` of `{callee}`"), declared, value);
                }
            }
            given.push(value.cloned());
        }
        self.report(call);
        (given, bindings)
    }

    pub(super) fn invoke(&mut self, call: impl Ranged, id: usize, arguments: &Arguments) -> Value {
        // An annotation may call its own function.
        if self.depth > 4 * MAX_DEPTH || self.fuel == 0 {
            return Value::Unknown;
        }
        let (signature, start) = (self.signature(id), self.reports.len());
        let (given, mut bindings) = self.pass(&call, &self.functions[id].syntax.name, &signature, arguments);
        if self.reports.len() > start {
            return Value::Unknown;
        }
        let scope = self.new_scope();
        bindings.declare([signature.names(), signature.result.names()].concat(), scope, false);
        // A function of numbers that is given arrays does not return what it says.
        let is_stretched = signature.parameters.iter().zip(&given).any(|((_, declared), value)| {
            matches!((declared, value), (Type::Plain(_), Some(Value::Array(array))) if array.is_mutable())
        });
        let promised = if is_stretched { Value::Unknown } else { bindings.value(&signature.result) };
        if !is_stretched && !signature.result.is_vague() {
            return promised;
        }
        let values = given.into_iter().zip(&signature.parameters).map(|(value, (_, declared))| {
            value.map(|value| value.refined(bindings.value(declared)))
        });
        self.follow_call(call, id, values.collect()).unwrap_or(Value::Unknown).refined(promised)
    }

    /// Runs the body on these arguments. What that shows to be wrong is reported at the call.
    fn follow_call(&mut self, call: impl Ranged, id: usize, values: Vec<Option<Value>>) -> Option<Value> {
        let Function { syntax, is_nested, module, .. } = self.functions[id];
        let has_arrays = values.iter().flatten().any(|value| matches!(value, Value::Array(_) | Value::Object(..)));
        // The last of the fuel is kept for the functions of the file itself.
        if is_nested || self.depth > MAX_DEPTH || self.fuel < BASE_FUEL / 2 {
            return None;
        }
        let frame = self.function_frame(id, Locals::default());
        let may_make_arrays = || self.uses_numpy(module, &frame.names);
        if frame.names.yields || frame.names.size > MAX_BODY_NODES || !(has_arrays || may_make_arrays()) {
            return None;
        }
        let start = self.reports.len();
        let (_, frame) = self.enter(frame, |this| {
            this.forget_parameters(id);
            for (parameter, value) in syntax.parameters.iter_non_variadic_params().zip(values) {
                let default = parameter.default().filter(|default| is_constant(default));
                let value = value.or_else(|| default.map(|default| this.expr(default)));
                this.set(&parameter.name().id, value.unwrap_or(Value::Unknown));
            }
            this.block(&syntax.body);
            this.give(Value::None);
        });
        self.blame_call(start, &syntax.name, call);
        frame.returned.map(|value| value.stored(false))
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::UnaryOp(unary) => is_constant(&unary.operand),
        _ => expr.is_literal_expr(),
    }
}
