"""`fuzz` of a live function."""

from __future__ import annotations

import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any

from ._fuzzer import NO_HYPOTHESIS, child
from ._fuzzer.findings import FuzzFinding, FuzzResult
from .errors import AnalysisError, OptionError


def fuzz(
    function: Callable[..., object],
    /,
    allow: type[BaseException] | Iterable[type[BaseException]] = (ValueError,),
    *,
    samples: int = 200,
    seed: int = 0,
    deadline: float = 2.0,
) -> FuzzResult:
    """Calls a function with values of any type, and reports each distinct failure once.

    A failure is an exception that `allow` lacks, a crash, or a call that outlasts `deadline`
    seconds. Each call runs in a process of its own, in a temporary folder.
    """
    allowed = tuple(allow) if isinstance(allow, Iterable) else (allow,)
    if not all(
        isinstance(it, type) and issubclass(it, BaseException) for it in allowed
    ):
        raise OptionError("`allow` must hold exception classes, as in (ValueError,)")
    if type(samples) is not int or not 1 <= samples <= 1_000_000:
        raise OptionError("`samples` must be an integer from 1 to 1000000")
    if not isinstance(deadline, (int, float)) or not 0.01 <= deadline <= 3600:
        raise OptionError("`deadline` must be a number from 0.01 to 3600")
    try:
        inspect.signature(function)
    except ValueError:
        why = f"{function!r} has no signature; pass a lambda that calls it"
        raise AnalysisError(why) from None
    try:
        from ._fuzzer.search import Settings, search
    except ModuleNotFoundError:
        raise AnalysisError(NO_HYPOTHESIS.format(python=sys.executable)) from None
    name = getattr(function, "__name__", "function")
    settings = Settings(lambda it: isinstance(it, allowed), samples, seed, deadline)

    def job() -> dict[str, Any] | str:
        try:
            return dataclasses.asdict(search(function, name, settings))
        except Exception as error:  # noqa: BLE001 - The parent raises it.
            return repr(error)

    try:
        found = child.run(job, None)
    except child.Died as how:
        found = str(how)
    if isinstance(found, str):
        raise AnalysisError(f"the search for `{name}` ended early: {found}")
    findings = tuple(FuzzFinding(**it) for it in found.pop("findings"))
    return FuzzResult(findings=findings, **found)
