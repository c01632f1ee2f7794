//! Rust through the commands, and against `rustc`.

use crate::{Folder, QUICK, Run, shell};

const LONE: &str = r#"pub struct Gain { pub factor: f32 }

fn prop_overflow(a: u8) { let _ = a + 200; }
fn prop_index(at: usize) { let _ = [1.0, 2.0][at]; }
fn prop_worded(x: f64) { assert!(x < 5.0, "{x} is\ntoo large"); }
fn prop_unwrap(x: Option<f32>) { x.unwrap(); }

mod outer {
    mod inner {
        fn prop_false(gain: &crate::Gain, v: [f32; 2]) -> bool { gain.factor * v[1] < 9.0 }
    }
}

fn main() {}
"#;

const FUNCTIONS: &str = r#"#[derive(Clone, Copy)]
pub struct Point { pub x: f32, pub y: f32 }
pub enum Shape { Dot, Circle(f64), Box { width: f64, height: f64 } }

impl Point {
    pub fn unit(self) -> Option<Self> {
        let length = (self.x * self.x + self.y * self.y).sqrt();
        if length > 1.0 { Some(Self { x: self.x / length, y: self.y / length }) } else { None }
    }
    pub fn shift(&mut self, by: f32) -> (f32, bool) { self.x += by; (self.x.floor(), by > 0.0) }
}
pub fn area(shape: &Shape) -> f64 {
    match shape {
        Shape::Dot => 0.0,
        Shape::Circle(radius) => 3.14 * radius * radius,
        Shape::Box { width, height } => width * height,
    }
}
pub fn casts(x: f64, n: i32) -> [i32; 3] { [x as i8 as i32, n * n * n * n * n, 7 / (x as i32)] }
pub fn limited(x: f32, low: f32, high: f32) -> f32 { x.clamp(low, high).exp() % 0.3 }
pub fn axis(at: u8) -> f64 { if at > 2 { panic!("index out of bounds") } at as f64 }
pub fn root(x: f64) -> Result<f64, ()> { if x < 0.0 { Err(()) } else { Ok(x.sqrt()) } }
pub fn pick(v: [f64; 3], at: u8) -> f64 { v[at as usize] + v.iter().map(|x| x * x).sum::<f64>() }
"#;

fn files(folder: &Folder) -> String {
    shell(folder.path(), "find . | sort").out
}

#[test]
fn each_kind_of_panic_is_replayed_and_its_pasted_test_fails() {
    let name = "-a 'b'=\"c\" $d/e f.rs";
    let folder = Folder::with(&[(name, &LONE.replace('\n', "\r\n"))]);
    let (before, run) = (files(&folder), folder.prove("."));
    assert_eq!(run.each("verdict"), ["refuted"; 5], "{run:?}");
    assert_eq!(files(&folder), before);
    run.ends(1, "panics: attempt to add with overflow").ends(1, "is too large");
    let examples = run.results();
    assert!(examples.iter().all(|it| it["replayed"] == "rustc"));
    let tests: Vec<_> = examples.iter().map(|it| it["reproduce"].as_str().unwrap()).collect();
    let pasted = LONE.replace("mod inner {", &format!("mod inner {{ {}", tests[4]));
    folder.write("pasted.rs", pasted + &tests[..4].concat());
    let run = shell(folder.path(), "rustc --test pasted.rs && ./pasted 2>&1");
    run.ends(101, "0 passed; 5 failed");
}

