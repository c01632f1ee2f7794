//! Integers of a fixed width, and the bits of a float.

use floatproof_ir::Scalar;
use floatproof_num::{Context, Format, Op, Test, power_of_two};

use super::{Builder, Expression, Flow, Frontend, Operand, Tag, Term};

const INTEGER: Context = Context::INTEGER;

/// The lengths at which a slice, or a pointer with a count, is checked.
pub const LENGTHS: [usize; 5] = [1, 2, 3, 4, 8];

/// A two's-complement or unsigned type. Its values are mathematical integers in its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerType {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bitwise {
    And,
    Or,
    Xor,
}

impl IntegerType {
    /// Its least value, and one more than its greatest.
    pub fn ends(self) -> (f64, f64) {
        let end = power_of_two(self.bits as i32 - i32::from(self.signed));
        (if self.signed { -end } else { 0.0 }, end)
    }

    pub fn includes(self, other: Self) -> bool {
        self.ends().0 <= other.ends().0 && other.ends().1 <= self.ends().1
    }
}

impl<T: Tag> Builder<'_, T> {
    /// The least and the greatest value of a type.
    pub fn extremes(&mut self, of: IntegerType) -> [Term; 2] {
        [of.ends().0.into(), Expression::from(of.ends().1) - 1.0]
            .map(|it| self.evaluate(INTEGER, it))
    }

    /// A parameter that ranges over a type.
    pub fn integer_input(&mut self, name: &str, of: IntegerType) -> Term {
        let (input, [low, high]) = (self.input(name, Scalar::Number(INTEGER)), self.extremes(of));
        self.require_within(input, low, high);
        input
    }

    /// Whether a number, with its fraction cut off, is a value of a type. NaN is not.
    pub fn fits(&mut self, value: Term, of: IntegerType) -> Term {
        let (low, end) = of.ends();
        self.evaluate(INTEGER, value.above(Expression::from(low) - 1.0) & value.below(end))
    }

    /// The integer that a finite float has once its fraction is cut off.
    pub fn truncate(&mut self, value: Term) -> Term {
        self.apply(Op::Trunc, INTEGER, &[value])
    }

    /// The quotient of two integers rounded toward zero, and what it leaves. The divisor must
    /// not be zero.
    pub fn divide(&mut self, value: Term, divisor: Term) -> [Term; 2] {
        let exact = value.apply_with(Op::Div, divisor).within(Context::REAL);
        let quotient = self.evaluate(INTEGER, exact.apply(Op::Trunc));
        [quotient, self.evaluate(INTEGER, value - divisor * quotient)]
    }

    /// Whether a type can be shifted by this many places.
    pub fn is_shift(&mut self, places: Term, of: IntegerType) -> Term {
        self.evaluate(INTEGER, places.at_least(0.0) & places.below(f64::from(of.bits)))
    }

    /// Shifts by a valid number of places: to the left with no wrap, or arithmetically right.
    pub fn shift(&mut self, value: Term, places: Term, is_left: bool) -> Term {
        let two = self.integer(2);
        let weight = self.integer_power(two, places);
        self.evaluate(INTEGER, if is_left { value * weight } else { value.floor_quotient(weight) })
    }

    /// `tag` is the language's own for an integer.
    pub fn bitwise(&mut self, tag: &T, operator: Bitwise, a: Term, b: Term) -> Flow<Term> {
        let both = self.bitwise_and(tag, a, b)?;
        Ok(match operator {
            Bitwise::And => both,
            Bitwise::Or => self.evaluate(INTEGER, a + b - both),
            Bitwise::Xor => self.evaluate(INTEGER, a + b - both * 2.0),
        })
    }

    pub fn complement(&mut self, value: Term, of: IntegerType) -> Term {
        let ones = if of.signed { self.integer(-1) } else { self.extremes(of)[1] };
        self.evaluate(INTEGER, ones - value)
    }

    /// The fraction and the exponent of C's `frexp`. Each step of the scaling is exact.
    pub fn split_exponent(&mut self, x: Term, context: Context) -> [Term; 2] {
        let (mut size, mut exponent) = (self.apply(Op::Abs, context, &[x]), self.integer(0));
        for step in scaling_steps(format_of(context), 1).flat_map(|step| [step, -step]) {
            let applies = match step > 0 {
                true => size.at_least(power_of_two(step - 1)),
                false => size.below(power_of_two(step)),
            };
            let applies = self.evaluate(context, applies);
            size = self.evaluate(context, applies.select(size * power_of_two(-step), size));
            exponent = self.evaluate(INTEGER, applies.select(exponent + f64::from(step), exponent));
        }
        let is_regular = self.evaluate(context, x.test(Test::IsFinite) & x.differs(0.0));
        let fraction = is_regular.select(x.below(0.0).select(-size, size), x);
        [self.evaluate(context, fraction), self.evaluate(INTEGER, is_regular.select(exponent, 0.0))]
    }

    /// The IEEE 754 encoding of a float, as an unsigned integer.
    pub fn to_bits(&mut self, x: Term, context: Context) -> Flow<Term> {
        let is_number = self.evaluate(context, !x.test(Test::IsNan));
        self.guard(is_number, |this| this.unknown("the bits of a NaN depend on the machine"))?;
        Ok(self.number_to_bits(x, context))
    }

    /// The same for a float that is known not to be NaN.
    pub fn number_to_bits(&mut self, x: Term, context: Context) -> Term {
        let format = format_of(context);
        let Encoding { unit, sign, infinity } = Encoding::of(format);
        let is_finite = self.test(Test::IsFinite, context, x);
        let size = self.evaluate(context, is_finite.select(x.apply(Op::Abs), 0.0));
        let [fraction, exponent] = self.split_exponent(size, context);
        let whole = |real: Expression| real.within(Context::REAL).apply(Op::Floor);
        let biased = exponent + f64::from(format.max_exponent() - 2);
        let normal = biased * unit + whole(fraction * (2.0 * unit));
        let finite = (size.below(format.min_normal()).within(context))
            .select(whole(size / format.min_positive()), normal);
        let sign = x.test(Test::Signbit).within(context).select(sign, 0.0);
        self.evaluate(INTEGER, sign + is_finite.select(finite, infinity))
    }

    /// The float that an unsigned integer encodes.
    pub fn float_from_bits(&mut self, bits: Term, context: Context) -> Term {
        let format = format_of(context);
        let Encoding { unit, sign, infinity } = Encoding::of(format);
        let is_negative = self.evaluate(INTEGER, bits.at_least(sign));
        let rest = self.evaluate(INTEGER, is_negative.select(bits - sign, bits));
        let mut doublings = (rest.floor_quotient(unit) - 1.0).apply_with(Op::Max, 0.0);
        let significand = (rest - doublings.clone() * unit).within(INTEGER);
        let mut size = self.evaluate(context, significand * format.min_positive());
        for step in scaling_steps(format, 2) {
            let left = self.evaluate(INTEGER, doublings);
            let applies = self.evaluate(INTEGER, left.at_least(f64::from(step)));
            size = self.evaluate(context, applies.select(size * power_of_two(step), size));
            doublings = applies.select(left - f64::from(step), left);
        }
        // The encoding of infinity overflows to it.
        let is_nan = rest.above(infinity).within(INTEGER);
        self.evaluate(context, is_nan.select(f64::NAN, is_negative.select(-size, size)))
    }
}

/// The weights of an encoding's fields.
struct Encoding {
    /// Of the exponent's last bit.
    unit: f64,
    sign: f64,
    infinity: f64,
}

impl Encoding {
    fn of(format: Format) -> Self {
        let unit = power_of_two(format.precision() as i32 - 1);
        let sign = unit * power_of_two(format.exponent_bits() as i32);
        Self { unit, sign, infinity: sign - unit }
    }
}

fn format_of(context: Context) -> Format {
    context.format().expect("a float context")
}

/// Powers of two, from the greatest exponent step that the format holds, which comes `extra` more
/// times, down to 1.
fn scaling_steps(format: Format, extra: usize) -> impl Iterator<Item = i32> {
    let top = 1 << (format.exponent_bits() - 2);
    let halves = std::iter::successors(Some(top), |&step| (step > 1).then_some(step / 2));
    std::iter::repeat_n(top, extra).chain(halves)
}
