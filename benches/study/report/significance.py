"""Exact paired tests."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from math import comb


def sign_flip(differences: Iterable[int]) -> Fraction:
    """The two-sided chance of so large a sum, if each difference were as likely to be negated.

    With one difference of 1, 0 or -1 for each bug, this is McNemar's exact test. With their sum
    for each kernel, it assumes only that kernels are independent.
    """
    nonzero = [it for it in differences if it]
    ways = Counter({0: 1})
    for size, count in Counter(map(abs, nonzero)).items():
        before, ways = ways, Counter()
        for negated in range(count + 1):
            choices = comb(count, negated)
            for total, known in before.items():
                ways[total + size * (count - 2 * negated)] += known * choices
    seen = abs(sum(nonzero))
    extreme = sum(count for total, count in ways.items() if abs(total) >= seen)
    return Fraction(extreme, 2 ** len(nonzero))


def shown(chance: Fraction) -> str:
    """It may be far under the least float."""
    value = Decimal(chance.numerator) / chance.denominator
    return f"{value:.2g}" if value >= Decimal("0.001") else f"{value:.0e}"
