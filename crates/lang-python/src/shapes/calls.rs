//! Calls: an annotated function is taken at its word, and another is followed into its body.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::annotation::{Bindings, Type};
use super::functions::{Function, Signature, is_constant};
use super::value::{Arguments, Value};
use super::{BASE_FUEL, Checker, Locals};

/// Bounds on which calls are followed into the body of their function.
const MAX_DEPTH: usize = 5;
const MAX_BODY_NODES: usize = 2_000;

impl Checker<'_> {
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
                let result =
                    arguments.and_then(|given| self.rules.method(&array, &attribute.attr, given));
                self.outcome(call, result)
            }
            owner @ (Value::Object(..) | Value::Class(_)) => {
                let arguments = self.arguments(&call.arguments);
                let result = arguments
                    .and_then(|given| self.call_method(call, owner, &attribute.attr, given));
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
            let keyword = arguments
                .keywords
                .iter()
                .find(|(keyword, _)| name == keyword)
                .map(|(_, value)| value);
            let value =
                arguments.positional.get(at).filter(|_| at < signature.positional).or(keyword);
            if let Some(value) = value {
                bindings.set_argument(name, value);
                if *declared != Type::Any {
                    bindings.conform(
                        &mut self.rules,
                        &format!("`{name}` of `{callee}`"),
                        declared,
                        value,
                    );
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
        let (given, mut bindings) =
            self.pass(&call, &self.functions[id].syntax.name, &signature, arguments);
        if self.reports.len() > start {
            return Value::Unknown;
        }
        let scope = self.new_scope();
        bindings.declare([signature.names(), signature.result.names()].concat(), scope, false);
        // A function of numbers that is given arrays does not return what it says.
        let is_stretched = signature.parameters.iter().zip(&given).any(|((_, declared), value)| {
            matches!((declared, value), (Type::Plain(_), Some(Value::Array(array))) if array.is_mutable())
        });
        let promised =
            if is_stretched { Value::Unknown } else { bindings.value(&signature.result) };
        if !is_stretched && !signature.result.is_vague() {
            return promised;
        }
        let values = given.into_iter().zip(&signature.parameters).map(|(value, (_, declared))| {
            value.map(|value| value.refined(bindings.value(declared)))
        });
        self.follow_call(call, id, values.collect()).unwrap_or(Value::Unknown).refined(promised)
    }

    /// Runs the body on these arguments. What that shows to be wrong is reported at the call.
    fn follow_call(
        &mut self,
        call: impl Ranged,
        id: usize,
        values: Vec<Option<Value>>,
    ) -> Option<Value> {
        let Function { syntax, is_nested, module, .. } = self.functions[id];
        let has_arrays = values.iter().flatten().any(|value| match value {
            Value::Object(class, _) => self.holds_arrays(*class),
            _ => matches!(value, Value::Array(_)),
        });
        // The last of the fuel is kept for the functions of the file itself.
        if is_nested || self.depth > MAX_DEPTH || self.fuel < BASE_FUEL / 2 {
            return None;
        }
        let frame = self.function_frame(id, Locals::default());
        let may_make_arrays = || self.uses_numpy(module, &frame.names);
        if frame.names.yields
            || frame.names.size > MAX_BODY_NODES
            || !(has_arrays || may_make_arrays())
        {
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
