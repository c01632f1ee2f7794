//! Well-known rewrites, in the prefix notation of the operator table.
//!
//! A pattern's `+` and `*` match in either order, and `square` also matches `x * x` and a power of 2.

use crate::scan::confidence::Grounds;
use crate::scan::fault::Symptom;
use crate::scan::nature::Nature;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cure {
    Overflow,
    /// Lost digits, or a divisor that loses them all.
    Cancellation,
    /// An operand that rounding puts just outside the domain.
    Stray,
}

pub struct Rule {
    cure: Cure,
    pub idea: &'static str,
    pub pattern: &'static str,
    pub replacement: &'static str,
    /// The replacement holds only where this is positive, and the pattern is sound elsewhere.
    pub if_positive: Option<&'static str>,
}

impl Rule {
    const fn new(cure: Cure, [idea, pattern, replacement]: [&'static str; 3]) -> Self {
        Self { cure, idea, pattern, replacement, if_positive: None }
    }

    const fn only(self, positive: &'static str) -> Self {
        Self { if_positive: Some(positive), ..self }
    }

    pub fn suits(&self, grounds: &Grounds) -> bool {
        let cure = match (grounds.nature, grounds.symptom) {
            (Nature::NeedlessOverflow | Nature::Overflow, _) => Cure::Overflow,
            (Nature::Rounding, Symptom::Undefined) => Cure::Stray,
            (Nature::Cancellation { .. } | Nature::Rounding, _) => Cure::Cancellation,
            _ => return false,
        };
        self.cure == cure
    }
}

const fn overflow(texts: [&'static str; 3]) -> Rule {
    Rule::new(Cure::Overflow, texts)
}

const fn cancellation(texts: [&'static str; 3]) -> Rule {
    Rule::new(Cure::Cancellation, texts)
}

const fn clamp(pattern: &'static str, replacement: &'static str) -> Rule {
    Rule::new(Cure::Stray, ["clamp the operand", pattern, replacement])
}

const HYPOT: &str = "use hypot";
const LOG1P: &str = "use log1p";
const EXPM1: &str = "use expm1";
const DECAY: &str = "keep the exponent negative";
const QUADRATIC: &str = "use the stable quadratic formula";
const CONJUGATE: &str = "multiply by the conjugate";

/// The more specific come first.
pub const RULES: &[Rule] = &[
    overflow([HYPOT, "sqrt (+ (+ (square x) (square y)) (square z))", "hypot (hypot x y) z"]),
    overflow([HYPOT, "sqrt (+ (square x) (square y))", "hypot x y"]),
    overflow([HYPOT, "sqrt (+ (square x) 1)", "hypot x 1"]),
    overflow([DECAY, "log (+ 1 (exp x))", "+ (fmax x 0) (log1p (exp (neg (fabs x))))"]),
    overflow([DECAY, "log1p (exp x)", "+ (fmax x 0) (log1p (exp (neg (fabs x))))"]),
    overflow([DECAY, "/ (exp x) (+ 1 (exp x))", "/ (exp (fmin x 0)) (+ 1 (exp (neg (fabs x))))"]),
    overflow([DECAY, "/ 1 (+ 1 (exp x))", "/ (exp (neg (fmax x 0))) (+ 1 (exp (neg (fabs x))))"]),
    overflow(["use tanh", "/ (- (exp x) (exp (neg x))) (+ (exp x) (exp (neg x)))", "tanh x"]),
    overflow(["halve first", "/ (+ x y) 2", "+ (/ x 2) (/ y 2)"]),
    cancellation([LOG1P, "log (+ 1 x)", "log1p x"]),
    cancellation([LOG1P, "log (- 1 x)", "log1p (neg x)"]),
    cancellation([LOG1P, "log (/ x y)", "log1p (/ (- x y) y)"]).only("- (/ x y) 0.5"),
    cancellation([LOG1P, "- (log (+ x y)) (log x)", "log1p (/ y x)"]),
    cancellation([EXPM1, "- (exp x) 1", "expm1 x"]),
    cancellation([EXPM1, "- 1 (exp x)", "neg (expm1 x)"]),
    cancellation([EXPM1, "- (pow (+ 1 x) y) 1", "expm1 (* y (log1p x))"]).only("+ 1 x"),
    cancellation([EXPM1, "- 1 (pow (+ 1 x) y)", "neg (expm1 (* y (log1p x)))"]).only("+ 1 x"),
    cancellation([EXPM1, "- 1 (pow (- 1 x) y)", "neg (expm1 (* y (log1p (neg x))))"]).only("- 1 x"),
    cancellation(["use sinh", "- (exp x) (exp (neg x))", "* 2 (sinh x)"]),
    cancellation(["use the half angle", "- 1 (cos x)", "* 2 (square (sin (/ x 2)))"]),
    cancellation(["use erfc", "- 1 (erf x)", "erfc x"]),
    cancellation(["use erfc", "+ 1 (erf x)", "erfc (neg x)"]),
    cancellation([
        QUADRATIC,
        "+ (neg x) (sqrt (- (square x) y))",
        "/ (neg y) (+ x (sqrt (- (square x) y)))",
    ])
    .only("x"),
    cancellation([
        QUADRATIC,
        "- (sqrt (- (square x) y)) x",
        "/ (neg y) (+ x (sqrt (- (square x) y)))",
    ])
    .only("x"),
    cancellation([
        QUADRATIC,
        "- (neg x) (sqrt (- (square x) y))",
        "/ y (- (sqrt (- (square x) y)) x)",
    ])
    .only("neg x"),
    cancellation([QUADRATIC, "- x (sqrt (- (square x) y))", "/ y (+ x (sqrt (- (square x) y)))"])
        .only("x"),
    cancellation([CONJUGATE, "- (sqrt (+ (square x) y)) x", "/ y (+ (sqrt (+ (square x) y)) x)"])
        .only("x"),
    cancellation([CONJUGATE, "- (sqrt (+ x y)) (sqrt x)", "/ y (+ (sqrt (+ x y)) (sqrt x))"])
        .only("x"),
    cancellation([CONJUGATE, "- (sqrt (+ 1 x)) 1", "/ x (+ (sqrt (+ 1 x)) 1)"]),
    cancellation([CONJUGATE, "- 1 (sqrt (- 1 x))", "/ x (+ 1 (sqrt (- 1 x)))"]),
    cancellation(["factor it", "- (square x) (square y)", "* (- x y) (+ x y)"]),
    clamp("sqrt x", "sqrt (fmax x 0)"),
    clamp("pow x 0.5", "sqrt (fmax x 0)"),
    clamp("acos x", "acos (fmax (fmin x 1) -1)"),
    clamp("asin x", "asin (fmax (fmin x 1) -1)"),
    clamp("acosh x", "acosh (fmax x 1)"),
];
