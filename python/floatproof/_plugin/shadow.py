"""What a composite calls in place of `hypothesis.strategies`, as its arguments may be drawn.

The engine reads this file as a user's code. Arguments that Hypothesis would refuse, or that
have no model, raise. The test is then left to Hypothesis.
"""

from __future__ import annotations

import math
from typing import Any

from floatproof import assume

from . import model
from .model import Model

LONGEST_LIST = 8
_LEAST_NORMAL = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}
_LARGEST = 1.7976931348623157e308


class Unmodelled(BaseException):
    """No `except Exception` in a composite may hide it."""


def _require(condition: object, what: str) -> None:
    if not condition:
        raise Unmodelled(what)


def floats(
    min_value: float | None = None,
    max_value: float | None = None,
    *,
    allow_nan: bool | None = None,
    allow_infinity: bool | None = None,
    exclude_min: bool = False,
    exclude_max: bool = False,
    width: int = 64,
    allow_subnormal: bool | None = None,
) -> Model:
    is_free = min_value is None and max_value is None
    low = -math.inf if min_value is None else _exact(min_value)
    high = math.inf if max_value is None else _exact(max_value)
    is_open = low == -math.inf or high == math.inf
    is_ordered = low < high or (
        low == high and math.copysign(1.0, low) <= math.copysign(1.0, high)
    )
    _require(is_ordered, "floats between bounds that are out of order")
    _require(is_free or not allow_nan, "`allow_nan` with a bound")
    _require(is_open or not allow_infinity, "`allow_infinity` with both bounds")
    if exclude_min or exclude_max:
        _require(
            width == 64 and allow_subnormal is None, "open bounds with other options"
        )
        _require(not exclude_min or math.isfinite(low), "`exclude_min` of no number")
        _require(not exclude_max or math.isfinite(high), "`exclude_max` of no number")
        low = math.nextafter(low, math.inf) if exclude_min else low
        high = math.nextafter(high, -math.inf) if exclude_max else high
        _require(low < high, "floats between bounds that leave out too much")
    _require(low < math.inf and high > -math.inf, "floats that are all infinite")
    if allow_infinity is not None and not allow_infinity:
        low, high = max(low, -_LARGEST), min(high, _LARGEST)
    made = model.Floats(low, high, is_free if allow_nan is None else allow_nan)
    normal = _LEAST_NORMAL[width]
    if allow_subnormal:
        _require(
            low < normal and high > -normal, "subnormals that the bounds leave out"
        )
    elif allow_subnormal is not None:
        made.least = normal
    if width != 64:
        _narrow(made, width, [min_value, max_value])
    return made


def _narrow(made: model.Floats, width: int, bounds: list[float | None]) -> None:
    import numpy

    made.narrow = numpy.float32 if width == 32 else numpy.float16
    made.largest = float(numpy.finfo(made.narrow).max)
    for bound in bounds:
        is_exact = bound is None or float(made.narrow(bound)) == bound
        _require(is_exact, "a bound that the width cannot hold")


def _exact(bound: float) -> float:
    _require(float(bound) == bound, "a bound that is no float")
    return float(bound)


def integers(min_value: int | None = None, max_value: int | None = None) -> Model:
    for end in (min_value, max_value):
        _require(end is None or isinstance(end, int), "a bound that is no integer")
    is_ordered = min_value is None or max_value is None or min_value <= max_value
    _require(is_ordered, "integers between bounds that are out of order")
    return model.Integers(min_value, max_value)


def booleans() -> Model:
    return model.Booleans()


def just(value: object) -> Model:
    return model.Just(value)


def none() -> Model:
    return model.Just(None)


def sampled_from(elements: Any) -> Model:
    _require(isinstance(elements, (list, tuple, range)), "a sample of no list")
    return model.OneOf([model.Just(it) for it in elements])


def one_of(*args: Model) -> Model:
    return model.OneOf(args)


def tuples(*args: Model) -> Model:
    return model.Tuples(args)


def lists(
    elements: Model, *, min_size: int = 0, max_size: int = LONGEST_LIST + 1
) -> Model:
    _require(
        0 <= min_size <= max_size <= LONGEST_LIST, "a long list within a composite"
    )
    return _Lists(elements, min_size, max_size)


class _Lists(Model):
    """Its bounds may be drawn, so it has room for the longest list."""

    def __init__(self, element: Model, shortest: int, longest: int) -> None:
        self.size, self.element = 1 + LONGEST_LIST * element.size, element
        self.shortest, self.longest = shortest, longest

    def draw(self, pool: model.Pool, at: int) -> Any:
        length = model.Integers(self.shortest, self.longest).draw(pool, at)
        for n in range(LONGEST_LIST + 1):
            if n == self.longest or (n >= self.shortest and n == length):
                assume(n == length)
                return model.lists(self.element, n, n).draw(pool, at + 1)
        raise Unmodelled("a list of no length")
