"""An expression on a domain, in the form that the engine reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _engine, _native
from ._engine import Interval
from ._results import Bounds
from .errors import IntervalError, UnknownVariableError
from .expressions import Expr

Domain: TypeAlias = Mapping[str, Interval]

_FILE = "expression.fpcore"
#: Some tenths of a millisecond.
_EFFORT = 0.0004


class Function(Expr):
    """What a function in a file returns. It may branch and loop, which no formula does."""

    __slots__ = ("_arguments", "_file")

    def __init__(self, file: str, name: str, variables: tuple[str, ...]) -> None:
        super().__init__("function", text=name)
        self._file, self._arguments = file, variables

    @property
    def variables(self) -> tuple[str, ...]:
        return self._arguments

    def __repr__(self) -> str:
        return f"{self._text}({', '.join(self._arguments)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._file, self._text, self._arguments)


@dataclass
class Subject:
    target: str
    overlays: list[tuple[str, str]] = field(default_factory=list)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    #: The engine's name for each variable.
    names: dict[str, str] = field(default_factory=dict)


def subject(expr: Expr, domain: Domain) -> Subject:
    if not isinstance(expr, Expr):
        raise TypeError(
            f'expected an expression, as made from `var("x")`, not {type(expr).__name__}'
        )
    if not isinstance(domain, Mapping):
        raise IntervalError('a domain is a dict of intervals, as in {"x": (0, 1)}')
    given = {str(name): _engine.interval(name, ends) for name, ends in domain.items()}
    variables = expr.variables
    for name in variables:
        if name not in given:
            raise UnknownVariableError(
                f'nothing is given for the variable `{name}`; add "{name}" to the dict'
            )
    ranges = {name: given[name] for name in variables}
    if isinstance(expr, Function):
        return Subject(
            f"{expr._file}::{expr._text}", [], ranges, {it: it for it in variables}
        )
    names = {it: _symbol(it, k) for k, it in enumerate(variables)}
    pre = " ".join(_within(names[name], *ends) for name, ends in ranges.items())
    head = f"FPCore expression ({' '.join(names.values())}) :pre (and TRUE TRUE {pre})"
    return Subject(_FILE, [(_FILE, f"({head}\n {expr._fpcore(names)})")], {}, names)


def _symbol(name: str, position: int) -> str:
    """FPCore's names are ASCII, and its constants, such as `E`, are capitals."""
    if not name.isascii():
        return f"v.{position}"
    return f"{name}_" if name.isupper() else name


def _within(name: str, low: float, high: float) -> str:
    """A precondition is over the reals, where a float's shortest decimal is another number."""

    def exact(end: float) -> list[str]:
        if isinstance(end, int):
            return [str(end)]
        return [end.hex()] if math.isfinite(end) else []

    terms = [*exact(low), name, *exact(high)]
    return f"(<= {' '.join(terms)})" if len(terms) > 1 else ""


def find_bounds(expr: Expr, domain: Domain, *, effort: float | None = None) -> Bounds:
    """Certified bounds on an expression in floating point, for all variables in their intervals.

    It answers at once. With an `effort`, of which 1 is up to a second of one core, it looks
    for tighter bounds, and bounds the round-off error too.
    """
    asked = subject(expr, domain)
    if effort is None and asked.overlays and (found := _range(*asked.overlays[0])):
        return found
    options = {"ranges": asked.ranges, "effort": effort}
    return Bounds._of(
        _engine.run("bounds", [asked.target], options, overlays=asked.overlays)
    )


def _range(path: str, text: str) -> Bounds | None:
    """`None` leaves it to the full command, which can say what is wrong."""
    effort = _EFFORT * min(max(1, text.count("(") / 20), 100)
    ends, hazards, assumptions = _native.enclose(path, text, effort) or (None, [], [])
    if ends is None:
        return None
    lines = [f"from {ends[0]!r} to {ends[1]!r}"]
    lines += [f"not ruled out: {it}" for it in hazards]
    lines += [f"assuming {it}" for it in assumptions]
    return Bounds(
        function="expression",
        low=ends[0],
        high=ends[1],
        absolute_error=math.inf,
        relative_error=math.inf,
        hazards=tuple(hazards),
        message="with an `effort`, the round-off error is bounded too",
        assumptions=tuple(assumptions),
        text="\n".join(lines),
    )
