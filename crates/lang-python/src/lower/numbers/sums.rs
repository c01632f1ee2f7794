//! Sums and products of many numbers.

use floatproof_lang::builder::{Expression, Flow, Frontend, Operand, Term};
use floatproof_num::{Context, Op, Test, power_of_two};
use ruff_python_ast::Operator;

use super::{FLOAT, Number, Type, term_of};
use crate::lower::tag::{boolean, float, int, tuple};
use crate::lower::{Arguments, Lowerer, Value};

pub(super) fn prod(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([items], [start]) = arguments.bind(lower, [""], ["*start"])?;
    let start = start.unwrap_or_else(|| lower.integer(1));
    lower.fold(&items, start, |lower, total, item| lower.binary(Operator::Mult, total, item))
}

pub(super) fn sum(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([items], [start]) = arguments.bind(lower, [""], ["start"])?;
    let start = start.unwrap_or_else(|| lower.integer(0));
    let is_compensated = match start.tag() {
        Some(Type::Str(_) | Type::Text) => return Err(lower.raise("TypeError")),
        Some(Type::Int) if lower.is_since(12) => fits_long(term_of(&start)),
        Some(Type::Float) if lower.is_since(12) => Term::TRUE.into(),
        _ => return lower.fold(&items, start, |lower, a, b| lower.binary(Operator::Add, a, b)),
    };
    let start = Running::new(lower, start, is_compensated).pack();
    let end = lower.fold(&items, start, |lower, state, item| {
        Running::unpack(lower, state, |lower, state| {
            lower.split(item, |lower, item| state.add(lower, item).map(Running::pack))
        })
    })?;
    Running::unpack(lower, &end, |lower, state| Ok(state.settled(lower)))
}

fn fits_long(n: Term) -> Expression {
    n.at_least(-power_of_two(63)) & n.below(power_of_two(63))
}

/// `sum` since 3.12, which gathers the rounding errors of floats and adds them at the end. It
/// gives that up for good at another type, or at an integer that no C `long` holds.
#[derive(Clone)]
struct Running {
    total: Value,
    is_compensated: Term,
    lost: Term,
    /// The additions to a float. After only one, the total is the nearest float already.
    roundings: Term,
}

impl Running {
    fn new(lower: &mut Lowerer<'_>, total: Value, is_compensated: impl Operand) -> Self {
        let (lost, roundings) = (lower.in_floats(0.0), lower.b.integer(0));
        Self { total, is_compensated: lower.in_floats(is_compensated), lost, roundings }
    }

    fn pack(self) -> Value {
        tuple([self.total, boolean(self.is_compensated), float(self.lost), int(self.roundings)])
    }

