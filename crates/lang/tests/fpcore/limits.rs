//! Large inputs. Each would take minutes, or overflow the stack, if its cost were not linear.

use floatproof_ir::{DiagnosticList, Severity};
use floatproof_lang::MAX_NESTING;
use floatproof_num::Literal;

use crate::{load, report, with_stack};

const MANY: usize = if option_env!("FLOATPROOF_TEST_FULL").is_some() { 100_000 } else { 20_000 };

fn repeated(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|i| line(i, i + 1)).collect()
}

fn last_signature(text: &str) -> String {
    let loaded = load(text);
    assert_eq!(loaded.diagnostics, []);
    loaded.checked.signature(loaded.last())
}

#[test]
fn nesting() {
    with_stack(|| {
        let nested =
            |depth| format!("(FPCore (x) {}x{})\n", "(- ".repeat(depth), ")".repeat(depth));
        assert_eq!(load(&nested(MAX_NESTING)).run(&[1.0]), Ok(1.0.into()));
        for depth in [MAX_NESTING + 1, MANY] {
            let loaded = load(&(nested(depth) + &nested(1)));
            let [refusal] = &loaded.diagnostics[..] else { panic!("{:?}", loaded.diagnostics) };
            assert!(refusal.message.contains("nesting limit of 2000"));
            assert_eq!(loaded.run(&[1.0]), Ok((-1.0).into()));
        }
    });
}

#[test]
fn long_literals() {
    let literal = |length| report(&format!("(FPCore () {})", "1".repeat(length)));
    assert!(literal(Literal::MAX_LENGTH).is_empty());
    assert!(literal(Literal::MAX_LENGTH + 1)[0].contains("literal length limit"));
    assert!(report("(FPCore () (digits 1e999 999999999 10))").is_empty());
    assert!(report("(FPCore () (digits 1e+1000 0 10))")[0].contains("power limit"));
}

#[test]
fn long_binding_lists() {
    let bindings = repeated(MANY, |i, next| format!("[x{next} (+ x{i} x0)]"));
    let loaded = load(&format!("(FPCore (x0) (let* ({bindings}) x{MANY}))"));
    assert_eq!(loaded.run(&[1.0]), Ok((MANY as f64 + 1.0).into()));
    let wrapping = "[x (array x x)]".repeat(MANY);
    assert_eq!(
        last_signature(&format!("(FPCore (x) (let* ({wrapping}) x))")),
        "(x: binary64) -> ?"
    );
    let shifting = repeated(MANY, |i, next| format!("[x{i} 0 x{next}]"));
    let source = format!("(FPCore () (while TRUE ({shifting} [x{MANY} 0 (# 1)]) x0))");
    assert_eq!(last_signature(&source), "() -> number");
}

#[test]
fn long_chains_and_rings_of_calls() {
    let chain = repeated(MANY, |i, next| format!("(FPCore f{i} () (and (f{next}) (f{next})))\n"));
    let source = format!("{chain} (FPCore f{MANY} () TRUE) (FPCore () (f0))");
    assert_eq!(last_signature(&source), "() -> bool");
    let ring = repeated(MANY, |i, next| format!("(FPCore f{i} () (f{next}))\n"));
    let source = format!("{ring} (FPCore f{MANY} () (if TRUE 1 (f0))) (FPCore () (f7))");
    assert_eq!(last_signature(&source), "() -> binary64");
}

#[test]
fn floods_of_diagnostics_are_cut_short_and_hide_no_error() {
    let warnings = "(FPCore () (< 1))\n".repeat(1000);
    let bindings = repeated(MANY / 10, |i, _| format!("[name{i} nmae{i}]"));
    let loaded = load(&format!("{warnings} (FPCore () (let* ({bindings}) 0))"));
    for severity in [Severity::Warning, Severity::TypeError] {
        let kept = loaded.diagnostics.iter().filter(|d| d.severity == severity);
        assert_eq!(kept.count(), DiagnosticList::LIMIT + 1);
    }
    let loaded = load(&"(FPCore () (not 1))\n".repeat(1000));
    assert_eq!(loaded.diagnostics.len(), DiagnosticList::LIMIT + 1);
    assert!(!loaded.checked.is_runnable(loaded.last()));
    assert_eq!(load(&"(FPCore f (x) \"\n".repeat(MANY)).program.functions.len(), MANY);
}
