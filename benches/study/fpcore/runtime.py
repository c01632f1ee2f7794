"""What a translated program needs beyond Python's operators.

Python's `math` raises where IEEE 754 gives an infinity or NaN, so functions come straight from C.
"""

import ctypes
import ctypes.util
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

from .formats import nearest

Number = float | Fraction

UNARY = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor
lgamma log log10 log1p log2 nearbyint round sin sinh sqrt tan tanh tgamma trunc""".split()
BINARY = "atan2 copysign fdim fmax fmin fmod hypot pow remainder".split()
ARITY = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"fma": 3}

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


class OutOfFuel(Exception):
    """The run took too many loop steps to have a result."""


class Fuel:
    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self) -> None:
        self.steps -= 1
        if self.steps < 0:
            raise OutOfFuel


@cache
def library(name: str, precision: str) -> Callable[..., float]:
    is_single = precision == "binary32"
    kind = ctypes.c_float if is_single else ctypes.c_double
    prototype = ctypes.CFUNCTYPE(kind, *[kind] * ARITY[name])
    return prototype((name + "f" * is_single, LIBM))


def binary64(value: Number) -> float:
    return value if isinstance(value, float) else nearest(value, "binary64")


def binary32(value: Number) -> float:
    """Rounding a binary64 sum, product or quotient of binary32 values equals rounding once."""
    if isinstance(value, float):
        return ctypes.c_float(value).value
    return nearest(value, "binary32")


def real(value: Number) -> Number:
    is_finite = isinstance(value, Fraction) or math.isfinite(value)
    return Fraction(value) if is_finite else value


def divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else top * math.copysign(math.inf, bottom)


EXACT: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda top, bottom: top / bottom if bottom else math.nan,
    "fabs": abs,
    "fmin": min,
    "fmax": max,
}


def exactly(name: str, *operands: Number) -> Number:
    """An operation over the reals. An irrational one is only as good as binary64."""
    if name in EXACT:
        return real(EXACT[name](*map(real, operands)))
    return real(library(name, "binary64")(*map(binary64, operands)))


def distinct(*values: Number) -> bool:
    return all(a != b for a, b in combinations(values, 2))


def length(tensor: list[Any], axis: Number) -> Number:
    return length(tensor[0], axis - 1) if axis else len(tensor)
