//! `math.gamma` and `math.lgamma`, which CPython computes itself by Lanczos's approximation.
//!
//! Their error has no bound in ulps, so each step is lowered, in the order that CPython takes.

use std::f64::consts::PI;

use floatproof_lang::builder::{Expression, Flow, Operand, Term};
use floatproof_num::{Op, Test};

use crate::lower::Lowerer;

const G: f64 = 6.02468004077673;
const LOG_PI: f64 = 1.1447298858494002;
/// Under this size, the function is taken for `1 / x`.
const TINY: f64 = 1e-20;
/// Up to here an integer's factorial is exact, and is looked up.
const LAST_EXACT: u32 = 23;

/// The coefficients above and below in Lanczos's rational function, from the constant term up.
const COEFFICIENTS: [[f64; 2]; 13] = [
    [23531376880.41076, 0.0],
    [42919803642.6491, 39916800.0],
    [35711959237.35567, 120543840.0],
    [17921034426.03721, 150917976.0],
    [6039542586.352028, 105258076.0],
    [1439720407.3117216, 45995730.0],
    [248874557.86205417, 13339535.0],
    [31426415.585400194, 2637558.0],
    [2876370.6289353725, 357423.0],
    [186056.26539522348, 32670.0],
    [8071.672002365816, 1925.0],
    [210.82427775157936, 66.0],
    [2.5066282746310002, 1.0],
];

pub(super) fn gamma(lower: &mut Lowerer<'_>, x: Term) -> Flow<Term> {
    let is_whole = lower.in_floats(x.apply(Op::Floor).equals(x));
    lower.raise_where(is_whole & x.at_most(0.0), "ValueError")?;
    let size = lower.in_floats(x.apply(Op::Abs));
    let is_listed = is_whole & x.at_most(f64::from(LAST_EXACT));
    let result = lower.either_float(is_listed, |lower, is_listed| {
        if is_listed {
            return Ok(lower.in_floats(factorials(x)));
        }
        let sine = sine_of_half_turns(lower, size);
        let ordinary = approximation(lower, x, size, sine)?;
        let far = x.below(0.0).select(Expression::from(-0.0) / sine, f64::INFINITY);
        let large = size.above(200.0).select(far, ordinary);
        Ok(lower.in_floats(size.below(TINY).select(Expression::from(1.0) / x, large)))
    })?;
    lower.refuse_overflow(result, &[x])
}

fn factorials(x: Term) -> Expression {
    let start = (1.0.into(), 1.0);
    let table = (2..LAST_EXACT).map(f64::from).fold(start, |(smaller, product), n| {
        (x.above(n).select(product * n, smaller), product * n)
    });
    table.0
}

fn approximation(lower: &mut Lowerer<'_>, x: Term, size: Term, sine: Term) -> Flow<Term> {
    const SHIFT: f64 = G - 0.5;
    let y = lower.in_floats(size + SHIFT);
    let error = size.above(SHIFT).select(y - size - SHIFT, y - SHIFT - size);
    let correction = lower.in_floats(error * G / y);
    let sum = lanczos_sum(lower, size)?;
    // A power that would overflow is applied as two square roots.
    let is_split = lower.in_floats(size.at_least(140.0));
    let power = y.apply_with(Op::Pow, is_split.select(size / 2.0 - 0.25, size - 0.5));
    let power = lower.in_floats(power);
    lower.either_float(x.below(0.0), |lower, is_negative| {
        let (start, correct, scale) = match is_negative {
            true => {
                (Expression::from(-PI) / sine / size * y.apply(Op::Exp) / sum, Op::Sub, Op::Div)
            }
            false => (sum / y.apply(Op::Exp), Op::Add, Op::Mul),
        };
        let start = lower.in_floats(start);
        let once = start.apply_with(correct, correction * start).apply_with(scale, power);
        let once = lower.in_floats(once);
        Ok(lower.in_floats(is_split.select(once.apply_with(scale, power), once)))
    })
}

pub(super) fn lgamma(lower: &mut Lowerer<'_>, x: Term) -> Flow<Term> {
    let is_pole = x.apply(Op::Floor).equals(x) & x.at_most(0.0) & x.test(Test::IsFinite);
    lower.raise_where(is_pole, "ValueError")?;
    let size = lower.in_floats(x.apply(Op::Abs));
    let stirling = (size - 0.5) * ((size + G - 0.5).apply(Op::Log) - 1.0);
    let positive = lanczos_sum(lower, size)?.apply(Op::Log) - G + stirling;
    let positive = lower.in_floats(positive);
    let ordinary = lower.either_float(x.below(0.0), |lower, is_negative| {
        if !is_negative {
            return Ok(positive);
        }
        let sine = sine_of_half_turns(lower, size).apply(Op::Abs).apply(Op::Log);
        Ok(lower.in_floats(Expression::from(LOG_PI) - sine - size.apply(Op::Log) - positive))
    })?;
    let finite = size.below(TINY).select(-size.apply(Op::Log), ordinary);
    let finite = (x.equals(1.0) | x.equals(2.0)).select(0.0, finite);
    let result = lower.in_floats(x.test(Test::IsFinite).select(finite, size));
    lower.refuse_overflow(result, &[x])
}

/// By Horner's rule: in `x` where that is small, and else in its reciprocal.
fn lanczos_sum(lower: &mut Lowerer<'_>, x: Term) -> Flow<Term> {
    lower.either_float(x.below(5.0), |lower, is_small| {
        let [above, below] = [0, 1].map(|side| {
            let all = COEFFICIENTS.iter().map(|pair| Expression::from(pair[side]));
            let sum = match is_small {
                true => all.rev().reduce(|sum, next| sum * x + next),
                false => all.reduce(|sum, next| sum / x + next),
            };
            sum.expect("some coefficients")
        });
        Ok(lower.in_floats(above / below))
    })
}

/// `sin(pi * x)` for a positive `x`, taken from the nearest multiple of a half.
fn sine_of_half_turns(lower: &mut Lowerer<'_>, x: Term) -> Term {
    let y = lower.in_floats(x.apply_with(Op::Fmod, 2.0));
    let pieces = [
        (0.25, (y * PI).apply(Op::Sin)),
        (0.75, ((y - 0.5) * PI).apply(Op::Cos)),
        (1.25, ((Expression::from(1.0) - y) * PI).apply(Op::Sin)),
        (1.75, -((y - 1.5) * PI).apply(Op::Cos)),
    ];
    let last = ((y - 2.0) * PI).apply(Op::Sin);
    let sine =
        pieces.into_iter().rfold(last, |rest, (end, piece)| y.below(end).select(piece, rest));
    lower.in_floats(sine)
}
