//! Literals, operations and comparisons.

use floatproof_num::{Comparison, Context, Literal, Number, Op, Precision, Test, Undecided};
use smallvec::SmallVec;

use super::machine::{Flow, Machine, Unwind, ill_typed, limit, stop, undefined};
use super::meter::{cost, size_cost};
use super::trace::{Action, Carrier, Shadowed, Tracer};
use super::{Limit, Stop};
use crate::{Expr, Span, Value, pairwise_sum};

type Few<T> = SmallVec<[T; 3]>;

#[cold]
pub(super) fn undecided<N>(why: Undecided, span: Span) -> Box<Unwind<N>> {
    match why {
        Undecided::Precision => limit(Limit::Precision, span),
        Undecided::TooLarge => limit(Limit::NumberSize, span),
        Undecided::NotInteger => undefined("a value in integer precision is no integer", span),
    }
}

#[cold]
fn unknown_sign<N>(span: Span) -> Box<Unwind<N>> {
    stop(Stop::Unknown { reason: "the sign of a NaN depends on the machine".into(), span })
}

/// The context with no rounding. Integers are exact already, and `nearbyint` needs the direction.
fn unrounded(context: Context) -> Context {
    if context.format().is_some() {
        Context { precision: Precision::Real, ..context }
    } else {
        context
    }
}

impl<N: Carrier> Machine<'_, '_, N> {
    fn context(&self, written: Context) -> Context {
        if self.exact { unrounded(written) } else { written }
    }

    pub fn number(&mut self, expr: &Expr) -> Flow<N, N> {
        match self.eval(expr)? {
            Value::Number(number) => Ok(number),
            _ => Err(ill_typed("a number", expr.span)),
        }
    }

    #[inline(never)]
    pub fn literal(
        &mut self,
        literal: &Literal,
        written: Context,
        span: Span,
    ) -> Flow<Value<N>, N> {
        let value = self.cached(literal, written, self.bits, self.exact);
        let value = value.map_err(|why| undecided(why, span))?;
        let number = N::computed(value, |value| {
            let bits = self.tracer.as_ref().map_or(self.bits, |tracer| tracer.bits);
            let exact = self.cached(literal, written, bits, true).ok();
            let origin = self.tracer.as_ref().map(|tracer| tracer.steps);
            let result = Shadowed { value, exact, origin };
            if let Some(tracer) = &mut self.tracer {
                tracer.emit(span, &[], Action::Literal { context: written, result: &result });
            }
            result
        });
        Ok(Value::Number(number))
    }

    fn cached(
        &mut self,
        literal: &Literal,
        written: Context,
        bits: u32,
        exact: bool,
    ) -> Result<Number, Undecided> {
        let key = (std::ptr::from_ref(literal).addr(), bits, exact);
        if let Some(value) = self.literals.get(&key) {
            return Ok(value.clone());
        }
        let value = literal.value(if exact { unrounded(written) } else { written }, bits)?;
        self.literals.insert(key, value.clone());
        Ok(value)
    }

    #[inline(never)]
    pub fn operation(
        &mut self,
        op: Op,
        context: Context,
        operands: &[Expr],
        span: Span,
    ) -> Flow<Value<N>, N> {
        let result = match (op.arity(), operands) {
            (1, [x]) => {
                let x = self.number(x)?;
                self.apply(op, context, [&x], span)
            }
            (2, [x, y]) => {
                let (x, y) = (self.number(x)?, self.number(y)?);
                self.apply(op, context, [&x, &y], span)
            }
            (3, [x, y, z]) => {
                let (x, y, z) = (self.number(x)?, self.number(y)?, self.number(z)?);
                self.apply(op, context, [&x, &y, &z], span)
            }
            _ => Err(ill_typed("as many operands as the operator takes", span)),
        };
        result.map(Value::Number)
    }

    #[inline(never)]
    fn apply<const ARITY: usize>(
        &mut self,
        op: Op,
        written: Context,
        operands: [&N; ARITY],
        span: Span,
    ) -> Flow<N, N> {
        let (context, numbers) = (self.context(written), operands.map(N::number));
        if op == Op::Copysign && numbers[ARITY - 1].is_nan() && !numbers[0].is_nan() {
            return Err(unknown_sign(span));
        }
        self.charge(cost(op, context, &numbers, self.bits), span)?;
        let value = Number::apply(op, context, &numbers, self.bits);
        let value = value.map_err(|why| undecided(why, span))?;
        Ok(N::computed(value, |value| match &mut self.tracer {
            Some(tracer) => tracer.applied(op, context, &shadows(&operands), value, span),
            None => Shadowed::plain(value),
        }))
    }

    /// A tensor that needs no rounding is shared, so that a call takes no memory for it.
    pub fn round_argument(
        &mut self,
        value: &Value<N>,
        context: Context,
        span: Span,
    ) -> Flow<Value<N>, N> {
        let mut numbers = value.scalars().iter().filter_map(Value::as_number);
        if numbers.all(|number| plainly_in(self.context(context), number.number())) {
            return Ok(value.clone());
        }
        if let Value::Tensor(tensor) = value {
            self.step(tensor.elements().len(), span)?;
        }
        value.try_map(&mut |number| self.apply(Op::Cast, context, [number], span))
    }

