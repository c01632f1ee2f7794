//! Operations on integers of any size that the IR has no operator for.
//!
//! Those that need a loop take the language's tag for an integer.

use floatproof_num::{Context, Op, power_of_two};

use super::{Builder, Expression, Flow, Frontend, Operand, Tag, Term, Value};

const INTEGER: Context = Context::INTEGER;

impl<T: Tag> Builder<'_, T> {
    /// Runs a loop over integers. `rule` gives the condition for another trip, and the state
    /// after that trip.
    pub fn iterate<const N: usize>(
        &mut self,
        tag: &T,
        start: [Expression; N],
        rule: impl Fn([Term; N]) -> (Expression, [Expression; N]),
    ) -> Flow<[Term; N]> {
        let pack = |this: &mut Self, state: [Expression; N]| {
            let state = state.map(|it| Value::Scalar(tag.clone(), this.evaluate(INTEGER, it)));
            Value::record(tag.clone(), state)
        };
        let unpack = |state: Value<T>| {
            std::array::from_fn(|at| state.parts()[at].term().expect("an integer"))
        };
        let first = pack(self, start);
        let cell = self.local(first);
        self.repeat(|this, done| {
            let (goes_on, next) = rule(unpack(this.load(cell)));
            let goes_on = this.evaluate(INTEGER, goes_on);
            this.continue_while(goes_on, done)?;
            let next = pack(this, next);
            this.store(cell, next);
            Ok(())
        })?;
        Ok(unpack(self.load(cell)))
    }

    /// The bits that two integers share, in two's complement. With it, `a | b` is `a + b - and`,
    /// and `a ^ b` is `a + b - 2 * and`.
    pub fn bitwise_and(&mut self, tag: &T, a: Term, b: Term) -> Flow<Term> {
        let mask = |term| i128::try_from(self.known(term)?.as_rational()?.numerator()).ok();
        if let Some((value, mask)) = mask(b).map(|it| (a, it)).or(mask(a).map(|it| (b, it))) {
            return Ok(self.masked(value, mask));
        }
        let start = [a.into(), b.into(), 1.0.into(), 0.0.into()];
        let [a, b, weight, sum] = self.iterate(tag, start, |[a, b, weight, sum]| {
            let sum = sum + a.floor_remainder(2.0) * b.floor_remainder(2.0) * weight;
            let next = [a.floor_quotient(2.0), b.floor_quotient(2.0), weight * 2.0, sum];
            (a.above(0.0) | a.below(-1.0), next)
        })?;
        // What is left of `a` is all zeros or all ones.
        Ok(self.evaluate(INTEGER, sum - a * b * weight))
    }

    /// Adds up the field under each run of ones.
    fn masked(&mut self, value: Term, mask: i128) -> Term {
        if mask < 0 {
            let cleared = self.masked(value, !mask);
            return self.evaluate(INTEGER, value - cleared);
        }
        let (mut rest, mut fields) = (mask, Vec::new());
        while rest != 0 {
            let low = rest.trailing_zeros();
            let width = (rest >> low).trailing_ones();
            rest = (rest >> (low + width)) << (low + width);
            let (weight, size) = (power_of_two(low as i32), power_of_two(width as i32));
            let shifted = if low == 0 { value.into() } else { value.floor_quotient(weight) };
            let field = self.evaluate(INTEGER, shifted).floor_remainder(size);
            fields.push(if low == 0 { field } else { field * weight });
        }
        let sum = fields.into_iter().reduce(|sum, field| sum + field);
        self.evaluate(INTEGER, sum.unwrap_or(0.0.into()))
    }

    /// An integer to a power that is not negative. A small power is a product, which proofs and
    /// the sampler handle best.
    pub fn integer_power(&mut self, base: Term, exponent: Term) -> Term {
        let power = match self.known_integer(exponent) {
            Some(count @ 1..=16) => (1..count).fold(base.into(), |it: Expression, _| it * base),
            _ => base.apply_with(Op::Pow, exponent).within(Context::REAL).apply(Op::Floor),
        };
        let is_known = self.known(base).is_some() && self.known(exponent).is_some();
        self.evaluate(INTEGER, if is_known { base.apply_with(Op::Pow, exponent) } else { power })
    }
}
