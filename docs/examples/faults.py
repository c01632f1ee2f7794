import math
from decimal import Decimal


def deviation(a: float, b: float) -> float:
    mean = (a + b) / 2
    return math.sqrt((a * a + b * b) / 2 - mean * mean)


def to_cents(price: float) -> int:
    return int(Decimal(price) * 100)


def prop_deviation_is_small(a: float, b: float) -> None:
    if 0 <= a <= 100 and 0 <= b <= 100:
        assert deviation(a, b) <= 51


def prop_cents_survive(cents: int) -> None:
    if 0 <= cents <= 10_000:
        assert to_cents(cents / 100) == cents
