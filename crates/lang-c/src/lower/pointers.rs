//! Pointers: each is a place, and an offset within the array that it points into.

use std::sync::Arc;

use floatproof_lang::builder::Frontend;
use floatproof_lang::builder::{Expression, Flow, Left, Operand, Place, Term};
use floatproof_num::{Comparison, Context, Op};

use super::Lowerer;
use super::tag::{Beyond, Extent, Tag, Value};
use crate::types::{Kind, Type};

#[derive(Clone)]
pub(super) struct Pointer {
    /// The array, or else the single object.
    pub base: Place,
    pub offset: Term,
    pub extent: Extent,
}

impl Pointer {
    pub fn of(value: &Value) -> Option<Self> {
        let Value::Record(Tag::Pointer(extent), parts) = value else { return None };
        let [Value::Reference(_, cell), path @ .., offset] = &parts[..] else { return None };
        let base = Place { cell: *cell, path: path.iter().filter_map(Value::term).collect() };
        Some(Self { base, offset: offset.term()?, extent: Extent::clone(extent) })
    }

    pub fn value(self) -> Value {
        let terms = self.base.path.into_iter().chain([self.offset]);
        let terms = terms.map(|term| Value::Scalar(Tag::Object, term));
        let object = Value::Reference(Tag::Object, self.base.cell);
        Value::record(Tag::Pointer(Arc::new(self.extent)), std::iter::once(object).chain(terms))
    }
}

