//! Float arithmetic, with the sums that a compiler may fuse with a product.
//!
//! GCC fuses after it has inlined and simplified. So a product stays fusible wherever its value
//! goes, and through each operation that GCC removes or narrows.

use floatproof_lang::builder::{Flow, Frontend, Operand, Term};
use floatproof_num::{Format, Op, Test, is_power_of_two};

use super::Lowerer;
use super::tag::{Tag, Value, context};
use crate::syntax::Operator;
use crate::target::Target;

/// A float, with the factors that it is the rounded product of if a compiler may fuse them.
#[derive(Clone, Copy)]
pub(super) struct Addend(pub Term, pub Option<[Term; 2]>);

/// How a `double` came from `float`s. If it is narrowed again, a compiler may never widen them.
#[derive(Clone, Copy)]
pub(super) enum Widened {
    Value(Addend),
    Result(Operator, [Addend; 2]),
}

impl Addend {
    pub fn value(self, format: Format) -> Value {
        let float = |term| Value::Scalar(Tag::Float(format), term);
        let product = |[a, b]: [Term; 2]| [self.0, a, b].map(float);
        self.1.map_or(float(self.0), |it| Value::record(Tag::Product(format), product(it)))
    }
}

impl Lowerer<'_> {
    /// Of a value that is no choice.
    pub(super) fn addend(&mut self, value: &Value) -> Flow<Addend> {
        let factors = value.parts().iter().skip(1).filter_map(Value::term).collect::<Vec<_>>();
        Ok(Addend(self.term(value)?, factors.try_into().ok()))
    }

    pub(super) fn on_floats(
        &mut self,
        operator: Operator,
        [a, b]: [&Value; 2],
        format: Format,
        target: &Target,
    ) -> Flow<Value> {
        self.split(a, |this, a| {
            this.split(b, |this, b| {
                let operands = [this.addend(a)?, this.addend(b)?];
                let result = this.combined(operator, operands, format, target);
                if target.may_fuse
                    && format == Format::BINARY64
                    && let [Some(a), Some(b)] = operands.map(|it| this.as_single(it.0))
                {
                    this.widened.entry(result.0).or_insert(Widened::Result(operator, [a, b]));
                }
                Ok(result.value(format))
            })
        })
    }

    /// Converts between formats. One operation on `float`s rounds alike by way of `double`, which
    /// has more than twice the digits.
    pub(super) fn reformatted(
        &mut self,
        value: &Value,
        [from, to]: [Format; 2],
        target: &Target,
    ) -> Flow<Value> {
        self.split(value, |this, value| {
            let old = this.addend(value)?;
            let new = match this.widened.get(&old.0).copied().filter(|_| to == Format::BINARY32) {
                Some(Widened::Value(single)) => single,
                Some(Widened::Result(operator, both)) => this.combined(operator, both, to, target),
                None => Addend(this.cast(old.0, from, to), None),
            };
            if target.may_fuse && from == Format::BINARY32 {
                this.widened.insert(new.0, Widened::Value(old));
            }
            Ok(new.value(to))
        })
    }

    /// `DBL_MAX` and its kin are `long double` constants, and must leave no trace of that type.
    fn cast(&mut self, term: Term, from: Format, to: Format) -> Term {
        let term = self.b.apply(Op::Cast, context(to), &[term]);
        let known = self.b.known(term).filter(|_| !from.is_narrow()).cloned();
        known.map_or(term, |known| self.b.constant(known, context(to)))
    }

    /// The `float` that a `double` is known to equal.
    fn as_single(&mut self, term: Term) -> Option<Addend> {
        if let Some(Widened::Value(single)) = self.widened.get(&term) {
            return Some(*single);
        }
        let known = self.known_float(term).filter(|&it| Format::BINARY32.contains(it))?;
        Some(Addend(self.b.float(known, context(Format::BINARY32)), None))
    }

    fn known_float(&self, term: Term) -> Option<f64> {
        self.b.known(term)?.as_f64()
    }

    pub(super) fn opposite(&mut self, Addend(term, factors): Addend, format: Format) -> Addend {
        let mut negate = |term| self.b.apply(Op::Neg, context(format), &[term]);
        let negated = Addend(negate(term), factors.map(|[a, b]| [negate(a), b]));
        if let Some(&Widened::Value(single)) = self.widened.get(&term)
            && format != Format::BINARY32
        {
            let single = self.opposite(single, Format::BINARY32);
            self.widened.insert(negated.0, Widened::Value(single));
        }
        negated
    }

    pub(super) fn combined(
        &mut self,
        operator: Operator,
        [a, b]: [Addend; 2],
        format: Format,
        target: &Target,
    ) -> Addend {
        let op = match operator {
            Operator::Add => Op::Add,
            Operator::Subtract => Op::Sub,
            Operator::Multiply => Op::Mul,
            _ => Op::Div,
        };
        if target.may_fuse
            && let Some(simple) = self.simplified(op, [a, b], format)
        {
            return simple;
        }
        if matches!(op, Op::Add | Op::Sub) && (a.1.is_some() || b.1.is_some()) {
            let b = if op == Op::Add { b } else { self.opposite(b, format) };
            return Addend(self.fused([a, b], format), None);
        }
        let result = self.b.apply(op, context(format), &[a.0, b.0]);
        Addend(result, target.may_fuse.then(|| self.factors(op, [a.0, b.0], format)).flatten())
    }

    /// A compiler removes a factor of 1 or -1, and a zero that leaves every sum as it is.
    fn simplified(&mut self, op: Op, [a, b]: [Addend; 2], format: Format) -> Option<Addend> {
        let (kept, constant) = match [a, b].map(|it| self.known_float(it.0)) {
            [_, Some(constant)] if a.1.is_some() => (a, constant),
            [Some(constant), _] if b.1.is_some() && op != Op::Div => (b, constant),
            _ => return None,
        };
        let is_subtracted = op == Op::Sub && kept.0 == b.0;
        let is_negated = match op {
            Op::Mul | Op::Div => (constant.abs() == 1.0).then_some(constant < 0.0)?,
            _ => {
                let added = if op == Op::Sub && !is_subtracted { -constant } else { constant };
                (added == 0.0 && added.is_sign_negative()).then_some(is_subtracted)?
            }
        };
        Some(if is_negated { self.opposite(kept, format) } else { kept })
    }

    /// A compiler makes a product of `x + x`, and of a division by a power of two. Constants count
    /// too, as a call may not be inlined, unless their product is exact.
    fn factors(&mut self, op: Op, [a, b]: [Term; 2], format: Format) -> Option<[Term; 2]> {
        let is_power = |x: &f64| is_power_of_two(*x) && format.contains(1.0 / x);
        let factor = match op {
            Op::Mul => b,
            Op::Add if self.b.are_alike(a, b) => self.b.float(2.0, context(format)),
            Op::Div => self.b.float(1.0 / self.known_float(b).filter(is_power)?, context(format)),
            _ => return None,
        };
        // The error of a product is itself a float, where it cannot underflow.
        let is_exact = self.known_float(a).zip(self.known_float(factor)).is_some_and(|(x, y)| {
            let is_large = (x * y).abs() > 1e-290 || x == 0.0 || y == 0.0;
            is_large && x.mul_add(y, -(x * y)) == 0.0 && format.contains(x * y)
        });
        (!is_exact).then_some([a, factor])
    }

    fn fused(&mut self, [a, b]: [Addend; 2], format: Format) -> Term {
        let within = context(format);
        let (first, second) = match (a, b) {
            (Addend(_, Some(first)), Addend(_, Some(second))) => (first, second),
            (Addend(_, Some([x, y])), Addend(z, _)) | (Addend(z, _), Addend(_, Some([x, y]))) => {
                return self.b.multiply_add(within, [x, y, z]);
            }
            _ => unreachable!("one is a product"),
        };
        let dot = self.b.dot(within, &[first, second]);
        if [first, second].iter().any(|&[x, y]| self.b.are_alike(x, y)) {
            return dot;
        }
        // A dot product starts from +0, which shows only if both products round to -0. Their sum is
        // then -0, fused or not. A square never does.
        let is_minus_zero = |x: Term| x.equals(0.0) & x.test(Test::Signbit).within(within);
        let minus_zero = self.b.float(-0.0, within);
        self.b.evaluate(within, (is_minus_zero(a.0) & is_minus_zero(b.0)).select(minus_zero, dot))
    }
}
