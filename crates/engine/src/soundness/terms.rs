//! Random FPCore expressions, made by filling in patterns.
//!
//! In a pattern, `$` is a term, `&` repeats the last one, `~` is a term that may read `v`, `?` is
//! a condition, `%` is a literal, `^` is a zero that ranges cannot see, and `@` is the properties
//! of a rounding context.

use floatproof_num::Op;

use crate::sample::Rng;

const ARITHMETIC: &[&str] = &[
    "(+ $ $)",
    "(- $ $)",
    "(* $ $)",
    "(/ $ $)",
    "(+ $ $)",
    "(- $ $)",
    "(* $ $)",
    "(- $)",
    "(* % $)",
    "(+ $ %)",
    "(/ $ %)",
    "(* $ &)",
    "(sqrt $)",
    "(/ % $)",
    "(* $ (- % &))",
    "(/ $ (+ % &))",
    "(- $ (* & &))",
    "(+ $ (* % &))",
    "(* (* % $) &)",
];
const SMOOTH: &[&str] = &[
    "(exp $)",
    "(log $)",
    "(sin $)",
    "(cos $)",
    "(atan $)",
    "(tanh $)",
    "(pow $ %)",
    "(pow $ $)",
    "(hypot $ $)",
    "(log1p $)",
    "(expm1 $)",
    "(cbrt $)",
    "(atan2 $ $)",
    "(tan $)",
    "(asin $)",
    "(fma $ $ $)",
];
const KINKED: &[&str] = &[
    "(fabs $)",
    "(fmin $ $)",
    "(fmax $ $)",
    "(fmax $ %)",
    "(if ? $ $)",
    "(if ? (- $) (- $))",
    "(floor $)",
    "(ceil $)",
    "(- $ (round &))",
    "(- $ (floor &))",
    "(copysign $ $)",
    "(fmod $ $)",
    "(let ([v $]) (if (== v 0) (copysign 0 $) v))",
    "(- $ &)",
];
const MIXED: &[&str] = &[
    "(! @ (+ $ $))",
    "(! @ (* $ $))",
    "(! @ (- $ $))",
    "(! @ (/ $ $))",
    "(! @ (cast $))",
    "(! @ $)",
    "(cast (! @ $))",
    "(! @ (- $))",
    "(! @ (fabs $))",
    "(! @ (fmin $ $))",
    "(if ? (! @ $) $)",
    "(! :precision integer (+ (floor $) 1))",
    "(* $ (! :precision integer (- 2 (floor $))))",
    "(! :precision integer (* (round $) (ceil $)))",
];
const STRUCTURED: &[&str] = &[
    "(let ([v $]) ~)",
    "(for ([i 3]) ([v $ ~]) v)",
    "(for ([i 5]) ([v $ (+ v (* % (- ~ v)))]) v)",
    "(for ([i 5]) ([v $ (* v (- 1 (* 0.25 v)))]) v)",
    "(for ([i 5]) ([v $ (- v (* 0.5 w))] [w $ (* 0.75 (+ w v))]) v)",
    "(for ([i (fmin $ 4)]) ([v $ (+ ~ i)]) v)",
    "(for* ([i 2] [j 2]) ([v $ (+ v j)] [w % (- ~ w)]) w)",
    "(while (< n 2) ([n 0 (+ n 1)] [v $ ~]) v)",
    "(ref (array $ $ $) (fmin (fabs (floor $)) 2))",
    "(ref (array $ $) (if ? 0 1))",
    "(ref (array $ $ $) (trunc $))",
    "(ref (tensor ([v 3]) ~) (if ? 2 1))",
    "(ref (if ? (array $ $) (array $ %)) 1)",
    "(ref (tensor* ([i 2]) ([v $ ~]) v) 1)",
];
/// Ranges seldom show that these end, so they may be kept whole. They cannot tell `2 * x` from
/// `x + x`, which hides the last one's count.
const LOOPS: &[&str] = &[
    "(while (< 1 (fabs v) 99) ([v $ (* v 0.5)] [w $ (+ (* w 0.5) %)]) w)",
    "(while (and (< n 3) (!= v w)) ([n (- $ &) (+ n 1)] [v $ ~] [w % v]) v)",
    "(while* (and (< n 3) (< v 3)) ([v $ (+ (fabs v) 1)] [n (- x x) (+ n 1)]) ~)",
    "(while (< n (if (== (* 2 x) (+ x x)) (! :precision integer 32) (if (< (* 2 x) (+ x x)) 0 INFINITY))) \
     ([n 0 (! :precision integer (+ n 1))] [v $ (+ (* 0.5 v) ~)]) v)",
    "(scope (while TRUE ([v $ (if (< 1 (fabs v) 99) (* v 0.5) (exit ~))]) v))",
    "(outer (+ % (scope (while TRUE ([n ^ (if (< n 14) (+ n 1) (exit v))] \
     [v $ (if (< v %) (leave n) ~)]) v))))",
    "(while (< n 14) ([n ^ (+ n 1)] [v $ (if (and (< 12 n) ?) (raise) ~)]) v)",
    "(scope (while TRUE ([n ^ (if (< n 14) (+ n 1) (exit (get)))] \
     [v $ (if (< 12 n) (set ~ (if ? (unknown) v)) (assert (or ? (< n 13)) v))]) v))",
];
/// See `markers`.
const IMPERATIVE: &[&str] = &[
    "(scope (+ $ (if ? (exit $) $)))",
    "(scope (for ([i 3]) ([v $ (if ? (exit v) ~)]) v))",
    "(outer (+ (scope (if ? (exit $) (+ (if ? (exit $) $) (if ? (leave $) $)))) $))",
    "(outer (* (scope (+ (if ? (exit $) %) (if ? (leave $) %))) $))",
    "(+ (store x $) (if ? (if ? (raise) $) $))",
    "(if ? (if ? (unknown) $) $)",
    "(let ([c ?]) (+ (if c (set $ %) %) (if c (get) $)))",
    "(if ? (store x $) $)",
    "(if (and ? (< (store x $) %)) x $)",
    "(assert (or ? ?) $)",
    "(wrap (! :precision integer (floor (fmin (fmax $ -40) 40))))",
    "(fused (fma $ $ $))",
    "(dot (+ (* $ $) (* $ $)))",
    "(dot (+ (* $ &) (* $ &)))",
    "(fused (fma $ & $))",
    "(sum (+ (cast $) (+ (cast $) (cast $))))",
    "(/ (fabs $) (sum (+ (fabs &) (+ (fabs $) (cast $)))))",
    "(let ([v $] [w $]) (if (< w v) w v))",
    "(let ([v $] [w %]) (if (<= v w) w v))",
    "(fmax (fmax $ $) $)",
    "(let ([v $]) (if (< v 0) (- v) v))",
    "(let ([v (! :precision integer (floor $))] [w (! :precision integer (ceil $))]) \
     (! :precision integer (- v (* w (floor (! :precision real (/ v w)))))))",
    "(unrepeatable (exp $))",
    "(- (unrepeatable (atan2 $ 1)) (unrepeatable (atan2 & 1)))",
];
const CONDITIONS: &[&str] = &[
    "(< $ $)",
    "(<= $ $)",
    "(< $ %)",
    "(>= $ %)",
    "(> $ 0)",
    "(<= $ 0)",
    "(== $ $)",
    "(!= $ %)",
    "(not (< $ $))",
    "(and (< % $) (< $ $))",
    "(or (< $ %) (<= $ $))",
    "(< % $ $)",
];
const TESTS: &[&str] = &["(isnan $)", "(isinf $)", "(isfinite $)", "(isnormal $)", "(signbit $)"];
const LITERALS: &[&str] =
    &["1", "2", "0.5", "3", "-1", "1", "2", "0.1", "1.5", "4", "0.25", "0", "-2", "1/3", "0.75"];
