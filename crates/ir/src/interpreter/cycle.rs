//! Notices a loop that comes back to a state in which it has been, and so never ends.

use std::collections::BTreeSet;

use floatproof_num::Op;

use super::Limit;
use super::machine::{Flow, Machine, limit};
use super::trace::Carrier;
use crate::{Expr, ExprKind, Slot, Span, Value, walk::push_children};

/// Most loops end before this pass, and are never looked at.
const FIRST_CHECKPOINT: u64 = 16;

/// Brent's method: each state is compared with the one at the last pass that was a power of two.
pub(super) struct Watch<N> {
    passes: u64,
    checkpoint: Option<Vec<(Slot, Value<N>)>>,
}

impl<N> Default for Watch<N> {
    fn default() -> Self {
        Self { passes: 0, checkpoint: None }
    }
}

impl<N: Carrier> Machine<'_, '_, N> {
    /// Called after each pass of a loop. What a pass does to the steering variables, and whether
    /// it is the last, depends on those variables alone. So if they repeat, no pass is the last.
    pub fn watch(&self, watch: &mut Watch<N>, parts: [&Expr; 2], span: Span) -> Flow<(), N> {
        let now = |slot: Slot| self.frame.get(slot.0 as usize).unwrap_or(&Value::Unit);
        if let Some(then) = &watch.checkpoint
            && then.iter().all(|(slot, value)| certainly_same(value, now(*slot)))
        {
            return Err(limit(Limit::Endless, span));
        }
        watch.passes += 1;
        if watch.passes >= FIRST_CHECKPOINT && watch.passes.is_power_of_two() {
            let slots = steering(parts).into_iter();
            watch.checkpoint = Some(slots.map(|slot| (slot, now(slot).clone())).collect());
        }
        Ok(())
    }
}

/// Two real numbers with one enclosure may still differ.
fn certainly_same<N: Carrier>(a: &Value<N>, b: &Value<N>) -> bool {
    let same = |pair: (&Value<N>, &Value<N>)| match pair {
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.number(), b.number());
            a == b && (a.as_f64().is_some() || a.as_rational().is_some())
        }
        (Value::Bool(a), Value::Bool(b)) => a == b,
        pair => matches!(pair, (Value::Unit, Value::Unit)),
    };
    a.shape() == b.shape() && a.scalars().iter().zip(b.scalars()).all(same)
}

/// The variables that can affect the course of a loop. It leaves out only those that go into
/// nothing but arithmetic on each other, as a count of the passes does.
fn steering(parts: [&Expr; 2]) -> BTreeSet<Slot> {
    let (mut pending, mut stores) = (parts.to_vec(), Vec::new());
    let mut slots = BTreeSet::new();
    loop {
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Variable(slot) => _ = slots.insert(*slot),
                ExprKind::Assign(all) => all.iter().for_each(|store| match &store.1 {
                    value if always_succeeds(value) => stores.push(store),
                    value => pending.push(value),
                }),
                _ => push_children(expr, &mut pending),
            }
        }
        let wanted = stores.extract_if(.., |(slot, _)| slots.contains(slot));
        pending.extend(wanted.map(|(_, value)| value));
        if pending.is_empty() {
            return slots;
        }
    }
}

fn always_succeeds(value: &Expr) -> bool {
    let mut succeeds = true;
    value.walk(&mut |expr| {
        succeeds &= match &expr.kind {
            ExprKind::Variable(_) | ExprKind::Literal(..) => true,
            // Whatever else goes into an integer might not be one.
            ExprKind::Apply(op, context, _) => {
                context.format().is_some() || matches!(op, Op::Add | Op::Sub | Op::Mul)
            }
            _ => false,
        }
    });
    succeeds
}
