//! A loop becomes a `while` that carries one tensor of all that outlasts a trip.

use std::collections::BTreeSet;

use floatproof_ir::{Expr, ExprKind, Slot};

use super::operations::{element, expr, integer, is_set, select, truth};
use super::{Flattener, Key, in_order, jump_of, reads};
use crate::fpcore::writer::stores;

impl Flattener<'_> {
    /// The builder's loops end only by a jump. The first element says whether to go round again.
    pub(super) fn repeat(&mut self, body: &Expr) {
        let (keys, state) = (self.carried(body), self.fresh());
        let start = self.packed(&keys);
        let (mut outer, values) = (std::mem::take(&mut self.steps), self.values.clone());
        self.unpack(state, &keys);
        self.is_live = truth(true);
        self.statement(body);
        let next = self.packed(&keys);
        let body = Box::new(expr(ExprKind::Assign(vec![(state, self.finish(next))])));
        let condition = Box::new(is_set(element(state, 0)));
        outer.extend(
            [ExprKind::Assign(vec![(state, start)]), ExprKind::While { condition, body }].map(expr),
        );
        (self.steps, self.values, self.is_live) = (outer, values, truth(false));
        self.unpack(state, &keys);
    }

    /// What a loop sets that outlasts a trip.
    fn carried(&self, body: &Expr) -> Vec<Key> {
        let (mut keys, mut read, mut set) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let (inside, mut scopes) = (reads(body), BTreeSet::new());
        in_order(body, &mut |part| {
            keys.extend(jump_of(part));
            match &part.kind {
                ExprKind::Assert(_) => drop(keys.insert(Key::Failure)),
                ExprKind::Scope(label, _) => drop(scopes.insert(Key::Exit(label.0))),
                ExprKind::Variable(slot) if !set.contains(slot) => drop(read.insert(*slot)),
                _ => set.extend(stores(part).iter().map(|(slot, _)| *slot)),
            }
        });
        let lasts = |slot: &Slot| {
            read.contains(slot)
                || inside.get(slot) != self.reads.get(slot)
                || self.values.contains_key(&Key::Variable(*slot))
        };
        keys.extend(set.into_iter().filter(lasts).map(Key::Variable));
        keys.difference(&scopes).copied().collect()
    }

    fn packed(&self, keys: &[Key]) -> Expr {
        let bit = |holds| select(holds, integer(1), integer(0));
        let each =
            |&key: &Key| if self.holds_truth(key) { bit(self.get(key)) } else { self.get(key) };
        expr(ExprKind::Array(
            [bit(self.is_live.clone())].into_iter().chain(keys.iter().map(each)).collect(),
        ))
    }

    fn unpack(&mut self, state: Slot, keys: &[Key]) {
        for (position, &key) in (1..).zip(keys) {
            let value = element(state, position);
            let value = self.bind(if self.holds_truth(key) { is_set(value) } else { value });
            self.values.insert(key, value);
        }
    }
}