const RARE_LITERALS: &[&str] = &["-0.0", "PI", "INFINITY", "NAN", "100", "0.001", "E", "-0.3", "8"];
const PRECISIONS: &[&str] =
    &["(float 4 8)", "(float 3 8)", "(float 4 10)", "(float 3 6)", "binary64", "real", "real"];
pub const ROUNDINGS: &[&str] =
    &["nearestEven", "nearestAway", "toPositive", "toNegative", "toZero"];

/// What an expression has in it besides arithmetic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Arithmetic,
    Smooth,
    Kinked,
    AnyOperator,
    Mixed,
    Structured,
    Loops,
    Imperative,
}

impl Style {
    pub fn random(rng: &mut Rng) -> Self {
        match rng.below(100) {
            0..30 => Self::Arithmetic,
            30..45 => Self::Smooth,
            45..63 => Self::Kinked,
            63..75 => Self::AnyOperator,
            75..87 => Self::Mixed,
            87..93 => Self::Structured,
            93..95 => Self::Loops,
            _ => Self::Imperative,
        }
    }
}

pub struct Terms<'a> {
    rng: &'a mut Rng,
    style: Style,
    variables: Vec<&'static str>,
    /// Terms to use again, so that they cancel and share.
    earlier: Vec<String>,
}

impl<'a> Terms<'a> {
    pub fn new(rng: &'a mut Rng, style: Style, inputs: usize) -> Self {
        Self { rng, style, variables: ["x", "y", "z"][..inputs].to_vec(), earlier: Vec::new() }
    }

