//! Functions that are written in Python: their definition, and their calls.

use std::rc::Rc;

use floatproof_lang::builder::{Flow, Frontend, Plantable};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};

use super::frames::{Frame, Kind};
use super::names::Names;
use super::tag::Identity;
use super::unwind::Exit;
use super::workspace::Source;
use super::{Arguments, Lowerer, Sink, Tag, Value, tag};

#[derive(Clone, Copy)]
pub(super) enum Syntax<'c> {
    Def(&'c ast::StmtFunctionDef),
    Lambda(&'c ast::ExprLambda),
    Generator(&'c ast::ExprGenerator),
}

impl<'c> Syntax<'c> {
    pub fn parameters(self) -> Option<&'c ast::Parameters> {
        match self {
            Self::Def(def) => Some(&def.parameters),
            Self::Lambda(lambda) => lambda.parameters.as_deref(),
            Self::Generator(_) => None,
        }
    }

    /// Those that are not variadic, in order.
    pub fn named(self) -> impl Iterator<Item = &'c ast::ParameterWithDefault> {
        self.parameters().into_iter().flat_map(|it| it.iter_non_variadic_params())
    }

    fn address(self) -> usize {
        match self {
            Self::Def(def) => std::ptr::from_ref(def).addr(),
            Self::Lambda(lambda) => std::ptr::from_ref(lambda).addr(),
            Self::Generator(generator) => std::ptr::from_ref(generator).addr(),
        }
    }

    fn scan(self) -> (&'c str, Names<'c>) {
        match self {
            Self::Def(def) => {
                (&def.name, Names::of_function(self.parameters(), |it| it.visit_body(&def.body)))
            }
            Self::Lambda(lambda) => (
                "<lambda>",
                Names::of_function(self.parameters(), |it| it.visit_expr(&lambda.body)),
            ),
            Self::Generator(it) => {
                ("<genexpr>", Names::of_comprehension(&it.generators, &[&it.elt]))
            }
        }
    }
}

/// What all closures of one piece of syntax share.
pub(super) struct Code<'c> {
    pub identity: Rc<Identity>,
    pub syntax: Syntax<'c>,
    pub source: Rc<Source<'c>>,
    pub signature: Signature,
    base: Option<u32>,
    prefix: Rc<str>,
    class: Option<&'c str>,
    /// Each with whether a closure takes it.
    locals: Vec<(&'c str, bool)>,
    /// The variables around it that it takes.
    free: Vec<&'c str>,
    is_generator: bool,
    /// The attributes of its first parameter that it assigns.
    pub attributes: Vec<&'c str>,
}

#[derive(Default)]
pub(super) struct Signature {
    /// Those that are not variadic.
    pub names: Vec<Rc<str>>,
    pub positional_only: usize,
    pub positional: usize,
    pub has_rest: bool,
    pub has_keywords: bool,
}

impl Signature {
    fn new(parameters: &ast::Parameters) -> Self {
        Self {
            names: parameters
                .iter_non_variadic_params()
                .map(|it| it.name().as_str().into())
                .collect(),
            positional_only: parameters.posonlyargs.len(),
            positional: parameters.posonlyargs.len() + parameters.args.len(),
            has_rest: parameters.vararg.is_some(),
            has_keywords: parameters.kwarg.is_some(),
        }
    }
}

impl<'c> Lowerer<'c> {
    pub(super) fn define_function(&mut self, def: &'c ast::StmtFunctionDef) -> Flow<()> {
        let function =
            self.decorated(&def.decorator_list, |this| this.closure(Syntax::Def(def)))?;
        self.store_name(&def.name, function)
    }

    pub(super) fn lambda(&mut self, lambda: &'c ast::ExprLambda) -> Flow<Value> {
        self.closure(Syntax::Lambda(lambda))
    }

