"""Calls one of the user's functions, and says how the call ended."""

# Whatever the user's code raises is a result.
# ruff: noqa: BLE001

from __future__ import annotations

import ast
import functools
import os
import sys
from collections.abc import Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

Reply = dict[str, object]

# Exceptions, by the name of any of their classes. `Skipped` and `Failed` are pytest's.
NOT_COVERED = {"UnsatisfiedAssumption", "Skipped"}
ASSERTIONS = {"AssertionError", "Failed"}
# These tell of where the code runs, and not of its input.
ENVIRONMENTAL = (ImportError, MemoryError, OSError)

LONGEST_MESSAGE = 300
MOST_FRAMES = 50


class Caller:
    def __init__(
        self,
        module: ModuleType,
        function: str,
        imports: list[str],
        is_property: bool,
        is_watched: bool,
    ) -> None:
        self.module, self.function, self.imports = module, function, imports
        self.is_property, self.is_watched = is_property, is_watched

    @functools.cached_property
    def callee(self) -> Any:
        return functools.reduce(getattr, self.function.split("."), self.module)

    @functools.cached_property
    def names(self) -> dict[str, object]:
        imported = {name.partition(".")[0]: __import__(name) for name in self.imports}
        return {
            **vars(self.module),
            **imported,
            "__gather__": lambda *row, **named: (row, named),
        }

    def call(self, arguments: str) -> Reply:
        """`arguments` is the text between the brackets of a call."""
        try:
            callee, (row, named) = (
                self.callee,
                eval(f"__gather__({arguments})", self.names),
            )
        except (ValueError, AssertionError):
            # A class that validates its fields has no such instance.
            return {"is": "not_covered"}
        except Exception as error:
            return unmade(error)
        watch = Watch(str(self.module.__file__))
        try:
            sys.settrace(watch.on_call if self.is_watched else None)
            result = callee(*row, **named)
        except BaseException as error:
            sys.settrace(None)
            return unmade(error) if self.is_refused(error) else raised(error)
        sys.settrace(None)
        if not self.is_property:
            return {
                "is": "returned",
                "numbers": [repr(number) for number in numbers(result)],
            }
        if type(result).__name__ in ("bool", "bool_"):
            return {"is": "passed"} if result else {"is": "false"}
        return (
            {"is": "passed"}
            if watch.has_reached or not self.is_watched
            else {"is": "not_covered"}
        )

    def is_refused(self, error: BaseException) -> bool:
        """Whether the function was never entered, as it takes other arguments."""
        names = [code.co_name for code, _ in frames(error)]
        if self.is_property:
            names = [name for name in names if name.startswith("prop_")]
        return isinstance(error, TypeError) and not names


class Watch:
    """Traces a run until it reaches an assertion of the user's own."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.has_reached = False

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code, caller = frame.f_code, frame.f_back
        is_check = code.co_name.startswith("assert") or code.co_name in (
            "raises",
            "warns",
        )
        if is_check and caller is not None and self.is_own(caller.f_code.co_filename):
            return self.reach()
        asserts = self.is_own(code.co_filename) and asserting_lines(code.co_filename)
        return self.on_line if asserts else None

    def on_line(self, frame: FrameType, _event: str, _argument: object) -> Any:
        is_assertion = frame.f_lineno in asserting_lines(frame.f_code.co_filename)
        return self.reach() if is_assertion else self.on_line

    def reach(self) -> None:
        self.has_reached = True
        sys.settrace(None)

    def is_own(self, file: str) -> bool:
        return file == self.file or not is_library(file)


@functools.cache
def is_library(file: str) -> bool:
    is_installed = "/site-packages/" in file or "/dist-packages/" in file
    return is_installed or file.startswith((os.path.dirname(os.__file__) + "/", "<"))


@functools.cache
def asserting_lines(file: str) -> frozenset[int]:
    try:
        with open(file, "rb") as source:
            tree = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return frozenset()
    asserts = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    return frozenset(
        n for it in asserts for n in range(it.lineno, (it.end_lineno or 0) + 1)
    )


def raised(error: BaseException) -> Reply:
    names = {it.__name__ for it in type(error).__mro__}
    if names & NOT_COVERED:
        return {"is": "not_covered"}
    if isinstance(error, ENVIRONMENTAL):
        return {"is": "spoiled", "why": f"a run raised {summary(error)}"}
    innermost = list(frames(error))[-MOST_FRAMES:]
    stack = [(clean(code.co_filename), line) for code, line in innermost]
    name = None if names & ASSERTIONS else type(error).__name__
    return {"is": "failed", "name": name, "message": message(error), "stack": stack}


def unmade(error: BaseException) -> Reply:
    return {"is": "spoiled", "why": f"the call could not be made: {summary(error)}"}


def frames(error: BaseException) -> Iterator[tuple[CodeType, int]]:
    """Where an exception passed, below the frame that caught it."""
    step = error.__traceback__
    while step is not None and (step := step.tb_next) is not None:
        yield step.tb_frame.f_code, step.tb_lineno or 0


def summary(error: BaseException) -> str:
    return ": ".join(filter(None, [type(error).__name__, message(error)]))


def message(error: BaseException) -> str:
    try:
        return clean(" ".join(str(error).split())[:LONGEST_MESSAGE])
    except Exception:
        return ""


def clean(text: str) -> str:
    """JSON has no way to say a lone surrogate."""
    return text.encode(errors="replace").decode()


def numbers(value: Any, depth: int = 0) -> Iterator[float]:
    """The numbers in a result, in the order of its items and fields."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        yield float(value)
    elif isinstance(value, complex):
        yield from (value.real, value.imag)
    elif isinstance(value, int) and not isinstance(value, bool):
        # An integer is finite, however large.
        yield float(max(-sys.float_info.max, min(value, sys.float_info.max)))
    elif depth < 16:
        fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        for part in value if isinstance(value, (list, tuple)) else fields.values():
            yield from numbers(part, depth + 1)
