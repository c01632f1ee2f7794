//! Which variables may still be read where paths join, so that temporaries are never merged, nor
//! carried round a loop.
//!
//! Control only moves forward in the text, but for the back edges of loops. So a variable is dead
//! past its last read, unless a trip of a loop around that read may read it before setting it.

use floatproof_ir::{Expr, ExprKind, Label, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::Rule;

/// A place in a function's text, counted from its end.
type Place = u32;

/// The end of a branch, a connective, a scope or a loop.
#[derive(Clone, Copy)]
pub struct Join {
    place: Place,
    slots: (usize, usize),
}

#[derive(Default)]
pub struct Liveness {
    /// The last place at which each variable is needed.
    ends: FxHashMap<Slot, Place>,
    /// By the address of the expression.
    joins: FxHashMap<usize, Join>,
    slots: Vec<Slot>,
}

impl Liveness {
    pub fn new(body: &Expr) -> Self {
        let mut pass = Pass::default();
        pass.visit(body, &mut FxHashSet::default());
        let mut liveness = Self { ends: pass.ends, ..Self::default() };
        let (mut open, mut stored) = (Vec::new(), Vec::new());
        for event in pass.events {
            match event {
                Event::Store(slot) => stored.push(slot),
                Event::Open => open.push(stored.len()),
                Event::Close(address, place) => {
                    let own = stored.split_off(open.pop().expect("an open join"));
                    stored.extend(liveness.add_join(address, place, own));
                }
            }
        }
        liveness
    }

    fn add_join(&mut self, address: usize, place: Place, mut stored: Vec<Slot>) -> Vec<Slot> {
        let mut join = Join { place, slots: (self.slots.len(), 0) };
        stored.retain(|&slot| self.is_needed(slot, join));
        stored.sort_unstable();
        stored.dedup();
        self.slots.extend(&stored);
        join.slots.1 = self.slots.len();
        self.joins.insert(address, join);
        stored
    }

    pub fn join(&self, expr: &Expr) -> Join {
        self.joins[&std::ptr::from_ref(expr).addr()]
    }

    /// The variables that may be set on the way to a join, and are needed there.
    pub fn changed(&self, join: Join) -> &[Slot] {
        &self.slots[join.slots.0..join.slots.1]
    }

    /// Whether a variable may be read after a join, or in the next trip if it ends a loop.
    pub fn is_needed(&self, slot: Slot, join: Join) -> bool {
        self.ends.get(&slot).is_some_and(|&end| end <= join.place)
    }
}

enum Event {
    Open,
    Store(Slot),
    Close(usize, Place),
}

/// The variables that the rest of a trip may read before it sets them. Empty outside loops.
type Exposed = FxHashSet<Slot>;

/// Walks a function backwards.
#[derive(Default)]
struct Pass {
    place: Place,
    ends: FxHashMap<Slot, Place>,
    events: Vec<Event>,
    scopes: Vec<(Label, Exposed)>,
    loops: usize,
}

impl Pass {
    fn visit(&mut self, expr: &Expr, exposed: &mut Exposed) {
        match &expr.kind {
            ExprKind::Variable(slot) => {
                self.ends.entry(*slot).or_insert(self.place);
                exposed.extend((self.loops > 0).then_some(*slot));
            }
            ExprKind::Assign(stores) => {
                self.store(stores, exposed);
                self.visit_values(stores, exposed);
            }
            ExprKind::If(parts) => {
                self.joined(expr, |pass, _| {
                    let mut otherwise = exposed.clone();
                    pass.visit(&parts[2], &mut otherwise);
                    pass.visit(&parts[1], exposed);
                    exposed.extend(otherwise);
                });
                self.visit(&parts[0], exposed);
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => self.joined(expr, |pass, _| {
                let after = exposed.clone();
                for operand in operands.iter().rev() {
                    exposed.extend(&after);
                    pass.visit(operand, exposed);
                }
            }),
            ExprKind::Scope(label, body) => self.joined(expr, |pass, _| {
                pass.scopes.push((*label, exposed.clone()));
                pass.visit(body, exposed);
                pass.scopes.pop();
            }),
            ExprKind::Exit(label, value) => {
                let scope = self.scopes.iter().rfind(|(own, _)| own == label);
                *exposed = scope.map(|(_, after)| after.clone()).unwrap_or_default();
                self.visit(value, exposed);
            }
            ExprKind::While { condition, body } => {
                self.visit_loop(expr, Some(condition), &[], body, exposed)
            }
            ExprKind::For { indices, body, .. } => {
                self.visit_loop(expr, None, indices, body, exposed);
                self.visit_values(indices, exposed);
            }
            ExprKind::Fail(_) | ExprKind::Unknown(_) => exposed.clear(),
            _ => expr.parts().into_iter().rev().for_each(|part| self.visit(part, exposed)),
        }
    }

    fn visit_loop(
        &mut self,
        expr: &Expr,
        condition: Option<&Expr>,
        indices: &[(Slot, Expr)],
        body: &Expr,
        exposed: &mut Exposed,
    ) {
        self.joined(expr, |pass, place| {
            let after = std::mem::take(exposed);
            pass.loops += 1;
            pass.visit(body, exposed);
            pass.store(indices, exposed);
            exposed.extend(after);
            condition.inspect(|condition| pass.visit(condition, exposed));
            pass.loops -= 1;
            for slot in exposed.iter().filter(|_| !Rule::NextTrip.is_broken()) {
                pass.ends.entry(*slot).and_modify(|end| *end = place.min(*end));
            }
        });
        if self.loops == 0 {
            *exposed = Exposed::default();
        }
    }

    fn visit_values(&mut self, stores: &[(Slot, Expr)], exposed: &mut Exposed) {
        stores.iter().rev().for_each(|(_, value)| self.visit(value, exposed));
    }

    fn store(&mut self, stores: &[(Slot, Expr)], exposed: &mut Exposed) {
        for (slot, _) in stores {
            exposed.remove(slot);
            self.events.push(Event::Store(*slot));
        }
    }

    /// A join has a place of its own, between what follows it and what is inside it.
    fn joined(&mut self, expr: &Expr, inside: impl FnOnce(&mut Self, Place)) {
        let place = self.place + 1;
        self.place += 2;
        self.events.push(Event::Open);
        inside(self, place);
        self.events.push(Event::Close(std::ptr::from_ref(expr).addr(), place));
    }
}
