"""What a run found. These hold plain values, so they compare and pickle."""

from __future__ import annotations

import html
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from .errors import AnalysisError

Json: TypeAlias = dict[str, Any]
Verdict: TypeAlias = Literal[
    "proved",
    "refuted",
    "tested",
    "vacuous",
    "unchecked",
    "skipped",
    "caught",
    "survived",
    "harmless",
    "undecided",
    "unreached",
]

GREEN, AMBER, RED = "#2da44e", "#bf8700", "#cf222e"


class Printable:
    """Prints as the command does, in a terminal and in a notebook."""

    text: str

    def __str__(self) -> str:
        return self.text

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {self._colour()}; padding-left: 0.8em"
        return f'<pre style="{style}">{html.escape(str(self))}</pre>'

    def _colour(self) -> str:
        return GREEN if self else RED


@dataclass(frozen=True, repr=False)
class Result(Printable):
    """The verdict on one property, or on one check of a function. True unless it fails."""

    file: str
    line: int
    function: str
    check: str
    verdict: Verdict
    message: str
    method: str | None
    cause: str | None
    #: The arguments by name. An array is a list, and an object is a dict of its fields.
    counterexample: dict[str, Any] | None = field(hash=False)
    reproduce: str | None
    replayed: str | None
    samples: int
    assumptions: tuple[str, ...]
    #: From a scan: `real`, `acknowledged` or `dismissed`.
    standing: str | None
    confidence: float | None
    suggested_fix: str | None
    #: What the command's exit status would be for this result alone.
    status: int
    seconds: float = field(compare=False)
    text: str = field(compare=False)

    def __bool__(self) -> bool:
        return self.status == 0

    def __repr__(self) -> str:
        check = "" if self.check == "property" else f" [{self.check}]"
        inputs = f" at {_call(self.counterexample)}" if self.counterexample else ""
        return f"<{self.verdict} {printable(self.function)}{check}{inputs}>"

    def _colour(self) -> str:
        return GREEN if self.verdict == "proved" else AMBER if self else RED

    @classmethod
    def _of(cls, data: Json) -> Result:
        same = """file line function check verdict message method cause reproduce replayed
            samples standing confidence status seconds"""
        fields: Json = {name: data.get(name) for name in same.split()}
        result = cls(
            **fields,
            counterexample=decoded(data.get("counterexample")),
            assumptions=tuple(data.get("assumptions", ())),
            suggested_fix=(data.get("fix") or {}).get("advice"),
            text="",
        )
        parts = (f"{result.file}:{result.line}", repr(result)[1:-1], result.message)
        return replace(result, text=printable(": ".join(filter(None, parts))))


@dataclass(frozen=True, repr=False)
class Bounds(Printable):
    """What is certain on every covered input. It unpacks as `low, high`.

    A figure that could not be certified is infinite, and `message` says why.
    """

    function: str
    low: float
    high: float
    absolute_error: float
    relative_error: float
    #: The ways to end without a finite result that were not ruled out, such as `nan`.
    hazards: tuple[str, ...]
    message: str
    assumptions: tuple[str, ...]
    text: str = field(compare=False)

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))

    def __contains__(self, number: float) -> bool:
        return self.low <= number <= self.high

    def __repr__(self) -> str:
        hazards = f", or {', '.join(self.hazards)}" if self.hazards else ""
        return f"<bounds [{self.low!r}, {self.high!r}]{hazards}>"

    def _colour(self) -> str:
        is_finite = math.isfinite(self.high - self.low) and not self.hazards
        return GREEN if is_finite else AMBER

    @classmethod
    def _of(cls, report: Report) -> Bounds:
        data = report._only()
        if data["status"]:
            raise AnalysisError(printable(f"`{data['function']}`: {data['message']}"))
        low, high = data["range"] or ("-inf", "inf")
        return cls(
            function=data["function"],
            low=float(low),
            high=float(high),
            absolute_error=float(data["absolute_error"] or "inf"),
            relative_error=float(data["relative_error"] or "inf"),
            hazards=tuple(hazard["kind"] for hazard in data["hazards"]),
            message=data["message"],
            assumptions=tuple(data["assumptions"]),
            text=report._body(),
        )


@dataclass(frozen=True)
class Problem:
    """An error or a warning."""

    message: str
    file: str | None
    line: int | None
    help: str | None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = "; ".join(filter(None, (self.message, self.help)))
        return printable(f"{place}: {text}" if place else text)

    @classmethod
    def _of(cls, data: Json) -> Problem:
        return cls(data["message"], data["file"], data["line"], data["help"])


@dataclass(frozen=True, repr=False)
class Report(Printable):
    """The results of a run. True if the command would exit with 0."""

    results: tuple[Result, ...]
    errors: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    #: 0 nothing wrong, 1 a finding, 2 the job could not be done.
    status: int
    text: str = field(compare=False)
    _data: Json = field(compare=False)

    @property
    def findings(self) -> tuple[Result, ...]:
        """The results that fail the run."""
        return tuple(result for result in self.results if not result)

    def to_json(self) -> str:
        """The report of `--format json`, which `floatproof merge` reads."""
        return json.dumps(self._data)

    def __bool__(self) -> bool:
        return self.status == 0

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __repr__(self) -> str:
        return f"<report: {self.text.splitlines()[-1]}>"

    @classmethod
    def _parse(cls, document: str, text: str) -> Report:
        return cls._of(json.loads(document), text)

    @classmethod
    def _of(cls, data: Json, text: str) -> Report:
        return cls(
            results=tuple(Result._of(it) for it in data["results"] if "verdict" in it),
            errors=tuple(map(Problem._of, data["errors"])),
            warnings=tuple(map(Problem._of, data["warnings"])),
            status=data["run"]["status"],
            text=text.rstrip(),
            _data=data,
        )

    def _checked(self) -> Report:
        if self.errors:
            raise AnalysisError("\n".join(map(str, self.errors)))
        return self

    def _only(self) -> Json:
        """The JSON of the one result that was asked for."""
        result: Json = self._checked()._data["results"][0]
        return result

    def _body(self) -> str:
        """The text without its summary."""
        return self.text.rpartition("\n")[0].rstrip()


def decoded(value: Any) -> Any:
    """A value of a JSON report, in which numbers are strings."""
    if isinstance(value, dict):
        return {name: decoded(part) for name, part in value.items()}
    if isinstance(value, list):
        return [decoded(part) for part in value]
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,4000}", value):
        return int(value)
    is_float = r"-?(inf|nan|[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)"
    if isinstance(value, str) and re.fullmatch(is_float, value):
        return float(value)
    return value


def numbers_in(value: Any) -> list[float]:
    """The numbers in a decoded value."""
    if isinstance(value, (dict, list)):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in numbers_in(part)]
    return [value] if type(value) in (int, float) else []


def printable(text: str) -> str:
    """Spells out what a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _call(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())
