//! Effects and failures that the syntax does not show are modelled, or else unknown.

use crate::harness::agree;
use crate::loading::{load, load_with};

const OTHER: &str = "class S:\n v = 1\n def set(self, v): self.v = v\ns = S()\nT = [1]\n\
    def put(t, v): t[0] = v\ndef set_s(v): s.set(v)\ndef set_t(v): put(T, v)\n\
    def get(): return s.v + T[0]";

fn outcome(source: &str) -> String {
    load_with(&[("a.py", source), ("b.py", OTHER)], &[]).run("f", &[])
}

fn assert_unknown(sources: &[&str], reason: &str) {
    for source in sources {
        let outcome = outcome(source);
        assert!(
            outcome.starts_with("unknown") && outcome.contains(reason),
            "{source}\ngave {outcome}"
        );
    }
}

#[test]
fn an_indirect_change_during_import_is_noticed() {
    let sources = [
        "class C: k = 1\nD = C\nD.k = 2\ndef f(): return C.k",
        "class A: k = 1\nclass B(A): pass\nA.k = 2\ndef f(): return B.k",
        "class C: k = 1\nc = C()\nC.k = 2\ndef f(): return c.k",
        "class C: k = 1\nfor c in (C,): c.k = 2\ndef f(): return C.k",
        "class C:\n k = 0\n def __init__(self): type(self).k += 1\na = C()\ndef f(): return C.k",
        "class C: T = []\nU = C.T\nC.T.append(1)\ndef f(): return len(U)",
        "import b\nb.set_s(5)\ndef f(): return b.get()",
        "import b\nfor _ in range(4000): [0] * 4000\nb.set_s(5)\ndef f(): return b.get()",
        "from b import set_t, get\nset_t(5)\ndef f(): return get()",
        "import functools\nT = []\nfunctools.reduce(lambda t, x: t.append(x), [1], T)\ndef f(): return len(T)",
        "class C:\n x = 1\n def __lshift__(s, v): s.x = v\nc = C()\nc << 5\ndef f(): return c.x",
    ];
    assert_unknown(&sources, "changed indirectly");
}

#[test]
fn a_change_to_what_is_not_used_spoils_nothing() {
    assert_eq!(outcome("import b\nb.set_s(5)\nU = [3]\ndef f(): return U[0]"), "3");
    assert_eq!(outcome("T = [1]\nN = len(T)\nT.append(2)\ndef f(): return N"), "1");
    assert_eq!(outcome("class C: k = 1\nC.k = 2\ndef f(): return C.k"), "2");
}

#[test]
fn patches_and_strict_warnings_are_noticed() {
    let sources = [
        "import math\nm = math\nm.pi = 3\ndef f(): return math.pi",
        "import builtins\nbuiltins.abs = lambda x: 7\ndef f(): return abs(1)",
        "import numpy as np\ndef s(): np.seterr(all='raise')\ns()\ndef f(): return np.float64(1) / 0",
        "import warnings\ndef s(): warnings.simplefilter('error')\ns()\ndef f(): warnings.warn('a')",
        "import warnings\ndef f():\n with warnings.catch_warnings(action='error'): warnings.warn('a')",
    ];
    assert_unknown(&sources, "");
}

/// What `lib.get()` gives once `main` has run, in a project that also has `other.py`.
fn beside(main: &str, other: &str) -> String {
    let main = format!("import lib\n{main}\ndef f(): return lib.get()");
    let lib = "import math\nK = 1\nT = [1]\ndef put(t, v): t[0] = v\ndef set_t(v): put(T, v)\n\
               class C: k = 1\ndef get(): return abs(K + T[0] + C.k + math.floor(math.e))";
    let files = [
        ("a.py", &*main),
        ("lib.py", lib),
        ("other.py", other),
        ("relay.py", "try:\n from pkg import inner\nexcept ImportError: pass"),
        ("pkg/__init__.py", ""),
        ("pkg/inner.py", "from .nested import quiet"),
        ("pkg/nested/__init__.py", "import other"),
        ("pkg/nested/quiet.py", ""),
    ];
    load_with(&files, &[]).run("f", &[])
}

#[test]
fn a_module_that_is_imported_only_for_its_effects_is_read() {
    let patches = [
        "import lib\nlib.K = 2",
        "from lib import T\nT.append(2)",
        "import lib\nlib.set_t(2)",
        "import lib\nlib.C.k = 2",
        "import math\nmath.e = 3",
        "import builtins\nbuiltins.abs = str",
        "import sys\nsys.modules['lib'].K = 2",
        "def patch():\n import lib\n lib.K = 2\npatch()",
    ];
    for patch in patches {
        assert!(beside("import other", patch).starts_with("unknown"), "{patch}");
        assert_eq!(beside("", patch), "5");
    }
    for main in [
        "import relay",
        "import pkg.nested.quiet",
        "def g(): import other\ng()",
        "__import__('other')",
    ] {
        assert!(beside(main, patches[0]).contains("`K` may be changed"), "{main}");
    }
    let harmless = "import lib\nlib.L = 2\nU = list(lib.T)\nprint(lib.get())\nc = str(lib.C)";
    assert_eq!(beside("import other", harmless), "5");
    let late = "import b\ndef f():\n import c\n return b.K";
    let files = [("a.py", late), ("b.py", "K = 1"), ("c.py", "import b\nb.K = 2")];
    assert!(load_with(&files, &[]).run("f", &[]).contains("`K` may be changed"));
    let strict = "import warnings\nwarnings.simplefilter('error')";
    let files = [("a.py", "import b, warnings\ndef f(): warnings.warn('a')"), ("b.py", strict)];
    assert!(load_with(&files, &[]).run("f", &[]).starts_with("unknown"));
}

