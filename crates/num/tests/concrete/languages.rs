//! The maths functions of CPython and of Rust, against the real ones.

use std::process::Command;

use floatproof_num::{Format, Library, Op, Rounding, float};

use crate::support::{Random, same};

const SAMPLES: usize = 1000;
/// Prints the bits of each named function at each pair, or `-` where it raises.
const ORACLE: &str = "
import math, struct, sys
names, *pairs = open(sys.argv[1]).read().splitlines()
for pair in pairs:
    operands = struct.unpack('2d', struct.pack('2Q', *map(int, pair.split())))
    for name in names.split():
        try:
            result = getattr(math, name)(*operands[:1 + (name in ('atan2', 'hypot', 'pow'))])
            print(*struct.unpack('Q', struct.pack('d', result)))
        except (ArithmeticError, AttributeError, ValueError):
            print('-')
";

fn call(library: Library, op: Op, format: Format, (x, y): (f64, f64)) -> f64 {
    float::apply(op, format, Rounding::NearestEven, library, [x, y, 0.0])
}

fn operands(format: Format) -> Vec<(f64, f64)> {
    let mut random = Random(12);
    (0..SAMPLES).map(|_| (random.value(format), random.value(format))).collect()
}

fn run_in_python(ops: &[Op], operands: &[(f64, f64)]) -> Vec<Option<f64>> {
    let names: Vec<_> = ops.iter().map(|op| op.name()).collect();
    let pairs = operands.iter().map(|(x, y)| format!("\n{} {}", x.to_bits(), y.to_bits()));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, names.join(" ") + &pairs.collect::<String>()).unwrap();
    let python = std::env::var_os("FLOATPROOF_TEST_PYTHON").unwrap_or("python3".into());
    let output = Command::new(python).args(["-c", ORACLE]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().map(|line| line.parse().ok().map(f64::from_bits)).collect()
}

/// CPython's own `gamma` and `lgamma` are formulas in the front end, and are tested there.
#[test]
fn calls_match_cpython() {
    use Op::*;
    let ops = [
        Acos, Acosh, Asin, Asinh, Atan, Atan2, Atanh, Cbrt, Cos, Cosh, Erf, Erfc, Exp, Exp2, Expm1,
        Hypot, Log, Log10, Log1p, Log2, Pow, Sin, Sinh, Sqrt, Tan, Tanh,
    ];
    let (format, operands) = (Format::BINARY64, operands(Format::BINARY64));
    let results = run_in_python(&ops, &operands);
    assert_eq!(results.len(), ops.len() * SAMPLES);
    assert!(results.iter().flatten().count() > results.len() / 2);
    for (&pair, row) in operands.iter().zip(results.chunks(ops.len())) {
        for (&op, &expected) in ops.iter().zip(row) {
            let Some(expected) = expected else { continue };
            let got = call(Library::Cpython, op, format, pair);
            // A run rounds `hypot` correctly, and a proof allows CPython's at least this much more.
            let is_near =
                || op == Hypot && format.ordinal(got).abs_diff(format.ordinal(expected)) <= 2;
            assert!(same(got, expected) || is_near(), "{op:?} {pair:?}: {got:e}, not {expected:e}");
        }
    }
}

/// Each operator with its method of a float type. The inverse hyperbolic functions are formulas.
macro_rules! methods {
    ($float:ty) => {
        methods!($float; Acos acos, Asin asin, Atan atan, Atan2 atan2 y, Cbrt cbrt, Cos cos, Cosh cosh,
            Exp exp, Exp2 exp2, Expm1 exp_m1, Hypot hypot y, Log ln, Log10 log10, Log1p ln_1p,
            Log2 log2, Pow powf y, Sin sin, Sinh sinh, Sqrt sqrt, Tan tan, Tanh tanh)
    };
    ($float:ty; $($op:ident $method:ident $($y:ident)?),*) => {
        [$((Op::$op, (|x, _other| {
            $(let $y = _other as $float;)?
            (x as $float).$method($($y)?).into()
        }) as fn(f64, f64) -> f64)),*]
    };
}

#[test]
fn calls_match_rust() {
    for (format, methods) in [(Format::BINARY32, methods!(f32)), (Format::BINARY64, methods!(f64))]
    {
        for (x, y) in operands(format) {
            for (op, method) in methods {
                let got = call(Library::Rust, op, format, (x, y));
                assert!(same(got, method(x, y)), "{op:?} {format} {x:e} {y:e}: {got:e}");
            }
        }
    }
}
