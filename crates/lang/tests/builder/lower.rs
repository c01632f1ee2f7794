//! The front end of the toy language.

use std::sync::atomic::AtomicBool;

use floatproof_ir::{FailureKind, Program, Scalar, Span};
use floatproof_lang::builder::{
    self, Builder, Cell, Finished, Flow, Frontend, Left, Place, Target, Term,
};
use floatproof_lang::{Header, Results};
use floatproof_num::{Comparison, Context, Op};

use crate::toy::{BITS, Condition, Expr, Statement};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag {
    None,
    Integer,
    Truth,
    List,
}

impl builder::Tag for Tag {
    fn name(&self) -> String {
        format!("{self:?}")
    }
}

pub type Value = builder::Value<Tag>;

struct Toy<'c> {
    builder: Builder<'c, Tag>,
    variables: Vec<Cell>,
    /// Where `break` and `continue` go.
    loops: Vec<(Target, Target)>,
    handlers: Vec<Target>,
}

impl<'c> Frontend<'c> for Toy<'c> {
    type Tag = Tag;

    fn builder(&mut self) -> &mut Builder<'c, Tag> {
        &mut self.builder
    }
}

pub fn header(is_property: bool) -> Header {
    Header { name: "toy".into(), span: Span::default(), is_property, is_public: true }
}

pub fn lower(source: &[Statement], is_property: bool, results: Results) -> (Program, Finished) {
    let (cancel, mut program) = (AtomicBool::new(false), Program::default());
    let (variables, loops, handlers) = Default::default();
    let mut toy = Toy { builder: Builder::new(&cancel), variables, loops, handlers };
    let [x, y] = ["x", "y"].map(|name| toy.builder.input(name, Scalar::Number(Context::INTEGER)));
    let [x, y, one] = [x, y, toy.builder.integer(1)].map(|term| Value::Scalar(Tag::Integer, term));
    for value in [x.clone(), y.clone(), toy.list([x.clone(), y]), toy.list([one, x])] {
        toy.variables.push(toy.builder.local(value));
    }
    let outcome = toy.call(0, &[], |toy, end| {
        toy.block(source, end)?;
        let variables: Vec<_> = toy.variables.iter().map(|&cell| toy.builder.load(cell)).collect();
        Ok(toy.list(variables))
    });
    let finished = toy.finish(&header(is_property), outcome, results, &mut program);
    (program, finished)
}

