import math
import operator
import pickle
import random

import pytest

import floatproof
from floatproof import (
    ExpressionError,
    IntervalError,
    UnknownVariableError,
    find_bounds,
    var,
)

x, y = var("x"), var("y")
UNARY = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp expm1 floor log
    log1p log2 log10 sin sinh sqrt tan tanh"""


def test_bounds_are_tight_and_unpack():
    low, high = find_bounds(x * x + 1, {"x": (0.5, 1.5)})
    assert (low, high) == (1.25, 3.25)
    assert 0.25 <= find_bounds(x * (1 - x), {"x": (0, 1)}, effort=0.1).high < 0.2501


def test_a_pole_is_unbounded():
    found = find_bounds(1 / (x - 1), {"x": (0.5, 1.5)})
    assert found.high == math.inf
    assert found.hazards


def test_the_ends_of_an_interval_are_the_floats_that_were_given():
    assert tuple(find_bounds(x, {"x": (0.1, 0.1)})) == (0.1, 0.1)
    assert tuple(find_bounds(x, {"x": (-0.3, math.inf)})) == (
        -0.3,
        1.7976931348623157e308,
    )


@pytest.mark.parametrize("name", UNARY.split())
def test_each_function_is_that_of_math(name):
    point = 1.5 if name == "acosh" else 0.5
    value = getattr(math, name, lambda it: it ** (1 / 3))(point)
    found = find_bounds(getattr(floatproof, name)(x), {"x": (point, point)})
    assert value in found
    assert found.high - found.low < 1e-13


def test_random_formulas_stay_in_their_bounds_and_print_as_python():
    rng = random.Random(1)
    pairs = [(it, it) for it in (operator.add, operator.sub, operator.mul)]
    pairs += [(floatproof.hypot, math.hypot), (floatproof.atan2, math.atan2)]
    pairs += [(floatproof.minimum, min), (floatproof.maximum, max)]
    pairs += [(lambda a, b: (-a) ** 2 / (2 + abs(b)),) * 2]
    for _ in range(40):
        point = {"x": rng.uniform(-1, 2), "y": rng.uniform(3, 4)}
        parts = [(x, point["x"]), (y, point["y"]), (floatproof.const(-1.5), -1.5)]
        for _ in range(5):
            (build, compute), (a, b) = rng.choice(pairs), rng.choices(parts, k=2)
            parts.append((build(a[0], b[0]), compute(a[1], b[1])))
        expr, value = parts[-1]
        assert value in find_bounds(expr, {"x": (-1, 2), "y": (3, 4)}), expr
        names = {**vars(math), "minimum": min, "maximum": max, **point}
        assert eval(repr(expr), names) == value


def test_any_identifier_names_a_variable():
    for name in ("E", "TRUE", "INFINITY", "sqrt", "θ", "let", "t"):
        expr = floatproof.minimum(floatproof.sqrt(var(name)), math.inf)
        assert tuple(find_bounds(expr, {name: (4, 9)})) == (2, 3)


def test_shared_parts_are_written_once():
    expr = x
    for _ in range(200):
        expr = (expr + expr) / 2
    assert 1.5 in find_bounds(expr, {"x": (1, 2)})
    assert "too long" in repr(expr)


def test_a_long_sum_is_bounded_and_pickles():
    expr = pickle.loads(pickle.dumps(sum([x] * 3_000)))
    found = find_bounds(expr, {"x": (0, 1)})
    assert -1 < found.low <= 0
    assert 3_000 <= found.high < 3_001


def test_a_vast_depth_is_an_error():
    expr = x
    for _ in range(100_000):
        expr = -expr
    with pytest.raises(ExpressionError, match="100,001 deep"):
        find_bounds(expr, {"x": (0, 1)})
    with pytest.raises(ExpressionError):
        pickle.dumps(expr)
    assert "100,001 deep" in repr(expr)
    del expr


@pytest.mark.parametrize(
    ("domain", "error", "advice"),
    [
        ({"y": (0, 1)}, UnknownVariableError, 'add "x"'),
        ({"x": (2, 1)}, IntervalError, r"write \(1, 2\)"),
        ({"x": (0, math.nan)}, IntervalError, "math.inf"),
        ({"x": (math.inf, math.inf)}, IntervalError, "finite"),
        ({"x": 1}, IntervalError, "two numbers"),
        ({"x": "01"}, IntervalError, "two numbers"),
        ([(0, 1)], IntervalError, "dict"),
    ],
)
def test_a_bad_domain_says_what_to_do(domain, error, advice):
    with pytest.raises(error, match=advice):
        find_bounds(x + 1, domain)


def test_misuse_says_what_to_do():
    with pytest.raises(TypeError, match="floatproof.sqrt"):
        math.sqrt(x)
    with pytest.raises(ExpressionError, match="name"):
        var("x) (y")
    with pytest.raises(ExpressionError, match="too large"):
        x + 10**400
    with pytest.raises(floatproof.OptionError, match="effort"):
        find_bounds(x, {"x": (0, 1)}, effort=math.nan)
