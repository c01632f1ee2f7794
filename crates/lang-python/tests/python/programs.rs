//! Random programs, which mix control flow, containers, exceptions and the types of number.

use crate::harness::{Random, Trial, scale};

/// In each form, `$e` is an expression, `$c` a condition, `$v` a variable, `$b` a block and `$l`
/// the block of a loop. No product is of two variables, so integers stay short.
const ATOMS: [&str; 14] =
    ["a", "b", "c", "a", "b", "x", "y", "k", "0", "1", "-3", "0.5", "2.25", "1e300"];
const EXPRESSIONS: [&str; 22] = [
    "($e + $e)",
    "($e - $e)",
    "($e * x)",
    "($e * k)",
    "($e / $e)",
    "($e // $e)",
    "($e % $e)",
    "(-$e)",
    "abs($e)",
    "min($e, $e)",
    "max($e, $e)",
    "int($e)",
    "float($e) ** 2",
    "math.sqrt($e)",
    "($e if $c else $e)",
    "($e or $e)",
    "items[k]",
    "items[-1]",
    "len(items)",
    "sum(items)",
    "(maybe if maybe is not None else $e)",
    "_clamp($e, $e)",
];
const CONDITIONS: [&str; 9] = [
    "$e < $e",
    "$e >= $e",
    "$e == $e",
    "$e < $e <= $e",
    "maybe is None",
    "$e",
    "not ($c)",
    "($c and $c)",
    "($c or $c)",
];
const STATEMENTS: [&str; 11] = [
    "$v = $e",
    "$v = $e",
    "$v += $e",
    "a, b = b, $e",
    "maybe = $e",
    "maybe = None",
    "items[k % 2] = $e",
    "if $c: return $e, maybe",
    "if $c: raise KeyError",
    "if $c: late = $e",
    "if $c: $v = late",
];
/// A list that grows in a loop of unknown length is unknown past some trips.
const OUTSIDE_LOOPS: [&str; 2] = ["items.append($e)", "items = [$e + v for v in items]"];
const INSIDE_LOOPS: [&str; 2] = ["if $c: break", "if $c: continue"];
const COMPOUNDS: [&str; 10] = [
    "if $c:$b",
    "if $c:$belse:$b",
    "if $c:$belif $c:$belse:$b",
    "for c in range(k):$l",
    "for c in range(3):$lelse:$b",
    "for b in ($e, $e):$l",
    "while (trips := trips + 1) < 8 and $c:$l",
    "try:$bexcept (ArithmeticError, IndexError):$b",
    "try:$bexcept ValueError:$bexcept Exception:$belse:$b",
    "try:$bfinally:\n $v = $e",
];

const PRELUDE: &str = "import math
def _clamp(value, limit):
    if value > limit:
        return limit
    return value
";

struct Writer(Random);

impl Writer {
    fn fill(&mut self, form: &str, depth: usize, in_loop: bool) -> String {
        let mut parts = form.split('$');
        let mut text = parts.next().unwrap_or_default().to_string();
        for (hole, rest) in parts.map(|part| part.split_at(1)) {
            text += &match hole {
                "v" => self.0.pick(&["a", "b", "c"]).into(),
                "e" if depth == 0 || self.0.below(2) == 0 => self.0.pick(&ATOMS).into(),
                "e" => self.one_of(&EXPRESSIONS, depth.min(2) - 1, in_loop),
                "c" if depth == 0 => self.one_of(&CONDITIONS[..6], 0, in_loop),
                "c" => self.one_of(&CONDITIONS, depth - 1, in_loop),
                _ => self.block(depth.saturating_sub(1), in_loop || hole == "l"),
            };
            text += rest;
        }
        text
    }

    fn one_of(&mut self, forms: &[&str], depth: usize, in_loop: bool) -> String {
        let form = self.0.pick(forms);
        self.fill(form, depth, in_loop)
    }

    fn block(&mut self, depth: usize, in_loop: bool) -> String {
        let mut lines = String::new();
        for _ in 0..=self.0.below(2) + depth / 2 {
            lines += &match self.0.below(6) {
                0..=2 if depth > 0 => self.one_of(&COMPOUNDS, depth, in_loop),
                3 => self.one_of(if in_loop { &INSIDE_LOOPS } else { &OUTSIDE_LOOPS }, 1, in_loop),
                _ => self.one_of(&STATEMENTS, 2, in_loop),
            };
            lines += "\n";
        }
        let indented = lines.lines().filter(|line| !line.is_empty()).map(|it| format!("\n {it}"));
        indented.collect::<String>() + "\n"
    }

    fn function(&mut self, number: usize) -> String {
        format!(
            "def f{number}(x: float, y: float, k: int):\n a, b, c, trips = x, k, 1.5, 0\n \
             items, maybe = [y, 2], None\n if k == 11: late = 0{} return a, b, c, items, maybe\n",
            self.block(2 + number % 2, false)
        )
    }
}

#[test]
fn random_programs_agree() {
    let mut writer = Writer(Random::named("programs"));
    for _ in 0..scale() {
        let functions: String = (0..60).map(|number| writer.function(number)).collect();
        let inputs = 40_usize.div_ceil(scale());
        Trial { inputs, unknown: 0.1, ..Trial::default() }.run(&format!("{PRELUDE}{functions}"));
    }
}
