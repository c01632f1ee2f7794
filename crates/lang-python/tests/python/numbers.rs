//! Each operator and function on numbers, on each type of operand.

use floatproof_lang_python::Version;

use crate::harness::{ENVIRONMENT, Trial, agree, has};

/// A parameter's type follows from its name.
const PARAMETERS: [(&str, &str); 11] = [
    ("x", "float"),
    ("y", "float"),
    ("z", "float"),
    ("w", "float"),
    ("n", "int"),
    ("m", "int"),
    ("k", "int"),
    ("k2", "int"),
    ("k3", "int"),
    ("p", "bool"),
    ("q", "bool"),
];

/// A function for each expression, of the parameters that it names. Semicolons part them.
fn functions(expressions: &str) -> String {
    let function = |(number, expression): (usize, &str)| {
        let words: Vec<_> = expression.split(|c: char| !c.is_alphanumeric()).collect();
        let named = PARAMETERS.iter().filter(|(name, _)| words.contains(name));
        let parameters: String = named.map(|(name, kind)| format!("{name}: {kind}, ")).collect();
        format!("def f{number}({parameters}):\n    return {}\n", expression.trim())
    };
    let all = expressions.split(';').filter(|it| !it.trim().is_empty());
    let imports = ["cmath", "math", "statistics", "sys", "pytest"].into_iter();
    let imports = imports.filter(|name| expressions.contains(name));
    imports.map(|name| format!("import {name}\n")).chain(all.enumerate().map(function)).collect()
}

/// Each template, with `$` replaced by each of the words.
fn each(words: &str, templates: &str) -> String {
    words.split(' ').map(|word| templates.replace('$', word) + ";").collect()
}

fn check(expressions: &str) {
    agree(&functions(expressions));
}

/// For what is unknown on part of its inputs.
fn check_mostly(expressions: &str) {
    Trial { unknown: 0.4, ..Trial::default() }.run(&functions(expressions));
}

fn since(minor: u8, expressions: &str) -> &str {
    if ENVIRONMENT.python >= Version(3, minor) { expressions } else { "" }
}

#[test]
fn arithmetic() {
    let operands = "x $ y; n $ m; x $ n; n $ x; p $ q; x $ p; x $ -3; n $ 7; max(0, x) $ y";
    check(&(each("+ - * / // %", operands) + &each("- + ~ abs", "$(x); $(n); $(p)")));
    check("divmod(x, y); divmod(n, m); divmod(k, x); divmod(-7, 2); 1 / 0; x @ y; abs(None)");
}

#[test]
fn comparisons_are_exact() {
    check(&each("< <= > >= == !=", "x $ y; n $ x; p $ k; n $ float(n); min(x, 1) $ n"));
}

#[test]
fn bits() {
    check(&each("& | ^", "n $ m; p $ q; n $ 255; -1234567 $ n; n $ 2**64 - 1; 12 $ 10; x $ 1"));
    check(&(each("<< >>", "n $ k; n $ 3; 1 $ k; x $ 1") + "n.bit_length(); (1023).bit_length()"));
}

#[test]
fn powers() {
    check("x ** y; x ** k; x ** n; n ** x; n ** k; k ** k2; p ** x; 2 ** k; 10 ** -3; 2 ** 1030");
    check(&each("2 3 -1 0 0.5 -0.95 0.99 1.5 (1/3)", "x ** $; n ** $; math.pow(x, $)"));
    check("math.pow(x, y); math.pow(n, k); pow(x, y); pow(n, abs(k), m); pow(3, 1000, 7)");
}

#[test]
fn complex_powers() {
    let templates = "$ + y; n * $; $ / y; -$; $ < y; $ // 2; float($); int($); round($);
        math.sqrt($); math.floor($); max($, 0); isinstance($, float); complex(y, n) - $";
    check(&each("(x**0.5)", templates));
}

#[test]
fn complex_arithmetic() {
    let (z, w) = ("complex(x, y)", "complex(z, w)");
    let operands = format!("{z} $ {w}; {z} $ z; n $ {z}; {z} $ 2j");
    check_mostly(&each("+ - * / == !=", &operands));
    check_mostly(&each(
        "abs bool - complex cmath.isnan cmath.isinf cmath.isfinite",
        &format!("$({z})"),
    ));
    check(&format!(
        "complex({z}, {w}); complex(z, {z}); complex(); {z}.conjugate(); {z}.real; {z}.imag"
    ));
    check_mostly(&format!("cmath.sqrt({z}); cmath.sqrt(x); cmath.sqrt(-4); cmath.pi"));
}

#[test]
fn powers_of_complex_numbers() {
    if ENVIRONMENT.python < Version(3, 14) {
        check_mostly(&each(
            "0 1 2 -1 -3 100 101 0.5 -1.75 k z",
            "complex(x, y) ** $; (x**0.3) ** $",
        ));
    }
    if ENVIRONMENT.python < Version(3, 12) {
        check_mostly("complex(x, y) ** complex(z, w); x ** 1j; 2 ** x**0.5; 0 ** complex(x, y)");
    }
}

#[test]
fn lists_of_a_small_computed_length() {
    check(
        "[x] * (k % 10 - 1); sum((x, y) * (n % 4)); ([x] * (n % 8 + 1))[-1]; [x * i for i in range(n % 5)]",
    );
}

