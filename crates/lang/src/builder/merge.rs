//! Joins paths: makes one value, and one state, of those that each path ended with.

use std::collections::BTreeSet;

use super::state::Arrival;
use super::term::Sort;
use super::{Builder, Flow, Left, Tag, Term, Value};

/// A merged truth value recalls at most this many facts of the one path that can have set it.
const MAX_IMPLIED: usize = 16;

/// The paths that meet at one point.
pub(super) struct Junction<'a, T> {
    pub arrivals: &'a [Arrival<T>],
    /// If there are two, the condition that is true on the first and false on the second.
    pub condition: Option<Term>,
}

/// Something for each path, or `None` where no run of that path will read it.
type Each<X> = Vec<Option<X>>;

impl<T: Tag> Builder<'_, T> {
    /// Goes on after paths that parted at the present state.
    pub(super) fn join(&mut self, junction: &Junction<'_, T>) -> Flow<Value<T>> {
        let arrivals = junction.arrivals;
        let Some(first) = arrivals.first() else { return Err(Left(())) };
        let cells: BTreeSet<_> = arrivals.iter().flat_map(|it| it.writes.keys().copied()).collect();
        for cell in cells {
            let is_new = arrivals.iter().any(|arrival| arrival.made.contains(&cell));
            let before = (!is_new).then(|| self.load(cell));
            let contents = arrivals.iter().map(|it| it.writes.get(&cell).or(before.as_ref()));
            let merged = self.merge(junction, contents.collect());
            if is_new { self.state.revive(cell, merged) } else { self.state.set(cell, merged) }
        }
        let value = self.merge(junction, arrivals.iter().map(|it| Some(&it.value)).collect());
        for (&term, &holds) in &first.facts {
            if arrivals.iter().all(|arrival| arrival.facts.get(&term) == Some(&holds)) {
                self.learn(term, holds);
            }
        }
        self.charge(0).map(|()| value)
    }

    fn merge(&mut self, junction: &Junction<'_, T>, values: Each<&Value<T>>) -> Value<T> {
        self.steps += 1 + values.len() / 4;
        let first = *values.iter().flatten().next().expect("a path with a value");
        if values.iter().flatten().all(|value| value.is(first)) {
            return first.clone();
        }
        let mut groups = self.by_shape(junction, &values);
        if groups.len() == 1 {
            let only = groups.swap_remove(0).into_iter().map(|it| it.map(|(_, value)| value));
            return self.merge_alike(junction, only.collect());
        }
        let alternative = |group: Each<(Term, &Value<T>)>| {
            let guard = |(own, value): (&Option<(Term, _)>, &Option<_>)| {
                value.map(|_| own.map_or(Term::FALSE, |(guard, _)| guard))
            };
            let guard = self.merge_terms(junction, group.iter().zip(&values).map(guard).collect());
            let alike = group.into_iter().map(|it| it.map(|(_, value)| value));
            (guard, self.merge_alike(junction, alike.collect()))
        };
        Value::Choice(groups.into_iter().map(alternative).collect())
    }

    /// For each shape among the values, the alternative of each path that has it.
    fn by_shape<'v>(
        &mut self,
        junction: &Junction<'_, T>,
        values: &[Option<&'v Value<T>>],
    ) -> Vec<Each<(Term, &'v Value<T>)>> {
        let (mut shapes, mut groups) = (Vec::<&Value<T>>::new(), Vec::new());
        for (path, (value, arrival)) in values.iter().zip(junction.arrivals).enumerate() {
            let possible = value.map(|value| self.possible(value, &arrival.facts));
            for (guard, value) in possible.into_iter().flatten() {
                self.steps += shapes.len() / 8;
                let known = shapes.iter().position(|shape| shape.has_shape_of(value));
                let position = known.unwrap_or_else(|| {
                    shapes.push(value);
                    groups.push(vec![None; values.len()]);
                    groups.len() - 1
                });
                groups[position][path] = Some((guard, value));
            }
        }
        groups
    }

    fn merge_alike(&mut self, junction: &Junction<'_, T>, values: Each<&Value<T>>) -> Value<T> {
        match *values.iter().flatten().next().expect("a path with this shape") {
            Value::Scalar(tag, _) => {
                let terms = values.iter().map(|value| value.and_then(Value::term)).collect();
                Value::Scalar(tag.clone(), self.merge_terms(junction, terms))
            }
            Value::Record(tag, parts) => {
                let part = |k| values.iter().map(|it| it.map(|it| &it.parts()[k])).collect();
                let merged = (0..parts.len()).map(|k: usize| self.merge(junction, part(k)));
                Value::record(tag.clone(), merged)
            }
            same => same.clone(),
        }
    }

    fn merge_terms(&mut self, junction: &Junction<'_, T>, terms: Each<Term>) -> Term {
        let first = *terms.iter().flatten().next().expect("a path with a term");
        match (junction.condition, &terms[..]) {
            _ if terms.iter().flatten().all(|&term| self.terms.are_same(term, first)) => first,
            (Some(condition), [Some(Term::TRUE), Some(Term::FALSE)]) => condition,
            (Some(condition), [Some(Term::FALSE), Some(Term::TRUE)]) => self.not(condition),
            _ => {
                let sort = self.common_sort(terms.iter().flatten().copied());
                let merged = self.terms.copied(sort, self.span);
                for (arrival, term) in junction.arrivals.iter().zip(&terms) {
                    term.inspect(|&term| self.code.copy(arrival.hole, merged, term));
                }
                self.steps += terms.len();
                if sort == Sort::Truth {
                    self.recall(junction, &terms, merged, false);
                    self.recall(junction, &terms, merged, true);
                }
                merged
            }
        }
    }

    /// If only one path can give `merged` the value `holds`, that value shows that it was taken.
    fn recall(
        &mut self,
        junction: &Junction<'_, T>,
        terms: &Each<Term>,
        merged: Term,
        holds: bool,
    ) {
        let paths = junction.arrivals.iter().zip(terms);
        let mut able = paths.filter(|(_, term)| **term != Some(Term::truth(!holds)));
        if let (Some((arrival, &Some(term))), None) = (able.next(), able.next()) {
            let facts = arrival.facts.iter().map(|(&term, &holds)| (term, holds)).take(MAX_IMPLIED);
            self.state.implications.insert((merged, holds), facts.chain([(term, holds)]).collect());
        }
    }
}
