//! Functions, and checking each against its annotations.

use std::rc::Rc;

use ruff_python_ast::name::Name;
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::annotation::{Bindings, Type};
use super::names::Names;
use super::value::Value;
use super::{Checker, Frame, Locals, ROOT, is_among};

/// Decorators that leave a function's arguments and result as they are.
const TRANSPARENT: &str = "jaxtyped beartype typechecked staticmethod classmethod property \
    cached_property cache lru_cache njit jit final override";

pub(super) struct Function<'a> {
    pub syntax: &'a ast::StmtFunctionDef,
    pub class: Option<usize>,
    pub module: usize,
    /// It can see the variables of another function.
    pub is_nested: bool,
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
    pub(super) fn define_function(
        &mut self,
        syntax: &'a ast::StmtFunctionDef,
        class: Option<usize>,
    ) -> Value {
        let (module, count) = (self.frame.module, self.functions.len());
        let id = *self.definitions.entry((module, syntax.start().into())).or_insert(count);
        if id == count {
            let is_nested = self.frame.is_function;
            self.functions.push(Function {
                syntax,
                class,
                module,
                is_nested,
                signature: None,
                names: None,
            });
            if module == ROOT {
                let around = self.surroundings();
                self.pending.push((id, around));
            }
        }
        let is_transparent = |name| is_among(name, TRANSPARENT);
        let is_plain = !syntax.is_async && decorators(&syntax.decorator_list).all(is_transparent);
        if is_plain { Value::Function(id) } else { Value::Unknown }
    }

    /// What a nested function sees of this one. Only imports are taken to stay as they are.
    fn surroundings(&mut self) -> Locals {
        if !self.frame.is_function {
            return Locals::default();
        }
        let mut around = self.snapshot().unwrap_or_default();
        around
            .values_mut()
            .filter(|value| !matches!(value, Value::Import(_)))
            .for_each(|value| *value = Value::Unknown);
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
        self.rules.bounded.clear();
        self.enter(frame, |this| {
            let (signature, scope) = (this.read_signature(id), this.new_scope());
            let mut bindings = Bindings::default();
            bindings.declare(signature.names(), scope, true);
            let receiver = this.receiver(id, &signature, scope, &mut bindings);
            this.frame.bindings = bindings;
            this.forget_parameters(id);
            for (at, (name, declared)) in signature.parameters.iter().enumerate() {
                let own =
                    receiver.clone().filter(|_| at == 0).or_else(|| this.like_default(id, name));
                let value = own.unwrap_or_else(|| this.parameter(declared));
                this.set(name, value);
                let value = this.variable(name);
                this.frame.bindings.set_argument(name, &value);
            }
            this.rules.intended =
                this.frame.bindings.value(&signature.result).array().map(|array| array.shape);
            this.frame.promised =
                Some(if this.frame.names.yields { Type::Any } else { signature.result });
            this.block(&this.functions[id].syntax.body);
        });
    }

    /// A parameter without an annotation is a number if its default is one.
    fn like_default(&mut self, id: usize, name: &str) -> Option<Value> {
        let parameter = self.functions[id].syntax.parameters.find(name)?;
        let default = parameter.default().filter(|_| parameter.annotation().is_none());
        match self.expr(default.filter(|default| is_constant(default))?) {
            Value::Int(_) => Some(Value::INT),
            Value::Number { kind, .. } => Some(Value::Number { kind, whole: false }),
            _ => None,
        }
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

    pub(super) fn forget_parameters(&mut self, id: usize) {
        for parameter in self.functions[id].syntax.parameters.iter() {
            self.set(&parameter.name().id, Value::Unknown);
        }
    }

    pub(super) fn function_frame(&mut self, id: usize, locals: Locals) -> Frame {
        let names = self.names(id);
        Frame {
            module: self.functions[id].module,
            is_function: true,
            names,
            locals: Some(locals),
            ..Frame::default()
        }
    }

    fn names(&mut self, id: usize) -> Rc<Names> {
        let Function { syntax, names, .. } = &mut self.functions[id];
        names
            .get_or_insert_with(|| Rc::new(Names::of(|names| names.visit_body(&syntax.body))))
            .clone()
    }

    fn read_signature(&mut self, id: usize) -> Signature {
        let ast::StmtFunctionDef { parameters, returns, .. } = self.functions[id].syntax;
        let positional = parameters.posonlyargs.len() + parameters.args.len();
        // Annotations do not see the function's own variables.
        self.in_module(self.functions[id].module, |this| {
            let mut read =
                |annotation: Option<&Expr>| annotation.map_or(Type::Any, |e| this.annotation(e));
            let each = parameters
                .iter_non_variadic_params()
                .map(|p| (p.name().id.clone(), read(p.annotation())));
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
}

pub(super) fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::UnaryOp(unary) => is_constant(&unary.operand),
        _ => expr.is_literal_expr(),
    }
}
