//! Turns the statements that the builder writes into the expressions that FPCore has.
//!
//! Every statement runs, in order, beside a truth value that says whether the real run gets there.
//! An exit makes that false until its scope ends.

mod loops;
mod operations;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use floatproof_ir::{Expr, ExprKind, Function, Scalar, Slot};
use floatproof_num::{Comparison, Constant, Context, Literal};

use self::operations::{both, either, expr, integer, is_partial, is_set, not};
use self::operations::{select, standard, truth, variable};

/// The function itself if it has no scope, as one that was read from FPCore.
pub fn functional(function: &Function) -> Cow<'_, Function> {
    let mut has_scope = false;
    function.body.walk(&mut |expr| has_scope |= matches!(expr.kind, ExprKind::Scope(..)));
    if !has_scope {
        return Cow::Borrowed(function);
    }
    let mut new = function.clone();
    let precondition = function
        .precondition
        .iter()
        .map(|own| Flattener::new(function, &mut new.slots).precondition(own));
    let mut conditions: Vec<_> = precondition.collect();
    new.body = Flattener::new(function, &mut new.slots).body();
    for parameter in new.parameters.iter_mut().filter(|it| it.scalar == Scalar::Bool) {
        parameter.scalar = Scalar::Number(Context::INTEGER);
        let chain = vec![integer(0), variable(parameter.slot), integer(1)];
        conditions.insert(0, expr(ExprKind::Compare(Comparison::LessEqual, chain)));
    }
    for (_, value) in &mut new.example {
        if let ExprKind::Bool(truth) = value.kind {
            *value = integer(truth.into());
        }
    }
    new.precondition =
        if conditions.len() > 1 { Some(expr(ExprKind::And(conditions))) } else { conditions.pop() };
    Cow::Owned(new)
}

/// What has a value at each point: a variable, or whether some jump has been taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Variable(Slot),
    Exit(u32),
    Failure,
    /// The precondition has ended with true.
    Covered,
}

struct Flattener<'a> {
    function: &'a Function,
    slots: &'a mut Vec<String>,
    truths: BTreeSet<Slot>,
    /// How often each variable is read.
    reads: BTreeMap<Slot, usize>,
    steps: Vec<Expr>,
    /// These two are constants or variables.
    values: BTreeMap<Key, Expr>,
    is_live: Expr,
    /// The jumps so far, but for those whose scope has ended. `None` ends a run with no record.
    jumps: Vec<Option<Key>>,
}

impl<'a> Flattener<'a> {
    fn new(function: &'a Function, slots: &'a mut Vec<String>) -> Self {
        let (truths, reads, steps, values, jumps) = Default::default();
        let mut this =
            Self { function, slots, truths, reads, steps, values, is_live: truth(true), jumps };
        for parameter in &function.parameters {
            let (mut value, is_truth) =
                (variable(parameter.slot), parameter.scalar == Scalar::Bool);
            if is_truth {
                this.truths.insert(parameter.slot);
                value = is_set(value);
            }
            this.values.insert(Key::Variable(parameter.slot), value);
        }
        this
    }

    /// Ranges come before the function's own conditions, and are expressions already.
    fn precondition(&mut self, code: &Expr) -> Expr {
        match &code.kind {
            ExprKind::And(parts) => {
                expr(ExprKind::And(parts.iter().map(|part| self.precondition(part)).collect()))
            }
            ExprKind::Scope(..) => {
                self.run(code, code);
                let is_covered = self.get(Key::Covered);
                self.finish(is_covered)
            }
            _ => code.clone(),
        }
    }

    /// A body is a scope, and then its result if it has one.
    fn body(mut self) -> Expr {
        let (function, parts) = (self.function, self.function.body.parts());
        self.run(&function.body, parts[0]);
        let has_failed = self.get(Key::Failure);
        let nan = || {
            expr(ExprKind::Literal(Box::new(Literal::Constant(Constant::Nan)), Context::BINARY64))
        };
        let unless_failed = |value| select(has_failed.clone(), nan(), value);
        let result = match parts.get(1).map(|result| (self.value(result).kind, result)) {
            _ if function.is_property => not(has_failed.clone()),
            Some((ExprKind::Array(all), _)) => {
                expr(ExprKind::Array(all.into_iter().map(unless_failed).collect()))
            }
            Some((kind, result)) if self.is_truth(result) => expr(kind),
            Some((kind, _)) => unless_failed(expr(kind)),
            None => nan(),
        };
        self.finish(result)
    }

    fn run(&mut self, whole: &Expr, scope: &Expr) {
        self.reads = reads(whole);
        // A variable may be copied, before it is set, from one that is set later in the text.
        for _ in 0..2 {
            in_order(whole, &mut |part| {
                for (slot, value) in super::stores(part) {
                    self.truths.extend(self.is_truth(value).then_some(*slot));
                }
            });
        }
        self.statement(scope);
    }

    fn finish(&mut self, value: Expr) -> Expr {
        let mut needed: BTreeSet<_> = reads(&value).into_keys().collect();
        let mut steps = vec![value];
        for step in std::mem::take(&mut self.steps).into_iter().rev() {
            if super::stores(&step).first().is_none_or(|(slot, _)| needed.contains(slot)) {
                needed.extend(reads(&step).into_keys());
                steps.push(step);
            }
        }
        steps.reverse();
        expr(ExprKind::Block(steps))
    }