    #[inline(never)]
    pub fn wrap(&mut self, bits: u32, signed: bool, value: &Expr, span: Span) -> Flow<Value<N>, N> {
        let operand = self.number(value)?;
        self.charge(size_cost(operand.number()) + u64::from(bits / 8), span)?;
        let wrapped = operand.number().wrap(bits, signed).map_err(|why| undecided(why, span))?;
        Ok(Value::Number(N::plain(wrapped)))
    }

    #[inline(never)]
    pub fn multiply_add(
        &mut self,
        context: Context,
        [a, b, c]: &[Expr; 3],
        span: Span,
    ) -> Flow<Value<N>, N> {
        let (a, b, c) = (self.number(a)?, self.number(b)?, self.number(c)?);
        let product = self.apply(Op::Mul, context, [&a, &b], span)?;
        self.apply(Op::Add, context, [&product, &c], span).map(Value::Number)
    }

    #[inline(never)]
    pub fn dot(
        &mut self,
        context: Context,
        pairs: &[(Expr, Expr)],
        span: Span,
    ) -> Flow<Value<N>, N> {
        let (zero, mut products) = (N::plain(0.0.into()), Vec::new());
        for (a, b) in pairs {
            let (a, b) = (self.number(a)?, self.number(b)?);
            products.push(self.apply(Op::Mul, context, [&a, &b], span)?);
        }
        if products.is_empty() {
            return Ok(Value::Number(zero));
        }
        let sum = pairwise_sum(&products, &mut |a, b| self.apply(Op::Add, context, [a, b], span))?;
        // Adding the zero changes nothing else, and would be one more step of every trace.
        let is_zero = sum.number().as_f64() == Some(0.0);
        Ok(Value::Number(if is_zero {
            self.apply(Op::Add, context, [&zero, &sum], span)?
        } else {
            sum
        }))
    }

    #[inline(never)]
    pub fn chain(
        &mut self,
        comparison: Comparison,
        operands: &[Expr],
        span: Span,
    ) -> Flow<Value<N>, N> {
        let mut numbers = Few::new();
        for operand in operands {
            numbers.push(self.number(operand)?);
        }
        let partners = if comparison == Comparison::NotEqual { numbers.len() } else { 1 };
        for (position, left) in numbers.iter().enumerate() {
            for right in numbers[position + 1..].iter().take(partners) {
                if !self.compare(comparison, left, right, span)? {
                    return Ok(Value::Bool(false));
                }
            }
        }
        Ok(Value::Bool(true))
    }

    #[inline(never)]
    fn compare(&mut self, comparison: Comparison, a: &N, b: &N, span: Span) -> Flow<bool, N> {
        self.charge(1 + size_cost(a.number()) + size_cost(b.number()), span)?;
        let order = a.number().compare(b.number()).map_err(|why| undecided(why, span))?;
        let holds = comparison.holds(order);
        if let (Some(tracer), Some(a), Some(b)) = (&mut self.tracer, a.shadowed(), b.shadowed()) {
            let exact = (a.exact.as_ref().zip(b.exact.as_ref()))
                .filter(|(a, b)| tracer.affords(size_cost(a) + size_cost(b)))
                .and_then(|(a, b)| a.compare(b).ok())
                .map(|order| comparison.holds(order));
            tracer.emit(span, &[a, b], Action::Compare { comparison, holds, exact });
        }
        Ok(holds)
    }

    #[inline(never)]
    pub fn test(
        &mut self,
        test: Test,
        written: Context,
        operand: &Expr,
        span: Span,
    ) -> Flow<Value<N>, N> {
        let operand = self.number(operand)?;
        if test == Test::Signbit && operand.number().is_nan() {
            return Err(unknown_sign(span));
        }
        self.charge(size_cost(operand.number()), span)?;
        let holds = operand.number().test(test, self.context(written));
        let holds = holds.map_err(|why| undecided(why, span))?;
        if let (Some(tracer), Some(operand)) = (&mut self.tracer, operand.shadowed()) {
            let exact = operand.exact.as_ref().and_then(|x| x.test(test, unrounded(written)).ok());
            tracer.emit(span, &[operand], Action::Test { test, holds, exact });
        }
        Ok(Value::Bool(holds))
    }
}

impl Tracer<'_> {
    fn applied(
        &mut self,
        op: Op,
        context: Context,
        operands: &[&Shadowed],
        value: Number,
        span: Span,
    ) -> Shadowed {
        let (real, bits) = (unrounded(context), self.bits);
        let exact = (operands.iter().map(|x| x.exact.as_ref()).collect::<Option<Few<_>>>())
            .filter(|exact| self.affords(cost(op, real, exact, bits)))
            .and_then(|exact| Number::apply(op, real, &exact, bits).ok());
        let result = Shadowed { value, exact, origin: Some(self.steps) };
        self.emit(span, operands, Action::Apply { op, context, result: &result });
        result
    }
}

fn shadows<'a, N: Carrier>(operands: &[&'a N]) -> Few<&'a Shadowed> {
    operands.iter().filter_map(|&operand| operand.shadowed()).collect()
}

/// Whether it is clear at a glance that rounding in `context` leaves a number as it is.
fn plainly_in(context: Context, number: &Number) -> bool {
    let signed_zero = |x: f64| x == 0.0 && x.is_sign_negative();
    match (context.format(), number.as_f64()) {
        (Some(format), Some(x)) => format.is_narrow() && format.contains(x),
        (Some(_), None) => false,
        (None, Some(x)) if signed_zero(x) => false,
        (None, x) => context.precision == Precision::Real || x.is_some_and(|x| x.fract() == 0.0),
    }
}
