"""An expression on a domain, in the form that the engine reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from . import _engine, _native
from ._engine import Interval
from ._results import Bounds, Report
from .errors import IntervalError, OptionError, UnknownVariableError
from .expressions import Expr

Domain: TypeAlias = Mapping[str, Interval]

_FILE = "expression.fpcore"
#: Some tenths of a millisecond.
_EFFORT = 0.0002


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

    More `effort` may tighten them; 1 is up to a second of one core.
    """
    asked = subject(expr, domain)
    if not asked.overlays:
        options = {"ranges": asked.ranges, "effort": effort}
        return Bounds._of(_engine.run("bounds", [asked.target], options))
    if effort is not None and not 0 <= effort <= 1e6:
        raise OptionError(
            f"`effort` must be a number from 0 to a million, not {effort!r}"
        )
    path, text = asked.overlays[0]
    if effort is None:
        effort = _EFFORT * max(1, text.count("(") / 10)
    found = Bounds._of(Report._parse(*_native.enclose(path, text, effort)))
    return replace(found, text=found.text.partition("\n")[2])
