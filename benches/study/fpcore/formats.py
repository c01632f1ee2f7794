"""Literals, and the floats that stand for them."""

import math
import re
import struct
from fractions import Fraction

# The bits of the exponent, and those of the significand.
FORMATS = {"binary32": (8, 24), "binary64": (11, 53)}

DECIMAL = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)", re.IGNORECASE)
HEXADECIMAL = re.compile(r"([-+]?)0x([\da-f]*)\.?([\da-f]*)(?:p([-+]?\d+))?")


def literal(word: str) -> Fraction | None:
    if DECIMAL.fullmatch(word):
        return Fraction(word)
    if found := HEXADECIMAL.fullmatch(word.lower()):
        sign, whole, part, power = found.groups()
        scale = Fraction(2) ** (int(power or 0) - 4 * len(part))
        return int(sign + whole + part, 16) * scale
    return None


def largest(precision: str) -> float:
    exponent, digits = FORMATS[precision]
    return math.ldexp(1 - 2.0**-digits, 2 ** (exponent - 1))


def nearest(value: Fraction | float, precision: str) -> float:
    """Rounds once, with ties to even."""
    if isinstance(value, float) and (value == 0 or not math.isfinite(value)):
        return value
    size, sign = abs(Fraction(value)), -1.0 if value < 0 else 1.0
    exponent, digits = FORMATS[precision]
    power = size.numerator.bit_length() - size.denominator.bit_length()
    power -= size < Fraction(2) ** power
    step = Fraction(2) ** (max(power, 2 - 2 ** (exponent - 1)) - digits + 1)
    rounded = round(size / step) * step
    return sign * (math.inf if rounded > largest(precision) else float(rounded))


def from_bits(bits: int, precision: str) -> float:
    code, size = (">f", 4) if precision == "binary32" else (">d", 8)
    return float(struct.unpack(code, bits.to_bytes(size, "big"))[0])


def around(value: Fraction | float, precision: str) -> list[float]:
    """The nearest float, and then its two neighbours."""
    middle = nearest(value, precision)
    if not math.isfinite(middle):
        return []
    code = ">f" if precision == "binary32" else ">d"
    bits = int.from_bytes(struct.pack(code, abs(middle)), "big")
    outer = from_bits(bits + 1, precision)
    inner = from_bits(bits - 1, precision) if bits else -outer
    sign = math.copysign(1.0, middle)
    return [middle, sign * inner, sign * outer]
