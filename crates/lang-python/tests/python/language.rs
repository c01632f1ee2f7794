//! Each construct of the language does what it does in CPython.

use floatproof_lang_python::Version;

use crate::harness::{ENVIRONMENT, agree};

#[test]
fn control_flow_and_exceptions() {
    agree(include_str!("language/control.py"));
}

#[test]
fn functions_and_iterators() {
    agree(include_str!("language/functions.py"));
}

#[test]
fn containers() {
    agree(include_str!("language/containers.py"));
}

#[test]
fn objects() {
    agree(include_str!("language/objects.py"));
}

#[test]
fn globals() {
    agree(include_str!("language/globals.py"));
}

#[test]
fn patterns() {
    if ENVIRONMENT.python >= Version(3, 10) {
        agree(include_str!("language/patterns.py"));
    }
}
