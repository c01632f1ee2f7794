import math
import pickle

import pytest

import floatproof
from floatproof import assume, bounds, prove, scan


def prop_shrinks(x: float):
    assume(0 <= x <= 1)
    assert x * x <= x


def grows(x: float):
    assert x + 1 > x, "<b>"


def test_a_property_is_proved():
    result = prove(prop_shrinks)
    assert (result.verdict, result.function, result.file) == (
        "proved",
        "prop_shrinks",
        __file__,
    )
    assert result


def test_a_refutation_names_the_users_function_and_line():
    result = prove(grows)
    assert not result
    assert (result.verdict, result.replayed, result.cause) == (
        "refuted",
        "cpython",
        "rounding",
    )
    assert (result.function, result.line) == ("grows", grows.__code__.co_firstlineno)
    assert f"test_functions.py:{result.line + 1}" in str(result)
    assert "_fp" not in str(result)
    with pytest.raises(AssertionError):
        grows(**result.counterexample)
    with pytest.raises(AssertionError):
        eval(result.reproduce)


def test_results_pickle_and_show_as_escaped_html():
    results = [
        prove(grows),
        scan(lambda x: math.sqrt(x)),
        bounds(lambda x: x, x=(0, 1)),
    ]
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        assert (copy, str(copy)) == (result, str(result))
        assert result._repr_html_().count("<") == 2
    assert "&lt;b&gt;" in results[0]._repr_html_()


def test_intervals_and_options_are_keywords():
    assert prove(grows, x=(0, 1e6)).verdict == "proved"
    assert prove(lambda n: n % 1 == 0, types={"n": int}, n=(0, 9)).verdict == "proved"
    assert prove(grows, x=(0, 1), mode="fuzz-only", samples=50).samples == 50
    assert not prove(grows, x=(0, 1), mode="fuzz-only", require_proof=True)
    assert prove(grows, replay=False).replayed != "cpython"
    assert prove(lambda seed: seed < 2, seed=(0, 1)).verdict == "proved"


def test_scan_finds_a_pole_only_inside_the_domain():
    def rate(x: float):
        return 1 / (x - 1)

    (finding,) = scan(rate, x=(0.5, 1.5), replay=True).findings
    assert (finding.check, finding.counterexample) == ("exception", {"x": 1.0})
    assert (finding.standing, finding.replayed) == ("real", "cpython")
    assert scan(rate, x=(2, 3), checks=["finite", "exception"])


def test_bounds_certify_range_and_error():
    found = bounds(lambda x: 3 * x + 1, x=(0, 1))
    assert tuple(found) == (1, 4)
    assert 0 < found.absolute_error < 1e-15


@pytest.mark.parametrize(
    ("settings", "error", "advice"),
    [
        ({"y": (0, 1)}, floatproof.UnknownVariableError, "parameters are `x`"),
        ({"x": (1, 0)}, floatproof.IntervalError, "reversed"),
        ({"x": (math.nan, 0)}, floatproof.IntervalError, "NaN"),
        ({"efort": 1}, floatproof.OptionError, "effort"),
        ({"libm_ulps": "many"}, floatproof.OptionError, "`libm_ulps`"),
        ({"extreme": True}, floatproof.OptionError, "`extreme`"),
    ],
)
def test_a_bad_setting_says_what_to_do(settings, error, advice):
    with pytest.raises(error, match=advice):
        prove(grows, **settings)


def test_a_function_needs_source():
    with pytest.raises(floatproof.SourceError, match="define it in a file"):
        prove(eval("lambda x: x == x"))
    with pytest.raises(floatproof.SourceError, match="calls it"):
        scan(math.sqrt)
    with pytest.raises(TypeError, match="prove_all"):
        prove("file.py")


def test_assume_ends_a_plain_run():
    assert prop_shrinks(0.5) is None
    with pytest.raises(floatproof.UnsatisfiedAssumption):
        prop_shrinks(2.0)


def test_assume_is_hypothesiss_own_in_its_tests():
    from hypothesis import given, settings, strategies

    seen = []

    @settings(max_examples=20, derandomize=True, database=None)
    @given(strategies.integers())
    def only_even(n):
        assume(n % 2 == 0)
        seen.append(n % 2)

    only_even()
    assert set(seen) == {0}
