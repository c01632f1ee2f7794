"""`prove`, `scan` and `bounds` of a live function."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from . import _engine, _live
from ._results import Bounds, Report, Result
from .errors import UnknownVariableError


def prove(function: Callable[..., object], /, **settings: Any) -> Result:
    """Proves that a function's assertions hold and that it returns no `False`, or refutes it.

    A setting is a parameter's interval, as in `x=(0, 1)`, or an option such as `effort=5`.
    """
    report = _run("prove", function, settings)
    return replace(report.results[0], text=report._body())


def scan(function: Callable[..., object], /, **settings: Any) -> Report:
    """Looks for NaN, infinities, exceptions, lost digits and endless loops in a function.

    A setting is a parameter's interval, as in `x=(0, 1)`, or an option such as `extreme=True`.
    """
    return _run("scan", function, settings)


def bounds(function: Callable[..., object], /, **settings: Any) -> Bounds:
    """Certifies the range and the round-off error of what a function returns.

    A setting is a parameter's interval, as in `x=(0, 1)`, or an option such as `effort=1`.
    """
    return Bounds._of(_run("bounds", function, settings))


def _run(
    command: str, function: Callable[..., object], settings: dict[str, Any]
) -> Report:
    with _live.snapshot(function, is_property=command == "prove") as live:
        options = _options(inspect.signature(live.function).parameters, settings)
        report = _engine.run(command, [live.target], options, fork=live.fork)
        return live.restored(report)._checked()


def _options(
    parameters: Mapping[str, object], settings: dict[str, Any]
) -> dict[str, Any]:
    """Gathers the intervals under `ranges`. A parameter may share an option's name."""
    options: dict[str, Any] = {}
    ranges = dict(settings.get("ranges") or {})
    for name, value in settings.items():
        is_pair = isinstance(value, (tuple, list))
        if name in _engine.OPTIONS:
            is_range = is_pair and name in parameters
        else:
            is_range = is_pair or name in parameters
        (ranges if is_range else options)[name] = value
    for name in ranges:
        if re.split(r"[.\[]", name)[0] not in parameters:
            known = ", ".join(f"`{it}`" for it in parameters) or "none"
            raise UnknownVariableError(
                f"the function has no parameter `{name}`; its parameters are {known}"
            )
    return {**options, "ranges": ranges}