    pub fn term(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.rng.one_in(6) { self.literal() } else { self.variable() };
        }
        if !self.earlier.is_empty() && self.rng.one_in(6) {
            return self.rng.pick(&self.earlier).clone();
        }
        let pattern = self.pattern();
        let term = self.fill(&pattern, depth - 1);
        if !self.variables.contains(&"v") {
            self.earlier.push(term.clone());
        }
        term
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let patterns = if self.rng.one_in(8) { TESTS } else { CONDITIONS };
        let pattern = *self.rng.pick(patterns);
        self.fill(pattern, depth)
    }

    fn pattern(&mut self) -> String {
        let patterns = match self.style {
            Style::Loops => {
                self.style = Style::Kinked;
                LOOPS
            }
            _ if self.rng.one_in(2) => ARITHMETIC,
            Style::Arithmetic => ARITHMETIC,
            Style::Smooth => SMOOTH,
            Style::AnyOperator => return self.any_operator(),
            Style::Mixed if !self.rng.one_in(4) => MIXED,
            Style::Kinked | Style::Mixed => KINKED,
            Style::Structured => STRUCTURED,
            Style::Imperative => IMPERATIVE,
        };
        self.rng.pick(patterns).to_string()
    }

    fn any_operator(&mut self) -> String {
        match *self.rng.pick(Op::ALL) {
            Op::Neg => "(- $)".into(),
            Op::Square => "(* $ &)".into(),
            op => format!("({}{})", op.name(), " $".repeat(op.arity())),
        }
    }

    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let (mut text, mut last) = (String::new(), String::new());
        for symbol in pattern.chars() {
            let depth = if self.rng.one_in(3) { depth / 2 } else { depth };
            match symbol {
                '$' => {
                    last = self.term(depth);
                    text += &last;
                }
                '&' => text += &last,
                '~' => text += &self.with_local(depth),
                '?' => text += &self.condition(depth / 2),
                '^' => text += "(if (== (* 2 x) (+ x x)) 0 (- INFINITY))",
                '%' => text += &self.literal(),
                '@' => text += &self.context(),
                _ => text.push(symbol),
            }
        }
        text
    }

    fn with_local(&mut self, depth: u32) -> String {
        self.variables.extend(["v"; 2]);
        let term = self.term(depth.max(1));
        self.variables.truncate(self.variables.len() - 2);
        term
    }

    fn variable(&mut self) -> String {
        self.rng.pick(&self.variables).to_string()
    }

    fn literal(&mut self) -> String {
        let literals = if self.rng.one_in(12) { RARE_LITERALS } else { LITERALS };
        self.rng.pick(literals).to_string()
    }

    fn context(&mut self) -> String {
        match self.rng.one_in(3) {
            true => format!(":round {}", self.rng.pick(ROUNDINGS)),
            false => format!(":precision {}", self.rng.pick(PRECISIONS)),
        }
    }
}
