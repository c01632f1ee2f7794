"""What a composite calls in place of `hypothesis.strategies`, as its arguments may be drawn.

The engine reads this file as a user's code. Arguments that Hypothesis would refuse, or that
have no model, raise. The test is then left to Hypothesis.
"""

from __future__ import annotations

import math
from typing import Any

from . import model
from .model import Model

LONGEST_LIST = 8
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
    **others: object,
) -> Model:
    _require(not others, "`width` or `allow_subnormal` within a composite")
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
        _require(not exclude_min or math.isfinite(low), "`exclude_min` of no number")
        _require(not exclude_max or math.isfinite(high), "`exclude_max` of no number")
        low = math.nextafter(low, math.inf) if exclude_min else low
        high = math.nextafter(high, -math.inf) if exclude_max else high
        _require(low < high, "floats between bounds that leave out too much")
    _require(low < math.inf and high > -math.inf, "floats that are all infinite")
    if allow_infinity is not None and not allow_infinity:
        low, high = max(low, -_LARGEST), min(high, _LARGEST)
    return model.Floats(low, high, is_free if allow_nan is None else allow_nan)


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
    return model.lists(elements, min_size, max_size)
