//! Effects and failures that the syntax does not show are modelled, or else unknown.

use crate::harness::agree;
use crate::loading::load_with;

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
