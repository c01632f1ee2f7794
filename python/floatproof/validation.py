"""Tells real defects from false alarms, for suspicions from any source, as `scan` does."""

from __future__ import annotations

import contextlib
import io
import json
import math
import re
import sys
import tokenize
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from . import _engine, _native
from ._results import GREEN, RED, Printable, decoded, numbers_in, printable
from ._subject import Domain, Function, subject
from .errors import IntervalError, OptionError
from .expressions import Expr

__all__ = [
    "BugReport",
    "BugValidator",
    "CommentAnalyzer",
    "CounterexampleVerifier",
    "IntervalExplosionDetector",
    "ValidationVerdict",
]

_CHECKS = ("finite", "exception", "accuracy", "termination")
# What a report is about, by the first of these that it mentions. `size` stands for a large result.
_TOPICS = (
    (r"cancel|precis|accura|round|digits|unstable", ("accuracy",)),
    (r"\bloop|terminat|\bhang", ("termination",)),
    (r"bound|large|huge|wide|explo|blow", ("size", "exception")),
    (
        r"\bnan|\binf|finite|overflow|zero|pole|singular|domain|rais",
        ("finite", "exception"),
    ),
)


@dataclass(frozen=True)
class ValidationVerdict(Printable):
    """True if the bug is real."""

    is_real_bug: bool
    #: From 0 to 1: that it is a defect and worth a fix.
    confidence: float
    reason: str
    suggested_fix: str | None = None
    #: An input that was run, and shows it.
    counterexample: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return self.is_real_bug

    def __str__(self) -> str:
        verdict = "real" if self.is_real_bug else "not shown to be real"
        lines = [f"{verdict} (confidence {self.confidence:.2f})", self.reason]
        lines += [f"input: {self.counterexample}"] * bool(self.counterexample)
        lines += [f"fix: {self.suggested_fix}"] * bool(self.suggested_fix)
        return "\n".join(map(printable, lines))

    def _colour(self) -> str:
        return RED if self.is_real_bug else GREEN


@dataclass(frozen=True)
class BugValidator:
    """Holds a suspicion to be real only if an input shows it.

    A result is too large beyond `explosion_threshold`. The search for an input starts from
    `concrete_samples` draws.
    """

    concrete_samples: int = 100
    explosion_threshold: float = 1e10
    confidence_threshold: float = 0.8

    def __post_init__(self) -> None:
        if (
            not isinstance(self.concrete_samples, int)
            or not 0 <= self.concrete_samples < 2**63
        ):
            raise OptionError("`concrete_samples` must be a whole number from 0")
        if not self.explosion_threshold > 0:
            raise OptionError("`explosion_threshold` must be above 0")
        if not 0 <= self.confidence_threshold <= 1:
            raise OptionError("`confidence_threshold` must be from 0 to 1")

    def validate(
        self, expr: Expr, domain: Domain, reported_issue: str
    ) -> ValidationVerdict:
        """`reported_issue` says what is suspected, as in "unbounded output" or "cancellation"."""
        # A formula neither raises nor loops.
        possible = ("size", *(_CHECKS if isinstance(expr, Function) else _CHECKS[::2]))
        topics = [it for it in _topics(reported_issue) if it in possible] or ["finite"]
        verdicts = (self._verdict(expr, domain, topic) for topic in topics)
        return max(verdicts, key=lambda it: (it.is_real_bug, it.confidence))

    def _verdict(self, expr: Expr, domain: Domain, topic: str) -> ValidationVerdict:
        suspect = self.explosion_threshold if topic == "size" else topic
        found = _judge(expr, domain, suspect, self.concrete_samples)
        is_sure = found["confidence"] >= self.confidence_threshold
        reasons = list(found["evidence"])
        if found["is_real"] and not is_sure:
            reasons.append(
                f"That is under the threshold of {self.confidence_threshold}."
            )
        return ValidationVerdict(
            is_real_bug=found["is_real"] and is_sure,
            confidence=found["confidence"],
            reason=" ".join(reasons),
            suggested_fix=found["fix"],
            counterexample=found["inputs"],
        )


class IntervalExplosionDetector:
    def detect(self, expr: Expr, domain: Domain) -> bool:
        """Whether plain interval arithmetic gives a far wider range than tighter methods."""
        return bool(_judge(expr, domain, "finite", 0)["is_explosion"])


