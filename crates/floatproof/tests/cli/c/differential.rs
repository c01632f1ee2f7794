//! Lowered C against the compiled code.

use serde_json::Value;

use crate::Folder;

const INTEGERS: [&str; 9] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
];
const FLOATS: [&str; 2] = ["float", "double"];
const WHOLE_LEAVES: [&str; 10] =
    ["i", "u", "c", "l", "i", "3", "-7", "0xfffffff0", "40000L", "'a'"];
const FLOAT_LEAVES: [&str; 7] = ["x", "y", "x", "y", "0.1f", "0.1", "0x1p-3f"];

/// Writes the same expressions on every run.
struct Writer(u64);

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.below(words.len())]
    }

    /// A compiler may fold an overflow away before its sanitiser sees it, so these wrap.
    fn whole(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.pick(&WHOLE_LEAVES).into() };
        let a = self.whole(depth);
        match self.below(8) {
            0 => format!("({}){a}", self.pick(&INTEGERS)),
            1 => format!("({}({a}))", self.pick(&["-", "~", "!"])),
            2 => format!("({a} {} {})", self.pick(&["<<", ">>"]), self.below(31)),
            3 => format!(
                "({a} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["3", "-7", "10u", "(c + 1)"])
            ),
            4 => format!(
                "({a} {} {})",
                self.pick(&["<", ">=", "==", "&&", "||"]),
                self.number(depth)
            ),
            5 => format!(
                "({a} {} {})",
                self.pick(&["&", "|", "^"]),
                self.pick(&["0xff", "6", "-16"])
            ),
            _ => format!("({a} {} {})", self.pick(&["+", "-", "*"]), self.whole(depth)),
        }
    }

    fn float(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.pick(&FLOAT_LEAVES).into() };
        let a = self.float(depth);
        match self.below(7) {
            0 => format!("({}){}", self.pick(&FLOATS), self.number(depth)),
            1 => format!("{}({a})", self.pick(&["-", "sqrtf", "sqrt", "fabsf", "floor", "roundf"])),
            2 => format!("({} ? {a} : {})", self.whole(depth), self.number(depth)),
            _ => format!("({} {} {a})", self.number(depth), self.pick(&["+", "-", "*", "/"])),
        }
    }

    fn number(&mut self, depth: usize) -> String {
        if self.below(3) == 0 { self.whole(depth) } else { self.float(depth) }
    }
}

/// Gives the number of functions.
fn assert_agreement(source: &str, flags: &str) -> usize {
    let run = Folder::with(&[("a.c", source)]).run(&format!("agree a.c --inputs 40 {flags}"));
    for line in run.out.lines() {
        let tally: Value = serde_json::from_str(line).unwrap();
        let (identical, name) =
            (tally["identical"].as_u64().unwrap(), tally["function"].as_str().unwrap());
        let code = source.lines().find(|it| it.contains(&format!(" {name}(")));
        assert!(identical >= 40 && tally["different"] == 0, "{code:?}: {line}");
    }
    run.out.lines().count()
}

#[test]
fn the_constructs_agree_with_the_compiler() {
    assert_eq!(assert_agreement(include_str!("constructs.c"), ""), 15);
}

#[test]
fn random_expressions_agree_with_the_compiler() {
    let mut writer = Writer(1);
    let function = |at: usize| {
        let body = if at.is_multiple_of(2) { writer.whole(4) } else { writer.float(4) };
        format!(
            "double f{at}(int i, unsigned u, unsigned char c, long l, float x, double y) {{ return {body}; }}\n"
        )
    };
    let source = format!("#include <math.h>\n{}", (0..80).map(function).collect::<String>());
    assert_eq!(assert_agreement(&source, "--cflag=-fwrapv --cflag=-ffp-contract=off"), 80);
}