impl Toy<'_> {
    fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Reference(Tag::List, self.builder.allocate(Value::record(Tag::List, items)))
    }

    fn throw(&mut self, kind: fn(String) -> FailureKind) -> Left {
        match self.handlers.last() {
            Some(&handler) => self.builder.jump(handler, Value::Unset),
            None => self.builder.fail(kind("Error".into())),
        }
    }

    fn block(&mut self, block: &[Statement], end: Target) -> Flow<Value> {
        block.iter().try_fold(Value::Unset, |_, it| self.statement(it, end).map(|()| Value::Unset))
    }

    fn statement(&mut self, statement: &Statement, end: Target) -> Flow<()> {
        match statement {
            Statement::Set(variable, value) => {
                let value = self.expr(value)?;
                self.builder.store(self.variables[*variable], value);
            }
            Statement::SetElement([list, position, value]) => {
                let (position, value) = (self.integer(position)?, self.expr(value)?);
                self.at(list, position, |toy, place| {
                    toy.builder.write(place, &value).map(|()| Value::Unset)
                })?;
            }
            Statement::Append(list, item) => {
                let item = self.expr(item)?;
                self.with_items(list, |toy, cell, items| {
                    let items = items.iter().chain([&item]).cloned();
                    toy.builder.store(cell, Value::record(Tag::List, items));
                    Ok(Value::Unset)
                })?;
            }
            Statement::If(when, yes, no) => {
                let holds = self.holds(when)?;
                self.branch(holds, |toy, holds| toy.block(if holds { yes } else { no }, end))?;
            }
            Statement::Times(count, body) => self.times(count, body, end)?,
            Statement::Break | Statement::Continue => {
                if let Some(&(done, next)) = self.loops.last() {
                    let target = if matches!(statement, Statement::Break) { done } else { next };
                    return Err(self.builder.jump(target, Value::Unset));
                }
            }
            Statement::Return(value) => {
                let value = self.expr(value)?;
                return Err(self.builder.jump(end, value));
            }
            Statement::Raise => return Err(self.throw(FailureKind::Raised)),
            Statement::Try(body, handler) => self.attempt(body, handler, end)?,
            Statement::Assert(condition) => {
                let holds = self.holds(condition)?;
                self.builder.assert(holds)?;
            }
        }
        Ok(())
    }

    fn attempt(&mut self, body: &[Statement], handler: &[Statement], end: Target) -> Flow<()> {
        let whole = self.scope(|toy, after| {
            toy.scope(|toy, caught| {
                toy.handlers.push(caught);
                let outcome = toy.block(body, end);
                toy.handlers.pop();
                outcome.and_then(|value| Err(toy.builder.jump(after, value)))
            })?;
            toy.block(handler, end)
        });
        whole.map(drop)
    }

    fn times(&mut self, count: &Expr, body: &[Statement], end: Target) -> Flow<()> {
        let count = self.integer(count)?;
        let left = self.builder.local(Value::Scalar(Tag::Integer, count));
        let whole = self.repeat(|toy, done| {
            let count = toy.builder.load(left).term().expect("a count");
            let one = toy.builder.integer(1);
            let goes_on = toy.builder.compare(Comparison::GreaterEqual, count, one);
            toy.continue_while(goes_on, done)?;
            let count = toy.builder.apply(Op::Sub, Context::INTEGER, &[count, one]);
            toy.builder.store(left, Value::Scalar(Tag::Integer, count));
            let trip = toy.scope(|toy, next| {
                toy.loops.push((done, next));
                let outcome = toy.block(body, end);
                toy.loops.pop();
                outcome
            });
            trip.map(drop)
        });
        whole.map(drop)
    }

    fn holds(&mut self, condition: &Condition) -> Flow<Term> {
        let truth = |term| Value::Scalar(Tag::Truth, term);
        let value = match condition {
            Condition::Less(a, b) => {
                let (a, b) = (self.integer(a)?, self.integer(b)?);
                truth(self.builder.compare(Comparison::Less, a, b))
            }
            Condition::IsNothing(value) => {
                let value = self.expr(value)?;
                self.split(&value, |_, it| Ok(truth(Term::truth(it.tag() == Some(&Tag::None)))))?
            }
            Condition::Both(both) => {
                let first = self.holds(&both[0])?;
                self.branch(first, |toy, holds| match holds {
                    true => toy.holds(&both[1]).map(truth),
                    false => Ok(truth(Term::FALSE)),
                })?
            }
            Condition::Not(inner) => self.holds(inner).map(|it| truth(self.builder.not(it)))?,
        };
        Ok(value.term().expect("a truth value"))
    }

    fn integer(&mut self, expr: &Expr) -> Flow<Term> {
        let value = self.expr(expr)?;
        let value = self.split(&value, |toy, value| match value {
            Value::Scalar(..) => Ok(value.clone()),
            _ => Err(toy.throw(FailureKind::Exception)),
        })?;
        Ok(value.term().expect("an integer"))
    }

    fn with_items(
        &mut self,
        list: &Expr,
        mut each: impl FnMut(&mut Self, Cell, &[Value]) -> Flow<Value>,
    ) -> Flow<Value> {
        let list = self.expr(list)?;
        self.split(&list, |toy, list| {
            let &Value::Reference(_, cell) = list else {
                return Err(toy.throw(FailureKind::Exception));
            };
            let contents = toy.builder.load(cell);
            toy.split(&contents, |toy, contents| each(toy, cell, contents.parts()))
        })
    }

    fn at(
        &mut self,
        list: &Expr,
        position: Term,
        mut each: impl FnMut(&mut Self, &Place) -> Flow<Value>,
    ) -> Flow<Value> {
        self.with_items(list, |toy, cell, items| {
            let length = toy.builder.integer(items.len() as i64);
            let is_within = toy.builder.compare(Comparison::Less, position, length);
            toy.guard(is_within, |toy| toy.throw(FailureKind::Exception))?;
            each(toy, &Place::from(cell).part(position))
        })
    }

    fn expr(&mut self, expr: &Expr) -> Flow<Value> {
        self.builder.charge(1)?;
        Ok(match expr {
            Expr::Nothing => Value::Atom(Tag::None),
            Expr::Integer(value) => Value::Scalar(Tag::Integer, self.builder.integer(*value)),
            Expr::Variable(variable) => self.builder.load(self.variables[*variable]),
            Expr::Sum(pair) => {
                let operands = [self.integer(&pair[0])?, self.integer(&pair[1])?];
                let sum = self.builder.apply(Op::Add, Context::INTEGER, &operands);
                Value::Scalar(Tag::Integer, self.builder.wrap(sum, BITS, false))
            }
            Expr::List(pair) => {
                let items = [self.expr(&pair[0])?, self.expr(&pair[1])?];
                self.list(items)
            }
            Expr::Element(pair) => {
                let position = self.integer(&pair[1])?;
                self.at(&pair[0], position, |toy, place| toy.builder.read(place))?
            }
        })
    }
}
