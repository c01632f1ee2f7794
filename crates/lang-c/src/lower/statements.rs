//! Statements.

use floatproof_lang::builder::{Flow, Frontend, Left, Operand, Target};
use floatproof_num::Context;

use super::tag::Value;
use super::{Frame, Lowerer};
use crate::syntax::{Block, Expr, Loop, Statement};

impl Lowerer<'_> {
    /// A jump may pass a declaration, so each variable is made where its block begins.
    pub(super) fn block<'f>(&mut self, frame: &mut Frame<'f>, block: &'f Block) -> Flow<Value> {
        let mut own = Vec::new();
        for statement in &block.statements {
            if let &Statement::Declare(position) = statement
                && let variable = &frame.variables[position]
                && !variable.is_static
            {
                let blank = self.filled(&variable.ty, false)?;
                let cell = *own.push_mut(self.b.local(blank));
                self.constants.extend(variable.ty.is_const.then_some(cell));
                frame.cells[position] = Some(cell);
            }
        }
        let outer_literals = frame.literals.len();
        let outcome = self.sequence(frame, &block.statements);
        self.expired.extend(own.into_iter().chain(frame.literals.drain(outer_literals..)));
        outcome
    }

    /// What comes before a label is a scope, so a jump to the label leaves that scope.
    fn sequence<'f>(&mut self, frame: &mut Frame<'f>, statements: &'f [Statement]) -> Flow<Value> {
        let last = statements.iter().rposition(|it| matches!(it, Statement::Label(_)));
        if let Some(at) = last
            && let Statement::Label(name) = &statements[at]
        {
            self.scope(|this, target| {
                frame.labels.push((name, target));
                let outcome = this.sequence(frame, &statements[..at]);
                frame.labels.pop();
                outcome
            })?;
        }
        let rest = &statements[last.map_or(0, |at| at + 1)..];
        rest.iter().try_for_each(|it| self.statement(frame, it)).map(|()| Value::Unset)
    }

    fn statement<'f>(&mut self, frame: &mut Frame<'f>, statement: &'f Statement) -> Flow<()> {
        self.b.charge(1)?;
        match statement {
            Statement::Expression(expr) => self.expr(frame, expr).map(drop),
            Statement::Declare(position) => {
                let variable = &frame.variables[*position];
                if let (Some(initializer), Some(cell)) =
                    (&variable.initializer, frame.cells[*position])
                {
                    self.at(frame.unit, variable.extent);
                    let value = self.initial(frame, &variable.ty, Some(initializer))?;
                    self.b.store(cell, value);
                }
                Ok(())
            }
            Statement::Block(block) => self.block(frame, block).map(drop),
            Statement::If(condition, [yes, no]) => {
                let holds = self.condition(frame, condition)?;
                self.branch(holds, |this, holds| this.block(frame, if holds { yes } else { no }))
                    .map(drop)
            }
            Statement::Loop(parts) => self.repetition(frame, parts),
            Statement::Switch(body) => {
                let outer = frame.on_break;
                let outcome = self.scope(|this, end| {
                    frame.on_break = Some(end);
                    this.block(frame, body)
                });
                frame.on_break = outer;
                outcome.map(drop)
            }
            Statement::Dispatch { value, cases, default } => {
                self.dispatch(frame, value, cases)?;
                Err(match default {
                    Some(label) => self.go_to(frame, label),
                    None => self.leave(frame.on_break, Value::Unset),
                })
            }
            Statement::Label(_) => Ok(()),
            Statement::Goto(label, extent) => {
                self.at(frame.unit, *extent);
                Err(self.go_to(frame, label))
            }
            Statement::Break => Err(self.leave(frame.on_break, Value::Unset)),
            Statement::Continue => Err(self.leave(frame.on_continue, Value::Unset)),
            Statement::Return(value) => {
                let value =
                    value.as_ref().map_or(Ok(Value::Unset), |value| self.expr(frame, value))?;
                Err(self.leave(frame.end, value))
            }
            Statement::Unknown(reason, extent) => {
                self.at(frame.unit, *extent);
                Err(self.b.unknown(reason))
            }
        }
    }

    fn leave(&mut self, target: Option<Target>, value: Value) -> Left {
        match target {
            Some(target) => self.b.jump(target, value),
            None => self.b.unknown("a jump backward or into a block is not modelled"),
        }
    }

    fn go_to(&mut self, frame: &Frame<'_>, label: &str) -> Left {
        let target = frame.labels.iter().rfind(|(name, _)| *name == label);
        self.leave(target.map(|(_, target)| *target), Value::Unset)
    }

    /// Goes on with the runs that match no case.
    fn dispatch<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        value: &'f Expr,
        cases: &[([i128; 2], String)],
    ) -> Flow<()> {
        let value = self.expr(frame, value).and_then(|value| self.term(&value))?;
        for (range, label) in cases {
            let [low, high] = range.map(|end| self.wide_integer(end));
            let misses = if range[0] == range[1] {
                value.differs(low)
            } else {
                value.below(low) | value.above(high)
            };
            let misses = self.b.evaluate(Context::INTEGER, misses);
            self.guard(misses, |this| this.go_to(frame, label))?;
        }
        Ok(())
    }

    fn repetition<'f>(&mut self, frame: &mut Frame<'f>, parts: &'f Loop) -> Flow<()> {
        let outer = (frame.on_break, frame.on_continue);
        self.at(frame.unit, parts.extent);
        // `do { ... } while (0)` is how a macro makes one statement of several.
        let is_once = parts.condition.as_ref().is_some_and(|it| it.known == Some(0));
        self.loops += usize::from(!is_once);
        let outcome = self.repeat(|this, done| {
            this.test(frame, parts, parts.tests_first, done)?;
            this.scope(|this, next| {
                (frame.on_break, frame.on_continue) = (Some(done), Some(next));
                this.block(frame, &parts.body)
            })?;
            parts.step.as_ref().map(|step| this.expr(frame, step)).transpose()?;
            this.test(frame, parts, !parts.tests_first, done)
        });
        self.loops -= usize::from(!is_once);
        (frame.on_break, frame.on_continue) = outer;
        outcome.map(drop)
    }

    fn test<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        parts: &'f Loop,
        is_due: bool,
        done: Target,
    ) -> Flow<()> {
        match &parts.condition {
            Some(condition) if is_due && condition.known != Some(1) => {
                let holds = self.condition(frame, condition)?;
                self.continue_while(holds, done)
            }
            _ => Ok(()),
        }
    }
}
