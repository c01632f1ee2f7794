//! Which properties of arrays stand for every size, and what is never modelled as a guess.

use std::sync::atomic::AtomicBool;

use floatproof_ir::STACK_BYTES;
use floatproof_lang::{Coverage, Entry, Request, Results};
use floatproof_lang_python::{Environment, Project, Version};

const HEAD: &str = "\
import math, warnings
import numpy as np
import pytest
from jaxtyping import Float32, Int32
from scipy import special
V = Float32[np.ndarray, 'n']
";

/// Lowers a property whose statements are the lines of `body`.
fn lowered(environment: Environment, parameters: &str, body: &str) -> Entry {
    let folder = tempfile::tempdir().expect("a folder");
    let (path, body) = (folder.path().join("subject.py"), body.replace('\n', "\n    "));
    let source = format!("{HEAD}def prop_it({parameters}):\n    {body}\n");
    std::fs::write(&path, source).expect("the source is written");
    let load = move || {
        let (wanted, cancel) = (&|_: &_| true, &AtomicBool::new(false));
        let request = Request {
            wanted,
            results: Results::Numbers,
            types: &[],
            lengths: &[],
            overlays: &[],
            plan: None,
            cancel,
        };
        Project::new(environment).load(&path, &request).entries.remove(0)
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(load).expect("a thread").join().expect("no panic")
}

fn is_complete(parameters: &str, body: &str) -> bool {
    let entry = lowered(Environment::default(), parameters, body);
    assert_eq!(entry.obstacle, None, "{body}");
    entry.coverage == Coverage::Complete
}

#[test]
fn an_elementwise_property_stands_for_every_size() {
    for body in [
        "assert np.all(np.abs(x) + y * y >= 0)",
        "if not (np.all(x > 0) and np.all(x < s)): return\nassert (np.sqrt(x) > 0).all()",
        "if np.any(x < 0) or np.any(y < 0): return\nassert not np.any(np.isnan(x + y))",
        "z = np.zeros_like(x)\nz[x > 0] = np.log(x[x > 0])\nz += s\nassert np.isfinite(z).all()",
        "np.testing.assert_allclose(x + y, y + x)\nassert np.allclose(x * 1, x)",
    ] {
        assert!(is_complete("x: V, y: V, s: float", body), "{body}");
    }
}

#[test]
fn the_empty_array_is_among_the_instances() {
    let entry = lowered(Environment::default(), "x: V", "assert np.any(x == x)");
    let labels: Vec<_> = entry.instances.iter().map(|instance| &instance.label[..]).collect();
    assert_eq!((entry.coverage, &labels[..]), (Coverage::Complete, &["n = 0", "n = 1"][..]));
}

/// Each holds for no element and for one, and fails for more.
#[test]
fn a_near_miss_stands_only_for_its_sizes() {
    for body in [
        "assert np.sum(x > 0) <= 1",
        "if not np.any(x > 0): return\nassert np.all(x > 0)",
        "if np.all(x > 0): return\nassert np.all(x <= 0)",
        "assert np.all(x > 0) or np.all(x <= 0)",
        "m = x > 0\nassert not (m.any() and not m.all())",
        "assert len(x) < 2",
        "assert x.size < 2",
        "assert np.all(x == x[0])",
        "assert np.all(x == x[::-1])",
        "assert np.all(x == x.max())",
        "assert all(a == b for a in x for b in x)",
        "assert np.all(x + np.zeros(2) == x)",
        "assert np.all(np.array([x]).T == x)",
        "assert not np.array_equal(x, np.ones(2))",
        "assert (x > 0) or True",
        "try: np.int32(2) ** np.where(x > 0, -1, -1)\nexcept ValueError: assert np.all(x > 0)",
    ] {
        let entry = lowered(Environment::default(), "x: V", body);
        assert!(!entry.instances.is_empty() && entry.coverage != Coverage::Complete, "{body}");
    }
    for other in
        ["Float32[np.ndarray, 'm']", "Float32[np.ndarray, '#n']", "Float32[np.ndarray, '1']"]
    {
        assert!(
            !is_complete(&format!("x: V, y: {other}"), "assert np.all(x + y == y + x)"),
            "{other}"
        );
    }
    assert!(!is_complete("x: V, y: list[float]", "assert np.all(x == x) and len(y) < 2"));
}

/// Where `all(m)` is false, one element makes `m` false throughout, and two need not.
#[test]
fn what_follows_a_no_stands_only_for_its_sizes() {
    for step in ["with np.errstate(divide='raise'): x[m] / 0", "x[m & m] + x[m & False]"] {
        let body = format!("m = x > 0\nif np.all(m): return\n{step}\nassert True");
        let entry = lowered(Environment::default(), "x: V", &body);
        assert!(!entry.instances.is_empty() && entry.coverage != Coverage::Complete, "{body}");
    }
}

#[test]
fn a_question_in_a_loop_stands_only_for_its_sizes() {
    let body = "k = hits = 0\nwhile k < m:\n    k += 1\n    hits += k > 1 and bool(np.any(x == k))\nassert hits < 2";
    assert!(!is_complete("x: V, m: int", body));
}

fn obstacle(environment: Environment, body: &str) -> Option<String> {
    lowered(environment, "x: float, v: Float32[np.ndarray, '2 2']", body)
        .obstacle
        .map(|it| it.reason)
}

#[test]
fn numpy_1_is_unknown_where_it_casts_by_value() {
    let old = || Environment { numpy: Some(Version(1, 26)), ..Environment::default() };
    for expression in
        ["np.float32(x) * 0.5", "v * x", "v * np.float64(1)", "v + 100000", "v * 1e300"]
    {
        let reason = obstacle(old(), &format!("assert np.all({expression} > v)"));
        assert!(reason.is_some_and(|it| it.contains("NumPy 1")), "{expression}");
    }
    assert_eq!(obstacle(old(), "assert np.all(v * 0.5 + 2 > v) or np.sqrt(x) + 1 > 0"), None);
}

#[test]
fn an_error_that_may_be_raised_is_unknown() {
    let strict = || Environment { warnings_are_errors: true, ..Environment::default() };
    let within = |setting| format!("with np.errstate({setting}):\n    assert np.log(x) < 1000");
    assert_eq!(obstacle(Environment::default(), &within("all='warn'")), None);
    assert_eq!(obstacle(strict(), &within("all='ignore'")), None);
    assert_eq!(obstacle(Environment::default(), &within("over='raise'")), None);
    assert!(obstacle(Environment::default(), &within("divide='raise'")).is_some());
    assert!(obstacle(strict(), &within("divide='ignore'")).is_some());
}

#[test]
fn what_numpy_leaves_open_is_unknown() {
    for body in [
        "v.T.reshape(4)[0] = 1",
        "w = v.T.ravel()\nv[0, 0] = 1",
        "assert len(v[v > 0]) < 9",
        "assert np.all(v[v > 0] + v[v > 1] > 0)",
        "assert np.prod(v.T) > 0",
        "assert np.empty(2)[0] == 0",
        "np.array(v, float, copy=False)",
        "assert special.gammaln(x) > -1",
        "np.zeros((10**9, 10**9))",
    ] {
        assert!(obstacle(Environment::default(), body).is_some(), "{body}");
    }
}

#[test]
fn what_numpy_refuses_or_treats_apart_is_unknown() {
    let is_modelled = |body: &&str| obstacle(Environment::default(), body).is_none();
    let modelled: Vec<_> = include_str!("unknown.txt").lines().filter(is_modelled).collect();
    assert!(modelled.is_empty(), "{modelled:#?}");
    let old = Environment { numpy: Some(Version(2, 3)), ..Environment::default() };
    assert!(obstacle(old, "a = np.arange(2)\nnp.round(a)[0] = 1").is_some());
}
