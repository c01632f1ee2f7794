//! Imports, and the globals that are not constants.

use crate::loading::{load, load_with};

fn value(files: &[(&str, &str)]) -> String {
    load_with(files, &[]).run("f", &[])
}

#[test]
fn imports_reach_packages_src_and_installed_code() {
    let main = "import pkg.inner as a, pkg\nfrom lib import *\n\
                def f():\n    from pkg import inner\n    return a.X + pkg.Y + inner.X + shown() + hidden";
    let files = [
        ("tests/main.py", &*format!("hidden = 1000\n{main}")),
        ("pyproject.toml", ""),
        ("src/pkg/__init__.py", "from . import inner\nfrom .inner import X as Y\nimport broken"),
        ("src/pkg/inner.py", "X = 1"),
        ("site-packages/lib.py", "__all__ = ['shown']\nhidden = 5\ndef shown(): return 10"),
    ];
    assert_eq!(value(&files), "1013");
}

#[test]
fn a_cycle_of_imports_is_followed_or_named() {
    let main = ("a.py", "X = 2\nimport b\ndef f(): return b.g() + b.Y");
    assert_eq!(value(&[main, ("b.py", "import a\nY = a.X\ndef g(): return a.X")]), "4");
    let main = ("a.py", "X = 2\nimport b\nX = 3\ndef f(): return b.Y");
    assert!(value(&[main, ("b.py", "from a import X as Z\nY = Z")]).contains("order of imports"));
    let main = ("a.py", "from b import X\ndef f(): return X");
    assert!(value(&[main, ("b.py", "from a import X")]).starts_with("unknown"));
}

#[test]
fn a_module_that_cannot_be_imported_is_named() {
    let main = ("a.py", "import b\ndef f(): return b.X");
    assert_eq!(value(&[main]), "unknown: the module `b` was not found");
    assert!(value(&[main, ("b.py", "X = 1\nX = (")]).contains("b.py cannot be imported"));
    let main =
        ("a.py", "try:\n    from b import X\nexcept ImportError:\n    X = 2\ndef f(): return X");
    assert_eq!(value(&[main]), "2");
    assert_eq!(value(&[main, ("b.py", "X = 1")]), "1");
    assert_eq!(value(&[main, ("b.py", "Y = 1")]), "2");
    assert!(value(&[main, ("b.py", "import absent\nX = 1")]).starts_with("unknown"));
}

#[test]
fn a_statement_that_is_not_lowered_spoils_only_what_it_may_reach() {
    let module = load(
        "import os\nA = 1\nB = os.getpid()\nT = [1]\nU = [2]\nV = {'u': U}\nos.mangle(V)\n\
         def a(): return A + T[0]\ndef b(): return B\ndef u(): return U[0]",
    );
    assert_eq!(module.run("a", &[]), "2");
    assert_eq!(module.run("b", &[]), "unknown: `os.getpid` is not modelled");
    assert_eq!(module.run("u", &[]), "unknown: `os.mangle` is not modelled");
}

#[test]
fn a_global_that_can_change_is_no_constant() {
    let sources = [
        "X = 1\ndef g():\n    global X\n    X = 2\ndef f(): return X",
        "X = [1]\ndef g(): X[0] = 2\ndef f(): return X[0]",
        "X = [1]\ndef g(y): y[0] += 1\ndef f():\n    g(X)\n    return 1",
        "def f(seen=[]):\n    seen.append(1)\n    return len(seen)\ndef g(): return f()",
        "class C:\n    n = 1\n    @classmethod\n    def g(cls): cls.n += 1\ndef f(): return C.n",
        "X = 1\nglobals()['X'] = 2\ndef f(): return X",
        "X = 1\ndef g(): exec('X = 2', globals())\ng()\ndef f(): return X",
        "import math\nmath.pi = 3\ndef f(): return math.pi",
        "import b\nb.X = 2\ndef f(): return b.g()",
        "from b import T, h\nT.append(2)\ndef f(): return h()",
        "X = iter([1, 2])\ndef f(): return next(X)",
        "def make():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n        return n\n    return g\n\
         g = make()\ndef f(): return g()",
    ];
    let other = ("b.py", "X = 1\nT = [1]\ndef g(): return X\ndef h(): return len(T)");
    for source in sources {
        let outcome = value(&[("a.py", source), other]);
        assert!(outcome.starts_with("unknown"), "{source}\ngave {outcome}");
    }
}

#[test]
fn what_is_not_modelled_is_named() {
    let cases = [
        ("import numba\n@numba.njit(fastmath=True)\ndef f(): return 1", "`numba.njit`"),
        ("async def f(): return 1", "asynchronous"),
        ("import pandas\ndef f(): return pandas.Series([1])", "`pandas.Series`"),
        ("def f(): return next(iter({1, 2}))", "order of a set"),
        ("import os\ndef f(): return os.sep is None", "`os.sep`"),
        (
            "def g():\n    yield 1\n    yield 2\ndef f():\n    it = g()\n    return next(it) + next(it)",
            "resuming",
        ),
        ("def f(): return f()", "nested"),
        ("def f(): return [0] * 10**12", "limit"),
        ("def f():\n    x = []\n    x.append(x)\n    return x", "contains itself"),
    ];
    for (source, reason) in cases {
        let outcome = load(source).run("f", &[]);
        assert!(outcome.contains(reason), "{source}\ngave {outcome}");
    }
}

#[test]
fn a_syntax_error_is_a_diagnostic() {
    let module = load("def f(:\n    pass").0;
    assert_eq!((module.diagnostics.len(), module.entries.len()), (1, 0));
}

#[test]
fn a_hidden_property_still_has_inputs() {
    for hider in ["globals().update(X=1)", "from nowhere import *"] {
        let loaded = load(&format!(
            "from typing import Annotated\nfrom annotated_types import Ge\n\
             def prop_f(x: Annotated[float, Ge(2)], v: tuple[int, bool]): assert x > 0\n{hider}"
        ));
        assert_eq!(loaded.parameters("prop_f"), ["x v[0] v[1]"], "{hider}");
        assert!(loaded.entry("prop_f").obstacle.is_some(), "{hider}");
    }
}
