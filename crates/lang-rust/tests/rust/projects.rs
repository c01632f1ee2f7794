//! Crates, entries and bad input.

use floatproof_ir::{FailureKind, Stop};
use floatproof_lang::{Coverage, Module};
use floatproof_lang_rust::{Passing, Project};
use tempfile::TempDir;

use crate::{entry, load, on_large_stack, run};

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

pub fn lone(text: &str) -> Module {
    load(&folder(&[("a.rs", text)]).path().join("a.rs"))
}

/// Why a function is not lowered, and the text at that place.
fn obstacle<'m>(module: &'m Module, name: &str) -> (&'m str, &'m str) {
    let obstacle = entry(module, name).obstacle.as_ref().expect("an obstacle");
    let text = &module.sources.files().next().unwrap().text;
    (&obstacle.reason, &text[obstacle.span.start as usize..obstacle.span.end as usize])
}

#[test]
fn names_are_followed_through_a_workspace() {
    let folder = folder(&[
        (
            "Cargo.toml",
            "[workspace]\npackage.edition = '2021'\ndependencies.the-base = { path = 'base' }",
        ),
        (
            "base/Cargo.toml",
            "[package]\nname = 'the-base'\nedition.workspace = true\n[features]\nbig = []",
        ),
        ("base/src/lib.rs", "pub const K: f64 = if cfg!(feature = \"big\") { 10.0 } else { 1.0 };"),
        (
            "app/Cargo.toml",
            "[package]\nname = 'app'\nedition.workspace = true\n[features]\ndefault = ['the-base/big']\nextra = []\n[dependencies]\nthe-base.workspace = true",
        ),
        (
            "app/src/lib.rs",
            "#[path = \"x/y.rs\"] mod inner; pub use inner::*; #[cfg(feature = \"extra\")] mod more;",
        ),
        ("app/src/x/y.rs", "use the_base::K as SCALE; pub fn scale(x: f64) -> f64 { x * SCALE }"),
        (
            "app/src/more.rs",
            "pub struct P(f64); impl P { fn get(&self) -> f64 { crate::scale(self.0) } }",
        ),
        (
            "app/tests/t.rs",
            "#[cfg(test)] mod tests { fn prop_small(x: f64) -> bool { app::scale(x) < 15.0 } }",
        ),
    ]);
    let (more, tests) =
        (folder.path().join("app/src/more.rs"), load(&folder.path().join("app/tests/t.rs")));
    assert_eq!(run(&load(&more), "P::get", &[2.0]).unwrap(), [20.0]);
    assert!(run(&tests, "tests::prop_small", &[1.0]).is_ok());
    assert!(matches!(
        run(&tests, "tests::prop_small", &[2.0]),
        Err(Stop::Failed { kind: FailureKind::Assertion, .. })
    ));
    let (site, callable) = on_large_stack(|| {
        (Project::new().site(&more).unwrap(), Project::new().callable(&more, "P::get").unwrap())
    });
    assert_eq!(
        (site.features, site.module),
        (vec!["default".into(), "extra".into()], vec!["more".into()])
    );
    assert_eq!((callable.path.as_str(), callable.passing), ("<P>::get", vec![Passing::Shared]));
}

#[test]
fn generic_entries_are_lowered_at_double_and_slices_at_several_lengths() {
    let module = lone(
        "use num_traits::Float;
        fn ease<F: Float>(t: F) -> F { (F::from(0.1).unwrap() + F::one()) * Float::sqrt(t).max(F::zero()) }
        fn mean(v: &[f32]) -> f32 { v.iter().sum::<f32>() / v.len() as f32 }
        fn near(x: f64) { approx::assert_relative_eq!(x, 1.0, max_relative = 0.1); }",
    );
    assert_eq!(run(&module, "ease", &[4.0]).unwrap(), [2.2]);
    assert!(matches!(entry(&module, "mean").coverage, Coverage::Partial(_)));
    assert_eq!(entry(&module, "mean").instances[1].label, "n = 2");
    assert!(run(&module, "near", &[1.1]).is_ok() && run(&module, "near", &[1.2]).is_err());
}

#[test]
fn a_literal_whose_type_skipped_code_decides_is_unknown() {
    let module = lone(
        "fn named(x: f32) -> bool { let k = 0.1 * 3.0; if false { let _ = k * x; } k > 0.3 }
        fn arm(x: f32) -> bool { (if true { 0.1 } else { x }) * 3.0 > 0.3 }",
    );
    for name in ["named", "arm"] {
        assert!(obstacle(&module, name).0.contains("could not be inferred"));
    }
}

#[test]
fn obstacles_name_their_place_and_spare_the_rest() {
    let module = lone(
        "static mut COUNT: f64 = 0.0;
        macro_rules! grow { ($($t:tt)*) => { grow!($($t)* $($t)*) } }
        fn a() -> f64 { unsafe { COUNT } }
        fn b(x: f64) -> f64 { libm::sin(x) }
        fn c() -> f64 { grow!(1) }
        fn broken() { let = 1; }
        fn fine(x: f64) -> f64 { [x][x as usize].clamp(1.0, x) }",
    );
    assert_eq!(obstacle(&module, "a"), ("`unsafe` is not modelled", "unsafe { COUNT }"));
    assert_eq!(obstacle(&module, "b"), ("`libm::sin` is not modelled", "libm::sin(x)"));
    assert!(obstacle(&module, "c").0.contains("past the limit"));
    assert_eq!((module.diagnostics.len(), obstacle(&module, "broken").1), (1, "="));
    let Err(Stop::Failed { span, .. }) = run(&module, "fine", &[0.0]) else {
        panic!("it must fail")
    };
    assert_eq!((span.end - span.start) as usize, "[x][x as usize].clamp(1.0, x)".len());
}

#[test]
fn text_that_cannot_be_parsed_is_a_diagnostic() {
    let deep = format!("fn f() {{ {}1 }}", "-".repeat(100_000));
    for text in ["fn f( {", "fn f() { \"", "struct 1;", "/* é", "fn f() { ) }", &deep] {
        assert_eq!(lone(text).diagnostics.len(), usize::from(text != "/* é"), "{text:.20}");
    }
}
