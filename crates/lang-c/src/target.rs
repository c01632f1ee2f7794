//! What the compiler and its flags make of C's types and arithmetic.

use floatproof_lang::builder::IntegerType;
use floatproof_num::Format;

use crate::Build;
use crate::preprocessed::Preprocessed;

/// Macros that mean that the compiler may change results, each with the flag that stops it.
const UNSAFE_MATH: [(&str, &str); 5] = [
    ("__FAST_MATH__", "-fno-fast-math"),
    ("__FINITE_MATH_ONLY__", "-fno-finite-math-only"),
    ("__ASSOCIATIVE_MATH__", "-fno-associative-math"),
    ("__RECIPROCAL_MATH__", "-fno-reciprocal-math"),
    ("__NO_SIGNED_ZEROS__", "-fsigned-zeros"),
];
/// Not every compiler has a macro for these.
const UNSAFE_FLAGS: [&str; 5] = [
    "unsafe-math-optimizations",
    "associative-math",
    "reciprocal-math",
    "approx-func",
    "fast-math",
];

const FUSING: [&str; 6] =
    ["__FP_FAST_FMA", "__FP_FAST_FMAF", "__FMA__", "__FMA4__", "__AVX512F__", "__ARM_FEATURE_FMA"];

#[derive(Clone, Debug)]
pub struct Target {
    pub char: IntegerType,
    pub short_bits: u32,
    pub int: IntegerType,
    pub long_bits: u32,
    pub pointer_bits: u32,
    pub double: Format,
    pub long_double: Format,
    /// The format of a constant with no suffix.
    pub constant: Format,
    pub has_short_enums: bool,
    /// Whether every type has its natural alignment.
    pub is_aligned: bool,
    pub signed_overflow_wraps: bool,
    pub may_fuse: bool,
    /// Why no proof holds for the code that this build makes, as a clause.
    pub flaw: Option<String>,
}

impl Target {
    pub fn new(output: &Preprocessed, build: &Build) -> Self {
        let has = |name: &str| output.macros.contains_key(name);
        let number = |name: &str| output.macros.get(name).and_then(|it| it.parse::<u32>().ok());
        let bits =
            |name: &str| number(name).filter(|it| (1..=8).contains(it)).map_or(32, |it| 8 * it);
        let format = |name: &str| match number(name) {
            Some(24) => Format::BINARY32,
            Some(64) => Format::new(15, 79).expect("the format of the x87"),
            Some(113) => Format::new(15, 128).expect("binary128"),
            _ => Format::BINARY64,
        };
        let is_single = is_on(build, "single-precision-constant");
        Self {
            char: IntegerType { bits: 8, signed: !has("__CHAR_UNSIGNED__") },
            short_bits: bits("__SIZEOF_SHORT__"),
            int: IntegerType { bits: bits("__SIZEOF_INT__"), signed: true },
            long_bits: bits("__SIZEOF_LONG__"),
            pointer_bits: bits("__SIZEOF_POINTER__"),
            double: format("__DBL_MANT_DIG__"),
            long_double: format("__LDBL_MANT_DIG__"),
            constant: if is_single { Format::BINARY32 } else { format("__DBL_MANT_DIG__") },
            has_short_enums: number("__ARM_SIZEOF_MINIMAL_ENUM") == Some(1)
                || is_on(build, "short-enums"),
            is_aligned: number("__BIGGEST_ALIGNMENT__").is_some_and(|bytes| bytes >= 8)
                && !has("__i386__")
                && !is_on(build, "pack-struct")
                && !output.pragmas.iter().any(|pragma| pragma.starts_with("pack")),
            signed_overflow_wraps: is_on(build, "wrapv")
                || setting(build, "strict-overflow") == Some(false),
            may_fuse: may_fuse(output, build),
            flaw: flaw(output, build),
        }
    }

    pub fn size_type(&self) -> IntegerType {
        IntegerType { bits: self.pointer_bits, signed: false }
    }
}

fn may_fuse(output: &Preprocessed, build: &Build) -> bool {
    let has = |name: &str| output.macros.contains_key(name);
    let mode = build.flags.iter().rev().find_map(|it| it.strip_prefix("-ffp-contract="));
    let contracts = mode.map_or(has("__clang__") || !has("__STRICT_ANSI__"), |mode| mode != "off");
    // Clang has a macro for it on these machines alone.
    let would_tell =
        !has("__clang__") || ["__x86_64__", "__i386__", "__arm__"].into_iter().any(has);
    contracts && (FUSING.into_iter().any(has) || !would_tell)
}

/// Which of `-fOPTION` and `-fno-OPTION` comes last.
fn setting(build: &Build, option: &str) -> Option<bool> {
    build.flags.iter().rev().find_map(|flag| match flag.strip_prefix("-f")? {
        name if name == option => Some(true),
        name => (name.strip_prefix("no-") == Some(option)).then_some(false),
    })
}

fn is_on(build: &Build, option: &str) -> bool {
    setting(build, option) == Some(true)
}

fn flaw(output: &Preprocessed, build: &Build) -> Option<String> {
    let value = |name: &str| output.macros.get(name).map_or("0", String::as_str);
    let by_macro = UNSAFE_MATH.iter().find(|(name, _)| value(name) != "0");
    let by_flag = UNSAFE_FLAGS.iter().find(|option| is_on(build, option));
    let ignored = ["honor-nans", "honor-infinities", "signed-zeros"];
    let by_denial = ignored.iter().find(|option| setting(build, option) == Some(false));
    let remedy = (by_macro.map(|(_, flag)| flag.to_string()))
        .or(by_flag.map(|it| format!("-fno-{it}")))
        .or(by_denial.map(|it| format!("-f{it}")));
    let is_loose = |pragma: &&String| {
        ["GCC optimize", "GCC target", "clang fp", "STDC FP_CONTRACT ON", "float_control"]
            .iter()
            .any(|start| pragma.starts_with(start))
    };
    let rewrites = "the compiler may rewrite arithmetic, so no proof holds for the binary";
    if let Some(flag) = remedy {
        Some(format!("{rewrites}: build with `{flag}`"))
    } else if let Some(pragma) = output.pragmas.iter().find(is_loose) {
        Some(format!("{rewrites}: remove `#pragma {pragma}`"))
    } else {
        // The value 16 is about `_Float16` alone.
        let is_wide = !matches!(value("__FLT_EVAL_METHOD__"), "0" | "16");
        let flaw = "the compiler keeps extra precision, so no proof holds for the binary: \
                    build with `-msse2 -mfpmath=sse`";
        is_wide.then(|| flaw.into())
    }
}
