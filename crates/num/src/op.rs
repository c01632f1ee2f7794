//! The operator table: what every evaluator, enclosure and proof rule knows of each operator.

use std::cmp::Ordering;
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

use crate::Formula;

/// How a maths function varies over its domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Increasing,
    Decreasing,
    /// Neither, so it has an enclosure of its own.
    Other,
}

/// A function that a maths library only approximates.
#[derive(Clone, Copy, Debug)]
pub struct Maths {
    /// Correctly rounded to nearest in binary64. A unary function ignores the second operand.
    pub nearest: fn(f64, f64) -> f64,
    /// Where the first operand may lie, ends included. Outside, the result is NaN.
    pub domain: (f64, f64),
    /// Binary64 bounds of the closed range.
    pub range: (f64, f64),
    pub shape: Shape,
    /// The inverse of a monotone function.
    pub inverse: Option<Op>,
    /// The finite operand, if any, at which C11 Annex F fixes a finite result.
    pub exact_at: Option<f64>,
    /// How far from the exact value, in ulps of that value, proofs allow a library to be.
    pub ulps: u32,
}

const INF: f64 = f64::INFINITY;
const ANY: (f64, f64) = (-INF, INF);
const POSITIVE: (f64, f64) = (0.0, INF);
const UNIT: (f64, f64) = (-1.0, 1.0);
// The binary64 values nearest to pi and to half of it lie below them.
const HALF_TURN: f64 = PI.next_up();
const QUARTER_TURN: (f64, f64) = (-FRAC_PI_2.next_up(), FRAC_PI_2.next_up());

macro_rules! operators {
    (
        exact { $($exact:ident $name:literal $arity:literal $slopes:literal;)* }
        maths { $($op:ident $function:ident($($operand:ident),*) $derivatives:literal
            $domain:expr => $range:expr, $shape:ident $(($inverse:ident))?, $at:expr, $ulps:literal;
        )* }
    ) => {
        /// An operator from numbers to a number. It is total: what is undefined is NaN.
        ///
        /// Each has the meaning of its C11 namesake. The result is the exact one, rounded once,
        /// but for the maths functions, which come from the context's library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Op { $($exact,)* $($op,)* }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$exact,)* $(Self::$op,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$exact => $name,)* $(Self::$op => stringify!($function),)* }
            }

            pub fn arity(self) -> usize {
                match self {
                    $(Self::$exact => $arity,)*
                    $(Self::$op => [$(stringify!($operand)),*].len(),)*
                }
            }

            /// The facts about a maths function; `None` for an operator that IEEE 754 fixes.
            pub fn maths(self) -> Option<&'static Maths> {
                match self {
                    $(Self::$op => Some(const { &Maths {
                        nearest: |x, y| {
                            let [$($operand),*, ..] = [x, y];
                            core_math::$function($($operand),*)
                        },
                        domain: $domain,
                        range: $range,
                        shape: Shape::$shape,
                        inverse: operators!(@inverse $($inverse)?),
                        exact_at: $at,
                        ulps: $ulps,
                    } }),)*
                    _ => None,
                }
            }
        }

        const DERIVATIVES: &[&str] = &[$($slopes,)* $($derivatives,)*];
    };
    (@inverse) => { None };
    (@inverse $inverse:ident) => { Some(Op::$inverse) };
}