#[test]
fn a_package_is_built_outside_its_tree() {
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let folder = Folder::with(&[
        ("units/Cargo.toml", &package("units")),
        ("units/src/lib.rs", "pub fn half(x: f32) -> f32 { x / 2.0 }"),
        ("app/Cargo.toml", &(package("app") + "[dependencies]\nunits.path = '../units'\n")),
        ("app/src/lib.rs", "#![no_std]\n#![forbid(unsafe_code)]\nmod mean;\npub use mean::mean;"),
        (
            "app/src/mean.rs",
            "pub fn mean(a: f32, b: f32) -> f32 { units::half(a + b) }
            #[cfg(test)]
            mod tests { fn prop_inside(a: f32) { assert!(super::mean(a, a) == a); } }",
        ),
        ("app/tests/t.rs", "fn prop_outside(a: f32) -> bool { app::mean(a, a).is_finite() }"),
        ("app/target/stale.rs", "fn prop_stale(a: f32) -> bool { false }"),
    ]);
    let before = files(&folder);
    let line = format!("cd app/src && cargo floatproof --format json {QUICK}");
    let run = shell(folder.path(), &line);
    assert_eq!(run.each("verdict"), ["refuted"; 2], "{run:?}");
    assert!(run.results().iter().all(|it| it["replayed"] == "rustc"));
    assert_eq!(files(&folder), before);
}

#[test]
fn what_has_no_model_is_sampled() {
    let folder = Folder::with(&[(
        "a.rs",
        r#"fn prop_short(x: f32) { assert!(format!("{x}").len() < 9); }
        fn prop_idle(x: f32) { if format!("{x}").is_empty() { assert!(x > 0.0); } }
        fn prop_parses(x: f32) { assert_eq!(x.to_string().parse(), Ok(x)); }"#,
    )]);
    assert_eq!(folder.prove("a.rs").each("verdict"), ["refuted", "unchecked", "tested"]);
}

#[test]
fn what_cannot_be_built_names_the_cause() {
    let source = "fn prop_small(x: f32) { assert!(x < 1.0); }\nfn other() -> u8 { missing }\n";
    let folder = Folder::with(&[("a.rs", source)]);
    let run = folder.prove("a.rs");
    assert!(
        run.each("verdict") == ["unchecked"] && run.out.contains("a.rs:2:20: error"),
        "{run:?}"
    );
    let mut command = folder.command(&format!("prove a.rs {QUICK}"));
    std::os::unix::fs::symlink("/bin/sh", folder.path().join("sh")).unwrap();
    let run = Run::from(command.env("PATH", folder.path()).output().unwrap());
    assert!(run.out.contains("`rustc` was not found"), "{run:?}");
}

#[test]
fn eval_reads_and_writes_literals() {
    let folder = Folder::with(&[("a.rs", FUNCTIONS)]);
    folder.run("eval a.rs::area Shape::Box{width:2,height:3}").ends(0, "6.0");
    folder.run("eval a.rs::area Shape::Circle(f64::NEG_INFINITY)").ends(0, "f64::INFINITY");
    folder.run("eval a.rs::Point::unit Point{x:0,y:2}").ends(0, "Some(Point { x: 0.0, y: 1.0 })");
}

#[test]
fn functions_agree_with_rustc() {
    let run = Folder::with(&[("a.rs", FUNCTIONS)]).run("agree a.rs --inputs 100");
    let tallies: Vec<serde_json::Value> = run.out.lines().map(|it| it.parse().unwrap()).collect();
    assert_eq!(tallies.len(), 8);
    for tally in tallies {
        let [same, failed] = ["identical", "failed_alike"].map(|it| tally[it].as_u64().unwrap());
        assert!(same > 0 && same + failed == 100, "{tally:#}");
    }
}

#[test]
fn scan_knows_guards_and_words_its_fixes_in_rust() {
    let folder = Folder::with(&[(
        "a.rs",
        r#"pub fn growth(x: f64) -> f64 { x.exp() - 1.0 }
        pub fn none(x: f64) -> Option<f64> { if x < 0.0 { None } else { Some(x.sqrt()) } }
        pub fn error(x: f64) -> Result<f64, ()> { if x <= 0.0 { Err(()) } else { Ok(x.ln()) } }
        pub fn refuses(x: f64) -> f64 { if x < 0.0 { panic!("negative") } x.sqrt() }"#,
    )]);
    let run = folder.run("scan a.rs --replay");
    assert!(run.out.contains("x.exp_m1()"), "{run:?}");
    assert!(!["`none`", "`error`", "`refuses`"].iter().any(|it| run.out.contains(it)), "{run:?}");
}