#[test]
fn a_module_that_is_patched_under_another_name_is_noticed() {
    let patches = [
        ("def g(m): m.K = 2\ng(lib)", ""),
        ("import other\nother.g(m=lib)", "def g(m): m.K = 2"),
        ("import other, math as z\nother.g([z])", "def g(all): all[0].e = 3"),
        ("import other\nother.g(lib, K=2)", "def g(m, **k):\n for n in k: setattr(m, n, k[n])"),
        ("class P:\n def __init__(self, m):\n  self.m = m\n  self.m.K = 2\nP(lib)", ""),
        ("lib.__dict__['K'] = 2", ""),
        ("from unittest import mock\nmock.patch('lib.K', 2).start()", ""),
        ("vars(lib).update(K=2)", ""),
        ("import importlib\nimportlib.import_module('lib').K = 2", ""),
    ];
    for (main, other) in patches {
        assert!(beside(main, other).contains("may be changed"), "{main}");
    }
    for main in ["def g(p): p.K = lib.K", "class P:\n def g(self): self.K = 2\nm = [lib]"] {
        assert_eq!(beside(main, ""), "5", "{main}");
    }
}

fn assumes(source: &str, words: &str) -> bool {
    load(source).entry("f").assumptions.iter().any(|it| it.contains(words))
}

#[test]
fn a_proof_names_the_packages_that_were_not_read() {
    assert!(assumes("import plugin.setup, os, numpy\ndef f(): pass", "Importing `plugin` changes"));
    assert!(!assumes("from __future__ import annotations\nimport os\ndef f(): pass", "Importing"));
}

#[test]
fn a_proof_says_where_it_needs_arguments_to_be_separate() {
    let head = "import numpy as np\nfrom dataclasses import dataclass\n@dataclass\nclass P: x: float\n\
                @dataclass\nclass Q: x: float\nO = P(0.0)\ndef f";
    let cases = [
        ("(a: P, b: P): a.x = b.x + 1", true),
        ("(a: list[float], b: list[float]): a.append(b[0])", true),
        ("(a: np.ndarray, b: np.ndarray): a[::-1] += b", true),
        ("(rows: list[list[float]]): rows[0][0] = 1.0", true),
        ("(a: P, b: P): return a is b", true),
        ("(a: P): a.x = O.x + 1", true),
        ("(a: P): return a is O", true),
        ("(a: P, b: P): return P(a.x + b.x + O.x)", false),
        ("(a: P, b: Q): a.x = b.x", false),
        ("(a: P): return a is P(1.0)", false),
        ("(a: list[float], b: list[float]): list(a).extend(b)", false),
    ];
    for (rest, is_needed) in cases {
        assert_eq!(assumes(&format!("{head}{rest}"), "shares an object"), is_needed, "{rest}");
    }
}

#[test]
fn an_integer_that_is_too_long_to_write_is_unknown() {
    for text in
        ["str(n)", "repr([(n,)])", "f'{n:5d}'", "'%d' % n", "'{}'.format(n)", "print({1: n})"]
    {
        let loaded = load(&format!("def f(k: int):\n n = k - 10**4300\n {text}\n return 1"));
        assert_eq!(loaded.run("f", &[1.0]), "1", "{text}");
        assert!(loaded.run("f", &[0.0]).contains("4,300 digits"), "{text}");
    }
    assert!(assumes("def f(n: int): print(n)", "4,300 digits"));
    let counter = "def f(x: float):\n i = 0\n while x > 1: x /= 2; i += 1; print(i)";
    assert!(assumes(counter, "4,300 digits") && load(counter).entry("f").obstacle.is_none());
    assert!(!assumes("def f(n: int, x: float): print(x, 7)", "4,300 digits"));
}

#[test]
fn output_that_may_fail_is_unknown() {
    let sources = [
        "def f(): print(1, sep=2)",
        "def f(): print(1, digits=2)",
        "import warnings\ndef f(): warnings.warn('a %s', 1.0)",
        "import warnings\ndef f(): warnings.warn('a', ValueError)",
        "import logging\ndef f(): logging.log('a')",
        "import logging\ndef f(): logging.getLogger().warning('a', end='')",
        "def f(): print('%5.2.1f' % 1.0)",
        "import collections\nP = collections.namedtuple('P', 'a b')\ndef f(): print('%s' % P(1, 2))",
        "class C:\n def __str__(self): return 1.0\ndef f(): print(C())",
    ];
    assert_unknown(&sources, "not modelled");
}

#[test]
fn state_that_is_not_modelled_is_unknown() {
    let sources = [
        "class C:\n def __bool__(self): return 1\ndef f(): return 1 if C() else 2",
        "from hypothesis import assume\ndef f():\n try: assume(False)\n except Exception: return 1",
        "def f():\n i = (1 / x for x in [0, 1])\n try: sum(i)\n except ArithmeticError: return sum(i)",
        "def f():\n i = (lambda: k for k in [0, 1])\n g, _ = next(i), next(i)\n return g()",
        "def f():\n d = {1: 1, 2: 2}\n for k in d: d[k + 10] = d.pop(k)",
        "import functools\ndef f():\n n = []\n g = functools.cache(lambda: n.append(1))\n g(), g()\n return len(n)",
    ];
    assert_unknown(&sources, "not modelled");
}

#[test]
fn corners_agree_with_cpython() {
    agree(include_str!("language/corners.py"));
}
