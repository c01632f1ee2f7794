//! The operators that IEEE 754 fixes, against rationals.

use dashu_base::Abs;
use dashu_ratio::RBig;
use floatproof_num::{Format, Library, Number, Op, Rounding, float};

use crate::support::{Random, context, format, rational, round, round_to_integer, same, two_to};

fn ieee_ops() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|op| op.maths().is_none())
}

/// The exact result, where it is finite; for a square root, a number that rounds as it does.
fn exact(op: Op, rounding: Rounding, operands: [f64; 3]) -> Option<RBig> {
    let at =
        |i: usize| if i < op.arity() { RBig::try_from(operands[i]).ok() } else { Some(1.into()) };
    let (x, y, z) = (at(0)?, at(1)?, at(2)?);
    let integer = |x: &RBig, rounding| RBig::from(round_to_integer(x, rounding));
    Some(match op {
        Op::Div | Op::Fmod | Op::Remainder if y.is_zero() => return None,
        Op::Cast => x,
        Op::Neg => -x,
        Op::Abs => x.abs(),
        Op::Add => x + y,
        Op::Sub => x - y,
        Op::Mul => x * y,
        Op::Div => x / y,
        Op::Square => x.sqr(),
        Op::Sqrt => {
            let scaled = dashu_int::UBig::try_from((x * two_to(1400)).floor()).ok()?;
            let root = scaled.nth_root(2);
            let sticky = u8::from(root.sqr() != scaled);
            RBig::from(root * 2u8 + sticky) * two_to(-701)
        }
        Op::Fma => x * y + z,
        Op::Min => x.min(y),
        Op::Max => x.max(y),
        Op::Fdim => (x - y).max(RBig::ZERO),
        Op::Copysign => x.abs() * rational(operands[1].signum()),
        Op::Floor => x.floor().into(),
        Op::Ceil => x.ceil().into(),
        Op::Trunc => x.trunc().into(),
        Op::Round => x.round().into(),
        Op::Nearbyint => integer(&x, rounding),
        Op::Fmod => &x - integer(&(&x / &y), Rounding::ToZero) * y,
        _ => &x - integer(&(&x / &y), Rounding::NearestEven) * y,
    })
}

fn check(op: Op, format: Format, rounding: Rounding, operands: [f64; 3]) {
    let numbers = operands.map(Number::from);
    let numbers = &numbers.each_ref()[..op.arity()];
    let actual = Number::apply(op, context(format, rounding), numbers, 64).unwrap();
    if let Some(exact) = exact(op, rounding, operands).filter(|exact| !exact.is_zero()) {
        let expected = round(&exact, format, rounding);
        assert_eq!(actual, expected, "{op:?} {format} {rounding:?} {operands:?}");
    }
}

#[test]
fn every_pair_in_an_eight_bit_format_rounds_once() {
    let format = format(4, 8);
    // The everyday run takes a fifth of the pairs, with other partners for each value.
    let stride = if option_env!("FLOATPROOF_TEST_FULL").is_some() { 1 } else { 5 };
    for (op, rounding) in ieee_ops().flat_map(|op| Rounding::ALL.map(|rounding| (op, rounding))) {
        for (at, x) in format.values().enumerate() {
            let partners = format.values().skip(at % stride).step_by(stride);
            for y in partners.take(if op.arity() == 1 { 1 } else { usize::MAX }) {
                check(op, format, rounding, [x, y, format.step(-x, 1)]);
            }
        }
    }
}

#[test]
fn mixed_operands_round_once() {
    let mut random = Random(3);
    let sizes = [(4, 8), (8, 32), (11, 64), (11, 64), (8, 61), (11, 63), (15, 79), (12, 40)];
    for _ in 0..2500 {
        let (exponent_bits, total_bits) = sizes[random.below(sizes.len())];
        let source = [Format::BINARY32, Format::BINARY64][random.below(2)];
        let mut operands = [(); 3].map(|()| random.value(source));
        if random.below(4) == 0 {
            operands[2] = -operands[0] * operands[1];
        }
        let rounding = Rounding::ALL[random.below(5)];
        ieee_ops().for_each(|op| check(op, format(exponent_bits, total_bits), rounding, operands));
    }
}

#[test]
fn corners_round_once() {
    let tie = f64::EPSILON / 2.0;
    let cases = [[1.0, tie, 0.0], [1.0 + 2f64.powi(-24), 1e-30, 0.0], [5e-324, 0.5, 0.0]];
    let overflows = [[f64::MAX, 2f64.powi(970), 0.0], [f64::MAX, 2.0, -f64::MAX]];
    for operands in cases.into_iter().chain(overflows) {
        for (op, rounding) in ieee_ops().flat_map(|op| Rounding::ALL.map(|mode| (op, mode))) {
            check(op, Format::BINARY64, rounding, operands);
            check(op, Format::BINARY32, rounding, operands);
        }
    }
}

#[test]
fn zeros_have_their_ieee_signs() {
    use Rounding::{NearestEven, ToNegative, ToPositive};
    let cases = [
        (Op::Sub, ToNegative, [1.0, 1.0, 0.0], -0.0),
        (Op::Sub, ToPositive, [1.0, 1.0, 0.0], 0.0),
        (Op::Add, ToNegative, [0.0, 0.0, 0.0], 0.0),
        (Op::Add, NearestEven, [-0.0, -0.0, 0.0], -0.0),
        (Op::Fma, ToNegative, [2.0, 3.0, -6.0], -0.0),
        (Op::Fma, NearestEven, [-0.0, 3.0, -0.0], -0.0),
        (Op::Fdim, ToNegative, [1.0, 1.0, 0.0], 0.0),
        (Op::Ceil, NearestEven, [-0.5, 0.0, 0.0], -0.0),
        (Op::Remainder, ToPositive, [-4.0, 2.0, 0.0], -0.0),
        (Op::Sqrt, NearestEven, [-0.0, 0.0, 0.0], -0.0),
        (Op::Min, NearestEven, [0.0, -0.0, 0.0], -0.0),
        (Op::Max, NearestEven, [-0.0, 0.0, 0.0], 0.0),
        (Op::Max, NearestEven, [f64::NAN, -0.0, 0.0], -0.0),
    ];
    for (op, rounding, operands, expected) in cases {
        let actual = float::apply(op, Format::BINARY16, rounding, Library::Platform, operands);
        assert!(same(actual, expected), "{op:?} {rounding:?} {operands:?}");
    }
}

/// A wide format takes the software path, and rounding its result again in one direction
/// changes nothing.
#[test]
fn software_agrees_with_hardware_on_special_values() {
    let magnitudes = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN];
    let values = || magnitudes.into_iter().flat_map(|x| [x, -x]);
    for (&op, rounding) in Op::ALL
        .iter()
        .flat_map(|op| [Rounding::ToNegative, Rounding::ToPositive].map(|rounding| (op, rounding)))
    {
        let count = |position| if position < op.arity() { usize::MAX } else { 1 };
        for (x, y) in values().flat_map(|x| values().take(count(1)).map(move |y| (x, y))) {
            for z in values().take(count(2)) {
                let numbers = [x, y, z].map(Number::from);
                let operands = &numbers.each_ref()[..op.arity()];
                let wide = Number::apply(op, context(Format::BINARY80, rounding), operands, 64);
                let narrow = context(Format::BINARY32, rounding);
                let twice = Number::apply(Op::Cast, narrow, &[&wide.unwrap()], 64);
                let once = Number::apply(op, narrow, operands, 64);
                assert_eq!(twice, once, "{op:?} {rounding:?} {x} {y} {z}");
            }
        }
    }
}
