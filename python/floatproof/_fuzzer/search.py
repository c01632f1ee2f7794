"""Calls a function with values of any type. It sets up Hypothesis for a process of its own."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import itertools
import math
import os
import random
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from . import child
from .findings import FuzzFinding, FuzzResult

_EDGES: list[object] = [None, 0, 1, -1, True, 0.5, math.nan, math.inf, -math.inf]
_EDGES += [1e308, 5e-324, 2**64, 10**400, -(10**400), "", "a", b"", b"\xff", [], (), {}]
# `st.text` would cost seconds, to build Hypothesis's tables of Unicode.
_LETTERS = "0123456789aeinfAZ .,-+_%{}\\'\"\n\0\xe9\u0663\u202e\U0001f600"
_MOST_YIELDS = 100
_SHRINK_CALLS = 200
#: The time that hangs may take, in deadlines. Past it, no more calls are made.
_HANG_BUDGET = 8
#: Once a hang is known, other calls get this share of the deadline.
_HASTE = 1 / 20
_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, "<")

Arguments = dict[str, object]
Key = tuple[object, ...]


@dataclasses.dataclass(frozen=True)
class Settings:
    is_allowed: Callable[[BaseException], bool]
    samples: int
    seed: int
    deadline: float


def search(
    function: Callable[..., object], name: str, settings: Settings
) -> FuzzResult:
    set_hypothesis_home_dir(os.getcwd())
    return _Search(function, name, settings).run()


def _anything() -> st.SearchStrategy[object]:
    numbers = st.integers(-100, 100) | st.floats() | st.integers()
    huge = st.integers(-(2**1100), 2**1100)
    texts = st.lists(st.sampled_from(_LETTERS)).map("".join) | st.binary()
    leaves = st.none() | st.booleans() | numbers | huge | texts | st.complex_numbers()
    items = leaves | st.lists(leaves, max_size=3)
    return st.one_of(
        leaves,
        st.sampled_from(_EDGES),
        st.lists(numbers, max_size=6),
        st.lists(items, max_size=4),
        st.lists(items, max_size=4).map(tuple),
        st.sets(st.integers() | texts, max_size=3),
        st.dictionaries(st.integers() | texts, items, max_size=3),
    )


class _Search:
    def __init__(
        self, function: Callable[..., object], name: str, settings: Settings
    ) -> None:
        self.function, self.name, self.settings = function, name, settings
        parameters = inspect.signature(function).parameters.values()
        self.parameters = [
            it for it in parameters if not it.kind.name.startswith("VAR")
        ]
        self.by_position = [
            it.name for it in parameters if it.kind is it.POSITIONAL_ONLY
        ]
        code = getattr(inspect.unwrap(function), "__code__", None)
        self.place = (code.co_filename, code.co_firstlineno) if code else ("?", 0)
        self.outcomes: dict[str, FuzzFinding | None] = {}
        self.found: dict[Key, FuzzFinding] = {}
        self.hang_budget = _HANG_BUDGET * settings.deadline

    def run(self) -> FuzzResult:
        for arguments in self._edges():
            self._key(arguments)
        seen: dict[Key | None, None] = {}
        self._find(lambda arguments: seen.setdefault(self._key(arguments)))
        # Hangs are the last to shrink, as they use up the time.
        for key in sorted(filter(None, seen), key=lambda it: it[0] == "hang"):
            self._shrink(key)
        note = "hangs cut the search short" if self.hang_budget <= 0 else ""
        return FuzzResult(
            self.name, tuple(self.found.values()), len(self.outcomes), note
        )

    def _edges(self) -> Iterator[Arguments]:
        """Each edge value in each place, which chance would not promise."""
        ones: Arguments = {it.name: 1 for it in self.parameters if self._is_needed(it)}
        yield ones
        for edge in _EDGES:
            yield dict.fromkeys(ones, edge)
            yield from ({**ones, it.name: edge} for it in self.parameters)

    def _is_needed(self, parameter: inspect.Parameter) -> bool:
        return (
            parameter.default is parameter.empty or parameter.name in self.by_position
        )

    def _find(self, condition: Callable[[Arguments], object]) -> Arguments | None:
        """Each search has the same seed, so a later one meets an earlier one's failures."""
        value = _anything()
        needed = {it.name: value for it in self.parameters if self._is_needed(it)}
        optional = {it.name: value for it in self.parameters if it.name not in needed}
        settings = hypothesis.settings(
            max_examples=self.settings.samples,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        with contextlib.suppress(hypothesis.errors.NoSuchExample):
            return hypothesis.find(
                st.fixed_dictionaries(needed, optional=optional),
                lambda arguments: bool(condition(arguments)),
                settings=settings,
                random=random.Random(self.settings.seed),
            )
        return None

    def _shrink(self, key: Key) -> None:
        most = len(self.outcomes) + _SHRINK_CALLS

        def fails_alike(arguments: Arguments) -> bool:
            may_try = (
                len(self.outcomes) < most or self._text(arguments) in self.outcomes
            )
            return may_try and self._key(arguments) == key

        arguments = self._find(fails_alike)
        # A hang may have been judged in haste.
        again = (
            None if arguments is None else self._call(arguments, self.settings.deadline)
        )
        is_same = again is not None and _key_of(again) == key
        if again and is_same and len(again.call) <= len(self.found[key].call):
            self.found[key] = again

    def _key(self, arguments: Arguments) -> Key | None:
        """How a call fails. No call is made twice."""
        text = self._text(arguments)
        if text not in self.outcomes and self.hang_budget > 0:
            has_hung = any(key[0] == "hang" for key in self.found)
            deadline = self.settings.deadline * (_HASTE if has_hung else 1)
            finding = self.outcomes[text] = self._call(arguments, deadline)
            if finding:
                self.found.setdefault(_key_of(finding), finding)
                self.hang_budget -= deadline * (finding.kind == "hang")
        finding = self.outcomes.get(text)
        return _key_of(finding) if finding else None

    def _call(self, arguments: Arguments, deadline: float) -> FuzzFinding | None:
        text, (file, line) = self._text(arguments), self.place
        try:
            raised = child.run(lambda: self._raised(arguments), deadline)
        except child.Late:
            why = f"no end after {self.settings.deadline:g} s"
            return FuzzFinding("hang", None, why, file, line, text)
        except child.Died as how:
            return FuzzFinding("crash", None, str(how), file, line, text)
        return FuzzFinding("exception", **raised, call=text) if raised else None

    def _raised(self, arguments: Arguments) -> dict[str, Any] | None:
        """In the child."""
        named = dict(arguments)
        row = [named.pop(it) for it in self.by_position]
        try:
            result = self.function(*row, **named)
            if inspect.isgenerator(result):
                list(itertools.islice(result, _MOST_YIELDS))
            elif inspect.iscoroutine(result):
                import asyncio

                asyncio.run(result)
        except BaseException as error:  # noqa: BLE001 - `SystemExit` is a finding too.
            return None if self.settings.is_allowed(error) else self._described(error)
        return None

    def _described(self, error: BaseException) -> dict[str, Any]:
        steps = itertools.islice(traceback.walk_tb(error.__traceback__), 1, None)
        places = [(frame.f_code.co_filename, line) for frame, line in steps]
        own = [it for it in places if it[0] == self.place[0] or not _is_library(it[0])]
        # Where the stack runs out is chance.
        file, line = (
            own[-1] if own and type(error) is not RecursionError else self.place
        )
        message = ""
        with contextlib.suppress(Exception):
            message = str(error)[:200].encode(errors="backslashreplace").decode()
        name = type(error).__name__
        return {"exception": name, "message": message, "file": file, "line": line}

    def _text(self, arguments: Arguments) -> str:
        names = [it.name for it in self.parameters if it.name in arguments]
        labels = {it: "" if it in self.by_position else f"{it}=" for it in names}
        passed = ", ".join(labels[it] + _source(arguments[it]) for it in names)
        return f"{self.name}({passed})"


def _is_library(file: str) -> bool:
    return file.startswith(_LIBRARIES) or "site-packages" in file


def _key_of(finding: FuzzFinding) -> Key:
    cause = finding.exception or finding.message
    return finding.kind, cause, finding.file, finding.line


def _source(value: Any) -> str:
    """Text that evaluates to the value."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, complex):
        return f"complex({_source(value.real)}, {_source(value.imag)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {_source(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_source, value))}{',' * (len(value) == 1)})"
    if type(value) is int and abs(value) == 10**400:
        return "-" * (value < 0) + "10**400"
    return repr(value)
