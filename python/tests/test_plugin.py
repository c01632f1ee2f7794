import json
import shutil
import textwrap
from pathlib import Path

import pytest

HEAD = """\
import math, unittest, warnings
import pytest
from hypothesis import assume, example, given, note, settings, strategies as st
settings.register_profile("quick", max_examples=5, derandomize=True, deadline=None)
settings.load_profile("quick")
"""
# It prints how each test ended, as the controller of xdist sees it.
CONFTEST = """\
import json, os
def pytest_runtest_logreport(report):
    if report.when == "call" and "PYTEST_XDIST_WORKER" not in os.environ:
        verdict = getattr(report, "floatproof", {}).get("verdict")
        name = report.nodeid.partition("::")[2]
        print("\\nENDED", json.dumps([name, [report.outcome, verdict]]))
"""
PROVED, REFUTED = ["passed", "proved"], ["failed", "refuted"]
TESTED, LEFT = ["passed", "tested"], ["passed", "left"]


@pytest.fixture
def run(write, start_python):
    def run(text, *flags):
        write("test_it.py", HEAD + textwrap.dedent(text))
        write("conftest.py", CONFTEST)
        write("pytest.ini", "")
        words = ["-m", "pytest", "-q", "-p", "floatproof.pytest_plugin", *flags]
        process = start_python(*words, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        out, errors = process.communicate()
        assert process.returncode in (0, 1), out + errors
        lines = (it[6:] for it in out.splitlines() if it.startswith("ENDED"))
        return dict(map(json.loads, lines)), out

    return run


def test_properties_are_tests_under_xdist(run, tmp_path):
    text = """
        @pytest.mark.parametrize("step", [0, 1])
        def prop_grows(x: float, step):
            assert step == 0 or x + step > x
        def prop_empty(x: float):
            assume(x * x < 0)
            assert x > 0
        def prop_sums(v: list[float]):
            assert len(v) >= 0
        @given(st.floats(0, 1))
        def test_square(x):
            assert x * x <= x
    """
    ends, out = run(text, "-p", "xdist.plugin", "-n2", "--floatproof")
    assert ends == {
        "prop_grows[0]": PROVED,
        "prop_grows[1]": REFUTED,
        "prop_empty": ["failed", "vacuous"],
        "prop_sums": TESTED,
        "test_square": PROVED,
    }
    assert "2 proved, 1 tested, 1 refuted, 1 vacuous" in out
    assert "`prop_grows` fails at x =" in out
    saved = json.loads((tmp_path / ".floatproof/failures.json").read_text())
    assert list(saved["failures"]) == ["test_it.py::prop_grows[1]"]


# A strategy, a claim about all of its values, and one that only a value at its edge refutes.
DOMAINS = [
    ("st.floats()", "not abs(x) < 0", "x == x"),
    ("st.floats(allow_nan=False)", "x == x", "x > -math.inf"),
    ("st.floats(allow_infinity=False)", "not math.isinf(x)", "x == x"),
    ("st.floats(min_value=1)", "x >= 1", "x < math.inf"),
    ("st.floats(min_value=math.inf)", "x == math.inf", "x < math.inf"),
    ("st.floats(0.0, 1)", "math.copysign(1, x) > 0", "x > 0"),
    ("st.floats(-0.0, 1)", "x >= 0", "math.copysign(1, x) > 0"),
    ("st.floats(-1, -0.0)", "math.copysign(1, x) < 0", "x < 0"),
    ("st.floats(0, 1, exclude_min=True, exclude_max=True)", "0 < x < 1", "x > 5e-324"),
    ("st.floats(0, 1, allow_subnormal=False)", "not 0 < x < 2e-308", "x != 2.0**-1022"),
    ("st.floats(1, 2, width=32)", "not 1 < x < 1 + 2**-23", "x != 1 + 2**-23"),
    ("st.floats(width=16)", "not 65504 < x < math.inf", "x != 65504"),
    ("st.integers(min_value=-3)", "x >= -3", "x != 123456789"),
    ("st.sampled_from([1, 5]).map(lambda n: 2 * n)", "x in (2, 10)", "x != 10"),
    ("st.integers(0, 9).filter(lambda n: n % 3 == 0)", "x != 4", "x != 9"),
    ("st.none() | st.booleans()", "x is None or x <= 1", "x is not None"),
    ("st.tuples(st.floats(0, 1), st.floats(0, 1))", "sum(x) <= 2", "x != (0.25, 1)"),
    ("st.lists(st.floats(0, 1), max_size=3)", "sum(x) <= 3", "sum(x) < 3"),
    ("st.lists(st.booleans(), max_size=3)", "len(x) <= 3", "len(x) > 0"),
    ("st.builds(dict, a=st.integers(0, 1))", "x['a'] <= 1", "x['a'] < 1"),
    ("arrays('f4', st.integers(1, 2))", "x.size <= 2", "(x == x).all()"),
    ("arrays('i1', (2, 2))", "x.min() >= -128", "x[1, 0] != -128"),
    ("ordered(2)", "x[0] <= x[1] <= 2", "x != (0.25, 2)"),
    ("nested()", "x[0] <= 1 and len(x[1]) <= 2", "x != (2.0**-149, [False, True])"),
    ("many()", "sum(x) <= 5", "sum(x) < 5"),
]
COMPOSITES = """
from hypothesis.extra.numpy import arrays
UNIT = st.floats(0, 1)
@st.composite
def ordered(draw, top):
    low = draw(UNIT)
    return low, draw(st.floats(low, top))
@st.composite
def narrow(draw, top):
    return draw(st.floats(0, top, width=32))
@st.composite
def nested(draw):
    n = draw(st.integers(1, 2))
    return draw(narrow(1)), draw(st.lists(st.booleans(), min_size=n, max_size=n))
@st.composite
def many(draw):
    return [draw(st.integers(0, 1)) for _ in range(5)]
"""


def test_the_domain_is_the_strategys(run):
    text, expected = COMPOSITES, {}
    for k, (strategy, *claims) in enumerate(DOMAINS):
        for claim, end in zip(claims, (PROVED, REFUTED)):
            name = f"test_{k}_{end[1]}"
            text += f"@given({strategy})\ndef {name}(x):\n    assert {claim}\n"
            expected[name] = end
    ends, out = run(text, "--floatproof", "--tb=short")
    assert ends == expected, out[out.index("= floatproof =") :]
    assert "assert nan == nan" in out


def test_what_surrounds_a_test_is_honoured(run):
    text = """
        import functools, numpy as np
        class TestMethods:
            least = 0.125
            @pytest.mark.parametrize("k", [2, 1])
            @given(x=st.floats(0, 1))
            def test_scaled(self, k, x):
                assume(x >= self.least)
                note(f"{x}")
                assert x * k > 0.125
        @given(st.floats(0, 1))
        def test_no_assertion(x):
            math.sqrt(x)
        @given(st.floats(0, 1))
        def test_raises(x):
            1 / (x - 0.3217)
        @example(2.0)
        @given(st.floats(0, 1))
        def test_example(x):
            assert x <= 1
        @pytest.mark.filterwarnings("error::DeprecationWarning")
        @given(st.floats(0, 1))
        def test_warns(x):
            if x == 0.3217:
                warnings.warn("old", DeprecationWarning)
        @pytest.mark.filterwarnings("error")
        @pytest.mark.parametrize("pole", [2, 0.3217])
        @given(x=st.floats(0, 1))
        def test_strict(pole, x):
            np.float64(1) / (x - pole)
        @given(st.lists(st.booleans()))
        def test_long(v):
            assert len(v) < 10**6
        @given(st.binary())
        def test_bytes(b):
            pass
        def wrapped(test):
            return functools.wraps(test)(lambda: test())
        @wrapped
        @given(st.booleans())
        def test_wrapped(b):
            pass
        class TestCase(unittest.TestCase):
            @given(st.booleans())
            def test_case(self, b):
                pass
    """
    ends, out = run(text, "--floatproof")
    assert ends == {
        "TestMethods::test_scaled[2]": PROVED,
        "TestMethods::test_scaled[1]": REFUTED,
        "test_no_assertion": PROVED,
        "test_raises": REFUTED,
        "test_example": ["failed", "tested"],
        "test_warns": TESTED,
        "test_strict[2]": PROVED,
        "test_strict[0.3217]": TESTED,
        "test_long": TESTED,
        "test_bytes": LEFT,
        "test_wrapped": LEFT,
        "TestCase::test_case": LEFT,
    }
    assert "test_bytes - the strategy binary() has no model" in out
    assert "test_long - proved but for lists longer than 3" in out


# Many inputs fail, and the simplest is not the saved one.
RARE = """
    def prop_rare(x: float):
        assert not 0.25 <= x <= LIMIT
    @given(st.floats(0, 1))
    def test_rare(x):
        assert not 0.25 <= x <= LIMIT
"""


def test_saved_inputs_come_first_and_go_when_proved(run, tmp_path):
    file = tmp_path / ".floatproof/failures.json"
    file.parent.mkdir()
    shutil.copy(Path(__file__).parent / "fixtures/failures-1.json", file)
    ends, out = run(RARE + "    LIMIT = 1", "--floatproof")
    assert ends == {"prop_rare": REFUTED, "test_rare": REFUTED}
    assert "fails at x = 0.625" in out
    assert "x=0.625,\n" in out
    run(RARE + "    LIMIT = 0", "--floatproof")
    assert json.loads(file.read_text()) == {"version": 1, "failures": {}}


@pytest.mark.parametrize(
    ("text", "fault"),
    [('{"version": 2}', "its version is 2"), ('{"vers', "it is not JSON")],
)
def test_a_faulty_file_is_named_and_kept(run, write, text, fault):
    file = write("saved.json", text)
    ends, out = run(RARE + "    LIMIT = 1", "-o", "floatproof_failures=saved.json")
    assert ends["prop_rare"] == REFUTED
    assert ends["test_rare"][1] is None
    assert f"saved.json is not used, and is left as it is: {fault}" in out
    assert file.read_text() == text


def test_the_plugin_loads_nothing_else(start_python):
    script = """import sys, pytest; before = set(sys.modules)
import floatproof.pytest_plugin; print(*sorted(set(sys.modules) - before))"""
    out, _ = start_python("-c", script).communicate()
    assert out.split() == ["floatproof", "floatproof.pytest_plugin"]


def test_the_settings_narrow_a_property_and_no_strategy(run, write):
    text = """
        def prop_grows(x0: float):
            assert x0 + 1 > x0
        def prop_sums(v: list[float]):
            assert len(v) >= 0
        @given(st.floats(0, 10))
        def test_small(x):
            assert x < 5
    """
    assert run(text, "-k", "grows")[0] == {"prop_grows": REFUTED}
    # The input that was saved is now outside the domain.
    write("floatproof.toml", "require-proof = true\neffort = 0.5\nranges.x0 = [0, 1]")
    assert run(text, "--floatproof")[0] == {
        "prop_grows": PROVED,
        "prop_sums": ["failed", "tested"],
        "test_small": REFUTED,
    }
    write("floatproof.toml", "efort = 1")
    ends, out = run(text, "-k", "grows")
    assert ends == {"prop_grows": ["failed", "unchecked"]}
    assert "`efort` is not a setting" in out
