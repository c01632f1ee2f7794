//! Random properties. Most have a threshold, which is set from the worst case of a measure, so
//! that the property is only just false or only just true.

use floatproof_num::{Format, Number, Op};

use super::inputs::{Setting, literal};
use super::terms::{Style, Terms};
use super::trial::Trial;
use crate::sample::Rng;

/// The number of inputs, that of `f`, a precondition, and the two sides.
type Pair = (usize, usize, &'static str, &'static str, &'static str);

const RANGES: &[Pair] = &[
    (1, 1, "", "(f x)", "0"),
    (1, 1, "", "(f x)", "0"),
    (2, 2, "", "(f x y)", "0"),
    (2, 2, "(<= x y)", "(f x y)", "0"),
    (3, 3, "", "(f x y z)", "0"),
    (3, 3, "(<= z (+ x y))", "(f x y z)", "0"),
];
const MONOTONE: &[Pair] = &[
    (2, 1, "(<= x y)", "(f x)", "(f y)"),
    (2, 1, "(<= x y)", "(f x)", "(f y)"),
    (2, 1, "(< x y)", "(f x)", "(f y)"),
    (2, 1, "(<= x y) (<= 1 (* y y))", "(f x)", "(f y)"),
    (3, 2, "(<= x y)", "(f x z)", "(f y z)"),
];
const SYMMETRIES: &[Pair] = &[
    (1, 1, "", "(f (- x))", "(- (f x))"),
    (1, 1, "", "(f (- x))", "(f x)"),
    (2, 2, "", "(f x y)", "(f y x)"),
    (2, 2, "", "(f x y)", "(- (f y x))"),
    (2, 2, "", "(f (- x) (- y))", "(- (f x y))"),
    (1, 1, "", "(f (* 2 x))", "(* 2 (f x))"),
    (1, 1, "", "(f (* 0.5 x))", "(* 0.25 (f x))"),
    (2, 2, "", "(f (* 2 x) (* 2 y))", "(* 2 (f x y))"),
    (2, 2, "", "(f (/ x 4) (/ y 4))", "(f x y)"),
];
/// Laws of the reals, some with side conditions, in the terms `A`, `B` and `C`.
const LAWS: &[(&str, &str)] = &[
    ("(+ (+ A B) C)", "(+ A (+ B C))"),
    ("(* A (+ B C))", "(+ (* A B) (* A C))"),
    ("(* (+ A B) (- A B))", "(- (* A A) (* B B))"),
    ("(- (+ A B) B)", "A"),
    ("(* (/ A B) B)", "A"),
    ("(/ A B)", "(* A (/ 1 B))"),
    ("(- (+ A B))", "(- (- A) B)"),
    ("(- (* A B))", "(* (- A) B)"),
    ("(- A B)", "(- (- B A))"),
    ("(fmax A B)", "(- (fmin (- B) (- A)))"),
    ("(* (* 2 A) B)", "(* 2 (* A B))"),
    ("(/ (+ A B) 2)", "(+ (/ A 2) (/ B 2))"),
    ("(sqrt (* A A))", "(fabs A)"),
    ("(* (sqrt A) (sqrt A))", "A"),
    ("(sqrt (* A B))", "(* (sqrt A) (sqrt B))"),
    ("(hypot A B)", "(sqrt (+ (* A A) (* B B)))"),
    ("(exp (+ A B))", "(* (exp A) (exp B))"),
    ("(log (* A B))", "(+ (log A) (log B))"),
    ("(log (exp A))", "A"),
    ("(asin (sin A))", "A"),
    ("(atan2 A B)", "(atan (/ A B))"),
    ("(pow A 3)", "(* A (* A A))"),
    ("(+ (* (sin A) (sin A)) (* (cos A) (cos A)))", "1"),
    ("A", "(sqrt (+ (* A A) (* B B)))"),
    ("(/ A (+ A B))", "1"),
    ("(/ A (sqrt (+ (* A A) (* B B))))", "1"),
    ("(fmin A B)", "(/ (+ A B) 2)"),
    ("(+ A (* C (- B A)))", "(fmax A B)"),
    ("(* 2 (* A B))", "(+ (* A A) (* B B))"),
    ("(sqrt (* A B))", "(/ (+ A B) 2)"),
    ("(+ 1 A)", "(exp A)"),
    ("(sin A)", "A"),
    ("(sin A)", "(- A (/ (* A (* A A)) 6))"),
    ("(* A B)", "A"),
    ("(+ A B)", "A"),
    ("(! :precision (float 3 6) (+ A B))", "A"),
    ("(floor A)", "A"),
    ("(- A (floor A))", "1"),
    ("(fabs (- (trunc A) A))", "1"),
    ("A", "B"),
    ("A", "(! :precision real A)"),
    ("(* A B)", "(! :precision real (* A B))"),
    ("(+ A B)", "(! :precision real (+ A B))"),
];
/// Claims with no threshold, on the sides `L` and `R`.
const RELATIONS: &[&str] = &[
    "(<= L R)",
    "(<= L R)",
    "(== L R)",
    "(== L R)",
    "(< L R)",
    "(not (> L R))",
    "(!= L R)",
    "(or (isnan L) (== L R))",
    "(let ([d (fabs (- L R))]) (or (<= d (* 0.125 (fabs R))) (<= d 0.01)))",
    "(or (< R L) (<= 0 L) (<= x L))",
    "(== (/ 1 L) (/ 1 R))",
    "(== (atan2 L -1) (atan2 R -1))",
    "(== (copysign 1 L) (copysign 1 R))",
    "(not (isnan L))",
    "(isfinite L)",
    "(not (signbit L))",
    "(not (isnan (sqrt (- R L))))",
];
/// A measure, and the two sides of the claim that it is at most `T`.
type Measure = (&'static str, &'static str, &'static str);

const BOUNDS: &[Measure] =
    &[("L", "L", "T"), ("(- L)", "(- T)", "L"), ("(fabs L)", "(fabs L)", "T")];
const TOLERANCES: &[Measure] = &[
    ("(- L R)", "L", "(+ R T)"),
    ("(- L R)", "(- L R)", "T"),
    ("(/ L R)", "L", "(* R T)"),
    ("(fabs (- L R))", "(fabs (- L R))", "T"),
    ("(/ (fabs (- L R)) (fabs R))", "(fabs (- L R))", "(* T (fabs R))"),
];

/// A program but for its claim, which may read the sides as `L` and `R`.
struct Draft {
    setting: Setting,
    /// The text before and after the claim.
    head: String,
    tail: String,
}

/// Few of them have an empty precondition.
pub fn generate(rng: &mut Rng) -> Trial {
    loop {
        let trial = any_trial(rng);
        if trial.covers_something() || rng.one_in(12) {
            return trial;
        }
    }
}

fn any_trial(rng: &mut Rng) -> Trial {
    let (style, family) = (Style::random(rng), rng.below(10));
    let law = *rng.pick(LAWS);
    let pair = match family {
        0..3 => *rng.pick(RANGES),
        3..5 => *rng.pick(MONOTONE),
        5 => *rng.pick(SYMMETRIES),
        _ => (*rng.pick(&[1, 1, 2, 2, 2, 3]), 0, *rng.pick(&["", "", "(<= x y)"]), law.0, law.1),
    };
    let draft = Draft::new(rng, style, pair);
    let claim = match family {
        0..3 if !rng.one_in(6) => draft.with_threshold(*rng.pick(BOUNDS), rng),
        3.. if family != 5 && !rng.one_in(3) => draft.with_threshold(*rng.pick(TOLERANCES), rng),
        _ => None,
    };
    let (claim, points) =
        claim.unwrap_or_else(|| (rng.pick(RELATIONS).to_string(), draft.setting.points()));
    draft.trial(&claim, points)
}

impl Draft {
    fn new(rng: &mut Rng, style: Style, (inputs, arity, condition, left, right): Pair) -> Self {
        let setting = Setting::random(rng, inputs);
        let (names, context) = (&["x", "y", "z"][..inputs], &setting.context);
        let mut sides = [left, right].map(String::from);
        let mut head = String::new();
        if arity > 0 {
            let depth = 1 + rng.below(3) as u32;
            let body = Terms::new(rng, style, arity).term(depth);
            // A slope leaves only some parts of the function falling.
            let slope = *rng.pick(&[0, 1, 3, 10]);
            let is_tilted = arity < inputs && slope > 0;
            let body = if is_tilted { format!("(+ (* {slope} x) {body})") } else { body };
            head = format!("(FPCore f ({}) {context} {body})\n", names[..arity].join(" "));
        }
        for (position, hole) in ["A", "B", "C"].into_iter().enumerate().filter(|_| arity == 0) {
            let term = match rng.below(5) as u32 {
                0..2 if position < inputs => names[position].into(),
                draw => Terms::new(rng, style, inputs).term(draw / 2),
            };
            sides = sides.map(|side| side.replace(&format!(" {hole}"), &format!(" {term}")));
            sides = sides.map(|side| if side == hole { term.clone() } else { side });
        }
        if right != "0" && rng.one_in(if arity == 0 { 3 } else { 6 }) {
            sides.reverse();
        }
        let mut conditions = bounds(rng, &setting, names);
        conditions += if inputs > 1 { condition } else { "" };
        if rng.one_in(5) {
            let style = if style == Style::Kinked { style } else { Style::Arithmetic };
            let properties = if rng.one_in(3) { context } else { "" };
            conditions +=
                &format!("(! {properties} {})", Terms::new(rng, style, inputs).condition(1));
        }
        let (parameters, elements) = parameters(rng, &setting.precision, names);
        head += &format!(
            "(FPCore prop_p ({parameters}) {context}\n :pre (let ({elements}) (and {conditions}))\n \
             (let ({elements}) (let ([L {}] [R {}])\n  ",
            sides[0], sides[1]
        );
        // The interpreter is slow on real functions.
        let calls = |op: &Op| op.maths().is_some() && head.contains(&format!("({} ", op.name()));
        if Op::ALL.iter().any(calls) && !rng.one_in(12) {
            head = head.replace("real :round", "binary64 :round");
        }
        Self { setting, head, tail: ")))".into() }
    }

    fn trial(&self, claim: &str, points: Vec<Vec<f64>>) -> Trial {
        Trial::new(format!("{}{claim}{}", self.head, self.tail), self.setting.library, points)
    }

    /// A claim on a measure, and the inputs that may be covered, with the worst first.
    fn with_threshold(
        &self,
        (measure, low, high): Measure,
        rng: &mut Rng,
    ) -> Option<(String, Vec<Vec<f64>>)> {
        let real = if rng.one_in(4) { "" } else { ":precision real" };
        let mut results =
            self.trial(&format!("(! {real} {measure})"), self.setting.points()).results();
        let size = |result: &Option<Number>| {
            result.as_ref().map(|x| x.bounds().1).filter(|x| x.is_finite()).unwrap_or(f64::MIN)
        };
        let worst = (0..results.len())
            .max_by(|&a, &b| size(&results[a].1).total_cmp(&size(&results[b].1)))?;
        results.swap(0, worst);
        let (least, most) = results[0].1.as_ref().map(Number::bounds)?;
        (most.abs() < 1e300).then_some(())?;
        let coarse = Format::new(5, 9).expect("a format").ulp(most);
        let (threshold, is_strict) = match rng.below(10) {
            0..3 => (least - Format::BINARY64.ulp(least.abs().max(1e-30)), false),
            3..5 => (least, true),
            5 => (least - coarse, false),
            6 => (most, false),
            7 => (most + coarse, rng.one_in(2)),
            _ => (most + most.abs() * rng.unit() + *rng.pick(&[1e-12, 1e-5, 0.01, 0.2]), false),
        };
        let threshold = format!("(! :precision real {})", literal(threshold));
        let claim = match (rng.one_in(3), is_strict) {
            (false, false) => format!("(<= {low} {high})"),
            (false, true) => format!("(< {low} {high})"),
            (true, false) => format!("(not (> {low} {high}))"),
            (true, true) => format!("(not (>= {low} {high}))"),
        };
        let points = results.into_iter().map(|(point, _)| point).collect();
        Some((format!("(! {real} {})", claim.replace('T', &threshold)), points))
    }
}

/// Conditions that keep each input on its axis. Some ends are strict, or are no floats.
fn bounds(rng: &mut Rng, setting: &Setting, names: &[&str]) -> String {
    let bound = |(name, axis): (&&str, &super::inputs::Axis)| {
        let [lo, hi] = axis.ends.map(literal);
        match rng.below(12) {
            0 => format!("(< {lo} {name} {hi})"),
            1 => format!("(<= (+ {lo} 1e-30) {name} (- {hi} 1e-30))"),
            _ => format!("(<= {lo} {name} {hi})"),
        }
    };
    names.iter().zip(&setting.axes).map(bound).collect()
}

/// The parameters, and the bindings that name the inputs if they come in a tensor.
fn parameters(rng: &mut Rng, precision: &str, names: &[&str]) -> (String, String) {
    if rng.one_in(20) {
        let elements = names.iter().enumerate().map(|(k, name)| format!("[{name} (ref t {k})]"));
        return (format!("(! :precision {precision} t {})", names.len()), elements.collect());
    }
    (names.iter().map(|name| format!("(! :precision {precision} {name})")).collect(), String::new())
}
