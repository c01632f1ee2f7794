//! What a build does that the source does not show is followed, or else keeps a proof from holding.

use floatproof_lang::{Coverage, Module};

use crate::projects::{folder, lone};
use crate::{entry, load, run};

/// A package with more in its manifest, and other files.
fn package(source: &str, more: &str, others: &[(&str, &str)]) -> Module {
    let manifest = format!("[package]\nname = 'app'\nedition = '2021'\n{more}");
    let files = [&[("Cargo.toml", &*manifest), ("src/lib.rs", source)], others].concat();
    load(&folder(&files).path().join("src/lib.rs"))
}

/// Why `f` can have no proof.
fn doubt(module: &Module) -> Option<&str> {
    let entry = entry(module, "f");
    let partial = if let Coverage::Partial(why) = &entry.coverage { Some(&**why) } else { None };
    entry.obstacle.as_ref().map(|it| &*it.reason).or(partial)
}

const SCRIPT: (&str, &str) = ("build.rs", "fn main() {}");

#[test]
fn a_condition_that_a_build_script_may_set_is_open() {
    let sources = [
        "#[cfg(not(fast))] const K: f64 = 1.0; #[cfg(fast)] const K: f64 = 2.0; fn f() -> f64 { K }",
        "#[cfg(fast)] const K: f64 = 2.0; #[cfg(not(fast))] const K: f64 = 1.0; fn f() -> f64 { K }",
        "use std::f64::consts::*; #[cfg(fast)] const E: f64 = 2.0; fn f() -> f64 { E }",
        "#[cfg(fast)] type R = f32; #[cfg(not(fast))] type R = f64; fn f() -> R { 0.1 }",
        "mod m { #[cfg(all(test, fast))] use std::f64::consts::E as PI; } fn f() {}",
        "#[cfg_attr(fast, repr(u8))] enum E { A } fn f() {}",
        "fn f() -> f64 { if cfg!(fast) { 2.0 } else { 1.0 } }",
        "fn f() -> f64 { #[cfg(fast)] return 2.0; 1.0 }",
        "fn f(n: u8) -> f64 { match n { #[cfg(fast)] 0 => 2.0, _ => 1.0 } }",
        "fn f() -> usize { [1.0, #[cfg(fast)] 2.0].len() }",
        "const E: f64 = 1.0; fn f() -> f64 { #[cfg(fast)] use std::f64::consts::E; E }",
    ];
    for source in sources {
        assert!(
            doubt(&package(source, "", &[SCRIPT])).is_some_and(|it| it.contains("`fast`")),
            "{source}"
        );
        assert_eq!(doubt(&package(source, "build = false", &[SCRIPT])), None, "{source}");
    }
    let closed = "#![cfg_attr(fast, allow(unused))] #[cfg(all(fast, not(test)))] use a::b;
        #[cfg(any(test, fast))] mod m {} #[cfg(kani)] mod n {} #[cfg(fast)] fn g() {}
        fn h() -> bool { cfg!(fast) } fn f() -> bool { cfg!(feature = \"x\") }";
    assert_eq!(doubt(&package(closed, "", &[SCRIPT])), None);
    let script = ("make.rs", "fn main() { println!(\"cargo:rustc-cfg=feature=\\\"x\\\"\") }");
    assert!(doubt(&package(closed, "build = 'make.rs'", &[script])).is_some());
}

#[test]
fn so_is_one_that_cargos_flags_may_set() {
    for (flag, condition) in
        [("--cfg=fast", "fast"), ("-Ctarget-cpu=native", "target_feature = \"fma\"")]
    {
        let source = format!("fn f() -> bool {{ cfg!({condition}) }}");
        let flags = format!("build.rustflags = ['{flag}']");
        assert!(
            doubt(&package(&source, "", &[(".cargo/config.toml", &flags)])).is_some(),
            "{flag}"
        );
    }
}

#[test]
fn what_an_attribute_macro_may_rewrite_is_unknown() {
    let sources = [
        "@ fn g() -> f64 { 1.0 } fn f() -> f64 { g() }",
        "struct S; @ impl S { fn g() -> f64 { 1.0 } } fn f() -> f64 { S::g() }",
        "@ mod m { pub mod n { pub const K: f64 = 1.0; } } fn f() -> f64 { m::n::K }",
        "@ mod m { pub type R = f64; } fn f(x: m::R) -> m::R { x }",
        "@ trait T { fn g() -> f64 { 1.0 } } impl T for u8 {} fn f() -> f64 { u8::g() }",
        "trait T { fn g() -> f64 { 1.0 } } @ impl T for u8 {} fn f() -> f64 { u8::g() }",
        "@ struct S { x: f64 } fn f() -> f64 { S { x: 0.1 }.x }",
    ];
    for source in sources {
        assert!(doubt(&lone(&source.replace('@', "#[rewrite]"))).is_some(), "{source}");
        assert_eq!(doubt(&lone(&source.replace('@', "#[allow(unused)]"))), None, "{source}");
    }
    let helped = "#[derive(Serialize)] #[serde(default)] struct S(f64); fn f(s: S) -> f64 { s.0 }";
    assert_eq!(doubt(&lone(helped)), None);
}

#[test]
fn a_literal_that_another_crate_may_make_single_is_unknown() {
    let source = "fn f() -> bool { let k = 0.1; if false { other::show(k); } k + 0.2 == 0.3 }";
    for more in ["[dependencies]\nother = '1'", "[target.'cfg(unix)'.dependencies]\nother = '1'"] {
        assert!(doubt(&package(source, more, &[])).is_some_and(|it| it.contains("inferred")));
        let typed = source.replace("0.1", "0.1_f64");
        assert_eq!(doubt(&package(&typed, more, &[])), None);
    }
    assert_eq!(doubt(&package(source, "[dependencies]\nnum-traits = '0.2'", &[])), None);
}

#[test]
fn a_package_has_each_feature_that_a_built_one_asks_for() {
    let value = |own: &str, table: &str| {
        let middle = format!(
            "[package]\nname = 'mid'\n[{table}]\nbase = {{ path = '../base', features = ['big'] }}"
        );
        let others = [
            ("base/Cargo.toml", "[package]\nname = 'base'\n[features]\nbig = []"),
            (
                "base/src/lib.rs",
                "pub const K: f64 = if cfg!(feature = \"big\") { 2.0 } else { 1.0 };",
            ),
            ("mid/Cargo.toml", &middle),
            ("mid/src/lib.rs", ""),
        ];
        let more = format!("[dependencies]\nbase.path = 'base'\nmid.path = 'mid'\n{own}");
        run(&package("fn f() -> f64 { base::K }", &more, &others), "f", &[]).unwrap()[0]
    };
    assert_eq!(value("", "dependencies"), 2.0);
    assert_eq!(value("", "dev-dependencies"), 1.0);
    assert_eq!(value("mid.optional = true", "dependencies"), 1.0);
    assert_eq!(
        value("mid.optional = true\n[features]\ndefault = ['dep:mid']", "dependencies"),
        2.0
    );
}

#[test]
fn a_proof_names_the_hidden_calls_that_it_trusts() {
    let module = lone(
        "struct G(f64); impl Drop for G { fn drop(&mut self) { panic!() } }
        struct D; impl Display for D { fn fmt(&self, _: &mut Formatter) -> Result { panic!() } }
        fn dropped(g: G) -> f64 { g.0 } fn shown(d: D) { println!(\"{d}\") } fn plain(_: D) {}
        fn reserved(n: usize) { Vec::<f64>::with_capacity(n); }",
    );
    let last = |name| entry(&module, name).assumptions[1..].concat();
    assert!(last("dropped").contains("Dropping") && last("shown").contains("`Display`"));
    assert_eq!(last("plain"), "");
    assert!(run(&module, "reserved", &[9.0]).is_ok() && run(&module, "reserved", &[1e19]).is_err());
}
