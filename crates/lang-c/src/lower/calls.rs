//! Calls: finds the function in this unit or another, and inlines it.

use std::sync::Arc;

use floatproof_lang::builder::{Flow, Frontend};

use super::tag::{Callee, Tag, Value, scalar_tag};
use super::{Frame, Lowerer};
use crate::syntax::Expr;
use crate::unit::{Function, Unit};

impl Lowerer<'_> {
    pub(super) fn invoke(
        &mut self,
        callee: &Value,
        arguments: &[Value],
        call: &Expr,
    ) -> Flow<Value> {
        let Some(Tag::Function(Callee { name, unit })) = callee.tag() else {
            return self.unmodelled("a call through this pointer");
        };
        let own = unit.declarations.functions.get(&**name);
        let is_users = |it: &&Arc<Function>| {
            unit.files.get(unit.place(it.extent).0).is_some_and(Option::is_some)
        };
        if own.filter(is_users).is_none()
            && let Some(outcome) = self.library(name, arguments, call, &unit.target)
        {
            return outcome;
        }
        let exported = |unit: &Arc<Unit>| {
            let function = unit.declarations.functions.get(&**name).filter(|it| !it.is_static)?;
            Some((unit.clone(), function.clone()))
        };
        let found = own.map(|own| (unit.clone(), own.clone())).or_else(|| exported(self.main));
        let mut found = Vec::from_iter(found);
        if found.is_empty() {
            found.extend(self.project.mentioning(self.main, name).iter().filter_map(exported));
        }
        match &found[..] {
            [(unit, function)] => self.inline(unit, function, arguments),
            [] => Err(self.b.unknown(format!("`{name}` has no source here, and is not modelled"))),
            _ => Err(self.b.unknown(format!("several files define `{name}`"))),
        }
    }

    pub(super) fn inline(
        &mut self,
        unit: &Arc<Unit>,
        function: &Function,
        arguments: &[Value],
    ) -> Flow<Value> {
        self.use_unit(unit);
        let body = match unit.body(function) {
            Ok(body) => body,
            Err(error) => {
                self.at(unit, error.extent);
                return Err(self.b.unknown(&error.reason));
            }
        };
        let parameters = &function.signature.parameters;
        let agrees = |(value, ty): (&Value, _)| match value {
            Value::Scalar(tag, _) => scalar_tag(ty).as_ref() == Some(tag),
            _ => true,
        };
        if arguments.len() != parameters.len() || !arguments.iter().zip(parameters).all(agrees) {
            return self.unmodelled("a call whose arguments are not those of the definition");
        }
        let mut frame = Frame::new(unit, unit.output.text(function.name), &body.variables);
        self.call(std::ptr::from_ref(function).addr(), arguments, |this, end| {
            for (cell, argument) in frame.cells.iter_mut().zip(arguments) {
                *cell = Some(this.b.local(argument.clone()));
            }
            frame.end = Some(end);
            this.block(&mut frame, &body.block)
        })
    }
}