#[test]
fn exact_means() {
    check_mostly("statistics.mean([x]); statistics.mean((x, y, 0.1)); statistics.mean([])");
}

#[test]
fn conversions() {
    check(&each("float int bool round math.floor math.ceil math.trunc", "$(x); $(n); $(p)"));
    let texts = "'1.5' '-inf' '+NaN' 'Infinity' '1_000' '1__0' '_1' '\\t12\\n' '' '1e400' '.5' '5.' \
        '0x10' '1/2' '-0' '1e' None";
    check(&each(texts, "float($); int($)"));
}

#[test]
fn rounding_to_places() {
    check(&each("0 1 2 10 17 -1 -308 -400 323 400 None k", "round(x, $); round(n, $)"));
    check("round(x, y); round(2.675, 2); round(k * 25, -1); round(k / 8, ndigits=2); round(p, 1)");
}

#[test]
fn attributes_and_constants() {
    check(&each("real imag conjugate() is_integer()", "x.$; n.$; p.$"));
    let limits = "max min epsilon dig mant_dig max_exp min_exp max_10_exp min_10_exp radix rounds";
    let constants = each(limits, "sys.float_info.$") + &each("pi e tau inf nan", "math.$");
    check(&(constants + "sys.maxsize; n.numerator; n.denominator; n.as_integer_ratio()"));
    check(&each("float int bool complex str (int,float)", "[isinstance(v, $) for v in (x, n, p)]"));
}

#[test]
fn extremes() {
    let templates = "$(x, y); $(x, n, y); $(0, x); $([x, y, z]); $(p, k); $([]); $([], default=x);
        $(x, y, k, key=abs); $((x, k), (y, k2)); $(v for v in (x, y) if v > 1); $(x, None)";
    check(&each("min max", templates));
}

#[test]
fn sums() {
    let items = "[x,y] [x,y,z,w] [x,y,k] [n,x,y,z] [x,y,n,z,w] [n,m,x,y,z] [p,x,y,q] [] \
        [max(0,x),y,min(z,1),w] [x,None] [0.1]*10";
    check(&each(items, "sum($); sum($, 0.5); math.prod($)"));
    check("sum([x, y, z], p); sum(0.1 * i for i in range(k)); math.prod([x, k], start=y)");
    check_mostly(&each("[x,y] [x,y,z,w] [k,x] [0.1]*10 []", "math.fsum($); statistics.fmean($)"));
    let products = "math.sumprod([x, y], [z, w]); math.sumprod([n, k], [m, 2]);
        math.sumprod([k, 0.1, 0.7], [x, k2, 0.3]); math.sumprod([0.1], [0.1, x]); math.sumprod([], [])";
    check_mostly(&format!("x; {}", since(12, products)));
}

#[test]
fn library_functions() {
    let names = "fabs sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh \
        asinh acosh atanh erf erfc degrees radians isfinite isinf isnan modf frexp ulp";
    check(&each(&format!("{names}{}", since(11, " cbrt exp2")), "math.$(x); math.$(n)"));
    check(&each("atan2 fmod remainder nextafter log hypot", "math.$(x, y); math.$(n, m)"));
    let scalings = "math.ldexp(x, n); math.ldexp(x, k * 100); math.ldexp(x, y); math.log(x, 2)";
    check(&format!("{scalings}; {}", since(13, "math.fma(x, y, z)")));
    check_mostly("math.copysign(x, y)");
}

#[test]
fn gamma() {
    let source = functions("math.gamma(x); math.lgamma(x); math.gamma(k * 2); math.lgamma(k)");
    Trial { inputs: 1500, ..Trial::default() }.run(&source);
}

#[test]
fn norms() {
    // CPython may be an ulp from the nearest float, as it is where the result is subnormal.
    let source = functions(
        "math.hypot(); math.hypot(x); math.hypot(x, y, z); math.dist([x], []);
        math.dist((x, y), (z, w)); math.dist([x, y, k], [1, 2, z])",
    );
    Trial { tolerance: f64::EPSILON, ..Trial::default() }.run(&source);
}

#[test]
fn counting() {
    check(&each("comb perm gcd lcm", "math.$(k * 3, k2); math.$(52, 5); math.$(x, 2)"));
    check(
        "math.factorial(k); math.factorial(25); math.factorial(k / 2); math.perm(k);
        math.comb(n, k); math.gcd(n, m, k); math.gcd(); math.lcm(); math.isqrt(n); math.isqrt(99)",
    );
}

#[test]
fn closeness() {
    check("math.isclose(x, y); math.isclose(x, y, rel_tol=z); math.isclose(x, n, abs_tol=z)");
}

#[test]
fn approx() {
    if has("pytest") {
        let options = "nan_ok=p rel=z abs=z rel=z,abs=w rel=1e-9 abs=1";
        let others = "k == pytest.approx(k2); pytest.approx(x) != y; None == pytest.approx(x);
            10**400 + 1 == pytest.approx(10**400, abs=2);
            [x, z] == pytest.approx((y, z)); [x] == pytest.approx([x, y])";
        check(&(each(options, "x == pytest.approx(y, $)") + others));
    }
}

#[test]
fn normal_distribution() {
    let members = "cdf(z) pdf(z) zscore(z) mean stdev variance";
    check(&each(members, "statistics.NormalDist(x, y).$; statistics.NormalDist().$"));
}