impl Lowerer<'_> {
    pub(super) fn pointer_to(&mut self, base: Place, extent: Extent) -> Value {
        Pointer { base, offset: self.b.integer(0), extent }.value()
    }

    /// A value that is no choice, as a pointer to objects of some type.
    pub(super) fn pointer(&mut self, value: &Value, pointee: Option<&Type>) -> Flow<Pointer> {
        match (Pointer::of(value), value.tag()) {
            (Some(pointer), _) if pointee.is_none_or(|it| *it == pointer.extent.pointee) => {
                Ok(pointer)
            }
            (Some(_), _) => {
                self.unmodelled("the use of an object through a pointer to another type")
            }
            (_, Some(Tag::Null)) => Err(self.undefined("a null pointer is used")),
            (_, Some(Tag::Opaque(what))) => self.unmodelled(what),
            _ => self.unmodelled("what this pointer points to"),
        }
    }

    /// The object that a pointer points to, once its offset is known to be within bounds.
    pub(super) fn target(&mut self, Pointer { base, offset, extent }: Pointer) -> Flow<Place> {
        if self.expired.contains(&base.cell) {
            return Err(self.b.unknown("a pointer outlives the variable that it points to"));
        }
        if let Value::Atom(Tag::Opaque(what)) = self.b.load(base.cell)
            && extent.length.is_some()
        {
            return self.unmodelled(what);
        }
        let length = extent.length.unwrap_or(1) as f64;
        let is_within =
            self.b.evaluate(Context::INTEGER, offset.at_least(0.0) & offset.below(length));
        self.guard(is_within, |this| match extent.beyond {
            Beyond::Undefined => this.undefined("an index is out of bounds"),
            beyond => this.strayed(beyond),
        })?;
        Ok(if extent.length.is_some() { base.part(offset) } else { base })
    }

    /// A pointer may go just past the end of its array, and no further. To move it on is undefined,
    /// but no run shows that, so it is unknown and no failure.
    pub(super) fn require_in_reach(
        &mut self,
        Pointer { offset, extent, .. }: &Pointer,
    ) -> Flow<()> {
        let length = extent.length.unwrap_or(1) as f64;
        let is_within =
            self.b.evaluate(Context::INTEGER, offset.at_least(0.0) & offset.at_most(length));
        self.guard(is_within, |this| this.strayed(extent.beyond))
    }

    fn strayed(&mut self, beyond: Beyond) -> Left {
        self.notes.has_overrun |= beyond == Beyond::Guess;
        self.b.unknown(match beyond {
            Beyond::Undefined => "a pointer is moved out of its array, which C leaves undefined",
            Beyond::Neighbour => "a pointer leaves its object, which is not modelled",
            Beyond::Guess => "the length of what a parameter points to is not known",
        })
    }

    /// Goes on only where two runs of objects, each of so many from a pointer on, share no byte.
    ///
    /// Parts of one variable overlap only if their positions meet at each level that both have.
    /// The members of a union do overlap, but just one of them holds a value.
    pub(super) fn require_apart(&mut self, runs: [(&Pointer, usize); 2], reason: &str) -> Flow<()> {
        if runs[0].0.base.cell != runs[1].0.base.cell {
            return Ok(());
        }
        let [a, b] = runs.map(|(Pointer { base, offset, extent }, count)| {
            let last = extent.length.map(|_| (*offset, count as f64));
            base.path.iter().map(|&position| (position, 1.0)).chain(last)
        });
        let apart = a.zip(b).map(|((x, m), (y, n))| (x + m).at_most(y) | (y + n).at_most(x));
        let are_apart = self.b.evaluate(Context::INTEGER, Expression::any(apart));
        self.guard(are_apart, |this| this.b.unknown(reason))
    }

    /// What a call changes through a `restrict` parameter, it must reach through no other. Each is
    /// taken to reach to the end of its array. The accesses of the call are those from `start` on.
    pub(super) fn heed_restrict(
        &mut self,
        types: &[Type],
        arguments: &[Value],
        start: usize,
    ) -> Flow<()> {
        if !types.iter().any(|ty| ty.is_restrict) {
            return Ok(());
        }
        let mut all = Vec::new();
        for (at, argument) in arguments.iter().enumerate() {
            let pointers =
                self.b.alternatives(argument).into_iter().filter_map(|it| Pointer::of(&it));
            let is_written = |it: &Pointer| self.accesses[start..].contains(&(it.base.cell, true));
            all.extend(pointers.filter(is_written).map(|pointer| (at, pointer)));
        }
        let can_write = |at: usize| types[at].adjusted().pointee().is_none_or(|it| !it.is_const);
        for (i, a) in all.iter().filter(|(at, _)| types[*at].is_restrict) {
            for (_, b) in all.iter().filter(|(j, _)| j != i && (can_write(*i) || can_write(*j))) {
                let runs = [a, b].map(|it| (it, it.extent.length.unwrap_or(1)));
                self.require_apart(runs, "a `restrict` parameter may overlap another")?;
            }
        }
        Ok(())
    }

    pub(super) fn moved(&mut self, mut pointer: Pointer, op: Op, count: Term) -> Pointer {
        pointer.offset = match (op, self.b.known_integer(pointer.offset)) {
            (Op::Add, Some(0)) => count,
            _ => self.b.apply(op, Context::INTEGER, &[pointer.offset, count]),
        };
        pointer
    }

    /// Converts to a pointer to `pointee`. A pointer to an aggregate also points to its first part.
    pub(super) fn retyped(&mut self, value: &Value, pointee: &Type) -> Flow<Value> {
        if let Some(term) = value.term() {
            let is_null = self.b.known_integer(term) == Some(0);
            return Ok(Value::Atom(if is_null { Tag::Null } else { Tag::Address }));
        }
        let Some(mut pointer) = Pointer::of(value) else { return Ok(value.clone()) };
        let outer = pointer.extent.pointee.clone();
        let is_struct = |ty: &&Type| !matches!(&ty.kind, Kind::Record(record) if record.is_union);
        let firsts = std::iter::successors(Some(&outer), |&ty| Some(ty).filter(is_struct)?.part(0));
        let firsts: Vec<_> = firsts.collect();
        let depth = firsts.iter().position(|&ty| ty == pointee).unwrap_or(0);
        for pair in firsts[..=depth].windows(2) {
            let (place, offset) = (self.target(pointer)?, self.b.integer(0));
            let (base, length) = match pair[0].kind {
                Kind::Array(_, length) => (place, length.or(Some(0))),
                _ => (place.part(offset), None),
            };
            let extent = Extent { pointee: pair[1].clone(), length, beyond: Beyond::Neighbour };
            pointer = Pointer { base, offset, extent };
        }
        Ok(pointer.value())
    }

    /// The offsets of two pointers into one array.
    pub(super) fn offsets(&mut self, a: &Value, b: &Value) -> Option<[Term; 2]> {
        let (a, b) = (Pointer::of(a)?, Pointer::of(b)?);
        let mut steps = a.base.path.iter().zip(&b.base.path);
        let is_one_array = a.base.cell == b.base.cell
            && a.base.path.len() == b.base.path.len()
            && a.extent.pointee == b.extent.pointee
            && a.extent.length.is_some() == b.extent.length.is_some()
            && steps.all(|(&x, &y)| self.b.are_alike(x, y));
        is_one_array.then_some([a.offset, b.offset])
    }

    pub(super) fn compare_pointers(
        &mut self,
        comparison: Comparison,
        a: &Value,
        b: &Value,
    ) -> Flow<Term> {
        if let Some([a, b]) = self.offsets(a, b) {
            return Ok(self.b.compare(comparison, a, b));
        }
        // A pointer just past one object may equal a pointer to another.
        let start = |value| {
            Pointer::of(value)
                .filter(|it| self.b.known_integer(it.offset) == Some(0))
                .map(|it| it.base.cell)
        };
        let are_apart = start(a).zip(start(b)).is_some_and(|(a, b)| a != b);
        let are_equal = match (a.tag(), b.tag()) {
            _ if !matches!(comparison, Comparison::Equal | Comparison::NotEqual) => None,
            (Some(Tag::Null), _) => Some(self.is_true(b)? == Term::FALSE),
            (_, Some(Tag::Null)) => Some(self.is_true(a)? == Term::FALSE),
            _ => are_apart.then_some(false),
        };
        let holds = are_equal.map(|equal| Term::truth(equal == (comparison == Comparison::Equal)));
        holds.map_or_else(|| self.unmodelled("the comparison of these pointers"), Ok)
    }
}
