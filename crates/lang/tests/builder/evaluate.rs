//! Runs a toy program directly.

use std::cell::RefCell;
use std::rc::Rc;

use crate::toy::{BITS, Condition, Expr, Statement};

#[derive(Clone)]
pub enum Datum {
    Nothing,
    Integer(i64),
    List(Rc<RefCell<Vec<Datum>>>),
}

pub enum Jump {
    Break,
    Continue,
    Return(Datum),
    /// An operation met the wrong type, or a position out of range.
    Error,
    Raise,
    Assertion,
}

pub struct Run {
    variables: Vec<Datum>,
    loops: usize,
    pub reached_assertion: bool,
}

fn list(items: Vec<Datum>) -> Datum {
    Datum::List(Rc::new(RefCell::new(items)))
}

/// Unless it returns, a program gives a list of its variables.
pub fn run(program: &[Statement], inputs: [i64; 2]) -> (Result<Datum, Jump>, Run) {
    let [x, y] = inputs.map(Datum::Integer);
    let lists = [list(vec![x.clone(), y.clone()]), list(vec![Datum::Integer(1), x.clone()])];
    let variables = [x, y].into_iter().chain(lists).collect();
    let mut run = Run { variables, loops: 0, reached_assertion: false };
    let result = match run.block(program) {
        Ok(()) => Ok(list(run.variables.clone())),
        Err(Jump::Return(value)) => Ok(value),
        Err(jump) => Err(jump),
    };
    (result, run)
}

impl Datum {
    /// `None` if it holds itself.
    pub fn written(&self, depth: usize) -> Option<String> {
        Some(match self {
            Self::Nothing => "None".into(),
            Self::Integer(value) => value.to_string(),
            Self::List(items) => {
                let (items, depth) = (items.borrow(), depth.checked_sub(1)?);
                let items = items.iter().map(|item| item.written(depth));
                format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(", "))
            }
        })
    }
}

impl Run {
    fn block(&mut self, block: &[Statement]) -> Result<(), Jump> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Jump> {
        match statement {
            Statement::Set(variable, value) => self.variables[*variable] = self.expr(value)?,
            Statement::SetElement([list, position, value]) => {
                let (position, value) = (self.integer(position)?, self.expr(value)?);
                let list = self.list(list)?;
                *list.borrow_mut().get_mut(position as usize).ok_or(Jump::Error)? = value;
            }
            Statement::Append(list, item) => {
                let item = self.expr(item)?;
                self.list(list)?.borrow_mut().push(item);
            }
            Statement::If(when, yes, no) => self.block(if self.holds(when)? { yes } else { no })?,
            Statement::Times(count, body) => self.times(self.integer(count)?, body)?,
            Statement::Break | Statement::Continue if self.loops == 0 => {}
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Return(value) => return Err(Jump::Return(self.expr(value)?)),
            Statement::Raise => return Err(Jump::Raise),
            Statement::Try(body, handler) => match self.block(body) {
                Err(Jump::Error | Jump::Raise) => self.block(handler)?,
                other => other?,
            },
            Statement::Assert(condition) => {
                let holds = self.holds(condition)?;
                self.reached_assertion = true;
                holds.then_some(()).ok_or(Jump::Assertion)?;
            }
        }
        Ok(())
    }

    fn times(&mut self, count: i64, body: &[Statement]) -> Result<(), Jump> {
        self.loops += 1;
        let result = (0..count).try_for_each(|_| match self.block(body) {
            Err(Jump::Continue) => Ok(()),
            other => other,
        });
        self.loops -= 1;
        if matches!(result, Err(Jump::Break)) { Ok(()) } else { result }
    }

    fn holds(&self, condition: &Condition) -> Result<bool, Jump> {
        Ok(match condition {
            Condition::Less(a, b) => self.integer(a)? < self.integer(b)?,
            Condition::IsNothing(value) => matches!(self.expr(value)?, Datum::Nothing),
            Condition::Both(both) => self.holds(&both[0])? && self.holds(&both[1])?,
            Condition::Not(inner) => !self.holds(inner)?,
        })
    }

    fn integer(&self, expr: &Expr) -> Result<i64, Jump> {
        if let Datum::Integer(value) = self.expr(expr)? { Ok(value) } else { Err(Jump::Error) }
    }

    fn list(&self, expr: &Expr) -> Result<Rc<RefCell<Vec<Datum>>>, Jump> {
        if let Datum::List(items) = self.expr(expr)? { Ok(items) } else { Err(Jump::Error) }
    }

    fn expr(&self, expr: &Expr) -> Result<Datum, Jump> {
        Ok(match expr {
            Expr::Nothing => Datum::Nothing,
            Expr::Integer(value) => Datum::Integer(*value),
            Expr::Variable(variable) => self.variables[*variable].clone(),
            Expr::Sum(pair) => {
                Datum::Integer((self.integer(&pair[0])? + self.integer(&pair[1])?) % (1 << BITS))
            }
            Expr::List(pair) => list(vec![self.expr(&pair[0])?, self.expr(&pair[1])?]),
            Expr::Element(pair) => {
                let position = self.integer(&pair[1])? as usize;
                self.list(&pair[0])?.borrow().get(position).ok_or(Jump::Error)?.clone()
            }
        })
    }
}
