//! Writes a formula as each language would.

use std::path::Path;

use floatproof_num::{Format, Formula, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Fpcore,
    Python,
    Rust,
    /// With the suffix that the functions of its type have.
    C(&'static str),
}

/// Where Python and Rust depart from the names of C. Python's others are in `math`.
const NAMES: [(Op, &str, &str); 7] = [
    (Op::Abs, "abs", "abs"),
    (Op::Max, "max", "max"),
    (Op::Min, "min", "min"),
    (Op::Log, "math.log", "ln"),
    (Op::Log1p, "math.log1p", "ln_1p"),
    (Op::Expm1, "math.expm1", "exp_m1"),
    (Op::Pow, "pow", "powf"),
];

/// How tightly a piece of text binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Sum,
    Product,
    Sign,
    Atom,
}

pub fn parse(text: &str) -> Formula {
    Formula::parse_all(text).swap_remove(0)
}

impl Dialect {
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|it| it.to_str()).map(str::to_ascii_lowercase).as_deref() {
            Some("py") => Self::Python,
            Some("rs") => Self::Rust,
            Some("c" | "h") => Self::C(""),
            _ => Self::Fpcore,
        }
    }

    /// For operations in this format. In C, `sin` and `1.0` would turn a `float` into a `double`.
    pub(super) fn in_format(self, format: Option<Format>) -> Self {
        match (self, format) {
            (Self::C(_), Some(Format::BINARY32)) => Self::C("f"),
            (Self::C(_), Some(format)) if !Format::BINARY64.includes(format) => Self::C("l"),
            _ => self,
        }
    }

    pub(super) fn spell(self, formula: &str) -> String {
        self.write(&parse(formula), Level::Sum)
    }

    /// With brackets if it would bind less tightly than `least`.
    fn write(self, formula: &Formula, least: Level) -> String {
        let (text, level) = match formula {
            Formula::Operand(at) => (["x", "y", "z"][*at].into(), Level::Atom),
            Formula::Result => unreachable!("no rule speaks of a result"),
            Formula::Constant(x) if self == Self::Fpcore => (x.to_string(), Level::Atom),
            Formula::Constant(x) => {
                let suffix = if self == Self::C("f") { "f" } else { "" };
                (format!("{x:?}{suffix}"), if *x < 0.0 { Level::Sign } else { Level::Atom })
            }
            Formula::Apply(op, parts) if self == Self::Fpcore => {
                (self.list(*op, parts), Level::Atom)
            }
            Formula::Apply(op, parts) => self.infix(*op, parts),
        };
        if level < least { format!("({text})") } else { text }
    }

    fn list(self, op: Op, parts: &[Formula]) -> String {
        let parts = self.each(parts).join(" ");
        match op {
            Op::Square => format!("(* {parts} {parts})"),
            Op::Neg => format!("(- {parts})"),
            _ => format!("({} {parts})", op.name()),
        }
    }

    fn each(self, parts: &[Formula]) -> Vec<String> {
        parts.iter().map(|part| self.write(part, Level::Sum)).collect()
    }

    fn infix(self, op: Op, parts: &[Formula]) -> (String, Level) {
        let binary = |left, right| {
            let [a, b] = [self.write(&parts[0], left), self.write(&parts[1], right)];
            (format!("{a} {} {b}", op.name()), left)
        };
        let first = || self.write(&parts[0], Level::Atom);
        match (op, self) {
            (Op::Add | Op::Sub, _) => binary(Level::Sum, Level::Product),
            (Op::Mul | Op::Div, _) => binary(Level::Product, Level::Sign),
            (Op::Neg, _) => (format!("-{}", first()), Level::Sign),
            (Op::Square, Self::Python) => (format!("{} ** 2", first()), Level::Sign),
            (Op::Square, Self::Rust) => (format!("{}.powi(2)", first()), Level::Atom),
            (Op::Square, _) => (format!("{0} * {0}", first()), Level::Product),
            (_, Self::Rust) => {
                let rest = self.each(&parts[1..]).join(", ");
                (format!("{}.{}({rest})", first(), self.name(op)), Level::Atom)
            }
            _ => (format!("{}({})", self.name(op), self.each(parts).join(", ")), Level::Atom),
        }
    }

    fn name(self, op: Op) -> String {
        match (self, NAMES.iter().find(|names| names.0 == op)) {
            (Self::Python, Some((_, name, _))) | (Self::Rust, Some((_, _, name))) => {
                name.to_string()
            }
            (Self::Python, None) => format!("math.{}", op.name()),
            (Self::C(suffix), _) => format!("{}{suffix}", op.name()),
            _ => op.name().into(),
        }
    }
}