    fn unpack(
        lower: &mut Lowerer<'_>,
        state: &Value,
        mut each: impl FnMut(&mut Lowerer<'_>, &Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let [is_compensated, lost, roundings] = [1, 2, 3].map(|at| term_of(&state.parts()[at]));
        lower.split(&state.parts()[0], |lower, total| {
            each(lower, &Self { total: total.clone(), is_compensated, lost, roundings })
        })
    }

    fn add(&self, lower: &mut Lowerer<'_>, item: &Value) -> Flow<Self> {
        let (
            Some(Number::Float(total)),
            Some(number @ (Number::Bool(_) | Number::Int(_) | Number::Float(_))),
        ) = (Number::of(&self.total), Number::of(item))
        else {
            return self.add_plainly(lower, item);
        };
        let x = lower.as_float(item)?;
        let roundings = lower.in_integers(self.roundings + 1.0);
        let Some(n) = number.whole(lower) else {
            let sum = lower.in_floats(total + x);
            let is_larger = total.apply(Op::Abs).at_least(x.apply(Op::Abs));
            let error = is_larger.select(total - sum + x, x - sum + total);
            let lost = lower.in_floats(self.is_compensated.select(self.lost + error, 0.0));
            return Ok(Self { total: float(sum), lost, roundings, ..*self });
        };
        if lower.is_since(14) {
            return Err(lower.unknown("a sum of floats and integers is modelled up to Python 3.13"));
        }
        let stays = lower.in_floats(self.is_compensated & fits_long(n));
        let before = stays.select(total, term_of(&self.settled(lower)));
        let [sum, lost] = [before + x, stays.select(self.lost, 0.0)].map(|it| lower.in_floats(it));
        Ok(Self { total: float(sum), is_compensated: stays, lost, roundings })
    }

    fn add_plainly(&self, lower: &mut Lowerer<'_>, item: &Value) -> Flow<Self> {
        let before = self.settled(lower);
        let total = lower.binary(Operator::Add, &before, item)?;
        let whole = Number::of(item).and_then(|item| item.whole(lower));
        let stays = match (Number::of(&before), Number::of(&total), whole) {
            (Some(Number::Int(_)), Some(Number::Int(sum)), Some(n)) => {
                fits_long(n) & fits_long(sum)
            }
            (Some(Number::Int(_)), Some(Number::Float(_)), _) => Term::TRUE.into(),
            _ if matches!(total, Value::Choice(_)) => {
                return Err(lower.unknown("a sum whose type depends on an operand is not modelled"));
            }
            _ => Term::FALSE.into(),
        };
        Ok(Self::new(lower, total, self.is_compensated & stays))
    }

    fn settled(&self, lower: &mut Lowerer<'_>) -> Value {
        let Some(Number::Float(total)) = Number::of(&self.total) else { return self.total.clone() };
        let lost = self.lost;
        let counts = self.roundings.above(1.0) & lost.differs(0.0) & lost.test(Test::IsFinite);
        float(lower.in_floats(counts.select(total + lost, total)))
    }
}

pub(super) fn fsum(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([items], []) = arguments.bind(lower, [""], [])?;
    lower.with_items(&items, |lower, items| exact_sum(lower, items).map(float))
}

/// The exact sum of the finite items, rounded once, unless others decide it.
pub(super) fn exact_sum(lower: &mut Lowerer<'_>, items: &[Value]) -> Flow<Term> {
    let zero = lower.in_floats(0.0);
    let (mut exact, mut size, mut special, mut overflows) = (zero, zero, zero, Term::FALSE);
    let terms = lower.as_floats(items)?;
    for &x in &terms {
        let is_finite = lower.in_floats(x.test(Test::IsFinite));
        let part = lower.in_floats(is_finite.select(x, 0.0));
        exact = lower.b.evaluate(Context::REAL, exact + part);
        size = lower.in_floats(size + part.apply(Op::Abs));
        special = lower.in_floats(is_finite.select(special, special + x));
        // After an item that is not finite, CPython starts its partial sums afresh.
        let is_past = exact.apply(Op::Abs).above(Expression::from(0.9e308) * 2.0);
        overflows = lower.b.evaluate(Context::REAL, overflows | (is_past & special.equals(0.0)));
    }
    // Each step keeps the total size of the partial sums to within a few ulps, so none overflows
    // while the items' total size is well under the limit; and some must when their sum is over.
    lower.raise_if(overflows, "OverflowError")?;
    lower
        .unknown_unless(size.below(1.79e308), "`math.fsum` is not modelled so near to overflow")?;
    let has = |infinity: f64| Expression::any(terms.iter().map(|it| it.equals(infinity)));
    lower.raise_where(has(f64::INFINITY) & has(f64::NEG_INFINITY), "ValueError")?;
    Ok(lower.in_floats(special.equals(0.0).select(exact.apply(Op::Cast), special)))
}

pub(super) fn sumprod(lower: &mut Lowerer<'_>, arguments: &Arguments) -> Flow<Value> {
    let ([left, right], []) = arguments.bind(lower, ["", ""], [])?;
    let (left, right) = (lower.items(&left)?, lower.items(&right)?);
    let pairs = || left.iter().zip(&right);
    let is = |tag: Type| move |value: &Value| value.tag() == Some(&tag);
    let is_real = |it| !matches!(Number::of(it), None | Some(Number::Complex(_)));
    let total = if pairs().all(|(a, b)| is(Type::Int)(a) && is(Type::Int)(b)) {
        let mut total = lower.b.integer(0);
        pairs().for_each(|(a, b)| total = lower.in_integers(total + term_of(a) * term_of(b)));
        int(total)
    } else if pairs()
        .all(|(a, b)| is_real(a) && is_real(b) && [a, b].into_iter().any(is(Type::Float)))
    {
        let count = left.len().min(right.len());
        let factors = [lower.as_floats(&left[..count])?, lower.as_floats(&right[..count])?];
        float(extended_dot(lower, &factors)?)
    } else {
        return Err(lower.unknown("`math.sumprod` of these types is not modelled"));
    };
    lower.raise_if(Term::truth(left.len() != right.len()), "ValueError").map(|()| total)
}

/// A dot product in three floats, by error-free products and sums (Ogita, Rump and Oishi).
fn extended_dot(lower: &mut Lowerer<'_>, [left, right]: &[Vec<Term>; 2]) -> Flow<Term> {
    let [mut high, mut low, mut tiny] = [lower.in_floats(0.0); 3];
    for (&x, &y) in left.iter().zip(right) {
        let product = lower.in_floats(x * y);
        let negated = lower.in_floats(-product);
        let error = lower.b.apply(Op::Fma, FLOAT, &[x, y, negated]);
        let (sum, carry) = two_sum(lower, high, product);
        let (middle, first) = two_sum(lower, low, error);
        let (middle, second) = two_sum(lower, middle, carry);
        (high, low, tiny) = (sum, middle, lower.in_floats(tiny + first + second));
    }
    let reason = "`math.sumprod` is modelled only while its sum is finite";
    lower.unknown_unless(high.test(Test::IsFinite), reason)?;
    let (sum, error) = two_sum(lower, low, high);
    Ok(lower.in_floats(tiny + error + sum + 0.0))
}

/// The rounded sum, and its error.
fn two_sum(lower: &mut Lowerer<'_>, a: Term, b: Term) -> (Term, Term) {
    let sum = lower.in_floats(a + b);
    let added = lower.in_floats(sum - a);
    (sum, lower.in_floats((a - (sum - added)) + (b - added)))
}
