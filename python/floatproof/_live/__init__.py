"""Writes a live function, and all that it reaches, as source files for the engine.

Each function, class and module gets a file of its own, in which a function keeps its line
numbers. Values are written as they are now, not as the source once made them. What cannot be
written exactly is unknown, which no proof passes through.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import linecache
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from ..errors import SourceError
from . import function as functions
from .live import Live
from .source import definition
from .values import Values


@contextlib.contextmanager
def snapshot(target: Callable[..., object], *, is_property: bool) -> Iterator[Live]:
    if not callable(target):
        raise TypeError(
            f"expected a function, not {type(target).__name__}; for files use `prove_all` "
            "or `analyze_file`, and for an expression `find_bounds`"
        )
    values = Values()
    with _plain(target) as function:
        entry = functions.add(values, function, is_property=is_property)
        entry.epilogue = _strictness()
        files = values.finish()
    with tempfile.TemporaryDirectory(prefix="floatproof-") as folder:
        live = Live(function, entry, values, os.path.realpath(folder))
        for file, text in files:
            with open(live.path(file), "w", encoding="utf-8") as out:
                out.write(text)
        yield live


@contextlib.contextmanager
def _plain(target: Callable[..., object]) -> Iterator[FunctionType]:
    """A function whose own parameters are those that a caller of the target sees."""
    if isinstance(target, FunctionType) and not hasattr(target, "__wrapped__"):
        yield target
        return
    inner = _innermost(target)
    definition(inner)
    signature = inspect.signature(target)
    name = inner.__name__ if inner.__name__.isidentifier() else "lambda_"
    callee = "_".join(["target", *signature.parameters])
    fixed = target.keywords if isinstance(target, functools.partial) else ()
    parameters = [it for it in signature.parameters.values() if it.name not in fixed]
    header = functions.parameter_list(parameters, lambda it: it.name)
    forms = {"VAR_POSITIONAL": "*{}", "VAR_KEYWORD": "**{}", "KEYWORD_ONLY": "{0}={0}"}
    passed = (forms.get(it.kind.name, "{}").format(it.name) for it in parameters)
    text = f"def {name}({header}):\n    return {callee}({', '.join(passed)})\n"
    made: dict[str, FunctionType] = {}
    file = f"<call of {name} {id(made):x}>"
    exec(compile(text, file, "exec"), {callee: target}, made)  # noqa: S102
    _copy_signature(made[name], parameters, inner)
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    try:
        yield made[name]
    finally:
        linecache.cache.pop(file, None)


def _innermost(target: Any) -> FunctionType:
    """The function under decorators, `partial`, a bound method or a callable object."""
    inner = inspect.unwrap(target)
    if isinstance(inner, FunctionType):
        return inner
    call = None if isinstance(inner, type) else type(inner).__call__
    if isinstance(call, FunctionType):
        return call
    for way in ("__func__", "func"):
        if hasattr(inner, way):
            return _innermost(getattr(inner, way))
    raise SourceError(
        f"{target!r} has no Python source; pass a function that calls it, "
        "such as `lambda x: f(x)`"
    )


def _copy_signature(
    function: FunctionType, parameters: list[inspect.Parameter], inner: FunctionType
) -> None:
    optional = [it for it in parameters if it.default is not it.empty]
    named = {it.name: it.default for it in optional if it.kind is it.KEYWORD_ONLY}
    function.__defaults__ = tuple(it.default for it in optional if it.name not in named)
    function.__kwdefaults__ = named
    function.__annotations__ = {
        it.name: functions.evaluated(it.annotation, inner.__globals__)
        for it in parameters
        if it.annotation is not it.empty
    }


def _strictness() -> list[str]:
    """Statements that make warnings fail, if they do in this process."""
    lines = []
    numpy = sys.modules.get("numpy")
    if numpy and not set(numpy.geterr().values()) <= {"warn", "ignore", "print"}:
        lines.append('import numpy as _fp_numpy; _fp_numpy.seterr(all="raise")')
    homes = (it[2].__module__ for it in warnings.filters if it[0] == "error")
    # pytest always has such filters, for warnings that only it gives.
    if any(home != "pytest" for home in homes):
        lines.append(
            'import warnings as _fp_warnings; _fp_warnings.simplefilter("error")'
        )
    return lines
