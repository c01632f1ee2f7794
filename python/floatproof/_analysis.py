"""A scan of a file, with each suspicion in a form that `validation` takes."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from typing import Any

from . import _engine
from ._engine import StrPath
from ._results import Printable, Report, Result, numbers_in
from ._subject import Function
from .expressions import Expr

#: The magnitude up to which a suspicion's domain reaches, unless its input lies beyond.
_ORDINARY = 1e3


@dataclass(frozen=True, repr=False)
class PotentialIssue(Printable):
    """A suspicion about one function."""

    #: `FILE:LINE`.
    location: str
    #: The function. It stands alone, and is no part of a larger formula.
    expr: Expr
    #: A box that holds the failing input. The function's own guards narrow it further.
    domain: dict[str, tuple[float, float]]
    description: str
    #: What the scan made of it.
    result: Result
    text: str

    def __repr__(self) -> str:
        return repr(self.result)

    def _colour(self) -> str:
        return self.result._colour()


@dataclass(frozen=True, repr=False)
class Analysis(Printable):
    """True if the scan finds nothing to fix."""

    #: Every suspicion that an input shows, the acknowledged and the dismissed ones too.
    potential_issues: tuple[PotentialIssue, ...]
    report: Report
    text: str

    def __bool__(self) -> bool:
        return bool(self.report)

    def __repr__(self) -> str:
        return repr(self.report)


def analyze_file(path: StrPath, **options: Any) -> Analysis:
    """Scans a file or a folder, without running it. The options are those of `scan`."""
    report = _engine.run("scan", [os.fspath(path)], options)._checked()
    dismissed = map(Result._of, report._data.get("dismissed", ()))
    shown = [
        it for it in (*report.results, *dismissed) if it.counterexample is not None
    ]
    ranges = options.get("ranges") or {}
    return Analysis(tuple(_issue(it, ranges) for it in shown), report, report.text)


def _issue(result: Result, ranges: dict[str, Any]) -> PotentialIssue:
    domain = {}
    for name, value in (result.counterexample or {}).items():
        if numbers := [it for it in numbers_in(value) if abs(it) < math.inf]:
            box = (min(-_ORDINARY, *numbers), max(_ORDINARY, *numbers))
            stated = ranges.get(f"{result.function}.{name}") or ranges.get(name)
            domain[name] = _engine.interval(name, stated or box)
    return PotentialIssue(
        location=f"{result.file}:{result.line}",
        expr=Function(os.path.abspath(result.file), result.function, tuple(domain)),
        domain=domain,
        description=f"{result.check}: {result.message}",
        result=result,
        text=result.text,
    )
