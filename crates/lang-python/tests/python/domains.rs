//! The inputs of a function: their types, their bounds, and what is guessed of them.

use floatproof_lang::Coverage;

use crate::loading::{load, load_with};

#[test]
fn functions_methods_and_lambdas_are_entries() {
    let module = load(
        "class C:\n    def __init__(self, a: float): self.a = a\n    @property\n    def p(self): return self.a\n\
         \x20   @p.setter\n    def p(self, v): pass\n    def m(self, b: int): return self.a + b\n\
         \x20   @classmethod\n    def c(cls, b: float): return cls(b).p\ng = lambda x: x\ndef prop_h(): pass\n\
         if __name__ == '__main__':\n    def main(): pass",
    );
    let names: Vec<_> = module.0.entries.iter().map(|entry| &*entry.header.name).collect();
    assert_eq!(names, ["C.__init__", "C.p", "C.m", "C.c", "g", "prop_h"]);
    assert_eq!(module.parameters("C.m"), ["self.a b"]);
    let runs =
        [module.run("C.m", &[1.5, 2.0]), module.run("C.p", &[2.0]), module.run("C.c", &[4.0])];
    assert_eq!(runs, ["3.5", "2", "4"]);
}

#[test]
fn a_list_is_checked_at_several_lengths() {
    let module = load(
        "from typing import *\nfrom annotated_types import Len\ndef prop_any(v: 'Sequence[float]'): assert v\n\
         def prop_few(v: Annotated[List[int], Len(1, 2)]): assert v\n\
         def prop_pair(v: Annotated[List[int], Len(2, 2)]): assert v",
    );
    let labels: Vec<_> = module.entry("prop_any").instances.iter().map(|it| &*it.label).collect();
    assert_eq!(labels, ["n = 0", "n = 1", "n = 2", "n = 3", "n = 4", "n = 8"]);
    assert_ne!(module.entry("prop_any").coverage, Coverage::Complete);
    assert_eq!(module.parameters("prop_few"), ["v[0]", "v[0] v[1]"]);
    assert_eq!(module.entry("prop_pair").coverage, Coverage::Complete);
}

#[test]
fn a_property_covers_only_its_stated_domain() {
    let module = load(
        "from typing import Annotated\nfrom annotated_types import *\nfrom hypothesis import assume\n\
         class P:\n    def __init__(self, v: float):\n        if v < 0: raise ValueError\n\
         Unit = Annotated[float, Interval(gt=0, le=1)]\n\
         def prop_bound(x: Unit): assert False\n\
         def prop_step(x: Annotated[int, MultipleOf(2), Predicate(lambda n: n > 0)]): assert False\n\
         def prop_assumed(x: float):\n    assume(x > 1)\n    assert False\n\
         def prop_made(x: P): assert False",
    );
    let cases = [
        ("prop_bound", 1.0, [0.0, 1.5]),
        ("prop_step", 2.0, [3.0, -2.0]),
        ("prop_assumed", 2.0, [1.0, 0.0]),
        ("prop_made", 0.0, [-1.0, -2.0]),
    ];
    for (name, inside, outside) in cases {
        assert!(module.covers(name, inside), "{name}");
        assert!(!outside.iter().any(|&input| module.covers(name, input)), "{name}");
    }
}

#[test]
fn failures_tell_what_was_asked_from_what_was_caused() {
    let module = load(
        "import pytest\ndef f(x: float):\n    if x < 0: raise ValueError('no')\n    return 1 / x\n\
         def prop_raises(x: float):\n    with pytest.raises(ValueError): f(x)",
    );
    assert_eq!(module.run("f", &[-1.0]), r#"Raised("ValueError")"#);
    let outcomes = [-1.0, 0.0, 1.0].map(|x| module.run("prop_raises", &[x]));
    assert_eq!(outcomes, ["passes", r#"Exception("ZeroDivisionError")"#, "Assertion"]);
}

#[test]
fn types_are_guessed_from_defaults_uses_and_calls() {
    let cases = [
        ("def f(x, y): return x + y", "`x` and `y` are each taken to be `float`."),
        ("def f(x=3): return x", "`x` is taken to be `int`."),
        ("def f(x=None): return x", "`x` is taken to be `float` or `None`."),
        ("def g(n): return sum(range(n + 1))\ndef f(x): return g(x)", "`x` is taken to be `int`."),
        ("S = {'c': 1, 'p': -1}\ndef f(x): return S[x]", "`x` is taken to be `Literal['c', 'p']`."),
        ("def f(x): return x == 'c'", "`x` is taken to be `Literal['c', 'other']`."),
        (
            "def f(x):\n    '>>> f(\"p\")'\n    return x == 'c'",
            "`x` is taken to be `Literal['p', 'c']`.",
        ),
        ("def f(x):\n    a, b = x\n    return a", "`x` is taken to be `tuple[float, float]`."),
        ("def f(x): return x[0][2]", "`x` is taken to be `list[list[float]]`."),
        ("def f(x): return x\ndef g(n: int): return f(n)", "`x` is taken to be `int`."),
    ];
    for (source, guess) in cases {
        assert_eq!(load(source).entry("f").guesses, [guess], "{source}");
    }
    assert!(load("def f(g): return g(1.0)").run("f", &[]).starts_with("no input: `g` is called"));
}

#[test]
fn the_user_overrides_a_guess() {
    let files = [("subject.py", "def f(x): return 1\ndef g(x): return 1")];
    let module = load_with(&files, &[("f.x", "tuple[int, bool]"), ("x", "Optional[float]")]);
    assert_eq!([module.parameters("f"), module.parameters("g")], [["x[0] x[1]"], ["x type(x)"]]);
    assert!(module.entry("f").guesses.is_empty());
}

#[test]
fn what_is_left_out_makes_coverage_partial() {
    for source in [
        "def f(x: str): pass",
        "def f(g=abs): pass",
        "def f(*x): pass",
        "def f(x: float | dict): pass",
        "class A: pass\nclass B(A): pass\ndef f(x: A): pass",
    ] {
        assert_ne!(load(source).entry("f").coverage, Coverage::Complete, "{source}");
    }
}