    fn is_truth(&self, value: &Expr) -> bool {
        use ExprKind::*;
        match &value.kind {
            Bool(_) | Compare(..) | Test(..) | Not(_) | And(_) | Or(_) => true,
            Variable(slot) => self.truths.contains(slot),
            If(parts) => self.is_truth(&parts[1]),
            _ => false,
        }
    }

    fn holds_truth(&self, key: Key) -> bool {
        !matches!(key, Key::Variable(slot) if !self.truths.contains(&slot))
    }

    /// What is not set is false or zero.
    fn get(&self, key: Key) -> Expr {
        let unset = || if self.holds_truth(key) { truth(false) } else { integer(0) };
        self.values.get(&key).cloned().unwrap_or_else(unset)
    }

    fn value(&self, code: &Expr) -> Expr {
        let mut code = code.clone();
        code.rewrite(&mut |part| match part.kind {
            ExprKind::Variable(slot) => *part = self.get(Key::Variable(slot)),
            _ => standard(part),
        });
        code
    }

    fn bind(&mut self, value: Expr) -> Expr {
        if matches!(value.kind, ExprKind::Bool(_) | ExprKind::Literal(..) | ExprKind::Variable(_)) {
            return value;
        }
        let slot = self.fresh();
        self.steps.push(expr(ExprKind::Assign(vec![(slot, value)])));
        variable(slot)
    }

    fn fresh(&mut self) -> Slot {
        self.slots.push(format!("t{}", self.slots.len() - self.function.slots.len() + 1));
        Slot(self.slots.len() as u32 - 1)
    }

    fn statement(&mut self, statement: &Expr) {
        let (before, jumps) = (self.is_live.clone(), self.jumps.len());
        match &statement.kind {
            ExprKind::Block(parts) => parts.iter().for_each(|part| self.statement(part)),
            ExprKind::Assign(stores) => self.assign(stores),
            ExprKind::If(parts) => {
                let condition = self.value(&parts[0]);
                let [yes, no] = [(condition.clone(), &parts[1]), (not(condition), &parts[2])].map(
                    |(holds, branch)| {
                        self.is_live = self.bind(both(before.clone(), holds));
                        self.statement(branch);
                        self.is_live.clone()
                    },
                );
                self.is_live = self.bind(either(yes, no));
            }
            ExprKind::Scope(label, body) => {
                let key = Key::Exit(label.0);
                self.statement(body);
                self.is_live = self.bind(either(self.is_live.clone(), self.get(key)));
                self.values.remove(&key);
                let own = self.jumps.split_off(jumps);
                self.jumps.extend(own.into_iter().filter(|jump| *jump != Some(key)));
            }
            ExprKind::While { body, .. } => return self.repeat(body),
            ExprKind::Assert(holds) => {
                let holds = self.value(holds);
                self.is_live = both(before.clone(), not(holds.clone()));
                self.jump(Some(Key::Failure));
                self.is_live = self.bind(both(before.clone(), holds));
            }
            _ => self.jump(jump_of(statement)),
        }
        if self.jumps.len() == jumps {
            self.is_live = before;
        }
    }

    fn jump(&mut self, key: Option<Key>) {
        let is_taken = std::mem::replace(&mut self.is_live, truth(false));
        if let Some(key) = key {
            let so_far = self.bind(either(self.get(key), is_taken));
            self.values.insert(key, so_far);
        }
        self.jumps.push(key);
    }

    /// A variable that is not set yet may take any value on a run that does not get here.
    fn assign(&mut self, stores: &[(Slot, Expr)]) {
        let new = |(slot, code): &(Slot, Expr)| {
            let (key, value) = (Key::Variable(*slot), self.value(code));
            let is_guarded = self.values.contains_key(&key) || is_partial(&value);
            (
                key,
                if is_guarded { select(self.is_live.clone(), value, self.get(key)) } else { value },
            )
        };
        for (key, value) in stores.iter().map(new).collect::<Vec<_>>() {
            let value = self.bind(value);
            self.values.insert(key, value);
        }
    }
}

/// The record that a statement leaves, if it is a jump.
fn jump_of(statement: &Expr) -> Option<Key> {
    match &statement.kind {
        ExprKind::Exit(label, value) => match value.kind {
            ExprKind::Bool(answer) => answer.then_some(Key::Covered),
            _ => Some(Key::Exit(label.0)),
        },
        ExprKind::Fail(_) => Some(Key::Failure),
        _ => None,
    }
}

/// Visits from left to right, and each expression after its parts.
fn in_order(code: &Expr, visit: &mut impl FnMut(&Expr)) {
    code.parts().into_iter().for_each(|part| in_order(part, visit));
    visit(code);
}

fn reads(code: &Expr) -> BTreeMap<Slot, usize> {
    let mut counts = BTreeMap::new();
    code.walk(&mut |part| {
        if let ExprKind::Variable(slot) = part.kind {
            *counts.entry(slot).or_default() += 1;
        }
    });
    counts
}