    pub(super) fn closure(&mut self, syntax: Syntax<'c>) -> Flow<Value> {
        let code = self.code_for(syntax);
        let default = |it: &'c ast::ParameterWithDefault| {
            it.default().map_or(Ok(Value::Unset), |it| self.expression(it))
        };
        let mut parts = syntax.named().map(default).collect::<Flow<Vec<_>>>()?;
        let cells = code.free.iter().filter_map(|name| self.context.frame.find(name, true));
        parts.extend(cells.map(|(cell, _)| Value::Reference(Tag::Variable, cell)));
        Ok(Value::record(Tag::Function(code.identity.clone()), parts))
    }

    fn code_for(&self, syntax: Syntax<'c>) -> Rc<Code<'c>> {
        let (mut known, frame) = (self.workspace.code_at.borrow_mut(), &self.context.frame);
        let make = || {
            let ((name, names), mut codes) = (syntax.scan(), self.workspace.codes.borrow_mut());
            let (module, qualified) =
                (&frame.source.file.plan.module, format!("{}{name}", frame.prefix));
            let first = syntax.named().next().map(|it| it.name().as_str());
            let own = names.changes.iter().filter(|it| Some(it.root) == first && it.is_rebinding);
            let code = Rc::new(Code {
                identity: Rc::new(Identity {
                    index: codes.len(),
                    name: format!("{module}:{qualified}"),
                }),
                syntax,
                source: frame.source.clone(),
                signature: syntax.parameters().map(Signature::new).unwrap_or_default(),
                base: frame.base,
                prefix: format!("{qualified}.<locals>.").into(),
                class: frame.class,
                locals: names
                    .bound
                    .iter()
                    .map(|&name| (name, names.captured.contains(name)))
                    .collect(),
                free: names.free().filter(|name| frame.find(name, true).is_some()).collect(),
                is_generator: names.is_generator,
                attributes: own.map(|change| change.attributes[0]).collect(),
            });
            codes.push(code.clone());
            code
        };
        known.entry(syntax.address()).or_insert_with(make).clone()
    }

    pub(super) fn code_of(&self, function: &Value) -> Option<Rc<Code<'c>>> {
        let Some(Tag::Function(identity)) = function.tag() else { return None };
        Some(self.workspace.code(identity.index))
    }

    pub(super) fn call_function(
        &mut self,
        code: &Code<'c>,
        function: &Value,
        arguments: Arguments,
    ) -> Flow<Value> {
        if matches!(code.syntax, Syntax::Def(def) if def.is_async) {
            return Err(self.unmodelled("asynchronous code"));
        }
        let Some(values) = self.bind_parameters(&code.signature, function.parts(), arguments)?
        else {
            // The library may lack a parameter that the real function has.
            return Err(match code.base {
                Some(_) => self.raise("TypeError"),
                None => self.unmodelled("a call with these arguments"),
            });
        };
        if code.is_generator {
            return Ok(self.generator(function, tag::tuple(values)));
        }
        let run = |this: &mut Self, values: &[Value]| {
            this.run_function(function, values, &mut |this, _| Err(this.unmodelled("this `yield`")))
        };
        self.planted_call(|_| code.name_spot(), &values, run)
    }

    /// A value for each named parameter, then for `*args` and for `**kwargs` if it has them.
    /// `None` if the arguments do not fit.
    pub(super) fn bind_parameters(
        &mut self,
        signature: &Signature,
        defaults: &[Value],
        arguments: Arguments,
    ) -> Flow<Option<Vec<Value>>> {
        let Arguments { positional: mut values, keywords } = arguments;
        let rest = values.split_off(values.len().min(signature.positional));
        values.resize(signature.names.len(), Value::Unset);
        let (mut others, mut fits) = (Vec::new(), signature.has_rest || rest.is_empty());
        for (keyword, value) in keywords {
            match signature.names.iter().position(|name| *name == keyword) {
                Some(at) if at >= signature.positional_only => {
                    fits &= matches!(std::mem::replace(&mut values[at], value), Value::Unset);
                }
                _ => others.push((tag::string(&keyword), value)),
            }
        }
        for (value, default) in
            values.iter_mut().zip(defaults).filter(|(it, _)| matches!(it, Value::Unset))
        {
            *value = default.clone();
        }
        if !fits
            || !(signature.has_keywords || others.is_empty())
            || values.iter().any(|it| matches!(it, Value::Unset))
        {
            return Ok(None);
        }
        values.extend(signature.has_rest.then(|| tag::tuple(rest)));
        if signature.has_keywords {
            values.push(self.mapping(Tag::Dict, others)?);
        }
        Ok(Some(values))
    }

    /// Lowers the body of a function, given the values of its parameters.
    pub(super) fn run_function(
        &mut self,
        function: &Value,
        values: &[Value],
        yields: &mut Sink<'_, 'c>,
    ) -> Flow<Value> {
        let code = self.code_of(function).expect("a function");
        self.call(code.identity.index, values, |this, target| {
            let frame = this.frame_for(&code, function, values);
            let mut context = this.context.entering(frame);
            context.returns = Some(Exit { target, guards: context.guards.clone() });
            this.within(context, |this| match code.syntax {
                Syntax::Def(def) => this.statements(&def.body, yields).map(|()| tag::none()),
                Syntax::Lambda(lambda) => this.expression(&lambda.body),
                Syntax::Generator(it) => {
                    let each = &mut |this: &mut Self| {
                        let item = this.expression(&it.elt)?;
                        yields(this, item)
                    };
                    this.comprehend(&it.generators, &values[0], each).map(|()| tag::none())
                }
            })
        })
    }

    fn frame_for(&mut self, code: &Code<'c>, function: &Value, values: &[Value]) -> Frame<'c> {
        let locals =
            code.locals.iter().map(|&(name, is_captured)| (name, self.variable(is_captured)));
        let mut frame = Frame {
            kind: Kind::Function,
            base: code.base,
            variables: locals.collect(),
            prefix: code.prefix.clone(),
            class: code.class,
            first_parameter: code.syntax.named().next().map(|it| it.name().as_str()),
            ..Frame::of_module(&code.source)
        };
        for (name, captured) in
            code.free.iter().zip(&function.parts()[code.signature.names.len()..])
        {
            if let Value::Reference(_, cell) = captured {
                frame.variables.insert(name, *cell);
            }
        }
        let variadic =
            code.syntax.parameters().into_iter().flat_map(|it| [&it.vararg, &it.kwarg]).flatten();
        let parameters =
            code.syntax.named().map(|it| &it.parameter).chain(variadic.map(|it| &**it));
        for (parameter, value) in parameters.zip(values) {
            frame
                .variables
                .get(parameter.name.as_str())
                .inspect(|&&cell| self.b.store(cell, value.clone()));
        }
        frame
    }

    /// What `make` gives, once each decorator has been applied.
    pub(super) fn decorated(
        &mut self,
        decorators: &'c [ast::Decorator],
        make: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let callees =
            decorators.iter().map(|it| self.decorator(&it.expression)).collect::<Flow<Vec<_>>>()?;
        callees.iter().zip(decorators).rev().try_fold(
            make(self)?,
            |value, (callee, syntax)| match (callee, &value) {
                (_, Value::Atom(Tag::Opaque(_))) => Ok(value),
                (Value::Atom(Tag::Opaque(_)), _) => Ok(callee.clone()),
                _ => self.at(syntax).call_with(callee, [value]),
            },
        )
    }

    /// The arguments of a native decorator that is not modelled are not looked at.
    fn decorator(&mut self, expr: &'c Expr) -> Flow<Value> {
        let call = expr.as_call_expr();
        let callee = self.expression(call.map_or(expr, |call| &call.func))?;
        match (tag::as_native(&callee).and_then(super::natives::as_decorator), call) {
            (Some(stand_in), _) => Ok(stand_in),
            (None, Some(call)) => self.call_from(&callee, call),
            (None, None) => Ok(callee),
        }
    }
}
