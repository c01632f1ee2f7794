"""What is proved is the function as it is now. Most tests change one thing, and so the verdict."""

import abc
import dataclasses
import decimal
import enum
import functools
import math
import os
import sys
from typing import Annotated, Literal, NamedTuple
from unittest import mock

import numpy as np
import pytest
from annotated_types import Ge, Interval, Le
from jaxtyping import Float32

import floatproof
from floatproof import prove

LIMITS = """
    LIMIT = 1.0

    def clamp(x: float) -> float:
        return min(x, LIMIT)

    def prop_small(x: float):
        assert clamp(x) <= 1
"""


def verdict(function, **settings):
    result = prove(function, samples=200, effort=0.1, smt="off", **settings)
    print(result)
    assert result.replayed == ("cpython" if result.verdict == "refuted" else None)
    return result.verdict


def test_a_changed_global_counts(load):
    module = load("limits", LIMITS)
    assert verdict(module.prop_small) == "proved"
    module.LIMIT = 2.0
    assert verdict(module.prop_small) == "refuted"


def test_a_patched_module_counts(load):
    module = load("limits", LIMITS)

    def by_import(x: float):
        from limits import (
            clamp,
        )

        assert clamp(x) <= 1

    functions = (lambda x: module.clamp(x) <= 1, by_import)
    assert [verdict(it) for it in functions] == ["proved"] * 2
    module.clamp = lambda x: x
    assert [verdict(it) for it in functions] == ["refuted"] * 2


def test_a_patched_library_counts():
    def small(x: float):
        assert math.fabs(x) >= 0

    assert verdict(small) == "proved"
    with mock.patch("math.fabs", lambda x: x):
        assert verdict(small) == "refuted"


@pytest.mark.parametrize(
    ("target", "new", "check"),
    [
        ("math.pi", 3, lambda x: math.pi > 3),
        ("numpy.pi", 3.0, lambda x: np.pi > 3),
        ("sys.maxsize", 3, lambda x: sys.maxsize > 3),
        ("math.fabs", math.trunc, lambda x: math.fabs(x) >= 0),
        ("numpy.abs", np.negative, lambda x: np.abs(x) >= 0),
    ],
)
def test_a_library_patched_with_its_own_kind_counts(target, new, check):
    assert verdict(check) == "proved"
    with mock.patch(target, new):
        assert verdict(check) == "refuted"


def test_a_patched_library_counts_however_it_is_reached():
    holder = [math]

    def by_import(x: float):
        import math

        assert math.pi > 3

    def by_name(x: float):
        from math import pi

        assert pi > 3

    functions = (by_import, by_name, lambda x: holder[0].pi > 3)
    assert [verdict(it) for it in functions] == ["proved"] * 3
    with mock.patch("math.pi", 3):
        assert [verdict(it) for it in functions] == ["refuted"] * 3


def test_closures_of_one_function_differ():
    def capped(limit):
        return lambda x: min(x, limit) <= 1

    assert [verdict(capped(it)) for it in (1.0, 2.0)] == ["proved", "refuted"]


def test_lambdas_on_one_line_differ():
    functions = [lambda x: x * x >= 0, lambda x: x * x > 0, lambda y: y * y >= -0.0]
    assert [verdict(it) for it in functions] == ["proved", "refuted", "proved"]


def test_a_changed_default_counts(load):
    module = load("first", "def top(x, tops=[1.0]):\n    return min(x, tops[0])\n")
    top = module.top
    assert verdict(lambda x: top(x) <= 1) == "proved"
    top.__defaults__[0][0] = 2.0
    assert verdict(lambda x: top(x) <= 1) == "refuted"


def test_a_file_that_changed_is_not_believed(load, write):
    module = load("limits", LIMITS.replace("1.0", "2.0"))
    write("limits.py", "\n\n" + LIMITS)
    assert verdict(module.prop_small) == "refuted"

    module = load("edited", LIMITS.replace("min(x, LIMIT)", "x"))
    write("edited.py", LIMITS)
    assert verdict(module.prop_small) == "refuted"
    with pytest.raises(floatproof.SourceError, match="reload"):
        floatproof.scan(module.clamp)


def test_notebook_cells_count(monkeypatch, tmp_path):
    from IPython.core.interactiveshell import InteractiveShell

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell()
    shell.run_cell("import math\ndef root(x):\n    return math.sqrt(abs(x))")
    shell.run_cell("def check(x: float):\n    assert root(x) >= 0")
    assert verdict(shell.user_ns["check"]) == "proved"
    shell.run_cell("def root(x):\n    return math.sqrt(x)")
    assert verdict(shell.user_ns["check"]) == "refuted"


def test_recursion_and_decorators_are_followed():
    def doubled(function):
        @functools.wraps(function)
        def wrapper(*arguments, **named):
            return 2 * function(*arguments, **named)

        return wrapper

    @doubled
    def power(x: float, n: int = 2):
        return x if n == 0 else power(x, n - 1)

    assert tuple(floatproof.bounds(lambda x: power(x), x=(1, 2))) == (8, 16)
    assert tuple(floatproof.bounds(functools.partial(power, n=1), x=(1, 2))) == (4, 8)


