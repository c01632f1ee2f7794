"""Runs a command in this process. Options go as flags, so both ways in check them alike."""

from __future__ import annotations

import math
import numbers
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from . import _native
from ._results import Report
from .errors import IntervalError, OptionError

StrPath: TypeAlias = str | os.PathLike[str]
Interval: TypeAlias = Sequence[float]

OPTIONS = frozenset(
    """checks config effort explain extreme first jobs libm_ulps min_confidence mode python
    ranges real_inputs replay require_proof samples seed show_dismissed smt timeout
    types""".split()
)


def run(
    command: str,
    targets: Iterable[str],
    options: Mapping[str, Any],
    *,
    overlays: _native.Overlays = (),
    fork: _native.Fork | None = None,
    words: Sequence[str] = (),
) -> Report:
    """The report of a command on some `PATH` or `FILE::FUNCTION`, with further `words`.

    An overlay is a path, and the text to read in its place.
    """
    arguments = [command, *flags(command, options), *words, "--", *targets]
    try:
        printed = _native.report(arguments, sys.executable or None, overlays, fork)
    except OptionError as error:
        raise OptionError(_in_keywords(str(error))) from None
    return Report._parse(*printed)


def flags(command: str, options: Mapping[str, Any]) -> Iterator[str]:
    """`None` and `False` leave an option as it is by default."""
    if options.get("config") is None:
        yield "--no-config"
    for name, value in options.items():
        if name not in OPTIONS:
            known = ", ".join(sorted(OPTIONS))
            raise OptionError(f"`{name}` is no option; the options are {known}")
        if name == "replay" and command == "prove":
            name, value = "no_replay", value is not None and not value
        if value is not None and value is not False:
            yield from _flag(name, value)


def _flag(name: str, value: Any) -> Iterable[str]:
    flag = "--" + name.replace("_", "-")
    if name in ("ranges", "types") and not isinstance(value, Mapping):
        raise OptionError(
            f"`{name}` must be a dict, with a parameter's name as each key"
        )
    if name == "ranges":
        return [f"--range={key}={_range(key, ends)}" for key, ends in value.items()]
    if name == "types":
        return [f"--type={k}={getattr(it, '__name__', it)}" for k, it in value.items()]
    if isinstance(value, (list, tuple, set, frozenset)):
        return [f"{flag}={item}" for item in value]
    return [flag if value is True else f"{flag}={value}"]


def _range(name: str, ends: object) -> str:
    return "..".join(map(repr, interval(name, ends)))


def _in_keywords(message: str) -> str:
    message = re.sub(r" tip: .*", "", message)
    flag = r"'--([a-z-]+)[^']*'"
    return re.sub(flag, lambda it: f"`{it[1].replace('-', '_')}`", message)


def interval(name: str, ends: Any) -> tuple[float, float]:
    """The two ends, each an `int` or a `float`."""
    try:
        low, high = map(_plain, ends)
    except (TypeError, ValueError):
        raise IntervalError(
            f"the interval of `{name}` must be two numbers, as in (0, 1), not {ends!r}"
        ) from None
    if any(isinstance(end, float) and math.isnan(end) for end in (low, high)):
        raise IntervalError(
            f"the interval of `{name}` has a NaN; use `math.inf` for an open end"
        )
    if low > high:
        raise IntervalError(
            f"the interval of `{name}` is reversed; write ({high!r}, {low!r})"
        )
    if low == math.inf or high == -math.inf:
        raise IntervalError(f"the interval of `{name}` must hold a finite number")
    return low, high


def _plain(number: object) -> float:
    if isinstance(number, numbers.Integral):
        return int(number)
    if isinstance(number, numbers.Real):
        return float(number)
    raise TypeError