class CounterexampleVerifier:
    def verify(
        self,
        expr: Expr,
        point: Mapping[str, float],
        claimed_bound: float,
        bound_type: Literal["upper", "lower"],
    ) -> bool:
        """Whether the value at a point breaks a claimed bound. NaN breaks every bound."""
        if bound_type not in ("upper", "lower"):
            raise OptionError(
                f'`bound_type` must be "upper" or "lower", not {bound_type!r}'
            )
        if math.isnan(claimed_bound):
            raise IntervalError("the claimed bound is NaN; give a number")
        values = _evaluate(expr, point)
        if bound_type == "upper":
            return not all(value <= claimed_bound for value in values)
        return not all(value >= claimed_bound for value in values)


class CommentAnalyzer:
    def is_intentional(self, code: str) -> bool:
        """Whether a comment or a docstring in some Python says that a failure is known."""
        return any(map(_native.acknowledges, _remarks(code)))


@dataclass(frozen=True)
class BugReport:
    #: `FILE`, `FILE:LINE` or `FILE:LINE:COLUMN`.
    location: str
    expr: Expr | str
    domain: Domain
    issue_type: str
    counterexample: Mapping[str, Any] | None = None
    confidence: float = 1.0

    def to_json(self) -> str:
        """A number that is not finite is a string, as JSON has no other way to say it."""
        fields = {**vars(self), "expr": str(self.expr)}
        return json.dumps({"schema": 1, **_json(fields)}, allow_nan=False)

    def to_github_annotation(self) -> str:
        """One line, which GitHub Actions shows beside the code."""
        place = re.fullmatch(
            r"(.*?)(?::([0-9]{1,18}))?(?::([0-9]{1,18}))?", self.location, re.DOTALL
        )
        file, *numbers = place.groups() if place else ("", "", "")
        line, column = (int(number) if number else None for number in numbers)
        inputs = ", ".join(
            f"{k} = {it}" for k, it in (self.counterexample or {}).items()
        )
        at = f" at {inputs}" if inputs else ""
        message = (
            f"{self.issue_type} in {self.expr}{at} (confidence {self.confidence:.2f})"
        )
        title = f"floatproof: {self.issue_type}"
        return _native.annotation(
            bool(inputs), message, title, file or None, (line, column)
        )


def _topics(issue: str) -> tuple[str, ...]:
    check = issue.partition(":")[0]
    if check in _CHECKS:
        return (check,)
    found = (
        topics for words, topics in _TOPICS if re.search(words, issue, re.IGNORECASE)
    )
    return next(found, _CHECKS)


def _judge(
    expr: Expr, domain: Domain, suspect: str | float, samples: int
) -> dict[str, Any]:
    asked = subject(expr, domain)
    ranges = [f"{name}={low!r}..{high!r}" for name, (low, high) in asked.ranges.items()]
    python = sys.executable or None
    found = _native.judge(
        asked.target, python, asked.overlays, ranges, suspect, samples
    )
    if found["inputs"] is not None:
        names = {theirs: ours for ours, theirs in asked.names.items()}
        found["inputs"] = {names.get(k, k): decoded(it) for k, it in found["inputs"]}
    return found


def _evaluate(expr: Expr, point: Mapping[str, float]) -> list[float]:
    """The numbers of the result, or NaN if the run fails."""
    asked = subject(expr, {name: (value, value) for name, value in point.items()})
    values = [f"{theirs}={point[ours]}" for ours, theirs in asked.names.items()]
    report = _engine.run("eval", [asked.target, *values], {}, overlays=asked.overlays)
    result = report._only()
    return [math.nan] if "failure" in result else numbers_in(decoded(result["value"]))


def _remarks(code: str) -> Iterator[str]:
    """Each run of comment lines, and each string that is a whole statement."""
    tokens: list[tokenize.TokenInfo] = []
    # A fragment may be cut off, or be indented as it was in its file.
    flush = "\n".join(line.lstrip() for line in code.splitlines()) + "\n"
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):
        tokens.extend(tokenize.generate_tokens(io.StringIO(flush).readline))
    block: list[str] = []
    statement: list[tokenize.TokenInfo] = []
    for token in tokens:
        if token.type == tokenize.COMMENT:
            block.append(token.string)
        elif token.type == tokenize.NEWLINE:
            if len(statement) == 1 and statement[0].type == tokenize.STRING:
                yield statement[0].string.lstrip("rRuU")
            statement = []
        elif token.type != tokenize.NL:
            statement.append(token)
            if block:
                yield "\n".join(block)
            block = []
    yield "\n".join(block)


def _json(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _json(part) for key, part in value.items()}
    if isinstance(value, (list, tuple)):
        return [_json(part) for part in value]
    return (
        repr(value) if isinstance(value, float) and not math.isfinite(value) else value
    )