def test_an_object_has_its_present_state():
    class Shape(abc.ABC):
        @abc.abstractmethod
        def size(self): ...

        def cap(self, x):
            return min(x, self.size)

    class Square(Shape):
        def __init__(self, side):
            self.side = side

        @property
        def size(self):
            return self.side * self.side

        def cap(self, x: float):
            return super().cap(x)

    square = Square(1.0)
    assert verdict(lambda x: square.cap(x) <= 1) == "proved"
    square.side = 2.0
    assert verdict(lambda x: square.cap(x) <= 1) == "refuted"
    assert floatproof.bounds(square.cap, x=(0, 9)).high == 4


def test_records_and_enumerations_are_parameters():
    class Unit(enum.Enum):
        HALF = 0.5
        WHOLE = 1.0

    class Pair(NamedTuple):
        a: Annotated[float, Interval(ge=0, le=1)]
        b: Unit

    @dataclasses.dataclass(frozen=True)
    class Box:
        pair: Pair

        def size(self):
            return self.pair.a * self.pair.b.value

    def fits(box: Box):
        assert box.size() <= 1

    def fits_twice(box: Box):
        assert box.size() <= 0.5

    assert verdict(fits) == "proved"
    assert verdict(fits_twice) == "refuted"
    with pytest.raises(AssertionError):
        eval(prove(fits_twice).reproduce, locals())


def test_an_attribute_that_was_set_on_a_class_later_counts():
    @dataclasses.dataclass
    class Limits:
        top: float = 1.0

    class Unit(enum.Enum):
        WHOLE = 1.0

    functions = (lambda x: Limits.top == 1, lambda x: Unit.spare is not Unit.WHOLE)
    assert verdict(functions[0]) == "proved"
    Limits.top, Unit.spare = 2.0, 1.0
    assert [verdict(it) for it in functions] == ["refuted", "tested"]


def test_an_assertion_that_is_switched_off_guards_nothing(start_python, write):
    script = """
        from floatproof import prove

        def is_positive(x):
            try:
                assert x > 0
            except AssertionError:
                return False
            return True

        print(prove(lambda x: is_positive(x) == (x > 0)).verdict)
    """
    path = write("guard.py", script)
    runs = [start_python(*flags, path) for flags in ([], ["-O"])]
    assert [run.communicate()[0] for run in runs] == ["proved\n", "refuted\n"]


def test_an_annotation_has_the_bounds_that_it_was_made_with():
    def under_two(top):
        def check(x: Annotated[float, Ge(0), Le(top)], sign: Literal[1, -1] | None):
            assert x * (sign or 0) < 2

        return check

    assert [verdict(under_two(top)) for top in (1, 3)] == ["proved", "refuted"]


def test_an_array_has_its_present_values():
    tops = np.array([1.0, 0.5], dtype=np.float32)

    def small(x: Float32[np.ndarray, "2"]):
        assert np.all(np.minimum(x, tops) <= 1)

    assert verdict(small) == "proved"
    tops[1] = 2
    assert verdict(small) == "refuted"


def test_strict_numpy_counts():
    def total(x: float):
        assert np.float64(x) * 1e300 >= 0 or x < 0

    assert verdict(total) == "proved"
    with np.errstate(over="raise"):
        assert verdict(total) == "refuted"


def test_an_alias_stays_one_object():
    first = second = [0.0]

    def store(x):
        first[0] = x

    def unchanged(x: float):
        store(x)
        assert second[0] == 0

    assert verdict(unchanged) == "refuted"
    assert first == [0.0]


def test_what_cannot_be_copied_is_run_and_never_proved():
    step = decimal.Decimal(2)

    def positive(x: float):
        assert abs(x) + float(step) > 1

    result = prove(positive, samples=100)
    assert result.verdict == "tested"
    assert "a live Decimal" in result.message
    step = decimal.Decimal(0)
    assert verdict(positive) == "refuted"


def test_state_and_private_names_are_never_proved_away():
    count = 0

    def counts(x: float):
        nonlocal count
        count += 1
        assert count < 0

    class Hidden:
        __top = 2.0

        def cap(self, x):
            return min(x, getattr(self, "__top", 1.0) * self.__top)

    @functools.cache
    def cached():
        return count

    cached()
    count = 5
    assert verdict(counts) == "refuted"
    assert verdict(lambda x: Hidden().cap(x) <= 1) == "refuted"
    assert verdict(lambda x: cached() == 5) == "refuted"


def test_a_crash_in_a_replay_spares_this_process(capfd):
    def crashes(x: float):
        print("noise")
        os.abort()

    assert verdict(crashes) == "refuted"
    assert "noise" not in capfd.readouterr().out
