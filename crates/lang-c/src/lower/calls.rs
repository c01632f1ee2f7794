//! Calls: finds the function in this unit or another, and inlines it.

use std::sync::Arc;

use floatproof_lang::builder::{Flow, Frontend, Plantable};

use super::planting::spot;
use super::tag::{Callee, Tag, Value, scalar_tag};
use super::{Frame, Lowerer};
use crate::compiler::ASSERT;
use crate::parser::Symbol;
use crate::syntax::{Expr, Extent};
use crate::unit::{Function, Unit};

type Found = (Arc<Unit>, Arc<Function>);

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
        let found = self.functions(unit, name);
        let is_users = |(unit, function): &Found| unit.is_users(function.extent);
        if !found.iter().any(is_users)
            && let Some(outcome) = self.library(name, arguments, call, &unit.target)
        {
            return outcome;
        }
        match &found[..] {
            [(unit, function)] => self.inline(unit, function, arguments),
            [] => Err(self.b.unknown(format!("`{name}` has no source here, and is not modelled"))),
            _ => Err(self.b.unknown(format!("several files define `{name}`"))),
        }
    }

    /// The unit's own definition, or else the main one's, or else those of the other files. A
    /// project may bring its own `sinf`, so even a name of the library is looked for.
    fn functions(&self, unit: &Arc<Unit>, name: &str) -> Vec<Found> {
        let defined =
            |unit: &Arc<Unit>| Some((unit.clone(), unit.declarations.functions.get(name)?.clone()));
        let exported = |unit: &Arc<Unit>| defined(unit).filter(|(_, it)| !it.is_static);
        let symbol = unit.declarations.scope.get(name);
        if let Some(own) = defined(unit) {
            return vec![own];
        }
        if name == ASSERT
            || name.starts_with("__builtin_")
            || matches!(symbol, Some(Symbol::Function { is_static: true, .. }))
        {
            return Vec::new();
        }
        let is_standard = matches!(symbol, Some(&Symbol::Function { first, .. }) if !unit.is_users(Extent(first, first)));
        let others = || match is_standard {
            true => self.project.replacing(self.main, name),
            false => self.project.mentioning(self.main, name),
        };
        exported(self.main)
            .map_or_else(|| others().iter().filter_map(exported).collect(), |it| vec![it])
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
        let start = self.accesses.len();
        let name = |_: &Self| spot(unit, Extent(function.name, function.name));
        let result = self.planted_call(name, arguments, |this, arguments| {
            this.call(std::ptr::from_ref(function).addr(), arguments, |this, end| {
                for (cell, argument) in frame.cells.iter_mut().zip(arguments) {
                    *cell = Some(this.b.local(argument.clone()));
                }
                frame.end = Some(end);
                this.block(&mut frame, &body.block)
            })
        })?;
        self.heed_restrict(parameters, arguments, start).map(|()| result)
    }
}
