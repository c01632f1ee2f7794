"""Hypothesis's strategies, as functions of numbers. The engine reads this file as a user's code.

A pool is a row of slots, each a finite float and an integer. A model owns `size` of them, from
`at` on. As these range over all values, `draw` gives just the values of its strategy.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from floatproof import assume

Pool: TypeAlias = Sequence[tuple[float, int]]


class Exhausted(BaseException):
    """A composite draws more than it has slots for. No `except Exception` may hide that."""


class Model:
    size: int

    def draw(self, pool: Pool, at: int) -> Any:
        raise NotImplementedError

    def map(self, pack: Callable[[Any], Any]) -> Model:
        return Mapped(self.size, self, pack)

    def filter(self, condition: Callable[[Any], object]) -> Model:
        return Filtered(self.size, self, condition)


@dataclass
class Floats(Model):
    size = 1
    low: float
    high: float
    allow_nan: bool
    #: The least magnitude but zero, or 0 if there is no gap.
    least: float = 0.0
    #: For a narrow format: what rounds to it, and its largest finite value.
    narrow: Any = None
    largest: float = math.inf

    def draw(self, pool: Pool, at: int) -> float:
        x, choice = pool[at]
        has_finite = self.low < math.inf and self.high > -math.inf
        if has_finite:
            x = self._finite(x)
        if not self.allow_nan and self.low > -math.inf and self.high < math.inf:
            return x
        assume(0 <= choice <= 4)
        if choice == 0:
            assume(has_finite)
            return x
        if choice == 1:
            assume(self.high == math.inf)
            return math.inf
        if choice == 2:
            assume(self.low == -math.inf)
            return -math.inf
        assume(self.allow_nan)
        return float("nan") if choice == 3 else -float("nan")

    def _finite(self, x: float) -> float:
        assume(self.low <= x <= self.high)
        # To Hypothesis, -0.0 is less than 0.0.
        if self.low == 0 and math.copysign(1.0, self.low) > 0:
            assume(x != 0 or math.copysign(1.0, x) > 0)
        if self.high == 0 and math.copysign(1.0, self.high) < 0:
            assume(x != 0 or math.copysign(1.0, x) < 0)
        if self.least:
            assume(x == 0 or abs(x) >= self.least)
        if self.narrow is None:
            return x
        assume(-self.largest <= x <= self.largest)
        return float(self.narrow(x))


@dataclass
class Integers(Model):
    size = 1
    low: int | None
    high: int | None

    def draw(self, pool: Pool, at: int) -> int:
        n = pool[at][1]
        if self.low is not None:
            assume(self.low <= n)
        if self.high is not None:
            assume(n <= self.high)
        return n


class Booleans(Model):
    size = 1

    def draw(self, pool: Pool, at: int) -> bool:
        return Integers(0, 1).draw(pool, at) == 1


class Just(Model):
    def __init__(self, value: object) -> None:
        self.size, self.value = 0, value

    def draw(self, pool: Pool, at: int) -> object:
        return self.value


class OneOf(Model):
    def __init__(self, branches: Sequence[Model]) -> None:
        self.size, self.branches = 1 + max([it.size for it in branches]), branches

    def draw(self, pool: Pool, at: int) -> Any:
        last = len(self.branches) - 1
        choice = Integers(0, last).draw(pool, at)
        for k in range(last):
            if choice == k:
                return self.branches[k].draw(pool, at + 1)
        return self.branches[last].draw(pool, at + 1)


class Tuples(Model):
    def __init__(self, parts: Sequence[Model]) -> None:
        self.size, self.parts = sum([it.size for it in parts]), parts

    def draw(self, pool: Pool, at: int) -> tuple[Any, ...]:
        values = []
        for part in self.parts:
            values.append(part.draw(pool, at))
            at += part.size
        return tuple(values)


@dataclass
class Mapped(Model):
    size: int
    base: Model
    pack: Callable[[Any], Any]

    def draw(self, pool: Pool, at: int) -> Any:
        return self.pack(self.base.draw(pool, at))


@dataclass
class Filtered(Model):
    size: int
    base: Model
    condition: Callable[[Any], object]

    def draw(self, pool: Pool, at: int) -> Any:
        value = self.base.draw(pool, at)
        assume(self.condition(value))
        return value


@dataclass
class Composite(Model):
    size: int
    definition: Callable[..., Any]
    args: Sequence[object]
    kwargs: dict[str, object]

    def draw(self, pool: Pool, at: int) -> Any:
        cursor = _Cursor(pool, at, at + self.size)
        return self.definition(cursor.draw, *self.args, **self.kwargs)


@dataclass
class _Cursor:
    pool: Pool
    at: int
    end: int

    def draw(self, strategy: Model, label: object = None) -> Any:
        start = self.at
        self.at = start + strategy.size
        if self.at > self.end:
            raise Exhausted
        return strategy.draw(self.pool, start)


def maker(like: Composite) -> Callable[..., Model]:
    """What `composite` makes of a definition."""
    size, definition = like.size, like.definition
    return lambda *args, **kwargs: Composite(size, definition, args, kwargs)


def lists(element: Model, shortest: int, longest: int) -> Model:
    rows = [Tuples([element] * n).map(list) for n in range(shortest, longest + 1)]
    return rows[0] if len(rows) == 1 else OneOf(rows)


def arrays(element: Model, shape: tuple[int, ...], make: Any, dtype: type) -> Model:
    row = Tuples([element] * math.prod(shape))
    return row.map(lambda values: make(list(values), dtype=dtype).reshape(shape))


def builds(target: Any, args: Sequence[Model], kwargs: dict[str, Model]) -> Model:
    names = list(kwargs)
    both = Tuples([Tuples(args), Tuples(list(kwargs.values()))])
    return both.map(
        lambda it: target(*it[0], **{name: it[1][k] for k, name in enumerate(names)})
    )
