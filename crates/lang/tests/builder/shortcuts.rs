//! The conditions that the builder decides without a run: each must fire, and never wrongly.

use std::sync::atomic::AtomicBool;

use floatproof_ir::Scalar;
use floatproof_lang::builder::{Builder, Frontend, Term};
use floatproof_num::{Comparison, Context, Op, Test};

use crate::lower::{Tag, Value};
use crate::outputs;

const DOUBLE: Context = Context::BINARY64;
const POINTS: [f64; 8] = [-3.0, -1.0, -0.5, -0.0, 0.0, 0.5, 1.0, 3.0];
const COMPARISONS: [Comparison; 6] = [
    Comparison::Less,
    Comparison::LessEqual,
    Comparison::Greater,
    Comparison::GreaterEqual,
    Comparison::Equal,
    Comparison::NotEqual,
];

fn holds(comparison: Comparison, a: f64, b: f64) -> bool {
    comparison.holds(a.partial_cmp(&b))
}

fn bit(builder: &mut Builder<'_, Tag>, truth: Term) -> Value {
    let [one, zero] = [1, 0].map(|it| builder.integer(it));
    Value::Scalar(Tag::Integer, builder.select(truth, one, zero))
}

fn bits(truth: impl Fn(f64) -> bool) -> Vec<Result<f64, String>> {
    POINTS.iter().map(|&x| Ok(u8::from(truth(x)).into())).collect()
}

fn pairs<T: Copy>(all: &[T]) -> impl Iterator<Item = (T, T)> {
    all.iter().flat_map(|&a| all.iter().map(move |&b| (a, b)))
}

/// Lowers `op(x + shift) ? bound` on both sides of `x ? limit`, and tells on which it is folded.
fn reflect(
    (outer, inner): (Comparison, Comparison),
    (limit, bound): (f64, f64),
    (op, shift): (Op, Option<f64>),
) -> Vec<bool> {
    let mut folded = Vec::new();
    let body = |builder: &mut Builder<'_, Tag>, x: Value| {
        let x = x.term().unwrap();
        let [limit, bound] = [limit, bound].map(|it| builder.float(it, DOUBLE));
        let shift = shift.map(|it| builder.float(it, DOUBLE));
        let shifted = shift.map_or(x, |it| builder.apply(Op::Add, DOUBLE, &[x, it]));
        let guard = builder.compare(outer, x, limit);
        builder.branch(guard, |builder, side| {
            let image = builder.apply(op, DOUBLE, &[shifted]);
            let truth = builder.compare(inner, image, bound);
            folded.extend(builder.known_truth(truth).map(|_| side));
            Ok(bit(builder, truth))
        })
    };
    let image = |x: f64| if op == Op::Neg { -x } else { x };
    let expected = bits(|x| holds(inner, image(x + shift.unwrap_or(0.0)), bound));
    assert_eq!(outputs(body, &POINTS), expected, "{outer:?} {limit} {op:?} {inner:?} {bound}");
    folded
}

#[test]
fn the_negation_of_a_negative_number_is_not_negative() {
    assert_eq!(reflect((Comparison::Less, Comparison::Less), (0.0, 0.0), (Op::Neg, None)), [true]);
    for comparisons in pairs(&COMPARISONS) {
        for constants in pairs(&[0.0, 1.0, -1.0]) {
            for image in [(Op::Neg, None), (Op::Neg, Some(2.0)), (Op::Cast, None)] {
                reflect(comparisons, constants, image);
            }
        }
    }
}

#[test]
fn a_comparison_of_a_choice_of_constants_is_its_condition() {
    let constants = [0.0, 1.0, 2.0, f64::NAN];
    for (comparison, (yes, no)) in
        COMPARISONS.iter().flat_map(|&it| pairs(&constants).map(move |pair| (it, pair)))
    {
        for bound in constants {
            let body = |builder: &mut Builder<'_, Tag>, x: Value| {
                let [zero, a, b, c] = [0.0, yes, no, bound].map(|it| builder.float(it, DOUBLE));
                let condition = builder.compare(Comparison::Less, x.term().unwrap(), zero);
                let chosen = builder.select(condition, a, b);
                let truth = builder.compare(comparison, chosen, c);
                let is_same = holds(comparison, yes, bound) && !holds(comparison, no, bound);
                assert_eq!(truth == condition, is_same);
                Ok(bit(builder, truth))
            };
            let expected = bits(|x| holds(comparison, if x < 0.0 { yes } else { no }, bound));
            assert_eq!(outputs(body, &POINTS), expected, "{yes} or {no} {comparison:?} {bound}");
        }
    }
}

/// Terms of which any two may differ on some run, and then those that may differ from their copy.
fn distinct(builder: &mut Builder<'_, Tag>, x: Term, y: Term) -> (Vec<Term>, Vec<Term>) {
    let [zero, negative_zero] = [0.0, -0.0].map(|it| builder.float(it, DOUBLE));
    let mut all = vec![x, y, zero, negative_zero];
    for (op, context, operands) in [
        (Op::Sub, DOUBLE, [x, y]),
        (Op::Sub, DOUBLE, [y, x]),
        (Op::Sub, Context::BINARY32, [x, y]),
        (Op::Add, DOUBLE, [x, y]),
        (Op::Add, DOUBLE, [x, zero]),
        (Op::Add, DOUBLE, [x, negative_zero]),
    ] {
        let inner = builder.apply(op, context, &operands);
        all.extend([inner, builder.apply(Op::Neg, DOUBLE, &[inner])]);
    }
    let [p, q] = [Comparison::Less, Comparison::LessEqual].map(|it| builder.compare(it, x, y));
    let tests =
        [(Test::IsNormal, DOUBLE), (Test::IsNormal, Context::BINARY32), (Test::Signbit, DOUBLE)];
    let [r, s, t] = tests.map(|(test, context)| builder.test(test, context, x));
    all.extend([p, q, r, s, t, builder.not(p), builder.not(q)]);
    all.extend([builder.and(&[p, r]), builder.or(&[p, r]), builder.and(&[p, r, t])]);
    let varying = vec![
        builder.unrepeatable(Op::Exp, DOUBLE, &[x]),
        builder.multiply_add(DOUBLE, [x, y, x]),
        builder.dot(DOUBLE, &[[x, y], [y, y]]),
    ];
    (all, varying)
}

#[test]
fn terms_are_alike_only_if_every_run_gives_them_one_value() {
    let cancel = AtomicBool::new(false);
    let builder = &mut Builder::new(&cancel);
    let [x, y] = ["x", "y"].map(|name| builder.input(name, Scalar::Number(DOUBLE)));
    let [(first, varying), (second, again)] = [(); 2].map(|()| distinct(builder, x, y));
    for (i, j) in pairs(&Vec::from_iter(0..first.len())) {
        assert_eq!(builder.are_alike(first[i], second[j]), i == j, "{i} and {j}");
    }
    assert!(varying.iter().zip(again).all(|(&a, b)| !builder.are_alike(a, b)));
    // What lies deeper than it looks must count as different.
    let (mut a, mut b) = (x, y);
    for _ in 0..20 {
        [a, b] = [a, b].map(|it| builder.apply(Op::Neg, DOUBLE, &[it]));
        assert!(!builder.are_alike(a, b));
    }
}