operators! {
    // Variant, name, arity, partial derivatives.
    exact {
        Cast "cast" 1 "1";
        Neg "neg" 1 "-1";
        Abs "fabs" 1 "";
        Add "+" 2 "1, 1";
        Sub "-" 2 "1, -1";
        Mul "*" 2 "y, x";
        Div "/" 2 "(/ 1 y), (neg (/ r y))";
        Square "square" 1 "(* 2 x)";
        Sqrt "sqrt" 1 "(/ 0.5 r)";
        Fma "fma" 3 "y, x, 1";
        Min "fmin" 2 "";
        Max "fmax" 2 "";
        Fdim "fdim" 2 "";
        Copysign "copysign" 2 "";
        Floor "floor" 1 "";
        Ceil "ceil" 1 "";
        Trunc "trunc" 1 "";
        Round "round" 1 "";
        Nearbyint "nearbyint" 1 "";
        Fmod "fmod" 2 "";
        Remainder "remainder" 2 "";
    }
    // Variant, function, partial derivatives, domain => range, shape (inverse), exact at, ulps.
    maths {
        Exp exp(x) "r" ANY => POSITIVE, Increasing(Log), Some(0.0), 2;
        Exp2 exp2(x) "(* r (log 2))" ANY => POSITIVE, Increasing(Log2), Some(0.0), 2;
        Expm1 expm1(x) "(exp x)" ANY => (-1.0, INF), Increasing(Log1p), Some(0.0), 2;
        Log log(x) "(/ 1 x)" POSITIVE => ANY, Increasing(Exp), Some(1.0), 2;
        Log2 log2(x) "(/ 1 (* x (log 2)))" POSITIVE => ANY, Increasing(Exp2), Some(1.0), 3;
        Log10 log10(x) "(/ 1 (* x (log 10)))" POSITIVE => ANY, Increasing, Some(1.0), 3;
        Log1p log1p(x) "(/ 1 (+ 1 x))" (-1.0, INF) => ANY, Increasing(Expm1), Some(0.0), 2;
        Pow pow(x, y) "(* y (pow x (- y 1))), (* r (log x))" ANY => ANY, Other, None, 2;
        Cbrt cbrt(x) "(/ 1 (* 3 (square r)))" ANY => ANY, Increasing, Some(0.0), 5;
        Hypot hypot(x, y) "(/ x r), (/ y r)" ANY => POSITIVE, Other, None, 2;
        Sin sin(x) "(cos x)" ANY => UNIT, Other, Some(0.0), 2;
        Cos cos(x) "(neg (sin x))" ANY => UNIT, Other, Some(0.0), 2;
        Tan tan(x) "(+ 1 (square r))" ANY => ANY, Other, Some(0.0), 2;
        Asin asin(x) "(/ 1 (sqrt (- 1 (square x))))"
            UNIT => QUARTER_TURN, Increasing, Some(0.0), 2;
        Acos acos(x) "(/ -1 (sqrt (- 1 (square x))))"
            UNIT => (0.0, HALF_TURN), Decreasing, Some(1.0), 2;
        Atan atan(x) "(/ 1 (+ 1 (square x)))" ANY => QUARTER_TURN, Increasing, Some(0.0), 2;
        Atan2 atan2(x, y) "(/ y (+ (square x) (square y))), (/ (neg x) (+ (square x) (square y)))"
            ANY => (-HALF_TURN, HALF_TURN), Other, None, 3;
        Sinh sinh(x) "(cosh x)" ANY => ANY, Increasing(Asinh), Some(0.0), 4;
        Cosh cosh(x) "(sinh x)" ANY => (1.0, INF), Other, Some(0.0), 4;
        Tanh tanh(x) "(- 1 (square r))" ANY => UNIT, Increasing(Atanh), Some(0.0), 4;
        Asinh asinh(x) "(/ 1 (hypot 1 x))" ANY => ANY, Increasing(Sinh), Some(0.0), 4;
        Acosh acosh(x) "(/ 1 (sqrt (- (square x) 1)))"
            (1.0, INF) => POSITIVE, Increasing(Cosh), Some(1.0), 4;
        Atanh atanh(x) "(/ 1 (- 1 (square x)))" UNIT => ANY, Increasing(Tanh), Some(0.0), 4;
        Erf erf(x) "(/ (* 2 (exp (neg (square x)))) (sqrt (acos -1)))"
            ANY => UNIT, Increasing, Some(0.0), 2;
        Erfc erfc(x) "(/ (* -2 (exp (neg (square x)))) (sqrt (acos -1)))"
            ANY => (0.0, 2.0), Decreasing, None, 8;
        Tgamma tgamma(x) "" ANY => ANY, Other, None, 16;
        Lgamma lgamma(x) "" ANY => ANY, Other, None, 16;
    }
}

impl Op {
    /// Whether it rounds to an integer.
    pub fn is_step(self) -> bool {
        matches!(self, Self::Floor | Self::Ceil | Self::Trunc | Self::Round | Self::Nearbyint)
    }

    /// The partial derivative in each operand, wherever the operator is smooth. Empty for
    /// operators with kinks or steps, and for those whose derivative has no formula here.
    pub fn derivatives(self) -> &'static [Formula] {
        static PARSED: LazyLock<Vec<Vec<Formula>>> =
            LazyLock::new(|| DERIVATIVES.iter().map(|text| Formula::parse_all(text)).collect());
        &PARSED[self as usize]
    }
}

/// A comparison of two exact values, whatever their formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Comparison {
    /// Whether it holds of operands in this order, where `None` means that one is NaN.
    #[inline]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterEqual => order.is_some_and(Ordering::is_ge),
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => !order.is_some_and(Ordering::is_eq),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        }
    }
}

/// A test of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    IsFinite,
    IsInf,
    IsNan,
    /// Finite, and at least the least normal number of the context; without a format, not zero.
    IsNormal,
    /// Whether the sign is negative. Of NaN it is unknown.
    Signbit,
}

impl Test {
    pub const ALL: [Self; 5] =
        [Self::IsFinite, Self::IsInf, Self::IsNan, Self::IsNormal, Self::Signbit];

    pub fn name(self) -> &'static str {
        match self {
            Self::IsFinite => "isfinite",
            Self::IsInf => "isinf",
            Self::IsNan => "isnan",
            Self::IsNormal => "isnormal",
            Self::Signbit => "signbit",
        }
    }
}
